//! What the clients of cloud storage do to local files: `aws s3`, `gsutil`, `rclone` and the like.
//!
//! A place in the cloud is known by its colon. What they destroy there is in `irreversible/cloud.rs`.

use crate::shell::args::Args;
use crate::shell::programs::copying::sync_folder;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::search_filters::without_excluded;
use crate::shell::value::Value;

#[rustfmt::skip]
const OPTIONS_WITH_VALUE: &[&str] = &[
    "--acl", "--backup-dir", "--bwlimit", "--cache-control", "--checkers", "--config",
    "--endpoint-url", "--exclude", "--exclude-from", "--files-from", "--filter", "--filter-from",
    "--include", "--include-from", "--log-file", "--log-level", "--max-age", "--min-age",
    "--profile", "--project", "--region", "--storage-class", "--transfers", "-x",
];
const VERBS: &[&str] = &[
    "cp",
    "mv",
    "sync",
    "rsync",
    "copy",
    "purge",
    "delete",
    "deletefile",
];
const DRY_RUN_OPTIONS: &[&str] = &["-n", "--dry-run", "--dryrun"];
#[rustfmt::skip]
const DELETE_OPTIONS: &[&str] = &[
    "-d", "--delete", "--delete-unmatched-destination-objects",
];
/// With these, it spares files in ways that we do not follow.
#[rustfmt::skip]
const UNFOLLOWED_OPTIONS: &[&str] = &[
    "--backup-dir", "--exclude-from", "--files-from", "--filter", "--filter-from",
    "--ignore-existing", "--include", "--include-from", "--max-age", "--min-age", "-i",
    "--interactive", "-x",
];

pub fn transfer(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    // The verb comes first, or after the name of a service.
    let Some(at) = (0..2).find(|&at| VERBS.contains(&args.operand(at))) else {
        return;
    };
    let (verb, places) = (args.operand(at), args.operands_from(at + 1));
    let Some((destination, sources)) = places.split_last() else {
        return;
    };
    if !is_in_cloud(destination) {
        change_local_files(call, verb, places, &args);
        return;
    }
    for source in sources.iter().filter(|source| !is_in_cloud(source)) {
        call.interpreter
            .upload_part(source, Some(without_excluded(&args)));
    }
}

fn is_in_cloud(place: &Value) -> bool {
    place.text.contains(':')
}

fn change_local_files(call: &mut Invocation, verb: &str, places: &[Value], args: &Args) {
    // A variable may well hold a place in the cloud.
    if args.has(DRY_RUN_OPTIONS)
        || args.has(UNFOLLOWED_OPTIONS)
        || places.last().is_some_and(|to| to.unknown)
    {
        return;
    }
    let is_rclone = call.name == "rclone";
    match (verb, places) {
        ("sync" | "rsync", [source, to]) => {
            sync_folder(
                call,
                source,
                to,
                args,
                is_rclone || args.has(DELETE_OPTIONS),
            );
        }
        ("copy", [source, to]) if is_rclone => sync_folder(call, source, to, args, false),
        ("purge" | "delete" | "deletefile", [folder]) if is_rclone && !args.has(&["--exclude"]) => {
            call.interpreter.delete(folder, true);
        }
        _ => {}
    }
}
