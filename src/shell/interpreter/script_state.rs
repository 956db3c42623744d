//! What the interpreter remembers while it reads the project's scripts.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// It stays empty unless scripts are followed.
#[derive(Default)]
pub struct Scripts {
    pub(super) are_followed: bool,
    pub(super) jumps: PossibleJumps,
    /// The functions that scripts have defined, each with the `Context::script` of its definition.
    pub(super) functions: BTreeMap<String, usize>,
    /// For each run of the command line that started a script, the last run that its success proves.
    pub proofs: BTreeMap<usize, Option<usize>>,
    /// The scripts that are being read, outermost first.
    pub(super) open: Vec<ScriptName>,
    /// The files that were asked for, with their links resolved.
    pub files: Vec<PathBuf>,
}

/// A file, and the task in it. The task is empty for a shell script.
#[derive(PartialEq, Eq)]
pub(super) struct ScriptName {
    pub(super) file: PathBuf,
    pub(super) task: String,
}

/// The jumps that may have been taken by now. While there is any, nothing is certain.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct PossibleJumps {
    pub(super) out_of_loop: bool,
    pub(super) out_of_function: bool,
    /// An `exit 0`, after which success proves nothing of what would have followed.
    pub(super) succeeding_exit: bool,
    pub(super) failing_exit: bool,
}
