//! Turns a tool's arguments into an action. Hosts spell the same few arguments in several ways.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::patch;
use crate::model::{Action, EditKind, FileEdit, Input, Lines, Shell, Timeout};
use crate::util::text;

/// A builder returns `None` when the argument that it needs is missing.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a Input);

/// The argument that limits a command's time.
#[derive(Clone, Copy)]
pub struct Timer {
    pub key: &'static str,
    pub unit: Duration,
    /// In units. `None` is for ever.
    pub default: Option<u32>,
}

pub const SECONDS: Duration = Duration::from_secs(1);
pub const MILLISECONDS: Duration = Duration::from_millis(1);

impl<'a> Arguments<'a> {
    /// The first of these arguments that is a string, and not an empty one.
    pub fn text(self, keys: &[&str]) -> Option<&'a str> {
        keys.iter()
            .filter_map(|&key| self.0.get(key)?.as_str())
            .find(|text| !text.is_empty())
    }

    pub fn number(self, key: &str) -> Option<f64> {
        let value = self.0.get(key)?;
        value
            .as_f64()
            .or_else(|| value.as_str()?.trim().parse().ok())
    }

    pub fn count(self, key: &str) -> Option<usize> {
        self.number(key)
            .filter(|&number| number >= 0.0)
            .map(|number| number as usize)
    }

    pub fn flag(self, key: &str) -> bool {
        self.0
            .get(key)
            .is_some_and(|value| value == true || value == "true")
    }

    pub fn list(self, key: &str) -> &'a [Value] {
        self.0
            .get(key)
            .and_then(Value::as_array)
            .map_or(&[], Vec::as_slice)
    }

    pub fn path(self) -> Option<PathBuf> {
        self.text(&[
            "file_path",
            "path",
            "filePath",
            "notebook_path",
            "absolute_path",
        ])
        .map(PathBuf::from)
    }

    pub fn shell(self, timer: Option<Timer>) -> Option<Action> {
        let command = match self.0.get("command").or_else(|| self.0.get("cmd"))? {
            Value::String(line) => line.clone(),
            Value::Array(words) => words
                .iter()
                .filter_map(Value::as_str)
                .map(text::shell_word)
                .collect::<Vec<_>>()
                .join(" "),
            _ => return None,
        };
        Some(self.shell_running(command, timer))
    }

    /// A command that the host runs without waiting for it.
    pub fn background_shell(self) -> Option<Action> {
        let Action::Shell(shell) = self.shell(None)? else {
            return None;
        };
        Some(Action::Shell(Shell {
            background: true,
            ..shell
        }))
    }

    pub fn shell_running(self, command: String, timer: Option<Timer>) -> Action {
        let timeout = timer.map(|Timer { key, unit, default }| {
            let units = self
                .number(key)
                .filter(|&units| units > 0.0)
                .or(default.map(f64::from));
            let limit = units
                .and_then(|units| Duration::try_from_secs_f64(units * unit.as_secs_f64()).ok());
            Timeout { key, unit, limit }
        });
        let dir = self.text(&[
            "workdir",
            "dir_path",
            "work_dir",
            "working_directory",
            "cwd",
        ]);
        let background = ["run_in_background", "is_background", "background"]
            .iter()
            .any(|key| self.flag(key));
        Action::Shell(Shell {
            command,
            dir: dir.map(PathBuf::from),
            background,
            timeout,
        })
    }

    /// A read by `offset`, counted from 1, and `limit`. Without a limit the host shows one `page`.
    pub fn read(self, page: Option<usize>) -> Option<Action> {
        let first = self.count("offset").unwrap_or(1).max(1);
        let count = self.count("limit").filter(|&count| count > 0).or(page);
        self.read_lines(first, count.map(|count| first.saturating_add(count - 1)))
    }

    pub fn read_lines(self, first: usize, last: Option<usize>) -> Option<Action> {
        let lines = if first <= 1 && last.is_none() {
            Lines::All
        } else {
            Lines::Range { first, last }
        };
        Some(Action::Read {
            path: self.path()?,
            lines,
        })
    }

    /// A read by `view_range`, whose end may be -1.
    pub fn view(self) -> Option<Action> {
        let bound = |index: usize| {
            self.list("view_range")
                .get(index)?
                .as_u64()?
                .try_into()
                .ok()
        };
        self.read_lines(bound(0).unwrap_or(1).max(1), bound(1))
    }

    /// One replacement, or a list of them under `edits`.
    pub fn edit(self) -> Option<Action> {
        let several = self
            .list("edits")
            .iter()
            .filter_map(Value::as_object)
            .map(Arguments);
        let mut anchors: Vec<String> = Vec::new();
        let mut written: Vec<&str> = Vec::new();
        for edit in std::iter::once(self).chain(several) {
            // A later replacement may aim at what an earlier one wrote, which is not in the file yet.
            let anchor = edit.text(&["old_string", "old_str", "oldString"]);
            let in_file = anchor.filter(|old| {
                !written
                    .iter()
                    .any(|new| new.contains(old) || old.contains(new))
            });
            anchors.extend(in_file.map(str::to_owned));
            written.extend(edit.text(&["new_string", "new_str", "newString"]));
        }
        self.change(EditKind::Anchored { anchors })
    }

    pub fn write(self) -> Option<Action> {
        let key = ["content", "file_text", "contents"]
            .into_iter()
            .find(|&key| self.0.contains_key(key));
        self.change(EditKind::Whole { key })
    }

    pub fn change(self, change: EditKind) -> Option<Action> {
        Some(Action::Edit(vec![FileEdit {
            path: self.path()?,
            change,
        }]))
    }

    pub fn patch(self) -> Option<Action> {
        let changes = patch::changes(self.text(&["patch", "patchText", "command", "input"])?);
        (!changes.is_empty()).then_some(Action::Edit(changes))
    }

    /// The one tool for all file work that several frameworks share, with `command` choosing the job.
    pub fn editor(self) -> Option<Action> {
        match self.text(&["command"])? {
            "view" => self.view(),
            "find_line" => self.search(true),
            "create" => self.write(),
            _ => self.edit(),
        }
    }

    pub fn search(self, shows_lines: bool) -> Option<Action> {
        let path = self
            .path()
            .or_else(|| self.text(&["dir_path"]).map(PathBuf::from));
        let glob = self
            .text(&["glob", "include", "include_pattern", "file_glob"])
            .map(str::to_owned);
        Some(Action::Search {
            path,
            glob,
            shows_lines,
        })
    }

    /// Some fetch tools take a list of addresses, or a prompt that holds them. The first one counts.
    pub fn fetch(self) -> Option<Action> {
        let listed = || self.list("urls").first()?.as_str();
        let in_prompt = || {
            let prompt = self.text(&["prompt"])?;
            let start = ["https://", "http://"]
                .iter()
                .filter_map(|scheme| prompt.find(scheme))
                .min()?;
            Some(
                prompt[start..]
                    .split_whitespace()
                    .next()?
                    .trim_end_matches(['.', ',', ';', ')', '"', '\'']),
            )
        };
        Some(Action::Fetch {
            url: self
                .text(&["url"])
                .or_else(listed)
                .or_else(in_prompt)?
                .to_owned(),
        })
    }

    /// The files named by any of these arguments, each of which holds one path or a list.
    pub fn upload(self, keys: &[&str]) -> Option<Action> {
        let mut files = Vec::new();
        for key in keys {
            files.extend(self.text(&[key]).map(PathBuf::from));
            files.extend(
                self.list(key)
                    .iter()
                    .filter_map(Value::as_str)
                    .map(PathBuf::from),
            );
        }
        (!files.is_empty()).then_some(Action::Upload(files))
    }

    /// An MCP resource, where its address is that of a local file.
    pub fn resource(self) -> Option<Action> {
        Some(Action::Read {
            path: super::file_path(self.text(&["uri"])?)?,
            lines: Lines::Some,
        })
    }

    pub fn code(self) -> Option<Action> {
        Some(Action::Code {
            source: self.text(&["code"])?.to_owned(),
        })
    }
}
