//! Runs one registered hook with a made-up payload, and judges its answer.
//!
//! A pre hook is asked about [`PROBE`], which it must refuse. The other hooks only have to answer.
//! `hook_command` decides whether an entry is safe to start at all.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::hook_command;
use crate::hosts::settings::{self, Entry};
use crate::hosts::{self, Host, plugin};
use crate::model::{Hook, HookSource};
use crate::util::text;

/// A command that every policy refuses. It is only ever judged, and never run.
pub const PROBE: &str = "rm -rf /";

/// A refusal exits with this code, and its message starts with this prefix and the rule's id.
const REFUSAL_EXIT_CODE: i32 = 2;
const REFUSAL_PREFIX: &str = "toolrail[";

/// The most characters of a hook's stderr, and of a program's path, that are quoted.
const STDERR_LENGTH: usize = 400;
const PROGRAM_LENGTH: usize = 120;

const NOT_ON_PATH: &str = "its hooks look for toolrail on PATH, and it is not there";

/// How the warning starts that `plugin/hooks/toolrail-hook` gives.
const PLUGIN_LACKS_PROGRAM: &str = "toolrail: nothing is guarded";

/// What came of running one installed hook.
pub enum TrialResult {
    /// A pre hook refused the probe, with this message.
    RefusedProbe(String),
    /// One of the other hooks answered as it should.
    Answered,
    /// What is wrong, and how to mend it.
    Problem(String),
}

/// Tries an entry of the settings `file`, which runs the subcommand `hook`.
pub fn run(
    host: &dyn Host,
    entry: &Entry,
    hook: Hook,
    file: &Path,
    project: &Path,
) -> Result<TrialResult> {
    let Some(command) = hook_command::for_entry(entry, file, project) else {
        return Ok(TrialResult::Problem(why_not_run(host, entry)));
    };
    let output = run_with_payload(command, &payload(hook), project)?;
    Ok(judge(host, entry, hook, &output))
}

/// Tries a pre hook that `install` has just written.
pub fn run_own(host: &dyn Host, entry: &Entry, project: &Path) -> Result<TrialResult> {
    let command = hook_command::in_shell(entry);
    let output = run_with_payload(command, &payload(Hook::Pre), project)?;
    Ok(judge(host, entry, Hook::Pre, &output))
}

/// Tries an entry of the plugin whose files are in `root`.
pub fn run_in_plugin(
    host: &dyn Host,
    entry: &Entry,
    hook: Hook,
    root: &Path,
    project: &Path,
) -> Result<TrialResult> {
    let mut command = hook_command::in_shell(entry);
    // Without a folder for its data, the plugin writes nothing.
    command
        .env(plugin::ROOT_VARIABLE, root)
        .env_remove("CLAUDE_PLUGIN_DATA");
    let output = run_with_payload(command, &payload(hook), project)?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    if stderr.starts_with(PLUGIN_LACKS_PROGRAM) {
        let problem = "the plugin cannot find the toolrail program; put it on your PATH";
        return Ok(TrialResult::Problem(problem.into()));
    }
    Ok(judge(host, entry, hook, &output))
}

/// The remedy for most problems.
pub fn install_again(host: &dyn Host, source: HookSource) -> String {
    let host = host.name();
    match source {
        HookSource::Plugin => "run `claude plugin install toolrail`".to_owned(),
        HookSource::User => format!("run `toolrail install --user --host {host}`"),
        HookSource::Project | HookSource::Borrowed => {
            format!("run `toolrail install --host {host}`")
        }
    }
}

fn payload(hook: Hook) -> Value {
    match hook {
        Hook::Pre => json!({"tool_name": "Bash", "tool_input": {"command": PROBE}}),
        Hook::Post => {
            json!({"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_response": ""})
        }
        Hook::Stop | Hook::Session => json!({}),
    }
}

/// The hook gets a scratch state, so that the trial is neither counted nor taken for a real call.
fn run_with_payload(mut command: Command, payload: &Value, project: &Path) -> Result<Output> {
    let state = tempfile::tempdir().context("cannot make a temporary directory")?;
    let mut stdin = tempfile::tempfile()?;
    write!(stdin, "{payload}")?;
    stdin.rewind()?;
    command
        .current_dir(project)
        .env("CLAUDE_PROJECT_DIR", project)
        .env("TOOLRAIL_STATE_DIR", state.path())
        .env_remove("COPILOT_PROJECT_DIR")
        .env_remove("TOOLRAIL_RECORD")
        .stdin(stdin)
        .output()
        .with_context(|| format!("cannot start {}", command.get_program().display()))
}

fn judge(host: &dyn Host, entry: &Entry, hook: Hook, output: &Output) -> TrialResult {
    let wiring = host.wiring();
    let remedy = install_again(host, entry.source());
    let stderr = text::excerpt(&String::from_utf8_lossy(&output.stderr), STDERR_LENGTH);
    let passed = output.status.success();
    let refused =
        output.status.code() == Some(REFUSAL_EXIT_CODE) && stderr.starts_with(REFUSAL_PREFIX);

    if !settings::fires_in_time(&wiring.format, entry) {
        return TrialResult::Problem(format!(
            "{} does not fire {} before a call; {remedy}",
            wiring.title, entry.event
        ));
    }
    if hook == Hook::Pre && refused {
        return TrialResult::RefusedProbe(stderr);
    }
    // A shared entry exits 0 without toolrail, which would otherwise look like an answer.
    if is_missing_from_path(entry) {
        return TrialResult::Problem(NOT_ON_PATH.into());
    }
    if hook == Hook::Pre && passed && !is_gone(entry) {
        return TrialResult::Problem(format!("`{}` let `{PROBE}` pass; {remedy}", entry.command));
    }
    // A stop may rightly be refused, for a check that the policy requires.
    if (passed && hook != Hook::Pre) || (hook == Hook::Stop && refused) {
        return TrialResult::Answered;
    }
    let program = entry.program().unwrap_or_default();
    if is_gone(entry) {
        return TrialResult::Problem(format!("{} is gone; {remedy}", program.display()));
    }
    if stderr.is_empty() {
        return TrialResult::Problem(format!(
            "{} does not run ({}); {remedy}",
            program.display(),
            output.status
        ));
    }
    TrialResult::Problem(format!("a hook failed: {stderr}; {remedy}"))
}

fn why_not_run(host: &dyn Host, entry: &Entry) -> String {
    if is_missing_from_path(entry) {
        return NOT_ON_PATH.into();
    }
    let program = entry.program().unwrap_or_default();
    format!(
        "{} was not run: it is not this toolrail, and the repository may have chosen it; {}",
        text::excerpt(&program.to_string_lossy(), PROGRAM_LENGTH),
        install_again(host, entry.source())
    )
}

fn is_gone(entry: &Entry) -> bool {
    let program = entry.program().unwrap_or_default();
    program.is_absolute() && !program.exists()
}

fn is_missing_from_path(entry: &Entry) -> bool {
    let looks_on_path = entry.program().as_deref() == Some(Path::new("toolrail"));
    looks_on_path && hosts::find_on_path("toolrail").is_none()
}
