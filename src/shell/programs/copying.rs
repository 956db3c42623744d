//! Programs that move, copy and link files, and what they overwrite on the way.

use std::path::{Path, PathBuf};

use super::{Invocation, Program};
use crate::model::{EffectKind, FileKind, Lines, Nature, Search, Target, View, WriteKind, paths};
use crate::shell::args::Args;
use crate::shell::disk::Planned;
use crate::shell::reader::Reader;
use crate::shell::value::{Stream, Value};

pub const PROGRAMS: &[Program] = &[
    Program("mv", Nature::Transparent, mv),
    Program("cp install", Nature::Transparent, cp),
    Program("ln", Nature::Transparent, ln),
    Program("rsync scp", Nature::Transparent, rsync),
];

const VALUED: &str = "-t -S -m -o -g --target-directory --suffix --mode --owner --group";

/// Each source with its new name. What cannot be resolved becomes a write to an unknown place.
fn pairs(reader: &mut Reader, args: &Args) -> Vec<(PathBuf, PathBuf)> {
    let folder = args.value("-t --target-directory");
    let Some((destination, sources)) = folder
        .map(|dir| (dir, &args.operands[..]))
        .or(args.operands.split_last())
    else {
        return Vec::new();
    };
    let Some(to) = reader.paths(destination).pop() else {
        sources
            .iter()
            .for_each(|source| drop(reader.read(source, Lines::All, View::Shown, None)));
        reader.write(destination, &WriteKind::Replace);
        return Vec::new();
    };
    let into = !args.has("-T --no-target-directory")
        && (folder.is_some()
            || sources.len() > 1
            || reader.disk.is_dir(&to)
            || destination.text.ends_with('/'));
    let mut pairs = Vec::new();
    for source in sources {
        let found = reader.paths(source);
        if found.is_empty() && source.pattern.is_none() && source.names.is_none() {
            reader.write_target(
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
            sources.len() == 1 && reader.disk.kind(&to).is_none() && reader.disk.is_dir(from)
        };
        let named = |from: PathBuf| {
            let inside =
                into && !renames(&from) && !source.text.ends_with("/.") && source.text != ".";
            let new_name = if inside {
                reader.disk.follow(&to).join(paths::name(&from))
            } else {
                to.clone()
            };
            (from, new_name)
        };
        pairs.extend(found.into_iter().map(named));
    }
    pairs.retain(|(from, to)| {
        from != to && (reader.disk.disturbed || reader.disk.kind(from).is_some())
    });
    pairs
}

fn overwrite_kind(args: &Args) -> WriteKind {
    let keeps = args.has("-n --no-clobber -i --interactive -b --backup --ignore-existing")
        || args
            .value("--update")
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
    move_all(call.reader, &args);
}

pub fn move_all(reader: &mut Reader, args: &Args) {
    if let [source, destination] = args.operands.as_slice()
        && destination.text == "/dev/null"
    {
        return reader.delete(source, true);
    }
    for (from, to) in pairs(reader, args) {
        move_file(reader, from, to, overwrite_kind(args));
    }
}

pub fn move_file(reader: &mut Reader, from: PathBuf, to: PathBuf, mut kind: WriteKind) {
    let there = reader.disk.kind(&to);
    let refused = match there {
        None => false,
        Some(FileKind::Directory) => !reader.disk.list(&to).is_empty(),
        Some(_) => {
            kind == WriteKind::Create || reader.disk.kind(&from) == Some(FileKind::Directory)
        }
    };
    if refused {
        return reader.write_target(Target::Path(to), WriteKind::Create);
    }
    // `sed … file > new && mv new file` edits the file rather than discarding it.
    if reader.context.after.is_some() && reader.has_rewritten(&to, &from) {
        kind = WriteKind::Change {
            anchors: Vec::new(),
        };
    }
    reader.write_target(Target::Path(to.clone()), kind);
    reader.disk.plan_copy(&from, &to);
    reader.disk.plan(&from, Planned::Gone);
    reader.emit(EffectKind::Move { from, to });
}

/// How a tree is copied over another.
struct Merge {
    kind: WriteKind,
    /// What has no counterpart in the source is deleted.
    mirror: bool,
    filter: Search,
}

fn copy(reader: &mut Reader, from: &Path, to: &Path, merge: &Merge) {
    let to = reader.disk.follow(to);
    if reader.disk.is_dir(from) && reader.disk.is_dir(&to) && !to.starts_with(from) {
        let names = reader.disk.list(&reader.disk.follow(from));
        for name in names.iter().filter(|name| merge.filter.admits(name)) {
            if reader.disk.kind(&from.join(name)) != Some(FileKind::Link) {
                copy(reader, &from.join(name), &to.join(name), merge);
            }
        }
        if merge.mirror {
            delete_entries(reader, &to, |name| {
                merge.filter.admits(name)
                    && names.binary_search_by(|it| it.as_str().cmp(name)).is_err()
            });
        }
        return;
    }
    let is_new = reader.disk.kind(&to).is_none();
    let replaces = merge.kind == WriteKind::Replace && !reader.disk.is_dir(from);
    reader.write_target(
        Target::Path(to.clone()),
        if replaces {
            WriteKind::Replace
        } else {
            WriteKind::Create
        },
    );
    if is_new || replaces {
        reader.disk.plan_copy(from, &to);
        reader.emit(EffectKind::Copy {
            from: from.to_owned(),
            to,
        });
    }
}

fn delete_entries(reader: &mut Reader, dir: &Path, doomed: impl Fn(&str) -> bool) {
    let entries = reader.disk.list(dir);
    let matches: Vec<PathBuf> = entries
        .iter()
        .filter(|name| doomed(name))
        .map(|name| dir.join(name))
        .collect();
    if !matches.is_empty() {
        reader.delete_target(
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
    if call.name == "install" && args.has("-d --directory") {
        return args
            .operands
            .iter()
            .for_each(|dir| call.reader.write(dir, &WriteKind::MakeDirectory));
    }
    if let [source, destination] = args.operands.as_slice() {
        if call.reader.is_disk_device(&destination.text) {
            return call.reader.write(destination, &WriteKind::Replace);
        }
        if matches!(
            destination.text.as_str(),
            "/dev/stdout" | "/dev/stderr" | "/dev/tty"
        ) {
            call.ran.out = call.reader.read(source, Lines::All, View::Shown, None);
            return;
        }
    }
    let merge = Merge {
        kind: overwrite_kind(&args),
        mirror: false,
        filter: Search::default(),
    };
    for (from, to) in pairs(call.reader, &args) {
        if args.has("-r -R -a --recursive --archive") || !call.reader.disk.is_dir(&from) {
            call.reader.read(
                &Value::known(from.to_string_lossy()),
                Lines::All,
                View::Shown,
                None,
            );
            copy(call.reader, &from, &to, &merge);
        }
    }
}

fn ln(call: &mut Invocation) {
    let args = call.args(VALUED);
    let [source, link] = args.operands.as_slice() else {
        return;
    };
    let Some(mut path) = call.reader.path(link) else {
        return call.reader.write(link, &WriteKind::Create);
    };
    let is_link = call.reader.disk.kind(&path) == Some(FileKind::Link);
    if call.reader.disk.is_dir(&path) && !(is_link && args.has("-n -T --no-dereference")) {
        path = call
            .reader
            .disk
            .follow(&path)
            .join(paths::name(Path::new(&source.text)));
    }
    let replaces = args.has("-f --force") && !args.has("-b --backup");
    call.reader.write_target(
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
    let excluded = args.values("--exclude").map(|pattern| {
        format!(
            "!{}",
            pattern.text.trim_start_matches("./").trim_matches('/')
        )
    });
    Search {
        filters: excluded.collect(),
        everywhere: true,
        ..Search::default()
    }
}

fn rsync(call: &mut Invocation) {
    let is_scp = call.name == "scp";
    let args = call.args(if is_scp {
        "-P -i -o -F -J -l -c -S"
    } else {
        "-e -f --rsh --filter --exclude --include --exclude-from --files-from --backup-dir --chmod --chown --port"
    });
    args.operands
        .iter()
        .filter(|place| is_remote(place))
        .for_each(|place| call.reader.reach(place));
    let Some((destination, sources)) = args.operands.split_last() else {
        return;
    };
    if !is_scp && args.has("-n --dry-run --list-only") {
        return;
    }
    if is_remote(destination) {
        call.run().nature = Nature::Opaque;
        return sources
            .iter()
            .filter(|source| !is_remote(source))
            .for_each(|source| {
                call.reader
                    .upload_part(source, Some(without_excluded(&args)))
            });
    }
    let reader = &mut *call.reader;
    let mirror = args.has(
        "--delete --del --delete-before --delete-during --delete-delay --delete-after --delete-excluded",
    );
    let Some(to) = reader.path(destination) else {
        return if mirror {
            reader.delete(
                &Value::join(&[destination.clone(), Value::unquoted("*")], "/"),
                true,
            )
        } else {
            reader.write(destination, &WriteKind::Create)
        };
    };

    let keeps = !is_scp && args.has("--ignore-existing -b --backup");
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
        .flat_map(|source| reader.spell_out(source))
        .collect::<Vec<_>>()
    {
        let entries_only = source.text.ends_with("/.")
            || source.text == "."
            || !is_scp && source.text.ends_with('/');
        let from = reader.path(&source).filter(|_| !is_remote(&source));
        let is_tree = !is_scp && from.as_ref().is_some_and(|from| reader.disk.is_dir(from));
        let into = !entries_only
            && (is_tree || reader.disk.is_dir(&to) || destination.text.ends_with('/'));
        let name = source
            .text
            .trim_end_matches('/')
            .rsplit(['/', ':'])
            .next()
            .unwrap_or_default();
        let to = if into { to.join(name) } else { to.clone() };
        match from {
            Some(from) if reader.disk.kind(&from).is_some() => copy(reader, &from, &to, &merge),
            Some(_) if !reader.disk.disturbed => {}
            _ if !reader.disk.is_dir(&to) => {
                reader.write_target(Target::Path(to), merge.kind.clone())
            }
            _ if merge.mirror => delete_entries(reader, &to, |name| merge.filter.admits(name)),
            _ => reader.write_target(Target::Path(to), WriteKind::Create),
        }
    }
}
