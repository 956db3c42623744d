//! Reads `if` and `case`.
//!
//! Where we can tell which branch is taken, only that one is read. Otherwise every branch that may be
//! taken is read, and its effects are marked as not certain.

use super::context::Context;
use super::ran::Ran;
use super::state::Interpreter;
use crate::shell::programs;
use crate::shell::syntax::{Branch, CaseArm, Statement, Word};
use crate::shell::value::{Stream, Value};

impl Interpreter<'_> {
    /// Reads a block that may not run, and returns its output.
    pub(super) fn possible_block(&mut self, body: &[Statement]) -> Stream {
        let context = Context {
            conditional: true,
            ..self.context
        };
        let ran = self.within(context, |this| this.block(body, Stream::default()));
        ran.out
    }

    pub(super) fn if_command(
        &mut self,
        branches: &[Branch],
        otherwise: &[Statement],
        stdin: &Stream,
    ) -> Ran {
        let outer = self.context;
        let mut out = Stream::default();
        // The block that runs if none of the undecided branches is taken.
        let mut last_body = otherwise;
        for branch in branches {
            let test = self.block(&branch.condition, stdin.clone());
            out.append(test.out);
            match test.succeeds {
                Some(true) => {
                    self.context.after = test.proves;
                    last_body = &branch.body;
                    break;
                }
                Some(false) => {}
                None => {
                    let context = Context {
                        after: test.proves,
                        ..self.context
                    };
                    out.append(self.within(context, |this| this.possible_block(&branch.body)));
                    // The remaining branches are reached only if this test fails.
                    self.scope.settings.assume_cd_failed();
                    self.context.conditional = true;
                }
            }
        }
        let is_certain = !self.context.conditional;
        let ran = self.block(last_body, stdin.clone());
        self.context = outer;
        out.append(ran.out);
        if is_certain {
            Ran { out, ..ran }
        } else {
            self.proving_nothing_new(out)
        }
    }

    pub(super) fn case(&mut self, word: &Word, arms: &[CaseArm]) -> Ran {
        let word = self.expand_one(word);
        let mut out = Stream::default();
        let mut earlier_arm_may_run = false;
        for arm in arms {
            let matches = self.arm_matches(arm, &word);
            if matches == Some(false) {
                continue;
            }
            if matches == Some(true) && !earlier_arm_may_run {
                let ran = self.block(&arm.body, Stream::default());
                return Ran {
                    proves: self.context.after,
                    ..ran
                };
            }
            earlier_arm_may_run = true;
            out.append(self.possible_block(&arm.body));
        }
        self.proving_nothing_new(out)
    }

    /// Whether any pattern of `arm` matches `word`, or `None` if we cannot tell.
    fn arm_matches(&mut self, arm: &CaseArm, word: &Value) -> Option<bool> {
        let patterns = self.expand_all(&arm.patterns);
        // The word may be another one in the next lap.
        if self.context.looping {
            return None;
        }
        let mut matches = Some(false);
        for pattern in &patterns {
            match programs::fits(word, pattern) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => matches = None,
            }
        }
        matches
    }
}
