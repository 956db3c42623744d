//! Shells and script interpreters: where their program comes from.

use super::{Invocation, Program, read_inline_code, script_of};
use crate::model::{FileKind, Lines, Nature, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::value::{Stream, Value};
use crate::util::text::among;

pub const PROGRAMS: &[Program] = &[
    Program::opaque(&["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"]).code(shell),
    Program::opaque(&["python", "pypy", "py"]).code(python),
    Program::opaque(&["node", "nodejs", "deno", "tsx", "ts-node"]).code(node),
    Program::opaque(&["perl", "ruby"]).code(perl),
    Program::opaque(&["php", "pwsh", "powershell", "lua"]).code(other),
];

fn shell(call: &mut Invocation) {
    let args = call.leading(&["-o", "-O", "--rcfile", "--init-file"]);
    if args.has(&["-n"]) {
        return call.run().nature = Nature::Transparent;
    }
    let mark = call.interpreter.scope.mark();
    let settings = &mut call.interpreter.scope.settings;
    settings.exit_on_error = args.has(&["-e"]);
    settings.no_unset = args.has(&["-u"]);
    settings.pipe_fail = args.values(&["-o"]).any(|option| option.text == "pipefail");
    match args.operands.first() {
        Some(script) if args.has(&["-c"]) => {
            call.interpreter
                .scope
                .set("@", args.operands_from(2).to_vec());
            if let Some(zeroth) = args.operands.get(1) {
                call.interpreter.scope.set("0", vec![zeroth.clone()]);
            }
            call.wraps_script(script);
        }
        Some(file) if !args.has(&["-s"]) && !is_stdin(file) => {
            let script = script_file(call, &args.operands);
            if !script.unknown {
                call.wraps_script(&Value::known(script.text));
            }
        }
        _ => shell_on_stdin(call),
    }
    call.interpreter.scope.restore(mark);
}

pub fn shell_on_stdin(call: &mut Invocation) {
    let script = program_on_stdin(call);
    if !script.text.is_empty() {
        call.is_wrapper();
        call.starts(|interpreter, stdin| script_of(interpreter, &Value::known(script.text), stdin));
    }
}

fn is_stdin(file: &Value) -> bool {
    among(&file.text, "- /dev/stdin")
}

fn program_on_stdin(call: &mut Invocation) -> Stream {
    let program = call.take_stdin();
    if program.downloaded {
        call.runs_download();
    }
    program
}

/// A script in a file is not looked into; one in `<(…)` is.
fn script_file(call: &mut Invocation, words: &[Value]) -> Stream {
    call.alias(words);
    let script = words[0]
        .pipe
        .as_deref()
        .cloned()
        .unwrap_or_else(Stream::unknown);
    if script.downloaded {
        call.runs_download();
    }
    script
}

/// Reads the code given by one of `options`, on standard input, or in a file.
fn code(call: &mut Invocation, args: &Args, options: &[&str]) {
    let source = match (args.value(options), args.operands.first()) {
        (Some(source), _) => {
            if source.holds.as_ref().is_some_and(|held| held.downloaded) {
                call.runs_download();
            }
            if call.name.starts_with("node") && args.has(&["-p", "--print"]) {
                format!("print({})", source.text)
            } else {
                source.text.clone()
            }
        }
        (None, Some(file)) if !is_stdin(file) => script_file(call, &args.operands).text,
        _ => program_on_stdin(call).text,
    };
    let printed = read_inline_code(call.interpreter, &source);
    call.ran.out.append(printed);
}

fn python(call: &mut Invocation) {
    // Options after `-m` or `-c` belong to the module or the code.
    let own = call
        .words
        .iter()
        .position(|word| among(&word.text, "-m -c"))
        .map_or(call.words.len(), |at| at + 2);
    let args = Args::leading(
        call.words.get(..own).unwrap_or(call.words),
        &["-c", "-m", "-W", "-X"],
    );
    let Some(module) = args.value(&["-m"]) else {
        let args = if args.has(&["-c"]) {
            args
        } else {
            call.leading(&["-W", "-X"])
        };
        return code(call, &args, &["-c"]);
    };
    let rest = call.words.get(own..).unwrap_or_default();
    call.alias(&[std::slice::from_ref(module), rest].concat());
    match (module.text.as_str(), rest) {
        ("json.tool", [] | [_]) => {
            call.run().nature = Nature::Transparent;
            let stdin = call.take_stdin();
            call.ran.out = rest.first().map_or(stdin, |file| {
                call.interpreter.read(file, Lines::All, View::Shown, None)
            });
        }
        ("venv", [.., dir]) => {
            if let Some(path) = call
                .interpreter
                .path(dir)
                .filter(|path| call.interpreter.disk.kind(path).is_none())
            {
                call.interpreter.plan_new(&path, FileKind::Directory);
            }
        }
        _ => {}
    }
}

fn node(call: &mut Invocation) {
    let mut args = call.leading(&[
        "-e",
        "-p",
        "-r",
        "--eval",
        "--print",
        "--require",
        "--import",
    ]);
    if call.name == "deno" && args.operand(0) == "run" {
        args = Args::leading(args.operands_from(1), &[]);
    }
    code(call, &args, &["-e", "-p", "--eval", "--print"]);
}

fn perl(call: &mut Invocation) {
    let is_in_place = |word: &Value| {
        let letters = word.text.strip_prefix('-').unwrap_or_default();
        letters
            .trim_start_matches(['p', 'n', 'l', 'a', 'w', '0', '7'])
            .starts_with('i')
    };
    let args = call.args(&["-e", "-E", "-I", "-M", "-r"]);
    if call.words.iter().any(is_in_place) {
        call.run().nature = Nature::Transparent;
        for file in args.operands_from(usize::from(!args.has(&["-e", "-E"]))) {
            call.interpreter.write(
                file,
                &WriteKind::Change {
                    anchors: Vec::new(),
                },
            );
        }
    } else if args.has(&["-e", "-E"]) && args.has(&["-p", "-n"]) {
        for file in &args.operands {
            call.ran
                .out
                .append(call.interpreter.read(file, Lines::Some, View::Shown, None));
        }
    } else {
        code(call, &args, &["-e", "-E"]);
    }
}

fn other(call: &mut Invocation) {
    let args = call.leading(&["-r", "-e", "-c", "-d", "-f", "-Command", "-File"]);
    if !args.has(&["-r", "-e", "-c", "-f", "-Command", "-File"]) {
        code(call, &args, &[]);
    }
}
