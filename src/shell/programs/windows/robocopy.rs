//! `robocopy` and `xcopy`, which copy the entries of one folder into another.

use std::path::Path;

use super::cmd::{acts_as, matching};
use super::switches::{Switches, switches_in};
use crate::model::{Entries, FileKind, Filter, Lines, Nature, Search, Target, View, WriteKind};
use crate::shell::programs::copying::{CopyOptions, copy};
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;
use crate::util::paths;

/// The arguments of `robocopy SOURCE DESTINATION [FILE…] [/XD FOLDER…] [/XF FILE…]`.
#[derive(Default)]
struct Request {
    /// The two folders, and then the patterns for files.
    operands: Vec<Value>,
    exclusions: Vec<Filter>,
    log: Option<Value>,
}

impl Request {
    fn of(words: &[Value]) -> Request {
        let mut request = Request::default();
        let mut excluding = None;
        for word in words {
            match (switches_in(word).as_deref(), excluding) {
                (Some([name]), _) if name.starts_with("log:") => {
                    request.log = word.text.find(':').map(|colon| word.tail(colon + 1));
                }
                (Some([name]), _) if name == "xd" => excluding = Some(Entries::Folders),
                (Some([name]), _) if name == "xf" => excluding = Some(Entries::Files),
                (Some(_), _) => excluding = None,
                (None, Some(applies_to)) => {
                    let name = word.text.rsplit(['/', '\\']).next().unwrap_or_default();
                    request.exclusions.push(Filter {
                        applies_to,
                        ignores_case: true,
                        ..Filter::exclude(name)
                    });
                }
                (None, None) => request.operands.push(word.clone()),
            }
        }
        request
    }

    fn patterns(&self) -> impl Iterator<Item = &str> {
        let patterns = self
            .operands
            .iter()
            .skip(2)
            .map(|pattern| pattern.text.as_str());
        patterns.filter(|pattern| !matches!(*pattern, "*" | "*.*"))
    }

    fn admits(&self, path: &Path, kind: Entries) -> bool {
        let name = paths::name(path);
        let is_excluded = self.exclusions.iter().any(|filter| {
            filter.applies_to == kind && filter.last_parts().any(|pattern| fits(pattern, name))
        });
        let is_wanted = kind == Entries::Folders
            || self.patterns().next().is_none()
            || self.patterns().any(|pattern| fits(pattern, name));
        is_wanted && !is_excluded
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    paths::wildcard(&pattern.to_lowercase(), &name.to_lowercase())
}

/// What one run of robocopy does besides copying.
struct Job {
    request: Request,
    is_recursive: bool,
    /// It deletes what the source lacks.
    purges: bool,
    /// It deletes what it has copied.
    moves: bool,
}

pub fn robocopy(call: &mut Invocation) {
    let given = Switches::of(call.words);
    let request = Request::of(call.words);
    if let Some(log) = &request.log {
        let log = call.interpreter.windows_path(log);
        call.interpreter.write(&log, &WriteKind::Replace);
    }
    // `/L` only lists what it would do.
    let ([source, destination, ..], false) = (request.operands.as_slice(), given.has(&["l"]))
    else {
        return;
    };
    let [source, destination] =
        [source, destination].map(|folder| call.interpreter.windows_path(folder));
    let job = Job {
        request,
        is_recursive: given.has(&["e", "s", "mir"]),
        purges: given.has(&["mir", "purge"]),
        moves: given.has(&["mov", "move"]),
    };
    call.interpreter
        .read(&source, Lines::All, View::Shown, None);
    let (Some(from), Some(to)) = (
        call.interpreter.path(&source),
        call.interpreter.path(&destination),
    ) else {
        call.may_change_more();
        call.interpreter.write(&destination, &WriteKind::Create);
        return;
    };
    if job.purges {
        call.interpreter.note_if_whole_drive(&destination);
    }
    let disk = &call.interpreter.disk;
    if disk.is_dir(&from) && !to.starts_with(&from) {
        copy_folder(call, &disk.follow(&from), &disk.follow(&to), &job);
    } else if disk.disturbed || disk.is_dir(&from) {
        call.run().nature = Nature::Opaque;
    }
}

fn copy_folder(call: &mut Invocation, from: &Path, to: &Path, job: &Job) {
    let is_whole = job.is_recursive
        && job.request.exclusions.is_empty()
        && job.request.patterns().next().is_none();
    if is_whole && call.interpreter.disk.kind(to).is_none() {
        copy_entry(call, from, to, job);
        return;
    }
    let names = call.interpreter.disk.list(from);
    for name in &names {
        let (from, to) = (from.join(name), to.join(name));
        match call.interpreter.disk.kind(&from) {
            Some(FileKind::Directory)
                if job.is_recursive && job.request.admits(&from, Entries::Folders) =>
            {
                copy_folder(call, &from, &to, job);
            }
            Some(FileKind::File) if job.request.admits(&from, Entries::Files) => {
                copy_entry(call, &from, &to, job)
            }
            _ => {}
        }
    }
    if job.purges {
        purge(call, to, &names, job);
    }
}

fn copy_entry(call: &mut Invocation, from: &Path, to: &Path, job: &Job) {
    let options = CopyOptions {
        overwrite: WriteKind::Replace,
        filter: Search::default(),
    };
    copy(call.interpreter, from, to, &options);
    if job.moves {
        // It deletes only what it has copied.
        call.interpreter.context.after = Some(call.index);
        call.interpreter
            .delete_target(Target::Path(from.to_owned()), true);
    }
}

/// Deletes the entries of `dir` that are not among `kept`, which is sorted.
fn purge(call: &mut Invocation, dir: &Path, kept: &[String], job: &Job) {
    let disk = &call.interpreter.disk;
    let extra = disk
        .list(dir)
        .into_iter()
        .filter(|name| kept.binary_search(name).is_err());
    let mut matches: Vec<_> = extra.map(|name| dir.join(name)).collect();
    matches.retain(|path| {
        job.request.admits(
            path,
            if disk.is_dir(path) {
                Entries::Folders
            } else {
                Entries::Files
            },
        )
    });
    if !matches.is_empty() {
        call.interpreter.delete_target(
            Target::Glob {
                pattern: dir.join("*"),
                matches,
            },
            true,
        );
    }
}

/// It copies a folder's entries, and not the folder itself.
pub fn xcopy(call: &mut Invocation) {
    let given = Switches::of(call.words);
    let (Some(source), false) = (given.operands.first(), given.has(&["l"])) else {
        return;
    };
    let mut source = matching(call.interpreter, source);
    let destination = given.operands.get(1).map_or(Value::known("."), |path| {
        call.interpreter.windows_path(path)
    });
    let is_recursive = given.has(&["e", "s"]);
    if call.kind_of(&source) == Some(FileKind::Directory) {
        source.append(Value::known(if is_recursive { "/." } else { "/*" }));
        source = matching(call.interpreter, &source);
    }
    acts_as(
        call,
        &["cp", if is_recursive { "-r" } else { "-f" }],
        vec![source, destination],
    );
}
