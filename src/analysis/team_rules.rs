//! Which of the team's own `[[rule]]`s cover a call.

use std::cell::LazyCell;

use super::accessed_paths::AccessedPaths;
use crate::model::{Call, EffectKind, Effects};
use crate::policy::TeamRule;
use crate::workspace::Workspace;

/// The rules that cover a call, each with what it matched.
pub fn covering<'r>(
    rules: impl Iterator<Item = &'r TeamRule>,
    call: &Call,
    effects: &Effects,
    workspace: &Workspace,
) -> Vec<(&'r TeamRule, String)> {
    let read = LazyCell::new(|| AccessedPaths::by_reading(effects, workspace));
    let written = LazyCell::new(|| AccessedPaths::by_writing(effects, workspace));
    let subject = |rule: &TeamRule| {
        let command = rule
            .command
            .iter()
            .find(|pattern| effects.runs().any(|run| pattern.matches(run)));
        let address = || {
            effects.kinds().find_map(|kind| match kind {
                EffectKind::Reach { host, url } => {
                    let address = url.as_ref().or(host.as_ref())?;
                    rule.url.iter().find(|pattern| pattern.matches(address))
                }
                _ => None,
            })
        };
        let file = || {
            let changed = (!rule.write.is_empty())
                .then(|| written.among(&rule.write))
                .flatten();
            changed.or_else(|| (!rule.read.is_empty()).then(|| read.among(&rule.read))?)
        };
        command
            .map(|pattern| format!("`{pattern}`"))
            .or_else(|| rule.tool.matches(&call.tool).then(|| call.tool.clone()))
            .or_else(|| address().map(ToString::to_string))
            .or_else(|| file().map(|path| workspace.show(&path)))
    };
    rules
        .filter_map(|rule| Some((rule, subject(rule)?)))
        .collect()
}
