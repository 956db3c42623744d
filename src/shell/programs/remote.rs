//! Programs that run a command on another machine or in a container.

use super::{Invocation, Program, script_of};
use crate::model::{Nature, View};
use crate::shell::args::Args;
use crate::shell::interpreter::{Interpreter, Ran};
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};
use crate::util::text::among;

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["ssh"]).code(ssh),
    Program::opaque(&[
        "docker",
        "podman",
        "nerdctl",
        "docker-compose",
        "podman-compose",
    ])
    .code(docker),
    Program::opaque(&["kubectl", "oc"]).code(kubectl),
];

fn elsewhere(call: &mut Invocation, read: impl FnOnce(&mut Interpreter, Stream) -> Ran) {
    call.starts(|interpreter, stdin| {
        interpreter.context.remote = true;
        interpreter.scope.settings.dir = Dir::unknown();
        read(interpreter, stdin)
    });
}

fn ssh(call: &mut Invocation) {
    const VALUED: &[&str] = &[
        "-b", "-c", "-D", "-E", "-e", "-F", "-I", "-i", "-J", "-L", "-l", "-m", "-O", "-o", "-p",
        "-Q", "-R", "-S", "-W", "-w",
    ];
    let args = call.leading(VALUED);
    let Some(host) = args.operands.first() else {
        return;
    };
    args.values(&["-J"])
        .chain([host])
        .for_each(|host| call.interpreter.reach(host));
    call.interpreter.deliver(&call.stdin, Some(View::Uploaded));
    let mut script = Value::join(&Args::leading(args.operands_from(1), VALUED).operands, " ");
    if script.text.is_empty() {
        script = Value::known("sh");
    }
    elsewhere(call, |interpreter, stdin| {
        script_of(interpreter, &script, stdin)
    });
}

fn docker(call: &mut Invocation) {
    const GLOBAL: &[&str] = &[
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
    let mut args = call.leading(GLOBAL);
    call.run().global_options = call.words.len() - args.operands.len();
    if call.name.ends_with("-compose") {
        call.alias(
            &[
                &[Value::known("docker"), Value::known("compose")],
                call.words,
            ]
            .concat(),
        );
    } else if among(args.operand(0), "compose container") {
        args = Args::leading(args.operands_from(1), GLOBAL);
    }
    match args.operand(0) {
        "ps" | "ls" | "logs" | "inspect" | "stats" | "top" => call.run().nature = Nature::Status,
        "images" | "version" | "info" | "config" => call.run().nature = Nature::Transparent,
        "exec" | "run" => {
            let own = Args::leading(
                args.operands_from(1),
                &[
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
                ],
            );
            let command = own.operands_from(1);
            if !command.is_empty() {
                if args.operand(0) == "exec" {
                    call.run().nature = Nature::Transparent;
                }
                call.interpreter.context.bounded |= own.has(&["-d", "--detach"]);
                elsewhere(call, |interpreter, stdin| {
                    interpreter.command(command, stdin)
                });
            }
        }
        _ => {}
    }
}

fn kubectl(call: &mut Invocation) {
    const VALUED: &[&str] = &[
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
    call.run().global_options = call.words.len() - call.leading(VALUED).operands.len();
    let args = call.args(VALUED);
    match (args.operand(0), args.operand(1)) {
        ("get" | "describe" | "logs" | "top" | "wait" | "events", _) | ("rollout", "status") => {
            call.run().nature = Nature::Status
        }
        ("exec", _) => {
            call.run().nature = Nature::Transparent;
            let command = args.operands_from(args.before_dashes.unwrap_or(2));
            elsewhere(call, |interpreter, stdin| {
                interpreter.command(command, stdin)
            });
        }
        _ => {}
    }
}
