//! The [`Workspace`]: where a path lies, how it is shown, and what is at it.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use super::content::Content;
use super::project::Project;
use super::query_cache::QueryCache;
use super::roots::{Base, Roots};
use super::{files, user};
use crate::model::{Capabilities, FileKind};
use crate::policy::Policy;
use crate::util::{Platform, text};

const MAX_SHOWN_CHARS: usize = 120;

/// A machine, as seen from one project.
///
/// When a transcript is replayed, the machine on which it was recorded may be *absent*. Paths are
/// then only text: no file is known to exist, and our own disk is not looked at.
pub struct Workspace {
    pub project: Project,
    home: Option<PathBuf>,
    platform: Platform,
    /// What `TMPDIR` names, or on Windows `TEMP`.
    pub(super) temp_dir: Option<PathBuf>,
    present: bool,
    roots: Roots,
    pub(super) project_ignores_case: OnceCell<bool>,
    pub(super) queries: QueryCache,
}

/// The part of the machine in which a path lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// The project, one of its linked work trees, or another folder that counts as part of it.
    Project,
    Temporary,
    Outside,
}

impl Workspace {
    /// This machine, around the project that holds `start`.
    pub fn at(start: &Path) -> Workspace {
        Workspace {
            project: Project::find(start),
            home: user::home().map(resolve_links),
            platform: Platform::HOST,
            temp_dir: user::temp_dir().map(resolve_links),
            present: true,
            roots: Roots::default(),
            project_ignores_case: OnceCell::new(),
            queries: QueryCache::default(),
        }
    }

    /// A machine that is no longer there, on which the project was at `root`.
    pub fn absent(platform: Platform, root: &Path, home: Option<PathBuf>) -> Workspace {
        Workspace {
            project: Project::without_disk(root),
            platform,
            temp_dir: home.as_ref().and_then(|home| platform.usual_temp_dir(home)),
            home,
            present: false,
            roots: Roots::default(),
            project_ignores_case: OnceCell::new(),
            queries: QueryCache::default(),
        }
    }

    /// The user's home directory, if it is known.
    pub fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }

    /// The machine's operating system.
    pub fn platform(&self) -> Platform {
        self.platform
    }

    /// Whether the machine is the one that we run on, so that its disk can be looked at.
    pub fn is_present(&self) -> bool {
        self.present
    }

    /// Where `path` lies. A project or a home directory inside `/tmp` is not temporary.
    pub fn zone(&self, path: &Path) -> Zone {
        if self.project.relative(path).is_some() {
            return Zone::Project;
        }
        let mut outside_home = path.ancestors().take_while(|dir| Some(*dir) != self.home());
        if outside_home.any(|dir| self.is_temp_dir(dir)) {
            return Zone::Temporary;
        }
        if self.roots.contain(path, self.base()) {
            return Zone::Project;
        }
        Zone::Outside
    }

    /// Makes the policy's `files.roots` count as the project. Only the first call has any effect.
    pub fn adopt_roots(&self, policy: &Policy) {
        self.roots.adopt_policy(policy, self.base());
    }

    /// Makes the folders count that this host's settings add.
    pub fn adopt_folders_of(&self, host: &'static Capabilities) {
        if self.present {
            self.roots.adopt_host(host);
        }
    }

    /// Whether the folder that a policy names may count as the project.
    pub fn is_fit_root(&self, written: &str) -> bool {
        self.base().locate(written).is_some()
    }

    fn base(&self) -> Base<'_> {
        Base {
            project: &self.project,
            home: self.home(),
            platform: self.platform,
        }
    }

    fn is_temp_dir(&self, dir: &Path) -> bool {
        Some(dir) == self.temp_dir.as_deref() || self.platform.is_temp_dir(dir)
    }

    /// Where a command should put a temporary file.
    pub fn folder_for_temporary_files(&self) -> &Path {
        self.temp_dir.as_deref().unwrap_or(Path::new("/tmp"))
    }

    /// `path` as messages give it: relative to the project, else to `~`, else in full.
    pub fn show(&self, path: &Path) -> String {
        let short = self.shorten(path);
        // Within the project a path reads as git gives it, which every shell but cmd takes.
        let shown = if short.is_absolute() {
            self.platform.show(&short)
        } else {
            self.platform.with_slashes(&short)
        };
        text::excerpt(&shown, MAX_SHOWN_CHARS)
    }

    fn shorten(&self, path: &Path) -> PathBuf {
        if let Ok(inside) = path.strip_prefix(&self.project.root) {
            if inside.as_os_str().is_empty() {
                return PathBuf::from(".");
            }
            return inside.to_owned();
        }
        if let Some(home) = self.home()
            && let Ok(inside) = path.strip_prefix(home)
        {
            return Path::new("~").join(inside);
        }
        path.to_owned()
    }

    /// If `path` itself is a link that leads somewhere, that place. Otherwise `path`.
    pub fn real(&self, path: &Path) -> PathBuf {
        if self.kind(path) != Some(FileKind::Link) {
            return path.to_owned();
        }
        self.canonical(path)
    }

    /// `path` with every link in it resolved, or as it is if it does not exist.
    pub fn canonical(&self, path: &Path) -> PathBuf {
        if self.present
            && let Ok(resolved) = dunce::canonicalize(path)
        {
            return resolved;
        }
        path.to_owned()
    }

    /// The metadata of what is at `path`. A link is not followed.
    pub fn metadata(&self, path: &Path) -> Option<fs::Metadata> {
        if !self.present {
            return None;
        }
        fs::symlink_metadata(path).ok()
    }

    /// What is at `path`, or `None` if nothing is. A link is not followed.
    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(files::kind_of(self.metadata(path)?.file_type()))
    }

    /// What the file holds, or `None` if it is not a regular file that can be read.
    pub fn content(&self, path: &Path) -> Option<Content> {
        if !self.present {
            return None;
        }
        Content::read(path)
    }

    /// The files and folders directly in `dir`. There are none if it cannot be read.
    pub fn entries(&self, dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = if self.present {
            Some(files::entries(dir))
        } else {
            None
        };
        entries.into_iter().flatten()
    }

    /// Whether a pattern, a walk or a search has been cut short during this event.
    pub fn is_budget_spent(&self) -> bool {
        self.queries.budget.is_spent()
    }

    /// Notes something that could not be found out, of which the user will be told.
    pub fn report_problem(&self, problem: String) {
        self.queries.report(problem);
    }

    /// Ends the questions about one event. Returns what could not be found out, for the user.
    pub fn finish_queries(&self) -> Vec<String> {
        self.queries.close()
    }
}

fn resolve_links(path: PathBuf) -> PathBuf {
    dunce::canonicalize(&path).unwrap_or(path)
}
