//! Shows on standard error how far a long replay has got.
//!
//! A terminal gets one line that is redrawn, and a log gets a new line now and then. Failing to
//! show progress is no reason to end a replay, so write errors are ignored.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use crate::transcripts::Origin;
use crate::util::text;

const TERMINAL_INTERVAL: Duration = Duration::from_millis(250);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Keeps the line from wrapping, after which it could not be erased.
const FILE_NAME_CHARS: usize = 30;

/// The progress line. It erases itself when it is dropped.
pub struct Progress {
    is_terminal: bool,
    last_shown: Instant,
    calls: usize,
    /// How many characters of ours are on the terminal's current line.
    shown_width: usize,
}

impl Progress {
    pub(super) fn new() -> Progress {
        Progress {
            is_terminal: io::stderr().is_terminal(),
            last_shown: Instant::now(),
            calls: 0,
            shown_width: 0,
        }
    }

    /// Counts a call, and shows the count if it is time to.
    pub(super) fn count_call(&mut self, origin: &Origin) {
        self.calls += 1;
        let interval = if self.is_terminal {
            TERMINAL_INTERVAL
        } else {
            LOG_INTERVAL
        };
        if self.last_shown.elapsed() >= interval {
            self.show(origin);
        }
    }

    fn show(&mut self, origin: &Origin) {
        self.clear();
        let file_name = origin.file.rsplit('/').next().unwrap_or_default();
        let file_name = text::excerpt(file_name, FILE_NAME_CHARS);
        let line = format!(
            "replayed {} calls, at {file_name}:{}",
            self.calls, origin.line
        );
        if self.is_terminal {
            write!(io::stderr(), "{line}").ok();
            self.shown_width = line.chars().count();
        } else {
            writeln!(io::stderr(), "{line}").ok();
        }
        self.last_shown = Instant::now();
    }

    /// Erases the line, to make way for other output.
    pub fn clear(&mut self) {
        if self.shown_width == 0 {
            return;
        }
        write!(io::stderr(), "\r{}\r", " ".repeat(self.shown_width)).ok();
        self.shown_width = 0;
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
