//! The disk as a command would meet it, after the earlier steps on its line.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::model::{FileKind, Target, limits::Work};
use crate::util::paths;

/// A read-only view of the machine. Paths are absolute.
pub trait Disk {
    fn home(&self) -> Option<&Path>;
    /// `TMPDIR`, if it is set.
    fn temp_dir(&self) -> Option<&Path>;
    /// False in a replay of another machine, where nothing is known to exist or not.
    fn is_present(&self) -> bool;
    /// What is there, without following a link.
    fn kind(&self, path: &Path) -> Option<FileKind>;
    fn link_target(&self, path: &Path) -> Option<PathBuf>;
    fn list(&self, dir: &Path) -> Vec<String>;
    /// Of a regular file.
    fn size(&self, path: &Path) -> Option<u64>;
    fn is_temporary(&self, path: &Path) -> bool;
    /// Draws on the call's budget. False if the work is to be left undone.
    fn spend(&self, work: Work) -> bool;
    /// Carries out a search.
    fn members(&self, target: &Target) -> Vec<PathBuf>;
    /// The top of the git work tree that holds `dir`.
    fn work_tree(&self, dir: &Path) -> Option<PathBuf>;
    fn remote_url(&self, dir: &Path, remote: &str) -> Option<String>;
    /// The local branches but the current one.
    fn other_branches(&self, dir: &Path) -> Vec<String>;
}

#[derive(Clone, Debug)]
pub enum Planned {
    New(FileKind),
    Gone,
    /// It holds what this path holds now.
    From(PathBuf),
}

const MAX_DEPTH: usize = 256;

pub struct Overlay<'a> {
    pub real: &'a dyn Disk,
    planned: BTreeMap<PathBuf, Planned>,
    /// A program that may have made any file has run.
    pub disturbed: bool,
}

impl<'a> Overlay<'a> {
    pub fn new(real: &'a dyn Disk) -> Overlay<'a> {
        Overlay {
            real,
            planned: BTreeMap::new(),
            disturbed: !real.is_present(),
        }
    }

    pub fn plan(&mut self, path: &Path, planned: Planned) {
        let below: Vec<PathBuf> = self.planned_below(path).cloned().collect();
        for stale in below {
            self.planned.remove(&stale);
        }
        self.planned.insert(path.to_owned(), planned);
    }

    pub fn plan_copy(&mut self, from: &Path, to: &Path) {
        let origin = self
            .locate(from)
            .unwrap_or_else(|| Planned::From(from.to_owned()));
        self.plan(to, origin);
    }

    fn planned_below(&self, dir: &Path) -> impl Iterator<Item = &PathBuf> {
        let paths = self.planned.range(dir.to_owned()..).map(|(path, _)| path);
        paths.take_while(move |path| path.starts_with(dir))
    }

    /// What the line has put at `path`, if it has touched it.
    pub fn locate(&self, path: &Path) -> Option<Planned> {
        let (top, planned) = path
            .ancestors()
            .take_while(|_| !self.planned.is_empty())
            .find_map(|top| self.planned.get_key_value(top))?;
        match planned {
            Planned::From(origin) => paths::rebase(path, top, origin).map(Planned::From),
            _ if top == path => Some(planned.clone()),
            _ => Some(Planned::Gone),
        }
    }

    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        match self.locate(path) {
            None => self.real.kind(path),
            Some(Planned::From(origin)) => self.real.kind(&origin),
            Some(Planned::New(kind)) => Some(kind),
            Some(Planned::Gone) => None,
        }
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.kind(&self.follow(path)) == Some(FileKind::Directory)
    }

    pub fn list(&mut self, dir: &Path) -> Vec<String> {
        if !self.real.spend(Work::Entries(1)) {
            return Vec::new();
        }
        let mut names = match self.locate(dir) {
            None => self.real.list(dir),
            Some(Planned::From(origin)) => self.real.list(&origin),
            Some(_) => Vec::new(),
        };
        let mut visited = names.len();
        for child in self
            .planned_below(dir)
            .inspect(|_| visited += 1)
            .filter(|path| path.parent() == Some(dir))
        {
            names.push(paths::name(child).to_owned());
        }
        self.real.spend(Work::Entries(visited));
        names.retain(|name| {
            self.planned.is_empty()
                || !matches!(self.planned.get(&dir.join(name)), Some(Planned::Gone))
        });
        names.sort_unstable();
        names.dedup();
        names
    }

    /// `path` as seen from `dir`, with every link resolved but a last one that no slash follows.
    pub fn resolve(&self, dir: &Path, path: &Path) -> PathBuf {
        let bytes = path.as_os_str().as_encoded_bytes();
        let through_last = bytes.ends_with(b"/") || bytes.ends_with(b"/.");
        self.walk(dir.to_owned(), path, through_last, &mut 40)
    }

