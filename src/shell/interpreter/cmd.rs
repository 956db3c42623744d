//! Walks a command line of `cmd.exe`. Its built-in commands are in `programs/windows/cmd.rs`.
//!
//! cmd puts in the values of `%VARIABLES%` before it parses the line, and leaves one that is not set as it
//! was written. So such a variable makes a path unknown, but never wider.

use std::collections::BTreeMap;

use super::context::Context;
use super::ran::Ran;
use super::state::Interpreter;
use super::windows::Hidden;
use crate::model::{Lines, View, WriteKind};
use crate::shell::grammars::cmd::{self, Command, Element, Link};
use crate::shell::programs::{self, windows};
use crate::shell::syntax::Operator;
use crate::shell::value::{Stream, Value};

/// Parsing this much of a line counts as one step.
const LINE_BYTES_PER_STEP: usize = 8;
/// cmd refuses a longer line.
const MAX_LINE_BYTES: usize = 4 * 8191;

/// One imagined `cmd /c`.
struct Cmd<'r, 'a> {
    interpreter: &'r mut Interpreter<'a>,
    /// The line as the outer shell has made it, in which `$name` may stand for something unknown.
    line: &'r Value,
    /// What the variables of the enclosing `for` loops stand for.
    loop_items: BTreeMap<char, Value>,
}

impl Interpreter<'_> {
    /// Reads `line` as a new cmd would.
    pub fn cmd(&mut self, line: &Value, stdin: Stream) -> Ran {
        self.steps += line.text.len() / LINE_BYTES_PER_STEP;
        if line.text.len() > MAX_LINE_BYTES || self.has_given_up() {
            self.effects.may_change_more = true;
            return Ran::default();
        }
        let expanded = self.with_variables_put_in(&line.text);
        let (block, unread) = cmd::parse(&expanded, self.context.depth);
        let mut shell = Cmd {
            interpreter: self,
            line,
            loop_items: BTreeMap::new(),
        };
        let ran = shell.block(&block, stdin);
        if let Some(why) = unread {
            self.unread(why);
        }
        ran
    }

    fn with_variables_put_in(&mut self, mut line: &str) -> String {
        let mut expanded = String::new();
        while let Some((before, after)) = line.split_once('%') {
            expanded.push_str(before);
            match after.split_once('%') {
                Some((name, rest)) if is_variable_name(name) => {
                    expanded.push_str(&self.cmd_variable(name));
                    line = rest;
                }
                _ => {
                    expanded.push('%');
                    line = after;
                }
            }
        }
        expanded + line
    }

    fn cmd_variable(&mut self, name: &str) -> String {
        let value = match self.windows_variable(name) {
            Some(value) => value,
            None if name.eq_ignore_ascii_case("CD") => Value::join(&self.variable("PWD"), " "),
            None => Value::join(&self.variable(name), " "),
        };
        if value.unknown {
            format!("%{name}%")
        } else {
            value.text
        }
    }
}

/// A single letter is the variable of a `for` loop.
fn is_variable_name(name: &str) -> bool {
    name.len() > 1
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_()".contains(c))
}

impl Cmd<'_, '_> {
    fn block(&mut self, block: &[Vec<Link>], mut stdin: Stream) -> Ran {
        let mut so_far = self.interpreter.proving_nothing_new(Stream::default());
        for (index, chain) in block.iter().enumerate() {
            if index > 0 {
                self.interpreter.scope.settings.assume_cd_failed();
            }
            let ran = self.chain(chain, stdin.share());
            so_far.out.append(ran.out);
            so_far.proves = ran.proves;
        }
        so_far
    }

    fn chain(&mut self, links: &[Link], mut stdin: Stream) -> Ran {
        let outer = self.interpreter.context;
        let mut so_far = self.interpreter.proving_nothing_new(Stream::default());
        for link in links {
            self.interpreter.context = match link.operator {
                Operator::And => Context {
                    after: so_far.proves,
                    ..outer
                },
                Operator::Or => {
                    self.interpreter.scope.settings.assume_cd_failed();
                    Context {
                        conditional: true,
                        ..outer
                    }
                }
            };
            let mut ran = self.interpreter.proving_nothing_new(stdin.share());
            for stage in &link.stages {
                ran = self.command(stage, ran.out);
            }
            so_far.out.append(ran.out);
            so_far.proves = if link.operator == Operator::And {
                ran.proves
            } else {
                outer.after
            };
        }
        self.interpreter.context = outer;
        so_far
    }

