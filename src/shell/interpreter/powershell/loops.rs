//! Reads loops, and the filters that go through their input as a loop does.
//!
//! As for bash, a short loop over known items is unrolled. A loop over the files of a whole tree is read once,
//! for all of them: an `if` within it then narrows the files that its variable stands for.

use super::object::{Object, Objects};
use super::state::{Done, PowerShell};
use super::truth::Truth;
use crate::model::{EffectKind, FindTest, Hazard, Lines, Target, TextStep, View};
use crate::shell::grammars::powershell::{Expression, Script, Statement};
use crate::shell::interpreter::loops::{MAX_LAPS, MAX_UNROLLED_STEPS};
use crate::shell::interpreter::ran::Leave;
use crate::shell::value::Value;

impl PowerShell<'_, '_> {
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
        let outer = self.interpreter.context;
        // A list that is not known may be empty.
        let may_be_empty = items
            .iter()
            .all(|item| item.is_unknown() && item.search().is_none());
        self.interpreter.context.conditional |= may_be_empty && self.interpreter.is_in_script();
        let items = self.items_of_laps(items);
        let first = self.interpreter.next_index();
        let mut out = self.each_lap(name, &items, body);
        // The body deletes paths that it builds from each file's, so the walk is worth its cost after all.
        if self.deletes_unknown_since(first)
            && let Some(files) = items
                .single()
                .and_then(|item| self.few_files_at_any_depth(item))
        {
            out = self.each_lap(name, &files, body);
        }
        self.possible_jumps.retain(|leave| *leave != Leave::Loop);
        self.interpreter.context = outer;
        self.proving_nothing_new(out)
    }

    fn each_lap(&mut self, name: &str, items: &[Object], body: &[Statement]) -> Vec<Object> {
        let mut out = Vec::new();
        for item in items {
            let done = self.with_item(name, vec![item.clone()], |this| {
                this.deeper(|this| this.block(body))
            });
            out.extend(done.out);
            self.interpreter.scope.settings.assume_cd_failed();
            self.note_possible_jump(done.leaves);
        }
        out
    }

    fn deletes_unknown_since(&self, first: usize) -> bool {
        let mut effects = self.interpreter.effects.list[first..].iter();
        self.interpreter.steps <= MAX_UNROLLED_STEPS
            && effects.any(|effect| {
                matches!(
                    effect.kind,
                    EffectKind::Delete {
                        target: Target::Unknown { .. },
                        ..
                    }
                )
            })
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
                // In a script, only what is certain counts.
                Truth::Unknown if self.interpreter.is_in_script() => {
                    passing.push(Object::made_from([&item]))
                }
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
        if item.search()?.max_depth > 1 {
            return None;
        }
        self.few_files_at_any_depth(item)
    }

    fn few_files_at_any_depth(&self, item: &Object) -> Option<Vec<Object>> {
        let disk = &self.interpreter.disk;
        if item.search().is_none() || !disk.real.is_present() {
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
    pub(super) fn open_loop(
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
        self.possible_jumps.retain(|leave| *leave != Leave::Loop);
        let is_always_true = each_lap.iter().all(is_the_constant_true);
        let context = self.interpreter.context;
        if is_always_true && self.jumps == jumps_before && !context.bounded && !context.detached {
            self.interpreter
                .emit(EffectKind::Hazard(Hazard::EndlessLoop));
        }
        self.proving_nothing_new(out)
    }

    /// What the variable of the loop over a search stands for, if we are in such a loop.
    pub(super) fn loop_files(&self) -> Option<Object> {
        self.assigned(self.file_variable.as_ref()?)?
            .single()
            .cloned()
    }

    pub(super) fn set_loop_files(&mut self, files: Option<Object>) {
        if let (Some(name), Some(files)) = (self.file_variable.clone(), files) {
            self.set(&name, vec![files]);
        }
    }

    pub(super) fn narrow_loop_files(&mut self, test: &FindTest) {
        self.set_loop_files(self.loop_files().map(|files| files.only_if(test)));
    }
}

fn is_the_constant_true(statement: &Statement) -> bool {
    matches!(statement.expression(), Some(Expression::Variable(name)) if name.eq_ignore_ascii_case("true"))
}

fn are_matching_lines(object: &Object) -> bool {
    let content = object.held().map(|held| held.content.as_slice());
    matches!(content, Some([read]) if matches!(read.steps.last(), Some(TextStep::Match(_))))
}
