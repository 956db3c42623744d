//! Programs that only start another, such as `sudo`, `env` and `timeout`.
//!
//! The command that they start is read like any other, so rules see through them. Package managers
//! that do the same, such as `npx` and `uv run`, are in `packages.rs`.

use super::behavior::{Wrapped, Wrapper};
use super::interpreters::shell_on_stdin;
use super::invocation::Invocation;
use super::row::Program;
use crate::model::{EffectKind, Nature};
use crate::shell::value::Value;

const SUDO_VALUED: &[&str] = &[
    "-u",
    "-g",
    "-h",
    "-p",
    "-C",
    "-D",
    "-R",
    "-T",
    "-U",
    "-r",
    "-t",
    "--user",
    "--group",
    "--chdir",
    "--host",
    "--prompt",
    "--role",
    "--type",
    "--command-timeout",
];

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&[
        "builtin",
        "nocorrect",
        "busybox",
        "unbuffer",
        "chronic",
        "cross-env",
        "corepack",
        "shx",
    ])
    .wraps(Wrapper::PLAIN)
    .example("cross-env CI=1 make", &["run make"]),
    Program::transparent(&["caffeinate"])
        .valued(&["-t", "-w"])
        .wraps(Wrapper::PLAIN)
        .example("caffeinate -i -t 600 make", &["run make"]),
    Program::transparent(&["doas"])
        .valued(SUDO_VALUED)
        .wraps(Wrapper::PLAIN)
        .example("doas -u web make", &["run make"]),
    Program::transparent(&["nice", "ionice"])
        .valued(&["-n", "-c", "--adjustment", "--class", "--classdata"])
        .wraps(Wrapper::PLAIN)
        .example("nice -n 10 make", &["run make"]),
    Program::transparent(&["stdbuf", "strace"])
        .valued(&["-i", "-o", "-e", "-p", "-s"])
        .wraps(Wrapper::PLAIN)
        .example("stdbuf -o L make", &["run make"]),
    Program::transparent(&["time"])
        .valued(&["-f", "-o", "--format", "--output"])
        .wraps(Wrapper::PLAIN)
        .example("/usr/bin/time -f %e make", &["run make"]),
    Program::transparent(&["xvfb-run"])
        .valued(&["-n", "-s", "-e", "-f", "--server-args"])
        .wraps(Wrapper::PLAIN)
        .example("xvfb-run -n 99 make", &["run make"]),
    Program::transparent(&["dotenv"])
        .valued(&["-e", "-f", "-c", "-v"])
        .wraps(Wrapper::PLAIN)
        .example("dotenv -f ci.env run -- make", &["run make"]),
    Program::transparent(&["chrt", "taskset"])
        .wraps(Wrapper::AFTER_ONE_OPERAND)
        .example("taskset -c 0 make", &["run make"]),
    Program::transparent(&["timeout", "gtimeout"])
        .valued(&["-s", "-k", "--signal", "--kill-after"])
        .wraps(Wrapper {
            bounds: true,
            ..Wrapper::AFTER_ONE_OPERAND
        })
        .example("timeout -s KILL 5 make", &["run make, bounded"]),
    Program::transparent(&["nohup", "setsid"])
        .wraps(Wrapper {
            detaches: true,
            ..Wrapper::PLAIN
        })
        .example("nohup make", &["run make, detached"]),
    Program::transparent(&["sudo"])
        .code(sudo)
        .example("sudo -D src rm x.py", &["run rm x.py", "delete src/x.py"]),
    Program::transparent(&["env"]).code(env).example(
        "env -C src CI=1 rm x.py",
        &["run rm x.py", "delete src/x.py"],
    ),
    Program::transparent(&["command"])
        .code(command)
        .example("command -v make", &[]),
    Program::transparent(&["exec"])
        .code(exec)
        .example("exec -a build make", &["run make"]),
    Program::transparent(&["flock"])
        .code(flock)
        .example("flock lock -c 'make all'", &["run make all"]),
    Program::opaque(&["watch"])
        .code(watch)
        .example("watch -n 5 'make all'", &["run make all"]),
    Program::opaque(&["script"])
        .code(script)
        .example("script -q /dev/null make -s", &["run make -s"]),
    Program::opaque(&["su", "runuser"])
        .code(new_session)
        .example("su web -c 'make all'", &["run make all"]),
    // These put secrets into the environment of the command.
    Program::opaque(&[
        "doppler",
        "aws-vault",
        "op",
        "infisical",
        "chamber",
        "dotenvx",
    ])
    .code(command_after_dashes)
    .example("aws-vault exec prod -- make", &["run make"]),
];

