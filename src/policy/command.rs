//! Command patterns, with which a policy names commands: `git push --force`, `npm run test:*`.
//!
//! A [`CommandPattern`] is a program, its leading operands, and options that must be present. It is
//! matched against a [`Run`], from which wrappers and quotes are already gone. Operands match in
//! order and may have wildcards. Options match anywhere and in any spelling, as `options` decides.

use std::fmt;
use std::mem;
use std::path::Path;
use std::str::FromStr;

use super::options::{has_option, has_option_value, is_option, name_matches, word_matches};
use super::values::written_as_text;
use crate::model::Run;
use crate::util::paths::{name, normalize};

/// The words with which a shell joins commands.
const COMMAND_SEPARATORS: &[&str] = &["&&", "||", "|", ";", "&"];

/// A pattern for one command. It matches a run that has further arguments too.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandPattern {
    /// The text in the policy, for messages.
    written: String,
    program: String,
    args: Vec<String>,
}

/// How a pattern fits a run.
pub struct Found<'p> {
    /// How many of the run's arguments follow the last operand that the pattern names.
    pub words_after: usize,
    /// The pattern's options that were matched together with a value.
    pub valued: Vec<&'p str>,
}

impl CommandPattern {
    /// Whether `run` is this command, under its own name or its alias.
    pub fn matches(&self, run: &Run) -> bool {
        self.find_in(run).is_some()
    }

    /// Like [`CommandPattern::matches`], and also says which arguments are left over.
    pub fn find_in(&self, run: &Run) -> Option<Found<'_>> {
        run.spellings()
            .filter(|run| self.names_program(run))
            .find_map(|run| self.match_arguments(run))
    }

    /// Whether it is about the program that `run` starts, whatever the arguments.
    pub fn names_program(&self, run: &Run) -> bool {
        if run.program.is_empty() {
            return false;
        }
        if self.program.contains('/') {
            return path_matches(Path::new(&self.program), run);
        }
        is_version_of(&self.program, run) || name_matches(run, &self.program, &run.program)
    }

    /// The pattern of these words, the program first.
    pub fn from_words(words: Vec<String>) -> CommandPattern {
        let written = words.join(" ");
        let mut words = words.into_iter();
        CommandPattern {
            written,
            program: words.next().unwrap_or_default(),
            args: words.collect(),
        }
    }

    /// The program, and then its arguments.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.program)
            .chain(&self.args)
            .map(String::as_str)
    }

    /// The words after the program.
    pub fn args(&self) -> &[String] {
        &self.args
    }

    fn match_arguments(&self, run: &Run) -> Option<Found<'_>> {
        let mut found = Found {
            words_after: run.args.len(),
            valued: Vec::new(),
        };
        // A lone `*` stands for any argument, so an option will do where there is no operand.
        if self.args == ["*"] && !run.args.is_empty() && operands(run).next().is_none() {
            return Some(found);
        }
        let mut operands = operands(run);
        let mut previous_option: Option<&str> = None;
        for word in self.args.iter().filter(|word| *word != "--") {
            if is_option(word) {
                if !option_matches(word, run) {
                    return None;
                }
                previous_option = Some(word);
                continue;
            }
            // Only the program knows whether a word after an option is that option's value, so it
            // may match either as that or as an operand.
            if let Some(option) = previous_option.take()
                && has_option_value(run, option, word)
            {
                found.valued.push(option);
                continue;
            }
            let operand = next_matching_operand(word, &mut operands)?;
            found.words_after = run.args.len() - operand.index - 1;
        }
        Some(found)
    }
}

/// A pattern for `python` also matches `python3.12`.
fn is_version_of(wanted: &str, run: &Run) -> bool {
    run.conventions.has_versioned_names && wanted == run.unversioned_program()
}

/// Paths are compared from their ends, so `./ci/test.sh` also matches `ci/test.sh`, its absolute
/// path, and `./test.sh` after `cd ci`.
fn path_matches(pattern: &Path, run: &Run) -> bool {
    let pattern = normalize(pattern);
    // `/usr/bin/make` is taken to be what the shell finds for a bare `make`.
    if pattern.is_absolute() && name(&pattern) == run.spelled {
        return true;
    }
    let dir = run.dir.as_deref().unwrap_or(Path::new(""));
    let program = normalize(&dir.join(&run.spelled));
    let mut components = program.iter().rev();
    pattern.iter().rev().all(|wanted| {
        let found = components.next();
        found.is_some_and(|found| word_matches(&wanted.to_string_lossy(), &found.to_string_lossy()))
    })
}

/// `pattern` is `--option` or `--option=value`.
fn option_matches(pattern: &str, run: &Run) -> bool {
    match pattern.split_once('=') {
        Some((option, value)) => has_option_value(run, option, value),
        None => has_option(run, pattern),
    }
}

/// An argument that is not an option.
struct Operand<'a> {
    text: &'a str,
    /// Its place among the run's arguments.
    index: usize,
    /// True if it may be something else: an option's value, a toolchain (`cargo +nightly test`) or
    /// a setting (`make V=1 test`). A pattern may then pass over it.
    is_doubtful: bool,
}

fn operands(run: &Run) -> impl Iterator<Item = Operand<'_>> {
    let mut follows_option = false;
    let mut options_ended = false;
    let arguments = run.args.iter().enumerate().skip(run.global_options);
    arguments.filter_map(move |(index, word)| {
        let text = word.text.as_str();
        if is_option(text) && !options_ended {
            options_ended = text == "--";
            follows_option = !options_ended && !text.contains('=');
            return None;
        }
        let is_doubtful =
            mem::take(&mut follows_option) || text.starts_with('+') || text.contains('=');
        Some(Operand {
            text,
            index,
            is_doubtful,
        })
    })
}

/// Takes operands until one matches `pattern`, passing over none but the doubtful ones.
fn next_matching_operand<'a>(
    pattern: &str,
    operands: &mut impl Iterator<Item = Operand<'a>>,
) -> Option<Operand<'a>> {
    for operand in operands {
        if word_matches(pattern, operand.text) {
            return Some(operand);
        }
        if !operand.is_doubtful {
            return None;
        }
    }
    None
}

impl FromStr for CommandPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<CommandPattern, String> {
        let Some(words) = shlex::split(text) else {
            return Err(format!("`{text}` has a quote that is never closed"));
        };
        if words
            .iter()
            .any(|word| COMMAND_SEPARATORS.contains(&word.as_str()))
        {
            return Err(format!(
                "`{text}` is several commands; give each an entry of its own"
            ));
        }
        // Leading assignments, as in `CI=1 pytest`, play no part.
        let mut words = words.into_iter().skip_while(|word| word.contains('='));
        let Some(program) = words.next() else {
            return Err(format!("`{text}` names no program"));
        };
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
    use crate::shell::plain_run;

    fn matches(pattern: &str, line: &str) -> bool {
        let mut words: Vec<String> = line.split(' ').map(str::to_owned).collect();
        let spelled = words[0].clone();
        words[0] = name(Path::new(&spelled)).into();
        let run = Run {
            spelled,
            dir: Some("/app".into()),
            ..plain_run(words)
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
