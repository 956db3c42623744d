//! From words to files and hosts, and the effects on them.

use std::path::{Path, PathBuf};

use super::Interpreter;
use crate::model::{
    Effect, EffectKind, FileKind, Lines, Read, Search, Target, View, Write, WriteKind, limits,
};
use crate::shell::disk::Planned;
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};
use crate::util::{paths, url};

impl Interpreter<'_> {
    /// The local path that a known word names.
    pub fn path(&self, value: &Value) -> Option<PathBuf> {
        let text = Path::new(
            value
                .literal()
                .filter(|text| !text.is_empty() && !self.context.remote)?,
        );
        let dir = if text.is_absolute() {
            Path::new("/")
        } else {
            self.scope.settings.dir.known()?
        };
        self.disk.resolve_within_bounds(dir, text)
    }

    /// The words that a pattern turns into; any other word is itself.
    pub fn spell_out(&mut self, value: &Value) -> Vec<Value> {
        let matches = self.matches(value).unwrap_or_default();
        if matches.is_empty() {
            vec![value.clone()]
        } else {
            matches
                .into_iter()
                .map(|(text, _)| Value::known(text))
                .collect()
        }
    }

    fn matches(&mut self, value: &Value) -> Option<Vec<(String, PathBuf)>> {
        let pattern = value
            .pattern
            .as_deref()
            .filter(|_| !value.unknown && !self.context.remote)?;
        let dir = if pattern.starts_with('/') {
            Path::new("/")
        } else {
            self.scope.settings.dir.known()?
        };
        Some(self.disk.glob(dir, pattern))
    }

    /// `None` on another machine, and for a word that names no file.
    pub fn target(&mut self, value: &Value) -> Option<Target> {
        if self.context.remote || value.text.is_empty() || is_stream(&value.text) {
            return None;
        }
        if let Some(names) = &value.names {
            return Some(names.clone());
        }
        let Some(path) = self.path(value) else {
            return Some(self.unknown_target(value));
        };
        Some(match self.matches(value) {
            // A pattern that matches nothing is passed on as it is: `app/[id].tsx`.
            Some(found) if !found.is_empty() || value.text.contains(['*', '?']) => Target::Glob {
                pattern: path,
                matches: found.into_iter().map(|(_, path)| path).collect(),
            },
            _ => Target::Path(path),
        })
    }

    fn unknown_target(&self, value: &Value) -> Target {
        let if_unset = value
            .if_unset
            .clone()
            .filter(|empty| loses_a_folder(&value.text, empty));
        match &self.scope.settings.dir {
            Dir::Unknown {
                written,
                if_unset: stays,
            } if !value.text.starts_with(['/', '$', '~']) => {
                let there = stays
                    .as_ref()
                    .map(|dir| paths::normalize(&dir.join(&value.text)));
                let hit =
                    there.filter(|path| value.pattern.is_some() || self.disk.kind(path).is_some());
                let if_unset = hit
                    .map(|path| path.to_string_lossy().into_owned())
                    .or(if_unset);
                Target::Unknown {
                    written: format!("{written}/{}", value.text),
                    if_unset,
                    like: None,
                }
            }
            _ => {
                let folder = value.text.rsplit_once('/').map(|(folder, _)| folder);
                let is_placed =
                    if_unset.is_none() && folder.is_some_and(|it| !it.contains(['$', '~', '{']));
                let like = is_placed
                    .then(|| self.path(&Value::known(&value.text)))
                    .flatten();
                Target::Unknown {
                    written: value.text.clone(),
                    if_unset,
                    like,
                }
            }
        }
    }

    /// Every path that a word stands for, searches carried out.
    pub fn paths(&mut self, value: &Value) -> Vec<PathBuf> {
        match self.target(value) {
            Some(target) if target.is_on_demand() => self.disk.real.members(&target),
            target => target
                .map(|target| target.paths().to_vec())
                .unwrap_or_default(),
        }
    }

    /// Reads a file into a stream, where it has the given form. It stays hidden unless that is delivered.
    pub fn read(
        &mut self,
        file: &Value,
        lines: Lines,
        form: View,
        search: Option<Search>,
    ) -> Stream {
        if let Some(piped) = &file.pipe {
            return Stream::clone(piped);
        }
        if file.text.starts_with("/proc/") && file.text.ends_with("/environ") {
            self.emit(EffectKind::Variable(None));
        }
        let remote = self
            .context
            .remote
            .then(|| Target::Remote(file.text.clone().into()));
        let Some(target) = remote.or_else(|| self.target(file)) else {
            return Stream::unknown();
        };
        let names = ((lines, form) == (Lines::All, View::Shown))
            .then(|| self.as_list(&target))
            .flatten();
        let index = self.emit(EffectKind::Read(Read {
            target,
            lines,
            view: View::Hidden,
            search,
        }));
        Stream {
            content: vec![(index, form)],
            names,
            ..Stream::unknown()
        }
    }

    /// Whether the line has just filled `new` with what it made of the work tree's `old`.
    pub fn has_rewritten(&self, old: &Path, new: &Path) -> bool {
        let Some((opened, saved)) = &self.last_saved else {
            return false;
        };
        let writes_new = |it: &Effect| matches!(&it.kind, EffectKind::Write(write) if write.target.paths() == [new]);
        let reads_old = |it: &Effect| {
            matches!(&it.kind, EffectKind::Read(read) if read.target.paths() == [old])
                && it
                    .by
                    .and_then(|by| self.effects.run_at(by))
                    .is_none_or(|run| run.program != "git")
        };
        self.effects.list[opened.clone()].iter().any(writes_new)
            && saved
                .content
                .iter()
                .any(|&(index, _)| reads_old(&self.effects.list[index]))
    }

    /// The file as a list of names, for a command that may take it so, if it is short and stays as it is.
    fn as_list(&self, file: &Target) -> Option<Target> {
        let (Target::Path(list), dir) = (file, self.scope.settings.dir.known()?) else {
            return None;
        };
        let is_untouched = !self.disk.disturbed
            && self.disk.locate(list).is_none()
            && !self
                .effects
                .kinds()
                .rev()
                .take(64)
                .any(|it| matches!(it, EffectKind::Write(_)));
        (is_untouched
            && self
                .disk
                .real
                .size(list)
                .is_some_and(|size| size <= limits::LIST_BYTES))
        .then(|| Target::Listed {
            list: list.clone(),
            dir: dir.to_owned(),
        })
    }

    pub fn upload(&mut self, file: &Value) {
        self.upload_part(file, None);
    }

    /// Of a folder, only the files that `filter` admits.
    pub fn upload_part(&mut self, file: &Value, filter: Option<Search>) {
        let content = self.read(file, Lines::All, View::Shown, filter);
        self.deliver(&content, Some(View::Uploaded));
    }

    /// Writes through any link.
    pub fn write(&mut self, file: &Value, kind: &WriteKind) {
        if file.literal().is_some_and(|text| self.is_disk_device(text))
            && *kind != WriteKind::Create
        {
            return self.ruin("overwrite a disk");
        }
        self.note_remote_write(file);
        let target = match self.target(file) {
            None => return,
            Some(Target::Path(path)) => Target::Path(self.disk.follow(&path)),
            Some(Target::Glob { pattern, matches }) => Target::Glob {
                pattern,
                matches: matches.iter().map(|path| self.disk.follow(path)).collect(),
            },
            Some(other) => other,
        };
        self.write_target(target, kind.clone());
    }

    fn note_remote_write(&mut self, file: &Value) {
        if self.context.remote && !is_stream(&file.text) {
            self.emit(EffectKind::RemoteWrite(file.text.clone()));
        }
    }

    pub fn write_target(&mut self, target: Target, kind: WriteKind) {
        if let Target::Path(path) = &target {
            if path.to_str().is_some_and(is_stream) {
                return;
            }
            if kind != WriteKind::Create
                && path.to_str().is_some_and(|path| self.is_disk_device(path))
            {
                return self.ruin("overwrite a disk");
            }
            if self.disk.kind(path).is_none() {
                let made = if kind == WriteKind::MakeDirectory {
                    FileKind::Directory
                } else {
                    FileKind::File
                };
                self.plan_new(path, made);
            }
        }
        self.emit(EffectKind::Write(Write { target, kind }));
    }

    /// Notes that `path` is about to exist, with any folders that lead to it.
    pub fn plan_new(&mut self, path: &Path, kind: FileKind) {
        if kind == FileKind::Directory {
            let missing: Vec<&Path> = path
                .ancestors()
                .skip(1)
                .take(32)
                .take_while(|dir| self.disk.kind(dir).is_none())
                .collect();
            for dir in missing.into_iter().rev() {
                self.disk.plan(dir, Planned::New(FileKind::Directory));
            }
        }
        self.disk.plan(path, Planned::New(kind));
    }

    pub fn delete(&mut self, file: &Value, recursive: bool) {
        self.note_remote_write(file);
        if self.context.remote && recursive {
            let path = paths::normalize(Path::new(file.text.trim_end_matches('*')));
            if paths::is_system_tree(&path) {
                self.ruin("delete a system tree or a home directory on another machine");
            }
        }
        if let Some(target) = self.target(file) {
            self.delete_target(target, recursive);
        }
    }

    pub fn delete_target(&mut self, target: Target, recursive: bool) {
        if let (Target::Path(path), false) = (&target, self.context.conditional)
            && (recursive || self.disk.kind(path) != Some(FileKind::Directory))
        {
            self.disk.plan(path, Planned::Gone);
        }
        self.emit(EffectKind::Delete { target, recursive });
    }

    pub fn is_disk_device(&self, text: &str) -> bool {
        const DISKS: [&str; 12] = [
            "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/",
            "root",
        ];
        text.strip_prefix("/dev/").is_some_and(|name| {
            DISKS.iter().any(|disk| name.starts_with(disk))
                || !name.starts_with("loop")
                    && self.disk.kind(Path::new(text)) == Some(FileKind::BlockDevice)
        })
    }

    /// Reaches the host in a URL, in `user@host:path`, or named outright.
    pub fn reach(&mut self, address: &Value) {
        if !address.text.starts_with("file:") {
            let host = url::host(&address.text);
            let url = address.text.contains('/').then(|| address.text.clone());
            self.emit(EffectKind::Reach { host, url });
        }
    }
}

/// A name that stands for a stream, not for a file.
fn is_stream(text: &str) -> bool {
    text.strip_prefix("/dev/").is_some_and(|name| {
        name.starts_with("fd/")
            || crate::util::text::among(
                name,
                "null zero full random urandom stdin stdout stderr tty",
            )
    })
}

/// Whether emptying its variables takes a whole name out of a path, leaving a wider one.
fn loses_a_folder(written: &str, emptied: &str) -> bool {
    let names = |path: &str| {
        path.split('/')
            .filter(|name| !name.trim_matches(['*', '.']).is_empty())
            .count()
    };
    !emptied.is_empty() && names(emptied) < names(written)
}
