//! The command lines that `install` writes, and how to recognise them again.
//!
//! A line is `toolrail pre-tool-use --host NAME`, perhaps with `--via SOURCE`, and perhaps behind a
//! guard that checks that the executable exists. Entries carry no other mark, so [`parse`] alone
//! decides which of the user's hooks are ours to replace or remove.
//!
//! On Windows a host may give the line to Git Bash, PowerShell or cmd, so there it must suit all three.

use std::path::{Path, PathBuf};

use crate::model::{Hook, HookSource};
use crate::util::{Platform, text};

pub const PROGRAM_NAME: &str = "toolrail";

/// Makes the hook do nothing for a teammate who has not installed toolrail.
const ON_PATH_GUARD: &str = "command -v toolrail >/dev/null || exit 0";

/// Stands between a guard and the command.
const THEN_RUN: &str = "; exec ";

/// What a command line tells a hook about its place.
#[derive(Clone, Copy)]
pub struct HookOptions<'a> {
    pub host_name: &'a str,
    pub source: HookSource,
}

impl HookOptions<'_> {
    pub(super) fn words(&self) -> Vec<&str> {
        let mut words = vec!["--host", self.host_name];
        if let Some(source) = self.source.name() {
            words.extend(["--via", source]);
        }
        words
    }
}

/// How a hook finds toolrail.
pub enum Executable {
    /// By its path, for a personal file.
    At(String),
    /// By its name, for a file that teammates get too, some of them without toolrail.
    OnPath,
}

impl Executable {
    /// Returns `None` if entries that run this path could not be told from other programs' entries.
    pub fn at(path: &Path) -> Option<Executable> {
        let name = path.file_name()?.to_str()?;
        if !name.starts_with(PROGRAM_NAME) {
            return None;
        }
        path.to_str()?;
        Some(Executable::At(Platform::HOST.with_slashes(path).into()))
    }

    pub(super) fn program(&self) -> &str {
        match self {
            Executable::At(path) => path,
            Executable::OnPath => PROGRAM_NAME,
        }
    }

    /// The bare command, which needs no shell.
    pub(super) fn command(&self, hook: Hook, options: HookOptions) -> String {
        let program = program_word(self.program(), Platform::HOST);
        let options = options.words().join(" ");
        format!("{program} {} {options}", hook.subcommand())
    }

    /// The command behind a check that the executable exists. If one that is named by its path is
    /// gone, the line exits with `exit_code`.
    pub(super) fn guarded_command(
        &self,
        hook: Hook,
        options: HookOptions,
        exit_code: u8,
    ) -> String {
        let command = self.command(hook, options);
        match self {
            // The three shells share no way to write a check.
            Executable::At(_) if Platform::HOST == Platform::Windows => command,
            Executable::At(path) => format!("{}{THEN_RUN}{command}", exists_guard(path, exit_code)),
            Executable::OnPath => format!("{ON_PATH_GUARD}{THEN_RUN}{command}"),
        }
    }
}

/// The path of a program as the first word of a line.
///
/// PowerShell takes a line that starts with a quote for a string. So on Windows only the names that
/// need it are quoted: `C:/"Program Files"/toolrail.exe`.
fn program_word(path: &str, platform: Platform) -> String {
    // Double quotes do not keep these from being expanded, and then only Git Bash can be served.
    if platform != Platform::Windows || path.contains(['$', '`']) {
        return text::shell_word(path).into_owned();
    }
    let names: Vec<String> = path.split('/').map(quoted_if_needed).collect();
    names.join("/")
}

fn quoted_if_needed(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '.' | '_' | '-' | ':');
    if name.chars().all(is_plain) {
        return name.to_owned();
    }
    format!("\"{name}\"")
}

fn exists_guard(path: &str, exit_code: u8) -> String {
    format!("test -x {} || exit {exit_code}", text::shell_word(path))
}

/// What one of our command lines runs.
pub struct HookCommand {
    pub program: PathBuf,
    pub hook: Hook,
    pub source: HookSource,
}

/// Reads a line that runs one of our hooks and does nothing else. Any other line gives `None`.
pub fn parse(line: &str) -> Option<HookCommand> {
    let (guard, command) = line.rsplit_once(THEN_RUN).unwrap_or(("", line));
    let words = shlex::split(command)?;
    let [program, subcommand, options @ ..] = words.as_slice() else {
        return None;
    };
    let hook = Hook::ALL
        .into_iter()
        .find(|hook| hook.subcommand() == subcommand)?;

    let (options, source) = match options {
        [before @ .., flag, source] if flag == "--via" => (before, HookSource::by_name(source)?),
        _ => (options, HookSource::Project),
    };

    let name = Path::new(program).file_name()?.to_str()?;
    let runs_toolrail = match options {
        [] => name.trim_end_matches(".exe") == PROGRAM_NAME,
        // Our flag is evidence enough that a name such as `toolrail-1.2` is a renamed toolrail.
        [flag, _host_name] => flag == "--host" && name.starts_with(PROGRAM_NAME),
        _ => false,
    };
    let has_own_guard = guard.is_empty()
        || guard == ON_PATH_GUARD
        || [0, 1]
            .iter()
            .any(|&code| guard == exists_guard(program, code));
    if !runs_toolrail || !has_own_guard {
        return None;
    }
    Some(HookCommand {
        program: program.into(),
        hook,
        source,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_is_quoted_by_the_name_and_read_back() {
        for (path, word) in [
            ("C:/bin/toolrail.exe", "C:/bin/toolrail.exe"),
            ("C:/l'été 2/toolrail.exe", r#"C:/"l'été 2"/toolrail.exe"#),
            (
                "D:/R&D (old)/toolrail.exe",
                r#"D:/"R&D (old)"/toolrail.exe"#,
            ),
            ("C:/$dev/toolrail.exe", "'C:/$dev/toolrail.exe'"),
        ] {
            assert_eq!(program_word(path, Platform::Windows), word);
            let command = parse(&format!("{word} stop")).unwrap();
            assert_eq!(command.program, Path::new(path));
        }
    }
}
