//! The entries of a rule's `except`.
//!
//! An entry does not say whether it is a path, a command, a tool or an address, and `tests` or `make`
//! could be several of those. So an [`Exception`] is read in each way, and every question uses one.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::command::CommandPattern;
use super::glob::{PathGlobs, Place};
use super::list::List;
use super::names::{NamePattern, UrlPattern};
use super::values::written_as_text;
use crate::model::Run;

/// Something that a rule leaves alone.
#[derive(Clone, Debug)]
pub struct Exception {
    tool: NamePattern,
    url: UrlPattern,
    /// Empty if the entry cannot be a path.
    path: PathGlobs,
    command: Option<CommandPattern>,
}

/// All that a rule leaves alone.
pub type Exceptions = List<Exception>;

impl Exceptions {
    pub fn has_path(&self, place: &Place) -> bool {
        self.iter().any(|entry| entry.path.matches(place))
    }

    pub fn has_command(&self, run: &Run) -> bool {
        let mut commands = self.iter().filter_map(|entry| entry.command.as_ref());
        commands.any(|command| command.matches(run))
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.iter().any(|entry| entry.tool.matches(name))
    }

    pub fn has_url(&self, url: &str) -> bool {
        self.iter().any(|entry| entry.url.matches(url))
    }

    pub(super) fn anchor(&mut self, project: &Path) {
        for entry in &mut self.0 {
            entry.path.anchor(project);
        }
    }
}

impl FromStr for Exception {
    type Err = String;

    fn from_str(text: &str) -> Result<Exception, String> {
        let (path, command) = (text.parse(), text.parse());
        // An entry that fails in the reading that it most resembles is a mistake.
        match (&path, &command) {
            (_, Err(problem)) if text.is_empty() || text.contains(' ') => {
                return Err(String::clone(problem));
            }
            (Err(problem), _) if !text.contains(' ') => return Err(String::clone(problem)),
            _ => {}
        }
        let (Ok(tool), Ok(url)) = (text.parse(), text.parse());
        // As a command, `tests/*` would also match a program in any folder of that name.
        let is_glob = !text.contains(' ') && (text.ends_with('/') || text.contains('*'));
        Ok(Exception {
            tool,
            url,
            path: List(Vec::from_iter(path)),
            command: command.ok().filter(|_| !is_glob),
        })
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tool.fmt(f)
    }
}

written_as_text!(Exception, "a path or a command");
