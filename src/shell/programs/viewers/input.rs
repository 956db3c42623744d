//! How a program that filters text gets its input, and what becomes of the reads in that input.
//!
//! `cat a.txt | head -5` is one read of `a.txt`. `cat` notes it as a read of all lines, and the
//! [`Stream`] remembers which effect that is. `head` then narrows the same effect to five lines.

use crate::model::{EffectKind, Lines, Target, TextStep, View};
use crate::shell::programs::behavior::CHANGE;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};

/// Reads `lines` of each of `files`, or of standard input if there are none, and passes them on in
/// the form `view`.
pub fn read_input(call: &mut Invocation, files: &[Value], lines: Lines, view: View) -> Stream {
    filter_input(call, files, lines, view, &plain_steps(lines, view))
}

/// Like [`read_input`], for a program of which we know exactly what it does to the text.
pub fn filter_input(
    call: &mut Invocation,
    files: &[Value],
    lines: Lines,
    view: View,
    steps: &[TextStep],
) -> Stream {
    if files.is_empty() {
        return piped_through(call, lines, view, steps);
    }
    // Some programs count lines across all of their files.
    let is_several = files.len() > 1 || files[0].pattern.is_some();
    let steps = after_mixing(is_several, steps);
    let mut all = Stream::default();
    for file in files {
        let content = match file.text.as_str() {
            "-" | "/dev/stdin" => piped_through(call, lines, view, &steps),
            _ => call
                .interpreter
                .read_through(file, lines, view, None, &steps),
        };
        all.append(content);
    }
    all
}

fn plain_steps(lines: Lines, view: View) -> Vec<TextStep> {
    if view == View::Encoded {
        return vec![TextStep::Unknown];
    }
    TextStep::taking(lines)
}

/// `steps`, for input in which a file's lines may be mixed with others.
fn after_mixing(is_mixed: bool, steps: &[TextStep]) -> Vec<TextStep> {
    // A query is made of each document on its own.
    if !is_mixed || matches!(steps, [] | [TextStep::Select { .. }]) {
        return steps.to_vec();
    }
    [&[TextStep::Shuffle], steps].concat()
}

/// Takes standard input, and narrows the reads that it carries to what this program lets through.
pub fn piped_through(
    call: &mut Invocation,
    lines: Lines,
    view: View,
    steps: &[TextStep],
) -> Stream {
    let mut stream = call.take_stdin();
    let is_single_read = stream.content.len() == 1 && stream.text.is_empty();
    stream.pass_through(&after_mixing(!is_single_read, steps));
    if lines == Lines::All && view == View::Shown {
        return stream;
    }
    for carried in &mut stream.content {
        if let EffectKind::Read(read) = &mut call.interpreter.effects.list[carried.effect].kind {
            // The stream's line numbers are a file's only if the stream holds nothing else.
            let is_one_file = is_single_read && matches!(read.target, Target::Path(_));
            read.lines = if is_one_file || lines == Lines::All {
                narrow(read.lines, lines)
            } else {
                Lines::Some
            };
        }
        if carried.form == View::Shown {
            carried.form = view;
        }
    }
    // A file that lists names would be read whole to learn them, but only a part of it is left.
    if matches!(stream.names, Some(Target::Listed { .. })) {
        stream.names = None;
    }
    Stream {
        text: String::new(),
        unknown: true,
        ..stream
    }
}

/// The lines of a file that are left when `outer` is taken from it, and then `inner` from those.
fn narrow(outer: Lines, inner: Lines) -> Lines {
    if outer == Lines::All {
        return inner;
    }
    if inner == Lines::All {
        return outer;
    }
    let Lines::Range {
        first: start,
        last: end,
    } = outer
    else {
        return Lines::Some;
    };
    match (inner, end) {
        (Lines::Range { first, last }, _) => {
            let last = last.map(|last| line_in_file(start, last));
            Lines::Range {
                first: line_in_file(start, first),
                last: [last, end].into_iter().flatten().min(),
            }
        }
        (Lines::Last(count), Some(end)) => Lines::Range {
            first: start.max(end.saturating_sub(count).saturating_add(1)),
            last: Some(end),
        },
        _ => Lines::Some,
    }
}

/// The number in the file of the `line`th line of a part that begins at line `start`.
fn line_in_file(start: usize, line: usize) -> usize {
    start.saturating_add(line).saturating_sub(1)
}

/// The program writes its result back into `files` and prints nothing, as `sed -i` does.
pub fn edit_in_place(call: &mut Invocation, files: &[Value]) {
    call.ran.out = Stream::default();
    for file in files {
        call.interpreter.write(file, CHANGE);
    }
}
