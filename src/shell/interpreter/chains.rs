//! Reads pipelines, and chains of `&&` and `||`.
//!
//! These decide what a statement's success proves. `make && make test` proves that both succeeded, whereas
//! `make test | tail` and `make test || true` say nothing of the tests.

use super::context::Context;
use super::ran::{Leave, Ran};
use super::state::Interpreter;
use crate::shell::syntax::{Link, Operator, Statement};
use crate::shell::value::Stream;

/// Whether a link of a chain runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Runs {
    Surely,
    Perhaps,
    Never,
}

impl Runs {
    /// `left_succeeds` is what is known of the chain to the left of `operator`.
    fn after(left_succeeds: Option<bool>, operator: Operator) -> Runs {
        match (left_succeeds, operator) {
            (None, _) => Runs::Perhaps,
            (Some(true), Operator::And) | (Some(false), Operator::Or) => Runs::Surely,
            (Some(false), Operator::And) | (Some(true), Operator::Or) => Runs::Never,
        }
    }
}

impl Interpreter<'_> {
    /// Reads each stage in a subshell, with the output of the one before as its input.
    pub(super) fn pipeline(&mut self, stages: &[Statement], stdin: Stream) -> Ran {
        let mut previous = self.proving_nothing_new(stdin);
        for stage in stages {
            let mut context = Context {
                forked: true,
                captured: true,
                ..self.context
            };
            // Only under `pipefail` does a pipeline's success prove that of its earlier stages.
            if self.scope.settings.pipe_fail {
                context.after = previous.proves;
            }
            previous = self.within(context, |this| {
                this.subshell(|this| this.statement(stage, previous.out))
            });
        }
        previous
    }

    pub(super) fn chain(&mut self, links: &[Link], mut stdin: Stream) -> Ran {
        let outer = self.context;
        let mut so_far = self.proving_nothing_new(Stream::default());
        so_far.succeeds = Some(true);
        for (index, link) in links.iter().enumerate() {
            let runs = Runs::after(so_far.succeeds, link.operator);
            if runs == Runs::Never {
                continue;
            }
            let is_last = index + 1 == links.len();
            let input = if is_last {
                std::mem::take(&mut stdin)
            } else {
                stdin.share()
            };
            let ran = match (link.operator, runs) {
                (Operator::And, _) => {
                    self.context.after = so_far.proves;
                    self.sequel(&link.statement, input, runs, so_far.is_question)
                }
                (Operator::Or, Runs::Surely) => self.fallback(&link.statement, input, outer),
                (Operator::Or, _) if so_far.is_question => {
                    self.possible_fallback(&link.statement, input, outer, so_far.proves)
                }
                (Operator::Or, _) => self.ignoring_jumps(|this| {
                    this.possible_fallback(&link.statement, input, outer, so_far.proves)
                }),
            };
            so_far.is_question = match (runs, link.operator) {
                (Runs::Surely, _) => ran.is_question,
                (_, Operator::And) => so_far.is_question || ran.is_question,
                (_, Operator::Or) => {
                    so_far.is_question && (ran.is_question || ran.succeeds == Some(false))
                }
            };
            so_far.succeeds = match runs {
                Runs::Surely if index > 0 && ran.cannot_fail => ran.succeeds.or(Some(true)),
                Runs::Surely => ran.succeeds,
                _ => status_either_way(link.operator, ran.succeeds),
            };
            so_far.proves = ran.proves;
            so_far.out.append(ran.out);
            if runs == Runs::Surely && ran.leaves.is_some() {
                so_far.leaves = ran.leaves;
                break;
            }
        }
        self.context = outer;
        so_far
    }

    /// Reads the right side of `&&`. In a script, it is in doubt if the left side is a question.
    fn sequel(
        &mut self,
        statement: &Statement,
        stdin: Stream,
        runs: Runs,
        follows_question: bool,
    ) -> Ran {
        if runs == Runs::Surely || !self.is_in_script() {
            return self.statement(statement, stdin);
        }
        let context = Context {
            conditional: self.context.conditional || follows_question,
            ..self.context
        };
        let ran = self.within(context, |this| this.statement(statement, stdin));
        if let Some(leave) = ran.leaves {
            self.note_possible_jump(leave);
        }
        ran
    }

    /// Reads the right side of `||`, which runs when the left has failed.
    fn fallback(&mut self, statement: &Statement, stdin: Stream, context: Context) -> Ran {
        self.scope.settings.assume_cd_failed();
        self.within(context, |this| this.statement(statement, stdin))
    }

    /// Reads the right side of `||`, when we cannot tell whether the left fails.
    fn possible_fallback(
        &mut self,
        statement: &Statement,
        stdin: Stream,
        outer: Context,
        left_proves: Option<usize>,
    ) -> Ran {
        let dir_if_left_succeeded = self.scope.settings.dir.clone();
        let context = Context {
            conditional: true,
            ..outer
        };
        let ran = self.fallback(statement, stdin, context);
        // After `cd dir || exit`, the rest of the command runs only in `dir`.
        if ran.leaves.is_some() {
            self.scope.settings.dir = dir_if_left_succeeded;
        }
        // `left || exit 1` succeeds only if `left` does. Any other fallback may hide a failure.
        let proves = if ran.leaves == Some(Leave::Failing) {
            left_proves
        } else {
            outer.after
        };
        Ran { proves, ..ran }
    }
}

/// The status of a chain after a link that may not run, if it is the same either way.
fn status_either_way(operator: Operator, link_succeeds: Option<bool>) -> Option<bool> {
    match (operator, link_succeeds) {
        (Operator::Or, Some(true)) => Some(true),
        (Operator::And, Some(false)) => Some(false),
        _ => None,
    }
}
