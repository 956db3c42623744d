//! Tells whether a command has an option that a command pattern asks for.
//!
//! A policy names an option in one spelling, and means all of them: `-f` is also in `-xdf`, may be
//! written `--force`, and a value may follow as the next word or after `=`.

use crate::model::Run;
use crate::util::paths::wildcard;

/// In these programs `-name` is one option, and not a cluster of four.
#[rustfmt::skip]
const PROGRAMS_WITHOUT_CLUSTERS: &[&str] = &[
    "find", "go", "java", "javac", "terraform", "tofu", "gcc", "clang", "openssl", "ffmpeg",
    "sqlite3",
];

/// The word after one of these is the message of a `git commit`.
const MESSAGE_OPTIONS: &[&str] = &["-m", "-am", "--message"];

/// The spellings of one option.
struct Synonyms {
    spellings: &'static [&'static str],
    /// Where they mean the same. Each is a program, or a program and its subcommand.
    commands: &'static [&'static str],
}

#[rustfmt::skip]
const SYNONYMS: &[Synonyms] = &[
    Synonyms { spellings: &["--force", "-f"], commands: &["git", "rm", "cp", "mv", "npm", "pnpm"] },
    Synonyms { spellings: &["--recursive", "-r", "-R"], commands: &["rm", "cp"] },
    Synonyms { spellings: &["--global", "-g"], commands: &["npm", "pnpm", "bun"] },
    Synonyms { spellings: &["--no-verify", "-n"], commands: &["git commit"] },
    Synonyms { spellings: &["--all", "-a"], commands: &["git commit"] },
    Synonyms { spellings: &["--all", "-A"], commands: &["git add"] },
    Synonyms { spellings: &["--delete", "-d"], commands: &["git push", "git branch", "git tag"] },
    Synonyms { spellings: &["--request", "-X"], commands: &["curl"] },
    Synonyms { spellings: &["--namespace", "-n"], commands: &["kubectl", "helm"] },
];

/// Whether `word` is written as an option. A lone `-` is an operand.
pub fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Whether `word` is `pattern`, either literally or by its wildcards.
pub fn word_matches(pattern: &str, word: &str) -> bool {
    pattern == word || wildcard(pattern, word)
}

/// Whether `run` has `option`. For a cluster such as `-rf` it must have each of the letters.
pub fn has_option(run: &Run, option: &str) -> bool {
    if has_any_spelling(run, option) {
        return true;
    }
    let Some(letters) = cluster_letters(run, option) else {
        return false;
    };
    letters
        .chars()
        .all(|letter| has_any_spelling(run, &format!("-{letter}")))
}

/// Whether `run` gives `option` a value that matches the pattern `value`.
pub fn has_option_value(run: &Run, option: &str, value: &str) -> bool {
    for spelling in spellings(run, option) {
        let mut words = searched_words(run).peekable();
        while let Some(word) = words.next() {
            if let Some(given) = value_of(spelling, word, words.peek().copied())
                && word_matches(value, given)
            {
                return true;
            }
        }
    }
    false
}

/// The value, if `word` is `option` in the form `--option value`, `--option=value` or `-ovalue`.
fn value_of<'a>(option: &str, word: &'a str, next_word: Option<&'a str>) -> Option<&'a str> {
    let attached = word.strip_prefix(option)?;
    if attached.is_empty() {
        return next_word;
    }
    let is_short = option.len() == "-o".len();
    if is_short {
        return Some(attached.trim_start_matches('='));
    }
    attached.strip_prefix('=')
}

fn has_any_spelling(run: &Run, option: &str) -> bool {
    spellings(run, option)
        .any(|spelling| searched_words(run).any(|word| gives_option(run, word, spelling)))
}

/// Whether `word` is `option`, with or without `=value`, or is a cluster with its letter.
fn gives_option(run: &Run, word: &str, option: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    if word_matches(option, name) {
        return true;
    }
    let Some(letter) = cluster_letters(run, option) else {
        return false;
    };
    letter.len() == 1 && cluster_letters(run, word).is_some_and(|letters| letters.contains(letter))
}

/// The letters of a word such as `-rf`, if the program takes its options in clusters.
fn cluster_letters<'a>(run: &Run, word: &'a str) -> Option<&'a str> {
    let letters = word.strip_prefix('-')?;
    if !letters.chars().all(|c| c.is_ascii_alphanumeric())
        || PROGRAMS_WITHOUT_CLUSTERS.contains(&run.program.as_str())
    {
        return None;
    }
    Some(letters)
}

/// The ways to write `option` in this command.
fn spellings<'a>(run: &Run, option: &'a str) -> impl Iterator<Item = &'a str> {
    let synonyms = SYNONYMS.iter().find(|synonyms| {
        synonyms.spellings.contains(&option)
            && synonyms
                .commands
                .iter()
                .any(|command| is_command(run, command))
    });
    let known: &[&'a str] = synonyms.map_or(&[], |synonyms| synonyms.spellings);
    known.iter().copied().chain([option])
}

/// `command` is a program, or a program and its subcommand.
fn is_command(run: &Run, command: &str) -> bool {
    match command.split_once(' ') {
        Some((program, subcommand)) => {
            run.program == program && run.operands().next() == Some(subcommand)
        }
        None => run.program == command,
    }
}

/// The arguments that may hold options: all but a commit's message, which may say anything.
fn searched_words(run: &Run) -> impl Iterator<Item = &str> {
    (0..run.args.len())
        .filter(|&index| !is_commit_message(run, index))
        .map(|index| run.args[index].text.as_str())
}

fn is_commit_message(run: &Run, index: usize) -> bool {
    index > 0
        && MESSAGE_OPTIONS.contains(&run.args[index - 1].text.as_str())
        && is_command(run, "git commit")
}
