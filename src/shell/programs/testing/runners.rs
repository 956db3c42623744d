//! The test runners that the catalog knows. The first row that fits a run decides.
//!
//! To add one, give the ways to call it, each with an example, and the options that leave tests out.
//! Its summary lines go in `summary_lines.rs`.

use super::runner::{DOTNET, GO, JAVASCRIPT, JVM, Operands, PHP, PYTHON, RUBY, RUST, Runner};
use crate::model::{Nature, Run};
use crate::shell::pattern::{ANY_OPERANDS, ANY_PROGRAM, Pattern, Syntax, Valued};
use crate::util::paths;

const SYNTAX: Syntax = Syntax {
    valued: Valued::Unknown,
    fillers: &["+*"],
    max_words: 24,
    ..Syntax::PLAIN
};

/// The names that projects give to a script or a task that runs tests.
#[rustfmt::skip]
pub(super) const TEST_TASKS: &[&str] = &[
    "test", "tests", "t", "spec", "test[:_-]*", "*[:_-]test", "*[:_-]tests", "test[A-Z]*", "*Test",
];

#[rustfmt::skip]
const PYTEST_NARROWING: &[&str] = &[
    "-k=*", "-m=*", "--deselect=*", "--ignore=*", "--ignore-glob=*", "--lf", "--last-failed", "--sw",
    "--stepwise", "--testmon", "--picked", "--splits=*", "--co", "--collect-only", "--collectonly",
    "--fixtures", "--fixtures-per-test", "--markers", "--setup-only", "--setup-plan", "--cache-show",
    "-V",
];
#[rustfmt::skip]
const PYTEST_VALUED: &[&str] = &[
    "-c", "-n", "-o", "-p", "-r", "-W", "--basetemp", "--confcutdir", "--config-file", "--cov",
    "--cov-config", "--cov-report", "--ds", "--html", "--junit-xml", "--junitxml", "--log-file",
    "--override-ini", "--rootdir",
];
#[rustfmt::skip]
const PYTHON_PROJECT: &[&str] = &[
    "pyproject.toml", "pytest.ini", "setup.cfg", "setup.py", "tox.ini", "requirements.txt", "manage.py",
];

/// A package's script may start any of JavaScript's runners, so they share these two lists.
#[rustfmt::skip]
const JAVASCRIPT_NARROWING: &[&str] = &[
    "-t=*", "-g=*", "--grep=*", "--grep-invert=*", "--fgrep=*", "--match=*", "--filter=*",
    "--testNamePattern=*", "--test-name-pattern=*", "--test-skip-pattern=*", "--testPathPattern*=*",
    "--testPathIgnorePatterns=*", "--exclude=*", "--ignore=*", "--dir=*", "--spec=*", "--project=*",
    "--selectProjects=*", "--shard=*", "--changed", "--changedSince=*", "--lastCommit", "--onlyChanged",
    "--only-changed", "--onlyFailures", "--last-failed", "--test-only", "--only", "-o", "--affected",
    "--findRelatedTests", "--listTests", "--showConfig", "--clearCache", "--init", "--dry",
];
#[rustfmt::skip]
const JAVASCRIPT_VALUED: &[&str] = &[
    "-c", "-r", "-C", "-R", "-w", "-j", "--config", "--configuration", "--coverageDirectory",
    "--coverageProvider", "--coverageReporters", "--coverage.provider", "--coverage.reporter",
    "--coverage-reporter", "--cwd", "--env", "--environment", "--import", "--loader", "--loglevel",
    "--mode", "--outputFile", "--pool", "--prefix", "--preload", "--reporter", "--reporters",
    "--require", "--root", "--rootDir", "--test-reporter", "--testEnvironment", "--trace", "--browsers",
];

