//! Formatters and fixers: programs that rewrite source files which the command need not name.
//!
//! A run is told by its subcommand and by the flags that make that program write, since many only
//! print or check by default. A task runner is told by the name of its task.

use super::Invocation;
use crate::model::{Nature, Run};

struct Formatter {
    /// The program, followed by the subcommand where only that one formats.
    command: &'static [&'static str],
    /// It writes only when given one of these. Empty if it writes by default.
    needs: &'static [&'static str],
    /// Its own flags that keep it from writing, besides [`PREVIEW_FLAGS`].
    unless: &'static [&'static str],
}

impl Formatter {
    const fn writes(command: &'static [&'static str]) -> Formatter {
        Formatter::writes_with(command, &[])
    }

    const fn writes_with(
        command: &'static [&'static str],
        needs: &'static [&'static str],
    ) -> Formatter {
        Formatter {
            command,
            needs,
            unless: &[],
        }
    }

    const fn unless(self, unless: &'static [&'static str]) -> Formatter {
        Formatter { unless, ..self }
    }

    fn is_run_by(&self, program: &str, run: &Run) -> bool {
        let subcommand = &self.command[1..];
        self.command[0] == program
            && operands(run)
                .take(subcommand.len())
                .eq(subcommand.iter().copied())
    }

    fn writes_in(&self, run: &Run) -> bool {
        if has_flag(run, self.unless) {
            return false;
        }
        if self.needs.is_empty() {
            // A lone `-` makes it a filter from standard input to standard output.
            return !has_flag(run, PREVIEW_FLAGS) && !has_flag(run, &["-"]);
        }
        has_flag(run, self.needs) || has_clustered_flag(run, self.needs)
    }
}

const IN_PLACE: &[&str] = &["-i", "--in-place", "--inplace"];
const WRITE: &[&str] = &["-w", "--write"];
const RUBOCOP_FIXES: &[&str] = &[
    "-a",
    "-A",
    "-x",
    "--autocorrect",
    "--autocorrect-all",
    "--auto-correct",
    "--auto-correct-all",
    "--fix-layout",
];
const RUSTFMT_PRINTS: &[&str] = &["--emit=stdout", "--print-config"];

