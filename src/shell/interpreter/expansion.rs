//! Expands words to values: braces, tildes, substitutions and splitting into fields.
//!
//! Variables are looked up in `variables.rs`. A pattern such as `*.txt` stays a pattern here, and the disk
//! is asked only when a program wants to know which files it names.

use super::scripts::UNKNOWN_TEXT;
use super::state::Interpreter;
use crate::shell::braces::{self, Atom};
use crate::shell::options::Splitting;
use crate::shell::syntax::{Operation, Part, Word};
use crate::shell::value::{Stream, Value};

/// The name that bash gives to the pipe of `<(…)`.
const PIPE_NAME: &str = "/dev/fd/63";

/// Collects the values that words expand to. The shell calls them fields.
struct Fields {
    finished: Vec<Value>,
    /// The field to which the next text is added. `Some` of an empty value is a field, as `""` is.
    current: Option<Value>,
    /// Whether unquoted expansions are split at white space.
    splits: bool,
}

impl Fields {
    fn splitting() -> Fields {
        Fields {
            finished: Vec::new(),
            current: None,
            splits: true,
        }
    }

    fn not_splitting() -> Fields {
        Fields {
            splits: false,
            ..Fields::splitting()
        }
    }

    fn add(&mut self, value: Value) {
        self.current.get_or_insert_default().append(value);
    }

    fn end_field(&mut self) {
        self.finished.extend(self.current.take());
    }

    /// Adds the value of a variable or a substitution, which may make several fields unless it is quoted.
    fn add_expanded(&mut self, value: Value, quoted: bool) {
        if quoted || !self.splits || value.unknown {
            self.add(value);
            return;
        }
        for (index, piece) in value.text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.end_field();
            }
            if !piece.is_empty() {
                self.add(Value {
                    unsure: value.unsure,
                    ..Value::expanded(piece)
                });
            }
        }
    }
}

