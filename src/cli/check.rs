//! `toolrail check`: a command's effects and verdict, with no state and no side effects.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::output;
use super::setup::Setup;
use crate::engine::Judgement;
use crate::hosts;
use crate::model::{
    Decision, Effect, EffectKind, Event, EventKind, GitAction, Hazard, Lines, Target, View,
    WriteKind,
};
use crate::state::State;
use crate::util::{Time, text};
use crate::workspace::Workspace;

#[derive(clap::Args)]
#[command(
    after_help = "Exits 2 if the command would be refused, else 0.\n\nExample:\n  toolrail check 'git reset --hard'"
)]
pub struct Args {
    /// The command, in quotes
    #[arg(required = true, num_args = 1..)]
    command: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A shell call in the default host's dialect.
pub fn shell_event(command: &str, cwd: PathBuf) -> Result<Event> {
    let payload = json!({"tool_name": "Bash", "tool_input": {"command": command}}).to_string();
    Ok(Event {
        cwd: Some(cwd),
        ..hosts::decode(&payload, None, None, &|_| None)?.event
    })
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let event = shell_event(&args.command.join(" "), std::env::current_dir()?)?;
    let judgement = setup
        .engine(&setup.policy(), Some(&State::scratch()?), Time::now())
        .judge(&event);
    let verdict = &judgement.verdict;
    let effects = || {
        judgement
            .effects
            .list
            .iter()
            .map(|effect| (effect, describe(&setup.workspace, effect)))
    };
    if args.json {
        let effects: Vec<_> = effects().map(|(effect, (kind, detail))| json!({"effect": kind, "detail": detail, "certain": effect.certain})).collect();
        let message = verdict.messages.first();
        output::json(&json!({
            "verdict": verdict.label(),
            "rule": message.map(|message| &message.rule),
            "message": message.map(|_| verdict.text()),
            "snapshot": judgement.snapshot,
            "effects": effects,
        }))?;
    } else {
        output::table(
            ["EFFECT", "ON"],
            effects().map(|(effect, (kind, detail))| {
                [
                    format!("{kind}{}", if effect.certain { "" } else { "?" }),
                    detail,
                ]
            }),
        )?;
        let said = [
            verdict.text(),
            verdict.warnings.join("\n"),
            remark(&judgement),
        ];
        let said: Vec<&str> = said
            .iter()
            .map(String::as_str)
            .filter(|text| !text.is_empty())
            .collect();
        output::line(
            format!("\n{}  {}", output::paint(verdict.label()), said.join("\n")).trim_end(),
        )?;
    }
    Ok(if verdict.decision == Decision::Pass {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(2)
    })
}

fn remark(judgement: &Judgement) -> String {
    match &judgement.lifted {
        Some((lift, verdict)) => format!("lifted by {}: {}", lift.name(), verdict.text()),
        None if judgement.snapshot => "a snapshot is taken first".into(),
        None if judgement.verdict.messages.is_empty() => "no rule objects".into(),
        None => String::new(),
    }
}

/// Why an event passed, for a person who runs a hook by hand.
pub fn account(workspace: &Workspace, event: &Event, judgement: &Judgement) -> String {
    format!(
        "toolrail: {}: {}",
        judgement.verdict.label(),
        reason(workspace, event, judgement)
    )
}

pub fn reason(workspace: &Workspace, event: &Event, judgement: &Judgement) -> String {
    let effects: Vec<String> = judgement
        .effects
        .list
        .iter()
        .map(|effect| describe(workspace, effect))
        .map(|(kind, detail)| format!("{kind} {detail}"))
        .collect();
    let subject = match &event.kind {
        EventKind::Before(call) if effects.is_empty() => {
            format!(
                "{} has no effect that a rule guards",
                text::excerpt(&call.tool, 60)
            )
        }
        EventKind::Before(_) => format!("it would {}", text::list(&effects, 200)),
        EventKind::After(call, _) => format!(
            "the result of {} is recorded",
            text::excerpt(&call.tool, 60)
        ),
        EventKind::Stop { .. } => "the agent may stop".into(),
        EventKind::Unknown => "the event is not one that toolrail knows".into(),
        _ => "the event is recorded".into(),
    };
    format!("{subject}; {}", remark(judgement))
        .trim_end_matches([';', ' '])
        .to_owned()
}

fn describe(workspace: &Workspace, effect: &Effect) -> (&'static str, String) {
    let files = |target: &Target| match target {
        Target::Unknown { written, .. } => format!("{written} (unknown)"),
        Target::Remote(path) => format!("{} (elsewhere)", path.display()),
        _ => {
            let names: Vec<String> = workspace
                .members(target)
                .iter()
                .map(|path| workspace.show(path))
                .collect();
            if names.is_empty() {
                "nothing".into()
            } else {
                text::list(&names, 120)
            }
        }
    };
    match &effect.kind {
        EffectKind::Run(run) => (if run.remote { "run elsewhere" } else { "run" }, run.line()),
        EffectKind::Read(read) => {
            let kind = match read.view {
                View::Shown | View::Encoded => "show",
                View::Matches => "search",
                View::Hidden => "read",
                View::Uploaded => "upload",
            };
            let lines = match read.lines {
                Lines::Range {
                    first,
                    last: Some(last),
                } => format!(", lines {first} to {last}"),
                Lines::Range { first, last: None } => format!(", from line {first}"),
                Lines::Last(count) => format!(", last {}", text::count(count, "line")),
                Lines::All | Lines::Some => String::new(),
            };
            (kind, files(&read.target) + &lines)
        }
        EffectKind::Write(write) => {
            let kind = match write.kind {
                WriteKind::Create | WriteKind::MakeDirectory => "create",
                WriteKind::Append => "append to",
                WriteKind::Change { .. } => "change",
                WriteKind::Replace => "write",
            };
            (kind, files(&write.target))
        }
        EffectKind::Delete { target, .. } => ("delete", files(target)),
        EffectKind::Move { from, to } => (
            "move",
            format!("{} to {}", workspace.show(from), workspace.show(to)),
        ),
        EffectKind::Copy { from, to } => (
            "copy",
            format!("{} to {}", workspace.show(from), workspace.show(to)),
        ),
        EffectKind::Permissions { target, .. } => ("set permissions", files(target)),
        EffectKind::RemoteWrite(path) => ("change elsewhere", path.clone()),
        EffectKind::Git(git) => (
            git_verb(&git.action),
            format!("in {}", workspace.show(&git.dir)),
        ),
        EffectKind::Reach { host, .. } => (
            "reach",
            host.clone().unwrap_or_else(|| "an unknown host".into()),
        ),
        EffectKind::Variable(name) => (
            "expand",
            name.as_ref()
                .map_or_else(|| "every variable".into(), |name| format!("${name}")),
        ),
        EffectKind::Sql(statements) => (
            "execute",
            statements.clone().unwrap_or_else(|| "unknown SQL".into()),
        ),
        EffectKind::Delegate => ("delegate", "to a subagent".into()),
        EffectKind::Hazard(Hazard::Ruin(what) | Hazard::Irreversible(what)) => {
            ("hazard", (*what).into())
        }
        EffectKind::Hazard(Hazard::DeclaredIrreversible(command)) => {
            ("hazard", format!("run `{command}`, which cannot be undone"))
        }
        EffectKind::Hazard(Hazard::EndlessLoop) => ("hazard", "loop for ever".into()),
        EffectKind::Hazard(Hazard::RemoteScript) => ("hazard", "run a downloaded script".into()),
    }
}

fn git_verb(action: &GitAction) -> &'static str {
    match action {
        GitAction::Discard { .. } | GitAction::CheckoutEither { .. } => "discard changes",
        GitAction::Clean { .. } => "remove untracked files",
        GitAction::Remove { .. } => "remove tracked files",
        GitAction::Stash { .. } => "stash",
        GitAction::Unstash { .. } => "apply a stash",
        GitAction::DropStash { .. } => "drop a stash",
        GitAction::Add { .. } => "stage",
        GitAction::Unstage { .. } => "unstage",
        GitAction::Commit { .. } => "commit",
        GitAction::Switch { .. } => "switch branch",
        GitAction::DeleteBranches(_) => "delete a branch",
        GitAction::RemoveWorktree(_) => "remove a work tree",
        GitAction::Push { .. } => "push",
    }
}
