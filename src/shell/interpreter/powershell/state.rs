//! The [`PowerShell`] type, and what goes into and comes out of a statement.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::object::Object;
use crate::model::{EffectKind, Lines, TextStep, View, limits};
use crate::shell::grammars::powershell::{self, Script};
use crate::shell::interpreter::context::Context;
use crate::shell::interpreter::ran::Leave;
use crate::shell::interpreter::state::Interpreter;
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};

/// Parsing this much of a nested script counts as one step.
const SCRIPT_BYTES_PER_STEP: usize = 8;

/// Variables by their names in lower case.
pub(super) type Variables = BTreeMap<String, Vec<Object>>;

/// One imagined PowerShell process.
pub struct PowerShell<'r, 'a> {
    pub interpreter: &'r mut Interpreter<'a>,
    /// Where the process started. .NET's methods take relative paths from here, whatever `Set-Location` did.
    pub start_dir: Dir,
    /// What `Push-Location` has saved.
    pub locations: Vec<Dir>,
    /// `Set-StrictMode` has made it an error to use a variable that is not set.
    pub is_strict: bool,
    /// The script's variables, and then those of each function that is being read.
    pub(super) scopes: Vec<Variables>,
    /// The variables that hold a list even if it has just one item, so that `+=` adds another.
    pub(super) lists: BTreeSet<String>,
    /// What `Set-Alias` has defined, by names in lower case.
    pub aliases: BTreeMap<String, Value>,
    pub(super) functions: BTreeMap<String, Rc<Script>>,
    /// The variable of the innermost loop that is read once for all the files of a search.
    pub(super) file_variable: Option<String>,
    /// What the success of the last pipeline proves, which `$?` asks about.
    pub(super) last_status: Option<usize>,
    /// The same for the last native program, and `$LASTEXITCODE`.
    pub(super) last_exit: Option<usize>,
    /// How many jumps have been read. A loop that holds none has no way out.
    pub(super) jumps: usize,
    /// In one of the project's scripts, the jumps that may have been taken. What they pass over is not certain.
    pub(super) possible_jumps: Vec<Leave>,
}

/// What a pipeline hands to a command.
#[derive(Default)]
pub struct Input {
    pub objects: Vec<Object>,
    /// A command is still making them when the next one starts, so a file that it reads is still open.
    pub is_streaming: bool,
}

/// What came of reading a statement. It is to objects what `Ran` is to text.
#[derive(Default)]
pub struct Done {
    pub out: Vec<Object>,
    /// The last run that must have succeeded if this statement succeeds.
    pub proves: Option<usize>,
    /// The script ends if it fails, as with `-ErrorAction Stop`.
    pub stops_on_failure: bool,
    pub leaves: Option<Leave>,
}

impl<'r, 'a> PowerShell<'r, 'a> {
    pub(super) fn new(interpreter: &'r mut Interpreter<'a>) -> Self {
        PowerShell {
            start_dir: interpreter.scope.settings.dir.clone(),
            interpreter,
            locations: Vec::new(),
            is_strict: false,
            scopes: vec![Variables::new()],
            lists: BTreeSet::new(),
            aliases: BTreeMap::new(),
            functions: BTreeMap::new(),
            file_variable: None,
            last_status: None,
            last_exit: None,
            jumps: 0,
            possible_jumps: Vec::new(),
        }
    }

    /// Parses and reads `source` in this process, as `Invoke-Expression` does.
    pub fn source(&mut self, source: &str) -> Done {
        let script = self.parse(source);
        self.bind_parameters(&script, Vec::new());
        self.block(&script.body)
    }

    pub fn parse(&mut self, source: &str) -> Script {
        let depth = self.interpreter.context.depth;
        if depth > 0 {
            self.interpreter.steps += source.len() / SCRIPT_BYTES_PER_STEP;
        }
        if self.interpreter.has_given_up() {
            return Script::default();
        }
        powershell::parse(source, depth)
    }

    /// Calls `read` in `context`, and then goes back to the current one.
    pub fn within<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.interpreter.context, context);
        let result = read(self);
        self.interpreter.context = outer;
        result
    }

    /// Calls `read` one level deeper, or gives up if that is too deep.
    pub fn deeper<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mut context = self.interpreter.context;
        if context.depth >= limits::NESTING {
            self.interpreter.give_up_as_too_deep();
            return T::default();
        }
        context.depth += 1;
        self.within(context, read)
    }

    /// Calls `read` for something that may not run.
    pub(super) fn possibly<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let context = Context {
            conditional: true,
            ..self.interpreter.context
        };
        self.within(context, read)
    }

    /// Counts a step. Returns false once the interpreter has given up.
    pub(super) fn may_go_on(&mut self) -> bool {
        self.interpreter.count_step();
        !self.interpreter.has_given_up()
    }

    /// The result of a statement that gives `out`, and whose success proves only what led to it.
    pub(super) fn proving_nothing_new(&self, out: Vec<Object>) -> Done {
        Done {
            out,
            proves: self.interpreter.context.after,
            ..Done::default()
        }
    }

    /// What is left of `objects` when only `lines` of the files in them go on, in the form `view`.
    pub fn part_of(&mut self, objects: &[Object], lines: Lines, view: View) -> Object {
        let steps = match view {
            View::Encoded => vec![TextStep::Unknown],
            _ => TextStep::taking(lines),
        };
        self.passed_through(objects, lines, view, &steps)
    }

    /// What is left of lines such as `KEY=value` when all from the `=` on is taken off.
    pub(super) fn keys_of_lines(&mut self, lines: &[Object]) -> Object {
        let step = TextStep::removing("=.*".into());
        let keys = self.passed_through(lines, Lines::Some, View::Shown, &[step]);
        Object::holding(keys.stream().only_names_of_settings())
    }

    /// Like [`Self::part_of`], where we know exactly what is done to the text.
    pub(super) fn passed_through(
        &mut self,
        objects: &[Object],
        lines: Lines,
        view: View,
        steps: &[TextStep],
    ) -> Object {
        let mut part = match objects {
            [only] => only.stream(),
            several => Object::made_from(several).stream(),
        };
        part.pass_through(steps);
        let is_one_file = part.content.len() == 1;
        for carried in &mut part.content {
            if let EffectKind::Read(read) = &mut self.interpreter.effects.list[carried.effect].kind
            {
                let is_exact = is_one_file && read.lines == Lines::All;
                read.lines = if is_exact { lines } else { Lines::Some };
            }
            if carried.form == View::Shown {
                carried.form = view;
            }
        }
        Object::holding(Stream {
            names: None,
            ..part
        })
    }
}
