//! Reads and assigns PowerShell's variables. Those of the environment are shared with the interpreter.
//!
//! As in bash, a variable that the script has not set may well be empty, and its value remembers that.

use std::rc::Rc;

use super::object::{Object, Objects};
use super::state::PowerShell;
use super::truth::Truth;
use crate::shell::grammars::powershell::{Expression, Operator, Statement, Step};
use crate::shell::value::Value;
use crate::util::Platform;

/// PowerShell sets these itself, so they are never empty.
const AUTOMATIC: &[&str] = &[
    "_",
    "error",
    "host",
    "matches",
    "pid",
    "profile",
    "pshome",
    "psversiontable",
];
/// A value of up to this many bytes is used however much the script has grown.
const SHORT_BYTES: usize = 256;
/// Copying this much counts as one step.
const BYTES_PER_STEP: usize = 256;

/// Where a variable is kept, and its name there.
enum Place<'n> {
    Environment(&'n str),
    Script(String),
    Innermost(String),
}

impl Place<'_> {
    fn of(written: &str) -> Place<'_> {
        let (prefix, name) = written.split_once(':').unwrap_or(("", written));
        let key = match name.to_lowercase() {
            key if key == "psitem" => "_".to_owned(),
            key => key,
        };
        match prefix.to_ascii_lowercase().as_str() {
            "env" => Place::Environment(name),
            "script" | "global" => Place::Script(key),
            _ => Place::Innermost(key),
        }
    }
}

impl PowerShell<'_, '_> {
    /// The value of `$written`.
    pub(super) fn variable(&mut self, written: &str) -> Vec<Object> {
        let key = match Place::of(written) {
            Place::Environment(name) => return vec![self.environment_variable(name)],
            Place::Script(key) | Place::Innermost(key) => key,
        };
        let Some(objects) = self.assigned(&key) else {
            return self.automatic(&key, written);
        };
        if size_of_all(objects) > SHORT_BYTES && !self.interpreter.can_expand() {
            return vec![Object::unknown()];
        }
        let objects = objects.to_vec();
        self.bounded(objects)
    }

    /// Counts objects that have just been made. Once the script has grown too much, long ones become unknown.
    pub(super) fn bounded(&mut self, objects: Vec<Object>) -> Vec<Object> {
        let size = size_of_all(&objects);
        self.interpreter.steps += size / BYTES_PER_STEP;
        if size > SHORT_BYTES && !self.interpreter.can_expand() {
            return vec![Object::made_from(&objects)];
        }
        self.interpreter.count_expanded_word(size);
        objects
    }

    /// Counts the work of going through the objects once. Returns false once the interpreter has given up.
    pub fn pay_for(&mut self, objects: &[Object]) -> bool {
        self.interpreter.steps += size_of_all(objects) / BYTES_PER_STEP;
        self.may_go_on()
    }

    /// What the script itself has put into a variable. `key` is in lower case.
    pub fn assigned(&self, key: &str) -> Option<&[Object]> {
        let mut scopes = self.scopes.iter().rev();
        scopes.find_map(|scope| scope.get(key)).map(Vec::as_slice)
    }

    pub fn environment_variable(&mut self, name: &str) -> Object {
        if let Some(value) = self.interpreter.windows_variable(name) {
            return Object::Text(value);
        }
        let mut value = Value::join(&self.interpreter.variable(name), " ");
        if value.text.strip_prefix('$') == Some(name) {
            value.text = format!("$env:{name}");
        }
        Object::Text(value)
    }

    fn automatic(&mut self, key: &str, written: &str) -> Vec<Object> {
        let platform = self.interpreter.disk.real.platform();
        let object = match key {
            "null" | "args" => return Vec::new(),
            "true" | "false" => Object::known(key == "true"),
            "iswindows" => Object::known(platform == Platform::Windows),
            "islinux" => Object::known(platform == Platform::Linux),
            "ismacos" => Object::known(platform == Platform::MacOs),
            "home" => self
                .interpreter
                .home()
                .map_or_else(Object::unknown, Object::text),
            "pwd" => self.location(),
            "?" => status(self.last_status, true),
            // As a condition, an exit code holds when it is not zero.
            "lastexitcode" => status(self.last_exit, false),
            _ => {
                let is_surely_set = AUTOMATIC.contains(&key)
                    || self.is_strict
                    // A script may get it from its caller, or from a file that it sources.
                    || self.interpreter.is_in_script()
                    || self.interpreter.scope.is_checked(&checked_key(key));
                Object::Text(Value {
                    if_unset: (!is_surely_set).then(String::new),
                    ..Value::unknown(format!("${written}"))
                })
            }
        };
        vec![object]
    }

    /// The current directory.
    pub fn location(&self) -> Object {
        let dir = self.interpreter.scope.settings.dir.known();
        dir.map_or_else(Object::unknown, |dir| Object::File(dir.to_owned()))
    }

    /// A script that tests a variable is taken to guard against its being empty.
    pub fn note_as_tested(&mut self, objects: &[Object]) {
        let Some(Object::Text(value)) = objects.single() else {
            return;
        };
        match value.text.strip_prefix('$').map(Place::of) {
            Some(Place::Environment(name)) => self.interpreter.scope.check(name),
            Some(Place::Script(key) | Place::Innermost(key)) => {
                self.interpreter.scope.check(&checked_key(&key));
            }
            None => {}
        }
    }

