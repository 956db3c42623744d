use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::authorship::Authorship;
use crate::analysis::destruction::{is_precious, may_destroy};
use crate::analysis::loss::{Kept, Loss, VcsStatus};
use crate::analysis::{Context, edits, guard_files, secret_files};
use crate::changes::Snapshots;
use crate::model::EffectKind;
use crate::state::{Record, Scope};
use crate::util::text::{self};
use crate::workspace::Keep;

pub static RULE: Rule = Rule {
    id: "unsaved-work",
    summary: "Refuses to destroy the user's unsaved work, and takes a snapshot before the rest.",
    explanation: "Each deleting, replacing or discarding effect is resolved to real files, and git is asked about \
        them. Committed content, build output, caches and temporary directories pass. What the session's agents made, \
        other ignored files and the files of a project without git pass after a snapshot, which `toolrail undo` \
        restores; if the user's ignored files are too large for one, it asks. The user's modified, staged, untracked \
        or stashed work, ignored secrets and databases, and history are denied, even after the agent has edited, moved \
        or stashed them, or committed them and would now reset the commit away. \
        If the agent repeats the same call, a snapshot is taken and the user is asked. Replacing a \
        file that the agent has read in full passes after a snapshot.\n\n\
        Whose a file is follows from its times and those of the agents' calls, which is a best guess: a script that \
        rewrites one of the user's tracked files makes it look like the agent's, and only the snapshot protects it. \
        The same goes for a backup that the agent made. What scripts and unknown programs delete is not seen, and \
        other commits that a reset or `branch -f` leaves behind are left to git's reflog.",
    fires: &[
        "git reset --hard",
        "rm -rf src",
        "find . -name '*.md' -delete",
        "cp README.md notes/ideas.md",
    ],
    passes: &[
        "rm -rf node_modules",
        "git restore README.md",
        "git stash && git reset --hard",
        "mv notes archive",
    ],
    check,
    ..Rule::DEFAULTS
};

/// This very call has been denied, so making it again is a decision.
#[derive(Serialize, Deserialize)]
struct Denied;

impl Record for Denied {
    const KIND: &'static str = "denied-loss";
    const SCOPE: Scope = Scope::Agent;
}

fn check(cx: &Context) -> Option<Finding> {
    if cx.lacks_disk() && may_destroy(cx) {
        return Some(Finding::not_judged());
    }
    if !may_destroy(cx) {
        return None;
    }
    judge(cx, &Authorship::new(cx))
}

fn judge(cx: &Context, authorship: &Authorship) -> Option<Finding> {
    let losses = cx.losses();
    let mut at_stake: Vec<Loss> = losses
        .files
        .iter()
        .filter(|loss| loss.status != VcsStatus::Outside)
        .cloned()
        .collect();
    let is_guarded = |loss: &Loss| match loss.status {
        VcsStatus::Ignored => is_precious(cx, &loss.path),
        VcsStatus::Generated | VcsStatus::Unversioned => false,
        _ => true,
    };
    let is_informed =
        |loss: &Loss| loss.copied || loss.replaced && edits::knows_whole(cx, &loss.path);
    let mut users: Vec<Loss> = at_stake
        .iter()
        .filter(|loss| {
            is_guarded(loss) && !is_informed(loss) && authorship.is_users(&loss.path, loss.status)
        })
        .cloned()
        .collect();
    let rewound = losses
        .rewound
        .iter()
        .filter(|(parent, path)| authorship.was_committed(path, parent));
    let rewound = rewound.map(|(_, path)| Loss {
        path: path.clone(),
        status: VcsStatus::History,
        replaced: false,
        copied: false,
    });
    for hidden in hidden_by_a_move(cx, authorship, &at_stake)
        .into_iter()
        .chain(rewound)
    {
        at_stake.push(hidden.clone());
        users.push(hidden);
    }
    let commits: Vec<&Kept> = losses
        .commits
        .iter()
        .filter(|kept| authorship.are_users(&kept.commits))
        .collect();
    let mut keep = to_keep(&at_stake, &losses.commits, &users)?;
    keep.extend(losses.indexes.first().cloned().map(Keep::Staged));
    let finding = if users.is_empty() && commits.is_empty() {
        too_large(cx, authorship, &at_stake, &keep)
    } else {
        refusal(cx, &users, &commits, &keep)
    };
    Some(finding.with(Act::Snapshot(keep)))
}

/// The user's files that an agent has moved into a temporary directory or into build output.
fn hidden_by_a_move(cx: &Context, authorship: &Authorship, at_stake: &[Loss]) -> Vec<Loss> {
    let is_moved_back = |path: &PathBuf| {
        cx.effects().kinds().any(|kind| matches!(kind, EffectKind::Move { from, .. } | EffectKind::Copy { from, .. } if path.starts_with(from)))
    };
    let is_judged = |path: &PathBuf| {
        at_stake.iter().any(|loss| {
            loss.path == *path
                && matches!(
                    loss.status,
                    VcsStatus::Modified | VcsStatus::Untracked | VcsStatus::Unversioned
                )
        })
    };
    let moved = cx
        .losses()
        .doomed
        .iter()
        .take(200)
        .flat_map(|dir| authorship.moved_below(dir));
    let hidden = moved.filter(|path| !is_judged(path) && !is_moved_back(path));
    hidden
        .map(|path| Loss {
            path,
            status: VcsStatus::Ignored,
            replaced: false,
            copied: false,
        })
        .collect()
}

