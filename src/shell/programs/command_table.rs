//! Tables of commands that have one consequence, such as dropping a database or publishing a package.
//!
//! We know only a few words of each of these programs, and a miss is costly, so every reading of
//! the arguments is tried. Operands are written in lower case, and options as they are typed. A dry
//! run or a request for help fits no table.

use super::name_filter::{NameFilter, NameKey};
use crate::model::Run;
use crate::shell::args::Args;
use crate::shell::pattern::{Pattern, Syntax, Valued, is_preview_option};
use crate::shell::value::Value;
use crate::util::url;

pub const SYNTAX: Syntax = Syntax {
    valued: Valued::Unknown,
    // As in `cargo +nightly publish`.
    fillers: &["+*"],
    longest_cluster: 3,
    clusters_hold_values: true,
    ignores_values: true,
    ignores_case: true,
    max_words: 64,
    ..Syntax::PLAIN
};

/// With one of these words it only shows something, or acts on a database for tests.
#[rustfmt::skip]
const HARMLESS_WORDS: &[&str] = &[
    "help", "-help", "-?", "--generate-cli-skeleton", "--no-act", "--no-op", "--noop", "--pretend",
    "--preview-only", "--simulate", "--sql", "--what-if", "rails_env=test",
];

/// Commands that have the same consequence.
pub struct CommandTable<T> {
    pub consequence: T,
    pub patterns: &'static [Pattern<'static>],
    programs: NameFilter,
}

impl<T> CommandTable<T> {
    pub const fn new(consequence: T, patterns: &'static [Pattern<'static>]) -> Self {
        let mut programs = NameFilter::EMPTY;
        let mut rest = patterns;
        while let [pattern, later @ ..] = rest {
            assert!(!pattern.programs.is_empty(), "name the programs");
            programs.add(pattern.programs);
            rest = later;
        }
        CommandTable {
            consequence,
            patterns,
            programs,
        }
    }
}

/// The consequence in the first table that lists `run`. Its alias is not looked at.
pub fn look_up<'t, T>(tables: &'t [CommandTable<T>], run: &Run) -> Option<&'t T> {
    let name = NameKey::of(&run.program);
    let table = tables.iter().find(|table| {
        let mut patterns = table.patterns.iter();
        table.programs.may_hold(name) && patterns.any(|pattern| pattern.matches(run, &SYNTAX))
    })?;
    if only_pretends(run) {
        return None;
    }
    Some(&table.consequence)
}

fn only_pretends(run: &Run) -> bool {
    let words: Vec<_> = SYNTAX
        .all_words(run)
        .iter()
        .map(|word| SYNTAX.text(word))
        .collect();
    // Before another word, `-h` names a host.
    let asks_for_help = words.last().is_some_and(|last| last == "-h");
    asks_for_help
        || words
            .iter()
            .any(|word| is_dry_run(word) || is_preview_option(word, HARMLESS_WORDS))
}

/// True for `--dryrun`, `--dry-run=client` and Maven's `-DdryRun`, but not for `--dry-run=none`.
fn is_dry_run(word: &str) -> bool {
    ["--dry", "-dry", "-ddryrun"]
        .iter()
        .any(|start| word.starts_with(start))
        && !word.ends_with("=none")
        && !word.ends_with("=false")
}

/// A run's arguments taken apart, for a pattern's `when` that knows the program's options.
pub fn args_of(run: &Run, valued: &[&str]) -> Args {
    let words = SYNTAX.all_words(run).iter();
    let words: Vec<Value> = words.map(|word| Value::known(&word.text)).collect();
    Args::parse(&words, valued)
}

/// Whether an address, with or without a scheme, is that of a server on this machine.
pub fn is_local_address(address: &str) -> bool {
    url::host(address).is_some_and(|host| url::is_loopback(&host) || host == "host.docker.internal")
}

/// Checks that each example fits its own pattern, has its table's consequence, and has none as a dry run.
#[cfg(test)]
pub fn check_examples<T>(
    tables: &[CommandTable<T>],
    has: impl Fn(&crate::model::Effects, &T) -> bool,
) {
    use crate::shell::tests::read;

    for table in tables {
        for pattern in table.patterns {
            let example = pattern.example;
            let effects = read(example);
            let mut runs = effects.runs().flat_map(Run::spellings);
            assert!(runs.any(|run| pattern.matches(run, &SYNTAX)), "{example}");
            assert!(has(&effects, &table.consequence), "{example}");
            let dry_run = read(&format!("{example} --dry-run"));
            assert!(!has(&dry_run, &table.consequence), "{example} --dry-run");
        }
    }
}
