//! The narrowest policy line that would allow a refusal which keeps recurring.
//!
//! The log keeps messages, not effects, so the refused thing is read back from the rule's own wording.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::model::Message;
use crate::policy::{FILE_NAMES, Level, List, Origins, Policy};
use crate::state::Line;
use crate::util::text;

const RECURS_FROM: usize = 3;

/// A rule, the words around the refused thing in its message, and the list that decides about it.
const LISTS: [(&str, &str, &str, &str); 10] = [
    ("command-scope", "`", "` is not among", "shell.allow"),
    ("env-scope", "the variable ", ", which", "shell.env"),
    (
        "file-scope",
        "would change ",
        ", which the policy does not",
        "files.write",
    ),
    (
        "file-scope",
        "would read ",
        ", which the policy does not",
        "files.read",
    ),
    ("network-scope", "would reach ", ", which", "network.allow"),
    ("tool-scope", "the tool ", ".", "tools.allow"),
    (
        "secret-file",
        "would show ",
        ", which holds",
        "files.not_secret",
    ),
    (
        "secret-file",
        "would upload ",
        ", which holds",
        "files.not_secret",
    ),
    ("secret-file", "", " holds secrets, so", "files.not_secret"),
    (
        "protected-branch",
        "protected branch ",
        ".",
        "git.protected",
    ),
];

/// The same for deny lists, which win over the others.
const DENY_LISTS: [(&str, &str, &str, &str); 5] = [
    ("command-scope", "does not allow `", "`.", "shell.deny"),
    ("file-scope", "policy protects (", ").", "files.deny_write"),
    ("file-scope", "keeps closed (", ").", "files.deny_read"),
    ("network-scope", "would reach ", ", which", "network.deny"),
    ("tool-scope", "the tool ", ".", "tools.deny"),
];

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
        let Suggestion {
            rule,
            refusals,
            example,
            file,
            table,
            line,
        } = self;
        let comment = text::excerpt(
            &format!("{rule} refused {refusals} times, as in: {example}"),
            140,
        );
        write!(
            f,
            "# {comment}\n# In {file}, under [{table}]:\n{}",
            text::excerpt(line, usize::MAX)
        )
    }
}

/// By key, rule and the entry in question: how often it was refused, and the latest call.
#[derive(Default)]
pub struct Recurring(BTreeMap<(String, String), BTreeMap<String, (usize, String)>>);

impl Recurring {
    pub fn see(&mut self, line: &Line, policy: &Policy) {
        let refuses = matches!(line.verdict.as_str(), "ask" | "deny");
        let Some(message) = line
            .message
            .as_deref()
            .filter(|_| refuses)
            .and_then(Message::parse)
        else {
            return;
        };
        if let Some((key, entry)) = remedy(&message, policy) {
            let (count, example) = self
                .0
                .entry((key, message.rule))
                .or_default()
                .entry(entry)
                .or_default();
            *count += 1;
            *example = if line.tool.is_empty() {
                "a stop".into()
            } else {
                format!("{} {}", line.tool, line.summary)
            };
        }
    }

    pub fn suggestions(self, policy: &Policy, origins: &Origins) -> Vec<Suggestion> {
        let suggest =
            |((key, rule), mut entries): ((String, String), BTreeMap<String, (usize, String)>)| {
                entries.retain(|_, (count, _)| *count >= RECURS_FROM);
                let (_, example) = entries.values().max()?.clone();
                let refusals = entries.values().map(|(count, _)| count).sum();
                let value = value(&key, entries.into_keys().collect(), policy)?;
                let (table, name) = key.split_once('.')?;
                Some(Suggestion {
                    rule,
                    refusals,
                    example,
                    file: origins
                        .get(&key)
                        .and_then(|layers| layers.last())
                        .map_or(FILE_NAMES[0], |it| it)
                        .into(),
                    table: table.into(),
                    line: format!("{name} = {value}"),
                })
            };
        let mut suggestions: Vec<Suggestion> = self.0.into_iter().filter_map(suggest).collect();
        suggestions.sort_by_key(|it| std::cmp::Reverse(it.refusals));
        suggestions
    }
}

