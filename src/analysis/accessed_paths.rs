//! The files that a call reads or changes, held against a policy's globs.
//!
//! [`AccessedPaths`] reduces a call's effects to a list of paths. A folder stays one entry, and is
//! walked only if a glob reaches into it, so that `rm -rf node_modules` costs no more than `rm a`.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use crate::model::{
    Effect, EffectKind, Effects, FileKind, Git, Role, Run, Search, Target, Write, WriteKind,
};
use crate::policy::{PathGlobs, Place};
use crate::shell;
use crate::util::paths;
use crate::workspace::{Link, Workspace, Zone};

/// What one call reads, or what it changes.
pub struct AccessedPaths<'a> {
    workspace: &'a Workspace,
    known: Vec<Access<'a>>,
    undetermined: Option<&'a str>,
}

struct Access<'a> {
    path: PathBuf,
    extent: Extent<'a>,
}

/// How much an access takes in, besides its path.
enum Extent<'a> {
    /// The path is a file.
    File,
    /// The path is a folder, and nothing in it is touched: `mkdir`, `rmdir`.
    FolderOnly,
    /// All that is in this folder, which is the path itself or is about to be put there.
    ContentsOf(PathBuf),
    /// The files below the path from which this search would show something.
    Hits(&'a Search),
}

/// Gathering the paths.
impl<'a> AccessedPaths<'a> {
    /// What the effects read. Copying a file reads it too.
    pub fn by_reading(effects: &'a Effects, workspace: &'a Workspace) -> Self {
        AccessedPaths::read_by(effects.list.iter(), workspace)
    }

    /// What some of a call's effects read.
    pub fn read_by(some: impl Iterator<Item = &'a Effect>, workspace: &'a Workspace) -> Self {
        let mut accessed = AccessedPaths::new(workspace);
        for effect in some {
            match &effect.kind {
                EffectKind::Read(read) => {
                    for path in accessed.resolve(&read.target) {
                        accessed.add_read(&path, read.search.as_ref());
                    }
                }
                EffectKind::Copy { from, .. } => accessed.add_read(from, None),
                _ => {}
            }
        }
        accessed
    }

    /// What the effects change. Deleting, moving and changing permissions count too.
    pub fn by_writing(effects: &'a Effects, workspace: &'a Workspace) -> Self {
        AccessedPaths::written_by(effects.list.iter(), effects, workspace)
    }

    /// What some of a call's `effects` change.
    pub fn written_by(
        some: impl Iterator<Item = &'a Effect>,
        effects: &Effects,
        workspace: &'a Workspace,
    ) -> Self {
        let mut accessed = AccessedPaths::new(workspace);
        for effect in some {
            accessed.add_change(effects, effect);
        }
        accessed
    }

    fn new(workspace: &'a Workspace) -> Self {
        AccessedPaths {
            workspace,
            known: Vec::new(),
            undetermined: None,
        }
    }

    fn add_read(&mut self, path: &Path, search: Option<&'a Search>) {
        let path = self.workspace.real(path);
        match search {
            // Without a disk, whatever is searched may be a folder.
            Some(search) if self.is_folder(&path) || !self.workspace.is_present() => {
                self.add(path, Extent::Hits(search));
            }
            _ => self.add_with_contents(path),
        }
    }

    fn add_change(&mut self, effects: &Effects, effect: &'a Effect) {
        match &effect.kind {
            EffectKind::Run(run) => self.add_reformatted(run),
            EffectKind::Write(write) => {
                let writer = effect.by.and_then(|index| effects.run_at(index));
                self.add_write(write, writer);
            }
            EffectKind::Delete { target, recursive }
            | EffectKind::Permissions { target, recursive } => {
                for path in self.resolve(target) {
                    if !recursive {
                        self.add_without_contents(path);
                    } else if self.workspace.is_present() {
                        self.add_with_contents(path);
                    } else {
                        self.add(path.clone(), Extent::ContentsOf(path));
                    }
                }
            }
            EffectKind::Move { from, to } => {
                self.add_arriving_folder(from, to);
                self.add_with_contents(from.clone());
            }
            EffectKind::Copy { from, to } => self.add_arriving_folder(from, to),
            EffectKind::Git(git) => self.add_changed_by_git(git),
            _ => {}
        }
    }

    fn add_write(&mut self, write: &'a Write, writer: Option<&Run>) {
        let makes_folder = write.kind == WriteKind::MakeDirectory;
        for path in self.resolve(&write.target) {
            if !self.is_folder(&path) {
                let extent = if makes_folder {
                    Extent::FolderOnly
                } else {
                    Extent::File
                };
                self.add(path, extent);
            } else if writer.is_some_and(|run| run.has_role(Role::Unpacks)) {
                // An archive may hold any name, so the policy must allow a file of any name there.
                self.add(path.join("*"), Extent::File);
            } else if !makes_folder {
                self.add(path, Extent::FolderOnly);
            }
        }
    }

    /// The files that a formatter is given by name.
    fn add_reformatted(&mut self, run: &Run) {
        let Some(dir) = &run.dir else {
            return;
        };
        for name in shell::files_given_to_formatter(run) {
            let path = self.workspace.real(&paths::normalize(&dir.join(name)));
            if self.workspace.kind(&path) == Some(FileKind::File) {
                self.add(path, Extent::File);
            }
        }
    }

    /// A move or a copy has been noted as a write of the file `to`. If it brings a folder, the files
    /// in that folder are what counts.
    fn add_arriving_folder(&mut self, from: &Path, to: &Path) {
        if !self.is_folder(from) {
            return;
        }
        if let Some(write) = self.known.iter_mut().rfind(|access| access.path == to) {
            write.extent = Extent::FolderOnly;
        }
        self.add(to.to_owned(), Extent::ContentsOf(from.to_owned()));
    }

