//! The roles of the programs with which a project is set up, built and checked.

use super::table::RoleTable;
use crate::model::{Nature, Role, Run};
use crate::shell::pattern::{ANY_PROGRAM, Pattern, is_preview, is_preview_option};
use crate::shell::programs::testing::runner_of;

pub const NODE_PACKAGE_MANAGERS: &[&str] = &["npm", "pnpm", "yarn", "bun"];

#[rustfmt::skip]
const INSTALLERS: &[&str] = &[
    "pip", "pip3", "uv", "poetry", "conda", "npm", "pnpm", "yarn", "cargo", "go", "gem", "bundle",
    "apt", "apt-get", "brew", "docker",
];
#[rustfmt::skip]
const DOWNLOADS: &[&str] = &[
    "install", "i", "ci", "add", "get", "fetch", "download", "pull", "sync", "update",
];

#[rustfmt::skip]
pub const TABLES: &[RoleTable] = &[
    RoleTable::new(Role::Unpublishes, &[
        Pattern::of(&["npm", "pnpm", "cargo", "gem"]).operands(&[&["unpublish", "yank"]])
            .example("npm unpublish shop@1.0.0"),
    ]),
    RoleTable::new(Role::Installs, &[
        Pattern::of(INSTALLERS).operands(&[DOWNLOADS]).example("python -m pip install flask"),
        Pattern::of(INSTALLERS).operands(&[&["*"], DOWNLOADS]).example("go mod download"),
    ]),
    // Without a package's name, these only install what the project lists already.
    RoleTable::new(Role::ChangesDependencies, &[
        Pattern::of(NODE_PACKAGE_MANAGERS)
            .operands(&[&["add", "remove", "install", "i", "uninstall"], &["*"]])
            .example("npm install zod"),
        Pattern::of(&["cargo", "uv", "poetry", "bundle"]).operands(&[&["add", "remove"], &["*"]])
            .example("cargo add serde"),
    ]),
    RoleTable::new(Role::Test, &[
        Pattern::of(ANY_PROGRAM).when(starts_test_runner).example("cargo test"),
    ]),
    RoleTable::new(Role::RunsSeveralTasks, &[
        Pattern::of(&["make", "just", "gradle", "gradlew", "mvn", "mvnw"]).example("make lint test"),
    ]),
    RoleTable::new(Role::OnlyPretends, &[
        Pattern::of(ANY_PROGRAM).when(only_describes).example("pytest --collect-only"),
        Pattern::of(TASK_RUNNERS).with(&["-n"]).example("make -n test"),
    ]),
    RoleTable::new(Role::ChangesDatabase, &[
        Pattern::of(&["createdb", "dropdb", "createuser", "dropuser", "pg_restore", "mysqlimport"])
            .example("pg_restore -d app dump"),
    ]),
    RoleTable::new(Role::Unpacks, &[
        Pattern::of(&["tar", "unzip"]).example("tar xf site.tar -C public"),
    ]),
];

const TASK_RUNNERS: &[&str] = &["make", "just"];
const DESCRIBING_OPTIONS: &[&str] = &["--version", "--collect-only", "--no-run", "--list"];

fn starts_test_runner(run: &Run) -> bool {
    !matches!(run.nature, Nature::Builtin | Nature::Transparent) && runner_of(run).is_some()
}

fn only_describes(run: &Run) -> bool {
    is_preview(run, DESCRIBING_OPTIONS)
}

/// Whether `option`, one of the run's arguments, makes a check succeed without doing its work.
pub fn makes_pretend(run: &Run, option: &str) -> bool {
    match option {
        "-n" => TASK_RUNNERS.contains(&run.program.as_str()),
        // Before a value, it names a host.
        "-h" => run.args.last().is_some_and(|word| word.text == option),
        _ => is_preview_option(option, DESCRIBING_OPTIONS),
    }
}

/// The formatters whose arguments name the files that they rewrite.
#[rustfmt::skip]
const FORMATTERS_OF_NAMED_FILES: &[&str] = &[
    "black", "isort", "ruff", "autopep8", "yapf", "rustfmt", "gofmt", "goimports", "clang-format",
    "prettier", "eslint", "biome",
];
/// The word after one of these names a file that the formatter only reads.
const CONFIGURATION_OPTIONS: &[&str] = &["-c", "--config", "--config-path", "--ignore-path"];

/// The arguments of a formatter that it rewrites, if they turn out to name files.
pub fn files_given_to_formatter(run: &Run) -> Vec<&str> {
    if run.nature != Nature::Reformats || !FORMATTERS_OF_NAMED_FILES.contains(&run.program.as_str())
    {
        return Vec::new();
    }
    let mut files = Vec::new();
    let mut previous = "";
    for word in &run.args {
        if !CONFIGURATION_OPTIONS.contains(&previous) {
            files.push(word.text.as_str());
        }
        previous = &word.text;
    }
    files
}
