//! One start of a program, with its arguments expanded.
//!
//! A command has a [`Run`] for every program in it, wrappers included: `sudo rm a` has one for `sudo` and
//! one for `rm`. Rules ask about its [`Nature`] and its [roles](Role), and not about its name.

use std::path::PathBuf;

use super::conventions::Conventions;
use super::role::{Role, Roles};

/// A program, its arguments, and the circumstances in which it runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// The program's name, without its folder. It is empty if it cannot be determined.
    pub program: String,
    /// The program as it was written: `./ci/test.sh`, `$TOOL`.
    pub spelled: String,
    pub args: Vec<Word>,
    /// How many leading `args` are options of the program as a whole, as in `git -C dir push`.
    pub global_options: usize,
    /// The same run under another name: `python -m pytest` is also `pytest`.
    pub alias: Option<Box<Run>>,
    /// It only starts other commands, which follow in the list: `sudo`, `sh -c`, `npx`.
    pub wrapper: bool,
    pub nature: Nature,
    pub roles: Roles,
    pub conventions: &'static Conventions,
    /// The working directory, if it is known.
    pub dir: Option<PathBuf>,
    /// The file of the database that it opens, if its statements can reach no other.
    pub database: Option<PathBuf>,
    /// It runs on another machine or in a container, so none of its paths is local.
    pub remote: bool,
    /// It is left running when the call returns: `&` with no `wait`, `nohup`, `setsid`.
    pub detached: bool,
    /// Something ends it in time: `timeout`, or a later `kill`.
    pub bounded: bool,
}

impl Run {
    /// A run of which only the words are known, the program first. It has no roles yet.
    pub fn from_words(words: impl IntoIterator<Item = String>) -> Run {
        let mut words = words.into_iter();
        let program = words.next().unwrap_or_default();
        Run {
            spelled: program.clone(),
            program,
            args: words.map(|text| Word { text, known: true }).collect(),
            ..Run::default()
        }
    }

    /// The program without a version at its end: `python` for `python3.12`.
    pub fn unversioned_program(&self) -> &str {
        self.program
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    }

    /// Whether it has the role under this name. An alias has roles of its own.
    pub fn has_role(&self, role: Role) -> bool {
        self.roles.contains(role)
    }

    /// Whether it, or its alias, has the role.
    pub fn has_role_by_any_name(&self, role: Role) -> bool {
        self.spellings().any(|run| run.has_role(role))
    }

    /// The run itself, and then its alias.
    pub fn spellings(&self) -> impl Iterator<Item = &Run> {
        std::iter::successors(Some(self), |run| run.alias.as_deref())
    }

    /// The arguments that are not options, the subcommand first.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.args[self.global_options..]
            .iter()
            .map(|word| word.text.as_str())
            .filter(|text| !text.starts_with('-'))
    }

    /// The command on one line, for messages.
    pub fn line(&self) -> String {
        let args = self.args.iter().map(|word| word.text.as_str());
        std::iter::once(self.spelled.as_str())
            .chain(args)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// One argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// The text, expanded and without quotes. A part that is not known stays as written.
    pub text: String,
    /// All of the text is known.
    pub known: bool,
}

/// What a program does besides the effects listed for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nature {
    /// Nothing, and it is part of the shell's own language: `cd`, `echo`, `true`, `test`.
    Builtin,
    /// Nothing.
    Transparent,
    /// It waits.
    Sleeps,
    /// It reports on something that changes by itself: `ps`, `gh run view`.
    Status,
    /// It rewrites source files in place, as formatters do.
    Reformats,
    /// Anything.
    #[default]
    Opaque,
}
