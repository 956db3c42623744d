//! Whole runs of any harness, one on each line, with how each ended. `docs/evidence.md` has the format.

use std::time::Duration;

use anyhow::Result;

use super::{Format, History, Reader};
use crate::hosts::{self, Object};
use crate::model::{Action, Agent, Call, Capabilities, EventKind, Outcome, Status};
use crate::util::Time;

pub static FORMAT: Format = Format { recognises, read };

/// Outputs are cut to this length.
const KEPT_CHARS: usize = 300;
/// It hears all that we say, but is not known to have a background mode.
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

fn recognises(json: &Object) -> bool {
    json.raw("calls")
        .is_some_and(|calls| calls.starts_with('['))
}

fn read(reader: &mut Reader, run: &Object, _: &str) -> Result<()> {
    if !recognises(run) {
        reader.skip("not a run: it has no list of calls");
        return Ok(());
    }
    let (id, root) = (
        run.id("id").unwrap_or_else(|| reader.origin.to_string()),
        run.path("cwd"),
    );
    reader.begin(
        "claude-code",
        id,
        History {
            root: root.clone(),
            outcome: run.text("outcome"),
        },
    );
    if run
        .text("harness")
        .is_some_and(|name| !name.to_lowercase().starts_with("claude"))
    {
        reader.conversation.capabilities = &OTHER_HARNESS;
    }
    let mut delegations = 0;
    for (number, recorded) in run.objects("calls").iter().enumerate() {
        let Some(call) = call(recorded, number) else {
            reader.skip(&format!("call {} has no tool", number + 1));
            continue;
        };
        let it = &mut reader.conversation;
        let elapsed = recorded
            .get("t")
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        it.set_time(Time::default() + elapsed.unwrap_or_default());
        it.cwd = recorded.path("cwd").or_else(|| root.clone());
        it.agent = recorded.flag("sub").then(|| Agent {
            id: format!("subagent-{delegations}"),
            kind: None,
        });
        delegations += usize::from(call.action == Action::Delegate);
        reader.emit(EventKind::Before(call.clone()))?;
        reader.emit(EventKind::After(call, outcome(recorded, number)))?;
    }
    reader.conversation.agent = None;
    reader.stopped()
}

/// It keeps the harness's name for the tool, and acts as Claude Code's tool of the same kind.
fn call(recorded: &Object, number: usize) -> Option<Call> {
    let kind = recorded.text("tool")?;
    let name = recorded.text("name").unwrap_or_else(|| kind.clone());
    let input = recorded.input("input");
    let like = match kind.as_str() {
        "shell" => "Bash",
        "read" => "Read",
        "edit" => "Edit",
        "write" => "Write",
        "search" if name == "Grep" => "Grep",
        "search"
            if name.contains("grep") || matches!(name.as_str(), "search_dir" | "search_file") =>
        {
            "grep_search"
        }
        "search" => "Glob",
        "fetch" if input.contains_key("url") => "WebFetch",
        "fetch" => "WebSearch",
        _ => &name,
    };
    let call = hosts::named_call(hosts::ALL[0], like.to_owned(), input);
    Some(Call {
        id: Some(number.to_string()),
        tool: name,
        ..call
    })
}

fn outcome(recorded: &Object, number: usize) -> Outcome {
    let (mut text, exit_code) = (recorded.content("output"), recorded.get("exit_code"));
    let truncated = text.chars().nth(KEPT_CHARS - 1).is_some();
    // Two outputs that start alike may differ, and so may two that were never recorded. Only an
    // output that is whole can be compared as the hooks would, with its timings overlooked.
    match recorded.text("output_sha") {
        Some(hash) if truncated || text.is_empty() => text = format!("{text}\n#{hash}"),
        Some(_) => {}
        None => text = format!("{text}\n#{number}"),
    }
    let status = match recorded.get("ok").or(exit_code.map(|code| code == 0)) {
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
