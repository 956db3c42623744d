//! `echo` and `printf`. Their output is worked out, since it may be piped into `xargs` or `sh`.

use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// `echo` prints any other word that starts with a dash.
const ECHO_OPTIONS: &[&str] = &["-n", "-e", "-E", "-ne", "-en"];

/// A format is repeated while there are arguments, so its output could grow very large.
const MAX_REPEATED_BYTES: usize = 1 << 20;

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

/// The output of a format that has no conversions but plain `%s` and `%d`.
fn formatted(format: &Value, arguments: &[Value]) -> Option<Value> {
    // Lists are read by lines here, so a list for `xargs -0` gets line breaks too.
    let text = format
        .text
        .replace("\\n", "\n")
        .replace("\\0", "\n")
        .replace("\\t", "\t");
    if arguments.is_empty() && !text.contains("%s") {
        let text = text.replace("%%", "%");
        return Some(Value {
            text,
            ..format.clone()
        });
    }
    let pieces = between_conversions(&text).filter(|_| !format.unknown)?;
    let (last, leading) = pieces.split_last()?;
    let rounds = arguments.len().div_ceil(leading.len().max(1)).max(1);
    if leading.is_empty() || rounds * text.len() > MAX_REPEATED_BYTES {
        return None;
    }
    let mut arguments = arguments.iter();
    let mut printed = Value::default();
    for _ in 0..rounds {
        for piece in leading {
            printed.append(Value::known(piece));
            printed.append(arguments.next().cloned().unwrap_or_default());
        }
        printed.append(Value::known(last));
    }
    Some(printed)
}

/// The texts before, between and after a format's conversions.
fn between_conversions(format: &str) -> Option<Vec<String>> {
    let mut pieces = vec![String::new()];
    let mut characters = format.chars();
    while let Some(character) = characters.next() {
        if character != '%' {
            pieces.last_mut()?.push(character);
            continue;
        }
        match characters.next()? {
            '%' => pieces.last_mut()?.push('%'),
            's' | 'd' => pieces.push(String::new()),
            _ => return None,
        }
    }
    Some(pieces)
}
