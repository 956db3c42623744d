//! What we know of a word, and of what flows through a pipe.

use super::disk;
use crate::model::{Target, View};

/// An expanded word, or part of one.
#[derive(Clone, Debug, Default)]
pub struct Value {
    /// A part that is not known stays as written.
    pub text: String,
    pub unknown: bool,
    /// It may hold another text by now, so no test of it is decided.
    pub unsure: bool,
    /// The text as a pattern, if it has an unquoted wildcard.
    pub pattern: Option<String>,
    /// The text with its unset variables empty, if it has any.
    pub if_unset: Option<String>,
    /// It stands for each of these files.
    pub names: Option<Target>,
    /// The output that it holds, as `$(…)` does.
    pub holds: Option<Box<Stream>>,
    /// It names a pipe that carries this, as `<(…)` does.
    pub pipe: Option<Box<Stream>>,
}

impl Value {
    pub fn known(text: impl Into<String>) -> Value {
        Value {
            text: text.into(),
            ..Value::default()
        }
    }

    pub fn unknown(written: impl Into<String>) -> Value {
        Value {
            text: written.into(),
            unknown: true,
            ..Value::default()
        }
    }

    pub fn each_of(names: Target) -> Value {
        Value {
            names: Some(names),
            ..Value::unknown("{}")
        }
    }

    /// Unquoted text, whose wildcards count.
    pub fn unquoted(text: &str) -> Value {
        Value {
            pattern: text
                .contains(['*', '?', '[', ']', '('])
                .then(|| text.to_owned()),
            ..Value::known(text)
        }
    }

    pub fn literal(&self) -> Option<&str> {
        (!self.unknown).then_some(&self.text)
    }

    /// The same word from a byte on, as in `--file=NAME`.
    pub fn tail(&self, start: usize) -> Value {
        Value {
            text: self.text[start..].to_owned(),
            unknown: self.unknown,
            holds: self.holds.clone(),
            ..Value::default()
        }
    }

    pub fn append(&mut self, next: Value) {
        self.unsure |= next.unsure;
        if self.text.is_empty() && self.holds.is_none() {
            *self = Value {
                unsure: self.unsure,
                ..next
            };
            return;
        }
        if next.text.is_empty() {
            return;
        }
        if self.pattern.is_some() || next.pattern.is_some() {
            let rest = next.pattern.unwrap_or_else(|| disk::escape(&next.text));
            self.pattern
                .get_or_insert_with(|| disk::escape(&self.text))
                .push_str(&rest);
        }
        if self.if_unset.is_some() || next.if_unset.is_some() {
            let rest = next.if_unset.as_deref().unwrap_or(&next.text);
            self.if_unset
                .get_or_insert_with(|| self.text.clone())
                .push_str(rest);
        }
        if let Some(held) = next.holds {
            self.holds.get_or_insert_default().append(*held);
        }
        self.text.push_str(&next.text);
        self.unknown |= next.unknown;
        self.names = None;
    }

    pub fn join(values: &[Value], separator: &str) -> Value {
        let mut joined = Value::default();
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                joined.append(Value::known(separator));
            }
            joined.append(value.clone());
        }
        joined
    }
}

/// What a command prints. The default is nothing at all.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    /// The text, as far as it is known.
    pub text: String,
    /// There is more than `text`.
    pub unknown: bool,
    /// It is a list of these files.
    pub names: Option<Target>,
    /// Reads whose content it carries, by their index among the effects, and in what form.
    pub content: Vec<(usize, View)>,
    pub downloaded: bool,
    pub report: Option<Report>,
}

/// A table from which later commands pick a column to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    Processes,
    /// Only those with a name that the agent's own host may have.
    AgentProcesses,
    /// `git status --short`, and its lines for untracked files.
    UnsavedFiles,
    UntrackedFiles,
}

impl Stream {
    pub fn unknown() -> Stream {
        Stream {
            unknown: true,
            ..Stream::default()
        }
    }

    pub fn text(text: impl Into<String>) -> Stream {
        Stream {
            text: text.into(),
            ..Stream::default()
        }
    }

    pub fn names(names: Target) -> Stream {
        Stream {
            names: Some(names),
            ..Stream::unknown()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && !self.unknown
    }

    pub fn append(&mut self, next: Stream) {
        if self.is_empty() {
            *self = next;
        } else if !next.is_empty() {
            self.text.push_str(&next.text);
            self.unknown |= next.unknown;
            self.names = None;
            self.content.extend(next.content);
            self.downloaded |= next.downloaded;
        }
    }
}

impl From<Value> for Stream {
    fn from(value: Value) -> Stream {
        let held = value.holds.map(|held| *held).unwrap_or_default();
        Stream {
            text: value.text,
            unknown: value.unknown,
            names: value.names,
            ..held
        }
    }
}
