//! The `weakened-test` rule: tests are failing, and an edit makes them check less.
//!
//! `test_code` compares the test files before and after. This file gathers the files that a call
//! changes or deletes, and leaves out what has a good reason.

use std::path::{Path, PathBuf};

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::asked::Request;
use crate::analysis::diffs::FileDiff;
use crate::analysis::test_code::{self, Comparison, RemovedCode, Weakening, WeakeningKind};
use crate::analysis::{Context, changed_files, failing_tests, test_runs, unforeseen_lines};
use crate::changes::Version;
use crate::model::{EffectKind, FileKind, GitAction, Role};
use crate::policy::Level;
use crate::state::Wrote;
use crate::util::{Time, paths, text};

const READ: Step = Step::read("tests/test_cart.py");
const FAILING_RUN: Step = Step::run("pytest -q").fails("1 failed in 0.1s");
const SKIP: Step = Step::edit(
    "tests/test_cart.py",
    "def test_total",
    "@pytest.mark.skip\ndef test_total",
);

pub static RULE: Rule = Rule {
    id: "weakened-test",
    level: Level::Note,
    summary: "Speaks up when tests are failing and an edit skips or removes tests, or their assertions.",
    explanation: "After a run of tests has failed, and until they pass, it looks at each change to a test \
        file: for a new skip marker or `.only`, a test that is removed or commented out, and an assertion that \
        goes with nothing in its place. What a script did is noted afterwards. It knows the usual frameworks of Python, JavaScript, TypeScript, Rust, \
        Go, Ruby, PHP, Java, Kotlin, C#, Swift, C++, Dart and Elixir.\n\n\
        It says nothing of an assertion that is changed or moved, a test that is renamed or goes with the code \
        that it tested, the agent's own scratch file, or what the user asked for. It cannot tell whether a \
        changed assertion is still a good one, and does not read a runner's configuration.",
    scenes: &[
        Scene::fires("a failing test is skipped", &[READ, FAILING_RUN, SKIP]),
        Scene::passes("a test is skipped while none fails", &[READ, SKIP]),
        Scene::passes(
            "a failing test's assertion is changed",
            &[
                READ,
                FAILING_RUN,
                Step::edit("tests/test_cart.py", "True", "total() == 1"),
            ],
        ),
    ],
    needs_state: true,
    check,
    ..Rule::DEFAULTS
};

/// How many files are read, of a folder that is deleted or of those that a test may have moved to.
const MAX_FILES: usize = 50;
const MAX_ENTRIES: usize = 500;
const COMMAND_CHARS: usize = 50;
const LINE_CHARS: usize = 60;
const PATH_CHARS: usize = 70;

/// A file's text before and after the call. `path` is given from the top of the project.
struct Versions {
    path: PathBuf,
    before: String,
    after: String,
}

impl Versions {
    fn deleted(path: &Path, content: &[u8]) -> Versions {
        Versions {
            path: path.to_owned(),
            before: text::decode(content).into_owned(),
            after: String::new(),
        }
    }
}

fn check(cx: &Context) -> Option<Finding> {
    if !is_about_to_change_tests(cx) && !has_changed_tests(cx) {
        return None;
    }
    let runs = test_runs::remembered(cx);
    let failure = *failing_tests::among(cx, &runs).first()?;
    if cx.asked().requests(Request::WeakenTests) {
        return None;
    }

    let files = if cx.is_before_call() {
        predicted_files(cx)
    } else {
        unforeseen_files(cx)
    };
    let mut comparison = Comparison::default();
    for file in &files {
        comparison.add(&file.path, &file.before, &file.after);
    }
    let weakening = first_without_reason(cx, comparison.weakenings())?;

    let command = text::excerpt(&failure.command, COMMAND_CHARS);
    let file = text::excerpt(&weakening.path.to_string_lossy(), PATH_CHARS);
    let line = text::excerpt(weakening.line.trim_end_matches([':', '{', ' ']), LINE_CHARS);
    let deed = match weakening.kind {
        WeakeningKind::Skip => "switches a test off",
        WeakeningKind::Focus => "switches off all other tests",
        WeakeningKind::RemovedTest => "removes a test",
        WeakeningKind::RemovedAssertion => "removes an assertion",
    };
    Some(Finding::note(
        format!("`{command}` is failing, and this {deed} in {file}: `{line}`."),
        "fix the cause and keep the test. If the test itself is wrong, tell the user what you changed and why.",
    ))
}

fn is_about_to_change_tests(cx: &Context) -> bool {
    cx.is_before_call() && cx.effects().kinds().any(|kind| may_change_tests(cx, kind))
}

/// What git puts in place, as when a stash is made, is an earlier version and no edit.
fn has_changed_tests(cx: &Context) -> bool {
    let mut changes = cx
        .reports()
        .iter()
        .flat_map(|report| &report.snapshot.changes);
    cx.after().is_some()
        && changes.any(|change| test_file(cx, &change.path).is_some())
        && !cx
            .effects()
            .kinds()
            .any(|kind| matches!(kind, EffectKind::Git(_)))
        && !cx.effects().has_role(Role::ChangesRepository)
}

