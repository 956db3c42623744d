//! One call of a program, as a row's code sees it.
//!
//! An [`Invocation`] holds the expanded arguments and the input. The code notes effects through
//! its interpreter, and says in `ran` what the program prints and whether it succeeds.

use std::path::Path;

use crate::model::{EffectKind, Nature, Run, Word};
use crate::shell::args::Args;
use crate::shell::interpreter::{Context, Interpreter, Ran};
use crate::shell::value::{Stream, Value};

/// One program about to run.
pub struct Invocation<'r, 'a> {
    pub interpreter: &'r mut Interpreter<'a>,
    /// Without folder or version: `python` for `/usr/bin/python3.11`.
    pub name: &'r str,
    pub words: &'r [Value],
    pub stdin: Stream,
    /// The index of its [`Run`].
    pub index: usize,
    pub ran: Ran,
}

pub fn describe(interpreter: &Interpreter, program: &Value, words: &[Value]) -> Run {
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

impl Invocation<'_, '_> {
    pub fn args(&self, valued: &[&str]) -> Args {
        Args::parse(self.words, valued)
    }

    pub fn leading(&self, valued: &[&str]) -> Args {
        Args::leading(self.words, valued)
    }

    pub fn run(&mut self) -> &mut Run {
        match &mut self.interpreter.effects.list[self.index].kind {
            EffectKind::Run(run) => run,
            _ => unreachable!("an invocation's index is that of its run"),
        }
    }

    pub fn take_stdin(&mut self) -> Stream {
        std::mem::take(&mut self.stdin)
    }

    /// Gives the run a second name: `words` is the same command spelled another way.
    pub fn alias(&mut self, words: &[Value]) {
        if let Some((program, rest)) = words.split_first() {
            self.run().alias = Some(Box::new(describe(self.interpreter, program, rest)));
        }
    }

    /// Reads what this program starts, in a shell of its own. Its success is ours.
    pub fn starts(&mut self, read: impl FnOnce(&mut Interpreter, Stream) -> Ran) {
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
    pub fn is_wrapper(&mut self) {
        let run = self.run();
        (run.wrapper, run.nature) = (true, Nature::Transparent);
    }

    pub fn wraps(&mut self, words: &[Value]) {
        if !words.is_empty() {
            self.is_wrapper();
            self.starts(|interpreter, stdin| interpreter.command(words, stdin));
        }
    }

    pub fn wraps_script(&mut self, script: &Value) {
        self.is_wrapper();
        if script.holds.as_ref().is_some_and(|held| held.downloaded) {
            self.runs_download();
        }
        self.starts(|interpreter, stdin| script_of(interpreter, script, stdin));
    }

    pub fn runs_download(&mut self) {
        self.interpreter
            .emit(EffectKind::Hazard(crate::model::Hazard::RemoteScript));
    }
}

/// Reads a script held in a word. Its unknown parts stay as written, so they are unknown in it too.
pub fn script_of(interpreter: &mut Interpreter, script: &Value, stdin: Stream) -> Ran {
    interpreter.script(
        &script
            .text
            .replace("$(…)", "${_}")
            .replace("$((…))", "${_}")
            .replace("…}", "}"),
        stdin,
    )
}
