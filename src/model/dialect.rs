//! The languages in which hosts run commands, and how a command that we advise is written in each.

use std::borrow::Cow;

use crate::util::text;

/// PowerShell takes all of these for a single quote.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

/// The language of a shell tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Bash, and the shells that are like it.
    #[default]
    Posix,
    PowerShell,
}

/// Which shell runs a command in the POSIX dialect. They differ in how a word turns into files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PosixShell {
    Bash,
    Zsh,
    /// It may be either.
    #[default]
    Unknown,
}

impl Dialect {
    /// Of two ways to write something, the one for this shell.
    pub fn choose<T>(self, posix: T, powershell: T) -> T {
        match self {
            Dialect::Posix => posix,
            Dialect::PowerShell => powershell,
        }
    }

    /// `word` as one argument of a command, in quotes if it needs them.
    pub fn quote(self, word: &str) -> Cow<'_, str> {
        match self {
            Dialect::Posix => text::shell_word(word),
            Dialect::PowerShell => powershell_word(word),
        }
    }
}

fn powershell_word(word: &str) -> Cow<'_, str> {
    let is_plain = word
        .chars()
        .all(|c| c.is_alphanumeric() || "-_./\\:".contains(c));
    if is_plain && !word.is_empty() {
        return word.into();
    }
    let mut quoted = String::from("'");
    for c in word.chars() {
        if SINGLE_QUOTES.contains(&c) {
            quoted.push(c);
        }
        quoted.push(c);
    }
    quoted.push('\'');
    quoted.into()
}
