//! The edits in a call, and what the agent knows of the files that they change.
//!
//! Whenever the agent reads or writes a file, the engine stores a [`Seen`] record with a hash of the
//! content. An [`Edit`] puts that record beside the file as it is now, for `unread-edit` and
//! `stale-edit` to compare.

use std::path::Path;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::context::Context;
use super::{secret_files, shown_by_host};
use crate::model::{EffectKind, Write, WriteKind};
use crate::state::{Entry, Record, Scope, Seen};
use crate::util::{LayoutHash, Time};
use crate::workspace::{Content, Zone, is_cache, is_generated};

/// How many of the files that a call changes are looked at.
const MAX_FILES: usize = 50;
/// How many of a call's effects are searched for a move of the file.
const MAX_EFFECTS: usize = 64;
/// For this many calls after a file tool was refused, the shell is no way round the refusal.
const RECENT_CALLS: u64 = 10;

/// A change that a call is about to make to a file that is not blank.
pub struct Edit<'a> {
    pub path: &'a Path,
    /// The texts that the edit looks for in the file. It is `None` if the whole file is replaced.
    pub anchors: Option<&'a [String]>,
    /// What the file holds now.
    pub content: Rc<Content>,
    /// What the agent has seen of the file, if anything.
    pub seen: Option<Seen>,
}

/// An edit was refused while the file had this content.
#[derive(Serialize, Deserialize)]
struct RefusedEdit {
    hash: LayoutHash,
    at_call: u64,
}

impl Record for RefusedEdit {
    const KIND: &'static str = "refused-edit";
    const SCOPE: Scope = Scope::Turn;
}

impl<'a> Edit<'a> {
    /// It is `None` if there is nothing in the file that the agent ought to read first.
    fn new(cx: &Context, write: &'a Write, path: &'a Path) -> Option<Self> {
        if cx.through_shell() && !is_source(cx, path) {
            return None;
        }
        let content = cx.content(path)?;
        if content.bytes.trim_ascii().is_empty() {
            return None;
        }
        let anchors = match &write.kind {
            WriteKind::Change { anchors } => Some(anchors.as_slice()),
            _ => None,
        };
        Some(Edit {
            path,
            anchors,
            seen: seen(cx, path),
            content,
        })
    }

    /// Whether an edit of this very content was refused a few calls ago.
    pub fn was_just_refused(&self, cx: &Context) -> bool {
        let Some(refused) = cx.recall_path::<RefusedEdit>(self.path) else {
            return false;
        };
        refused.hash == self.content.hash()
            && cx.session().agent.calls <= refused.at_call + RECENT_CALLS
    }

    /// The record to store when this edit is refused.
    pub fn refusal_record(&self, cx: &Context) -> Entry {
        let refused = RefusedEdit {
            hash: self.content.hash(),
            at_call: cx.session().agent.calls,
        };
        Entry::put(self.path.to_string_lossy(), &refused)
    }
}

/// Whether a call is about to run that edits or replaces a file. It does not look at the disk.
pub fn changes_content(cx: &Context) -> bool {
    cx.is_before_call() && cx.effects().writes().any(is_edit)
}

/// The edits in the call. Each file is read only when its turn comes.
pub fn in_call<'a>(cx: &Context<'a>) -> impl Iterator<Item = Edit<'a>> {
    cx.effects()
        .writes()
        .filter(|write| is_edit(write))
        .flat_map(|write| write.target.paths().iter().map(move |path| (write, path)))
        .take(MAX_FILES)
        .filter_map(|(write, path)| Edit::new(cx, write, path))
}

/// Creating and appending are no edits, since they leave what is there alone.
fn is_edit(write: &Write) -> bool {
    matches!(write.kind, WriteKind::Change { .. } | WriteKind::Replace)
}

/// Commands overwrite logs, build output and secrets all day, and nobody should read those first.
fn is_source(cx: &Context, path: &Path) -> bool {
    let inside = cx.workspace().project.relative(path);
    let is_output = inside.is_some_and(|inside| is_cache(inside) || is_generated(inside));
    !is_output
        && !is_moved_away(cx, path)
        && !is_put_back(cx, path)
        && cx.workspace().zone(path) != Zone::Temporary
        && !secret_files::is_secret(cx, path)
}

/// A file that is set aside for a moment ends up as it was.
fn is_put_back(cx: &Context, path: &Path) -> bool {
    let effects = cx.effects();
    (0..effects.list.len().min(MAX_EFFECTS)).any(|index| effects.puts_back(index, path))
}

/// After `mv a a.old`, writing `a` makes a new file.
fn is_moved_away(cx: &Context, path: &Path) -> bool {
    let mut effects = cx.effects().kinds().take(MAX_EFFECTS);
    effects.any(|kind| matches!(kind, EffectKind::Move { from, .. } if from == path))
}

/// What the agent has seen of a file, through a call of its own or because the host showed it.
pub fn seen(cx: &Context, path: &Path) -> Option<Seen> {
    cx.recall_path(path)
        .or_else(|| shown_by_host::instructions(cx, path, &*cx.content(path)?))
}

/// Whether the agent knows all that the file holds now.
pub fn knows_whole(cx: &Context, path: &Path) -> bool {
    let Some(seen) = seen(cx, path) else {
        return false;
    };
    let is_forgotten = seen.compactions != cx.session().agent.compactions;
    if !seen.whole || seen.outdated || is_forgotten {
        return false;
    }
    cx.content(path)
        .is_some_and(|content| content.hash() == seen.hash)
}

/// Whether anyone but this agent has changed the file since the agent saw it.
pub fn changed_by_another(cx: &Context, path: &Path) -> bool {
    let Some(seen) = cx.recall_path::<Seen>(path) else {
        return false;
    };
    cx.content(path)
        .is_some_and(|content| is_anothers_change(cx, path, &seen, &content))
}

/// The same as [`changed_by_another`], for a caller that has the record and the content at hand.
pub fn is_anothers_change(cx: &Context, path: &Path, seen: &Seen, content: &Content) -> bool {
    if seen.stale {
        return true;
    }
    // When the journal sees the agent's own command change a file, `seen` gets the new hash.
    if seen.hash == content.hash() {
        return false;
    }
    // It does not see ignored files, those outside the project, or clean ones in a large tree.
    cx.ownership().has_record_of(path) || !is_during_own_call(cx, content.modified)
}

/// Whether one of this agent's calls was running at `time`.
fn is_during_own_call(cx: &Context, time: Time) -> bool {
    let Some(memory) = cx.session().memory else {
        return false;
    };
    cx.windows()
        .iter()
        .any(|call| call.agent == memory.agent && (call.from..=call.until).contains(&time))
}
