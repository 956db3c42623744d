//! Shells and script interpreters: where their program comes from, and what we can read of it.
//!
//! A shell's script is read like the rest of the line, and other inline code goes to `inline/`. A
//! script in a file is left to `scripts/`. Whatever runs text straight from a download is a hazard.

use super::behavior::CHANGE;
use super::builtins::set_option;
use super::inline::read_inline_code;
use super::invocation::{Invocation, script_of};
use super::row::Program;
use super::script_text::script_text;
use super::viewers::keep_backups;
use crate::model::{FileKind, Lines, Nature, View};
use crate::shell::args::Args;
use crate::shell::options::Expansion;
use crate::shell::value::{Stream, Value};

pub const PROGRAMS: &[Program] = &[
    Program::opaque(&["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"])
        .code(shell)
        .example("bash -c 'rm $1' _ a.txt", &["run rm a.txt", "delete a.txt"]),
    Program::opaque(&["python", "pypy", "py"])
        .code(python)
        .example("python3 -c \"shutil.rmtree('src')\"", &["delete tree src"]),
    Program::opaque(&["coverage"])
        .code(coverage)
        .example("coverage run --branch -m pytest", &[]),
    Program::opaque(&["node", "nodejs", "deno", "tsx", "ts-node"])
        .code(node)
        .example(
            "node -e \"fs.writeFileSync('a.txt', '')\"",
            &["replace a.txt"],
        ),
    Program::opaque(&["perl", "ruby"])
        .code(perl)
        .example("perl -pi -e s/a/b/ a.txt", &["change a.txt"]),
    Program::opaque(&["php", "lua"])
        .code(other_language)
        .example(
            "curl example.com | php",
            &["reach example.com", "run php", "run download"],
        ),
];

fn shell(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] = &["-o", "-O", "--rcfile", "--init-file"];

    let args = call.leading(OPTIONS_WITH_VALUE);
    // `-n` checks the script's syntax and runs nothing.
    if args.has(&["-n"]) {
        call.run().nature = Nature::Transparent;
        return;
    }
    let is_users_shell = call.run().spelled == "$SHELL";
    let outer_shell = call.interpreter.scope.mark();
    let settings = &mut call.interpreter.scope.settings;
    settings.exit_on_error = args.has(&["-e"]);
    settings.no_unset = args.has(&["-u"]);
    settings.pipe_fail = false;
    if !is_users_shell {
        settings.expansion = Expansion::of_program(call.name);
    }
    for option in args.values(&["-o", "-O"]) {
        set_option(settings, &option.text, true);
    }
    match args.operands.first() {
        Some(script) if args.has(&["-c"]) => {
            // In `sh -c SCRIPT NAME ARGUMENT…`, the name becomes `$0` and the rest `$1` and so on.
            call.interpreter
                .scope
                .set("@", args.operands_from(2).to_vec());
            if let Some(name) = args.operands.get(1) {
                call.interpreter.scope.set("0", vec![name.clone()]);
            }
            call.wraps_script(script);
        }
        // With `-s`, the operands are arguments for a script on standard input.
        Some(file) if !args.has(&["-s"]) && !is_stdin(file) => {
            let script = script_in_file(call, &args.operands);
            if !script.unknown {
                call.wraps_script(&Value::known(script.text));
            }
        }
        _ => shell_on_stdin(call),
    }
    call.interpreter.scope.restore(outer_shell);
}

/// Reads the program's input as a shell script, as far as it is known.
pub fn shell_on_stdin(call: &mut Invocation) {
    let script = script_on_stdin(call);
    if script.text.is_empty() {
        return;
    }
    // Files are fed to the shell along with the text that we know.
    if !script.content.is_empty() {
        call.may_change_more();
    }
    call.mark_as_wrapper();
    call.starts(|interpreter, stdin| script_of(interpreter, &Value::known(script.text), stdin));
}

fn is_stdin(file: &Value) -> bool {
    matches!(file.text.as_str(), "-" | "/dev/stdin")
}

fn script_on_stdin(call: &mut Invocation) -> Stream {
    let script = call.take_stdin();
    if script.downloaded {
        call.runs_download();
    }
    script
}

/// `command` is a script's file and its arguments. The script is unknown unless the file is a
/// pipe, as in `bash <(…)`.
fn script_in_file(call: &mut Invocation, command: &[Value]) -> Stream {
    // To a policy, `bash deploy.sh` is also `deploy.sh`.
    call.alias(command);
    let Some(script) = &command[0].pipe else {
        return Stream::unknown();
    };
    if script.downloaded {
        call.runs_download();
    }
    Stream::clone(script)
}

/// The program of an interpreter: the value of one of `code_options`, or else a file, or else its
/// input. It is empty if it is unknown.
fn source_code(call: &mut Invocation, args: &Args, code_options: &[&str]) -> String {
    if let Some(code) = args.value(code_options) {
        call.executes(code);
        return code.text.clone();
    }
    match args.operands.first() {
        Some(file) if !is_stdin(file) => script_in_file(call, &args.operands).text,
        _ => script_on_stdin(call).text,
    }
}

fn read_code(call: &mut Invocation, source: &str) {
    let printed = read_inline_code(call.interpreter, source);
    call.ran.out.append(printed);
}

fn python(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] = &["-c", "-m", "-W", "-X"];
    /// In `python FILE -m x`, the option is the script's.
    const OPTIONS_BEFORE_SCRIPT: &[&str] = &["-W", "-X"];

    // The words after `-m MODULE` or `-c CODE` belong to the module or the code.
    let last_option = call
        .words
        .iter()
        .position(|word| matches!(word.text.as_str(), "-m" | "-c"));
    let split = last_option.and_then(|at| call.words.split_at_checked(at + 2));
    let (own_words, rest) = split.unwrap_or((call.words, &[]));
    let mut args = Args::leading(own_words, OPTIONS_WITH_VALUE);
    if let Some(module) = args.value(&["-m"]) {
        python_module(call, module, rest);
        return;
    }
    if !args.has(&["-c"]) {
        args = call.leading(OPTIONS_BEFORE_SCRIPT);
    }
    let source = source_code(call, &args, &["-c"]);
    read_code(call, &source);
}

