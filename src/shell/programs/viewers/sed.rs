//! `sed`. To tell which lines it prints, we recognise the few kinds of script whose effect is plain.

use std::ops::RangeInclusive;

use super::input::{edit_in_place, filter_input};
use super::output::keep_backups;
use super::sed_script::written_files;
use super::sed_steps;
use crate::model::{Lines, TextStep, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::programs::git::files_in_status;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::regex_syntax::Dialect;
use crate::shell::programs::script_text::script_text;
use crate::shell::value::{Stream, Value};

const OPTIONS_WITH_VALUE: &[&str] = &["-e", "-f", "--expression", "--file", "-l"];

/// Without one of these, the first operand is the script.
const SCRIPT_OPTIONS: &[&str] = &["-e", "-f", "--expression", "--file"];

const QUIET_OPTIONS: &[&str] = &["-n", "--quiet", "--silent"];

/// Stands for the address `$`.
const LAST_LINE: usize = usize::MAX;

pub fn sed(call: &mut Invocation) {
    let mut words = call.words.to_vec();
    // BSD's `-i ''` asks for no backup.
    words.retain(|word| !word.text.is_empty());
    let suffix = take_backup_suffix(&mut words);
    let args = Args::parse(&words, OPTIONS_WITH_VALUE);
    note_script_effects(call, &args);
    let files = if args.has(SCRIPT_OPTIONS) {
        &args.operands
    } else {
        args.operands_from(1)
    };
    if args.has(&["-i", "-I", "--in-place"]) {
        let long_form = args.value(&["--in-place"]);
        keep_backups(call, files, long_form.map_or(&suffix, |given| &given.text));
        edit_in_place(call, files);
        return;
    }
    let script = script(&args);
    let lines = if args.has(QUIET_OPTIONS) {
        printed_lines(&script)
    } else {
        lines_until_quit(&script)
    };
    let steps = lines.map_or_else(|| steps(&script, &args), TextStep::taking);
    let content = filter_input(
        call,
        files,
        lines.unwrap_or(Lines::Some),
        View::Shown,
        &steps,
    );
    if script.split(';').any(masks_values) {
        call.ran.out = content.only_names_of_settings();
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

fn steps(script: &str, args: &Args) -> Vec<TextStep> {
    let mut words = args.values(SCRIPT_OPTIONS).chain(args.operands.first());
    if args.has(&["-f", "--file", "-z", "--null-data"]) || words.any(|word| word.unknown) {
        return vec![TextStep::Unknown];
    }
    sed_steps::steps(script, &Dialect::of("sed", args), args.has(QUIET_OPTIONS))
        .unwrap_or_else(|| vec![TextStep::Unknown])
}

/// Takes the suffix for a backup out of the arguments, where it would be taken for further options or
/// for the script. It is attached, as in `-i.bak` and `-Ei.bak`, or on BSD the next word.
fn take_backup_suffix(words: &mut Vec<Value>) -> String {
    const LETTERS_WITHOUT_VALUE: [char; 6] = ['n', 'E', 'r', 's', 'u', 'z'];

    for at in 0..words.len() {
        let text = &mut words[at].text;
        let letters = text.strip_prefix('-').unwrap_or_default();
        let from_option = letters.trim_start_matches(LETTERS_WITHOUT_VALUE);
        let Some(attached) = from_option.strip_prefix(['i', 'I']) else {
            continue;
        };
        if !attached.is_empty() {
            let start = text.len() - attached.len();
            return text.split_off(start);
        }
        // No script starts with a dot, but a file that follows the script may.
        if at + 2 < words.len()
            && words[at + 1].text.starts_with('.')
            && words[..at].iter().all(is_flag)
        {
            return words.remove(at + 1).text;
        }
    }
    String::new()
}

fn is_flag(word: &Value) -> bool {
    word.text.starts_with('-')
}

/// Notes the files that the script writes. The run is opaque if the script may do more than that.
fn note_script_effects(call: &mut Invocation, args: &Args) {
    if args.has(&["-f", "--file"]) {
        return call.is_opaque();
    }
    let parts: Vec<&Value> = if args.has(SCRIPT_OPTIONS) {
        args.values(SCRIPT_OPTIONS).collect()
    } else {
        args.operands.iter().take(1).collect()
    };
    let lines: Option<Vec<String>> = parts.iter().map(|part| script_text(part)).collect();
    let script = lines.map(|lines| lines.join("\n"));
    let Some(files) = script.as_deref().and_then(written_files) else {
        return call.is_opaque();
    };
    // The unknown part may be in the file's name.
    if !files.is_empty() && parts.iter().any(|part| part.unknown) {
        return call.is_opaque();
    }
    for file in files {
        call.interpreter
            .write(&Value::known(file), &WriteKind::Replace);
    }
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
