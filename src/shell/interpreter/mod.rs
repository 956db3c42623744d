//! Walks a command as a shell would, noting effects instead of causing them.

mod command;
mod control;
mod files;

use std::ops::Range;
use std::path::Path;

use super::disk::{Disk, Overlay};
use super::parser;
use super::scope::{Dir, Scope};
use super::syntax::Block;
use super::value::Stream;
use crate::model::{
    DeclaredPrograms, Effect, EffectKind, Effects, Hazard, NoDeclarations, View, limits,
};

pub struct Interpreter<'a> {
    pub disk: Overlay<'a>,
    /// What the policy says about programs.
    pub declared: &'a dyn DeclaredPrograms,
    pub scope: Scope,
    pub context: Context,
    pub effects: Effects,
    /// Statements read so far, loops and calls unrolled.
    steps: usize,
    /// Bytes that expansion may still add.
    room: usize,
    /// The functions being read, outermost first.
    calling: Vec<String>,
    /// Runs put in the background since the last `wait`.
    pub jobs: Vec<usize>,
    /// The effects of the latest redirection to a file, and what went there.
    last_saved: Option<(Range<usize>, Stream)>,
}

/// The circumstances of the statement being read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    pub conditional: bool,
    pub after: Option<usize>,
    pub by: Option<usize>,
    pub remote: bool,
    pub detached: bool,
    pub bounded: bool,
    /// In a pipeline or in the background.
    pub forked: bool,
    /// Its output may go to another command.
    pub captured: bool,
    /// In a loop that is read once, whose tests may go either way in later laps.
    pub looping: bool,
    pub depth: usize,
}

/// What came of a statement.
#[derive(Debug, Default)]
pub struct Ran {
    pub out: Stream,
    /// Whether it succeeds, if the disk decides that.
    pub succeeds: Option<bool>,
    /// Like `echo`, it passes on the success of what leads to it.
    pub cannot_fail: bool,
    /// The last run that its success proves.
    pub proves: Option<usize>,
    /// `exit`, `return`, `break` or `continue`: what follows in its block does not run.
    pub leaves: Option<Leave>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leave {
    Loop,
    Function,
    Shell,
    /// `exit` with a status that is not zero.
    Failing,
}

/// A simple command takes two steps. More would not be read and judged in two seconds.
const MAX_STEPS: usize = 400_000;

impl<'a> Interpreter<'a> {
    pub fn new(disk: &'a dyn Disk, dir: &Path) -> Interpreter<'a> {
        let disk = Overlay::new(disk);
        let dir = disk.follow(&disk.resolve(Path::new("/"), dir));
        Interpreter {
            disk,
            declared: &NoDeclarations,
            scope: Scope::new(Dir::Known(dir)),
            context: Context::default(),
            effects: Effects::default(),
            steps: 0,
            room: 4 * limits::COMMAND_BYTES,
            calling: Vec::new(),
            jobs: Vec::new(),
            last_saved: None,
        }
    }

    /// Reads a whole command, whose output goes to the model.
    pub fn read_line(&mut self, command: &str) {
        let ran = self.script(command, Stream::default());
        self.deliver(&ran.out, None);
        self.effects.proven = ran.proves;
        self.effects.end_dir = self.scope.settings.dir.known().map(Path::to_owned);
    }

    pub fn script(&mut self, source: &str, stdin: Stream) -> Ran {
        if self.context.depth > 0 {
            self.steps += source.len() / 8;
        }
        if self.effects.past_limit.is_some() {
            return Ran::default();
        }
        self.block(&parser::parse(source, self.context.depth), stdin)
    }

    /// The output of `$(…)` or `<(…)`.
    pub fn substitute(&mut self, body: &Block) -> Stream {
        let read = |interpreter: &mut Self| {
            interpreter.deeper(|interpreter| interpreter.block(body, Stream::default()))
        };
        self.within(
            Context {
                captured: true,
                ..self.context
            },
            |interpreter| interpreter.subshell(read),
        )
        .out
    }

    /// Reads with a context of its own.
    pub fn within<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = read(self);
        self.context = outer;
        result
    }

    pub fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Ran) -> Ran {
        if self.context.depth >= limits::NESTING {
            return self.too_deep();
        }
        self.within(
            Context {
                depth: self.context.depth + 1,
                ..self.context
            },
            read,
        )
    }

    fn too_deep(&mut self) -> Ran {
        self.effects.past_limit = Some(format!(
            "is nested more than {} levels deep",
            limits::NESTING
        ));
        Ran::default()
    }

    /// Counts a statement. False once the reading has been given up.
    fn step(&mut self) -> bool {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            self.effects.past_limit = Some(format!("unrolls to more than {MAX_STEPS} steps"));
        }
        self.effects.past_limit.is_none()
    }

    /// Reads in a copy of the shell, whose changes do not last.
    pub fn subshell(&mut self, read: impl FnOnce(&mut Self) -> Ran) -> Ran {
        let mark = self.scope.mark();
        let ran = read(self);
        self.scope.restore(mark);
        Ran {
            leaves: None,
            ..ran
        }
    }

    pub fn can_grow(&self) -> bool {
        self.room > 0
    }

    pub fn grow(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    pub fn emit(&mut self, kind: EffectKind) -> usize {
        let Context {
            conditional,
            by,
            after,
            ..
        } = self.context;
        self.effects.list.push(Effect {
            kind,
            certain: !conditional,
            by,
            after,
        });
        self.effects.list.len() - 1
    }

    /// What would wreck this machine is, on another, for the user to decide.
    pub fn ruin(&mut self, what: &'static str) {
        self.emit(EffectKind::Hazard(if self.context.remote {
            Hazard::Irreversible(what)
        } else {
            Hazard::Ruin(what)
        }));
    }

    /// Settles where the files in a stream end up: in `sink`, or else before the model.
    pub fn deliver(&mut self, stream: &Stream, sink: Option<View>) {
        for &(index, form) in &stream.content {
            if let EffectKind::Read(read) = &mut self.effects.list[index].kind
                && read.view != View::Uploaded
            {
                read.view = sink.unwrap_or(form);
            }
        }
    }
}
