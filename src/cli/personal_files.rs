//! Keeps personal settings out of git's reach, for `install`, `uninstall` and `doctor`.
//!
//! `git stash -u` and `git clean` take every untracked file, and with a host's settings go our
//! hooks. Both leave an ignored file alone, so such files are listed in `.git/info/exclude`.

use std::path::Path;

use anyhow::Result;

use super::output;
use crate::hosts::settings::{self, Entry};
use crate::hosts::wiring::{self, Wiring};
use crate::hosts::{self, Host};
use crate::policy::LOCAL_FILE_NAME;
use crate::workspace::{ExcludeFile, Project, Workspace};

/// Whether a subcommand changes files, or only says what it would change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteMode {
    Write,
    DryRun,
}

impl WriteMode {
    pub fn from_dry_run_flag(dry_run: bool) -> WriteMode {
        if dry_run {
            WriteMode::DryRun
        } else {
            WriteMode::Write
        }
    }
}

/// What `doctor` should say. Only a problem makes it fail.
#[derive(Default)]
pub struct Diagnosis {
    pub notes: Vec<String>,
    pub problems: Vec<String>,
}

/// Has git ignore the hosts' personal files and the local policy, unless they are tracked.
pub fn exclude(workspace: &Workspace, hosts: &[&dyn Host], mode: WriteMode) -> Result<()> {
    let Some(repository) = workspace.repository(&workspace.project.root) else {
        return Ok(());
    };
    let wirings = project_wirings(hosts);
    if wirings.is_empty() {
        return Ok(());
    }
    let mut list = match ExcludeFile::open(&repository.top) {
        Ok(list) => list,
        Err(error) => {
            warn_not_excluded(&error);
            return Ok(());
        }
    };

    let mut added = Vec::new();
    let settings_files = wirings.iter().map(|wiring| wiring.file);
    for file in settings_files.chain([LOCAL_FILE_NAME]) {
        if !repository.tracks_name(file) && list.add(file) {
            added.push(file);
        }
    }
    if added.is_empty() {
        return Ok(());
    }
    let verb = match mode {
        WriteMode::DryRun => "would add",
        WriteMode::Write => {
            if let Err(error) = list.save() {
                warn_not_excluded(&error);
                return Ok(());
            }
            "added"
        }
    };
    output::line(format_args!(
        "Git: {verb} {} to {}, so that `git stash -u` and `git clean` leave the guard on",
        added.join(", "),
        workspace.show(&list.path)
    ))
}

/// The hooks are installed all the same, so this is no error.
fn warn_not_excluded(error: &anyhow::Error) {
    eprintln!(
        "warning: the project's personal settings are within git's reach: {error:#}. \
         Have git ignore them, or `git stash -u` takes the hooks away."
    );
}

/// Stops ignoring the files that `install --shared` writes, so that they can be committed.
pub fn share(workspace: &Workspace, hosts: &[&dyn Host], mode: WriteMode) -> Result<()> {
    let Some(repository) = workspace.repository(&workspace.project.root) else {
        return Ok(());
    };
    let wirings = project_wirings(hosts);
    if wirings.is_empty() {
        return Ok(());
    }
    let Ok(mut list) = ExcludeFile::open(&repository.top) else {
        return Ok(());
    };
    let mut removed = Vec::new();
    for wiring in wirings {
        let file = wiring.shared_file();
        if list.remove(file) {
            removed.push(file);
        }
    }
    save_removals(&list, &removed, workspace, mode)
}

/// Stops ignoring the `unwired` hosts' files. All work trees share one list, so a line stays while
/// another of them needs it.
pub fn release(workspace: &Workspace, unwired: &[&dyn Host], mode: WriteMode) -> Result<()> {
    let project = &workspace.project;
    let Ok(mut list) = ExcludeFile::open(&project.root) else {
        return Ok(());
    };
    let mut removed = Vec::new();
    let mut is_any_host_left = false;
    for wiring in project_wirings(hosts::ALL) {
        let file = wiring.file;
        let is_unwired = unwired.iter().any(|host| host.wiring().file == file);
        // After a dry run the entries are still in this work tree, and must not count.
        let skipped = is_unwired.then_some(project.root.as_path());
        if is_wired_in_any_work_tree(project, file, skipped) {
            is_any_host_left = true;
        } else if is_unwired && list.remove(file) {
            removed.push(file);
        }
    }
    if !is_any_host_left && list.remove(LOCAL_FILE_NAME) {
        removed.push(LOCAL_FILE_NAME);
    }
    save_removals(&list, &removed, workspace, mode)
}

fn is_wired_in_any_work_tree(project: &Project, file: &str, skipped: Option<&Path>) -> bool {
    project
        .linked_work_trees()
        .iter()
        .chain([&project.main])
        .filter(|top| Some(top.as_path()) != skipped)
        .any(|top| !entries_in(&top.join(file)).is_empty())
}

fn save_removals(
    list: &ExcludeFile,
    removed: &[&str],
    workspace: &Workspace,
    mode: WriteMode,
) -> Result<()> {
    if removed.is_empty() {
        return Ok(());
    }
    let verb = match mode {
        WriteMode::DryRun => "would remove",
        WriteMode::Write => {
            list.save()?;
            "removed"
        }
    };
    output::line(format_args!(
        "Git: {verb} {} from {}",
        removed.join(", "),
        workspace.show(&list.path)
    ))
}

/// Asks git which of the guard's files it could take away.
pub fn diagnose(workspace: &Workspace, hosts: &[&dyn Host]) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    let Some(repository) = workspace.repository(&workspace.project.root) else {
        return diagnosis;
    };
    for host in hosts {
        let wiring = host.wiring();
        for file in wiring.files().filter(|file| !wiring::is_per_user(file)) {
            let entries = entries_in(&repository.top.join(file));
            if entries.is_empty() || !repository.is_untracked_name(file) {
                continue;
            }
            let danger =
                format!("`git stash -u` or `git clean` would take {file}, and the hooks with it");
            if is_personal(wiring, file, &entries) {
                diagnosis.problems.push(format!(
                    "{danger}; run `toolrail install --host {}`, or have git ignore it",
                    host.name()
                ));
            } else {
                diagnosis.notes.push(format!("{danger}; commit it"));
            }
        }
    }
    if repository.top.join(LOCAL_FILE_NAME).exists()
        && repository.is_untracked_name(LOCAL_FILE_NAME)
    {
        diagnosis.notes.push(format!(
            "`git stash -u` or `git clean` would take {LOCAL_FILE_NAME}; \
             run `toolrail install`, or have git ignore it"
        ));
    }
    diagnosis.notes.extend(workspace.finish_queries());
    diagnosis
}

/// Whether a settings file is for this user alone, and so should be ignored and not committed.
fn is_personal(wiring: &Wiring, file: &str, entries: &[Entry]) -> bool {
    if file != wiring.file {
        return false;
    }
    if file != wiring.shared_file() {
        return true;
    }
    // The host has one file for both uses, so it is personal if it names a path on this machine.
    let mut programs = entries.iter().filter_map(Entry::program);
    programs.any(|program| program.is_absolute())
}

/// The wirings of those hosts that keep their settings in the project.
fn project_wirings(hosts: &[&dyn Host]) -> Vec<&'static Wiring> {
    let wirings = hosts.iter().map(|host| host.wiring());
    wirings.filter(|wiring| !wiring.is_per_user()).collect()
}

fn entries_in(file: &Path) -> Vec<Entry> {
    settings::entries(&settings::read(file).unwrap_or_default())
}
