//! Lists the files of one tree that a checkpoint should hold.
//!
//! In a repository those are the files that differ from `HEAD`, the ones that git has been told not to
//! look at, and the ignored ones that are precious. In a project without git it is every file. Build
//! output and caches are left out of both.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::checkpoint::key_of;
use super::precious::{Precious, is_marked_as_cache};
use super::version::Stamp;
use crate::state::{Entry, Memory, Record, Scope};
use crate::util::paths;
use crate::workspace::{Repository, TrackedFile, Workspace, is_cache, is_generated};

/// A project without git is held whole, so it is not held at all beyond these sizes.
pub const MAX_FILES_WITHOUT_GIT: usize = 5000;
pub const MAX_BYTES_WITHOUT_GIT: u64 = 100 << 20;
/// How far each ignored folder is searched for precious files and repositories.
const MAX_ENTRIES_PER_IGNORED_FOLDER: usize = 1000;
/// With `core.ignoreStat` git hides every file, and then they cannot all be held.
const MAX_HIDDEN_FILES: usize = 1000;
/// Our own folder in a project, and git's.
const SKIPPED_FOLDERS: &[&str] = &[".toolrail", ".git"];

/// The files of one tree that a checkpoint should hold.
#[derive(Default)]
pub struct Listing {
    pub head: Option<String>,
    /// With what git holds of each, if it is tracked.
    pub files: BTreeMap<PathBuf, Option<TrackedFile>>,
    /// Ignored files and folders and build output. Nothing is known of the files in them that are not
    /// listed, whereas any other file that is not listed is clean or absent.
    pub out_of_view: BTreeSet<PathBuf>,
    /// Submodules and other repositories inside the tree. Each is a tree of its own.
    pub nested: BTreeSet<PathBuf>,
    /// How many files were looked at.
    pub size: usize,
}

impl Listing {
    pub fn is_out_of_view(&self, path: &Path) -> bool {
        path.ancestors().any(|part| self.out_of_view.contains(part))
    }

    pub fn is_in_nested_tree(&self, path: &Path) -> bool {
        !self.nested.is_empty() && path.ancestors().any(|part| self.nested.contains(part))
    }
}

/// What only the index tells. It is asked for again only when the index file has changed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct IndexFacts {
    stamp: Option<Stamp>,
    size: usize,
    /// Files marked assume-unchanged or skip-worktree that are on disk.
    hidden: Vec<TrackedFile>,
    submodules: Vec<String>,
    /// Folders that are named like build output but hold tracked files, such as `src/build`.
    source_folders: BTreeSet<String>,
}

impl Record for IndexFacts {
    const KIND: &'static str = "index-facts";
    const SCOPE: Scope = Scope::Project;
}

/// Makes the [`Listing`] of a repository or of a plain folder.
pub struct Lister<'a> {
    pub workspace: &'a Workspace,
    pub precious: &'a Precious<'a>,
    pub memory: &'a Memory<'a>,
}

