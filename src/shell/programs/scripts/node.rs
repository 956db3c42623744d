//! The scripts of a `package.json`, as npm, pnpm, Yarn and Bun run them.
//!
//! A command is first reduced to a [`Request`], which says the same thing for all four.

use std::path::{Path, PathBuf};

use super::package::{Package, Workspace};
use super::sequence::{Sequence, Step, start_shell_in};
use crate::shell::args::Args;
use crate::shell::interpreter::{Interpreter, Ran};
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};
use crate::util::paths;

const DIRECTORY_OPTIONS: &[&str] = &["--prefix", "-C", "--dir", "--cwd"];
#[rustfmt::skip]
const NPM_VALUED: &[&str] = &[
    "--prefix", "-C", "-w", "--workspace", "--loglevel", "--registry", "--script-shell", "--cache",
];
#[rustfmt::skip]
const OTHERS_VALUED: &[&str] = &[
    "--prefix", "-C", "--dir", "--cwd", "-F", "--filter", "--loglevel", "--reporter", "--env-file",
    "--workspace-concurrency", "--include", "--exclude", "--jobs", "-j",
];

/// A script with one of these names needs `run` before it, since the manager has such a command itself.
#[rustfmt::skip]
const OWN_COMMANDS: &[&str] = &[
    "add", "audit", "bin", "cache", "config", "create", "dedupe", "dlx", "exec", "help", "import",
    "info", "init", "link", "list", "ls", "outdated", "pack", "patch", "publish", "remove", "rm",
    "unlink", "up", "update", "upgrade", "why",
];
const PNPM_COMMANDS: &[&str] = &[
    "deploy", "doctor", "env", "fetch", "prune", "rebuild", "root", "server", "setup", "store",
];
const YARN_COMMANDS: &[&str] = &["check", "global", "node", "set", "tag", "version"];
const BUN_COMMANDS: &[&str] = &["build", "pm", "repl", "test", "x"];

/// What installing a project's dependencies runs, in this order.
const INSTALL_SCRIPTS: &[&str] = &["preinstall", "install", "postinstall", "prepare"];

/// The variable through which a script gets its arguments.
const ARGUMENTS: &str = "npm_arguments";

/// What a command asks a package manager to run.
struct Request {
    task: Task,
    /// The words that are added to the end of the script.
    arguments: Vec<Value>,
    dir: Option<Value>,
    packages: Packages,
    ignores_scripts: bool,
}

enum Task {
    Script(String),
    Install,
}

/// In which packages a task is run.
enum Packages {
    Nearest,
    WorkspaceRoot,
    All,
    Selected(Vec<Value>),
}

/// `npm run NAME`, `pnpm NAME` and the like.
pub fn read(call: &mut Invocation) -> Option<Ran> {
    let request = match call.name {
        "npm" => npm_request(call.words)?,
        manager => other_request(manager, call.words)?,
    };
    let dir = match &request.dir {
        Some(dir) => call.interpreter.path(dir)?,
        None => call.dir()?.to_owned(),
    };
    let interpreter = &mut *call.interpreter;
    let mut sequence = Sequence::new(interpreter);
    for package in chosen_packages(interpreter, &request.packages, &dir)? {
        let is_modern_yarn = call.name == "yarn" && package.uses_modern_yarn(interpreter);
        match &request.task {
            Task::Install if request.ignores_scripts => {}
            Task::Install => {
                for name in INSTALL_SCRIPTS {
                    add_script(interpreter, &mut sequence, &package, name, &[]);
                }
            }
            Task::Script(name) if request.ignores_scripts || is_modern_yarn => {
                add_script(
                    interpreter,
                    &mut sequence,
                    &package,
                    name,
                    &request.arguments,
                );
            }
            Task::Script(name) => {
                add_with_hooks(
                    interpreter,
                    &mut sequence,
                    &package,
                    name,
                    &request.arguments,
                );
            }
        }
    }
    Some(sequence.finish())
}

