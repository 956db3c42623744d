//! A row of the catalog of cmdlets.
//!
//! ```text
//! Cmdlet::transparent(&["Rename-Item"], rename)
//!     .positional(&["Path", "NewName"])
//!     .valued(&["LiteralPath"])
//!     .switches(&["Force"])
//! ```

use super::binding::{Parameters, Signature};
use super::call::Call;
use crate::model::{Conventions, EffectKind, Nature, Run};
use crate::shell::interpreter::Context;
use crate::shell::interpreter::powershell::{
    Done, Given, Input, Object, Objects, PowerShell, Truth,
};
use crate::shell::programs::declared;
use crate::shell::programs::invocation::{Invocation, describe};
use crate::shell::value::{Stream, Value};

pub const CONVENTIONS: Conventions = Conventions {
    has_clusters: false,
    ignores_case: true,
    ..Conventions::USUAL
};

/// One cmdlet, or several that behave alike.
#[derive(Clone, Copy)]
pub struct Cmdlet {
    pub names: &'static [&'static str],
    /// What it does besides the effects that `read` finds.
    pub nature: Nature,
    pub signature: Signature,
    pub read: fn(&mut Call),
}

impl Cmdlet {
    pub const fn new(
        names: &'static [&'static str],
        nature: Nature,
        read: fn(&mut Call),
    ) -> Cmdlet {
        Cmdlet {
            names,
            nature,
            signature: Signature::EMPTY,
            read,
        }
    }

    /// One that is as good as a part of the language, so that no policy need allow it.
    pub const fn builtin(names: &'static [&'static str], read: fn(&mut Call)) -> Cmdlet {
        Cmdlet::new(names, Nature::Builtin, read)
    }

    pub const fn transparent(names: &'static [&'static str], read: fn(&mut Call)) -> Cmdlet {
        Cmdlet::new(names, Nature::Transparent, read)
    }

    pub const fn opaque(names: &'static [&'static str], read: fn(&mut Call)) -> Cmdlet {
        Cmdlet::new(names, Nature::Opaque, read)
    }

    pub const fn positional(mut self, names: &'static [&'static str]) -> Cmdlet {
        self.signature.positional = names;
        self
    }

    pub const fn valued(mut self, names: &'static [&'static str]) -> Cmdlet {
        self.signature.valued = names;
        self
    }

    pub const fn switches(mut self, names: &'static [&'static str]) -> Cmdlet {
        self.signature.switches = names;
        self
    }
}

/// A row, and which of its names was meant.
#[derive(Clone, Copy)]
pub struct Found {
    pub name: &'static str,
    pub row: &'static Cmdlet,
    /// Outside Windows, the name that was written is that of a Unix program.
    pub may_be_native: bool,
}

impl Found {
    /// Looks through `rows` for a name, in any case.
    pub fn among(mut rows: impl Iterator<Item = &'static Cmdlet>, wanted: &str) -> Option<Found> {
        rows.find_map(|row| {
            let name = row
                .names
                .iter()
                .find(|name| name.eq_ignore_ascii_case(wanted))?;
            Some(Found {
                name,
                row,
                may_be_native: false,
            })
        })
    }

    /// Notes the run, and then everything that it causes.
    pub fn call(self, shell: &mut PowerShell, arguments: Vec<Given>, input: Input) -> Done {
        let given = Parameters::bind(&self.row.signature, arguments);
        let only_pretends = given.truth("WhatIf") == Truth::Known(true)
            || (!given.mentions("WhatIf") && is_what_if_preferred(shell) && self.changes_things());
        let run = Run {
            nature: if only_pretends {
                Nature::Transparent
            } else {
                self.row.nature
            },
            conventions: &CONVENTIONS,
            ..describe(shell.interpreter, &Value::known(self.name), &given.words)
        };
        let index = shell.interpreter.emit(EffectKind::Run(run));
        let stops_on_failure = stops_on_failure(shell, &given);
        let context = Context {
            by: Some(index),
            ..shell.interpreter.context
        };
        shell.within(context, |shell| {
            let mut call = Call::new(shell, self.name, given, input, index);
            call.may_be_native = self.may_be_native;
            if !only_pretends {
                (self.row.read)(&mut call);
                apply_declarations(&mut call);
            }
            Done {
                out: call.out,
                proves: call.proves,
                stops_on_failure,
                leaves: None,
            }
        })
    }

    /// Whether it heeds `$WhatIfPreference`. A method of .NET never does.
    fn changes_things(self) -> bool {
        const VERBS: &[&str] = &[
            "Remove-",
            "Copy-",
            "Move-",
            "Rename-",
            "New-Item",
            "Clear-",
            "Set-Content",
            "Stop-",
        ];

        VERBS.iter().any(|verb| self.name.starts_with(verb))
    }
}

/// Applies what the policy declares about the cmdlet. An alias has had its turn when it was read.
fn apply_declarations(call: &mut Call) {
    let alias = call.run().alias.take();
    let words = &call.given.words;
    declared::apply(&mut Invocation::new(
        call.shell.interpreter,
        call.index,
        call.name,
        words,
        Stream::default(),
    ));
    call.run().alias = alias;
}

fn is_what_if_preferred(shell: &PowerShell) -> bool {
    shell
        .assigned("whatifpreference")
        .is_some_and(|value| value.truth() == Truth::Known(true))
}

fn stops_on_failure(shell: &PowerShell, given: &Parameters) -> bool {
    let action = match given.objects("ErrorAction") {
        [] => shell.assigned("erroractionpreference").unwrap_or_default(),
        action => action,
    };
    let action = action.single().and_then(Object::short_text);
    action.is_some_and(|action| action.eq_ignore_ascii_case("Stop"))
}
