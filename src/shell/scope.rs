//! What a shell remembers between commands: its directory, options, variables and functions.
//!
//! There is one [`Scope`] for a whole command. A subshell does not copy it, but takes a [`Mark`] and
//! restores that when it ends, which costs only as much as the subshell changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::options::Expansion;
use super::syntax::Statement;
use super::value::Value;

/// The arguments of a script or a function (`$1`, `$2`, …) are kept as an array under this name.
pub const ARGUMENTS: &str = "@";

/// A shell's working directory.
#[derive(Clone, Debug)]
pub enum Dir {
    Known(PathBuf),
    /// The shell is here after a command such as `cd "$BUILD"`.
    Unknown {
        /// How the command named the directory.
        written: String,
        /// Where the shell stays if the variables in that name are empty.
        if_unset: Option<PathBuf>,
    },
}

impl Dir {
    /// A directory of which nothing is known, not even a name.
    pub fn unknown() -> Dir {
        Dir::Unknown {
            written: "?".into(),
            if_unset: None,
        }
    }

    pub fn known(&self) -> Option<&Path> {
        match self {
            Dir::Known(path) => Some(path),
            Dir::Unknown { .. } => None,
        }
    }
}

/// The part of a shell's state that is cheap to copy.
#[derive(Clone, Debug)]
pub struct Settings {
    pub dir: Dir,
    /// Where `cd -` and `popd` go.
    pub previous_dir: Dir,
    /// Where the shell still is if the last `cd` failed. It is set by a `cd` to a missing directory.
    pub dir_if_cd_failed: Option<Dir>,
    /// `set -e`
    pub exit_on_error: bool,
    /// `set -o pipefail`
    pub pipe_fail: bool,
    /// `set -u`
    pub no_unset: bool,
    /// `set -C`
    pub no_clobber: bool,
    pub expansion: Expansion,
    pub placeholder: Option<Rc<Placeholder>>,
}

/// The `{}` of `find -exec` or `xargs -I`.
#[derive(Debug)]
pub struct Placeholder {
    /// How it is written, which need not be `{}`.
    pub token: String,
    /// What it stands for.
    pub item: Value,
}

impl Settings {
    /// Takes back a `cd` to a missing directory. This is called before what runs even if the `cd`
    /// fails: in `cd missing; rm file`, the file is deleted where the shell was before.
    pub fn assume_cd_failed(&mut self) {
        if let Some(dir) = self.dir_if_cd_failed.take() {
            self.dir = dir;
        }
    }
}

/// What a name stands for.
enum Binding {
    /// A variable that the command has set. It has one value, unless it is an array.
    Values(Rc<[Value]>),
    /// A variable from the environment, which the command has checked not to be empty.
    Checked,
    Function(Rc<Statement>),
}

/// What it takes to undo one change of a binding.
struct Undo {
    key: String,
    previous: Option<Binding>,
}

/// A state of a [`Scope`] to which it can go back.
pub struct Mark {
    settings: Settings,
    undo_length: usize,
}

/// The state of the shell that is reading a command.
pub struct Scope {
    pub settings: Settings,
    /// Variables by their names, and functions by `name()`.
    bindings: BTreeMap<String, Binding>,
    /// Every change of a binding so far, oldest first.
    undo_log: Vec<Undo>,
}

impl Scope {
    /// A fresh shell in `dir`.
    pub fn new(dir: Dir) -> Scope {
        let settings = Settings {
            dir,
            previous_dir: Dir::unknown(),
            dir_if_cd_failed: None,
            exit_on_error: false,
            pipe_fail: false,
            no_unset: false,
            no_clobber: false,
            expansion: Expansion::default(),
            placeholder: None,
        };
        Scope {
            settings,
            bindings: BTreeMap::new(),
            undo_log: Vec::new(),
        }
    }

    /// Becomes a new shell in `dir`. It keeps the variables, since they may have been exported.
    pub fn start_shell(&mut self, dir: Dir, arguments: Vec<Value>) {
        self.settings = Scope::new(dir).settings;
        self.set(ARGUMENTS, arguments);
    }

    /// Sets a variable.
    pub fn set(&mut self, name: &str, values: Vec<Value>) {
        self.bind(name.to_owned(), Binding::Values(values.into()));
    }

    /// The values of a variable, if the command has set it.
    pub fn values(&self, name: &str) -> Option<Rc<[Value]>> {
        match self.bindings.get(name)? {
            Binding::Values(values) => Some(Rc::clone(values)),
            _ => None,
        }
    }

    /// Notes that an inherited variable is not empty from here on, as after `[ -n "$name" ]`.
    pub fn check(&mut self, name: &str) {
        if !self.bindings.contains_key(name) {
            self.bind(name.to_owned(), Binding::Checked);
        }
    }

    pub fn is_checked(&self, name: &str) -> bool {
        matches!(self.bindings.get(name), Some(Binding::Checked))
    }

    /// Defines a function.
    pub fn define(&mut self, name: &str, body: Rc<Statement>) {
        self.bind(function_key(name), Binding::Function(body));
    }

    /// The body of a function, if the command has defined it.
    pub fn function(&self, name: &str) -> Option<Rc<Statement>> {
        match self.bindings.get(&function_key(name))? {
            Binding::Function(body) => Some(Rc::clone(body)),
            _ => None,
        }
    }

    fn bind(&mut self, key: String, binding: Binding) {
        let previous = self.bindings.insert(key.clone(), binding);
        self.undo_log.push(Undo { key, previous });
    }

    /// Remembers the current state, for [`Self::restore`].
    pub fn mark(&self) -> Mark {
        Mark {
            settings: self.settings.clone(),
            undo_length: self.undo_log.len(),
        }
    }

    /// Undoes everything since `mark` was taken.
    pub fn restore(&mut self, mark: Mark) {
        self.settings = mark.settings;
        for undo in self.undo_log.drain(mark.undo_length..).rev() {
            match undo.previous {
                Some(binding) => self.bindings.insert(undo.key, binding),
                None => self.bindings.remove(&undo.key),
            };
        }
    }
}

/// A function and a variable may have the same name.
fn function_key(name: &str) -> String {
    format!("{name}()")
}
