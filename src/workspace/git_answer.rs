//! What git's output and exit status mean.
//!
//! Git fails both when it is broken and when the answer is simply no. The first must be reported, since
//! unsaved work may then go unseen, and the second must not. Only git's wording tells them apart.

use std::process::Output;

use crate::util::secrets;

const MAX_COMPLAINT_CHARS: usize = 160;

/// What a healthy git says about a revision or a path that does not exist.
const WAYS_TO_SAY_NO: &[&str] = &[
    "ambiguous argument",
    "bad file",
    "bad revision",
    "beyond a symbolic link",
    "cannot resolve 'simple' push",
    "does not exist",
    "does not have any commits",
    "does not point to a branch",
    "exists on disk, but not in",
    "has no local tracking branch",
    "invalid diff option",
    "invalid object name",
    "invalid revision range",
    "is not a symbolic ref",
    "log for ",
    "no such branch",
    "no upstream",
    "not a valid object name",
    "not stored as a remote-tracking branch",
    "outside repository",
    "pathspec",
    "push has no destination",
    "push refspecs for",
    "unknown change class",
];

/// What git printed, or why it printed nothing.
pub type Answer = Result<Vec<u8>, Failure>;

/// Why git gave no output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// Git works, and the answer is no: there is no such revision, for example.
    No,
    /// Git could not answer. The text continues a sentence that starts with "git".
    Broken(String),
}

/// The answer that a finished git gave.
pub fn from_output(output: Output) -> Answer {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let Some(complaint) = first_complaint(&stderr) else {
        // With `--quiet`, a no is an exit code of 1 and nothing else.
        if output.status.code() == Some(1) {
            return Err(Failure::No);
        }
        return Err(Failure::Broken(format!("failed ({})", output.status)));
    };
    if means_no(complaint) {
        return Err(Failure::No);
    }
    let complaint = secrets::excerpt(complaint, MAX_COMPLAINT_CHARS);
    Err(Failure::Broken(format!("failed ({complaint})")))
}

fn first_complaint(stderr: &str) -> Option<&str> {
    let line = stderr
        .lines()
        .filter(|line| !line.starts_with("warning: ") && !line.starts_with("hint: "))
        .find(|line| !line.trim().is_empty())?;
    Some(
        line.trim_start_matches("fatal: ")
            .trim_start_matches("error: "),
    )
}

fn means_no(complaint: &str) -> bool {
    let complaint = complaint.to_lowercase();
    // The message about ownership quotes the repository's path, which may hold any word.
    if complaint.contains("dubious ownership") {
        return false;
    }
    WAYS_TO_SAY_NO.iter().any(|no| complaint.contains(no))
}
