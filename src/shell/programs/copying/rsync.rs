//! `rsync` and `scp`, either end of which may be on another machine, written `host:path`.
//!
//! They differ over a trailing slash. `rsync -a src/ dst` copies the entries of `src` into `dst`,
//! and `rsync -a src dst` makes `dst/src`. `scp` ignores the slash, as `cp` does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::mirror::Mirror;
use super::rsync_rules;
use super::transfer::{CopyOptions, copy, names_entries_only, replace_if};
use crate::model::{EffectKind, FileKind, Hazard, Nature, Search, Target, WriteKind};
use crate::shell::args::Args;
use crate::shell::interpreter::Interpreter;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::search_filters::without_excluded;
use crate::shell::value::Value;
use crate::util::{Platform, paths};

const SCP_OPTIONS_WITH_VALUE: &[&str] = &["-P", "-i", "-o", "-F", "-J", "-l", "-c", "-S"];
const RSYNC_OPTIONS_WITH_VALUE: &[&str] = &[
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
    "--include-from",
    "--link-dest",
    "--log-file",
    "--max-delete",
    "--max-size",
    "--bwlimit",
    "--rsync-path",
    "--timeout",
];
const DRY_RUN_OPTIONS: &[&str] = &["-n", "--dry-run", "--list-only"];

/// With these, rsync deletes what the destination has and the source lacks.
const DELETE_OPTIONS: &[&str] = &[
    "--delete",
    "--del",
    "--delete-before",
    "--delete-during",
    "--delete-delay",
    "--delete-after",
    "--delete-excluded",
];

/// With these, what is in the destination is left alone, or kept under another name.
const KEEP_EXISTING_OPTIONS: &[&str] = &["--ignore-existing", "-b", "--backup", "--backup-dir"];
/// With these, what is deleted is kept under another name too.
const BACKUP_OPTIONS: &[&str] = &["-b", "--backup", "--backup-dir"];

/// How one call copies.
struct Transfer {
    /// Whether `src/` stands for the entries of `src`, and a missing destination is made a folder.
    is_like_rsync: bool,
    options: CopyOptions,
    /// The entries of the destination that are deleted if no source has them, if any are.
    deletable: Option<Search>,
}

pub fn rsync(call: &mut Invocation) {
    let args = call.args(RSYNC_OPTIONS_WITH_VALUE);
    reach_hosts(call, &args);
    if args.has(DRY_RUN_OPTIONS) {
        return;
    }
    let keeps_existing = args.has(KEEP_EXISTING_OPTIONS);
    let may_delete = args
        .value(&["--max-delete"])
        .is_none_or(|most| most.text != "0");
    let deletes = args.has(DELETE_OPTIONS) && may_delete && !args.has(BACKUP_OPTIONS);
    let transfer = Transfer {
        is_like_rsync: true,
        options: CopyOptions {
            overwrite: replace_if(!keeps_existing),
            filter: rsync_rules::copied(&args),
        },
        deletable: deletes.then(|| rsync_rules::deletable(&args)),
    };
    transfer.read(call, &args);
}

pub fn scp(call: &mut Invocation) {
    let args = call.args(SCP_OPTIONS_WITH_VALUE);
    reach_hosts(call, &args);
    let transfer = Transfer {
        is_like_rsync: false,
        options: CopyOptions {
            overwrite: WriteKind::Replace,
            filter: Search::default(),
        },
        deletable: None,
    };
    transfer.read(call, &args);
}

/// macOS's `ditto SOURCE DESTINATION` merges folders. With `-c` or `-x` it packs or unpacks instead.
pub fn ditto(call: &mut Invocation) {
    let args = call.args(&["--arch", "--bom"]);
    if let [source, to] = args.operands.as_slice()
        && !args.has(&["-c", "-x"])
    {
        sync_folder(call, source, to, &args, false);
    }
}

/// Copies the entries of `source` into a local folder, as `rclone sync` and `aws s3 sync` do.
pub fn sync_folder(call: &mut Invocation, source: &Value, to: &Value, args: &Args, deletes: bool) {
    let transfer = Transfer {
        is_like_rsync: true,
        options: CopyOptions {
            overwrite: WriteKind::Replace,
            filter: without_excluded(args),
        },
        deletable: deletes.then(|| without_excluded(args)),
    };
    let mut entries = source.clone();
    if call.kind_of(source) != Some(FileKind::File) {
        entries.append(Value::known("/"));
    }
    transfer.receive(call.interpreter, &[entries], to);
}

/// A colon before any slash marks a place on another machine.
fn is_remote(place: &Value) -> bool {
    let parts = place.text.split_once(':');
    parts.is_some_and(|(host, _)| !host.is_empty() && !host.contains('/'))
}

