//! Which tests a command picks, read from its arguments with the help of its [`Runner`].

use super::runner::{Operands, Runner};
use super::runners::TEST_TASKS;
use crate::util::paths::{wildcard, without_padding};

/// Arguments past this many are not looked at.
const MAX_WORDS: usize = 200;
const MAX_CLUSTER_LETTERS: usize = 8;

/// With one of these, no runner runs a test.
const PRETENDING: &[&str] = &[
    "-h",
    "--help",
    "--version",
    "--dry-run",
    "--no-run",
    "--list",
];

/// Operands that are subcommands, or that stand for everything.
#[rustfmt::skip]
const NO_SELECTION: &[&str] = &[
    "run", "run-script", "discover", "nextest", "artisan", "all", "./...", "...", "//...", "*.sln",
    "*.slnx", "+*",
];

/// The variables by which a Makefile is usually told which tests to run.
#[rustfmt::skip]
const SELECTING_VARIABLES: &[&str] = &[
    "TEST", "TESTS", "T", "K", "SPEC", "FILE", "FILES", "FILTER", "PATTERN", "RUN", "ONLY", "PKG", "PKGS",
    "PACKAGE", "TEST_NAME", "TEST_PATH", "*ARGS",
];

/// What a command says about which tests to run. All of it is empty for the whole suite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Options that leave tests out, each with its value: `-k=total`. Every one narrows the run further.
    pub filters: Vec<String>,
    /// The files, packages or names to run. Every one adds tests to the run.
    pub targets: Vec<String>,
    /// A script or a task that is named for one part of the tests: `test:e2e`.
    pub suite: Option<String>,
}

impl Selection {
    /// Reads the arguments of a run of `runner`.
    pub fn of<'w>(runner: &Runner, words: impl IntoIterator<Item = &'w str>) -> Selection {
        let mut selection = Selection::default();
        let mut words = words.into_iter().take(MAX_WORDS).peekable();
        let mut tasks = Vec::new();
        while let Some(word) = words.next() {
            if word == "--" {
                continue;
            }
            if !word.starts_with('-') {
                let awaits_task = tasks.is_empty() || runner.operands == Operands::Tasks;
                if awaits_task && is_task(runner, word) {
                    tasks.push(word);
                } else {
                    selection.add_operand(runner, word);
                }
                continue;
            }
            let (name, mut value) = split_option(runner, word);
            if value.is_none() {
                value = words.next_if(|next| is_value_of(runner, &name, next, tasks.is_empty()));
            }
            selection.add_option(runner, &name, value);
        }
        if !tasks.iter().any(|task| is_plain_task(task)) {
            selection.suite = tasks.first().map(|task| (*task).to_owned());
        }
        selection
    }

    fn add_operand(&mut self, runner: &Runner, word: &str) {
        if runner.operands != Operands::Tasks {
            if !is_among(NO_SELECTION, word) {
                self.targets.push(word.to_owned());
            }
            return;
        }
        // `ARGS=-v` selects nothing, and `ARGS="-k total"` does.
        if let Some((name, value)) = word.split_once('=')
            && is_among(SELECTING_VARIABLES, name)
            && value.split_whitespace().any(is_selecting_word)
        {
            self.filters.push(word.to_owned());
        }
    }

    fn add_option(&mut self, runner: &Runner, name: &str, value: Option<&str>) {
        if value == Some("false") {
            return;
        }
        let whole = match value {
            Some(value) => format!("{name}={value}"),
            None => name.to_owned(),
        };
        let narrows = narrowing(runner).any(|entry| {
            let text = if entry.contains('=') { &whole } else { name };
            wildcard(entry, text)
        });
        if narrows || PRETENDING.contains(&name) {
            self.filters.push(whole);
        }
    }

    /// The first filter that this selection has and `wanted` lacks. `wanted` may hold wildcards.
    pub fn filter_beyond(&self, wanted: &Selection) -> Option<&str> {
        let mut filters = self.filters.iter().map(String::as_str);
        filters.find(|filter| !wanted.filters.iter().any(|it| fits(it, filter)))
    }

    /// Whether one of its targets is among those of `wanted`, so that the others only add to it.
    pub fn shares_target_with(&self, wanted: &Selection) -> bool {
        let mut targets = self.targets.iter();
        targets.any(|target| wanted.targets.iter().any(|it| fits(it, target)))
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    without_padding(pattern) == without_padding(text) || wildcard(pattern, text)
}

fn is_among(patterns: &[&str], word: &str) -> bool {
    patterns.iter().any(|pattern| wildcard(pattern, word))
}

fn narrowing(runner: &Runner) -> impl Iterator<Item = &'static str> {
    runner.narrowing.iter().copied().flatten().copied()
}

/// Whether the word is the subcommand, script or task that runs the tests.
fn is_task(runner: &Runner, word: &str) -> bool {
    if runner.is_script && runner.operands != Operands::Paths {
        return is_among(TEST_TASKS, word);
    }
    matches!(word, "test" | "t")
}

fn is_plain_task(task: &str) -> bool {
    matches!(task, "test" | "tests" | "t" | "spec")
}

fn is_selecting_word(word: &str) -> bool {
    !word.starts_with('-') && !is_among(NO_SELECTION, word) && word.parse::<u32>().is_err()
}

