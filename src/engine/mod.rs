//! One event in, one verdict out.
//!
//! State is read unlocked, the rules run, and slow acts are carried out. Only then is the lock taken,
//! for one short transaction in which the rules that count run and everything is recorded.

mod acts;
mod answer;
mod findings;
mod notices;
mod receipt;
mod record;
mod session_state;
mod settle;

use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use self::findings::Findings;
pub use self::findings::Lift;
use self::session_state::SessionState;
use crate::analysis::{Case, Context, Guarded, Session, Surroundings, authorship};
use crate::changes::Snapshots;
use crate::model::{
    Action, Call, Decision, Effects, Event, EventKind, Message, Outcome, Status, Verdict,
};
use crate::policy::{Policy, PolicyError};
use crate::shell;
use crate::state::{Fault, State};
use crate::util::{Time, paths, text};
use crate::workspace::Workspace;

/// In place of `pass`, where a rule could not tell without the disk.
pub const NOT_JUDGED: &str = "not-judged";

pub struct Engine<'a> {
    pub workspace: &'a Workspace,
    pub policy: &'a Result<Policy, PolicyError>,
    /// `None` when it is unavailable.
    pub state: Option<&'a State>,
    pub guarded: &'a Guarded,
    /// `None` in a rehearsal, which takes no snapshot, converts nothing and never waits.
    pub snapshots: Option<&'a Snapshots>,
    /// Finds what the user should hear once in a session. It is called for few events.
    pub notices: Option<&'a dyn Fn() -> Vec<String>>,
    /// `TOOLRAIL_SKIP`.
    pub skip: bool,
    /// The events are history: a call went ahead whatever we say, so its result counts.
    pub hindsight: bool,
    /// The previous call's fingerprint and effects, where there is no disk that could have changed them.
    pub previous: Option<(u64, Rc<Effects>)>,
    /// Hears the verdict so far whenever a rule refuses a call, in case the rest never ends.
    pub on_refusal: Option<&'a dyn Fn(Verdict)>,
    pub now: Time,
    /// When the hook began, for the log.
    pub began: Instant,
}

#[derive(Debug, Default)]
pub struct Judgement {
    pub verdict: Verdict,
    pub effects: Rc<Effects>,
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
    pub fn judge(&self, event: &Event) -> Judgement {
        match &event.kind {
            EventKind::Unknown => Judgement::default(),
            EventKind::BatchEnd(calls) => self.judge_batch(event, calls),
            _ => self.judge_one(event),
        }
    }

    /// A batch is the only word of the calls that the host itself rejected.
    fn judge_batch(&self, event: &Event, calls: &[(Call, Outcome)]) -> Judgement {
        let ledger = SessionState::load(self, event);
        let unheard = calls.iter().filter(|(call, outcome)| {
            call.id.is_some() && outcome.status == Status::Failed && !ledger.knows(call)
        });
        let messages: Vec<Message> = unheard
            .flat_map(|(call, outcome)| {
                let kind = EventKind::After(call.clone(), outcome.clone());
                self.judge_one(&Event {
                    kind,
                    ..event.clone()
                })
                .verdict
                .messages
            })
            .collect();
        let mut judgement = self.judge_one(event);
        judgement.verdict.messages.splice(0..0, messages);
        judgement
    }

