//! Whose unsaved work is it: the user's, or that of this session's agents?
//!
//! A file is the agents' if it was made and last changed while one of their calls ran. Before a call
//! edits, moves or stashes a file that is not, we note its [`Origin`], so that it stays the user's.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::context::Context;
use super::destruction;
use super::loss::VcsStatus;
use crate::model::{EffectKind, FileKind, Git, GitAction, Nature, WriteKind};
use crate::state::{Entry, Record, Scope, Wrote};
use crate::util::{LayoutHash, Time, paths};
use crate::workspace::{Commits, Repository, Zone, files, is_cache};

const MAX_NOTED: usize = 2000;
/// Without state, what is older than this is still plainly not a running session's.
const OLDER_THAN_A_SESSION: Duration = Duration::from_hours(12);

/// How a file stood before the agents touched it. Git is asked later whether that was unsaved.
#[derive(Clone, Serialize, Deserialize)]
struct Origin {
    /// Its name then.
    path: PathBuf,
    /// Its layout hash then; `None` if it was known to be unsaved.
    hash: Option<LayoutHash>,
    head: Option<String>,
    /// Its hash before the agents' latest round of edits, by when they may have reverted it.
    latest: Option<LayoutHash>,
}

impl Record for Origin {
    const KIND: &'static str = "origin";
    const SCOPE: Scope = Scope::Session;
}

/// A stash entry of the user's, by its commit. Git's times cannot tell it from one made a moment later.
#[derive(Serialize, Deserialize)]
struct UsersStash;

impl Record for UsersStash {
    const KIND: &'static str = "users-stash";
    const SCOPE: Scope = Scope::Session;
}

/// The user had unsaved changes to a file on top of a commit. Unlike an origin, it outlasts later edits.
#[derive(Serialize, Deserialize)]
struct UnsavedOn;

impl UnsavedOn {
    fn key(commit: &str, path: &Path) -> String {
        format!("{commit} {}", path.display())
    }
}

impl Record for UnsavedOn {
    const KIND: &'static str = "unsaved-on";
    const SCOPE: Scope = Scope::Session;
}

/// The origins to note if this call runs. Several rules rely on them, so the engine notes them
/// whatever any rule's level is.
pub fn origins_to_note(cx: &Context) -> Vec<Entry> {
    if !cx.is_before_call() || cx.effects().only_reads() {
        return Vec::new();
    }
    Authorship::new(cx).origins()
}

pub struct Authorship<'c, 'a> {
    cx: &'c Context<'a>,
    committed_since: RefCell<BTreeMap<String, Vec<PathBuf>>>,
}

impl<'c, 'a> Authorship<'c, 'a> {
    pub fn new(cx: &'c Context<'a>) -> Self {
        Authorship {
            cx,
            committed_since: RefCell::default(),
        }
    }

    /// Whether a file that no commit holds has the user's work in it.
    pub fn is_users(&self, path: &Path, standing: VcsStatus) -> bool {
        match self.cx.recall_path::<Origin>(path) {
            Some(origin) if self.was_unsaved(path, &origin, true) => true,
            Some(_) if self.cx.workspace().kind(path).is_none() => false,
            // A moved file keeps its times, which then say nothing.
            Some(origin)
                if self
                    .cx
                    .content(path)
                    .is_some_and(|content| Some(content.hash()) == origin.hash) =>
            {
                false
            }
            Some(_) => !self.has_agents_times(path, VcsStatus::Modified),
            None => !self.has_agents_times(path, standing),
        }
    }

    fn in_a_call(&self, time: Time) -> bool {
        match self.cx.session().memory {
            Some(_) => {
                time >= self.cx.session().progress.started
                    && self
                        .cx
                        .windows()
                        .iter()
                        .any(|call| (call.from..=call.until).contains(&time))
            }
            None => self.cx.now().since(time) < OLDER_THAN_A_SESSION,
        }
    }

    fn has_agents_times(&self, path: &Path, standing: VcsStatus) -> bool {
        let Some(metadata) = self.cx.workspace().metadata(path) else {
            return false;
        };
        let modified = files::modified(&metadata);
        let born = metadata
            .created()
            .ok()
            .map(Time::from)
            .filter(|_| self.cx.session().memory.is_some());
        if self.is_as_written(path, modified) {
            return true;
        }
        match (standing, born) {
            (VcsStatus::History, Some(born)) => self.in_a_call(born),
            (VcsStatus::History, None) => {
                self.has_agents_times(&path.join("description"), VcsStatus::Modified)
            }
            // Unpacking and `cp -p` make new files with old times.
            (_, Some(born)) if modified < born => self.in_a_call(born),
            (VcsStatus::Modified, _) | (_, None) => self.in_a_call(modified),
            // A database that the agent's tests wrote to is still the user's.
            (_, Some(born)) => self.in_a_call(born) && self.in_a_call(modified),
        }
    }

