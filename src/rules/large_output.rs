use std::path::Path;

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::Context;
use crate::analysis::advice::as_with;
use crate::analysis::advice::{PAGE_BYTES, viewing_command};
use crate::model::{Action, Effect, EffectKind, Lines, Read, View};
use crate::util::text::{self, among};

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

const ALL: usize = usize::MAX;

/// Whether judging this call takes a look at the disk.
fn needs_disk(cx: &Context) -> bool {
    cx.effects()
        .list
        .iter()
        .any(|effect| view(cx, effect).is_some_and(|(_, most)| most == ALL))
}

fn check(cx: &Context) -> Option<Finding> {
    if cx.lacks_disk() && needs_disk(cx) {
        return Some(Finding::not_judged());
    }
    let max = cx.policy().output.max_bytes;
    let Some((call, outcome)) = cx.after() else {
        let mut views = cx
            .effects()
            .list
            .iter()
            .filter_map(|effect| view(cx, effect));
        return views.find_map(|(read, most)| {
            read.target
                .paths()
                .iter()
                .take(50)
                .find_map(|path| whole_file(cx, path, read.view, most))
        });
    };
    let size = outcome.text.len() as u64;
    if size <= max
        || !outcome.rewritable
        || outcome.paged
        || matches!(call.action, Action::Read { .. })
    {
        return None;
    }
    let whole = cx.workspace().document_path(outcome.text.as_bytes(), "txt");
    let what = format!(
        "This output of {} is cut to its head and tail. The whole is in {}.",
        text::size(size),
        cx.show(&whole)
    );
    Some(
        Finding::note(what, "search that file, or read a range of its lines.")
            .with(Act::Cut { whole }),
    )
}

/// A read that may show a whole file, and the most lines that it would show.
fn view<'a>(cx: &Context, effect: &'a Effect) -> Option<(&'a Read, usize)> {
    let EffectKind::Read(read) = &effect.kind else {
        return None;
    };
    if matches!(cx.before()?.action, Action::Read { .. }) && cx.host().pages_reads {
        return None;
    }
    // After `jq .` or `xxd`, a range is no longer one of the file's own lines.
    let counts_lines = || {
        effect
            .by
            .and_then(|by| cx.effects().run_at(by))
            .is_none_or(|run| among(&run.program, "head tail sed"))
    };
    match (read.view, read.lines) {
        (View::Shown | View::Encoded, Lines::All) => Some((read, ALL)),
        (View::Shown, Lines::Range { first: 0 | 1, last }) if counts_lines() => {
            Some((read, last.unwrap_or(ALL)))
        }
        (View::Shown, Lines::Last(count)) if counts_lines() => Some((read, count)),
        _ => None,
    }
}

fn whole_file(cx: &Context, path: &Path, view: View, most: usize) -> Option<Finding> {
    let max = cx.policy().output.max_bytes;
    let size = size_of(cx, path).filter(|&size| size > max)?;
    let is_rewritten = cx
        .effects()
        .writes()
        .any(|write| write.target.paths().iter().any(|it| it == path));
    // A tool that shows images and PDFs does not pour their bytes.
    if is_rewritten || !cx.through_shell() && cx.workspace().binary_format(path).is_some() {
        return None;
    }
    let (count, is_exact) = cx
        .workspace()
        .count_lines(path, most)
        .filter(|&(_, all)| all || most == ALL)?;
    let what = format!(
        "{} has {} in {}{}, over the limit of {} for one call.",
        cx.show(path),
        text::size(size),
        if is_exact { "" } else { "more than " },
        text::count(count, "line"),
        text::size(max)
    );
    let next = match view {
        View::Encoded => format!(
            "add `| head -c {}`, or send the output to a file.",
            max.min(PAGE_BYTES)
        ),
        _ => format!(
            "search it, or read a range of its lines{}.",
            as_with(cx, ", as with", &viewing_command(cx, path))
        ),
    };
    Some(Finding::deny(what, next).about([cx.show(path)]))
}

fn size_of(cx: &Context, path: &Path) -> Option<u64> {
    cx.workspace()
        .metadata(&cx.workspace().real(path))
        .filter(std::fs::Metadata::is_file)
        .map(|file| file.len())
}
