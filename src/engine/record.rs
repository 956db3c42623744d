//! What happens under the lock: the rules that count run, and the event is written down.

use std::time::Duration;

use super::findings::{self, Findings, Lift};
use super::session_state::{SessionState, id_of};
use super::settle::Changes;
use super::{Case, Engine, NOT_JUDGED, answer};
use crate::model::{
    Action, Call, Decision, Effects, EventKind, Message, Nature, Outcome, Status, Verdict,
};
use crate::rules::Act;
use crate::shell;
use crate::state::{
    Allowance, CallRecord, Delegation, Ending, Entry, Kind, Line, OpenCall, PendingEffects, Traits,
};
use crate::util::secrets;
use crate::workspace::Workspace;

/// Enough for 30 polls with a sleep before each, and the refusals that follow.
const HISTORY: usize = 72;
const MAX_OPEN_CALLS: usize = 64;
const MAX_DELEGATIONS: usize = 32;
/// Two hooks for one call run within this time of each other.
const ECHO_TIME: Duration = Duration::from_secs(30);

pub fn event(
    engine: &Engine,
    case: &Case,
    ledger: &mut SessionState,
    findings: &mut Findings,
    receipt: PendingEffects,
    origins: Vec<Entry>,
    changes: &Changes,
) -> Verdict {
    if let Some(verdict) = echo(engine, case, ledger) {
        return verdict;
    }
    let is_void = ledger.is_void(case);
    let mut notes = std::mem::take(&mut ledger.agent.notes);
    let cx = engine.context(case, ledger, findings.refuses());
    if !is_void {
        findings.gather(engine, &cx, |rule| rule.counts);
    }
    findings.lift(engine, &cx);
    let mut entries = findings.escalate(&cx);
    let verdict = if is_void {
        Verdict::default()
    } else {
        answer::fit(&cx, findings, &mut notes)
    };
    let runs = engine.hindsight || verdict.decision != Decision::Deny;
    entries.extend(
        findings
            .all()
            .flat_map(|found| &found.finding.acts)
            .filter_map(|act| match act {
                Act::Remember(entry) => Some(entry.clone()),
                Act::RememberIfItRuns(entry) if runs => Some(entry.clone()),
                _ => None,
            }),
    );
    if runs {
        entries.extend(origins);
    }
    if findings.lift == Some(Lift::Allow) {
        entries.push(Entry::remove::<Allowance>(case.fingerprint.to_string()));
    }
    ledger.memory.iter().for_each(|memory| {
        entries
            .iter()
            .for_each(|entry| memory.write(entry, engine.now))
    });
    ledger.agent.notes = notes
        .into_iter()
        .map(|note| Message {
            what: redact(&note.what, case),
            next: redact(&note.next, case),
            ..note
        })
        .collect();

    let mut recorder = Recorder {
        engine,
        case,
        ledger,
        findings,
        verdict: &verdict,
    };
    match &case.event.kind {
        EventKind::Before(call) => recorder.call(call, receipt),
        EventKind::After(call, outcome) => recorder.result(call, outcome, changes, is_void),
        EventKind::Stop { .. } if case.event.agent.is_none() => recorder.stop(),
        EventKind::BatchEnd(calls) => ledger
            .agent
            .open
            .retain(|open| calls.iter().all(|(call, _)| id_of(call) != open.id)),
        EventKind::Compaction => {
            ledger.agent.compactions += 1;
            ledger.agent.history.clear();
        }
        _ => {}
    }
    verdict
}

/// The verdict already given, if this is the same call arriving through a second hook.
fn echo(engine: &Engine, case: &Case, ledger: &mut SessionState) -> Option<Verdict> {
    let id = case
        .event
        .call()
        .filter(|_| matches!(case.event.kind, EventKind::Before(_)))
        .map(id_of)
        .filter(|&id| id != 0)?;
    let is_same =
        |past: &CallRecord| past.id == id && past.call == CallRecord::key(case.fingerprint);
    let history = &mut ledger.agent.history;
    let index = history
        .iter()
        .rposition(is_same)
        .filter(|&index| history[index].result == 0)?;
    let first = history[index];
    if history[..index].iter().any(is_same) {
        return None;
    }
    if first.traits.has(Traits::ECHOED) {
        // No host has three hooks of ours: someone is piping one payload by hand, and each time counts.
        history.insert(index, first);
        ledger.agent.calls += 1;
        return None;
    }
    let line = engine
        .state?
        .line(first.line)
        .filter(|line| engine.now.since(line.at) < ECHO_TIME)?;
    // If anything has happened since a refusal, it may no longer hold.
    if line.is_refusal() && engine.state?.last_line_id() != line.id {
        return None;
    }
    history[index].traits = first.traits.with(Traits::ECHOED, true);
    let message = line
        .message
        .as_deref()
        .filter(|_| line.is_refusal())
        .and_then(Message::parse);
    let decision = if line.verdict == "ask" {
        Decision::Ask
    } else {
        Decision::Deny
    };
    Some(
        message
            .map(|message| Verdict {
                decision,
                ..Verdict::deny(message)
            })
            .unwrap_or_default(),
    )
}

