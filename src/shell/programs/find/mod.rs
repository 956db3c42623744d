//! Programs that list files, and those that hand such a list to a command.
//!
//! No search is carried out here. A list is described as a [`crate::model::Find`], which flows down
//! the pipe and becomes the target of whatever acts on it. The disk is searched later, and only if
//! a rule needs to know the files.

mod command;
mod expression;
mod fd;
mod ls;
mod placeholder;
mod primaries;
mod roots;
mod xargs;

pub use primaries::named;
pub use roots::resolve_roots;

use super::row::Program;

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["ls"]).code(ls::ls).example(
        "rm $(ls src)",
        &["run rm x.py y.py", "delete x.py", "delete y.py"],
    ),
    Program::transparent(&["find", "gfind"])
        .code(command::find)
        .example(
            "find src -name '*.pyc' -delete",
            &["delete files found in src"],
        ),
    Program::transparent(&["fd", "fdfind"])
        .code(fd::fd)
        .example(
            "fd -e pyc . src -x rm",
            &["run rm {}", "delete files found in src"],
        ),
    Program::transparent(&["xargs"]).code(xargs::xargs).example(
        "xargs -I % rm %.txt <<< a",
        &["run rm a.txt", "delete a.txt"],
    ),
    Program::transparent(&["parallel"])
        .code(xargs::parallel)
        .example(
            "parallel -j 2 rm <<< a.txt",
            &["run rm a.txt", "delete a.txt"],
        ),
];
