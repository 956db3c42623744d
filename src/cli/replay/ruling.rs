//! A judgement as a replay shows it.
//!
//! A [`Ruling`] is what the rules said, even if observe mode or a pause then kept that from the
//! agent. Its texts are free of credentials.

use serde::Serialize;

use crate::cli::output;
use crate::engine::Judgement;
use crate::model::{Call, Decision, Event, Verdict, VerdictKind};
use crate::shell;
use crate::util::text;

/// Verdicts are padded to the length of the longest, `not-judged`.
const VERDICT_WIDTH: usize = 10;

const WARNING_CHARS: usize = 600;
const RULE_LIST_CHARS: usize = 200;

/// What was said about one step. Its fields are part of the JSON output.
#[derive(Serialize)]
pub struct Ruling {
    /// `pass`, `note`, `rewrite`, `ask`, `deny` or `not-judged`.
    pub verdict: &'static str,
    /// The rule that decided the verdict.
    pub rule: Option<String>,
    pub message: Option<String>,
    /// What kept the verdict from the agent: `observe`, or in a copy of live state `pause` or `allow`.
    pub lifted: Option<&'static str>,
    /// The rules that would have needed the files as they were at the time.
    pub not_judged: Vec<&'static str>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub interventions: Vec<Intervention>,
}

/// A rule that spoke, and how strongly.
#[derive(PartialEq)]
pub struct Intervention {
    pub rule: String,
    pub level: &'static str,
}

impl Ruling {
    pub fn of(event: &Event, judgement: &Judgement) -> Ruling {
        let (said, lifted) = match &judgement.lifted {
            Some((lift, original)) if judgement.verdict.decision == Decision::Pass => {
                (original, Some(lift.name()))
            }
            _ => (&judgement.verdict, None),
        };
        let is_undecided = said.kind() == VerdictKind::Pass && !judgement.not_judged.is_empty();
        let command = event.call().map(Call::summary).unwrap_or_default();
        let message = if said.messages.is_empty() {
            None
        } else {
            Some(shell::redact_message(&said.text(), &command))
        };
        let warnings = judgement.verdict.warnings.iter();
        Ruling {
            verdict: if is_undecided {
                VerdictKind::NotJudged.name()
            } else {
                said.label()
            },
            rule: said.messages.first().map(|message| message.rule.clone()),
            message,
            lifted,
            not_judged: judgement.not_judged.clone(),
            warnings: warnings
                .map(|warning| {
                    text::excerpt(&shell::redact_message(warning, &command), WARNING_CHARS)
                })
                .collect(),
            interventions: interventions(said),
        }
    }

    /// Whether the agent would have been held up.
    pub fn refuses(&self) -> bool {
        matches!(self.verdict, "ask" | "deny")
    }

    /// Whether any rule spoke, if only with a note.
    pub fn intervenes(&self) -> bool {
        self.rule.is_some()
    }

    /// Compares rules and levels. The wording is left aside, as it changes with each quoted list.
    pub fn differs_from(&self, other: &Ruling) -> bool {
        self.interventions != other.interventions
    }

    /// The verdict, padded and in colour, with what lifted it.
    pub fn painted(&self) -> String {
        let verdict = output::paint(&format!("{:VERDICT_WIDTH$}", self.verdict));
        match self.lifted {
            Some(lift) => format!("{verdict} ({lift})"),
            None => verdict,
        }
    }

    /// The lines that explain the verdict.
    pub fn details(&self) -> Vec<String> {
        let message = self.message.as_deref().unwrap_or_default();
        let mut lines: Vec<String> = message.lines().map(str::to_owned).collect();
        if !self.not_judged.is_empty() {
            let rules = text::list(&self.not_judged, RULE_LIST_CHARS);
            lines.push(format!("not judged without the disk: {rules}"));
        }
        lines.extend_from_slice(&self.warnings);
        lines
    }
}

/// A verdict's first message decided it, and the others are notes that came along.
fn interventions(verdict: &Verdict) -> Vec<Intervention> {
    let messages = verdict.messages.iter().enumerate();
    messages
        .map(|(index, message)| Intervention {
            rule: message.rule.clone(),
            level: if index == 0 { verdict.label() } else { "note" },
        })
        .collect()
}
