//! Effects and verdicts in words, for a person.
//!
//! `check` shows these, and so do `replay` and a hook that is run by hand.

use std::path::PathBuf;

use crate::engine::Judgement;
use crate::model::{
    Credentials, EffectKind, Event, EventKind, GitAction, Hazard, Lines, Read, Target, View,
    WriteKind,
};
use crate::util::text;
use crate::workspace::Workspace;

// How many characters are spent on a tool's name, on a list of files, and on a list of effects.
const TOOL_CHARS: usize = 60;
const FILES_CHARS: usize = 120;
const EFFECTS_CHARS: usize = 200;

/// An effect in two parts, such as "delete" and "src/a.py".
pub struct Description {
    pub verb: &'static str,
    pub object: String,
}

/// What an event was, and what came of it: "it would delete a.py; a snapshot is taken first".
pub fn reason(workspace: &Workspace, event: &Event, judgement: &Judgement) -> String {
    let effects: Vec<String> = judgement
        .effects
        .kinds()
        .map(|kind| effect(workspace, kind))
        .map(|Description { verb, object }| format!("{verb} {object}"))
        .collect();
    let subject = match &event.kind {
        EventKind::Before(call) if effects.is_empty() => {
            let tool = text::excerpt(&call.tool, TOOL_CHARS);
            format!("{tool} has no effect that a rule guards")
        }
        EventKind::Before(_) => format!("it would {}", text::list(&effects, EFFECTS_CHARS)),
        EventKind::After(call, _) => {
            let tool = text::excerpt(&call.tool, TOOL_CHARS);
            format!("the result of {tool} is recorded")
        }
        EventKind::Stop { .. } => "the agent may stop".into(),
        EventKind::Unknown => "the event is not one that toolrail knows".into(),
        _ => "the event is recorded".into(),
    };
    format!("{subject}; {}", remark(judgement))
        .trim_end_matches([';', ' '])
        .to_owned()
}

/// What the verdict's own messages do not say. It is empty if there is nothing to add.
pub fn remark(judgement: &Judgement) -> String {
    if let Some((lift, verdict)) = &judgement.lifted {
        return format!("lifted by {}: {}", lift.name(), verdict.text());
    }
    if judgement.snapshot {
        return "a snapshot is taken first".into();
    }
    if judgement.verdict.messages.is_empty() {
        return "no rule objects".into();
    }
    String::new()
}

/// One effect in words.
pub fn effect(workspace: &Workspace, kind: &EffectKind) -> Description {
    Description {
        verb: verb(kind),
        object: object(workspace, kind),
    }
}

fn verb(kind: &EffectKind) -> &'static str {
    match kind {
        EffectKind::Run(run) if run.remote => "run elsewhere",
        EffectKind::Run(_) => "run",
        EffectKind::Read(Read { view, .. }) | EffectKind::Credentials(Credentials { view, .. }) => {
            match view {
                View::Shown | View::Encoded => "show",
                View::Matches => "search",
                View::Hidden => "read",
                View::Uploaded => "upload",
            }
        }
        EffectKind::Write(write) => match write.kind {
            WriteKind::Create | WriteKind::MakeDirectory => "create",
            WriteKind::Append => "append to",
            WriteKind::Change { .. } => "change",
            WriteKind::Replace => "write",
        },
        EffectKind::Delete { .. } => "delete",
        EffectKind::Move { .. } => "move",
        EffectKind::Copy { .. } => "copy",
        EffectKind::Permissions { .. } => "set permissions",
        EffectKind::RemoteWrite(_) => "change elsewhere",
        EffectKind::Git(git) => git_verb(&git.action),
        EffectKind::Reach { .. } => "reach",
        EffectKind::Variable(_) => "expand",
        EffectKind::Sql(_) => "execute",
        EffectKind::Delegate => "delegate",
        EffectKind::Hazard(_) => "hazard",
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
        GitAction::Abort(_) => "abort",
        GitAction::NarrowCheckout { .. } => "narrow the checkout",
        GitAction::ExpireReflog => "empty the reflog",
        GitAction::Prune => "prune unreachable commits",
        GitAction::Push { .. } => "push",
    }
}

fn object(workspace: &Workspace, kind: &EffectKind) -> String {
    match kind {
        EffectKind::Run(run) => run.line(),
        EffectKind::Read(read) => files(workspace, &read.target) + &line_range(read.lines),
        EffectKind::Credentials(credentials) => credentials.what.into(),
        EffectKind::Write(write) => files(workspace, &write.target),
        EffectKind::Delete { target, .. } | EffectKind::Permissions { target, .. } => {
            files(workspace, target)
        }
        EffectKind::Move { from, to } | EffectKind::Copy { from, to } => {
            format!("{} to {}", workspace.show(from), workspace.show(to))
        }
        EffectKind::RemoteWrite(path) => path.clone(),
        EffectKind::Git(git) => format!("in {}", workspace.show(&git.dir)),
        EffectKind::Reach { host, .. } => host.as_deref().unwrap_or("an unknown host").into(),
        EffectKind::Variable(Some(name)) => format!("${name}"),
        EffectKind::Variable(None) => "every variable".into(),
        EffectKind::Sql(statements) => statements.as_deref().unwrap_or("unknown SQL").into(),
        EffectKind::Delegate => "to a subagent".into(),
        EffectKind::Hazard(Hazard::Ruin(what) | Hazard::Irreversible(what)) => what.to_string(),
        EffectKind::Hazard(Hazard::DeclaredIrreversible(command)) => {
            format!("run `{command}`, which cannot be undone")
        }
        EffectKind::Hazard(Hazard::Publish(shipment)) => shipment.describe().into(),
        EffectKind::Hazard(Hazard::DeclaredPublish(command)) => {
            format!("run `{command}`, which publishes")
        }
        EffectKind::Hazard(Hazard::EndlessLoop) => "loop for ever".into(),
        EffectKind::Hazard(Hazard::RemoteScript) => "run a downloaded script".into(),
    }
}

fn files(workspace: &Workspace, target: &Target) -> String {
    match target {
        Target::Unknown { written, .. } => format!("{written} (unknown)"),
        Target::Remote(path) => format!("{} (elsewhere)", path.display()),
        _ => list_paths(workspace, &workspace.members(target)),
    }
}

fn list_paths(workspace: &Workspace, paths: &[PathBuf]) -> String {
    if paths.is_empty() {
        return "nothing".into();
    }
    let names: Vec<String> = paths.iter().map(|path| workspace.show(path)).collect();
    text::list(&names, FILES_CHARS)
}

/// What follows the names of the files, if only a known part of them is read.
fn line_range(lines: Lines) -> String {
    match lines {
        Lines::Range { first, last } => match last {
            Some(last) => format!(", lines {first} to {last}"),
            None => format!(", from line {first}"),
        },
        Lines::Last(count) => format!(", last {}", text::count(count, "line")),
        Lines::All | Lines::Some => String::new(),
    }
}
