//! Reads scripts, blocks and statements, and sends each kind of command to its own method.

use std::path::Path;
use std::rc::Rc;

use super::context::Context;
use super::ran::{Leave, Ran};
use super::state::Interpreter;
use crate::model::{Dialect, EffectKind, Run};
use crate::shell::parser;
use crate::shell::syntax::{Block, Node, Operator, Part, Statement};
use crate::shell::value::Stream;

/// Parsing this much of a nested script counts as one step.
const SCRIPT_BYTES_PER_STEP: usize = 8;

impl Interpreter<'_> {
    /// Reads a whole command, whose output goes to the model.
    pub fn read_line(&mut self, command: &str, dialect: Dialect) {
        let ran = match dialect {
            Dialect::Posix => self.script(command, Stream::default()),
            Dialect::PowerShell => self.powershell(command, Stream::default()),
        };
        self.deliver(&ran.out, None);
        self.effects.proven = ran.proves;
        self.effects.end_dir = self.scope.settings.dir.known().map(Path::to_owned);
    }

    /// Parses and reads `source`, which is the whole command or a script within it, as in `sh -c`.
    pub fn script(&mut self, source: &str, stdin: Stream) -> Ran {
        if self.context.depth > 0 {
            self.steps += source.len() / SCRIPT_BYTES_PER_STEP;
        }
        if self.has_given_up() {
            return Ran::default();
        }
        self.block(&self.parse(source), stdin)
    }

    pub(super) fn parse(&self, source: &str) -> Block {
        if self.expansion().zsh_syntax {
            parser::parse_zsh(source, self.context.depth)
        } else {
            parser::parse(source, self.context.depth)
        }
    }

    /// Reads the commands in `$(…)` or `<(…)`, and returns their output.
    pub(super) fn substitute(&mut self, body: &[Statement]) -> Stream {
        let context = Context {
            captured: true,
            ..self.context
        };
        let ran = self.within(context, |this| this.subshell_block(body, Stream::default()));
        ran.out
    }

    fn subshell_block(&mut self, body: &[Statement], stdin: Stream) -> Ran {
        self.subshell(|this| this.deeper(|this| this.block(body, stdin)))
    }

    /// Reads statements in order. The result has the output of all, and the status of the last.
    pub(super) fn block(&mut self, block: &[Statement], mut stdin: Stream) -> Ran {
        let outer = self.context;
        let mut so_far = self.proving_nothing_new(Stream::default());
        for (index, statement) in block.iter().enumerate() {
            if index > 0 {
                self.scope.settings.assume_cd_failed();
            }
            let ran = self.statement(statement, stdin.share());
            so_far.out.append(ran.out);
            so_far = Ran {
                out: so_far.out,
                ..ran
            };
            if so_far.leaves.is_some() {
                break;
            }
            if self.stops_on_failure(statement) {
                // Whatever follows runs only if this succeeded, any `cd` in it included.
                self.context.after = so_far.proves;
                self.scope.settings.dir_if_cd_failed = None;
                let may_fail = so_far.is_question || so_far.succeeds == Some(false);
                if may_fail && index + 1 < block.len() {
                    self.note_possible_jump(Leave::Failing);
                }
            }
        }
        self.context = outer;
        so_far
    }

    /// Whether the shell goes on only if `statement` succeeds: under `set -e`, or with `|| exit 1`.
    fn stops_on_failure(&self, statement: &Statement) -> bool {
        let Node::Chain(links) = &statement.node else {
            return self.scope.settings.exit_on_error && !statement.negated;
        };
        links
            .last()
            .is_some_and(|last| last.operator == Operator::Or && exits(&last.statement))
    }

    pub(super) fn statement(&mut self, statement: &Statement, stdin: Stream) -> Ran {
        self.count_step();
        if self.has_given_up() {
            return Ran::default();
        }
        if statement.background {
            return self.unless_jumped_over(|this| this.in_background(statement, stdin));
        }
        let proven_before = self.context.after;
        let ran = self.unless_jumped_over(|this| this.with_redirects(statement, stdin));
        if !statement.negated {
            return ran;
        }
        Ran {
            succeeds: ran.succeeds.map(|succeeds| !succeeds),
            cannot_fail: false,
            is_question: ran.succeeds.is_none(),
            proves: proven_before,
            ..ran
        }
    }

    fn in_background(&mut self, statement: &Statement, stdin: Stream) -> Ran {
        let first = self.next_index();
        let context = Context {
            detached: true,
            forked: true,
            ..self.context
        };
        let ran = self.within(context, |this| {
            this.subshell(|this| this.with_redirects(statement, stdin))
        });
        self.jobs.extend(first..self.next_index());
        self.proving_nothing_new(ran.out)
    }

    /// Reads a command, once its redirections are in place.
    pub(super) fn node(&mut self, node: &Node, stdin: Stream) -> Ran {
        match node {
            Node::Simple { assignments, words } => {
                let words = self.expand_all(words);
                self.simple(assignments, &words, stdin)
            }
            Node::Declare { words, assignments } => {
                self.assign_all(assignments);
                let words = self.expand_all(words);
                self.command(&words, stdin)
            }
            Node::Pipeline(stages) => self.pipeline(stages, stdin),
            Node::Chain(links) => self.chain(links, stdin),
            Node::Subshell(body) => self.subshell_block(body, stdin),
            Node::Group(body) => self.deeper(|this| this.block(body, stdin)),
            Node::If {
                branches,
                otherwise,
            } => self.deeper(|this| this.if_command(branches, otherwise, &stdin)),
            Node::Case { word, arms } => self.deeper(|this| this.case(word, arms)),
            Node::For { name, words, body } => self.deeper(|this| this.for_loop(name, words, body)),
            Node::While { condition, body } => {
                self.deeper(|this| this.while_loop(condition, body, stdin))
            }
            Node::Function { name, body } => {
                self.scope.define(name, Rc::clone(body));
                if let Some(script) = self.context.script {
                    self.scripts.functions.insert(name.clone(), script);
                }
                self.proving_nothing_new(Stream::default())
            }
            Node::Expand(words) => {
                self.expand_all(words);
                Ran {
                    is_question: true,
                    ..self.proving_nothing_new(Stream::default())
                }
            }
            Node::Unparsed => self.unparsed(),
            Node::TooDeep => self.give_up_as_too_deep(),
            Node::TooLong => self.give_up("has too many parts, words or substitutions".into()),
        }
    }

    /// Text that does not parse counts as a run of an unknown program.
    fn unparsed(&mut self) -> Ran {
        self.emit(EffectKind::Run(Run {
            spelled: "text that does not parse".into(),
            remote: self.context.remote,
            ..Run::default()
        }));
        Ran::default()
    }
}

/// Whether the statement ends in `exit` or `return`.
fn exits(statement: &Statement) -> bool {
    match &statement.node {
        Node::Simple { words, .. } => match words.first().map(Vec::as_slice) {
            Some([Part::Text { text, .. }]) => text == "exit" || text == "return",
            _ => false,
        },
        Node::Group(body) => body.last().is_some_and(exits),
        _ => false,
    }
}
