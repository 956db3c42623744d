//! Where a session started, which fixes its project.
//!
//! A payload's `cwd` may be that of one call, anywhere on the machine. Judging by it would put the call
//! under another project's policy, or none.

use std::path::PathBuf;

use super::pin::Pin;
use crate::model::{Event, EventKind, Session};
use crate::util::Time;
use crate::workspace::Project;

/// For an event that does not name its start. `None` if nothing is known but the event's `cwd`.
pub fn find(event: &Event, dry_run: bool) -> Option<PathBuf> {
    let pin = match &event.session {
        Session::Named(id) => Pin::of(event.host.name, id),
        Session::Anonymous | Session::Inherited => None,
    };
    if !matches!(event.kind, EventKind::SessionStart { .. }) {
        return pin.and_then(|pin| pin.read()).or_else(|| hooks_own(event));
    }
    let start = event.cwd.clone()?;
    if let Some(pin) = pin.filter(|_| !dry_run) {
        // Where nothing can be written, the hook's own directory serves.
        pin.write(&start, Time::now()).ok();
    }
    Some(start)
}

/// The hook's own directory, if the host runs hooks where it started. One that is in no project has
/// no policy to apply, and the call's own directory may have one.
fn hooks_own(event: &Event) -> Option<PathBuf> {
    if !event.host.runs_hooks_at_start {
        return None;
    }
    std::env::current_dir()
        .ok()
        .filter(|dir| Project::marked_root(dir).is_some())
}
