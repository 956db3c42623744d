//! The real disk, with the changes that the command has planned so far laid over it.
//!
//! The overlay knows which paths exist and of what kind they are, but not what they hold. It also resolves
//! symbolic links, since a planned change can replace one, and gives each name the spelling that the disk has.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use super::machine::Disk;
use super::recent::Recent;
use crate::model::FileKind;
use crate::model::limits::Work;
use crate::util::{Platform, paths};

/// No path in real use has more components than this, and following one would take long.
pub(super) const MAX_DEPTH: usize = 256;
/// How many links are followed for one path, as in Linux.
const MAX_LINKS: u8 = 40;
/// How many planned paths are searched for another spelling of a name.
const MAX_COMPARED_PLANS: usize = 64;

/// What the command will have put at a path.
#[derive(Clone, Debug)]
pub enum Planned {
    /// A new file, or a new and empty folder.
    New(FileKind),
    Gone,
    /// What is now at this other path on the real disk.
    From(PathBuf),
}

/// The disk part of the way through a command.
pub struct Overlay<'a> {
    pub real: &'a dyn Disk,
    /// A program has run that may have made any file, so a missing one may exist by now.
    pub disturbed: bool,
    /// A plan covers everything below its path, unless a later one for a longer path says otherwise.
    ///
    /// The keys are resolved paths as text, which compares many times faster than a `PathBuf` does.
    planned: BTreeMap<OsString, Planned>,
    real_kinds: Recent<Option<FileKind>>,
    real_links: Recent<Option<PathBuf>>,
}

/// What to do if the last component of a path is a link.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LastLink {
    Follow,
    Keep,
}

impl<'a> Overlay<'a> {
    pub fn new(real: &'a dyn Disk) -> Overlay<'a> {
        Overlay {
            real,
            disturbed: !real.is_present(),
            planned: BTreeMap::new(),
            real_kinds: Recent::default(),
            real_links: Recent::default(),
        }
    }

    /// Records what will be at `path`, in place of all earlier plans at or below it.
    pub fn plan(&mut self, path: &Path, planned: Planned) {
        let outdated: Vec<PathBuf> = self.planned_below(path).map(Path::to_owned).collect();
        for path in outdated {
            self.planned.remove(path.as_os_str());
        }
        self.planned.insert(key_of(path).to_owned(), planned);
    }

    /// Records that `to` will hold what `from` holds at this point of the command.
    pub fn plan_copy(&mut self, from: &Path, to: &Path) {
        let origin = self
            .locate(from)
            .unwrap_or_else(|| Planned::From(from.to_owned()));
        self.plan(to, origin);
    }

    /// The paths below `dir` that have a plan.
    fn planned_below(&self, dir: &Path) -> impl Iterator<Item = &Path> {
        let with_separator = Path::new(key_of(dir)).join("").into_os_string();
        let keys = self
            .planned
            .range(with_separator.clone()..)
            .map(|(key, _)| key);
        keys.take_while(move |key| {
            key.as_encoded_bytes()
                .starts_with(with_separator.as_encoded_bytes())
        })
        .map(Path::new)
    }

    /// What the command has put at `path`. Returns `None` if the real disk still has the answer.
    pub fn locate(&self, path: &Path) -> Option<Planned> {
        if self.planned.is_empty() {
            return None;
        }
        // Only the path itself can end in a separator, and not the folders above it.
        let path = Path::new(key_of(path));
        let (nearest, planned) = path
            .ancestors()
            .find_map(|ancestor| Some((ancestor, self.planned.get(ancestor.as_os_str())?)))?;
        if let Planned::From(origin) = planned {
            return paths::rebase(path, nearest, origin).map(Planned::From);
        }
        if nearest.as_os_str() == path.as_os_str() {
            return Some(planned.clone());
        }
        // There is nothing below what is new or gone.
        Some(Planned::Gone)
    }

    /// What is at `path`. A link is not followed.
    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        match self.locate(path) {
            None => self.real_kind(path),
            Some(Planned::From(origin)) => self.real_kind(&origin),
            Some(Planned::New(kind)) => Some(kind),
            Some(Planned::Gone) => None,
        }
    }

    fn real_kind(&self, path: &Path) -> Option<FileKind> {
        self.real_kinds.get(path, || self.real.kind(path))
    }

    /// Whether `path` is a folder, or a link to one.
    pub fn is_dir(&self, path: &Path) -> bool {
        self.kind(&self.follow(path)) == Some(FileKind::Directory)
    }

