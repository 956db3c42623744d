//! A row of the catalog: the names of a program, and what it does.
//!
//! A row starts from the program's [`Nature`], and adds a [`Behavior`] and examples:
//!
//! ```text
//! Program::transparent(&["touch"])
//!     .valued(&["-d", "--date"])
//!     .writes(Writing::new(&WriteKind::Create))
//!     .example("touch -d yesterday new.txt", &["create new.txt"])
//! ```

use super::behavior::{Deletion, DiskTool, Wrapper, Writing};
use super::invocation::Invocation;
use crate::model::Nature;
use crate::shell::args::Args;
use crate::shell::value::Stream;

/// One program, or several that behave alike.
#[derive(Clone, Copy)]
pub struct Program {
    /// Without folder or version.
    pub names: &'static [&'static str],
    /// What it does besides the effects that we find.
    pub nature: Nature,
    /// The options that take a value, which is thus no operand.
    pub valued: &'static [&'static str],
    pub behavior: Behavior,
    pub output: Output,
    #[cfg_attr(not(test), allow(dead_code))]
    pub example: Option<Example>,
}

/// How a program's effects follow from its arguments.
#[derive(Clone, Copy)]
pub enum Behavior {
    /// Its nature says all that we know.
    Nothing,
    Deletes(Deletion),
    Writes(Writing),
    Wraps(Wrapper),
    FormatsDisk(DiskTool),
    /// It is too intricate for data, so a function reads it.
    Code(fn(&mut Invocation)),
    /// The same, but the function is given the arguments as the row's `valued` takes them apart.
    CodeWithArgs(fn(&mut Invocation, &Args)),
}

/// What a program prints.
#[derive(Clone, Copy)]
pub enum Output {
    Unknown,
    Nothing,
    /// What it is fed.
    Input,
}

/// A command, which the catalog's test reads on the imaginary disk of `shell/tests.rs`.
#[derive(Clone, Copy)]
#[cfg_attr(not(test), allow(dead_code))]
pub struct Example {
    pub command: &'static str,
    /// All of its effects but the program's own run, in the words of `describe` in `tests.rs`.
    pub effects: &'static [&'static str],
}

impl Program {
    const fn new(names: &'static [&'static str], nature: Nature) -> Program {
        Program {
            names,
            nature,
            valued: &[],
            behavior: Behavior::Nothing,
            output: Output::Unknown,
            example: None,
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

    pub const fn valued(self, valued: &'static [&'static str]) -> Program {
        Program { valued, ..self }
    }

    pub const fn deletes(self, deletion: Deletion) -> Program {
        self.behaves(Behavior::Deletes(deletion))
    }

    pub const fn writes(self, writing: Writing) -> Program {
        self.behaves(Behavior::Writes(writing))
    }

    pub const fn wraps(self, wrapper: Wrapper) -> Program {
        self.behaves(Behavior::Wraps(wrapper))
    }

    pub const fn formats_disk(self, tool: DiskTool) -> Program {
        self.behaves(Behavior::FormatsDisk(tool))
    }

    /// Has a function find the effects.
    pub const fn code(self, read: fn(&mut Invocation)) -> Program {
        self.behaves(Behavior::Code(read))
    }

    /// Like [`Program::code`]. Programs that differ only in their options can share the function.
    pub const fn code_with_args(self, read: fn(&mut Invocation, &Args)) -> Program {
        self.behaves(Behavior::CodeWithArgs(read))
    }

    const fn behaves(self, behavior: Behavior) -> Program {
        Program { behavior, ..self }
    }

    pub const fn prints(self, output: Output) -> Program {
        Program { output, ..self }
    }

    pub const fn example(self, command: &'static str, effects: &'static [&'static str]) -> Program {
        Program {
            example: Some(Example { command, effects }),
            ..self
        }
    }

    /// Notes the effects of one call.
    pub fn read(&self, call: &mut Invocation) {
        match self.behavior {
            Behavior::Nothing => {}
            Behavior::Deletes(deletion) => deletion.apply(call, &call.args(self.valued)),
            Behavior::Writes(writing) => writing.apply(call, &call.args(self.valued)),
            Behavior::Wraps(wrapper) => wrapper.apply(call, &call.leading(self.valued)),
            Behavior::FormatsDisk(tool) => tool.apply(call, &call.args(self.valued)),
            Behavior::Code(read) => read(call),
            Behavior::CodeWithArgs(read) => read(call, &call.args(self.valued)),
        }
        match self.output {
            Output::Unknown => {}
            Output::Nothing => call.ran.out = Stream::default(),
            Output::Input => call.ran.out = call.take_stdin(),
        }
    }
}
