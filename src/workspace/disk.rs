//! The workspace as the shell interpreter sees it.
//!
//! `shell` does no I/O of its own. It asks through its [`Disk`] trait, which is implemented here.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::disposable::is_cache;
use super::machine::{Workspace, Zone};
use super::{files, refs, trust};
use crate::model::limits::Work;
use crate::model::{FileKind, Target};
use crate::shell::Disk;
use crate::util::{Platform, paths, secrets, text};

const MAX_SCRIPT_BYTES: u64 = 256 << 10;

impl Disk for Workspace {
    fn platform(&self) -> Platform {
        Workspace::platform(self)
    }

    fn ignores_case(&self, path: &Path) -> bool {
        Workspace::ignores_case(self, path)
    }

    fn stored_name(&self, path: &Path) -> Option<String> {
        Workspace::stored_name(self, path)
    }

    fn home(&self) -> Option<&Path> {
        Workspace::home(self)
    }

    fn temp_dir(&self) -> Option<&Path> {
        self.temp_dir.as_deref()
    }

    fn variable(&self, name: &str) -> Option<String> {
        let value = std::env::var(name).ok()?;
        (self.is_present() && !value.is_empty()).then_some(value)
    }

    fn is_present(&self) -> bool {
        Workspace::is_present(self)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        Workspace::kind(self, path)
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        // The way to the project is already known to hold no link.
        if !self.is_present() || self.project.root.starts_with(path) {
            return None;
        }
        let target = fs::read_link(path).ok()?;
        Some(dunce::simplified(&target).to_owned())
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        self.entries(dir)
            .map(|path| paths::name(&path).to_owned())
            .filter(|name| !name.is_empty())
            .collect()
    }

    fn size(&self, path: &Path) -> Option<u64> {
        self.metadata(path)
            .filter(fs::Metadata::is_file)
            .map(|file| file.len())
    }

    fn age(&self, path: &Path) -> Option<Duration> {
        let modified = self.metadata(path)?.modified().ok()?;
        Some(modified.elapsed().unwrap_or_default())
    }

    fn script(&self, path: &Path) -> Option<String> {
        // A message quotes the script's commands, so it must not be something else in disguise.
        trust::check_links(&self.project.root, path).ok()?;
        let real = self.real(path);
        let inside = self.project.relative(&real).unwrap_or(&real);
        if secrets::is_secret_file(&real) || (inside.is_relative() && is_cache(inside)) {
            return None;
        }
        if Disk::size(self, &real)? > MAX_SCRIPT_BYTES {
            return None;
        }
        let (bytes, _) = files::read_start(&real, MAX_SCRIPT_BYTES).ok()?;
        if bytes.contains(&0) {
            return None;
        }
        Some(text::decode(&bytes).into_owned())
    }

    fn setting_in(&self, file: &Path, key: &str) -> Option<String> {
        if Disk::size(self, file)? > MAX_SCRIPT_BYTES {
            return None;
        }
        let (bytes, _) = files::read_start(file, MAX_SCRIPT_BYTES).ok()?;
        let content = text::decode(&bytes);
        let mut settings = content.lines().filter_map(|line| line.split_once('='));
        let (_, value) = settings.rfind(|(name, _)| name.trim() == key)?;
        Some(value.trim().trim_matches('"').to_owned())
    }

    fn is_temporary(&self, path: &Path) -> bool {
        self.zone(path) == Zone::Temporary
    }

    fn spend(&self, work: Work) -> bool {
        self.queries.budget.spend(work)
    }

    fn git_setting(&self, dir: &Path, key: &str) -> Option<String> {
        self.repository(dir)?.setting(key)
    }

    fn submodules(&self, dir: &Path) -> Vec<PathBuf> {
        self.repository(dir)
            .map(|repository| repository.submodules())
            .unwrap_or_default()
    }

    fn linked_work_trees(&self, dir: &Path) -> Vec<PathBuf> {
        let Some(repository) = self.repository(dir) else {
            return Vec::new();
        };
        let main = refs::main_work_tree(&repository.top).unwrap_or(repository.top);
        refs::linked_work_trees(&main)
    }

    fn other_branches(&self, dir: &Path) -> Vec<String> {
        self.repository(dir)
            .map(|repository| refs::other_branches(&repository.top))
            .unwrap_or_default()
    }

    fn members(&self, target: &Target) -> Vec<PathBuf> {
        Workspace::members(self, target)
    }

    fn work_tree(&self, dir: &Path) -> Option<PathBuf> {
        Some(self.repository(dir)?.top)
    }

    fn remote_url(&self, dir: &Path, remote: &str) -> Option<String> {
        refs::remote_url(&self.repository(dir)?.top, remote)
    }
}
