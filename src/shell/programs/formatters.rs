//! Formatters and fixers: programs that rewrite source files which the command need not name.
//!
//! A run is told by its subcommand and by the options that make that program write, since many only
//! print or check by default. A task runner is told by the name of its task, in
//! `formatting_tasks.rs`.

use super::formatting_tasks::runs_formatting_task;
use super::invocation::Invocation;
use crate::model::{Nature, Run};
use crate::shell::pattern::{Pattern, Syntax, Valued, gives_exactly, is_preview};

const SYNTAX: Syntax = Syntax {
    // The options of formatters and task runners whose value is not a subcommand or a task.
    valued: Valued::Only(&[
        "-C",
        "-f",
        "--config",
        "--directory",
        "--filter",
        "--prefix",
        "--tests",
        "--workspace",
    ]),
    // A toolchain, as in `cargo +nightly fmt`.
    fillers: &["+*"],
    longest_cluster: 3,
    ..Syntax::PLAIN
};

/// These mean the same in nearly every program, so they also serve for those without a row.
const WRITING_OPTIONS: &[&str] = &["--fix", "--write", "--in-place", "--autocorrect"];
/// Like `--dry-run`, these keep a formatter that writes by default from doing so.
const CHECKING_OPTIONS: &[&str] = &[
    "--check",
    "--check-only",
    "--check-formatted",
    "--diff",
    "--verify-no-changes",
    "-h",
];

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

