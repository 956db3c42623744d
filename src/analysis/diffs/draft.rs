//! A file's text in memory, to which a call's changes are applied one by one.
//!
//! Some hosts find an edit's place although its old text differs a little from the file, and in a
//! replay there is no file at all. Such an edit is *unplaced*: its old and new text are compared with
//! each other, which tells the lines but not their numbers.

use std::borrow::Cow;
use std::path::PathBuf;

use memchr::memmem;
use serde_json::Value;

use super::file_diff::FileDiff;
use crate::model::{Hunk, TextChange};
use crate::util::text;

/// When so many bytes of one file have been searched or made, further edits of it are left unplaced.
const MAX_WORK_BYTES: usize = 64 << 20;

/// A file as a call's changes have left it so far.
#[derive(Default)]
pub struct Draft {
    before: String,
    text: String,
    /// The latest change that replaced the whole file showed only a part of the new text.
    is_partial: bool,
    /// Where the latest hunk ended. A patch's hunks come in the order of the file.
    hunk_end: usize,
    unplaced_old: String,
    unplaced_new: String,
    work_bytes: usize,
}

impl Draft {
    pub fn of(before: String) -> Draft {
        Draft {
            text: before.clone(),
            before,
            ..Draft::default()
        }
    }

    pub fn apply(&mut self, change: &TextChange) {
        match change {
            TextChange::Whole(text) | TextChange::Partly(text) => {
                let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
                self.text = text::with_lf(text).into_owned();
                self.is_partial = matches!(change, TextChange::Partly(_));
            }
            TextChange::Append(text) => self.text.push_str(&text::with_lf(text)),
            TextChange::Replace {
                old,
                new,
                everywhere,
            } => self.replace(&text::with_lf(old), &text::with_lf(new), *everywhere),
            TextChange::Insert { after_line, text } => self.insert(*after_line, text),
            TextChange::Hunk(hunk) => self.patch(hunk),
            TextChange::Cell { id, source } => {
                let old = id.as_deref().and_then(|id| self.source_of_cell(id));
                self.leave_unplaced(&old.unwrap_or_default(), source);
            }
        }
    }

    /// The change that makes another file a copy of this one.
    pub fn as_whole(&self) -> TextChange {
        if self.is_partial {
            return TextChange::Partly(self.text.clone());
        }
        TextChange::Whole(self.text.clone())
    }

    pub fn finish(self, path: PathBuf) -> FileDiff {
        let mut diff = FileDiff::between(path, self.before, self.text);
        if self.is_partial {
            // The part that is not known may well hold them.
            diff.lines.removed.clear();
        }
        diff.lines
            .add_unplaced(&self.unplaced_old, &self.unplaced_new);
        diff
    }

    fn replace(&mut self, old: &str, new: &str, everywhere: bool) {
        // Hosts take an edit with no old text to create the file.
        if old.is_empty() && self.text.is_empty() {
            return self.text.push_str(new);
        }
        if old.is_empty() || !self.can_afford(self.text.len()) {
            return self.leave_unplaced(old, new);
        }
        let wanted = if everywhere { usize::MAX } else { 1 };
        let found = memmem::find_iter(self.text.as_bytes(), old).take(wanted);
        match found.collect::<Vec<usize>>()[..] {
            [start] => self.text.replace_range(start..start + old.len(), new),
            [_, ref more @ ..] if self.can_afford(more.len().saturating_mul(new.len())) => {
                self.text = self.text.replace(old, new);
            }
            _ => self.leave_unplaced(old, new),
        }
    }

    fn insert(&mut self, after_line: usize, text: &str) {
        if !self.can_afford(self.text.len()) {
            return self.leave_unplaced("", text);
        }
        self.end_last_line();
        let start = self.start_after_lines(after_line);
        self.text.insert_str(start, &as_lines(text));
    }

    fn patch(&mut self, hunk: &Hunk) {
        if hunk.old == hunk.new {
            return;
        }
        if !self.can_afford(self.text.len()) {
            return self.leave_unplaced(&hunk.old, &hunk.new);
        }
        self.end_last_line();
        let Some(start) = self.place_of(hunk) else {
            return self.leave_unplaced(&hunk.old, &hunk.new);
        };
        self.text
            .replace_range(start..start + hunk.old.len(), &hunk.new);
        self.hunk_end = start + hunk.new.len();
    }

    fn place_of(&self, hunk: &Hunk) -> Option<usize> {
        let numbered = hunk.lines_before.map(|count| self.start_after_lines(count));
        if hunk.old.is_empty() {
            return Some(numbered.unwrap_or(self.text.len()));
        }
        let mut from = numbered.unwrap_or(self.hunk_end);
        if let Some(heading) = &hunk.heading {
            from = self.find(heading, from).next().unwrap_or(from);
        }
        let mut places = self.find(&hunk.old, from).chain(self.find(&hunk.old, 0));
        places.find(|&start| start == 0 || self.text.as_bytes()[start - 1] == b'\n')
    }

    /// The offsets at which `wanted` occurs, beginning at `from`.
    fn find<'a>(&'a self, wanted: &'a str, from: usize) -> impl Iterator<Item = usize> + 'a {
        let rest = self.text.as_bytes().get(from..).unwrap_or_default();
        memmem::find_iter(rest, wanted).map(move |offset| from + offset)
    }

    fn start_after_lines(&self, count: usize) -> usize {
        let lines = self.text.split_inclusive('\n');
        lines.take(count).map(str::len).sum()
    }

    fn end_last_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    /// A cell that has no id of its own goes by `cell-` and its index.
    fn source_of_cell(&self, id: &str) -> Option<String> {
        let notebook: Value = serde_json::from_str(&self.text).ok()?;
        let cells = notebook["cells"].as_array()?;
        let by_index = || cells.get(id.trim_start_matches("cell-").parse::<usize>().ok()?);
        let cell = cells
            .iter()
            .find(|cell| cell["id"] == id)
            .or_else(by_index)?;
        match &cell["source"] {
            Value::Array(lines) => Some(lines.iter().filter_map(Value::as_str).collect()),
            source => source.as_str().map(str::to_owned),
        }
    }

    fn leave_unplaced(&mut self, old: &str, new: &str) {
        self.unplaced_old.push_str(&as_lines(old));
        self.unplaced_new.push_str(&as_lines(new));
    }

    fn can_afford(&mut self, bytes: usize) -> bool {
        self.work_bytes = self.work_bytes.saturating_add(bytes);
        self.work_bytes <= MAX_WORK_BYTES
    }
}

/// The text with its last line ended.
fn as_lines(text: &str) -> Cow<'_, str> {
    let text = text::with_lf(text);
    if text.is_empty() || text.ends_with('\n') {
        return text;
    }
    text + "\n"
}