    /// Reads a block within another.
    fn nested(&mut self, block: &[Vec<Link>], is_certain: bool) -> Ran {
        let outer = self.interpreter.context;
        self.interpreter.context.conditional |= !is_certain;
        self.interpreter.context.depth += 1;
        let ran = self.block(block, Stream::default());
        self.interpreter.context = outer;
        ran
    }

    fn command(&mut self, command: &Command, stdin: Stream) -> Ran {
        self.interpreter.count_step();
        if self.interpreter.has_given_up() {
            return Ran::default();
        }
        match command {
            Command::Simple(elements) => self.simple(elements, stdin),
            Command::Group(block, redirects) => {
                let ran = self.nested(block, true);
                self.redirect_output(redirects, ran)
            }
            Command::If {
                exists,
                negated,
                then,
                otherwise,
            } => {
                let exists = exists.as_ref().and_then(|path| self.exists(path));
                match exists.map(|exists| exists != *negated) {
                    Some(true) => self.nested(then, true),
                    Some(false) => self.nested(otherwise, true),
                    None => {
                        let mut out = self.nested(then, false).out;
                        out.append(self.nested(otherwise, false).out);
                        self.interpreter.proving_nothing_new(out)
                    }
                }
            }
            Command::For {
                options,
                variable,
                items,
                body,
            } => {
                let mut out = Stream::default();
                for item in self.loop_items(options, items) {
                    self.loop_items.insert(*variable, item);
                    out.append(self.nested(body, true).out);
                }
                self.interpreter.proving_nothing_new(out)
            }
        }
    }

    fn exists(&self, path: &str) -> Option<bool> {
        let file = self
            .interpreter
            .windows_files(&self.value(path), Hidden::Included);
        if file.names.is_some() {
            return None;
        }
        programs::file_test(self.interpreter, "-e", &file)
    }

    fn loop_items(&mut self, options: &[String], items: &[String]) -> Vec<Value> {
        let options: Vec<Value> = options.iter().map(|option| self.value(option)).collect();
        let items: Vec<Value> = items.iter().map(|item| self.value(item)).collect();
        windows::items_of_for(self.interpreter, &options, &items)
    }

    fn simple(&mut self, elements: &[Element], mut stdin: Stream) -> Ran {
        let mut words = Vec::new();
        for element in elements {
            match element {
                Element::Word(word) => words.push(self.value(word)),
                Element::Input(file) => {
                    let file = self.interpreter.windows_path(&self.value(file));
                    stdin = self.interpreter.read(&file, Lines::All, View::Shown, None);
                }
                Element::Output { .. } | Element::Merge => {}
            }
        }
        let ran = windows::run_in_cmd(self.interpreter, &words, stdin);
        self.redirect_output(elements, ran)
    }

    fn redirect_output(&mut self, elements: &[Element], mut ran: Ran) -> Ran {
        for element in elements {
            let Element::Output {
                is_standard,
                appends,
                file,
            } = element
            else {
                continue;
            };
            let file = self.interpreter.windows_path(&self.value(file));
            let kind = if *appends {
                WriteKind::Append
            } else {
                WriteKind::Replace
            };
            let content = if *is_standard {
                std::mem::take(&mut ran.out)
            } else {
                Stream::unknown()
            };
            self.interpreter
                .writing(content.written(&kind), |interpreter| {
                    interpreter.write(&file, &kind)
                });
        }
        ran
    }

    /// What a word stands for, with the variables of loops put in.
    fn value(&self, word: &str) -> Value {
        let mut pieces = word.split('%');
        let mut value = self.text(pieces.next().unwrap_or_default());
        for piece in pieces.filter(|piece| !piece.is_empty() || !word.contains("%%")) {
            // `%~x` is `%x` without its quotes.
            let mut chars = piece.trim_start_matches('~').chars();
            match chars
                .next()
                .and_then(|variable| self.loop_items.get(&variable))
            {
                Some(item) if item.text.len() < MAX_LINE_BYTES / word.len() => {
                    value.append(item.clone());
                    value.append(self.text(chars.as_str()));
                }
                _ => value.append(Value::unknown(format!("%{piece}"))),
            }
        }
        value
    }

    /// Plain text, unless the outer shell has put something unknown into it.
    fn text(&self, text: &str) -> Value {
        if !self.line.unknown || !text.contains(['$', '{']) {
            return Value::known(text);
        }
        Value {
            if_unset: self.line.if_unset.as_ref().map(|_| without_variables(text)),
            ..Value::unknown(text)
        }
    }
}

/// `text` as it is if the outer shell's variables in it are empty.
fn without_variables(text: &str) -> String {
    let mut pieces = text.split('$');
    let mut rest = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        rest.push_str(piece.trim_start_matches(|c: char| c.is_alphanumeric() || "_:".contains(c)));
    }
    rest
}
