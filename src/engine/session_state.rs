//! The progress of one session and one agent, brought up to the event at hand.
//!
//! A [`SessionState`] is loaded once for an event, without the lock. Under the lock it is loaded
//! again only if another hook has written in between: see [`SessionState::refreshed`].

use std::time::Duration;

use super::inputs::Engine;
use crate::analysis::{self, Case, Context};
use crate::changes::Caller;
use crate::model::{Action, Call, Event, EventKind, HookSource, Session, Start, Status};
use crate::state::{
    AgentProgress, CallRecord, Child, Entry, HostActivity, Memory, OpenCall, Revision,
    SessionProgress, State,
};
use crate::util::{Time, hash};

/// The name of the session of events that name none.
const ANONYMOUS: &str = "anonymous";
/// After this long without a call, the next nameless event starts a new session.
const ANONYMOUS_LIFE: Duration = Duration::from_mins(30);
/// Times of last activity are written this rarely, so that most hooks leave those records alone.
const ACTIVITY_STEP: Duration = Duration::from_mins(1);
const MAX_PREDECESSORS: usize = 32;

/// The records that every hook needs. Without state they are those of a session that has just begun.
#[derive(Clone)]
pub struct SessionState<'s> {
    /// `None` when state is unavailable.
    pub memory: Option<Memory<'s>>,
    pub progress: SessionProgress,
    pub agent: AgentProgress,
    host: HostActivity,
    host_name: &'static str,
    stored: Stored,
    /// The session starts afresh under a name that was used before.
    expired: bool,
    /// The agent is a subagent whose session had to be inferred, which is not stored yet.
    newly_adopted: bool,
}

/// What the database holds, so that unchanged records are neither read nor written again.
#[derive(Clone, Default)]
struct Stored {
    revision: Revision,
    progress: Option<SessionProgress>,
    host: Option<HostActivity>,
}

/// The session to which an event belongs.
struct Membership {
    session: String,
    is_newly_inferred: bool,
}

/// Loading and saving.
impl<'s> SessionState<'s> {
    pub fn load(engine: &Engine<'s>, event: &Event) -> Self {
        // This comes first, so that it shows a write that falls between two of the reads below.
        let revision = engine.state.map(State::revision).unwrap_or_default();
        let project = engine.state.map(Memory::of_project);
        let agent = event
            .agent
            .as_ref()
            .map(|agent| agent.id.clone())
            .unwrap_or_default();
        let Membership {
            session,
            is_newly_inferred,
        } = membership(project.as_ref(), event, &agent);
        let stored = match &project {
            Some(project) => Stored {
                revision,
                progress: project.get(&session),
                host: project.get(event.host.name),
            },
            None => Stored::default(),
        };
        let expired = session == ANONYMOUS
            && stored
                .progress
                .as_ref()
                .is_some_and(|progress| engine.now.since(progress.last_call) > ANONYMOUS_LIFE);
        let progress = match &stored.progress {
            Some(progress) if !expired => progress.clone(),
            _ => new_session(engine, event),
        };
        let mut loaded = SessionState {
            memory: project.map(|project| Memory {
                session,
                agent,
                ..project
            }),
            progress,
            agent: AgentProgress::default(),
            host: stored.host.clone().unwrap_or_default(),
            host_name: event.host.name,
            stored,
            expired,
            newly_adopted: is_newly_inferred,
        };
        if matches!(event.kind, EventKind::After(..) | EventKind::BatchEnd(_)) {
            loaded.host.reports_results = true;
        }
        loaded.progress.ended = matches!(event.kind, EventKind::SessionEnd).then_some(engine.now);
        loaded.follow_prompts(event, engine.now);
        loaded.load_agent(event, engine.now);
        loaded
    }

    /// A copy to change and save under the write lock. If another hook has written since this one
    /// was loaded, the copy is loaded anew, which keeps counts exact when hooks race.
    pub fn refreshed(&self, engine: &Engine<'s>, event: &Event) -> Self {
        if engine
            .state
            .is_some_and(|state| state.revision() != self.stored.revision)
        {
            return SessionState::load(engine, event);
        }
        self.clone()
    }

    /// Writes what has changed. The write lock must be held.
    pub fn save(&mut self, now: Time) {
        let Some(memory) = &self.memory else {
            return;
        };
        for last_call in [&mut self.progress.last_call, &mut self.host.last_call] {
            if now.since(*last_call) > ACTIVITY_STEP {
                *last_call = now;
            }
        }
        if self.stored.progress.is_none() {
            memory.state.prune(now);
        }
        if self.stored.progress.as_ref() != Some(&self.progress) {
            memory.write(&Entry::put(&memory.session, &self.progress), now);
            self.stored.progress = Some(self.progress.clone());
        }
        if self.stored.host.as_ref() != Some(&self.host) {
            memory.write(&Entry::put(self.host_name, &self.host), now);
            self.stored.host = Some(self.host.clone());
        }
        if self.newly_adopted {
            let child = Child {
                session: memory.session.clone(),
            };
            memory.write(&Entry::put(&memory.agent, &child), now);
            self.newly_adopted = false;
        }
        memory.keep_progress(&self.agent, now);
    }

