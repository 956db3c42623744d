//! The files that a call reads or changes, held against a policy's globs.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use super::context::Context;
use crate::model::{
    EffectKind, Effects, FileKind, Git, GitAction, Nature, Read, Role, Run, Search, Target,
    WriteKind,
};
use crate::policy::{PathGlobs, Place};
use crate::shell;
use crate::util::{paths, text};
use crate::workspace::{Workspace, Zone};

pub struct AccessedPaths<'a> {
    workspace: &'a Workspace,
    known: Vec<Touch<'a>>,
    /// A path that cannot be determined, as it was written.
    pub unknown: Option<&'a str>,
}

struct Touch<'a> {
    path: PathBuf,
    extent: Extent<'a>,
}

enum Extent<'a> {
    File,
    NewFolder,
    /// All that is in this folder, which is the path itself or is about to be put there.
    Contents(PathBuf),
    /// The files below it from which a search would show something.
    Hits(&'a Search),
}

impl<'a> AccessedPaths<'a> {
    pub fn by_reading(effects: &'a Effects, workspace: &'a Workspace) -> AccessedPaths<'a> {
        let mut touched = AccessedPaths {
            workspace,
            known: Vec::new(),
            unknown: None,
        };
        for kind in effects.kinds() {
            match kind {
                EffectKind::Read(read) => {
                    for path in touched.members(&read.target) {
                        touched.read(path, read.search.as_ref());
                    }
                }
                EffectKind::Copy { from, .. } => touched.read(from.clone(), None),
                _ => {}
            }
        }
        touched
    }

    /// Deleting, moving and changing permissions are writes too.
    pub fn by_writing(effects: &'a Effects, workspace: &'a Workspace) -> AccessedPaths<'a> {
        let mut touched = AccessedPaths {
            workspace,
            known: Vec::new(),
            unknown: None,
        };
        for effect in &effects.list {
            match &effect.kind {
                EffectKind::Run(run) => {
                    reformatted(run, workspace).for_each(|path| touched.add(path, Extent::File))
                }
                EffectKind::Write(write) => {
                    let by = effect.by.and_then(|index| effects.run_at(index));
                    let unpacks = by.is_some_and(|run| run.has_role(Role::Unpacks));
                    for path in touched.members(&write.target) {
                        match (
                            write.kind == WriteKind::MakeDirectory,
                            touched.is_folder(&path),
                        ) {
                            (_, true) if unpacks => touched.add(path.join("*"), Extent::File),
                            (true, true) => {}
                            (false, false) => touched.add(path, Extent::File),
                            _ => touched.add(path, Extent::NewFolder),
                        }
                    }
                }
                EffectKind::Delete { target, recursive }
                | EffectKind::Permissions { target, recursive } => {
                    for path in touched.members(target) {
                        match *recursive && !workspace.is_present() {
                            true => touched.add(path.clone(), Extent::Contents(path)),
                            false => touched.add_whole(path, *recursive),
                        }
                    }
                }
                EffectKind::Move { from, to } => {
                    touched.arrive(from, to);
                    touched.add_whole(from.clone(), true);
                }
                EffectKind::Copy { from, to } => touched.arrive(from, to),
                EffectKind::Git(git) => {
                    changed_by(git, workspace)
                        .into_iter()
                        .for_each(|path| touched.add_whole(path, true));
                }
                _ => {}
            }
        }
        touched
    }

    /// The first file that `globs` cover, under its real name or through a link that they name.
    pub fn among(&self, globs: &PathGlobs) -> Option<PathBuf> {
        let links = LazyCell::new(|| {
            globs
                .iter()
                .filter_map(|glob| self.workspace.link_in(glob))
                .collect::<Vec<_>>()
        });
        let by_any_name = |path: &Path, test: fn(&PathGlobs, &Place) -> bool| {
            let holds = |path: &Path| test(globs, &self.workspace.place(path));
            holds(path)
                || links
                    .iter()
                    .filter_map(|(link, real)| paths::rebase(path, real, link))
                    .any(|it| holds(&it))
        };
        let covers = |path: &Path| by_any_name(path, PathGlobs::matches);
        let leads_on = |path: &Path| by_any_name(path, PathGlobs::reaches_into);
        self.known
            .iter()
            .find_map(|touch| match covers(&touch.path) {
                true => Some(touch.path.clone()),
                false => self.first_below(touch, leads_on, covers),
            })
    }

    /// The first file that is neither temporary, `exempt` nor covered by `globs`.
    pub fn beyond(&self, exempt: impl Fn(&Path) -> bool, globs: &PathGlobs) -> Option<PathBuf> {
        let strays = |path: &Path| {
            !globs.matches(&self.workspace.place(path))
                && self.workspace.zone(path) != Zone::Temporary
                && !exempt(path)
        };
        self.known
            .iter()
            .filter(|touch| strays(&touch.path))
            .find_map(|touch| {
                if matches!(touch.extent, Extent::File)
                    || !globs.reaches_into(&self.workspace.place(&touch.path))
                {
                    return Some(touch.path.clone());
                }
                self.first_below(touch, strays, strays)
            })
    }

    /// Whether the call names `path`, rather than a folder that holds it.
    pub fn names(&self, path: &Path) -> bool {
        self.known.iter().any(|touch| touch.path == path)
    }

    fn first_below(
        &self,
        touch: &Touch,
        enter: impl Fn(&Path) -> bool,
        wanted: impl Fn(&Path) -> bool,
    ) -> Option<PathBuf> {
        match &touch.extent {
            Extent::File | Extent::NewFolder => None,
            _ if !enter(&touch.path) => None,
            Extent::Contents(source) => {
                let moved =
                    |path: &Path| paths::rebase(path, source, &touch.path).unwrap_or_default();
                let files = self.workspace.scan(source, |dir| enter(&moved(dir)));
                files.map(|file| moved(&file)).find(|file| wanted(file))
            }
            Extent::Hits(search) => self.workspace.first_hit(&touch.path, search, enter, wanted),
        }
    }

    fn members(&mut self, target: &'a Target) -> Vec<PathBuf> {
        match target {
            Target::Unknown {
                like: Some(stand_in),
                ..
            } => vec![stand_in.clone()],
            Target::Unknown { written, .. } => {
                self.unknown.get_or_insert(written);
                Vec::new()
            }
            _ => self.workspace.members(target),
        }
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.workspace.kind(path) == Some(FileKind::Directory)
    }

    fn add(&mut self, path: PathBuf, extent: Extent<'a>) {
        self.known.push(Touch { path, extent });
    }

    fn add_whole(&mut self, path: PathBuf, recursive: bool) {
        let extent = match (self.is_folder(&path), recursive) {
            (true, true) => Extent::Contents(path.clone()),
            (true, false) => Extent::NewFolder,
            (false, _) => Extent::File,
        };
        self.add(path, extent);
    }

    fn read(&mut self, path: PathBuf, search: Option<&'a Search>) {
        let path = self.workspace.real(&path);
        match search.filter(|_| self.is_folder(&path) || !self.workspace.is_present()) {
            Some(search) => self.add(path, Extent::Hits(search)),
            None => self.add_whole(path, true),
        }
    }

    /// The write of `to` has been noted as that of a file; for a folder, its files are what counts.
    fn arrive(&mut self, from: &Path, to: &Path) {
        if self.is_folder(from) {
            if let Some(write) = self.known.iter_mut().rfind(|touch| touch.path == to) {
                write.extent = Extent::NewFolder;
            }
            self.add(to.to_owned(), Extent::Contents(from.to_owned()));
        }
    }
}

