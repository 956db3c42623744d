//! Commands that run once for each item of a list, with a placeholder such as `{}` for the item.
//! `find -exec`, `fd --exec`, `xargs -I` and `parallel` all work in this way.

use std::rc::Rc;

use crate::shell::interpreter::{Context, Interpreter, Ran};
use crate::shell::scope::Placeholder;
use crate::shell::value::{Stream, Value};

pub const PLACEHOLDER: &str = "{}";

/// Reads `command` with `item` in the place of `placeholder`. Its effects are not certain, since
/// the list may be empty.
pub fn run_with_item(
    interpreter: &mut Interpreter,
    command: &[Value],
    placeholder: &str,
    item: Value,
) -> Ran {
    interpreter.subshell(|interpreter| {
        // In a script only what is certain counts, and it is certain for each file that a search finds.
        let is_certain = interpreter.is_in_script() && (item.names.is_some() || !item.unknown);
        let words = fill_in(interpreter, command, placeholder, item);
        let context = Context {
            conditional: interpreter.context.conditional || !is_certain,
            ..interpreter.context
        };
        interpreter.within(context, |interpreter| {
            interpreter.deeper(|interpreter| interpreter.command(&words, Stream::default()))
        })
    })
}

fn fill_in(
    interpreter: &mut Interpreter,
    command: &[Value],
    placeholder: &str,
    item: Value,
) -> Vec<Value> {
    if let Some(text) = item.literal() {
        let filled = command.iter().map(|word| Value {
            text: word.text.replace(placeholder, text),
            ..word.clone()
        });
        return filled.collect();
    }
    // An item that stands for many files cannot be pasted in as text. The shell remembers it
    // instead, so that it is also found inside a script: `-exec sh -c 'rm {}' \;`.
    interpreter.scope.settings.placeholder = Some(Rc::new(Placeholder {
        token: placeholder.to_owned(),
        item,
    }));
    let filled = command
        .iter()
        .map(|word| interpreter.fill_placeholder(word.clone()));
    filled.collect()
}

/// `fd` puts the item last if the command does not say where it goes.
pub fn with_placeholder(command: &[Value]) -> Vec<Value> {
    let mut words = command.to_vec();
    if !command.iter().any(|word| word.text.contains(PLACEHOLDER)) {
        words.push(Value::known(PLACEHOLDER));
    }
    words
}
