//! The circumstances of the statement that is being read.

/// What the enclosing constructs mean for a statement. It is set with `Interpreter::within`.
///
/// Here and elsewhere, a run is named by its index in the list of effects.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    /// A condition that we cannot evaluate decides whether it runs.
    pub conditional: bool,
    /// The last run that must have succeeded for it to run, as through `&&`.
    pub after: Option<usize>,
    /// The run whose effects are being noted.
    pub by: Option<usize>,
    /// The run of the command line whose script it is in, if it is in one of the project's scripts.
    pub script: Option<usize>,
    /// It runs on another machine or in a container, so its paths are not local.
    pub remote: bool,
    /// It goes on running when the call returns.
    pub detached: bool,
    /// Something, such as `timeout`, ends it in time.
    pub bounded: bool,
    /// It is in a pipeline or in the background.
    pub forked: bool,
    /// Its output may go to another command.
    pub captured: bool,
    /// It is in a loop that is read only once, so a test may go another way in later laps.
    pub looping: bool,
    /// How many subshells, substitutions, compound commands and wrappers are around it.
    pub depth: usize,
}
