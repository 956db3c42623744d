//! Programs that only start another: `sudo`, `env`, `timeout`, `npx`, `uv run`.

use super::{Invocation, Program};
use crate::model::{EffectKind, Nature};
use crate::shell::args::Args;
use crate::shell::scope::Dir;
use crate::shell::value::Value;
use crate::util::text::among;

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&[
        "sudo",
        "doas",
        "env",
        "nice",
        "ionice",
        "nohup",
        "setsid",
        "stdbuf",
        "time",
        "timeout",
        "gtimeout",
        "chrt",
        "taskset",
        "command",
        "builtin",
        "exec",
        "busybox",
        "xvfb-run",
        "caffeinate",
        "unbuffer",
        "chronic",
        "strace",
        "flock",
        "cross-env",
        "dotenv",
        "corepack",
        "shx",
    ])
    .code(plain),
    Program::opaque(&["su", "runuser", "watch", "script"]).code(with_script),
    Program::opaque(&[
        "doppler",
        "aws-vault",
        "op",
        "infisical",
        "chamber",
        "dotenvx",
    ])
    .code(with_secrets),
    Program::opaque(&["make", "gmake", "ninja"]).code(build_tool),
    Program::opaque(&["npx", "bunx", "pnpx", "uvx"]).code(package_runner),
    Program::opaque(&[
        "npm",
        "pnpm",
        "yarn",
        "bun",
        "uv",
        "pip",
        "pipx",
        "poetry",
        "pipenv",
        "pdm",
        "hatch",
        "rye",
        "pixi",
        "conda",
        "mamba",
        "micromamba",
        "bundle",
        "mise",
        "direnv",
        "rbenv",
        "pyenv",
    ])
    .code(package_manager),
];

fn plain(call: &mut Invocation) {
    // The options that take a value, and how many operands precede the command.
    let (valued, own_operands): (&[&str], usize) = match call.name {
        "sudo" | "doas" => (
            &[
                "-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U", "--user", "--group",
                "--chdir",
            ],
            0,
        ),
        "env" => (
            &["-u", "-C", "-S", "--unset", "--chdir", "--split-string"],
            0,
        ),
        "timeout" | "gtimeout" => (&["-s", "-k", "--signal", "--kill-after"], 1),
        "chrt" | "taskset" => (&[], 1),
        "flock" => (&["-w", "-E", "--timeout"], 1),
        "nice" | "ionice" => (&["-n", "-c", "--adjustment"], 0),
        "stdbuf" | "strace" => (&["-i", "-o", "-e", "-p", "-s"], 0),
        "time" => (&["-f", "-o", "--format", "--output"], 0),
        "xvfb-run" => (&["-n", "-s", "-e", "-f", "--server-args"], 0),
        "dotenv" => (&["-e", "-f", "-c", "-v"], 0),
        "exec" => (&["-a"], 0),
        _ => (&[], 0),
    };
    let args = call.leading(valued);
    let mut words = args.operands_from(own_operands);
    match (call.name, words) {
        ("command", _) if args.has(&["-v", "-V"]) => return call.run().nature = Nature::Builtin,
        ("sudo", _) if args.has(&["-l", "-v", "-k"]) => return,
        ("sudo", []) if args.has(&["-s", "-i"]) => {
            return super::interpreters::shell_on_stdin(call);
        }
        ("exec", []) => return call.run().nature = Nature::Builtin,
        ("flock", [option, script]) if option.text == "-c" => return call.wraps_script(script),
        ("timeout" | "gtimeout", _) => call.interpreter.context.bounded = true,
        ("nohup" | "setsid", _) => call.interpreter.context.detached = true,
        _ => {}
    }
    let mut settings = Vec::new();
    while let Some(word) = words
        .first()
        .filter(|word| word.text.contains('=') || among(&word.text, "- -- run"))
    {
        settings.extend(
            word.text
                .split_once('=')
                .map(|(name, _)| (name, word.tail(name.len() + 1))),
        );
        words = &words[1..];
    }
    if let Some(line) = args
        .value(&["-S", "--split-string"])
        .filter(|_| call.name == "env")
    {
        return call.wraps_script(&Value::join(
            &[std::slice::from_ref(line), words].concat(),
            " ",
        ));
    }
    if words.is_empty() && call.name == "env" && !args.has(&["-i"]) {
        call.interpreter.emit(EffectKind::Variable(None));
    }
    let dir = args.value(if call.name == "env" {
        &["-C", "--chdir"]
    } else {
        &["-D", "--chdir"]
    });
    wrap_in(call, dir, settings, words);
}

fn wrap_in(
    call: &mut Invocation,
    dir: Option<&Value>,
    settings: Vec<(&str, Value)>,
    words: &[Value],
) {
    let mark = call.interpreter.scope.mark();
    if let Some(dir) = dir {
        call.interpreter.scope.settings.dir = call
            .interpreter
            .path(dir)
            .map_or_else(Dir::unknown, Dir::Known);
    }
    for (name, value) in settings {
        call.interpreter.scope.set(name, vec![value]);
    }
    call.wraps(words);
    call.interpreter.scope.restore(mark);
}

