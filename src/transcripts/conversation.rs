//! The state of the past conversation that is being read.
//!
//! A log mentions the directory, the speaker or the time only now and then, whereas every event
//! needs all of them. [`Conversation`] carries them from one line to the next.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use super::step::History;
use crate::hosts::{self, Host, Object};
use crate::model::{Agent, Call, Capabilities, Event, EventKind, Session};
use crate::util::Time;

/// Each event moves the clock by this much, which keeps the order where a log's clock is coarse.
const TICK: Duration = Duration::from_millis(1);

/// What is known at the current line of a log. The default stands for no conversation yet.
#[derive(Clone)]
pub struct Conversation {
    /// The session's id.
    pub id: String,
    /// The subagent that is acting, or `None` for the main agent.
    pub agent: Option<Agent>,
    pub cwd: Option<PathBuf>,
    pub plan_mode: bool,
    /// The agent's latest words, unless a call has followed them.
    pub answer: Option<String>,
    /// True if it started outside the folders that were asked for. It then yields no events.
    pub is_unwanted: bool,
    /// The host whose decoder reads the calls and their results.
    pub host: &'static dyn Host,
    /// What the events say that the host can do.
    pub capabilities: &'static Capabilities,
    /// `None` until the conversation has begun.
    pub history: Option<Rc<History>>,
    /// The calls that still wait for a result, by id.
    pub pending_calls: HashMap<String, Call>,
    /// The subagents at work whose rows stand among their parent's.
    pub inline_agents: HashSet<String>,
    /// The ids of those rows, which a log may repeat.
    pub inline_rows: HashSet<String>,
    clock: Time,
}

impl Default for Conversation {
    fn default() -> Conversation {
        let host = hosts::ALL[0];
        Conversation {
            id: String::new(),
            agent: None,
            cwd: None,
            plan_mode: false,
            answer: None,
            is_unwanted: false,
            host,
            capabilities: host.capabilities(),
            history: None,
            pending_calls: HashMap::new(),
            inline_agents: HashSet::new(),
            inline_rows: HashSet::new(),
            clock: Time::default(),
        }
    }
}

impl Conversation {
    /// A conversation at its start.
    pub fn new(host: &'static dyn Host, id: String, history: History) -> Conversation {
        Conversation {
            id,
            cwd: history.root.clone(),
            host,
            capabilities: host.capabilities(),
            history: Some(Rc::new(history)),
            ..Conversation::default()
        }
    }

    pub fn has_begun(&self) -> bool {
        self.history.is_some()
    }

    pub fn is_in_subagent(&self) -> bool {
        self.agent.is_some()
    }

    /// Moves the clock to `time`, unless that would set it back.
    pub fn advance_to(&mut self, time: Time) {
        self.clock = self.clock.max(time);
    }

    /// Moves the clock to the row's `timestamp`, if it has one.
    pub fn follow_timestamp(&mut self, row: &Object) {
        if let Some(timestamp) = row.text("timestamp")
            && let Ok(time) = humantime::parse_rfc3339_weak(&timestamp)
        {
            self.advance_to(time.into());
        }
    }

    /// Moves to the row's `cwd`, if it has one.
    pub fn follow_cwd(&mut self, row: &Object) {
        if let Some(cwd) = row.path("cwd") {
            self.cwd = Some(cwd);
        }
    }

    /// Returns the time of the next event.
    pub fn tick(&mut self) -> Time {
        self.clock = self.clock + TICK;
        self.clock
    }

    /// An event of this kind at the current point of the conversation.
    pub fn event(&self, kind: EventKind) -> Event {
        Event {
            session: Session::Named(self.id.clone()),
            agent: self.agent.clone(),
            cwd: self.cwd.clone(),
            plan_mode: self.plan_mode,
            ..Event::bare(self.capabilities, kind)
        }
        .with_system_shell()
    }
}
