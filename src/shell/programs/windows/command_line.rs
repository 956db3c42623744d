//! On Windows a program is given one line, not a list of arguments. These functions go between the two.

use crate::shell::value::Value;

/// The line that a shell makes of these arguments: one with a blank in it is put in quotes.
///
/// PowerShell leaves the quotes within an argument as they are when it starts cmd. That is how
/// `cmd /c "rd /s /q \"D:\a b\""` becomes `rd /s /q \ D:\a b\`, whose first operand is the whole drive.
pub fn join_arguments(words: &[Value]) -> Value {
    let quoted: Vec<Value> = words.iter().map(quoted_if_needed).collect();
    Value::join(&quoted, " ")
}

fn quoted_if_needed(word: &Value) -> Value {
    if !word.text.is_empty() && !word.text.contains(char::is_whitespace) {
        return word.clone();
    }
    Value::join(&[Value::known("\""), word.clone(), Value::known("\"")], "")
}

/// The arguments that most programs take from a line. Double quotes group, and `\"` is a quote.
pub fn split_arguments(line: &Value) -> Vec<Value> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    let mut chars = line.text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' if chars.next_if_eq(&'"').is_some() => word.get_or_insert_default().push('"'),
            '"' => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
            }
            _ if c.is_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    let values = words.into_iter().map(|text| Value {
        unknown: line.unknown && text.contains('$'),
        ..Value::known(text)
    });
    values.collect()
}
