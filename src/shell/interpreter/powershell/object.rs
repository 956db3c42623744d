//! What we know of the values that a PowerShell script works with.
//!
//! Every expression and every command gives a list of objects, and `$null` is the empty list. One unknown
//! text may stand for many objects: the lines of a file, or the files that `Get-ChildItem` would find. The
//! search for those is not carried out. `Where-Object` only adds to its tests, so listing a large tree costs
//! nothing unless a later command acts on the files.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use super::truth::{self, Truth};
use crate::model::{Find, FindTest, Target, TextStep, View};
use crate::shell::grammars::powershell::{self, Script};
use crate::shell::value::{Stream, Value};

/// How a value is shown of which nothing is known.
const UNKNOWN_TEXT: &str = "$(…)";
/// A longer text is passed on, but nothing is computed from it.
const MAX_COMPUTED_BYTES: usize = 1024;

#[derive(Clone, Debug)]
pub enum Object {
    Text(Value),
    Number(i64),
    Truth(Truth),
    /// A file or a folder, as `Get-Item` gives it.
    File(PathBuf),
    /// A property of whichever file a search has found. Comparing it gives a test for that search.
    OfEachFile(FileProperty),
    /// The time this long ago.
    Date(Duration),
    /// A hashtable or a custom object. The keys are in lower case.
    Table(Rc<BTreeMap<String, Vec<Object>>>),
    Script(Rc<Script>),
    /// `[IO.File]`, named as in the syntax tree.
    Type(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileProperty {
    Name,
    BaseName,
    Extension,
    Folder,
    FolderName,
    Size,
    Modified,
}

impl Object {
    pub fn text(text: impl Into<String>) -> Object {
        Object::Text(Value::known(text))
    }

    pub fn unknown() -> Object {
        Object::Text(Value::unknown(UNKNOWN_TEXT))
    }

    pub fn known(holds: bool) -> Object {
        Object::Truth(Truth::Known(holds))
    }

    /// Stands for each file that the search finds.
    pub fn each_found(find: Find) -> Object {
        Object::Text(Value::each_of(Target::Found(Rc::new(find))))
    }

    /// A command's output, which has an object for each line if it is known.
    pub fn lines_of(output: Stream) -> Vec<Object> {
        if !output.unknown {
            return output.text.lines().map(Object::text).collect();
        }
        vec![Object::holding(output)]
    }

    /// Stands for all the lines of an output that is not known.
    pub(super) fn holding(output: Stream) -> Object {
        let names = output.names.clone();
        let held = Stream {
            text: String::new(),
            unknown: true,
            ..output
        };
        Object::Text(Value {
            names,
            holds: Some(Box::new(held)),
            ..Value::unknown(UNKNOWN_TEXT)
        })
    }

    /// Something unknown that is made from `sources`, and so holds the files and downloads that they hold.
    pub fn made_from<'o>(sources: impl IntoIterator<Item = &'o Object>) -> Object {
        let mut all = Stream::unknown();
        for source in sources {
            source.add_held_to(&mut all);
        }
        all.content
            .sort_by_key(|read| (read.effect, read.form == View::Hidden));
        all.content.dedup_by_key(|read| read.effect);
        all.pass_through(&[TextStep::Unknown]);
        Object::Text(Value {
            holds: Some(Box::new(all)),
            ..Value::unknown(UNKNOWN_TEXT)
        })
    }

    fn add_held_to(&self, all: &mut Stream) {
        if let Object::Table(entries) = self {
            for object in entries.values().flatten() {
                object.add_held_to(all);
            }
        }
        if let Some(held) = self.held() {
            all.content.extend_from_slice(&held.content);
            all.downloaded |= held.downloaded;
            all.report = all.report.or(held.report);
        }
    }

    /// The unknown output that it holds, such as a file's content.
    pub fn held(&self) -> Option<&Stream> {
        match self {
            Object::Text(value) => value.holds.as_deref(),
            _ => None,
        }
    }

    pub fn holds_a_file(&self) -> bool {
        self.held().is_some_and(|held| !held.content.is_empty())
    }

    /// The object as text, which is what a string or a native program gets.
    pub fn value(&self) -> Value {
        match self {
            Object::Text(value) => value.clone(),
            Object::Number(number) => Value::known(number.to_string()),
            Object::Truth(Truth::Known(true)) => Value::known("True"),
            Object::Truth(Truth::Known(false)) => Value::known("False"),
            Object::File(path) => Value::known(path.to_string_lossy()),
            Object::Script(script) => Value::known(format!("{{{}}}", script.source)),
            other => Object::made_from([other]).value(),
        }
    }

    /// The text, if it is certain, and short enough to compute with.
    pub fn short_text(&self) -> Option<String> {
        if matches!(self, Object::Text(value) if value.text.len() > MAX_COMPUTED_BYTES) {
            return None;
        }
        let value = self.value();
        let is_known = !value.unknown && !value.unsure && value.text.len() <= MAX_COMPUTED_BYTES;
        is_known.then_some(value.text)
    }

    pub fn number(&self) -> Option<i64> {
        powershell::number(&self.short_text()?)
    }

    /// The search, if it stands for the files that one finds.
    pub fn search(&self) -> Option<&Find> {
        match self {
            Object::Text(Value {
                names: Some(Target::Found(find)),
                ..
            }) => Some(find),
            _ => None,
        }
    }

    /// Of the files that it stands for, those that pass `test`. Any other object stays as it is.
    pub fn only_if(&self, test: &FindTest) -> Object {
        match self.search() {
            Some(find) if !truth::is_too_large(&find.test) => Object::each_found(Find {
                test: find.test.only_if(test),
                ..find.clone()
            }),
            _ => self.clone(),
        }
    }

    /// Whether it may stand for any number of objects, none included.
    pub fn is_unknown(&self) -> bool {
        matches!(self, Object::Text(value) if value.unknown)
    }

    fn truth(&self) -> Truth {
        match self {
            Object::Text(value) if value.unknown || value.unsure => Truth::Unknown,
            Object::Text(value) => Truth::Known(!value.text.is_empty()),
            Object::Number(number) => Truth::Known(*number != 0),
            Object::Truth(truth) => truth.clone(),
            Object::OfEachFile(_) => Truth::Unknown,
            _ => Truth::Known(true),
        }
    }

    pub(super) fn stream(&self) -> Stream {
        let mut value = self.value();
        if !value.unknown || (value.text != UNKNOWN_TEXT && value.names.is_none()) {
            value.text.push('\n');
            return value.into();
        }
        // It is a command's output with nothing put around it, so the lines are still those of that output.
        Stream {
            names: value.names,
            unknown: value.unknown,
            ..value.holds.map(|held| *held).unwrap_or_default()
        }
    }
}

/// What a whole list of objects means where PowerShell wants one thing.
pub trait Objects {
    fn values(&self) -> Vec<Value>;
    /// As in a string, with spaces between the objects.
    fn joined(&self) -> Value;
    /// As a native program's input, or as the model sees it.
    fn stream(&self) -> Stream;
    /// As a condition.
    fn truth(&self) -> Truth;
    /// The object, if there is exactly one.
    fn single(&self) -> Option<&Object>;
}

impl Objects for [Object] {
    fn values(&self) -> Vec<Value> {
        self.iter().map(Object::value).collect()
    }

    fn joined(&self) -> Value {
        Value::join(&self.values(), " ")
    }

    fn stream(&self) -> Stream {
        let mut all = Stream::default();
        for object in self {
            all.append(object.stream());
        }
        all
    }

    fn truth(&self) -> Truth {
        match self {
            [] => Truth::Known(false),
            [only] => only.truth(),
            several if several.iter().any(Object::is_unknown) => Truth::Unknown,
            _ => Truth::Known(true),
        }
    }

    fn single(&self) -> Option<&Object> {
        match self {
            [only] => Some(only),
            _ => None,
        }
    }
}