/// npm takes options anywhere before `--` for its own.
fn npm_request(words: &[Value]) -> Option<Request> {
    // As a cluster, `-ws` would be `-w s`.
    let is_all = |word: &Value| word.text == "-ws";
    let others: Vec<Value> = words.iter().filter(|it| !is_all(it)).cloned().collect();
    let args = Args::parse(&others, NPM_VALUED);
    if args.has(&["-h", "--help", "-g", "--global"]) {
        return None;
    }
    let (task, arguments) = match args.operand(0) {
        "run" | "run-script" | "rum" | "urn" => script_and_arguments(args.operands_from(1))?,
        "test" | "t" | "tst" => (Task::Script("test".into()), args.operands_from(1)),
        "start" | "stop" | "restart" => script_and_arguments(&args.operands)?,
        "install" | "i" | "ci" => installation(&args)?,
        _ => return None,
    };
    let selectors: Vec<Value> = args.values(&["-w", "--workspace"]).cloned().collect();
    let packages = if !selectors.is_empty() {
        Packages::Selected(selectors)
    } else if args.has(&["--workspaces", "--ws"]) || words.iter().any(is_all) {
        Packages::All
    } else {
        Packages::Nearest
    };
    Some(Request {
        task,
        arguments: arguments.to_vec(),
        dir: args.value(DIRECTORY_OPTIONS).cloned(),
        packages,
        ignores_scripts: args.has(&["--ignore-scripts"]),
    })
}

/// The others hand every word after the script's name to the script.
fn other_request(manager: &str, words: &[Value]) -> Option<Request> {
    let mut request = Request {
        task: Task::Install,
        arguments: Vec::new(),
        dir: None,
        packages: Packages::Nearest,
        ignores_scripts: false,
    };
    let mut rest = request.take_options(manager, words)?;
    if manager == "yarn" {
        rest = request.take_yarn_workspaces(rest)?;
    }
    let (task, arguments) = match rest.first().map(|word| word.text.as_str()) {
        Some("run" | "run-script") => {
            rest = request.take_options(manager, &rest[1..])?;
            script_and_arguments(&rest)?
        }
        Some("install" | "i") => {
            let args = Args::parse(&rest, OTHERS_VALUED);
            request.ignores_scripts |= args.has(&["--ignore-scripts"]);
            installation(&args)?
        }
        Some("t") if manager == "pnpm" => (Task::Script("test".into()), &rest[1..]),
        Some(name) if is_own_command(manager, name) => return None,
        None if manager == "yarn" && words.is_empty() => (Task::Install, &[][..]),
        _ => script_and_arguments(&rest)?,
    };
    // pnpm hands on even the dashes.
    let has_dashes = manager != "pnpm" && arguments.first().is_some_and(|it| it.text == "--");
    request.arguments = arguments[usize::from(has_dashes)..].to_vec();
    request.task = task;
    Some(request)
}

impl Request {
    /// Notes the options at the start of `words`, and returns the rest. `None` if nothing will be run.
    fn take_options(&mut self, manager: &str, words: &[Value]) -> Option<Vec<Value>> {
        let args = Args::leading(words, OTHERS_VALUED);
        // With the last two, Yarn picks packages in ways that we do not follow.
        if args.has(&["-h", "--help", "--dry-run", "--since", "--exclude"]) {
            return None;
        }
        if let Some(dir) = args.value(DIRECTORY_OPTIONS) {
            self.dir = Some(dir.clone());
        }
        self.ignores_scripts |= args.has(&["--ignore-scripts"]);
        let selectors = args.values(&["-F", "--filter", "--include"]);
        let selectors: Vec<Value> = selectors.cloned().collect();
        if !selectors.is_empty() {
            self.packages = Packages::Selected(selectors);
        } else if manager == "pnpm" && args.has(&["-w", "--workspace-root"]) {
            self.packages = Packages::WorkspaceRoot;
        } else if args.has(&["--workspaces"])
            || manager == "pnpm" && args.has(&["-r", "--recursive"])
        {
            self.packages = Packages::All;
        }
        Some(args.operands)
    }

