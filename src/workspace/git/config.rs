//! The programs that a repository's own configuration names, and the settings that switch them off.
//!
//! A clone brings no `.git/config`, but an archive does, and a `.git` file can point at any folder. So
//! only the user's and the system's configuration may name a filter. Git has no switch for all filters
//! at once, so each must be known by name. A glance at the file tells that most repositories have none;
//! for the rest, git lists its configuration once for each event.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::command::Failure;
use crate::workspace::files;

/// The arguments that make git print what [`overrides`] reads.
pub const LIST: [&str; 4] = ["config", "--list", "--show-scope", "-z"];

const MAX_BYTES: u64 = 1 << 20;

/// Sections that name programs, or other files that may.
const SUSPECT_SECTIONS: &[&str] = &["[filter", "[hook", "[include"];

/// What these tools write into a repository's configuration. They are looked up on the user's `PATH`,
/// and without them clean files would look modified.
const KNOWN_FILTERS: &[&str] = &[
    "cat",
    "git-crypt clean",
    "git-lfs clean %f",
    "git-lfs clean -- %f",
    "git-lfs filter-process",
    "git-lfs filter-process --skip",
];

/// Where packages put those tools. git-crypt writes its full path.
const SYSTEM_FOLDERS: &[&str] = &["/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];

/// False only if it is certain that the repository at `top` names no program.
pub fn may_name_programs(top: &Path) -> bool {
    let Some(folders) = GitFolders::of(top) else {
        return true;
    };
    is_suspect(&folders.common.join("config")) || is_suspect(&folders.own.join("config.worktree"))
}

/// Where a work tree's repository is. The paths are read exactly as git reads them, since any tidying
/// would let a repository show us one folder and git another.
pub struct GitFolders {
    /// It holds this work tree's `HEAD` and index.
    pub own: PathBuf,
    /// It holds what linked work trees share.
    pub common: PathBuf,
}

impl GitFolders {
    pub fn of(top: &Path) -> Option<GitFolders> {
        let mut own = top.join(".git");
        if !own.is_dir() {
            own = top.join(path_in(&own, b"gitdir: ")?);
        }
        let pointer = own.join("commondir");
        let common = if pointer.exists() {
            own.join(path_in(&pointer, b"")?)
        } else {
            own.clone()
        };
        Some(GitFolders { own, common })
    }
}

fn path_in(file: &Path, prefix: &[u8]) -> Option<PathBuf> {
    let (bytes, _) = files::read_start(file, MAX_BYTES).ok()?;
    let mut path = bytes.strip_prefix(prefix)?;
    while let [rest @ .., b'\n' | b'\r'] = path {
        path = rest;
    }
    (!path.contains(&0)).then(|| files::path_from_bytes(path))
}

fn is_suspect(file: &Path) -> bool {
    let bytes = match files::read_start(file, MAX_BYTES) {
        Ok((bytes, metadata)) if metadata.len() <= MAX_BYTES => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return false,
        _ => return true,
    };
    let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
    // A backslash could hide the word.
    let may_extend_lfs =
        text.contains("[lfs") && (text.contains("extension") || text.contains('\\'));
    may_extend_lfs || SUSPECT_SECTIONS.iter().any(|it| text.contains(it))
}

/// Values for `git -c` that switch off each program that the repository's own files name.
pub fn overrides(listing: &[u8]) -> Result<Vec<String>, Failure> {
    let listing = String::from_utf8_lossy(listing);
    let mut fields = listing.split('\0');
    let mut overrides = Vec::new();
    while let (Some(scope), Some(setting)) = (fields.next(), fields.next()) {
        if !matches!(scope, "local" | "worktree") {
            continue;
        }
        let (key, value) = setting.split_once('\n').unwrap_or((setting, ""));
        let Some((owner, name)) = key.rsplit_once('.') else {
            continue;
        };
        let is_filter = owner.starts_with("filter.") && matches!(name, "clean" | "process");
        let (owner, settings): (&str, &[&str]) = if is_filter && !is_known_filter(value) {
            (owner, NO_FILTER)
        } else if owner.starts_with("lfs.extension.") {
            // git-lfs would run the extension.
            ("filter.lfs", NO_FILTER)
        } else if owner.starts_with("hook.") {
            (owner, &["enabled=false"])
        } else {
            continue;
        };
        if owner.contains(['=', char::REPLACEMENT_CHARACTER]) {
            return Err(Failure::Broken(
                "was not asked, because the repository names a program that cannot be switched off"
                    .into(),
            ));
        }
        overrides.extend(settings.iter().map(|setting| format!("{owner}.{setting}")));
    }
    Ok(overrides)
}

const NO_FILTER: &[&str] = &["clean=", "smudge=", "process=", "required=false"];

fn is_known_filter(command: &str) -> bool {
    let (program, arguments) = command.split_once(' ').unwrap_or((command, ""));
    let program = program
        .strip_prefix('"')
        .and_then(|it| it.strip_suffix('"'))
        .unwrap_or(program);
    let name = SYSTEM_FOLDERS
        .iter()
        .find_map(|folder| program.strip_prefix(folder))
        .unwrap_or(program);
    KNOWN_FILTERS.contains(&format!("{name} {arguments}").trim_end())
}
