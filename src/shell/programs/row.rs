//! A row of the catalog: the names of a program, and what it does.

use super::invocation::Invocation;
use crate::model::Nature;

/// One program, or several that behave alike.
#[derive(Clone, Copy)]
pub struct Program {
    /// Without folder or version.
    pub names: &'static [&'static str],
    /// What it does besides the effects that we find.
    pub nature: Nature,
    pub behavior: Behavior,
}

/// How a program's effects follow from its arguments.
#[derive(Clone, Copy)]
pub enum Behavior {
    /// Its nature says all that we know.
    Nothing,
    /// It is too intricate for data, so a function reads it.
    Code(fn(&mut Invocation)),
}

impl Program {
    const fn new(names: &'static [&'static str], nature: Nature) -> Program {
        Program {
            names,
            nature,
            behavior: Behavior::Nothing,
        }
    }

    /// A part of the shell's own language.
    pub const fn builtin(names: &'static [&'static str]) -> Program {
        Program::new(names, Nature::Builtin)
    }

    /// A program that does nothing beyond the effects that we find.
    pub const fn transparent(names: &'static [&'static str]) -> Program {
        Program::new(names, Nature::Transparent)
    }

    /// A program that reports on something that changes by itself.
    pub const fn status(names: &'static [&'static str]) -> Program {
        Program::new(names, Nature::Status)
    }

    /// A program that waits.
    pub const fn sleeping(names: &'static [&'static str]) -> Program {
        Program::new(names, Nature::Sleeps)
    }

    /// A program that may do anything beyond the effects that we find.
    pub const fn opaque(names: &'static [&'static str]) -> Program {
        Program::new(names, Nature::Opaque)
    }

    /// Has a function find the effects.
    pub const fn code(self, read: fn(&mut Invocation)) -> Program {
        Program {
            behavior: Behavior::Code(read),
            ..self
        }
    }

    /// Notes the effects of one call.
    pub fn read(&self, call: &mut Invocation) {
        match self.behavior {
            Behavior::Nothing => {}
            Behavior::Code(read) => read(call),
        }
    }
}