struct Recorder<'r, 's> {
    engine: &'r Engine<'r>,
    case: &'r Case<'r>,
    ledger: &'r mut SessionState<'s>,
    findings: &'r Findings,
    verdict: &'r Verdict,
}

impl Recorder<'_, '_> {
    /// Returns the line's id.
    fn log(&self, kind: Kind, failed: Option<bool>) -> i64 {
        let Some(memory) = &self.ledger.memory else {
            return 0;
        };
        // A note is logged when it is made, whenever it may be delivered.
        let own = match self.verdict.decision {
            Decision::Pass => Verdict {
                input: self.verdict.input.clone(),
                output: self.verdict.output.clone(),
                ..findings::verdict_of(self.findings.in_force())
            },
            _ => self.verdict.clone(),
        };
        let lifted = self
            .findings
            .would_have_said()
            .filter(|_| own.decision == Decision::Pass);
        let said = lifted.as_ref().map_or(&own, |(_, verdict)| verdict);
        let lift = lifted.as_ref().map(|(lift, _)| *lift).or(self
            .findings
            .lift
            .filter(|&lift| lift == Lift::Skip && own.decision == Decision::Pass));
        let is_open = said.label() == "pass" && !self.findings.not_judged.is_empty();
        let call = self.case.event.call();
        memory.state.log(&Line {
            id: 0,
            at: self.engine.now,
            host: self.case.event.host.name.to_owned(),
            session: memory.session.clone(),
            agent: memory.agent.clone(),
            kind,
            tool: call
                .map(|call| secrets::excerpt(&call.tool, 100))
                .unwrap_or_default(),
            summary: call
                .map(|call| summary(call, &self.case.effects, self.engine.workspace))
                .unwrap_or_default(),
            fingerprint: self.case.fingerprint,
            verdict: if is_open { NOT_JUDGED } else { said.label() }.to_owned(),
            rule: said.messages.first().map(|message| message.rule.clone()),
            message: said
                .messages
                .first()
                .map(|message| redact(&message.to_string(), self.case)),
            lifted: lift.map(|lift| lift.name().to_owned()),
            micros: self
                .engine
                .began
                .elapsed()
                .as_micros()
                .try_into()
                .unwrap_or(i64::MAX),
            failed,
        })
    }

    fn remember(&mut self, past: CallRecord) {
        let history = &mut self.ledger.agent.history;
        history.push(past);
        history.drain(..history.len().saturating_sub(HISTORY));
    }

    fn past(&self, call: &Call, line: i64) -> CallRecord {
        let effects = &self.case.effects;
        let traits = Traits::default()
            .with(Traits::ONLY_READS, only_reads(call) && effects.only_reads())
            .with(
                Traits::SLEEPS,
                call.action == Action::Wait
                    || effects.runs().any(|run| run.nature == Nature::Sleeps),
            )
            .with(Traits::EDITS, matches!(call.action, Action::Edit(_)));
        CallRecord {
            line,
            call: CallRecord::key(self.case.fingerprint),
            id: id_of(call),
            result: 0,
            traits,
            ending: Ending::Unreported,
        }
    }

