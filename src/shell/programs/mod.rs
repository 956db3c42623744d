//! The catalog: the only place that knows any program's name, subcommands or options.
//!
//! It holds two kinds of rows, all constants, so nothing is built when toolrail starts.
//!
//! - A [`Program`] (`row.rs`) says what a program does to files and hosts. It is found by name, and
//!   a program without one is opaque. Each family has a file with a `PROGRAMS` table, listed in
//!   [`FAMILIES`]. An intricate program's row names a function that reads its [`Invocation`].
//! - A [`Pattern`](super::pattern::Pattern) picks out one way of calling a program. Tables of them
//!   say which commands are irreversible, which reformat files, and which have a
//!   [`Role`](crate::model::Role) (`roles/`). Rules ask `run.has_role(…)`, and never for a name.

mod archives;
mod behavior;
mod builtins;
mod conditions;
mod copying;
pub mod credentials;
mod databases;
mod files;
mod filters;
mod find;
mod formatters;
mod formatting_tasks;
mod git;
mod git_queries;
mod grep;
mod inline;
mod interpreters;
mod invocation;
mod irreversible;
mod lists;
mod machine;
mod network;
mod packages;
mod remote;
pub mod roles;
mod row;
pub mod search_filters;
mod system;
#[cfg(test)]
mod tests;
mod tokens;
mod viewers;
mod wrappers;

pub use conditions::fits;
pub use copying::move_file;
pub use inline::read_inline_code;

use self::invocation::{Invocation, describe, script_of};
use self::row::Program;
use super::interpreter::{Context, Interpreter, Ran};
use super::value::{Stream, Value};
use crate::model::{EffectKind, Nature, Run};
use crate::util::text::among;

const FAMILIES: &[&[Program]] = &[
    builtins::PROGRAMS,
    viewers::PROGRAMS,
    grep::PROGRAMS,
    filters::PROGRAMS,
    git::PROGRAMS,
    interpreters::PROGRAMS,
    files::PROGRAMS,
    copying::PROGRAMS,
    archives::PROGRAMS,
    lists::PROGRAMS,
    find::PROGRAMS,
    wrappers::PROGRAMS,
    packages::PROGRAMS,
    network::PROGRAMS,
    remote::PROGRAMS,
    databases::PROGRAMS,
    system::PROGRAMS,
    machine::PROGRAMS,
];

pub fn invoke(
    interpreter: &mut Interpreter,
    program: &Value,
    words: &[Value],
    stdin: Stream,
) -> Ran {
    let run = describe(interpreter, program, words);
    let name = family_name(&run.program).to_owned();
    let known = FAMILIES
        .iter()
        .copied()
        .flatten()
        .find(|row| row.names.contains(&name.as_str()));
    let only_asks = matches!(words, [only] if among(&only.text, "--help --version"));
    let nature = match known {
        Some(row) if row.nature == Nature::Builtin => Nature::Builtin,
        _ if only_asks => Nature::Transparent,
        _ => known.map_or(Nature::Opaque, |row| row.nature),
    };
    let index = interpreter.emit(EffectKind::Run(Run { nature, ..run }));
    interpreter.within(
        Context {
            by: Some(index),
            ..interpreter.context
        },
        |interpreter| {
            let ran = Ran {
                out: Stream::unknown(),
                proves: Some(index),
                ..Ran::default()
            };
            let mut call = Invocation {
                interpreter,
                name: &name,
                words,
                stdin,
                index,
                ran,
            };
            if program.holds.as_ref().is_some_and(|held| held.downloaded) {
                call.runs_download();
            }
            if !only_asks {
                known.inspect(|row| row.read(&mut call));
                formatters::recognize(&mut call);
                databases::recognize(&mut call);
                irreversible::recognize(&mut call);
            }
            roles::assign(call.run());
            if matches!(call.run().nature, Nature::Opaque | Nature::Sleeps) {
                call.interpreter.disk.disturbed = true;
            }
            call.ran
        },
    )
}

fn family_name(program: &str) -> &str {
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match program.split_once('.') {
        Some(("mkfs", _)) => "mkfs",
        _ if among(unversioned, "python pypy pip") => unversioned,
        _ => program,
    }
}
