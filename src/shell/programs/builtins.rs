//! The shell's own commands, and the small programs that compute paths.

use std::path::Path;

use super::{Invocation, Program, conditions, script_of};
use crate::model::{EffectKind, FileKind, Lines, Nature, Target, View};
use crate::shell::interpreter::Leave;
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};
use crate::util::paths;
use crate::util::text::among;

pub const PROGRAMS: &[Program] = &[
    Program::builtin(&["cd", "pushd", "popd"]).code(cd),
    Program::builtin(&["echo"]).code(echo),
    Program::builtin(&["printf"]).code(printf),
    Program::builtin(&["test", "["]).code(conditions::test),
    Program::builtin(&[":", "true"]).code(succeed),
    Program::builtin(&[
        "false", "shopt", "umask", "ulimit", "hash", "alias", "unalias", "let", "getopts",
    ])
    .code(silent),
    Program::builtin(&["type", "dirs", "times"]),
    Program::builtin(&["pwd"]).code(pwd),
    Program::builtin(&["exit", "return", "break", "continue"]).code(leave),
    Program::builtin(&["set"]).code(set),
    Program::builtin(&["export", "declare", "typeset", "local", "readonly"]).code(declare),
    Program::builtin(&["unset"]).code(unset),
    Program::builtin(&["shift"]).code(shift),
    Program::builtin(&["read", "mapfile", "readarray"]).code(read),
    Program::builtin(&["wait"]).code(wait),
    Program::builtin(&["trap"]).code(trap),
    Program::transparent(&["eval"]).code(eval),
    Program::opaque(&["source", "."]).code(source),
    Program::transparent(&["mktemp"]).code(mktemp),
    Program::transparent(&["dirname", "basename", "realpath", "readlink"]).code(path_part),
];

fn silent(call: &mut Invocation) {
    call.ran.out = Stream::default();
}

fn succeed(call: &mut Invocation) {
    silent(call);
    call.ran.cannot_fail = true;
}

fn cd(call: &mut Invocation) {
    silent(call);
    let args = call.args(&[]);
    let interpreter = &mut *call.interpreter;
    let here = interpreter.scope.settings.dir.clone();
    let there = match args
        .operands
        .first()
        .and_then(|operand| interpreter.spell_out(operand).into_iter().next())
    {
        None if call.name == "cd" => interpreter
            .disk
            .real
            .home()
            .map_or_else(Dir::unknown, |home| Dir::Known(home.to_owned())),
        None => interpreter.scope.settings.previous_dir.clone(),
        Some(operand) if operand.text == "-" => interpreter.scope.settings.previous_dir.clone(),
        Some(operand) if operand.text.is_empty() => here.clone(),
        Some(operand) => match interpreter.path(&operand) {
            Some(path) => Dir::Known(interpreter.disk.follow(&path)),
            None => {
                let emptied = operand.if_unset.as_deref().zip(here.known());
                Dir::Unknown {
                    if_unset: emptied.map(|(rest, dir)| dir.join(rest)),
                    written: operand.text,
                }
            }
        },
    };
    let missing = interpreter.disk.real.is_present()
        && there
            .known()
            .is_some_and(|dir| !interpreter.disk.is_dir(dir));
    let settings = &mut interpreter.scope.settings;
    if missing && settings.dir_if_cd_failed.is_none() {
        settings.dir_if_cd_failed = Some(here.clone());
    }
    (settings.dir, settings.previous_dir) = (there, here);
}

fn pwd(call: &mut Invocation) {
    if let Some(dir) = call.interpreter.scope.settings.dir.known() {
        call.ran.out = Stream::text(format!("{}\n", dir.display()));
    }
}

fn echo(call: &mut Invocation) {
    call.ran.cannot_fail = true;
    let is_option = |word: &&Value| among(&word.text, "-n -e -E -ne -en");
    let options = call.words.iter().take_while(is_option).count();
    call.ran.out = Value::join(&call.words[options..], " ").into();
    if call.words[..options]
        .iter()
        .any(|option| option.text.contains('e'))
    {
        call.ran.out.text = call.ran.out.text.replace("\\n", "\n");
    }
    call.ran.out.text.push('\n');
}

