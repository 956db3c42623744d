//! Patterns for "this program, with these subcommands and options".
//!
//! ```text
//! Pattern::of(&["docker", "podman"])
//!     .operands(&[&["compose"], &["down", "rm"]])
//!     .with(&["-v", "--volumes"])
//!     .example("docker compose -f dev.yml down -v")
//! ```
//!
//! [`Args`](super::args::Args) takes apart a program whose options we know. A [`Pattern`] is for
//! the many programs of which we know only a few words, so it has to guess which words are values
//! and clusters. A table of patterns says how to guess with one [`Syntax`], since the safe guess
//! depends on what is at stake.

use std::borrow::Cow;

use crate::model::{Run, Word};
use crate::util::paths;

/// As a pattern's programs, this stands for every program.
pub const ANY_PROGRAM: &[&str] = &[];
/// Among a pattern's operands, this stands for any number of them.
pub const ANY_OPERANDS: &[&str] = &[".."];
/// Among the choices for an operand, this stands for there being no more operands.
pub const NO_OPERAND: &str = "";

/// With one of these, any program only says what it would do.
pub const PREVIEW_OPTIONS: &[&str] = &["--help", "--dry-run"];

/// Whether a word asks for help or a dry run, in the usual way or by one of `also`.
pub fn is_preview_option(word: &str, also: &[&str]) -> bool {
    PREVIEW_OPTIONS.contains(&word) || also.contains(&word)
}

/// Whether a run asks for help or a dry run, in the usual way or by one of `also`.
pub fn is_preview(run: &Run, also: &[&str]) -> bool {
    run.args
        .iter()
        .any(|word| is_preview_option(&word.text, also))
}

/// One way of calling a program.
#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    pub programs: &'a [&'a str],
    /// The choices for each of the first operands, in order. `*` is a wildcard.
    pub operands: &'a [&'a [&'a str]],
    /// One of these options must be given, unless there are none.
    pub with: &'a [&'a str],
    /// None of these may be given. `--emit=stdout` also stands for `--emit stdout`.
    pub unless: &'a [&'a str],
    /// A further condition, for what the other fields cannot say.
    pub when: Option<fn(&Run) -> bool>,
    /// A command that fits, which the table's test runs.
    #[cfg_attr(not(test), allow(dead_code))]
    pub example: &'a str,
}

impl<'a> Pattern<'a> {
    /// Any run of these programs.
    pub const fn of(programs: &'a [&'a str]) -> Self {
        Pattern {
            programs,
            operands: &[],
            with: &[],
            unless: &[],
            when: None,
            example: "",
        }
    }

    pub const fn operands(self, operands: &'a [&'a [&'a str]]) -> Self {
        Pattern { operands, ..self }
    }

    pub const fn with(self, with: &'a [&'a str]) -> Self {
        Pattern { with, ..self }
    }

    pub const fn unless(self, unless: &'a [&'a str]) -> Self {
        Pattern { unless, ..self }
    }

    pub const fn when(self, condition: fn(&Run) -> bool) -> Self {
        Pattern {
            when: Some(condition),
            ..self
        }
    }

    pub const fn example(self, example: &'a str) -> Self {
        Pattern { example, ..self }
    }

    /// Whether the run fits. Its alias is not looked at.
    pub fn matches(&self, run: &Run, syntax: &Syntax) -> bool {
        (self.programs == ANY_PROGRAM || self.programs.contains(&run.program.as_str()))
            && self.operands_match(run, syntax)
            && self.options_match(run, syntax)
    }

    /// Whether the run's first operands are those of the pattern.
    pub fn operands_match(&self, run: &Run, syntax: &Syntax) -> bool {
        syntax.operands_fit(self.operands, syntax.own_words(run), false)
    }

    /// Whether the run meets `with`, `unless` and `when`.
    pub fn options_match(&self, run: &Run, syntax: &Syntax) -> bool {
        let words = if syntax.options_follow_subcommand && !self.operands.is_empty() {
            syntax.skip_to_operand(syntax.own_words(run))
        } else {
            syntax.all_words(run)
        };
        (self.with.is_empty() || syntax.gives(words, self.with))
            && !gives_exactly(words, self.unless)
            && self.when.is_none_or(|condition| condition(run))
    }
}

/// How a table of patterns reads arguments.
#[derive(Clone, Copy, Debug)]
pub struct Syntax {
    pub valued: Valued,
    /// Words that count as no operand, such as `compose` in `docker compose up`. `*` is a wildcard.
    pub fillers: &'static [&'static str],
    /// The most letters in a cluster such as `-rf`. A longer word is one option, such as `-style`.
    pub longest_cluster: usize,
    /// Whether a cluster may hold more than letters, as `-fn20` does.
    pub clusters_hold_values: bool,
    /// Whether `--force=yes` counts as `--force`.
    pub ignores_values: bool,
    /// Operands are put into lower case, so the patterns must be written that way.
    pub ignores_case: bool,
    /// Options before a pattern's operands do not count, as `-f` in `docker compose -f x logs`.
    pub options_follow_subcommand: bool,
    /// Arguments past this many are not looked at.
    pub max_words: usize,
}

