//! One call of a cmdlet, as a row's code sees it.

use super::binding::Parameters;
use crate::model::{EffectKind, Hazard, Nature, Run};
use crate::shell::interpreter::Context;
use crate::shell::interpreter::powershell::{Done, Input, Object, Objects, PowerShell};
use crate::shell::value::Value;

/// One cmdlet about to run.
pub struct Call<'c, 'r, 'a> {
    pub shell: &'c mut PowerShell<'r, 'a>,
    /// The cmdlet's own name, whichever alias was written.
    pub name: &'static str,
    /// Outside Windows, the name that was written is that of a Unix program.
    pub may_be_native: bool,
    pub given: Parameters,
    pub input: Input,
    /// The index of its [`Run`].
    pub index: usize,
    pub out: Vec<Object>,
    /// The last run that must have succeeded if it does.
    pub proves: Option<usize>,
}

impl<'c, 'r, 'a> Call<'c, 'r, 'a> {
    pub fn new(
        shell: &'c mut PowerShell<'r, 'a>,
        name: &'static str,
        given: Parameters,
        input: Input,
        index: usize,
    ) -> Self {
        Call {
            shell,
            name,
            may_be_native: false,
            given,
            input,
            index,
            out: Vec::new(),
            proves: Some(index),
        }
    }

    /// The run among the effects, in which a row notes what it learns.
    pub fn run(&mut self) -> &mut Run {
        match &mut self.shell.interpreter.effects.list[self.index].kind {
            EffectKind::Run(run) => run,
            _ => unreachable!("a call's index is that of its run"),
        }
    }

    /// What comes through the pipe, and what `-InputObject` gives. It can be taken only once.
    pub fn take_input(&mut self) -> Vec<Object> {
        let mut objects = std::mem::take(&mut self.input.objects);
        objects.extend_from_slice(self.given.objects("InputObject"));
        objects
    }

    /// Does what a Unix command would with the same input. It is `fixed` and then `operands`.
    pub fn acts_as(&mut self, fixed: &[&str], operands: Vec<Value>) {
        let stdin = self.take_input().stream();
        let words: Vec<Value> = fixed
            .iter()
            .map(|word| Value::known(*word))
            .chain(operands)
            .collect();
        let ran = self.shell.interpreter.acts_as(self.index, &words, stdin);
        self.out = Object::lines_of(ran.out);
    }

    /// Reads what this cmdlet starts, and does nothing else. Its success is ours.
    pub fn starts(&mut self, read: impl FnOnce(&mut PowerShell) -> Done) {
        let run = self.run();
        run.wrapper = true;
        run.nature = Nature::Transparent;
        let context = Context {
            after: Some(self.index),
            ..self.shell.interpreter.context
        };
        let done = self.shell.within(context, |shell| shell.deeper(read));
        self.out = done.out;
        self.proves = done.proves;
    }

    /// Marks this run as one that may do anything.
    pub fn is_opaque(&mut self) {
        self.run().nature = Nature::Opaque;
        self.shell.interpreter.disk.disturbed = true;
    }

    pub fn hazard(&mut self, hazard: Hazard) {
        self.shell.interpreter.emit(EffectKind::Hazard(hazard));
    }
}