/// The first row whose program and operands fit a run decides. One without `with` writes by default.
const FORMATTERS: &[Pattern] = &[
    // Python
    Pattern::of(&["black"])
        .unless(&["-c", "--code"])
        .example("black src"),
    Pattern::of(&["isort"])
        .unless(&["-c", "-d", "--stdout", "--show-config", "--show-files"])
        .example("isort src"),
    Pattern::of(&["ruff"])
        .operands(&[&["format"]])
        .example("ruff format src"),
    Pattern::of(&["ruff"])
        .with(&["--fix", "--fix-only", "--add-noqa"])
        .unless(&["--diff"])
        .example("ruff check --fix src"),
    Pattern::of(&["pyupgrade"]).example("pyupgrade src"),
    Pattern::of(&["autopep8"])
        .with(IN_PLACE)
        .example("autopep8 -i src"),
    Pattern::of(&["autoflake"])
        .with(IN_PLACE)
        .example("autoflake -i src"),
    Pattern::of(&["docformatter"])
        .with(IN_PLACE)
        .example("docformatter -i src"),
    Pattern::of(&["yapf"]).with(IN_PLACE).example("yapf -i src"),
    Pattern::of(&["hatch"])
        .operands(&[&["fmt"]])
        .example("hatch fmt"),
    Pattern::of(&["rye"])
        .operands(&[&["fmt"]])
        .example("rye fmt"),
    Pattern::of(&["uv"])
        .operands(&[&["format"]])
        .example("uv format"),
    // JavaScript
    Pattern::of(&["prettier"])
        .with(WRITE)
        .example("prettier -w src"),
    Pattern::of(&["biome"])
        .with(&["--write", "--fix", "--apply", "--apply-unsafe"])
        .example("biome check --write src"),
    Pattern::of(&["deno"])
        .operands(&[&["fmt"]])
        .example("deno fmt"),
    Pattern::of(&["dprint"])
        .operands(&[&["fmt"]])
        .example("dprint fmt"),
    Pattern::of(&["oxfmt"])
        .unless(&["--list-different"])
        .example("oxfmt src"),
    // Rust
    Pattern::of(&["rustfmt"])
        .unless(RUSTFMT_PRINTS)
        .example("rustfmt src"),
    Pattern::of(&["cargo"])
        .operands(&[&["fmt"]])
        .unless(RUSTFMT_PRINTS)
        .example("cargo fmt"),
    Pattern::of(&["cargo"])
        .operands(&[&["fix"]])
        .example("cargo fix"),
    // Go
    Pattern::of(&["go"])
        .operands(&[&["fmt"]])
        .unless(&["-n"])
        .example("go fmt ./..."),
    Pattern::of(&["go"])
        .operands(&[&["fix"]])
        .unless(&["-n", "-diff"])
        .example("go fix ./..."),
    Pattern::of(&["gofmt"]).with(WRITE).example("gofmt -w src"),
    Pattern::of(&["gofumpt"])
        .with(WRITE)
        .example("gofumpt -w src"),
    Pattern::of(&["goimports"])
        .with(WRITE)
        .example("goimports -w src"),
    Pattern::of(&["golines"])
        .with(WRITE)
        .example("golines -w src"),
    Pattern::of(&["golangci-lint"])
        .operands(&[&["fmt"]])
        .unless(&["-d"])
        .example("golangci-lint fmt"),
    // C, the JVM, .NET and mobile
    Pattern::of(&["clang-format"])
        .with(&["-i"])
        .unless(&["-n", "--dry-run"])
        .example("clang-format -i src"),
    Pattern::of(&["clang-tidy"])
        .with(&["-fix", "--fix", "-fix-errors", "--fix-errors"])
        .example("clang-tidy -fix src"),
    Pattern::of(&["google-java-format"])
        .with(&["-i", "-r", "--replace"])
        .example("google-java-format -i src"),
    Pattern::of(&["ktlint"])
        .with(&["-F", "--format"])
        .example("ktlint -F src"),
    Pattern::of(&["scalafmt"])
        .unless(&["--test", "--list", "--stdout"])
        .example("scalafmt src"),
    Pattern::of(&["dotnet"])
        .operands(&[&["format"]])
        .example("dotnet format"),
    Pattern::of(&["csharpier"])
        .operands(&[&["format"]])
        .example("csharpier format src"),
    Pattern::of(&["dart"])
        .operands(&[&["format"]])
        .unless(&["-o=none", "-o=show", "--output=none", "--output=show"])
        .example("dart format src"),
    Pattern::of(&["dart"])
        .operands(&[&["fix"]])
        .with(&["--apply"])
        .example("dart fix --apply"),
    Pattern::of(&["swiftformat"])
        .unless(&["--lint", "--dryrun"])
        .example("swiftformat src"),
    Pattern::of(&["swift-format"])
        .with(IN_PLACE)
        .example("swift-format -i src"),
    Pattern::of(&["swift"])
        .operands(&[&["format"]])
        .with(IN_PLACE)
        .example("swift format -i src"),
    // Other languages
    Pattern::of(&["rubocop"])
        .with(RUBOCOP_FIXES)
        .example("rubocop -a src"),
    Pattern::of(&["php-cs-fixer"])
        .operands(&[&["fix"]])
        .example("php-cs-fixer fix src"),
    Pattern::of(&["phpcbf"]).example("phpcbf src"),
    Pattern::of(&["pint"])
        .unless(&["--test"])
        .example("pint src"),
    Pattern::of(&["mix"])
        .operands(&[&["format"]])
        .example("mix format"),
    Pattern::of(&["gleam"])
        .operands(&[&["format"]])
        .example("gleam format"),
    Pattern::of(&["zig"])
        .operands(&[&["fmt"]])
        .example("zig fmt src"),
    Pattern::of(&["stylua"])
        .unless(&["-c"])
        .example("stylua src"),
    Pattern::of(&["shfmt"]).with(WRITE).example("shfmt -w src"),
    // Configuration, data and prose
    Pattern::of(&["terraform"])
        .operands(&[&["fmt"]])
        .unless(&["-check", "-write=false"])
        .example("terraform fmt"),
    Pattern::of(&["tofu"])
        .operands(&[&["fmt"]])
        .unless(&["-check", "-write=false"])
        .example("tofu fmt"),
    Pattern::of(&["taplo"])
        .operands(&[&["fmt"]])
        .example("taplo fmt"),
    Pattern::of(&["taplo"])
        .operands(&[&["format"]])
        .example("taplo format"),
    Pattern::of(&["yamlfmt"])
        .unless(&["-dry", "-lint"])
        .example("yamlfmt src"),
    Pattern::of(&["mdformat"]).example("mdformat src"),
    Pattern::of(&["nixfmt"])
        .unless(&["-c"])
        .example("nixfmt src"),
    Pattern::of(&["nix"])
        .operands(&[&["fmt"]])
        .example("nix fmt"),
    Pattern::of(&["sqlfluff"])
        .operands(&[&["fix"]])
        .example("sqlfluff fix src"),
    Pattern::of(&["sqlfluff"])
        .operands(&[&["format"]])
        .example("sqlfluff format src"),
    Pattern::of(&["buf"])
        .operands(&[&["format"]])
        .with(WRITE)
        .example("buf format -w"),
    Pattern::of(&["codespell"])
        .with(&["-w", "--write-changes"])
        .example("codespell -w src"),
    Pattern::of(&["typos"])
        .with(&["-w", "--write-changes"])
        .example("typos -w src"),
    // Programs that run formatters, or rewrite files as one does
    Pattern::of(&["treefmt"]).example("treefmt"),
    Pattern::of(&["lint-staged"]).example("lint-staged"),
    Pattern::of(&["npm"])
        .operands(&[&["audit"], &["fix"]])
        .example("npm audit fix"),
    Pattern::of(&["git"])
        .with(&["--autostash"])
        .example("git pull --autostash"),
];

