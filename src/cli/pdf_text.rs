//! The built-in PDF converter, which a hook runs as a child process.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::workspace::pdf;

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    std::io::stdout().write_all(pdf::text_in_this_process(&args.file)?.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
