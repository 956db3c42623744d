//! OpenCode, through the plugin in `adapters/opencode.js`.

use std::path::Path;

use super::answer::Answer;
use super::arguments::{Arguments, MILLISECONDS, Timer};
use super::json::Object;
use super::payload::{Env, Payload};
use super::wiring::{Format, Relocation, Site, Wiring};
use super::{Host, adapter, results};
use crate::model::{Action, Call, Capabilities, Event, HostFolders, Outcome, Verdict};

pub struct OpenCode;

static ABILITIES: Capabilities = Capabilities {
    rewrite_input: true,
    note_after: true,
    refuse_stop: true,
    reads_pdf: true,
    reads_images: true,
    pages_reads: true,
    folders,
    ..Capabilities::none("opencode")
};

const PLUGIN: Format = Format::Adapter(include_str!("adapters/opencode.js"));

static WIRING: Wiring = Wiring {
    other_files: &["~/.config/opencode/plugins/toolrail.js"],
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

const TIMER: Timer = Timer {
    key: "timeout",
    unit: MILLISECONDS,
    default: Some(120_000),
};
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
        &ABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        &WIRING
    }

    fn recognises(&self, json: &Object) -> bool {
        adapter::is_from(self, json)
    }

    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action> {
        match tool {
            "bash" => arguments.shell(Some(TIMER)),
            "read" => arguments.read(Some(PAGE_LINES)),
            // With nothing to look for, the edit replaces the file.
            "edit" if arguments.0.get("oldString").is_some_and(|old| old == "") => {
                arguments.write()
            }
            "edit" | "multiedit" => arguments.edit(),
            "write" => arguments.write(),
            "apply_patch" => arguments.patch(),
            "grep" => arguments.search(true),
            "glob" | "list" => arguments.search(false),
            "webfetch" => arguments.fetch(),
            "websearch" | "codesearch" => Some(Action::WebSearch),
            "task" => Some(Action::Delegate),
            "todowrite" | "todoread" | "question" | "skill" | "lsp" | "plan_enter"
            | "plan_exit" | "invalid" => Some(Action::Inert),
            _ => None,
        }
    }

    fn decode(&self, payload: &Payload, _: Env) -> Event {
        adapter::decode(self, payload, outcome)
    }

    fn encode(&self, _: &Payload, _: &Event, verdict: &Verdict) -> Answer {
        adapter::encode(verdict)
    }
}

fn outcome(call: &Call, response: &Object) -> Outcome {
    let outcome = adapter::plain_outcome(response);
    let lines = response
        .get("lines")
        .map(|(first, last, total)| results::page(first, last, Some(total)));
    match call.action {
        Action::Read { .. } if lines.is_some() => Outcome {
            lines,
            truncated: false,
            ..outcome
        },
        _ => Outcome {
            truncated: response.flag("truncated"),
            ..outcome
        },
    }
}
