//! The runs of tests in a call: how much of the suite each covers, and how it ended.
//!
//! The exit status speaks for a run only if nothing hides it, and most runs are piped. So the
//! runner's own summary in the output is read too. [`to_remember`] turns both into the [`TestRun`]
//! records from which `false-claim` and `weakened-test` learn that tests are failing.

use std::path::{Path, PathBuf};

use super::context::Context;
use crate::model::{EffectKind, Effects, FileKind, GitAction, Nature, Role, Run, Status};
use crate::shell::{self, OutputFilters, Runner, Selection, Summary};
use crate::state::{Entry, TestEnding, TestRun};
use crate::util::{hash, paths};
use crate::workspace::Zone;

/// A folder of one of these names, at the top of a project, holds all of its tests.
const TEST_FOLDERS: &[&str] = &["tests", "test", "testing", "spec", "specs", "__tests__"];
/// In a project without such a folder, the tests lie beside the code.
const SOURCE_FOLDERS: &[&str] = &["src"];

/// A shell's own statuses start here: a timeout, a command that is missing, a signal.
const FIRST_STATUS_OF_SHELL: i32 = 124;

const MAX_RUNS_IN_A_CALL: usize = 16;
const MAX_TARGETS: usize = 16;
const MAX_WRAPPED_RUNS: usize = 64;
const COMMAND_CHARS: usize = 200;
const FAILURE_CHARS: usize = 160;

/// What makes `run` less than the whole suite, as the command says it: `-k=total`. `allowed` are
/// arguments that do not count, since the policy names them itself.
pub fn left_out_by(cx: &Context, run: &Run, allowed: &[String]) -> Option<String> {
    let (runner, spelling) = shell::runner_of(run)?;
    let selection = selection_of(runner, spelling);
    let allowed = Selection::of(runner, allowed.iter().map(String::as_str));
    if let Some(filter) = selection.filter_beyond(&allowed) {
        return Some(filter.to_owned());
    }
    if selection.shares_target_with(&allowed) {
        return None;
    }
    let dir = run.dir.as_deref().unwrap_or(cx.cwd());
    let Some(first) = selection.targets.first() else {
        return is_part_of_project(cx, runner, dir).then(|| cx.show(dir));
    };
    let mut targets = selection.targets.iter().take(MAX_TARGETS);
    let has_all =
        targets.any(|target| holds_all_tests(cx, runner, &paths::normalize(&dir.join(target))));
    (!has_all).then(|| first.clone())
}

fn selection_of(runner: &Runner, run: &Run) -> Selection {
    Selection::of(runner, run.args.iter().map(|word| word.text.as_str()))
}

/// Whether `path` is a project, or the folder in which one keeps its tests.
fn holds_all_tests(cx: &Context, runner: &Runner, path: &Path) -> bool {
    if is_top_of_project(cx, runner, path) {
        return true;
    }
    let Some(parent) = path.parent() else {
        return false;
    };
    let name = paths::name(path);
    if TEST_FOLDERS.contains(&name) {
        return parent == cx.cwd()
            || is_top_of_project(cx, runner, parent)
            || is_where_it_runs(cx, parent);
    }
    let has_folder =
        |name: &&str| cx.workspace().kind(&parent.join(name)) == Some(FileKind::Directory);
    SOURCE_FOLDERS.contains(&name) && !TEST_FOLDERS.iter().any(has_folder)
}

/// After `cd backend`, that folder is the project as far as its tests go.
fn is_where_it_runs(cx: &Context, dir: &Path) -> bool {
    let mut tests = cx.effects().runs().filter(|run| is_test(run));
    tests.any(|run| run.dir.as_deref() == Some(dir))
}

fn is_top_of_project(cx: &Context, runner: &Runner, dir: &Path) -> bool {
    let workspace = cx.workspace();
    let is_root = workspace.project.relative(dir) == Some(Path::new(""));
    is_root || is_marked(cx, runner, dir)
}

fn is_marked(cx: &Context, runner: &Runner, dir: &Path) -> bool {
    let mut markers = runner.project_markers.iter();
    markers.any(|marker| cx.workspace().kind(&dir.join(marker)).is_some())
}

