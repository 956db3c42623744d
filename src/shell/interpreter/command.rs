//! One command: its assignments, its redirections, and the function or program that it names.

use super::{Context, Interpreter, Leave, Ran};
use crate::model::{Lines, View, WriteKind};
use crate::shell::programs;
use crate::shell::syntax::{Assignment, Node, Redirect, RedirectKind, Statement};
use crate::shell::value::{Stream, Value};

/// Where a statement's standard output goes.
enum Sink {
    Onward,
    /// Past any pipe, to the model.
    Terminal,
    File,
    Network,
}

impl Interpreter<'_> {
    pub(super) fn redirected(&mut self, statement: &Statement, mut stdin: Stream) -> Ran {
        // A shell expands the words before it opens, and so empties, any file.
        let simple = match &statement.node {
            Node::Simple { assignments, words } => Some((assignments, self.expand_all(words))),
            _ => None,
        };
        let first = self.effects.list.len();
        let mut sink = Sink::Onward;
        for redirect in &statement.redirects {
            self.redirect(redirect, &mut stdin, &mut sink);
        }
        let opened = first..self.effects.list.len();
        let mut ran = match simple {
            Some((assignments, words)) => self.simple(assignments, &words, stdin),
            None => self.node(&statement.node, stdin),
        };
        if self.effects.run_at(opened.end).is_some() {
            self.effects.list[opened.clone()]
                .iter_mut()
                .for_each(|effect| effect.by = Some(opened.end));
        }
        match sink {
            Sink::Onward => return ran,
            Sink::Terminal => self.deliver(&ran.out, None),
            Sink::Network => self.deliver(&ran.out, Some(View::Uploaded)),
            Sink::File => self.last_saved = Some((opened, std::mem::take(&mut ran.out))),
        }
        ran.out = Stream::default();
        ran
    }

    fn redirect(&mut self, redirect: &Redirect, stdin: &mut Stream, sink: &mut Sink) {
        if redirect.kind == RedirectKind::Text {
            *stdin = self.expand_one(&redirect.word).into();
            return;
        }
        let Some(file) = self.expand_all(std::slice::from_ref(&redirect.word)).pop() else {
            return;
        };
        let socket = ["/dev/tcp/", "/dev/udp/"]
            .iter()
            .find_map(|prefix| file.text.strip_prefix(prefix));
        let is_descriptor = file.text == "-" || file.text.parse::<u32>().is_ok();
        let destination = match (redirect.kind, file.text.as_str()) {
            _ if socket.is_some() => {
                self.reach(&Value::known(socket.unwrap_or_default()));
                Sink::Network
            }
            (RedirectKind::Input, _) => {
                return *stdin = self.read(&file, Lines::All, View::Shown, None);
            }
            (RedirectKind::Duplicate, "1") | (_, "/dev/stdout") => return,
            (RedirectKind::Duplicate, "2") | (_, "/dev/stderr" | "/dev/tty") => Sink::Terminal,
            (RedirectKind::Duplicate, _) if is_descriptor => Sink::File,
            (kind, _) => {
                let how = match kind {
                    RedirectKind::Append => WriteKind::Append,
                    _ if self.scope.settings.no_clobber => WriteKind::Create,
                    _ => WriteKind::Replace,
                };
                self.write(&file, &how);
                Sink::File
            }
        };
        if redirect.descriptor == 1 {
            *sink = destination;
        }
    }

    pub(super) fn assign(&mut self, assignment: &Assignment) {
        let mut values = match assignment.words.as_slice() {
            [word] if !assignment.array => vec![self.expand_one(word)],
            words => self
                .expand_all(words)
                .iter()
                .flat_map(|value| self.spell_out(value))
                .collect(),
        };
        if assignment.append {
            let before = self
                .scope
                .values(&assignment.name)
                .filter(|_| self.can_grow());
            let before = before.map_or_else(
                || vec![Value::unknown(format!("${}", assignment.name))],
                |it| it.to_vec(),
            );
            self.grow(before.iter().map(|value| value.text.len() + 64).sum());
            values = [before, values].concat();
            if !assignment.array {
                values = vec![Value::join(&values, "")];
            }
        }
        // The assignment may not happen, and arithmetic that we do not follow may change a number.
        values
            .iter_mut()
            .for_each(|it| it.unsure |= self.context.conditional || it.text.parse::<i64>().is_ok());
        self.scope.set(&assignment.name, values);
    }

    pub(super) fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Value],
        stdin: Stream,
    ) -> Ran {
        if words.is_empty() {
            assignments
                .iter()
                .for_each(|assignment| self.assign(assignment));
            return Ran {
                out: stdin,
                proves: self.context.after,
                ..Ran::default()
            };
        }
        if assignments.is_empty() || words[0].text == "read" {
            return self.function_or_command(words, stdin);
        }
        self.subshell(|interpreter| {
            assignments
                .iter()
                .for_each(|assignment| interpreter.assign(assignment));
            interpreter.function_or_command(words, stdin)
        })
    }

    fn function_or_command(&mut self, words: &[Value], stdin: Stream) -> Ran {
        let name = &words[0].text;
        let Some(body) = self.scope.function(name) else {
            return self.command(words, stdin);
        };
        if self.calling.contains(name) {
            if self.context.forked && !self.context.conditional && words.len() == 1 {
                self.ruin("start a fork bomb");
            }
            return Ran::default();
        }
        let outer_arguments = self.scope.values("@");
        self.scope.set("@", words[1..].to_vec());
        self.calling.push(name.clone());
        let context = Context {
            forked: false,
            ..self.context
        };
        let ran = self.within(context, |interpreter| {
            interpreter.deeper(|interpreter| interpreter.statement(&body, stdin))
        });
        self.calling.pop();
        self.scope.set(
            "@",
            outer_arguments
                .map(|values| values.to_vec())
                .unwrap_or_default(),
        );
        Ran {
            leaves: ran
                .leaves
                .filter(|leave| matches!(leave, Leave::Shell | Leave::Failing)),
            ..ran
        }
    }

    pub fn command(&mut self, words: &[Value], stdin: Stream) -> Ran {
        // A wrapper hands on all its words, so each layer reads them again.
        self.steps += if self.context.depth > 0 {
            words.len()
        } else {
            0
        };
        match words.split_first().filter(|_| self.step()) {
            Some((program, args)) => programs::invoke(self, program, args, stdin),
            None => Ran {
                proves: self.context.after,
                ..Ran::default()
            },
        }
    }
}
