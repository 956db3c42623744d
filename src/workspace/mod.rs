//! Facts from the disk and from git, fetched only when someone asks.

mod budget;
mod content;
mod disposable;
mod documents;
pub mod files;
pub mod format;
mod git;
pub mod keep;
mod loss;
pub mod pdf;
mod process;
mod project;
mod query_cache;
mod refs;
mod scan;
mod search;
pub mod trust;
pub mod user;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

pub use content::Content;
pub use disposable::{is_cache, is_generated};
pub use git::{Commits, ExcludeFile, Repository, covers};
pub use keep::Keep;
pub use loss::{Kept, Loss, Losses, VcsStatus};
pub use project::Project;

use self::query_cache::QueryCache;
use crate::model::limits::Work;
use crate::model::{FileKind, Target, limits};
use crate::shell::Disk;
use crate::util::{paths, text};

pub struct Workspace {
    pub project: Project,
    home: Option<PathBuf>,
    temp_dir: Option<PathBuf>,
    present: bool,
    queries: QueryCache,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// The project or one of its linked work trees.
    Project,
    Temporary,
    Outside,
}

impl Workspace {
    /// This machine, around the project that holds `start`.
    pub fn at(start: &Path) -> Workspace {
        let variable = |name| {
            std::env::var_os(name)
                .map(PathBuf::from)
                .filter(|path| path.is_absolute())
        };
        let real = |path: PathBuf| fs::canonicalize(&path).unwrap_or(path);
        let home = user::home().map(real);
        Workspace {
            project: Project::find(start),
            home,
            temp_dir: variable("TMPDIR").map(real),
            present: true,
            queries: QueryCache::default(),
        }
    }

    /// A machine that is no longer there: paths are only text, and no file is known to exist.
    pub fn absent(root: &Path, home: Option<PathBuf>) -> Workspace {
        Workspace {
            project: Project::without_disk(root),
            home,
            temp_dir: None,
            present: false,
            queries: QueryCache::default(),
        }
    }

