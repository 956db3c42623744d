//! Turns a tool's arguments into an `Action`.
//!
//! Every host has tools to run, read, edit and search, and spells their few arguments in its own way.
//! [`Arguments`] knows all of the spellings, so a host only has to say which kind of tool it has:
//! `"Write" => arguments.write()`. Such a method returns `None` if an essential argument is missing.

use std::iter;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::file_url;
use crate::model::{
    Action, Dialect, EditKind, FileEdit, Input, Lines, PosixShell, Shell, TextChange, Timeout,
    limits, patch,
};
use crate::util::text;

const PATH_KEYS: &[&str] = &[
    "file_path",
    "path",
    "filePath",
    "notebook_path",
    "absolute_path",
];
const DIRECTORY_KEYS: &[&str] = &[
    "workdir",
    "dir_path",
    "work_dir",
    "working_directory",
    "cwd",
];
const BACKGROUND_KEYS: &[&str] = &["run_in_background", "is_background", "background"];
const OLD_TEXT_KEYS: &[&str] = &["old_string", "old_str", "oldString"];
const NEW_TEXT_KEYS: &[&str] = &["new_string", "new_str", "newString"];
const EVERYWHERE_KEYS: &[&str] = &["replace_all", "replaceAll", "allow_multiple"];
const CONTENT_KEYS: &[&str] = &["content", "file_text", "contents"];
const PATCH_KEYS: &[&str] = &["patch", "patchText", "command", "input"];
const GLOB_KEYS: &[&str] = &["glob", "include", "include_pattern", "file_glob"];

pub const SECONDS: Duration = Duration::from_secs(1);
pub const MILLISECONDS: Duration = Duration::from_millis(1);

/// The argument by which a host's shell tool limits a command's time.
#[derive(Clone, Copy)]
pub struct TimeoutArgument {
    pub key: &'static str,
    /// What a value of 1 means.
    pub unit: Duration,
    /// The value that the host assumes. With `None` it waits for ever.
    pub default: Option<u32>,
}

/// The arguments of one call.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a Input);

/// Single arguments. Models often quote numbers and booleans, so those are accepted as strings too.
impl<'a> Arguments<'a> {
    pub fn get(self, key: &str) -> Option<&'a Value> {
        self.0.get(key)
    }

    /// A string that is not empty.
    pub fn text(self, key: &str) -> Option<&'a str> {
        self.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    /// The first of these arguments that is a string, and not an empty one.
    pub fn first_text(self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().find_map(|key| self.text(key))
    }

    fn number(self, key: &str) -> Option<f64> {
        match self.get(key)? {
            Value::String(digits) => digits.trim().parse().ok(),
            value => value.as_f64(),
        }
    }

    /// A number that is not negative, rounded down.
    pub fn count(self, key: &str) -> Option<usize> {
        let number = self.number(key).filter(|&number| number >= 0.0)?;
        Some(number as usize)
    }

    pub fn flag(self, key: &str) -> bool {
        self.get(key)
            .is_some_and(|value| value == true || value == "true")
    }

    /// The items of a list, or none if the argument is anything else.
    pub fn list(self, key: &str) -> &'a [Value] {
        match self.get(key) {
            Some(Value::Array(items)) => items,
            _ => &[],
        }
    }

    /// The file or folder that the tool acts on.
    pub fn path(self) -> Option<PathBuf> {
        self.first_text(PATH_KEYS).map(PathBuf::from)
    }
}