    fn judge_one(&self, event: &Event) -> Judgement {
        let mut ledger = SessionState::load(self, event);
        if ledger.has_calls_to_assume(event) {
            self.locked(event, &ledger, |ledger| {
                settle::assume_success(self, ledger)
            })
            .ok();
            ledger = SessionState::load(self, event);
        }
        let case = self.case(event, &ledger);
        let mut findings = Findings::default();
        let cx = self.context(&case, &ledger, false);
        if !ledger.is_void(&case) {
            findings.gather(self, &cx, |rule| !rule.counts);
            findings.take_last_look(&cx);
        }
        findings.lift(self, &cx);
        let mut snapshot = acts::perform_slow(self, &cx, &mut findings);
        let cut = acts::cut_output(self, &cx, &mut findings)
            .and(cx.after())
            .map(|(_, outcome)| Outcome {
                truncated: true,
                ..outcome.clone()
            });
        let receipt = cx
            .before()
            .filter(|_| self.hindsight || !findings.denies())
            .map(|_| receipt::of(&cx))
            .unwrap_or_default();
        let origins = if self.hindsight || !findings.denies() {
            authorship::origins_to_note(&cx)
        } else {
            Vec::new()
        };
        let changes = cx
            .after()
            .filter(|_| !ledger.was_refused(&case))
            .map(|(_, outcome)| {
                settle::changes(
                    &cx,
                    ledger.open_call(&case),
                    cut.as_ref().unwrap_or(outcome),
                )
            })
            .unwrap_or_default();

        // It may hold a copy of a very long output.
        drop(cut);

        let mut rechecked = findings.clone();
        let recorded = self.locked(event, &ledger, |ledger| {
            record::event(
                self,
                &case,
                ledger,
                &mut rechecked,
                receipt,
                origins,
                &changes,
            )
        });
        let (findings, mut verdict, fault) = match recorded {
            Ok(verdict) => (rechecked, verdict, None),
            Err(fault) => {
                if fault.is_some() && findings.has_denial_to_remember() {
                    findings = self.gather_without_remembering(&cx);
                    snapshot = acts::perform_slow(self, &cx, &mut findings);
                }
                findings.drop_stateful();
                let verdict = answer::fit(&cx, &findings, &mut Vec::new());
                (findings, verdict, fault)
            }
        };
        // A host may drop a warning that comes with a denial.
        if verdict.decision != Decision::Deny {
            verdict
                .warnings
                .extend(notices::untold(self, event, &ledger));
        }
        verdict.warnings.extend(self.workspace.finish_queries());
        verdict
            .warnings
            .iter_mut()
            .for_each(|warning| warning.insert_str(0, "toolrail: "));
        let (lifted, not_judged) = (findings.would_have_said(), findings.not_judged);
        Judgement {
            verdict,
            lifted,
            not_judged,
            snapshot,
            fault,
            effects: case.effects,
            fingerprint: case.fingerprint,
        }
    }

    /// Judges a call again after its denial could not be stored, as on a full disk. A rule that
    /// would ask the user on the second try must now ask on the first.
    fn gather_without_remembering(&self, cx: &Context) -> Findings {
        let cx = cx.unable_to_remember();
        let mut findings = Findings::default();
        findings.gather(self, &cx, |rule| !rule.counts && !rule.needs_state);
        findings.lift(self, &cx);
        findings
    }

    /// Runs `work` on a fresh ledger under the write lock. Without state the error is `None`.
    fn locked<T>(
        &self,
        event: &Event,
        known: &SessionState,
        work: impl FnOnce(&mut SessionState) -> T,
    ) -> Result<T, Option<Fault>> {
        let state = self.state.ok_or(None)?;
        let done = state.transaction(|| {
            let mut ledger = if state.is_scratch() {
                known.clone()
            } else {
                SessionState::load(self, event)
            };
            let result = work(&mut ledger);
            ledger.save(self.now);
            result
        });
        done.map_err(Some)
    }

    fn policy(&self) -> &Policy {
        self.policy.as_ref().unwrap_or_else(|error| &error.fallback)
    }

    fn case<'e>(&self, event: &'e Event, ledger: &SessionState) -> Case<'e> {
        let root = &self.workspace.project.root;
        let cwd = event
            .cwd
            .as_ref()
            .map_or_else(|| root.clone(), |cwd| paths::normalize(&root.join(cwd)));
        let mut case = Case::new(event, cwd);
        let Some(call) = event.call() else {
            return case;
        };
        case.content = call.fingerprint();
        let is_shell = matches!(call.action, Action::Shell(_));
        let shell_dir = ledger
            .agent
            .shell_dir
            .as_ref()
            .filter(|_| is_shell || event.host.cd_moves_file_tools);
        // By the time of a result the host's directory may have moved.
        if let Some(dir) = ledger.open_call(&case).map(|open| &open.cwd).or(shell_dir) {
            case.cwd = dir.clone();
        }
        case.fingerprint = case.content ^ if is_shell { hash_path(&case.cwd) } else { 0 };
        case.effects = match &self.previous {
            Some((fingerprint, effects)) if is_shell && *fingerprint == case.fingerprint => {
                Rc::clone(effects)
            }
            _ => Rc::new(shell::effects(call, &case.cwd, self.workspace)),
        };
        case
    }

    fn context<'c>(
        &'c self,
        case: &'c Case,
        ledger: &'c SessionState,
        already_refused: bool,
    ) -> Context<'c> {
        let surroundings = Surroundings {
            policy: self.policy,
            workspace: self.workspace,
            guarded: self.guarded,
            now: self.now,
        };
        let session = Session {
            memory: ledger.memory.as_ref(),
            can_remember: ledger.memory.is_some(),
            progress: &ledger.session,
            agent: &ledger.agent,
            host_sends_results: ledger.host.reports_results,
            missed_pre_hook: matches!(case.event.kind, EventKind::After(..))
                && ledger.open_call(case).is_none(),
        };
        Context::new(case, surroundings, session).with_refusal(already_refused)
    }
}

fn hash_path(path: &Path) -> u64 {
    text::hash(path.as_os_str().as_encoded_bytes())
}
