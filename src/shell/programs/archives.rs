//! Programs that pack, unpack and compress files.

use super::copying::{move_file, without_excluded};
use super::{Invocation, Program};
use crate::model::{EffectKind, Lines, Nature, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::value::{Stream, Value};

pub const PROGRAMS: &[Program] = &[
    Program::opaque(&["tar"]).code(tar),
    Program::transparent(&["zip"]).code(zip),
    Program::opaque(&["unzip"]).code(unzip),
    Program::transparent(&["gzip", "gunzip", "bzip2", "xz"]).code(compress),
];

/// Puts files into an archive, which goes to the output if it has no name.
fn pack(call: &mut Invocation, archive: Option<&Value>, kind: &WriteKind, members: &[Value]) {
    call.run().nature = Nature::Transparent;
    let mut content = Stream::unknown();
    let filter =
        Some(without_excluded(&call.args(&["--exclude"]))).filter(|it| !it.filters.is_empty());
    for member in members {
        content.append(
            call.interpreter
                .read(member, Lines::All, View::Encoded, filter.clone()),
        );
    }
    let Some(archive) = archive.filter(|archive| archive.text != "-") else {
        return call.ran.out = content;
    };
    call.interpreter.write(archive, kind);
    // An archive that leaves files out is no copy of them all.
    if let Some(to) = call.interpreter.path(archive).filter(|_| filter.is_none()) {
        for from in members
            .iter()
            .flat_map(|member| call.interpreter.paths(member))
            .collect::<Vec<_>>()
        {
            call.interpreter.emit(EffectKind::Copy {
                from,
                to: to.clone(),
            });
        }
    }
}

fn tar(call: &mut Invocation) {
    let mut words = call.words.to_vec();
    if let Some(first) = words
        .first_mut()
        .filter(|first| !first.text.starts_with('-'))
    {
        first.text.insert(0, '-');
    }
    let args = Args::parse(
        &words,
        &["-f", "-C", "-T", "-X", "--file", "--directory", "--exclude"],
    );
    let here = Value::known(".");
    let dir = args.value(&["-C", "--directory"]).unwrap_or(&here);
    if args.has(&["-c", "--create"]) {
        let place = |member: &Value| {
            if member.text.starts_with('/') {
                member.clone()
            } else {
                Value::join(&[dir.clone(), member.clone()], "/")
            }
        };
        let members: Vec<Value> = args.operands.iter().map(place).collect();
        pack(
            call,
            args.value(&["-f", "--file"]),
            &WriteKind::Replace,
            &members,
        );
    } else if args.has(&["-t", "--list"]) {
        call.run().nature = Nature::Transparent;
    } else if args.has(&["-x", "--extract"]) {
        call.interpreter.write(dir, &WriteKind::Create);
    }
}

fn zip(call: &mut Invocation) {
    let args = call.args(&["-x", "-P"]);
    pack(
        call,
        args.operands.first(),
        &WriteKind::Append,
        args.operands_from(1),
    );
}

fn unzip(call: &mut Invocation) {
    let args = call.args(&["-d", "-P"]);
    if args.has(&["-l", "-p", "-t", "-v", "-Z"]) {
        call.run().nature = Nature::Transparent;
    } else {
        call.interpreter.write(
            args.value(&["-d"]).unwrap_or(&Value::known(".")),
            &WriteKind::MakeDirectory,
        );
    }
}

fn compress(call: &mut Invocation) {
    let args = call.args(&[]);
    if args.operands.is_empty() {
        call.ran.out = Stream {
            text: String::new(),
            unknown: true,
            names: None,
            ..call.take_stdin()
        };
    } else if args.has(&["-c", "--stdout"]) {
        pack(call, None, &WriteKind::Create, &args.operands);
    } else if call.name == "gunzip" || args.has(&["-d", "-k", "-r", "--decompress", "--keep"]) {
        call.run().nature = Nature::Opaque;
    } else if !args.has(&["-l", "-t"]) {
        let ending = match call.name {
            "gzip" => "gz",
            "bzip2" => "bz2",
            other => other,
        };
        for from in args
            .operands
            .iter()
            .flat_map(|file| call.interpreter.paths(file))
            .collect::<Vec<_>>()
        {
            let to = from.with_added_extension(ending);
            move_file(
                call.interpreter,
                from,
                to,
                if args.has(&["-f", "--force"]) {
                    WriteKind::Replace
                } else {
                    WriteKind::Create
                },
            );
        }
    }
}
