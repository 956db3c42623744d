//! What the history formats share: who is speaking, the clock, and calls that wait for their results.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::{History, Reader, Step};
use crate::hosts::{self, Host, Object};
use crate::model::{Agent, Call, Capabilities, Event, EventKind, Outcome, Session, Status};
use crate::util::Time;

/// Keeps events in order where a log has a coarse clock, or none.
const TICK: Duration = Duration::from_millis(1);

#[derive(Clone)]
pub(super) struct Conversation {
    pub id: String,
    pub agent: Option<Agent>,
    pub cwd: Option<PathBuf>,
    pub plan_mode: bool,
    /// The agent's latest words, unless a call has followed them.
    pub answer: Option<String>,
    pub is_unwanted: bool,
    pub capabilities: &'static Capabilities,
    host: &'static dyn Host,
    history: Option<Rc<History>>,
    clock: Time,
    open: HashMap<String, Call>,
}

impl Default for Conversation {
    fn default() -> Conversation {
        Conversation {
            id: String::new(),
            agent: None,
            cwd: None,
            plan_mode: false,
            answer: None,
            is_unwanted: false,
            capabilities: hosts::ALL[0].capabilities(),
            host: hosts::ALL[0],
            history: None,
            clock: Time::default(),
            open: HashMap::new(),
        }
    }
}

impl Conversation {
    pub fn set_time(&mut self, at: Time) {
        self.clock = self.clock.max(at);
    }

    pub fn follow_timestamp(&mut self, json: &Object) {
        let at = json
            .text("timestamp")
            .and_then(|text| humantime::parse_rfc3339_weak(&text).ok());
        self.set_time(at.map(Time::from).unwrap_or_default());
    }

    pub fn has_begun(&self) -> bool {
        self.history.is_some()
    }

    /// Has the host's own decoder read a payload. `fields` hold JSON text.
    fn decode(&self, event: &str, tool: &str, fields: &[(&str, &str)]) -> Option<EventKind> {
        let fields: String = fields
            .iter()
            .map(|(key, value)| format!(",\"{key}\":{value}"))
            .collect();
        let payload = format!(
            "{{\"hook_event_name\":\"{event}\",\"tool_name\":{}{fields}}}",
            json!(tool)
        );
        Some(
            hosts::decode(&payload, None, Some(self.host), &|_| None)
                .ok()?
                .event
                .kind,
        )
    }
}

impl Reader<'_> {
    pub(super) fn begin(&mut self, host: &str, id: String, history: History) {
        let host = hosts::by_name(host).expect("the formats name real hosts");
        self.conversation = Conversation {
            id,
            cwd: history.root.clone(),
            is_unwanted: !self.wants(history.root.as_deref()),
            capabilities: host.capabilities(),
            host,
            history: Some(Rc::new(history)),
            ..Conversation::default()
        };
    }

    pub(super) fn emit(&mut self, kind: EventKind) -> Result<()> {
        let it = &mut self.conversation;
        if it.is_unwanted || !it.has_begun() {
            return Ok(());
        }
        it.clock = it.clock + TICK;
        let event = Event {
            session: Session::Named(it.id.clone()),
            agent: it.agent.clone(),
            cwd: it.cwd.clone(),
            plan_mode: it.plan_mode,
            ..Event::bare(it.capabilities, kind)
        };
        self.listener.step(Step {
            event,
            at: it.clock,
            origin: self.origin.clone(),
            history: it.history.clone(),
        })
    }

    /// Reads a subagent's own log, and comes back.
    pub(super) fn aside(
        &mut self,
        agent: Agent,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let outer = (
            self.path.clone(),
            self.origin.clone(),
            self.conversation.clone(),
        );
        self.conversation.agent = Some(agent);
        self.emit(EventKind::AgentStart)?;
        read(self)?;
        self.emit(EventKind::AgentStop)?;
        (self.path, self.origin, self.conversation) = outer;
        Ok(())
    }

    pub(super) fn prompted(&mut self, text: String) -> Result<()> {
        if self.conversation.agent.is_some() {
            Ok(())
        } else {
            self.emit(hosts::prompt(Some(text)))
        }
    }

    pub(super) fn stopped(&mut self) -> Result<()> {
        let answer = self.conversation.answer.take();
        if self.conversation.agent.is_some() {
            Ok(())
        } else {
            self.emit(EventKind::Stop { answer })
        }
    }

    /// `input` is JSON text, as the host's hook would have had it.
    pub(super) fn called(&mut self, id: &str, tool: &str, input: &str) -> Result<()> {
        self.conversation.answer = None;
        let Some(EventKind::Before(call)) =
            self.conversation
                .decode("PreToolUse", tool, &[("tool_input", input)])
        else {
            self.skip("a call has no tool name");
            return Ok(());
        };
        let call = Call {
            id: Some(id.to_owned()),
            ..call
        };
        self.conversation.open.insert(id.to_owned(), call.clone());
        self.emit(EventKind::Before(call))
    }

    /// `field` is `tool_response` or `error`, with JSON text as the host's hook would have had it.
    pub(super) fn returned(&mut self, id: &str, field: &str, result: &str) -> Result<()> {
        let Some(call) = self.conversation.open.get(id) else {
            return Ok(());
        };
        let event = if field == "error" {
            "PostToolUseFailure"
        } else {
            "PostToolUse"
        };
        let input = json!(call.input).to_string();
        match self.conversation.decode(
            event,
            &call.tool,
            &[("tool_input", &input), (field, result)],
        ) {
            Some(EventKind::After(_, outcome)) => self.ended(id, outcome),
            _ => Ok(()),
        }
    }

    /// A hook or the user refused the call at the time.
    pub(super) fn blocked(&mut self, id: &str) -> Result<()> {
        self.ended(
            id,
            Outcome {
                status: Status::Blocked,
                ..Outcome::default()
            },
        )
    }

    pub(super) fn ended(&mut self, id: &str, outcome: Outcome) -> Result<()> {
        self.conversation
            .open
            .remove(id)
            .map_or(Ok(()), |call| self.emit(EventKind::After(call, outcome)))
    }
}
