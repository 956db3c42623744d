//! Programs that run a command on another machine or in a container.
//!
//! That command is read like any other, but none of its paths is taken for a local file.

use super::invocation::{Invocation, script_of};
use super::row::Program;
use crate::model::{Nature, View};
use crate::shell::args::Args;
use crate::shell::interpreter::{Interpreter, Ran};
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["ssh"]).code(ssh).example(
        "ssh -p 22 web rm a.txt",
        &["reach web", "run rm a.txt", "remote write a.txt"],
    ),
    Program::opaque(&["docker", "podman", "nerdctl"])
        .code(docker)
        .example(
            "docker exec -u root db rm a.txt",
            &["run rm a.txt", "remote write a.txt"],
        ),
    Program::opaque(&["docker-compose", "podman-compose"])
        .code(docker_compose)
        .example("docker-compose run -d web serve", &["run serve, bounded"]),
    Program::opaque(&["kubectl", "oc"]).code(kubectl).example(
        "kubectl -n prod exec db -- rm a.txt",
        &["run rm a.txt", "remote write a.txt"],
    ),
];

const SSH_OPTIONS_WITH_VALUE: &[&str] = &[
    "-B", "-b", "-c", "-D", "-E", "-e", "-F", "-I", "-i", "-J", "-L", "-l", "-m", "-O", "-o", "-p",
    "-Q", "-R", "-S", "-W", "-w",
];

/// Those of `docker` and of `docker compose`, which come before the subcommand.
const DOCKER_GLOBAL_OPTIONS_WITH_VALUE: &[&str] = &[
    "-H",
    "-c",
    "-f",
    "-p",
    "--host",
    "--context",
    "--config",
    "--file",
    "--project-name",
    "--profile",
    "--env-file",
    "--project-directory",
];
const DOCKER_RUN_OPTIONS_WITH_VALUE: &[&str] = &[
    "-e",
    "-u",
    "-w",
    "-v",
    "-p",
    "-l",
    "-h",
    "-m",
    "--env",
    "--env-file",
    "--user",
    "--workdir",
    "--volume",
    "--publish",
    "--name",
    "--network",
    "--net",
    "--mount",
    "--platform",
    "--entrypoint",
    "--label",
    "--memory",
    "--cpus",
    "--restart",
    "--add-host",
    "--gpus",
    "--index",
    "--hostname",
    "--pull",
    "--device",
    "--cap-add",
    "--cap-drop",
    "--security-opt",
    "--shm-size",
    "--tmpfs",
    "--ulimit",
    "--link",
    "--volumes-from",
];
const KUBECTL_OPTIONS_WITH_VALUE: &[&str] = &[
    "-n",
    "-c",
    "-s",
    "--namespace",
    "--context",
    "--kubeconfig",
    "--cluster",
    "--container",
    "--server",
    "--user",
];

/// Reads what the program starts as running elsewhere, in a directory that we do not know.
pub fn starts_elsewhere(call: &mut Invocation, read: impl FnOnce(&mut Interpreter, Stream) -> Ran) {
    call.starts(|interpreter, stdin| {
        interpreter.context.remote = true;
        interpreter.scope.settings.dir = Dir::unknown();
        read(interpreter, stdin)
    });
}

/// `ssh [OPTION…] HOST [OPTION…] [COMMAND…]`
fn ssh(call: &mut Invocation) {
    let args = call.leading(SSH_OPTIONS_WITH_VALUE);
    let Some((host, after_host)) = args.operands.split_first() else {
        return;
    };
    for jump_host in args.values(&["-J"]) {
        call.interpreter.reach(jump_host);
    }
    call.interpreter.reach(host);
    call.interpreter.deliver(&call.stdin, Some(View::Uploaded));

    // The words are joined and given to a shell there. With none, that shell reads the input.
    let command = Args::leading(after_host, SSH_OPTIONS_WITH_VALUE).operands;
    let mut script = Value::join(&command, " ");
    if script.text.is_empty() {
        script = Value::known("sh");
    }
    starts_elsewhere(call, |interpreter, stdin| {
        script_of(interpreter, &script, stdin)
    });
}

fn docker(call: &mut Invocation) {
    let mut args = global_options(call, DOCKER_GLOBAL_OPTIONS_WITH_VALUE);
    // These two groups have the same subcommands as `docker` itself.
    if matches!(args.operand(0), "compose" | "container") {
        args = Args::leading(args.operands_from(1), DOCKER_GLOBAL_OPTIONS_WITH_VALUE);
    }
    docker_subcommand(call, &args);
}

/// `docker-compose` is the older spelling of `docker compose`.
fn docker_compose(call: &mut Invocation) {
    let args = global_options(call, DOCKER_GLOBAL_OPTIONS_WITH_VALUE);
    let newer_spelling = [Value::known("docker"), Value::known("compose")];
    call.alias(&[&newer_spelling, call.words].concat());
    docker_subcommand(call, &args);
}

/// Reads the options before the subcommand, and notes on the run how many words they take.
fn global_options(call: &mut Invocation, options_with_value: &[&str]) -> Args {
    let args = call.leading(options_with_value);
    call.run().global_options = call.words.len() - args.operands.len();
    args
}

fn docker_subcommand(call: &mut Invocation, args: &Args) {
    match args.operand(0) {
        "ps" | "ls" | "logs" | "inspect" | "stats" | "top" => call.run().nature = Nature::Status,
        "images" | "version" | "info" | "config" => call.run().nature = Nature::Transparent,
        "exec" => start_in_container(call, args.operands_from(1), Nature::Transparent),
        // It also creates the container, which may have our folders mounted.
        "run" => start_in_container(call, args.operands_from(1), Nature::Opaque),
        _ => {}
    }
}

/// Reads `[OPTION…] CONTAINER COMMAND…`. `nature` is what docker does besides starting the command.
fn start_in_container(call: &mut Invocation, words: &[Value], nature: Nature) {
    let args = Args::leading(words, DOCKER_RUN_OPTIONS_WITH_VALUE);
    let command = args.operands_from(1);
    if command.is_empty() {
        return;
    }
    call.run().nature = nature;
    // A detached command cannot keep the call waiting, however long it runs.
    call.interpreter.context.bounded |= args.has(&["-d", "--detach"]);
    starts_elsewhere(call, |interpreter, stdin| {
        interpreter.command(command, stdin)
    });
}

fn kubectl(call: &mut Invocation) {
    global_options(call, KUBECTL_OPTIONS_WITH_VALUE);
    // Unlike docker's, its options may stand anywhere.
    let args = call.args(KUBECTL_OPTIONS_WITH_VALUE);
    match (args.operand(0), args.operand(1)) {
        ("get" | "describe" | "logs" | "top" | "wait" | "events", _) | ("rollout", "status") => {
            call.run().nature = Nature::Status;
        }
        ("exec", _) => kubectl_exec(call, &args),
        _ => {}
    }
}

/// `kubectl exec POD [--] COMMAND…`
fn kubectl_exec(call: &mut Invocation, args: &Args) {
    const WORDS_BEFORE_COMMAND: usize = 2;

    call.run().nature = Nature::Transparent;
    let command = args.operands_from(args.before_dashes.unwrap_or(WORDS_BEFORE_COMMAND));
    starts_elsewhere(call, |interpreter, stdin| {
        interpreter.command(command, stdin)
    });
}
