//! Turns a tool's name and arguments into a `Call`.
//!
//! Each host has its own names for its tools, and a [`ToolDecoder`] that knows them. MCP tools are
//! recognised here, because their names have one form in every host.

use super::arguments::Arguments;
use super::json::Object;
use crate::model::{Action, Call, Input};

/// Tells what the tool of this name is asked to do.
///
/// It returns `None` for a tool that it does not know, or whose essential argument is missing.
pub type ToolDecoder = fn(&str, Arguments) -> Option<Action>;

/// The tools that one host's calls may name.
#[derive(Clone, Copy)]
pub struct Tools {
    pub own: ToolDecoder,
    /// Asked about a tool that `own` does not know.
    pub fallback: ToolDecoder,
}

impl Tools {
    /// A call that has no id.
    pub fn call(self, tool: String, input: Input) -> Call {
        Call {
            id: None,
            stamp: None,
            action: self.action(&tool, Arguments(&input)),
            tool,
            input,
        }
    }

    /// The call that an object describes in the usual three fields.
    pub fn call_in(self, json: &Object) -> Call {
        let tool = json.text("tool_name").unwrap_or_default().trim().to_owned();
        Call {
            id: json.id("tool_use_id"),
            ..self.call(tool, json.input("tool_input"))
        }
    }

    fn action(self, tool: &str, arguments: Arguments) -> Action {
        if let Some(server_and_tool) = tool.strip_prefix("mcp__") {
            let server = server_and_tool.split("__").next().unwrap_or_default();
            return Action::Mcp {
                server: server.to_owned(),
            };
        }
        (self.own)(tool, arguments)
            .or_else(|| (self.fallback)(tool, arguments))
            .unwrap_or(Action::Other)
    }
}
