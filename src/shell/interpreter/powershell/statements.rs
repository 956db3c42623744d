//! Reads blocks, branches and loops.
//!
//! As for bash, only the branch that is taken is read where we can tell which that is, and a short loop over
//! known items is unrolled. A loop over the files of a whole tree is read once, for all of them: an `if`
//! within it then narrows the files that its variable stands for.

use std::rc::Rc;

use super::object::{Object, Objects};
use super::state::{Done, PowerShell};
use super::truth::Truth;
use crate::model::{EffectKind, FindTest, Hazard, Lines, Target, TextStep, View};
use crate::shell::grammars::powershell::{
    Block, Branch, Expression, Jump, Operator, Script, Statement,
};
use crate::shell::interpreter::context::Context;
use crate::shell::interpreter::loops::{MAX_LAPS, MAX_UNROLLED_STEPS};
use crate::shell::interpreter::ran::Leave;
use crate::shell::value::Value;

impl PowerShell<'_, '_> {
    /// Reads statements in order. The result has the output of all, and the status of the last.
    pub fn block(&mut self, block: &[Statement]) -> Done {
        let outer = self.interpreter.context;
        let mut so_far = self.proving_nothing_new(Vec::new());
        for (index, statement) in block.iter().enumerate() {
            if index > 0 {
                self.interpreter.scope.settings.assume_cd_failed();
            }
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
        Done {
            out,
            proves: guard.or(outer.after),
            stops_on_failure: guard.is_some(),
            leaves: None,
        }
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

    /// What the variable of the loop over a search stands for, if we are in such a loop.
    fn loop_files(&self) -> Option<Object> {
        self.assigned(self.file_variable.as_ref()?)?
            .single()
            .cloned()
    }

    fn set_loop_files(&mut self, files: Option<Object>) {
        if let (Some(name), Some(files)) = (self.file_variable.clone(), files) {
            self.set(&name, vec![files]);
        }
    }

    fn narrow_loop_files(&mut self, test: &FindTest) {
        self.set_loop_files(self.loop_files().map(|files| files.only_if(test)));
    }

    fn switch(&mut self, subject: &Statement, arms: &[Block]) -> Done {
        let subject = self.statement(subject).out;
        let mut out = Vec::new();
        for arm in arms {
            out.extend(self.with_item("_", subject.clone(), |this| {
                this.possibly(|this| this.block(arm).out)
            }));
        }
        self.proving_nothing_new(out)
    }

    /// Calls `read` with a variable set to `item`. If that is `$_`, it gets its outer value back afterwards.
    pub fn with_item<T>(
        &mut self,
        name: &str,
        item: Vec<Object>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer_item = self.assigned("_").map(<[Object]>::to_vec);
        let outer_variable = self.file_variable.clone();
        if item.single().and_then(Object::search).is_some() {
            self.file_variable = Some(name.to_lowercase());
        }
        self.set(name, item);
        let result = read(self);
        self.file_variable = outer_variable;
        if name == "_" {
            self.set(name, outer_item.unwrap_or_else(|| vec![Object::unknown()]));
        }
        result
    }

    /// Reads `body` for each of `items`, with the variable `name` set to that item.
    pub fn laps(&mut self, name: &str, items: Vec<Object>, body: &[Statement]) -> Done {
        let mut out = Vec::new();
        for item in self.items_of_laps(items) {
            let done = self.with_item(name, vec![item], |this| {
                this.deeper(|this| this.block(body))
            });
            out.extend(done.out);
            self.interpreter.scope.settings.assume_cd_failed();
        }
        self.proving_nothing_new(out)
    }

    /// The items for which `script` holds, as `Where-Object` picks them.
    pub fn filter(&mut self, items: Vec<Object>, script: &Script) -> Vec<Object> {
        self.filter_by(items, |this| {
            this.deeper(|this| this.block(&script.body)).out
        })
    }

    /// The items for which `test` holds, or may hold. It is called with `$_` set to each.
    pub fn filter_by(
        &mut self,
        items: Vec<Object>,
        mut test: impl FnMut(&mut Self) -> Vec<Object>,
    ) -> Vec<Object> {
        let mut passing = Vec::new();
        for item in items {
            let mut answer = self.with_item("_", vec![item.clone()], &mut test);
            match answer.truth() {
                Truth::Known(false) => {}
                Truth::Known(true) => passing.push(item),
                // Of a file's lines, a comparison gives those that pass.
                _ if answer.single().is_some_and(are_matching_lines) => passing.append(&mut answer),
                truth if item.search().is_some() => passing.push(item.only_if(&truth.into_test())),
                _ if item.is_unknown() => {
                    passing.push(self.part_of(&[item], Lines::Some, View::Matches))
                }
                _ => passing.push(item),
            }
        }
        passing
    }

    /// The entries of a single folder get a lap each. Too many items get one lap together.
    fn items_of_laps(&mut self, items: Vec<Object>) -> Vec<Object> {
        let can_unroll = self.interpreter.steps <= MAX_UNROLLED_STEPS;
        if can_unroll && let Some(files) = items.single().and_then(|item| self.few_files(item)) {
            return files;
        }
        if items.len() <= 1 || (can_unroll && items.len() <= MAX_LAPS) {
            return items;
        }
        let values = items.values();
        let all = Target::Glob {
            pattern: "$_".into(),
            matches: values
                .iter()
                .filter_map(|item| self.interpreter.path(item))
                .collect(),
        };
        vec![Object::Text(Value {
            names: Some(all),
            ..Object::made_from(&items).value()
        })]
    }

    /// The files that `item` stands for, if they are few, and finding them takes no walk of a tree.
    pub fn few_files(&self, item: &Object) -> Option<Vec<Object>> {
        let disk = &self.interpreter.disk;
        if item.search()?.max_depth > 1 || !disk.real.is_present() {
            return None;
        }
        let mut paths = disk.real.members(&item.value().names?);
        if paths.len() > MAX_LAPS {
            return None;
        }
        paths.retain(|path| disk.kind(path).is_some());
        paths.sort_by_key(|path| (!disk.is_dir(path), path.to_string_lossy().to_lowercase()));
        Some(paths.into_iter().map(Object::File).collect())
    }

    /// A `for`, a `while` or a `do` is read once, for all of its laps together.
    fn open_loop(
        &mut self,
        start: &[Statement],
        each_lap: &[Statement],
        body: &[Statement],
    ) -> Done {
        let jumps_before = self.jumps;
        let mut out = self.block(start).out;
        self.interpreter.context.looping = true;
        self.possibly(|this| this.block(each_lap));
        out.extend(self.possibly(|this| this.block(body).out));
        let is_always_true = each_lap.iter().all(is_the_constant_true);
        let context = self.interpreter.context;
        if is_always_true && self.jumps == jumps_before && !context.bounded && !context.detached {
            self.interpreter
                .emit(EffectKind::Hazard(Hazard::EndlessLoop));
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

fn is_the_constant_true(statement: &Statement) -> bool {
    matches!(statement.expression(), Some(Expression::Variable(name)) if name.eq_ignore_ascii_case("true"))
}

fn are_matching_lines(object: &Object) -> bool {
    let content = object.held().map(|held| held.content.as_slice());
    matches!(content, Some([read]) if matches!(read.steps.last(), Some(TextStep::Match(_))))
}
