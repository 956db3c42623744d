//! What `unread-edit` and `stale-edit` share: the edits in a call, and how firmly to answer them.

use std::path::Path;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Context, Finding};
use crate::model::{EffectKind, LayoutHash, Write, WriteKind};
use crate::state::{Record, Scope, Seen};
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
    cx.before().is_some() && cx.effects.writes().any(|write| anchors(write).is_some())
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
        .effects
        .writes()
        .filter(|_| cx.before().is_some())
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
        .workspace
        .project
        .relative(path)
        .is_some_and(|inside| is_cache(inside) || is_generated(inside));
    let is_moved_away = cx
        .effects
        .kinds()
        .take(64)
        .any(|kind| matches!(kind, EffectKind::Move { from, .. } if from == path));
    !is_output
        && !is_moved_away
        && cx.workspace.zone(path) != Zone::Temporary
        && !super::secret_file::is_secret(cx, path)
}

/// Whether the agent knows all that the file holds now.
pub fn knows_whole(cx: &Context, path: &Path) -> bool {
    cx.recall_path(path).is_some_and(|seen: Seen| {
        seen.whole
            && !seen.outdated
            && seen.compactions == cx.agent.compactions
            && cx
                .content(path)
                .is_some_and(|content| content.hash() == seen.hash)
    })
}

/// Denies a file tool. Through the shell it only notes, unless that is a way round such a denial.
pub fn object(cx: &Context, edit: &Edit, what: String, next: String) -> Finding {
    let (hash, key) = (edit.content.hash(), edit.path.to_string_lossy());
    let is_recent = |refused: RefusedEdit| {
        refused.hash == hash && cx.agent.calls <= refused.at_call + RECENT_CALLS
    };
    if cx.through_shell() && !cx.recall(&key).is_some_and(is_recent) {
        return Finding::note(
            what,
            "read the file to check that the result is what you meant.",
        );
    }
    let subject = format!("{key} {hash}");
    Finding::deny(what, next).about([subject]).remember(
        key,
        &RefusedEdit {
            hash,
            at_call: cx.agent.calls,
        },
    )
}

/// A denial among the findings if there is one, else the first.
pub fn strictest(findings: impl Iterator<Item = Finding>) -> Option<Finding> {
    findings.min_by_key(|finding| !finding.refuses())
}
