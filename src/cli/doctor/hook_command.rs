//! How `doctor` may start a hook that it found in a settings file.
//!
//! A clone can commit such a file, so its command line is somebody else's text. Only a line from the
//! user's own file goes to a shell. Any other is started without one, and only if it names toolrail
//! itself.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cli::lasting;
use crate::hosts;
use crate::hosts::settings::Entry;
use crate::workspace::trust::{self, Origin};
use crate::workspace::user;

/// The ways in which a committed command can name the home directory.
const HOME_PREFIXES: [&str; 3] = ["~", "$HOME", "${HOME}"];

/// The command for an entry of the settings `file`. `None` if the repository may have chosen it.
pub fn for_entry(entry: &Entry, file: &Path, project: &Path) -> Option<Command> {
    if trust::origin(project, &dunce::canonicalize(file).ok()?) == Origin::User {
        return Some(in_shell(entry));
    }
    let program = known_executable(&entry.program()?, project)?;
    without_shell(&program, entry)
}

/// The command for an entry that no repository can have chosen.
pub fn in_shell(entry: &Entry) -> Command {
    if cfg!(windows)
        && let Some(program) = entry.program().and_then(|it| expand_home(&it))
        && let Some(command) = without_shell(&program, entry)
    {
        // Windows has no one shell that all hosts use, and none that every user has for a shared entry.
        return command;
    }
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &entry.command]);
    command
}

fn without_shell(program: &Path, entry: &Entry) -> Option<Command> {
    let mut command = Command::new(program);
    command.arg(entry.hook()?.subcommand());
    let words = shlex::split(&entry.command)?;
    command.args(words.iter().skip_while(|word| *word != "--host"));
    Some(command)
}

/// The path by which to start `program`, if it is this executable, its copy, or the toolrail on the user's `PATH`.
fn known_executable(program: &Path, project: &Path) -> Option<PathBuf> {
    let on_path = hosts::find_on_path("toolrail");
    let named = if program == Path::new("toolrail") {
        on_path.clone()?
    } else {
        project.join(expand_home(program)?)
    };
    let real = dunce::canonicalize(&named).ok()?;
    let mut own_paths = env::current_exe().into_iter().chain(lasting::copies());
    if own_paths.any(|path| resolves_to(&path, &real)) {
        return Some(real);
    }
    let on_path = on_path?;
    if !on_path.is_absolute() || !resolves_to(&on_path, &real) || trust::is_exposed(project, &real)
    {
        return None;
    }
    // A version manager's shim goes by the name that it was called by, so this path stays as it is.
    Some(on_path)
}

fn resolves_to(path: &Path, real: &Path) -> bool {
    dunce::canonicalize(path).is_ok_and(|resolved| resolved == real)
}

fn expand_home(program: &Path) -> Option<PathBuf> {
    let in_home = HOME_PREFIXES
        .iter()
        .find_map(|prefix| program.strip_prefix(prefix).ok());
    match in_home {
        Some(rest) => Some(user::home()?.join(rest)),
        None => Some(program.to_owned()),
    }
}
