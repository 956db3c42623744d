//! `git diff | git apply -R`: applying the work tree's own diff in reverse discards its changes.

use super::action::{self, pathspecs};
use crate::model::{EffectKind, GitAction, Run, Spared};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Report, Value};

/// With these, the work tree is left alone, or we cannot tell which files are patched.
const OTHER_TARGET_OPTIONS: &[&str] = &[
    "--cached",
    "--include",
    "--exclude",
    "--directory",
    "-d",
    "-o",
];

/// With these, the diff is not that from the saved content to the work tree.
const OTHER_DIFF_OPTIONS: &[&str] = &["--cached", "--staged", "--no-index", "-R"];

/// Notes the discard, if `git apply` or `patch` with these arguments comes to one.
pub fn read_reversal(call: &mut Invocation, args: &Args) {
    if !args.has(&["-R", "--reverse"]) || args.has(OTHER_TARGET_OPTIONS) {
        return;
    }
    let Some(diff) = diff_in_input(call, args) else {
        return;
    };
    let diff = Args::parse(&words_after_subcommand(&diff), &[]);
    let revision_count = diff.before_dashes.unwrap_or_else(|| {
        let words = diff.operands.iter();
        words.take_while(|word| !names_files(call, word)).count()
    });
    let compares_commits =
        revision_count > 1 || (revision_count == 1 && diff.operand(0).contains(".."));
    if compares_commits || diff.has(OTHER_DIFF_OPTIONS) {
        return;
    }
    let Some(mut pathspecs) = pathspecs(call, diff.operands_from(revision_count)) else {
        return;
    };
    // Files outside the working directory are not patched.
    if pathspecs.is_empty() {
        pathspecs.push(".".to_owned());
    }
    let discard = GitAction::Discard {
        pathspecs,
        source: None,
        staged_too: revision_count == 1 && args.has(&["--index"]),
        spares: Spared::Nothing,
    };
    action::emit(call, discard);
}

/// The `git diff` that prints the patch, if it runs in the same folder and no file keeps its output.
fn diff_in_input(call: &Invocation, args: &Args) -> Option<Run> {
    let patch = match args.operands.first() {
        Some(file) if file.text != "-" => file.pipe.as_deref()?,
        _ => &call.stdin,
    };
    let Report::Diff { run: index } = patch.report? else {
        return None;
    };
    let effects = &call.interpreter.effects;
    let mut since_diff = effects.kinds().take(call.index).skip(index);
    if since_diff.any(|kind| matches!(kind, EffectKind::Write(_))) {
        return None;
    }
    let run = effects.run_at(index)?;
    if run.dir.as_deref() != call.dir() {
        return None;
    }
    Some(run.clone())
}

fn words_after_subcommand(run: &Run) -> Vec<Value> {
    let words = run.args.iter().skip(run.global_options + 1);
    words
        .map(|word| Value {
            unknown: !word.known,
            ..Value::known(&word.text)
        })
        .collect()
}

fn names_files(call: &Invocation, word: &Value) -> bool {
    word.unknown || word.text.contains('*') || call.kind_of(word).is_some()
}
