//! A judgement as a replay shows it.

use serde::Serialize;

use crate::cli::output;
use crate::engine::{Judgement, NOT_JUDGED};
use crate::model::{Call, Decision, Event, EventKind, Verdict};
use crate::shell;
use crate::util::text;

#[derive(Serialize)]
pub struct Ruling {
    /// `pass`, `note`, `rewrite`, `ask`, `deny` or `not-judged`.
    pub verdict: &'static str,
    pub rule: Option<String>,
    pub message: Option<String>,
    /// What kept the verdict from the agent: `observe`, or in a copy of live state `pause` or `allow`.
    pub lifted: Option<&'static str>,
    pub not_judged: Vec<&'static str>,
    pub warnings: Vec<String>,
    /// Each rule that spoke, and how.
    #[serde(skip)]
    pub findings: Vec<(String, &'static str)>,
}

impl Ruling {
    pub fn of(event: &Event, judgement: &Judgement) -> Ruling {
        let command = event.call().map(Call::summary).unwrap_or_default();
        let lifted = judgement
            .lifted
            .as_ref()
            .filter(|_| judgement.verdict.decision == Decision::Pass);
        let said: &Verdict = lifted.map_or(&judgement.verdict, |(_, verdict)| verdict);
        let is_open = said.label() == "pass" && !judgement.not_judged.is_empty();
        let levels = std::iter::once(said.label()).chain(std::iter::repeat("note"));
        Ruling {
            verdict: if is_open { NOT_JUDGED } else { said.label() },
            rule: said.messages.first().map(|message| message.rule.clone()),
            message: said
                .messages
                .first()
                .map(|_| shell::redact_message(&said.text(), &command)),
            lifted: lifted.map(|(lift, _)| lift.name()),
            not_judged: judgement.not_judged.clone(),
            warnings: judgement
                .verdict
                .warnings
                .iter()
                .map(|it| text::excerpt(&shell::redact_message(it, &command), 600))
                .collect(),
            findings: said
                .messages
                .iter()
                .map(|message| message.rule.clone())
                .zip(levels)
                .collect(),
        }
    }

    pub fn refuses(&self) -> bool {
        matches!(self.verdict, "ask" | "deny")
    }

    pub fn intervenes(&self) -> bool {
        self.rule.is_some()
    }

    /// Wording aside, which changes with every list that a message quotes.
    pub fn differs_from(&self, other: &Ruling) -> bool {
        self.findings != other.findings
    }

    pub fn painted(&self) -> String {
        let lift = self.lifted.map(|lift| format!(" ({lift})"));
        output::paint(&format!("{:10}", self.verdict)) + &lift.unwrap_or_default()
    }

    pub fn details(&self) -> Vec<String> {
        let unjudged = (!self.not_judged.is_empty()).then(|| {
            format!(
                "not judged without the disk: {}",
                text::list(&self.not_judged, 200)
            )
        });
        let messages = self
            .message
            .iter()
            .flat_map(|text| text.lines())
            .map(str::to_owned);
        messages
            .chain(unjudged)
            .chain(self.warnings.iter().cloned())
            .collect()
    }
}

pub fn event_name(event: &Event) -> &'static str {
    match event.kind {
        EventKind::Before(_) => "call",
        EventKind::After(..) | EventKind::BatchEnd(_) => "result",
        EventKind::Stop { .. } => "stop",
        EventKind::Prompt { .. } => "prompt",
        EventKind::Compaction => "compaction",
        EventKind::SessionStart { .. } | EventKind::SessionEnd => "session",
        EventKind::AgentStart | EventKind::AgentStop => "subagent",
        EventKind::Unknown => "unknown",
    }
}
