//! What reading a log produces: a [`Step`] for each event, handed to a [`Listener`].

use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use crate::model::Event;
use crate::util::{Time, text};

const MAX_FILE_NAME_CHARS: usize = 400;

/// Receives the contents of logs, in order, while they are being read.
pub trait Listener {
    /// Takes the next event. An error ends the reading.
    fn step(&mut self, step: Step) -> Result<()>;

    /// Learns that something could not be read, and is left out.
    fn skip(&mut self, origin: &Origin, cause: &str);
}

/// One event of a log, with when it happened and where it was found.
pub struct Step {
    pub event: Event,
    pub at: Time,
    pub origin: Origin,
    /// The past conversation that the event belongs to, or `None` for a hook's own payload. The
    /// steps of one conversation share one allocation, so [`Rc::ptr_eq`] tells conversations apart.
    pub history: Option<Rc<History>>,
}

/// A conversation that is over.
///
/// Its calls took place whatever we say about them now, among files that have since changed.
pub struct History {
    /// The folder in which the host started, if the log says.
    pub root: Option<PathBuf>,
    /// How the task ended, in formats that know.
    pub outcome: Option<String>,
}

impl History {
    /// A conversation of which the log does not say how it ended.
    pub(super) fn started_in(root: Option<PathBuf>) -> History {
        History {
            root,
            outcome: None,
        }
    }
}

/// A place in a log. It is displayed as `file:line`.
#[derive(Clone, Default)]
pub struct Origin {
    pub file: Rc<str>,
    /// The line, counted from 1. In a database it is the row's number.
    pub line: usize,
}

impl Origin {
    /// The first line of a file.
    pub(super) fn start_of(file: &Path) -> Origin {
        Origin {
            file: file.to_string_lossy().into(),
            line: 1,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = text::excerpt(&self.file, MAX_FILE_NAME_CHARS);
        write!(f, "{file}:{}", self.line)
    }
}
