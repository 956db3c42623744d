//! Reads a command: finds out whether it is a function, a cmdlet or a native program, and calls that.

use std::rc::Rc;

use super::object::{Object, Objects};
use super::state::{Done, Input, PowerShell, Variables};
use super::truth::Truth;
use crate::model::{EffectKind, Run};
use crate::shell::grammars::powershell::{Argument, Command, Parameter, Script};
use crate::shell::interpreter::context::Context;
use crate::shell::interpreter::ran::Leave;
use crate::shell::programs::cmdlets;
use crate::shell::value::Value;

/// An argument, once its value is known.
#[derive(Clone, Debug)]
pub enum Given {
    /// `-Name` or `-Name:value`
    Named {
        name: String,
        value: Option<Vec<Object>>,
    },
    Plain(Vec<Object>),
}

impl Given {
    /// The arguments that a native program gets for it. A list gives one for each of its items.
    pub fn words(&self) -> Vec<Value> {
        match self {
            Given::Plain(objects) => objects.values(),
            Given::Named { name, value: None } => vec![Value::known(format!("-{name}"))],
            Given::Named {
                name,
                value: Some(objects),
            } => {
                let mut word = Value::known(format!("-{name}:"));
                word.append(objects.joined());
                vec![word]
            }
        }
    }
}

impl PowerShell<'_, '_> {
    /// `earlier` is what the success of the pipeline's earlier stages proves.
    pub(super) fn command(
        &mut self,
        command: &Command,
        input: Input,
        earlier: Option<usize>,
    ) -> Done {
        let callee = self.evaluate(&command.name);
        let arguments = self.arguments(&command.arguments);
        if !self.may_go_on() {
            return Done::default();
        }
        if let Some(Object::Script(script)) = callee.single() {
            return self.call_script(script, arguments, input.objects);
        }
        let name = callee.joined();
        let name = self
            .aliases
            .get(&name.text.to_lowercase())
            .cloned()
            .unwrap_or(name);
        let key = name.text.to_lowercase();
        if let Some(script) = self.functions.get(&key).map(Rc::clone) {
            return self.call_function(key, &script, arguments, input.objects);
        }
        let Some(cmdlet) = cmdlets::find(&name, &arguments, self.interpreter) else {
            return self.native(&name, &arguments, &input.objects);
        };
        let context = Context {
            after: earlier,
            ..self.interpreter.context
        };
        self.within(context, |this| cmdlet.call(this, arguments, input))
    }

