//! Whether a call may destroy files, and which losses matter.
//!
//! Listing what a call would lose takes git, so a rule first asks [`may_destroy`], which looks only
//! at the call's effects, and calls [`Context::losses`] after that.

use std::path::Path;

use super::context::Context;
use super::loss::Loss;
use super::{backups, edits, secret_files};
use crate::model::{EffectKind, WriteKind};

/// The extensions of databases, and of the files in which Terraform keeps state and settings.
const PRECIOUS_EXTENSIONS: &[&str] = &[
    "db", "sqlite", "sqlite3", "db3", "duckdb", "rdb", "mdb", "ibd", "tfstate", "tfvars",
];
/// PostgreSQL's data files have no extension, but this file lies among them.
const POSTGRES_MARKER: &str = "PG_VERSION";

/// Whether a call is about to run that deletes, replaces or discards anything.
pub fn may_destroy(cx: &Context) -> bool {
    cx.is_before_call() && cx.effects().kinds().any(is_destructive)
}

fn is_destructive(kind: &EffectKind) -> bool {
    match kind {
        EffectKind::Write(write) => write.kind == WriteKind::Replace,
        EffectKind::Git(git) => git.action.may_destroy(),
        EffectKind::Delete { .. } => true,
        _ => false,
    }
}

/// Whether an ignored file would be missed. Secrets and databases are ignored because they must not
/// be shared, not because they can be made again.
pub fn is_precious(cx: &Context, path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str());
    extension.is_some_and(|extension| PRECIOUS_EXTENSIONS.contains(&extension))
        || path.ends_with(POSTGRES_MARKER)
        || secret_files::is_secret(cx, path)
}

/// Whether the loss is no accident: the line has copied the file first, it is itself only a copy, or the agent overwrites a
/// file that it has read in full.
pub fn is_copied_or_known(cx: &Context, loss: &Loss) -> bool {
    loss.copied
        || (loss.replaced && edits::knows_whole(cx, &loss.path))
        || (!loss.replaced && backups::is_exact_copy(cx, &loss.path))
}
