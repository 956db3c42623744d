//! `rtk`, which runs a command and shortens its output.
//!
//! Most of its subcommands are the names of the programs that they run, and one that it does not
//! know is run as it is.

use crate::model::{Lines, Nature, View};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// These are about rtk itself, or do their work without the program of the same name.
#[rustfmt::skip]
const OWN_SUBCOMMANDS: &[&str] = &[
    "", "cc-economics", "config", "deps", "discover", "env", "format", "gain", "help", "hook", "init",
    "learn", "lint", "pipe", "rewrite", "session", "smart", "telemetry", "trust", "untrust", "verify",
];

pub fn rtk(call: &mut Invocation) {
    let args = call.leading(&[]);
    let rest = args.operands_from(1);
    match args.operand(0) {
        "proxy" | "run" | "err" | "test" | "summary" => run_command(call, args.operand(0), rest),
        "read" | "json" | "log" => show_files(call, args.operand(0), rest),
        // Unlike grep, it searches folders without being told to.
        "grep" if !Args::parse(rest, &[]).has(&["-r", "-R", "--recursive"]) => {
            call.wraps(&[&[Value::known("rg")], rest].concat());
        }
        own if OWN_SUBCOMMANDS.contains(&own) => {}
        _ => call.wraps(&args.operands),
    }
}

/// Only `proxy` keeps several words apart. The others join them for a shell.
fn run_command(call: &mut Invocation, subcommand: &str, words: &[Value]) {
    let args = Args::leading(words, &["-c", "--command"]);
    if let Some(script) = args.value(&["-c", "--command"]) {
        call.wraps_script(script);
    } else if subcommand == "proxy" && args.operands.len() > 1 {
        call.wraps(&args.operands);
    } else if !args.operands.is_empty() {
        call.wraps_script(&Value::join(&args.operands, " "));
    }
}

fn show_files(call: &mut Invocation, subcommand: &str, words: &[Value]) {
    const VALUED: &[&str] = &[
        "-l",
        "-m",
        "-d",
        "--level",
        "--max-lines",
        "--tail-lines",
        "--depth",
    ];

    let args = Args::parse(words, VALUED);
    let is_whole = subcommand == "read" && args.has_only(&["-n", "--line-numbers"]);
    let lines = if is_whole { Lines::All } else { Lines::Some };
    call.run().nature = Nature::Transparent;
    call.ran.out = call.take_stdin();
    for file in &args.operands {
        let content = call.interpreter.read(file, lines, View::Shown, None);
        call.ran.out.append(content);
    }
}
