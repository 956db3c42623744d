//! Commands that do not end by themselves: servers, watchers and log followers.
//!
//! Most are told by their name and subcommand. `npm run dev` is told by what the script of that
//! name starts, where `package.json` can be read: see [`PackageScript`].

use std::path::PathBuf;

use super::projects::NODE_PACKAGE_MANAGERS;
use super::table::RoleTable;
use crate::model::{Role, Run};
use crate::shell::pattern::{NO_OPERAND, Pattern, Syntax, Valued, is_preview_option};

pub const TABLES: &[RoleTable] = &[
    NEVER_ENDS,
    RoleTable::new(
        Role::WaitsForJobs,
        &[Pattern::of(&["wait"]).example("make & wait")],
    ),
];

const NEVER_ENDS: RoleTable = RoleTable::new(Role::NeverEnds, ENDLESS)
    .syntax(SYNTAX)
    .unless(returns_after_all);

#[rustfmt::skip]
const SYNTAX: Syntax = Syntax {
    valued: Valued::Only(&[
        "-f", "-p", "-n", "-c", "-A", "--file", "--app", "--port", "--host", "--config", "--mode",
        "--namespace", "--profile", "--env-file",
    ]),
    fillers: &["compose"],
    longest_cluster: 5,
    clusters_hold_values: true,
    options_follow_subcommand: true,
    ..Syntax::PLAIN
};

#[rustfmt::skip]
const ENDLESS: &[Pattern] = &[
    // Servers
    Pattern::of(&["http.server", "SimpleHTTPServer", "uvicorn", "gunicorn", "hypercorn", "daphne"])
        .example("python3 -m http.server -d site"),
    Pattern::of(&["http-server", "live-server", "serve", "webpack-dev-server", "json-server"])
        .example("npx serve dist"),
    Pattern::of(&["redis-server", "mongod", "tensorboard"]).example("redis-server"),
    Pattern::of(&["jupyter-lab", "jupyter-notebook"])
        .example("jupyter-lab"),
    Pattern::of(&["jupyter"]).operands(&[&["lab", "notebook"]]).when(starts_notebook_server)
        .example("jupyter lab"),
    Pattern::of(NODE_PACKAGE_MANAGERS)
        .operands(&[&[
            "dev", "start", "serve", "watch", "preview", "storybook", "start:dev", "test:watch",
            "build:watch",
        ]])
        .example("npm run dev"),
    Pattern::of(&["vite"]).operands(&[&[NO_OPERAND, ".", "dev", "serve", "preview"]])
        .example("vite --port 3000"),
    Pattern::of(&[
        "next", "nuxt", "nuxi", "astro", "remix", "gatsby", "wrangler", "expo", "react-scripts",
        "fastapi",
    ])
        .operands(&[&["dev", "develop", "start", "preview"]])
        .example("next dev"),
    Pattern::of(&[
        "ng", "webpack", "mkdocs", "mdbook", "jekyll", "vue-cli-service", "ollama", "artisan",
    ])
        .operands(&[&["serve"]])
        .example("php artisan serve"),
    Pattern::of(&["mvn", "mvnw", "gradle", "gradlew"])
        .operands(&[&["spring-boot:run", "quarkus:dev", "bootRun"]])
        .example("./gradlew bootRun"),
    Pattern::of(&["rails", "hugo"]).operands(&[&["server", "serve", "s"]]).example("bin/rails s"),
    Pattern::of(&["manage.py", "django-admin"]).operands(&[&["runserver"]])
        .example("python manage.py runserver"),
    Pattern::of(&["flask", "streamlit"]).operands(&[&["run"]]).example("flask --app shop run"),
    Pattern::of(&["celery"]).operands(&[&["worker", "beat"]]).example("celery -A shop worker"),
    Pattern::of(&["mix"]).operands(&[&["phx.server"]]).example("mix phx.server"),
    Pattern::of(&["php"]).with(&["-S"]).example("php -S localhost:8000"),
    Pattern::of(&["docker", "podman", "docker-compose"]).operands(&[&["up"]])
        .example("docker compose -f dev.yml up"),

    // Listeners and tunnels
    Pattern::of(&["nc", "ncat"]).with(&["-l"]).example("nc -lk 9000"),
    Pattern::of(&["ngrok"]).operands(&[&["http", "tcp", "start"]]).example("ngrok http 3000"),
    Pattern::of(&["ssh"]).with(&["-N"]).when(forwards_in_foreground)
        .example("ssh -N -L 80:localhost:80 box"),
    Pattern::of(&["kubectl"]).operands(&[&["port-forward", "proxy"]]).example("kubectl proxy"),

    // Watchers
    Pattern::of(&["nodemon", "watch", "watchexec", "ptw", "sphinx-autobuild"])
        .example("watch -d ls"),
    Pattern::of(&["cargo", "dotnet", "vitest", "tsx"]).operands(&[&["watch"]])
        .example("cargo watch -x test"),
    Pattern::of(&[
        "tsc", "webpack", "rollup", "esbuild", "vite", "jest", "vitest", "mocha", "node", "sass",
        "tailwindcss", "npm", "pnpm", "yarn",
    ])
        .with(&["--watch", "--watchAll"])
        .example("jest --watchAll"),
    Pattern::of(&["tsc"]).with(&["-w"]).example("tsc -w"),
    Pattern::of(&["inotifywait"]).with(&["-m", "--monitor"]).example("inotifywait -m src"),
    Pattern::of(&["kubectl"]).operands(&[&["get"]]).with(&["-w", "--watch"])
        .example("kubectl get pods -w"),
    Pattern::of(&["docker", "podman"]).operands(&[&["stats"]]).example("docker stats"),

    // Followers, and plain waiting
    Pattern::of(&["tail", "journalctl"]).with(&["-f", "-F", "--follow"])
        .example("tail -fn 20 build.log"),
    Pattern::of(&["docker", "podman", "docker-compose", "kubectl"]).operands(&[&["logs"]])
        .with(&["-f", "--follow"])
        .example("kubectl logs -f web"),
    Pattern::of(&["ping"]).when(pings_without_limit).example("ping example.com"),
    Pattern::of(&["sleep"]).operands(&[&["infinity"]]).example("sleep infinity"),
];

