//! Which runs of tests have failed, with nothing since to show that the failure is over.

use std::path::PathBuf;

use super::context::Context;
use super::{changed_files, test_runs};
use crate::state::{TestEnding, TestRun};

/// The failed runs among `runs` that still stand, the latest first.
pub fn among<'r>(cx: &Context, runs: &'r [TestRun]) -> Vec<&'r TestRun> {
    let failed = runs
        .iter()
        .rev()
        .filter(|run| run.ending == TestEnding::Failed);
    failed
        .filter(|failure| is_recent(cx, failure) && !is_gone(cx, failure))
        .filter(|failure| !later_runs(runs, failure).any(|later| covers(later, failure)))
        .filter(|failure| !was_experiment(cx, runs, failure))
        .collect()
}

/// The runs after `failure` that may be of the same tests, and are not known to have failed.
pub fn later_runs<'r>(
    runs: &'r [TestRun],
    failure: &'r TestRun,
) -> impl Iterator<Item = &'r TestRun> {
    runs.iter().filter(|run| {
        run.at > failure.at
            && run.ending != TestEnding::Failed
            && test_runs::may_be_same_language(run.language.as_deref(), failure.language.as_deref())
    })
}

/// By two prompts later the user may well have mended things, or run the tests themselves.
fn is_recent(cx: &Context, run: &TestRun) -> bool {
    run.turn + 1 >= cx.session().progress.turn
}

/// A file that was written to reproduce a bug is deleted afterwards.
fn is_gone(cx: &Context, run: &TestRun) -> bool {
    let mut files = run.files.iter();
    !run.files.is_empty() && files.all(|file| cx.workspace().kind(file).is_none())
}

fn covers(later: &TestRun, failure: &TestRun) -> bool {
    let is_run_again = |file: &PathBuf| later.files.iter().any(|it| file.starts_with(it));
    later.is_whole || (!failure.files.is_empty() && failure.files.iter().all(is_run_again))
}

/// The agent broke the code to see a test fail, and has put back all as it was at the last pass.
fn was_experiment(cx: &Context, runs: &[TestRun], failure: &TestRun) -> bool {
    let passes = runs.iter().filter_map(|run| run.passed_at);
    let Some(last_pass) = passes.filter(|&at| at < failure.at).max() else {
        return false;
    };
    !changed_files::written_since(cx, failure.at).is_empty()
        && changed_files::since(cx, last_pass, |path| changed_files::is_source(cx, path)).is_empty()
}