fn printf(call: &mut Invocation) {
    call.ran.cannot_fail = true;
    let args = call.leading(&["-v"]);
    let Some((format, rest)) = args.operands.split_first() else {
        return;
    };
    let text = format.text.replace("\\n", "\n").replace("\\0", "\n");
    let printed = match text.split_once("%s") {
        Some(("", end)) if !end.contains('%') && end.len() < 8 => {
            Value::join(&[Value::join(rest, end), Value::known(end)], "")
        }
        _ if rest.is_empty() => Value {
            text,
            ..format.clone()
        },
        _ => Value {
            unknown: true,
            ..Value::join(&args.operands, " ")
        },
    };
    match args.value(&["-v"]) {
        Some(name) => call.interpreter.scope.set(&name.text, vec![printed]),
        None => call.ran.out = printed.into(),
    }
}

fn leave(call: &mut Invocation) {
    silent(call);
    call.ran.leaves = Some(
        match (call.name, call.words.first().map(|code| code.text.as_str())) {
            ("exit", Some("0")) => Leave::Shell,
            ("exit", _) => Leave::Failing,
            ("return", _) => Leave::Function,
            _ => Leave::Loop,
        },
    );
}

fn set(call: &mut Invocation) {
    silent(call);
    if call.words.is_empty() {
        call.interpreter.emit(EffectKind::Variable(None));
    }
    let settings = &mut call.interpreter.scope.settings;
    let mut on = true;
    for (index, word) in call.words.iter().enumerate() {
        if word.text == "--" {
            return call
                .interpreter
                .scope
                .set("@", call.words[index + 1..].to_vec());
        }
        let letters = word
            .text
            .strip_prefix(['-', '+'])
            .inspect(|_| on = word.text.starts_with('-'));
        for (name, letter, setting) in [
            ("errexit", "e", &mut settings.exit_on_error),
            ("nounset", "u", &mut settings.no_unset),
            ("noclobber", "C", &mut settings.no_clobber),
            ("pipefail", "pipefail", &mut settings.pipe_fail),
        ] {
            if word.text == name || letters.is_some_and(|letters| letters.contains(letter)) {
                *setting = on;
            }
        }
    }
}

fn declare(call: &mut Invocation) {
    silent(call);
    let args = call.args(&[]);
    if args.operands.is_empty() && call.name != "local" && !args.has(&["-f", "-F"]) {
        call.interpreter.emit(EffectKind::Variable(None));
    }
    for name in args.operands.iter().filter(|_| args.has(&["-p"])) {
        call.interpreter
            .emit(EffectKind::Variable(Some(name.text.clone())));
    }
}

fn unset(call: &mut Invocation) {
    silent(call);
    for name in call.args(&[]).operands {
        let empty = Value {
            if_unset: Some(String::new()),
            ..Value::unknown(format!("${}", name.text))
        };
        call.interpreter.scope.set(&name.text, vec![empty]);
    }
}

fn shift(call: &mut Invocation) {
    silent(call);
    let count = call
        .words
        .first()
        .and_then(|count| count.text.parse().ok())
        .unwrap_or(1);
    if let Some(values) = call
        .interpreter
        .scope
        .values("@")
        .filter(|values| values.len() < 1000)
    {
        call.interpreter
            .scope
            .set("@", values.get(count..).unwrap_or_default().to_vec());
    }
}

fn read(call: &mut Invocation) {
    silent(call);
    let args = call.args(if call.name == "read" {
        &["-d", "-n", "-N", "-p", "-t", "-u"]
    } else {
        &["-d", "-n", "-s"]
    });
    let stdin = call.take_stdin();
    for name in &args.operands {
        let value = match &stdin.names {
            _ if args.operands.len() > 1 => None,
            Some(names) => Some(Value::each_of(names.clone())),
            None => stdin
                .text
                .lines()
                .next()
                .filter(|_| !stdin.unknown)
                .map(|line| Value::known(line.trim())),
        };
        let holds = stdin.unknown.then(|| {
            Box::new(Stream {
                text: String::new(),
                ..stdin.clone()
            })
        });
        let value = Value {
            holds,
            ..value.unwrap_or_else(|| Value::unknown(format!("${}", name.text)))
        };
        call.interpreter.scope.set(&name.text, vec![value]);
    }
}

