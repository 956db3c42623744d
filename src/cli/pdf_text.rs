//! `toolrail pdf-text`: the built-in PDF converter, which is hidden from the help.
//!
//! A hook runs it as a child process, so that a crash or a hang on a damaged file ends only the child.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::workspace::pdf;

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let text = pdf::text_in_this_process(&args.file)?;
    std::io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
