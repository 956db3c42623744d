//! Programs that search text: which files they read, and what they let through a pipe.
//!
//! A search is noted as a read with a [`crate::model::Search`], from which a rule can later tell
//! whether it would show lines of a file that is secret. The options that choose files are read in
//! `search_filters.rs`, which the hosts' search tools use too.

mod command;
mod listing;
mod steps;

use super::row::Program;

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["grep", "egrep", "fgrep", "zgrep"])
        .code(command::grep)
        .example("grep -A 2 TODO a.txt src", &["show matches in a.txt"]),
    Program::transparent(&["rg", "ag", "ack"])
        .code(command::ripgrep)
        .example(
            "rg -l TODO src | xargs rm",
            &[
                "read src",
                "run xargs rm",
                "run rm {}",
                "delete files found in src",
            ],
        ),
];