    /// `workspace NAME …`, `workspaces run …` and `workspaces foreach …`
    fn take_yarn_workspaces(&mut self, words: Vec<Value>) -> Option<Vec<Value>> {
        let [command, second, rest @ ..] = words.as_slice() else {
            return Some(words);
        };
        match (command.text.as_str(), second.text.as_str()) {
            ("workspace", _) => self.packages = Packages::Selected(vec![second.clone()]),
            ("workspaces", "run" | "foreach") => self.packages = Packages::All,
            _ => return Some(words),
        }
        self.take_options("yarn", rest)
    }
}

fn is_own_command(manager: &str, name: &str) -> bool {
    let particular = match manager {
        "pnpm" => PNPM_COMMANDS,
        "yarn" => YARN_COMMANDS,
        _ => BUN_COMMANDS,
    };
    OWN_COMMANDS.contains(&name) || particular.contains(&name)
}

fn script_and_arguments(words: &[Value]) -> Option<(Task, &[Value])> {
    let (name, arguments) = words.split_first()?;
    Some((Task::Script(name.literal()?.to_owned()), arguments))
}

/// Adding a package runs none of the project's own scripts.
fn installation(args: &Args) -> Option<(Task, &'static [Value])> {
    let installs_nothing = args.has(&["--dry-run", "--package-lock-only", "--lockfile-only"]);
    if args.operands.len() > 1 || installs_nothing {
        return None;
    }
    Some((Task::Install, &[]))
}

fn chosen_packages(
    interpreter: &mut Interpreter,
    packages: &Packages,
    dir: &Path,
) -> Option<Vec<Package>> {
    if matches!(packages, Packages::Nearest) {
        return Some(vec![Package::nearest(interpreter, dir)?]);
    }
    let workspace = Workspace::around(interpreter, dir)?;
    if matches!(packages, Packages::WorkspaceRoot) {
        return Some(vec![Package::nearest(interpreter, &workspace.root)?]);
    }
    let mut members = workspace.members(interpreter);
    if let Packages::Selected(selectors) = packages {
        members.retain(|package| is_selected(package, selectors, dir));
    }
    Some(members)
}

/// `!name` leaves a package out. `name...` adds its dependencies, of which we know nothing.
fn is_selected(package: &Package, selectors: &[Value], dir: &Path) -> bool {
    let mut is_included = selectors.iter().all(|it| it.text.starts_with('!'));
    for selector in selectors {
        let text = selector
            .text
            .trim_start_matches("...")
            .trim_end_matches("...");
        match text.strip_prefix('!') {
            Some(excluded) if package.is_selected_by(excluded, dir) => return false,
            Some(_) => {}
            None => is_included |= package.is_selected_by(text, dir),
        }
    }
    is_included
}

/// Adds a script with its `pre` and `post` scripts, which run only if it exists.
fn add_with_hooks(
    interpreter: &mut Interpreter,
    sequence: &mut Sequence,
    package: &Package,
    name: &str,
    arguments: &[Value],
) {
    if package.script(name).is_some() {
        add_script(interpreter, sequence, package, &format!("pre{name}"), &[]);
        add_script(interpreter, sequence, package, name, arguments);
        add_script(interpreter, sequence, package, &format!("post{name}"), &[]);
    }
}

fn add_script(
    interpreter: &mut Interpreter,
    sequence: &mut Sequence,
    package: &Package,
    name: &str,
    arguments: &[Value],
) {
    let Some(script) = package.script(name) else {
        return;
    };
    let mut source = script.to_owned();
    if !arguments.is_empty() {
        source.push_str(&format!(" \"${{{ARGUMENTS}[@]}}\""));
    }
    interpreter.enter_script(&package.file(), name, |interpreter| {
        sequence.add(interpreter, Step::default(), |interpreter| {
            start_shell_in(interpreter, &package.dir);
            interpreter.scope.set(ARGUMENTS, arguments.to_vec());
            interpreter.script_commands(&source, Stream::default())
        });
        Ran::default()
    });
}

/// `node --run NAME [-- ARGUMENT…]`, which leaves out the `pre` and `post` scripts.
pub fn read_node_run(call: &mut Invocation) -> Option<Ran> {
    let args = call.args(&[]);
    let (name, arguments) = args.operands.split_first()?;
    let dir = call.dir()?.to_owned();
    let interpreter = &mut *call.interpreter;
    let package = Package::nearest(interpreter, &dir)?;
    let mut sequence = Sequence::new(interpreter);
    add_script(
        interpreter,
        &mut sequence,
        &package,
        name.literal()?,
        arguments,
    );
    Some(sequence.finish())
}

