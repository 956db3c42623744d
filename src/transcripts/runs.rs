//! Whole runs of any harness, one in each document, with how each ended.
//!
//! This is toolrail's own format for benchmark runs and people's sessions, and `docs/evidence.md` describes it. A run
//! lists its calls with their results. Each call has a general kind, such as `shell` or `edit`, and
//! its arguments are read as those of Claude Code's tool of that kind.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::conversation::Conversation;
use super::emitter::Emitter;
use super::step::History;
use crate::hosts::{self, Host, Object};
use crate::model::{Action, Agent, Call, Capabilities, EventKind, Input, Outcome, Status};
use crate::util::Time;

/// The format cuts outputs to this length.
const MAX_OUTPUT_CHARS: usize = 300;

/// A harness other than Claude Code is taken to hear all that we say, but to have no background mode.
static OTHER_HARNESS: Capabilities = Capabilities {
    ask: true,
    rewrite_input: true,
    note_before: true,
    note_after: true,
    note_after_failure: true,
    refuse_stop: true,
    pages_reads: true,
    ..Capabilities::none("other")
};

/// Whether `json` is a run.
pub fn recognises(json: &Object) -> bool {
    json.raw("calls")
        .is_some_and(|calls| calls.starts_with('['))
}

/// Emits a whole run: each prompt, each call with its result, and a stop at the end of each turn.
pub fn read(emitter: &mut Emitter, run: &Object) -> Result<()> {
    if !recognises(run) {
        emitter.skip("not a run: it has no list of calls");
        return Ok(());
    }
    begin_run(emitter, run);
    let root = run.path("cwd");
    let mut subagents = Subagents::default();
    for (index, recorded) in run.objects("calls").iter().enumerate() {
        let Some(call) = parse_call(emitter.conversation.host, recorded, index) else {
            emitter.skip(&format!("call {} has no tool", index + 1));
            continue;
        };
        emit_what_came_before(emitter, recorded, index)?;
        follow_call(&mut emitter.conversation, recorded, root.as_deref());
        if recorded.flag("sub") {
            emitter.conversation.agent = Some(subagents.maker_of(index));
        } else {
            subagents.follow_main_agent(&call);
        }
        emitter.emit(EventKind::Before(call.clone()))?;
        emitter.emit(EventKind::After(call, parse_outcome(recorded, index)))?;
    }
    emitter.conversation.agent = None;
    emitter.stop()
}

/// Emits the prompt and the compaction that a call says came just before it.
fn emit_what_came_before(emitter: &mut Emitter, recorded: &Object, index: usize) -> Result<()> {
    emitter.conversation.agent = None;
    let prompt = recorded.text("prompt");
    if prompt.is_some() && index > 0 {
        emitter.stop()?;
    }
    if recorded.flag("compacted") {
        emitter.emit(EventKind::Compaction)?;
    }
    prompt.map_or(Ok(()), |text| emitter.prompt(text))
}

fn begin_run(emitter: &mut Emitter, run: &Object) {
    let id = run.id("id").unwrap_or_else(|| emitter.origin.to_string());
    let history = History {
        root: run.path("cwd"),
        outcome: run.text("outcome"),
    };
    emitter.begin("claude-code", id, history);
    if let Some(harness) = run.text("harness")
        && !harness.to_lowercase().starts_with("claude")
    {
        emitter.conversation.capabilities = &OTHER_HARNESS;
    }
}

/// Subagents have no ids in this format, so they are told apart by the calls that started them.
#[derive(Default)]
struct Subagents {
    started: usize,
    /// How many of those were started together, by the latest calls of the main agent.
    side_by_side: usize,
    has_seen_their_calls: bool,
}

impl Subagents {
    fn follow_main_agent(&mut self, call: &Call) {
        if call.action != Action::Delegate {
            return;
        }
        if std::mem::take(&mut self.has_seen_their_calls) {
            self.side_by_side = 0;
        }
        self.started += 1;
        self.side_by_side += 1;
    }

    /// Of several at work at once, any may have made a call. Each call is then taken for another's,
    /// or three subagents that read the same file would pass for one that is stuck.
    fn maker_of(&mut self, index: usize) -> Agent {
        self.has_seen_their_calls = true;
        let id = match self.side_by_side {
            0 | 1 => format!("subagent-{}", self.started),
            _ => format!("subagent-{}.{index}", self.started),
        };
        Agent { id, kind: None }
    }
}

/// Takes from a call when and where it was made.
fn follow_call(conversation: &mut Conversation, recorded: &Object, root: Option<&Path>) {
    if let Some(seconds) = recorded.get("t")
        && let Ok(elapsed) = Duration::try_from_secs_f64(seconds)
    {
        conversation.advance_to(Time::default() + elapsed);
    }
    conversation.cwd = recorded.path("cwd").or_else(|| root.map(Path::to_owned));
}

/// The call keeps the harness's name for the tool, whichever tool it acts as.
fn parse_call(host: &dyn Host, recorded: &Object, index: usize) -> Option<Call> {
    let kind = recorded.text("tool")?;
    let name = recorded.text("name").unwrap_or_else(|| kind.clone());
    let input = recorded.input("input");
    let acts_as = equivalent_tool(&kind, &name, &input).to_owned();
    Some(Call {
        id: Some(index.to_string()),
        tool: name,
        ..hosts::named_call(host, acts_as, input)
    })
}

/// The name of a tool that the hosts' decoders know, and that does what this one does.
fn equivalent_tool<'a>(kind: &str, name: &'a str, input: &Input) -> &'a str {
    match kind {
        "shell" => "Bash",
        "read" => "Read",
        "edit" => "Edit",
        "write" => "Write",
        "search" if name == "Grep" => "Grep",
        "search" if searches_content(name) => "grep_search",
        "search" => "Glob",
        "fetch" if input.contains_key("url") => "WebFetch",
        "fetch" => "WebSearch",
        _ => name,
    }
}

fn searches_content(tool: &str) -> bool {
    tool.contains("grep") || matches!(tool, "search_dir" | "search_file")
}

fn parse_outcome(recorded: &Object, index: usize) -> Outcome {
    let mut text = recorded.content("output");
    let truncated = text.chars().nth(MAX_OUTPUT_CHARS - 1).is_some();
    // Two outputs that start alike may differ, and so may two that were never recorded, so a mark
    // is added that tells them apart. Only an output that is whole can be compared as the hooks
    // would compare it, with its timings overlooked.
    match recorded.text("output_sha") {
        Some(hash) if truncated || text.is_empty() => text += &format!("\n#{hash}"),
        Some(_) => {}
        None => text += &format!("\n#{index}"),
    }
    let exit_code = recorded.get("exit_code");
    let succeeded = recorded.get("ok").or(exit_code.map(|code| code == 0));
    let status = match succeeded {
        _ if recorded.flag("rejected") => Status::Blocked,
        Some(true) => Status::Succeeded,
        Some(false) => Status::Failed,
        None => Status::Unknown,
    };
    Outcome {
        status,
        exit_code,
        text,
        truncated,
        ..Outcome::default()
    }
}
