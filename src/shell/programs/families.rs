//! Lists the tables of programs, and finds a program's row in them by name.

use super::name_filter::{NameFilter, NameKey};
use super::row::Program;
use super::{
    archives, builtins, copying, databases, files, find, git, grep, interpreters, launchers,
    machine, network, packages, remote, system, viewers, windows, wrappers,
};

const FAMILIES: &[&[Program]] = &[
    builtins::PROGRAMS,
    viewers::PROGRAMS,
    grep::PROGRAMS,
    git::PROGRAMS,
    interpreters::PROGRAMS,
    files::PROGRAMS,
    copying::PROGRAMS,
    archives::PROGRAMS,
    find::PROGRAMS,
    wrappers::PROGRAMS,
    packages::PROGRAMS,
    network::PROGRAMS,
    remote::PROGRAMS,
    databases::PROGRAMS,
    system::PROGRAMS,
    machine::PROGRAMS,
    launchers::PROGRAMS,
    windows::PROGRAMS,
];

/// The names in each of the families.
static NAMES: [NameFilter; FAMILIES.len()] = {
    let mut names = [NameFilter::EMPTY; FAMILIES.len()];
    let mut index = 0;
    while index < FAMILIES.len() {
        let mut rows = FAMILIES[index];
        while let [row, later @ ..] = rows {
            names[index].add(row.names);
            rows = later;
        }
        index += 1;
    }
    names
};

/// GNU's tools, which Homebrew and the BSDs install with a `g` in front.
#[rustfmt::skip]
const GNU_TOOLS: &[&str] = &[
    "base32", "base64", "cat", "chgrp", "chmod", "chown", "comm", "cp", "cut", "date", "dd", "df",
    "diff", "du", "echo", "egrep", "env", "fgrep", "fold", "grep", "head", "install", "ln", "ls",
    "md5sum", "mkdir", "mv", "nice", "nl", "nohup", "od", "paste", "printenv", "printf", "readlink",
    "realpath", "rm", "rmdir", "seq", "sha256sum", "shred", "sleep", "sort", "stat", "stdbuf",
    "tac", "tail", "tee", "time", "touch", "tr", "truncate", "uniq", "unlink", "wc", "xargs",
];

/// Programs that are also installed under their version, as `python3.12` is.
const VERSIONED: &[&str] = &["python", "pypy", "pip"];

/// Every row.
#[cfg(test)]
pub fn rows() -> impl Iterator<Item = &'static Program> {
    FAMILIES.iter().copied().flatten()
}

/// The row for a name that [`plain_name`] gave.
pub fn row_named(name: &str) -> Option<&'static Program> {
    let key = NameKey::of(name);
    let families = FAMILIES.iter().zip(&NAMES);
    families
        .filter(|(_, names)| names.may_hold(key))
        .flat_map(|(rows, _)| *rows)
        .find(|row| row.names.contains(&name))
}

/// The name under which a program is listed: `python` for `python3.12`, `mkfs` for `mkfs.ext4`.
pub fn plain_name(program: &str) -> &str {
    if program.starts_with("mkfs.") {
        return "mkfs";
    }
    if program.starts_with("newfs_") {
        return "newfs";
    }
    if let Some(usual_name) = without_gnu_prefix(program) {
        return usual_name;
    }
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if VERSIONED.contains(&unversioned) {
        unversioned
    } else {
        program
    }
}

/// `rm` for `grm`.
pub fn without_gnu_prefix(program: &str) -> Option<&'static str> {
    let name = program.strip_prefix('g')?;
    GNU_TOOLS.iter().copied().find(|tool| *tool == name)
}