/// Tools that run something.
impl Arguments<'_> {
    /// A command, in a tool that may have an argument for a `timeout`.
    pub fn shell(self, timeout: Option<TimeoutArgument>) -> Option<Action> {
        Some(Action::Shell(self.shell_running(self.command()?, timeout)))
    }

    /// The same, in a tool that runs PowerShell.
    pub fn powershell(self, timeout: Option<TimeoutArgument>) -> Option<Action> {
        Some(Action::Shell(Shell {
            dialect: Dialect::PowerShell,
            ..self.shell_running(self.command()?, timeout)
        }))
    }

    /// A command that the host runs without waiting for it.
    pub fn background_shell(self) -> Option<Action> {
        Some(Action::Shell(Shell {
            background: true,
            ..self.shell_running(self.command()?, None)
        }))
    }

    /// A `command` that the caller has read itself, run as the other arguments say.
    pub fn shell_running(self, command: String, timeout: Option<TimeoutArgument>) -> Shell {
        Shell {
            command,
            dialect: Dialect::Posix,
            posix_shell: PosixShell::Unknown,
            dir: self.first_text(DIRECTORY_KEYS).map(PathBuf::from),
            background: BACKGROUND_KEYS.iter().any(|key| self.flag(key)),
            timeout: timeout.map(|argument| self.timeout(argument)),
        }
    }

    /// The command line. A list of words is quoted and joined into one.
    fn command(self) -> Option<String> {
        match self.get("command").or_else(|| self.get("cmd"))? {
            Value::String(line) => Some(line.clone()),
            Value::Array(words) => {
                let words = words.iter().filter_map(Value::as_str);
                let quoted: Vec<_> = words.map(text::shell_word).collect();
                Some(quoted.join(" "))
            }
            _ => None,
        }
    }

    fn timeout(self, argument: TimeoutArgument) -> Timeout {
        let TimeoutArgument { key, unit, default } = argument;
        let given = self.number(key).filter(|&units| units > 0.0);
        let limit = given
            .or(default.map(f64::from))
            .and_then(|units| Duration::try_from_secs_f64(units * unit.as_secs_f64()).ok());
        Timeout { key, unit, limit }
    }

    /// A program in Python or JavaScript.
    pub fn code(self) -> Option<Action> {
        let source = self.text("code")?.to_owned();
        Some(Action::Code { source })
    }
}

/// Tools that look at files.
impl Arguments<'_> {
    /// A read by `offset`, counted from 1, and `limit`.
    ///
    /// Without a limit the host shows `page_lines` lines, or the whole file if that is `None`.
    pub fn read(self, page_lines: Option<usize>) -> Option<Action> {
        let first = self.count("offset").unwrap_or(1).max(1);
        let limit = self.count("limit").filter(|&limit| limit > 0);
        let count = limit.or(page_lines);
        self.read_lines(first, count.map(|count| first.saturating_add(count - 1)))
    }

    /// A read of the lines from `first`, counted from 1, to `last` or to the end.
    pub fn read_lines(self, first: usize, last: Option<usize>) -> Option<Action> {
        let path = self.path()?;
        let lines = if first <= 1 && last.is_none() {
            Lines::All
        } else {
            Lines::Range { first, last }
        };
        Some(Action::Read { path, lines })
    }

    /// A read by `view_range: [first, last]`, where a `last` of -1 means the end.
    pub fn view(self) -> Option<Action> {
        let range = self.list("view_range");
        let first = range.first().and_then(line_number).unwrap_or(1).max(1);
        self.read_lines(first, range.get(1).and_then(line_number))
    }

    /// An MCP resource, if its address is that of a local file.
    pub fn resource(self) -> Option<Action> {
        Some(Action::Read {
            path: file_url::file_path(self.text("uri")?)?,
            lines: Lines::Some,
        })
    }

    /// A search that shows the matching lines.
    pub fn search_lines(self) -> Option<Action> {
        self.search(true)
    }

    /// A search or a listing that shows only the names of files.
    pub fn search_names(self) -> Option<Action> {
        self.search(false)
    }

    /// A search by a tool in which an argument decides whether it `shows_lines`.
    pub fn search(self, shows_lines: bool) -> Option<Action> {
        let path = self.first_text(PATH_KEYS).or_else(|| self.text("dir_path"));
        Some(Action::Search {
            path: path.map(PathBuf::from),
            glob: self.first_text(GLOB_KEYS).map(str::to_owned),
            shows_lines,
        })
    }
}

