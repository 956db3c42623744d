//! Programs that take their commands in a form of their own: several at once, on their input, or
//! inside another language.

use super::launcher::{Command, Launch, Place};
use crate::shell::programs::invocation::{Invocation, script_of};
use crate::shell::value::{Stream, Value};

/// Each operand is a command to time, and some options give more to run around those.
pub fn hyperfine(call: &mut Invocation) {
    const SCRIPT_OPTIONS: &[&str] = &[
        "-s",
        "-p",
        "-c",
        "-C",
        "--setup",
        "--prepare",
        "--cleanup",
        "--conclude",
    ];
    #[rustfmt::skip]
    const VALUED: &[&str] = &[
        "-w", "-m", "-M", "-r", "-n", "-S", "-u", "--warmup", "--min-runs", "--max-runs", "--runs",
        "--command-name", "--shell", "--time-unit", "--style", "--input", "--output", "--export-json",
        "--export-csv", "--export-markdown",
    ];
    let args = call.args(&[SCRIPT_OPTIONS, VALUED].concat());
    read_scripts(call, args.values(SCRIPT_OPTIONS).chain(&args.operands));
}

pub fn concurrently(call: &mut Invocation) {
    #[rustfmt::skip]
    const VALUED: &[&str] = &[
        "-n", "-c", "-p", "-s", "-m", "-l", "-t", "--names", "--prefix", "--prefix-colors", "--success",
        "--max-processes", "--restart-tries", "--restart-after",
    ];
    let args = call.args(VALUED);
    read_scripts(call, args.operands.iter());
}

/// The program stays opaque, and its success proves nothing about any one of the scripts.
fn read_scripts<'v>(call: &mut Invocation, scripts: impl Iterator<Item = &'v Value>) {
    for script in scripts {
        call.interpreter.subshell(|interpreter| {
            interpreter.deeper(|interpreter| script_of(interpreter, script, Stream::default()))
        });
    }
}

/// `nix run nixpkgs#PACKAGE -- ARGUMENT…` runs the package's program, which mostly has its name.
pub fn nix_run(call: &mut Invocation) {
    let args = call.args(&[]);
    if args.operand(0) == "run"
        && let Some(package) = args.operand(1).strip_prefix("nixpkgs#")
    {
        call.wraps(&[&[Value::known(package)], args.operands_from(2)].concat());
    }
}

/// `at` and `batch` run their input later.
pub fn at(call: &mut Invocation) {
    let script = call.take_stdin().text;
    if !script.is_empty() {
        start_script(call, script, Place::Background);
    }
}

/// AppleScript runs a command with `do shell script "…"`.
pub fn osascript(call: &mut Invocation) {
    let args = call.args(&["-e", "-l"]);
    let scripts: Vec<Value> = args
        .values(&["-e"])
        .filter_map(|line| line.text.split_once("do shell script "))
        .filter_map(|(_, rest)| leading_string(rest))
        .map(Value::known)
        .collect();
    read_scripts(call, scripts.iter());
}

/// The string in double quotes with which `text` starts. AppleScript escapes as JSON does.
fn leading_string(text: &str) -> Option<String> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter();
    strings.next()?.ok()
}

/// `aws ssm send-command --parameters commands=…` runs commands on instances.
pub fn systems_manager(call: &mut Invocation) {
    if call.name != "aws" {
        return;
    }
    let args = call.args(&["--parameters"]);
    if args.has_operand(&["send-command"])
        && let Some(parameters) = args.value(&["--parameters"])
        && let Some(commands) = commands_in_parameters(&parameters.text)
    {
        start_script(call, commands.join("\n"), Place::Elsewhere);
    }
}

/// Reads `{"commands": ["a", "b"]}`, `commands=["a", "b"]` and `commands=a`.
fn commands_in_parameters(parameters: &str) -> Option<Vec<String>> {
    let Some(list) = parameters.strip_prefix("commands=") else {
        let mut json: serde_json::Value = serde_json::from_str(parameters).ok()?;
        return serde_json::from_value(json.get_mut("commands")?.take()).ok();
    };
    let bare = || vec![list.trim_matches(['[', ']', '"', '\'']).to_owned()];
    Some(serde_json::from_str(list).unwrap_or_else(|_| bare()))
}

fn start_script(call: &mut Invocation, script: String, place: Place) {
    let command = Command::Script(Value::known(script));
    Launch { command, dir: None }.start(call, place);
}
