//! The progress of one session and one agent, brought up to the event at hand.

use std::time::Duration;

use super::{Case, Engine};
use crate::model::{Action, Call, Event, EventKind, Session, Status};
use crate::state::{
    AgentProgress, CallRecord, Child, Entry, HostActivity, Memory, OpenCall, SessionProgress,
};
use crate::util::{Time, text};

const ANONYMOUS: &str = "anonymous";
const ANONYMOUS_LIFE: Duration = Duration::from_mins(30);
/// Times of last activity are written this rarely, so that most hooks leave those records alone.
const COARSE: Duration = Duration::from_mins(1);

#[derive(Clone)]
pub struct SessionState<'s> {
    pub memory: Option<Memory<'s>>,
    pub session: SessionProgress,
    pub agent: AgentProgress,
    pub host: HostActivity,
    host_name: &'static str,
    /// As they are stored; `None` if they are not.
    stored: (Option<SessionProgress>, Option<HostActivity>),
    /// The session starts afresh under a name that was used before.
    expired: bool,
    /// A subagent whose session had to be inferred.
    adopted: bool,
}

impl<'s> SessionState<'s> {
    pub fn load(engine: &Engine<'s>, event: &Event) -> SessionState<'s> {
        let (now, host_name) = (engine.now, event.host.name);
        let project = engine.state.map(Memory::of_project);
        let agent = event
            .agent
            .as_ref()
            .map(|agent| agent.id.clone())
            .unwrap_or_default();
        let (name, adopted) = match &event.session {
            Session::Named(name) => (name.clone(), false),
            Session::Anonymous => (ANONYMOUS.to_owned(), false),
            Session::Inherited => project
                .as_ref()
                .and_then(|project| parent(project, &agent, host_name))
                .unwrap_or((agent.clone(), true)),
        };
        let stored_session = project
            .as_ref()
            .and_then(|project| project.get::<SessionProgress>(&name));
        let stored_host = project
            .as_ref()
            .and_then(|project| project.get::<HostActivity>(host_name));
        let expired = name == ANONYMOUS
            && stored_session
                .as_ref()
                .is_some_and(|it| now.since(it.last_call) > ANONYMOUS_LIFE);
        let session = stored_session
            .clone()
            .filter(|_| !expired)
            .unwrap_or_else(|| SessionProgress {
                host: host_name.to_owned(),
                started: now,
                after_line: engine.state.map_or(0, |state| state.last_line_id()),
                seen_from_start: matches!(event.kind, EventKind::SessionStart { fresh: true }),
                turn_started: now,
                ..SessionProgress::default()
            });
        let mut ledger = SessionState {
            memory: project.map(|project| Memory {
                session: name,
                agent,
                ..project
            }),
            session,
            agent: AgentProgress::default(),
            host: stored_host.clone().unwrap_or_default(),
            host_name,
            stored: (stored_session, stored_host),
            expired,
            adopted,
        };
        ledger.host.reports_results |=
            matches!(event.kind, EventKind::After(..) | EventKind::BatchEnd(_));
        ledger.follow_prompts(event, now);
        ledger.load_agent(event, now);
        ledger
    }

    fn follow_prompts(&mut self, event: &Event, now: Time) {
        // Subagents may have prompt ids of their own.
        if event.agent.is_some() {
            return;
        }
        let is_new_id = event.prompt_id.is_some() && event.prompt_id != self.session.prompt_id;
        let user_spoke = match &event.kind {
            EventKind::Prompt { text, automatic } => {
                self.session.announces_prompts = true;
                !automatic && !is_our_feedback(text)
            }
            // A late result may still carry the previous id.
            EventKind::Before(_) | EventKind::Stop { .. } => {
                is_new_id && self.session.prompt_id.is_some()
            }
            _ => return,
        };
        if is_new_id {
            self.session.prompt_id.clone_from(&event.prompt_id);
        }
        if user_spoke {
            self.start_turn(now);
        }
    }

    pub fn start_turn(&mut self, now: Time) {
        self.session.turn += 1;
        self.session.turn_started = now;
        self.session.subagents = 0;
    }

    fn load_agent(&mut self, event: &Event, now: Time) {
        if let Some(memory) = &mut self.memory {
            memory.turn = self.session.turn;
        }
        let stored = self
            .memory
            .as_ref()
            .filter(|_| !self.expired)
            .and_then(Memory::progress);
        let is_new = stored.is_none();
        self.agent = stored.unwrap_or_default();
        if is_new && event.agent.is_some() {
            // The host names no parent, so the delegation in progress stands for one.
            let delegations = &mut self.session.delegations;
            let chosen = delegations
                .iter()
                .position(|it| !it.claimed)
                .or(delegations.len().checked_sub(1));
            self.agent.depth = chosen.map_or(1, |index| {
                delegations[index].claimed = true;
                delegations[index].depth
            });
        }
        if is_new || self.agent.turn != self.session.turn {
            let AgentProgress {
                depth,
                compactions,
                shell_dir,
                open,
                notes,
                ..
            } = std::mem::take(&mut self.agent);
            let (turn, turn_started) = (self.session.turn, now);
            self.agent = AgentProgress {
                depth,
                compactions,
                shell_dir,
                open,
                notes,
                turn,
                turn_started,
                ..AgentProgress::default()
            };
        }
    }

    pub fn save(mut self, now: Time) {
        let Some(memory) = &self.memory else { return };
        for last_call in [&mut self.session.last_call, &mut self.host.last_call] {
            if now.since(*last_call) > COARSE {
                *last_call = now;
            }
        }
        if self.stored.0.is_none() {
            memory.prune(now);
        }
        if self.stored.0.as_ref() != Some(&self.session) {
            memory.write(&Entry::put(&memory.session, &self.session), now);
        }
        if self.stored.1.as_ref() != Some(&self.host) {
            memory.write(&Entry::put(self.host_name, &self.host), now);
        }
        if self.adopted {
            memory.write(
                &Entry::put(
                    &memory.agent,
                    &Child {
                        session: memory.session.clone(),
                    },
                ),
                now,
            );
        }
        memory.keep_progress(self.agent, now);
    }

    pub fn is_expired(&self) -> bool {
        self.expired
    }

    /// Whether earlier calls must be taken to have succeeded, since no result will come.
    pub fn has_calls_to_assume(&self, event: &Event) -> bool {
        let moves_on = matches!(event.kind, EventKind::Before(_) | EventKind::Stop { .. });
        self.expired
            || moves_on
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
        let same_content = |open: &&OpenCall| open.content == case.content;
        match call.id.as_ref().map(|_| id_of(call)) {
            // A payload typed by hand may use one id for every call.
            Some(id) => {
                let mut same_id = self.agent.open.iter().filter(|open| open.id == id);
                same_id.clone().rfind(same_content).or(same_id.next_back())
            }
            None => self.agent.open.iter().rfind(same_content),
        }
    }

    /// The latest call like this one, by id and content.
    pub fn last_like(&self, case: &Case) -> Option<&CallRecord> {
        let call = case.event.call()?;
        let is_like = |past: &&CallRecord| {
            past.call == CallRecord::key(case.fingerprint)
                && (call.id.is_none() || past.id == id_of(call))
        };
        self.agent.history.iter().rfind(is_like)
    }

    pub fn knows(&self, call: &Call) -> bool {
        self.agent.history.iter().any(|past| past.id == id_of(call))
            || self.agent.open.iter().any(|open| open.id == id_of(call))
    }

    /// Whether there is nothing to judge: the agent is finishing, or this is no real result.
    pub fn is_void(&self, case: &Case) -> bool {
        match &case.event.kind {
            EventKind::Before(call) => call.action == Action::Finish,
            EventKind::After(_, outcome) if outcome.status == Status::Blocked => true,
            EventKind::After(call, _) => {
                let is_echo = id_of(call) != 0
                    && self.open_call(case).is_none()
                    && self.last_like(case).is_some();
                is_echo || self.was_refused(case)
            }
            _ => false,
        }
    }

    /// Some hosts report our own denial as the call's result.
    pub fn was_refused(&self, case: &Case) -> bool {
        self.open_call(case).is_none()
            && self
                .last_like(case)
                .is_some_and(|past| past.ending.is_refusal())
    }
}

/// 0 if the call has nothing by which to tell it from another like it.
pub fn id_of(call: &Call) -> u32 {
    call.id
        .as_ref()
        .or(call.stamp.as_ref())
        .map_or(0, |id| CallRecord::key(text::hash(id)))
}

fn is_our_feedback(prompt: &str) -> bool {
    // The host may put a few words before it; a user who pastes a message writes more than that.
    let Some((before, _)) = prompt.split_once("toolrail[") else {
        return false;
    };
    prompt.contains(" Next: ")
        && (before.trim().is_empty() || before.to_lowercase().contains("hook"))
}

/// The session that a subagent belongs to, and whether that has only now been inferred.
fn parent(project: &Memory, agent: &str, host: &str) -> Option<(String, bool)> {
    if let Some(Child { session }) = project.get(agent) {
        return Some((session, false));
    }
    let sessions = project
        .all::<SessionProgress>("")
        .into_iter()
        .filter(|(_, session)| session.host == host);
    let delegating =
        sessions.filter_map(|(name, session)| Some((session.delegations.last()?.at, name)));
    delegating.max().map(|(_, name)| (name, true))
}