    /// The names in `dir`, sorted. There are none once the call's budget for work is spent.
    pub fn list(&self, dir: &Path) -> Vec<String> {
        if !self.real.spend(Work::Folder) {
            return Vec::new();
        }
        let mut names = match self.locate(dir) {
            None => self.real.list(dir),
            Some(Planned::From(origin)) => self.real.list(&origin),
            Some(Planned::New(_) | Planned::Gone) => Vec::new(),
        };
        let mut visited = names.len();
        for path in self.planned_below(dir) {
            visited += 1;
            if path.parent() == Some(dir) {
                names.push(paths::name(path).to_owned());
            }
        }
        self.real.spend(Work::Entries(visited));
        if !self.planned.is_empty() {
            names.retain(|name| {
                !matches!(
                    self.planned.get(key_of(&dir.join(name))),
                    Some(Planned::Gone)
                )
            });
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// `path` as seen from `dir`, made absolute and with its links resolved.
    ///
    /// As for `rm link`, a link at the end is kept, unless a slash follows it.
    pub fn resolve(&self, dir: &Path, path: &Path) -> PathBuf {
        let path = &*self.parse(path, dir);
        let bytes = path.as_os_str().as_encoded_bytes();
        let last_link = if bytes.ends_with(b"/") || bytes.ends_with(b"/.") {
            LastLink::Follow
        } else {
            LastLink::Keep
        };
        let mut links_left = MAX_LINKS;
        // The way to `dir` is resolved already.
        let path = path.strip_prefix(dir).unwrap_or(path);
        self.walk(dir.to_owned(), path, last_link, &mut links_left)
    }

    /// The path that `written` spells on this system, for a command that runs in `dir`.
    fn parse<'p>(&self, written: &'p Path, dir: &Path) -> Cow<'p, Path> {
        let platform = self.real.platform();
        // Git Bash shows the user's folder for temporary files as `/tmp`.
        if platform == Platform::Windows
            && let Some(inside) = written.to_str().and_then(|text| text.strip_prefix("/tmp"))
            && (inside.is_empty() || inside.starts_with('/'))
            && let Some(temp_dir) = self.real.temp_dir()
        {
            let full = format!("{}{inside}", temp_dir.display());
            return Cow::Owned(platform.parse(Path::new(&full), dir).into_owned());
        }
        platform.parse(written, dir)
    }

    /// Like [`Self::resolve`], but returns `None` for a path that is deeper than any in real use.
    pub fn resolve_within_bounds(&self, dir: &Path, path: &Path) -> Option<PathBuf> {
        if is_too_deep(path) {
            return None;
        }
        let resolved = self.resolve(dir, path);
        if is_too_deep(&resolved) {
            return None;
        }
        Some(resolved)
    }

    /// Follows a link at the end of a path that is otherwise resolved.
    pub fn follow(&self, path: &Path) -> PathBuf {
        let (Some(dir), Some(name)) = (path.parent(), path.file_name()) else {
            return path.to_owned();
        };
        let mut links_left = MAX_LINKS;
        self.walk(
            dir.to_owned(),
            Path::new(name),
            LastLink::Follow,
            &mut links_left,
        )
    }

    /// Goes from the folder `at` along `path`, a component at a time, and returns where that leads.
    fn walk(
        &self,
        mut at: PathBuf,
        path: &Path,
        last_link: LastLink,
        links_left: &mut u8,
    ) -> PathBuf {
        let mut components = path.components().peekable();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => {
                    at.pop();
                }
                Component::RootDir | Component::Prefix(_) => at.push(component),
                Component::Normal(name) => {
                    at.push(name);
                    if let Some(stored) = self.stored_name(&at) {
                        at.set_file_name(stored);
                    }
                    let follows = last_link == LastLink::Follow || components.peek().is_some();
                    if follows
                        && *links_left > 0
                        && let Some(target) = self.link_target(&at)
                    {
                        *links_left -= 1;
                        at.pop();
                        at = self.walk(at, &target, LastLink::Follow, links_left);
                    }
                }
            }
        }
        at
    }

    /// How the last name of `path` is spelled by now, if that differs from how it is written.
    fn stored_name(&self, path: &Path) -> Option<String> {
        let on_disk = match self.locate(path) {
            None => self.real.stored_name(path),
            Some(_) if self.planned.contains_key(key_of(path)) => return None,
            Some(Planned::From(origin)) => self.real.stored_name(&origin),
            Some(Planned::New(_) | Planned::Gone) => None,
        };
        on_disk.or_else(|| self.planned_name(path))
    }

    /// The name of what the command has put at `path` under another spelling, as in `mv a Old; rm -r old`.
    fn planned_name(&self, path: &Path) -> Option<String> {
        if self.planned.is_empty() || !self.real.ignores_case(path) {
            return None;
        }
        let mut beside = self.planned_below(path.parent()?).take(MAX_COMPARED_PLANS);
        let planned = beside.find(|planned| paths::equal_but_for_case(planned, path))?;
        Some(paths::name(planned).to_owned())
    }

    /// Where `path` points, if it is a link on the real disk that the command has left alone.
    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        // Links in these folders would lead to our own descriptors, not to the command's.
        let is_per_process = path.starts_with("/dev") || path.starts_with("/proc");
        if !self.real.is_present() || is_per_process || self.locate(path).is_some() {
            return None;
        }
        self.real_links.get(path, || self.real.link_target(path))
    }
}

/// The text of a resolved path, without any separator at its end.
fn key_of(path: &Path) -> &OsStr {
    path.components().as_path().as_os_str()
}

fn is_too_deep(path: &Path) -> bool {
    path.as_os_str().len() > MAX_DEPTH && path.components().nth(MAX_DEPTH).is_some()
}
