//! What ordinary programs do with their operands, as data for the rows of the catalog.
//!
//! Each type has a constant for the commonest case, which a row adjusts, and an `apply` that notes
//! the effects of one call.

use super::invocation::Invocation;
use crate::model::WriteKind;
use crate::shell::args::Args;
use crate::shell::pattern::PREVIEW_OPTIONS;
use crate::shell::scope::Dir;
use crate::shell::value::Value;

/// A change to some part of a file.
pub const CHANGE: &WriteKind = &WriteKind::Change {
    anchors: Vec::new(),
};

/// It deletes each operand.
#[derive(Clone, Copy)]
pub struct Deletion {
    /// Whether it takes whole folders without being told to by `-r`.
    pub always_recursive: bool,
}

impl Deletion {
    pub const LIKE_RM: Deletion = Deletion {
        always_recursive: false,
    };
    pub const OF_TREES: Deletion = Deletion {
        always_recursive: true,
    };

    pub fn is_recursive(self, args: &Args) -> bool {
        self.always_recursive || args.has(&["-r", "-R", "--recursive"])
    }

    pub fn apply(self, call: &mut Invocation, args: &Args) {
        if args.has(PREVIEW_OPTIONS) {
            return;
        }
        let recursive = self.is_recursive(args);
        for file in &args.operands {
            call.interpreter.delete(file, recursive);
        }
    }
}

/// It writes each operand.
#[derive(Clone, Copy)]
pub struct Writing {
    pub kind: &'static WriteKind,
    /// With one of these options it appends instead.
    pub appends_with: &'static [&'static str],
    /// What it writes is its standard input.
    pub copies_input: bool,
}

impl Writing {
    pub const fn new(kind: &'static WriteKind) -> Writing {
        Writing {
            kind,
            appends_with: &[],
            copies_input: false,
        }
    }

    pub const fn of_input(kind: &'static WriteKind) -> Writing {
        Writing {
            copies_input: true,
            ..Writing::new(kind)
        }
    }

    pub const fn appends_with(self, appends_with: &'static [&'static str]) -> Writing {
        Writing {
            appends_with,
            ..self
        }
    }

    pub fn apply(self, call: &mut Invocation, args: &Args) {
        let kind = if args.has(self.appends_with) {
            &WriteKind::Append
        } else {
            self.kind
        };
        let text = if self.copies_input {
            call.stdin.written(kind)
        } else {
            Vec::new()
        };
        call.interpreter.writing(text, |interpreter| {
            for file in &args.operands {
                interpreter.write(file, kind);
            }
        });
    }
}

/// Its operands are a command, which it starts.
#[derive(Clone, Copy)]
pub struct Wrapper {
    /// How many operands come before the command, as the duration does in `timeout 5 make`.
    pub own_operands: usize,
    /// It ends the command in time.
    pub bounds: bool,
    /// It lets the command outlive the shell.
    pub detaches: bool,
}

impl Wrapper {
    pub const PLAIN: Wrapper = Wrapper {
        own_operands: 0,
        bounds: false,
        detaches: false,
    };
    pub const AFTER_ONE_OPERAND: Wrapper = Wrapper {
        own_operands: 1,
        ..Wrapper::PLAIN
    };

    /// `args` must come from [`Args::leading`], so that the command keeps its own options.
    pub fn apply(self, call: &mut Invocation, args: &Args) {
        call.interpreter.context.bounded |= self.bounds;
        call.interpreter.context.detached |= self.detaches;
        let mut command = Wrapped::after_settings(args.operands_from(self.own_operands));
        command.dir = args.value(&["-D", "--chdir"]);
        command.start(call);
    }
}

/// A command that a wrapper starts, and what the wrapper sets up for it.
#[derive(Default)]
pub struct Wrapped<'w> {
    pub words: &'w [Value],
    pub dir: Option<&'w Value>,
    /// Words of the form `NAME=value`, and separators, that come before the command.
    pub settings: &'w [Value],
}

impl<'w> Wrapped<'w> {
    /// Finds the command in `NAME=value -- command` or in `run command`.
    pub fn after_settings(words: &'w [Value]) -> Wrapped<'w> {
        let count = words.iter().take_while(|word| is_setting(word)).count();
        let (settings, words) = words.split_at(count);
        Wrapped {
            words,
            dir: None,
            settings,
        }
    }

    /// Reads the command. Its directory and variables do not last beyond it.
    pub fn start(&self, call: &mut Invocation) {
        let mark = call.interpreter.scope.mark();
        if let Some(dir) = self.dir {
            let path = call.interpreter.path(dir);
            call.interpreter.scope.settings.dir = path.map_or_else(Dir::unknown, Dir::Known);
        }
        for setting in self.settings {
            if let Some((name, _)) = setting.text.split_once('=') {
                let value = setting.tail(name.len() + 1);
                call.interpreter.scope.set(name, vec![value]);
            }
        }
        call.wraps(self.words);
        call.interpreter.scope.restore(mark);
    }
}

fn is_setting(word: &Value) -> bool {
    word.text.contains('=') || matches!(word.text.as_str(), "-" | "--" | "run")
}

/// It formats or repartitions the disk that it is given.
#[derive(Clone, Copy)]
pub struct DiskTool {
    /// It only looks unless given one of these options, if there are any.
    pub with: &'static [&'static str],
    /// It only looks unless one of these is among its operands, if there are any.
    pub verbs: &'static [&'static str],
    /// With one of these options it only looks.
    pub unless: &'static [&'static str],
    /// Whether a disk is named by its device file. Any other operand is then a harmless image.
    pub takes_device: bool,
}

impl DiskTool {
    pub const ALWAYS: DiskTool = DiskTool {
        with: &[],
        verbs: &[],
        unless: &[],
        takes_device: true,
    };

    pub fn apply(self, call: &mut Invocation, args: &Args) {
        if self.only_looks(args) {
            return;
        }
        let mut operands = args.operands.iter();
        if !self.takes_device || operands.any(|word| call.interpreter.is_disk_device(&word.text)) {
            call.interpreter.ruin("format or repartition a disk");
        }
    }

    fn only_looks(self, args: &Args) -> bool {
        let lacks_option = !self.with.is_empty() && !args.has(self.with);
        let lacks_verb = !self.verbs.is_empty() && !args.has_operand(self.verbs);
        lacks_option || lacks_verb || args.has(self.unless) || args.has(&["--help"])
    }
}
