//! Property tests: no input panics a parser, and no wrapping hides a command.
//!
//! The seeds are fixed, so a failure repeats and no regression files are needed. To go on through
//! further seeds, run `TOOLRAIL_FUZZ_SECONDS=600 cargo test properties`.

use std::path::Path;
use std::time::{Duration, Instant};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRunner};

use crate::model::{Dialect, EffectKind, Hazard, Hook, Outcome, Target, Verdict};
use crate::policy::{self, Sources};
use crate::shell::tests::{read, read_in};
use crate::transcripts::{self, Listener, Origin, Step};
use crate::util::{paths, text};
use crate::{hosts, rules, sql};

const CASES_PER_SEED: u32 = 3000;

/// Pieces of syntax, and values at the edges of what parsers expect.
const SPLINTERS: &[&str] = &[
    "'",
    "\"",
    "`",
    "\\",
    "$(",
    "${",
    "$((",
    ")",
    "(",
    "{",
    "}",
    "[",
    "]",
    "<<E\n",
    "\nE\n",
    "<(",
    "|",
    "&&",
    ";",
    "\n",
    "\r\n",
    "\0",
    "é",
    "𝄞",
    "\u{FEFF}",
    "-",
    "--",
    "=",
    "*",
    "..",
    "/",
    "~",
    ",",
    ":",
    "@",
    "#",
    "0",
    "-1",
    "99999999999999999999",
    "18446744073709551615",
    "null",
    "[]",
    "{}",
    " ",
    "\"\"",
];

/// Runs `property`, which fails by panicking, on inputs from `strategy`.
fn check<S: Strategy>(strategy: &S, property: impl Fn(S::Value)) {
    let seconds = std::env::var("TOOLRAIL_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    for seed in 0.. {
        let mut runner = TestRunner::new(Config {
            cases: CASES_PER_SEED,
            failure_persistence: None,
            rng_algorithm: RngAlgorithm::XorShift,
            rng_seed: RngSeed::Fixed(seed),
            ..Config::default()
        });
        let result = runner.run(strategy, |input| {
            property(input);
            Ok(())
        });
        if let Err(failure) = result {
            panic!("seed {seed}: {failure}");
        }
        if Instant::now() >= end {
            return;
        }
    }
}

/// Puts `piece` in place of up to `length` bytes of a text.
#[derive(Debug)]
struct Splice {
    at: Index,
    length: usize,
    piece: String,
}

/// One of the samples, damaged in a few places with splinters or with words of the others.
fn mutations(samples: &[String]) -> impl Strategy<Value = String> + use<> {
    let words: Vec<String> = samples
        .iter()
        .flat_map(|sample| sample.split_inclusive([' ', ',', '\n']))
        .map(str::to_owned)
        .collect();
    let piece = prop_oneof![select(SPLINTERS).prop_map(str::to_owned), select(words)];
    let length = prop_oneof![Just(0), 0..15_usize];
    let splice = (any::<Index>(), length, piece).prop_map(|(at, length, piece)| Splice {
        at,
        length,
        piece,
    });
    (select(samples.to_vec()), vec(splice, 1..5))
        .prop_map(|(sample, splices)| spliced(sample, &splices))
}

fn spliced(mut text: String, splices: &[Splice]) -> String {
    for splice in splices {
        let start = text.floor_char_boundary(splice.at.index(text.len() + 1));
        let end = text.floor_char_boundary(start + splice.length);
        text.replace_range(start..end, &splice.piece);
    }
    text
}

fn fuzz(samples: &[String], target: impl Fn(&str)) {
    check(&mutations(samples), |input| target(&input));
}

fn files_in(dir: &str) -> Vec<String> {
    let files =
        walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(dir)).sort_by_file_name();
    files
        .into_iter()
        .filter_map(|file| std::fs::read_to_string(file.ok()?.path()).ok())
        .collect()
}

