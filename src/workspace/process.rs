//! Starting other programs: git, and the PDF converters.
//!
//! A program is looked for only where no repository can have put it, and is ended if it takes too long.

use std::env;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::machine::Workspace;
use super::{files, pipes};

/// Where programs are looked for when `PATH` is not set.
const DEFAULT_PATH: &str = "/usr/bin:/bin";
const EXECUTE_BITS: u32 = 0o111;

/// A command for a program that the user installed.
///
/// Entries of `PATH` that are relative or lie in the project are left out, both here and for whatever
/// the program starts in turn.
pub fn installed(name: &str, workspace: &Workspace) -> io::Result<Command> {
    let path = env::var_os("PATH").unwrap_or_else(|| DEFAULT_PATH.into());
    let folders: Vec<PathBuf> = env::split_paths(&path)
        .filter(|folder| folder.is_absolute() && !is_in_project(folder, workspace))
        .collect();
    let file_name = format!("{name}{}", env::consts::EXE_SUFFIX);
    let program = folders
        .iter()
        .map(|folder| folder.join(&file_name))
        .find(|file| is_executable(file))
        .ok_or_else(|| {
            io::Error::new(io::ErrorKind::NotFound, "not on PATH outside the project")
        })?;
    let mut command = Command::new(program);
    command.env("PATH", env::join_paths(folders).map_err(io::Error::other)?);
    Ok(command)
}

fn is_in_project(folder: &Path, workspace: &Workspace) -> bool {
    let root = &workspace.project.root;
    // An agent that was started in the home directory, or above it, is in nobody's clone.
    let holds_home = workspace.home().is_some_and(|home| home.starts_with(root));
    folder.starts_with(root) && !holds_home && root.parent().is_some()
}

fn is_executable(file: &Path) -> bool {
    let Ok(metadata) = fs::metadata(file) else {
        return false;
    };
    metadata.is_file() && (cfg!(windows) || files::mode(&metadata) & EXECUTE_BITS != 0)
}

/// Runs the command to its end. One that outlasts `limit` is killed, and the error is `TimedOut`.
///
/// What it wrote to standard error is returned only if it failed.
pub fn run(command: &mut Command, input: &[u8], limit: Duration) -> io::Result<Output> {
    let deadline = Instant::now() + limit;
    let stdin = if input.is_empty() {
        Stdio::null()
    } else {
        Stdio::piped()
    };
    let mut child = command
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    thread::scope(|scope| {
        // A temporary file would need no thread, but a host's sandbox may leave nowhere to make one.
        if let Some(mut stdin) = child.stdin.take() {
            scope.spawn(move || stdin.write_all(input));
        }
        let output = pipes::wait_with_output(&mut child, deadline);
        if output.is_err() {
            child.kill()?;
            child.wait()?;
        }
        output
    })
}