/// Which options take the next word as their value.
#[derive(Clone, Copy, Debug)]
pub enum Valued {
    Only(&'static [&'static str]),
    /// Any may, so both readings are tried. Set [`Syntax::max_words`] to bound the work.
    Unknown,
}

impl Syntax {
    /// Every word without a dash is an operand, and an option counts only as it is spelled.
    pub const PLAIN: Syntax = Syntax {
        valued: Valued::Only(&[]),
        fillers: &[],
        longest_cluster: 0,
        clusters_hold_values: false,
        ignores_values: false,
        ignores_case: false,
        options_follow_subcommand: false,
        max_words: usize::MAX,
    };

    /// The arguments that are looked at.
    pub fn all_words<'r>(&self, run: &'r Run) -> &'r [Word] {
        &run.args[..run.args.len().min(self.max_words)]
    }

    /// The arguments without the options of the program as a whole.
    fn own_words<'r>(&self, run: &'r Run) -> &'r [Word] {
        let words = self.all_words(run);
        match self.valued {
            Valued::Only(_) => words.get(run.global_options..).unwrap_or_default(),
            // The last of them may have a value that was taken for the subcommand.
            Valued::Unknown => words,
        }
    }

    /// A word's text as patterns see it.
    pub fn text<'w>(&self, word: &'w Word) -> Cow<'w, str> {
        if self.ignores_case {
            word.text.to_lowercase().into()
        } else {
            word.text.as_str().into()
        }
    }

    /// The arguments that are neither options, their values nor fillers.
    pub fn operands<'r>(&self, run: &'r Run) -> impl Iterator<Item = &'r str> {
        let mut words = self.own_words(run);
        std::iter::from_fn(move || {
            let (operand, rest) = self.skip_to_operand(words).split_first()?;
            words = rest;
            Some(operand.text.as_str())
        })
    }

    fn skip_to_operand<'w>(&self, mut words: &'w [Word]) -> &'w [Word] {
        while let Some((word, rest)) = words.split_first() {
            let text = word.text.as_str();
            if matches!(self.valued, Valued::Only(valued) if valued.contains(&text)) {
                words = rest.get(1..).unwrap_or_default();
            } else if text.starts_with('-') || is_one_of(text, self.fillers) {
                words = rest;
            } else {
                break;
            }
        }
        words
    }

    /// `skips_any` is set while an [`ANY_OPERANDS`] before `wanted` may take more operands.
    fn operands_fit(&self, wanted: &[&[&str]], mut words: &[Word], skips_any: bool) -> bool {
        let Some((&choices, later)) = wanted.split_first() else {
            return true;
        };
        if choices == ANY_OPERANDS {
            return self.operands_fit(later, words, true);
        }
        loop {
            let from_operand = self.skip_to_operand(words);
            let skipped = &words[..words.len() - from_operand.len()];
            let Some((operand, rest)) = from_operand.split_first() else {
                return choices.contains(&NO_OPERAND);
            };
            if is_one_of(&self.text(operand), choices) && self.operands_fit(later, rest, false) {
                return true;
            }
            if !skips_any && !self.may_take_value(skipped.last()) {
                return false;
            }
            words = rest;
        }
    }

    fn may_take_value(&self, option: Option<&Word>) -> bool {
        matches!(self.valued, Valued::Unknown)
            && option.is_some_and(|option| !option.text.contains('='))
    }

    /// Whether one of `options` is among the words, alone or in a cluster.
    pub fn gives(&self, words: &[Word], options: &[&str]) -> bool {
        words.iter().any(|word| {
            options
                .iter()
                .any(|option| self.is_option(&word.text, option))
        })
    }

    fn is_option(&self, word: &str, option: &str) -> bool {
        if word == option || (self.ignores_values && word.split('=').next() == Some(option)) {
            return true;
        }
        match option.strip_prefix('-') {
            Some(letter) if letter.len() == 1 => self.cluster(word).contains(letter),
            _ => false,
        }
    }

    /// The letters of a word that is a cluster. For any other word it is empty.
    fn cluster<'w>(&self, word: &'w str) -> &'w str {
        let letters = word.strip_prefix('-').unwrap_or_default();
        let is_cluster = !letters.starts_with('-')
            && letters.len() <= self.longest_cluster
            && (self.clusters_hold_values || letters.bytes().all(|c| c.is_ascii_alphabetic()));
        if is_cluster { letters } else { "" }
    }
}

fn is_one_of(word: &str, choices: &[&str]) -> bool {
    choices.iter().any(|choice| paths::wildcard(choice, word))
}

/// Whether one of `options` is given as it is spelled, or as two words in place of its `=`.
pub fn gives_exactly(words: &[Word], options: &[&str]) -> bool {
    options.iter().any(|option| {
        let as_two_words = option.split_once('=').is_some_and(|(name, value)| {
            words
                .windows(2)
                .any(|pair| pair[0].text == name && pair[1].text == value)
        });
        as_two_words || words.iter().any(|word| word.text == *option)
    })
}
