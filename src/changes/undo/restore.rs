//! Carries out a [`Plan`].
//!
//! What it is about to replace goes into a snapshot first, which is synced to disk. Each file is then
//! replaced in one step. A file that cannot be restored is named, and does not hold up the others.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::plan::Plan;
use super::step::Step;
use crate::changes::journal::{Journal, Site};
use crate::changes::prune::LIMITS;
use crate::changes::snapshot::{Actor, Change, IndexChange, Snapshot};
use crate::changes::store::{self, LockedStore, MAX_FILE_BYTES};
use crate::changes::version::{Owner, Version};
use crate::state::State;
use crate::util::Time;
use crate::workspace::{Blob, Workspace, files};

/// Tells the user what a file is that an undo left behind when it was killed.
const DRAFT_PREFIX: &str = ".toolrail-undo-";

#[derive(Debug, Default)]
pub struct Restored {
    /// The places of the steps that were carried out, in the plan.
    pub done: Vec<usize>,
    /// The places of the others, and why each failed.
    pub failed: Vec<(usize, anyhow::Error)>,
    /// The snapshot that takes this undo back.
    pub snapshot: Option<u64>,
}

/// `since` is when the changes began. Folders that were made after it go with their last file. The undo
/// works without `state`, but the next hook then takes the restored files for the user's changes.
pub fn restore(
    plan: &Plan,
    reason: &str,
    since: Time,
    site: Site,
    state: Option<&State>,
) -> Result<Restored> {
    let Some(mut journal) = state.and_then(|state| Journal::open(site, state).ok()) else {
        let store = site.store.lock()?;
        let owners = plan.steps.iter().map(|_| None).collect();
        let restored = Restorer {
            site,
            store: &store,
            since,
        }
        .carry_out(plan, reason, owners);
        store.prune_without_state(&LIMITS, site.now, site.workspace);
        return restored;
    };
    let owners = plan
        .steps
        .iter()
        .map(|step| journal.checkpoint.get(&step.change.path)?.owner.clone())
        .collect();
    let restored = Restorer {
        site,
        store: &journal.store,
        since,
    }
    .carry_out(plan, reason, owners)?;
    for &place in &restored.done {
        journal.record_restored(&plan.steps[place].change);
    }
    // The files are back, which a state that cannot be written must not hide.
    journal.commit(None).ok();
    Ok(restored)
}

impl Journal<'_> {
    /// A file that is back has its former owner again.
    fn record_restored(&mut self, change: &Change) {
        if matches!(
            change.before,
            Version::Folder { .. } | Version::Commit { .. }
        ) {
            return;
        }
        let metadata = store::metadata_in_place(&change.path);
        let owner_now = self
            .checkpoint
            .get(&change.path)
            .and_then(|it| it.owner.clone());
        let mut record = self
            .scanner()
            .record_of(&change.path, metadata.as_ref(), None);
        record.owner = if change.changes_file() {
            change.owner.clone()
        } else {
            owner_now
        };
        self.checkpoint.put(record);
    }
}

struct Restorer<'a> {
    site: Site<'a>,
    store: &'a LockedStore<'a>,
    since: Time,
}

