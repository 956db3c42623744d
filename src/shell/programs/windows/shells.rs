//! `pwsh`, `powershell`, `cmd` and `wsl`: where each finds the script that it runs.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::command_line::join_arguments;
use super::switches::switches_in;
use crate::model::{EffectKind, Hazard, Nature};
use crate::shell::programs::invocation::{Invocation, as_source};
use crate::shell::scope::Dir;
use crate::shell::value::Value;
use crate::util::{Platform, text};

/// What an option of PowerShell's own command line takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Command,
    EncodedCommand,
    File,
    Directory,
    OtherValue,
}

/// An option's name, and how little of its start is enough. Those that are not here take nothing.
const OPTIONS: &[(&str, &str, Takes)] = &[
    ("command", "c", Takes::Command),
    ("commandwithargs", "commandw", Takes::Command),
    ("cwa", "cwa", Takes::Command),
    ("encodedcommand", "e", Takes::EncodedCommand),
    ("ec", "ec", Takes::EncodedCommand),
    ("file", "f", Takes::File),
    ("workingdirectory", "wo", Takes::Directory),
    ("wd", "wd", Takes::Directory),
    ("executionpolicy", "ex", Takes::OtherValue),
    ("ep", "ep", Takes::OtherValue),
    ("windowstyle", "w", Takes::OtherValue),
    ("outputformat", "o", Takes::OtherValue),
    ("inputformat", "inp", Takes::OtherValue),
    ("configurationname", "config", Takes::OtherValue),
    ("settingsfile", "settings", Takes::OtherValue),
    ("version", "v", Takes::OtherValue),
];

pub fn powershell(call: &mut Invocation) {
    let mut words = call.words;
    let mut dir = None;
    // Without an option, `pwsh` takes a file and Windows PowerShell a command.
    let mut takes = if call.name.eq_ignore_ascii_case("powershell") {
        Takes::Command
    } else {
        Takes::File
    };
    while let Some((name, rest)) = split_option(words) {
        words = rest;
        let option = OPTIONS
            .iter()
            .find(|(full, least, _)| full.starts_with(&name) && name.starts_with(least));
        match option.map(|(_, _, takes)| *takes) {
            None => {}
            Some(kind @ (Takes::Directory | Takes::OtherValue)) => {
                dir = dir.or(words.first().filter(|_| kind == Takes::Directory));
                words = words.get(1..).unwrap_or_default();
            }
            Some(script) => {
                takes = script;
                break;
            }
        }
    }
    let script = match (takes, words) {
        (_, []) => script_on_stdin(call),
        (_, [dash]) if dash.text == "-" => script_on_stdin(call),
        (Takes::Command, _) => Some(without_braces(Value::join(words, " "))),
        (Takes::EncodedCommand, [encoded, ..]) => decoded(encoded),
        _ => {
            // To a policy, `pwsh deploy.ps1` is also `deploy.ps1`.
            call.alias(&[&[call.interpreter.windows_path(&words[0])], &words[1..]].concat());
            None
        }
    };
    if let Some(script) = script {
        run_script(call, &script, dir);
    }
}

fn split_option(words: &[Value]) -> Option<(String, &[Value])> {
    let (first, rest) = words.split_first()?;
    let name = first
        .text
        .strip_prefix(['-', '/'])?
        .trim_start_matches('-')
        .to_lowercase();
    (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic())).then_some((name, rest))
}

fn script_on_stdin(call: &mut Invocation) -> Option<Value> {
    let script = call.take_stdin();
    if script.downloaded {
        call.runs_download();
    }
    (!script.text.is_empty()).then(|| Value {
        unknown: script.unknown,
        ..Value::known(script.text)
    })
}

/// From PowerShell, the command may be given as a script block.
fn without_braces(mut script: Value) -> Value {
    if script.text.starts_with('{') && script.text.ends_with('}') {
        script.text.insert_str(0, "& ");
    }
    script
}

/// The script of `-EncodedCommand`, which is UTF-16 in base64.
fn decoded(encoded: &Value) -> Option<Value> {
    const BYTE_ORDER_MARK: [u8; 2] = [0xff, 0xfe];

    let bytes = STANDARD.decode(encoded.literal()?.trim()).ok()?;
    Some(Value::known(text::decode(
        &[&BYTE_ORDER_MARK, &bytes[..]].concat(),
    )))
}

fn run_script(call: &mut Invocation, script: &Value, dir: Option<&Value>) {
    call.mark_as_wrapper();
    call.executes(script);
    // What we do not know of it may be any code.
    if script.holds.is_some() {
        call.may_change_more();
    }
    call.starts(|interpreter, stdin| {
        if let Some(dir) = dir {
            let path = interpreter.path(&interpreter.windows_path(dir));
            interpreter.scope.settings.dir = path.map_or_else(Dir::unknown, Dir::Known);
        }
        interpreter.powershell(&as_source(script), stdin)
    });
}

/// All that follows `/c` or `/k` is the command line.
pub fn cmd(call: &mut Invocation) {
    let is_command_switch = |word| {
        switches_in(word).is_some_and(|names| names.iter().any(|name| name == "c" || name == "k"))
    };
    let line = match call.words.iter().position(is_command_switch) {
        Some(position) => without_outer_quotes(&call.words[position + 1..]),
        None => match script_on_stdin(call) {
            Some(lines) => lines,
            None => return,
        },
    };
    call.mark_as_wrapper();
    call.executes(&line);
    call.starts(|interpreter, stdin| interpreter.cmd(&line, stdin));
}

/// If the line starts with a quote, cmd takes off that one and the last one, wherever it is. A program's
/// path keeps its quotes.
fn without_outer_quotes(words: &[Value]) -> Value {
    let mut line = join_arguments(words);
    let is_path_of_program = words.first().is_some_and(|first| {
        let text = first.text.to_lowercase();
        text.get(1..3)
            .is_some_and(|root| root == ":\\" || root == ":/")
            && !text.contains(['"', '&'])
    });
    if line.text.starts_with('"') && !is_path_of_program {
        line.text.remove(0);
        if let Some(last) = line.text.rfind('"') {
            line.text.remove(last);
        }
    }
    line
}

/// It runs a command in Linux, in the same folder.
pub fn wsl(call: &mut Invocation) {
    const VALUED: &[&str] = &[
        "-d",
        "-u",
        "--distribution",
        "--user",
        "--cd",
        "--shell-type",
    ];
    const HARMLESS: &[&str] = &[
        "-d",
        "-u",
        "-e",
        "--distribution",
        "--user",
        "--cd",
        "--shell-type",
        "--exec",
    ];

    let args = call.leading(VALUED);
    if args.has(&["--unregister"]) {
        let hazard = Hazard::Irreversible("delete a WSL distribution with all of its files");
        call.interpreter.emit(EffectKind::Hazard(hazard));
    } else if args.has(&["-l", "--list", "--status"]) {
        call.run().nature = Nature::Status;
    } else if args.has_only(HARMLESS) && !args.operands.is_empty() {
        let mut words = args.operands.clone();
        if call.interpreter.disk.real.platform() == Platform::Windows {
            // `/mnt/c/app` is what Git Bash calls `/c/app`.
            for word in &mut words {
                word.text = word.text.replace("/mnt/", "/");
                word.pattern = word.pattern.as_ref().map(|_| word.text.clone());
            }
        }
        let mark = call.interpreter.scope.mark();
        if args.has(&["--cd"]) {
            call.interpreter.scope.settings.dir = Dir::unknown();
        }
        call.wraps(&words);
        call.interpreter.scope.restore(mark);
    }
}
