//! Decides which words are patterns, and what becomes of one that matches nothing.
//!
//! Bash hands such a word to the program as it is. zsh does not run the command, unless an option or the
//! qualifier `N` tells it to leave the word out.

use std::path::Path;

use super::state::Interpreter;
use crate::model::limits::Work;
use crate::shell::disk::{self, Qualifiers};
use crate::shell::options::{Expansion, Unmatched};
use crate::shell::value::Value;

impl Interpreter<'_> {
    /// How the current shell expands words. On another machine we expect bash.
    pub fn expansion(&self) -> Expansion {
        if self.context.remote {
            return Expansion::default();
        }
        self.scope.settings.expansion
    }

    /// Settles whether a finished word is a pattern. Its qualifiers are no part of its text.
    pub(super) fn settle_pattern(&self, value: &mut Value) {
        let Some(pattern) = value.pattern.take() else {
            return;
        };
        let expansion = self.expansion();
        if expansion.zsh_syntax && disk::has_zsh_wildcard(&pattern, expansion.extended_patterns) {
            if let Some(qualifiers) = disk::qualifiers_of(&pattern)
                && let Some(rest) = value.text.strip_suffix(&format!("({qualifiers})"))
            {
                value.text.truncate(rest.len());
            }
        } else if !disk::has_wildcard(&pattern) {
            return;
        }
        value.pattern = Some(pattern);
    }

    /// Whether the word is a pattern that the shell leaves out.
    pub(super) fn vanishes(&self, value: &Value) -> bool {
        self.may_vanish(value) && self.surely_matches_nothing(value)
    }

    fn may_vanish(&self, value: &Value) -> bool {
        let Some(pattern) = &value.pattern else {
            return false;
        };
        let expansion = self.expansion();
        let qualifiers = disk::qualifiers_of(pattern).filter(|_| expansion.zsh_syntax);
        expansion.unmatched == Unmatched::Vanishes
            || qualifiers.is_some_and(|text| Qualifiers::parse(text).may_vanish)
    }

    fn surely_matches_nothing(&self, value: &Value) -> bool {
        !self.disk.disturbed
            && !self.effects.may_change_more
            && self.glob(value).is_some_and(|matches| matches.is_empty())
            && self.disk.real.spend(Work::Entries(1))
    }

    /// Whether the shell gives up a command with these words, and little is lost if it does not after all.
    ///
    /// The user's settings may tell zsh to go on, and we cannot see those. So this holds only if every word
    /// stays within the work tree, where the journal can bring back what the command destroys.
    pub fn rejects_harmlessly(&mut self, words: &[Value]) -> bool {
        if self.expansion().unmatched != Unmatched::Fails {
            return false;
        }
        let is_unmatched =
            |word: &Value| !self.may_vanish(word) && self.surely_matches_nothing(word);
        if !words.iter().any(is_unmatched) {
            return false;
        }
        let dir = self.scope.settings.dir.known();
        let Some(top) = dir.and_then(|dir| self.disk.real.work_tree(dir)) else {
            return false;
        };
        let is_harmless = words.iter().all(|word| self.stays_within(word, &top));
        self.effects.may_change_more |= is_harmless;
        is_harmless
    }

    fn stays_within(&self, word: &Value, top: &Path) -> bool {
        let Some(path) = self.path(word) else {
            return false;
        };
        let matches = self.glob(word).unwrap_or_default();
        let mut paths = matches.into_iter().map(|found| found.path).chain([path]);
        paths.all(|path| {
            let inside = path.strip_prefix(top);
            inside.is_ok_and(|inside| inside != "" && inside.iter().all(|name| name != ".git"))
        })
    }
}
