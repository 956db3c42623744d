//! What `unread-edit` and `stale-edit` share: the edits in a call, and what the agent knows of those files.

use std::path::Path;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::context::Context;
use super::secret_files;
use crate::model::{EffectKind, LayoutHash, Write, WriteKind};
use crate::state::{Entry, Record, Scope, Seen, Window};
use crate::workspace::{Content, Zone, is_cache, is_generated};

/// A change to a file that has content.
pub struct Edit<'a> {
    pub path: &'a Path,
    /// `None` for an overwrite.
    pub anchors: Option<&'a [String]>,
    pub content: Rc<Content>,
    pub seen: Option<Seen>,
}

/// A file tool was refused for this content.
#[derive(Serialize, Deserialize)]
struct RefusedEdit {
    hash: LayoutHash,
    at_call: u64,
}

impl Record for RefusedEdit {
    const KIND: &'static str = "refused-edit";
    const SCOPE: Scope = Scope::Turn;
}

/// For this many calls after a refusal, the shell is no way round it.
const RECENT_CALLS: u64 = 10;
const MAX_FILES: usize = 50;

pub fn changes_content(cx: &Context) -> bool {
    cx.is_before_call() && cx.effects().writes().any(|write| anchors(write).is_some())
}

fn anchors(write: &Write) -> Option<Option<&[String]>> {
    match &write.kind {
        WriteKind::Change { anchors } => Some(Some(anchors)),
        WriteKind::Replace => Some(None),
        _ => None,
    }
}

pub fn edits<'a>(cx: &Context<'a>) -> impl Iterator<Item = Edit<'a>> {
    let writes = cx
        .effects()
        .writes()
        .filter(|_| cx.is_before_call())
        .filter_map(|write| Some((write, anchors(write)?)));
    let files = writes.flat_map(|(write, anchors)| {
        write
            .target
            .paths()
            .iter()
            .map(move |path| (path.as_path(), anchors))
    });
    files
        .take(MAX_FILES)
        .filter(|(path, _)| !cx.through_shell() || is_source(cx, path))
        .filter_map(|(path, anchors)| {
            let content = cx
                .content(path)
                .filter(|content| !content.bytes.trim_ascii().is_empty())?;
            Some(Edit {
                path,
                anchors,
                content,
                seen: cx.recall_path(path),
            })
        })
}

/// Commands overwrite logs, build output and secrets all day, and nobody should read those first.
fn is_source(cx: &Context, path: &Path) -> bool {
    let is_output = cx
        .workspace()
        .project
        .relative(path)
        .is_some_and(|inside| is_cache(inside) || is_generated(inside));
    let is_moved_away = cx
        .effects()
        .kinds()
        .take(64)
        .any(|kind| matches!(kind, EffectKind::Move { from, .. } if from == path));
    !is_output
        && !is_moved_away
        && cx.workspace().zone(path) != Zone::Temporary
        && !secret_files::is_secret(cx, path)
}

/// Whether the agent knows all that the file holds now.
pub fn knows_whole(cx: &Context, path: &Path) -> bool {
    cx.recall_path(path).is_some_and(|seen: Seen| {
        seen.whole
            && !seen.outdated
            && seen.compactions == cx.session().agent.compactions
            && cx
                .content(path)
                .is_some_and(|content| content.hash() == seen.hash)
    })
}

impl Edit<'_> {
    /// Whether a file tool was refused this very content a few calls ago.
    pub fn was_just_refused(&self, cx: &Context) -> bool {
        cx.recall_path(self.path)
            .is_some_and(|refused: RefusedEdit| {
                refused.hash == self.content.hash()
                    && cx.session().agent.calls <= refused.at_call + RECENT_CALLS
            })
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

pub fn changed_by_another(cx: &Context, path: &Path) -> bool {
    cx.recall_path(path).is_some_and(|seen| {
        cx.content(path)
            .is_some_and(|it| is_anothers(cx, &seen, &it))
    })
}

pub fn is_anothers(cx: &Context, seen: &Seen, content: &Content) -> bool {
    let is_own = |call: &Window| {
        cx.session()
            .memory
            .is_some_and(|memory| call.agent == memory.agent)
            && (call.from..=call.until).contains(&content.modified)
    };
    seen.stale || seen.hash != content.hash() && !cx.windows().iter().any(is_own)
}