    fn call(&mut self, call: &Call, receipt: PendingEffects) {
        let (line, now) = (self.log(Kind::Call, None), self.engine.now);
        let mut past = self.past(call, line);
        self.ledger.agent.calls += 1;
        if self.verdict.decision == Decision::Deny && !self.engine.hindsight {
            let as_repeat = self
                .verdict
                .messages
                .first()
                .is_some_and(|message| message.rule == "repeat");
            past.ending = if as_repeat {
                Ending::RefusedAsRepeat
            } else {
                Ending::Refused
            };
            return self.remember(past);
        }
        let asked = self.verdict.decision == Decision::Ask;
        // Until its result shows that the user agreed.
        if asked {
            past.ending = Ending::Refused;
        }
        self.remember(past);
        let rewritten = self.verdict.input.as_ref().map(|input| {
            Call {
                input: input.clone(),
                ..call.clone()
            }
            .fingerprint()
        });
        let open = &mut self.ledger.agent.open;
        let content = rewritten.unwrap_or(self.case.content);
        open.push(OpenCall {
            line,
            id: past.id,
            content,
            at: now,
            cwd: self.case.cwd.clone(),
            receipt,
            asked,
            assumed: false,
        });
        open.drain(..open.len().saturating_sub(MAX_OPEN_CALLS));
        if call.action == Action::Delegate {
            let session = &mut self.ledger.session;
            session.subagents += 1;
            session.delegations.push(Delegation {
                line,
                at: now,
                depth: self.ledger.agent.depth + 1,
                claimed: false,
            });
            session
                .delegations
                .drain(..session.delegations.len().saturating_sub(MAX_DELEGATIONS));
        }
    }

    fn result(&mut self, call: &Call, outcome: &Outcome, changes: &Changes, is_void: bool) {
        changes.apply(self.ledger, self.engine.now);
        let failed = outcome.status == Status::Failed;
        let line = match self.ledger.open_call(self.case).map(|open| open.line) {
            Some(line) => {
                self.ledger.agent.open.retain(|open| open.line != line);
                if self
                    .findings
                    .all()
                    .any(|found| found.finding.message.is_some())
                {
                    self.log(Kind::Result, None);
                }
                line
            }
            None if is_void => return,
            None => {
                let line = self.log(Kind::Call, Some(failed));
                self.remember(self.past(call, line));
                self.ledger.agent.calls += 1;
                line
            }
        };
        if outcome.status != Status::Running {
            self.ledger
                .session
                .delegations
                .retain(|delegation| delegation.line != line);
        }
        if let Some(past) = self
            .ledger
            .agent
            .history
            .iter_mut()
            .rfind(|past| past.line == line)
        {
            (past.result, past.ending) = match outcome.status {
                Status::Blocked => (0, Ending::Refused),
                _ => (
                    CallRecord::key(outcome.fingerprint()),
                    if failed {
                        Ending::Failed
                    } else {
                        Ending::Succeeded
                    },
                ),
            };
        }
        self.ledger.agent.output_bytes +=
            self.verdict.output.as_ref().unwrap_or(&outcome.text).len() as u64;
        self.engine
            .state
            .inspect(|state| state.log_result(line, Some(failed), changes.window.as_ref()));
    }

    fn stop(&mut self) {
        let line = self.log(Kind::Stop, None);
        let traits = Traits::default()
            .with(Traits::STOP, true)
            .with(Traits::ONLY_READS, true);
        self.remember(CallRecord {
            line,
            traits,
            ..CallRecord::default()
        });
        if self.verdict.decision == Decision::Pass {
            self.ledger.agent.open.clear();
            // Where nothing else tells of prompts, the next call must belong to a new one.
            if !self.ledger.session.announces_prompts && self.ledger.session.prompt_id.is_none() {
                self.ledger.start_turn(self.engine.now);
            }
        }
    }
}

/// A message about the event, in a form that is safe to store.
fn redact(message: &str, case: &Case) -> String {
    let command = case.event.call().map(Call::summary).unwrap_or_default();
    shell::redact_message(message, &command)
}

/// What a call is about, in a form that is safe to store.
pub fn summary(call: &Call, effects: &Effects, workspace: &Workspace) -> String {
    let (root, summary) = (
        format!("{}/", workspace.project.root.display()),
        call.summary(),
    );
    // What is written to a secret file is secret, whatever it looks like.
    let secret = effects
        .writes()
        .flat_map(|write| write.target.paths())
        .find(|path| secrets::is_secret_file(path));
    match secret.filter(|_| matches!(call.action, Action::Shell(_) | Action::Code { .. })) {
        Some(path) => format!("(a command that writes {})", workspace.show(path)),
        None => shell::redacted_excerpt(summary.strip_prefix(&root).unwrap_or(&summary), 200),
    }
}

/// Of a tool that we do not know, its name is all there is to go by.
fn only_reads(call: &Call) -> bool {
    let name = call
        .tool
        .rsplit("__")
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let says_so = [
        "get", "list", "read", "search", "find", "view", "show", "describe",
    ]
    .iter()
    .any(|verb| name.starts_with(verb));
    says_so
        || !matches!(
            call.action,
            Action::Mcp { .. } | Action::Other | Action::Wait
        )
}