fn sudo(call: &mut Invocation) {
    let args = call.leading(SUDO_VALUED);
    // These list, renew or drop permissions.
    if args.has(&["-l", "-v"]) || (args.has(&["-k"]) && args.operands.is_empty()) {
        return;
    }
    if args.operands.is_empty() && args.has(&["-s", "-i"]) {
        shell_on_stdin(call);
    } else {
        Wrapper::PLAIN.apply(call, &args);
    }
}

fn env(call: &mut Invocation) {
    let args = call.leading(&[
        "-u",
        "-C",
        "-S",
        "-P",
        "--unset",
        "--chdir",
        "--split-string",
    ]);
    let mut command = Wrapped::after_settings(&args.operands);
    if let Some(line) = args.value(&["-S", "--split-string"]) {
        let words = [std::slice::from_ref(line), command.words].concat();
        call.wraps_script(&Value::join(&words, " "));
        return;
    }
    // Without a command it prints the environment, which `-i` empties.
    if command.words.is_empty() && !args.has(&["-i"]) {
        call.interpreter.emit(EffectKind::Variable(None));
    }
    command.dir = args.value(&["-C", "--chdir"]);
    let outer_shell = call.interpreter.scope.mark();
    for name in args.values(&["-u", "--unset"]) {
        call.interpreter
            .scope
            .set(&name.text, vec![Value::default()]);
    }
    command.start(call);
    call.interpreter.scope.restore(outer_shell);
}

/// `command -v` only looks a name up.
fn command(call: &mut Invocation) {
    let args = call.leading(&[]);
    if args.has(&["-v", "-V"]) {
        call.run().nature = Nature::Builtin;
    } else {
        Wrapper::PLAIN.apply(call, &args);
    }
}

/// Without a command, `exec` only redirects the shell's own streams.
fn exec(call: &mut Invocation) {
    let args = call.leading(&["-a"]);
    if args.operands.is_empty() {
        call.run().nature = Nature::Builtin;
    } else {
        Wrapper::PLAIN.apply(call, &args);
    }
}

fn flock(call: &mut Invocation) {
    let args = call.leading(&["-w", "-E", "--timeout", "--wait", "--conflict-exit-code"]);
    match args.operands.as_slice() {
        [_lock, option, script] if matches!(option.text.as_str(), "-c" | "--command") => {
            call.wraps_script(script)
        }
        _ => Wrapper::AFTER_ONE_OPERAND.apply(call, &args),
    }
}

/// It joins its operands, and hands them to a shell.
fn watch(call: &mut Invocation) {
    let args = call.leading(&["-n", "--interval"]);
    call.wraps_script(&Value::join(&args.operands, " "));
}

/// BSD's takes a command after the file in which it records. That of Linux takes `-c`, as `su` does.
fn script(call: &mut Invocation) {
    let args = call.leading(&["-c", "-t", "-T", "--command"]);
    match args.operands_from(1) {
        [program, ..] if !program.text.starts_with('-') => call.wraps(args.operands_from(1)),
        _ => new_session(call),
    }
}

/// These run the script after `-c` or the command after `--`, and otherwise open a shell.
fn new_session(call: &mut Invocation) {
    let args = call.args(&["-c", "-u", "-s", "-g", "--command", "--user", "--shell"]);
    if let Some(script) = args.value(&["-c", "--command"]) {
        call.wraps_script(script);
    } else if let Some(start) = args.before_dashes {
        call.wraps(args.operands_from(start));
    } else if call.name == "runuser" && args.has(&["-u", "--user"]) {
        call.wraps(&call.leading(&["-u", "-g", "--user", "--group"]).operands);
    } else {
        shell_on_stdin(call);
    }
}

fn command_after_dashes(call: &mut Invocation) {
    if let Some(dashes) = call.words.iter().position(|word| word.text == "--") {
        call.wraps(&call.words[dashes + 1..]);
    }
}