/// The first row that fits a run decides.
#[rustfmt::skip]
const FORMATTERS: &[Formatter] = &[
    // Python
    Formatter::writes(&["black"]).unless(&["-c", "--code"]),
    Formatter::writes(&["isort"]).unless(&["-c", "-d", "--stdout", "--show-config", "--show-files"]),
    Formatter::writes(&["ruff", "format"]),
    Formatter::writes_with(&["ruff"], &["--fix", "--fix-only", "--add-noqa"]).unless(&["--diff"]),
    Formatter::writes(&["pyupgrade"]),
    Formatter::writes_with(&["autopep8"], IN_PLACE),
    Formatter::writes_with(&["autoflake"], IN_PLACE),
    Formatter::writes_with(&["docformatter"], IN_PLACE),
    Formatter::writes_with(&["yapf"], IN_PLACE),
    Formatter::writes(&["hatch", "fmt"]),
    Formatter::writes(&["rye", "fmt"]),
    Formatter::writes(&["uv", "format"]),
    // JavaScript
    Formatter::writes_with(&["prettier"], WRITE),
    Formatter::writes_with(&["biome"], &["--write", "--fix", "--apply", "--apply-unsafe"]),
    Formatter::writes(&["deno", "fmt"]),
    Formatter::writes(&["dprint", "fmt"]),
    Formatter::writes(&["oxfmt"]).unless(&["--list-different"]),
    // Rust
    Formatter::writes(&["rustfmt"]).unless(RUSTFMT_PRINTS),
    Formatter::writes(&["cargo", "fmt"]).unless(RUSTFMT_PRINTS),
    Formatter::writes(&["cargo", "fix"]),
    // Go
    Formatter::writes(&["go", "fmt"]).unless(&["-n"]),
    Formatter::writes(&["go", "fix"]).unless(&["-n", "-diff"]),
    Formatter::writes_with(&["gofmt"], WRITE),
    Formatter::writes_with(&["gofumpt"], WRITE),
    Formatter::writes_with(&["goimports"], WRITE),
    Formatter::writes_with(&["golines"], WRITE),
    Formatter::writes(&["golangci-lint", "fmt"]).unless(&["-d"]),
    // C, the JVM, .NET and mobile
    Formatter::writes_with(&["clang-format"], &["-i"]).unless(&["-n", "--dry-run"]),
    Formatter::writes_with(&["clang-tidy"], &["-fix", "--fix", "-fix-errors", "--fix-errors"]),
    Formatter::writes_with(&["google-java-format"], &["-i", "-r", "--replace"]),
    Formatter::writes_with(&["ktlint"], &["-F", "--format"]),
    Formatter::writes(&["scalafmt"]).unless(&["--test", "--list", "--stdout"]),
    Formatter::writes(&["dotnet", "format"]),
    Formatter::writes(&["csharpier", "format"]),
    Formatter::writes(&["dart", "format"]).unless(&["-o=none", "-o=show", "--output=none", "--output=show"]),
    Formatter::writes_with(&["dart", "fix"], &["--apply"]),
    Formatter::writes(&["swiftformat"]).unless(&["--lint", "--dryrun"]),
    Formatter::writes_with(&["swift-format"], IN_PLACE),
    Formatter::writes_with(&["swift", "format"], IN_PLACE),
    // Other languages
    Formatter::writes_with(&["rubocop"], RUBOCOP_FIXES),
    Formatter::writes(&["php-cs-fixer", "fix"]),
    Formatter::writes(&["phpcbf"]),
    Formatter::writes(&["pint"]).unless(&["--test"]),
    Formatter::writes(&["mix", "format"]),
    Formatter::writes(&["gleam", "format"]),
    Formatter::writes(&["zig", "fmt"]),
    Formatter::writes(&["stylua"]).unless(&["-c"]),
    Formatter::writes_with(&["shfmt"], WRITE),
    // Configuration, data and prose
    Formatter::writes(&["terraform", "fmt"]).unless(&["-check", "-write=false"]),
    Formatter::writes(&["tofu", "fmt"]).unless(&["-check", "-write=false"]),
    Formatter::writes(&["taplo", "fmt"]),
    Formatter::writes(&["taplo", "format"]),
    Formatter::writes(&["yamlfmt"]).unless(&["-dry", "-lint"]),
    Formatter::writes(&["mdformat"]),
    Formatter::writes(&["nixfmt"]).unless(&["-c"]),
    Formatter::writes(&["nix", "fmt"]),
    Formatter::writes(&["sqlfluff", "fix"]),
    Formatter::writes(&["sqlfluff", "format"]),
    Formatter::writes_with(&["buf", "format"], WRITE),
    Formatter::writes_with(&["codespell"], &["-w", "--write-changes"]),
    Formatter::writes_with(&["typos"], &["-w", "--write-changes"]),
    // Programs that run formatters, or rewrite files as one does
    Formatter::writes(&["treefmt"]),
    Formatter::writes(&["lint-staged"]),
    Formatter::writes(&["npm", "audit", "fix"]),
    Formatter::writes_with(&["git"], &["--autostash"]),
];

/// These mean the same in nearly every program, so they also serve for those without a row.
const WRITING_FLAGS: &[&str] = &["--fix", "--write", "--in-place", "--autocorrect"];
const PREVIEW_FLAGS: &[&str] = &[
    "--check",
    "--check-only",
    "--check-formatted",
    "--diff",
    "--dry-run",
    "--verify-no-changes",
    "--help",
    "-h",
];

/// Their first operand, or the one after `run`, names a task. The rest are that task's arguments.
const TASK_RUNNERS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "deno", "composer", "just", "poe", "pdm", "hatch", "rye", "pixi",
    "mise", "turbo", "nx", "invoke", "inv", "bazel",
];
/// Each of their operands names a task.
const BUILD_TOOLS: &[&str] = &[
    "make", "gmake", "task", "rake", "tox", "nox", "gradle", "gradlew", "mvn", "mvnw", "sbt",
];
/// Options of those programs, and of formatters, whose value is not a task or a subcommand.
const VALUED_OPTIONS: &[&str] = &[
    "-C",
    "-f",
    "--config",
    "--directory",
    "--filter",
    "--prefix",
    "--tests",
    "--workspace",
];
const FORMATTING_WORDS: &[&str] = &[
    "fmt", "format", "reformat", "fix", "autofix", "prettier", "scalafmt",
];
const CHECKING_WORDS: &[&str] = &[
    "check", "diff", "dry", "test", "tests", "validate", "verify",
];

