//! Which of the team's own `[[rule]]`s cover a call.
//!
//! It takes no `Context`, so that `toolrail test` can try a rule on its examples with the very code
//! that judges a live call.

use std::cell::OnceCell;
use std::path::PathBuf;

use super::accessed_paths::AccessedPaths;
use crate::model::{Call, EffectKind, Effects};
use crate::policy::TeamRule;
use crate::workspace::Workspace;

/// A rule that covers a call.
pub struct Match<'r> {
    pub rule: &'r TeamRule,
    /// The command, tool, address or file that it matched, as a message names it.
    pub subject: String,
}

/// Those of `rules` that cover the call, in their order.
pub fn covering<'r>(
    rules: impl Iterator<Item = &'r TeamRule>,
    call: &Call,
    effects: &Effects,
    workspace: &Workspace,
) -> Vec<Match<'r>> {
    let matcher = Matcher {
        call,
        effects,
        workspace,
        read: OnceCell::new(),
        written: OnceCell::new(),
    };
    let mut matches = Vec::new();
    for rule in rules {
        if let Some(subject) = matcher.subject(rule) {
            matches.push(Match { rule, subject });
        }
    }
    matches
}

/// Holds one call against many rules. The call's files are listed once, and only if a rule asks.
struct Matcher<'a> {
    call: &'a Call,
    effects: &'a Effects,
    workspace: &'a Workspace,
    read: OnceCell<AccessedPaths<'a>>,
    written: OnceCell<AccessedPaths<'a>>,
}

impl Matcher<'_> {
    /// The first thing in the call that `rule` matches. Files come last, as they cost the most.
    fn subject(&self, rule: &TeamRule) -> Option<String> {
        for pattern in rule.command.iter() {
            if self.effects.runs().any(|run| pattern.matches(run)) {
                return Some(format!("`{pattern}`"));
            }
        }
        if rule.tool.matches(&self.call.tool) {
            return Some(self.call.tool.clone());
        }
        for address in self.effects.kinds().filter_map(address_reached) {
            if let Some(pattern) = rule.url.iter().find(|pattern| pattern.matches(address)) {
                return Some(pattern.to_string());
            }
        }
        let file = self.file_written(rule).or_else(|| self.file_read(rule))?;
        Some(self.workspace.show(&file))
    }

    fn file_written(&self, rule: &TeamRule) -> Option<PathBuf> {
        if rule.write.is_empty() {
            return None;
        }
        self.written
            .get_or_init(|| AccessedPaths::by_writing(self.effects, self.workspace))
            .first_covered_by(&rule.write)
    }

    fn file_read(&self, rule: &TeamRule) -> Option<PathBuf> {
        if rule.read.is_empty() {
            return None;
        }
        self.read
            .get_or_init(|| AccessedPaths::by_reading(self.effects, self.workspace))
            .first_covered_by(&rule.read)
    }
}

/// The URL that an effect reaches, or its host if there is no URL.
fn address_reached(kind: &EffectKind) -> Option<&str> {
    match kind {
        EffectKind::Reach { host, url } => url.as_deref().or(host.as_deref()),
        _ => None,
    }
}
