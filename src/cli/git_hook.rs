//! `install --git-hook`, and its reversal: git's pre-commit hook runs `toolrail check --staged`.
//!
//! Our part is a block between two marker lines. In a shell script it goes at the top, where no `exit`
//! or `exec` can skip it, and the file keeps the name by which some hook managers dispatch. Any other
//! hook is moved aside, and a script of ours runs it. Either way, removal restores what was there.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::output;
use super::personal_files::WriteMode;
use super::place::Place;
use crate::hosts::settings::PlannedEdit;
use crate::util::text;
use crate::workspace::{HooksFolder, HooksReach, Workspace, files, trust};

const HOOK_NAME: &str = "pre-commit";
const MOVED_NAME: &str = "pre-commit.before-toolrail";

const FIRST_LINE: &str =
    "# toolrail begins. `toolrail uninstall --git-hook` takes these lines out.\n";
const LAST_LINE: &str = "# toolrail ends.\n";
/// What stands around the block in a script that is all ours.
const OWN_START: &str = "#!/bin/sh\n# Written by `toolrail install --git-hook`.\n";
const RUN_MOVED_HOOK: &str = "earlier=\"$(dirname \"$0\")/pre-commit.before-toolrail\"\n\
                              if [ -x \"$earlier\" ]; then exec \"$earlier\" \"$@\"; fi\n";

/// The shells in which the block works.
const SHELLS: &[&str] = &["sh", "bash", "dash", "ash", "ksh", "zsh"];
const EXECUTABLE_MODE: u32 = 0o755;
const MAX_HOOK_BYTES: u64 = 1 << 20;

/// Adds our block. Without a `program`, it finds toolrail on the PATH, and so can be committed.
pub fn install(
    workspace: &Workspace,
    place: &Place,
    program: Option<&Path>,
    mode: WriteMode,
) -> Result<()> {
    let folder = hooks_folder(workspace)?;
    let (hook, moved) = (folder.path.join(HOOK_NAME), folder.path.join(MOVED_NAME));
    let block = block(program, workspace)?;
    let file = place.show(&hook);

    let script = shell_script(&hook);
    let must_move = script.is_none() && fs::symlink_metadata(&hook).is_ok();
    let new_text = match &script {
        Some(script) => with_block(&without_block(script), &block),
        None if must_move => [OWN_START, &block, RUN_MOVED_HOOK].concat(),
        None => [OWN_START, &block].concat(),
    };
    ensure!(
        !must_move || fs::symlink_metadata(&moved).is_err(),
        "{file} cannot be moved aside, since {} exists; remove one of them",
        place.show(&moved)
    );
    if script.as_ref() == Some(&new_text) {
        return output::line(format_args!("Git: {file} is up to date"));
    }
    if mode == WriteMode::DryRun {
        return output::line(format_args!(
            "Git: {file} would be:\n{}",
            new_text.trim_end()
        ));
    }
    if must_move {
        fs::rename(&hook, &moved).with_context(|| format!("cannot move {file} aside"))?;
    }
    PlannedEdit::new(hook.clone(), |_| Ok(new_text))?.apply()?;
    if script.is_none() {
        files::set_mode(&hook, EXECUTABLE_MODE)?;
    }

    output::line(format_args!(
        "Git: wrote {file}, so each commit must pass `toolrail check --staged`"
    ))?;
    if must_move {
        output::line(format_args!(
            "  The hook that was there is now {MOVED_NAME}, and runs after it."
        ))?;
    }
    match folder.reach {
        HooksReach::WorkTree if program.is_some() => output::line(
            "  The file holds a path on this machine. To commit it, install with --shared.",
        ),
        HooksReach::Beyond => {
            output::line("  It applies to every repository whose core.hooksPath is that folder.")
        }
        _ => Ok(()),
    }
}

/// Takes our block out, and returns whether it was there.
///
/// A folder that other repositories may use is changed only if the user `asked` for the git hook by name.
pub fn uninstall(
    workspace: &Workspace,
    place: &Place,
    asked: bool,
    mode: WriteMode,
) -> Result<bool> {
    let folder = match hooks_folder(workspace) {
        Ok(folder) => folder,
        Err(error) if asked => return Err(error),
        Err(_) => return Ok(false),
    };
    let (hook, moved) = (folder.path.join(HOOK_NAME), folder.path.join(MOVED_NAME));
    let Some(script) = regular_text(&hook).filter(|script| *script != without_block(script)) else {
        return Ok(false);
    };
    let file = place.show(&hook);
    if folder.reach == HooksReach::Beyond && !asked {
        eprintln!(
            "hint: {file} still runs toolrail, and may serve other repositories; to stop that, use --git-hook"
        );
        return Ok(false);
    }
    if mode == WriteMode::DryRun {
        output::line(format_args!("Git: would remove toolrail from {file}"))?;
        return Ok(true);
    }
    restore(&hook, &moved, &without_block(&script))
        .with_context(|| format!("cannot change {file}"))?;
    output::line(format_args!("Git: removed toolrail from {file}"))?;
    Ok(true)
}

