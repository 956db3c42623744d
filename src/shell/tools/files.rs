//! The effects of the tools that read, search and edit files.

use std::path::{Path, PathBuf};

use crate::model::{Call, EditKind, FileEdit, LineMatch, Lines, Search, TextStep, View};
use crate::shell::interpreter::Interpreter;
use crate::shell::programs;
use crate::shell::value::Value;

/// A tool's path as a word for the interpreter. Tools expand a leading `~`, and nothing else.
pub fn value_of(interpreter: &Interpreter, path: &Path) -> Value {
    if let Ok(rest) = path.strip_prefix("~")
        && let Some(home) = interpreter.disk.real.home()
    {
        return Value::known(home.join(rest).to_string_lossy());
    }
    Value::known(path.to_string_lossy())
}

/// Notes that a tool shows the model these lines of the file at `path`.
pub fn read(interpreter: &mut Interpreter, path: &Path, lines: Lines) {
    show(interpreter, &value_of(interpreter, path), lines);
}

/// Like [`read`], for a name that needs no expansion.
pub fn show(interpreter: &mut Interpreter, file: &Value, lines: Lines) {
    let content = interpreter.read(file, lines, View::Shown, None);
    interpreter.deliver(&content, None);
}

/// Notes that a tool shows the model the lines under `root` that match a search.
pub fn search(interpreter: &mut Interpreter, call: &Call, root: &Path, search: Search) {
    let root = value_of(interpreter, root);
    let step = TextStep::Match(LineMatch {
        patterns: search.patterns.clone(),
        before: context_lines(call, &["-B", "-C", "before", "context"]),
        after: context_lines(call, &["-A", "-C", "after", "context"]),
        ..LineMatch::default()
    });
    let matches =
        interpreter.read_through(&root, Lines::Some, View::Matches, Some(search), &[step]);
    interpreter.deliver(&matches, None);
}

fn context_lines(call: &Call, keys: &[&str]) -> usize {
    let counts = keys.iter().filter_map(|key| call.input.get(*key)?.as_u64());
    counts.max().unwrap_or(0) as usize
}

/// What a call of a host's search tool looks for, and in which files.
pub fn search_of(call: &Call, glob: Option<&str>, cwd: &Path) -> Search {
    let file_type = call.text_argument("type");
    Search {
        patterns: search_patterns(call),
        filters: programs::search_filters::of_tool(glob.unwrap_or_default(), file_type),
        everywhere: call.has_flag("no_ignore"),
        dir: Some(cwd.to_owned()),
    }
}

fn search_patterns(call: &Call) -> Vec<String> {
    let Some(pattern) = call.text_argument("pattern") else {
        return Vec::new();
    };
    // We match a line at a time, so a pattern that spans lines counts as unknown.
    if call.has_flag("multiline") {
        return Vec::new();
    }
    // The tools that have this argument pass their pattern and their `-i` straight to ripgrep.
    if call.input.contains_key("output_mode") && !call.has_flag("-i") {
        return vec![pattern.to_owned()];
    }
    // Other hosts differ on case and on fixed strings, so the pattern is read in each way.
    let as_fixed_string = regex_lite::escape(pattern);
    vec![format!("(?i){pattern}"), format!("(?i){as_fixed_string}")]
}

/// Notes that a tool edits a file.
pub fn edit(interpreter: &mut Interpreter, edit: &FileEdit) {
    let path = PathBuf::from(value_of(interpreter, &edit.path).text);
    let change = match &edit.change {
        EditKind::MoveTo(to) => EditKind::MoveTo(value_of(interpreter, to).text.into()),
        other => other.clone(),
    };
    let text = edit.text.clone();
    programs::edit_file(interpreter, FileEdit { path, change, text });
}
