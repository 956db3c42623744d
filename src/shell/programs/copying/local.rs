//! `mv`, `cp`, `install` and `ln`: where each source ends up, and what is overwritten there.

use std::path::{Path, PathBuf};

use super::transfer::{CopyOptions, copy, move_file, names_entries_only, replace_if};
use crate::model::{FileKind, Lines, Search, Target, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::interpreter::Interpreter;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};
use crate::util::paths;

const OPTIONS_WITH_VALUE: &[&str] = &[
    "-t",
    "-S",
    "-m",
    "-o",
    "-g",
    "--target-directory",
    "--suffix",
    "--mode",
    "--owner",
    "--group",
];

/// With these, an existing file is left alone, asked about, or kept under another name.
const KEEP_EXISTING_OPTIONS: &[&str] = &[
    "-n",
    "--no-clobber",
    "-i",
    "--interactive",
    "-b",
    "--backup",
    "--ignore-existing",
];
const RECURSIVE_OPTIONS: &[&str] = &["-r", "-R", "-a", "--recursive", "--archive"];

/// Copying a file to one of these prints it.
const OUTPUT_DEVICES: &[&str] = &["/dev/stdout", "/dev/stderr", "/dev/tty"];

pub fn mv(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    move_all(call.interpreter, &args);
}

/// Does what `mv` would with these arguments.
pub fn move_all(interpreter: &mut Interpreter, args: &Args) {
    if let [source, destination] = args.operands.as_slice()
        && destination.text == "/dev/null"
    {
        interpreter.delete(source, true);
        return;
    }
    for file in &args.operands {
        interpreter.note_if_unresolved(file);
    }
    for Transfer { from, to } in transfers(interpreter, args) {
        move_file(interpreter, from, to, overwrite_kind(args));
    }
}

pub fn cp(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    copy_all(call, &args);
}

/// `install` copies as `cp` does, except that `install -d` makes folders.
pub fn install(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    if !args.has(&["-d", "--directory"]) {
        copy_all(call, &args);
        return;
    }
    call.ran.out = Stream::default();
    for dir in &args.operands {
        call.interpreter.write(dir, &WriteKind::MakeDirectory);
    }
}

fn copy_all(call: &mut Invocation, args: &Args) {
    call.ran.out = Stream::default();
    if let [source, destination] = args.operands.as_slice() {
        if call.interpreter.is_disk_device(&destination.text) {
            call.interpreter.write(destination, &WriteKind::Replace);
            return;
        }
        if OUTPUT_DEVICES.contains(&destination.text.as_str()) {
            call.ran.out = call.interpreter.read(source, Lines::All, View::Shown, None);
            return;
        }
    }
    let options = CopyOptions {
        overwrite: overwrite_kind(args),
        filter: Search::default(),
    };
    for Transfer { from, to } in transfers(call.interpreter, args) {
        if !args.has(RECURSIVE_OPTIONS) && call.interpreter.disk.is_dir(&from) {
            continue;
        }
        let source = Value::known(from.to_string_lossy());
        call.interpreter
            .read(&source, Lines::All, View::Shown, None);
        copy(call.interpreter, &from, &to, &options);
    }
}

/// `ln TARGET… LINK`. If `LINK` is a folder, the links are made inside it. It defaults to `.`.
pub fn ln(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    let here = Value::known(".");
    let folder = args.value(&["-t", "--target-directory"]);
    let (link, targets) = match (folder, args.operands.as_slice()) {
        (Some(folder), targets) => (folder, targets),
        (None, targets @ ([] | [_])) => (&here, targets),
        (None, [targets @ .., link]) => (link, targets),
    };
    for word in targets {
        for target in call.interpreter.spell_out(word) {
            make_link(call, &args, &target, link);
        }
    }
}

fn make_link(call: &mut Invocation, args: &Args, target: &Value, link: &Value) {
    let Some(mut path) = call.interpreter.path(link) else {
        call.interpreter.write(link, &WriteKind::Create);
        return;
    };
    let disk = &call.interpreter.disk;
    // `ln -sfn new current` repoints a link to a folder, and does not go into that folder.
    let repoints =
        disk.kind(&path) == Some(FileKind::Link) && args.has(&["-n", "-T", "--no-dereference"]);
    if disk.is_dir(&path) && !repoints {
        path = disk
            .follow(&path)
            .join(paths::name(Path::new(&target.text)));
        call.interpreter.note_if_unresolved(target);
    }
    let replaces = args.has(&["-f", "--force"]) && !args.has(&["-b", "--backup"]);
    call.interpreter
        .write_target(Target::Path(path), replace_if(replaces));
}

fn overwrite_kind(args: &Args) -> WriteKind {
    let update = args.value(&["--update"]);
    let never_updates = update.is_some_and(|when| when.text.starts_with("none"));
    replace_if(!args.has(KEEP_EXISTING_OPTIONS) && !never_updates)
}

/// One source, and the full name that it or its copy will have.
struct Transfer {
    from: PathBuf,
    to: PathBuf,
}

/// Pairs each source with its new name. Where either cannot be resolved, it notes what it can of
/// the read and the write instead.
fn transfers(interpreter: &mut Interpreter, args: &Args) -> Vec<Transfer> {
    let target_directory = args.value(&["-t", "--target-directory"]);
    let (destination, sources) = match (target_directory, args.operands.as_slice()) {
        (Some(destination), sources) | (None, [sources @ .., destination]) => {
            (destination, sources)
        }
        (None, []) => return Vec::new(),
    };
    let Some(to) = interpreter.paths(destination).pop() else {
        for source in sources {
            interpreter.read(source, Lines::All, View::Shown, None);
        }
        interpreter.write(destination, &WriteKind::Replace);
        return Vec::new();
    };
    interpreter.note_if_unresolved(destination);
    let goes_into_folder = !args.has(&["-T", "--no-target-directory"])
        && (target_directory.is_some()
            || sources.len() > 1
            || interpreter.disk.is_dir(&to)
            || destination.text.ends_with('/'));

    let mut transfers = Vec::new();
    for source in sources {
        let found = interpreter.paths(source);
        let is_unresolved = found.is_empty() && source.pattern.is_none() && source.names.is_none();
        interpreter.effects.may_change_more |= source.unsure;
        if is_unresolved {
            interpreter.write_target(Target::Path(to.clone()), replace_if(!goes_into_folder));
        }
        let disk = &interpreter.disk;
        for from in found {
            // `mv dir new/` renames the folder if `new` is missing, despite the slash.
            let keeps_its_name = goes_into_folder
                && !(sources.len() == 1 && disk.kind(&to).is_none() && disk.is_dir(&from))
                && !names_entries_only(source)
                // `mv src Src` only respells the folder, where the disk ignores case.
                && from != to;
            let to = if keeps_its_name {
                disk.follow(&to).join(paths::name(&from))
            } else {
                to.clone()
            };
            transfers.push(Transfer { from, to });
        }
    }
    // A missing source is an error, unless an earlier program in the line may have made it.
    let disk = &interpreter.disk;
    transfers.retain(|Transfer { from, to }| {
        from != to && (disk.disturbed || disk.kind(from).is_some())
    });
    transfers
}
