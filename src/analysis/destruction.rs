//! Whether a call may destroy files, and which ignored files would be missed.

use std::path::Path;

use super::context::Context;
use super::secret_files;
use crate::model::{EffectKind, WriteKind};
use crate::util::text::among;

pub fn may_destroy(cx: &Context) -> bool {
    let destroys = |kind: &EffectKind| match kind {
        EffectKind::Write(write) => write.kind == WriteKind::Replace,
        EffectKind::Git(git) => git.action.may_destroy(),
        EffectKind::Delete { .. } => true,
        _ => false,
    };
    cx.is_before_call() && cx.effects().kinds().any(destroys)
}

/// Secrets and databases are ignored because they must not be shared, not because they can be made again.
pub fn is_precious(cx: &Context, path: &Path) -> bool {
    let ending = path
        .extension()
        .and_then(|ending| ending.to_str())
        .unwrap_or_default();
    among(
        ending,
        "db sqlite sqlite3 db3 duckdb rdb mdb ibd tfstate tfvars",
    ) || path.ends_with("PG_VERSION")
        || secret_files::is_secret(cx, path)
}
