//! The tables that a policy may have many of: `[[rule]]`, `[[require]]`, `[[limit]]`, `[[route]]`
//! and `[[arguments]]`.
//!
//! A later layer replaces a setting, but adds to these. As in `keys`, the doc comments on the
//! structs and their fields become the descriptions in the JSON Schema.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::command::CommandPattern;
use super::example::Example;
use super::exception::Exceptions;
use super::glob::{PathGlobs, Place};
use super::line_pattern::LinePattern;
use super::list::List;
use super::names::{Names, UrlPattern};
use super::schema::Schema;
use super::values::{Level, positive, written_as_text};
use crate::util::text;

const SENTENCE_ENDS: &[char] = &['.', '!', '?', '。'];
const MAX_OWNER_CHARS: usize = 60;

/// A rule of the team's own. It fires when any of command, tool, read, write, url, adds and removes matches.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct TeamRule {
    /// Its name in messages and in the log.
    #[serde(deserialize_with = "rule_id")]
    pub id: String,
    /// Commands that it covers, however they are wrapped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: List<CommandPattern>,
    /// Tools that it covers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool: Names,
    /// Files whose reading it covers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read: PathGlobs,
    /// Files whose writing, moving or deletion it covers. With adds or removes: where to look, by default the whole project.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub write: PathGlobs,
    /// Addresses that it covers: "example.com/admin".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub url: List<UrlPattern>,
    /// Regular expressions for lines that may not be added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adds: List<LinePattern>,
    /// Regular expressions for lines that may not be removed from a file that stays.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removes: List<LinePattern>,
    /// Paths, commands, tools or addresses that it leaves alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Exceptions,
    /// Words or phrases that lift it when the user's latest prompt has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unless_prompt: List<String>,
    /// Files that lift it once the agent has read one of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unless_read: PathGlobs,
    /// What happens to a call that it covers.
    #[serde(default = "default_action")]
    pub action: Level,
    /// No later layer, skip, pause or allowance lifts it.
    #[serde(default)]
    pub locked: bool,
    /// The reason, as the model will read it.
    pub why: Option<String>,
    /// What the model should do instead.
    pub next: Option<String>,
    /// Whom to ask about it.
    pub owner: Option<String>,
    /// Commands, tool names, paths, URLs or lines on which `toolrail test` expects it to fire.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matches: List<Example>,
    /// Those on which it must not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passes: List<Example>,
    /// True if the layer that defines it only observes, so that its lock is not yet in force.
    #[serde(skip)]
    pub(super) on_trial: bool,
}

impl TeamRule {
    /// The id under which all team rules are documented. `[rules]` takes only their own ids.
    pub const FAMILY: &str = "team-rule";

    /// Whether it holds in spite of every override, a later layer's `mode = "observe"` included.
    pub fn is_binding(&self) -> bool {
        self.locked && !self.on_trial
    }

    /// Its `why` as a sentence, and its owner.
    pub fn reason(&self) -> Option<String> {
        let owner = self.owner.as_ref();
        let owner =
            owner.map(|owner| format!("(Owner: {}.)", text::excerpt(owner, MAX_OWNER_CHARS)));
        let parts: Vec<String> = as_sentence(self.why.as_deref())
            .into_iter()
            .chain(owner)
            .collect();
        (!parts.is_empty()).then(|| parts.join(" "))
    }

    /// Its `next` as a sentence.
    pub fn advice(&self) -> Option<String> {
        as_sentence(self.next.as_deref())
    }

    /// Whether it has `adds` or `removes`. Its `write` then only says where those apply.
    pub fn is_about_content(&self) -> bool {
        !self.adds.is_empty() || !self.removes.is_empty()
    }

    /// Whether it objects to any change at all to the file.
    pub fn protects(&self, place: &Place) -> bool {
        !self.is_about_content() && self.write.matches(place) && !self.except.has_path(place)
    }
}

/// The team's text with a full stop if it lacks one, or `None` if it is missing or blank.
fn as_sentence(text: Option<&str>) -> Option<String> {
    let text = text?.trim();
    if text.is_empty() {
        return None;
    }
    if text.ends_with(SENTENCE_ENDS) {
        return Some(text.to_owned());
    }
    Some(format!("{text}."))
}

fn default_action() -> Level {
    Level::Deny
}

fn rule_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let id = String::deserialize(deserializer)?;
    if id.is_empty() || !id.chars().all(is_id_character) {
        return Err(de::Error::custom(
            "an id is made of letters, digits and dashes, like `pnpm-only`",
        ));
    }
    Ok(id)
}

fn is_id_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

/// What a change to a file calls for: a check that has passed since, or a change to another file.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Require {
    /// "stop", or a command such as "git commit".
    #[serde(default)]
    pub before: Before,
    /// The check, or several of which any one will do. The agent runs it; toolrail only watches.
    #[serde(
        default,
        skip_serializing_if = "Vec::is_empty",
        serialize_with = "one_or_many"
    )]
    pub run: List<CommandPattern>,
    /// Files of which one must have changed too: "tests/", "CHANGELOG.md".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub touch: PathGlobs,
    /// The files whose change calls for it. Absent: any project file. Empty: once, changes or not.
    pub changed: Option<PathGlobs>,
    /// Files whose change never calls for it: "*.md".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignore: PathGlobs,
    /// How often a stop is refused in one prompt.
    #[serde(default = "default_rounds")]
    pub rounds: usize,
}

impl Require {
    /// The name under which the runs of its check are remembered. For one command, it is that command.
    pub fn check_name(&self) -> String {
        self.run.written().join(" || ")
    }

    /// With `changed = []`, it has to be met once in a session.
    pub fn is_wanted_once(&self) -> bool {
        self.changed.as_ref().is_some_and(|globs| globs.is_empty())
    }
}

/// Readers of `toolrail config --json` expect a single check to be a string.
fn one_or_many<S: Serializer>(
    run: &List<CommandPattern>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match run.as_slice() {
        [only] => only.serialize(serializer),
        several => several.serialize(serializer),
    }
}

fn default_rounds() -> usize {
    3
}

/// The moment by which a required check must have passed.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Before {
    /// The agent ends its turn.
    #[default]
    Stop,
    /// The agent runs this command.
    Command(CommandPattern),
}

impl FromStr for Before {
    type Err = String;

    fn from_str(text: &str) -> Result<Before, String> {
        if text.eq_ignore_ascii_case("stop") {
            Ok(Before::Stop)
        } else {
            text.parse().map(Before::Command)
        }
    }
}

impl fmt::Display for Before {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Before::Stop => f.write_str("stop"),
            Before::Command(command) => command.fmt(f),
        }
    }
}

written_as_text!(Before, r#""stop" or a command"#);

/// How many calls may run at once, across agents and sessions.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Limit {
    /// The tools that share the limit.
    pub tool: Names,
    /// Calls at once.
    #[serde(deserialize_with = "positive")]
    pub concurrent: usize,
}

/// The order in which tools are tried for an address.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Route {
    /// The addresses: "github.com/*/*/issues/*".
    pub url: List<UrlPattern>,
    /// Tool globs or programs, best first.
    pub tools: Names,
    /// The reason, as the model will read it.
    pub why: Option<String>,
}

/// What a tool's input must look like.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Arguments {
    /// The tools whose input is checked.
    pub tool: Names,
    pub schema: Schema,
}