    fn is_as_written(&self, path: &Path, modified: Time) -> bool {
        self.cx
            .recall_path(path)
            .is_some_and(|wrote: Wrote| wrote.modified == modified)
    }

    fn was_unsaved(&self, path: &Path, origin: &Origin, unless_reverted: bool) -> bool {
        let Some(git) = self.cx.workspace().repository(&origin.path) else {
            return true;
        };
        let committed = |commit: &str, hash: Option<LayoutHash>| {
            hash.is_some() && git.committed_hash(commit, &origin.path) == hash
        };
        let since = |head: &String| {
            let mut known = self.committed_since.borrow_mut();
            known
                .entry(head.clone())
                .or_insert_with(|| git.committed_since(head))
                .iter()
                .any(|changed| changed == path)
        };
        let moved_on = origin
            .head
            .as_ref()
            .filter(|&head| Some(head) != git.head_commit().as_ref());
        let was_saved = committed("HEAD", origin.hash)
            || unless_reverted && committed("HEAD", origin.latest)
            || moved_on.is_some_and(|head| committed(head, origin.hash) || since(head))
            || origin.head.is_none()
                && origin.hash.is_none()
                && git.committed_hash("HEAD", path).is_some();
        !was_saved
    }

    /// Whether a stash entry, or the commits that only a branch has, hold the user's work.
    pub fn are_users(&self, commits: &Commits) -> bool {
        // Git keeps whole seconds.
        let made_here = |&time: &Time| {
            let mut calls = self.cx.windows().iter().filter(|call| call.commits);
            calls.any(|call| time + Duration::from_secs(1) > call.from && time <= call.until)
        };
        let still_on_branch = |origin: &Origin| origin.hash.is_none();
        let holds_users_file = |path: &PathBuf| {
            self.cx.recall_path(path).is_some_and(|origin| {
                still_on_branch(&origin) && self.was_unsaved(path, &origin, false)
            })
        };
        !commits.times.iter().all(made_here)
            || self.cx.recall::<UsersStash>(&commits.tip).is_some()
            || commits.files.iter().take(MAX_NOTED).any(holds_users_file)
    }

    /// Whether the agents committed the user's unsaved changes to this file on top of `parent`.
    pub fn was_committed(&self, path: &Path, parent: &str) -> bool {
        self.cx
            .recall::<UnsavedOn>(&UnsavedOn::key(parent, path))
            .is_some()
    }

    /// Files of the user's that the agents have moved to or below `dir`, where nothing else would miss them.
    pub fn moved_below(&self, dir: &Path) -> Vec<PathBuf> {
        let origins = self
            .cx
            .session()
            .memory
            .map(|memory| memory.all::<Origin>(&dir.to_string_lossy()))
            .unwrap_or_default();
        let moved = origins
            .into_iter()
            .map(|(path, origin)| (PathBuf::from(path), origin));
        let here = moved.filter(|(path, origin)| {
            *path != origin.path
                && path.starts_with(dir)
                && self.cx.workspace().kind(path).is_some()
        });
        here.filter(|(path, origin)| self.was_unsaved(path, origin, true))
            .map(|(path, _)| path)
            .collect()
    }

    /// The origins to note before this call runs.
    fn origins(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut surveyed = Vec::new();
        for kind in self
            .cx
            .effects()
            .kinds()
            .filter(|_| self.cx.session().memory.is_some())
        {
            let room = MAX_NOTED.saturating_sub(entries.len());
            match kind {
                _ if room == 0 => break,
                EffectKind::Write(write) if !matches!(write.kind, WriteKind::MakeDirectory) => {
                    let paths = self.cx.workspace().members(&write.target);
                    entries.extend(
                        paths
                            .iter()
                            .take(room)
                            .filter_map(|path| self.before_write(path)),
                    );
                }
                EffectKind::Move { from, to } => self.before_move(from, to, &mut entries),
                EffectKind::Git(Git {
                    dir,
                    action: GitAction::Unstash { entry, .. },
                }) => {
                    let Some(git) = self.cx.workspace().repository(dir) else {
                        continue;
                    };
                    let stash = git.stash(entry).filter(|stash| self.are_users(stash));
                    let is_ours_too = stash.as_ref().is_some_and(|it| {
                        it.files.iter().any(|path| {
                            self.cx
                                .recall_path::<Origin>(path)
                                .is_some_and(|it| it.hash.is_none())
                        })
                    });
                    let files = stash
                        .map(|stash| stash.files)
                        .unwrap_or_default()
                        .into_iter();
                    let users = files.filter(|path| {
                        !is_ours_too
                            || self
                                .cx
                                .recall_path::<Origin>(path)
                                .is_some_and(|it| it.hash.is_none())
                    });
                    entries.extend(users.take(room).map(|path| known_unsaved(&git, path)));
                }
                EffectKind::Git(Git {
                    dir,
                    action: GitAction::Stash { .. } | GitAction::Commit { .. },
                }) => {
                    let latest = self
                        .cx
                        .workspace()
                        .repository(dir)
                        .filter(Repository::has_stash)
                        .and_then(|git| git.stash("stash@{0}"));
                    entries.extend(
                        latest
                            .filter(|it| self.are_users(it))
                            .map(|it| Entry::put(it.tip, &UsersStash)),
                    );
                    self.survey(dir, &mut surveyed, &mut entries);
                }
                EffectKind::Run(run) if run.nature == Nature::Reformats && !run.remote => {
                    self.survey(
                        run.dir.as_deref().unwrap_or(self.cx.cwd()),
                        &mut surveyed,
                        &mut entries,
                    );
                }
                _ => {}
            }
        }
        entries
    }

