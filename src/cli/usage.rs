//! What is said when the command line cannot be understood.
//!
//! A host may show only one line of a hook's error, so clap's several lines are made into one.

use std::process::ExitCode;

use clap::error::ErrorKind;

use super::hook;
use crate::model::Hook;

/// Prints the error, or the help that was asked for, and returns the exit code.
///
/// `hook` is the hook that the first word names, if it names one.
pub fn report(error: &clap::Error, hook: Option<Hook>) -> ExitCode {
    if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.print().ok();
        return ExitCode::FAILURE;
    }
    // Clap delivers `--help` and `--version` as errors that are meant for standard output.
    if !error.use_stderr() {
        error.print().ok();
        return ExitCode::SUCCESS;
    }
    let cause = format!("{} (see `toolrail --help`)", in_one_line(error));
    hook::fail(hook, &cause).into()
}

fn in_one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines: Vec<&str> = text
        .lines()
        .map(str::trim)
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"))
        // The tip to pass a mistyped option after `--` never helps here.
        .filter(|line| !line.is_empty() && !line.contains("use '-- "))
        .collect();
    let line = lines.join(" ").replace(" tip: ", "; ");
    line.trim_start_matches("error: ").to_owned()
}
