//! Keeps one call from filling the model's context.
//!
//! Before a call, it refuses to print all of a file that is too large. After a call, it has the
//! engine cut an output whose size could not be foreseen.

use std::path::Path;

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::{Context, advice};
use crate::model::{Action, Call, Effect, EffectKind, Effects, Lines, Outcome, Read, Role, View};
use crate::util::text;
use crate::workspace::format::LineCount;

pub static RULE: Rule = Rule {
    id: "large-output",
    summary: "Keeps a huge file, or a huge output, out of the context.",
    explanation: "Printing all of a file that is over `output.max_bytes` is denied, with its size, its line count and \
        a call for the first part. Other output over that size is cut to its head and tail where the host lets a hook \
        change it; the whole is kept in `.toolrail/documents/`, with secrets masked. A read tool that pages by itself \
        is left alone, and so is output that the host has already moved to a file.",
    policy: "[output]\nmax_bytes = 1000",
    fires: &["cat src/long.py", "head -n 5000 src/long.py"],
    passes: &[
        "cat src/long.py | head -20",
        "wc -l src/long.py",
        "cat src/long.py > /tmp/copy.py",
    ],
    check,
    ..Rule::DEFAULTS
};

/// Further files of one read are not looked at.
const MAX_FILES: usize = 50;

/// A read that shows all of a file, if the file has few enough lines.
struct Printing<'a> {
    read: &'a Read,
    /// The most lines that it shows, or `None` if there is no limit.
    max_lines: Option<usize>,
}

fn check(cx: &Context) -> Option<Finding> {
    if let Some((call, outcome)) = cx.after() {
        return after_call(cx, call, outcome);
    }
    before_call(cx, cx.before()?)
}

fn before_call(cx: &Context, call: &Call) -> Option<Finding> {
    if matches!(call.action, Action::Read { .. }) && cx.host().pages_reads {
        return None;
    }
    let effects = cx.effects();
    if cx.lacks_disk() && printings(effects).any(|printing| printing.max_lines.is_none()) {
        return Some(Finding::not_judged());
    }
    printings(effects).find_map(|printing| {
        let mut paths = printing.read.target.paths().iter().take(MAX_FILES);
        paths.find_map(|path| check_file(cx, path, &printing))
    })
}

fn after_call(cx: &Context, call: &Call, outcome: &Outcome) -> Option<Finding> {
    let size = outcome.text.len() as u64;
    if size <= cx.policy().output.max_bytes {
        return None;
    }
    if !outcome.rewritable || outcome.paged || matches!(call.action, Action::Read { .. }) {
        return None;
    }
    let whole = cx.workspace().document_path(outcome.text.as_bytes(), "txt");
    Some(output_cut(cx, size, &whole).with(Act::Cut { whole }))
}

fn printings(effects: &Effects) -> impl Iterator<Item = Printing<'_>> {
    effects
        .list
        .iter()
        .filter_map(|effect| as_printing(effects, effect))
}

fn as_printing<'a>(effects: &Effects, effect: &'a Effect) -> Option<Printing<'a>> {
    let EffectKind::Read(read) = &effect.kind else {
        return None;
    };
    let counts_own_lines = effects
        .cause_of(effect)
        .is_none_or(|run| run.has_role(Role::SelectsLines));
    let max_lines = match (read.view, read.lines) {
        (View::Shown | View::Encoded, Lines::All) => None,
        (View::Shown, Lines::Range { first: 0 | 1, last }) if counts_own_lines => last,
        (View::Shown, Lines::Last(count)) if counts_own_lines => Some(count),
        _ => return None,
    };
    // A count that has saturated is no limit.
    let max_lines = max_lines.filter(|&count| count < usize::MAX);
    Some(Printing { read, max_lines })
}

fn check_file(cx: &Context, path: &Path, printing: &Printing) -> Option<Finding> {
    let workspace = cx.workspace();
    let metadata = workspace.metadata(&workspace.real(path))?;
    if !metadata.is_file() || metadata.len() <= cx.policy().output.max_bytes {
        return None;
    }
    // What is on the disk now says nothing about a file that this call writes.
    if cx.effects().writes_to(path) {
        return None;
    }
    // A tool that shows images and PDFs does not print their bytes.
    if !cx.through_shell() && workspace.binary_format(path).is_some() {
        return None;
    }
    let LineCount { count, is_exact } =
        workspace.count_lines(path, printing.max_lines.unwrap_or(usize::MAX))?;
    if !is_exact && printing.max_lines.is_some() {
        return None;
    }
    let mut lines = text::count(count, "line");
    if !is_exact {
        lines.insert_str(0, "more than ");
    }
    let view = printing.read.view;
    Some(file_too_large(cx, path, metadata.len(), &lines, view))
}

fn file_too_large(cx: &Context, path: &Path, size: u64, lines: &str, view: View) -> Finding {
    let file = cx.show(path);
    let max_bytes = cx.policy().output.max_bytes;
    let what = format!(
        "{file} has {} in {lines}, over the limit of {} for one call.",
        text::size(size),
        text::size(max_bytes)
    );
    let next = if view == View::Encoded {
        let page_bytes = max_bytes.min(advice::PAGE_BYTES);
        let shorten = cx.dialect().choose(
            format!("head -c {page_bytes}"),
            "Select-Object -First 100".into(),
        );
        format!("add `| {shorten}`, or send the output to a file.")
    } else {
        let how = advice::how_to_view(cx, path);
        format!("search it, or read a range of its lines{how}.")
    };
    Finding::deny(what, next).about([file])
}

fn output_cut(cx: &Context, size: u64, whole: &Path) -> Finding {
    let what = format!(
        "This output of {} is cut to its head and tail. The whole is in {}.",
        text::size(size),
        cx.show(whole)
    );
    Finding::note(what, "search that file, or read a range of its lines.")
}
