//! Commands that a task runner starts one after another, each in a shell of its own, until one fails.

use std::path::Path;

use crate::shell::interpreter::{Context, Interpreter, Ran};
use crate::shell::scope::Dir;
use crate::shell::value::Stream;

/// The steps so far, as one result.
pub struct Sequence {
    so_far: Ran,
}

/// How one step is run.
#[derive(Clone, Copy, Default)]
pub struct Step {
    /// The runner may leave it out.
    pub is_doubtful: bool,
    /// The runner goes on if it fails.
    pub may_fail: bool,
}

impl Sequence {
    pub fn new(interpreter: &Interpreter) -> Sequence {
        let so_far = Ran {
            out: Stream::unknown(),
            proves: interpreter.context.after,
            ..Ran::default()
        };
        Sequence { so_far }
    }

    /// Adds a step, which `read` reads.
    pub fn add(
        &mut self,
        interpreter: &mut Interpreter,
        step: Step,
        read: impl FnOnce(&mut Interpreter) -> Ran,
    ) {
        if self.so_far.succeeds == Some(false) {
            return;
        }
        let outer = interpreter.context;
        let context = Context {
            conditional: outer.conditional || step.is_doubtful || self.so_far.is_question,
            after: self.so_far.proves,
            ..outer
        };
        let ran = interpreter.within(context, |interpreter| interpreter.subshell(read));
        self.so_far.out.append(ran.out);
        if step.may_fail {
            return;
        }
        let fails = ran.succeeds == Some(false);
        if ran.is_question || (fails && step.is_doubtful) {
            self.doubt_the_rest();
        } else if fails {
            self.so_far.succeeds = Some(false);
        }
        if !step.is_doubtful {
            self.so_far.proves = ran.proves.or(self.so_far.proves);
        }
    }

    /// Notes that the runner may stop here.
    pub fn doubt_the_rest(&mut self) {
        self.so_far.is_question = true;
    }

    pub fn finish(self) -> Ran {
        self.so_far
    }
}

/// Makes the current subshell a new `sh` in `dir`. It keeps the variables, which may have been exported.
pub fn start_shell_in(interpreter: &mut Interpreter, dir: &Path) {
    let dir = Dir::Known(interpreter.disk.follow(dir));
    interpreter.scope.start_shell(dir, Vec::new());
}
