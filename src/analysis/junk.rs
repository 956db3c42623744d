//! New files that people do not mean to commit: dependencies, build output, logs and very large files.

use std::path::{Path, PathBuf};

use crate::workspace::{Workspace, is_cache, is_generated};

const LARGE_BYTES: u64 = 5_000_000;

/// The folder that makes an untracked file junk, or the file itself. `None` if it may well be work.
pub fn holding(workspace: &Workspace, file: &Path) -> Option<PathBuf> {
    let repository = workspace.repository(file)?;
    let inside = file.strip_prefix(&repository.top).ok()?;
    let outermost_cache = inside.ancestors().filter(|part| is_cache(part)).last();
    if let Some(cache) = outermost_cache {
        return Some(repository.top.join(cache));
    }
    // Deeper down, a name such as `build` is often that of a source folder. So is one that git tracks.
    let first = inside.iter().next()?.to_str()?;
    if is_generated(Path::new(first)) && !repository.tracks_name(first) {
        return Some(repository.top.join(first));
    }
    let is_log = file.extension().is_some() && is_generated(Path::new(file.file_name()?));
    (is_log || is_large(workspace, file)).then(|| file.to_owned())
}

/// Whether the file would weigh on the repository for good.
pub fn is_large(workspace: &Workspace, file: &Path) -> bool {
    let size = workspace
        .metadata(file)
        .map_or(0, |metadata| metadata.len());
    size >= LARGE_BYTES
        && workspace
            .repository(file)
            .is_some_and(|repository| !repository.is_in_lfs(file))
}
