//! Reads `for` and `while` loops.
//!
//! A short loop over known items is unrolled: its body is read once for each of them. Any other loop is
//! read once, for all of its laps together.

use super::ran::{Leave, Ran};
use super::state::Interpreter;
use crate::model::{EffectKind, Hazard, Target};
use crate::shell::syntax::{Statement, Word};
use crate::shell::value::{Stream, Value};

/// A longer loop is not unrolled.
pub(super) const MAX_LAPS: usize = 200;
/// No loop is unrolled once the command has taken this many steps.
pub(super) const MAX_UNROLLED_STEPS: usize = 5000;
/// How often a script's `while` loop is gone round while its condition is known.
const MAX_DECIDED_LAPS: usize = 16;

const ALWAYS_TRUE: &[&str] = &["true", ":"];
const ENDS_A_LOOP: &[&str] = &["break", "exit", "return", "kill"];

impl Interpreter<'_> {
    pub(super) fn for_loop(&mut self, name: &str, words: &[Word], body: &[Statement]) -> Ran {
        let items = self.expand_with_globs(words);
        // A list that is not known may be empty.
        let is_unknown = |item: &Value| item.unknown && item.names.is_none();
        self.context.conditional |= self.is_in_script() && items.iter().all(is_unknown);
        self.ending_loop_jumps(|this| {
            this.laps(name, items, |this| this.block(body, Stream::default()))
        })
    }

    /// Calls `lap` for each of `items`, with the variable `name` set to that item.
    ///
    /// If there are too many, `lap` is called once, with a value that stands for all of them.
    pub fn laps(
        &mut self,
        name: &str,
        mut items: Vec<Value>,
        mut lap: impl FnMut(&mut Self) -> Ran,
    ) -> Ran {
        let is_too_much = items.len() > MAX_LAPS || self.steps > MAX_UNROLLED_STEPS;
        if items.len() > 1 && is_too_much {
            let all = Target::Glob {
                pattern: name.into(),
                matches: items.iter().filter_map(|item| self.path(item)).collect(),
            };
            items = vec![Value::each_of(all)];
        }
        let mut out = Stream::default();
        for item in items {
            self.scope.set(name, vec![item]);
            let ran = lap(self);
            out.append(ran.out);
            if let Some(leave) = ran.leaves {
                self.note_possible_jump(leave);
            }
            self.scope.settings.assume_cd_failed();
        }
        self.proving_nothing_new(out)
    }

    pub(super) fn while_loop(
        &mut self,
        condition: &[Statement],
        body: &[Statement],
        stdin: Stream,
    ) -> Ran {
        self.ending_loop_jumps(|this| {
            if this.is_in_script()
                && let Some(ran) = this.decided_laps(condition, body)
            {
                return ran;
            }
            this.possible_laps(condition, body, stdin)
        })
    }

    /// Goes round a loop for as long as its condition is known, as when a script goes through its
    /// arguments. Returns `None` if the loop may go on after that.
    fn decided_laps(&mut self, condition: &[Statement], body: &[Statement]) -> Option<Ran> {
        for _ in 0..MAX_DECIDED_LAPS {
            let test = self.block(condition, Stream::unknown());
            // `while true` ends by a jump, if at all.
            if test.cannot_fail {
                return None;
            }
            if !test.succeeds? {
                return Some(self.proving_nothing_new(Stream::unknown()));
            }
            let ran = self.block(body, Stream::unknown());
            match ran.leaves {
                None => {}
                Some(Leave::Loop) => return None,
                Some(_) => return Some(ran),
            }
        }
        None
    }

    fn possible_laps(&mut self, condition: &[Statement], body: &[Statement], stdin: Stream) -> Ran {
        let first = self.next_index();
        let inputs = self.input_of_each_lap(stdin);
        if inputs.len() == 1 {
            self.context.looping = true;
        }
        let mut out = Stream::default();
        for input in inputs {
            out.append(self.block(condition, input).out);
            out.append(self.possible_block(body));
        }
        if self.blocks_forever(first) {
            self.emit(EffectKind::Hazard(Hazard::EndlessLoop));
        }
        self.proving_nothing_new(out)
    }

    /// A loop with a few known lines as its input is taken for `while read`, and gets a lap for each.
    fn input_of_each_lap(&self, stdin: Stream) -> Vec<Stream> {
        if stdin.unknown {
            return vec![stdin];
        }
        let lines = stdin.text.lines().count();
        if !(2..=MAX_LAPS).contains(&lines) || self.steps + lines >= MAX_UNROLLED_STEPS {
            return vec![stdin];
        }
        stdin.text.lines().map(Stream::text).collect()
    }

    /// Whether the loop whose effects start at the index `first` would keep the call from returning.
    fn blocks_forever(&self, first: usize) -> bool {
        if self.context.bounded || self.context.detached || self.scope.settings.exit_on_error {
            return false;
        }
        let mut programs = (first..self.next_index())
            .filter_map(|index| self.effects.run_at(index))
            .map(|run| run.program.as_str());
        let Some(test) = programs.next() else {
            return false;
        };
        ALWAYS_TRUE.contains(&test) && !programs.any(|program| ENDS_A_LOOP.contains(&program))
    }
}