fn wait(call: &mut Invocation) {
    silent(call);
    for index in std::mem::take(&mut call.interpreter.jobs) {
        if let EffectKind::Run(run) = &mut call.interpreter.effects.list[index].kind {
            run.detached = false;
        }
    }
}

/// The handler is read where it is set, as something that may run.
fn trap(call: &mut Invocation) {
    if let [handler, _, ..] = call.leading(&[]).operands.as_slice() {
        call.interpreter.context.conditional = true;
        call.starts(|interpreter, stdin| script_of(interpreter, handler, stdin));
        call.ran.proves = Some(call.index);
    }
}

fn eval(call: &mut Invocation) {
    let script = Value::join(call.words, " ");
    if script.holds.as_ref().is_some_and(|held| held.downloaded) {
        call.runs_download();
    }
    call.is_wrapper();
    let stdin = call.take_stdin();
    call.ran = call
        .interpreter
        .deeper(|interpreter| script_of(interpreter, &script, stdin));
}

fn source(call: &mut Invocation) {
    let Some(file) = call.words.first() else {
        return;
    };
    let script = match file.text.as_str() {
        "/dev/stdin" => call.take_stdin(),
        _ => call.interpreter.read(file, Lines::All, View::Shown, None),
    };
    if script.downloaded {
        call.runs_download();
    }
    // Activating an environment or loading settings only sets variables.
    let name = paths::name(Path::new(&file.text));
    if name == "activate"
        || name.contains(".env")
        || name.ends_with("rc")
        || name.ends_with("profile")
    {
        call.run().nature = Nature::Transparent;
    }
}

fn mktemp(call: &mut Invocation) {
    let args = call.args(&["-p", "--suffix"]);
    let temp = call
        .interpreter
        .disk
        .real
        .temp_dir()
        .unwrap_or(Path::new("/tmp"))
        .to_string_lossy();
    let name = format!(
        "{}{}",
        args.operands
            .first()
            .map_or("tmp.XXXXXX", |template| &template.text),
        call.index
    );
    let file = match args.value(&["-p", "--tmpdir"]) {
        Some(dir) => Value::join(&[dir.clone(), Value::known(name)], "/"),
        None if args.operands.is_empty() || args.has(&["-t", "--tmpdir"]) => {
            Value::known(format!("{temp}/{name}"))
        }
        None => Value {
            unknown: args.operands[0].unknown,
            ..Value::known(name)
        },
    };
    if let Some(path) = call.interpreter.path(&file) {
        call.interpreter.plan_new(
            &path,
            if args.has(&["-d", "--directory"]) {
                FileKind::Directory
            } else {
                FileKind::File
            },
        );
        call.ran.out = Stream::text(path.to_string_lossy());
    }
}

fn path_part(call: &mut Invocation) {
    let args = call.args(&[]);
    let Some(operand) = args.operands.first().filter(|operand| !operand.unknown) else {
        return;
    };
    let path = Path::new(&operand.text);
    let result = match call.name {
        "dirname" => path.parent().map(|dir| {
            if dir.as_os_str().is_empty() {
                Path::new(".")
            } else {
                dir
            }
            .to_owned()
        }),
        "basename" => Some(
            paths::name(path)
                .strip_suffix(args.operand(1))
                .unwrap_or(paths::name(path))
                .into(),
        ),
        "readlink" if !args.has(&["-f", "-e", "-m"]) => None,
        _ => match call.interpreter.target(operand) {
            Some(Target::Path(path)) => Some(call.interpreter.disk.follow(&path)),
            _ => None,
        },
    };
    if let Some(result) = result {
        call.ran.out = Stream::text(result.to_string_lossy());
    }
}