/// What to put in the snapshot. If all of it is too much, what matters least is left out.
fn to_keep(at_stake: &[Loss], commits: &[Kept], users: &[Loss]) -> Option<Vec<Keep>> {
    let commits = commits.iter().map(|kept| Keep::Commit {
        repository: kept.repository.clone(),
        name: kept.name.clone(),
        commit: kept.commits.tip.clone(),
    });
    let list = |losses: &[Loss], wanted: fn(VcsStatus) -> bool| -> Vec<Keep> {
        losses
            .iter()
            .filter(|loss| wanted(loss.status))
            .map(|loss| Keep::Path(loss.path.clone()))
            .chain(commits.clone())
            .collect()
    };
    let all = list(at_stake, |_| true);
    let fits = |keep: &Vec<Keep>| Snapshots::unpack(keep).is_ok();
    let keep = if fits(&all) {
        all
    } else {
        let without_output = list(at_stake, |standing| standing != VcsStatus::Generated);
        if users.is_empty() || fits(&without_output) {
            without_output
        } else {
            list(users, |_| true)
        }
    };
    (!keep.is_empty()).then_some(keep)
}

fn too_large(cx: &Context, authorship: &Authorship, at_stake: &[Loss], keep: &[Keep]) -> Finding {
    let Err(limit) = Snapshots::unpack(keep) else {
        return Finding::silent();
    };
    let is_theirs = |loss: &&Loss| {
        loss.status != VcsStatus::Generated && authorship.is_users(&loss.path, loss.status)
    };
    if !at_stake.iter().any(|loss| is_theirs(&loss)) {
        return Finding::silent();
    }
    Finding::ask(
        format!(
            "This would destroy {}, which git does not hold, and {limit}.",
            cx.show_all(at_stake.iter().filter(is_theirs).map(|loss| &loss.path))
        ),
        "let the user decide, or delete only what you know can be made again.",
    )
}

fn refusal(cx: &Context, files: &[Loss], commits: &[&Kept], keep: &[Keep]) -> Finding {
    let name = |kept: &&Kept| {
        if kept.name.starts_with("stash@{") {
            kept.name.clone()
        } else {
            format!("branch {}", kept.name)
        }
    };
    let names: Vec<String> = files
        .iter()
        .map(|loss| cx.show(&loss.path))
        .chain(commits.iter().map(name))
        .collect();
    let what = format!(
        "This would destroy the user's unsaved work: {}.",
        text::list(&names, 90)
    );
    let key = cx.fingerprint().to_string();
    if !cx.session().can_remember || cx.recall::<Denied>(&key).is_some() {
        let next = match Snapshots::unpack(keep) {
            Ok(_) => "the user decides. If it runs, `toolrail undo` brings the work back.",
            Err(_) => "the user decides. It is too large for a snapshot, so this cannot be undone.",
        };
        return Finding::ask(what, next).about(names);
    }
    let next = format!(
        "{} If the user asked for exactly this, repeat the same call and they will be asked.",
        advice(cx, files, commits)
    );
    Finding::deny(what, next)
        .about(names)
        .remember(key, &Denied)
}

fn advice(cx: &Context, files: &[Loss], commits: &[&Kept]) -> String {
    let here = cx.workspace().repository(cx.cwd()).map(|git| git.top);
    let can_stash = |loss: &Loss| {
        matches!(loss.status, VcsStatus::Modified | VcsStatus::Untracked)
            && cx.workspace().kind(&loss.path).is_some()
            && cx
                .workspace()
                .repository(&loss.path)
                .filter(|git| git.head_commit().is_some())
                .map(|git| git.top)
                .is_some_and(|top| Some(top) == here)
    };
    if !commits.is_empty() {
        return "leave it, since nothing else holds those commits.".into();
    }
    if files.iter().any(|loss| {
        cx.losses()
            .rewound
            .iter()
            .any(|(_, path)| *path == loss.path && loss.status == VcsStatus::History)
    }) {
        return "reset without `--hard`, or keep your commit of it first with `git branch kept`."
            .into();
    }
    if let [
        Loss {
            path,
            replaced: true,
            ..
        },
    ] = files
        && secret_files::is_secret(cx, path)
    {
        return secret_files::how_to_change(cx, path);
    }
    if !files.iter().take(50).all(can_stash) {
        return "narrow the command so that it leaves that alone.".into();
    }
    let paths = files
        .iter()
        .take(20)
        .map(|loss| cx.word(&loss.path))
        .collect::<Vec<_>>()
        .join(" ");
    let is_plain = files.len() < 20
        && paths.len() <= 70
        && !paths.contains(|c: char| c.is_control() || "`*?[:".contains(c));
    let stash = if is_plain {
        format!("git stash push -u -- {paths}")
    } else {
        guard_files::safe_stash(cx)
    };
    format!("narrow the command, or keep the work first with `{stash}`.")
}
