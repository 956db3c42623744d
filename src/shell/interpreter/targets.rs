//! Works out which files a value names.
//!
//! The answer is a [`Target`]: a path, the matches of a pattern, a search that is carried out later, or
//! something unknown. Relative names are taken from the shell's directory at that point of the command.

use std::path::{Path, PathBuf};

use super::state::Interpreter;
use crate::model::Target;
use crate::shell::disk::GlobMatch;
use crate::shell::scope::Dir;
use crate::shell::value::Value;
use crate::util::paths;

/// The names in `/dev` that stand for a stream rather than for anything stored.
const STREAM_DEVICES: &[&str] = &[
    "null", "zero", "full", "random", "urandom", "stdin", "stdout", "stderr", "tty",
];

impl Interpreter<'_> {
    /// The absolute path that `value` names, if that is known and on this machine.
    pub fn path(&self, value: &Value) -> Option<PathBuf> {
        if value.unknown || value.text.is_empty() || self.context.remote {
            return None;
        }
        let dir = self.start_of(&value.text)?;
        self.disk.resolve_within_bounds(dir, Path::new(&value.text))
    }

    /// The folder from which a path or a pattern is followed. An absolute one takes only its drive from it.
    fn start_of(&self, written: &str) -> Option<&Path> {
        let dir = self.scope.settings.dir.known();
        if dir.is_none() && self.disk.real.platform().is_absolute(written) {
            return Some(Path::new("/"));
        }
        dir
    }

    /// `path` as a command prints it or finds it in a variable.
    pub fn path_text(&self, path: &Path) -> String {
        self.disk.real.platform().with_slashes(path).into_owned()
    }

    /// The words that a pattern turns into. One that matches nothing, or any other value, stays as it is.
    pub fn spell_out(&mut self, value: &Value) -> Vec<Value> {
        let matches = self.glob(value).unwrap_or_default();
        if matches.is_empty() {
            return vec![value.clone()];
        }
        let names = matches.into_iter().map(|found| found.spelled);
        names.map(Value::known).collect()
    }

    /// What `value` matches. Returns `None` if it is no pattern, or if we cannot tell where to look.
    pub(super) fn glob(&self, value: &Value) -> Option<Vec<GlobMatch>> {
        if value.unknown || self.context.remote {
            return None;
        }
        let pattern = value.pattern.as_deref()?;
        Some(
            self.disk
                .glob_as(self.expansion(), self.start_of(&value.text)?, pattern),
        )
    }

    /// The files that `value` names. Returns `None` on another machine, and for a stream or an empty word.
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
        let Some(matches) = self.glob(value) else {
            return Some(Target::Path(path));
        };
        // Brackets that match nothing are most likely part of a name, as in `app/[id].tsx`.
        let is_qualified = value.pattern.as_ref().is_some_and(|it| it.ends_with(')'));
        if matches.is_empty() && !value.text.contains(['*', '?']) && !is_qualified {
            return Some(Target::Path(path));
        }
        Some(Target::Glob {
            pattern: path,
            matches: matches.into_iter().map(|found| found.path).collect(),
        })
    }

    /// Every path that `value` stands for. A search is carried out now.
    pub fn paths(&mut self, value: &Value) -> Vec<PathBuf> {
        let Some(target) = self.target(value) else {
            return Vec::new();
        };
        if target.is_on_demand() {
            return self.disk.real.members(&target);
        }
        target.paths().to_vec()
    }

    /// What can still be said when the value, or the directory that it is relative to, is not known.
    fn unknown_target(&self, value: &Value) -> Target {
        let widened = widened_if_unset(value);
        let is_relative = !value.text.starts_with(['$', '~'])
            && !self.disk.real.platform().is_absolute(&value.text);
        if is_relative && let Dir::Unknown { written, if_unset } = &self.scope.settings.dir {
            let in_old_dir = if_unset.as_ref().and_then(|dir| self.hit_in(dir, value));
            return Target::Unknown {
                written: format!("{written}/{}", value.text),
                if_unset: in_old_dir.or(widened),
                like: None,
            };
        }
        let like = if widened.is_none() && has_known_folder(&value.text) {
            self.path(&Value::known(&value.text))
        } else {
            None
        };
        Target::Unknown {
            written: value.text.clone(),
            if_unset: widened,
            like,
        }
    }

    /// The path of `value` in `dir`, if it may hit something there.
    fn hit_in(&self, dir: &Path, value: &Value) -> Option<String> {
        let path = paths::normalize(&dir.join(&value.text));
        if value.pattern.is_none() && self.disk.kind(&path).is_none() {
            return None;
        }
        Some(self.path_text(&path))
    }
}

/// Whether `path` stands for a stream rather than for a file.
pub(super) fn is_stream(path: &str) -> bool {
    let Some(name) = path.strip_prefix("/dev/") else {
        return false;
    };
    name.starts_with("fd/") || STREAM_DEVICES.contains(&name)
}

/// The path with its variables empty, if it then loses a whole name: `$OUT/*` becomes `/*`.
fn widened_if_unset(value: &Value) -> Option<String> {
    let emptied = value.if_unset.as_ref()?;
    if emptied.is_empty() || count_names(emptied) >= count_names(&value.text) {
        return None;
    }
    Some(emptied.clone())
}

/// Counts the components that narrow a path, which `*` and `.` do not.
fn count_names(path: &str) -> usize {
    path.split(['/', '\\'])
        .filter(|name| !name.trim_matches(['*', '.']).is_empty())
        .count()
}

/// Whether only the last component of `written` is unknown, as in `logs/$name`.
fn has_known_folder(written: &str) -> bool {
    let Some((folder, _name)) = written.rsplit_once(['/', '\\']) else {
        return false;
    };
    !folder.contains(['$', '~', '{'])
}
