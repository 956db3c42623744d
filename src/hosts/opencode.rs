//! OpenCode, which has plugins and no shell hooks.
//!
//! `install` writes the plugin in `adapters/opencode.js`, which speaks the protocol of [`adapter`].
//! What is left here is OpenCode's tools, and the fields that the plugin adds to a result.

use std::path::Path;

use super::host::Host;
use super::protocol::{
    Answer, Arguments, Env, MILLISECONDS, Object, Payload, TimeoutArgument, ToolDecoder, adapter,
    results,
};
use super::site::Site;
use super::wiring::{Format, Relocation, Wiring};
use crate::model::{Action, Call, Capabilities, Event, HostFolders, Outcome, Verdict};

pub struct OpenCode;

static CAPABILITIES: Capabilities = Capabilities {
    rewrite_input: true,
    note_after: true,
    refuse_stop: true,
    reads_pdf: true,
    reads_images: true,
    pages_reads: true,
    folders,
    shows_mentions: true,
    instruction_files: &[
        &["AGENTS.md", "CLAUDE.md"],
        &["~/.config/opencode/AGENTS.md"],
    ],
    ..Capabilities::none("opencode")
};

const PLUGIN: Format = Format::Adapter(include_str!("adapters/opencode.js"));

static WIRING: Wiring = Wiring {
    user_file: Some("~/.config/opencode/plugins/toolrail.js"),
    relocations: &[
        Relocation {
            variable: "XDG_CONFIG_HOME",
            folder: "~/.config",
        },
        Relocation {
            variable: "XDG_DATA_HOME",
            folder: "~/.local/share",
        },
    ],
    program: Some("opencode"),
    ..Wiring::new("OpenCode", ".opencode/plugins/toolrail.js", PLUGIN)
};

const TIMEOUT: TimeoutArgument = TimeoutArgument {
    key: "timeout",
    unit: MILLISECONDS,
    default: Some(120_000),
};

/// How many lines the read tool shows when it is given no limit.
const PAGE_LINES: usize = 2000;

fn folders(project: &Path, home: Option<&Path>) -> HostFolders {
    let site = Site { project, home };
    HostFolders {
        plans: site.folders(
            &WIRING,
            &[".opencode/plans", "~/.local/share/opencode/plans"],
        ),
        ..HostFolders::default()
    }
}

impl Host for OpenCode {
    fn capabilities(&self) -> &'static Capabilities {
        &CAPABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        &WIRING
    }

    fn tool_decoder(&self) -> ToolDecoder {
        action
    }

    fn recognises(&self, json: &Object) -> bool {
        adapter::is_from(&CAPABILITIES, json)
    }

    fn decode(&self, payload: &Payload, _env: Env) -> Event {
        adapter::decode(&CAPABILITIES, payload, outcome)
    }

    fn encode(&self, _payload: &Payload, _event: &Event, verdict: &Verdict) -> Answer {
        adapter::encode(verdict)
    }
}

fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    match tool {
        "bash" => arguments.shell(Some(TIMEOUT)),
        "read" => arguments.read(Some(PAGE_LINES)),
        // With nothing to look for, the edit replaces the file.
        "edit" if arguments.get("oldString").is_some_and(|old| old == "") => arguments.write(),
        "edit" | "multiedit" => arguments.edit(),
        "write" => arguments.write(),
        "apply_patch" => arguments.patch(),
        "grep" => arguments.search_lines(),
        "glob" | "list" => arguments.search_names(),
        "webfetch" => arguments.fetch(),
        "websearch" | "codesearch" => Some(Action::WebSearch),
        "task" => Some(Action::Delegate),
        "todowrite" | "todoread" | "question" | "skill" | "lsp" | "plan_enter" | "plan_exit"
        | "invalid" => Some(Action::Inert),
        _ => None,
    }
}

fn outcome(call: &Call, response: &Object) -> Outcome {
    let mut outcome = adapter::common_outcome(response);
    outcome.truncated = response.flag("truncated");
    // OpenCode calls one page of a longer file truncated, although each of its lines is whole.
    if matches!(call.action, Action::Read { .. })
        && let Some((first, last, total)) = response.get("lines")
    {
        outcome.lines = Some(results::page(first, last, Some(total)));
        outcome.truncated = false;
    }
    outcome
}
