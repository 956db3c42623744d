//! How a program that filters text gets its input, and what becomes of the reads in that input.
//!
//! `cat a.txt | head -5` is one read of `a.txt`. `cat` notes it as a read of all lines, and the
//! [`Stream`] remembers which effect that is. `head` then narrows the same effect to five lines.

use crate::model::{EffectKind, Lines, Target, View};
use crate::shell::programs::behavior::CHANGE;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};

/// Reads `lines` of each of `files`, or of standard input if there are none, and passes them on in
/// the form `view`.
pub fn read_input(call: &mut Invocation, files: &[Value], lines: Lines, view: View) -> Stream {
    if files.is_empty() {
        return piped(call, lines, view);
    }
    let mut all = Stream::default();
    for file in files {
        let content = match file.text.as_str() {
            "-" | "/dev/stdin" => piped(call, lines, view),
            _ => call.interpreter.read(file, lines, view, None),
        };
        all.append(content);
    }
    all
}

/// Takes standard input, and narrows the reads that it carries to what this program lets through.
pub fn piped(call: &mut Invocation, lines: Lines, view: View) -> Stream {
    let mut stream = call.take_stdin();
    if lines == Lines::All && view == View::Shown {
        return stream;
    }
    let is_single_read = stream.content.len() == 1 && stream.text.is_empty();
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
