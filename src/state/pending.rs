//! What a call will have read, written and checked if it succeeds.
//!
//! The engine predicts this before the call runs, while the files are still as they were, and
//! stores it until the result comes. Format 1 stored the small structs here as arrays, which serde
//! reads too as long as their fields keep their order.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::Lines;
use crate::util::LayoutHash;

/// The prediction for one call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PendingEffects {
    pub through_shell: bool,
    /// It may write files that are not listed here.
    pub may_write: bool,
    /// It may make commits or stash entries.
    pub commits: bool,
    /// It goes on after the call has returned.
    pub background: bool,
    #[serde(rename = "sightings")]
    pub reads: Vec<PendingRead>,
    /// Hashes of the lines that it prints by itself, as in `|| echo none`.
    pub echoes: Vec<u64>,
    /// Folders whose files count as seen if the output names them.
    pub searched: Vec<PathBuf>,
    /// Files count as seen if the output holds a patch for them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub prints_patch: bool,
    pub writes: Vec<PendingWrite>,
    pub moves: Vec<PendingMove>,
    pub checks: Vec<PendingCheck>,
    /// Where it leaves the shell, if the host hides that.
    pub end_dir: Option<PathBuf>,
}

/// Lines of a file that the call should show to the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingRead {
    pub path: PathBuf,
    pub lines: Lines,
    /// It is a search, or a condition decides whether it runs, so nothing may be shown.
    pub maybe: bool,
    /// The file's hash beforehand, taken only where no post hook is wired.
    pub hash: Option<LayoutHash>,
}

/// A write or a deletion.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PendingWrite {
    pub path: PathBuf,
    /// Its place among the call's effects.
    pub position: usize,
    /// Nothing is left of what the file held before.
    pub whole: bool,
    /// An edit tool changes a file that is as the agent last saw it, so the agent knows the result.
    pub was_current: bool,
    /// The content comes from another file, by a copy or a move.
    pub copied: bool,
    /// Someone else had changed the file since the agent saw it.
    pub was_stale: bool,
    /// How an edit tool should change the file. It is worked out only where no post hook is wired.
    pub foreseen: Option<ContentChange>,
    /// The file is new, and the same call goes on to delete it.
    #[serde(default)]
    pub is_scratch: bool,
}

/// A file's hash before a call, and as the call should leave it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContentChange {
    pub before: LayoutHash,
    pub after: LayoutHash,
}

/// A file or folder that gets a new name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingMove {
    pub from: PathBuf,
    pub to: PathBuf,
}

/// A run of a check that the policy requires.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingCheck {
    /// The check as the policy writes it.
    pub pattern: String,
    /// The run's place among the call's effects.
    pub position: usize,
    /// The call can succeed only if the check does, unlike `pytest || true`.
    pub proven: bool,
    /// It does less than the policy asks for, unlike a run of the whole suite.
    #[serde(default)]
    pub is_partial: bool,
    /// It does more after its tests, so their summary does not show that it has passed.
    #[serde(default)]
    pub outlasts_tests: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arrays_of_format_1_are_still_read() {
        let hash = serde_json::to_string(&LayoutHash::default()).unwrap();
        let change = serde_json::from_str::<ContentChange>(&format!("[{hash},{hash}]"));
        assert!(change.is_ok());
        let json = r#"{"moves":[["a","b"]],"checks":[["pytest",3,true]]}"#;
        let pending: PendingEffects = serde_json::from_str(json).unwrap();
        assert_eq!(
            pending.moves,
            [PendingMove {
                from: "a".into(),
                to: "b".into()
            }]
        );
        assert_eq!(
            pending.checks,
            [PendingCheck {
                pattern: "pytest".into(),
                position: 3,
                proven: true,
                is_partial: false,
                outlasts_tests: false
            }]
        );
    }
}