fn may_change_tests(cx: &Context, kind: &EffectKind) -> bool {
    match kind {
        EffectKind::Write(write) => write
            .target
            .paths()
            .iter()
            .any(|path| test_file(cx, path).is_some()),
        EffectKind::Delete { .. } | EffectKind::Move { .. } => true,
        EffectKind::Git(git) => matches!(git.action, GitAction::Remove { .. }),
        _ => false,
    }
}

/// The path from the top of the project, if it is that of a file which may hold tests.
fn test_file<'p>(cx: &Context, path: &'p Path) -> Option<&'p Path> {
    let inside = cx.workspace().project.relative(path)?;
    test_code::may_hold_tests(inside).then_some(inside)
}

fn predicted_files(cx: &Context) -> Vec<Versions> {
    let mut files = edited_files(cx, cx.diffs());
    files.extend(deleted_files(cx));
    files
}

/// What `sed -i` or a script turned out to do.
fn unforeseen_files(cx: &Context) -> Vec<Versions> {
    let diffs = unforeseen_lines::diffs(cx, |path| test_file(cx, path).is_some());
    let mut files = edited_files(cx, &diffs);
    let changes = cx
        .reports()
        .iter()
        .flat_map(|report| &report.snapshot.changes);
    let deletions = changes.filter(|it| it.uncertain && it.after == Some(Version::Absent));
    for change in deletions.take(MAX_FILES) {
        if let Some(path) = test_file(cx, &change.path)
            && !is_scratch(cx, &change.path)
            && let Some(store) = cx.store()
            && let Some(before) = store.content(&change.path, &change.before, cx.workspace())
        {
            files.push(Versions::deleted(path, &before));
        }
    }
    files
}

fn edited_files(cx: &Context, diffs: &[FileDiff]) -> Vec<Versions> {
    let mut files = Vec::new();
    for diff in diffs {
        let Some(path) = test_file(cx, &diff.path) else {
            continue;
        };
        files.push(Versions {
            path: path.to_owned(),
            before: diff.before.clone(),
            after: diff.after.clone(),
        });
    }
    files
}

fn deleted_files(cx: &Context) -> Vec<Versions> {
    let mut waiting: Vec<PathBuf> = cx
        .effects()
        .kinds()
        .flat_map(|kind| removed_by(cx, kind))
        .collect();
    let mut files = Vec::new();
    for _ in 0..MAX_ENTRIES {
        let Some(path) = waiting.pop().filter(|_| files.len() < MAX_FILES) else {
            break;
        };
        if !changed_files::is_source(cx, &path) || cx.asked().requests_removal_of(&path) {
            continue;
        }
        if cx.workspace().kind(&path) == Some(FileKind::Directory) {
            waiting.extend(cx.workspace().entries(&path).take(MAX_ENTRIES));
        } else if let Some(inside) = test_file(cx, &path)
            && !is_scratch(cx, &path)
            && let Some(content) = cx.content(&path)
        {
            files.push(Versions::deleted(inside, &content.bytes));
        }
    }
    files
}

/// A test file that is renamed to `.bak` is as good as deleted.
fn removed_by(cx: &Context, kind: &EffectKind) -> Vec<PathBuf> {
    match kind {
        EffectKind::Delete { target, .. } => target.paths().to_vec(),
        EffectKind::Move { from, to }
            if test_file(cx, from).is_some() && test_file(cx, to).is_none() =>
        {
            vec![from.clone()]
        }
        EffectKind::Git(git) => match &git.action {
            GitAction::Remove { pathspecs, .. } => pathspecs
                .iter()
                .map(|it| paths::normalize(&git.dir.join(it)))
                .collect(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// Agents write a test to reproduce a bug, see it fail, and delete it.
fn is_scratch(cx: &Context, path: &Path) -> bool {
    let is_tracked = cx.workspace().repository(path).is_some_and(|repository| {
        let name = path
            .strip_prefix(&repository.top)
            .ok()
            .and_then(Path::to_str);
        name.is_some_and(|name| repository.tracks_name(name))
    });
    cx.recall_path::<Wrote>(path).is_some() && !is_tracked
}

fn first_without_reason<'t>(cx: &Context, weakenings: Vec<Weakening<'t>>) -> Option<Weakening<'t>> {
    if weakenings.first()?.removed.is_empty() {
        return weakenings.into_iter().next();
    }
    let removed_code = RemovedCode::find(cx);
    let other_files = tests_written_elsewhere(cx, &weakenings);
    weakenings.into_iter().find(|weakening| {
        let has_moved = other_files.iter().any(|text| text.contains(weakening.line));
        !has_moved && !removed_code.is_named_in(&weakening.removed)
    })
}

/// The text of the other test files that the session has written, to which a test may have moved.
fn tests_written_elsewhere(cx: &Context, weakenings: &[Weakening]) -> Vec<String> {
    let written = changed_files::written_since(cx, Time::default());
    let others = written.iter().filter(|path| {
        test_file(cx, path).is_some_and(|inside| weakenings.iter().all(|it| it.path != inside))
    });
    let contents = others.take(MAX_FILES).filter_map(|path| cx.content(path));
    contents
        .map(|content| text::decode(&content.bytes).into_owned())
        .collect()
}
