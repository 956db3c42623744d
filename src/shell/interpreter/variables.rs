//! Assigns variables and expands them.
//!
//! We do not see the environment of the agent's shell. So a variable is known only if the command set it,
//! or if it names a folder that we know, as `HOME` does. Any other may well be unset, and its value
//! remembers that in `if_unset`: this is how `rm -r "$OUT"/*` is seen to threaten `/*`.

use super::ran::Leave;
use super::state::Interpreter;
use crate::model::EffectKind;
use crate::model::limits::Work;
use crate::shell::scope::ARGUMENTS;
use crate::shell::syntax::{Assignment, Operation, Trim};
use crate::shell::value::Value;
use crate::util::{Platform, paths};

/// The shell sets these itself, so they are never empty and hold no secret of the environment.
const SET_BY_SHELL: &[&str] = &[
    "?",
    "$",
    "!",
    "#",
    "-",
    "_",
    "0",
    "BASHPID",
    "BASH_REMATCH",
    "BASH_SOURCE",
    "EUID",
    "HOME",
    "HOSTNAME",
    "IFS",
    "LINENO",
    "OLDPWD",
    "OPTARG",
    "OPTIND",
    "OSTYPE",
    "PIPESTATUS",
    "PPID",
    "PWD",
    "RANDOM",
    "REPLY",
    "SECONDS",
    "UID",
];
/// These come from the environment, but every login sets them.
const SET_AT_LOGIN: &[&str] = &["USER", "LOGNAME"];

/// Working on a value of up to this many bytes costs too little to count.
const SHORT_BYTES: usize = 256;
/// A value of this many bytes or more is not trimmed, and the result is unknown.
const MAX_TRIMMED_BYTES: usize = 4096;

impl Interpreter<'_> {
    pub(super) fn assign_all(&mut self, assignments: &[Assignment]) {
        for assignment in assignments {
            self.assign(assignment);
        }
    }

    fn assign(&mut self, assignment: &Assignment) {
        let mut values = match assignment.words.as_slice() {
            [word] if !assignment.array => vec![self.expand_one(word)],
            words => self.expand_with_globs(words),
        };
        if assignment.append {
            values = self.appended(assignment, values);
        }
        if self.is_doubtful_in_script() {
            values = vec![unknown_variable(&assignment.name)];
        }
        for value in &mut values {
            // A script takes a setting such as a port from `.env`, and may print that, but hardly a secret.
            if self.is_in_script() {
                value.holds = None;
            }
            // The assignment may not happen, and arithmetic that we do not follow may change a number.
            value.unsure |= self.context.conditional || value.text.parse::<i64>().is_ok();
        }
        self.scope.set(&assignment.name, values);
    }

    /// What the variable holds after `name+=added`.
    fn appended(&mut self, assignment: &Assignment, added: Vec<Value>) -> Vec<Value> {
        let mut values = match self.scope.values(&assignment.name) {
            Some(before) if self.can_expand() => before.to_vec(),
            _ => vec![unknown_variable(&assignment.name)],
        };
        self.count_expanded_values(&values);
        values.extend(added);
        if assignment.array {
            values
        } else {
            vec![Value::join(&values, "")]
        }
    }

    /// Expands `${name…}`. There is one value, unless the variable is an array or `$@`.
    pub(super) fn expand_variable(&mut self, name: &str, operation: &Operation) -> Vec<Value> {
        if matches!(operation, Operation::Required) {
            self.scope.check(name);
        }
        let mut values = self.variable(name);
        match operation {
            Operation::Plain if self.is_required_but_missing(name) => self.stop_for_lack_of(name),
            Operation::Plain | Operation::Split => values,
            Operation::Required => {
                if self.is_in_script() && Value::join(&values, "").text.is_empty() {
                    return self.stop_for_lack_of(name);
                }
                for value in &mut values {
                    value.if_unset = None;
                }
                values
            }
            Operation::Default(word) => {
                let mut default = self.expand_one(word);
                let value = Value::join(&values, " ");
                let is_inherited = self.is_in_script() && self.assigned(name).is_none();
                if !default.text.is_empty() && (is_inherited || is_probably_empty(&value)) {
                    // The environment may say otherwise, so no test of it is decided.
                    default.unsure |= is_inherited;
                    return vec![default];
                }
                values
            }
            Operation::Trim(trim) => {
                let value = Value::join(&values, " ");
                if let Some(text) = value.literal()
                    && self.can_afford_to_trim(text)
                {
                    return vec![Value::known(trimmed(text, trim))];
                }
                vec![not_computed(name, &value)]
            }
            Operation::Other(words) => {
                self.expand_all(words);
                vec![not_computed(name, &Value::join(&values, " "))]
            }
        }
    }

    /// The script ends here, so neither this command nor a later one does anything.
    fn stop_for_lack_of(&mut self, name: &str) -> Vec<Value> {
        self.note_possible_jump(Leave::Failing);
        vec![unknown_variable(name)]
    }

    /// Whether `name` is an argument that a script under `set -u` was not given.
    fn is_required_but_missing(&self, name: &str) -> bool {
        if !self.is_in_script() || !self.scope.settings.no_unset {
            return false;
        }
        let (Some(index), Some(arguments)) = (argument_index(name), self.scope.values(ARGUMENTS))
        else {
            return false;
        };
        index >= arguments.len()
    }

    /// Each way to cut `text` is held against the pattern, so the work grows with the square of its length.
    fn can_afford_to_trim(&self, text: &str) -> bool {
        if text.len() <= SHORT_BYTES {
            return true;
        }
        text.len() < MAX_TRIMMED_BYTES && self.disk.real.spend(Work::Comparisons(text.len().pow(2)))
    }

    /// Expands `$name`.
    pub(super) fn variable(&mut self, name: &str) -> Vec<Value> {
        if let Some(values) = self.assigned(name) {
            self.count_expanded_values(&values);
            return values;
        }
        vec![self.inherited(name)]
    }

    /// The values that the command itself has given to a variable or an argument.
    fn assigned(&self, name: &str) -> Option<Vec<Value>> {
        if let Some(index) = argument_index(name) {
            let arguments = self.scope.values(ARGUMENTS)?;
            return Some(vec![arguments.get(index).cloned().unwrap_or_default()]);
        }
        if name == "#" && self.is_in_script() {
            let arguments = self.scope.values(ARGUMENTS)?;
            let is_exact = |it: &Value| !it.unknown && it.pattern.is_none();
            let count = Value::known(arguments.len().to_string());
            return arguments.iter().all(is_exact).then(|| vec![count]);
        }
        let stored_name = if name == "*" { ARGUMENTS } else { name };
        let values = self.scope.values(stored_name)?;
        // A short value is expanded however much the command has grown: it may be the path that is deleted.
        if self.can_expand() || is_short(&values) {
            Some(values.to_vec())
        } else {
            Some(vec![unknown_variable(name)])
        }
    }

    /// The value of a variable that the command has not set. Reading the environment is an effect.
    fn inherited(&mut self, name: &str) -> Value {
        if let Some(directory) = self.known_directory(name) {
            return Value::known(directory);
        }
        let mut value = unknown_variable(name);
        if SET_BY_SHELL.contains(&name) {
            return value;
        }
        let is_argument = argument_index(name).is_some() || matches!(name, "@" | "*");
        if !is_argument && !self.context.remote {
            self.emit(EffectKind::Variable(Some(name.to_owned())));
        }
        let is_surely_set = self.scope.settings.no_unset
            || self.scope.is_checked(name)
            || SET_AT_LOGIN.contains(&name);
        if !is_surely_set {
            value.if_unset = Some(String::new());
        }
        value
    }

    fn known_directory(&self, name: &str) -> Option<String> {
        let is_local = !self.context.remote;
        let is_windows = is_local && self.disk.real.platform() == Platform::Windows;
        let dir = match name {
            "HOME" => return self.home(),
            "PWD" => self.scope.settings.dir.known()?,
            "TMPDIR" if is_local => self.disk.real.temp_dir()?,
            "TEMP" | "TMP" if is_windows => self.disk.real.temp_dir()?,
            "USERPROFILE" if is_windows => self.disk.real.home()?,
            "APPDATA" if is_windows => &self.disk.real.home()?.join("AppData/Roaming"),
            "LOCALAPPDATA" if is_windows => &self.disk.real.home()?.join("AppData/Local"),
            _ => return None,
        };
        Some(self.path_text(dir))
    }

    /// The shell's home directory, if it is known.
    pub fn home(&self) -> Option<String> {
        if let Some(assigned) = self.scope.values("HOME") {
            return assigned.first()?.literal().map(str::to_owned);
        }
        // On another machine any home will do, since its paths are only compared with system trees.
        if self.context.remote {
            return Some("/root".into());
        }
        Some(self.path_text(self.disk.real.home()?))
    }
}

