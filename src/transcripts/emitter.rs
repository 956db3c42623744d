//! Makes the events that a host's hooks would have sent, from what a log says happened.
//!
//! Each format tells the [`Emitter`] of prompts, calls, results and stops. Calls and results are
//! written out as hook payloads and given to the host's own decoder, so that a replay understands
//! them exactly as a live hook does.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::conversation::Conversation;
use super::step::{History, Listener, Origin, Step};
use crate::hosts::{self, Host};
use crate::model::{Agent, Call, EventKind, Outcome, Status};

/// Reads a file of any format, and returns whether the format is known.
pub type ReadFile = fn(&mut Emitter, &Path) -> Result<bool>;

/// Where reading has got to, and whom to tell of what is found there.
pub struct Emitter<'a> {
    pub listener: &'a mut dyn Listener,
    /// If set, only conversations that started in a folder which it accepts yield events.
    pub root_filter: Option<&'a dyn Fn(&Path) -> bool>,
    /// The file that is being read.
    pub path: PathBuf,
    pub origin: Origin,
    pub conversation: Conversation,
    /// The subagents' logs that were read along with their parents', and must not be read again.
    pub subagent_logs: HashSet<PathBuf>,
    /// Lets a format follow a reference to another file without depending on the other formats.
    read_file: ReadFile,
}

impl<'a> Emitter<'a> {
    pub fn new(listener: &'a mut dyn Listener, read_file: ReadFile) -> Emitter<'a> {
        Emitter {
            listener,
            root_filter: None,
            path: PathBuf::new(),
            origin: Origin::default(),
            conversation: Conversation::default(),
            subagent_logs: HashSet::new(),
            read_file,
        }
    }

    /// Starts a new conversation, in the dialect of the host with this name.
    pub fn begin(&mut self, host: &str, id: String, history: History) {
        let host = hosts::by_name(host).expect("the formats name real hosts");
        let is_wanted = self.wants(history.root.as_deref());
        self.conversation = Conversation::new(host, id, history);
        self.conversation.is_unwanted = !is_wanted;
    }

    fn wants(&self, root: Option<&Path>) -> bool {
        let Some(is_wanted) = self.root_filter else {
            return true;
        };
        let Some(root) = root else {
            return false;
        };
        is_wanted(dunce::canonicalize(root).as_deref().unwrap_or(root))
    }

    /// Reports that the current line is left out.
    pub fn skip(&mut self, cause: &str) {
        self.listener.skip(&self.origin, cause);
    }

    /// Hands an event of the current conversation to the listener.
    pub fn emit(&mut self, kind: EventKind) -> Result<()> {
        if self.conversation.is_unwanted || !self.conversation.has_begun() {
            return Ok(());
        }
        self.listener.step(Step {
            event: self.conversation.event(kind),
            at: self.conversation.tick(),
            origin: self.origin.clone(),
            history: self.conversation.history.clone(),
        })
    }

    /// Emits what `read` finds as the work of a subagent, and then returns to the parent.
    pub fn in_subagent(
        &mut self,
        agent: Agent,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let parent_path = self.path.clone();
        let parent_origin = self.origin.clone();
        let parent_conversation = self.conversation.clone();

        self.conversation.agent = Some(agent);
        self.emit(EventKind::AgentStart)?;
        read(self)?;
        self.emit(EventKind::AgentStop)?;

        self.path = parent_path;
        self.origin = parent_origin;
        self.conversation = parent_conversation;
        Ok(())
    }

    /// Emits a whole file as the work of a subagent.
    pub fn subagent_log(&mut self, agent: Agent, file: &Path) -> Result<()> {
        let read_file = self.read_file;
        self.in_subagent(agent, |emitter| read_file(emitter, file).map(drop))
    }

    /// Emits the user's prompt. What a subagent is told comes from its parent, and is left out.
    pub fn prompt(&mut self, text: String) -> Result<()> {
        if self.conversation.is_in_subagent() {
            return Ok(());
        }
        self.emit(hosts::prompt(Some(text)))
    }

    /// Emits the end of the main agent's turn, with its latest words as the answer.
    pub fn stop(&mut self) -> Result<()> {
        let answer = self.conversation.answer.take();
        if self.conversation.is_in_subagent() {
            return Ok(());
        }
        self.emit(EventKind::Stop { answer })
    }

    /// Emits a call. `input` is JSON text, as the host's hook would have had it.
    pub fn call(&mut self, id: &str, tool: &str, input: &str) -> Result<()> {
        self.conversation.answer = None;
        let payload = format!(
            r#"{{"hook_event_name":"PreToolUse","tool_name":{},"tool_input":{input}}}"#,
            json!(tool)
        );
        let Some(EventKind::Before(call)) = decode(self.conversation.host, &payload) else {
            self.skip("a call has no tool name");
            return Ok(());
        };
        let call = Call {
            id: Some(id.to_owned()),
            ..call
        };
        self.conversation
            .pending_calls
            .insert(id.to_owned(), call.clone());
        self.emit(EventKind::Before(call))
    }

    /// Ends a call with the tool's response: JSON text, as the host's hook would have had it.
    pub fn call_returned(&mut self, id: &str, response: &str) -> Result<()> {
        self.decode_result(id, "PostToolUse", "tool_response", response)
    }

    /// Ends a call with the tool's error message.
    pub fn call_failed(&mut self, id: &str, error: &str) -> Result<()> {
        self.decode_result(id, "PostToolUseFailure", "error", &json!(error).to_string())
    }

    /// Ends a call that a hook or the user refused at the time.
    pub fn call_blocked(&mut self, id: &str) -> Result<()> {
        self.call_ended(
            id,
            Outcome {
                status: Status::Blocked,
                ..Outcome::default()
            },
        )
    }

    /// Ends a call with this outcome. A result whose call was never seen is ignored.
    pub fn call_ended(&mut self, id: &str, outcome: Outcome) -> Result<()> {
        let Some(call) = self.conversation.pending_calls.remove(id) else {
            return Ok(());
        };
        self.emit(EventKind::After(call, outcome))
    }

    /// Ends a call with what the host makes of an `event` whose field `key` holds the JSON `value`.
    fn decode_result(&mut self, id: &str, event: &str, key: &str, value: &str) -> Result<()> {
        let Some(call) = self.conversation.pending_calls.get(id) else {
            return Ok(());
        };
        let payload = format!(
            r#"{{"hook_event_name":"{event}","tool_name":{},"tool_input":{},"{key}":{value}}}"#,
            json!(call.tool),
            json!(call.input)
        );
        let Some(EventKind::After(_, outcome)) = decode(self.conversation.host, &payload) else {
            return Ok(());
        };
        self.call_ended(id, outcome)
    }
}

fn decode(host: &'static dyn Host, payload: &str) -> Option<EventKind> {
    let decoded = hosts::decode(payload, None, Some(host), &no_environment).ok()?;
    Some(decoded.event.kind)
}

/// Stands in for the hook's environment variables, of which a log has no record.
pub fn no_environment(_name: &str) -> Option<String> {
    None
}
