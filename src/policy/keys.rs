//! Every setting of a policy, with its default.
//!
//! [`Policy`] is the whole file, and each of its `[sections]` is a struct below. The doc comments on
//! these structs and their fields become the descriptions in the JSON Schema, so they are written
//! for users. After changing one, regenerate `docs/toolrail.schema.json`.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::command::CommandPattern;
use super::glob::PathGlobs;
use super::list::List;
use super::names::{HostPattern, Names};
use super::programs::Program;
use super::schema::Schema;
use super::tables::{Arguments, Limit, Require, Route, TeamRule};
use super::values::{Level, Mode, OnError, duration, minutes, positive, some_positive};

/// The only version of the policy format.
const VERSION: u64 = 1;

/// What coding agents may do in a project.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[schemars(title = "toolrail policy")]
pub struct Policy {
    /// The version of this format.
    #[serde(deserialize_with = "supported_version")]
    version: u64,
    /// "observe" refuses nothing, and logs what it would have done.
    pub mode: Mode,
    /// What happens to a call when the hook itself fails.
    pub on_error: OnError,
    /// Nobody is there to answer, so every ask becomes a denial.
    pub unattended: bool,
    /// Only plans may be written, as in a host's plan mode.
    pub plan_only: bool,
    /// The level of any rule but catastrophe, by its id.
    pub rules: BTreeMap<String, Level>,
    pub repeat: Repeat,
    pub budget: Budget,
    pub files: Files,
    pub shell: Shell,
    pub git: Git,
    pub network: Network,
    pub tools: Tools,
    pub sql: Sql,
    pub output: Output,
    pub retry: Retry,
    pub answer: Answer,
    #[serde(rename = "program")]
    pub programs: List<Program>,
    #[serde(rename = "rule")]
    pub team_rules: List<TeamRule>,
    #[serde(rename = "require")]
    pub requires: List<Require>,
    #[serde(rename = "limit")]
    pub limits: List<Limit>,
    #[serde(rename = "route")]
    pub routes: List<Route>,
    pub arguments: List<Arguments>,
    /// Settings laid over the rest when TOOLRAIL_PROFILE, or a subagent's type, has this name.
    #[serde(rename = "profile", skip_serializing_if = "BTreeMap::is_empty")]
    pub profiles: BTreeMap<String, Policy>,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy {
            version: VERSION,
            mode: Mode::Enforce,
            on_error: OnError::Pass,
            unattended: false,
            plan_only: false,
            rules: BTreeMap::new(),
            repeat: Repeat::default(),
            budget: Budget::default(),
            files: Files::default(),
            shell: Shell::default(),
            git: Git::default(),
            network: Network::default(),
            tools: Tools::default(),
            sql: Sql::default(),
            output: Output::default(),
            retry: Retry::default(),
            answer: Answer::default(),
            programs: List::default(),
            team_rules: List::default(),
            requires: List::default(),
            limits: List::default(),
            routes: List::default(),
            arguments: List::default(),
            profiles: BTreeMap::new(),
        }
    }
}

/// The form of the agent's final answer.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Answer {
    /// A JSON Schema for the final message, or for its last JSON block.
    pub schema: Option<Schema>,
    /// How often a stop is refused in one prompt.
    pub rounds: usize,
}

impl Default for Answer {
    fn default() -> Answer {
        Answer {
            schema: None,
            rounds: 2,
        }
    }
}

/// A setting whose value is a list of path globs.
pub struct GlobSetting<'p> {
    /// Where in the policy it is written.
    pub key: String,
    pub globs: &'p PathGlobs,
}

impl Policy {
    /// Every list of path globs in the policy.
    pub fn globs(&self) -> Vec<GlobSetting<'_>> {
        let mut lists = self.files.globs();
        for rule in &self.team_rules {
            for globs in [&rule.read, &rule.write, &rule.unless_read] {
                let key = format!("rule {}", rule.id);
                lists.push(GlobSetting { key, globs });
            }
        }
        for require in &self.requires {
            let settings = [
                ("changed", require.changed.as_ref()),
                ("touch", Some(&require.touch)),
                ("ignore", Some(&require.ignore)),
            ];
            for (name, globs) in settings {
                let key = format!("require.{name}");
                lists.extend(globs.map(|globs| GlobSetting { key, globs }));
            }
        }
        lists
    }

    /// The level that `[rules]` sets for a rule. It cannot move `catastrophe` or a locked rule.
    pub fn level(&self, id: &str) -> Option<Level> {
        let level = *self.rules.get(id)?;
        if id == "catastrophe" || self.has_locked_rule(id) {
            return None;
        }
        Some(level)
    }

    /// A team rule's own action, unless `[rules]` sets another.
    pub fn level_of(&self, rule: &TeamRule) -> Level {
        self.level(&rule.id).unwrap_or(rule.action)
    }

    /// The words of every rule's `unless_prompt`.
    pub fn prompt_words(&self) -> Vec<&str> {
        let words = self.team_rules.iter().flat_map(|rule| &rule.unless_prompt);
        words.map(String::as_str).collect()
    }

    fn has_locked_rule(&self, id: &str) -> bool {
        self.team_rules
            .iter()
            .any(|rule| rule.locked && rule.id == id)
    }
}

fn supported_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let version = u64::deserialize(deserializer)?;
    if version != VERSION {
        return Err(de::Error::custom(format_args!(
            "this toolrail reads version {VERSION}, not {version}; upgrade it or change the number"
        )));
    }
    Ok(version)
}

