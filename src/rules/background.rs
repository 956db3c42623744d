use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{Action, EffectKind, Hazard, Run, Word};
use crate::util::text::{self, among};

pub static RULE: Rule = Rule {
    id: "background",
    summary: "Sends a command that never ends to the host's background mode.",
    explanation: "Well-known servers, watchers and log followers are denied in the foreground. A command left running \
        with `nohup`, `setsid` or a trailing `&` gets a note, since the host can neither show its output nor stop it. \
        Installs, builds, `-d`, `timeout`, `& wait` and a later `kill` are neither. It does nothing in a host without a \
        background mode, and of the project's own scripts it reads only those in `package.json`.",
    fires: &[
        "python3 -m http.server 8000",
        "npm run dev",
        "tail -f build.log",
        "nohup ./serve.sh &",
    ],
    passes: &[
        "npx vite build",
        "docker compose up -d",
        "timeout 5 python3 -m http.server",
        "make a & make b & wait",
    ],
    check,
    ..Rule::DEFAULTS
};

/// Programs, and what keeps them running: first operands (`.` for none, `*` for any), and options.
/// Where both are given, it takes one of each.
const ENDLESS: &[(&str, &str, &str)] = &[
    (
        "http.server SimpleHTTPServer uvicorn gunicorn hypercorn daphne http-server live-server serve",
        "*",
        "",
    ),
    (
        "nodemon watch watchexec ptw webpack-dev-server json-server redis-server mongod tensorboard",
        "*",
        "",
    ),
    ("jupyter-lab jupyter-notebook sphinx-autobuild", "*", ""),
    (
        "npm pnpm yarn bun",
        "dev start serve watch preview storybook start:dev test:watch build:watch",
        "",
    ),
    ("vite", ". dev serve preview", ""),
    (
        "next nuxt nuxi astro remix gatsby wrangler expo react-scripts fastapi",
        "dev develop start preview",
        "",
    ),
    (
        "ng webpack mkdocs mdbook jekyll vue-cli-service ollama artisan",
        "serve",
        "",
    ),
    (
        "mvn mvnw gradle gradlew",
        "spring-boot:run quarkus:dev bootRun",
        "",
    ),
    ("celery", "worker beat", ""),
    ("ngrok", "http tcp start", ""),
    ("ssh", "*", "-N"),
    ("nc ncat", "*", "-l"),
    ("inotifywait", "*", "-m --monitor"),
    ("docker podman", "stats", ""),
    ("rails hugo", "server serve s", ""),
    ("manage.py django-admin", "runserver", ""),
    ("flask streamlit", "run", ""),
    ("jupyter", "lab notebook", ""),
    ("cargo dotnet vitest tsx", "watch", ""),
    ("mix", "phx.server", ""),
    ("sleep", "infinity", ""),
    ("php", "*", "-S"),
    ("tail journalctl", "*", "-f -F --follow"),
    (
        "tsc webpack rollup esbuild vite jest vitest mocha node sass tailwindcss npm pnpm yarn",
        "*",
        "--watch --watchAll",
    ),
    ("tsc", "*", "-w"),
    (
        "docker podman docker-compose kubectl",
        "logs",
        "-f --follow",
    ),
    ("docker podman docker-compose", "up", ""),
    ("kubectl", "port-forward proxy", ""),
    ("kubectl", "get", "-w --watch"),
];

/// With any of these, it returns after all.
const ENDING: &str = "-h --help --version -d -D --detach --daemon --daemonize --fork --wait --no-start --pid --dry-run \
    --abort-on-container-exit --exit-code-from --check-config --print-config --chgexit --no-stream";

fn check(cx: &Context) -> Option<Finding> {
    let Action::Shell(shell) = &cx.before()?.action else {
        return None;
    };
    let mode = cx.host().background.filter(|_| !shell.background)?;
    let unbounded = || cx.effects().runs().filter(|run| !run.bounded);
    let is_awaited = |run: &Run| {
        let mut later = cx
            .effects()
            .runs()
            .skip_while(|other| !std::ptr::eq(*other, run));
        later.any(|other| other.program == "wait" || stops_reading(other))
    };
    let looping = || {
        cx.effects()
            .kinds()
            .any(|kind| *kind == EffectKind::Hazard(Hazard::EndlessLoop))
            .then(|| "This loop".into())
    };
    if let Some(what) = unbounded()
        .find(|run| !run.detached && runs_on(cx, run) && !is_awaited(run))
        .map(|run| format!("`{}`", text::excerpt(&run.line(), 80)))
        .or_else(looping)
    {
        return Some(Finding::deny(
            format!("{what} does not end by itself, so this call would hang."),
            format!("make the same call with {mode}, or bound it with `timeout`."),
        ));
    }
    let run = unbounded().find(|run| run.detached && !run.wrapper && !run.remote)?;
    Some(Finding::note(
        format!(
            "`{}` is left running where the host cannot follow or stop it.",
            text::excerpt(&run.line(), 80)
        ),
        format!("for such commands use {mode}, without nohup, setsid or `&`."),
    ))
}

