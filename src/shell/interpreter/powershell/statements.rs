//! Reads blocks, branches and jumps.
//!
//! As for bash, only the branch that is taken is read where we can tell which that is. Otherwise every branch
//! that may be taken is read, and its effects are marked as not certain.

use std::rc::Rc;

use super::object::{Object, Objects};
use super::state::{Done, PowerShell};
use super::truth::Truth;
use crate::shell::grammars::powershell::{Block, Branch, Expression, Jump, Operator, Statement};
use crate::shell::interpreter::context::Context;
use crate::shell::interpreter::ran::Leave;

impl PowerShell<'_, '_> {
    /// Reads statements in order. The result has the output of all, and the status of the last.
    pub fn block(&mut self, block: &[Statement]) -> Done {
        let outer = self.interpreter.context;
        let mut so_far = self.proving_nothing_new(Vec::new());
        for (index, statement) in block.iter().enumerate() {
            if index > 0 {
                self.interpreter.scope.settings.assume_cd_failed();
            }
            self.interpreter.context.conditional |= !self.possible_jumps.is_empty();
            let done = self.statement(statement);
            so_far.out.extend(done.out);
            so_far = Done {
                out: so_far.out,
                ..done
            };
            if so_far.leaves.is_some() {
                break;
            }
            if so_far.stops_on_failure {
                self.interpreter.context.after = so_far.proves;
                self.interpreter.scope.settings.dir_if_cd_failed = None;
            }
        }
        self.interpreter.context = outer;
        so_far
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Done {
        if !self.may_go_on() {
            return Done::default();
        }
        match statement {
            Statement::Chain(links) => self.chain(links),
            Statement::Background(links) => self.in_background(|this| this.chain(links)),
            Statement::Assign {
                target,
                operator,
                value,
            } => self.assignment(target, *operator, value),
            Statement::If {
                branches,
                otherwise,
            } => self.deeper(|this| this.if_statement(branches, otherwise)),
            Statement::Switch { subject, arms } => self.deeper(|this| this.switch(subject, arms)),
            Statement::ForEach {
                variable,
                items,
                body,
            } => {
                let items = self.statement(items).out;
                self.laps(variable, items, body)
            }
            Statement::Loop {
                start,
                each_lap,
                body,
            } => self.deeper(|this| this.open_loop(start, each_lap, body)),
            Statement::Try {
                body,
                handlers,
                finally,
            } => self.deeper(|this| this.try_statement(body, handlers, finally)),
            Statement::Function { name, script } => {
                self.functions
                    .insert(name.to_lowercase(), Rc::clone(script));
                self.proving_nothing_new(Vec::new())
            }
            Statement::Process(body) => {
                let items = self.variable("input");
                if items.is_empty() {
                    return self.deeper(|this| this.block(body));
                }
                self.laps("_", items, body)
            }
            Statement::Group(body) => self.deeper(|this| this.block(body)),
            Statement::Jump { jump, value } => self.jump(*jump, value.as_deref()),
            Statement::Unread(why) => {
                self.interpreter.unread(*why);
                Done::default()
            }
        }
    }

    /// Calls `read` for a job, which has a process of its own and outlives the call.
    pub fn in_background(&mut self, read: impl FnOnce(&mut Self) -> Done) -> Done {
        let first = self.interpreter.next_index();
        let mark = self.interpreter.scope.mark();
        let context = Context {
            detached: true,
            ..self.interpreter.context
        };
        let done = self.within(context, read);
        self.interpreter.scope.restore(mark);
        let end = self.interpreter.next_index();
        self.interpreter.jobs.extend(first..end);
        self.proving_nothing_new(done.out)
    }

    fn assignment(
        &mut self,
        target: &Expression,
        operator: Option<Operator>,
        value: &Statement,
    ) -> Done {
        let mut done = self.deeper(|this| this.statement(value));
        let mut objects = std::mem::take(&mut done.out);
        match operator {
            None => self.note_whether_list(target, value),
            Some(Operator::Add) if self.is_list(target) => {
                objects = [self.evaluate(target), objects].concat()
            }
            Some(operator) => {
                let before = self.evaluate(target);
                objects = self.operate(before, operator, objects);
            }
        }
        self.assign(target, objects);
        done
    }

    fn condition(&mut self, condition: &Statement) -> Truth {
        let objects = self.statement(condition).out;
        match self.tested(&objects) {
            // What holds now may not hold in a later lap.
            Truth::Known(_) if self.interpreter.context.looping => Truth::Unknown,
            truth => truth,
        }
    }

    /// The objects as a condition.
    pub(super) fn tested(&mut self, objects: &[Object]) -> Truth {
        self.note_as_tested(objects);
        objects.truth()
    }

    fn if_statement(&mut self, branches: &[Branch], otherwise: &[Statement]) -> Done {
        let outer = self.interpreter.context;
        let mut out = Vec::new();
        let mut last_body = otherwise;
        // The files for which the statements after this one still run.
        let mut going_on = self.loop_files();
        let mut guard = None;
        let mut is_decided = true;
        for branch in branches {
            let truth = self.condition(&branch.condition);
            match truth {
                Truth::Known(true) => {
                    last_body = &branch.body;
                    break;
                }
                Truth::Known(false) => continue,
                _ => is_decided = false,
            }
            let done = self.possible_branch(&truth, &branch.body);
            out.extend(done.out);
            let opposite = truth.negated();
            self.interpreter.context.conditional = true;
            self.interpreter.context.after = opposite.proves().or(self.interpreter.context.after);
            // After `if ($LASTEXITCODE) { exit 1 }`, the rest runs only if the program has succeeded.
            if done.leaves == Some(Leave::Failing) {
                guard = opposite.proves();
            }
            if guard.is_none() && !matches!(opposite, Truth::OfFile(_)) {
                self.note_possible_jump(done.leaves);
            }
            if let Truth::OfFile(test) = opposite {
                self.narrow_loop_files(&test);
                if done.leaves.is_some() {
                    going_on = going_on.map(|files| files.only_if(&test));
                }
            }
        }
        let done = self.block(last_body);
        self.interpreter.context = outer;
        self.set_loop_files(going_on);
        out.extend(done.out);
        if is_decided {
            return Done { out, ..done };
        }
        self.note_possible_jump(done.leaves);
        Done {
            out,
            proves: guard.or(outer.after),
            stops_on_failure: guard.is_some(),
            leaves: None,
        }
    }

    pub(super) fn note_possible_jump(&mut self, leaves: Option<Leave>) {
        let is_new =
            |leave: &Leave| self.interpreter.is_in_script() && !self.possible_jumps.contains(leave);
        self.possible_jumps.extend(leaves.filter(is_new));
    }

    /// Reads the body of a branch that runs if `truth` holds.
    fn possible_branch(&mut self, truth: &Truth, body: &[Statement]) -> Done {
        let all_files = self.loop_files();
        if let Truth::OfFile(test) = truth {
            self.narrow_loop_files(test);
        }
        let context = Context {
            conditional: true,
            after: truth.proves().or(self.interpreter.context.after),
            ..self.interpreter.context
        };
        let done = self.within(context, |this| this.block(body));
        self.set_loop_files(all_files);
        done
    }

    fn switch(&mut self, subject: &Statement, arms: &[Block]) -> Done {
        let subject = self.statement(subject).out;
        let mut out = Vec::new();
        for arm in arms {
            out.extend(self.with_item("_", subject.clone(), |this| {
                let done = this.possibly(|this| this.block(arm));
                this.note_possible_jump(done.leaves.filter(|leave| *leave != Leave::Loop));
                done.out
            }));
        }
        self.proving_nothing_new(out)
    }

    fn try_statement(
        &mut self,
        body: &[Statement],
        handlers: &[Block],
        finally: &[Statement],
    ) -> Done {
        let mut done = self.block(body);
        if !handlers.is_empty() {
            done = self.proving_nothing_new(done.out);
        }
        for handler in handlers {
            done.out
                .extend(self.possibly(|this| this.block(handler).out));
        }
        done.out.extend(self.block(finally).out);
        done
    }

    fn jump(&mut self, jump: Jump, value: Option<&Statement>) -> Done {
        self.jumps += 1;
        let value = value
            .map(|value| self.statement(value).out)
            .unwrap_or_default();
        let mut done = self.proving_nothing_new(Vec::new());
        let leaves = match (jump, value.truth()) {
            (Jump::Loop, _) => Leave::Loop,
            (Jump::Return, _) => {
                done.out = value;
                Leave::Function
            }
            (Jump::Exit, Truth::Known(false)) => Leave::Shell,
            (Jump::Exit | Jump::Throw, status) => {
                // `exit $LASTEXITCODE` succeeds only if the last program did.
                done.proves = status.negated().proves().or(done.proves);
                Leave::Failing
            }
        };
        done.leaves = Some(leaves);
        done
    }
}
