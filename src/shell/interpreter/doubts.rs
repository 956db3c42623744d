//! Tells what is certain to happen in a project's script.
//!
//! On the command line, whatever may run is judged, since the agent wrote it and can reword it. A script is
//! somebody else's, and only what it is certain to do counts. So more is in doubt there:
//!
//! | In doubt | Example |
//! |---|---|
//! | What depends on a *question*: a test whose answer we do not know | `[ -n "$CI" ] && git clean -fd` |
//! | What follows a jump that may be taken | `[ "$sure" = y ] \|\| exit 1; git clean -fd` |
//! | A variable or a directory that a branch may have changed | `if …; then cd build; fi; rm -r *` |
//!
//! A command that does some work is no question, and is expected to succeed: `tsc && git clean -fd`.

use super::context::Context;
use super::ran::{Leave, Ran};
use super::script_state::PossibleJumps;
use super::state::Interpreter;

impl Interpreter<'_> {
    /// Whether the statement that is being read is in one of the project's scripts.
    pub fn is_in_script(&self) -> bool {
        self.context.script.is_some()
    }

    /// Whether it is in a script, and may not run.
    pub fn is_doubtful_in_script(&self) -> bool {
        self.is_in_script() && self.context.conditional
    }

    /// Notes that the script may jump here, which puts in doubt all that the jump would pass over.
    pub fn note_possible_jump(&mut self, leave: Leave) {
        if !self.is_in_script() {
            return;
        }
        let jumps = &mut self.scripts.jumps;
        match leave {
            Leave::Loop => jumps.out_of_loop = true,
            Leave::Function => jumps.out_of_function = true,
            Leave::Shell => jumps.succeeding_exit = true,
            Leave::Failing => jumps.failing_exit = true,
        }
    }

    /// Calls `read`, as something that may not run if an earlier jump may have passed over it.
    pub(super) fn unless_jumped_over(&mut self, read: impl FnOnce(&mut Self) -> Ran) -> Ran {
        if !self.is_in_script() || self.scripts.jumps == PossibleJumps::default() {
            return read(self);
        }
        let context = Context {
            conditional: true,
            ..self.context
        };
        self.within(context, read)
    }

    /// Calls `read` for a loop, at whose end a possible `break` has no more bearing.
    pub(super) fn ending_loop_jumps(&mut self, read: impl FnOnce(&mut Self) -> Ran) -> Ran {
        let before = self.scripts.jumps.out_of_loop;
        let ran = read(self);
        self.scripts.jumps.out_of_loop = before;
        ran
    }

    /// Calls `read` for a function or a sourced file. If that may return early, its status is in question.
    pub fn ending_returns(&mut self, read: impl FnOnce(&mut Self) -> Ran) -> Ran {
        let before = self.scripts.jumps.out_of_function;
        let mut ran = read(self);
        if self.scripts.jumps.out_of_function && !before {
            self.scripts.jumps.out_of_function = false;
            ran.succeeds = None;
            ran.is_question = true;
            ran.proves = self.context.after;
        }
        ran
    }

    /// Calls `read` for a shell of its own, which no jump leaves.
    pub(super) fn ending_all_jumps(&mut self, read: impl FnOnce(&mut Self) -> Ran) -> Ran {
        let before = self.scripts.jumps;
        let mut ran = read(self);
        let after = std::mem::replace(&mut self.scripts.jumps, before);
        if after != before {
            ran.succeeds = None;
        }
        if after.failing_exit && !before.failing_exit {
            ran.is_question = true;
        }
        if after.succeeding_exit && !before.succeeding_exit {
            ran.proves = self.context.after;
        }
        ran
    }

    /// Calls `read` for the fallback of a command that is expected to succeed, as in `cd src || exit 1`.
    pub(super) fn ignoring_jumps(&mut self, read: impl FnOnce(&mut Self) -> Ran) -> Ran {
        let before = self.scripts.jumps;
        let ran = read(self);
        self.scripts.jumps = before;
        ran
    }
}