fn unknown_variable(name: &str) -> Value {
    Value::unknown(format!("${name}"))
}

/// The result of an operation that we do not compute. It may be empty if the variable may be unset.
fn not_computed(name: &str, value: &Value) -> Value {
    Value {
        if_unset: value.if_unset.as_ref().map(|_| String::new()),
        ..Value::unknown(format!("${{{name}…}}"))
    }
}

/// For `$1` this is 0. `$0` is no argument.
fn argument_index(name: &str) -> Option<usize> {
    name.parse::<usize>().ok()?.checked_sub(1)
}

fn is_short(values: &[Value]) -> bool {
    matches!(values, [only] if only.text.len() <= SHORT_BYTES && only.holds.is_none())
}

/// An inherited variable that is given a default is most often unset, so that is our best guess.
fn is_probably_empty(value: &Value) -> bool {
    match value.literal() {
        Some(text) => text.is_empty(),
        None => value.if_unset.as_deref() == Some(""),
    }
}

/// `text` without the prefix or suffix that matches, or all of it if none does.
fn trimmed<'t>(text: &'t str, trim: &Trim) -> &'t str {
    let splits = (0..=text.len()).filter_map(|at| text.split_at_checked(at));
    if trim.suffix {
        let mut matches = splits.filter(|(_, suffix)| paths::wildcard(&trim.pattern, suffix));
        let chosen = if trim.longest {
            matches.next()
        } else {
            matches.next_back()
        };
        chosen.map_or(text, |(kept, _)| kept)
    } else {
        let mut matches = splits.filter(|(prefix, _)| paths::wildcard(&trim.pattern, prefix));
        let chosen = if trim.longest {
            matches.next_back()
        } else {
            matches.next()
        };
        chosen.map_or(text, |(_, kept)| kept)
    }
}
