//! Reads a simple command: its assignments, and the function or program that it names.

use super::context::Context;
use super::ran::{Leave, Ran};
use super::state::Interpreter;
use crate::shell::programs;
use crate::shell::scope::ARGUMENTS;
use crate::shell::syntax::{Assignment, Statement};
use crate::shell::value::{Stream, Value};

impl Interpreter<'_> {
    /// Reads a simple command whose words have been expanded.
    pub(super) fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Value],
        stdin: Stream,
    ) -> Ran {
        let Some(name) = words.first() else {
            self.assign_all(assignments);
            // The input is passed on, so that `$(< file)` holds the file.
            return self.proving_nothing_new(stdin);
        };
        // The variables that `IFS= read line` sets must outlast it, so it gets no subshell.
        if assignments.is_empty() || name.text == "read" {
            return self.function_or_command(words, stdin);
        }
        self.subshell(|this| {
            this.assign_all(assignments);
            this.function_or_command(words, stdin)
        })
    }

    fn function_or_command(&mut self, words: &[Value], stdin: Stream) -> Ran {
        let name = &words[0].text;
        match self.scope.function(name) {
            Some(body) => self.call_function(name, &body, &words[1..], stdin),
            None => self.command(words, stdin),
        }
    }

    fn call_function(
        &mut self,
        name: &str,
        body: &Statement,
        arguments: &[Value],
        stdin: Stream,
    ) -> Ran {
        // Recursion is not followed. If it forks, and nothing can end it, it is `:(){ :|:& };:`.
        if self.call_stack.iter().any(|caller| caller == name) {
            if self.context.forked && !self.context.conditional && arguments.is_empty() {
                self.ruin("start a fork bomb");
            }
            self.effects.may_change_more = true;
            return Ran::default();
        }
        let outer_arguments = self.scope.values(ARGUMENTS).unwrap_or_default();
        self.scope.set(ARGUMENTS, arguments.to_vec());
        self.call_stack.push(name.to_owned());
        let context = Context {
            forked: false,
            // A function that a sourced file defined is part of that script, whoever calls it.
            script: self
                .context
                .script
                .or(self.scripts.functions.get(name).copied()),
            ..self.context
        };
        let mut ran = self.within(context, |this| {
            this.ending_returns(|this| this.deeper(|this| this.statement(body, stdin)))
        });
        self.call_stack.pop();
        self.scope.set(ARGUMENTS, outer_arguments.to_vec());
        // Of the jumps, only `exit` goes beyond the function.
        if matches!(ran.leaves, Some(Leave::Loop | Leave::Function)) {
            ran.leaves = None;
        }
        ran
    }

    /// Notes what the program in the first of `words` does with the rest. Functions are not looked up.
    pub fn command(&mut self, words: &[Value], stdin: Stream) -> Ran {
        let Some((program, args)) = words.split_first() else {
            return self.proving_nothing_new(Stream::default());
        };
        // A wrapper hands on all its words, so each layer reads them again.
        if self.context.depth > 0 {
            self.steps += words.len();
        }
        self.count_step();
        if self.has_given_up() {
            return self.proving_nothing_new(Stream::default());
        }
        programs::invoke(self, program, args, stdin)
    }

    /// Has the run at `index`, which is a cmdlet or the like, do what the Unix command `words` would.
    pub fn acts_as(&mut self, index: usize, words: &[Value], stdin: Stream) -> Ran {
        programs::read_as(self, index, words, stdin)
    }
}
