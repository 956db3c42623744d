//! `find`: its expression as a search, and what it does with each file.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use super::{Invocation, Program};
use crate::model::{Comparison, FileKind, Find, FindTest, Target, WriteKind, limits};
use crate::shell::interpreter::{Context, Interpreter, Ran};
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};
use crate::util::text::among;

pub const PROGRAMS: &[Program] = &[Program::transparent(&["find", "gfind"]).code(find)];

/// Starting points, as written and resolved. `None` if one is unknown.
pub fn roots(interpreter: &mut Interpreter, values: &[Value]) -> Option<Vec<(String, PathBuf)>> {
    let spelled: Vec<Value> = values
        .iter()
        .flat_map(|value| interpreter.spell_out(value))
        .collect();
    spelled
        .into_iter()
        .map(|root| interpreter.path(&root).map(|path| (root.text, path)))
        .collect()
}

pub fn named(pattern: &str) -> FindTest {
    FindTest::Name {
        pattern: pattern.to_owned(),
        ignore_case: false,
    }
}

/// What `find` does with a file.
enum Act<'w> {
    Print,
    Delete,
    Run {
        words: &'w [Value],
        in_its_dir: bool,
    },
}

/// Reads an expression with one of its actions, the `wanted`th, as [`FindTest::Act`].
struct Expression<'w, 'r, 'a> {
    interpreter: &'r Interpreter<'a>,
    words: &'w [Value],
    wanted: usize,
    acts: Vec<Act<'w>>,
    depths: (usize, usize),
    nesting: usize,
}

