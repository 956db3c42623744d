//! `awk`. We do not parse its language, but look for a few telling phrases in the program's text,
//! from which all white space is first removed.

use super::awk_program::does_more_than_print;
use super::awk_steps;
use super::input::{edit_in_place, filter_input};
use crate::model::{EffectKind, Lines, TextStep, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::programs::git::files_in_status;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::script_text::script_text;
use crate::shell::value::{Stream, Value};

const OPTIONS_WITH_VALUE: &[&str] = &["-F", "-v", "-f", "-i", "--field-separator", "--assign"];

/// Any other option may bring in code that we do not see, or write a profile.
const PLAIN_OPTIONS: &[&str] = &[
    "-F",
    "-v",
    "-i",
    "-b",
    "-M",
    "--field-separator",
    "--assign",
    "--csv",
    "--posix",
    "--re-interval",
];

/// How `print > "FILE"` and `print >> "FILE"` go on to the name.
const REDIRECTION: &str = ">\"";

pub fn awk(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    let files = input_files(&args);
    let program: String = args.operand(0).split_whitespace().collect();
    if !only_prints(&args) {
        call.is_opaque();
        note_writes(call, &program);
    }
    // GNU awk edits in place by loading a library: `-i inplace`.
    if args
        .value(&["-i"])
        .is_some_and(|library| library.text == "inplace")
    {
        edit_in_place(call, &files);
        return;
    }
    for name in strings_after(&program, "ENVIRON[\"") {
        call.interpreter
            .emit(EffectKind::Variable(Some(name.to_owned())));
    }
    let lines = printed_lines(&program).unwrap_or(Lines::Some);
    let steps = match lines {
        Lines::Some => steps(&args).unwrap_or_else(|| TextStep::taking(lines)),
        _ => TextStep::taking(lines),
    };
    let content = filter_input(call, &files, lines, View::Shown, &steps);
    if prints_only_keys(&program, &args) {
        call.ran.out = content.only_names_of_settings();
        return;
    }
    // `git status --short | awk '{print $2}'` leaves the names.
    let names = if program.starts_with("{print") {
        files_in_status(call, &content)
    } else {
        None
    };
    call.ran.out = Stream { names, ..content };
}

fn steps(args: &Args) -> Option<Vec<TextStep>> {
    const SEPARATOR_OPTIONS: &[&str] = &["-F", "--field-separator"];

    // A variable may change how the input is split.
    let sets_variable = args
        .operands_from(1)
        .iter()
        .any(|word| word.text.contains('='));
    if sets_variable || !args.has_only(SEPARATOR_OPTIONS) {
        return None;
    }
    let separator = args
        .value(SEPARATOR_OPTIONS)
        .map(|given| given.text.as_str());
    awk_steps::steps(args.operands.first()?.literal()?, separator)
}

fn only_prints(args: &Args) -> bool {
    let loads_library = args.values(&["-i"]).any(|name| name.text != "inplace");
    if loads_library || !args.has_only(PLAIN_OPTIONS) {
        return false;
    }
    let program = args.operands.first().and_then(script_text);
    program.is_some_and(|program| !does_more_than_print(&program))
}

/// The operands after the program, apart from those that set a variable: `NAME=VALUE`.
fn input_files(args: &Args) -> Vec<Value> {
    let operands = if args.has(&["-f"]) {
        &args.operands
    } else {
        args.operands_from(1)
    };
    operands
        .iter()
        .filter(|file| !file.text.contains('='))
        .cloned()
        .collect()
}

/// The text between each `opening`, which ends in a quote, and the next quote.
fn strings_after<'p>(program: &'p str, opening: &str) -> impl Iterator<Item = &'p str> {
    let rests = program.split(opening).skip(1);
    rests.filter_map(|rest| rest.split_once('"').map(|(text, _)| text))
}

/// `>` also compares, so a string after it counts only if the program prints and the string looks
/// like a path. Given that doubt, the write is noted as the milder kind.
fn note_writes(call: &mut Invocation, program: &str) {
    if !program.contains("print") {
        return;
    }
    for file in strings_after(program, REDIRECTION).filter(|text| looks_like_path(text)) {
        call.interpreter
            .write(&Value::known(file), &WriteKind::Append);
    }
}

fn looks_like_path(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "./_-".contains(c))
}

/// The lines that `1`, `{print}` or `NR>=5&&NR<=9` prints.
fn printed_lines(program: &str) -> Option<Lines> {
    let condition = program
        .trim_end_matches("{print}")
        .trim_end_matches("{print$0}");
    if matches!(condition, "" | "1") {
        return Some(Lines::All);
    }
    let (first, last) = condition.strip_prefix("NR>=")?.split_once("&&NR<=")?;
    Some(Lines::Range {
        first: first.parse().ok()?,
        last: Some(last.parse().ok()?),
    })
}

/// `awk -F= '{print $1}' .env` shows the names of the settings, and none of their values.
fn prints_only_keys(program: &str, args: &Args) -> bool {
    let splits_at_equals = args
        .value(&["-F"])
        .is_some_and(|separator| separator.text == "=");
    splits_at_equals && program.contains("print$1") && program.matches('$').count() == 1
}
