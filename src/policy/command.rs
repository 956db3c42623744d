//! Command patterns: a program, its leading operands, and options that must be present.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::values::written_as_text;
use crate::model::Run;
use crate::util::paths::{name, normalize, wildcard};
use crate::util::text::among;

/// Programs whose `-name` is one option, not four.
const NO_CLUSTERS: &[&str] = &[
    "find",
    "go",
    "java",
    "javac",
    "terraform",
    "tofu",
    "gcc",
    "clang",
    "openssl",
    "ffmpeg",
    "sqlite3",
];

/// Spellings of one option, and the commands that have it.
const SYNONYMS: &[(&[&str], &[&str])] = &[
    (
        &["--force", "-f"],
        &["git", "rm", "cp", "mv", "npm", "pnpm"],
    ),
    (&["--recursive", "-r", "-R"], &["rm", "cp"]),
    (&["--global", "-g"], &["npm", "pnpm", "bun"]),
    (&["--no-verify", "-n"], &["git commit"]),
    (&["--all", "-a"], &["git commit"]),
    (&["--all", "-A"], &["git add"]),
    (&["--delete", "-d"], &["git push", "git branch", "git tag"]),
    (&["--request", "-X"], &["curl"]),
    (&["--namespace", "-n"], &["kubectl", "helm"]),
];

#[derive(Clone, Debug, PartialEq)]
pub struct CommandPattern {
    written: String,
    program: String,
    args: Vec<String>,
}

impl CommandPattern {
    pub fn matches(&self, run: &Run) -> bool {
        (self.names_program(run) && self.fits_arguments(run))
            || run
                .alias
                .as_deref()
                .is_some_and(|alias| self.matches(alias))
    }

    /// Whether it is about the program that `run` starts, whatever the arguments.
    pub fn names_program(&self, run: &Run) -> bool {
        if run.program.is_empty() {
            return false;
        }
        if !self.program.contains('/') {
            let unversioned = run
                .program
                .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            let is_versioned =
                matches!(self.program.as_str(), "python" | "pip") && self.program == unversioned;
            return is_versioned || fits(&self.program, &run.program);
        }
        // `./ci/test.sh` is also `ci/test.sh`, its absolute path, and `./test.sh` after `cd ci`.
        let wanted = normalize(Path::new(&self.program));
        let found = normalize(
            &run.dir
                .as_deref()
                .unwrap_or(Path::new(""))
                .join(&run.spelled),
        );
        let mut found_parts = found.iter().rev();
        let same_path = wanted.iter().rev().all(|wanted| {
            found_parts
                .next()
                .is_some_and(|found| fits(&wanted.to_string_lossy(), &found.to_string_lossy()))
        });
        same_path || (wanted.is_absolute() && name(&wanted) == run.spelled)
    }

    /// The words after the program.
    pub fn args(&self) -> &[String] {
        &self.args
    }

    fn fits_arguments(&self, run: &Run) -> bool {
        if self.args == ["*"] {
            return !run.args.is_empty();
        }
        let mut operands = operands(run);
        let mut last_option = None;
        self.args.iter().filter(|word| *word != "--").all(|word| {
            if is_option(word) {
                last_option = Some(word);
                return match word.split_once('=') {
                    Some((option, value)) => has_value(run, option, value),
                    None => has_option(run, word),
                };
            }
            // Only the program knows whether a word after an option is that option's value.
            last_option
                .take()
                .is_some_and(|option| has_value(run, option, word))
                || operands
                    .find(|(found, may_be_value)| fits(word, found) || !may_be_value)
                    .is_some_and(|(found, _)| fits(word, found))
        })
    }
}

fn fits(pattern: &str, word: &str) -> bool {
    pattern == word || wildcard(pattern, word)
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// The words that are not options, each with whether it may belong to an option instead.
fn operands(run: &Run) -> impl Iterator<Item = (&str, bool)> {
    let (mut after_option, mut options_ended) = (false, false);
    run.args
        .iter()
        .skip(run.global_options)
        .filter_map(move |word| {
            let word = word.text.as_str();
            if is_option(word) && !options_ended {
                options_ended = word == "--";
                after_option = !options_ended && !word.contains('=');
                return None;
            }
            // So may a toolchain (`cargo +nightly test`) or a setting (`make V=1 test`).
            Some((
                word,
                std::mem::take(&mut after_option) || word.starts_with('+') || word.contains('='),
            ))
        })
}

/// A commit's message aside, which may say anything.
fn words(run: &Run) -> impl Iterator<Item = &str> {
    let is_message = |at: usize| {
        at > 0
            && run.program == "git"
            && run.operands().next() == Some("commit")
            && among(&run.args[at - 1].text, "-m -am --message")
    };
    run.args
        .iter()
        .enumerate()
        .filter(move |(at, _)| !is_message(*at))
        .map(|(_, word)| word.text.as_str())
}

fn spellings<'a>(run: &Run, option: &'a str) -> impl Iterator<Item = &'a str> {
    let is_run = |command: &&str| match command.split_once(' ') {
        Some((program, verb)) => program == run.program && run.operands().next() == Some(verb),
        None => *command == run.program,
    };
    let known = SYNONYMS
        .iter()
        .find(|(names, commands)| names.contains(&option) && commands.iter().any(is_run));
    known
        .into_iter()
        .flat_map(|(names, _)| names.iter().copied())
        .chain([option])
}