    fn arguments(&mut self, arguments: &[Argument]) -> Vec<Given> {
        let mut given = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Plain(value) => given.push(Given::Plain(self.evaluate(value))),
                Argument::Named { name, value } => given.push(Given::Named {
                    name: name.clone(),
                    value: value.as_ref().map(|value| self.evaluate(value)),
                }),
                Argument::Splat(name) => given.extend(spread(&self.variable(name))),
            }
        }
        given
    }

    fn native(&mut self, name: &Value, arguments: &[Given], input: &[Object]) -> Done {
        let words: Vec<Value> = arguments.iter().flat_map(Given::words).collect();
        let index = self.interpreter.next_index();
        let ran = self
            .interpreter
            .windows_command(name, &words, input.stream());
        if let Some(EffectKind::Run(run)) = self
            .interpreter
            .effects
            .list
            .get_mut(index)
            .map(|effect| &mut effect.kind)
        {
            cmdlets::note_if_cmdlet(run);
        }
        self.last_exit = ran.proves;
        Done {
            out: Object::lines_of(ran.out),
            proves: ran.proves,
            ..Done::default()
        }
    }

    fn call_function(
        &mut self,
        name: String,
        script: &Script,
        arguments: Vec<Given>,
        input: Vec<Object>,
    ) -> Done {
        // Recursion is not followed.
        if self.interpreter.call_stack.contains(&name) {
            self.interpreter.effects.may_change_more = true;
            return Done::default();
        }
        self.interpreter.call_stack.push(name);
        let done = self.call_script(script, arguments, input);
        self.interpreter.call_stack.pop();
        done
    }

    /// Reads a function or a script block, in a scope of its own.
    pub fn call_script(
        &mut self,
        script: &Script,
        arguments: Vec<Given>,
        input: Vec<Object>,
    ) -> Done {
        self.scopes.push(Variables::new());
        self.set("input", input);
        let mut done = self.deeper(|this| {
            this.bind_parameters(script, arguments);
            this.block(&script.body)
        });
        self.scopes.pop();
        self.possible_jumps
            .retain(|leave| *leave != Leave::Function);
        if matches!(done.leaves, Some(Leave::Loop | Leave::Function)) {
            done.leaves = None;
        }
        done
    }

    /// Sets the script's parameters: by name, then by position, then to their defaults. The rest is `$args`.
    pub(super) fn bind_parameters(&mut self, script: &Script, arguments: Vec<Given>) {
        let mut unbound: Vec<&Parameter> = script.parameters.iter().collect();
        let mut positional = Vec::new();
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            self.interpreter.steps += unbound.len();
            let Given::Named { name, value } = &argument else {
                positional.push(objects_of(argument));
                continue;
            };
            let Some(index) = index_of(&unbound, name) else {
                // Such a function passes `-WhatIf` on to the cmdlets that it calls.
                if name.eq_ignore_ascii_case("WhatIf") && !script.parameters.is_empty() {
                    let is_on = value.clone().unwrap_or_else(|| vec![Object::known(true)]);
                    self.set("WhatIfPreference", is_on);
                } else {
                    positional.push(objects_of(argument));
                }
                continue;
            };
            let parameter = unbound.remove(index);
            let value = match value {
                Some(value) => value.clone(),
                None if parameter.is_switch => vec![Object::known(true)],
                None => arguments.next().map(objects_of).unwrap_or_default(),
            };
            self.set(&parameter.name, value);
        }
        let mut positional = positional.into_iter();
        for parameter in unbound {
            let given = if parameter.is_switch {
                None
            } else {
                positional.next()
            };
            let value = match (given, &parameter.default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.evaluate(default),
                (None, None) if parameter.is_switch => vec![Object::Truth(Truth::Known(false))],
                (None, None) => vec![Object::unknown()],
            };
            self.set(&parameter.name, value);
        }
        self.set("args", positional.flatten().collect());
    }

    /// Notes that something runs which may do anything.
    pub fn opaque(&mut self, what: &str) {
        self.interpreter.emit(EffectKind::Run(Run {
            spelled: what.to_owned(),
            dir: self.interpreter.scope.settings.dir.known().map(Into::into),
            remote: self.interpreter.context.remote,
            ..Run::default()
        }));
        self.interpreter.disk.disturbed = true;
    }
}

/// The arguments of `@name`. A table gives named ones, and a list gives one for each item.
fn spread(objects: &[Object]) -> Vec<Given> {
    let Some(Object::Table(entries)) = objects.single() else {
        return objects
            .iter()
            .map(|object| Given::Plain(vec![object.clone()]))
            .collect();
    };
    let named = entries.iter().map(|(name, value)| Given::Named {
        name: name.clone(),
        value: Some(value.clone()),
    });
    named.collect()
}

fn objects_of(argument: Given) -> Vec<Object> {
    match argument {
        Given::Plain(objects) => objects,
        named => named.words().into_iter().map(Object::Text).collect(),
    }
}

/// Finds the parameter of which `name` is the start.
fn index_of(parameters: &[&Parameter], name: &str) -> Option<usize> {
    let name = name.to_lowercase();
    let mut names = parameters
        .iter()
        .map(|parameter| parameter.name.to_lowercase());
    let exact = names.clone().position(|full| full == name);
    exact.or_else(|| names.position(|full| full.starts_with(&name)))
}
