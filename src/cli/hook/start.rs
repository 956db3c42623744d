//! Where a session started, which fixes its project.
//!
//! A payload's `cwd` may be that of one call, anywhere on the machine. Judging by it would put the call
//! under another project's policy, or none.

use std::path::PathBuf;

use super::pin::Pin;
use crate::model::{Event, EventKind, Session};
use crate::util::Time;
use crate::workspace::Project;

/// Where the session started, for an event that does not say. `None` if only the event's `cwd` is known.
///
/// If the event is the session's start, its directory is pinned for the events that follow.
pub fn find(event: &Event, dry_run: bool) -> Option<PathBuf> {
    let pin = match &event.session {
        Session::Named(id) => Pin::of(event.host.name, id),
        Session::Anonymous | Session::Inherited => None,
    };
    if !matches!(event.kind, EventKind::SessionStart(_)) {
        let pinned = pin.and_then(|pin| pin.read());
        return pinned.or_else(|| own_dir(event));
    }
    let start = event.cwd.clone()?;
    if !dry_run && let Some(pin) = pin {
        // Where nothing can be written, the hook's own directory serves.
        pin.write(&start, Time::now()).ok();
    }
    Some(start)
}

/// The hook's own directory, if the host runs hooks where it started. One that is in no project has
/// no policy to apply, and the call's own directory may have one.
fn own_dir(event: &Event) -> Option<PathBuf> {
    if !event.host.runs_hooks_at_start {
        return None;
    }
    std::env::current_dir()
        .ok()
        .filter(|dir| Project::marked_root(dir).is_some())
}