#[rustfmt::skip]
static RUNNERS: &[Runner] = &[
    Runner {
        patterns: &[Pattern::of(&["pytest", "py.test"]).example("python -m pytest -q")],
        language: PYTHON,
        narrowing: &[PYTEST_NARROWING],
        valued: PYTEST_VALUED,
        has_clusters: true,
        project_markers: PYTHON_PROJECT,
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[Pattern::of(&["unittest", "nose2", "nosetests"]).example("python3 -m unittest")],
        language: PYTHON,
        narrowing: &[&["-k=*", "-p=test_[a-z]*", "--pattern=test_[a-z]*"]],
        valued: &["-t", "--top-level-directory"],
        has_clusters: true,
        project_markers: PYTHON_PROJECT,
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[
            Pattern::of(&["manage.py", "django-admin"]).operands(&[&["test"]]).example("python manage.py test"),
        ],
        language: PYTHON,
        narrowing: &[&["-k=*", "--tag=*", "--exclude-tag=*", "--pattern=*"]],
        valued: &["-v", "--settings", "--testrunner"],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[Pattern::of(&["tox", "nox"]).example("tox")],
        language: PYTHON,
        is_script: true,
        narrowing: &[PYTEST_NARROWING, &["-e=*", "--session=*", "--notest", "-l"]],
        valued: PYTEST_VALUED,
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[
            Pattern::of(&["cargo"]).operands(&[&["test", "t", "nextest"]]).example("cargo +nightly test"),
        ],
        language: RUST,
        operands: Operands::Names,
        narrowing: &[&[
            "-p=*", "--package=*", "--exclude=*", "--lib", "--doc", "--bins", "--bin=*", "--test=*",
            "--example=*", "--examples", "--bench=*", "--benches", "--skip=*", "--ignored", "-E=*",
            "--filterset=*", "--partition=*",
        ]],
        valued: &[
            "-j", "-F", "-P", "-Z", "--features", "--profile", "--target", "--target-dir", "--color",
            "--config", "--format", "--manifest-path", "--message-format", "--status-level",
        ],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[
            Pattern::of(&["go"]).operands(&[&["test"]]).example("go test ./..."),
            Pattern::of(&["gotestsum"]).example("gotestsum -- ./..."),
        ],
        language: GO,
        narrowing: &[&[
            "-run=*", "--run=*", "-test.run=*", "-skip=*", "-short", "-list=*", "-c", "-n", "-count=0",
        ]],
        valued: &[
            "-C", "-o", "-p", "-bench", "-covermode", "-coverpkg", "-coverprofile", "-cpu", "-gcflags",
            "-ldflags", "-mod", "-parallel", "-shuffle", "-tags", "-timeout", "-vet",
        ],
        project_markers: &["go.mod", "go.work"],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[Pattern::of(&["mocha"]).example("npx mocha --exit")],
        language: JAVASCRIPT,
        narrowing: &[&["-g=*", "--grep=*", "-f=*", "--fgrep=*", "--ignore=*", "--exclude=*", "-V"]],
        valued: &["-r", "-R", "-t", "-s", "-u", "--require", "--config", "--file"],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[
            Pattern::of(&["jest", "vitest", "ava", "jasmine"]).example("pnpm vitest run"),
            Pattern::of(&["bun", "deno", "playwright", "react-scripts", "ng"]).operands(&[&["test"]])
                .example("bun test"),
            Pattern::of(&["cypress"]).operands(&[&["run"]]).example("npx cypress run"),
            Pattern::of(&["node", "tsx"]).with(&["--test"]).example("node --test"),
        ],
        language: JAVASCRIPT,
        operands: Operands::Names,
        narrowing: &[JAVASCRIPT_NARROWING],
        valued: JAVASCRIPT_VALUED,
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[
            Pattern::of(&["npm"]).operands(&[TEST_TASKS]).example("npm test"),
            Pattern::of(&["npm"]).operands(&[&["run", "run-script"], TEST_TASKS]).example("npm run test:unit"),
        ],
        narrowing: &[JAVASCRIPT_NARROWING, &["-w=[!0-9]*", "--workspace=*"]],
        ..PACKAGE_SCRIPT
    },
    Runner {
        patterns: &[
            Pattern::of(&["pnpm", "yarn"]).operands(&[TEST_TASKS]).example("pnpm --filter web test"),
            Pattern::of(&["pnpm", "yarn", "bun"]).operands(&[&["run"], TEST_TASKS]).example("bun run test"),
            Pattern::of(&["yarn"]).operands(&[&["workspace"], &["*"], TEST_TASKS])
                .example("yarn workspace web test"),
        ],
        narrowing: &[JAVASCRIPT_NARROWING, &["-F=*"]],
        ..PACKAGE_SCRIPT
    },
    Runner {
        patterns: &[
            Pattern::of(&["turbo", "nx", "lerna"]).operands(&[ANY_OPERANDS, TEST_TASKS])
                .example("npx turbo run lint test"),
        ],
        operands: Operands::Tasks,
        narrowing: &[&["-F=*", "--filter=*", "--scope=*", "--projects=*", "--affected", "--dry"]],
        ..PACKAGE_SCRIPT
    },
    Runner {
        patterns: &[
            Pattern::of(&["rspec"]).example("bundle exec rspec"),
            Pattern::of(&["rails"]).operands(&[TEST_TASKS]).example("bin/rails test"),
        ],
        language: RUBY,
        narrowing: &[&[
            "-e=*", "--example=*", "-E=*", "--example-matches=*", "-t=*", "--tag=*", "-P=*", "--pattern=*",
            "--exclude-pattern=*", "--only-failures", "--next-failure", "-n=*", "--name=*", "--init",
        ]],
        valued: &["-f", "-r", "-I", "-o", "--format", "--require", "--out", "--options"],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[
            Pattern::of(&["phpunit", "phpunit.phar", "pest", "paratest"]).example("vendor/bin/phpunit"),
            Pattern::of(&["artisan"]).operands(&[&["test"]]).example("./artisan test"),
            Pattern::of(&["php"]).operands(&[&["artisan"], &["test"]]).example("php artisan test"),
        ],
        language: PHP,
        narrowing: &[&[
            "--filter=*", "--exclude-filter=*", "--group=*", "--exclude-group=*", "--testsuite=*",
            "--exclude-testsuite=*", "--covers=*", "--dirty", "--list-*",
        ]],
        valued: &[
            "-c", "-d", "--configuration", "--bootstrap", "--coverage-clover", "--coverage-html",
            "--log-junit",
        ],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[
            Pattern::of(&["mvn", "mvnw", "mvnw.cmd", "mvnd"])
                .operands(&[ANY_OPERANDS, &["test", "integration-test", "verify", "package", "install"]])
                .example("./mvnw clean test"),
        ],
        language: JVM,
        is_script: true,
        operands: Operands::Tasks,
        narrowing: &[&[
            "-Dtest=*", "-Dit.test=*", "-Dgroups=*", "-DexcludedGroups=*", "-pl=*", "--projects=*", "-rf=*",
            "-DskipTests", "-DskipITs", "-Dmaven.test.skip", "-Dmaven.test.skip.exec",
            // With these, the build succeeds whatever the tests do.
            "-Dmaven.test.failure.ignore", "-DtestFailureIgnore", "-fn", "--fail-never",
        ]],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[
            Pattern::of(&["gradle", "gradlew", "gradlew.bat"]).operands(&[ANY_OPERANDS, TEST_TASKS])
                .example("./gradlew :app:test"),
            Pattern::of(&["gradle", "gradlew", "gradlew.bat"]).operands(&[ANY_OPERANDS, &["check", "build"]])
                .example("gradle clean check"),
            Pattern::of(&["sbt"]).operands(&[ANY_OPERANDS, TEST_TASKS]).example("sbt test"),
        ],
        language: JVM,
        is_script: true,
        operands: Operands::Tasks,
        narrowing: &[&[
            "--tests=*", "-x=*[tT]est*", "-x=check", "--exclude-task=*[tT]est*", "-m", "--test-dry-run",
        ]],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[Pattern::of(&["dotnet"]).operands(&[&["test"]]).example("dotnet test App.sln")],
        language: DOTNET,
        narrowing: &[&["--filter=*", "-t", "--list-tests"]],
        valued: &[
            "-c", "-f", "-l", "-o", "-p", "-r", "-s", "-v", "--collect", "--logger", "--results-directory",
            "--settings",
        ],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[
            Pattern::of(&["mix", "swift", "dart", "flutter", "bazel"]).operands(&[&["test"]]).example("mix test"),
            Pattern::of(&["ctest", "bats", "shellspec"]).example("ctest --output-on-failure"),
        ],
        narrowing: &[&[
            "--only=*", "--exclude=*", "--failed", "--stale", "--filter=*", "--skip=*", "--name=*",
            "--plain-name=*", "--tags=*", "--test_filter=*", "-R=*", "-E=*", "-L=*", "-N", "--rerun-failed",
        ]],
        valued: &["-c", "-C", "-j", "--test-dir", "--preset"],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[
            Pattern::of(&["make", "gmake", "just", "task", "rake"]).operands(&[ANY_OPERANDS, TEST_TASKS])
                .example("make lint test"),
            Pattern::of(&["composer", "hatch", "pdm"]).operands(&[TEST_TASKS]).example("composer test"),
        ],
        is_script: true,
        operands: Operands::Tasks,
        narrowing: &[&["--filter=*", "--just-print", "--question"]],
        valued: &["-C", "-f"],
        ..Runner::DEFAULTS
    },
    Runner {
        patterns: &[Pattern::of(ANY_PROGRAM).when(is_test_script).example("bash scripts/run_tests.sh")],
        is_script: true,
        narrowing: &[&["-k=*", "--filter=*", "--grep=*"]],
        valued: &["-j", "-n", "-v"],
        ..Runner::DEFAULTS
    },
];

