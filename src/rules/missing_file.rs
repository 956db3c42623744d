//! Suggests the file that the agent probably meant, when a call fails on a path that is not there.
//!
//! Each file of the project gets a distance from the missing path: 0 for the same name, more for a
//! typo or another extension, and more again in another folder. The nearest few are named.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::{Context, secret_files};
use crate::model::{EffectKind, Outcome, Status, Target, WriteKind};
use crate::policy::Level;
use crate::util::{paths, text};
use crate::workspace::{is_cache, is_generated};

pub static RULE: Rule = Rule {
    id: "missing-file",
    level: Level::Note,
    summary: "Suggests up to three files when a read or an edit fails on a path that does not exist.",
    explanation: "Candidates differ by case, by extension or by a typo, or have the same name in another folder. They \
        come from the first 100,000 files of the project that git does not ignore; secrets and files that the policy \
        closes are left out. With no good candidate it says nothing.",
    scenes: &[
        Scene::fires("a typo for `src/cart.py`", &[Step::read("src/crat.py")]),
        Scene::passes(
            "a name that is like no other",
            &[Step::read("src/zzzzzzzz.rb")],
        ),
    ],
    check,
    ..Rule::DEFAULTS
};

/// How many of a call's paths are looked at.
const MAX_NEEDED: usize = 20;
/// How many of the project's files are candidates, and how deep they are sought without git.
const MAX_FILES: usize = 100_000;
const MAX_DEPTH: usize = 12;
const MAX_SUGGESTIONS: usize = 3;
/// About how many characters the suggestions may take.
const LIST_WIDTH: usize = 220;

// The parts of a distance.
const SAME_NAME: usize = 0;
const LIKELY_TYPO: usize = 1;
const OTHER_EXTENSION: usize = 2;
const POSSIBLE_TYPO: usize = 3;
const OTHER_FOLDER: usize = 2;
const MAX_DISTANCE: usize = 4;

/// How programs and PowerShell say that a file is missing.
const NO_SUCH_FILE: &[&str] = &["No such file", "Cannot find path"];

/// A file that may have been meant. Candidates are sorted by their fields, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    distance: usize,
    /// The edit distance between its folder and that of the missing path.
    folder_distance: usize,
    path: PathBuf,
}

fn check(cx: &Context) -> Option<Finding> {
    let (_, outcome) = cx.after()?;
    let mut blamed = cx
        .effects()
        .kinds()
        .filter_map(needed_file)
        .take(MAX_NEEDED)
        .filter(|path| is_blamed(cx, outcome, path))
        .peekable();
    if cx.lacks_disk() && blamed.peek().is_some() {
        return Some(Finding::not_judged());
    }
    let missing = blamed.find(|path| cx.workspace().kind(path).is_none())?;
    let closest = closest_files(cx, missing);
    if closest.is_empty() {
        return None;
    }
    let closest = text::list(&closest, LIST_WIDTH);
    Some(Finding::note(
        format!("{} does not exist. Closest: {closest}.", cx.show(missing)),
        "use the path that you meant, or list the folder.",
    ))
}

/// The file that must exist for an effect to work, if the call names one.
fn needed_file(kind: &EffectKind) -> Option<&Path> {
    let target = match kind {
        EffectKind::Read(read) => &read.target,
        EffectKind::Write(write) if matches!(write.kind, WriteKind::Change { .. }) => &write.target,
        _ => return None,
    };
    match target {
        Target::Path(path) => Some(path),
        _ => None,
    }
}

/// Whether the call may have failed for want of this file.
fn is_blamed(cx: &Context, outcome: &Outcome, path: &Path) -> bool {
    if !cx.through_shell() {
        return outcome.status == Status::Failed;
    }
    // A pipe may hide a command's status, and a command may fail for any other reason.
    let mut lines = outcome.text.lines();
    says_missing(&outcome.text)
        && lines.any(|line| says_missing(line) && line.contains(paths::name(path)))
}

fn says_missing(text: &str) -> bool {
    NO_SUCH_FILE.iter().any(|sign| text.contains(sign))
}

/// The best candidates, as a message names them.
fn closest_files(cx: &Context, missing: &Path) -> Vec<String> {
    let mut candidates: Vec<Candidate> = project_files(cx)
        .into_iter()
        .take(MAX_FILES)
        .filter_map(|path| as_candidate(cx, missing, path))
        .collect();
    candidates.sort_unstable();
    candidates
        .iter()
        .filter(|candidate| may_suggest(cx, &candidate.path))
        .take(MAX_SUGGESTIONS)
        .map(|candidate| cx.show(&candidate.path))
        .collect()
}

fn project_files(cx: &Context) -> Vec<PathBuf> {
    let workspace = cx.workspace();
    let root = &workspace.project.root;
    if workspace.repository(root).is_some() {
        return workspace.unignored_files(root);
    }
    workspace
        .files_below(root, MAX_DEPTH, may_hold_sources)
        .take(MAX_FILES)
        .collect()
}

fn may_hold_sources(folder_name: &str) -> bool {
    let folder = Path::new(folder_name);
    !folder_name.starts_with('.') && !is_cache(folder) && !is_generated(folder)
}

fn as_candidate(cx: &Context, missing: &Path, path: PathBuf) -> Option<Candidate> {
    let mut distance = name_distance(missing, &path)?;
    if path.parent() != missing.parent() {
        distance += OTHER_FOLDER;
    }
    if distance > MAX_DISTANCE {
        return None;
    }
    // A path outside the project is taken for one in it only if just its beginning is wrong.
    let project = &cx.workspace().project;
    if project.relative(missing).is_none() && !missing.ends_with(project.relative(&path)?) {
        return None;
    }
    Some(Candidate {
        distance,
        folder_distance: strsim::levenshtein(&folder_of(missing), &folder_of(&path)),
        path,
    })
}

fn folder_of(path: &Path) -> String {
    path.parent().unwrap_or(path).to_string_lossy().into_owned()
}

/// How far apart two file names are, whatever their case. `None` if they are not alike.
fn name_distance(wanted: &Path, found: &Path) -> Option<usize> {
    let wanted = paths::name(wanted).to_lowercase();
    let found = paths::name(found).to_lowercase();
    if wanted == found {
        return Some(SAME_NAME);
    }
    if stem(&wanted) == stem(&found) {
        return Some(OTHER_EXTENSION);
    }
    // Counting edits is slow, and more than two are never a typo.
    if wanted.len().abs_diff(found.len()) > 2 {
        return None;
    }
    // In a short name, one letter makes another word.
    let length = stem(&wanted).len();
    match strsim::osa_distance(&wanted, &found) {
        1 if length >= 4 => Some(LIKELY_TYPO),
        1 if length == 3 || stem(&found).len() == 3 => Some(POSSIBLE_TYPO),
        2 if length >= 6 => Some(POSSIBLE_TYPO),
        _ => None,
    }
}

fn stem(name: &str) -> &OsStr {
    Path::new(name).file_stem().unwrap_or_default()
}

/// Whether the file is there, is no cache, and is one that the agent may read.
fn may_suggest(cx: &Context, path: &Path) -> bool {
    let workspace = cx.workspace();
    if workspace.kind(path).is_none() || workspace.project.relative(path).is_some_and(is_cache) {
        return false;
    }
    let files = &cx.policy().files;
    let place = cx.place(path);
    if secret_files::is_secret(cx, path) || files.deny_read.matches(&place) {
        return false;
    }
    files
        .read
        .as_ref()
        .is_none_or(|allowed| allowed.matches(&place))
}
