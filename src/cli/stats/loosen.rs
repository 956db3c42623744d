//! The narrowest policy line that would allow a refusal which keeps recurring.
//!
//! A refusal's [`Cause`] says what the policy did not allow, and so which list to change. Where the
//! rule named none, the suggestion is to lower the rule to a note. But that an agent keeps running
//! into a guard against loss shows that the guard is needed, so those are treated differently.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::model::{Cause, CauseKind, Lift};
use crate::policy::{FILE_NAMES, Level, List, Origins, Policy};
use crate::state::Line;
use crate::util::text;

/// A refusal recurs once it has come this often.
const RECURS_FROM: usize = 3;
const MAX_COMMENT_CHARS: usize = 140;
/// We never suggest lowering these rules. They keep toolrail working, or prevent what cannot be undone.
const NEVER_LOWERED: &[&str] = &[
    "broken-policy",
    "catastrophe",
    "irreversible",
    "outside-project",
    "protected-branch",
    "publish",
    "remote-script",
    "secret-file",
    "secret-write",
    "self-protection",
    "shared-checkout",
    "too-large",
    "unknown-target",
    "unsaved-work",
];

/// A line for the policy, and the refusals that it would have spared.
#[derive(Serialize)]
pub struct Suggestion {
    rule: String,
    refusals: usize,
    example: String,
    /// The layer that has the last word on the key.
    file: String,
    table: String,
    /// It replaces the key's present line.
    line: String,
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comment = format!(
            "{} refused {} times, as in: {}",
            self.rule, self.refusals, self.example
        );
        writeln!(f, "# {}", text::excerpt(&comment, MAX_COMMENT_CHARS))?;
        writeln!(f, "# In {}, under [{}]:", self.file, self.table)?;
        // An excerpt of any length has no control characters.
        write!(f, "{}", text::excerpt(&self.line, usize::MAX))
    }
}

/// A key of the policy that can be loosened.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Setting {
    BudgetCalls,
    FilesDenyRead,
    FilesDenyWrite,
    FilesNotSecret,
    FilesRead,
    FilesWrite,
    GitProtected,
    NetworkAllow,
    NetworkDeny,
    RepeatDenyAt,
    /// The rule's own level, under `[rules]`.
    RuleLevel,
    ShellAllow,
    ShellDeny,
    ShellEnv,
    ToolsAllow,
    ToolsDeny,
}

/// The change that would have let one call through.
struct Remedy {
    setting: Setting,
    /// What to add to the list or take from it. For the budget it is the limit at the time.
    entry: String,
}

/// The refusals that one remedy would have spared.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Tally {
    refusals: usize,
    latest_call: String,
}

/// Takes the log's lines, and tallies the refusals by setting and rule, and then by entry.
#[derive(Default)]
pub struct Recurring(BTreeMap<(Setting, String), BTreeMap<String, Tally>>);

impl Recurring {
    pub fn count(&mut self, line: &Line, policy: &Policy) {
        if !line.verdict.refuses() {
            return;
        }
        let Some(rule) = line.rule() else {
            return;
        };
        // One file or branch may be exempted from such a rule, if the user keeps overruling it.
        if NEVER_LOWERED.contains(&rule) && !is_overruled(line) {
            return;
        }
        let remedy = match &line.cause {
            Some(cause) => Some(remedy_for_cause(cause, policy)),
            None => remedy_for_rule(rule, policy),
        };
        let Some(Remedy { setting, entry }) = remedy else {
            return;
        };
        let by_entry = self.0.entry((setting, rule.to_owned())).or_default();
        let tally = by_entry.entry(entry).or_default();
        tally.refusals += 1;
        tally.latest_call = if line.tool.is_empty() {
            "a stop".into()
        } else {
            format!("{} {}", line.tool, line.summary)
        };
    }

