//! What a shell remembers between commands: its directory, variables, functions and options.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::syntax::Statement;
use super::value::Value;

#[derive(Clone, Debug)]
pub enum Dir {
    Known(PathBuf),
    /// `if_unset` is where the shell stays if the variables that named it are empty.
    Unknown {
        written: String,
        if_unset: Option<PathBuf>,
    },
}

impl Dir {
    pub fn known(&self) -> Option<&Path> {
        if let Dir::Known(path) = self {
            Some(path)
        } else {
            None
        }
    }

    pub fn unknown() -> Dir {
        Dir::Unknown {
            written: "?".into(),
            if_unset: None,
        }
    }
}

/// The part of a shell that is cheap to copy.
#[derive(Clone, Debug)]
pub struct Settings {
    pub dir: Dir,
    /// For `cd -` and `popd`.
    pub previous_dir: Dir,
    /// Where the shell still is if the last `cd`, to a directory that is missing now, failed.
    pub dir_if_cd_failed: Option<Dir>,
    pub exit_on_error: bool,
    pub pipe_fail: bool,
    pub no_unset: bool,
    pub no_clobber: bool,
    /// `{}` in `find -exec` or `xargs -I`, and what it stands for.
    pub placeholder: Option<Rc<(String, Value)>>,
}

#[derive(Clone, Debug)]
pub enum Binding {
    Values(Rc<[Value]>),
    /// From the environment, but the line has checked that it is not empty.
    Checked,
    Function(Rc<Statement>),
}

pub struct Scope {
    pub settings: Settings,
    /// Functions are kept under `name()`.
    bindings: BTreeMap<String, Binding>,
    /// What each binding replaced, so that leaving a subshell costs only what it changed.
    journal: Vec<(String, Option<Binding>)>,
}

pub struct Mark(Settings, usize);

impl Scope {
    pub fn new(dir: Dir) -> Scope {
        let settings = Settings {
            dir,
            previous_dir: Dir::unknown(),
            dir_if_cd_failed: None,
            exit_on_error: false,
            pipe_fail: false,
            no_unset: false,
            no_clobber: false,
            placeholder: None,
        };
        Scope {
            settings,
            bindings: BTreeMap::new(),
            journal: Vec::new(),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Binding> {
        self.bindings.get(name)
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        let replaced = self.bindings.insert(name.to_owned(), binding);
        self.journal.push((name.to_owned(), replaced));
    }

    pub fn set(&mut self, name: &str, values: Vec<Value>) {
        self.bind(name, Binding::Values(values.into()));
    }

    pub fn values(&self, name: &str) -> Option<Rc<[Value]>> {
        if let Some(Binding::Values(values)) = self.get(name) {
            Some(Rc::clone(values))
        } else {
            None
        }
    }

    /// Notes that an inherited variable is not empty from here on.
    pub fn check(&mut self, name: &str) {
        if self.get(name).is_none() {
            self.bind(name, Binding::Checked);
        }
    }

    pub fn define(&mut self, name: &str, body: Rc<Statement>) {
        self.bind(&format!("{name}()"), Binding::Function(body));
    }

    pub fn function(&self, name: &str) -> Option<Rc<Statement>> {
        if let Some(Binding::Function(body)) = self.get(&format!("{name}()")) {
            Some(Rc::clone(body))
        } else {
            None
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.settings.clone(), self.journal.len())
    }

    pub fn restore(&mut self, Mark(settings, length): Mark) {
        self.settings = settings;
        for (name, replaced) in self.journal.drain(length..).rev() {
            match replaced {
                Some(binding) => self.bindings.insert(name, binding),
                None => self.bindings.remove(&name),
            };
        }
    }
}