    /// Notes all of the user's unsaved files in a repository, before a command that may rewrite any.
    fn survey(&self, dir: &Path, surveyed: &mut Vec<PathBuf>, entries: &mut Vec<Entry>) {
        let Some(git) = self
            .cx
            .workspace()
            .repository(dir)
            .filter(|git| !surveyed.contains(&git.top))
        else {
            return;
        };
        surveyed.push(git.top.clone());
        let unsaved = git
            .unsaved()
            .into_iter()
            .filter(|entry| !self.is_throwaway(&entry.path))
            .take(MAX_NOTED);
        let present = unsaved.filter(|entry| self.cx.workspace().kind(&entry.path).is_some());
        let users = present.filter(|entry| {
            self.is_users(
                &entry.path,
                if entry.is_tracked() {
                    VcsStatus::Modified
                } else {
                    VcsStatus::Untracked
                },
            )
        });
        let head = git.head_commit().unwrap_or_default();
        for entry in users {
            entries.push(Entry::put(UnsavedOn::key(&head, &entry.path), &UnsavedOn));
            entries.push(known_unsaved(&git, entry.path));
        }
    }

    fn is_throwaway(&self, path: &Path) -> bool {
        self.cx.workspace().zone(path) == Zone::Temporary
            || self
                .cx
                .workspace()
                .project
                .relative(path)
                .is_some_and(is_cache)
    }

    fn before_write(&self, path: &Path) -> Option<Entry> {
        let key = path.to_string_lossy();
        let Some(metadata) = self.cx.workspace().metadata(path) else {
            return self
                .cx
                .recall::<Origin>(&key)
                .map(|_| Entry::remove::<Origin>(key));
        };
        if !metadata.is_file()
            || self.is_as_written(path, files::modified(&metadata))
            || self.is_throwaway(path)
        {
            return None;
        }
        let origin = match self.cx.recall::<Origin>(&key) {
            Some(origin) if self.has_agents_times(path, VcsStatus::Modified) => Origin {
                latest: Some(self.cx.content(path)?.hash()),
                ..origin
            },
            Some(origin)
                if origin.path != path && origin.hash == Some(self.cx.content(path)?.hash()) =>
            {
                return None;
            }
            _ => self.found(path)?,
        };
        Some(Entry::put(key, &origin))
    }

    /// How a file stands now, unless it is the agents' already.
    fn found(&self, path: &Path) -> Option<Origin> {
        let git = self.cx.workspace().repository(path);
        // Git rewrites tracked files in place or anew, so only an untracked file's birth says anything.
        let standing = if git.is_none() || destruction::is_precious(self.cx, path) {
            VcsStatus::Untracked
        } else {
            VcsStatus::Modified
        };
        if self.has_agents_times(path, standing) {
            return None;
        }
        let hash = Some(
            self.cx
                .content(path)
                .filter(|content| content.size > 0)?
                .hash(),
        );
        Some(Origin {
            path: path.to_owned(),
            hash,
            head: git.and_then(|git| git.head_commit()),
            latest: None,
        })
    }

    fn before_move(&self, from: &Path, to: &Path, entries: &mut Vec<Entry>) {
        let is_output = |path: &Path| {
            self.cx
                .workspace()
                .project
                .relative(path)
                .is_some_and(crate::workspace::is_generated)
        };
        let mut waiting = vec![from.to_owned()];
        while let Some(path) = waiting.pop().filter(|_| entries.len() < MAX_NOTED) {
            let known = self.cx.recall_path::<Origin>(&path);
            if known.is_none()
                && (self.is_throwaway(&path) || is_output(&path) || path.ends_with(".git"))
            {
                continue;
            }
            if self.cx.workspace().kind(&path) == Some(FileKind::Directory) {
                waiting.extend(self.cx.workspace().entries(&path));
            } else if let Some((origin, new_name)) = known
                .or_else(|| self.found(&path))
                .zip(paths::rebase(&path, from, to))
            {
                entries.push(Entry::put(new_name.to_string_lossy(), &origin));
            }
        }
    }
}

fn known_unsaved(git: &Repository, path: PathBuf) -> Entry {
    Entry::put(
        path.to_string_lossy().into_owned(),
        &Origin {
            path,
            hash: None,
            head: git.head_commit(),
            latest: None,
        },
    )
}