fn with_script(call: &mut Invocation) {
    if call.name == "watch" {
        return call.wraps_script(&Value::join(
            &call.leading(&["-n", "--interval"]).operands,
            " ",
        ));
    }
    let args = call.args(&["-c", "-u", "-s", "-g", "--command", "--user", "--shell"]);
    match (args.value(&["-c", "--command"]), args.before_dashes) {
        (Some(script), _) => call.wraps_script(script),
        (None, Some(start)) => call.wraps(args.operands_from(start)),
        (None, None) => super::interpreters::shell_on_stdin(call),
    }
}

fn with_secrets(call: &mut Invocation) {
    if let Some(dashes) = call.words.iter().position(|word| word.text == "--") {
        call.wraps(&call.words[dashes + 1..]);
    }
}

const RUNNER_VALUED: &[&str] = &[
    "-p",
    "-c",
    "-n",
    "-e",
    "-w",
    "-C",
    "-F",
    "--package",
    "--call",
    "--from",
    "--with",
    "--python",
    "--project",
    "--directory",
    "--extra",
    "--group",
    "--env-file",
    "--name",
    "--prefix",
    "--filter",
    "--dir",
    "--cwd",
    "--workspace",
    "--environment",
    "--spec",
];

fn build_tool(call: &mut Invocation) {
    let args = call.args(&["-C", "--directory"]);
    runs_in(call, args.value(&["-C", "--directory"]));
}

/// For a program that changes directory by an option of its own.
fn runs_in(call: &mut Invocation, dir: Option<&Value>) {
    if let Some(dir) = dir {
        call.run().dir = call
            .interpreter
            .path(dir)
            .map(|path| call.interpreter.disk.follow(&path));
    }
}

fn package_runner(call: &mut Invocation) {
    run_package(call, call.words, None);
}

fn run_package(call: &mut Invocation, words: &[Value], dir: Option<&Value>) {
    let mut args = Args::leading(words, RUNNER_VALUED);
    if let Some(script) = args.value(&["-c", "--call"]) {
        return call.wraps_script(script);
    }
    // `prisma@latest` runs `prisma`.
    if let Some(program) = args.operands.first_mut()
        && let Some(at) = program.text.rfind('@').filter(|&at| at > 0)
    {
        program.text.truncate(at);
    }
    if args.operand(0) == "-" {
        args.operands.insert(0, Value::known("python"));
    } else if args.has(&["-m", "--module"]) {
        args.operands
            .splice(0..0, [Value::known("python"), Value::known("-m")]);
    }
    wrap_in(
        call,
        args.value(&["--directory"]).or(dir),
        Vec::new(),
        &args.operands,
    );
}

/// Tools that `pnpm`, `yarn` and `bun` run by name.
const NODE_TOOLS: &str = "prisma drizzle-kit supabase knex sequelize sequelize-cli typeorm wrangler cdk vite next \
    nuxt astro webpack jest vitest mocha playwright tsc eslint prettier biome rimraf nodemon";

fn package_manager(call: &mut Invocation) {
    let args = call.leading(if call.name == "pnpm" {
        &["-C", "-F", "--filter", "--dir"]
    } else {
        RUNNER_VALUED
    });
    call.run().global_options = call.words.len() - args.operands.len();
    let is_node = among(call.name, "npm pnpm yarn bun");
    let dir = args.value(&["-C", "--dir", "--cwd", "--directory"]);
    runs_in(call, dir.or(args.value(&["--prefix"]).filter(|_| is_node)));
    match (args.operand(0), args.operand(1)) {
        ("exec" | "x", _) if among(call.name, "mise direnv") => {
            let start = args
                .operands
                .iter()
                .position(|word| word.text == "--")
                .map_or(2, |dashes| dashes + 1);
            call.wraps(args.operands_from(start));
        }
        ("exec" | "dlx" | "x", _) => run_package(call, args.operands_from(1), dir),
        ("tool", "run") => run_package(call, args.operands_from(2), dir),
        ("run", _) if !is_node => run_package(call, args.operands_from(1), dir),
        ("run" | "run-script", _) => {
            call.alias(&[&[Value::known(call.name)], args.operands_from(1)].concat())
        }
        ("t", _) if is_node => call.alias(
            &[
                &[Value::known(call.name), Value::known("test")],
                args.operands_from(1),
            ]
            .concat(),
        ),
        ("test" | "start" | "build" | "lint" | "dev", _) if is_node => {
            call.alias(
                &[
                    &[Value::known(call.name), Value::known("run")],
                    &args.operands[..],
                ]
                .concat(),
            );
        }
        (tool, _) if is_node && among(tool, NODE_TOOLS) => call.alias(&args.operands),
        (
            "list" | "ls" | "show" | "freeze" | "view" | "info" | "why" | "outdated" | "versions",
            _,
        ) => {
            call.run().nature = Nature::Transparent;
        }
        _ => super::network::given_urls(call),
    }
}
