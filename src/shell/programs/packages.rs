//! Package managers and build tools.
//!
//! What they install or build is opaque. We find out where they run, and which program they start:
//! `npx` and `uv run` are wrappers, and `npm test` gets the alias `npm run test`.

use super::behavior::Wrapped;
use super::invocation::Invocation;
use super::network::given_urls;
use super::row::Program;
use crate::model::Nature;
use crate::shell::args::Args;
use crate::shell::value::Value;

pub const PROGRAMS: &[Program] = &[
    Program::opaque(&["make", "gmake", "ninja"]).code(build_tool),
    Program::opaque(&["npx", "bunx", "pnpx", "uvx"])
        .code(package_runner)
        .example(
            "npx -y rimraf@5 src",
            &["run rimraf src", "delete tree src"],
        ),
    Program::opaque(&["npm", "pnpm", "yarn", "bun"])
        .code(node_manager)
        .example("pnpm --filter web exec tsc", &["run tsc"]),
    Program::opaque(&[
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
        "rbenv",
        "pyenv",
    ])
    .code(package_manager)
    .example("uv run --with numpy pytest -q", &["run pytest -q"]),
    Program::opaque(&["mise", "direnv"])
        .code(environment_manager)
        .example("mise exec node@22 -- make", &["run make"]),
];

