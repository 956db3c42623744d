//! Patches on standard input: unified diffs for `patch` and `git apply`, and Codex's `apply_patch`.

use std::path::{Path, PathBuf};

use super::behavior::CHANGE;
use super::copying::move_file;
use super::invocation::Invocation;
use crate::model::{EditKind, FileEdit, Hunk, Target, TextChange, WriteKind, patch};
use crate::shell::args::Args;
use crate::shell::interpreter::Interpreter;
use crate::shell::value::Value;

/// Changes the files that a unified diff on standard input names.
///
/// `strip` is the number of leading folders to drop from each name, as with `patch -p`.
pub fn apply_diff(call: &mut Invocation, args: &Args, strip: usize) {
    let diff = call.take_stdin().text;
    if diff.is_empty() {
        let files = Value::unknown("(the files in the patch)");
        call.interpreter.write(&files, CHANGE);
        return;
    }
    for (name, hunks) in hunks_by_file(&diff) {
        if name == "/dev/null" {
            continue;
        }
        let stripped: PathBuf = Path::new(name).components().skip(strip).collect();
        let file = Value::known(stripped.to_string_lossy());
        if let Some(path) = call.interpreter.path(&file) {
            call.interpreter
                .writing(text_changes(hunks, args), |interpreter| {
                    interpreter.write_target(Target::Path(path), CHANGE.clone());
                });
        }
    }
}

/// Changes `file`, whichever name the unified diff on standard input gives it.
pub fn apply_diff_to(call: &mut Invocation, args: &Args, file: &Value) {
    let diff = call.take_stdin().text;
    let hunks = hunks_by_file(&diff)
        .into_iter()
        .flat_map(|(_, hunks)| hunks);
    let text = text_changes(hunks.collect(), args);
    call.interpreter
        .writing(text, |interpreter| interpreter.write(file, CHANGE));
}

fn text_changes(mut hunks: Vec<Hunk>, args: &Args) -> Vec<TextChange> {
    if args.has(&["--check", "--stat", "--numstat", "--summary"]) && !args.has(&["--apply"]) {
        return Vec::new();
    }
    if args.has(&["-R", "--reverse"]) {
        for hunk in &mut hunks {
            std::mem::swap(&mut hunk.old, &mut hunk.new);
        }
    }
    hunks.into_iter().map(TextChange::Hunk).collect()
}

/// The counts in a hunk's header are not used, since models get them wrong.
fn hunks_by_file(diff: &str) -> Vec<(&str, Vec<Hunk>)> {
    let mut files: Vec<(&str, Vec<Hunk>)> = Vec::new();
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(header) = line.strip_prefix("+++ ") {
            // A tab sets the name apart from a time.
            let name = header.split('\t').next().unwrap_or_default().trim();
            files.push((name, Vec::new()));
            continue;
        }
        let names_old_file = lines.peek().is_some_and(|next| next.starts_with("+++ "));
        let Some((_, hunks)) = files.last_mut().filter(|_| !names_old_file) else {
            continue;
        };
        if line.starts_with("@@") {
            hunks.push(Hunk {
                lines_before: lines_before(line),
                ..Hunk::default()
            });
        } else if let Some(hunk) = hunks.last_mut() {
            hunk.push(line);
        }
    }
    files
}

/// `@@ -5,2 +7,3 @@` has six lines before it.
fn lines_before(header: &str) -> Option<usize> {
    let (_, new_range) = header.split_once('+')?;
    let first: usize = new_range.split([',', ' ']).next()?.parse().ok()?;
    Some(first.saturating_sub(1))
}

/// `apply_patch [PATCH]`, which Codex offers in its shell as well as by a tool of that name.
pub fn apply_patch(call: &mut Invocation) {
    let text = match call.words.first() {
        Some(word) => word.text.clone(),
        None => call.take_stdin().text,
    };
    let edits = patch::file_edits(&text);
    if edits.is_empty() {
        return call.is_opaque();
    }
    for edit in edits {
        edit_file(call.interpreter, edit);
    }
}

/// Notes the effects of one edit, be it a part of a patch or a call of a file tool.
pub fn edit_file(interpreter: &mut Interpreter, edit: FileEdit) {
    let file = Value::known(edit.path.to_string_lossy());
    let kind = match edit.change {
        EditKind::Anchored { anchors } => WriteKind::Change { anchors },
        EditKind::Whole { .. } => WriteKind::Replace,
        EditKind::Delete => return interpreter.delete(&file, false),
        EditKind::MoveTo(destination) => {
            let destination = Value::known(destination.to_string_lossy());
            if let Some(from) = interpreter.path(&file)
                && let Some(to) = interpreter.path(&destination)
            {
                move_file(interpreter, from, to, WriteKind::Replace);
            }
            return;
        }
    };
    interpreter.writing(edit.text, |interpreter| interpreter.write(&file, &kind));
}
