//! `toolrail doctor`: run each registered hook as its host would, and say what stands in the way.

use std::fmt::Display;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Output};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;

use super::place::{Hosts, Place};
use super::setup::{self, Setup};
use super::{hook_command, output, personal_files, policy_notices};
use crate::hosts::settings::Entry;
use crate::hosts::{self, Host};
use crate::model::Hook;
use crate::policy::Mode;
use crate::state::{HostActivity, Memory};
use crate::util::text;
use crate::workspace::trust;

/// Only ever judged, never run.
const PROBE: &str = "rm -rf /";

const NOT_ON_PATH: &str = "its hooks look for toolrail on PATH, and it is not there";

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolrail doctor\n  toolrail doctor --host codex --json")]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    host: &'static str,
    #[serde(skip)]
    title: &'static str,
    files: Vec<String>,
    /// The project is wired for this host, but not the linked work tree that we are in.
    #[serde(skip)]
    is_unguarded_worktree: bool,
    /// How many hooks ran and answered as they should.
    working: usize,
    refusal: Option<String>,
    last_called: Option<String>,
    notes: Vec<String>,
    problems: Vec<String>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let place = Place::of(&setup);
    let mut reports: Vec<Report> = args
        .hosts
        .chosen()
        .into_iter()
        .map(|host| examine(host, &place))
        .collect::<Result<_>>()?;
    reports.retain(|report| {
        args.hosts.are_named() || !report.files.is_empty() || report.is_unguarded_worktree
    });
    let (mut notes, mut problems) = examine_project(&setup, &mut reports);
    let within_reach = personal_files::diagnose(&setup.workspace, &args.hosts.chosen());
    notes.extend(within_reach.notes);
    problems.extend(within_reach.problems);
    let healthy = problems.is_empty() && reports.iter().all(|report| report.problems.is_empty());
    if args.json {
        let project = place.project.to_string_lossy();
        output::json(
            &json!({"project": project, "healthy": healthy, "notes": notes, "problems": problems, "hosts": reports}),
        )?;
    } else {
        output::line(format_args!("Project: {}", place.project.display()))?;
        print_lines("note", &notes)?;
        print_lines("problem", &problems)?;
        reports.iter().try_for_each(print)?;
    }
    Ok(if healthy {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn print(report: &Report) -> Result<()> {
    let files = if report.files.is_empty() {
        "not wired".into()
    } else {
        report.files.join(", ")
    };
    output::line(format_args!("\n{}: {files}", output::bold(report.title)))?;
    let good = [
        (report.working > 0).then(|| format!("{} ran", text::count(report.working, "hook"))),
        report
            .refusal
            .as_ref()
            .map(|message| format!("`{PROBE}` is refused: {message}")),
        report
            .last_called
            .as_ref()
            .map(|time| format!("it last called toolrail at {time}")),
    ];
    print_lines("ok", good.iter().flatten())?;
    print_lines(
        "note",
        report
            .last_called
            .is_none()
            .then_some("it has not called toolrail in this project yet"),
    )?;
    print_lines("note", &report.notes)?;
    print_lines("problem", &report.problems)
}

fn print_lines(label: &str, lines: impl IntoIterator<Item = impl Display>) -> Result<()> {
    lines
        .into_iter()
        .try_for_each(|line| output::line(format_args!("  {label:9}{line}")))
}

/// Notes and problems that concern every host. Also fills in when each one last called.
fn examine_project(setup: &Setup, reports: &mut [Report]) -> (Vec<String>, Vec<String>) {
    let (mut notes, mut problems) = (Vec::new(), Vec::new());
    if reports.is_empty() {
        problems.push("no host is wired here; run `toolrail install`".into());
    }
    match setup.policy() {
        Ok(policy) if policy.mode == Mode::Observe => {
            notes.push("mode is \"observe\", so refusals are only logged".into())
        }
        Ok(_) => {}
        Err(error) => problems.push(format!("the policy is broken: {error}")),
    }
    notes.extend(policy_notices::lowered(setup, None));
    notes.extend(policy_notices::unread(&setup.workspace));
    if setup::variable("TOOLRAIL_SKIP").is_some() {
        notes.push("TOOLRAIL_SKIP is set, and a host started from this shell inherits it".into());
    }
    problems.extend(setup.location.refusal.clone());
    match setup.existing_state() {
        Ok(Some(state)) => {
            for report in reports {
                let activity: Option<HostActivity> = Memory::of_project(&state).get(report.host);
                report.last_called = activity.map(|activity| output::time(activity.last_call));
            }
        }
        Ok(None) => {}
        Err(error) => problems.push(format!("{error:#}")),
    }
    (notes, problems)
}

fn examine(host: &dyn Host, place: &Place) -> Result<Report> {
    let (wiring, site) = (host.wiring(), place.site());
    let mut report = Report {
        host: host.capabilities().name,
        title: wiring.title,
        ..Report::default()
    };
    let mut wired: Vec<Hook> = Vec::new();
    for file in wiring.files() {
        let Some(path) = site.locate(wiring, file) else {
            continue;
        };
        if let Err(link) = trust::check_links(site.project, &path) {
            report.files.push(place.show(&path));
            report.problems.push(link.to_string());
            continue;
        }
        let text = site.read(wiring, file);
        let entries: Vec<Entry> = hosts::entries(&text)
            .into_iter()
            .filter(|entry| entry.hook().is_some())
            .collect();
        let fault = wiring
            .format
            .fault_in(&text)
            .filter(|_| !entries.is_empty() || text.contains("pre-tool-use"));
        if entries.is_empty() && fault.is_none() {
            continue;
        }
        report.files.push(place.show(&path));
        report.problems.extend(
            fault.map(|fault| format!("the host cannot read {}: {fault}", place.show(&path))),
        );
        report
            .problems
            .extend(host.obstacles(&site, &path, &entries));
        for entry in &entries {
            wired.extend(entry.hook());
            try_entry(host, entry, &path, &place.project, &mut report)?;
        }
    }
    for worktree in place.unguarded_worktrees(host) {
        if worktree.path == place.project {
            report.problems.push(worktree.message);
            report.is_unguarded_worktree = true;
        } else {
            report.notes.push(worktree.message);
        }
    }
    let missing: Vec<&str> = Hook::ALL
        .into_iter()
        .filter(|hook| !wired.contains(hook))
        .map(Hook::subcommand)
        .collect();
    let remedy = format!("run `toolrail install --host {}`", report.host);
    if !wired.contains(&Hook::Pre) {
        report
            .problems
            .push(format!("nothing runs before a tool call; {remedy}"));
    } else if !missing.is_empty() {
        report.notes.push(format!(
            "some rules stand down without {}; {remedy}",
            text::list(&missing, 80)
        ));
    }
    Ok(report)
}

fn try_entry(
    host: &dyn Host,
    entry: &Entry,
    file: &Path,
    project: &Path,
    report: &mut Report,
) -> Result<()> {
    let Some(hook) = entry.hook() else {
        return Ok(());
    };
    if let Some(matcher) = entry
        .matcher
        .as_ref()
        .filter(|matcher| !matches!(matcher.as_str(), "" | "*" | ".*"))
    {
        report.notes.push(format!(
            "{} runs only for tools that match `{matcher}`",
            entry.event
        ));
    }
    let Some(command) = hook_command::for_entry(entry, file, project) else {
        let problem = why_not_run(entry, report.host);
        if !report.problems.contains(&problem) {
            report.problems.push(problem);
        }
        return Ok(());
    };
    let output = run_hook(command, hook, project)?;
    let stderr = text::excerpt(&String::from_utf8_lossy(&output.stderr), 400);
    let remedy = format!("run `toolrail install --host {}`", host.capabilities().name);
    let problem = match (hook, output.status.code()) {
        _ if !host.wiring().format.fires(entry) => {
            format!(
                "{} does not fire {} before a call; {remedy}",
                report.title, entry.event
            )
        }
        (Hook::Pre, Some(2)) if stderr.starts_with("toolrail[") => {
            report.refusal = Some(stderr);
            report.working += 1;
            return Ok(());
        }
        _ if is_missing_from_path(entry) => NOT_ON_PATH.into(),
        (Hook::Pre, Some(0)) => format!("`{}` let `{PROBE}` pass; {remedy}", entry.command),
        // A stop may rightly be refused, for a check that the policy requires.
        (_, Some(0)) | (Hook::Stop, Some(2))
            if output.status.success() || stderr.starts_with("toolrail[") =>
        {
            report.working += 1;
            return Ok(());
        }
        _ if stderr.is_empty() => format!(
            "{} does not run ({}); {remedy}",
            entry.program().unwrap_or_default().display(),
            output.status
        ),
        _ => format!("a hook failed: {stderr}; {remedy}"),
    };
    if !report.problems.contains(&problem) {
        report.problems.push(problem);
    }
    Ok(())
}

fn is_missing_from_path(entry: &Entry) -> bool {
    entry
        .program()
        .is_some_and(|it| it == Path::new("toolrail"))
        && hosts::wiring::on_path("toolrail").is_none()
}

fn why_not_run(entry: &Entry, host: &str) -> String {
    if is_missing_from_path(entry) {
        return NOT_ON_PATH.into();
    }
    let program = entry.program().unwrap_or_default();
    format!(
        "{} was not run: it is not this toolrail, and the repository may have chosen it; run `toolrail install --host {host}`",
        text::excerpt(&program.to_string_lossy(), 120)
    )
}

/// The state is a scratch one, so that the trial is neither counted nor taken for the host's call.
fn run_hook(mut command: Command, hook: Hook, project: &Path) -> Result<Output> {
    let payload = match hook {
        Hook::Pre => json!({"tool_name": "Bash", "tool_input": {"command": PROBE}}),
        Hook::Post => {
            json!({"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_response": ""})
        }
        Hook::Stop | Hook::Session => json!({}),
    };
    let state = tempfile::tempdir().context("cannot make a temporary directory")?;
    let mut stdin = tempfile::tempfile()?;
    write!(stdin, "{payload}")?;
    stdin.rewind()?;
    command
        .current_dir(project)
        .env("CLAUDE_PROJECT_DIR", project)
        .env("TOOLRAIL_STATE_DIR", state.path())
        .env_remove("TOOLRAIL_RECORD")
        .stdin(stdin)
        .output()
        .with_context(|| format!("cannot start {}", command.get_program().display()))
}