/// With one of these, or with a request for help or a dry run, a listed command returns.
#[rustfmt::skip]
const ENDING_OPTIONS: &[&str] = &[
    "-h", "--version", "-d", "-D", "--detach", "--daemon", "--daemonize", "--fork", "--wait",
    "--no-start", "--pid", "--abort-on-container-exit", "--exit-code-from", "--check-config",
    "--print-config", "--chgexit", "--no-stream",
];

/// In these programs, `-d` does not mean to detach.
const NOT_DETACHED_BY_D: &[&str] = &["http.server", "watch"];

fn returns_after_all(run: &Run) -> bool {
    let d_detaches = !NOT_DETACHED_BY_D.contains(&run.program.as_str());
    argument_names(run)
        .filter(|&name| name != "-d" || d_detaches)
        // To `ssh`, it gives the port of a proxy.
        .filter(|&name| name != "-D" || run.program != "ssh")
        .any(|name| is_preview_option(name, ENDING_OPTIONS))
}

/// Each argument without the value that follows its `=`.
fn argument_names(run: &Run) -> impl Iterator<Item = &str> {
    run.args
        .iter()
        .filter_map(|word| word.text.split('=').next())
}

fn starts_notebook_server(run: &Run) -> bool {
    !argument_names(run).any(|name| matches!(name, "list" | "build" | "stop" | "clean"))
}

fn forwards_in_foreground(run: &Run) -> bool {
    SYNTAX.gives(&run.args, &["-L", "-R", "-D"]) && !SYNTAX.gives(&run.args, &["-f"])
}

fn pings_without_limit(run: &Run) -> bool {
    !SYNTAX.gives(&run.args, &["-c", "-w", "-t", "-n", "-o", "-V"])
}

/// A run that may start a script of `package.json`, as `npm run dev` and `yarn dev` do.
pub struct PackageScript<'a> {
    run: &'a Run,
    name: &'a str,
    /// The `package.json` that would define the script.
    pub manifest: PathBuf,
}

impl<'a> PackageScript<'a> {
    /// The script that `run` names, if it runs in a known folder of this machine.
    pub fn of(run: &'a Run) -> Option<PackageScript<'a>> {
        if run.remote || !NODE_PACKAGE_MANAGERS.contains(&run.program.as_str()) {
            return None;
        }
        Some(PackageScript {
            run,
            name: run.operands().find(|&word| word != "run")?,
            manifest: run.dir.as_ref()?.join("package.json"),
        })
    }

    /// Whether the run never ends, given the manifest's text. `None` if that lacks the script.
    pub fn never_ends(&self, manifest: &str) -> Option<bool> {
        let package: serde_json::Value = serde_json::from_str(manifest).ok()?;
        let script = package["scripts"][self.name].as_str()?;
        let commands: Vec<Run> = script.split(['&', ';']).map(command_of_script).collect();
        if commands.iter().all(is_placeholder) {
            return Some(false);
        }
        if self.run.has_role_by_any_name(Role::NeverEnds) {
            return Some(true);
        }
        // An option is handed on to the script's command, and may be one that ends it.
        let has_options = self.run.args.iter().any(|word| word.text.starts_with('-'));
        Some(!has_options && commands.iter().any(|command| NEVER_ENDS.matches(command)))
    }
}

/// Reads one command of a script roughly: split at spaces, and without leading assignments.
fn command_of_script(command: &str) -> Run {
    let words = command
        .split_whitespace()
        .skip_while(|word| word.contains('='));
    Run::from_words(words.map(str::to_owned))
}

/// Whether it is a command of the kind that stands in for a script which is not written yet.
fn is_placeholder(command: &Run) -> bool {
    matches!(command.program.as_str(), "" | "echo" | "true" | "exit")
}
