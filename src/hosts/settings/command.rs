//! The command lines that `install` writes, and how to know them again.

use std::path::{Path, PathBuf};

use crate::model::Hook;
use crate::util::text;

const NAME: &str = "toolrail";
const ON_PATH_GUARD: &str = "command -v toolrail >/dev/null || exit 0";
/// Ends a guard that checks for the executable.
const THEN_RUN: &str = "; exec ";

pub enum Executable {
    /// For a personal file.
    At(String),
    /// For a file that teammates get too, some of them without toolrail.
    OnPath,
}

impl Executable {
    /// `None` if entries that run this path could not be told from other programs' entries.
    pub fn at(path: &Path) -> Option<Executable> {
        let name = path.file_name()?.to_str()?;
        Some(Executable::At(
            path.to_str().filter(|_| name.starts_with(NAME))?.to_owned(),
        ))
    }

    pub(super) fn program(&self) -> &str {
        match self {
            Executable::At(path) => path,
            Executable::OnPath => NAME,
        }
    }

    pub(super) fn command(&self, hook: Hook, host: &str) -> String {
        format!(
            "{} {} --host {host}",
            text::shell_word(self.program()),
            hook.subcommand()
        )
    }

    /// In a host that `fails_closed`, the shell's exit 127 for a missing program would block every call.
    pub(super) fn shell_command(&self, hook: Hook, host: &str, fails_closed: bool) -> String {
        let command = self.command(hook, host);
        match self {
            Executable::OnPath => format!("{ON_PATH_GUARD}{THEN_RUN}{command}"),
            Executable::At(path) if fails_closed => {
                format!("{}{THEN_RUN}{command}", exists_guard(path))
            }
            Executable::At(_) => command,
        }
    }
}

fn exists_guard(path: &str) -> String {
    format!("test -x {} || exit 1", text::shell_word(path))
}

/// The program and subcommand of a line that runs one of our hooks and does nothing else.
pub(super) fn read(line: &str) -> Option<(PathBuf, Hook)> {
    let (guard, command) = line.rsplit_once(THEN_RUN).unwrap_or(("", line));
    let words = shlex::split(command)?;
    let [program, subcommand, options @ ..] = words.as_slice() else {
        return None;
    };
    let hook = Hook::ALL
        .into_iter()
        .find(|hook| hook.subcommand() == subcommand)?;
    let name = Path::new(program).file_name()?.to_str()?;
    let is_ours = match options {
        [] => name == NAME,
        [flag, _] => flag == "--host" && name.starts_with(NAME),
        _ => false,
    };
    let is_plain = ["", ON_PATH_GUARD, &exists_guard(program)].contains(&guard);
    (is_ours && is_plain).then(|| (program.into(), hook))
}
