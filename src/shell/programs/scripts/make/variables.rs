//! A Makefile's variables, and the expansion of text that uses them.
//!
//! What cannot be worked out becomes [`UNKNOWN_TEXT`]: a variable from the environment, `$(shell …)`, and
//! the functions that are not listed in [`Variables::function`].

use std::cell::Cell;
use std::collections::BTreeMap;

use crate::shell::interpreter::{Interpreter, UNKNOWN_TEXT};
use crate::shell::value::Value;

/// How deeply variables may refer to each other.
const MAX_DEPTH: usize = 24;
/// How many bytes may be expanded for one run of make. A few variables can expand to any amount.
const MAX_BYTES: usize = 1 << 20;

/// The variables as they stand at some point of a Makefile.
#[derive(Default)]
pub struct Variables {
    /// Their text, which is expanded again when it is used.
    defined: BTreeMap<String, String>,
    /// Those from make's command line, which the file cannot change.
    pub overrides: BTreeMap<String, String>,
    /// Those that hold only for the target being made, such as `$@`.
    pub local: BTreeMap<String, String>,
    expanded_bytes: Cell<usize>,
}

/// `NAME := text`, taken apart.
#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    /// What stands before the `=`: nothing, `:`, `?`, `+` or `!`.
    pub operator: Option<char>,
    pub text: String,
}

impl Variables {
    /// Carries out an assignment. One that may not happen leaves the variable unknown.
    pub fn assign(&mut self, shell: &Interpreter, assignment: &Assignment, is_doubtful: bool) {
        let text = if is_doubtful {
            UNKNOWN_TEXT.to_owned()
        } else {
            self.text_after(shell, assignment)
        };
        self.defined.insert(assignment.name.clone(), text);
    }

    /// What a variable holds after an assignment.
    pub fn text_after(&self, shell: &Interpreter, assignment: &Assignment) -> String {
        let Assignment { name, text, .. } = assignment;
        match (assignment.operator, self.text_of(shell, name)) {
            (Some(':'), _) => self.expand(shell, text).replace('$', "$$"),
            (Some('!'), _) => UNKNOWN_TEXT.to_owned(),
            (Some('?'), Some(before)) => before,
            (Some('+'), Some(before)) if self.can_afford(&before) => format!("{before} {text}"),
            (Some('+'), Some(_)) => UNKNOWN_TEXT.to_owned(),
            _ => text.clone(),
        }
    }

    /// Sets one of make's own variables to exactly `value`.
    pub fn set(&mut self, name: &str, value: &str) {
        self.defined.insert(name.into(), value.replace('$', "$$"));
    }

    /// The expanded value, if the variable is set in the file or by the command.
    pub fn value(&self, shell: &Interpreter, name: &str) -> Option<String> {
        Some(self.expand(shell, &self.text_of(shell, name)?))
    }

    fn text_of(&self, shell: &Interpreter, name: &str) -> Option<String> {
        let tables = [&self.overrides, &self.local, &self.defined];
        if let Some(text) = tables.into_iter().find_map(|table| table.get(name)) {
            return Some(text.clone());
        }
        let inherited = shell.scope.values(name)?;
        Some(text_of_word(&Value::join(&inherited, " ")).replace('$', "$$"))
    }

    pub fn expand(&self, shell: &Interpreter, text: &str) -> String {
        self.expand_at(shell, text, 0)
    }

    fn can_afford(&self, text: &str) -> bool {
        self.expanded_bytes.update(|bytes| bytes + text.len() + 1);
        self.expanded_bytes.get() <= MAX_BYTES
    }

    fn expand_at(&self, shell: &Interpreter, mut text: &str, depth: usize) -> String {
        if depth > MAX_DEPTH || !self.can_afford(text) {
            return UNKNOWN_TEXT.to_owned();
        }
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('$') {
            expanded.push_str(before);
            let Some((reference, rest)) = split_reference(after) else {
                return expanded + UNKNOWN_TEXT;
            };
            let value = self.reference(shell, reference, depth + 1);
            expanded.push_str(value.as_deref().unwrap_or(UNKNOWN_TEXT));
            text = rest;
        }
        expanded + text
    }

    /// The value of what stands in `$(…)`.
    fn reference(&self, shell: &Interpreter, reference: &str, depth: usize) -> Option<String> {
        if reference == "$" {
            return Some("$".into());
        }
        if let Some((name, arguments)) = reference.split_once([' ', '\t']) {
            return self.function(shell, name, arguments.trim_start(), depth);
        }
        let name = self.expand_at(shell, reference, depth);
        Some(self.expand_at(shell, &self.text_of(shell, &name)?, depth))
    }

    fn function(
        &self,
        shell: &Interpreter,
        name: &str,
        arguments: &str,
        depth: usize,
    ) -> Option<String> {
        let expand = |text: &str| self.expand_at(shell, text, depth);
        match (name, arguments) {
            // The shell that gets the pattern matches the same files.
            ("wildcard" | "strip" | "sort", _) => Some(expand(arguments).trim().to_owned()),
            ("info" | "warning", _) => Some(String::new()),
            ("shell", "pwd") => Some(expand("$(CURDIR)")),
            ("addprefix" | "addsuffix", _) => {
                let (affix, list) = split_outside_brackets(arguments, &[','])?;
                let (affix, list) = (expand(affix), expand(&list[1..]));
                let mut words = Vec::new();
                for word in list.split_whitespace() {
                    if !self.can_afford(&affix) {
                        return None;
                    }
                    words.push(match name {
                        "addprefix" => format!("{affix}{word}"),
                        _ => format!("{word}{affix}"),
                    });
                }
                Some(words.join(" "))
            }
            _ => None,
        }
    }
}

/// A word of the command line as text for a Makefile.
pub fn text_of_word(word: &Value) -> &str {
    word.literal().unwrap_or(UNKNOWN_TEXT)
}

/// Splits what follows a `$` into the reference, without its brackets, and the rest.
fn split_reference(text: &str) -> Option<(&str, &str)> {
    let first = text.chars().next()?;
    if !matches!(first, '(' | '{') {
        return Some(text.split_at(first.len_utf8()));
    }
    let (inside, rest) = split_outside_brackets(&text[1..], &[')', '}'])?;
    Some((inside, &rest[1..]))
}

/// Splits `text` before the first of `separators` that is not within brackets.
pub fn split_outside_brackets<'t>(
    text: &'t str,
    separators: &[char],
) -> Option<(&'t str, &'t str)> {
    let mut depth = 0_usize;
    for (at, c) in text.char_indices() {
        match c {
            _ if depth == 0 && separators.contains(&c) => return Some(text.split_at(at)),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
