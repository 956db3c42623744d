//! Prints a replay's verdicts one at a time, as text or as JSON.
//!
//! The JSON is one object, `{"verdicts":[…],"totals":…}`. It is written in pieces, so that the
//! verdicts need not be held until the end.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::player::Played;
use super::ruling::Ruling;
use super::totals::session_name;
use crate::cli::{describe, output};
use crate::model::{Call, Event, EventKind};
use crate::shell;
use crate::transcripts::Step;
use crate::util::text;

const JSON_OPENING: &str = r#"{"verdicts":["#;

/// Details line up with the subject, which follows the padded verdict.
const DETAIL_INDENT: usize = 12;

// How many characters are kept of each thing that comes from a log.
const CALL_CHARS: usize = 300;
const REASON_CHARS: usize = 400;
const SUBJECT_CHARS: usize = 160;
const SESSION_CHARS: usize = 60;

/// One verdict in the list. Its fields are those of the JSON output.
#[derive(Serialize)]
pub struct Entry<'a> {
    file: &'a str,
    line: usize,
    session: &'a str,
    agent: &'a str,
    /// How many calls the session has made so far.
    number: usize,
    event: &'static str,
    tool: Option<&'a str>,
    call: Option<String>,
    #[serde(flatten)]
    ruling: Ruling,
    /// For a pass, why nothing was said.
    reason: Option<String>,
    /// What the other policy says instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Ruling>,
}

impl<'a> Entry<'a> {
    pub fn new(
        step: &'a Step,
        played: &Played,
        number: usize,
        ruling: Ruling,
        against: Option<Ruling>,
    ) -> Entry<'a> {
        let event = &step.event;
        let reason = if ruling.verdict == "pass" {
            Some(reason_for_pass(event, played))
        } else {
            None
        };
        Entry {
            file: &step.origin.file,
            line: step.origin.line,
            session: session_name(step),
            agent: event.agent.as_ref().map_or("main", |agent| &agent.id),
            number,
            event: event_name(event),
            tool: event.call().map(|call| call.tool.as_str()),
            call: event.call().map(|call| describe_call(call, played)),
            ruling,
            reason,
            against,
        }
    }

    /// The verdict, what it is about, and where that is in the log.
    fn headline(&self, step: &Step) -> String {
        let mut verdict = self.ruling.painted();
        if let Some(other) = &self.against {
            verdict += &format!(" -> {}", other.painted());
        }
        let mut place = step.origin.to_string();
        if step.history.is_some() {
            let session = text::excerpt(self.session, SESSION_CHARS);
            place += &format!(", call {} of {session}", self.number);
        }
        let subject = text::excerpt(&self.subject(), SUBJECT_CHARS);
        format!(
            "{verdict}  {}  {}",
            output::bold(&subject),
            output::dim(&place)
        )
    }

    fn subject(&self) -> String {
        let tool = self.tool.unwrap_or_default();
        let call = format!("{tool} {}", self.call.as_deref().unwrap_or_default());
        if self.event == "call" {
            return call;
        }
        format!("({}) {}", self.event, call.trim())
    }

    /// The lines under the headline. Those of two policies are marked as in a diff.
    fn details(&self) -> Vec<String> {
        let mut details = self.ruling.details();
        let Some(other) = &self.against else {
            details.extend(self.reason.clone());
            return details;
        };
        let removed = details.into_iter().map(|line| format!("- {line}"));
        let added = other.details().into_iter().map(|line| format!("+ {line}"));
        removed.chain(added).collect()
    }
}

/// The call in one line, without credentials, and with a path given from the project's root.
fn describe_call(call: &Call, played: &Played) -> String {
    let root = format!("{}/", played.stage.setup.workspace.project.root.display());
    let summary = call.summary();
    shell::redacted_excerpt(summary.strip_prefix(&root).unwrap_or(&summary), CALL_CHARS)
}

fn reason_for_pass(event: &Event, played: &Played) -> String {
    let reason = describe::reason(&played.stage.setup.workspace, event, &played.judgement);
    let command = event.call().map(Call::summary).unwrap_or_default();
    text::excerpt(&shell::redact_message(&reason, &command), REASON_CHARS)
}

fn event_name(event: &Event) -> &'static str {
    match event.kind {
        EventKind::Before(_) => "call",
        EventKind::After(..) | EventKind::BatchEnd(_) => "result",
        EventKind::Stop { .. } => "stop",
        EventKind::Prompt { .. } => "prompt",
        EventKind::Compaction => "compaction",
        EventKind::SessionStart(_) | EventKind::SessionEnd => "session",
        EventKind::AgentStart | EventKind::AgentStop => "subagent",
        EventKind::Unknown => "unknown",
    }
}

/// The list of verdicts on standard output.
pub struct Listing {
    is_json: bool,
    printed: usize,
}

impl Listing {
    pub fn new(is_json: bool) -> Listing {
        Listing {
            is_json,
            printed: 0,
        }
    }

    /// How many entries have been printed.
    pub fn printed(&self) -> usize {
        self.printed
    }

    /// Prints the entry for `step`.
    pub fn print(&mut self, entry: &Entry, step: &Step) -> Result<()> {
        if self.is_json {
            let before = if self.printed == 0 { JSON_OPENING } else { "," };
            write!(output::stdout(), "{before}\n{}", output::json_line(entry)?)?;
        } else {
            output::line(entry.headline(step))?;
            for detail in entry.details() {
                output::line(format!("{:DETAIL_INDENT$}{detail}", ""))?;
            }
        }
        self.printed += 1;
        Ok(())
    }

    /// Closes the JSON list, and ends the object with the fields of the object `summary`.
    pub fn finish_json(&self, summary: &Value) -> Result<()> {
        let before = if self.printed == 0 {
            JSON_OPENING
        } else {
            "\n"
        };
        let summary = output::json_line(summary)?;
        let after_opening_brace = &summary[1..];
        output::line(format!("{before}],{after_opening_brace}"))
    }
}
