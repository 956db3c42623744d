//! A failure and its kind. Rules store both, so the serialised names must not change.

use serde::{Deserialize, Serialize};

use crate::util::secrets;

/// The most characters of an error that are kept.
const MAX_LINE: usize = 140;

/// Why a call failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub kind: Kind,
    /// The line of the error that tells most, with secrets masked.
    pub line: String,
}

impl Failure {
    /// Shortens and masks `line`, so that it is safe to store and to quote.
    pub fn new(kind: Kind, line: &str) -> Failure {
        Failure {
            kind,
            line: secrets::excerpt(line, MAX_LINE),
        }
    }
}

/// The kinds differ in what should follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A timeout or a server's error. The same call may work in a moment.
    #[serde(rename = "passing")]
    Transient,
    /// A transient fault that the agent's own pace caused.
    RateLimit,
    /// What was asked for is not there, so another address or tool is needed.
    WrongTarget,
    /// The arguments, the credentials or the set-up must be fixed.
    WrongInput,
    /// The error has no sign that we know.
    Unsorted,
}

impl Kind {
    /// Whether the same call may work later.
    pub fn is_transient(self) -> bool {
        matches!(self, Kind::Transient | Kind::RateLimit)
    }
}
