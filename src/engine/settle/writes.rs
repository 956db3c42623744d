//! Which files a call has moved, written or deleted, and what the agent knows of them afterwards.

use std::path::Path;
use std::time::Duration;

use super::settlement::{FinishedCall, Settlement};
use crate::model::Status;
use crate::state::{PendingMove, PendingWrite, Seen, Wrote};
use crate::util::{LayoutHash, Time, paths};
use crate::workspace::{Content, files};

/// File times lag the clock by up to this much.
const CLOCK_TICK: Duration = Duration::from_millis(20);
/// A file tool is taken to have been at work for this long before the time that it left on the file.
const FILE_TOOL_TIME: Duration = Duration::from_millis(100);

/// Notes the call's moves, and then its writes and deletions.
pub fn settle(call: &FinishedCall, settlement: &mut Settlement) {
    for moved in &call.pending().moves {
        settle_move(call, moved, settlement);
    }
    for write in &call.pending().writes {
        settle_write(call, write, settlement);
    }
}

/// What the agent has seen of a file follows it to its new name.
fn settle_move(
    call: &FinishedCall,
    PendingMove { from, to }: &PendingMove,
    settlement: &mut Settlement,
) {
    for (path, seen) in call.memory.all::<Seen>(&from.to_string_lossy()) {
        if let Some(new_path) = paths::rebase(Path::new(&path), from, to) {
            settlement.seen.insert(new_path, seen);
        }
    }
    settlement.put(from, &without_content(call.moment(0)));
}

fn settle_write(call: &FinishedCall, write: &PendingWrite, settlement: &mut Settlement) {
    let path = &write.path;
    let content = call.workspace.content(path);
    let modified = call
        .workspace
        .metadata(path)
        .map(|metadata| files::modified(&metadata));
    let written_at = modified.filter(|&time| time + CLOCK_TICK >= call.open.at);
    // A copy may keep its source's time, so only another file's old time shows that nothing happened.
    let is_untouched = modified.is_some() && written_at.is_none() && !write.copied;
    let has_left_nothing = write.is_scratch && modified.is_none();
    if has_left_nothing || (call.status() == Status::Failed && is_untouched) {
        return;
    }
    if let Some(hash) = overwritten_since(call, write, content.as_ref()) {
        let seen = Seen {
            hash,
            compactions: call.compactions,
            whole: write.whole,
            ..Seen::default()
        };
        settlement.seen.insert(path.clone(), seen);
        settlement.put(path, &without_content(call.open.at));
        return;
    }

    let wrote = Wrote {
        modified: written_at.unwrap_or_default(),
        at: call.moment(write.position),
        composed: !write.copied && (write.whole || was_composed(call, path)),
    };
    settlement.put(path, &wrote);
    // A file tool's window is its own moment, not all the time that it may have waited for permission.
    if let Some(time) = written_at
        && !call.pending().through_shell
    {
        let from = call.open.at.max(time - FILE_TOOL_TIME).min(time);
        settlement.widen_window(call, from, time);
    }
    if let Some(content) = content
        && !settlement.seen.contains_key(path)
    {
        let seen = seen_after_write(call, write, settlement.known(call, path), content.hash());
        settlement.seen.insert(path.clone(), seen);
    }
}

/// With no result to mark the call's end, a content that is neither the old nor the foreseen one
/// shows that someone else has been at the file. Returns the hash as the call left it.
fn overwritten_since(
    call: &FinishedCall,
    write: &PendingWrite,
    content: Option<&Content>,
) -> Option<LayoutHash> {
    let (change, content) = (write.foreseen?, content?);
    if call.outcome.is_some() || !content.is_complete() {
        return None;
    }
    let hash = content.hash();
    if hash == change.before || hash == change.after {
        return None;
    }
    Some(change.after)
}

/// The record of a change of which nothing is left at the path.
fn without_content(at: Time) -> Wrote {
    Wrote {
        modified: Time::default(),
        at,
        composed: false,
    }
}

fn was_composed(call: &FinishedCall, path: &Path) -> bool {
    let earlier = call.memory.get::<Wrote>(&path.to_string_lossy());
    earlier.is_some_and(|wrote| wrote.composed)
}

/// What the agent knows of a file that it has changed to `hash`, given what it knew `before`.
fn seen_after_write(
    call: &FinishedCall,
    write: &PendingWrite,
    before: Option<Seen>,
    hash: LayoutHash,
) -> Seen {
    match before {
        Some(before) if !write.whole => Seen {
            outdated: !write.was_current && (before.outdated || before.hash != hash),
            stale: before.stale || write.was_stale,
            hash,
            ..before
        },
        _ => Seen {
            hash,
            compactions: call.compactions,
            whole: write.whole,
            ..Seen::default()
        },
    }
}