    /// Stores or removes other records. The write lock must be held.
    pub fn write_all<'e>(&self, entries: impl IntoIterator<Item = &'e Entry>, now: Time) {
        let Some(memory) = &self.memory else {
            return;
        };
        for entry in entries {
            memory.write(entry, now);
        }
    }

    /// Whether records of an earlier session of the same name are still stored.
    pub fn is_expired(&self) -> bool {
        self.expired
    }

    /// Removes the records of an earlier session of the same name. The write lock must be held.
    pub fn forget_if_expired(&mut self) {
        if self.expired
            && let Some(memory) = &self.memory
        {
            memory.forget_session();
            self.expired = false;
        }
    }

    /// Starts a new turn if the event shows that the user has spoken.
    fn follow_prompts(&mut self, event: &Event, now: Time) {
        // Subagents may have prompt ids of their own.
        if event.agent.is_some() {
            return;
        }
        let is_new_id = event.prompt_id.is_some() && event.prompt_id != self.progress.prompt_id;
        let user_spoke = match &event.kind {
            EventKind::Prompt { text, automatic } => {
                self.progress.announces_prompts = true;
                !automatic && !is_our_feedback(text)
            }
            EventKind::Before(_) | EventKind::Stop { .. } => {
                is_new_id && self.progress.prompt_id.is_some()
            }
            // A late result may still carry the previous id.
            _ => return,
        };
        if is_new_id {
            self.progress.prompt_id.clone_from(&event.prompt_id);
        }
        if user_spoke {
            self.start_turn(now);
        }
    }

    /// Each agent's own counts start again when it is next loaded.
    pub fn start_turn(&mut self, now: Time) {
        self.progress.turn += 1;
        self.progress.turn_started = now;
        self.progress.subagents = 0;
    }

    fn load_agent(&mut self, event: &Event, now: Time) {
        let turn = self.progress.turn;
        let mut stored = None;
        if let Some(memory) = &mut self.memory {
            memory.turn = turn;
            if !self.expired {
                stored = memory.progress();
            }
        }
        let fresh = AgentProgress {
            turn,
            turn_started: now,
            ..AgentProgress::default()
        };
        self.agent = match stored {
            Some(agent) if agent.turn == turn => agent,
            // The counts and the history belong to a turn. The rest outlasts it.
            Some(agent) => AgentProgress {
                depth: agent.depth,
                compactions: agent.compactions,
                shell_dir: agent.shell_dir,
                open: agent.open,
                notes: agent.notes,
                ..fresh
            },
            None if event.agent.is_some() => AgentProgress {
                depth: self.claim_delegation(),
                ..fresh
            },
            None => fresh,
        };
    }

    /// Returns a new subagent's depth. The host names no parent, so a delegation in progress stands for one.
    fn claim_delegation(&mut self) -> u64 {
        let delegations = &mut self.progress.delegations;
        let unclaimed = delegations
            .iter()
            .position(|delegation| !delegation.claimed);
        let latest = delegations.len().checked_sub(1);
        let Some(index) = unclaimed.or(latest) else {
            return 1;
        };
        delegations[index].claimed = true;
        delegations[index].depth
    }
}

