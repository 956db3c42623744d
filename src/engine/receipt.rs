//! Works out, before a call runs, what its success will have shown and changed.

use std::collections::BTreeSet;
use std::path::Path;

use crate::analysis::{Context, checks, edits};
use crate::model::{
    Action, EffectKind, FileKind, LayoutHash, Lines, Nature, Read, View, WriteKind,
};
use crate::state::{PendingEffects, PendingRead, PendingWrite, Seen};
use crate::util::text;
use crate::util::text::among;

/// A receipt is stored with every call in progress, so its lists are kept short.
const MAX_PATHS: usize = 200;
const MAX_FORESEEN_BYTES: usize = 4 << 20;

pub fn of(cx: &Context) -> PendingEffects {
    let through_shell = cx.through_shell();
    let is_unknown_tool = cx
        .call()
        .is_some_and(|call| matches!(call.action, Action::Mcp { .. } | Action::Other));
    let mut receipt = PendingEffects {
        through_shell,
        may_write: through_shell && cx.effects().kinds().any(may_write) || is_unknown_tool,
        end_dir: cx.effects().end_dir.clone().filter(|_| cx.host().hidden_cd),
        background: matches!(cx.call().map(|call| &call.action), Some(Action::Shell(shell)) if shell.background),
        ..PendingEffects::default()
    };
    let proven: BTreeSet<usize> = cx.effects().chain(cx.effects().proven).collect();
    for (position, kind) in cx.effects().kinds().enumerate() {
        match kind {
            EffectKind::Read(read) if matches!(read.view, View::Shown | View::Matches) => {
                add_read(cx, read, cx.effects().list[position].certain, &mut receipt);
            }
            EffectKind::Write(write) if write.kind != WriteKind::MakeDirectory => {
                let is_copy = matches!(
                    cx.effects().list.get(position + 1).map(|it| &it.kind),
                    Some(EffectKind::Copy { .. } | EffectKind::Move { .. })
                );
                for path in write
                    .target
                    .paths()
                    .iter()
                    .take(MAX_PATHS.saturating_sub(receipt.writes.len()))
                {
                    let is_new = cx.workspace().kind(path).is_none();
                    if write.kind != WriteKind::Create || is_new {
                        let whole = write.kind == WriteKind::Replace || is_new;
                        let was_current = !whole && !through_shell && is_current(cx, path);
                        receipt.writes.push(PendingWrite {
                            path: path.clone(),
                            position,
                            whole,
                            was_current,
                            copied: is_copy,
                            was_stale: !whole
                                && through_shell
                                && edits::changed_by_another(cx, path),
                            foreseen: foresee(cx, path),
                        });
                    }
                }
            }
            EffectKind::Delete { target, .. } => {
                let paths = target
                    .paths()
                    .iter()
                    .filter(|path| cx.workspace().kind(path).is_some());
                let gone = paths.map(|path| PendingWrite {
                    path: path.clone(),
                    position,
                    ..PendingWrite::default()
                });
                receipt
                    .writes
                    .extend(gone.take(MAX_PATHS.saturating_sub(receipt.writes.len())));
            }
            EffectKind::Move { from, to } if receipt.moves.len() < MAX_PATHS => {
                receipt.moves.push((from.clone(), to.clone()))
            }
            EffectKind::Run(run) => {
                let makes_commits = || {
                    run.operands().next().is_some_and(|name| {
                        among(name, "commit stash merge rebase cherry-pick revert am pull")
                    })
                };
                receipt.commits |=
                    run.program == "git" && run.nature != Nature::Transparent && makes_commits();
                if run.program == "echo"
                    && !receipt.sightings.is_empty()
                    && receipt.echoes.len() < MAX_PATHS
                {
                    receipt
                        .echoes
                        .push(text::hash(run.operands().collect::<Vec<_>>().join(" ")));
                }
                let required = cx
                    .policy()
                    .requires
                    .iter()
                    .filter(|require| checks::is_check(cx, require, run));
                let checks = required.map(|require| {
                    (
                        require.run.to_string(),
                        position,
                        proven.contains(&position),
                    )
                });
                receipt
                    .checks
                    .extend(checks.take(MAX_PATHS.saturating_sub(receipt.checks.len())));
            }
            _ => {}
        }
    }
    receipt
}

fn may_write(kind: &EffectKind) -> bool {
    match kind {
        EffectKind::Run(run) => matches!(run.nature, Nature::Opaque | Nature::Reformats),
        other => matches!(other, EffectKind::Write(_)),
    }
}

fn foresee(cx: &Context, path: &Path) -> Option<[LayoutHash; 2]> {
    let call = cx
        .before()
        .filter(|_| !cx.session().host_sends_results && !cx.through_shell())?;
    let before = cx
        .content(path)
        .map(|content| text::decode(&content.bytes).into_owned())
        .unwrap_or_default();
    let after = call.content_after(&before)?;
    // Hashing takes another copy, and so large a file is not one that an agent edits back and forth.
    if after.len() > MAX_FORESEEN_BYTES {
        return None;
    }
    Some([before, after].map(|content| LayoutHash::of(path, content.as_bytes())))
}

/// Whether the file is as the agent last saw it.
fn is_current(cx: &Context, path: &Path) -> bool {
    cx.recall_path(path).is_some_and(|seen: Seen| {
        !seen.outdated
            && cx
                .content(path)
                .is_some_and(|content| content.hash() == seen.hash)
    })
}

fn add_read(cx: &Context, read: &Read, certain: bool, receipt: &mut PendingEffects) {
    let is_searched = read.target.is_on_demand() && read.view == View::Matches;
    if is_searched && receipt.searched.is_empty() {
        receipt.searched.push(cx.cwd().to_owned());
    }
    let paths = if is_searched {
        Vec::new()
    } else {
        cx.workspace().members(&read.target)
    };
    for path in paths
        .iter()
        .take(MAX_PATHS.saturating_sub(receipt.sightings.len() + receipt.searched.len()))
    {
        let path = cx.workspace().real(path);
        if cx.workspace().kind(&path) == Some(FileKind::Directory) {
            receipt
                .searched
                .extend(read.search.is_some().then_some(path));
            continue;
        }
        let hash = (!cx.session().host_sends_results)
            .then(|| cx.content(&path))
            .flatten()
            .map(|content| content.hash());
        let lines = if read.view == View::Matches {
            Lines::Some
        } else {
            read.lines
        };
        receipt.sightings.push(PendingRead {
            path,
            lines,
            maybe: read.view == View::Matches || !certain,
            hash,
        });
    }
}