/// It closes a pipe, which ends what writes to it: `tail -f log | grep -m1 ready`.
fn stops_reading(run: &Run) -> bool {
    let stops_early = |word: &str| word.starts_with("-m") || among(word, "-q --quiet --max-count");
    run.program == "head"
        || run.program == "sed" && run.line().ends_with('q')
        || run.program == "grep" && run.args.iter().any(|word| stops_early(&word.text))
}

/// A package's own script counts for what it starts, where that is known, and else for its name.
fn runs_on(cx: &Context, run: &Run) -> bool {
    let Some(script) = package_script(cx, run) else {
        return never_ends(run);
    };
    let as_run = |command: &str| {
        let mut words = command
            .split_whitespace()
            .skip_while(|word| word.contains('='));
        let program = words.next().unwrap_or_default().to_owned();
        Run {
            program,
            args: words
                .map(|text| Word {
                    text: text.into(),
                    known: true,
                })
                .collect(),
            ..Run::default()
        }
    };
    let runs: Vec<Run> = script.split(['&', ';']).map(as_run).collect();
    let is_trivial = runs
        .iter()
        .all(|run| run.program.is_empty() || among(&run.program, "echo true exit"));
    !is_trivial && never_ends(run)
        || !run.args.iter().any(|word| word.text.starts_with('-')) && runs.iter().any(never_ends)
}

fn package_script(cx: &Context, run: &Run) -> Option<String> {
    let name = among(&run.program, "npm pnpm yarn bun")
        .then(|| run.operands().find(|word| *word != "run"))??;
    let package = cx.content(
        &run.dir
            .as_ref()
            .filter(|_| !run.remote)?
            .join("package.json"),
    )?;
    let package: serde_json::Value = serde_json::from_str(&text::decode(&package.bytes)).ok()?;
    package["scripts"][name].as_str().map(str::to_owned)
}

fn never_ends(run: &Run) -> bool {
    let has =
        |words: &[Word], options: &str| words.iter().any(|word| gives_option(&word.text, options));
    let fits = |&(_, operands, options): &(&str, &str, &str)| {
        let words = if operands == "*" {
            &run.args[..]
        } else {
            from_subcommand(run)
        };
        let first = words.first().map_or(".", |word| &word.text);
        (operands == "*" || among(first, operands)) && (options.is_empty() || has(words, options))
    };
    let ends = |word: &Word| {
        let name = word.text.split('=').next().unwrap_or_default();
        // For these two, `-d` does not mean to detach.
        among(name, ENDING) && !(name == "-d" && among(&run.program, "http.server watch"))
            || match run.program.as_str() {
                "jupyter" => among(name, "list build stop clean"),
                "ssh" => gives_option(name, "-f") || !has(&run.args, "-L -R -D"),
                _ => false,
            }
    };
    let is_listed = ENDLESS
        .iter()
        .filter(|(programs, ..)| among(&run.program, programs))
        .any(fits);
    let pings_on = run.program == "ping" && !has(&run.args, "-c -w -t -n -o -V");
    (is_listed || pings_on) && !run.args.iter().any(ends)
        || run.alias.as_deref().is_some_and(never_ends)
}

/// Also within a cluster, as in `tail -fn 20`; but not `--watch=false`.
fn gives_option(word: &str, options: &str) -> bool {
    let letters = word
        .strip_prefix('-')
        .filter(|rest| !rest.starts_with('-') && rest.len() < 6)
        .unwrap_or_default();
    among(word, options)
        || letters
            .chars()
            .any(|letter| among(&format!("-{letter}"), options))
}

/// The words from the first operand on, `compose` and the values of leading options aside.
fn from_subcommand(run: &Run) -> &[Word] {
    const VALUED: &str = "-f -p -n -c -A --file --app --port --host --config --mode --namespace --profile --env-file";
    let mut words = &run.args[run.global_options..];
    while let Some(word) = words
        .first()
        .filter(|word| word.text.starts_with('-') || word.text == "compose")
    {
        words = words
            .get(1 + usize::from(among(&word.text, VALUED))..)
            .unwrap_or_default();
    }
    words
}