/// Questions about the event at hand.
impl SessionState<'_> {
    /// The agent, as the change journal knows it.
    pub fn caller(&self) -> Caller {
        Caller::of(self.memory.as_ref(), &self.progress)
    }

    /// What the rules are given.
    pub fn context<'c>(&'c self, engine: &Engine<'c>, case: &'c Case) -> Context<'c> {
        let is_result = matches!(case.event.kind, EventKind::After(..));
        let view = analysis::Session {
            memory: self.memory.as_ref(),
            progress: &self.progress,
            agent: &self.agent,
            can_remember: self.memory.is_some(),
            host_sends_results: self.host.reports_results,
            missed_pre_hook: is_result && self.open_call(case).is_none(),
        };
        Context::new(case, engine.surroundings(), view)
    }

    /// Whether earlier calls must be taken to have succeeded, since no result will come.
    pub fn has_calls_to_assume(&self, event: &Event) -> bool {
        let moves_on = matches!(event.kind, EventKind::Before(_) | EventKind::Stop { .. });
        moves_on
            && !self.host.reports_results
            && self
                .agent
                .open
                .iter()
                .any(|open| !open.assumed && !open.asked)
    }

    /// The call to which a result belongs.
    pub fn open_call(&self, case: &Case) -> Option<&OpenCall> {
        let EventKind::After(call, _) = &case.event.kind else {
            return None;
        };
        let mut latest_first = self.agent.open.iter().rev();
        if call.id.is_none() {
            return latest_first.find(|open| open.content == case.content);
        }
        let id = id_of(call);
        let mut same_id = latest_first.filter(|open| open.id == id);
        // A payload typed by hand may use one id for every call.
        let same_content = same_id.clone().find(|open| open.content == case.content);
        same_content.or_else(|| same_id.next())
    }

    /// Whether the host's recent events have all come through the hooks of `source`.
    pub fn hears_only_from(&self, source: HookSource) -> bool {
        self.host.only_source == Some(source)
    }

    /// Whether we have heard of a call with this id.
    pub fn knows(&self, call: &Call) -> bool {
        let id = id_of(call);
        self.agent.history.iter().any(|record| record.id == id)
            || self.agent.open.iter().any(|open| open.id == id)
    }

    /// Whether the rules should be spared the event: the agent is finishing, or this is no real result.
    pub fn has_nothing_to_judge(&self, case: &Case) -> bool {
        match &case.event.kind {
            EventKind::Before(call) => call.action == Action::Finish,
            EventKind::After(call, outcome) => {
                outcome.status == Status::Blocked
                    || self.is_second_result(call, case)
                    || self.was_refused(case)
            }
            _ => false,
        }
    }

    /// Whether the result only reports a refusal. Some hosts send our own denial as the call's result.
    pub fn was_refused(&self, case: &Case) -> bool {
        self.open_call(case).is_none()
            && self
                .latest_like(case)
                .is_some_and(|record| record.ending.is_refusal())
    }

    /// Whether the result has come already, through another hook of ours.
    fn is_second_result(&self, call: &Call, case: &Case) -> bool {
        id_of(call) != 0 && self.open_call(case).is_none() && self.latest_like(case).is_some()
    }

    /// The latest call with the same content, and the same id if there is one.
    fn latest_like(&self, case: &Case) -> Option<&CallRecord> {
        let call = case.event.call()?;
        let key = CallRecord::key(case.fingerprint);
        self.agent
            .history
            .iter()
            .rfind(|record| record.call == key && (call.id.is_none() || record.id == id_of(call)))
    }
}

/// The hash of the host's id for a call, or 0 if it has nothing by which to tell it from another like it.
pub fn id_of(call: &Call) -> u32 {
    let id = call.id.as_ref().or(call.stamp.as_ref());
    id.map_or(0, |id| CallRecord::key(hash::stable(id)))
}

fn new_session(engine: &Engine, event: &Event) -> SessionProgress {
    SessionProgress {
        host: event.host.name.to_owned(),
        started: engine.now,
        after_line: engine.state.map_or(0, State::last_line_id),
        seen_from_start: matches!(
            event.kind,
            EventKind::SessionStart(Start::New | Start::Successor)
        ),
        predecessors: predecessors(engine, event),
        turn_started: engine.now,
        ..SessionProgress::default()
    }
}

/// The sessions that a cleared or forked one comes from. The host does not name them, so its session that
/// ended or was at work last is taken for the parent.
fn predecessors(engine: &Engine, event: &Event) -> Vec<String> {
    let (EventKind::SessionStart(Start::Successor), Some(state)) = (&event.kind, engine.state)
    else {
        return Vec::new();
    };
    let sessions = Memory::of_project(state).all::<SessionProgress>("");
    let parent = sessions
        .into_iter()
        .filter(|(_, session)| session.host == event.host.name)
        .max_by_key(|(_, session)| {
            session
                .ended
                .unwrap_or(session.last_call.max(session.turn_started))
        });
    let Some((name, parent)) = parent else {
        return Vec::new();
    };
    [name]
        .into_iter()
        .chain(parent.predecessors)
        .take(MAX_PREDECESSORS)
        .collect()
}

fn membership(project: Option<&Memory>, event: &Event, agent: &str) -> Membership {
    let session = match &event.session {
        Session::Named(name) => name.clone(),
        Session::Anonymous => ANONYMOUS.to_owned(),
        Session::Inherited => match project.and_then(|project| project.get::<Child>(agent)) {
            Some(child) => child.session,
            None => {
                let parent =
                    project.and_then(|project| latest_to_delegate(project, event.host.name));
                return Membership {
                    session: parent.unwrap_or_else(|| agent.to_owned()),
                    is_newly_inferred: true,
                };
            }
        },
    };
    Membership {
        session,
        is_newly_inferred: false,
    }
}

/// The host's session that has most recently started a subagent.
fn latest_to_delegate(project: &Memory, host: &str) -> Option<String> {
    let (_, name) = project
        .all::<SessionProgress>("")
        .into_iter()
        .filter(|(_, session)| session.host == host)
        .filter_map(|(name, session)| Some((session.delegations.last()?.at, name)))
        .max()?;
    Some(name)
}

/// Whether a prompt is only our refusal of a stop, which some hosts send back as if the user had typed it.
pub fn is_our_feedback(prompt: &str) -> bool {
    // The host may put a few words before it; a user who pastes a message writes more than that.
    let Some((before, _)) = prompt.split_once("toolrail[") else {
        return false;
    };
    prompt.contains(" Next: ")
        && (before.trim().is_empty() || before.to_lowercase().contains("hook"))
}