impl Interpreter<'_> {
    /// Expands the words of a command. Each may make any number of values.
    pub(super) fn expand_all(&mut self, words: &[Word]) -> Vec<Value> {
        let mut fields = Fields::splitting();
        for word in words {
            if self.can_expand()
                && let Some(expansion) = braces::expand(word)
            {
                self.add_brace_expansion(&expansion, &mut fields);
            } else {
                self.add_word(word, &mut fields);
            }
        }
        let values = fields.finished.into_iter().map(|value| self.finish(value));
        values.filter(|value| !self.vanishes(value)).collect()
    }

    /// Expands words, and then each pattern among them to the names that it matches.
    pub(super) fn expand_with_globs(&mut self, words: &[Word]) -> Vec<Value> {
        let values = self.expand_all(words);
        values
            .iter()
            .flat_map(|value| self.spell_out(value))
            .collect()
    }

    /// Expands a word to exactly one value that is no pattern, as in an assignment.
    pub(super) fn expand_one(&mut self, word: &Word) -> Value {
        let mut fields = Fields::not_splitting();
        self.add_word(word, &mut fields);
        let mut value = Value::join(&fields.finished, " ");
        value.pattern = None;
        self.finish(value)
    }

    fn finish(&self, mut value: Value) -> Value {
        // Only the whole field shows whether a `[` opens a class or is just a character.
        self.settle_pattern(&mut value);
        value.unknown |= self.is_in_script() && value.text.contains(UNKNOWN_TEXT);
        self.fill_placeholder(value)
    }

    /// Replaces the `{}` of `find -exec` or `xargs -I`. A value that only contains it becomes unknown.
    pub fn fill_placeholder(&self, mut value: Value) -> Value {
        let Some(placeholder) = self.scope.settings.placeholder.as_deref() else {
            return value;
        };
        if value.text == placeholder.token {
            return placeholder.item.clone();
        }
        value.unknown |= value.text.contains(&placeholder.token);
        value
    }

    fn add_word(&mut self, word: &Word, fields: &mut Fields) {
        for part in word {
            self.add_part(part, fields);
        }
        fields.end_field();
    }

    fn add_brace_expansion(&mut self, expansion: &braces::Expansion, fields: &mut Fields) {
        for atoms in &expansion.words {
            self.count_expanded_word(atoms.len());
            self.add_atoms(atoms, fields);
        }
        if !expansion.is_complete {
            fields.finished.push(Value::unknown("{…}"));
        }
    }

    /// Adds one of the words that braces made. Its characters are put together to texts again.
    fn add_atoms(&mut self, atoms: &[Atom], fields: &mut Fields) {
        for chunk in atoms.chunk_by(|a, b| a.as_char().is_some() && b.as_char().is_some()) {
            if let [Atom::Part(part)] = chunk {
                self.add_part(part, fields);
            } else {
                let text: String = chunk.iter().filter_map(Atom::as_char).collect();
                self.add_unquoted_text(&text, fields);
            }
        }
        fields.end_field();
    }

    fn add_part(&mut self, part: &Part, fields: &mut Fields) {
        match part {
            Part::Text { text, quoted: true } => fields.add(Value::known(text)),
            Part::Text { text, .. } => self.add_unquoted_text(text, fields),
            Part::Variable {
                name,
                operation,
                quoted,
            } => {
                // Each element of an array is a field of its own, even within quotes.
                let values = self.expand_variable(name, operation);
                for (index, value) in values.into_iter().enumerate() {
                    if index > 0 {
                        fields.end_field();
                    }
                    let is_split = matches!(operation, Operation::Split);
                    let is_whole = *quoted || (!is_split && self.keeps_whole(&value));
                    fields.add_expanded(value, is_whole);
                }
            }
            Part::Command { body, quoted } => {
                let output = self.substitute(body);
                fields.add_expanded(value_of_output(output), *quoted);
            }
            Part::Process(body) => fields.add(Value {
                pipe: Some(Box::new(self.substitute(body))),
                ..Value::known(PIPE_NAME)
            }),
            Part::Computed(words) => {
                self.expand_all(words);
                fields.add(Value::unknown("$((…))"));
            }
        }
    }

    /// Whether the value of an unquoted variable stays one word, and no pattern, as it does in zsh.
    fn keeps_whole(&self, value: &Value) -> bool {
        match self.expansion().splitting {
            Splitting::Always => false,
            Splitting::Never => !value.text.is_empty(),
            Splitting::Either => {
                let path = value.text.contains(' ').then(|| self.path(value)).flatten();
                path.is_some_and(|path| self.disk.kind(&path).is_some())
            }
        }
    }

    fn add_unquoted_text(&mut self, text: &str, fields: &mut Fields) {
        // A tilde is special only at the start of a field.
        if fields.current.is_none()
            && let Some(rest) = text.strip_prefix('~')
        {
            let (user, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            fields.add(self.expand_tilde(user));
            fields.add(Value::unquoted(path));
        } else {
            fields.add(Value::unquoted(text));
        }
    }

    /// The directory that `~user` stands for. `user` may be empty.
    fn expand_tilde(&mut self, user: &str) -> Value {
        match (user, self.home()) {
            ("", Some(home)) => Value::known(home),
            ("+", _) => Value::join(&self.variable("PWD"), " "),
            ("root", _) => Value::known("/root"),
            (_, Some(home)) if home.rsplit('/').next() == Some(user) => Value::known(home),
            _ => Value::unknown(format!("~{user}")),
        }
    }
}

/// The value of `$(…)`, given what the commands in it print.
fn value_of_output(output: Stream) -> Value {
    if !output.unknown {
        return Value::known(output.text.trim_end_matches('\n'));
    }
    let names = output.names.clone();
    let held = Stream {
        text: String::new(),
        ..output
    };
    Value {
        names,
        holds: Some(Box::new(held)),
        ..Value::unknown("$(…)")
    }
}