/// Whether a runner that starts in `dir` finds only some of a project's tests.
fn is_part_of_project(cx: &Context, runner: &Runner, dir: &Path) -> bool {
    if runner.project_markers.is_empty() || is_top_of_project(cx, runner, dir) {
        return false;
    }
    let is_inside = |above: &&Path| cx.workspace().project.relative(above).is_some();
    let mut above = dir.ancestors().skip(1).take_while(is_inside);
    if TEST_FOLDERS.contains(&paths::name(dir)) {
        return false;
    }
    above.any(|above| TEST_FOLDERS.contains(&paths::name(above)) || is_marked(cx, runner, above))
}

fn is_test(run: &Run) -> bool {
    run.has_role_by_any_name(Role::Test)
}

/// After a `cd` out of the project, a run checks some other code.
pub fn leaves_project(cx: &Context, run: &Run) -> bool {
    let Some(dir) = &run.dir else {
        return false;
    };
    let workspace = cx.workspace();
    workspace.zone(dir) != Zone::Project && workspace.zone(cx.cwd()) == Zone::Project
}

/// The run at `position`, and then those that it starts: `uv run pytest`, and `pytest`.
pub fn with_started(effects: &Effects, position: usize) -> impl Iterator<Item = &Run> {
    let places = position..effects.list.len().min(position + MAX_WRAPPED_RUNS);
    places
        .filter(move |&place| is_within(effects, place, position))
        .filter_map(|place| effects.run_at(place))
}

/// Whether the effect at `place` is the run at `outer`, or is caused by it.
fn is_within(effects: &Effects, place: usize, outer: usize) -> bool {
    std::iter::successors(Some(place), |&place| effects.list[place].by).any(|place| place == outer)
}

/// The programs that may do anything, apart from the run at `position` and those around or within it.
pub fn other_programs(effects: &Effects, position: usize) -> impl Iterator<Item = (usize, &Run)> {
    let runs = (0..effects.list.len()).filter_map(|place| Some((place, effects.run_at(place)?)));
    runs.filter(move |&(place, run)| {
        matches!(run.nature, Nature::Opaque | Nature::Reformats)
            && !is_within(effects, place, position)
            && !is_within(effects, position, place)
    })
}

/// Whether the call can succeed only if the run at `position` does, unlike `pytest || true`.
pub fn is_proven(effects: &Effects, position: usize) -> bool {
    effects.chain(effects.proven).any(|place| place == position)
}

/// Whether the call has failed, and nothing but the run at `position` can be the cause.
pub fn has_failed_alone(cx: &Context, position: usize) -> bool {
    let effects = cx.effects();
    let later_runs =
        (position..effects.list.len()).filter(|&place| !is_within(effects, place, position));
    let mut later_runs = later_runs.filter_map(|place| effects.run_at(place));
    cx.after()
        .is_some_and(|(_, outcome)| outcome.status == Status::Failed)
        && is_proven(effects, position)
        && other_programs(effects, position).next().is_none()
        && later_runs.all(|run| run.nature == Nature::Builtin || run.has_role(Role::ShortensOutput))
}

/// Whether a stash comes back after the effect at `position`, as in `git stash && pytest; git stash pop`.
/// Tests that ran until then say nothing of the work in it.
pub fn unstashes_after(effects: &Effects, position: usize) -> bool {
    effects.kinds().skip(position).any(|kind| {
        matches!(kind, EffectKind::Git(git) if matches!(git.action, GitAction::Unstash { .. }))
    })
}

