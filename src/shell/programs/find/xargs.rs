//! `xargs` and GNU `parallel`, which make their input into the arguments of a command.

use super::placeholder::{PLACEHOLDER, run_with_item};
use crate::model::TextStep;
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};
use crate::util::text;

const OPTIONS_WITH_VALUE: &[&str] = &[
    "-I",
    "-n",
    "-P",
    "-L",
    "-d",
    "-s",
    "-a",
    "-E",
    "-J",
    "-R",
    "-S",
    "--max-args",
    "--max-procs",
    "--delimiter",
    "--arg-file",
];

#[rustfmt::skip]
const PARALLEL_OPTIONS_WITH_VALUE: &[&str] = &[
    "-a", "-C", "-d", "-E", "-I", "-j", "-L", "-n", "-N", "-P", "-S", "--arg-file", "--colsep",
    "--delay", "--delimiter", "--env", "--halt", "--joblog", "--jobs", "--load", "--max-args",
    "--max-procs", "--memfree", "--results", "--retries", "--sshlogin", "--tagstring", "--timeout",
    "--tmpdir", "--workdir",
];

/// The variable that holds the current item. No variable of a script can have this name.
const ITEM_VARIABLE: &str = "{item}";

pub fn xargs(call: &mut Invocation) {
    let args = call.leading(OPTIONS_WITH_VALUE);
    let Some(items) = take_items(call, &args) else {
        return;
    };
    call.mark_as_wrapper();
    // BSD's `-J` puts all the items in the place of one argument.
    if let Some(placeholder) = args.value(&["-J"])
        && let Some(at) = args
            .operands
            .iter()
            .position(|word| word.text == placeholder.text)
    {
        call.wraps(&[&args.operands[..at], &items, &args.operands[at + 1..]].concat());
        return;
    }
    match chosen_placeholder(&args) {
        Some(placeholder) => run_for_each(call, &args.operands, placeholder, items),
        None => call.wraps(&[args.operands, items].concat()),
    }
}

/// `parallel [OPTION…] [COMMAND…] [::: ITEM…]…`. Without `:::`, the items are the lines of its input.
pub fn parallel(call: &mut Invocation) {
    let args = call.leading(PARALLEL_OPTIONS_WITH_VALUE);
    if args.has(&["--dry-run", "--dryrun"]) {
        return;
    }
    let is_separator = |word: &Value| word.text.starts_with(":::");
    let length = args
        .operands
        .iter()
        .take_while(|word| !is_separator(word))
        .count();
    let (command, lists) = args.operands.split_at(length);
    let mut items = match lists.first().map(|separator| separator.text.as_str()) {
        None if !args.has(&["-a", "--arg-file"]) => lines_of(call.take_stdin()),
        Some(":::") => {
            let words = lists.iter().filter(|word| !is_separator(word));
            words
                .flat_map(|word| call.interpreter.spell_out(word))
                .collect()
        }
        // The items are in files.
        _ => lines_of(Stream::unknown()),
    };
    let placeholder = chosen_placeholder(&args).unwrap_or(PLACEHOLDER);
    let mut command = command.to_vec();
    for word in &mut command {
        word.text = word.text.replace("{1}", placeholder);
    }
    if !command.iter().any(|word| word.text.contains(placeholder)) {
        command.push(Value::known(placeholder));
    }
    // It joins the command for a shell, and quotes the items unless they are the commands.
    let is_shell_code = |word: &Value| word.text.contains([' ', ';', '|', '&', '>']);
    if length == 0 || (command.iter().any(is_shell_code) && !args.has(&["-q", "--quote"])) {
        for item in items.iter_mut().filter(|item| length > 0 && !item.unknown) {
            item.text = text::shell_word(&item.text).into_owned();
        }
        command = vec![
            Value::known("sh"),
            Value::known("-c"),
            Value::join(&command, " "),
        ];
    }
    call.mark_as_wrapper();
    run_for_each(call, &command, placeholder, items);
}

/// The placeholder that `-I %` names. A bare `-i` means `{}`.
fn chosen_placeholder(args: &Args) -> Option<&str> {
    if let Some(chosen) = args.value(&["-I", "--replace"])
        && !chosen.text.is_empty()
    {
        return Some(&chosen.text);
    }
    args.has(&["-i", "--replace"]).then_some(PLACEHOLDER)
}

/// Takes the input as a list of items. With no command to give them to, it prints the input as
/// `xargs` does, and returns `None`.
fn take_items(call: &mut Invocation, args: &Args) -> Option<Vec<Value>> {
    let input = if args.has(&["-a", "--arg-file"]) {
        Stream::unknown()
    } else {
        call.take_stdin()
    };
    if args.operands.is_empty() {
        call.ran.out = input;
        call.ran.out.pass_through(&[TextStep::Unknown]);
        return None;
    }
    Some(split_items(input, args))
}

fn split_items(input: Stream, args: &Args) -> Vec<Value> {
    // By default it splits at spaces and honours quotes. A placeholder or a delimiter stops both.
    let takes_lines = chosen_placeholder(args).is_some() || args.has(&["-0", "-d", "--null"]);
    if takes_lines || input.unknown || input.names.is_some() {
        return lines_of(input);
    }
    let words = shlex::split(&input.text).unwrap_or_default();
    words.iter().map(|word| Value::unquoted(word)).collect()
}

/// An item for each line, or one that stands for them all if they are not known.
fn lines_of(input: Stream) -> Vec<Value> {
    if let Some(names) = input.names {
        return vec![Value::each_of(names)];
    }
    if input.unknown {
        return vec![Value {
            holds: Some(Box::new(input)),
            ..Value::unknown("$(…)")
        }];
    }
    input.text.lines().map(Value::known).collect()
}

/// Reads the command as the body of a `for` loop over `items`, so that the same limits hold.
fn run_for_each(call: &mut Invocation, command: &[Value], placeholder: &str, items: Vec<Value>) {
    let ran = call.interpreter.laps(ITEM_VARIABLE, items, |interpreter| {
        let current = interpreter.scope.values(ITEM_VARIABLE);
        let item = current.map(|values| values[0].clone()).unwrap_or_default();
        run_with_item(interpreter, command, placeholder, item)
    });
    call.ran.out = ran.out;
}
