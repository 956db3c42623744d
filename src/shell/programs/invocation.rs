//! One call of a program, as a row's code sees it.
//!
//! An [`Invocation`] holds the expanded arguments and the input. The code notes effects through
//! its interpreter, and says in `ran` what the program prints and whether it succeeds.

use std::path::Path;

use crate::model::{EffectKind, FileKind, Hazard, Nature, PosixShell, Run, Word};
use crate::shell::args::Args;
use crate::shell::interpreter::{Context, Interpreter, Ran};
use crate::shell::options::{Expansion, Splitting};
use crate::shell::value::{Stream, Value};

/// One program about to run.
pub struct Invocation<'r, 'a> {
    pub interpreter: &'r mut Interpreter<'a>,
    /// Without folder or version: `python` for `/usr/bin/python3.11`.
    pub name: &'r str,
    /// Its arguments, expanded.
    pub words: &'r [Value],
    pub stdin: Stream,
    /// The index of its [`Run`].
    pub index: usize,
    /// What it prints, and whether it succeeds.
    pub ran: Ran,
}

/// The [`Run`] of a command, before the catalog has said anything about it.
pub fn describe(interpreter: &Interpreter, program: &Value, words: &[Value]) -> Run {
    Run {
        program: program_name(program).to_owned(),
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

/// Without its folder. It is empty if it cannot be determined.
fn program_name(program: &Value) -> &str {
    let name = program.text.rsplit('/').next().unwrap_or_default();
    // Whichever shell these name, it takes the options that all shells share.
    if program.unknown && matches!(name, "$SHELL" | "$BASH") {
        return "sh";
    }
    // In `$VENV/bin/pytest` the folder is unknown, but the program is not.
    if program.unknown && name.contains(['$', '{', '…']) {
        return "";
    }
    name.trim_end_matches(".exe")
}

impl<'r, 'a> Invocation<'r, 'a> {
    /// `index` is that of the run among the effects. Until a row says more, the output is unknown.
    pub fn new(
        interpreter: &'r mut Interpreter<'a>,
        index: usize,
        name: &'r str,
        words: &'r [Value],
        stdin: Stream,
    ) -> Self {
        let ran = Ran {
            out: Stream::unknown(),
            proves: Some(index),
            ..Ran::default()
        };
        Invocation {
            interpreter,
            name,
            words,
            stdin,
            index,
            ran,
        }
    }

    /// The arguments, by [`Args::parse`].
    pub fn args(&self, valued: &[&str]) -> Args {
        Args::parse(self.words, valued)
    }

    /// The arguments, by [`Args::leading`].
    pub fn leading(&self, valued: &[&str]) -> Args {
        Args::leading(self.words, valued)
    }

    /// The run among the effects, in which a row notes what it learns.
    pub fn run(&mut self) -> &mut Run {
        match &mut self.interpreter.effects.list[self.index].kind {
            EffectKind::Run(run) => run,
            _ => unreachable!("an invocation's index is that of its run"),
        }
    }

    /// The working directory, if it is known.
    pub fn dir(&self) -> Option<&Path> {
        self.interpreter.scope.settings.dir.known()
    }

    /// What kind of file a word names. `None` if it is missing, or if the word is unknown.
    pub fn kind_of(&self, file: &Value) -> Option<FileKind> {
        self.interpreter.disk.kind(&self.interpreter.path(file)?)
    }

    /// The input, which can be read only once.
    pub fn take_stdin(&mut self) -> Stream {
        std::mem::take(&mut self.stdin)
    }

    /// Gives the run a further name: `words` is the same command spelled another way.
    pub fn alias(&mut self, words: &[Value]) {
        if let Some((program, rest)) = words.split_first() {
            let mut alias = describe(self.interpreter, program, rest);
            alias.alias = self.run().alias.take();
            self.run().alias = Some(Box::new(alias));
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

    /// Marks this run as one that may do anything.
    pub fn is_opaque(&mut self) {
        self.run().nature = Nature::Opaque;
    }

    /// Notes that it may change files that its effects do not name.
    pub fn may_change_more(&mut self) {
        self.interpreter.effects.may_change_more = true;
    }

    /// Marks this program as one that does nothing but start others.
    pub fn mark_as_wrapper(&mut self) {
        let run = self.run();
        run.wrapper = true;
        run.nature = Nature::Transparent;
    }

    /// Starts the command in `words`, if there is one, and does nothing else.
    pub fn wraps(&mut self, words: &[Value]) {
        if !words.is_empty() {
            self.mark_as_wrapper();
            self.starts(|interpreter, stdin| interpreter.command(words, stdin));
        }
    }

    /// Has a shell run `script`, and does nothing else.
    pub fn wraps_script(&mut self, script: &Value) {
        self.mark_as_wrapper();
        self.executes(script);
        let is_zsh = self.name == "zsh";
        self.starts(|interpreter, stdin| {
            // That the outer shell is zsh does not tell which one `watch` or `su` starts.
            if !is_zsh && interpreter.expansion().splitting == Splitting::Never {
                interpreter.scope.settings.expansion = Expansion::of(PosixShell::Unknown);
            }
            script_of(interpreter, script, stdin)
        });
    }

    /// Notes that a word is run as code, which is a hazard if it holds a download.
    pub fn executes(&mut self, code: &Value) {
        if code.holds.as_ref().is_some_and(|held| held.downloaded) {
            self.runs_download();
        }
    }

    /// Notes that downloaded text is run as code.
    pub fn runs_download(&mut self) {
        self.interpreter
            .emit(EffectKind::Hazard(Hazard::RemoteScript));
    }
}

/// Reads a script held in a word. Its unknown parts stay as written, so they are unknown in it too.
pub fn script_of(interpreter: &mut Interpreter, script: &Value, stdin: Stream) -> Ran {
    interpreter.script(&as_source(script), stdin)
}

/// The text of a script. Our placeholders are valid in no shell, so a variable stands in for them.
pub fn as_source(script: &Value) -> String {
    script
        .text
        .replace("$(…)", "${_}")
        .replace("$((…))", "${_}")
        .replace("…}", "}")
}
