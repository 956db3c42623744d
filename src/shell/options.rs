//! The options in which bash and zsh differ, and which decide what a word turns into.
//!
//! Where we cannot tell which of the two runs a command, each option is set so that a word reaches all the
//! files that it would reach in either.

use crate::model::PosixShell;

/// How a shell expands words.
#[derive(Clone, Copy, Debug, Default)]
pub struct Expansion {
    /// It understands zsh's syntax: `>!`, `(a|b)`, and qualifiers such as `*(.)`.
    pub zsh_syntax: bool,
    /// `^pattern` and `pattern~excluded` are patterns too.
    pub extended_patterns: bool,
    pub double_star: DoubleStar,
    /// A wildcard matches a leading dot.
    pub matches_hidden: bool,
    pub unmatched: Unmatched,
    pub splitting: Splitting,
}

/// What `**` stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DoubleStar {
    /// The same as `*`.
    #[default]
    OneName,
    /// Any number of folders, if a slash follows.
    Folders,
    /// That, and at the end of a pattern all that is below, as with bash's `globstar`.
    Everything,
}

/// What becomes of a pattern that matches nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unmatched {
    #[default]
    Stays,
    Vanishes,
    /// The command is not run.
    Fails,
}

/// Whether the value of an unquoted variable is split into words, and those taken as patterns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Splitting {
    #[default]
    Always,
    Never,
    /// It is split, unless as a whole it names a file.
    Either,
}

impl Expansion {
    pub fn of(shell: PosixShell) -> Expansion {
        let zsh = Expansion {
            zsh_syntax: true,
            double_star: DoubleStar::Folders,
            unmatched: Unmatched::Fails,
            splitting: Splitting::Never,
            ..Expansion::default()
        };
        match shell {
            PosixShell::Bash => Expansion::default(),
            PosixShell::Zsh => zsh,
            PosixShell::Unknown => Expansion {
                unmatched: Unmatched::Stays,
                splitting: Splitting::Either,
                ..zsh
            },
        }
    }

    /// For a shell that a command names, such as `zsh` or `dash`.
    pub fn of_program(name: &str) -> Expansion {
        match name {
            "zsh" => Expansion::of(PosixShell::Zsh),
            _ => Expansion::of(PosixShell::Bash),
        }
    }

    /// Switches an option of `setopt` or `shopt`. Its name is in lower case, and without underscores.
    pub fn set(&mut self, name: &str, on: bool) {
        match (name, on) {
            ("extendedglob", _) => self.extended_patterns = on,
            ("globdots" | "dotglob", _) => self.matches_hidden = on,
            ("globstar", true) => self.double_star = DoubleStar::Everything,
            ("nullglob" | "cshnullglob", true) => self.unmatched = Unmatched::Vanishes,
            ("nullglob", false) if self.unmatched == Unmatched::Vanishes => {
                self.unmatched = Unmatched::Stays;
            }
            ("nomatch", false) if self.unmatched == Unmatched::Fails => {
                self.unmatched = Unmatched::Stays;
            }
            ("shwordsplit" | "globsubst", true) => self.splitting = Splitting::Always,
            _ => {}
        }
    }
}
