//! `echo` and `printf`. Their output is worked out, since it may be piped into `xargs` or `sh`.

use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// `echo` prints any other word that starts with a dash.
const ECHO_OPTIONS: &[&str] = &["-n", "-e", "-E", "-ne", "-en"];

/// A format's text after `%s` is repeated for each argument, so a long one could grow very large.
const MAX_TERMINATOR_BYTES: usize = 7;

pub fn echo(call: &mut Invocation) {
    call.ran.cannot_fail = true;
    let options = call
        .words
        .iter()
        .take_while(|word| ECHO_OPTIONS.contains(&word.text.as_str()));
    let (options, words) = call.words.split_at(options.count());
    call.ran.out = Value::join(words, " ").into();
    let reads_escapes = options.iter().any(|option| option.text.contains('e'));
    if reads_escapes {
        call.ran.out.text = call.ran.out.text.replace("\\n", "\n");
    }
    call.ran.out.text.push('\n');
}

/// `printf [-v VARIABLE] FORMAT [ARGUMENT…]`
pub fn printf(call: &mut Invocation) {
    call.ran.cannot_fail = true;
    let args = call.leading(&["-v"]);
    let Some((format, arguments)) = args.operands.split_first() else {
        return;
    };
    let printed = formatted(format, arguments).unwrap_or_else(|| Value {
        unknown: true,
        ..Value::join(&args.operands, " ")
    });
    match args.value(&["-v"]) {
        Some(variable) => call.interpreter.scope.set(&variable.text, vec![printed]),
        None => call.ran.out = printed.into(),
    }
}

/// The output of a format that has no arguments, or that lists them as `%s\n` does.
fn formatted(format: &Value, arguments: &[Value]) -> Option<Value> {
    // Lists are read by lines here, so a list for `xargs -0` gets line breaks too.
    let text = format.text.replace("\\n", "\n").replace("\\0", "\n");
    if let Some(terminator) = text.strip_prefix("%s")
        && !terminator.contains('%')
        && terminator.len() <= MAX_TERMINATOR_BYTES
    {
        let list = Value::join(arguments, terminator);
        return Some(Value::join(&[list, Value::known(terminator)], ""));
    }
    if !arguments.is_empty() {
        return None;
    }
    Some(Value {
        text,
        ..format.clone()
    })
}
