//! Notes reads of files, and follows their content to where it ends up.
//!
//! `cat .env | wc -l` and `cat .env` read the same file, but only the second shows it to the model. So a
//! read starts out as [`View::Hidden`], and its content travels on in a [`Stream`]. If that reaches the
//! model or the network, [`Interpreter::deliver`] goes back to the read and corrects its view.

use std::path::Path;

use super::state::Interpreter;
use crate::model::{Effect, EffectKind, Lines, Read, Search, Target, TextStep, View, limits};
use crate::shell::value::{CarriedRead, Stream, Value};
use crate::util::url;

/// How many of the latest effects are searched for a write that may have changed a list of names.
const RECENT_EFFECTS: usize = 64;
/// Of a read that reaches the model by more ways than this, anything may be shown.
const MAX_WAYS: usize = 8;

impl Interpreter<'_> {
    /// Notes a read of `file`, and returns a stream that carries its content in the given `form`.
    pub fn read(
        &mut self,
        file: &Value,
        lines: Lines,
        form: View,
        search: Option<Search>,
    ) -> Stream {
        let steps = match form {
            View::Encoded => vec![TextStep::Unknown],
            _ => TextStep::taking(lines),
        };
        self.read_through(file, lines, form, search, &steps)
    }

    /// Like [`Self::read`], for a program of which we know exactly what it does to the text.
    pub fn read_through(
        &mut self,
        file: &Value,
        lines: Lines,
        form: View,
        search: Option<Search>,
        steps: &[TextStep],
    ) -> Stream {
        if let Some(piped) = &file.pipe {
            let mut stream = Stream::clone(piped);
            stream.pass_through(&[&[TextStep::Shuffle], steps].concat());
            return stream;
        }
        if file.text.starts_with("/proc/") && file.text.ends_with("/environ") {
            self.emit(EffectKind::Variable(None));
        }
        let target = if self.context.remote {
            Some(Target::Remote(file.text.clone().into()))
        } else {
            self.target(file)
        };
        let Some(target) = target else {
            return Stream::unknown();
        };
        let names = if lines == Lines::All && form == View::Shown {
            self.as_list_of_names(&target)
        } else {
            None
        };
        let index = self.emit(EffectKind::Read(Read {
            target,
            lines,
            view: View::Hidden,
            search,
            ways: Vec::new(),
        }));
        Stream {
            content: vec![CarriedRead {
                effect: index,
                form,
                steps: steps.into(),
            }],
            names,
            ..Stream::unknown()
        }
    }

    /// The files that `file` lists, in case a later command takes it so, as in `xargs rm < list`.
    ///
    /// The list is opened only if a rule asks, so it must be short, and must still be as it is on the disk.
    fn as_list_of_names(&self, file: &Target) -> Option<Target> {
        let Target::Path(list) = file else {
            return None;
        };
        let dir = self.scope.settings.dir.known()?;
        if self.may_have_changed(list) || self.disk.real.size(list)? > limits::LIST_BYTES {
            return None;
        }
        Some(Target::Listed {
            list: list.clone(),
            dir: dir.to_owned(),
        })
    }

    fn may_have_changed(&self, path: &Path) -> bool {
        let mut recent = self.effects.kinds().rev().take(RECENT_EFFECTS);
        self.disk.disturbed
            || self.disk.locate(path).is_some()
            || recent.any(|kind| matches!(kind, EffectKind::Write(_)))
    }

    /// Settles where the files in `stream` end up: in `sink`, or else before the model.
    ///
    /// A file that has been uploaded stays so, wherever else it goes.
    pub fn deliver(&mut self, stream: &Stream, sink: Option<View>) {
        for carried in &stream.content {
            let settle = |view: &mut View| {
                if *view != View::Uploaded && carried.form != View::Hidden {
                    *view = sink.unwrap_or(carried.form);
                }
            };
            let read = match &mut self.effects.list[carried.effect].kind {
                EffectKind::Read(read) => read,
                EffectKind::Credentials(credentials) => {
                    if !carried.steps.iter().any(TextStep::keeps_only_names) {
                        settle(&mut credentials.view);
                    }
                    continue;
                }
                _ => continue,
            };
            settle(&mut read.view);
            if read.ways.len() < MAX_WAYS {
                read.ways.push(carried.steps.to_vec());
            } else {
                read.ways = vec![vec![TextStep::Unknown]];
            }
        }
    }

    /// Notes that `file` is sent off this machine.
    pub fn upload(&mut self, file: &Value) {
        self.upload_part(file, None);
    }

    /// Like [`Self::upload`], but of a folder only the files that `filter` admits are sent.
    pub fn upload_part(&mut self, file: &Value, filter: Option<Search>) {
        let content = self.read(file, Lines::All, View::Shown, filter);
        self.deliver(&content, Some(View::Uploaded));
    }

    /// Notes a connection to the host in `address`: a URL, `user@host:path`, or just a name.
    pub fn reach(&mut self, address: &Value) {
        let address = &address.text;
        if address.starts_with("file:") {
            return;
        }
        let host = url::host(address);
        let url = address.contains('/').then(|| address.clone());
        self.emit(EffectKind::Reach { host, url });
    }

    /// Whether the command has just filled `new` with what it made of `old`, as in `sed … old > new`.
    ///
    /// Moving `new` over `old` is then an edit of that file, and not its replacement.
    pub fn has_rewritten(&self, old: &Path, new: &Path) -> bool {
        let Some(saved) = &self.last_saved else {
            return false;
        };
        let effects = &self.effects.list;
        let redirections = &effects[saved.redirections.clone()];
        let content = saved.output.content.iter();
        let mut sources = content.filter(|read| read.form != View::Hidden);
        redirections.iter().any(|effect| writes(effect, new))
            && sources.any(|read| self.reads_from_work_tree(&effects[read.effect], old))
    }

    /// What git shows of a file may be another version of it, so git's reads do not count.
    fn reads_from_work_tree(&self, effect: &Effect, path: &Path) -> bool {
        let EffectKind::Read(read) = &effect.kind else {
            return false;
        };
        let reader = effect.by.and_then(|index| self.effects.run_at(index));
        read.target.paths() == [path] && reader.is_none_or(|run| run.program != "git")
    }
}

fn writes(effect: &Effect, path: &Path) -> bool {
    matches!(&effect.kind, EffectKind::Write(write) if write.target.paths() == [path])
}
