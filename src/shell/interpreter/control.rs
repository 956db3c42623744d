//! Lists, pipelines, conditions and loops: what runs, and what must have succeeded first.

use std::rc::Rc;

use super::{Context, Interpreter, Leave, Ran};
use crate::model::{EffectKind, Hazard, Run, Target};
use crate::shell::programs;
use crate::shell::syntax::{Block, Link, Node, Statement, Word};
use crate::shell::value::{Stream, Value};
use crate::util::text::among;

/// A longer loop is read once, for all its items together; so are all loops after this many steps.
const MAX_LAPS: usize = 200;
const MAX_UNROLLED_STEPS: usize = 5000;

impl Interpreter<'_> {
    pub fn block(&mut self, block: &[Statement], mut stdin: Stream) -> Ran {
        self.within(self.context, |interpreter| {
            let mut all = Ran {
                proves: interpreter.context.after,
                ..Ran::default()
            };
            for (index, statement) in block.iter().enumerate() {
                if index > 0 {
                    interpreter.assume_cd_failed();
                }
                // Any one of them may be the reader of the input; a large input goes to the first.
                let input = if stdin.text.len() < 4096 {
                    stdin.clone()
                } else {
                    std::mem::take(&mut stdin)
                };
                let ran = interpreter.statement(statement, input);
                all.out.append(ran.out);
                all = Ran {
                    out: all.out,
                    ..ran
                };
                if all.leaves.is_some() {
                    break;
                }
                if interpreter.stops_on_failure(statement) {
                    interpreter.context.after = all.proves;
                    interpreter.scope.settings.dir_if_cd_failed = None;
                }
            }
            all
        })
    }

    /// Whether the shell goes on only if this succeeded: under `set -e`, or with `|| exit 1`.
    fn stops_on_failure(&self, statement: &Statement) -> bool {
        match &statement.node {
            Node::Chain(links) => links
                .last()
                .is_some_and(|(link, last)| *link == Link::Or && exits(last)),
            _ => self.scope.settings.exit_on_error && !statement.negated,
        }
    }

    fn assume_cd_failed(&mut self) {
        if let Some(dir) = self.scope.settings.dir_if_cd_failed.take() {
            self.scope.settings.dir = dir;
        }
    }

    pub fn statement(&mut self, statement: &Statement, stdin: Stream) -> Ran {
        if !self.step() {
            return Ran::default();
        }
        let unproven = self.context.after;
        if statement.background {
            let first = self.effects.list.len();
            let context = Context {
                detached: true,
                forked: true,
                ..self.context
            };
            let ran = self.within(context, |interpreter| {
                interpreter.subshell(|interpreter| interpreter.redirected(statement, stdin))
            });
            self.jobs.extend(first..self.effects.list.len());
            return Ran {
                out: ran.out,
                proves: unproven,
                ..Ran::default()
            };
        }
        let ran = self.redirected(statement, stdin);
        if statement.negated {
            Ran {
                succeeds: ran.succeeds.map(|it| !it),
                cannot_fail: false,
                proves: unproven,
                ..ran
            }
        } else {
            ran
        }
    }

    pub(super) fn node(&mut self, node: &Node, stdin: Stream) -> Ran {
        let nothing = Ran {
            proves: self.context.after,
            ..Ran::default()
        };
        match node {
            Node::Simple { assignments, words } => {
                let words = self.expand_all(words);
                self.simple(assignments, &words, stdin)
            }
            Node::Declare { words, assignments } => {
                assignments
                    .iter()
                    .for_each(|assignment| self.assign(assignment));
                let words = self.expand_all(words);
                self.command(&words, stdin)
            }
            Node::Pipeline(stages) => self.pipeline(stages, stdin),
            Node::Chain(links) => {
                self.within(self.context, |interpreter| interpreter.chain(links, stdin))
            }
            Node::Subshell(body) => self.subshell(|interpreter| {
                interpreter.deeper(|interpreter| interpreter.block(body, stdin))
            }),
            Node::Group(body) => self.deeper(|interpreter| interpreter.block(body, stdin)),
            Node::If {
                branches,
                otherwise,
            } => self.deeper(|interpreter| interpreter.branches(branches, otherwise, &stdin)),
            Node::For { name, words, body } => {
                self.deeper(|interpreter| interpreter.for_loop(name, words, body))
            }
            Node::While { condition, body } => {
                self.deeper(|interpreter| interpreter.while_loop(condition, body, stdin))
            }
            Node::Case { word, arms } => self.deeper(|interpreter| interpreter.case(word, arms)),
            Node::Function { name, body } => {
                self.scope.define(name, Rc::clone(body));
                nothing
            }
            Node::Expand(words) => {
                self.expand_all(words);
                nothing
            }
            Node::Unparsed => {
                let spelled = "text that does not parse".into();
                self.emit(EffectKind::Run(Run {
                    spelled,
                    remote: self.context.remote,
                    ..Run::default()
                }));
                Ran::default()
            }
            Node::TooDeep => self.too_deep(),
            Node::TooLong => {
                self.effects.past_limit = Some("has too many parts, words or substitutions".into());
                Ran::default()
            }
        }
    }

    fn perhaps(&mut self, body: &[Statement]) -> Ran {
        let context = Context {
            conditional: true,
            ..self.context
        };
        let ran = self.within(context, |interpreter| {
            interpreter.block(body, Stream::default())
        });
        Ran {
            out: ran.out,
            proves: context.after,
            ..Ran::default()
        }
    }

    fn pipeline(&mut self, stages: &[Statement], stdin: Stream) -> Ran {
        let mut ran = Ran {
            out: stdin,
            proves: self.context.after,
            ..Ran::default()
        };
        for stage in stages {
            let after = if self.scope.settings.pipe_fail {
                ran.proves
            } else {
                self.context.after
            };
            let context = Context {
                after,
                forked: true,
                captured: true,
                ..self.context
            };
            ran = self.within(context, |interpreter| {
                interpreter.subshell(|interpreter| interpreter.statement(stage, ran.out))
            });
        }
        ran
    }

    fn chain(&mut self, links: &[(Link, Statement)], mut stdin: Stream) -> Ran {
        let start = self.context;
        let mut all = Ran {
            succeeds: Some(true),
            proves: start.after,
            ..Ran::default()
        };
        for (index, (link, statement)) in links.iter().enumerate() {
            let runs = all
                .succeeds
                .map(|succeeded| succeeded == (*link == Link::And));
            if runs == Some(false) {
                continue;
            }
            let input = if index + 1 < links.len() && stdin.text.len() < 4096 {
                stdin.clone()
            } else {
                std::mem::take(&mut stdin)
            };
            let ran = match link {
                Link::And => {
                    self.context.after = all.proves;
                    self.statement(statement, input)
                }
                Link::Or => self.alternative(statement, input, start, runs.is_none(), all.proves),
            };
            all.out.append(ran.out);
            all.proves = ran.proves;
            // After a step that may go either way, only the outcome that both ways share is known.
            let succeeds = ran
                .succeeds
                .or((ran.cannot_fail && index > 0 && runs.is_some()).then_some(true));
            all.succeeds =
                succeeds.filter(|&result| runs.is_some() || result == (*link == Link::Or));
            if ran.leaves.is_some() && runs.is_some() {
                return Ran {
                    leaves: ran.leaves,
                    ..all
                };
            }
        }
        all
    }

    /// The right side of `||`.
    fn alternative(
        &mut self,
        statement: &Statement,
        stdin: Stream,
        start: Context,
        unsure: bool,
        left: Option<usize>,
    ) -> Ran {
        let if_left_succeeded = self.scope.settings.dir.clone();
        self.assume_cd_failed();
        let context = Context {
            conditional: start.conditional || unsure,
            ..start
        };
        let ran = self.within(context, |interpreter| {
            interpreter.statement(statement, stdin)
        });
        if !unsure {
            return ran;
        }
        if ran.leaves.is_some() {
            self.scope.settings.dir = if_left_succeeded;
        }
        Ran {
            proves: if ran.leaves == Some(Leave::Failing) {
                left
            } else {
                start.after
            },
            ..ran
        }
    }

    fn branches(&mut self, branches: &[(Block, Block)], otherwise: &Block, stdin: &Stream) -> Ran {
        let start = self.context;
        let mut out = Stream::default();
        let mut taken = (otherwise, start.after);
        for (condition, body) in branches {
            let test = self.block(condition, stdin.clone());
            out.append(test.out);
            match test.succeeds {
                Some(true) => {
                    taken = (body, test.proves);
                    break;
                }
                Some(false) => {}
                None => {
                    out.append(
                        self.within(
                            Context {
                                after: test.proves,
                                ..self.context
                            },
                            |interpreter| interpreter.perhaps(body),
                        )
                        .out,
                    );
                    self.assume_cd_failed();
                    self.context.conditional = true;
                }
            }
        }
        let decided = self.context.conditional == start.conditional;
        self.context.after = taken.1;
        let ran = self.block(taken.0, stdin.clone());
        out.append(ran.out);
        if decided && !start.conditional {
            Ran { out, ..ran }
        } else {
            Ran {
                out,
                proves: start.after,
                ..Ran::default()
            }
        }
    }

    fn case(&mut self, word: &Word, arms: &[(Vec<Word>, Block)]) -> Ran {
        let (word, mut out) = (self.expand_one(word), Stream::default());
        let mut is_decided = !self.context.looping;
        for (patterns, body) in arms {
            let fits: Vec<_> = self
                .expand_all(patterns)
                .iter()
                .map(|it| programs::fits(&word, it))
                .collect();
            if is_decided && fits.contains(&Some(true)) {
                return Ran {
                    proves: self.context.after,
                    ..self.block(body, Stream::default())
                };
            }
            if self.context.looping || fits.iter().any(|fits| *fits != Some(false)) {
                is_decided = false;
                out.append(self.perhaps(body).out);
            }
        }
        Ran {
            out,
            proves: self.context.after,
            ..Ran::default()
        }
    }

    fn for_loop(&mut self, name: &str, words: &[Word], body: &Block) -> Ran {
        let values = self.expand_all(words);
        let items: Vec<Value> = values
            .iter()
            .flat_map(|value| self.spell_out(value))
            .collect();
        self.laps(name, items, |interpreter| {
            interpreter.block(body, Stream::default())
        })
    }

    /// Reads `lap` for each item, which it finds in the variable `name`.
    pub fn laps(
        &mut self,
        name: &str,
        mut items: Vec<Value>,
        mut lap: impl FnMut(&mut Self) -> Ran,
    ) -> Ran {
        if items.len() > 1 && (items.len() > MAX_LAPS || self.steps > MAX_UNROLLED_STEPS) {
            let matches = items.iter().filter_map(|item| self.path(item)).collect();
            items = vec![Value::each_of(Target::Glob {
                pattern: name.into(),
                matches,
            })];
        }
        let mut out = Stream::default();
        for item in items {
            self.scope.set(name, vec![item]);
            out.append(lap(self).out);
            self.assume_cd_failed();
        }
        Ran {
            out,
            proves: self.context.after,
            ..Ran::default()
        }
    }

    fn while_loop(&mut self, condition: &Block, body: &Block, stdin: Stream) -> Ran {
        let lines: Vec<&str> = if stdin.unknown {
            Vec::new()
        } else {
            stdin.text.lines().collect()
        };
        let inputs = match lines.len() {
            count @ 2..=MAX_LAPS if self.steps + count < MAX_UNROLLED_STEPS => {
                lines.into_iter().map(Stream::text).collect()
            }
            _ => vec![stdin],
        };
        let (mut out, first) = (Stream::default(), self.effects.list.len());
        self.context.looping |= inputs.len() == 1;
        for input in inputs {
            out.append(self.block(condition, input).out);
            out.append(self.perhaps(body).out);
        }
        let programs = || {
            (first..self.effects.list.len())
                .filter_map(|at| Some(&self.effects.run_at(at)?.program))
        };
        let is_endless = programs().next().is_some_and(|test| among(test, "true :"))
            && !programs().any(|program| among(program, "break exit return kill"));
        if is_endless
            && !(self.context.bounded || self.context.detached || self.scope.settings.exit_on_error)
        {
            self.emit(EffectKind::Hazard(Hazard::EndlessLoop));
        }
        Ran {
            out,
            proves: self.context.after,
            ..Ran::default()
        }
    }
}

/// Whether the statement ends in `exit` or `return`.
fn exits(statement: &Statement) -> bool {
    match &statement.node {
        Node::Simple { words, .. } => matches!(
            words.first().map(Vec::as_slice),
            Some([crate::shell::syntax::Part::Text { text, .. }]) if text == "exit" || text == "return"
        ),
        Node::Group(body) => body.last().is_some_and(exits),
        _ => false,
    }
}
