//! Starts a [`PowerShell`] for a command, or for a script in a file.

use std::path::Path;

use super::calls::Given;
use super::object::{Object, Objects};
use super::state::{Done, PowerShell};
use crate::shell::grammars::powershell::Statement;
use crate::shell::interpreter::ran::Ran;
use crate::shell::interpreter::state::Interpreter;
use crate::shell::value::{Stream, Value};

impl Interpreter<'_> {
    /// Reads `source` as a new PowerShell process would.
    pub fn powershell(&mut self, source: &str, stdin: Stream) -> Ran {
        let mut shell = PowerShell::new(self);
        shell.set("input", Object::lines_of(stdin));
        as_process(shell.source(source))
    }

    /// Reads one of the project's scripts. If any part does not parse, nothing in it is certain.
    pub fn powershell_file(&mut self, file: &Path, source: &str, arguments: &[Value]) -> Ran {
        let mut shell = PowerShell::new(self);
        let script = shell.parse(source);
        if matches!(script.body.last(), Some(Statement::Unread(_))) {
            return self.proving_nothing_new(Stream::unknown());
        }
        let folder = file.parent().unwrap_or(file);
        shell.set("PSScriptRoot", vec![Object::text(folder.to_string_lossy())]);
        shell.set("PSCommandPath", vec![Object::text(file.to_string_lossy())]);
        as_process(shell.call_script(&script, arguments.iter().map(given).collect(), Vec::new()))
    }
}

fn as_process(done: Done) -> Ran {
    Ran {
        out: done.out.stream(),
        proves: done.proves,
        ..Ran::default()
    }
}

/// What a word of a command line is to a script: `-Name`, `-Name:value` or a value.
fn given(word: &Value) -> Given {
    let Some(option) = word
        .text
        .strip_prefix('-')
        .filter(|name| name.starts_with(char::is_alphabetic))
    else {
        return Given::Plain(vec![Object::Text(word.clone())]);
    };
    let Some((name, value)) = option.split_once(':') else {
        return Given::Named {
            name: option.to_owned(),
            value: None,
        };
    };
    let value = match value.trim_start_matches('$').to_lowercase().parse() {
        Ok(is_on) => Object::known(is_on),
        Err(_) => Object::Text(word.tail(word.text.len() - value.len())),
    };
    Given::Named {
        name: name.to_owned(),
        value: Some(vec![value]),
    }
}