/// `turbo run build lint` and `lerna run build`, which run the scripts of a workspace's packages.
pub fn read_in_workspace(call: &mut Invocation) -> Option<Ran> {
    const SELECTING_OPTIONS: &[&str] = &["-F", "--filter", "--scope"];

    let args = call.args(&["-F", "--filter", "--scope", "--concurrency", "--ui"]);
    if args.has(&[
        "--dry",
        "--dry-run",
        "--graph",
        "--affected",
        "--since",
        "--ignore",
    ]) {
        return None;
    }
    let (own, arguments) = args
        .operands
        .split_at(args.before_dashes.unwrap_or(args.operands.len()));
    let names = match own.split_first()? {
        (first, names) if first.text == "run" => names,
        _ if call.name == "turbo" => own,
        _ => return None,
    };
    let selectors = Packages::Selected(args.values(SELECTING_OPTIONS).cloned().collect());
    let dir = call.dir()?.to_owned();
    let interpreter = &mut *call.interpreter;
    let mut packages = chosen_packages(interpreter, &selectors, &dir)?;
    // Started within a package, Turborepo keeps to that one.
    if !args.has(SELECTING_OPTIONS) && packages.iter().any(|it| dir.starts_with(&it.dir)) {
        packages.retain(|package| dir.starts_with(&package.dir));
    }
    let mut sequence = Sequence::new(interpreter);
    for name in names {
        for package in &packages {
            add_with_hooks(interpreter, &mut sequence, package, &name.text, arguments);
        }
    }
    Some(sequence.finish())
}

/// `run-s clean build:*`, and the other commands of npm-run-all.
pub fn read_several(call: &mut Invocation) -> Option<Ran> {
    let args = call.args(&["--max-parallel", "--npm-path"]);
    let dir: PathBuf = call.dir()?.to_owned();
    let interpreter = &mut *call.interpreter;
    let package = Package::nearest(interpreter, &dir)?;
    let mut sequence = Sequence::new(interpreter);
    for pattern in &args.operands[..args.before_dashes.unwrap_or(args.operands.len())] {
        for name in package.script_names() {
            if fits_task_pattern(&pattern.text, name) {
                add_with_hooks(interpreter, &mut sequence, &package, name, &[]);
            }
        }
    }
    Some(sequence.finish())
}

/// A `*` stands for one part of a name such as `build:css`, and `**` for several.
fn fits_task_pattern(pattern: &str, name: &str) -> bool {
    let has_as_many_parts = pattern.matches(':').count() == name.matches(':').count();
    paths::wildcard(pattern, name) && (has_as_many_parts || pattern.contains("**"))
}

/// `concurrently "npm:css" "tsc --watch"`
pub fn read_concurrent(call: &mut Invocation) -> Option<Ran> {
    #[rustfmt::skip]
    const VALUED: &[&str] = &[
        "-n", "--names", "-c", "--prefix-colors", "-p", "--prefix", "-s", "--success", "-m",
        "--max-processes", "--restart-tries", "--restart-after",
    ];

    let args = call.args(VALUED);
    let dir: PathBuf = call.dir()?.to_owned();
    let mut sequence = Sequence::new(call.interpreter);
    for command in args.operands.iter().filter_map(Value::literal) {
        let source = match command.split_once(':') {
            // Here a star matches colons too.
            Some(("npm" | "pnpm" | "yarn" | "bun", names)) if names.contains('*') => {
                format!("run-p '{}'", names.replace('*', "**"))
            }
            Some((manager @ ("npm" | "pnpm" | "yarn" | "bun"), name)) => {
                format!("{manager} run {name}")
            }
            _ => command.to_owned(),
        };
        call.interpreter.enter_script(&dir, command, |interpreter| {
            sequence.add(interpreter, Step::default(), |interpreter| {
                start_shell_in(interpreter, &dir);
                interpreter.script_commands(&source, Stream::default())
            });
            Ran::default()
        });
    }
    Some(sequence.finish())
}
