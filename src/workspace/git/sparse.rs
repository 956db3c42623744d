//! What narrowing a sparse checkout deletes for good.
//!
//! Git leaves changed and untracked files where they are. But a tracked folder that falls outside the
//! checkout and has none of those is removed whole, with the ignored files in it.

use std::path::{Path, PathBuf};

use super::repository::Repository;
use crate::util::paths;

impl Repository<'_> {
    /// The ignored files and folders that go if only `folders`, relative to `dir`, stay checked out.
    pub fn ignored_outside(&self, dir: &Path, folders: &[String]) -> Vec<PathBuf> {
        if self.has_git_file("info/sparse-checkout") && !self.narrows_by_folder(folders) {
            return Vec::new();
        }
        let kept: Vec<PathBuf> = folders
            .iter()
            .map(|name| paths::normalize(&dir.join(name)))
            .collect();
        let entries = self
            .unsaved_below(std::slice::from_ref(&self.top))
            .unwrap_or_default();
        let mut lost = Vec::new();
        for ignored in entries.iter().filter(|entry| entry.is_ignored()) {
            let Some(folder) = self.dropped_folder(&ignored.path, &kept) else {
                continue;
            };
            let is_held_back = entries.iter().any(|entry| {
                let stays = entry.is_modified() || !entry.is_tracked();
                stays && !entry.is_ignored() && entry.path.starts_with(folder)
            });
            if !is_held_back && self.tracks_name(&format!(":(literal){}", folder.display())) {
                lost.push(ignored.path.clone());
            }
        }
        lost
    }

    /// A checkout that has been sparse before keeps its folders unless it is given new ones, and its
    /// mode. One that goes by patterns deletes no ignored files.
    fn narrows_by_folder(&self, folders: &[String]) -> bool {
        let is_sparse = self.setting("core.sparseCheckout").as_deref() == Some("true");
        let uses_patterns = self.setting("core.sparseCheckoutCone").as_deref() != Some("true");
        !is_sparse || !(folders.is_empty() || uses_patterns)
    }

    /// The outermost folder above `path` that neither leads to one of `kept` nor lies in one.
    fn dropped_folder<'p>(&self, path: &'p Path, kept: &[PathBuf]) -> Option<&'p Path> {
        let above = path
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != self.top);
        above
            .filter(|folder| {
                !kept
                    .iter()
                    .any(|kept| kept.starts_with(folder) || folder.starts_with(kept))
            })
            .last()
    }
}
