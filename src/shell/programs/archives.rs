//! Programs that pack, unpack and compress files.
//!
//! Packing counts as copying, so deleting a folder after archiving it loses nothing. We never look
//! into an archive, so unpacking is opaque, and only its destination is known.

use std::path::PathBuf;

use super::copying::{move_file, replace_if};
use super::invocation::Invocation;
use super::row::Program;
use super::search_filters::without_excluded;
use crate::model::{EffectKind, Lines, Nature, Search, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::value::{Stream, Value};

pub const PROGRAMS: &[Program] = &[
    Program::opaque(&["tar"]).code(tar).example(
        "tar czf src.tgz src",
        &["read src", "replace src.tgz", "copy src to src.tgz"],
    ),
    Program::transparent(&["zip"])
        .valued(&["-x", "-P"])
        .code_with_args(zip)
        .example(
            "zip -r src.zip src",
            &["read src", "append src.zip", "copy src to src.zip"],
        ),
    Program::opaque(&["unzip"])
        .valued(&["-d", "-P"])
        .code_with_args(unzip)
        .example("unzip src.zip -d out", &["make directory out"]),
    Program::transparent(&["gzip", "gunzip", "bzip2", "xz"])
        .code_with_args(compress)
        .example("gzip a.txt", &["create a.txt.gz", "move a.txt to a.txt.gz"]),
];

fn tar(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] =
        &["-f", "-C", "-T", "-X", "--file", "--directory", "--exclude"];

    // The first word is a cluster of options even without its dash: `tar czf …`.
    let mut words = call.words.to_vec();
    if let Some(first) = words.first_mut()
        && !first.text.starts_with('-')
    {
        first.text.insert(0, '-');
    }
    let args = Args::parse(&words, OPTIONS_WITH_VALUE);
    let here = Value::known(".");
    let dir = args.value(&["-C", "--directory"]).unwrap_or(&here);
    if args.has(&["-c", "--create"]) {
        let members: Vec<Value> = args
            .operands
            .iter()
            .map(|member| seen_from(dir, member))
            .collect();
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

fn seen_from(dir: &Value, member: &Value) -> Value {
    if member.text.starts_with('/') {
        return member.clone();
    }
    Value::join(&[dir.clone(), member.clone()], "/")
}

/// `zip ARCHIVE FILE…` adds to an archive that exists, and does not replace it.
fn zip(call: &mut Invocation, args: &Args) {
    // It adds `.zip` to a name that has no extension.
    if !args.operand(0).ends_with(".zip") {
        call.may_change_more();
    }
    pack(
        call,
        args.operands.first(),
        &WriteKind::Append,
        args.operands_from(1),
    );
}

fn unzip(call: &mut Invocation, args: &Args) {
    /// With these it lists, tests or prints the members, and writes no file.
    const INSPECTING_OPTIONS: &[&str] = &["-l", "-p", "-t", "-v", "-Z"];

    if args.has(INSPECTING_OPTIONS) {
        call.run().nature = Nature::Transparent;
        return;
    }
    let here = Value::known(".");
    let dir = args.value(&["-d"]).unwrap_or(&here);
    call.interpreter.write(dir, &WriteKind::MakeDirectory);
}

/// By default `gzip FILE` puts `FILE.gz` in the place of the file, which we count as a move.
fn compress(call: &mut Invocation, args: &Args) {
    /// With these it writes files whose names we do not work out.
    const UNMODELLED_OPTIONS: &[&str] = &["-d", "-k", "-r", "--decompress", "--keep"];
    const INSPECTING_OPTIONS: &[&str] = &["-l", "-t"];

    if args.operands.is_empty() {
        call.ran.out = Stream {
            text: String::new(),
            unknown: true,
            names: None,
            ..call.take_stdin()
        };
    } else if args.has(&["-c", "--stdout"]) {
        pack(call, None, &WriteKind::Create, &args.operands);
    } else if call.name == "gunzip" || args.has(UNMODELLED_OPTIONS) {
        call.run().nature = Nature::Opaque;
    } else if !args.has(INSPECTING_OPTIONS) {
        compress_in_place(call, args);
    }
}

fn compress_in_place(call: &mut Invocation, args: &Args) {
    let extension = match call.name {
        "gzip" => "gz",
        "bzip2" => "bz2",
        same_as_name => same_as_name,
    };
    let overwrite = replace_if(args.has(&["-f", "--force"]));
    for file in &args.operands {
        call.interpreter.note_if_unresolved(file);
    }
    for from in all_paths(call, &args.operands) {
        let to = from.with_added_extension(extension);
        move_file(call.interpreter, from, to, overwrite.clone());
    }
}

/// Puts `members` into `archive`, which is written as `kind` says. An archive that has no name, or
/// is named `-`, goes to the output.
fn pack(call: &mut Invocation, archive: Option<&Value>, kind: &WriteKind, members: &[Value]) {
    call.run().nature = Nature::Transparent;
    let exclusions = exclusions(call);
    let mut content = Stream::unknown();
    for member in members {
        content.append(call.interpreter.read(
            member,
            Lines::All,
            View::Encoded,
            exclusions.clone(),
        ));
    }
    let Some(archive) = archive.filter(|archive| archive.text != "-") else {
        call.ran.out = content;
        return;
    };
    call.interpreter.write(archive, kind);
    // An archive that leaves files out is no copy of them all.
    if exclusions.is_some() {
        return;
    }
    let Some(to) = call.interpreter.path(archive) else {
        return;
    };
    for from in all_paths(call, members) {
        let to = to.clone();
        call.interpreter.emit(EffectKind::Copy { from, to });
    }
}

/// What `--exclude` leaves out, if anything.
fn exclusions(call: &Invocation) -> Option<Search> {
    let search = without_excluded(&call.args(&["--exclude"]));
    if search.filters.is_empty() {
        return None;
    }
    Some(search)
}

fn all_paths(call: &mut Invocation, words: &[Value]) -> Vec<PathBuf> {
    words
        .iter()
        .flat_map(|word| call.interpreter.paths(word))
        .collect()
}
