//! The command lines that `install` writes, and how to know them again.

use std::path::{Path, PathBuf};

use crate::model::{Hook, text};

const NAME: &str = "toolrail";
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
        Some(Executable::At(path.to_str().filter(|_| name.starts_with(NAME))?.to_owned()))
    }

    pub(super) fn program(&self) -> &str {
        match self {
            Executable::At(path) => path,
            Executable::OnPath => NAME,
        }
    }

    pub(super) fn command(&self, hook: Hook, host: &str) -> String {
        format!("{} {} --host {host}", text::shell_word(self.program()), hook.subcommand())
    }

    /// In a host that `fails_closed`, the shell's exit 127 for a missing program would block every call.
    pub(super) fn shell_command(&self, hook: Hook, host: &str, fails_closed: bool) -> String {
        let guard = match self {
            Executable::OnPath => format!("command -v {NAME} >/dev/null || exit 0{THEN_RUN}"),
            Executable::At(path) if fails_closed => {
                format!("test -x {} || exit 1{THEN_RUN}", text::shell_word(path))
            }
            Executable::At(_) => String::new(),
        };
        guard + &self.command(hook, host)
    }
}

/// The program and subcommand of a line that runs one of our hooks and does nothing else.
pub(super) fn read(line: &str) -> Option<(PathBuf, Hook)> {
    let is_guarded = line.starts_with("command -v toolrail ") || line.starts_with("test -x ");
    let words = shlex::split(if is_guarded { line.split_once(THEN_RUN)?.1 } else { line })?;
    let [program, subcommand, options @ ..] = words.as_slice() else { return None };
    let hook = Hook::ALL.into_iter().find(|hook| hook.subcommand() == subcommand)?;
    let name = Path::new(program).file_name()?.to_str()?;
    let is_ours = match options {
        [] => name == NAME,
        [flag, _] => flag == "--host" && name.starts_with(NAME),
        _ => false,
    };
    is_ours.then(|| (program.into(), hook))
}
