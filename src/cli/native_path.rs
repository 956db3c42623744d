//! `toolrail native-path`: print the executable that hooks should run.
//!
//! The Claude Code plugin asks this, since the `toolrail` that it finds may be a slow launcher. Like
//! `install`, it makes or refreshes a copy if this executable may not last.

use std::process::ExitCode;

use anyhow::Result;

use super::lasting::Program;
use super::output;

pub fn run() -> Result<ExitCode> {
    let program = Program::find()?;
    program.put_in_place()?;
    output::line(program.path.display())?;
    Ok(ExitCode::SUCCESS)
}
