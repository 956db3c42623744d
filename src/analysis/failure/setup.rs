//! Failures of the set-up: a command or a module that is not there, or a configuration file that
//! does not parse. Running the same command again cannot help with these.

use super::kind::{Failure, Kind};
use super::output::{Words, is_test_report, outer_lines};
use crate::analysis::context::Context;
use crate::model::{Nature, Outcome, Status};

/// The exit code of a shell that cannot find a command.
pub const COMMAND_NOT_FOUND: i32 = 127;

/// A line with one of these says that a command or a module is missing. JavaScript's "Cannot find
/// module" is left out, since that module is often one that a watcher is just building.
const MISSING: &[&str] = &[
    "command not found",
    "is not recognized as",
    "No module named",
    "cannot load such file",
    "no required module provides",
    "Failed to spawn",
    "] Error 127",
];

/// A line with one of these phrases says that something does not parse.
#[rustfmt::skip]
const PARSE_ERRORS: &[&str] = &[
    "parse error", "failed to parse", "error parsing", "could not parse", "unable to parse",
    "cannot parse", "ejsonparse", "tomldecodeerror", "invalid toml", "invalid yaml",
    "yamlexception", "scannererror", "bad config", "cannot read config", "invalid config",
    "invalid configuration", "invalid json", "jsonparseerror", "parsererror", "parsingerror",
    "yaml line", "toml invalid", "toml expected", "ini unexpected", "invalid statement",
    "mapping values are not allowed",
];

/// A parse error is about configuration if any line has one of these, in lower case.
#[rustfmt::skip]
const CONFIGURATION_MARKS: &[&str] = &[
    "toml", "yaml", ".yml", "package.json", "ejsonparse", ".ini", ".cfg", "config", "manifest",
];

/// How compilers start a line that points at a place in their own configuration.
const CONFIGURATION_PLACES: &[&str] = &["--> Cargo.toml:", "tsconfig.json("];

/// What was wrong with the set-up of a finished command, if that is why it failed.
pub fn of_setup(cx: &Context) -> Option<Failure> {
    let (_, outcome) = cx.after()?;
    if !cx.through_shell() || outcome.status != Status::Failed || shows_others_errors(cx, outcome) {
        return None;
    }
    let lines = outer_lines(&outcome.text);
    let cause = lines.iter().find(|line| is_cause(line, &lines, outcome))?;
    // A test that ran was set up well enough.
    if is_test_report(&lines) {
        return None;
    }
    Some(Failure::new(Kind::WrongInput, cause))
}

/// Whether the call only looks at a file or a status, which may quote another program's errors.
fn shows_others_errors(cx: &Context, outcome: &Outcome) -> bool {
    let effects = cx.effects();
    if !effects.only_reads() || outcome.exit_code == Some(COMMAND_NOT_FOUND) {
        return false;
    }
    effects.reads().next().is_some() || effects.runs().any(|run| run.nature == Nature::Status)
}

fn is_cause(line: &str, all_lines: &[&str], outcome: &Outcome) -> bool {
    if says_missing(line) || CONFIGURATION_PLACES.iter().any(|at| line.starts_with(at)) {
        return true;
    }
    if outcome.exit_code == Some(COMMAND_NOT_FOUND)
        && (line.ends_with(": not found") || line.contains("No such file"))
    {
        return true;
    }
    Words::of(line).has_any(PARSE_ERRORS) && all_lines.iter().any(|line| names_configuration(line))
}

fn says_missing(line: &str) -> bool {
    MISSING.iter().any(|sign| line.contains(sign))
}

fn names_configuration(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    CONFIGURATION_MARKS.iter().any(|mark| line.contains(mark))
}
