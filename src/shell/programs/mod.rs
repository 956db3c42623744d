//! What programs do, a table for each family. A program in none of them is opaque.

mod archives;
mod builtins;
mod conditions;
mod copying;
pub mod credentials;
mod databases;
mod files;
mod filters;
mod find;
mod formatters;
mod git;
mod git_queries;
mod grep;
mod inline;
mod interpreters;
mod irreversible;
mod lists;
mod network;
mod remote;
pub mod search_filters;
mod system;
mod tokens;
mod viewers;
mod wrappers;

use std::path::Path;

pub use conditions::fits;
pub use copying::move_file;
pub use inline::read_inline_code;

use super::args::Args;
use super::interpreter::{Context, Interpreter, Ran};
use super::value::{Stream, Value};
use crate::model::{EffectKind, Nature, Run, Word};
use crate::util::text::among;

/// Names with spaces between, what they do besides their effects, and how to find those effects.
pub struct Program(&'static str, Nature, fn(&mut Invocation));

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
    network::PROGRAMS,
    remote::PROGRAMS,
    databases::PROGRAMS,
    system::PROGRAMS,
];

/// One program about to run.
pub struct Invocation<'r, 'a> {
    interpreter: &'r mut Interpreter<'a>,
    /// Without folder or version: `python` for `/usr/bin/python3.11`.
    name: &'r str,
    words: &'r [Value],
    stdin: Stream,
    /// The index of its [`Run`].
    index: usize,
    ran: Ran,
}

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
        .find(|Program(names, ..)| among(&name, names));
    let only_asks = matches!(words, [only] if among(&only.text, "--help --version"));
    let nature = match known {
        Some(Program(_, Nature::Builtin, _)) => Nature::Builtin,
        _ if only_asks => Nature::Transparent,
        _ => known.map_or(Nature::Opaque, |Program(_, nature, _)| *nature),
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
                known.inspect(|Program(_, _, read)| read(&mut call));
                formatters::recognize(&mut call);
                databases::recognize(&mut call);
                irreversible::recognize(&mut call);
            }
            if matches!(call.run().nature, Nature::Opaque | Nature::Sleeps) {
                call.interpreter.disk.disturbed = true;
            }
            call.ran
        },
    )
}

fn describe(interpreter: &Interpreter, program: &Value, words: &[Value]) -> Run {
    // In `$VENV/bin/pytest` the folder is unknown, but the program is not.
    let name = program
        .text
        .rsplit('/')
        .next()
        .filter(|name| !program.unknown || !name.contains(['$', '{', '…']));
    Run {
        program: name.unwrap_or_default().trim_end_matches(".exe").to_owned(),
        spelled: program.text.clone(),
        args: words
            .iter()
            .map(|word| Word {
                text: word.text.clone(),
                known: !word.unknown,
            })
            .collect(),
        dir: interpreter.scope.settings.dir.known().map(Path::to_owned),
        remote: interpreter.context.remote,
        detached: interpreter.context.detached,
        bounded: interpreter.context.bounded,
        ..Run::default()
    }
}

fn family_name(program: &str) -> &str {
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match program.split_once('.') {
        Some(("mkfs", _)) => "mkfs",
        _ if among(unversioned, "python pypy pip") => unversioned,
        _ => program,
    }
}

impl Invocation<'_, '_> {
    fn args(&self, valued: &str) -> Args {
        Args::parse(self.words, valued)
    }

    fn leading(&self, valued: &str) -> Args {
        Args::leading(self.words, valued)
    }

    fn run(&mut self) -> &mut Run {
        match &mut self.interpreter.effects.list[self.index].kind {
            EffectKind::Run(run) => run,
            _ => unreachable!("an invocation's index is that of its run"),
        }
    }

    fn take_stdin(&mut self) -> Stream {
        std::mem::take(&mut self.stdin)
    }

    /// Gives the run a second name: `words` is the same command spelled another way.
    fn alias(&mut self, words: &[Value]) {
        if let Some((program, rest)) = words.split_first() {
            self.run().alias = Some(Box::new(describe(self.interpreter, program, rest)));
        }
    }

    /// Reads what this program starts, in a shell of its own. Its success is ours.
    fn starts(&mut self, read: impl FnOnce(&mut Interpreter, Stream) -> Ran) {
        let stdin = self.take_stdin();
        let context = Context {
            after: Some(self.index),
            ..self.interpreter.context
        };
        self.ran = self.interpreter.within(context, |interpreter| {
            interpreter
                .subshell(|interpreter| interpreter.deeper(|interpreter| read(interpreter, stdin)))
        });
    }

    /// Marks this program as one that does nothing but start others.
    fn is_wrapper(&mut self) {
        let run = self.run();
        (run.wrapper, run.nature) = (true, Nature::Transparent);
    }

    fn wraps(&mut self, words: &[Value]) {
        if !words.is_empty() {
            self.is_wrapper();
            self.starts(|interpreter, stdin| interpreter.command(words, stdin));
        }
    }

    fn wraps_script(&mut self, script: &Value) {
        self.is_wrapper();
        if script.holds.as_ref().is_some_and(|held| held.downloaded) {
            self.runs_download();
        }
        self.starts(|interpreter, stdin| script_of(interpreter, script, stdin));
    }

    fn runs_download(&mut self) {
        self.interpreter
            .emit(EffectKind::Hazard(crate::model::Hazard::RemoteScript));
    }
}

/// Reads a script held in a word. Its unknown parts stay as written, so they are unknown in it too.
fn script_of(interpreter: &mut Interpreter, script: &Value, stdin: Stream) -> Ran {
    interpreter.script(
        &script
            .text
            .replace("$(…)", "${_}")
            .replace("$((…))", "${_}")
            .replace("…}", "}"),
        stdin,
    )
}

fn nothing(_: &mut Invocation) {}