    /// The suggestions, with the one that spares most refusals first.
    pub fn suggestions(self, policy: &Policy, origins: &Origins) -> Vec<Suggestion> {
        let mut suggestions: Vec<Suggestion> = self
            .0
            .into_iter()
            .filter_map(|((setting, rule), by_entry)| {
                suggest(setting, rule, by_entry, policy, origins)
            })
            .collect();
        suggestions.sort_by_key(|suggestion| Reverse(suggestion.refusals));
        suggestions
    }
}

/// Whether the user let this very call through. Only a call that ran has a result.
fn is_overruled(line: &Line) -> bool {
    line.lifted == Some(Lift::Allow) || (line.lifted.is_none() && line.failed.is_some())
}

fn remedy_for_cause(Cause { kind, name }: &Cause, policy: &Policy) -> Remedy {
    let (setting, entry) = match kind {
        CauseKind::UnlistedCommand => (Setting::ShellAllow, command_pattern(name)),
        CauseKind::DeniedCommand => (Setting::ShellDeny, name.clone()),
        CauseKind::UnlistedVariable => (Setting::ShellEnv, name.clone()),
        CauseKind::UnlistedWrite => (Setting::FilesWrite, globset::escape(name)),
        CauseKind::UnlistedRead => (Setting::FilesRead, globset::escape(name)),
        CauseKind::DeniedWrite => (Setting::FilesDenyWrite, name.clone()),
        CauseKind::DeniedRead => (Setting::FilesDenyRead, name.clone()),
        CauseKind::SecretFile => (Setting::FilesNotSecret, globset::escape(name)),
        CauseKind::ProtectedBranch => (Setting::GitProtected, name.clone()),
        CauseKind::CallBudget => (Setting::BudgetCalls, name.clone()),
        // A deny list wins over an allow list, so it is the one to change.
        CauseKind::Host => match policy.network.deny.iter().find(|host| host.matches(name)) {
            Some(denied) => (Setting::NetworkDeny, denied.to_string()),
            None => (Setting::NetworkAllow, name.clone()),
        },
        CauseKind::Tool => match policy.tools.deny.iter().find(|tool| tool.matches(name)) {
            Some(denied) => (Setting::ToolsDeny, denied.to_string()),
            None => (Setting::ToolsAllow, name.clone()),
        },
    };
    Remedy { setting, entry }
}

/// Returns `None` if no setting would do.
fn remedy_for_rule(rule: &str, policy: &Policy) -> Option<Remedy> {
    let is_locked = policy
        .team_rules
        .iter()
        .any(|team| team.id == rule && team.locked);
    if is_locked || NEVER_LOWERED.contains(&rule) {
        return None;
    }
    let setting = if rule == "repeat" {
        Setting::RepeatDenyAt
    } else {
        Setting::RuleLevel
    };
    Some(Remedy {
        setting,
        entry: String::new(),
    })
}

/// The program of a command line, with its subcommand if it seems to have one.
fn command_pattern(line: &str) -> String {
    let mut words = line.split(' ');
    let program = words.next().unwrap_or_default();
    match words.next() {
        Some(word) if looks_like_subcommand(word) => format!("{program} {word}"),
        _ => program.to_owned(),
    }
}

fn looks_like_subcommand(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && !word.contains(['/', '.', '=', '…'])
}

/// Returns `None` if no entry recurs, or the policy has been changed for them already.
fn suggest(
    setting: Setting,
    rule: String,
    mut by_entry: BTreeMap<String, Tally>,
    policy: &Policy,
    origins: &Origins,
) -> Option<Suggestion> {
    by_entry.retain(|_, tally| tally.refusals >= RECURS_FROM);
    let example = by_entry.values().max()?.latest_call.clone();
    let refusals = by_entry.values().map(|tally| tally.refusals).sum();
    let entries: Vec<String> = by_entry.into_keys().collect();
    let value = setting.loosened(&rule, &entries, policy)?;
    let key = setting.key(&rule);
    let (table, name) = key.split_once('.')?;
    let last_layer = origins.get(&key).and_then(|layers| layers.last());
    Some(Suggestion {
        refusals,
        example,
        file: last_layer.map_or(FILE_NAMES[0], |file| file).into(),
        table: table.into(),
        line: format!("{name} = {value}"),
        rule,
    })
}

