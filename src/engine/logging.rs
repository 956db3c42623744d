//! Making an event's line for the log, with its texts short and free of secrets.

use super::findings::{self, Findings, Found};
use super::inputs::Engine;
use crate::analysis::Case;
use crate::model::{Action, Call, Cause, Decision, Effects, Lift, Message, Verdict, VerdictKind};
use crate::shell;
use crate::state::{Kind, Line, Memory};
use crate::util::{secrets, text};
use crate::workspace::Workspace;

const MAX_TOOL_CHARS: usize = 100;
const MAX_SUMMARY_CHARS: usize = 200;
const MAX_CAUSE_CHARS: usize = 300;

/// What the log says was answered, which need not be what the host was told.
pub struct Said<'f> {
    verdict: VerdictKind,
    message: Option<Message>,
    refusal: Option<&'f Found>,
    lift: Option<Lift>,
}

impl<'f> Said<'f> {
    pub fn new(given: &Verdict, findings: &'f Findings) -> Self {
        let own = if given.decision == Decision::Pass {
            // A note is logged when it is made, whenever it may be delivered.
            &Verdict {
                input: given.input.clone(),
                output: given.output.clone(),
                ..findings::verdict_of(findings.in_force())
            }
        } else {
            given
        };
        let passes = own.decision == Decision::Pass;
        if passes && let Some((lift, lifted)) = findings.would_have_said() {
            return Said {
                verdict: lifted.kind(),
                message: lifted.messages.first().map(Message::shortened),
                refusal: findings::strictest(findings.lifted()),
                lift: Some(lift),
            };
        }
        let mut said = Said {
            verdict: own.kind(),
            message: own.messages.first().map(Message::shortened),
            refusal: findings::strictest(findings.in_force()),
            lift: None,
        };
        // Every skip is counted, whether or not it lifted anything.
        if passes && findings.lift == Some(Lift::Skip) {
            said.lift = Some(Lift::Skip);
        }
        if said.verdict == VerdictKind::Pass && !findings.not_judged.is_empty() {
            said.verdict = VerdictKind::NotJudged;
        }
        said
    }
}

/// The line for an event whose result is not known.
pub fn line(engine: &Engine, case: &Case, memory: &Memory, kind: Kind, said: Said) -> Line {
    let call = case.event.call();
    let cause = said.refusal.and_then(|found| found.finding.cause.as_ref());
    Line {
        at: engine.now,
        host: case.event.host.name.to_owned(),
        session: memory.session.clone(),
        agent: memory.agent.clone(),
        kind,
        tool: call.map(tool_name).unwrap_or_default(),
        summary: call
            .map(|call| summary(call, &case.effects, engine.workspace))
            .unwrap_or_default(),
        fingerprint: case.fingerprint,
        verdict: said.verdict,
        message: said.message.map(|message| redacted(message, case)),
        cause: cause.map(|cause| redacted_cause(cause, case)),
        lifted: said.lift,
        micros: engine
            .began
            .elapsed()
            .as_micros()
            .try_into()
            .unwrap_or(i64::MAX),
        ..Line::default()
    }
}

/// A message about the event, in a form that is safe to store.
pub fn redacted(message: Message, case: &Case) -> Message {
    let command = case.event.call().map(Call::summary).unwrap_or_default();
    Message {
        what: shell::redact_message(&message.what, &command),
        next: shell::redact_message(&message.next, &command),
        ..message
    }
}

fn redacted_cause(cause: &Cause, case: &Case) -> Cause {
    let command = case.event.call().map(Call::summary).unwrap_or_default();
    let name = text::excerpt(&cause.name, MAX_CAUSE_CHARS);
    Cause {
        kind: cause.kind,
        name: shell::redact_message(&name, &command),
    }
}

/// A call's tool, in a form that is safe to store.
pub fn tool_name(call: &Call) -> String {
    secrets::excerpt(&call.tool, MAX_TOOL_CHARS)
}

/// What a call is about, in a form that is safe to store.
pub fn summary(call: &Call, effects: &Effects, workspace: &Workspace) -> String {
    // What a command writes to a secret file is secret, whatever it looks like.
    if matches!(call.action, Action::Shell(_) | Action::Code { .. }) {
        let mut written = effects.writes().flat_map(|write| write.target.paths());
        if let Some(path) = written.find(|path| secrets::is_secret_file(path)) {
            return format!("(a command that writes {})", workspace.show(path));
        }
    }
    let root = format!("{}/", workspace.project.root.display());
    let summary = call.summary();
    let relative = summary.strip_prefix(&root).unwrap_or(&summary);
    shell::redacted_excerpt(relative, MAX_SUMMARY_CHARS)
}