    fn add_changed_by_git(&mut self, git: &Git) {
        let Some(repository) = self.workspace.repository(&git.dir) else {
            return;
        };
        for path in repository.files_changed_by(git) {
            self.add_with_contents(path);
        }
    }

    fn add_with_contents(&mut self, path: PathBuf) {
        if self.is_folder(&path) {
            self.add(path.clone(), Extent::ContentsOf(path));
        } else {
            self.add(path, Extent::File);
        }
    }

    fn add_without_contents(&mut self, path: PathBuf) {
        if self.is_folder(&path) {
            self.add(path, Extent::FolderOnly);
        } else {
            self.add(path, Extent::File);
        }
    }

    fn add(&mut self, path: PathBuf, extent: Extent<'a>) {
        self.known.push(Access { path, extent });
    }

    /// The paths that `target` stands for. The first target that cannot be determined is noted.
    fn resolve(&mut self, target: &'a Target) -> Vec<PathBuf> {
        let Target::Unknown { written, like, .. } = target else {
            return self.workspace.members(target);
        };
        if let Some(stand_in) = like {
            return vec![stand_in.clone()];
        }
        self.undetermined.get_or_insert(written);
        Vec::new()
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.workspace.kind(path) == Some(FileKind::Directory)
    }
}

/// Asking about the paths.
impl<'a> AccessedPaths<'a> {
    /// The first path that cannot be determined, as it was written.
    pub fn undetermined(&self) -> Option<&'a str> {
        self.undetermined
    }

    /// Whether the call names `path`, rather than a folder that holds it.
    pub fn names(&self, path: &Path) -> bool {
        self.known.iter().any(|access| access.path == path)
    }

    /// The first file that a deny-list covers, under its real name or through a link that it names.
    pub fn first_covered_by(&self, globs: &PathGlobs) -> Option<PathBuf> {
        self.first_covered_unless(globs, |_| false)
    }

    /// The same, for a list with exceptions.
    pub fn first_covered_unless(
        &self,
        globs: &PathGlobs,
        is_exempt: impl Fn(&Path) -> bool,
    ) -> Option<PathBuf> {
        let denied = DenyList {
            globs,
            workspace: self.workspace,
            links: OnceCell::new(),
        };
        self.known.iter().find_map(|access| {
            if denied.covers(&access.path) && !is_exempt(&access.path) {
                return Some(access.path.clone());
            }
            self.first_below(
                access,
                |dir| denied.reaches_into(dir),
                |file| denied.covers(file) && !is_exempt(file),
            )
        })
    }

    /// The first file that an allow-list does not cover, and that is neither temporary nor exempt.
    pub fn first_outside(
        &self,
        globs: &PathGlobs,
        is_exempt: impl Fn(&Path) -> bool,
    ) -> Option<PathBuf> {
        let is_outside = |path: &Path| !self.is_allowed(globs, path) && !is_exempt(path);
        for access in &self.known {
            if !is_outside(&access.path) {
                continue;
            }
            // A folder that is not allowed itself may still hold nothing but allowed files.
            let is_file = matches!(access.extent, Extent::File);
            if is_file || !globs.reaches_into(&self.workspace.place(&access.path)) {
                return Some(access.path.clone());
            }
            if let Some(file) = self.first_below(access, is_outside, is_outside) {
                return Some(file);
            }
        }
        None
    }

    fn is_allowed(&self, globs: &PathGlobs, path: &Path) -> bool {
        globs.matches(&self.workspace.place(path)) || self.workspace.zone(path) == Zone::Temporary
    }

    /// The first wanted file that an access to a folder takes in.
    fn first_below(
        &self,
        access: &Access,
        should_enter: impl Fn(&Path) -> bool,
        is_wanted: impl Fn(&Path) -> bool,
    ) -> Option<PathBuf> {
        let folder = &access.path;
        match &access.extent {
            Extent::ContentsOf(source) if should_enter(folder) => {
                // The files are listed where they are now, and judged by where they will be.
                self.workspace
                    .scan(source, |dir| should_enter(&moved(dir, source, folder)))
                    .map(|file| moved(&file, source, folder))
                    .find(|file| is_wanted(file))
            }
            Extent::Hits(search) if should_enter(folder) => {
                self.workspace
                    .first_hit(folder, search, should_enter, is_wanted)
            }
            _ => None,
        }
    }
}

/// Where `path` ends up when the folder `from` becomes `to`.
fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    paths::rebase(path, from, to).unwrap_or_default()
}

/// Globs that also bind the real files behind the symbolic links which they name.
struct DenyList<'a> {
    globs: &'a PathGlobs,
    workspace: &'a Workspace,
    /// Those links. They are looked up only when a path's own name passes.
    links: OnceCell<Vec<Link>>,
}

impl DenyList<'_> {
    fn covers(&self, path: &Path) -> bool {
        self.holds_for_any_name(path, PathGlobs::matches)
    }

    fn reaches_into(&self, dir: &Path) -> bool {
        self.holds_for_any_name(dir, PathGlobs::reaches_into)
    }

    fn holds_for_any_name(&self, path: &Path, test: fn(&PathGlobs, &Place) -> bool) -> bool {
        if test(self.globs, &self.workspace.place(path)) {
            return true;
        }
        let links = self.links.get_or_init(|| {
            let globs = self.globs.iter();
            globs
                .filter_map(|glob| self.workspace.link_in(glob))
                .collect()
        });
        links
            .iter()
            .filter_map(|link| paths::rebase(path, &link.target, &link.path))
            .any(|alias| test(self.globs, &self.workspace.place(&alias)))
    }
}