impl<'w> Expression<'w, '_, '_> {
    fn next(&mut self) -> Option<&'w Value> {
        self.words.split_off_first()
    }

    fn takes(&mut self, words: &str) -> bool {
        self.words
            .first()
            .is_some_and(|word| among(&word.text, words))
            && self.next().is_some()
    }

    fn any(&mut self) -> FindTest {
        let mut choices = vec![self.all()];
        while self.takes("-o -or ,") {
            choices.push(self.all());
        }
        FindTest::Any(choices)
    }

    fn all(&mut self) -> FindTest {
        let mut tests = Vec::new();
        while self
            .words
            .first()
            .is_some_and(|word| !among(&word.text, "-o -or , )"))
        {
            let mut negated = false;
            while self.takes("! -not") {
                negated = !negated;
            }
            let test = self.primary().unwrap_or(FindTest::Unknown);
            tests.push(if negated {
                FindTest::Not(Box::new(test))
            } else {
                test
            });
        }
        FindTest::All(tests)
    }

    fn act(&mut self, act: Act<'w>) -> FindTest {
        self.acts.push(act);
        if self.acts.len() - 1 == self.wanted {
            FindTest::Act
        } else {
            FindTest::True
        }
    }

    fn primary(&mut self) -> Option<FindTest> {
        let name = self.next()?.text.as_str();
        Some(match name {
            "(" if self.nesting < limits::NESTING => {
                self.nesting += 1;
                let inner = self.any();
                self.nesting -= 1;
                self.takes(")");
                inner
            }
            "-a" | "-and" | "-true" | "-depth" | "-xdev" | "-mount" | "-daystart" | "-noleaf"
            | "-follow" => FindTest::True,
            "-false" => FindTest::Not(Box::new(FindTest::True)),
            "-empty" => FindTest::Empty,
            "-prune" => FindTest::Prune,
            "-delete" => self.act(Act::Delete),
            "-print" | "-print0" | "-ls" => self.act(Act::Print),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let end = self
                    .words
                    .iter()
                    .position(|word| among(&word.text, "; +"))
                    .unwrap_or(self.words.len());
                let words = self.words.split_off(..end)?;
                let is_batched = self.next().is_some_and(|end| end.text == "+");
                let in_its_dir = name.ends_with("dir");
                match self.act(Act::Run { words, in_its_dir }) {
                    FindTest::True if !is_batched => success_of(words),
                    test => test,
                }
            }
            "-executable" => any_of(0o111),
            _ if among(name, "-readable -writable -nouser -nogroup -quit (") => FindTest::Unknown,
            _ => return self.with_value(name),
        })
    }

    fn with_value(&mut self, name: &str) -> Option<FindTest> {
        let value = self.next()?;
        let pattern = value.literal()?.to_owned();
        let ignore_case = name.starts_with("-i");
        Some(match name {
            "-name" | "-iname" => FindTest::Name {
                pattern,
                ignore_case,
            },
            "-path" | "-ipath" | "-wholename" | "-iwholename" => FindTest::Path {
                pattern,
                ignore_case,
            },
            "-regex" | "-iregex" => {
                let pattern = pattern
                    .replace("\\(", "(")
                    .replace("\\)", ")")
                    .replace("\\|", "|");
                FindTest::Regex {
                    pattern: if ignore_case {
                        format!("(?i){pattern}")
                    } else {
                        pattern
                    },
                    whole: true,
                }
            }
            "-type" => FindTest::Kind(pattern.split(',').map(file_kind).collect()),
            "-mtime" | "-atime" | "-ctime" => FindTest::Age {
                unit: Duration::from_hours(24),
                is: comparison(&pattern)?,
            },
            "-mmin" | "-amin" | "-cmin" => FindTest::Age {
                unit: Duration::from_mins(1),
                is: comparison(&pattern)?,
            },
            "-size" => {
                let number = pattern.trim_end_matches(char::is_alphabetic);
                let unit = [("c", 1), ("k", 1 << 10), ("M", 1 << 20), ("G", 1 << 30)]
                    .into_iter()
                    .find(|(unit, _)| pattern.ends_with(unit));
                FindTest::Size {
                    unit: unit.map_or(512, |(_, bytes)| bytes),
                    is: comparison(number)?,
                }
            }
            "-newer" => FindTest::NewerThan(self.interpreter.path(value)?),
            "-newermt" => {
                let moment = if pattern.len() == "2000-01-01".len() {
                    pattern + " 00:00:00"
                } else {
                    pattern
                };
                FindTest::ChangedSince(humantime::parse_rfc3339_weak(&moment).ok()?.into())
            }
            "-perm" => {
                let bits = u32::from_str_radix(pattern.trim_start_matches(['-', '/']), 8).ok()?;
                if pattern.starts_with('/') {
                    any_of(bits)
                } else {
                    FindTest::Mode {
                        mask: if pattern.starts_with('-') {
                            bits
                        } else {
                            0o7777
                        },
                        bits,
                    }
                }
            }
            "-xtype" if pattern == "l" => FindTest::Dangling,
            "-lname" => FindTest::All(vec![
                FindTest::Kind(vec![FileKind::Link]),
                FindTest::Unknown,
            ]),
            "-mindepth" | "-maxdepth" => {
                *if name == "-mindepth" {
                    &mut self.depths.0
                } else {
                    &mut self.depths.1
                } = pattern.parse().ok()?;
                FindTest::True
            }
            "-printf" => self.act(Act::Print),
            "-regextype" => FindTest::True,
            _ => FindTest::Unknown,
        })
    }
}

/// What `-exec COMMAND ;` comes to as a test.
fn success_of(command: &[Value]) -> FindTest {
    /// These succeed on any file, so they report on files and choose none.
    const REPORTERS: &[&str] = &["echo", "printf", "true", "ls", "stat", "file", "du"];
    let program = command
        .first()
        .and_then(|word| word.text.rsplit('/').next());
    if program.is_some_and(|name| REPORTERS.contains(&name)) {
        FindTest::True
    } else if command
        .iter()
        .any(|word| word.unknown || word.text.contains("{}"))
    {
        FindTest::Unknown
    } else {
        FindTest::SameForAll
    }
}

