//! Keeps personal settings out of git's reach, for `install`, `uninstall` and `doctor`.
//!
//! `git stash -u` and `git clean` take every untracked file, and with a host's settings go our hooks.
//! Both leave an ignored file alone, so such files are listed in `.git/info/exclude`.

use std::path::Path;

use anyhow::Result;

use super::output;
use crate::hosts::wiring::{self, Wiring};
use crate::hosts::{self, Host, settings};
use crate::policy::LOCAL_FILE_NAME;
use crate::workspace::{ExcludeFile, Repository, Workspace};

/// What `doctor` should say.
#[derive(Default)]
pub struct Diagnosis {
    pub notes: Vec<String>,
    pub problems: Vec<String>,
}

/// Lists the hosts' personal files. A file that is written to be `shared` is taken off the list.
pub fn exclude(
    workspace: &Workspace,
    hosts: &[&dyn Host],
    shared: bool,
    dry_run: bool,
) -> Result<()> {
    let Some(repository) = workspace.repository(&workspace.project.root) else {
        return Ok(());
    };
    let wirings: Vec<&Wiring> = hosts
        .iter()
        .map(|host| host.wiring())
        .filter(|wiring| !wiring.is_per_user())
        .collect();
    if wirings.is_empty() {
        return Ok(());
    }
    let mut list = match ExcludeFile::open(&repository.top) {
        Ok(list) => list,
        Err(_) if shared => return Ok(()),
        Err(error) => {
            warn(&error);
            return Ok(());
        }
    };
    if shared {
        let files = wirings.iter().map(|wiring| wiring.shared_file());
        let removed: Vec<&str> = files.filter(|file| list.remove(file)).collect();
        return save_without(&list, &removed, workspace, dry_run);
    }
    let files = wirings.iter().map(|wiring| wiring.file);
    let added: Vec<&str> = files
        .chain([LOCAL_FILE_NAME])
        .filter(|file| !is_tracked(&repository, file) && list.add(file))
        .collect();
    if added.is_empty() {
        return Ok(());
    }
    if !dry_run && let Err(error) = list.save() {
        warn(&error);
        return Ok(());
    }
    output::line(format_args!(
        "Git: {} {} to {}, so that `git stash -u` and `git clean` leave the guard on",
        if dry_run { "would add" } else { "added" },
        added.join(", "),
        workspace.show(&list.path)
    ))
}

/// The hooks are installed all the same, so this is no error.
fn warn(error: &anyhow::Error) {
    eprintln!(
        "warning: the project's personal settings are within git's reach: {error:#}. \
         Have git ignore them, or `git stash -u` takes the hooks away."
    );
}

/// Takes our lines for these hosts out again, unless another work tree still needs them.
pub fn release(workspace: &Workspace, chosen: &[&dyn Host], dry_run: bool) -> Result<()> {
    let project = &workspace.project;
    let Ok(mut list) = ExcludeFile::open(&project.root) else {
        return Ok(());
    };
    let mut removed = Vec::new();
    let mut is_any_left = false;
    for host in hosts::ALL {
        let file = host.wiring().file;
        if wiring::is_per_user(file) {
            continue;
        }
        let is_chosen = chosen.iter().any(|it| it.wiring().file == file);
        let is_needed = project
            .linked_work_trees()
            .iter()
            .chain([&project.main])
            .filter(|top| !is_chosen || **top != project.root)
            .any(|top| !entries_in(&top.join(file)).is_empty());
        is_any_left |= is_needed;
        if is_chosen && !is_needed && list.remove(file) {
            removed.push(file);
        }
    }
    if !is_any_left && list.remove(LOCAL_FILE_NAME) {
        removed.push(LOCAL_FILE_NAME);
    }
    save_without(&list, &removed, workspace, dry_run)
}

fn save_without(
    list: &ExcludeFile,
    removed: &[&str],
    workspace: &Workspace,
    dry_run: bool,
) -> Result<()> {
    if removed.is_empty() {
        return Ok(());
    }
    if !dry_run {
        list.save()?;
    }
    output::line(format_args!(
        "Git: {} {} from {}",
        if dry_run { "would remove" } else { "removed" },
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
            if entries.is_empty() || !is_untracked(&repository, file) {
                continue;
            }
            let what =
                format!("`git stash -u` or `git clean` would take {file}, and the hooks with it");
            let names_this_machine = entries
                .iter()
                .any(|entry| entry.program().is_some_and(|it| it.is_absolute()));
            if file == wiring.file && (names_this_machine || file != wiring.shared_file()) {
                let name = host.capabilities().name;
                diagnosis.problems.push(format!(
                    "{what}; run `toolrail install --host {name}`, or have git ignore it"
                ));
            } else {
                diagnosis.notes.push(format!("{what}; commit it"));
            }
        }
    }
    if repository.top.join(LOCAL_FILE_NAME).exists() && is_untracked(&repository, LOCAL_FILE_NAME) {
        diagnosis.notes.push(format!(
            "`git stash -u` or `git clean` would take {LOCAL_FILE_NAME}; run `toolrail install`, or have git ignore it"
        ));
    }
    diagnosis.notes.extend(workspace.finish_queries());
    diagnosis
}

fn entries_in(file: &Path) -> Vec<settings::Entry> {
    hosts::entries(&settings::read(file).unwrap_or_default())
}

fn is_tracked(repository: &Repository, file: &str) -> bool {
    let listed = repository.ask(&repository.top, ["ls-files", "--", file]);
    listed.is_ok_and(|names| !names.is_empty())
}

/// Neither tracked nor ignored.
fn is_untracked(repository: &Repository, file: &str) -> bool {
    let question = ["ls-files", "--others", "--exclude-standard", "--", file];
    let listed = repository.ask(&repository.top, question);
    listed.is_ok_and(|names| !names.is_empty())
}
