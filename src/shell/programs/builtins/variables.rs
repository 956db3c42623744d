//! Builtins that set or show the shell's variables and options.

use crate::model::EffectKind;
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::scope::Settings;
use crate::shell::value::{Stream, Value};

/// The variable that holds the positional parameters, `$1` and so on.
const PARAMETERS: &str = "@";

/// `shift` copies the parameters, so it leaves a list of this length or more as it is.
const MAX_SHIFTED_PARAMETERS: usize = 1000;

/// `set -eu -o pipefail`, `set +e` or `set -- PARAMETER…`. Alone, it prints every variable.
pub fn set(call: &mut Invocation) {
    if call.words.is_empty() {
        call.interpreter.emit(EffectKind::Variable(None));
    }
    let scope = &mut call.interpreter.scope;
    // A dash turns options on and a plus turns them off, and so does the `-o` before a name.
    let mut turns_on = true;
    for (index, word) in call.words.iter().enumerate() {
        if word.text == "--" {
            scope.set(PARAMETERS, call.words[index + 1..].to_vec());
            return;
        }
        if word.text.starts_with(['-', '+']) {
            turns_on = word.text.starts_with('-');
        }
        set_options(&mut scope.settings, &word.text, turns_on);
    }
}

/// `word` is a cluster of letters such as `-eu`, or the name of one option.
fn set_options(settings: &mut Settings, word: &str, on: bool) {
    let letters = word.strip_prefix(['-', '+']).unwrap_or_default();
    if word == "errexit" || letters.contains('e') {
        settings.exit_on_error = on;
    }
    if word == "nounset" || letters.contains('u') {
        settings.no_unset = on;
    }
    if word == "noclobber" || letters.contains('C') {
        settings.no_clobber = on;
    }
    if word == "pipefail" || letters.contains("pipefail") {
        settings.pipe_fail = on;
    }
}

/// `export`, `declare` and the like, where they print variables. Their assignments are syntax, which
/// the interpreter has already carried out.
pub fn declare(call: &mut Invocation, args: &Args) {
    let lists_functions = args.has(&["-f", "-F"]);
    if args.operands.is_empty() && call.name != "local" && !lists_functions {
        call.interpreter.emit(EffectKind::Variable(None));
    }
    if args.has(&["-p"]) {
        for name in &args.operands {
            call.interpreter
                .emit(EffectKind::Variable(Some(name.text.clone())));
        }
    }
}

pub fn unset(call: &mut Invocation, args: &Args) {
    for name in &args.operands {
        let empty = Value {
            if_unset: Some(String::new()),
            ..unknown_variable(name)
        };
        call.interpreter.scope.set(&name.text, vec![empty]);
    }
}

fn unknown_variable(name: &Value) -> Value {
    Value::unknown(format!("${}", name.text))
}

/// `shift [COUNT]`
pub fn shift(call: &mut Invocation) {
    let count = call.words.first().and_then(|count| count.text.parse().ok());
    let is_doubtful = call.interpreter.is_doubtful_in_script();
    let scope = &mut call.interpreter.scope;
    if let Some(parameters) = scope.values(PARAMETERS)
        && parameters.len() < MAX_SHIFTED_PARAMETERS
    {
        if is_doubtful {
            scope.set(PARAMETERS, vec![Value::unknown("$@"); parameters.len()]);
            return;
        }
        let rest = parameters.get(count.unwrap_or(1)..).unwrap_or_default();
        scope.set(PARAMETERS, rest.to_vec());
    }
}

/// `read NAME…` and `mapfile NAME` fill variables from the input.
pub fn read(call: &mut Invocation, args: &Args) {
    let input = call.take_stdin();
    for name in &args.operands {
        // Several names share a line between them, and we do not work out how.
        let line = match args.operands.len() {
            1 => first_line(&input),
            _ => None,
        };
        let mut value = line.unwrap_or_else(|| unknown_variable(name));
        // Printing the variable later shows whichever files the input came from.
        if input.unknown {
            value.holds = Some(Box::new(Stream {
                text: String::new(),
                ..input.clone()
            }));
        }
        call.interpreter.scope.set(&name.text, vec![value]);
    }
}

/// For a list of files, the line stands for each of them.
fn first_line(input: &Stream) -> Option<Value> {
    if let Some(names) = &input.names {
        return Some(Value::each_of(names.clone()));
    }
    if input.unknown {
        return None;
    }
    input
        .text
        .lines()
        .next()
        .map(|line| Value::known(line.trim()))
}