/// The letters of `-rf`.
fn cluster<'a>(run: &Run, word: &'a str) -> Option<&'a str> {
    let letters = word
        .strip_prefix('-')
        .filter(|rest| rest.chars().all(|c| c.is_ascii_alphanumeric()))?;
    (!NO_CLUSTERS.contains(&run.program.as_str())).then_some(letters)
}

fn has_option(run: &Run, option: &str) -> bool {
    let is_given = |option: &str| {
        let letter = cluster(run, option).filter(|letters| letters.len() == 1);
        words(run).any(|word| {
            fits(option, word.split('=').next().unwrap_or(word))
                || letter
                    .zip(cluster(run, word))
                    .is_some_and(|(letter, letters)| letters.contains(letter))
        })
    };
    let has = |option: &str| spellings(run, option).any(is_given);
    has(option)
        || cluster(run, option)
            .is_some_and(|letters| letters.chars().all(|c| has(&format!("-{c}"))))
}

/// `--option value`, `--option=value` or `-ovalue`.
fn has_value(run: &Run, option: &str, value: &str) -> bool {
    spellings(run, option).any(|option| {
        words(run)
            .zip(words(run).skip(1).map(Some).chain([None]))
            .any(|(word, next)| {
                let given = match word.strip_prefix(option) {
                    Some("") => next,
                    Some(joined) if option.len() == 2 => Some(joined.trim_start_matches('=')),
                    joined => joined.and_then(|joined| joined.strip_prefix('=')),
                };
                given.is_some_and(|given| fits(value, given))
            })
    })
}

impl FromStr for CommandPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<CommandPattern, String> {
        let words = shlex::split(text)
            .ok_or_else(|| format!("`{text}` has a quote that is never closed"))?;
        let joins = |word: &String| ["&&", "||", "|", ";", "&"].contains(&word.as_str());
        if words.iter().any(joins) {
            return Err(format!(
                "`{text}` is several commands; give each an entry of its own"
            ));
        }
        let mut words = words.into_iter().skip_while(|word| word.contains('='));
        let program = words
            .next()
            .ok_or_else(|| format!("`{text}` names no program"))?;
        Ok(CommandPattern {
            written: text.to_owned(),
            program,
            args: words.collect(),
        })
    }
}

impl fmt::Display for CommandPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

written_as_text!(CommandPattern, "a command");

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Word;

    fn matches(pattern: &str, line: &str) -> bool {
        let mut words = line.split(' ');
        let spelled = words.next().unwrap();
        let run = Run {
            program: name(Path::new(spelled)).into(),
            spelled: spelled.into(),
            args: words
                .map(|text| Word {
                    text: text.into(),
                    known: true,
                })
                .collect(),
            dir: Some("/app".into()),
            ..Run::default()
        };
        pattern.parse::<CommandPattern>().unwrap().matches(&run)
    }

    #[test]
    fn patterns_match_every_spelling_and_no_more() {
        for (pattern, same, other) in [
            ("npm", "/usr/bin/npm ci", "pnpm ci"),
            (
                "cargo test",
                "cargo +nightly -q test --all",
                "cargo run test",
            ),
            ("make test", "make -j 4 V=1 test", "make -j 4 clean"),
            ("git clean -f", "git clean -xdf", "git clean -n"),
            ("rm -rf", "rm -R --force a", "rm -r a"),
            (
                "git commit --no-verify",
                "git commit -nm x",
                "git commit -m x",
            ),
            (
                "git push --force",
                "git push origin -f",
                "git push --force-with-lease",
            ),
            (
                "git push * main",
                "git push -u origin main",
                "git push origin topic",
            ),
            ("npm run test:*", "npm run test:unit", "npm run build"),
            (
                "kubectl delete -n prod",
                "kubectl delete pod a --namespace=prod",
                "kubectl delete pod a -n dev",
            ),
            (
                "deploy --env=prod",
                "deploy --env prod",
                "deploy --env=dev prod",
            ),
            (
                "find -delete",
                "find . -delete",
                "find . -depth -ls -newer a",
            ),
            ("./ci/test.sh", "/app/ci/test.sh", "./test.sh"),
            ("pip install", "pip3.12 install a", "pipx install a"),
            ("CI=1 pytest", "pytest -x", "python"),
        ] {
            assert!(matches(pattern, same), "{pattern} misses {same}");
            assert!(!matches(pattern, other), "{pattern} takes {other}");
        }
    }
}
