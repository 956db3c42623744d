//! Working out, before a call runs, what its success will have shown and changed.
//!
//! Much of that can be told only while the files are still as they were. The prediction is stored
//! as [`PendingEffects`], and [`settle`](super::settle) checks it against the result.

use std::path::Path;

use crate::analysis::{Context, checks, edits};
use crate::model::{
    Action, EffectKind, FileKind, Lines, Nature, Read, Role, Run, Target, View, Write, WriteKind,
};
use crate::state::{
    ContentChange, PendingCheck, PendingEffects, PendingMove, PendingRead, PendingWrite,
};
use crate::util::{LayoutHash, hash, text};

/// A prediction is stored with every call in progress, so each of its lists is kept short.
const MAX_ITEMS: usize = 200;
/// Hashing takes another copy, and a larger file is not one that an agent edits back and forth.
const MAX_FORESEEN_BYTES: usize = 4 << 20;

/// What the call will have read and changed, if it succeeds.
pub fn pending_effects(cx: &Context) -> PendingEffects {
    let effects = cx.effects();
    let action = cx.call().map(|call| &call.action);
    let mut pending = PendingEffects {
        through_shell: cx.through_shell(),
        may_write: may_write_unlisted_files(cx),
        commits: effects.runs().any(|run| run.has_role(Role::CreatesCommits)),
        background: matches!(action, Some(Action::Shell(shell)) if shell.background),
        prints_patch: effects.has_role(Role::PrintsPatch),
        checks: pending_checks(cx),
        ..PendingEffects::default()
    };
    if cx.host().hidden_cd {
        pending.end_dir.clone_from(&effects.end_dir);
    }
    for (position, effect) in effects.list.iter().enumerate() {
        match &effect.kind {
            EffectKind::Read(read) => add_read(cx, read, effect.certain, &mut pending),
            EffectKind::Write(write) => add_write(cx, write, position, &mut pending.writes),
            EffectKind::Delete { target, .. } => {
                add_deletion(cx, target, position, &mut pending.writes)
            }
            EffectKind::Move { from, to } if pending.moves.len() < MAX_ITEMS => {
                pending.moves.push(PendingMove {
                    from: from.clone(),
                    to: to.clone(),
                });
            }
            EffectKind::Run(run) => add_echo(run, &mut pending),
            _ => {}
        }
    }
    pending
}

fn may_write_unlisted_files(cx: &Context) -> bool {
    let is_unknown_tool = cx
        .call()
        .is_some_and(|call| matches!(call.action, Action::Mcp { .. } | Action::Other));
    is_unknown_tool || (cx.through_shell() && cx.effects().kinds().any(may_write))
}

fn may_write(kind: &EffectKind) -> bool {
    match kind {
        EffectKind::Run(run) => matches!(run.nature, Nature::Opaque | Nature::Reformats),
        EffectKind::Write(_) => true,
        _ => false,
    }
}

fn pending_checks(cx: &Context) -> Vec<PendingCheck> {
    let mut pending = Vec::new();
    for require in &cx.policy().requires {
        let room = MAX_ITEMS.saturating_sub(pending.len());
        for start in checks::runs_in_call(cx, require).into_iter().take(room) {
            pending.push(PendingCheck {
                pattern: require.check_name(),
                position: start.position,
                proven: start.proven,
                is_partial: start.left_out.is_some(),
                outlasts_tests: start.outlasts_tests,
            });
        }
    }
    pending
}