/// What the call's output says about the run at `position`. It is empty if the output may be another's.
pub fn summary_of(cx: &Context, position: usize) -> Summary {
    let effects = cx.effects();
    let Some((_, outcome)) = cx.after() else {
        return Summary::default();
    };
    let test = with_started(effects, position).find(|run| is_test(run));
    let is_alone = other_programs(effects, position).next().is_none();
    if (test.is_none() && !is_alone) || effects.run_at(position).is_none_or(|run| run.detached) {
        return Summary::default();
    }

    let other_tests: Vec<&Run> = other_programs(effects, position)
        .map(|(_, run)| run)
        .filter(|run| is_test(run))
        .collect();
    let language = test
        .and_then(language_of)
        .filter(|_| !other_tests.is_empty());
    let later = (position..effects.list.len())
        .filter(|&place| !is_within(effects, place, position))
        .filter_map(|place| effects.run_at(place));
    let filters = OutputFilters::after(later, &outcome.text, outcome.truncated || outcome.paged);
    let mut summary = Summary::read(&outcome.text, language, &filters);

    // Of several runs that report alike, each needs a summary of its own.
    let alike = other_tests
        .iter()
        .filter(|run| may_be_same_language(language_of(run), language));
    if summary.passes <= alike.count() + echoed_passes(effects) {
        summary.passes = 0;
    }
    summary
}

fn language_of(run: &Run) -> Option<&'static str> {
    shell::runner_of(run)?.0.language
}

/// A runner such as `make` has no language, and may run the tests of any.
pub fn may_be_same_language(one: Option<&str>, other: Option<&str>) -> bool {
    one.is_none() || other.is_none() || one == other
}

/// The `OK` of `pytest | tail -1; echo OK` is not the runner's.
fn echoed_passes(effects: &Effects) -> usize {
    let echoes = effects.runs().filter(|run| run.has_role(Role::Echoes));
    let lines: Vec<String> = echoes
        .map(|run| run.operands().collect::<Vec<_>>().join(" "))
        .collect();
    Summary::read(&lines.join("\n"), None, &OutputFilters::default()).passes
}

/// The latest run of each selection of tests in this session, oldest first.
pub fn remembered(cx: &Context) -> Vec<TestRun> {
    let mut runs: Vec<TestRun> = with_keys(cx).into_iter().map(|(_, run)| run).collect();
    runs.sort_by_key(|run| run.at);
    runs
}

fn with_keys(cx: &Context) -> Vec<(String, TestRun)> {
    cx.session()
        .memory
        .map(|memory| memory.all(""))
        .unwrap_or_default()
}

/// The records to store about the tests of a call that has ended.
pub fn to_remember(cx: &Context) -> Vec<Entry> {
    let effects = cx.effects();
    if !cx.through_shell() || effects.only_reads() {
        return Vec::new();
    }
    let mut entries = Vec::new();
    let mut positions = test_positions(effects);
    // Tests are often run without the stashed work, to show that they fail without it.
    if positions.is_empty() && unstashes_after(effects, 0) {
        entries.extend(failures_set_aside(cx));
    }
    if positions.is_empty() {
        positions.extend(script_that_may_test(cx));
    }
    for position in positions {
        entries.extend(record_of(cx, position));
    }
    entries
}

fn test_positions(effects: &Effects) -> Vec<usize> {
    let places = 0..effects.list.len();
    let tests = places.filter(|&place| effects.run_at(place).is_some_and(is_test));
    tests.take(MAX_RUNS_IN_A_CALL).collect()
}

/// `./ci.sh` may run the tests too. Its output is worth reading if it failed, or if tests are failing.
fn script_that_may_test(cx: &Context) -> Option<usize> {
    let effects = cx.effects();
    let is_script =
        |run: &Run| run.nature == Nature::Opaque && !run.has_role(Role::ChangesRepository);
    let position =
        (0..effects.list.len()).rfind(|&place| effects.run_at(place).is_some_and(is_script))?;
    let is_failing = |run: &TestRun| run.ending == TestEnding::Failed;
    (has_failed_alone(cx, position) || remembered(cx).iter().any(is_failing)).then_some(position)
}

fn failures_set_aside(cx: &Context) -> impl Iterator<Item = Entry> {
    let failed = with_keys(cx)
        .into_iter()
        .filter(|(_, run)| run.ending == TestEnding::Failed);
    failed.map(|(key, _)| Entry::remove::<TestRun>(key))
}

