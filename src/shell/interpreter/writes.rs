//! Notes writes and deletions.
//!
//! Each is also recorded in the [overlay](crate::shell::disk::Overlay), so that the later steps of the
//! command meet the disk as it will be by then.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use super::state::Interpreter;
use super::targets::is_stream;
use crate::model::{EffectKind, FileKind, Target, TextChange, Write, WriteKind};
use crate::shell::disk::Planned;
use crate::shell::value::Value;
use crate::util::{Platform, paths};

/// How the names of disks and partitions in `/dev` begin.
const DISK_PREFIXES: &[&str] = &[
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "root",
];
/// How many missing folders above a new one are taken to be made with it.
const MAX_NEW_PARENTS: usize = 32;

impl Interpreter<'_> {
    /// Notes a write to `file`, or to what it links to.
    pub fn write(&mut self, file: &Value, kind: &WriteKind) {
        if !file.unknown && self.overwrites_disk(&file.text, kind) {
            self.ruin("overwrite a disk");
            return;
        }
        self.note_if_remote(file);
        self.note_if_unsure(file);
        if let Some(target) = self.target(file) {
            self.write_target(self.through_links(target), kind.clone());
        }
    }

    fn through_links(&self, target: Target) -> Target {
        match target {
            Target::Path(path) => Target::Path(self.disk.follow(&path)),
            Target::Glob { pattern, matches } => Target::Glob {
                pattern,
                matches: matches.iter().map(|path| self.disk.follow(path)).collect(),
            },
            other => other,
        }
    }

    /// Notes a write to `target` itself. A link is not followed.
    pub fn write_target(&mut self, target: Target, kind: WriteKind) {
        if let Target::Path(path) = &target {
            let text = path.to_str().unwrap_or_default();
            if is_stream(text) {
                return;
            }
            if self.overwrites_disk(text, &kind) {
                self.ruin("overwrite a disk");
                return;
            }
            if self.disk.kind(path).is_none() {
                let made = match kind {
                    WriteKind::MakeDirectory => FileKind::Directory,
                    _ => FileKind::File,
                };
                self.plan_new(path, made);
            }
        }
        let text = Rc::default();
        self.emit(EffectKind::Write(Write { target, kind, text }));
    }

    /// Calls `write`, and notes that the files which it writes are changed as `text` says.
    pub fn writing(&mut self, text: Vec<TextChange>, write: impl FnOnce(&mut Self)) {
        let first = self.next_index();
        write(self);
        self.note_text(first..self.next_index(), text);
    }

    /// Notes what the writes among these effects do to the text of their files.
    pub(super) fn note_text(&mut self, effects: Range<usize>, text: Vec<TextChange>) {
        let text: Rc<[TextChange]> = text.into();
        for effect in &mut self.effects.list[effects] {
            if let EffectKind::Write(write) = &mut effect.kind {
                write.text = Rc::clone(&text);
            }
        }
    }

    /// Records that `path` is about to exist. If it is a folder, so are those that lead to it.
    pub fn plan_new(&mut self, path: &Path, kind: FileKind) {
        if kind == FileKind::Directory {
            let parents = path.ancestors().skip(1).take(MAX_NEW_PARENTS);
            let missing: Vec<&Path> = parents
                .take_while(|dir| self.disk.kind(dir).is_none())
                .collect();
            // The outermost comes first, since a plan for a folder discards the plans below it.
            for dir in missing.into_iter().rev() {
                self.disk.plan(dir, Planned::New(FileKind::Directory));
            }
        }
        self.disk.plan(path, Planned::New(kind));
    }

    /// Notes that `file` is deleted. A folder is deleted only if `recursive` is set.
    pub fn delete(&mut self, file: &Value, recursive: bool) {
        self.note_if_remote(file);
        self.note_if_unsure(file);
        if self.context.remote && recursive {
            let path = paths::normalize(Path::new(file.text.trim_end_matches('*')));
            if Platform::Linux.is_system_tree(&path) {
                self.ruin("delete a system tree or a home directory on another machine");
            }
        }
        if let Some(target) = self.target(file) {
            self.delete_target(target, recursive);
        }
    }

    /// Notes that `target` is deleted. Later steps find it gone only if the deletion is certain.
    pub fn delete_target(&mut self, target: Target, recursive: bool) {
        if let Target::Path(path) = &target
            && !self.context.conditional
            && (recursive || self.disk.kind(path) != Some(FileKind::Directory))
        {
            self.disk.plan(path, Planned::Gone);
        }
        self.emit(EffectKind::Delete { target, recursive });
    }

    /// A file on another machine has no target, so a change to it is noted by its name as written.
    fn note_if_remote(&mut self, file: &Value) {
        if self.context.remote && !is_stream(&file.text) {
            self.emit(EffectKind::RemoteWrite(file.text.clone()));
        }
    }

    /// For a file that is moved or moved to. No effect can say so unless its path is known.
    pub fn note_if_unresolved(&mut self, file: &Value) {
        self.note_if_unsure(file);
        if self.path(file).is_none() {
            self.effects.may_change_more = true;
        }
    }

    /// A name may be another than we think: after a branch, or in a later lap of a loop.
    fn note_if_unsure(&mut self, file: &Value) {
        if (file.unsure || self.context.looping) && !is_stream(&file.text) {
            self.effects.may_change_more = true;
        }
    }

    fn overwrites_disk(&self, path: &str, kind: &WriteKind) -> bool {
        *kind != WriteKind::Create && self.is_disk_device(path)
    }

    /// Whether `path` is a disk or a partition. A loop device is not: it stands for an ordinary file.
    pub fn is_disk_device(&self, path: &str) -> bool {
        if self.disk.real.platform().is_raw_disk(Path::new(path)) {
            return true;
        }
        let Some(name) = path.strip_prefix("/dev/") else {
            return false;
        };
        if DISK_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            return true;
        }
        !name.starts_with("loop") && self.disk.kind(Path::new(path)) == Some(FileKind::BlockDevice)
    }
}