/// `is_certain` is false if a condition decides whether the read happens.
fn add_read(cx: &Context, read: &Read, is_certain: bool, pending: &mut PendingEffects) {
    if !matches!(read.view, View::Shown | View::Matches) {
        return;
    }
    let is_search = read.view == View::Matches;
    // Listing the files would take long, and the output names those that matter.
    if is_search && read.target.is_on_demand() {
        if pending.searched.is_empty() {
            pending.searched.push(cx.cwd().to_owned());
        }
        return;
    }
    let room = MAX_ITEMS.saturating_sub(pending.reads.len() + pending.searched.len());
    for path in cx.workspace().members(&read.target).iter().take(room) {
        let path = cx.workspace().real(path);
        if cx.workspace().kind(&path) != Some(FileKind::Directory) {
            pending.reads.push(PendingRead {
                hash: hash_if_no_result_comes(cx, &path),
                path,
                lines: if is_search { Lines::Some } else { read.lines },
                maybe: is_search || !is_certain,
            });
        } else if read.search.is_some() {
            pending.searched.push(path);
        }
    }
}

/// Without a result, the read is settled only at the next call, when the file may have changed.
fn hash_if_no_result_comes(cx: &Context, path: &Path) -> Option<LayoutHash> {
    if cx.session().host_sends_results {
        return None;
    }
    Some(cx.content(path)?.hash())
}

/// Notes a line that the command prints by itself, so that it is not taken for a line of a file.
fn add_echo(run: &Run, pending: &mut PendingEffects) {
    if run.has_role(Role::Echoes) && !pending.reads.is_empty() && pending.echoes.len() < MAX_ITEMS {
        let line = run.operands().collect::<Vec<_>>().join(" ");
        pending.echoes.push(hash::stable(line));
    }
}

fn add_write(cx: &Context, write: &Write, position: usize, writes: &mut Vec<PendingWrite>) {
    if write.kind == WriteKind::MakeDirectory {
        return;
    }
    // A copy or a move comes right after the write of its destination.
    let next = cx
        .effects()
        .list
        .get(position + 1)
        .map(|effect| &effect.kind);
    let copied = matches!(
        next,
        Some(EffectKind::Copy { .. } | EffectKind::Move { .. })
    );
    let room = MAX_ITEMS.saturating_sub(writes.len());
    for path in write.target.paths().iter().take(room) {
        let exists = cx.workspace().kind(path).is_some();
        if exists && write.kind == WriteKind::Create {
            continue;
        }
        let whole = write.kind == WriteKind::Replace || !exists;
        writes.push(PendingWrite {
            path: path.clone(),
            position,
            whole,
            was_current: !whole && !cx.through_shell() && is_as_last_seen(cx, path),
            copied,
            was_stale: !whole && cx.through_shell() && edits::changed_by_another(cx, path),
            foreseen: foresee(cx, path),
            is_scratch: false,
        });
    }
}

fn add_deletion(cx: &Context, target: &Target, position: usize, writes: &mut Vec<PendingWrite>) {
    for write in writes.iter_mut() {
        write.is_scratch |=
            target.paths().contains(&write.path) && cx.workspace().kind(&write.path).is_none();
    }
    let room = MAX_ITEMS.saturating_sub(writes.len());
    let existing = target
        .paths()
        .iter()
        .filter(|path| cx.workspace().kind(path).is_some());
    for path in existing.take(room) {
        writes.push(PendingWrite {
            path: path.clone(),
            position,
            ..PendingWrite::default()
        });
    }
}

fn is_as_last_seen(cx: &Context, path: &Path) -> bool {
    let Some(seen) = edits::seen(cx, path) else {
        return false;
    };
    !seen.outdated
        && cx
            .content(path)
            .is_some_and(|content| content.hash() == seen.hash)
}

/// How an edit tool should change a file. It is needed only where no result will come.
fn foresee(cx: &Context, path: &Path) -> Option<ContentChange> {
    if cx.session().host_sends_results || cx.through_shell() {
        return None;
    }
    let call = cx.before()?;
    let before = cx
        .content(path)
        .map(|content| text::decode(&content.bytes).into_owned())
        .unwrap_or_default();
    let after = call.content_after(&before)?;
    if after.len() > MAX_FORESEEN_BYTES {
        return None;
    }
    Some(ContentChange {
        before: LayoutHash::of(path, before.as_bytes()),
        after: LayoutHash::of(path, after.as_bytes()),
    })
}