fn takes_value(runner: &Runner, name: &str) -> bool {
    let mut names = narrowing(runner).filter_map(|entry| Some(entry.split_once('=')?.0));
    runner.valued.contains(&name) || names.any(|it| wildcard(it, name))
}

/// An option's name, and its value if that is in the same word. Of a cluster such as `-xvk`, only
/// the letter that takes a value matters.
fn split_option<'w>(runner: &Runner, word: &'w str) -> (String, Option<&'w str>) {
    let (name, value) = match word.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (word, None),
    };
    let is_known = takes_value(runner, name) || narrowing(runner).any(|entry| entry == name);
    if is_known || name.starts_with("--") || !runner.has_clusters {
        return (name.to_owned(), value);
    }
    for (at, letter) in name.char_indices().skip(1).take(MAX_CLUSTER_LETTERS) {
        let short = format!("-{letter}");
        if takes_value(runner, &short) {
            let rest = &word[at + letter.len_utf8()..];
            return (short, Some(rest).filter(|rest| !rest.is_empty()));
        }
    }
    (name.to_owned(), value)
}

/// Whether `next` belongs to the option before it. A plugin's option is not in the table, so the
/// word's own looks must then decide.
fn is_value_of(runner: &Runner, option: &str, next: &str, awaits_task: bool) -> bool {
    if next.starts_with('-') {
        return false;
    }
    // In `pnpm -w test` and `pnpm -r test`, these letters are the package manager's own.
    if awaits_task && runner.is_script && runner.valued.contains(&option) && is_task(runner, next) {
        return false;
    }
    if takes_value(runner, option) || looks_like_setting(next) {
        return true;
    }
    runner.operands == Operands::Paths && option.starts_with("--") && !looks_like_tests(next)
}

fn looks_like_setting(word: &str) -> bool {
    word.trim_end_matches(['%', 's', 'm'])
        .parse::<f64>()
        .is_ok()
        || matches!(word, "true" | "false" | "auto")
}

fn looks_like_tests(word: &str) -> bool {
    let word = word.to_lowercase();
    ["/", "::", "test", "spec"]
        .iter()
        .any(|sign| word.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::programs::testing::runner_of;
    use crate::shell::tests::read;

    fn selected(command: &str) -> String {
        let effects = read(command);
        let (runner, run) = effects.runs().find_map(runner_of).expect(command);
        let selection = Selection::of(runner, run.args.iter().map(|word| word.text.as_str()));
        [selection.filters, selection.targets].concat().join(" ")
    }

    #[test]
    fn options_that_leave_nothing_out_select_nothing() {
        for command in [
            "pytest -xvs --tb short -n 4 --cov src --cov-report term -p no:cacheprovider -ra",
            "python -m pytest --maxfail 1 --timeout 60 --dist loadfile -W error",
            "python -m unittest discover -v -p 'test_*.py'",
            "cargo +nightly test --workspace --features a,b -j 2 -- --nocapture --test-threads 1",
            "cargo nextest run --no-fail-fast",
            "go test -race -cover -count=1 -timeout 5m -tags e2e -coverprofile c.out ./...",
            "jest --ci --maxWorkers 50% --config jest.config.js -w 2",
            "vitest run --reporter dot --coverage",
            "mocha -t 5000 --reporter dot --exit",
            "npm test -- --watchAll=false --silent",
            "npm run -s test",
            "pnpm -r test",
            "pnpm -w test --run",
            "rspec -f d --fail-fast --seed 1",
            "phpunit -c phpunit.xml --colors=never --testdox",
            "mvn -q -B clean test -Dfile.encoding=UTF-8 -DskipTests=false",
            "./gradlew test -x lint --console plain",
            "dotnet test App.sln -c Release --no-build --verbosity minimal -nologo",
            "make test V=1 ARGS=-v",
        ] {
            assert_eq!(selected(command), "", "{command}");
        }
    }

    #[test]
    fn filters_and_targets_are_found_however_they_are_written() {
        for (command, expected) in [
            ("pytest -xvk total", "-k=total"),
            ("pytest -ktotal", "-k=total"),
            ("pytest -m 'not slow' --lf", "-m=not slow --lf"),
            ("pytest --no-header tests/a.py::b", "tests/a.py::b"),
            ("pytest -h", "-h"),
            ("python -m unittest -v tests.test_tax", "tests.test_tax"),
            ("cargo test --release total", "total"),
            ("cargo test -p core -- --skip slow", "-p=core --skip=slow"),
            ("go test -run=Total ./cart", "-run=Total ./cart"),
            ("jest --coverage cart", "cart"),
            ("npm test -- -t adds", "-t=adds"),
            ("npm test -w web", "-w=web"),
            ("pnpm --filter web test", "--filter=web"),
            ("vitest list", "list"),
            ("mocha -g adds", "-g=adds"),
            ("rspec spec/a_spec.rb:12", "spec/a_spec.rb:12"),
            ("phpunit --filter testTotal", "--filter=testTotal"),
            ("mvn test -Dtest=CartTest", "-Dtest=CartTest"),
            ("mvn verify -DskipTests=true", "-DskipTests=true"),
            ("gradle build -x test", "-x=test"),
            ("dotnet test --filter Name~Total", "--filter=Name~Total"),
            ("make test ARGS='-k total'", "ARGS=-k total"),
        ] {
            assert_eq!(selected(command), expected, "{command}");
        }
    }
}
