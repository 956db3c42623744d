//! Programs that print files as they are, whole or in part, or in another encoding.

use super::input::{filter_input, read_input};
use super::output::InputAndOutput;
use crate::model::{Lines, Nature, TextStep, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::programs::behavior::CHANGE;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};

const HEAD_OPTIONS_WITH_VALUE: &[&str] = &["-n", "-c", "--lines", "--bytes", "--pid", "-s"];

/// `cat` and its like print all of each file. Only `bat` can be given a range.
pub fn print_files(call: &mut Invocation, args: &Args) {
    let lines = if args.has(&["-r", "--line-range"]) {
        Lines::Some
    } else {
        Lines::All
    };
    let steps: &[TextStep] = match call.name {
        "cat" | "less" | "more" if args.has_only(&[]) => &[],
        "cat" if args.has_only(&["-n"]) => &[TextStep::Number],
        _ => &[TextStep::Unknown],
    };
    call.ran.out = filter_input(call, &args.operands, lines, View::Shown, steps);
}

pub fn head(call: &mut Invocation) {
    let args = call.args(HEAD_OPTIONS_WITH_VALUE);
    let lines = match line_count(call.words, &args).map(str::parse) {
        Some(Ok(count)) => Lines::Range {
            first: 1,
            last: Some(count),
        },
        _ => Lines::Some,
    };
    let steps = match args
        .value(&["-c", "--bytes"])
        .map(|count| count.text.parse())
    {
        // No line can show more than that much of its start.
        Some(Ok(count)) => vec![TextStep::Characters(vec![1..=count]), TextStep::Unknown],
        _ => TextStep::taking(lines),
    };
    call.ran.out = filter_input(call, &args.operands, lines, View::Shown, &steps);
}

pub fn tail(call: &mut Invocation) {
    let args = call.args(HEAD_OPTIONS_WITH_VALUE);
    let lines = line_count(call.words, &args)
        .and_then(lines_of_tail)
        .unwrap_or(Lines::Some);
    // A log grows by itself, so looking at its end again is no needless repeat.
    if args.operands.iter().any(is_log) {
        call.run().nature = Nature::Status;
    }
    call.ran.out = read_input(call, &args.operands, lines, View::Shown);
}

/// The count in `-n 5` or `-5`, as it is written. `None` if the program counts bytes.
fn line_count<'a>(words: &'a [Value], args: &'a Args) -> Option<&'a str> {
    const DEFAULT_COUNT: &str = "10";

    if args.has(&["-c", "--bytes"]) {
        return None;
    }
    if let Some(count) = args.value(&["-n", "--lines"]) {
        return Some(&count.text);
    }
    let mut options = words.iter().filter_map(|word| word.text.strip_prefix('-'));
    let bare_count = options.find(|option| option.parse::<usize>().is_ok());
    Some(bare_count.unwrap_or(DEFAULT_COUNT))
}

/// `tail -n 5` prints the last five lines, and `tail -n +5` prints from the fifth on.
fn lines_of_tail(count: &str) -> Option<Lines> {
    let number = count.parse().ok()?;
    if count.starts_with('+') {
        return Some(Lines::Range {
            first: number,
            last: None,
        });
    }
    Some(Lines::Last(number))
}

fn is_log(file: &Value) -> bool {
    file.text.ends_with(".log") || file.text.ends_with(".out")
}

/// `base64`, `od` and the like still reveal a file, although not as text.
pub fn encode(call: &mut Invocation, args: &Args) {
    const LENGTH_OPTIONS: &[&str] = &["-l", "-n", "-N"];

    let lines = if args.has(LENGTH_OPTIONS) {
        Lines::Some
    } else {
        Lines::All
    };
    call.ran.out = Stream {
        names: None,
        ..read_input(call, &args.operands, lines, View::Encoded)
    };
}

/// `xxd [OPTION…] [INPUT [OUTPUT]]`. Its options are words with one dash, and form no clusters.
pub fn xxd(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] = &[
        "-c",
        "-cols",
        "-g",
        "-groupsize",
        "-l",
        "-len",
        "-n",
        "-name",
        "-o",
        "-offset",
        "-s",
        "-seek",
        "-R",
    ];

    let mut operands = Vec::new();
    let mut words = call.words.iter();
    while let Some(word) = words.next() {
        if OPTIONS_WITH_VALUE.contains(&word.text.as_str()) {
            words.next();
        } else if word.text == "-" || !word.text.starts_with('-') {
            operands.push(word.clone());
        }
    }
    let is_limited = call.words.iter().any(|word| word.text.starts_with("-l"));
    let lines = if is_limited { Lines::Some } else { Lines::All };
    let files = InputAndOutput::of(call, &operands);
    let content = read_input(call, &files.input, lines, View::Encoded);
    match files.output {
        // Turning a dump back into bytes patches the file, and does not empty it first.
        Some(file) if call.words.iter().any(|word| word.text.starts_with("-r")) => {
            call.interpreter.write(&file, CHANGE);
        }
        Some(file) => call.interpreter.write(&file, &WriteKind::Replace),
        None => {
            call.ran.out = Stream {
                names: None,
                ..content
            }
        }
    }
}

/// `wc` and the checksums read their files, and print nothing of the content.
pub fn measure(call: &mut Invocation, args: &Args) {
    read_input(call, &args.operands, Lines::All, View::Shown);
}