    /// `None` for a path deeper than any in real use, which would take long to follow.
    pub fn resolve_within_bounds(&self, dir: &Path, path: &Path) -> Option<PathBuf> {
        let is_plausible = |path: &Path| path.components().nth(MAX_DEPTH).is_none();
        is_plausible(path)
            .then(|| self.resolve(dir, path))
            .filter(|path| is_plausible(path))
    }

    /// Resolves the last link of a path that is otherwise resolved.
    pub fn follow(&self, path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(dir), Some(name)) => self.walk(dir.to_owned(), Path::new(name), true, &mut 40),
            _ => path.to_owned(),
        }
    }

    fn walk(&self, mut at: PathBuf, path: &Path, through_last: bool, hops: &mut u8) -> PathBuf {
        let mut parts = path.components().peekable();
        while let Some(part) = parts.next() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(at.pop()),
                Component::RootDir | Component::Prefix(_) => at.push(part),
                Component::Normal(name) => {
                    at.push(name);
                    // Links under /dev and /proc would lead to our own descriptors.
                    let followed = (through_last || parts.peek().is_some())
                        && *hops > 0
                        && self.real.is_present()
                        && !(at.starts_with("/dev") || at.starts_with("/proc"))
                        && self.locate(&at).is_none();
                    if let Some(target) = followed.then(|| self.real.link_target(&at)).flatten() {
                        *hops -= 1;
                        at.pop();
                        at = self.walk(at, &target, true, hops);
                    }
                }
            }
        }
        at
    }

    /// What a shell pattern matches: each as the shell would spell it, and resolved.
    pub fn glob(&mut self, dir: &Path, pattern: &str) -> Vec<(String, PathBuf)> {
        let mut spelled = vec![String::new()];
        for (depth, part) in pattern.split_inclusive('/').enumerate() {
            // Each component of each path so far costs a look at the disk.
            if depth > MAX_DEPTH || !self.real.spend(Work::Entries(spelled.len() * depth)) {
                return Vec::new();
            }
            let (name, slash) = part
                .strip_suffix('/')
                .map_or((part, ""), |name| (name, "/"));
            if !has_wildcard(name) {
                spelled
                    .iter_mut()
                    .for_each(|path| path.push_str(&unescape(part)));
                continue;
            }
            for parent in std::mem::take(&mut spelled) {
                let listed = self.list(&self.follow(&self.resolve(dir, Path::new(&parent))));
                let fits = |entry: &&String| {
                    (name.starts_with('.') || !entry.starts_with('.')) && fits_name(name, entry)
                };
                spelled.extend(
                    listed
                        .iter()
                        .filter(fits)
                        .map(|entry| format!("{parent}{entry}{slash}")),
                );
            }
        }
        self.real.spend(Work::Files(spelled.len()));
        let was_listed = has_wildcard(pattern.rsplit('/').next().unwrap_or_default());
        let mut last_parent = (String::new(), dir.to_owned());
        let resolved = spelled.into_iter().filter_map(|text| {
            let path = if was_listed {
                let (parent, name) = text.split_at(text.rfind('/').map_or(0, |at| at + 1));
                if last_parent.0 != parent {
                    last_parent = (parent.to_owned(), self.resolve(dir, Path::new(parent)));
                }
                last_parent.1.join(name)
            } else {
                let path = self.resolve(dir, Path::new(&text));
                self.kind(&path)
                    .filter(|&kind| kind == FileKind::Directory || !text.ends_with('/'))?;
                path
            };
            Some((text, path))
        });
        resolved.collect()
    }
}

/// Of the extended patterns, only a whole `!(a|b)` is known.
fn fits_name(pattern: &str, name: &str) -> bool {
    match pattern
        .strip_prefix("!(")
        .and_then(|rest| rest.strip_suffix(')'))
    {
        Some(spared) => !spared
            .split('|')
            .any(|choice| paths::wildcard(choice, name)),
        None => paths::wildcard(pattern, name),
    }
}

pub fn has_wildcard(pattern: &str) -> bool {
    let mut chars = pattern.chars();
    let mut in_class = false;
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '*' | '?' => return true,
            '!' if chars.as_str().starts_with('(') => return true,
            '[' => in_class = true,
            ']' if in_class => return true,
            _ => {}
        }
    }
    false
}

/// A pattern that matches only `text`.
pub fn escape(text: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for c in text.chars() {
        if "\\*?[]".contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}

fn unescape(pattern: &str) -> String {
    let mut chars = pattern.chars();
    std::iter::from_fn(|| {
        chars
            .next()
            .and_then(|c| if c == '\\' { chars.next() } else { Some(c) })
    })
    .collect()
}
