//! Programs that print some of their input, or all of it rearranged: `sort`, `cut`, `diff`, `jq`.

use super::input::{edit_in_place, filter_input};
use super::jq_steps;
use super::output::InputAndOutput;
use crate::model::{EffectKind, FileKind, Lines, TextStep, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::programs::behavior::CHANGE;
use crate::shell::programs::git::files_in_status;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};
use std::ops::RangeInclusive;

/// A list of files that goes through one of these is taken to be the same list afterwards.
const PROGRAMS_THAT_KEEP_NAMES: &[&str] = &["sort", "uniq", "tac", "tr"];

/// Any other option may change what the filter is applied to.
const JQ_OUTPUT_OPTIONS: &[&str] = &[
    "-c",
    "-e",
    "-j",
    "-o",
    "-r",
    "-M",
    "-S",
    "--compact-output",
    "--indent",
    "--raw-output",
];

pub fn reshape_files(call: &mut Invocation, args: &Args) {
    reshape(call, args, &args.operands, reordering(call.name, args));
}

pub fn uniq(call: &mut Invocation, args: &Args) {
    let files = InputAndOutput::of(call, &args.operands);
    reshape(call, args, &files.input, reordering(call.name, args));
    if let Some(output) = files.output {
        call.ran.out = Stream::default();
        call.interpreter.write(&output, &WriteKind::Replace);
    }
}

/// The operands of `tr` are sets of characters. It reads only its input.
pub fn tr(call: &mut Invocation, args: &Args) {
    let step = deletion(args).unwrap_or(TextStep::Unknown);
    reshape(call, args, &[], step);
}

/// What `tr -d` does with characters that stand for themselves, such as quotes.
fn deletion(args: &Args) -> Option<TextStep> {
    let characters = args.operands.first()?.literal()?;
    let is_plain = !characters.is_empty() && characters.chars().all(|c| "\"' ".contains(c));
    if !is_plain || !args.has(&["-d"]) || !args.has_only(&["-d"]) {
        return None;
    }
    Some(TextStep::removing(format!("[{characters}]")))
}

fn reordering(program: &str, args: &Args) -> TextStep {
    match program {
        "sort" | "tac" => TextStep::Shuffle,
        "uniq" if args.has_only(&[]) => TextStep::Shuffle,
        _ => TextStep::Unknown,
    }
}

pub fn cut(call: &mut Invocation, args: &Args) {
    let step = cut_step(args).unwrap_or(TextStep::Unknown);
    reshape(call, args, &args.operands, step);
    // `cut -d= -f1 .env` shows the names of the settings, and none of their values.
    let splits_at_equals = args
        .value(&["-d"])
        .is_some_and(|delimiter| delimiter.text == "=");
    let takes_first_field = args.value(&["-f"]).is_some_and(|fields| fields.text == "1");
    if splits_at_equals && takes_first_field {
        call.ran.out = std::mem::take(&mut call.ran.out).only_names_of_settings();
    }
}

fn cut_step(args: &Args) -> Option<TextStep> {
    const FOLLOWED_OPTIONS: &[&str] = &["-b", "-c", "-d", "-f", "--delimiter", "--fields"];

    if !args.has_only(FOLLOWED_OPTIONS) {
        return None;
    }
    if let Some(list) = args.value(&["-b", "-c"]) {
        return Some(TextStep::Characters(ranges(&list.text)?));
    }
    let delimiter = args.value(&["-d", "--delimiter"]);
    Some(TextStep::Fields {
        separator: regex_lite::escape(delimiter.map_or("\t", |given| &given.text)),
        kept: ranges(&args.value(&["-f", "--fields"])?.text)?,
        keeps_unsplit: true,
    })
}

/// Reads a list such as `1,3-5,7-`.
fn ranges(list: &str) -> Option<Vec<RangeInclusive<usize>>> {
    let mut ranges = Vec::new();
    for item in list.split(',') {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let first = if first.is_empty() {
            1
        } else {
            first.parse().ok()?
        };
        let last = if last.is_empty() {
            usize::MAX
        } else {
            last.parse().ok()?
        };
        ranges.push(first..=last);
    }
    Some(ranges)
}

fn reshape(call: &mut Invocation, args: &Args, files: &[Value], step: TextStep) {
    let mut content = filter_input(call, files, Lines::Some, View::Shown, &[step]);
    if let Some(output) = args.value(&["-o", "--output"]) {
        let is_in_place = files.iter().any(|file| file.text == output.text);
        let kind = if is_in_place {
            CHANGE.clone()
        } else {
            WriteKind::Replace
        };
        call.interpreter.write(output, &kind);
        return;
    }
    // `diff -q` says only whether the files differ.
    if args.has(&["-q", "--brief"]) {
        return;
    }
    if content.names.is_none() || !PROGRAMS_THAT_KEEP_NAMES.contains(&call.name) {
        content.names = files_in_status(call, &content);
    }
    call.ran.out = content;
}

/// `jq FILTER [FILE…]`, and `yq`, which can also edit a file in place.
pub fn jq(call: &mut Invocation, args: &Args) {
    let filter = args.operand(0);
    if matches!(filter, "env" | "$ENV") {
        call.interpreter.emit(EffectKind::Variable(None));
    }
    let files = jq_files(args);
    if call.name == "yq" && args.has(&["-i", "--inplace", "--in-place"]) {
        let edited = edited_by_yq(call, &args.operands);
        edit_in_place(call, &edited);
        return;
    }
    let lines = match filter {
        "" | "." => Lines::All,
        _ => Lines::Some,
    };
    let step = if args.has_only(JQ_OUTPUT_OPTIONS) {
        jq_steps::step(filter)
    } else {
        TextStep::Unknown
    };
    call.ran.out = Stream {
        text: String::new(),
        unknown: true,
        names: None,
        ..filter_input(call, files, lines, View::Shown, &[step])
    };
}

/// A subcommand and a filter may or may not come first, so only the last operand is surely a file.
fn edited_by_yq(call: &Invocation, operands: &[Value]) -> Vec<Value> {
    let Some((last, others)) = operands.split_last() else {
        return Vec::new();
    };
    let files = others
        .iter()
        .filter(|word| call.kind_of(word) == Some(FileKind::File));
    files.chain([last]).cloned().collect()
}

fn jq_files(args: &Args) -> &[Value] {
    if !args.has(&["--arg", "--argjson"]) {
        return args.operands_from(1);
    }
    // `--arg NAME VALUE` has two values, which pass for operands here. So only the last operand is
    // taken for a file, and only if there is room before it for those two and the filter.
    match args.operands.as_slice() {
        [_, _, _, .., file] => std::slice::from_ref(file),
        _ => &[],
    }
}
