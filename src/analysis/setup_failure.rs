//! A command or a module that is not there, or a configuration file that does not parse.

use super::context::Context;
use super::failure::{Failure, Kind, edges, has_phrase, is_test_report, words};
use crate::model::{Nature, Status};

const MISSING: [&str; 8] = [
    "command not found",
    "No module named",
    "Cannot find module",
    "Cannot find package",
    "cannot load such file",
    "no required module provides",
    "Failed to spawn",
    "] Error 127",
];
const UNPARSED: &str = "parse error|failed to parse|error parsing|could not parse|unable to parse|cannot parse|\
    ejsonparse|tomldecodeerror|invalid toml|invalid yaml|yamlexception|scannererror|bad config|cannot read config|\
    invalid config|invalid configuration|invalid json|jsonparseerror|parsererror|parsingerror|\
    yaml line|toml invalid|toml expected|ini unexpected|invalid statement|mapping values are not allowed";
const CONFIGURATION: [&str; 9] = [
    "toml",
    "yaml",
    ".yml",
    "package.json",
    "ejsonparse",
    ".ini",
    ".cfg",
    "config",
    "manifest",
];
/// Compilers that point at a place in their own configuration.
const PLACES: [&str; 2] = ["--> Cargo.toml:", "tsconfig.json("];

pub fn of(cx: &Context) -> Option<Failure> {
    let (_, outcome) = cx.after().filter(|_| cx.through_shell())?;
    // A viewer shows other programs' errors, and a test that ran was set up well enough.
    let is_viewer = cx.effects().only_reads()
        && outcome.exit_code != Some(127)
        && (cx.effects().reads().next().is_some()
            || cx.effects().runs().any(|run| run.nature == Nature::Status));
    let lines: Vec<&str> = match outcome.status {
        _ if is_viewer => return None,
        Status::Failed => edges(&outcome.text).collect(),
        Status::Succeeded if is_status_piped_away(cx) => edges(&outcome.text).collect(),
        _ => return None,
    };
    let names_configuration = || {
        lines.iter().any(|line| {
            CONFIGURATION
                .iter()
                .any(|mark| line.to_ascii_lowercase().contains(mark))
        })
    };
    let is_missing = |line: &&&str| MISSING.iter().any(|sign| line.contains(sign));
    let is_cause = |line: &&&str| {
        is_missing(line)
            || outcome.exit_code == Some(127)
                && (line.ends_with(": not found") || line.contains("No such file"))
            || PLACES.iter().any(|place| line.starts_with(place))
            || has_phrase(&words(line), UNPARSED) && names_configuration()
    };
    let cause = if outcome.status == Status::Failed {
        lines.iter().find(is_cause)
    } else {
        lines.last().filter(is_missing)
    };
    cause
        .filter(|_| !lines.iter().any(|line| is_test_report(line)))
        .map(|line| Failure::new(Kind::WrongInput, line))
}

/// `python app.py 2>&1 | tail`
fn is_status_piped_away(cx: &Context) -> bool {
    let ends_in_pager = cx
        .effects()
        .runs()
        .last()
        .is_some_and(|run| matches!(&*run.program, "head" | "tail"));
    ends_in_pager && !cx.effects().only_reads() && cx.effects().reads().next().is_none()
}