/// Whether the call reads files that it does not name one by one, so that only the disk can list them.
pub fn reads_unnamed(cx: &Context) -> bool {
    let is_set = |read: &Read| {
        read.search.is_some() || !matches!(read.target, Target::Path(_) | Target::Remote(_))
    };
    cx.is_before_call() && cx.effects().reads().any(is_set)
}

/// The same for the files that it changes.
pub fn writes_unnamed(cx: &Context) -> bool {
    let is_set = |kind: &EffectKind| match kind {
        EffectKind::Delete { target, recursive }
        | EffectKind::Permissions { target, recursive } => {
            *recursive || !matches!(target, Target::Path(_))
        }
        EffectKind::Write(write) => !matches!(write.target, Target::Path(_)),
        EffectKind::Git(git) => git.action.may_destroy(),
        EffectKind::Run(run) => run.nature == Nature::Reformats,
        _ => matches!(kind, EffectKind::Move { .. } | EffectKind::Copy { .. }),
    };
    cx.is_before_call() && cx.effects().kinds().any(is_set)
}

/// The files that a formatter is given by name.
fn reformatted(run: &Run, workspace: &Workspace) -> impl Iterator<Item = PathBuf> {
    shell::files_given_to_formatter(run)
        .into_iter()
        .filter_map(|file| Some(run.dir.as_ref()?.join(file)))
        .map(|path| workspace.real(&paths::normalize(&path)))
        .filter(|path| workspace.kind(path) == Some(FileKind::File))
}