fn any_of(mask: u32) -> FindTest {
    FindTest::Not(Box::new(FindTest::Mode { mask, bits: 0 }))
}

pub fn file_kind(letter: &str) -> FileKind {
    match letter {
        "f" | "file" => FileKind::File,
        "d" | "directory" => FileKind::Directory,
        "l" | "symlink" => FileKind::Link,
        _ => FileKind::Special,
    }
}

fn comparison(text: &str) -> Option<Comparison> {
    let number = text.trim_start_matches(['+', '-']).parse().ok()?;
    Some(match text.as_bytes()[0] {
        b'+' => Comparison::Above(number),
        b'-' => Comparison::Below(number),
        _ => Comparison::Exactly(number),
    })
}

fn find(call: &mut Invocation) {
    const MAX_ACTS: usize = 16;
    let (options, rest) = call.words.split_at(
        call.words
            .iter()
            .take_while(|word| among(&word.text, "-H -L -P -E -x"))
            .count(),
    );
    let (starts, words) = rest.split_at(
        rest.iter()
            .take_while(|word| !word.text.starts_with(['-', '(', '!']))
            .count(),
    );
    let here = [Value::known(".")];
    let starts = if starts.is_empty() { &here } else { starts };
    let roots = roots(call.interpreter, starts);
    for output in words
        .windows(2)
        .filter(|pair| among(&pair[0].text, "-fprint -fprint0 -fprintf -fls"))
    {
        call.interpreter.write(&output[1], &WriteKind::Replace);
    }
    call.ran.out = Stream::default();
    for wanted in 0..MAX_ACTS {
        let mut expression = Expression {
            interpreter: call.interpreter,
            words,
            wanted,
            acts: Vec::new(),
            depths: (0, usize::MAX),
            nesting: 0,
        };
        let mut test = expression.any();
        let Expression {
            mut acts,
            depths: (min_depth, max_depth),
            ..
        } = expression;
        if acts.is_empty() {
            acts.push(Act::Print);
            test = FindTest::All(vec![test, FindTest::Act]);
        }
        let follow_links = options.iter().any(|option| option.text == "-L");
        let found = match roots.clone() {
            Some(roots) => Value::each_of(Target::Found(Rc::new(Find {
                roots,
                min_depth,
                max_depth,
                follow_links,
                test,
            }))),
            None => starts[0].clone(),
        };
        let Some(act) = acts.get(wanted) else { break };
        match act {
            Act::Print => call
                .ran
                .out
                .append(found.names.map_or_else(Stream::unknown, Stream::names)),
            Act::Delete => call
                .interpreter
                .delete(&found, roots.is_none() && words.len() < 4),
            Act::Run { words, in_its_dir } => {
                let ran = call.interpreter.subshell(|interpreter| {
                    if *in_its_dir {
                        interpreter.scope.settings.dir = Dir::unknown();
                    }
                    run_for(interpreter, words, "{}", found)
                });
                call.ran.out.append(ran.out);
            }
        }
    }
}

/// Reads a command in which `token` stands for `item`, even inside a script that it runs.
pub fn run_for(interpreter: &mut Interpreter, words: &[Value], token: &str, item: Value) -> Ran {
    interpreter.subshell(|interpreter| {
        let words: Vec<Value> = match item.literal() {
            Some(text) => words
                .iter()
                .map(|word| Value {
                    text: word.text.replace(token, text),
                    ..word.clone()
                })
                .collect(),
            None => {
                interpreter.scope.settings.placeholder = Some(Rc::new((token.to_owned(), item)));
                words
                    .iter()
                    .map(|word| interpreter.fill_placeholder(word.clone()))
                    .collect()
            }
        };
        let context = Context {
            conditional: true,
            ..interpreter.context
        };
        interpreter.within(context, |interpreter| {
            interpreter.deeper(|interpreter| interpreter.command(&words, Stream::default()))
        })
    })
}