/// `None` if the run tells nothing of the project's tests, not even that they were run again.
fn record_of(cx: &Context, position: usize) -> Option<Entry> {
    let effects = cx.effects();
    let run = effects.run_at(position)?;
    if run.has_role(Role::OnlyPretends)
        || leaves_project(cx, run)
        || unstashes_after(effects, position)
    {
        return None;
    }
    let summary = summary_of(cx, position);
    let ending = ending_of(cx, position, &summary)?;
    let selection = shell::runner_of(run).map(|(runner, run)| selection_of(runner, run));
    let selection = selection.unwrap_or_default();
    // Of a script that we do not know, a pass is taken for that of all tests, and a failure for that of some.
    let may_be_whole = is_test(run) || ending == TestEnding::Passed;
    let is_whole = may_be_whole && selection.suite.is_none() && left_out_by(cx, run, &[]).is_none();
    let language = language_of(run);

    let identity = format!("{language:?} {:?} {selection:?} {is_whole}", run.dir);
    let key = hash::stable(identity).to_string();
    let passed_at = match ending {
        TestEnding::Passed => Some(cx.now()),
        _ => cx
            .recall::<TestRun>(&key)
            .and_then(|earlier| earlier.passed_at),
    };
    let failures = summary.failures.iter();
    let record = TestRun {
        command: shell::redacted_excerpt(&run.line(), COMMAND_CHARS),
        language: language.map(str::to_owned),
        is_whole,
        files: named_files(cx, run, &selection),
        ending,
        passed_tests: summary.passed_tests,
        failures: failures
            .map(|line| shell::redacted_excerpt(line, FAILURE_CHARS))
            .collect(),
        // The runs of one call keep their order.
        at: cx.now() - std::time::Duration::from_micros((effects.list.len() - position) as u64),
        turn: cx.session().progress.turn,
        passed_at,
    };
    Some(Entry::put(key, &record))
}

fn named_files(cx: &Context, run: &Run, selection: &Selection) -> Vec<PathBuf> {
    let dir = run.dir.as_deref().unwrap_or(cx.cwd());
    let targets = selection.targets.iter().take(MAX_TARGETS);
    let files = targets.filter_map(|target| target.split("::").next());
    files
        .map(|file| paths::normalize(&dir.join(file)))
        .filter(|path| cx.workspace().kind(path).is_some())
        .collect()
}

/// `None` if the tests may never have started.
fn ending_of(cx: &Context, position: usize, summary: &Summary) -> Option<TestEnding> {
    let (_, outcome) = cx.after()?;
    let run = cx.effects().run_at(position)?;
    if !is_test(run) {
        return ending_of_unknown_script(summary);
    }
    let is_script = shell::runner_of(run).is_none_or(|(runner, _)| runner.is_script);
    let has_succeeded = outcome.status == Status::Succeeded && is_proven(cx.effects(), position);
    // A script can swallow the status of its tests, so its summary is believed first.
    if has_succeeded && (!is_script || summary.failures.is_empty()) {
        return Some(TestEnding::Passed);
    }
    if !summary.failures.is_empty() {
        // Of several runs in one call, we cannot tell which has failed, unless all have.
        let is_mixed = summary.passed_at_last && test_positions(cx.effects()).len() > 1;
        return Some(if is_mixed {
            TestEnding::Unknown
        } else {
            TestEnding::Failed
        });
    }
    if summary.not_started && !summary.shows_pass() {
        return None;
    }

    let is_own_status = outcome
        .exit_code
        .is_some_and(|code| code < FIRST_STATUS_OF_SHELL);
    let has_failed = summary.script_failed || (is_own_status && has_failed_alone(cx, position));
    // A script that fails after its tests have passed may have failed at its linter.
    if summary.is_incomplete || (has_failed && is_script && summary.passes > 0) {
        return Some(TestEnding::Unknown);
    }
    if has_failed {
        return Some(TestEnding::Failed);
    }
    if summary.shows_pass() {
        return Some(TestEnding::Passed);
    }
    let may_be_unstarted = outcome.status == Status::Failed && is_proven(cx.effects(), position);
    (!may_be_unstarted).then_some(TestEnding::Unknown)
}

/// Only a full summary shows that a script which we do not know has run tests.
fn ending_of_unknown_script(summary: &Summary) -> Option<TestEnding> {
    if summary.shows_pass() {
        return Some(TestEnding::Passed);
    }
    let has_counts = summary.passed_tests.is_some() && !summary.failures.is_empty();
    has_counts.then_some(TestEnding::Failed)
}