    /// Sets `$written` for certain, as a loop sets its variable.
    pub fn set(&mut self, written: &str, objects: Vec<Object>) {
        let (scope, key) = match Place::of(written) {
            Place::Environment(name) => {
                self.interpreter.scope.set(name, vec![objects.joined()]);
                return;
            }
            Place::Script(key) => (self.scopes.first_mut(), key),
            Place::Innermost(key) => (self.scopes.last_mut(), key),
        };
        if let Some(scope) = scope
            && key != "null"
        {
            scope.insert(key, objects);
        }
    }

    /// Whether the expression is a list however few items it has, as `@(…)` is.
    pub(super) fn is_list(&self, expression: &Expression) -> bool {
        match expression {
            Expression::Array(_) | Expression::List(_) => true,
            Expression::Variable(name) => self.lists.contains(&name.to_lowercase()),
            Expression::Cast { to, .. } => {
                to.ends_with("[]") || to.contains("list") || to == "array"
            }
            Expression::Operations { first, rest } => {
                rest[0].0 == Operator::Add && self.is_list(first)
            }
            _ => false,
        }
    }

    pub(super) fn note_whether_list(&mut self, target: &Expression, value: &Statement) {
        let Expression::Variable(name) = target else {
            return;
        };
        if value.expression().is_some_and(|value| self.is_list(value)) {
            self.lists.insert(name.to_lowercase());
        } else {
            self.lists.remove(&name.to_lowercase());
        }
    }

    /// Reads `target = objects`.
    pub(super) fn assign(&mut self, target: &Expression, objects: Vec<Object>) {
        match target {
            Expression::Variable(name) => self.assign_variable(name, objects),
            Expression::Cast { operand, .. } => self.assign(operand, objects),
            Expression::List(targets) => self.assign_each(targets, objects),
            Expression::Access { base, steps } => self.assign_member(base, steps, objects),
            _ => {}
        }
    }

    pub(super) fn assign_variable(&mut self, name: &str, mut objects: Vec<Object>) {
        if self.interpreter.is_doubtful_in_script() {
            objects = vec![Object::made_from(&objects)];
        } else if self.interpreter.context.conditional {
            objects = objects.into_iter().map(unsure).collect();
            if objects.is_empty() {
                objects.push(Object::unknown());
            }
        }
        self.set(name, objects);
    }

    /// `$first, $rest = objects`
    fn assign_each(&mut self, targets: &[Expression], mut objects: Vec<Object>) {
        if objects.len() != targets.len() || objects.iter().any(Object::is_unknown) {
            objects = vec![Object::made_from(&objects); targets.len()];
        }
        for (target, object) in targets.iter().zip(objects) {
            self.assign(target, vec![object]);
        }
    }

    /// `$table.key = objects`, or `$lines[3] = objects`.
    fn assign_member(&mut self, base: &Expression, steps: &[Step], objects: Vec<Object>) {
        let mut whole = self.evaluate(base);
        let Expression::Variable(name) = base else {
            // It sets something such as a file's time or attributes.
            self.opaque("a property is set");
            return;
        };
        if let ([Object::Table(entries)], [Step::Property(key) | Step::Index(key)]) =
            (whole.as_mut_slice(), steps)
            && let Some(key) = self.key(key)
        {
            Rc::make_mut(entries).insert(key, flattened(objects));
            self.set(name, whole);
            return;
        }
        self.set(name, vec![Object::made_from(whole.iter().chain(&objects))]);
    }
}

/// The name under which the interpreter notes a test, which no variable of the environment has.
fn checked_key(key: &str) -> String {
    format!("${key}")
}

fn status(proves: Option<usize>, holds_on_success: bool) -> Object {
    Object::Truth(Truth::Status {
        proves,
        holds_on_success,
    })
}

/// What a variable holds after an assignment that may not happen.
fn unsure(object: Object) -> Object {
    match object {
        Object::Text(value) => Object::Text(Value {
            unsure: true,
            ..value
        }),
        Object::Number(_) | Object::Truth(Truth::Known(_)) => Object::unknown(),
        other => other,
    }
}

/// The objects as an entry of a table. Tables nest only two deep, so that a loop cannot nest them for ever.
pub(super) fn flattened(mut objects: Vec<Object>) -> Vec<Object> {
    for object in &mut objects {
        if let Object::Table(entries) = object
            && entries
                .values()
                .flatten()
                .any(|inner| matches!(inner, Object::Table(_)))
        {
            *object = Object::made_from([&*object]);
        }
    }
    objects
}

fn size_of_all(objects: &[Object]) -> usize {
    objects.iter().map(size_of).sum()
}

/// About how many bytes it takes to copy the object.
fn size_of(object: &Object) -> usize {
    const OVERHEAD: usize = 32;

    OVERHEAD
        + match object {
            Object::Text(value) => {
                value.text.len()
                    + object
                        .held()
                        .map_or(0, |held| held.content.len() * OVERHEAD)
            }
            Object::Table(entries) => entries.values().flatten().map(size_of).sum(),
            Object::Script(script) => script.source.len(),
            _ => 0,
        }
}