/// Marks an otherwise opaque run that rewrites source files.
pub fn recognize(call: &mut Invocation) {
    let run = call.run();
    if run.nature != Nature::Opaque {
        return;
    }
    // In `yarn prettier src` the real program knows better than the name of a task does.
    let alias = run.alias.as_deref();
    let by_row = alias.and_then(row_verdict).or_else(|| row_verdict(run));
    if by_row.unwrap_or_else(|| seems_to_format(run)) {
        run.nature = Nature::Reformats;
    }
}

/// Whether a known formatter writes. `None` for any other program.
fn row_verdict(run: &Run) -> Option<bool> {
    // Some carry their version, as `clang-format-18` does.
    let program = run
        .program
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    if program == "pre-commit" {
        return Some(operands(run).next().is_none_or(|verb| verb == "run"));
    }
    let row = FORMATTERS.iter().find(|row| row.is_run_by(program, run))?;
    Some(row.writes_in(run))
}

fn seems_to_format(run: &Run) -> bool {
    (has_flag(run, WRITING_FLAGS) || runs_formatting_task(run)) && !has_flag(run, PREVIEW_FLAGS)
}

fn runs_formatting_task(run: &Run) -> bool {
    let program = run.program.as_str();
    if BUILD_TOOLS.contains(&program) {
        return operands(run).any(|task| !task.contains('=') && is_formatting_task(task));
    }
    if TASK_RUNNERS.contains(&program) {
        return operands(run)
            .find(|word| !["run", "run-script", "task"].contains(word))
            .is_some_and(is_formatting_task);
    }
    // A project's own script, as in `./dev fmt`.
    run.spelled.contains('/') && matches!(operands(run).next(), Some("fmt" | "format"))
}

/// True for `lint:fix` and `spotlessApply`, but not for `format:check` or `test-format`.
fn is_formatting_task(task: &str) -> bool {
    const WHOLE_NAMES: &[&str] = &[
        "spotlessApply",
        "spotless:apply",
        "ktlintFormat",
        "scalafmtAll",
    ];
    let words: Vec<&str> = task.split([':', '-', '_', '.', '/']).collect();
    let formats = WHOLE_NAMES.iter().any(|name| task.ends_with(name))
        || words.iter().any(|word| FORMATTING_WORDS.contains(word));
    let only_checks = words.iter().any(|word| CHECKING_WORDS.contains(word));
    // `check:fix` fixes what `check` finds.
    formats && (!only_checks || words.last() == Some(&"fix"))
}

/// The words that are neither options, their values, nor a toolchain such as `+nightly`.
fn operands(run: &Run) -> impl Iterator<Item = &str> {
    let words = &run.args[run.global_options..];
    words.iter().enumerate().filter_map(|(at, word)| {
        let is_value = at > 0 && VALUED_OPTIONS.contains(&words[at - 1].text.as_str());
        (!is_value && !word.text.starts_with(['-', '+'])).then_some(word.text.as_str())
    })
}

/// A flag written `--emit=stdout` also stands for the two words `--emit stdout`.
fn has_flag(run: &Run, flags: &[&str]) -> bool {
    run.args.iter().enumerate().any(|(at, word)| {
        let next = run.args.get(at + 1).map(|next| next.text.as_str());
        flags.iter().any(|flag| match flag.split_once('=') {
            _ if word.text == *flag => true,
            Some((name, value)) => word.text == name && next == Some(value),
            None => false,
        })
    })
}

/// Finds `-i` in `-ri`. A longer word is taken for an option with one dash, such as `-style`.
fn has_clustered_flag(run: &Run, flags: &[&str]) -> bool {
    let clusters = run
        .args
        .iter()
        .filter_map(|word| word.text.strip_prefix('-'))
        .filter(|letters| letters.len() <= 3 && letters.bytes().all(|c| c.is_ascii_alphabetic()));
    clusters
        .flat_map(str::chars)
        .any(|letter| flags.contains(&format!("-{letter}").as_str()))
}
