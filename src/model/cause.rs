//! The one thing for which a call was refused, kept in the log beside the message.
//!
//! From it `toolrail stats` works out which line of the policy would allow the call.

use serde::{Deserialize, Serialize};

/// A path, a host or the like that the policy does not allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub kind: CauseKind,
    pub name: String,
}

/// What a cause's name stands for. These are stored, so none may be renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CauseKind {
    /// A command line that `shell.allow` does not cover.
    UnlistedCommand,
    /// An entry of `shell.deny`.
    DeniedCommand,
    /// A variable that `shell.env` does not cover.
    UnlistedVariable,
    /// A path that `files.write` does not cover.
    UnlistedWrite,
    /// A path that `files.read` does not cover.
    UnlistedRead,
    /// An entry of `files.deny_write`.
    DeniedWrite,
    /// An entry of `files.deny_read`.
    DeniedRead,
    /// A host that `network.deny` covers, or `network.allow` does not.
    Host,
    /// A tool that `tools.deny` covers, or `tools.allow` does not.
    Tool,
    /// A path that holds secrets.
    SecretFile,
    /// A branch that `git.protected` covers.
    ProtectedBranch,
    /// The value that `budget.calls` had.
    CallBudget,
}