fn reach_hosts(call: &mut Invocation, args: &Args) {
    for place in args.operands.iter().filter(|place| is_remote(place)) {
        call.interpreter.reach(place);
    }
}

impl Transfer {
    fn read(&self, call: &mut Invocation, args: &Args) {
        let Some((destination, sources)) = args.operands.split_last() else {
            return;
        };
        if !is_remote(destination) {
            self.receive(call.interpreter, sources, destination);
            return;
        }
        upload(call, sources, args);
        let fills_destination = sources.iter().any(|source| self.takes_entries_of(source));
        if self.deletable.is_some() && fills_destination && is_whole_machine_or_home(destination) {
            let harm = "delete a system tree or a home directory on another machine";
            call.interpreter
                .emit(EffectKind::Hazard(Hazard::Irreversible(harm)));
        }
    }

    fn takes_entries_of(&self, source: &Value) -> bool {
        names_entries_only(source) || (self.is_like_rsync && source.text.ends_with('/'))
    }

    /// Notes a copy to a place on this machine.
    fn receive(&self, interpreter: &mut Interpreter, sources: &[Value], destination: &Value) {
        let Some(to) = interpreter.path(destination) else {
            self.write_to_unknown_place(interpreter, destination);
            return;
        };
        let sources: Vec<Value> = sources
            .iter()
            .flat_map(|word| interpreter.spell_out(word))
            .collect();
        // Several sources may fill one folder, and then only what all of them lack is deleted.
        let mut sources_of: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
        for source in &sources {
            let from = interpreter.path(source).filter(|_| !is_remote(source));
            let disk = &interpreter.disk;
            let is_folder = from.as_ref().is_some_and(|from| disk.is_dir(from));
            // To hold a folder, rsync creates the destination if it is missing.
            let has_folder = (self.is_like_rsync && is_folder)
                || disk.is_dir(&to)
                || destination.text.ends_with('/');
            let new_name = if has_folder && !self.takes_entries_of(source) {
                to.join(last_name(&source.text))
            } else {
                to.clone()
            };
            let is_there = disk.is_dir(&new_name);
            match from {
                Some(from) if disk.kind(&from).is_some() => {
                    copy(interpreter, &from, &new_name, &self.options);
                    if is_folder && is_there && !new_name.starts_with(&from) {
                        sources_of.entry(new_name).or_default().push(from);
                    }
                }
                // The source is missing, and nothing earlier in the line could have made it.
                Some(_) if !disk.disturbed => {}
                // We cannot look into the source, so it may lack any entry.
                _ if is_there && self.deletable.is_some() => {
                    sources_of.entry(new_name).or_default();
                }
                _ if is_there => {
                    interpreter.write_target(Target::Path(new_name), WriteKind::Create)
                }
                _ => {
                    interpreter.write_target(Target::Path(new_name), self.options.overwrite.clone())
                }
            }
        }
        for (folder, sources) in &sources_of {
            self.mirror(interpreter, sources, folder);
        }
    }

    fn mirror(&self, interpreter: &mut Interpreter, sources: &[PathBuf], folder: &Path) {
        let Some(deletable) = &self.deletable else {
            return;
        };
        let mirror = Mirror {
            root: &interpreter.disk.follow(folder),
            copied: &self.options.filter,
            deletable,
        };
        mirror.delete_extraneous(interpreter, sources);
    }

    fn write_to_unknown_place(&self, interpreter: &mut Interpreter, destination: &Value) {
        if self.deletable.is_some() {
            let entries = Value::join(&[destination.clone(), Value::unquoted("*")], "/");
            interpreter.delete(&entries, true);
        } else {
            interpreter.write(destination, &WriteKind::Create);
        }
    }
}

/// True for `web:/`, `web:/etc`, `web:~` and `web:`, which is the home directory too.
fn is_whole_machine_or_home(place: &Value) -> bool {
    let (_host, path) = place.text.split_once(':').unwrap_or_default();
    let folder = paths::normalize(Path::new(path));
    matches!(path.trim_end_matches('/'), "" | "." | "~")
        || Platform::Linux.is_system_tree(&folder)
        || folder.parent() == Some(Path::new("/home"))
}

/// `logs` for `web:/var/logs/` and for `web:logs`.
fn last_name(place: &str) -> &str {
    let mut names = place.trim_end_matches('/').rsplit(['/', ':']);
    names.next().unwrap_or_default()
}

fn upload(call: &mut Invocation, sources: &[Value], args: &Args) {
    // We cannot see what it overwrites on the other machine.
    call.run().nature = Nature::Opaque;
    for source in sources.iter().filter(|source| !is_remote(source)) {
        call.interpreter
            .upload_part(source, Some(without_excluded(args)));
    }
}
