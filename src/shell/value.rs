//! What we know of a word, and of what flows through a pipe.
//!
//! Nothing is run, so both are often known only in part. A [`Value`] is an expanded word, and a [`Stream`]
//! is a command's output. Besides any text, they carry what later commands need to know of it: that it
//! names certain files, holds a file's content, or was downloaded.

use std::rc::Rc;

use super::disk;
use crate::model::{Target, TextChange, TextStep, View, WriteKind};

/// Text with one of these may be a pattern, or a part of one.
const PATTERN_CHARS: [char; 7] = ['*', '?', '[', ']', '(', ')', '^'];
/// An input of this many bytes is too large to copy for every command that might read it.
const LARGE_INPUT_BYTES: usize = 4096;
/// What is done to a file's content is followed for this many steps.
const MAX_STEPS: usize = 24;

/// An expanded word, or a part of one. The default is the empty word.
#[derive(Clone, Debug, Default)]
pub struct Value {
    /// The text, without quotes. A part that is not known stays as written: `$OUT/a.txt`.
    pub text: String,
    /// Some part of the text is not known.
    pub unknown: bool,
    /// It comes from a variable that may hold another text by now, so no test of it is decided.
    pub unsure: bool,
    /// The text as a pattern, if it has an unquoted wildcard.
    pub pattern: Option<String>,
    /// What the text is if its inherited variables are unset. `None` if it has none that may be.
    pub if_unset: Option<String>,
    /// It stands for each of these files, as `$(find …)` does.
    pub names: Option<Target>,
    /// The unknown output that it holds, as `$(cat file)` does.
    pub holds: Option<Box<Stream>>,
    /// It names a pipe that carries this, as `<(…)` does.
    pub pipe: Option<Box<Stream>>,
}

impl Value {
    /// Exactly this text. It is no pattern, whatever characters it has.
    pub fn known(text: impl Into<String>) -> Value {
        Value {
            text: text.into(),
            ..Value::default()
        }
    }

    /// A word of which we know only how it was written.
    pub fn unknown(written: impl Into<String>) -> Value {
        Value {
            text: written.into(),
            unknown: true,
            ..Value::default()
        }
    }

    /// A word that stands for each of the files in `names`.
    pub fn each_of(names: Target) -> Value {
        Value {
            names: Some(names),
            ..Value::unknown("{}")
        }
    }

    /// Unquoted text, whose wildcards count.
    pub fn unquoted(text: &str) -> Value {
        let mut value = Value::known(text);
        if text.contains(PATTERN_CHARS) {
            value.pattern = Some(text.to_owned());
        }
        value
    }

    /// Unquoted text that came from a variable or a substitution. Its parentheses are no qualifiers.
    pub fn expanded(text: &str) -> Value {
        let mut value = Value::unquoted(text);
        if !text.contains("!(") {
            value.pattern = value
                .pattern
                .map(|it| it.replace('(', "\\(").replace(')', "\\)"));
        }
        value
    }

    /// The text, if all of it is known.
    pub fn literal(&self) -> Option<&str> {
        if self.unknown { None } else { Some(&self.text) }
    }

    /// The word from the byte `start` on, such as the `NAME` of `--file=NAME`. It is no pattern.
    pub fn tail(&self, start: usize) -> Value {
        Value {
            text: self.text[start..].to_owned(),
            unknown: self.unknown,
            holds: self.holds.clone(),
            ..Value::default()
        }
    }

    /// Adds `next` to the end of this word.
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
        // If either side is a pattern, so is the whole, and the other side must match only itself.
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
        // With other text around it, a list of files no longer names those files.
        self.names = None;
    }

    /// Makes one word of `values`, with `separator` between them.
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
    /// The reads whose content it carries.
    pub content: Vec<CarriedRead>,
    /// Some of it came from the network.
    pub downloaded: bool,
    /// It is a table of this kind.
    pub report: Option<Report>,
}

/// The content of a file, on its way through a [`Stream`].
#[derive(Clone, Debug)]
pub struct CarriedRead {
    /// The index of the read among the call's effects.
    pub effect: usize,
    /// The form that the content has by now.
    pub form: View,
    /// What has been done to it so far.
    pub steps: Rc<[TextStep]>,
}

/// A table from which later commands pick a column to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// Running processes, as `ps` lists them.
    Processes,
    /// Only the processes with a name that the agent's own host may have.
    AgentProcesses,
    /// The output of `git status --short`.
    UnsavedFiles,
    /// Only its lines for untracked files.
    UntrackedFiles,
    /// The patch that `git diff` prints. `run` is the index of that among the effects.
    Diff { run: usize },
}

impl Stream {
    /// Output of which nothing is known.
    pub fn unknown() -> Stream {
        Stream {
            unknown: true,
            ..Stream::default()
        }
    }

    /// Output that is exactly `text`.
    pub fn text(text: impl Into<String>) -> Stream {
        Stream {
            text: text.into(),
            ..Stream::default()
        }
    }

    /// Output that lists the files in `names`.
    pub fn names(names: Target) -> Stream {
        Stream {
            names: Some(names),
            ..Stream::unknown()
        }
    }

    /// Whether it is known that nothing is printed.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && !self.unknown
    }

    /// Adds the output of the next command.
    pub fn append(&mut self, next: Stream) {
        if self.is_empty() {
            *self = next;
            return;
        }
        if next.is_empty() {
            return;
        }
        self.text.push_str(&next.text);
        self.unknown |= next.unknown;
        self.names = None;
        self.content.extend(next.content);
        self.downloaded |= next.downloaded;
    }

    /// What writing this output to a file does to the file's text. It is empty if that is not known.
    pub fn written(&self, kind: &WriteKind) -> Vec<TextChange> {
        if self.unknown && self.text.is_empty() {
            return Vec::new();
        }
        let text = self.text.clone();
        vec![match kind {
            WriteKind::Append => TextChange::Append(text),
            _ if self.unknown => TextChange::Partly(text),
            _ => TextChange::Whole(text),
        }]
    }

    /// Notes that all the content in the stream goes through `steps`.
    pub fn pass_through(&mut self, steps: &[TextStep]) {
        for carried in &mut self.content {
            // Nothing that follows an unknown step is of any use.
            if steps.is_empty() || carried.steps.last() == Some(&TextStep::Unknown) {
                continue;
            }
            let fits = carried.steps.len() + steps.len() <= MAX_STEPS;
            let added = if fits { steps } else { &[TextStep::Unknown] };
            carried.steps = carried.steps.iter().chain(added).cloned().collect();
        }
    }

    /// What is left when a filter is meant to print the names of settings, and none of their values.
    pub fn only_names_of_settings(mut self) -> Stream {
        for carried in &mut self.content {
            carried.form = View::Hidden;
        }
        Stream {
            content: self.content,
            ..Stream::unknown()
        }
    }

    /// The input for one of several commands, any of which may be the one that reads it.
    ///
    /// Each gets a copy, except that a large input goes only to the first.
    pub fn share(&mut self) -> Stream {
        if self.text.len() < LARGE_INPUT_BYTES {
            self.clone()
        } else {
            std::mem::take(self)
        }
    }
}

impl From<Value> for Stream {
    /// The output of printing `value`, which carries on whatever the value holds.
    fn from(value: Value) -> Stream {
        let mut held = value.holds.map(|held| *held).unwrap_or_default();
        // As a word, the content may have had its lines joined, or other text put around it.
        held.pass_through(&[TextStep::Unknown]);
        Stream {
            text: value.text,
            unknown: value.unknown,
            names: value.names,
            ..held
        }
    }
}