/// The options that take a value, in any of these programs.
const VALUED: &[&str] = &[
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
/// In `pnpm`, options such as `-w` take none.
const PNPM_VALUED: &[&str] = &["-C", "-F", "--filter", "--dir"];
const DIRECTORY_OPTIONS: &[&str] = &["-C", "--dir", "--cwd", "--directory"];

/// Tools that `pnpm`, `yarn` and `bun` run by name.
const NODE_TOOLS: &[&str] = &[
    "prisma",
    "drizzle-kit",
    "supabase",
    "knex",
    "sequelize",
    "sequelize-cli",
    "typeorm",
    "wrangler",
    "vercel",
    "netlify",
    "firebase",
    "serverless",
    "sst",
    "convex",
    "changeset",
    "lerna",
    "semantic-release",
    "vsce",
    "mikro-orm",
    "cdk",
    "vite",
    "next",
    "nuxt",
    "astro",
    "webpack",
    "jest",
    "vitest",
    "mocha",
    "playwright",
    "tsc",
    "eslint",
    "prettier",
    "biome",
    "rimraf",
    "nodemon",
];
/// Packages whose program has another name.
const PROGRAMS_OF_PACKAGES: &[(&str, &str)] = &[
    ("@changesets/cli", "changeset"),
    ("@railway/cli", "railway"),
    ("aws-cdk", "cdk"),
    ("eas-cli", "eas"),
    ("firebase-tools", "firebase"),
    ("netlify-cli", "netlify"),
];
/// Subcommands that only report.
const QUERIES: &[&str] = &[
    "list", "ls", "show", "freeze", "view", "info", "why", "outdated", "versions",
];

fn build_tool(call: &mut Invocation) {
    let args = call.args(&["-C", "--directory"]);
    runs_in(call, args.value(&["-C", "--directory"]));
}

fn package_runner(call: &mut Invocation) {
    run_package(call, call.words, None);
}

/// In these, `run` starts a script from `package.json` and not a program.
fn node_manager(call: &mut Invocation) {
    let valued = if call.name == "pnpm" {
        PNPM_VALUED
    } else {
        VALUED
    };
    let args = global_options(call, valued);
    runs_in(
        call,
        args.value(DIRECTORY_OPTIONS).or(args.value(&["--prefix"])),
    );
    match args.operand(0) {
        "run" => {
            alias_as(call, &[], args.operands_from(1));
            // Yarn and Bun fall back on a tool if there is no script of that name.
            if matches!(call.name, "yarn" | "bun") && NODE_TOOLS.contains(&args.operand(1)) {
                call.alias(args.operands_from(1));
            }
        }
        "workspace" if NODE_TOOLS.contains(&args.operand(2)) => call.alias(args.operands_from(2)),
        "t" => alias_as(call, &["test"], args.operands_from(1)),
        "test" | "start" | "build" | "lint" | "dev" => alias_as(call, &["run"], &args.operands),
        tool if NODE_TOOLS.contains(&tool) => call.alias(&args.operands),
        _ => common_subcommand(call, &args),
    }
}

fn package_manager(call: &mut Invocation) {
    let args = global_options(call, VALUED);
    runs_in(call, args.value(DIRECTORY_OPTIONS));
    common_subcommand(call, &args);
}

/// Their `exec` takes a tool or a folder first, and then the command.
fn environment_manager(call: &mut Invocation) {
    let args = global_options(call, VALUED);
    runs_in(call, args.value(DIRECTORY_OPTIONS));
    if !matches!(args.operand(0), "exec" | "x") {
        common_subcommand(call, &args);
        return;
    }
    let own = Args::parse(&args.operands, &["-c", "--command"]);
    if call.name == "mise"
        && let Some(script) = own.value(&["-c", "--command"])
    {
        call.wraps_script(script);
        return;
    }
    // To direnv, a `--` is a part of the command.
    let dashes = args.operands.iter().position(|word| word.text == "--");
    let dashes = dashes.filter(|&at| call.name == "mise" || at <= 2);
    let start = dashes.map_or(2, |dashes| dashes + 1);
    call.wraps(args.operands_from(start));
}

/// Reads the options before the subcommand, and notes in the run where they end.
fn global_options(call: &mut Invocation, valued: &[&str]) -> Args {
    let args = call.leading(valued);
    call.run().global_options = call.words.len() - args.operands.len();
    args
}

/// Reads a subcommand that means the same in every package manager.
fn common_subcommand(call: &mut Invocation, args: &Args) {
    let dir = args.value(DIRECTORY_OPTIONS);
    match args.operand(0) {
        "exec" | "dlx" | "x" | "run" => run_package(call, args.operands_from(1), dir),
        "tool" if args.operand(1) == "run" => run_package(call, args.operands_from(2), dir),
        "run-script" => alias_as(call, &[], args.operands_from(1)),
        query if QUERIES.contains(&query) => call.run().nature = Nature::Transparent,
        _ => given_urls(call),
    }
}

/// Notes that the same program would do the same with `subcommand` followed by `rest`.
fn alias_as(call: &mut Invocation, subcommand: &[&str], rest: &[Value]) {
    let mut words = vec![Value::known(call.name)];
    words.extend(subcommand.iter().copied().map(Value::known));
    words.extend_from_slice(rest);
    call.alias(&words);
}

/// For a program that changes directory by an option of its own.
fn runs_in(call: &mut Invocation, dir: Option<&Value>) {
    let Some(dir) = dir else {
        return;
    };
    let path = call.interpreter.path(dir);
    call.run().dir = path.map(|path| call.interpreter.disk.follow(&path));
}

/// Starts the program that `words` name, after the runner's own options.
fn run_package(call: &mut Invocation, words: &[Value], dir: Option<&Value>) {
    let mut args = Args::leading(words, VALUED);
    if let Some(script) = args.value(&["-c", "--call"]) {
        call.wraps_script(script);
        return;
    }
    // `prisma@latest` runs `prisma`.
    if let Some(program) = args.operands.first_mut()
        && let Some(at) = program.text.rfind('@')
        && at > 0
    {
        program.text.truncate(at);
    }
    if let Some(program) = args.operands.first_mut()
        && let Some((_, name)) = PROGRAMS_OF_PACKAGES
            .iter()
            .find(|(package, _)| *package == program.text)
    {
        *program = Value::known(*name);
    }
    // `uv run -` and `uv run -m` start Python.
    if args.operand(0) == "-" {
        args.operands.insert(0, Value::known("python"));
    } else if args.has(&["-m", "--module"]) {
        args.operands
            .splice(0..0, ["python", "-m"].map(Value::known));
    }
    let command = Wrapped {
        words: &args.operands,
        dir: args.value(&["--directory"]).or(dir),
        ..Wrapped::default()
    };
    command.start(call);
}
