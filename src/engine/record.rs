//! Writing an event down: its line in the log, and its mark on the agent's progress.
//!
//! [`Recorder`] has a method for each kind of event. It works under the write lock, after the
//! verdict has been given.

use super::findings::Findings;
use super::inputs::Engine;
use super::logging::{self, Said};
use super::session_state::{SessionState, id_of};
use super::settle::Changes;
use crate::analysis::Case;
use crate::model::{Action, Call, Decision, Nature, Outcome, Status, Verdict};
use crate::state::{CallRecord, Delegation, Ending, Kind, OpenCall, PendingEffects, Traits};

/// Enough for 30 polls with a sleep before each, and the refusals that follow.
const MAX_HISTORY: usize = 72;
const MAX_OPEN_CALLS: usize = 64;
const MAX_DELEGATIONS: usize = 32;
/// The history tells this rule's denials from all others.
const REPEAT_RULE: &str = "repeat";
/// A tool that we do not know is taken to only read if its name starts with one of these.
const READING_VERBS: &[&str] = &[
    "get", "list", "read", "search", "find", "view", "show", "describe",
];

/// An event that has been judged, and the session in which to record it.
pub struct Recorder<'r, 's> {
    pub engine: &'r Engine<'r>,
    pub case: &'r Case<'r>,
    pub session: &'r mut SessionState<'s>,
    pub findings: &'r Findings,
    pub verdict: &'r Verdict,
}

impl Recorder<'_, '_> {
    /// Records a call that will not run.
    pub fn denied_call(&mut self, call: &Call) {
        let reason = self.verdict.messages.first();
        let ending = if reason.is_some_and(|message| message.rule == REPEAT_RULE) {
            Ending::RefusedAsRepeat
        } else {
            Ending::Refused
        };
        let line = self.log(Kind::Call, None);
        self.count_call(call, line, ending);
    }

    /// Records a call that may run, and keeps it open until its result comes.
    pub fn open_call(&mut self, call: &Call, pending: PendingEffects, watched: bool) {
        let asked = self.verdict.decision == Decision::Ask;
        // A call that was asked about counts as refused until its result shows that the user agreed.
        let ending = if asked {
            Ending::Refused
        } else {
            Ending::Unreported
        };
        let line = self.log(Kind::Call, None);
        self.count_call(call, line, ending);
        let open = OpenCall {
            line,
            id: id_of(call),
            content: self.content_after_rewrite(call),
            at: self.engine.now,
            cwd: self.case.cwd.clone(),
            pending,
            asked,
            assumed: false,
            watched,
        };
        push_bounded(&mut self.session.agent.open, open, MAX_OPEN_CALLS);
        if call.action == Action::Delegate {
            self.count_delegation(line);
        }
    }

    /// Records the result of a call, and the call too if it never reached the pre hook.
    pub fn result(&mut self, call: &Call, outcome: &Outcome, changes: &Changes) {
        changes.apply(self.session, self.engine.now);
        let failed = outcome.status == Status::Failed;
        let line = if let Some(open) = self.session.open_call(self.case) {
            self.close_call(open.line)
        } else if self.session.has_nothing_to_judge(self.case) {
            return;
        } else {
            let line = self.log(Kind::Call, Some(failed));
            self.count_call(call, line, Ending::Unreported);
            line
        };
        if outcome.status != Status::Running {
            self.session
                .progress
                .delegations
                .retain(|delegation| delegation.line != line);
        }
        let agent = &mut self.session.agent;
        if let Some(record) = agent.history.iter_mut().rfind(|record| record.line == line) {
            note_outcome(record, outcome);
        }
        let shown = self.verdict.output.as_ref().unwrap_or(&outcome.text);
        agent.output_bytes += shown.len() as u64;
        if let Some(state) = self.engine.state {
            state.log_result(line, Some(failed), changes.window.as_ref());
        }
    }