/// Marks an otherwise opaque run that rewrites source files.
pub fn recognize(call: &mut Invocation) {
    let run = call.run();
    if run.nature == Nature::Opaque && reformats(run) {
        run.nature = Nature::Reformats;
    }
}

/// Whether a row decides what the run does, so that we need not guess.
pub fn is_known(run: &Run) -> bool {
    run.spellings()
        .any(|run| known_formatter_writes(run).is_some())
}

fn reformats(run: &Run) -> bool {
    // In `yarn prettier src` the real program knows better than the name of a task does.
    let by_alias = run.alias.as_deref().and_then(known_formatter_writes);
    by_alias
        .or_else(|| known_formatter_writes(run))
        .unwrap_or_else(|| seems_to_format(run))
}

/// Whether a known formatter writes. `None` for any other program.
fn known_formatter_writes(run: &Run) -> Option<bool> {
    // Some carry their version, as `clang-format-18` does, but the digit of `autopep8` is none.
    let program = run
        .program
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    // It runs the project's hooks, and no option keeps those from writing.
    if program == "pre-commit" {
        return Some(matches!(SYNTAX.operands(run).next(), None | Some("run")));
    }
    let formatter = FORMATTERS
        .iter()
        .filter(|row| {
            row.programs.contains(&program) || row.programs.contains(&run.program.as_str())
        })
        .find(|row| row.operands_match(run, &SYNTAX))?;
    if formatter.with.is_empty() && only_prints(run) {
        return Some(false);
    }
    Some(formatter.options_match(run, &SYNTAX))
}

fn only_prints(run: &Run) -> bool {
    // A lone `-` makes it a filter from standard input to standard output.
    is_preview(run, CHECKING_OPTIONS) || gives_exactly(&run.args, &["-"])
}

fn seems_to_format(run: &Run) -> bool {
    let writes = gives_exactly(&run.args, WRITING_OPTIONS) || runs_formatting_task(run, &SYNTAX);
    writes && !is_preview(run, CHECKING_OPTIONS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::tests::read;

    fn is_reformatting(command: &str) -> bool {
        read(command)
            .runs()
            .any(|run| run.nature == Nature::Reformats)
    }

    #[test]
    fn each_example_reformats_until_an_option_keeps_it_from_writing() {
        for Pattern {
            example, unless, ..
        } in FORMATTERS
        {
            assert!(is_reformatting(example), "{example}");
            for option in *unless {
                assert!(
                    !is_reformatting(&format!("{example} {option}")),
                    "{example} {option}"
                );
            }
        }
    }
}