const PACKAGE_SCRIPT: Runner = Runner {
    language: JAVASCRIPT,
    is_script: true,
    operands: Operands::Names,
    valued: JAVASCRIPT_VALUED,
    ..Runner::DEFAULTS
};

/// `bin/test` and `runtests.py` are such scripts. The shell's own `test` is none.
fn is_test_script(run: &Run) -> bool {
    const NAMES: &[&str] = &["test", "tests", "runtests", "run[_-]tests"];
    let (stem, extension) = run.program.split_once('.').unwrap_or((&run.program, ""));
    if !stem.contains("test") || run.nature == Nature::Builtin {
        return false;
    }
    // `test.py` and `test.js` are more often an experiment than the project's suite.
    let is_experiment = stem == "test" && !matches!(extension, "" | "sh");
    !is_experiment && NAMES.iter().any(|name| paths::wildcard(name, stem))
}

/// The runner that `run` starts, and the spelling of the run that shows it: `pytest -q` for
/// `python -m pytest -q`.
pub fn runner_of(run: &Run) -> Option<(&'static Runner, &Run)> {
    run.spellings().find_map(|spelling| {
        let runner = RUNNERS
            .iter()
            .find(|runner| is_called_by(runner, spelling))?;
        Some((runner, spelling))
    })
}

fn is_called_by(runner: &Runner, run: &Run) -> bool {
    let mut patterns = runner.patterns.iter();
    patterns.any(|pattern| pattern.matches(run, &SYNTAX))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Role;
    use crate::shell::tests::read;

    #[test]
    fn each_example_is_a_run_of_its_row() {
        for runner in RUNNERS {
            for pattern in runner.patterns {
                let effects = read(pattern.example);
                let mut found = effects.runs().filter_map(runner_of);
                assert!(
                    found.any(
                        |(row, run)| std::ptr::eq(row, runner) && pattern.matches(run, &SYNTAX)
                    ),
                    "{}",
                    pattern.example
                );
                assert!(effects.has_role(Role::Test), "{}", pattern.example);
            }
        }
    }

    #[test]
    fn near_misses_run_no_tests() {
        for command in [
            "test -f a",
            "/usr/bin/test -f a",
            "python test.py",
            "npm install test",
            "cargo build --tests",
            "pip install pytest",
            "make build",
            "cat tests",
        ] {
            assert!(!read(command).has_role(Role::Test), "{command}");
        }
    }
}