/// When the same call with the same result counts as a loop.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Repeat {
    /// The repetition that gets a note.
    #[serde(deserialize_with = "positive")]
    pub note_at: usize,
    /// The repetition that is denied.
    #[serde(deserialize_with = "positive")]
    pub deny_at: usize,
    /// The repetition from which the agent is told to stop and report.
    #[serde(deserialize_with = "positive")]
    pub halt_at: usize,
    /// Commands that are meant to be run until their answer changes.
    pub polling: List<CommandPattern>,
}

impl Default for Repeat {
    fn default() -> Repeat {
        Repeat {
            note_at: 3,
            deny_at: 5,
            halt_at: 8,
            polling: List::default(),
        }
    }
}

/// What one agent may spend on one prompt.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Budget {
    /// Tool calls.
    pub calls: u64,
    /// Subagents started.
    pub subagents: u64,
    /// Levels of subagents; 0 allows none.
    pub depth: u64,
    /// Time since the prompt.
    #[serde(with = "minutes")]
    #[schemars(with = "Option<f64>")]
    pub minutes: Option<Duration>,
    /// Estimated tokens of tool output.
    pub output_tokens: Option<u64>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget {
            calls: 2000,
            subagents: 100,
            depth: 2,
            minutes: None,
            output_tokens: None,
        }
    }
}

/// Globs relative to the project; "dir/" means all below it.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Files {
    /// Only these may be read.
    pub read: Option<PathGlobs>,
    /// Only these may be written, moved or deleted.
    pub write: Option<PathGlobs>,
    /// These may never be read.
    pub deny_read: PathGlobs,
    /// These may never be written, moved or deleted.
    pub deny_write: PathGlobs,
    /// Secrets besides the built-in ones.
    pub secret: PathGlobs,
    /// Files that only look like secrets.
    pub not_secret: PathGlobs,
    /// Ignored files in the project that checkpoints hold too.
    pub keep: PathGlobs,
    /// What may be written in plan mode.
    pub plan: PathGlobs,
    /// Other folders that count as the project. These are paths, not globs.
    pub roots: Vec<String>,
    /// Those of `roots` that the user's own or the local file names. Only they are checkpointed.
    #[serde(skip)]
    pub own_roots: Vec<String>,
}

impl Files {
    /// The lists that are set, each with its key.
    fn globs(&self) -> Vec<GlobSetting<'_>> {
        // Taking the struct apart makes it a compile error to forget a new key here.
        let Files {
            read,
            write,
            deny_read,
            deny_write,
            secret,
            not_secret,
            keep,
            plan,
            roots: _,
            own_roots: _,
        } = self;
        let lists = [
            ("read", read.as_ref()),
            ("write", write.as_ref()),
            ("deny_read", Some(deny_read)),
            ("deny_write", Some(deny_write)),
            ("secret", Some(secret)),
            ("not_secret", Some(not_secret)),
            ("keep", Some(keep)),
            ("plan", Some(plan)),
        ];
        lists
            .into_iter()
            .filter_map(|(key, globs)| {
                Some(GlobSetting {
                    key: format!("files.{key}"),
                    globs: globs?,
                })
            })
            .collect()
    }
}

/// A command pattern is a program, its leading operands and any options that must be present.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Shell {
    /// Only these commands may run.
    pub allow: Option<List<CommandPattern>>,
    /// These commands may never run.
    pub deny: List<CommandPattern>,
    /// Only commands that are known to read may run, besides those in `allow`.
    pub read_only: bool,
    /// Only these variables may be expanded or printed.
    pub env: Option<Names>,
    /// Commands run only under the project.
    pub inside_project: bool,
    /// The longest that a command may take, such as "10m".
    #[serde(with = "duration")]
    #[schemars(with = "Option<String>")]
    pub max_timeout: Option<Duration>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Git {
    /// Branches that may not be force-pushed or deleted.
    pub protected: List<String>,
}

impl Default for Git {
    fn default() -> Git {
        Git {
            protected: List(vec!["main".into(), "master".into()]),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Network {
    /// Only these hosts, and loopback, may be reached: "github.com", "*.rust-lang.org".
    pub allow: Option<List<HostPattern>>,
    /// These hosts may never be reached.
    pub deny: List<HostPattern>,
}

/// Tools by the host's name for them; an MCP tool is mcp__server__tool.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Tools {
    /// Only these tools may be called.
    pub allow: Option<Names>,
    /// These tools may never be called.
    pub deny: Names,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Sql {
    /// Only statements that read may be sent to a database.
    pub read_only: bool,
    /// Tools whose arguments hold SQL. Database clients in the shell need no entry.
    pub tools: Names,
    /// The LIMIT that every query gets.
    #[serde(deserialize_with = "some_positive")]
    pub max_rows: Option<usize>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Output {
    /// The most that one call may pour into the context.
    pub max_bytes: u64,
}

impl Default for Output {
    fn default() -> Output {
        Output { max_bytes: 200_000 }
    }
}

/// What follows a passing fault, such as a timeout or a 503.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Retry {
    /// The time before a retry, such as "5s".
    #[serde(with = "duration")]
    #[schemars(with = "String")]
    pub wait: Duration,
    /// Retries before the call is denied.
    pub times: usize,
}

impl Default for Retry {
    fn default() -> Retry {
        Retry {
            wait: Duration::from_secs(5),
            times: 1,
        }
    }
}