/// `rest` is the script without our block. If the user has added to a script of ours, it stays.
fn restore(hook: &Path, moved: &Path, rest: &str) -> io::Result<()> {
    match rest.strip_prefix(OWN_START) {
        Some(RUN_MOVED_HOOK) if fs::symlink_metadata(moved).is_ok() => fs::rename(moved, hook),
        Some("" | RUN_MOVED_HOOK) => fs::remove_file(hook),
        _ => fs::write(hook, rest),
    }
}

fn hooks_folder(workspace: &Workspace) -> Result<HooksFolder> {
    let root = &workspace.project.root;
    let repository = workspace
        .repository(root)
        .context("this is not a git repository, so it has no hooks")?;
    let mut folder = repository.hooks_folder()?;
    // Husky makes its own folder anew at each `npm install`, and runs the user's scripts from the one above.
    if folder.path.ends_with(".husky/_") {
        folder.path = folder.path.parent().map(PathBuf::from).unwrap_or_default();
    }
    if folder.reach == HooksReach::WorkTree {
        trust::check_links(root, &folder.path)?;
    }
    ensure!(
        folder.path.is_dir() || !folder.path.exists(),
        "git runs no hooks here, since core.hooksPath is {}, which is no folder",
        folder.path.display()
    );
    Ok(folder)
}

fn block(program: Option<&Path>, workspace: &Workspace) -> Result<String> {
    let Some(program) = program else {
        return Ok(format!(
            "{FIRST_LINE}if command -v toolrail >/dev/null 2>&1; then toolrail check --staged || exit 1; fi\n{LAST_LINE}"
        ));
    };
    // On Windows too, git runs its hooks in a POSIX shell.
    let program = workspace.platform().with_slashes(program);
    let program = text::shell_word(&program);
    Ok(format!(
        "{FIRST_LINE}\
         if [ -x {program} ]; then {program} check --staged || exit 1\n\
         elif command -v toolrail >/dev/null 2>&1; then toolrail check --staged || exit 1\n\
         else echo 'toolrail is no longer installed, so this commit was not checked.' >&2; fi\n\
         {LAST_LINE}"
    ))
}

/// The text of a file that is no link, and that is small enough to be a script.
fn regular_text(path: &Path) -> Option<String> {
    let metadata = fs::symlink_metadata(path).ok()?;
    if !metadata.is_file() || metadata.len() > MAX_HOOK_BYTES {
        return None;
    }
    fs::read_to_string(path).ok()
}

/// The hook's text, if git runs it in a shell that understands our block.
fn shell_script(hook: &Path) -> Option<String> {
    let script = regular_text(hook)?;
    // A hook that is switched off must stay so. Husky runs its scripts whatever their mode.
    let is_run = cfg!(windows)
        || files::mode(&hook.metadata().ok()?) & 0o100 != 0
        || hook.parent()?.ends_with(".husky");
    let is_shell = match script.strip_prefix("#!") {
        Some(rest) => {
            let (interpreter, _) = rest.split_once('\n')?;
            interpreter
                .split([' ', '/'])
                .any(|word| SHELLS.contains(&word))
        }
        None => !script.starts_with('\u{FEFF}') && !script.contains('\0'),
    };
    (is_run && is_shell).then_some(script)
}

fn with_block(script: &str, block: &str) -> String {
    let start = if script.starts_with(OWN_START) {
        OWN_START.len()
    } else if script.starts_with("#!") {
        script.find('\n').map_or(0, |end| end + 1)
    } else {
        0
    };
    [&script[..start], block, &script[start..]].concat()
}

fn without_block(script: &str) -> String {
    let around = script
        .split_once(FIRST_LINE)
        .and_then(|(above, rest)| Some([above, rest.split_once(LAST_LINE)?.1]));
    around.map_or_else(|| script.to_owned(), |parts| parts.concat())
}