    /// Records that the main agent wants to finish.
    pub fn stop(&mut self) {
        let record = CallRecord {
            line: self.log(Kind::Stop, None),
            traits: Traits::STOP.with(Traits::ONLY_READS, true),
            ..CallRecord::default()
        };
        push_bounded(&mut self.session.agent.history, record, MAX_HISTORY);
        if self.verdict.decision != Decision::Pass {
            return;
        }
        self.session.agent.open.clear();
        // Where nothing else tells of prompts, the next call must belong to a new one.
        let progress = &self.session.progress;
        if !progress.announces_prompts && progress.prompt_id.is_none() {
            self.session.start_turn(self.engine.now);
        }
    }

    /// No result comes for a call after its batch has ended.
    pub fn batch_end(&mut self, calls: &[(Call, Outcome)]) {
        self.session
            .agent
            .open
            .retain(|open| calls.iter().all(|(call, _)| id_of(call) != open.id));
    }

    /// The agent has forgotten its calls, so it may rightly make them again.
    pub fn compaction(&mut self) {
        self.session.agent.compactions += 1;
        self.session.agent.history.clear();
    }

    /// Adds a line to the log, and returns its id.
    fn log(&self, kind: Kind, failed: Option<bool>) -> i64 {
        let Some(memory) = &self.session.memory else {
            return 0;
        };
        let said = Said::new(self.verdict, self.findings);
        let mut line = logging::line(self.engine, self.case, memory, kind, said);
        line.failed = failed;
        memory.state.log(&line)
    }

    fn count_call(&mut self, call: &Call, line: i64, ending: Ending) {
        let effects = &self.case.effects;
        let sleeps =
            call.action == Action::Wait || effects.runs().any(|run| run.nature == Nature::Sleeps);
        let traits = Traits::default()
            .with(
                Traits::ONLY_READS,
                tool_may_only_read(call) && effects.only_reads(),
            )
            .with(Traits::SLEEPS, sleeps)
            .with(Traits::EDITS, matches!(call.action, Action::Edit(_)));
        let record = CallRecord {
            line,
            call: CallRecord::key(self.case.fingerprint),
            id: id_of(call),
            result: 0,
            traits,
            ending,
        };
        push_bounded(&mut self.session.agent.history, record, MAX_HISTORY);
        self.session.agent.calls += 1;
    }

    fn count_delegation(&mut self, line: i64) {
        let delegation = Delegation {
            line,
            at: self.engine.now,
            depth: self.session.agent.depth + 1,
            claimed: false,
        };
        let progress = &mut self.session.progress;
        progress.subagents += 1;
        push_bounded(&mut progress.delegations, delegation, MAX_DELEGATIONS);
    }

    /// The hash by which the call's result will be recognised.
    fn content_after_rewrite(&self, call: &Call) -> u64 {
        match &self.verdict.input {
            Some(input) => Call {
                input: input.clone(),
                ..call.clone()
            }
            .fingerprint(),
            None => self.case.content,
        }
    }

    /// Closes the open call that has this line, and returns the line. The result gets a line of its
    /// own only if a rule has something to say about it.
    fn close_call(&mut self, line: i64) -> i64 {
        self.session.agent.open.retain(|open| open.line != line);
        if self
            .findings
            .all()
            .any(|found| found.finding.message.is_some())
        {
            self.log(Kind::Result, None);
        }
        line
    }
}

fn note_outcome(record: &mut CallRecord, outcome: &Outcome) {
    record.ending = match outcome.status {
        Status::Blocked => Ending::Refused,
        Status::Failed => Ending::Failed,
        _ => Ending::Succeeded,
    };
    record.result = match outcome.status {
        Status::Blocked => 0,
        _ => CallRecord::key(outcome.fingerprint()),
    };
}

/// Of a tool that we do not know, its name is all there is to go by.
pub fn tool_may_only_read(call: &Call) -> bool {
    if !matches!(
        call.action,
        Action::Mcp { .. } | Action::Other | Action::Wait
    ) {
        return true;
    }
    let name = call
        .tool
        .rsplit("__")
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    READING_VERBS.iter().any(|verb| name.starts_with(verb))
}

/// Adds an item, and drops the oldest if there are then more than `max`.
fn push_bounded<T>(list: &mut Vec<T>, item: T, max: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(max));
}
