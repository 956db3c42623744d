//! Programs that create, change and delete files in place.

use std::path::Path;

use super::{Invocation, Program};
use crate::model::{EffectKind, FileKind, Lines, Nature, Target, View, WriteKind};
use crate::shell::value::{Stream, Value};

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["rm", "unlink", "rmdir", "rimraf", "del-cli", "shred"]).code(remove),
    Program::transparent(&["tee", "sponge"]).code(tee),
    Program::transparent(&["touch", "mkdir", "mkfifo"]).code(create),
    Program::transparent(&["truncate"]).code(truncate),
    Program::transparent(&["dd"]).code(dd),
    Program::transparent(&["chmod", "chown", "chgrp"]).code(permissions),
    Program::opaque(&["patch"]).code(patch),
    Program::opaque(&[
        "ed", "ex", "vi", "vim", "nvim", "nano", "dos2unix", "unix2dos",
    ])
    .code(editor),
];

fn remove(call: &mut Invocation) {
    call.ran.out = Stream::default();
    let args = call.args(if call.name == "shred" {
        &["-n", "-s", "--iterations", "--size"]
    } else {
        &[]
    });
    if args.has(&["--help", "--dry-run"]) {
        return;
    }
    let recursive =
        args.has(&["-r", "-R", "--recursive"]) || matches!(call.name, "rimraf" | "del-cli");
    for file in &args.operands {
        match call.name {
            "shred" if !args.has(&["-u", "--remove"]) || file.text.starts_with("/dev/") => {
                call.interpreter.write(file, &WriteKind::Replace)
            }
            // It removes only what is empty.
            "rmdir"
                if call.interpreter.path(file).is_none_or(|path| {
                    call.interpreter.disk.kind(&path) != Some(FileKind::Directory)
                }) => {}
            _ => call.interpreter.delete(file, recursive),
        }
    }
}

fn tee(call: &mut Invocation) {
    let args = call.args(&[]);
    let kind = match call.name {
        _ if args.has(&["-a", "--append"]) => WriteKind::Append,
        "sponge" => WriteKind::Change {
            anchors: Vec::new(),
        },
        _ => WriteKind::Replace,
    };
    args.operands
        .iter()
        .for_each(|file| call.interpreter.write(file, &kind));
    if call.name == "tee" {
        call.ran.out = call.take_stdin();
    }
}

fn create(call: &mut Invocation) {
    call.ran.out = Stream::default();
    let kind = if call.name == "mkdir" {
        WriteKind::MakeDirectory
    } else {
        WriteKind::Create
    };
    for file in &call
        .args(&["-m", "-d", "-r", "-t", "--mode", "--date", "--reference"])
        .operands
    {
        call.interpreter.write(file, &kind);
    }
}

fn truncate(call: &mut Invocation) {
    let args = call.args(&["-s", "-r", "--size", "--reference"]);
    let grows = args
        .value(&["-s", "--size"])
        .is_some_and(|size| size.text.starts_with(['+', '>']));
    for file in &args.operands {
        call.interpreter.write(
            file,
            &if grows {
                WriteKind::Append
            } else {
                WriteKind::Replace
            },
        );
    }
}

fn dd(call: &mut Invocation) {
    let operand = |key: &str| {
        call.words
            .iter()
            .find(|word| word.text.starts_with(key))
            .map(|word| word.tail(key.len()))
    };
    let (source, destination) = (operand("if="), operand("of="));
    let keeps_rest = operand("conv=").is_some_and(|list| list.text.contains("notrunc"));
    let lines = if operand("count=").is_some() {
        Lines::Some
    } else {
        Lines::All
    };
    let content = match source {
        Some(file) => call.interpreter.read(&file, lines, View::Shown, None),
        None => call.take_stdin(),
    };
    match destination {
        Some(file) if keeps_rest => call.interpreter.write(
            &file,
            &WriteKind::Change {
                anchors: Vec::new(),
            },
        ),
        Some(file) => call.interpreter.write(&file, &WriteKind::Replace),
        None => call.ran.out = content,
    }
}

fn permissions(call: &mut Invocation) {
    let args = call.args(&[]);
    let mode_is_option =
        args.has(&["--reference"]) || call.name == "chmod" && args.has(&["-r", "-w", "-x"]);
    for file in args.operands_from(usize::from(!mode_is_option)) {
        if let Some(target) = call.interpreter.target(file) {
            call.interpreter.emit(EffectKind::Permissions {
                target,
                recursive: args.has(&["-R", "--recursive"]),
            });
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
        call.interpreter.write(
            file,
            &WriteKind::Change {
                anchors: Vec::new(),
            },
        );
    } else {
        let strip = args
            .value(&["-p", "--strip"])
            .and_then(|count| count.text.parse().ok());
        apply_diff(call, strip.unwrap_or(0));
    }
}

/// Changes the files that a unified diff on standard input names.
pub fn apply_diff(call: &mut Invocation, strip: usize) {
    let diff = call.take_stdin().text;
    if diff.is_empty() {
        call.interpreter.write(
            &Value::unknown("(the files in the patch)"),
            &WriteKind::Change {
                anchors: Vec::new(),
            },
        );
    }
    for header in diff.lines().filter_map(|line| line.strip_prefix("+++ ")) {
        let name = header.split('\t').next().unwrap_or_default().trim();
        let stripped: std::path::PathBuf = Path::new(name).components().skip(strip).collect();
        if let Some(path) = call
            .interpreter
            .path(&Value::known(stripped.to_string_lossy()))
            .filter(|_| name != "/dev/null")
        {
            call.interpreter.write_target(
                Target::Path(path),
                WriteKind::Change {
                    anchors: Vec::new(),
                },
            );
        }
    }
}

fn editor(call: &mut Invocation) {
    for file in call
        .args(&["-c", "-u", "-S", "--cmd"])
        .operands
        .iter()
        .filter(|file| !file.text.starts_with(['+', '-']))
    {
        call.interpreter.write(
            file,
            &WriteKind::Change {
                anchors: Vec::new(),
            },
        );
    }
}
