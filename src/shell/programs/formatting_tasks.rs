//! Tells from its name whether a project's own task reformats files, as `npm run lint:fix` does.
//!
//! We cannot see what a task runs, but projects name these tasks much alike.

use crate::model::Run;
use crate::shell::pattern::Syntax;

/// Their first operand, or the one after `run`, names a task. The rest are that task's arguments.
const TASK_RUNNERS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "deno", "composer", "just", "poe", "pdm", "hatch", "rye", "pixi",
    "mise", "turbo", "nx", "invoke", "inv", "bazel",
];
/// Each of their operands names a task.
const BUILD_TOOLS: &[&str] = &[
    "make", "gmake", "task", "rake", "tox", "nox", "gradle", "gradlew", "mvn", "mvnw", "sbt",
];

/// A task with one of these words in its name reformats, unless it also has a checking word.
const FORMATTING_WORDS: &[&str] = &[
    "fmt", "format", "reformat", "fix", "autofix", "prettier", "scalafmt",
];
const CHECKING_WORDS: &[&str] = &[
    "check", "diff", "dry", "test", "tests", "validate", "verify",
];
/// Tasks of Gradle, Maven and sbt, which may have the name of a module before them.
const FORMATTING_TASKS: &[&str] = &[
    "spotlessApply",
    "spotless:apply",
    "ktlintFormat",
    "scalafmtAll",
];

/// Whether the run is that of a task runner, and names a task that reformats.
pub fn runs_formatting_task(run: &Run, syntax: &Syntax) -> bool {
    let program = run.program.as_str();
    let mut operands = syntax.operands(run);
    if BUILD_TOOLS.contains(&program) {
        return operands.any(|task| !task.contains('=') && is_formatting_task(task));
    }
    if TASK_RUNNERS.contains(&program) {
        let task = operands.find(|word| !matches!(*word, "run" | "run-script" | "task"));
        return task.is_some_and(is_formatting_task);
    }
    // A project's own script, as in `./dev fmt`.
    run.spelled.contains('/') && matches!(operands.next(), Some("fmt" | "format"))
}

/// True for `lint:fix` and `spotlessApply`, but not for `format:check` or `test-format`.
fn is_formatting_task(task: &str) -> bool {
    let words: Vec<&str> = task.split([':', '-', '_', '.', '/']).collect();
    let formats = FORMATTING_TASKS.iter().any(|name| task.ends_with(name))
        || words.iter().any(|word| FORMATTING_WORDS.contains(word));
    let only_checks = words.iter().any(|word| CHECKING_WORDS.contains(word));
    // `check:fix` fixes what `check` finds.
    formats && (!only_checks || words.last() == Some(&"fix"))
}