impl Setting {
    /// The key with its table, as in `files.write`.
    fn key(self, rule: &str) -> String {
        let key = match self {
            Setting::BudgetCalls => "budget.calls",
            Setting::FilesDenyRead => "files.deny_read",
            Setting::FilesDenyWrite => "files.deny_write",
            Setting::FilesNotSecret => "files.not_secret",
            Setting::FilesRead => "files.read",
            Setting::FilesWrite => "files.write",
            Setting::GitProtected => "git.protected",
            Setting::NetworkAllow => "network.allow",
            Setting::NetworkDeny => "network.deny",
            Setting::RepeatDenyAt => "repeat.deny_at",
            Setting::RuleLevel => return format!("rules.{rule}"),
            Setting::ShellAllow => "shell.allow",
            Setting::ShellDeny => "shell.deny",
            Setting::ShellEnv => "shell.env",
            Setting::ToolsAllow => "tools.allow",
            Setting::ToolsDeny => "tools.deny",
        };
        key.to_owned()
    }

    /// The key's new value, or `None` if it needs no change. A list is given whole, since that of a
    /// later layer replaces an earlier one.
    fn loosened(self, rule: &str, entries: &[String], policy: &Policy) -> Option<toml::Value> {
        match self {
            Setting::BudgetCalls => {
                let is_unchanged = entries.contains(&policy.budget.calls.to_string());
                if is_unchanged {
                    doubled(policy.budget.calls)
                } else {
                    None
                }
            }
            Setting::FilesDenyRead => without(&policy.files.deny_read, entries),
            Setting::FilesDenyWrite => without(&policy.files.deny_write, entries),
            Setting::FilesNotSecret => with(&policy.files.not_secret, entries),
            Setting::FilesRead => with(policy.files.read.as_ref()?, entries),
            Setting::FilesWrite => with(policy.files.write.as_ref()?, entries),
            Setting::GitProtected => without(&policy.git.protected, entries),
            Setting::NetworkAllow => with(policy.network.allow.as_ref()?, entries),
            Setting::NetworkDeny => without(&policy.network.deny, entries),
            Setting::RepeatDenyAt => doubled(policy.repeat.deny_at as u64),
            Setting::RuleLevel => match policy.level(rule) {
                Some(Level::Off | Level::Note) => None,
                _ => Some("note".into()),
            },
            Setting::ShellAllow => match &policy.shell.allow {
                Some(allowed) => with(allowed, entries),
                None if policy.shell.read_only => Some(entries.to_vec().into()),
                None => None,
            },
            Setting::ShellDeny => without(&policy.shell.deny, entries),
            Setting::ShellEnv => with(policy.shell.env.as_ref()?, entries),
            Setting::ToolsAllow => with(policy.tools.allow.as_ref()?, entries),
            Setting::ToolsDeny => without(&policy.tools.deny, entries),
        }
    }
}

/// The list with the entries added, or `None` if it has them all.
fn with<T: fmt::Display>(list: &List<T>, added: &[String]) -> Option<toml::Value> {
    let mut all = list.written();
    for entry in added {
        if !all.contains(entry) {
            all.push(entry.clone());
        }
    }
    if all.len() == list.len() {
        return None;
    }
    Some(all.into())
}

/// The list with the entries taken out, or `None` if it has none of them.
fn without<T: fmt::Display>(list: &List<T>, removed: &[String]) -> Option<toml::Value> {
    let mut left = list.written();
    left.retain(|entry| !removed.contains(entry));
    if left.len() == list.len() {
        return None;
    }
    Some(left.into())
}

fn doubled(number: u64) -> Option<toml::Value> {
    let doubled = i64::try_from(number.saturating_mul(2)).ok()?;
    Some(doubled.into())
}
