//! A row of the table of test runners.

use crate::shell::pattern::Pattern;

/// One test runner, or several that take the same arguments.
pub struct Runner {
    /// The ways to call it.
    pub(super) patterns: &'static [Pattern<'static>],
    /// The language whose tests it runs. `None` for one like `make`, which may run any.
    pub language: Option<&'static str>,
    /// It starts a script or a build of the project's, which may do more than run tests.
    pub is_script: bool,
    pub(super) operands: Operands,
    /// The options that leave tests out, or run none. `*` is a wildcard, and one that is written with
    /// `=` takes a value.
    pub(super) narrowing: &'static [&'static [&'static str]],
    /// The other options that take the next word as their value.
    pub(super) valued: &'static [&'static str],
    /// Whether `-xk total` is `-x -k total`. In `go test -cover` it is one option.
    pub(super) has_clusters: bool,
    /// If it runs only the tests below its working directory: the files that mark the top of a project.
    pub project_markers: &'static [&'static str],
}

/// What a runner's operands are, its subcommands aside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operands {
    /// Files, folders or modules of tests.
    Paths,
    /// Any part of a test's name or path.
    Names,
    /// Tasks of a build, which select no tests.
    Tasks,
}

impl Runner {
    pub(super) const DEFAULTS: Runner = Runner {
        patterns: &[],
        language: None,
        is_script: false,
        operands: Operands::Paths,
        narrowing: &[],
        valued: &[],
        has_clusters: false,
        project_markers: &[],
    };
}

pub(super) const PYTHON: Option<&str> = Some("python");
pub(super) const JAVASCRIPT: Option<&str> = Some("javascript");
pub(super) const RUST: Option<&str> = Some("rust");
pub(super) const GO: Option<&str> = Some("go");
pub(super) const RUBY: Option<&str> = Some("ruby");
pub(super) const PHP: Option<&str> = Some("php");
pub(super) const JVM: Option<&str> = Some("jvm");
pub(super) const DOTNET: Option<&str> = Some("dotnet");
