//! `toolrail resume`: ends a pause before its time is up.

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use super::setup::Setup;
use crate::state::{Entry, Memory, Pause};
use crate::util::Time;

pub fn run() -> Result<ExitCode> {
    let setup = Setup::here()?;
    if !is_paused(&setup)? {
        output::line("toolrail is not paused in this project.")?;
        return Ok(ExitCode::SUCCESS);
    }
    setup.override_with("resume", "", |memory, now| {
        memory.write(&Entry::remove::<Pause>(""), now);
    })?;
    output::line("Resumed.")?;
    Ok(ExitCode::SUCCESS)
}

fn is_paused(setup: &Setup) -> Result<bool> {
    let Some(state) = setup.existing_state()? else {
        return Ok(false);
    };
    let pause = Memory::of_project(&state).get::<Pause>("");
    Ok(pause.is_some_and(|pause| pause.until > Time::now()))
}
