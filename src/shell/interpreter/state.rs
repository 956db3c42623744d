//! The [`Interpreter`] itself: what it remembers, how it notes an effect, and when it gives up.
//!
//! A short command can unroll to any amount of work, so nesting, steps and expanded bytes are all
//! counted. Past the first two limits the reading stops, and `Effects::past_limit` says why.

use std::ops::Range;
use std::path::Path;

use super::context::Context;
use super::ran::Ran;
use super::script_state::Scripts;
use crate::model::{DeclaredPrograms, Effect, EffectKind, Effects, Hazard, NoDeclarations, limits};
use crate::shell::disk::{Disk, Overlay};
use crate::shell::scope::{Dir, Scope};
use crate::shell::value::{Stream, Value};

/// A simple command takes two steps. More would not be read and judged in two seconds.
const MAX_STEPS: usize = 400_000;
/// The reading that follows scripts comes on top of the first, and so gets less.
const MAX_STEPS_WITH_SCRIPTS: usize = 50_000;
/// The bytes that variables and braces may expand to, over the whole command.
const MAX_EXPANDED_BYTES: usize = 4 * limits::COMMAND_BYTES;
/// What an expanded word is taken to cost in bytes, besides its text.
const WORD_OVERHEAD: usize = 64;

/// A shell that is only imagined, and the effects of all that it has been given to run.
pub struct Interpreter<'a> {
    pub disk: Overlay<'a>,
    /// What the policy says about programs.
    pub declared: &'a dyn DeclaredPrograms,
    pub scope: Scope,
    pub context: Context,
    pub effects: Effects,
    /// The indices of the effects that were put in the background since the last `wait`.
    pub jobs: Vec<usize>,
    pub scripts: Scripts,
    /// The work done so far, with loops and calls of functions unrolled.
    pub(super) steps: usize,
    /// The names of the functions that are being read, outermost first.
    pub(super) call_stack: Vec<String>,
    pub(super) last_saved: Option<SavedOutput>,
    expanded_bytes: usize,
}

/// Output that was redirected to a file.
pub(super) struct SavedOutput {
    /// The indices of the effects of the statement's redirections.
    pub redirections: Range<usize>,
    pub output: Stream,
}

impl<'a> Interpreter<'a> {
    /// A fresh shell in the directory `dir`.
    pub fn new(disk: &'a dyn Disk, dir: &Path) -> Interpreter<'a> {
        let disk = Overlay::new(disk);
        let dir = disk.follow(&disk.resolve(Path::new("/"), dir));
        Interpreter {
            disk,
            declared: &NoDeclarations,
            scope: Scope::new(Dir::Known(dir)),
            context: Context::default(),
            effects: Effects::default(),
            jobs: Vec::new(),
            scripts: Scripts::default(),
            steps: 0,
            call_stack: Vec::new(),
            last_saved: None,
            expanded_bytes: 0,
        }
    }

    /// Notes an effect in the current context, and returns its index.
    pub fn emit(&mut self, kind: EffectKind) -> usize {
        let index = self.next_index();
        self.effects.list.push(Effect {
            kind,
            certain: !self.context.conditional,
            by: self.context.by,
            after: self.context.after,
            script: self.context.script,
        });
        index
    }

    /// The index that the next effect will have.
    pub(super) fn next_index(&self) -> usize {
        self.effects.list.len()
    }

    /// Notes something that wrecks the machine. `what` completes "This would …".
    ///
    /// Another machine may be meant to be thrown away, so there it is for the user to decide.
    pub fn ruin(&mut self, what: &'static str) {
        let hazard = if self.context.remote {
            Hazard::Irreversible(what)
        } else {
            Hazard::Ruin(what)
        };
        self.emit(EffectKind::Hazard(hazard));
    }

    /// The result of a statement that prints `out`, and whose success proves only what led to it.
    pub(super) fn proving_nothing_new(&self, out: Stream) -> Ran {
        Ran {
            out,
            proves: self.context.after,
            ..Ran::default()
        }
    }

    /// Calls `read` in `context`, and then goes back to the current one.
    pub fn within<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = read(self);
        self.context = outer;
        result
    }

    /// Calls `read` one level deeper, or gives up if that is too deep.
    pub fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Ran) -> Ran {
        if self.context.depth >= limits::NESTING {
            return self.give_up_as_too_deep();
        }
        let context = Context {
            depth: self.context.depth + 1,
            ..self.context
        };
        self.within(context, read)
    }

    /// Calls `read` in a copy of the shell. Its variables, directory and jumps end with it.
    pub fn subshell(&mut self, read: impl FnOnce(&mut Self) -> Ran) -> Ran {
        let mark = self.scope.mark();
        let ran = self.ending_all_jumps(read);
        self.scope.restore(mark);
        Ran {
            leaves: None,
            ..ran
        }
    }

    /// Stops the reading. `reason` completes "The command …".
    pub(super) fn give_up(&mut self, reason: String) -> Ran {
        self.effects.past_limit = Some(reason);
        Ran::default()
    }

    pub(super) fn give_up_as_too_deep(&mut self) -> Ran {
        let limit = limits::NESTING;
        self.give_up(format!("is nested more than {limit} levels deep"))
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.effects.past_limit.is_some()
    }

    /// Counts one step, and gives up if there have been too many.
    pub(super) fn count_step(&mut self) {
        self.steps += 1;
        let limit = if self.follows_scripts() {
            MAX_STEPS_WITH_SCRIPTS
        } else {
            MAX_STEPS
        };
        if self.steps > limit {
            self.give_up(format!("unrolls to more than {limit} steps"));
        }
    }

    /// Whether expansion may still make the command longer. If not, long values become unknown.
    pub(super) fn can_expand(&self) -> bool {
        self.expanded_bytes < MAX_EXPANDED_BYTES
    }

    /// Counts a word of `length` bytes that expansion has made.
    pub(super) fn count_expanded_word(&mut self, length: usize) {
        self.expanded_bytes = self.expanded_bytes.saturating_add(length + WORD_OVERHEAD);
    }

    pub(super) fn count_expanded_values(&mut self, values: &[Value]) {
        for value in values {
            self.count_expanded_word(value.text.len());
        }
    }
}
