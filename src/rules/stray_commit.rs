//! The `stray-commit` rule: a sweep such as `git add -A` takes only what belongs with the agent's change.
//!
//! [`Context::taken_files`] lists what the line stages, and the journal tells whose each file is.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::asked::Request;
use crate::analysis::staging::{self, TakenFile};
use crate::analysis::{Context, junk};
use crate::model::GitAction;
use crate::state::{Record, Scope, Wrote};
use crate::util::{hash, text};

pub static RULE: Rule = Rule {
    id: "stray-commit",
    summary: "Points out a sweep that stages the user's unrelated work, or junk, beside the agent's change.",
    explanation: "A sweep is `git add -A`, `git add .`, `git commit -a`, or the `git add` of a folder. The user's \
        unsaved files are unrelated unless the agent has edited them too, or the prompt names them. Junk is a new \
        dependency folder, build output, a log, or a file of 5 MB or more that Git LFS does not hold. It is a note, \
        since a commit can be amended. If the line also pushes, it is denied once, and a repeat passes.\n\n\
        It is silent if the user asked to commit everything, and if nothing of the agent's goes in: the user's work \
        is then what is being committed.",
    scenes: &[
        Scene::fires(
            "a sweep after the agent has written a file",
            &[
                Step::write("src/new.py", "a = 1\n"),
                Step::run("git add -A && git commit -m new"),
            ],
        ),
        Scene::passes(
            "a sweep when the session has changed nothing",
            &[
                Step::prompt("Commit and push."),
                Step::run("git add -A && git commit -m wip"),
            ],
        ),
    ],
    needs_state: true,
    check,
    ..Rule::DEFAULTS
};

/// Ownership is looked up for this many files, which is enough to tell the agent what is wrong.
const MAX_FILES: usize = 2000;
const MAX_REMEMBERED: usize = 100;
/// The advice names the agent's files if they fit in this many bytes.
const MAX_ADVICE_BYTES: usize = 160;

/// A push of these strays has been denied. Its key is a hash of their paths.
#[derive(Serialize, Deserialize)]
struct DeniedStrays;

impl Record for DeniedStrays {
    const KIND: &'static str = "denied-strays";
    const SCOPE: Scope = Scope::Session;
}

/// What the latest sweep has staged although it does not belong. A later line may commit and push it.
#[derive(Default, Serialize, Deserialize)]
struct StagedStrays(Vec<PathBuf>);

impl Record for StagedStrays {
    const KIND: &'static str = "staged-strays";
    const SCOPE: Scope = Scope::Turn;
}

/// What a line takes, sorted by whether it belongs.
#[derive(Default)]
struct Sweep {
    agents: Vec<PathBuf>,
    users: Vec<PathBuf>,
    /// Files, or the folders that hold them.
    junk: BTreeSet<PathBuf>,
}

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() || !staging::may_take_files(cx.effects()) {
        return None;
    }
    if cx.lacks_disk() {
        return Some(Finding::not_judged());
    }
    let mut sweep = sort_out(cx);
    if cx.asked().requests(Request::CommitEverything) {
        // "Commit everything except notes/".
        sweep.users.retain(|path| cx.asked().wants_kept(path));
        sweep.junk.retain(|path| cx.asked().wants_kept(path));
    }
    if (sweep.users.is_empty() && sweep.junk.is_empty()) || !has_agents_change(cx, &sweep) {
        return None;
    }
    let what = format!("This also takes {}.", describe_strays(cx, &sweep));
    let stage_own = how_to_stage_own(cx, &sweep);

    let key = hash::stable(&what).to_string();
    if pushes(cx) && cx.recall::<DeniedStrays>(&key).is_none() {
        let first = if cx
            .taken_files()
            .iter()
            .any(|file| file.swept_from.is_some())
        {
            ""
        } else {
            "unstage that, and "
        };
        let next =
            format!("{first}{stage_own}. If the user wants all of it pushed, repeat the call.");
        return Some(Finding::deny(what, next).remember(key, &DeniedStrays));
    }
    let next = if pushes(cx) {
        "tell the user what went in with your change.".to_owned()
    } else if cx.taken_files().iter().any(|file| file.is_committed) {
        format!(
            "unless the user wants that in, unstage it after `git reset --soft HEAD~`. Next time, {stage_own}."
        )
    } else {
        format!("unless the user wants that in, unstage it. Next time, {stage_own}.")
    };
    let strays = sweep.users.iter().chain(&sweep.junk).take(MAX_REMEMBERED);
    Some(Finding::note(what, next).remember("", &StagedStrays(strays.cloned().collect())))
}

