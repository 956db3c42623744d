//! `rsync` and `scp`, either end of which may be on another machine, written `host:path`.
//!
//! They differ over a trailing slash. `rsync -a src/ dst` copies the entries of `src` into `dst`,
//! and `rsync -a src dst` makes `dst/src`. `scp` ignores the slash, as `cp` does.

use std::path::Path;

use super::transfer::{CopyOptions, copy, delete_extraneous, names_entries_only, replace_if};
use crate::model::{Nature, Target, WriteKind};
use crate::shell::args::Args;
use crate::shell::interpreter::Interpreter;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::search_filters::without_excluded;
use crate::shell::value::Value;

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
const KEEP_EXISTING_OPTIONS: &[&str] = &["--ignore-existing", "-b", "--backup"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tool {
    Rsync,
    Scp,
}

pub fn rsync(call: &mut Invocation) {
    let args = call.args(RSYNC_OPTIONS_WITH_VALUE);
    reach_hosts(call, &args);
    if !args.has(DRY_RUN_OPTIONS) {
        transfer(call, &args, Tool::Rsync);
    }
}

pub fn scp(call: &mut Invocation) {
    let args = call.args(SCP_OPTIONS_WITH_VALUE);
    reach_hosts(call, &args);
    transfer(call, &args, Tool::Scp);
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

fn transfer(call: &mut Invocation, args: &Args, tool: Tool) {
    let Some((destination, sources)) = args.operands.split_last() else {
        return;
    };
    if is_remote(destination) {
        upload(call, sources, args);
        return;
    }
    let interpreter = &mut *call.interpreter;
    let Some(to) = interpreter.path(destination) else {
        write_to_unknown_place(interpreter, destination, args);
        return;
    };
    let keeps_existing = tool == Tool::Rsync && args.has(KEEP_EXISTING_OPTIONS);
    let options = CopyOptions {
        overwrite: replace_if(!keeps_existing),
        // With several sources, what one of them lacks may come from another.
        mirror: args.has(DELETE_OPTIONS) && !keeps_existing && sources.len() == 1,
        filter: without_excluded(args),
    };
    let sources: Vec<Value> = sources
        .iter()
        .flat_map(|word| interpreter.spell_out(word))
        .collect();
    for source in &sources {
        let from = if is_remote(source) {
            None
        } else {
            interpreter.path(source)
        };
        let disk = &interpreter.disk;
        let entries_only =
            names_entries_only(source) || (tool == Tool::Rsync && source.text.ends_with('/'));
        // To hold a folder, rsync creates the destination if it is missing.
        let creates_folder =
            tool == Tool::Rsync && from.as_ref().is_some_and(|from| disk.is_dir(from));
        let goes_into_folder = !entries_only
            && (creates_folder || disk.is_dir(&to) || destination.text.ends_with('/'));
        let new_name = if goes_into_folder {
            to.join(last_name(&source.text))
        } else {
            to.clone()
        };
        match from {
            Some(from) if disk.kind(&from).is_some() => {
                copy(interpreter, &from, &new_name, &options)
            }
            // The source is missing, and nothing earlier in the line could have made it.
            Some(_) if !disk.disturbed => {}
            _ => copy_unseen(interpreter, &new_name, &options),
        }
    }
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

fn write_to_unknown_place(interpreter: &mut Interpreter, destination: &Value, args: &Args) {
    if args.has(DELETE_OPTIONS) {
        let entries = Value::join(&[destination.clone(), Value::unquoted("*")], "/");
        interpreter.delete(&entries, true);
    } else {
        interpreter.write(destination, &WriteKind::Create);
    }
}

/// Copies from a source that we cannot look into, so a mirror may delete any entry of `to`.
fn copy_unseen(interpreter: &mut Interpreter, to: &Path, options: &CopyOptions) {
    if !interpreter.disk.is_dir(to) {
        interpreter.write_target(Target::Path(to.to_owned()), options.overwrite.clone());
    } else if options.mirror {
        delete_extraneous(interpreter, to, &[], &options.filter);
    } else {
        interpreter.write_target(Target::Path(to.to_owned()), WriteKind::Create);
    }
}
