//! The reads and writes of a call that do not name their files one by one.
//!
//! For a pattern, a search or a folder, the disk can list the files, and a replay that lacks the
//! disk must know that it cannot. For a formatter or a git command there may be no list at all.

use super::context::Context;
use crate::model::{EffectKind, Nature, Role, Run, Target};
use crate::util::text;
use crate::workspace::Zone;

/// Whether the call reads files that only the disk could list.
pub fn reads(cx: &Context) -> bool {
    cx.effects().reads().any(|read| {
        read.search.is_some() || !matches!(read.target, Target::Path(_) | Target::Remote(_))
    })
}

/// Whether the call changes files that only the disk could list.
pub fn writes(cx: &Context) -> bool {
    cx.effects().kinds().any(changes_unnamed_files)
}

fn changes_unnamed_files(kind: &EffectKind) -> bool {
    match kind {
        EffectKind::Delete { target, recursive }
        | EffectKind::Permissions { target, recursive } => {
            *recursive || !matches!(target, Target::Path(_))
        }
        EffectKind::Write(write) => !matches!(write.target, Target::Path(_)),
        EffectKind::Git(git) => git.action.may_destroy(),
        EffectKind::Run(run) => run.nature == Nature::Reformats,
        // What is moved or copied may be a folder.
        EffectKind::Move { .. } | EffectKind::Copy { .. } => true,
        _ => false,
    }
}

/// A sentence about the first change in the call that has no local path to check. It matters where
/// nothing at all may be written.
pub fn describe_change(cx: &Context) -> Option<String> {
    cx.effects().kinds().find_map(|kind| match kind {
        EffectKind::RemoteWrite(path) => {
            let path = text::excerpt(path, 80);
            Some(format!("This would change {path} on another machine."))
        }
        EffectKind::Run(run) => describe_run(cx, run),
        _ => None,
    })
}

fn describe_run(cx: &Context, run: &Run) -> Option<String> {
    let change = match run.nature {
        Nature::Reformats => "rewrite source files",
        Nature::Opaque if run.has_role(Role::ChangesRepository) => "change the repository",
        _ => return None,
    };
    if let Some(dir) = &run.dir
        && cx.workspace().zone(dir) == Zone::Temporary
    {
        return None;
    }
    let command = text::excerpt(&run.line(), 60);
    Some(format!("`{command}` would {change}."))
}
