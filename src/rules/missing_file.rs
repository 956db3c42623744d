use std::path::{Path, PathBuf};

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::{Context, secret_files};
use crate::model::{Action, EffectKind, Status, Target, WriteKind};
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

const MAX_FILES: usize = 100_000;
const MAX_DEPTH: usize = 12;
/// A candidate's distance is that of its name, plus this if it is in another folder.
const OTHER_FOLDER: usize = 2;
const MAX_DISTANCE: usize = 4;

fn check(cx: &Context) -> Option<Finding> {
    if cx.lacks_disk() && !failed_paths(cx).is_empty() {
        return Some(Finding::not_judged());
    }
    let missing = failed_paths(cx)
        .into_iter()
        .find(|path| cx.workspace().kind(path).is_none())?;
    let is_inside = cx.workspace().project.relative(missing).is_some();
    let folder = |path: &Path| path.parent().unwrap_or(path).to_string_lossy().into_owned();
    let rank = |path: PathBuf| {
        let elsewhere = if path.parent() == missing.parent() {
            0
        } else {
            OTHER_FOLDER
        };
        let distance =
            Some(name_distance(missing, &path)? + elsewhere).filter(|&it| it <= MAX_DISTANCE)?;
        // A path outside the project is taken for one in it only if just its beginning is wrong.
        let is_plausible = is_inside || missing.ends_with(cx.workspace().project.relative(&path)?);
        is_plausible.then(|| {
            (
                distance,
                strsim::levenshtein(&folder(missing), &folder(&path)),
                path,
            )
        })
    };
    let mut ranked: Vec<_> = project_files(cx)
        .into_iter()
        .take(MAX_FILES)
        .filter_map(rank)
        .collect();
    ranked.sort_unstable();
    let best: Vec<String> = ranked
        .iter()
        .filter(|(.., path)| may_be_read(cx, path))
        .take(3)
        .map(|(.., path)| cx.show(path))
        .collect();
    (!best.is_empty()).then(|| {
        let what = format!(
            "{} does not exist. Closest: {}.",
            cx.show(missing),
            text::list(&best, 220)
        );
        Finding::note(what, "use the path that you meant, or list the folder.")
    })
}

/// The files that had to exist for a call that failed.
fn failed_paths<'a>(cx: &Context<'a>) -> Vec<&'a Path> {
    let Some((call, outcome)) = cx.after() else {
        return Vec::new();
    };
    let is_blamed = |path: &Path| match &call.action {
        // A pipe may hide the status, and the command may have failed for any other reason.
        Action::Shell(_) | Action::Code { .. } => {
            outcome.text.contains("No such file")
                && outcome
                    .text
                    .lines()
                    .any(|line| line.contains("No such file") && line.contains(paths::name(path)))
        }
        _ => outcome.status == Status::Failed,
    };
    let needed = cx.effects().kinds().filter_map(|kind| match kind {
        EffectKind::Read(read) => Some(&read.target),
        EffectKind::Write(write) if matches!(write.kind, WriteKind::Change { .. }) => {
            Some(&write.target)
        }
        _ => None,
    });
    let named = needed.filter_map(|target| {
        if let Target::Path(path) = target {
            Some(path.as_path())
        } else {
            None
        }
    });
    named.take(20).filter(|path| is_blamed(path)).collect()
}

fn project_files(cx: &Context) -> Vec<PathBuf> {
    let root = &cx.workspace().project.root;
    if cx.workspace().repository(root).is_some() {
        let args = ["ls-files", "--cached", "--others", "--exclude-standard"]
            .map(String::from)
            .into();
        return cx.workspace().members(&Target::GitListed {
            dir: root.clone(),
            args,
        });
    }
    let enters = |name: &str| {
        !name.starts_with('.') && !is_cache(Path::new(name)) && !is_generated(Path::new(name))
    };
    cx.workspace()
        .files_below(root, MAX_DEPTH, enters)
        .take(MAX_FILES)
        .collect()
}

fn name_distance(wanted: &Path, found: &Path) -> Option<usize> {
    let (wanted, found) = (
        paths::name(wanted).to_lowercase(),
        paths::name(found).to_lowercase(),
    );
    let stem = |name| Path::new(name).file_stem().unwrap_or_default();
    let length = stem(&wanted).len();
    if stem(&wanted) == stem(&found) {
        return Some(if wanted == found { 0 } else { 2 });
    }
    // In a short name, one letter makes another word.
    match (wanted.len().abs_diff(found.len()) <= 2)
        .then(|| strsim::osa_distance(&wanted, &found))?
    {
        1 if length >= 4 => Some(1),
        1 if length == 3 || stem(&found).len() == 3 => Some(3),
        2 if length >= 6 => Some(3),
        _ => None,
    }
}

fn may_be_read(cx: &Context, path: &Path) -> bool {
    let (files, place) = (&cx.policy().files, cx.place(path));
    cx.workspace().kind(path).is_some()
        && !cx.workspace().project.relative(path).is_some_and(is_cache)
        && !secret_files::is_secret(cx, path)
        && !files.deny_read.matches(&place)
        && files
            .read
            .as_ref()
            .is_none_or(|allowed| allowed.matches(&place))
}
