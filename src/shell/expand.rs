//! Word expansion: tildes, variables, substitutions and field splitting.
//!
//! Patterns stay patterns until a program asks which files they name.

use super::braces::{self, Atom};
use super::disk::{self, Disk};
use super::interpreter::Interpreter;
use super::scope::Binding;
use super::syntax::{Operation, Part, Word};
use super::value::{Stream, Value};
use crate::model::{EffectKind, limits::Work};
use crate::util::{paths, text};

/// The shell sets these itself, so they are neither inherited nor ever empty.
const SHELL_OWN: &str = "? $ ! # - _ 0 RANDOM SECONDS LINENO PPID BASHPID PIPESTATUS BASH_SOURCE BASH_REMATCH \
    OLDPWD OPTARG OPTIND REPLY IFS UID EUID HOSTNAME OSTYPE";

/// The words that come of one word.
#[derive(Default)]
struct Fields {
    done: Vec<Value>,
    open: Option<Value>,
}

impl Fields {
    fn add(&mut self, value: Value) {
        self.open.get_or_insert_default().append(value);
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }

    fn add_split(&mut self, value: Value) {
        if value.unknown {
            return self.add(value);
        }
        for (index, piece) in value.text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.close();
            }
            if !piece.is_empty() {
                self.add(Value {
                    unsure: value.unsure,
                    ..Value::unquoted(piece)
                });
            }
        }
    }
}

