//! The effects of moving one path, or of copying one tree over another, whichever program does it.

use std::path::{Path, PathBuf};

use crate::model::{EffectKind, FileKind, Search, Target, WriteKind};
use crate::shell::disk::Planned;
use crate::shell::interpreter::Interpreter;
use crate::shell::programs::behavior::CHANGE;
use crate::shell::value::Value;

/// A write that overwrites an existing file if `overwrites` holds, and otherwise leaves it alone.
pub fn replace_if(overwrites: bool) -> WriteKind {
    if overwrites {
        WriteKind::Replace
    } else {
        WriteKind::Create
    }
}

/// `cp -r dir/. there` copies the entries of `dir`, and makes no `there/dir`.
pub fn names_entries_only(source: &Value) -> bool {
    source.text == "." || source.text.ends_with("/.")
}

/// Renames `from` to `to`. `overwrite` says what happens to a file that is there already.
pub fn move_file(
    interpreter: &mut Interpreter,
    from: PathBuf,
    to: PathBuf,
    mut overwrite: WriteKind,
) {
    if from == to {
        return;
    }
    let is_refused = match interpreter.disk.kind(&to) {
        None => false,
        // A folder can be replaced only while it is empty, and a file never by a folder.
        Some(FileKind::Directory) => !interpreter.disk.list(&to).is_empty(),
        Some(_) => {
            overwrite == WriteKind::Create
                || interpreter.disk.kind(&from) == Some(FileKind::Directory)
        }
    };
    if is_refused {
        interpreter.write_target(Target::Path(to), WriteKind::Create);
        return;
    }
    // `sed … file > new && mv new file` edits the file rather than discarding it.
    if interpreter.context.after.is_some() && interpreter.has_rewritten(&to, &from) {
        overwrite = CHANGE.clone();
    }
    interpreter.write_target(Target::Path(to.clone()), overwrite);
    interpreter.disk.plan_copy(&from, &to);
    interpreter.disk.plan(&from, Planned::Gone);
    interpreter.emit(EffectKind::Move { from, to });
}

/// How a tree is copied over another.
pub struct CopyOptions {
    /// What happens to a file that is there already.
    pub overwrite: WriteKind,
    /// Entries that this does not admit are not copied.
    pub filter: Search,
}

/// Copies `from` to the full name `to`. It descends only where both are folders, since nothing can
/// be overwritten anywhere else.
pub fn copy(interpreter: &mut Interpreter, from: &Path, to: &Path, options: &CopyOptions) {
    let to = interpreter.disk.follow(to);
    if interpreter.disk.is_dir(from) && interpreter.disk.is_dir(&to) && !to.starts_with(from) {
        merge_folders(interpreter, from, &to, options);
        return;
    }
    let is_new = interpreter.disk.kind(&to).is_none();
    let replaces = options.overwrite == WriteKind::Replace && !interpreter.disk.is_dir(from);
    interpreter.write_target(Target::Path(to.clone()), replace_if(replaces));
    if is_new || replaces {
        interpreter.disk.plan_copy(from, &to);
        let from = from.to_owned();
        interpreter.emit(EffectKind::Copy { from, to });
    }
}

fn merge_folders(interpreter: &mut Interpreter, from: &Path, to: &Path, options: &CopyOptions) {
    let names = interpreter.disk.list(&interpreter.disk.follow(from));
    for name in names.iter().filter(|name| options.filter.admits(name)) {
        let source = from.join(name);
        // Following a link could lead round in a circle.
        if interpreter.disk.kind(&source) == Some(FileKind::Link) {
            interpreter.effects.may_change_more = true;
        } else {
            copy(interpreter, &source, &to.join(name), options);
        }
    }
}