    pub fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }

    pub fn is_present(&self) -> bool {
        self.present
    }

    /// The innermost of the project, the home and the temporary directories decides.
    pub fn zone(&self, path: &Path) -> Zone {
        const TEMPORARY: &str =
            "/tmp /var/tmp /dev/shm /private/tmp /private/var/tmp /private/var/folders";
        if self.project.relative(path).is_some() {
            return Zone::Project;
        }
        let zone = |dir: &Path| match dir {
            _ if Some(dir) == self.home() => Some(Zone::Outside),
            _ if Some(dir) == self.temp_dir.as_deref() || text::among(dir.to_str()?, TEMPORARY) => {
                Some(Zone::Temporary)
            }
            _ => None,
        };
        path.ancestors().find_map(zone).unwrap_or(Zone::Outside)
    }

    /// A path as messages give it: relative to the project, else to `~`.
    pub fn show(&self, path: &Path) -> String {
        let shown = match (
            path.strip_prefix(&self.project.root),
            self.home().map(|home| path.strip_prefix(home)),
        ) {
            (Ok(inside), _) if inside.as_os_str().is_empty() => PathBuf::from("."),
            (Ok(inside), _) => inside.to_owned(),
            (_, Some(Ok(inside))) => Path::new("~").join(inside),
            _ => path.to_owned(),
        };
        text::excerpt(&shown.to_string_lossy(), 120)
    }

    /// Follows a last link, where it leads somewhere.
    pub fn real(&self, path: &Path) -> PathBuf {
        let followed =
            (self.kind(path) == Some(FileKind::Link)).then(|| fs::canonicalize(path).ok());
        followed.flatten().unwrap_or_else(|| path.to_owned())
    }

    /// Without following a link.
    pub fn metadata(&self, path: &Path) -> Option<fs::Metadata> {
        self.present.then(|| fs::symlink_metadata(path).ok())?
    }

    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(files::kind_of(self.metadata(path)?.file_type()))
    }

    /// `None` for anything but a regular file.
    pub fn content(&self, path: &Path) -> Option<Content> {
        self.present.then(|| Content::read(path))?
    }

    pub fn entries(&self, dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = self.present.then(|| fs::read_dir(dir).ok()).flatten();
        entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
    }

    /// Whether a walk may visit one more entry: never where the disk is not ours.
    fn may_visit(&self) -> bool {
        self.present && self.queries.budget.spend(Work::Entries(1))
    }

    /// Whether a pattern, a walk or a search has been cut short during this event.
    pub fn is_budget_spent(&self) -> bool {
        self.queries.budget.is_spent()
    }

    /// Files down to `depth` levels below `dir`, in the folders whose names `enters` accepts.
    pub fn files_below(
        &self,
        dir: &Path,
        depth: usize,
        enters: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = PathBuf> {
        let walk = walkdir::WalkDir::new(dir).max_depth(depth).into_iter();
        let entered = walk.filter_entry(move |it| {
            it.depth() == 0 || !it.file_type().is_dir() || enters(paths::name(it.path()))
        });
        entered
            .take_while(|_| self.may_visit())
            .flatten()
            .filter(|entry| !entry.file_type().is_dir())
            .map(walkdir::DirEntry::into_path)
    }

    /// The files that a target stands for, searches carried out as far as the call's budget goes.
    pub fn members(&self, target: &Target) -> Vec<PathBuf> {
        if !target.is_on_demand() {
            return target.paths().to_vec();
        }
        let budget = &self.queries.budget;
        if budget.files_left() == 0 {
            return Vec::new();
        }
        let mut members = self.look_up(target);
        members.truncate(budget.files_left());
        budget.spend(Work::Files(members.len()));
        members
    }

    fn look_up(&self, target: &Target) -> Vec<PathBuf> {
        match target {
            Target::Found(find) if self.present => self
                .queries
                .found_by(find, || search::run(find, &self.queries.budget)),
            Target::GitListed { dir, args } => self
                .repository(dir)
                .map(|git| git.listed(dir, args))
                .unwrap_or_default(),
            Target::Listed { list, dir } => {
                let Ok((bytes, _)) = files::read_start(list, limits::LIST_BYTES) else {
                    return Vec::new();
                };
                let text = text::decode(&bytes);
                // Some commands take a line for a name, and others a word.
                let names: BTreeSet<&str> = text
                    .lines()
                    .map(str::trim)
                    .chain(text.split_whitespace())
                    .collect();
                names
                    .iter()
                    .filter(|name| !name.is_empty())
                    .map(|name| paths::normalize(&dir.join(name)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// The repository whose work tree holds `path`.
    pub fn repository(&self, path: &Path) -> Option<Repository<'_>> {
        let top = self.present.then(|| refs::work_tree(path))??;
        Some(Repository::new(top.to_owned(), self))
    }

    /// Ends the questions about one event. Returns what could not be found out, for the user.
    pub fn finish_queries(&self) -> Vec<String> {
        self.queries.close()
    }
}

impl Disk for Workspace {
    fn home(&self) -> Option<&Path> {
        self.home()
    }

    fn temp_dir(&self) -> Option<&Path> {
        self.temp_dir.as_deref()
    }

    fn is_present(&self) -> bool {
        self.present
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.kind(path)
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        // The way to the project is already known to hold no link.
        (self.present && !self.project.root.starts_with(path)).then(|| fs::read_link(path).ok())?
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

    fn is_temporary(&self, path: &Path) -> bool {
        self.zone(path) == Zone::Temporary
    }

    fn spend(&self, work: Work) -> bool {
        self.queries.budget.spend(work)
    }

    fn other_branches(&self, dir: &Path) -> Vec<String> {
        self.repository(dir)
            .map(|git| refs::other_branches(&git.top))
            .unwrap_or_default()
    }

    fn members(&self, target: &Target) -> Vec<PathBuf> {
        self.members(target)
    }

    fn work_tree(&self, dir: &Path) -> Option<PathBuf> {
        Some(self.repository(dir)?.top)
    }

    fn remote_url(&self, dir: &Path, remote: &str) -> Option<String> {
        refs::remote_url(&self.repository(dir)?.top, remote)
    }
}
