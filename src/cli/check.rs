//! `toolrail check`: a command's effects and verdict, without running it.
//!
//! The command goes through the same engine as a hook's call. It meets an empty state, so the rules
//! that need a session's history have nothing to say, and nothing is stored. With `--staged` or
//! `--since` it checks a diff instead, which is the job of `check_diff.rs`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::check_diff::{self, Range};
use super::setup::Setup;
use super::{describe, output};
use crate::engine::Judgement;
use crate::hosts;
use crate::model::{Decision, Effect, Event};
use crate::policy;
use crate::state::State;
use crate::util::Time;
use crate::workspace::Workspace;

/// The exit code for a command that would be refused, as a hook's is.
const REFUSED: u8 = 2;

#[derive(clap::Args)]
#[command(
    after_help = "Exits 2 if the command would be refused, 1 if a diff has findings that fail it, else 0.\n\nExamples:\n  toolrail check 'git reset --hard'\n  toolrail check --staged\n  toolrail check --since origin/main"
)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub struct Args {
    /// The command, in quotes
    #[arg(group = "subject", num_args = 1..)]
    command: Vec<String>,
    /// Read the command as PowerShell
    #[arg(long, requires = "command")]
    powershell: bool,
    /// Apply the rules about files and content to what is staged
    #[arg(long, group = "subject")]
    staged: bool,
    /// Apply them to all changes of tracked files that this revision lacks
    #[arg(long, group = "subject", value_name = "REV")]
    since: Option<String>,
    /// Try this policy in place of the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let policy = setup.with_sources(args.policy.clone(), None, policy::load);
    if args.staged {
        return check_diff::run(&setup.workspace, &policy?, &Range::Staged, args.json);
    }
    if let Some(revision) = &args.since {
        return check_diff::run(
            &setup.workspace,
            &policy?,
            &Range::Since(revision),
            args.json,
        );
    }
    let tool = if args.powershell {
        "PowerShell"
    } else {
        "Bash"
    };
    let event = event_of_tool(tool, &args.command.join(" "), std::env::current_dir()?)?;
    let judgement = setup
        .engine(&policy, Some(&State::scratch()?), Time::now())
        .judge(&event);
    if args.json {
        print_json(&setup.workspace, &judgement)?;
    } else {
        print_text(&setup.workspace, &judgement)?;
    }
    if judgement.verdict.decision != Decision::Pass {
        return Ok(ExitCode::from(REFUSED));
    }
    Ok(ExitCode::SUCCESS)
}

/// The event that the default host would send before it runs `command` in `cwd`.
pub fn shell_event(command: &str, cwd: PathBuf) -> Result<Event> {
    event_of_tool("Bash", command, cwd)
}

fn event_of_tool(tool: &str, command: &str, cwd: PathBuf) -> Result<Event> {
    let payload = json!({"tool_name": tool, "tool_input": {"command": command}}).to_string();
    Ok(Event {
        cwd: Some(cwd),
        ..hosts::decode(&payload, None, None, &|_| None)?.event
    })
}

fn print_json(workspace: &Workspace, judgement: &Judgement) -> Result<()> {
    let verdict = &judgement.verdict;
    let first_message = verdict.messages.first();
    let effects = judgement.effects.list.iter();
    let effects: Vec<Value> = effects
        .map(|effect| effect_json(workspace, effect))
        .collect();
    output::json(&json!({
        "verdict": verdict.label(),
        "rule": first_message.map(|message| &message.rule),
        "message": first_message.map(|_| verdict.text()),
        "snapshot": judgement.snapshot,
        "effects": effects,
    }))
}

fn effect_json(workspace: &Workspace, effect: &Effect) -> Value {
    let description = describe::effect(workspace, &effect.kind);
    json!({
        "effect": description.verb,
        "detail": description.object,
        "certain": effect.certain,
    })
}

fn print_text(workspace: &Workspace, judgement: &Judgement) -> Result<()> {
    let effects = judgement.effects.list.iter();
    let rows = effects.map(|effect| effect_row(workspace, effect));
    output::table(["EFFECT", "ON"], rows)?;

    let verdict = &judgement.verdict;
    let mut lines = vec![
        verdict.text(),
        verdict.warnings.join("\n"),
        describe::remark(judgement),
    ];
    lines.retain(|line| !line.is_empty());
    let label = output::paint(verdict.label());
    output::line(format!("\n{label}  {}", lines.join("\n")).trim_end())
}

/// An effect that depends on a condition is marked with a question mark.
fn effect_row(workspace: &Workspace, effect: &Effect) -> [String; 2] {
    let description = describe::effect(workspace, &effect.kind);
    let mark = if effect.certain { "" } else { "?" };
    [format!("{}{mark}", description.verb), description.object]
}
