//! Which of the team's own `[[rule]]`s cover a call.
//!
//! It takes no `Context`, so that `toolrail test` can try a rule on its examples with the very code
//! that judges a live call. Rules about the content of files are in `team_content.rs`.

use std::cell::OnceCell;
use std::iter;
use std::path::{Path, PathBuf};

use super::accessed_paths::AccessedPaths;
use super::asked::Asked;
use crate::model::{Call, Effect, EffectKind, Effects, Read, Target, Write};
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

/// Whether the user's prompt has one of the rule's `unless_prompt` words.
pub fn is_lifted_by(asked: &Asked, rule: &TeamRule) -> bool {
    rule.unless_prompt.iter().any(|word| asked.has_word(word))
}

/// Whether the call is, or runs, something that the rule leaves alone. That is asked where there is no
/// telling which part of a call wrote a line or a file.
pub fn excepts_call(rule: &TeamRule, call: &Call, effects: &Effects) -> bool {
    rule.except.has_tool(&call.tool) || effects.runs().any(|run| rule.except.has_command(run))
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
            let mut effects = self.effects.list.iter().enumerate();
            let is_run = effects.any(|(index, effect)| {
                matches!(&effect.kind, EffectKind::Run(run) if pattern.matches(run))
                    && !self.is_excepted(rule, effect)
                    && !self.keeps_to_excepted_paths(rule, index)
            });
            if is_run {
                return Some(format!("`{pattern}`"));
            }
        }
        if rule.tool.matches(&self.call.tool) && !rule.except.has_tool(&self.call.tool) {
            return Some(self.call.tool.clone());
        }
        if let Some(address) = self.address(rule) {
            return Some(address);
        }
        let file = self.file_written(rule).or_else(|| self.file_read(rule))?;
        Some(self.workspace.show(&file))
    }

    fn address(&self, rule: &TeamRule) -> Option<String> {
        if rule.url.is_empty() {
            return None;
        }
        self.effects_for(rule)
            .filter_map(|effect| address_reached(&effect.kind))
            .filter(|address| !rule.except.has_url(address))
            .find_map(|address| rule.url.iter().find(|pattern| pattern.matches(address)))
            .map(ToString::to_string)
    }

    fn file_written(&self, rule: &TeamRule) -> Option<PathBuf> {
        if rule.write.is_empty() || rule.is_about_content() {
            return None;
        }
        if !rule.except.is_empty() {
            return AccessedPaths::written_by(self.effects_for(rule), self.effects, self.workspace)
                .first_covered_unless(&rule.write, |path| self.is_excepted_path(rule, path));
        }
        self.written
            .get_or_init(|| AccessedPaths::by_writing(self.effects, self.workspace))
            .first_covered_by(&rule.write)
    }

    fn file_read(&self, rule: &TeamRule) -> Option<PathBuf> {
        if rule.read.is_empty() {
            return None;
        }
        if !rule.except.is_empty() {
            return AccessedPaths::read_by(self.effects_for(rule), self.workspace)
                .first_covered_unless(&rule.read, |path| self.is_excepted_path(rule, path));
        }
        self.read
            .get_or_init(|| AccessedPaths::by_reading(self.effects, self.workspace))
            .first_covered_by(&rule.read)
    }
}

/// A rule's `except`.
impl Matcher<'_> {
    /// The effects that the rule does not leave alone.
    fn effects_for(&self, rule: &TeamRule) -> impl Iterator<Item = &Effect> {
        self.effects
            .list
            .iter()
            .filter(|effect| !self.is_excepted(rule, effect))
    }

    /// Whether the effect is an excepted command, or is caused by one at any layer of wrapping.
    fn is_excepted(&self, rule: &TeamRule, effect: &Effect) -> bool {
        if rule.except.is_empty() {
            return false;
        }
        // No program causes the effects of a file tool.
        if effect.by.is_none() && !matches!(effect.kind, EffectKind::Run(_)) {
            return rule.except.has_tool(&self.call.tool);
        }
        let mut causes = iter::successors(Some(effect), |effect| self.effects.list.get(effect.by?));
        causes.any(
            |cause| matches!(&cause.kind, EffectKind::Run(run) if rule.except.has_command(run)),
        )
    }

    /// Whether the run at `index` names only excepted files or, if it names none, runs in an excepted folder.
    fn keeps_to_excepted_paths(&self, rule: &TeamRule, index: usize) -> bool {
        if rule.except.is_empty() {
            return false;
        }
        let caused = self.effects.list[index + 1..]
            .iter()
            .take_while(|effect| effect.by >= Some(index));
        let mut targets = caused
            .filter_map(|effect| file_target(&effect.kind))
            .peekable();
        if targets.peek().is_none() {
            let dir = self
                .effects
                .run_at(index)
                .and_then(|run| run.dir.as_deref());
            return dir.is_some_and(|dir| self.is_excepted_path(rule, dir));
        }
        targets.all(|target| {
            let paths = target.paths();
            !paths.is_empty() && paths.iter().all(|path| self.is_excepted_path(rule, path))
        })
    }

    fn is_excepted_path(&self, rule: &TeamRule, path: &Path) -> bool {
        rule.except.has_path(&self.workspace.place(path))
    }
}

fn file_target(kind: &EffectKind) -> Option<&Target> {
    match kind {
        EffectKind::Read(Read { target, .. })
        | EffectKind::Write(Write { target, .. })
        | EffectKind::Delete { target, .. }
        | EffectKind::Permissions { target, .. } => Some(target),
        _ => None,
    }
}

/// The URL that an effect reaches, or its host if there is no URL.
fn address_reached(kind: &EffectKind) -> Option<&str> {
    match kind {
        EffectKind::Reach { host, url } => url.as_deref().or(host.as_deref()),
        _ => None,
    }
}