fn sort_out(cx: &Context) -> Sweep {
    let mut sweep = Sweep::default();
    let StagedStrays(staged) = cx.recall("").unwrap_or_default();
    for file in cx.taken_files() {
        let path = file.path();
        if sweep.junk.iter().any(|folder| path.starts_with(folder)) {
            continue;
        }
        if sweep.agents.len() + sweep.users.len() + sweep.junk.len() == MAX_FILES {
            break;
        }
        let junk = as_junk(cx, file);
        let is_pushed_stray =
            !file.is_from_disk && pushes(cx) && staged.iter().any(|stray| path.starts_with(stray));
        let is_chosen = !is_pushed_stray && is_chosen(cx, file, junk.as_deref());
        if !is_chosen && let Some(junk) = junk {
            sweep.junk.insert(junk);
        } else if is_agents(cx, path) {
            sweep.agents.push(path.to_owned());
        } else if !is_chosen {
            sweep.users.push(path.to_owned());
        }
    }
    sweep
}

/// Whether the prompt or the command names the file, or the very folder that makes it `junk`.
fn is_chosen(cx: &Context, file: &TakenFile, junk: Option<&Path>) -> bool {
    let Some(swept) = &file.swept_from else {
        return true;
    };
    junk.is_some_and(|junk| swept.starts_with(junk)) || cx.asked().names(file.path())
}

/// A small file that the agent wrote by hand is no junk, whatever its name.
fn as_junk(cx: &Context, file: &TakenFile) -> Option<PathBuf> {
    if file.status.is_tracked() {
        return None;
    }
    let junk = junk::holding(cx.workspace(), file.path())?;
    let wrote = cx.recall_path::<Wrote>(file.path());
    if wrote.is_some_and(|wrote| wrote.composed) && !junk::is_large(cx.workspace(), file.path()) {
        return None;
    }
    Some(junk)
}

/// A file of the user's that the agent has edited too holds part of the agent's change.
fn is_agents(cx: &Context, path: &Path) -> bool {
    !cx.ownership().of_unsaved_file(path).is_protected()
        || has_edited_since_commit(cx, path)
        || cx.effects().writes_to(path)
}

fn has_edited_since_commit(cx: &Context, path: &Path) -> bool {
    let Some(wrote) = cx.recall_path::<Wrote>(path) else {
        return false;
    };
    let repository = cx.workspace().repository(path);
    let committed = repository.and_then(|repository| repository.last_committed(path));
    committed.is_none_or(|time| time <= wrote.at)
}

fn has_agents_change(cx: &Context, sweep: &Sweep) -> bool {
    let is_own = |path: &PathBuf| !cx.ownership().of_unlisted_file(path).is_protected();
    let mut written = cx.effects().writes().flat_map(|write| write.target.paths());
    !sweep.agents.is_empty()
        || sweep.junk.iter().any(is_own)
        || written.any(|path| cx.workspace().project.relative(path).is_some())
}

fn pushes(cx: &Context) -> bool {
    let mut steps = cx.effects().git_steps();
    steps.any(|git| matches!(git.action, GitAction::Push { .. }))
}

fn describe_strays(cx: &Context, sweep: &Sweep) -> String {
    let mut parts = Vec::new();
    if !sweep.users.is_empty() {
        parts.push(format!(
            "work that is not yours ({})",
            cx.show_all(&sweep.users)
        ));
    }
    if !sweep.junk.is_empty() {
        parts.push(format!(
            "what does not belong in git ({})",
            cx.show_all(&sweep.junk)
        ));
    }
    parts.join(", and ")
}

fn how_to_stage_own(cx: &Context, sweep: &Sweep) -> String {
    let words: Vec<String> = sweep.agents.iter().map(|path| cx.word(path)).collect();
    let paths = words.join(" ");
    let is_plain = text::excerpt(&paths, MAX_ADVICE_BYTES) == paths && !paths.contains('`');
    if paths.is_empty() || !is_plain {
        return "stage only your own files, by name (`toolrail changes` lists them)".into();
    }
    format!("stage only your own files with `git add {paths}`")
}
