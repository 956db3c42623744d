//! Lists the tables of programs, and finds a program's row in them by name.

use super::row::Program;
use super::{
    archives, builtins, copying, databases, files, find, git, grep, interpreters, machine, network,
    packages, remote, system, viewers, wrappers,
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
];

/// Programs that are also installed under their version, as `python3.12` is.
const VERSIONED: &[&str] = &["python", "pypy", "pip"];

/// Every row.
pub fn rows() -> impl Iterator<Item = &'static Program> {
    FAMILIES.iter().copied().flatten()
}

/// The row for a name that [`plain_name`] gave.
pub fn row_named(name: &str) -> Option<&'static Program> {
    rows().find(|row| row.names.contains(&name))
}

/// The name under which a program is listed: `python` for `python3.12`, `mkfs` for `mkfs.ext4`.
pub fn plain_name(program: &str) -> &str {
    if program.starts_with("mkfs.") {
        return "mkfs";
    }
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if VERSIONED.contains(&unversioned) {
        unversioned
    } else {
        program
    }
}
