//! Plays an agent in any host's dialect: sends what that host would, and reads answers as it would.

use std::fs;

use serde_json::{Value, json};

use crate::lab::{Lab, Ran, feed};

pub const HOSTS: [&str; 9] = [
    "claude-code",
    "openhands",
    "codex",
    "gemini",
    "opencode",
    "hermes",
    "deepseek",
    "strands",
    "copilot",
];
const SESSION: &str = "session-00000000-0000-0000-0000-000000000000";

pub enum Step {
    /// A command, which is never run, and its exit code.
    Shell(&'static str, i32),
    Read(&'static str),
    /// Replaces `one` with `uno`.
    Edit(&'static str),
    Write(&'static str),
    UserChanges(&'static str),
    Prompt(&'static str),
    Stop,
}

#[derive(Debug, Default)]
pub struct Heard {
    pub denial: String,
    pub asked: bool,
    pub notes: String,
    pub body: Value,
}

impl Heard {
    /// Empty if nothing was refused.
    pub fn refusing_rule(&self) -> &str {
        self.denial
            .strip_prefix("toolrail[")
            .and_then(|rest| rest.split(']').next())
            .unwrap_or(&self.denial)
    }
}

pub struct Agent<'a> {
    lab: &'a Lab,
    host: &'static str,
    calls: u32,
    prompts: u32,
    /// Through how many hooks each payload arrives.
    pub hooks: usize,
    /// The `--via` of each of those hooks. One that has none belongs to the project.
    pub via: &'static [&'static str],
    pub keeps_transcript: bool,
}

impl<'a> Agent<'a> {
    pub fn new(lab: &'a Lab, host: &'static str) -> Agent<'a> {
        let mut agent = Agent {
            lab,
            host,
            calls: 0,
            prompts: 0,
            hooks: 1,
            via: &[],
            keeps_transcript: true,
        };
        agent.play(&Step::Prompt("Get to work."));
        agent
    }

    pub fn play(&mut self, step: &Step) -> Heard {
        match *step {
            Step::Read(name) if self.host == "codex" => {
                self.call(step, self.shell(&format!("cat {name}")))
            }
            Step::Shell(command, _) => self.call(step, self.shell(command)),
            Step::Read(name) | Step::Edit(name) | Step::Write(name) => {
                self.call(step, self.file_tool(step, name))
            }
            Step::UserChanges(name) => {
                self.lab.user_writes(name, "what the user wrote\n");
                Heard::default()
            }
            Step::Prompt(text) => {
                self.prompts += 1;
                self.prompt(text)
            }
            Step::Stop => {
                let heard = self.send("stop", ["Stop", "AfterAgent", "pre_verify"], json!({}));
                if !heard.denial.is_empty()
                    && matches!(
                        self.host,
                        "gemini" | "deepseek" | "opencode" | "strands" | "copilot"
                    )
                {
                    self.prompt(&heard.denial);
                }
                heard
            }
        }
    }

    fn prompt(&self, text: &str) -> Heard {
        let fields = json!({"prompt": text, "message": text, "extra": {"user_message": text}});
        self.send(
            "session",
            ["UserPromptSubmit", "BeforeAgent", "pre_llm_call"],
            fields,
        )
    }

    fn shell(&self, command: &str) -> (&'static str, Value) {
        let tool = match self.host {
            "claude-code" | "codex" | "copilot" => "Bash",
            "openhands" | "hermes" => "terminal",
            "gemini" => "run_shell_command",
            "strands" => "shell",
            _ => "bash",
        };
        (tool, json!({"command": command}))
    }

    fn file_tool(&self, step: &Step, name: &str) -> (&'static str, Value) {
        let (tools, [path, old, new, content]) = match self.host {
            "claude-code" => (
                ["Read", "Edit", "Write"],
                ["file_path", "old_string", "new_string", "content"],
            ),
            "gemini" => (
                ["read_file", "replace", "write_file"],
                ["file_path", "old_string", "new_string", "content"],
            ),
            "hermes" => (
                ["read_file", "patch", "write_file"],
                ["path", "old_string", "new_string", "content"],
            ),
            "deepseek" => (
                ["read", "edit", "write"],
                ["file_path", "old_string", "new_string", "content"],
            ),
            "opencode" => (
                ["read", "edit", "write"],
                ["filePath", "oldString", "newString", "content"],
            ),
            "copilot" => (
                ["Read", "Edit", "Write"],
                ["path", "old_str", "new_str", "file_text"],
            ),
            "strands" => (
                ["read", "edit", "write"],
                ["path", "old_str", "new_str", "content"],
            ),
            _ => (
                ["file_editor"; 3],
                ["path", "old_str", "new_str", "file_text"],
            ),
        };
        let file = self.lab.project.join(name);
        let (tool, command, mut input, patch) = match step {
            Step::Read(_) => (tools[0], "view", json!({path: file}), String::new()),
            Step::Edit(_) => {
                let patch = format!("Update File: {name}\n@@\n-one\n+uno");
                (
                    tools[1],
                    "str_replace",
                    json!({path: file, old: "one", new: "uno"}),
                    patch,
                )
            }
            _ => (
                tools[2],
                "create",
                json!({path: file, content: "one\n"}),
                format!("Add File: {name}\n+one"),
            ),
        };
        match self.host {
            "codex" => {
                return (
                    "apply_patch",
                    json!({"command": format!("*** Begin Patch\n*** {patch}\n*** End Patch")}),
                );
            }
            "openhands" => input["command"] = command.into(),
            _ => {}
        }
        (tool, input)
    }

    pub fn before(&mut self, tool: &str, input: &Value) -> Heard {
        self.calls += 1;
        let fields = json!({"tool_name": tool, "tool_input": input});
        self.send(
            "pre-tool-use",
            ["PreToolUse", "BeforeTool", "pre_tool_call"],
            fields,
        )
    }

    fn call(&mut self, step: &Step, (tool, input): (&str, Value)) -> Heard {
        let mut heard = self.before(tool, &input);
        let result = if heard.denial.is_empty() {
            Some(self.perform(step))
        } else {
            self.blocked(&heard.denial)
        };
        if let Some(mut fields) = result {
            let name = if fields.get("error").is_some() {
                "PostToolUseFailure"
            } else {
                "PostToolUse"
            };
            (fields["tool_name"], fields["tool_input"]) = (tool.into(), input);
            heard.notes += &self
                .send(
                    "post-tool-use",
                    [name, "AfterTool", "post_tool_call"],
                    fields,
                )
                .notes;
        }
        heard
    }

    /// Three hosts report a denied call as if it had ended.
    fn blocked(&self, denial: &str) -> Option<Value> {
        match self.host {
            "hermes" => Some(
                json!({"extra": {"status": "blocked", "result": json!({"error": denial}).to_string()}}),
            ),
            "deepseek" => Some(json!({"tool_response": format!("Error: {denial}")})),
            "strands" => {
                Some(json!({"tool_response": {"text": denial, "failed": true, "cancelled": true}}))
            }
            _ => None,
        }
    }

    /// Does what a file tool would, and returns the fields that report the result.
    fn perform(&self, step: &Step) -> Value {
        let content = |name: &str| self.lab.text(name);
        let (mut text, mut code) = ("output".to_owned(), 0);
        match *step {
            Step::Shell(_, exit_code) => code = exit_code,
            Step::Read(name) => text = content(name),
            Step::Edit(name) => self.lab.put(name, content(name).replace("one", "uno")),
            Step::Write(name) => self.lab.put(name, "one\n"),
            _ => {}
        }
        let exit_code = matches!(step, Step::Shell(..)).then_some(code);
        let response = match (self.host, exit_code) {
            ("claude-code", Some(1..)) => {
                return json!({"error": format!("Exit code {code}\n{text}")});
            }
            ("claude-code", Some(_)) => json!({"stdout": text, "stderr": ""}),
            ("claude-code", None) => json!({"file": {"content": text}}),
            ("openhands", _) => {
                json!({"content": [{"type": "text", "text": text}], "exit_code": exit_code})
            }
            ("gemini", Some(1..)) => {
                json!({"llmContent": format!("Output: {text}\nExit Code: {code}")})
            }
            ("gemini", Some(_)) => json!({"llmContent": format!("Output: {text}")}),
            ("gemini", None) => json!({"llmContent": text}),
            ("hermes", _) => {
                let result = json!({"output": text, "exit_code": exit_code}).to_string();
                return json!({"extra": {"status": "ok", "result": result}});
            }
            ("copilot", _) => {
                if let Some(code) = exit_code {
                    text += &format!(
                        "\n<shellId: {} completed with exit code {code}>",
                        self.calls
                    );
                }
                return json!({"tool_result": {"result_type": "success", "text_result_for_llm": text}});
            }
            ("deepseek", Some(1..)) => format!("{text}\n[exit code: {code}]").into(),
            ("strands", Some(_)) => {
                json!({"text": json!({"output": text, "exit_code": code}).to_string()})
            }
            ("opencode" | "strands", _) => json!({"text": text, "exit_code": exit_code}),
            _ => text.into(),
        };
        if self.host == "codex" && self.keeps_transcript {
            let item = json!({"type": "CommandExecution", "id": self.call_id(), "exit_code": code});
            fs::write(
                self.lab.home.join("rollout.jsonl"),
                json!({"payload": {"item": item}}).to_string(),
            )
            .unwrap();
        }
        json!({"tool_response": response})
    }

    fn call_id(&self) -> String {
        format!("call_{}", self.calls)
    }

    /// `names` are the event's in most hosts, in Gemini and in Hermes. The shape alone tells the host.
    fn send(&self, subcommand: &str, names: [&str; 3], mut payload: Value) -> Heard {
        let (call, turn) = (self.call_id(), format!("turn_{}", self.prompts));
        let own = match self.host {
            "claude-code" => json!({"prompt_id": turn, "tool_use_id": call}),
            "openhands" => {
                json!({"event_type": names[0], "working_dir": self.lab.project, "hook_event_name": null, "cwd": null})
            }
            "codex" => {
                json!({"turn_id": turn, "tool_use_id": call, "transcript_path": self.lab.home.join("rollout.jsonl")})
            }
            "gemini" => {
                json!({"hook_event_name": names[1], "timestamp": format!("{subcommand} {call}")})
            }
            "hermes" => {
                (
                    payload["extra"]["tool_call_id"],
                    payload["extra"]["turn_id"],
                ) = (call.into(), turn.into());
                json!({"hook_event_name": names[2]})
            }
            "copilot" => json!({"timestamp": format!("{subcommand} {call}")}),
            "deepseek" => json!({"transcript_path": "", "tool_use_id": call}),
            host => json!({"host": host, "tool_use_id": call}),
        };
        let common =
            json!({"hook_event_name": names[0], "session_id": SESSION, "cwd": self.lab.project});
        for fields in [common, own] {
            payload
                .as_object_mut()
                .unwrap()
                .extend(fields.as_object().unwrap().clone());
        }
        let answers = (0..self.hooks).map(|index| {
            let mut hook = self.lab.toolrail();
            hook.arg(subcommand);
            if let Some(source) = self.via.get(index) {
                hook.args(["--via", source]);
            }
            self.read(&feed(&mut hook, payload.to_string().as_bytes()))
        });
        answers
            .reduce(|first, second| {
                if first.denial.is_empty() {
                    second
                } else {
                    first
                }
            })
            .unwrap()
    }

    /// Only what the host acts on counts.
    fn read(
        &self,
        Ran {
            code,
            stdout,
            stderr,
        }: &Ran,
    ) -> Heard {
        let body: Value = serde_json::from_str(stdout).unwrap_or_default();
        let specific = match self.host {
            "copilot" => &body,
            _ => &body["hookSpecificOutput"],
        };
        assert!(matches!(code, Some(0 | 2)), "{stderr}");
        assert_ne!(specific["permissionDecision"], "allow");
        let denial = match self.host {
            "hermes" | "gemini" => body["reason"]
                .as_str()
                .filter(|_| body["decision"] == "block"),
            _ => (*code == Some(2)).then(|| stderr.trim()),
        };
        let notes = match self.host {
            "opencode" | "strands" => &body["note"],
            "openhands" => &body["additionalContext"],
            "hermes" => &body["context"],
            _ => &specific["additionalContext"],
        };
        Heard {
            denial: denial.unwrap_or_default().to_owned(),
            asked: specific["permissionDecision"] == "ask",
            notes: notes.as_str().unwrap_or_default().to_owned(),
            body,
        }
    }
}
