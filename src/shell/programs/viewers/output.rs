//! The files that a text filter writes besides its output: backups, and an operand after its input.

use crate::model::WriteKind;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// Before it edits `files`, the program copies each to its name with `suffix`, as `sed -i.bak` does.
pub fn keep_backups(call: &mut Invocation, files: &[Value], suffix: &str) {
    if suffix.is_empty() {
        return;
    }
    for file in files {
        // A `*` in the suffix stands for the file's name.
        if file.unknown || suffix.contains(['*', '$']) {
            call.may_change_more();
            continue;
        }
        for name in call.interpreter.spell_out(file) {
            let backup = Value::known(name.text + suffix);
            call.interpreter.write(&backup, &WriteKind::Replace);
        }
    }
}

/// The operands of a program that is called as `PROGRAM [INPUT [OUTPUT]]`.
pub struct InputAndOutput {
    /// Empty for standard input.
    pub input: Vec<Value>,
    pub output: Option<Value>,
}

impl InputAndOutput {
    pub fn of(call: &mut Invocation, operands: &[Value]) -> InputAndOutput {
        // A pattern that matches two files names an output too.
        let mut input: Vec<Value> = operands
            .iter()
            .flat_map(|word| call.interpreter.spell_out(word))
            .collect();
        let output = if input.len() == 2 { input.pop() } else { None };
        InputAndOutput {
            input,
            output: output.filter(|file| file.text != "-"),
        }
    }
}
