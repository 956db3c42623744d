//! Programs that move, copy and link files, and what they overwrite on the way.

use std::path::{Path, PathBuf};

use super::{Invocation, Program};
use crate::model::{EffectKind, FileKind, Filter, Lines, Nature, Search, Target, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::disk::Planned;
use crate::shell::interpreter::Interpreter;
use crate::shell::value::{Stream, Value};
use crate::util::paths;

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["mv"]).code(mv),
    Program::transparent(&["cp", "install"]).code(cp),
    Program::transparent(&["ln"]).code(ln),
    Program::transparent(&["rsync", "scp"]).code(rsync),
];

const VALUED: &[&str] = &[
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

/// Each source with its new name. What cannot be resolved becomes a write to an unknown place.
fn pairs(interpreter: &mut Interpreter, args: &Args) -> Vec<(PathBuf, PathBuf)> {
    let folder = args.value(&["-t", "--target-directory"]);
    let Some((destination, sources)) = folder
        .map(|dir| (dir, &args.operands[..]))
        .or(args.operands.split_last())
    else {
        return Vec::new();
    };
    let Some(to) = interpreter.paths(destination).pop() else {
        sources
            .iter()
            .for_each(|source| drop(interpreter.read(source, Lines::All, View::Shown, None)));
        interpreter.write(destination, &WriteKind::Replace);
        return Vec::new();
    };
    let into = !args.has(&["-T", "--no-target-directory"])
        && (folder.is_some()
            || sources.len() > 1
            || interpreter.disk.is_dir(&to)
            || destination.text.ends_with('/'));
    let mut pairs = Vec::new();
    for source in sources {
        let found = interpreter.paths(source);
        if found.is_empty() && source.pattern.is_none() && source.names.is_none() {
            interpreter.write_target(
                Target::Path(to.clone()),
                if into {
                    WriteKind::Create
                } else {
                    WriteKind::Replace
                },
            );
        }
        // `mv dir new/` renames when `new` is missing, and `cp -r dir/. there` copies the entries.
        let renames = |from: &Path| {
            sources.len() == 1
                && interpreter.disk.kind(&to).is_none()
                && interpreter.disk.is_dir(from)
        };
        let named = |from: PathBuf| {
            let inside =
                into && !renames(&from) && !source.text.ends_with("/.") && source.text != ".";
            let new_name = if inside {
                interpreter.disk.follow(&to).join(paths::name(&from))
            } else {
                to.clone()
            };
            (from, new_name)
        };
        pairs.extend(found.into_iter().map(named));
    }
    pairs.retain(|(from, to)| {
        from != to && (interpreter.disk.disturbed || interpreter.disk.kind(from).is_some())
    });
    pairs
}

fn overwrite_kind(args: &Args) -> WriteKind {
    let keeps = args.has(&[
        "-n",
        "--no-clobber",
        "-i",
        "--interactive",
        "-b",
        "--backup",
        "--ignore-existing",
    ]) || args
        .value(&["--update"])
        .is_some_and(|when| when.text.starts_with("none"));
    if keeps {
        WriteKind::Create
    } else {
        WriteKind::Replace
    }
}

pub fn mv(call: &mut Invocation) {
    call.ran.out = Stream::default();
    let args = call.args(VALUED);
    move_all(call.interpreter, &args);
}

pub fn move_all(interpreter: &mut Interpreter, args: &Args) {
    if let [source, destination] = args.operands.as_slice()
        && destination.text == "/dev/null"
    {
        return interpreter.delete(source, true);
    }
    for (from, to) in pairs(interpreter, args) {
        move_file(interpreter, from, to, overwrite_kind(args));
    }
}

pub fn move_file(interpreter: &mut Interpreter, from: PathBuf, to: PathBuf, mut kind: WriteKind) {
    let there = interpreter.disk.kind(&to);
    let refused = match there {
        None => false,
        Some(FileKind::Directory) => !interpreter.disk.list(&to).is_empty(),
        Some(_) => {
            kind == WriteKind::Create || interpreter.disk.kind(&from) == Some(FileKind::Directory)
        }
    };
    if refused {
        return interpreter.write_target(Target::Path(to), WriteKind::Create);
    }
    // `sed … file > new && mv new file` edits the file rather than discarding it.
    if interpreter.context.after.is_some() && interpreter.has_rewritten(&to, &from) {
        kind = WriteKind::Change {
            anchors: Vec::new(),
        };
    }
    interpreter.write_target(Target::Path(to.clone()), kind);
    interpreter.disk.plan_copy(&from, &to);
    interpreter.disk.plan(&from, Planned::Gone);
    interpreter.emit(EffectKind::Move { from, to });
}

/// How a tree is copied over another.
struct Merge {
    kind: WriteKind,
    /// What has no counterpart in the source is deleted.
    mirror: bool,
    filter: Search,
}

fn copy(interpreter: &mut Interpreter, from: &Path, to: &Path, merge: &Merge) {
    let to = interpreter.disk.follow(to);
    if interpreter.disk.is_dir(from) && interpreter.disk.is_dir(&to) && !to.starts_with(from) {
        let names = interpreter.disk.list(&interpreter.disk.follow(from));
        for name in names.iter().filter(|name| merge.filter.admits(name)) {
            if interpreter.disk.kind(&from.join(name)) != Some(FileKind::Link) {
                copy(interpreter, &from.join(name), &to.join(name), merge);
            }
        }
        if merge.mirror {
            delete_entries(interpreter, &to, |name| {
                merge.filter.admits(name)
                    && names.binary_search_by(|it| it.as_str().cmp(name)).is_err()
            });
        }
        return;
    }
    let is_new = interpreter.disk.kind(&to).is_none();
    let replaces = merge.kind == WriteKind::Replace && !interpreter.disk.is_dir(from);
    interpreter.write_target(
        Target::Path(to.clone()),
        if replaces {
            WriteKind::Replace
        } else {
            WriteKind::Create
        },
    );
    if is_new || replaces {
        interpreter.disk.plan_copy(from, &to);
        interpreter.emit(EffectKind::Copy {
            from: from.to_owned(),
            to,
        });
    }
}

fn delete_entries(interpreter: &mut Interpreter, dir: &Path, doomed: impl Fn(&str) -> bool) {
    let entries = interpreter.disk.list(dir);
    let matches: Vec<PathBuf> = entries
        .iter()
        .filter(|name| doomed(name))
        .map(|name| dir.join(name))
        .collect();
    if !matches.is_empty() {
        interpreter.delete_target(
            Target::Glob {
                pattern: dir.join("*"),
                matches,
            },
            true,
        );
    }
}

fn cp(call: &mut Invocation) {
    call.ran.out = Stream::default();
    let args = call.args(VALUED);
    if call.name == "install" && args.has(&["-d", "--directory"]) {
        return args
            .operands
            .iter()
            .for_each(|dir| call.interpreter.write(dir, &WriteKind::MakeDirectory));
    }
    if let [source, destination] = args.operands.as_slice() {
        if call.interpreter.is_disk_device(&destination.text) {
            return call.interpreter.write(destination, &WriteKind::Replace);
        }
        if matches!(
            destination.text.as_str(),
            "/dev/stdout" | "/dev/stderr" | "/dev/tty"
        ) {
            call.ran.out = call.interpreter.read(source, Lines::All, View::Shown, None);
            return;
        }
    }
    let merge = Merge {
        kind: overwrite_kind(&args),
        mirror: false,
        filter: Search::default(),
    };
    for (from, to) in pairs(call.interpreter, &args) {
        if args.has(&["-r", "-R", "-a", "--recursive", "--archive"])
            || !call.interpreter.disk.is_dir(&from)
        {
            call.interpreter.read(
                &Value::known(from.to_string_lossy()),
                Lines::All,
                View::Shown,
                None,
            );
            copy(call.interpreter, &from, &to, &merge);
        }
    }
}

fn ln(call: &mut Invocation) {
    let args = call.args(VALUED);
    let [source, link] = args.operands.as_slice() else {
        return;
    };
    let Some(mut path) = call.interpreter.path(link) else {
        return call.interpreter.write(link, &WriteKind::Create);
    };
    let is_link = call.interpreter.disk.kind(&path) == Some(FileKind::Link);
    if call.interpreter.disk.is_dir(&path)
        && !(is_link && args.has(&["-n", "-T", "--no-dereference"]))
    {
        path = call
            .interpreter
            .disk
            .follow(&path)
            .join(paths::name(Path::new(&source.text)));
    }
    let replaces = args.has(&["-f", "--force"]) && !args.has(&["-b", "--backup"]);
    call.interpreter.write_target(
        Target::Path(path),
        if replaces {
            WriteKind::Replace
        } else {
            WriteKind::Create
        },
    );
}

fn is_remote(place: &Value) -> bool {
    place
        .text
        .split_once(':')
        .is_some_and(|(host, _)| !host.is_empty() && !host.contains('/'))
}

pub fn without_excluded(args: &Args) -> Search {
    let excluded = args
        .values(&["--exclude"])
        .map(|pattern| Filter::exclude(pattern.text.trim_start_matches("./").trim_matches('/')));
    Search {
        filters: excluded.collect(),
        everywhere: true,
        ..Search::default()
    }
}

fn rsync(call: &mut Invocation) {
    let is_scp = call.name == "scp";
    let args = call.args(if is_scp {
        &["-P", "-i", "-o", "-F", "-J", "-l", "-c", "-S"]
    } else {
        &[
            "-e",
            "-f",
            "--rsh",
            "--filter",
            "--exclude",
            "--include",
            "--exclude-from",
            "--files-from",
            "--backup-dir",
            "--chmod",
            "--chown",
            "--port",
        ]
    });
    args.operands
        .iter()
        .filter(|place| is_remote(place))
        .for_each(|place| call.interpreter.reach(place));
    let Some((destination, sources)) = args.operands.split_last() else {
        return;
    };
    if !is_scp && args.has(&["-n", "--dry-run", "--list-only"]) {
        return;
    }
    if is_remote(destination) {
        call.run().nature = Nature::Opaque;
        return sources
            .iter()
            .filter(|source| !is_remote(source))
            .for_each(|source| {
                call.interpreter
                    .upload_part(source, Some(without_excluded(&args)))
            });
    }
    let interpreter = &mut *call.interpreter;
    let mirror = args.has(&[
        "--delete",
        "--del",
        "--delete-before",
        "--delete-during",
        "--delete-delay",
        "--delete-after",
        "--delete-excluded",
    ]);
    let Some(to) = interpreter.path(destination) else {
        return if mirror {
            interpreter.delete(
                &Value::join(&[destination.clone(), Value::unquoted("*")], "/"),
                true,
            )
        } else {
            interpreter.write(destination, &WriteKind::Create)
        };
    };

    let keeps = !is_scp && args.has(&["--ignore-existing", "-b", "--backup"]);
    let kind = if keeps {
        WriteKind::Create
    } else {
        WriteKind::Replace
    };
    let merge = Merge {
        kind,
        mirror: mirror && !keeps && sources.len() == 1,
        filter: without_excluded(&args),
    };
    for source in sources
        .iter()
        .flat_map(|source| interpreter.spell_out(source))
        .collect::<Vec<_>>()
    {
        let entries_only = source.text.ends_with("/.")
            || source.text == "."
            || !is_scp && source.text.ends_with('/');
        let from = interpreter.path(&source).filter(|_| !is_remote(&source));
        let is_tree = !is_scp
            && from
                .as_ref()
                .is_some_and(|from| interpreter.disk.is_dir(from));
        let into = !entries_only
            && (is_tree || interpreter.disk.is_dir(&to) || destination.text.ends_with('/'));
        let name = source
            .text
            .trim_end_matches('/')
            .rsplit(['/', ':'])
            .next()
            .unwrap_or_default();
        let to = if into { to.join(name) } else { to.clone() };
        match from {
            Some(from) if interpreter.disk.kind(&from).is_some() => {
                copy(interpreter, &from, &to, &merge)
            }
            Some(_) if !interpreter.disk.disturbed => {}
            _ if !interpreter.disk.is_dir(&to) => {
                interpreter.write_target(Target::Path(to), merge.kind.clone())
            }
            _ if merge.mirror => delete_entries(interpreter, &to, |name| merge.filter.admits(name)),
            _ => interpreter.write_target(Target::Path(to), WriteKind::Create),
        }
    }
}
