//! The error for a policy that does not load.
//!
//! A broken policy must not switch the guard off, so [`PolicyError`] carries a policy to fall back on.

use std::fmt;

use super::keys::Policy;
use crate::model::limits;
use crate::util::text;

const MAX_MESSAGE_CHARS: usize = 240;
const MIB: usize = 1 << 20;

/// The first thing that is wrong with a policy. It is displayed as one line.
#[derive(Debug)]
pub struct PolicyError {
    /// What the valid layers say, so that their locked rules and `on_error` still hold.
    pub fallback: Box<Policy>,
    pub(super) fault: Fault,
}

/// One thing that is wrong.
#[derive(Debug)]
pub(super) enum Fault {
    TooLarge {
        file: String,
    },
    Invalid {
        /// A file with or without a line, or a variable.
        place: String,
        problem: String,
    },
}

impl PolicyError {
    /// Whether a file was not read because of its size.
    pub fn is_too_large(&self) -> bool {
        matches!(self.fault, Fault::TooLarge { .. })
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = match &self.fault {
            Fault::TooLarge { file } => {
                let limit = limits::POLICY_BYTES / MIB;
                format!("{file} is over the limit of {limit} MiB for a policy")
            }
            Fault::Invalid { place, problem } => format!("{place}: {problem}"),
        };
        f.write_str(&text::excerpt(&line, MAX_MESSAGE_CHARS))
    }
}

impl std::error::Error for PolicyError {}