/// The work tree's files that git would overwrite or remove.
fn changed_by(Git { dir, action }: &Git, workspace: &Workspace) -> Vec<PathBuf> {
    let Some(repository) = workspace.repository(dir) else {
        return Vec::new();
    };
    let listed = |command: &[&str], pathspecs: &[String]| {
        let command = command.iter().chain(&["--"]).map(|&word| word.to_owned());
        repository.listed(
            dir,
            &command.chain(pathspecs.iter().cloned()).collect::<Vec<_>>(),
        )
    };
    let modified = |pathspecs: &[String]| {
        repository
            .changes(dir, pathspecs)
            .into_iter()
            .map(|entry| entry.path)
    };
    let differing = |source: Option<String>, pathspecs: &[String]| {
        let other =
            source.map(|commit| listed(&["diff", "--name-only", "--relative", &commit], pathspecs));
        modified(pathspecs)
            .chain(other.unwrap_or_default())
            .collect()
    };
    match action {
        GitAction::Discard {
            pathspecs, source, ..
        } => differing(
            source
                .as_deref()
                .and_then(|source| repository.commit(source)),
            pathspecs,
        ),
        GitAction::CheckoutEither { name, pathspecs } => match repository.commit(name) {
            Some(_) if pathspecs.is_empty() => Vec::new(),
            Some(commit) => differing(Some(commit), pathspecs),
            None => modified(&[std::slice::from_ref(name), pathspecs].concat()).collect(),
        },
        GitAction::Stash {
            pathspecs,
            untracked,
            ..
        } => {
            let others = untracked
                .then(|| listed(&["ls-files", "--others", "--exclude-standard"], pathspecs));
            modified(pathspecs)
                .chain(others.unwrap_or_default())
                .collect()
        }
        GitAction::Remove { pathspecs, .. } => listed(&["ls-files"], pathspecs),
        GitAction::Clean {
            options,
            pathspecs,
            ignored,
        } => repository.cleaned(dir, options, pathspecs, *ignored),
        GitAction::RemoveWorktree(path) => vec![path.clone()],
        _ => Vec::new(),
    }
}

/// A command that changes files without naming them, which matters where nothing may be written.
pub fn unnamed_change(effects: &Effects, workspace: &Workspace) -> Option<String> {
    effects.kinds().find_map(|kind| match kind {
        EffectKind::RemoteWrite(path) => Some(format!(
            "This would change {} on another machine.",
            text::excerpt(path, 80)
        )),
        EffectKind::Run(run)
            if run
                .dir
                .as_deref()
                .is_none_or(|dir| workspace.zone(dir) != Zone::Temporary) =>
        {
            let harm = match run.nature {
                Nature::Reformats => "rewrite source files",
                Nature::Opaque if run.has_role(Role::ChangesRepository) => "change the repository",

                _ => return None,
            };
            Some(format!(
                "`{}` would {harm}.",
                text::excerpt(&run.line(), 60)
            ))
        }
        _ => None,
    })
}
