//! `xargs` and GNU `parallel`, which make their input into the arguments of a command.

use super::placeholder::{PLACEHOLDER, run_with_item, with_placeholder};
use crate::model::TextStep;
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};

const OPTIONS_WITH_VALUE: &[&str] = &[
    "-I",
    "-n",
    "-P",
    "-L",
    "-d",
    "-s",
    "-a",
    "-E",
    "-j",
    "--max-args",
    "--max-procs",
    "--delimiter",
    "--arg-file",
];

/// The variable that holds the current item. No variable of a script can have this name.
const ITEM_VARIABLE: &str = "{item}";

pub fn xargs(call: &mut Invocation) {
    let args = call.leading(OPTIONS_WITH_VALUE);
    let Some(items) = take_items(call, &args) else {
        return;
    };
    call.mark_as_wrapper();
    match chosen_placeholder(&args) {
        Some(placeholder) => run_for_each(call, &args.operands, placeholder, items),
        None => call.wraps(&[args.operands, items].concat()),
    }
}

pub fn parallel(call: &mut Invocation) {
    let args = call.leading(OPTIONS_WITH_VALUE);
    let Some(items) = take_items(call, &args) else {
        return;
    };
    call.mark_as_wrapper();
    let placeholder = chosen_placeholder(&args).unwrap_or(PLACEHOLDER);
    run_for_each(call, &with_placeholder(&args.operands), placeholder, items);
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
    if let Some(names) = input.names {
        return vec![Value::each_of(names)];
    }
    if input.unknown {
        return vec![Value {
            holds: Some(Box::new(input)),
            ..Value::unknown("$(…)")
        }];
    }
    // By default it splits at spaces and honours quotes. A placeholder or a delimiter stops both.
    if chosen_placeholder(args).is_some() || args.has(&["-0", "-d", "--null"]) {
        return input.text.lines().map(Value::known).collect();
    }
    let words = shlex::split(&input.text).unwrap_or_default();
    words.iter().map(|word| Value::unquoted(word)).collect()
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
