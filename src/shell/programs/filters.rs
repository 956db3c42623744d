//! `sed` and `awk`: the few forms of their scripts whose effect is plain.

use super::git_queries::column;
use super::viewers::{change_all, input};
use super::{Invocation, Program};
use crate::model::{EffectKind, Lines, Nature, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::value::{Stream, Value};

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["sed", "gsed"]).code(sed),
    Program::transparent(&["awk", "gawk", "mawk"]).code(awk),
];

fn sed(call: &mut Invocation) {
    // `-i` may carry a suffix, as in `-i.bak`, or be followed by an empty one on BSD.
    let plain = |word: &Value| {
        if word.text.starts_with("-i") {
            Value::known("-i")
        } else {
            word.clone()
        }
    };
    let words: Vec<Value> = call
        .words
        .iter()
        .filter(|word| !word.text.is_empty())
        .map(plain)
        .collect();
    let args = Args::parse(&words, &["-e", "-f", "--expression", "--file", "-l"]);
    let given = args.has(&["-e", "-f", "--expression", "--file"]);
    let files = args.operands_from(usize::from(!given));
    if args.has(&["-i", "--in-place"]) {
        return change_all(call, files);
    }
    let scripts: Vec<&str> = args
        .values(&["-e", "--expression"])
        .map(|script| script.text.as_str())
        .collect();
    let script = if given {
        scripts.join(";")
    } else {
        args.operand(0).to_owned()
    };
    if let Some(file) = script
        .strip_prefix("w ")
        .or_else(|| Some(script.rsplit_once("/w ")?.1))
    {
        call.interpreter
            .write(&Value::known(file), &WriteKind::Replace);
    }
    let lines = if args.has(&["-n", "--quiet", "--silent"]) {
        printed(&script)
    } else {
        until_quit(&script)
    };
    let content = input(call, files, lines.unwrap_or(Lines::Some), View::Shown);
    if !script.split(';').any(drops_values) {
        call.ran.out = Stream {
            names: column(call, &content).filter(|_| script.starts_with("s/^")),
            ..content
        };
    }
}

/// `20q`
fn until_quit(script: &str) -> Option<Lines> {
    Some(Lines::Range {
        first: 1,
        last: Some(script.strip_suffix('q')?.parse().ok()?),
    })
}

/// `1,20p`, or several such ranges that leave no gap.
fn printed(script: &str) -> Option<Lines> {
    let mut ranges = script
        .split(';')
        .map(str::trim)
        .filter(|command| !command.is_empty())
        .map(range);
    let (first, mut last) = ranges.next()??;
    for next in ranges {
        let (_, end) =
            next.filter(|(start, _)| (first..=last.saturating_add(1)).contains(start))?;
        last = last.max(end);
    }
    Some(Lines::Range {
        first,
        last: (last < usize::MAX).then_some(last),
    })
}

fn range(command: &str) -> Option<(usize, usize)> {
    let range = command.strip_suffix('p')?.trim();
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    let first: usize = if range.is_empty() {
        return Some((1, usize::MAX));
    } else {
        first.parse().ok()?
    };
    let last = match last.strip_prefix('+') {
        _ if last == "$" => usize::MAX,
        Some(more) => first.saturating_add(more.parse().ok()?),
        None => last.parse().ok()?,
    };
    Some((first, last))
}

/// `s/=.*/=***/` shows the names in a settings file, and none of its values.
fn drops_values(command: &str) -> bool {
    let Some((pattern, replacement)) = command
        .trim()
        .strip_prefix("s/")
        .and_then(|it| it.split_once('/'))
    else {
        return false;
    };
    let pattern = pattern.replace('\\', "").replace("=)", "=");
    let pattern = pattern.trim_end_matches('$');
    let name = pattern
        .strip_suffix("=.*")
        .or_else(|| pattern.strip_suffix("=.+"));
    let spells_out_a_name = |name: &str| {
        name.split(['[', ']'])
            .step_by(2)
            .any(|it| it.contains(char::is_alphabetic))
    };
    name.is_some_and(|name| !spells_out_a_name(name)) && !replacement.contains('&')
}

fn awk(call: &mut Invocation) {
    let args = call.args(&["-F", "-v", "-f", "-i"]);
    let files = args.operands_from(usize::from(!args.has(&["-f"])));
    let files: Vec<Value> = files
        .iter()
        .filter(|file| !file.text.contains('='))
        .cloned()
        .collect();
    if args
        .value(&["-i"])
        .is_some_and(|library| library.text == "inplace")
    {
        return change_all(call, &files);
    }
    let program: String = args.operand(0).split_whitespace().collect();
    let quoted_after = |mark| {
        program
            .split(mark)
            .skip(1)
            .filter_map(|rest: &str| Some(rest.split_once('"')?.0))
    };
    if args.has(&["-f"]) || program.contains("system(") || program.contains(">\"") {
        call.run().nature = Nature::Opaque;
    }
    let is_file = |name: &&str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "./_-".contains(c))
    };
    for file in program
        .split_once("print")
        .into_iter()
        .flat_map(|_| quoted_after(">\""))
        .filter(is_file)
    {
        call.interpreter
            .write(&Value::known(file), &WriteKind::Append);
    }
    for name in quoted_after("ENVIRON[\"") {
        call.interpreter
            .emit(EffectKind::Variable(Some(name.to_owned())));
    }
    let content = input(
        call,
        &files,
        numbered(&program).unwrap_or(Lines::Some),
        View::Shown,
    );
    let shows_names_only = program.contains("print$1") && program.matches('$').count() == 1;
    if !(shows_names_only
        && args
            .value(&["-F"])
            .is_some_and(|separator| separator.text == "="))
    {
        call.ran.out = Stream {
            names: column(call, &content).filter(|_| program.starts_with("{print")),
            ..content
        };
    }
}

/// `1`, `{print}`, `NR>=5&&NR<=9`
fn numbered(program: &str) -> Option<Lines> {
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