impl Lister<'_> {
    /// `None` if git fails. What is worth remembering for the next scan is added to `entries`.
    pub fn repository(&self, git: &Repository, entries: &mut Vec<Entry>) -> Option<Listing> {
        let status = git.full_status()?;
        let index = self.index_facts(git, entries)?;
        let mut listing = Listing {
            head: status.head,
            size: index.size + status.untracked.len() + status.ignored_files.len(),
            nested: status.nested.into_iter().collect(),
            ..Listing::default()
        };
        let submodules = index.submodules.iter().map(PathBuf::from);
        listing
            .nested
            .extend(submodules.filter(|top| is_checked_out(top)));
        for path in status.untracked {
            match output_above(&path, &git.top, &index.source_folders) {
                Some(output) if !self.precious.includes(&path) => {
                    listing.out_of_view.insert(output.to_owned());
                }
                _ => drop(listing.files.insert(path, None)),
            }
        }
        for path in status.ignored_files {
            if self.precious.includes(&path) {
                listing.files.insert(path.clone(), None);
            }
            listing.out_of_view.insert(path);
        }
        for folder in status.ignored_folders {
            self.search_ignored(&folder, &mut listing);
            listing.out_of_view.insert(folder);
        }
        // A file that is both hidden and staged has the later, fuller entry.
        for file in index.hidden.into_iter().chain(status.tracked) {
            listing.files.insert(file.path.clone(), Some(file));
        }
        Some(listing)
    }

    fn index_facts(&self, git: &Repository, entries: &mut Vec<Entry>) -> Option<IndexFacts> {
        let key = key_of(&git.top);
        let stamp = git.index_metadata().as_ref().map(Stamp::of);
        if let Some(known) = self.memory.get::<IndexFacts>(&key)
            && known.stamp == stamp
        {
            return Some(known);
        }
        let mut facts = IndexFacts {
            stamp,
            ..IndexFacts::default()
        };
        let mut last_folder = PathBuf::new();
        git.each_index_entry(|entry| {
            facts.size += 1;
            if let Some(folder) = entry.path.parent().filter(|folder| *folder != last_folder) {
                facts
                    .source_folders
                    .extend(output_names(folder, &git.top).map(key_of));
                last_folder = folder.to_owned();
            }
            if entry.blob.is_none() {
                facts.submodules.push(key_of(&entry.path));
            } else if entry.is_hidden
                && facts.hidden.len() < MAX_HIDDEN_FILES
                && self.workspace.metadata(&entry.path).is_some()
            {
                facts.hidden.push(TrackedFile {
                    path: entry.path,
                    committed: entry.blob.clone(),
                    indexed: entry.blob,
                    is_modified: true,
                });
            }
        })?;
        entries.push(Entry::put(key, &facts));
        Some(facts)
    }

    /// Searches level by level, so that one huge subfolder does not hide what lies beside it.
    fn search_ignored(&self, top: &Path, listing: &mut Listing) {
        let mut folders = std::collections::VecDeque::from([top.to_owned()]);
        let mut room = MAX_ENTRIES_PER_IGNORED_FOLDER;
        while room > 0
            && let Some(folder) = folders.pop_front()
        {
            if is_skipped(&folder) || !self.precious.may_lie_in(&folder) {
                continue;
            }
            if is_repository(&folder) {
                listing.nested.insert(folder);
                continue;
            }
            let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
            for entry in entries.take(room) {
                room -= 1;
                listing.size += 1;
                let path = entry.path();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push_back(path);
                } else if self.precious.includes(&path) {
                    listing.files.insert(path, None);
                }
            }
        }
    }

    /// Lists a project without git. `None` if it is too large to hold.
    pub fn folder(&self, top: &Path) -> Option<Listing> {
        let mut listing = Listing::default();
        let mut bytes = 0;
        let mut walk = WalkDir::new(top).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let path = entry.path();
            listing.size += 1;
            if !entry.file_type().is_dir() {
                if is_output_name(path) && !self.precious.includes(path) {
                    listing.out_of_view.insert(path.to_owned());
                } else {
                    bytes += entry.metadata().map_or(0, |metadata| metadata.len());
                    listing.files.insert(path.to_owned(), None);
                }
            } else if is_skipped(path) || is_output_name(path) || is_marked_as_cache(path) {
                self.search_ignored(path, &mut listing);
                listing.out_of_view.insert(path.to_owned());
                walk.skip_current_dir();
            } else if is_repository(path) {
                listing.nested.insert(path.to_owned());
                walk.skip_current_dir();
            }
            let is_too_many = listing.files.len() > MAX_FILES_WITHOUT_GIT
                || listing.size > 4 * MAX_FILES_WITHOUT_GIT;
            if is_too_many || bytes > MAX_BYTES_WITHOUT_GIT {
                return None;
            }
        }
        Some(listing)
    }
}

/// Some sandboxes make an empty `.git` folder, which is no repository.
pub fn is_repository(folder: &Path) -> bool {
    let dot_git = folder.join(".git");
    dot_git.is_file() || dot_git.join("HEAD").exists()
}

/// A link in a submodule's place could lead to any repository on the machine.
fn is_checked_out(submodule: &Path) -> bool {
    is_repository(submodule) && dunce::canonicalize(submodule).is_ok_and(|real| real == submodule)
}

fn is_skipped(folder: &Path) -> bool {
    SKIPPED_FOLDERS.contains(&paths::name(folder))
}

fn is_output_name(path: &Path) -> bool {
    let name = Path::new(paths::name(path));
    is_cache(name) || is_generated(name)
}

/// Those of `path` and the folders above it, up to `top`, that are named like build output or a cache.
fn output_names<'p>(path: &'p Path, top: &Path) -> impl Iterator<Item = &'p Path> {
    path.ancestors()
        .take_while(move |part| *part != top)
        .filter(|part| is_output_name(part) || is_skipped(part))
}

/// The build output or cache that an untracked file is, or lies in.
fn output_above<'p>(path: &'p Path, top: &Path, sources: &BTreeSet<String>) -> Option<&'p Path> {
    output_names(path, top)
        .filter(|part| !sources.contains(&key_of(part)))
        .last()
}
