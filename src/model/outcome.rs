//! What came of a call, as far as its host tells us.

use std::path::PathBuf;

use super::text_step::Lines;

/// The result of a call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub status: Status,
    pub exit_code: Option<i32>,
    /// The output or the error, without the host's wrapping.
    pub text: String,
    /// The payload has no text at all, as may happen with one that was typed by hand.
    pub omitted: bool,
    /// The model was shown less than the tool produced.
    pub truncated: bool,
    /// The host has moved the text to a file, and shows the model only a preview.
    pub paged: bool,
    /// The lines that a read tool says it showed.
    pub lines: Option<Lines>,
    /// The host would show the model another text if we handed one back.
    pub rewritable: bool,
    /// Where the shell now is, if the result says.
    pub shell_dir: Option<PathBuf>,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Succeeded,
    /// A tool's error, or a command's non-zero exit.
    Failed,
    /// It went on in the background.
    Running,
    /// It ended, and the host does not say how.
    Unknown,
    /// It never ran: a hook or the user refused it.
    Blocked,
}