/// The key to change, and the entry to add to it or take from it. `None` if no setting would do.
fn remedy(Message { rule, what, .. }: &Message, policy: &Policy) -> Option<(String, String)> {
    let named = |&(id, before, after, key): &(&str, &str, &str, &'static str)| {
        let (_, rest) = what.split_once(before).filter(|_| id == rule)?;
        Some((key, rest.rsplit_once(after)?.0.to_owned()))
    };
    let denial = DENY_LISTS
        .iter()
        .filter_map(named)
        .find_map(|(key, thing)| {
            let entry = match key {
                "network.deny" => policy
                    .network
                    .deny
                    .iter()
                    .find(|it| it.matches(&thing))?
                    .to_string(),
                "tools.deny" => policy
                    .tools
                    .deny
                    .iter()
                    .find(|it| it.matches(&thing))?
                    .to_string(),
                _ => thing,
            };
            Some((key, entry))
        });
    let is_locked = policy
        .team_rules
        .iter()
        .any(|team| team.id == *rule && team.locked);
    let (key, entry) = match denial.or_else(|| LISTS.iter().find_map(named)) {
        Some(("shell.allow", line)) => ("shell.allow", command_pattern(&line)),
        Some((key, path)) if text::among(key, "files.write files.read files.not_secret") => {
            (key, globset::escape(&path))
        }
        Some(found) => found,
        None if is_locked
            || text::among(rule, "catastrophe too-large broken-policy self-protection") =>
        {
            return None;
        }
        None if rule == "budget" && what.contains(" calls ") => ("budget.calls", what.clone()),
        None if rule == "repeat" => ("repeat.deny_at", String::new()),
        None => return Some((format!("rules.{rule}"), String::new())),
    };
    Some((key.to_owned(), entry))
}

/// The program, with its subcommand if it seems to have one.
fn command_pattern(line: &str) -> String {
    let mut words = line.split(' ');
    let program = words.next().unwrap_or_default();
    let is_subcommand =
        |word: &&str| word.starts_with(char::is_alphabetic) && !word.contains(['/', '.', '=', '…']);
    words
        .next()
        .filter(is_subcommand)
        .map_or_else(|| program.to_owned(), |word| format!("{program} {word}"))
}

/// The key's new value. A list is given whole, since a later one replaces an earlier.
fn value(key: &str, entries: Vec<String>, policy: &Policy) -> Option<toml::Value> {
    fn with<T: fmt::Display>(list: Option<&List<T>>, added: Vec<String>) -> Option<toml::Value> {
        let mut all = list?.written();
        let added: Vec<String> = added
            .into_iter()
            .filter(|entry| !all.contains(entry))
            .collect();
        all.extend_from_slice(&added);
        (!added.is_empty()).then(|| all.into())
    }
    fn without<T: fmt::Display>(list: &List<T>, removed: &[String]) -> Option<toml::Value> {
        let left: Vec<String> = list
            .written()
            .into_iter()
            .filter(|entry| !removed.contains(entry))
            .collect();
        (left.len() < list.len()).then(|| left.into())
    }
    let Policy {
        shell,
        files,
        network,
        tools,
        ..
    } = policy;
    let doubled = |number: u64| i64::try_from(number.saturating_mul(2)).ok().map(Into::into);
    match key {
        "shell.allow" => with(
            shell
                .allow
                .as_ref()
                .or(shell.read_only.then_some(&List::default())),
            entries,
        ),
        "shell.env" => with(shell.env.as_ref(), entries),
        "files.write" => with(files.write.as_ref(), entries),
        "files.read" => with(files.read.as_ref(), entries),
        "files.not_secret" => with(Some(&files.not_secret), entries),
        "network.allow" => with(network.allow.as_ref(), entries),
        "tools.allow" => with(tools.allow.as_ref(), entries),
        "shell.deny" => without(&shell.deny, &entries),
        "files.deny_write" => without(&files.deny_write, &entries),
        "files.deny_read" => without(&files.deny_read, &entries),
        "network.deny" => without(&network.deny, &entries),
        "tools.deny" => without(&tools.deny, &entries),
        "git.protected" => without(&policy.git.protected, &entries),
        "budget.calls" => {
            let is_current = entries
                .iter()
                .any(|what| what.contains(&format!(" {} calls ", policy.budget.calls)));
            doubled(policy.budget.calls).filter(|_| is_current)
        }
        "repeat.deny_at" => doubled(policy.repeat.deny_at as u64),
        _ => {
            let level = policy.level(key.strip_prefix("rules.")?);
            (!matches!(level, Some(Level::Off | Level::Note))).then(|| "note".into())
        }
    }
}