impl Restorer<'_> {
    /// `owners` says whose each step's file is now.
    fn carry_out(&self, plan: &Plan, reason: &str, owners: Vec<Option<Owner>>) -> Result<Restored> {
        let mut restored = Restored::default();
        let mut ready: Vec<(usize, Change)> = Vec::new();
        for ((place, step), owner) in plan.steps.iter().enumerate().zip(owners) {
            match self.keep_present(step) {
                Ok(replaced) => ready.push((place, Change { owner, ..replaced })),
                Err(error) => restored.failed.push((place, error)),
            }
        }
        // Files are removed first, because one may stand where a folder belongs.
        ready.sort_by_key(|(place, _)| !plan.steps[*place].removes());
        let actor = Actor::Undo {
            of: plan.undoes.clone(),
        };
        let mut undo = Snapshot::new(actor, reason, self.site.now, self.site.workspace);
        undo.changes = ready.iter().map(|(_, replaced)| replaced.clone()).collect();
        self.store
            .save(&mut undo)
            .context("cannot keep what the undo would replace")?;
        self.store
            .sync(&undo)
            .context("cannot keep what the undo would replace")?;

        undo.changes.clear();
        for (place, mut replaced) in ready {
            match self.put_back(&plan.steps[place]) {
                Ok(()) => restored.done.push(place),
                Err(error) => restored.failed.push((place, error)),
            }
            // Each file gets git's whole time allowance.
            self.site.workspace.finish_queries();
            replaced.after = Some(file_version(&replaced.path));
            let is_of_a_file = !matches!(
                plan.steps[place].change.before,
                Version::Folder { .. } | Version::Commit { .. }
            );
            if is_of_a_file && (replaced.changes_file() || replaced.index.is_some()) {
                undo.changes.push(replaced);
            }
        }
        if restored.done.is_empty() && undo.changes.is_empty() {
            self.store.remove(undo.id).ok();
        } else {
            // If this fails, the first version of the snapshot still takes the undo back.
            self.store.save(&mut undo).ok();
            restored.snapshot = Some(undo.id);
        }
        restored.done.sort_unstable();
        Ok(restored)
    }

    /// The change that would take this step back.
    fn keep_present(&self, step: &Step) -> Result<Change> {
        let Change {
            path,
            before,
            index,
            ..
        } = &step.change;
        let metadata = store::metadata_in_place(path);
        let is_of_a_file = !matches!(before, Version::Folder { .. } | Version::Commit { .. });
        let present = match self.store.keep(path, metadata.as_ref(), MAX_FILE_BYTES)? {
            Version::Folder { .. } => Version::Absent,
            Version::NotKept { .. } if step.changes_file() => {
                bail!("what is there now is too large to keep, or unreadable; move it away first")
            }
            present if is_of_a_file && present != step.present => {
                bail!("it has just changed again")
            }
            present => present,
        };
        let index = index.as_ref().map(|index| IndexChange {
            before: index.after.clone(),
            after: index.before.clone(),
            copy: None,
        });
        Ok(Change {
            index,
            ..Change::predicted(path.clone(), present)
        })
    }

    fn put_back(&self, step: &Step) -> Result<()> {
        if step.changes_file() {
            self.put_file_back(&step.change.path, &step.change.before)?;
        }
        match &step.change.index {
            Some(index) => self.put_index_back(&step.change.path, index),
            None => Ok(()),
        }
    }

    fn put_file_back(&self, path: &Path, version: &Version) -> Result<()> {
        let workspace = self.site.workspace;
        match version {
            Version::Absent => self.remove(path),
            Version::File { object, mode, .. } => {
                write_file(path, &self.site.store.read(object)?, *mode, workspace)
            }
            Version::Link { target } => write_link(path, target, workspace),
            Version::Committed { blob } => self.check_out(path, blob),
            Version::Folder { mode } => {
                make_way(path, workspace)?;
                if !path.is_dir() {
                    fs::create_dir(path)?;
                    files::set_mode(path, mode | 0o700)?;
                }
                Ok(())
            }
            Version::NotKept { .. } => bail!("it was too large to keep, or unreadable"),
            Version::Commit { name, commit } => {
                let git = workspace
                    .repository(path)
                    .context("its repository is gone")?;
                ensure!(
                    git.restore_commit(name, commit),
                    "git would not put it back at {commit}"
                );
                Ok(())
            }
        }
    }

    fn check_out(&self, path: &Path, blob: &Blob) -> Result<()> {
        let workspace = self.site.workspace;
        let git = path
            .parent()
            .and_then(|folder| workspace.repository(folder));
        let content = git.and_then(|git| git.checked_out(blob, path));
        let content = content.context("git no longer has its content")?;
        if blob.is_link() {
            write_link(path, &files::path_from_bytes(&content), workspace)
        } else {
            write_file(path, &content, blob.mode & 0o777, workspace)
        }
    }

    fn put_index_back(&self, path: &Path, index: &IndexChange) -> Result<()> {
        let git = path
            .parent()
            .and_then(|folder| self.site.workspace.repository(folder));
        let Some(git) = git else { return Ok(()) };
        if let Some(object) = index.copy.as_ref().and_then(Version::object) {
            git.write_blob(&self.site.store.read(object)?);
        }
        ensure!(
            git.set_index_entry(path, index.before.as_ref()),
            "git would not restore what was staged"
        );
        Ok(())
    }

    fn remove(&self, path: &Path) -> Result<()> {
        check_way(path, self.site.workspace)?;
        if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_dir()) {
            fs::remove_file(path)?;
        }
        // File times lag the clock a little.
        let since = self.since - Duration::from_millis(20);
        for folder in path.ancestors().skip(1) {
            let born = fs::symlink_metadata(folder).and_then(|metadata| metadata.created());
            let is_new = born.is_ok_and(|born| Time::from(born) >= since);
            if !is_new
                || folder == self.site.workspace.project.root
                || fs::remove_dir(folder).is_err()
            {
                break;
            }
        }
        Ok(())
    }
}

/// A folder that has taken a file's place counts as no file, as it does in the checkpoint.
fn file_version(path: &Path) -> Version {
    match store::identify(path) {
        Version::Folder { .. } => Version::Absent,
        version => version,
    }
}

fn write_file(path: &Path, content: &[u8], mode: u32, workspace: &Workspace) -> Result<()> {
    let folder = make_room(path, workspace)?;
    let mut file = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .tempfile_in(folder)?;
    file.write_all(content)?;
    files::set_mode(file.path(), mode)?;
    files::allow_replacing(path);
    file.persist(path)?;
    Ok(())
}

fn write_link(path: &Path, target: &Path, workspace: &Workspace) -> Result<()> {
    let folder = make_room(path, workspace)?;
    let link = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder, |link| files::link(target, link))?;
    link.persist(path).map_err(|failed| failed.error)?;
    Ok(())
}

/// Makes the way to a file, and removes empty folders in its place. Returns the file's folder.
fn make_room(path: &Path, workspace: &Workspace) -> Result<PathBuf> {
    let folder = make_way(path, workspace)?;
    if fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir()) {
        let inside: Vec<_> = WalkDir::new(path)
            .contents_first(true)
            .into_iter()
            .collect::<Result<_, _>>()?;
        ensure!(
            inside.iter().all(|entry| entry.file_type().is_dir()),
            "it is now a folder; move that away and run this again"
        );
        for empty in inside {
            fs::remove_dir(empty.path())?;
        }
    }
    Ok(folder)
}

fn make_way(path: &Path, workspace: &Workspace) -> Result<PathBuf> {
    check_way(path, workspace)?;
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    Ok(folder.to_owned())
}

/// A path was recorded with every link on its way resolved, so a link that is there now is new, and
/// could lead anywhere.
fn check_way(path: &Path, workspace: &Workspace) -> Result<()> {
    for folder in path.ancestors().skip(1) {
        let Ok(metadata) = fs::symlink_metadata(folder) else {
            continue;
        };
        if !metadata.is_dir() {
            let what = if metadata.is_symlink() {
                "now a link"
            } else {
                "no longer a folder"
            };
            bail!(
                "{} is {what}; move it away and run this again",
                workspace.show(folder)
            );
        }
    }
    Ok(())
}
