//! Reads chains of `&&` and `||`, pipelines, and redirections.
//!
//! Unlike in bash, a native program's failure is not hidden by the cmdlets after it. So
//! `npm test | Select-Object -Last 5` proves the tests, and `npm test | findstr ok` does not.

use super::object::{Object, Objects};
use super::state::{Done, Input, PowerShell};
use crate::model::{EffectKind, WriteKind};
use crate::shell::grammars::powershell::{Link, Redirect, Source, Stage};
use crate::shell::interpreter::context::Context;
use crate::shell::interpreter::ran::Leave;
use crate::shell::syntax::Operator;
use crate::shell::value::{Stream, Value};

impl PowerShell<'_, '_> {
    pub(super) fn chain(&mut self, links: &[Link]) -> Done {
        let outer = self.interpreter.context;
        let mut so_far = self.proving_nothing_new(Vec::new());
        for link in links {
            let done = match link.operator {
                Operator::And => {
                    self.interpreter.context.after = so_far.proves;
                    self.pipeline(&link.stages)
                }
                Operator::Or => self.fallback(&link.stages, outer, so_far.proves),
            };
            so_far.out.extend(done.out);
            so_far = Done {
                out: so_far.out,
                ..done
            };
        }
        self.interpreter.context = outer;
        so_far
    }

    /// Reads the right side of `||`. Unless it ends the script, as `$(exit 1)` does, it hides a failure.
    fn fallback(&mut self, stages: &[Stage], outer: Context, left_proves: Option<usize>) -> Done {
        self.interpreter.scope.settings.assume_cd_failed();
        let context = Context {
            conditional: true,
            ..outer
        };
        let done = self.within(context, |this| this.pipeline(stages));
        let stops_on_failure = done.leaves == Some(Leave::Failing);
        Done {
            out: done.out,
            proves: if stops_on_failure {
                left_proves
            } else {
                outer.after
            },
            stops_on_failure,
            leaves: None,
        }
    }

    fn pipeline(&mut self, stages: &[Stage]) -> Done {
        let mut done = self.proving_nothing_new(Vec::new());
        let is_streaming = matches!(stages[0].source, Source::Command(_));
        for stage in stages {
            if !self.pay_for(&done.out) {
                break;
            }
            let input = Input {
                objects: done.out,
                is_streaming,
            };
            done = self.stage(stage, input, done.proves);
        }
        if is_streaming || stages.len() > 1 {
            self.last_status = done.proves;
        }
        done
    }

    /// `earlier` is what the success of the stages before this one proves.
    fn stage(&mut self, stage: &Stage, input: Input, earlier: Option<usize>) -> Done {
        let is_streaming = input.is_streaming;
        let mut done = match &stage.source {
            Source::Command(command) => self.command(command, input, earlier),
            Source::Expression(expression) => self.expression_statement(expression),
        };
        for redirect in &stage.redirects {
            let objects = if redirect.takes_output {
                std::mem::take(&mut done.out)
            } else {
                vec![Object::unknown()]
            };
            self.redirect(
                redirect,
                Input {
                    objects,
                    is_streaming,
                },
            );
        }
        done
    }

    fn redirect(&mut self, redirect: &Redirect, content: Input) {
        let name = self.evaluate(&redirect.file).joined();
        let file = self.interpreter.windows_path(&name);
        let kind = if redirect.appends {
            WriteKind::Append
        } else if content.is_streaming {
            WriteKind::Replace
        } else {
            self.overwriting(&file, &content.objects)
        };
        self.write(&file, &kind, &content.objects.stream());
    }

    /// Notes a write of `content` to `file`. Of an edit, we do not know the text.
    pub fn write(&mut self, file: &Value, kind: &WriteKind, content: &Stream) {
        let text = match kind {
            WriteKind::Change { .. } => Vec::new(),
            _ => content.written(kind),
        };
        self.interpreter
            .writing(text, |interpreter| interpreter.write(file, kind));
    }

    /// What writing `content` over `file` does. If it was made from that very file, it is an edit.
    pub fn overwriting(&mut self, file: &Value, content: &[Object]) -> WriteKind {
        let target = self.interpreter.target(file);
        let effects = &self.interpreter.effects.list;
        let is_edit = content.stream().content.iter().any(|carried| {
            matches!(&effects[carried.effect].kind, EffectKind::Read(read) if Some(&read.target) == target.as_ref())
        });
        if is_edit {
            return WriteKind::Change {
                anchors: Vec::new(),
            };
        }
        WriteKind::Replace
    }
}