/// Tools that change files.
impl Arguments<'_> {
    /// One replacement, or a list of them under `edits`.
    pub fn edit(self) -> Option<Action> {
        let listed = self.list("edits").iter().filter_map(Value::as_object);
        let mut anchors: Vec<String> = Vec::new();
        let mut written: Vec<&str> = Vec::new();
        let mut text = Vec::new();
        for replacement in iter::once(self).chain(listed.map(Arguments)) {
            // A replacement may aim at what an earlier one wrote, which is not in the file yet.
            if let Some(old) = replacement.first_text(OLD_TEXT_KEYS)
                && !written.iter().any(|new| one_contains_other(new, old))
            {
                anchors.push(old.to_owned());
            }
            written.extend(replacement.first_text(NEW_TEXT_KEYS));
            text.extend(replacement.text_change());
        }
        self.change_text(EditKind::Anchored { anchors }, text)
    }

    /// What one edit does to the text: it replaces a part, inserts lines, or sets a cell or the whole.
    fn text_change(self) -> Option<TextChange> {
        if self.get("notebook_path").is_some() {
            return Some(self.cell_change());
        }
        let new = self.first_text(NEW_TEXT_KEYS);
        if let Some(after_line) = self.count("insert_line") {
            let text = new.or_else(|| self.text("insert_text"))?.to_owned();
            return Some(TextChange::Insert { after_line, text });
        }
        let old = self.first_text(OLD_TEXT_KEYS);
        if old.is_none() && new.is_none() {
            return self.whole_text();
        }
        Some(TextChange::Replace {
            old: old.unwrap_or_default().to_owned(),
            new: start_of(new.unwrap_or_default()).to_owned(),
            everywhere: EVERYWHERE_KEYS.iter().any(|key| self.flag(key))
                || self.count("expected_replacements") > Some(1),
        })
    }

    fn cell_change(self) -> TextChange {
        let id = self.text("cell_id").map(str::to_owned);
        let source = self.text("new_source").unwrap_or_default().to_owned();
        let (id, source) = match self.text("edit_mode") {
            // Here the id names the cell before the new one.
            Some("insert") => (None, source),
            Some("delete") => (id, String::new()),
            _ => (id, source),
        };
        TextChange::Cell { id, source }
    }

    fn whole_text(self) -> Option<TextChange> {
        let mut texts = CONTENT_KEYS
            .iter()
            .filter_map(|key| self.get(key)?.as_str());
        let text = texts.next()?;
        if text.len() > limits::WRITTEN_TEXT_BYTES {
            return Some(TextChange::Partly(start_of(text).to_owned()));
        }
        Some(TextChange::Whole(text.to_owned()))
    }

    /// A write of the whole file.
    pub fn write(self) -> Option<Action> {
        let mut keys = CONTENT_KEYS.iter().copied();
        let key = keys.find(|key| self.get(key).is_some());
        self.change_text(EditKind::Whole { key }, Vec::from_iter(self.whole_text()))
    }

    /// This `change` to the file that the arguments name.
    pub fn change(self, change: EditKind) -> Option<Action> {
        self.change_text(change, Vec::new())
    }

    fn change_text(self, change: EditKind, text: Vec<TextChange>) -> Option<Action> {
        let path = self.path()?;
        Some(Action::Edit(vec![FileEdit { path, change, text }]))
    }

    /// A patch in the `*** Begin Patch` format.
    pub fn patch(self) -> Option<Action> {
        let edits = patch::file_edits(self.first_text(PATCH_KEYS)?);
        if edits.is_empty() {
            return None;
        }
        Some(Action::Edit(edits))
    }

    /// The one tool for all file work that several frameworks share. Its `command` chooses the job.
    pub fn editor(self) -> Option<Action> {
        match self.text("command")? {
            "view" => self.view(),
            "find_line" => self.search_lines(),
            "create" => self.write(),
            _ => self.edit(),
        }
    }
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(limits::WRITTEN_TEXT_BYTES)]
}

/// Tools that use the network.
impl Arguments<'_> {
    /// A fetch. Some tools take a list of addresses, or a prompt that holds them; the first counts.
    pub fn fetch(self) -> Option<Action> {
        let url = self
            .text("url")
            .or_else(|| self.list("urls").first()?.as_str())
            .or_else(|| first_url(self.text("prompt")?))?
            .to_owned();
        Some(Action::Fetch { url })
    }

    /// An upload of the files under any of these keys, each of which holds one path or a list.
    pub fn upload(self, keys: &[&str]) -> Option<Action> {
        let mut files = Vec::new();
        for key in keys {
            let listed = self.list(key).iter().filter_map(Value::as_str);
            files.extend(self.text(key).into_iter().chain(listed).map(PathBuf::from));
        }
        if files.is_empty() {
            return None;
        }
        Some(Action::Upload(files))
    }
}

fn line_number(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

fn one_contains_other(a: &str, b: &str) -> bool {
    a.contains(b) || b.contains(a)
}

/// The first web address in prose, without the punctuation that follows it.
fn first_url(prose: &str) -> Option<&str> {
    let starts = ["https://", "http://"].map(|scheme| prose.find(scheme));
    let start = starts.into_iter().flatten().min()?;
    let word = prose[start..].split_whitespace().next()?;
    Some(word.trim_end_matches(['.', ',', ';', ')', '"', '\'']))
}