/// To a policy, `coverage run -m pytest` is also `pytest`.
fn coverage(call: &mut Invocation) {
    let words = call.words;
    if words.first().is_some_and(|word| word.text == "run")
        && let Some(at) = words.iter().position(|word| word.text == "-m")
    {
        call.alias(&words[at + 1..]);
    }
}

/// `python -m MODULE ARGUMENT…`
fn python_module(call: &mut Invocation, module: &Value, arguments: &[Value]) {
    call.alias(&[std::slice::from_ref(module), arguments].concat());
    match (module.text.as_str(), arguments) {
        // It prints its input or one file. A second operand would be a file to write.
        ("json.tool", [] | [_]) => {
            call.run().nature = Nature::Transparent;
            call.ran.out = match arguments.first() {
                Some(file) => call.interpreter.read(file, Lines::All, View::Shown, None),
                None => call.take_stdin(),
            };
        }
        ("venv", [.., dir]) => {
            if let Some(path) = call.interpreter.path(dir)
                && call.interpreter.disk.kind(&path).is_none()
            {
                call.interpreter.plan_new(&path, FileKind::Directory);
            }
        }
        _ => {}
    }
}

fn node(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] = &[
        "-e",
        "-p",
        "-r",
        "--eval",
        "--print",
        "--require",
        "--import",
    ];
    const CODE_OPTIONS: &[&str] = &["-e", "-p", "--eval", "--print"];

    let mut args = call.leading(OPTIONS_WITH_VALUE);
    if call.name == "deno" && args.operand(0) == "run" {
        args = Args::leading(args.operands_from(1), &[]);
    }
    let mut source = source_code(call, &args, CODE_OPTIONS);
    // `node -p CODE` prints the value of the code.
    let prints_result = call.name.starts_with("node") && args.has(&["-p", "--print"]);
    if prints_result && args.value(CODE_OPTIONS).is_some() {
        source = format!("print({source})");
    }
    read_code(call, &source);
}

/// Perl, and Ruby, which has the same options for one-liners.
fn perl(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] = &["-e", "-E", "-I", "-M", "-r"];
    const CODE_OPTIONS: &[&str] = &["-e", "-E"];
    /// These run the code on each line of the files, as `sed` would.
    const LINE_LOOP_OPTIONS: &[&str] = &["-p", "-n"];

    let args = call.args(OPTIONS_WITH_VALUE);
    if let Some(suffix) = call.words.iter().find_map(in_place_suffix) {
        call.run().nature = Nature::Transparent;
        let is_all_inline = args.has(CODE_OPTIONS) && !args.has(&["-M", "-r"]);
        if !is_all_inline || !args.values(CODE_OPTIONS).all(only_edits_text) {
            call.may_change_more();
        }
        // Without `-e`, the first operand is the script.
        let first_file = if args.has(CODE_OPTIONS) { 0 } else { 1 };
        keep_backups(call, args.operands_from(first_file), suffix);
        for file in args.operands_from(first_file) {
            call.interpreter.write(file, CHANGE);
        }
    } else if args.has(CODE_OPTIONS) && args.has(LINE_LOOP_OPTIONS) {
        for file in &args.operands {
            let lines = call.interpreter.read(file, Lines::Some, View::Shown, None);
            call.ran.out.append(lines);
        }
    } else {
        let source = source_code(call, &args, CODE_OPTIONS);
        read_code(call, &source);
    }
}

/// Whether a one-liner has none of the words with which Perl and Ruby reach files and programs.
fn only_edits_text(code: &Value) -> bool {
    const FAR_REACHING_WORDS: &[&str] = &[
        "system",
        "exec",
        "qx",
        "spawn",
        "open",
        "sysopen",
        "unlink",
        "rename",
        "truncate",
        "link",
        "symlink",
        "chmod",
        "eval",
        "do",
        "use",
        "require",
        "File",
        "FileUtils",
        "IO",
        "Dir",
    ];

    let Some(code) = script_text(code) else {
        return false;
    };
    let mut words = code.split(|c: char| !c.is_alphanumeric());
    !code.contains('`') && !words.any(|word| FAR_REACHING_WORDS.contains(&word))
}

/// The suffix for backups, if the word has `-i` alone or after options that take no value: `-pi.bak`,
/// `-0777pi`. An `i` after any other letter is part of a value, as in `-Mstrict`.
fn in_place_suffix(word: &Value) -> Option<&str> {
    const LETTERS_WITHOUT_VALUE: [char; 7] = ['p', 'n', 'l', 'a', 'w', '0', '7'];

    let letters = word.text.strip_prefix('-').unwrap_or_default();
    letters
        .trim_start_matches(LETTERS_WITHOUT_VALUE)
        .strip_prefix('i')
}

/// PHP and Lua. We pass over code or a file that is given by an option.
fn other_language(call: &mut Invocation) {
    const OPTIONS_WITH_VALUE: &[&str] = &["-r", "-e", "-c", "-d", "-f"];
    const PROGRAM_OPTIONS: &[&str] = &["-r", "-e", "-c", "-f"];

    let args = call.leading(OPTIONS_WITH_VALUE);
    if !args.has(PROGRAM_OPTIONS) {
        let source = source_code(call, &args, &[]);
        read_code(call, &source);
    }
}