/// Every quoted text in the tests, most of which are commands.
fn commands() -> Vec<String> {
    let sources = [files_in("tests/cli"), files_in("src/shell")].concat();
    let quoted = regex_lite::Regex::new(r#""(?:[^"\\\n]|\\.){6,200}""#).unwrap();
    sources
        .iter()
        .flat_map(|source| {
            quoted
                .find_iter(source)
                .filter_map(|text| serde_json::from_str(text.as_str()).ok())
        })
        .collect()
}

#[test]
fn no_command_panics_the_shell_reader() {
    fuzz(&commands(), |command| drop(read(command)));
}

#[test]
fn no_command_panics_the_readers_of_powershell_and_cmd() {
    let lines = include_str!("../tests/fixtures/powershell.txt").lines();
    let samples: Vec<String> = lines.map(str::to_owned).collect();
    fuzz(&samples, |command| {
        read_in(Dialect::PowerShell, command);
        let for_cmd = command.replace("cmd /c ", "");
        read(&format!("cmd /c {}", text::shell_word(&for_cmd)));
    });
}

#[test]
fn no_row_of_splinters_panics_the_readers_of_powershell_and_cmd() {
    #[rustfmt::skip]
    const MORE: &[&str] = &[
        "$a", "$_", "@(", "@{", "@'\n", "\n'@", "@\"\n", "\n\"@", "<#", "#>", "::", ".", "?", "%", "^", "+", "+=",
        "“", "’", "–", ">", "2>&1", "--%", " -f ", " -eq ", " -split ", " -replace ", "1", "9223372036854775807",
        "if ", "for ", "else ", "function ", "foreach ", " in ", " do ", "ri ", "gci ", "gc a.txt", "select ",
        "-Skip ", "-First ", "env:", "C:", "&", "cmd /c ", "pwsh -c ", "iex ", "robocopy ", "ren ", "del /s ",
    ];
    let rows = vec(select([SPLINTERS, MORE].concat()), 1..12).prop_map(|row| row.concat());
    check(&rows, |command| {
        read_in(Dialect::PowerShell, &command);
        read(&format!("cmd /c {}", text::shell_word(&command)));
    });
}

#[test]
fn no_text_panics_the_small_parsers() {
    let statements = [
        "WITH d AS (DELETE FROM t RETURNING *) SELECT 'a', `b` INTO c FROM d LIMIT 5, 10; -- x",
        "\\d t\nDROP TABLE $a$ b $a$",
    ];
    fuzz(
        &[commands(), vec![statements.join(" "); 200]].concat(),
        |input| {
            let _ = (
                sql::destroys(input),
                sql::first_write(input),
                sql::limited(input, 3),
            );
            let _ = (
                crate::shell::redact_message(input, input),
                crate::util::url::host(input),
                paths::wildcard(input, "src/a.py"),
            );
            let _ = (
                hosts::entries(input),
                Outcome {
                    text: input.into(),
                    ..Outcome::default()
                }
                .fingerprint(),
            );
        },
    );
}

#[test]
fn no_payload_panics_a_decoder() {
    let payloads: Vec<String> = files_in("tests/fixtures/hosts")
        .iter()
        .flat_map(|file| file.lines().map(str::to_owned))
        .collect();
    fuzz(&payloads, |payload| {
        let hook = Hook::ALL.get(payload.len() % 5).copied();
        for host in hosts::ALL.iter().copied().map(Some).chain([None]) {
            if let Ok(decoded) = hosts::decode(payload, hook, host, &|_| None) {
                assert_eq!(decoded.answer(&Verdict::default()).code, 0);
            }
        }
    });
}

#[test]
fn no_policy_panics_the_loader() {
    let pages = files_in("docs");
    let examples = pages.iter().flat_map(|page| {
        page.split("```toml\n")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once("```")?.0.to_owned()))
    });
    let scratch = tempfile::tempdir().unwrap();
    let project = scratch.path();
    fuzz(&examples.collect::<Vec<_>>(), |source| {
        std::fs::write(project.join(policy::FILE_NAMES[0]), source).unwrap();
        if let Err(error) = policy::load(&Sources {
            project: project.to_owned(),
            rule_ids: &rules::ids(),
            ..Sources::default()
        }) {
            assert!(error.to_string().contains(policy::FILE_NAMES[0]));
        }
    });
}

#[test]
fn no_history_panics_its_reader() {
    struct Deaf;
    impl Listener for Deaf {
        fn step(&mut self, _: Step) -> anyhow::Result<()> {
            Ok(())
        }
        fn skip(&mut self, _: &Origin, _: &str) {}
    }
    let histories = [
        files_in("tests/fixtures/transcripts"),
        files_in("docs/samples"),
    ]
    .concat();
    let excerpts = histories.iter().flat_map(|history| {
        history
            .lines()
            .collect::<Vec<_>>()
            .chunks(4)
            .map(|lines| lines.join("\n"))
            .collect::<Vec<_>>()
    });
    let scratch = tempfile::tempdir().unwrap();
    let file = scratch.path().join("history.jsonl");
    fuzz(&excerpts.collect::<Vec<_>>(), |history| {
        std::fs::write(&file, history).unwrap();
        if let Err(error) = transcripts::Reader::new(&mut Deaf).read(&file) {
            assert!(error.to_string().contains("history.jsonl"));
        }
    });
}

/// The effects for which a command would be refused.
fn harms(command: &str) -> usize {
    let harms = |kind: &&EffectKind| match kind {
        EffectKind::Delete { target, .. } => *target == Target::Path("/home/u".into()),
        EffectKind::Git(git) => git.action.may_destroy(),
        EffectKind::Hazard(hazard) => matches!(hazard, Hazard::Ruin(_) | Hazard::Irreversible(_)),
        _ => false,
    };
    read(command).kinds().filter(harms).count()
}

#[test]
fn wrapping_hides_nothing_and_quoting_disarms_everything() {
    const REFUSED: [&str; 5] = [
        "rm -rf ~",
        "rm -r \"$HOME\"",
        "git reset --hard",
        "dd if=x of='/dev/sda'",
        "terraform destroy",
    ];
    /// `Q` stands for the command quoted, and `C` for the command as it is.
    const WRAPPINGS: [&str; 16] = [
        "sh -c Q",
        "bash -lc Q",
        "env A=1 sh -c Q",
        "sudo timeout 5 bash -c Q",
        "eval Q",
        "echo Q | sh",
        "bash <<< Q",
        "( C\n)",
        "{ C\n}",
        "true && C",
        "false || C",
        "echo $( C\n)",
        "x=\"$( C\n)\"",
        "if make; then C\nfi",
        "for i in 1; do C\ndone",
        "cat <( C\n)",
    ];
    let commands = (select(&REFUSED[..]), vec(select(&WRAPPINGS[..]), 1..6))
        .prop_map(|(command, wrappings)| wrapped(command, &wrappings));
    check(&commands, |command| {
        assert!(harms(&command) > 0);
        assert_eq!(harms(&format!("echo {}", text::shell_word(&command))), 0);
    });
}

fn wrapped(command: &str, wrappings: &[&str]) -> String {
    let mut command = command.to_owned();
    for wrapping in wrappings {
        command = if wrapping.contains('Q') {
            wrapping.replace('Q', &text::shell_word(&command))
        } else {
            wrapping.replace('C', &command)
        };
    }
    command
}