impl Interpreter<'_> {
    pub fn expand_all(&mut self, words: &[Word]) -> Vec<Value> {
        let mut fields = Fields::default();
        for word in words {
            match braces::expand(word).filter(|_| self.can_grow()) {
                None => self.add_parts(word.iter(), true, &mut fields),
                Some((variants, complete)) => {
                    variants
                        .iter()
                        .for_each(|atoms| self.add_atoms(atoms, &mut fields));
                    fields
                        .done
                        .extend((!complete).then(|| Value::unknown("{…}")));
                }
            }
            fields.close();
        }
        fields
            .done
            .into_iter()
            .map(|value| self.finish(value))
            .collect()
    }

    /// Expands without splitting, as in an assignment.
    pub fn expand_one(&mut self, word: &Word) -> Value {
        let mut fields = Fields::default();
        self.add_parts(word.iter(), false, &mut fields);
        fields.close();
        Value {
            pattern: None,
            ..self.finish(Value::join(&fields.done, " "))
        }
    }

    fn finish(&self, mut value: Value) -> Value {
        value.pattern = value.pattern.filter(|pattern| disk::has_wildcard(pattern));
        self.fill_placeholder(value)
    }

    pub fn fill_placeholder(&self, value: Value) -> Value {
        match self.scope.settings.placeholder.as_deref() {
            Some((token, filler)) if value.text == *token => filler.clone(),
            Some((token, _)) if value.text.contains(token) => Value {
                unknown: true,
                ..value
            },
            _ => value,
        }
    }

    fn add_atoms(&mut self, atoms: &[Atom], fields: &mut Fields) {
        self.grow(atoms.len() + 64);
        let both_chars = |a: &Atom, b: &Atom| matches!((a, b), (Atom::Char(_), Atom::Char(_)));
        for run in atoms.chunk_by(both_chars) {
            if let [Atom::Part(part)] = run {
                self.add_parts(std::iter::once(*part), true, fields);
            } else {
                let text = run.iter().filter_map(|atom| {
                    if let Atom::Char(c) = atom {
                        Some(c)
                    } else {
                        None
                    }
                });
                self.add_unquoted(&text.collect::<String>(), fields);
            }
        }
        fields.close();
    }

    fn add_unquoted(&mut self, text: &str, fields: &mut Fields) {
        let Some(rest) = text.strip_prefix('~').filter(|_| fields.open.is_none()) else {
            return fields.add(Value::unquoted(text));
        };
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        fields.add(match (user, self.home()) {
            ("", Some(home)) => Value::known(home),
            ("", None) => Value::unknown("~"),
            ("+", _) => Value::join(&self.variable("PWD"), " "),
            ("root", _) => Value::known("/root"),
            (user, Some(home)) if home.rsplit('/').next() == Some(user) => Value::known(home),
            (user, _) => Value::unknown(format!("~{user}")),
        });
        fields.add(Value::unquoted(rest));
    }

    fn add_parts<'p>(
        &mut self,
        parts: impl Iterator<Item = &'p Part>,
        split: bool,
        fields: &mut Fields,
    ) {
        for part in parts {
            let (values, quoted) = match part {
                Part::Text {
                    text,
                    quoted: false,
                } => {
                    self.add_unquoted(text, fields);
                    continue;
                }
                Part::Text { text, .. } => (vec![Value::known(text)], true),
                Part::Variable {
                    name,
                    operation,
                    quoted,
                } => (self.operate(name, operation), *quoted),
                Part::Command { body, quoted } => (vec![captured(self.substitute(body))], *quoted),
                Part::Process(body) => {
                    let pipe = Some(Box::new(self.substitute(body)));
                    (
                        vec![Value {
                            pipe,
                            ..Value::known("/dev/fd/63")
                        }],
                        true,
                    )
                }
                Part::Computed(words) => {
                    self.expand_all(words);
                    (vec![Value::unknown("$((…))")], true)
                }
            };
            for (index, value) in values.into_iter().enumerate() {
                if index > 0 {
                    fields.close();
                }
                if quoted || !split {
                    fields.add(value)
                } else {
                    fields.add_split(value)
                }
            }
        }
    }

    fn operate(&mut self, name: &str, operation: &Operation) -> Vec<Value> {
        if matches!(operation, Operation::Required) {
            self.scope.check(name);
        }
        let values = self.variable(name);
        let whole = Value::join(&values, " ");
        let uncomputed = || {
            vec![Value {
                if_unset: whole.if_unset.as_ref().map(|_| String::new()),
                ..Value::unknown(format!("${{{name}…}}"))
            }]
        };
        match (operation, whole.literal()) {
            (Operation::Plain, _) => values,
            (Operation::Required, _) => values
                .into_iter()
                .map(|value| Value {
                    if_unset: None,
                    ..value
                })
                .collect(),
            (Operation::Default(word), known) => match (self.expand_one(word), known) {
                // An inherited variable is most often unset, so its default is the best guess.
                (default, _) if default.text.is_empty() => values,
                (default, Some("")) => vec![default],
                (default, None) if whole.if_unset.as_deref() == Some("") => vec![default],
                _ => values,
            },
            (
                Operation::Trim {
                    pattern,
                    suffix,
                    longest,
                },
                Some(text),
            ) if text.len() < 4096 && can_trim(text, self.disk.real) => {
                vec![Value::known(trim(text, pattern, *suffix, *longest))]
            }
            (Operation::Trim { .. }, _) => uncomputed(),
            (Operation::Other(words), _) => {
                self.expand_all(words);
                uncomputed()
            }
        }
    }

    fn variable(&mut self, name: &str) -> Vec<Value> {
        let written = || format!("${name}");
        let position = name.parse::<usize>().ok().filter(|&position| position > 0);
        let bound = match (
            position,
            self.scope.values(if position.is_some() || name == "*" {
                "@"
            } else {
                name
            }),
        ) {
            (Some(position), Some(all)) => {
                Some(vec![all.get(position - 1).cloned().unwrap_or_default()])
            }
            (_, all) => all.map(|all| {
                if self.can_grow() || is_short(&all) {
                    all.to_vec()
                } else {
                    vec![Value::unknown(written())]
                }
            }),
        };
        if let Some(values) = bound {
            self.grow(values.iter().map(|value| value.text.len() + 64).sum());
            return values;
        }
        let inherited = match name {
            "HOME" => self.home(),
            "PWD" => self
                .scope
                .settings
                .dir
                .known()
                .map(|dir| dir.to_string_lossy().into_owned()),
            "TMPDIR" if !self.context.remote => self
                .disk
                .real
                .temp_dir()
                .map(|dir| dir.to_string_lossy().into_owned()),
            _ => None,
        };
        if let Some(text) = inherited {
            return vec![Value::known(text)];
        }
        if text::among(name, SHELL_OWN) || matches!(name, "HOME" | "PWD") {
            return vec![Value::unknown(written())];
        }
        if position.is_none() && !matches!(name, "@" | "*") && !self.context.remote {
            self.emit(EffectKind::Variable(Some(name.to_owned())));
        }
        let never_empty = self.scope.settings.no_unset
            || matches!(self.scope.get(name), Some(Binding::Checked))
            || text::among(name, "USER LOGNAME");
        vec![Value {
            if_unset: (!never_empty).then(String::new),
            ..Value::unknown(written())
        }]
    }

    /// On another machine any home will do, since its paths are only compared with system trees.
    fn home(&self) -> Option<String> {
        if let Some(assigned) = self.scope.values("HOME") {
            return assigned.first()?.literal().map(str::to_owned);
        }
        if self.context.remote {
            return Some("/root".into());
        }
        self.disk
            .real
            .home()
            .map(|home| home.to_string_lossy().into_owned())
    }
}

/// A short value is expanded however much the line has grown, since it may be the path that is deleted.
fn is_short(values: &[Value]) -> bool {
    matches!(values, [only] if only.text.len() <= 256 && only.holds.is_none())
}

/// Each way to cut `text` is held against the pattern, which for a long text is worth counting.
fn can_trim(text: &str, disk: &dyn Disk) -> bool {
    text.len() <= 256 || disk.spend(Work::Comparisons(text.len().saturating_pow(2)))
}

fn captured(stream: Stream) -> Value {
    if !stream.unknown {
        return Value::known(stream.text.trim_end_matches('\n'));
    }
    let names = stream.names.clone();
    Value {
        names,
        holds: Some(Box::new(Stream {
            text: String::new(),
            ..stream
        })),
        ..Value::unknown("$(…)")
    }
}

fn trim<'t>(text: &'t str, pattern: &str, suffix: bool, longest: bool) -> &'t str {
    let cuts = (0..=text.len())
        .filter(|&at| text.is_char_boundary(at))
        .map(|at| text.split_at(at));
    let mut fitting =
        cuts.filter(|(head, tail)| paths::wildcard(pattern, if suffix { tail } else { head }));
    let cut = if suffix == longest {
        fitting.next()
    } else {
        fitting.next_back()
    };
    cut.map_or(text, |(head, tail)| if suffix { head } else { tail })
}
