//! `toolrail resume`.

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use super::setup::Setup;
use crate::state::{Entry, Memory, Pause};
use crate::util::Time;

pub fn run() -> Result<ExitCode> {
    let setup = Setup::here()?;
    let pause = setup
        .existing_state()?
        .and_then(|state| Memory::of_project(&state).get::<Pause>(""));
    if pause.is_some_and(|pause| pause.until > Time::now()) {
        setup.override_with("resume", "", |memory, now| {
            memory.write(&Entry::remove::<Pause>(""), now)
        })?;
        output::line("Resumed.")?;
    } else {
        output::line("toolrail is not paused in this project.")?;
    }
    Ok(ExitCode::SUCCESS)
}
