//! `sed`. We do not parse its language, but recognise the few kinds of script whose effect is plain.

use std::ops::RangeInclusive;

use super::input::{edit_in_place, read_input};
use crate::model::{Lines, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::programs::git::files_in_status;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};

const OPTIONS_WITH_VALUE: &[&str] = &["-e", "-f", "--expression", "--file", "-l"];

/// Without one of these, the first operand is the script.
const SCRIPT_OPTIONS: &[&str] = &["-e", "-f", "--expression", "--file"];

/// Stands for the address `$`.
const LAST_LINE: usize = usize::MAX;

pub fn sed(call: &mut Invocation) {
    let args = Args::parse(&without_backup_suffix(call.words), OPTIONS_WITH_VALUE);
    let files = if args.has(SCRIPT_OPTIONS) {
        &args.operands
    } else {
        args.operands_from(1)
    };
    if args.has(&["-i", "--in-place"]) {
        edit_in_place(call, files);
        return;
    }
    let script = script(&args);
    if let Some(file) = written_file(&script) {
        call.interpreter
            .write(&Value::known(file), &WriteKind::Replace);
    }
    let lines = if args.has(&["-n", "--quiet", "--silent"]) {
        printed_lines(&script)
    } else {
        lines_until_quit(&script)
    };
    let content = read_input(call, files, lines.unwrap_or(Lines::Some), View::Shown);
    if script.split(';').any(masks_values) {
        return;
    }
    // `git status --short | sed 's/^...//'` leaves the names.
    let names = if script.starts_with("s/^") {
        files_in_status(call, &content)
    } else {
        None
    };
    call.ran.out = Stream { names, ..content };
}

/// `-i` may carry a suffix for a backup, as in `-i.bak`, or on BSD be followed by an empty one.
/// Either would be taken for further options or for the script.
fn without_backup_suffix(words: &[Value]) -> Vec<Value> {
    let mut plain = Vec::new();
    for word in words {
        if word.text.starts_with("-i") {
            plain.push(Value::known("-i"));
        } else if !word.text.is_empty() {
            plain.push(word.clone());
        }
    }
    plain
}

fn script(args: &Args) -> String {
    if !args.has(SCRIPT_OPTIONS) {
        return args.operand(0).to_owned();
    }
    let parts = args
        .values(&["-e", "--expression"])
        .map(|part| part.text.as_str());
    parts.collect::<Vec<_>>().join(";")
}

/// The file in `w FILE` or `s/old/new/w FILE`.
fn written_file(script: &str) -> Option<&str> {
    if let Some(file) = script.strip_prefix("w ") {
        return Some(file);
    }
    script.rsplit_once("/w ").map(|(_, file)| file)
}

/// `20q` prints up to line 20, and quits.
fn lines_until_quit(script: &str) -> Option<Lines> {
    let last = script.strip_suffix('q')?.parse().ok()?;
    Some(Lines::Range {
        first: 1,
        last: Some(last),
    })
}

/// The lines of `1,20p`, or of several such commands that leave no gap.
fn printed_lines(script: &str) -> Option<Lines> {
    let mut commands = script
        .split(';')
        .map(str::trim)
        .filter(|command| !command.is_empty());
    let (first, mut last) = printed_range(commands.next()?)?.into_inner();
    for command in commands {
        let next = printed_range(command)?;
        let adjoins = (first..=last.saturating_add(1)).contains(next.start());
        if !adjoins {
            return None;
        }
        last = last.max(*next.end());
    }
    Some(Lines::Range {
        first,
        last: (last != LAST_LINE).then_some(last),
    })
}

/// Reads `p`, `5p`, `5,9p`, `5,+4p` and `5,$p`.
fn printed_range(command: &str) -> Option<RangeInclusive<usize>> {
    let address = command.strip_suffix('p')?.trim();
    if address.is_empty() {
        return Some(1..=LAST_LINE);
    }
    let (first, last) = address.split_once(',').unwrap_or((address, address));
    let first: usize = first.parse().ok()?;
    let last = if last == "$" {
        LAST_LINE
    } else if let Some(more) = last.strip_prefix('+') {
        first.saturating_add(more.parse().ok()?)
    } else {
        last.parse().ok()?
    };
    Some(first..=last)
}

/// Whether a command replaces the value of every `KEY=VALUE` line, as `s/=.*/=***/` does.
fn masks_values(command: &str) -> bool {
    let substitution = command.trim().strip_prefix("s/");
    let Some((pattern, replacement)) = substitution.and_then(|rest| rest.split_once('/')) else {
        return false;
    };
    // The key may be in a group, as in `\(^[^=]*=\).*`.
    let pattern = pattern.replace('\\', "").replace("=)", "=");
    let pattern = pattern.trim_end_matches('$');
    let Some(key) = pattern.strip_suffix("=.*").or(pattern.strip_suffix("=.+")) else {
        return false;
    };
    // `&` puts the match back, value and all.
    !picks_certain_keys(key) && !replacement.contains('&')
}

/// Whether a pattern has letters outside its brackets, so that other keys keep their values.
fn picks_certain_keys(pattern: &str) -> bool {
    let mut outside_brackets = pattern.split(['[', ']']).step_by(2);
    outside_brackets.any(|part| part.contains(char::is_alphabetic))
}
