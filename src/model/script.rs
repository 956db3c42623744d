//! What a call does through the project's own scripts: `package.json`, Makefiles and the like.
//!
//! A call's [`Effects`] stop at `npm run reset`, which is opaque. A [`ScriptReading`] comes from a second
//! reading of the call that goes on into the script. Only the rules that ask for it see that one.

use std::path::PathBuf;

use super::effect::Effects;
use super::run::Run;

/// A call, read together with the scripts that it starts.
#[derive(Debug, Default)]
pub struct ScriptReading {
    /// The command line's own effects, with the certain effects of each script after the run that starts it.
    pub effects: Effects,
    /// The runs of the command line that start a script which could be read.
    pub scripts: Vec<StartedScript>,
    /// The files in which the scripts were found.
    pub files: Vec<PathBuf>,
}

/// A run of the command line, and what its script runs.
#[derive(Debug)]
pub struct StartedScript {
    pub starter: Run,
    /// The runs that have succeeded if the script has.
    pub proven: Vec<Run>,
    /// The other runs that are certain. The script hides their status, as in `pytest || true`.
    pub unproven: Vec<Run>,
}

impl ScriptReading {
    /// The script that `run` starts. That is a run of the call's first reading, so it is found by its value.
    pub fn started_by(&self, run: &Run) -> Option<&StartedScript> {
        self.scripts.iter().find(|script| script.starter == *run)
    }
}
