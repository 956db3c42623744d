//! The programs that a repository's own configuration names, and the settings that switch them off.
//!
//! A clone brings no `.git/config`, but an archive does, and a `.git` file can point at any folder. So
//! only the user's and the system's configuration may name a filter. Git has no switch for all filters
//! at once, so each must be known by name. A glance at the file tells that most repositories have none;
//! for the rest, git lists its configuration once for each event.

use std::io::ErrorKind;
use std::path::Path;

use super::folders::GitFolders;
use crate::workspace::files;
use crate::workspace::git_answer::Failure;

/// The arguments that make git print what [`overrides`] reads.
pub const LIST: [&str; 4] = ["config", "--list", "--show-scope", "-z"];

const MAX_BYTES: u64 = 1 << 20;

/// Sections that name programs, or other files that may.
const SUSPECT_SECTIONS: &[&str] = &["[filter", "[hook", "[include"];

/// The filters of well-known tools, which stay on. They are looked up on the user's `PATH`, and
/// without them clean files would look modified.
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

/// What switches off a filter, and what a hook.
const NO_FILTER: &[&str] = &["clean=", "smudge=", "process=", "required=false"];
const NO_HOOK: &[&str] = &["enabled=false"];

/// A section of the configuration that names a program, and the settings that switch it off.
struct Switch<'a> {
    section: &'a str,
    settings: &'static [&'static str],
}

/// False only if it is certain that the repository at `top` names no program.
pub fn may_name_programs(top: &Path) -> bool {
    let Some(folders) = GitFolders::of(top) else {
        return true;
    };
    is_suspect(&folders.common.join("config")) || is_suspect(&folders.own.join("config.worktree"))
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
    may_extend_lfs
        || SUSPECT_SECTIONS
            .iter()
            .any(|section| text.contains(section))
}

/// Values for `git -c` that switch off each program that the repository's own files name.
pub fn overrides(listing: &[u8]) -> Result<Vec<String>, Failure> {
    let listing = String::from_utf8_lossy(listing);
    // Scopes and settings alternate. A setting is its key, a newline and its value.
    let mut fields = listing.split('\0');
    let mut overrides = Vec::new();
    while let (Some(scope), Some(setting)) = (fields.next(), fields.next()) {
        if !matches!(scope, "local" | "worktree") {
            continue;
        }
        let (key, value) = setting.split_once('\n').unwrap_or((setting, ""));
        let Some(Switch { section, settings }) = switch_for(key, value) else {
            continue;
        };
        // `git -c` has no way to spell such a name.
        if section.contains(['=', char::REPLACEMENT_CHARACTER]) {
            let problem =
                "was not asked, because the repository names a program that cannot be switched off";
            return Err(Failure::Broken(problem.to_owned()));
        }
        overrides.extend(
            settings
                .iter()
                .map(|setting| format!("{section}.{setting}")),
        );
    }
    Ok(overrides)
}

/// `None` if the setting makes git run nothing that must be switched off.
fn switch_for<'a>(key: &'a str, value: &str) -> Option<Switch<'a>> {
    let (section, name) = key.rsplit_once('.')?;
    let is_filter = section.starts_with("filter.") && matches!(name, "clean" | "process");
    if is_filter && !is_known_filter(value) {
        return Some(Switch {
            section,
            settings: NO_FILTER,
        });
    }
    // git-lfs would run the extension, so git-lfs itself must not run.
    if section.starts_with("lfs.extension.") {
        return Some(Switch {
            section: "filter.lfs",
            settings: NO_FILTER,
        });
    }
    if section.starts_with("hook.") {
        return Some(Switch {
            section,
            settings: NO_HOOK,
        });
    }
    None
}

fn is_known_filter(command: &str) -> bool {
    let (program, arguments) = command.split_once(' ').unwrap_or((command, ""));
    let program = program
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(program);
    let name = SYSTEM_FOLDERS
        .iter()
        .find_map(|folder| program.strip_prefix(folder))
        .unwrap_or(program);
    KNOWN_FILTERS.contains(&format!("{name} {arguments}").trim_end())
}
