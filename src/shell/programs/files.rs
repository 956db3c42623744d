//! Programs that create, change and delete files in place.
//!
//! Those that copy or move files are in `copying/`.

use super::behavior::{CHANGE, Deletion, Writing};
use super::diffs::{apply_diff, apply_diff_to, apply_patch};
use super::git::read_reversal;
use super::invocation::Invocation;
use super::row::{Output, Program};
use crate::model::{EffectKind, FileKind, Lines, Nature, View, WriteKind};
use crate::shell::pattern::PREVIEW_OPTIONS;
use crate::shell::value::Value;

const APPEND: &[&str] = &["-a", "--append"];
/// The options of `touch`, `mkdir` and `mkfifo` that take a value.
const CREATION_VALUED: &[&str] = &["-m", "-d", "-r", "-t", "--mode", "--date", "--reference"];

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["rm", "unlink", "srm"])
        .deletes(Deletion::LIKE_RM)
        .prints(Output::Nothing)
        .example("rm -f a.txt b.txt", &["delete a.txt", "delete b.txt"]),
    Program::transparent(&["rimraf", "del-cli"])
        .deletes(Deletion::OF_TREES)
        .prints(Output::Nothing)
        .example("rimraf src", &["delete tree src"]),
    Program::transparent(&["rmdir"])
        .code(rmdir)
        .prints(Output::Nothing)
        .example("rmdir src a.txt", &["delete src"]),
    Program::transparent(&["shred"])
        .code(shred)
        .prints(Output::Nothing)
        .example("shred -n 3 a.txt", &["replace a.txt"]),
    Program::transparent(&["tee"])
        .writes(Writing::of_input(&WriteKind::Replace).appends_with(APPEND))
        .prints(Output::Input)
        .example("tee -a a.txt", &["append a.txt"]),
    Program::transparent(&["sponge"])
        .writes(Writing::of_input(CHANGE).appends_with(APPEND))
        .example("sponge a.txt", &["change a.txt"]),
    Program::transparent(&["touch", "mkfifo"])
        .valued(CREATION_VALUED)
        .writes(Writing::new(&WriteKind::Create))
        .prints(Output::Nothing)
        .example("touch -d yesterday new.txt", &["create new.txt"]),
    Program::transparent(&["mkdir"])
        .valued(CREATION_VALUED)
        .writes(Writing::new(&WriteKind::MakeDirectory))
        .prints(Output::Nothing)
        .example("mkdir -m 700 out", &["make directory out"]),
    Program::transparent(&["truncate"])
        .code(truncate)
        .example("truncate -s 0 a.txt", &["replace a.txt"]),
    Program::transparent(&["dd"])
        .code(dd)
        .example("dd if=a.txt of=b.txt", &["read a.txt", "replace b.txt"]),
    Program::transparent(&["chmod", "chown", "chgrp"])
        .code(permissions)
        .example("chmod -x a.txt", &["permissions a.txt"]),
    Program::transparent(&["apply_patch", "applypatch"])
        .code(apply_patch)
        .example("apply_patch '*** Delete File: a.txt'", &["delete a.txt"]),
    Program::opaque(&["patch"])
        .code(patch)
        .example("patch a.txt fix.diff", &["change a.txt"]),
    Program::opaque(&[
        "ed", "ex", "vi", "vim", "nvim", "nano", "dos2unix", "unix2dos",
    ])
    .code(editor)
    .example("vim +5 -c wq a.txt", &["change a.txt"]),
];

/// It removes only folders, and only empty ones.
fn rmdir(call: &mut Invocation) {
    let args = call.args(&[]);
    if args.has(PREVIEW_OPTIONS) {
        return;
    }
    let recursive = Deletion::LIKE_RM.is_recursive(&args);
    for folder in &args.operands {
        let path = call.interpreter.path(folder);
        if path.and_then(|path| call.interpreter.disk.kind(&path)) == Some(FileKind::Directory) {
            call.interpreter.delete(folder, recursive);
        }
    }
}

/// It overwrites its operands, and with `-u` also removes those that are not devices.
fn shred(call: &mut Invocation) {
    let args = call.args(&["-n", "-s", "--iterations", "--size"]);
    if args.has(PREVIEW_OPTIONS) {
        return;
    }
    let recursive = Deletion::LIKE_RM.is_recursive(&args);
    for file in &args.operands {
        if args.has(&["-u", "--remove"]) && !file.text.starts_with("/dev/") {
            call.interpreter.delete(file, recursive);
        } else {
            call.interpreter.write(file, &WriteKind::Replace);
        }
    }
}

fn truncate(call: &mut Invocation) {
    let args = call.args(&["-s", "-r", "--size", "--reference"]);
    let size = args.value(&["-s", "--size"]);
    let only_grows = size.is_some_and(|size| size.text.starts_with(['+', '>']));
    let kind = if only_grows {
        &WriteKind::Append
    } else {
        &WriteKind::Replace
    };
    Writing::new(kind).apply(call, &args);
}

fn dd(call: &mut Invocation) {
    let lines = match dd_setting(call.words, "count=") {
        Some(_) => Lines::Some,
        None => Lines::All,
    };
    let content = match dd_setting(call.words, "if=") {
        Some(source) => call.interpreter.read(&source, lines, View::Shown, None),
        None => call.take_stdin(),
    };
    let Some(destination) = dd_setting(call.words, "of=") else {
        call.ran.out = content;
        return;
    };
    let conversions = dd_setting(call.words, "conv=");
    if conversions.is_some_and(|list| list.text.contains("notrunc")) {
        call.interpreter.write(&destination, CHANGE);
    } else {
        call.interpreter.write(&destination, &WriteKind::Replace);
    }
}

/// The value in an operand such as `if=FILE`.
fn dd_setting(words: &[Value], prefix: &str) -> Option<Value> {
    let word = words.iter().find(|word| word.text.starts_with(prefix))?;
    Some(word.tail(prefix.len()))
}

fn permissions(call: &mut Invocation) {
    let args = call.args(&[]);
    // The first operand is the mode or the owner, unless an option gives it, as in `chmod -x`.
    let mode_is_option =
        args.has(&["--reference"]) || (call.name == "chmod" && args.has(&["-r", "-w", "-x"]));
    let first_file = if mode_is_option { 0 } else { 1 };
    let recursive = args.has(&["-R", "--recursive"]);
    for file in args.operands_from(first_file) {
        if let Some(target) = call.interpreter.target(file) {
            call.interpreter
                .emit(EffectKind::Permissions { target, recursive });
        }
    }
}

fn patch(call: &mut Invocation) {
    let args = call.args(&[
        "-p",
        "-i",
        "-d",
        "-o",
        "-F",
        "--strip",
        "--input",
        "--directory",
    ]);
    if args.has(&["--dry-run"]) {
        call.run().nature = Nature::Transparent;
    } else if let Some(file) = args.operands.first() {
        apply_diff_to(call, &args, file);
    } else {
        read_reversal(call, &args);
        let strip = args.value(&["-p", "--strip"]);
        let strip = strip.and_then(|count| count.text.parse().ok());
        apply_diff(call, &args, strip.unwrap_or(0));
    }
}

fn editor(call: &mut Invocation) {
    for file in &call.args(&["-c", "-u", "-S", "--cmd"]).operands {
        // `+5` is a command to the editor, and `-` is its input.
        if !file.text.starts_with(['+', '-']) {
            call.interpreter.write(file, CHANGE);
        }
    }
}
