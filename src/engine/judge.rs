//! The steps by which an event becomes a verdict.

use std::path::PathBuf;
use std::rc::Rc;

use super::conclude::{self, Updates};
use super::findings::Findings;
use super::inputs::{Engine, Mode};
use super::session_state::SessionState;
use super::{acts, answer, deliveries, gather, notices, predict, prompts, settle, watching};
use crate::analysis::{Case, Context};
use crate::model::{
    Action, Call, Decision, Effects, Event, EventKind, Lift, Outcome, Role, Status, Verdict,
};
use crate::shell;
use crate::state::Fault;
use crate::util::{hash, paths};

/// A verdict, and how it came about.
#[derive(Debug, Default)]
pub struct Judgement {
    pub verdict: Verdict,
    pub effects: Rc<Effects>,
    /// Equal for the same call in the same directory.
    pub fingerprint: u64,
    /// What would have been said, had it not been lifted.
    pub lifted: Option<(Lift, Verdict)>,
    /// Rules that would have needed a disk that is not there.
    pub not_judged: Vec<&'static str>,
    /// A snapshot was called for.
    pub snapshot: bool,
    /// State failed, so the rules that need it stood down.
    pub fault: Option<Fault>,
}

impl Engine<'_> {
    /// Judges an event, and records it in the state.
    pub fn judge(&self, event: &Event) -> Judgement {
        self.workspace.adopt_roots(self.policy());
        self.workspace.adopt_folders_of(event.host);
        if matches!(event.kind, EventKind::Unknown) {
            return Judgement::default();
        }
        let mut session = SessionState::load(self, event);
        if let Some(delivery) = self.delivery
            && !session.hears_only_from(delivery.source)
        {
            if !deliveries::is_first(self, event, delivery) {
                return Judgement::default();
            }
            session = SessionState::load(self, event);
        }
        match &event.kind {
            EventKind::BatchEnd(calls) => self.judge_batch(event, calls, session),
            _ => self.judge_event(event, session),
        }
    }

    fn judge_event(&self, event: &Event, session: SessionState) -> Judgement {
        let mut news = watching::assume_finished(self, event, &session);
        let session = self.catch_up(event, session);
        let mut case = self.work_out_effects(event, &session);
        news.extend(watching::observe(self, &case, &session));
        case.reports = news.reports;
        self.remember_changes(&case, &session);
        let cx = session.context(self, &case);

        let mut findings = self.run_rules(&cx, &case, &session);
        let watch = acts::perform_slow(self, &case, &cx, &mut findings);
        let mut updates = self.prepare_updates(&cx, &case, &session, &mut findings);
        updates.is_watched = watch.as_ref().is_some_and(|it| it.is_watched);

        let mut judgement = self.conclude(&case, &session, findings, updates);
        let verdict = &mut judgement.verdict;
        if let (Some(watch), Some(call)) = (watch, cx.before()) {
            verdict.warnings.extend(watch.news.warnings);
            // The rules that count have had their say only now.
            if verdict.decision == Decision::Deny {
                watching::cancel(self, call, &session.caller());
            }
        }
        verdict.warnings.extend(news.warnings);
        self.add_warnings(event, &session, verdict);
        judgement
    }

    /// Stores what the journal has seen, for the rules that are about to judge this event. What a result
    /// shows is stored with the rest of that result.
    fn remember_changes(&self, case: &Case, session: &SessionState) {
        let Some(memory) = &session.memory else {
            return;
        };
        if case.reports.is_empty() || matches!(case.event.kind, EventKind::After(..)) {
            return;
        }
        let entries = watching::records_of(self, memory, &case.reports);
        // The state keeps its fault, which is reported when the event cannot be recorded either.
        memory
            .state
            .transaction(|| session.write_all(&entries, self.now))
            .ok();
    }

    /// The end of a batch is our only word of the calls that the host itself rejected. Each of
    /// those is judged as a result of its own.
    fn judge_batch<'s>(
        &'s self,
        event: &Event,
        calls: &[(Call, Outcome)],
        mut session: SessionState<'s>,
    ) -> Judgement {
        let rejected: Vec<_> = calls
            .iter()
            .filter(|(call, outcome)| {
                call.id.is_some() && outcome.status == Status::Failed && !session.knows(call)
            })
            .collect();
        let mut messages = Vec::new();
        for (call, outcome) in &rejected {
            let result = Event {
                kind: EventKind::After(call.clone(), outcome.clone()),
                ..event.clone()
            };
            let judgement = self.judge_event(&result, SessionState::load(self, &result));
            messages.extend(judgement.verdict.messages);
        }
        if !rejected.is_empty() {
            session = SessionState::load(self, event);
        }
        let mut judgement = self.judge_event(event, session);
        judgement.verdict.messages.splice(0..0, messages);
        judgement
    }

    /// Clears an expired session, and settles the earlier calls whose results will never come.
    fn catch_up<'s>(&'s self, event: &Event, session: SessionState<'s>) -> SessionState<'s> {
        let Some(state) = self.state else {
            return session;
        };
        if !session.is_expired() && !session.has_calls_to_assume(event) {
            return session;
        }
        let caught_up = state.transaction(|| {
            let mut session = session.refreshed(self, event);
            session.forget_if_expired();
            settle::assume_success(self, &mut session);
            session.save(self.now);
            session
        });
        // The state keeps its fault, which is reported when the event cannot be recorded either.
        caught_up.unwrap_or(session)
    }

    fn work_out_effects<'e>(&self, event: &'e Event, session: &SessionState) -> Case<'e> {
        let mut case = Case::new(event, self.reported_dir(event));
        let Some(call) = event.call() else {
            return case;
        };
        let is_shell = matches!(call.action, Action::Shell(_));
        case.content = call.fingerprint();
        if let Some(open) = session.open_call(&case) {
            // By the time of a result the host's directory may have moved.
            case.cwd = open.cwd.clone();
        } else if let Some(dir) = &session.agent.shell_dir
            && (is_shell || event.host.cd_moves_file_tools)
        {
            case.cwd = dir.clone();
        }
        case.fingerprint = case.content;
        if is_shell {
            case.fingerprint ^= hash::stable(case.cwd.as_os_str().as_encoded_bytes());
        }
        case.effects = match &self.mode {
            Mode::Replay {
                previous: Some(previous),
            } if is_shell && previous.fingerprint == case.fingerprint => {
                Rc::clone(&previous.effects)
            }
            _ => Rc::new(shell::effects(
                call,
                &case.cwd,
                self.workspace,
                &self.policy().programs,
            )),
        };
        case
    }

    /// Where the host says that the agent is.
    fn reported_dir(&self, event: &Event) -> PathBuf {
        let root = &self.workspace.project.root;
        match &event.cwd {
            Some(cwd) => paths::normalize(&root.join(self.workspace.platform().parse(cwd, root))),
            None => root.clone(),
        }
    }

    /// Runs the rules that need no lock, which is all but those that count.
    fn run_rules(&self, cx: &Context, case: &Case, session: &SessionState) -> Findings {
        let mut findings = Findings::default();
        if !session.has_nothing_to_judge(case) {
            gather::run_rules(self, cx, &mut findings, |rule| !rule.counts);
            gather::run_last_checks(cx, &mut findings);
        }
        gather::apply_lift(self, cx, &mut findings);
        findings
    }

    /// Works out what to store about the event. That reads files, so it comes before the lock.
    fn prepare_updates(
        &self,
        cx: &Context,
        case: &Case,
        session: &SessionState,
        findings: &mut Findings,
    ) -> Updates {
        let mut updates = Updates {
            prompt: prompts::hear(cx),
            offer: prompts::offer(cx),
            ..Updates::default()
        };
        if cx.is_before_call() && (!findings.denies() || self.mode.runs_denied_calls()) {
            updates.pending = predict::pending_effects(cx);
        }
        if let Some((_, outcome)) = cx.after() {
            let is_cut = acts::cut_output(self, cx, findings);
            if !session.was_refused(case) {
                updates.changes = settle::with_result(cx, session.open_call(case), outcome, is_cut);
            }
            if let Some(memory) = &session.memory {
                // These come first, because what is known of a predicted write is more exact.
                let observed = watching::records_of(self, memory, &case.reports);
                updates.changes.entries.splice(0..0, observed);
            }
            if let Some(open) = session.open_call(case)
                && case.effects.has_role(Role::UndoesOneSnapshot)
            {
                let undone = watching::records_of_undo(self, open.at);
                updates.changes.entries.splice(0..0, undone);
            }
        }
        updates
    }

    /// Gives the verdict under the write lock, or without state if that cannot be had.
    fn conclude(
        &self,
        case: &Case,
        session: &SessionState,
        findings: Findings,
        updates: Updates,
    ) -> Judgement {
        let Some(state) = self.state else {
            return conclude_without_state(&session.context(self, case), case, findings);
        };
        let recorded = state.transaction(|| {
            let mut session = session.refreshed(self, case.event);
            let mut findings = findings.clone();
            let verdict = conclude::under_lock(self, case, &mut session, &mut findings, updates);
            session.save(self.now);
            Judgement::new(case, verdict, findings)
        });
        recorded.unwrap_or_else(|fault| {
            let cx = session.context(self, case);
            let findings = if findings.has_denial_to_remember() {
                self.run_rules_without_remembering(case, &cx)
            } else {
                findings
            };
            Judgement {
                fault: Some(fault),
                ..conclude_without_state(&cx, case, findings)
            }
        })
    }

    /// Judges a call again after its denial could not be stored, as on a full disk. A rule that
    /// would ask the user on the second try must now ask on the first.
    fn run_rules_without_remembering(&self, case: &Case, cx: &Context) -> Findings {
        let cx = cx.unable_to_remember();
        let mut findings = Findings::default();
        gather::run_rules(self, &cx, &mut findings, |rule| {
            !rule.counts && !rule.needs_state
        });
        gather::apply_lift(self, &cx, &mut findings);
        acts::perform_slow(self, case, &cx, &mut findings);
        findings
    }

    /// Adds what the user should hear beside the verdict.
    fn add_warnings(&self, event: &Event, session: &SessionState, verdict: &mut Verdict) {
        // A host may drop a warning that comes with a denial, and a notice is given only once.
        if verdict.decision != Decision::Deny {
            verdict
                .warnings
                .extend(notices::untold(self, event, session));
        }
        verdict.warnings.extend(self.workspace.finish_queries());
        for warning in &mut verdict.warnings {
            warning.insert_str(0, "toolrail: ");
        }
    }
}

fn conclude_without_state(cx: &Context, case: &Case, mut findings: Findings) -> Judgement {
    findings.drop_those_needing_state();
    let verdict = answer::fit(cx, &findings, &mut Vec::new());
    Judgement::new(case, verdict, findings)
}

impl Judgement {
    fn new(case: &Case, verdict: Verdict, findings: Findings) -> Judgement {
        Judgement {
            verdict,
            effects: Rc::clone(&case.effects),
            fingerprint: case.fingerprint,
            lifted: findings.would_have_said(),
            snapshot: findings.calls_for_snapshot,
            not_judged: findings.not_judged,
            fault: None,
        }
    }
}
