//! Seeded property tests, and the same generators as a fuzzer: `TOOLRAIL_FUZZ_SECONDS=600 cargo test properties`.

use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::model::{EffectKind, Hazard, Hook, Outcome, Target, Verdict};
use crate::policy::{self, Sources};
use crate::shell::tests::read;
use crate::transcripts::{self, Listener, Origin, Step};
use crate::util::{paths, text};
use crate::{hosts, rules, sql};

const ROUNDS: u64 = 3000;

/// Feeds `target` mutations of `samples`, and names the input on which it panics.
fn fuzz(samples: &[String], target: impl Fn(&str) + std::panic::RefUnwindSafe) {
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
    let seconds = std::env::var("TOOLRAIL_FUZZ_SECONDS")
        .ok()
        .map(|seconds| seconds.parse().unwrap());
    let end = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let mut rounds = 0;
    while end.map_or(rounds < ROUNDS, |end| Instant::now() < end) {
        let mut random = Rng::with_seed(rounds);
        let mut input = random.choice(samples).unwrap().clone();
        for _ in 0..random.usize(1..5) {
            let start = input.floor_char_boundary(random.usize(..=input.len()));
            let end = input.floor_char_boundary(start + random.usize(..8) * random.usize(..3));
            let other = random.choice(samples).unwrap();
            let words: Vec<&str> = other.split_inclusive([' ', ',', '\n']).collect();
            let piece = if random.bool() {
                random.choice(SPLINTERS)
            } else {
                random.choice(&words)
            };
            input.replace_range(start..end, piece.unwrap_or(&""));
        }
        assert!(
            std::panic::catch_unwind(|| target(&input)).is_ok(),
            "round {rounds}: {input:?}"
        );
        rounds += 1;
    }
    eprintln!("{rounds} inputs");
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
    for seed in 0..ROUNDS {
        let mut random = Rng::with_seed(seed);
        let mut command = (*random.choice(&REFUSED).unwrap()).to_owned();
        for _ in 0..random.usize(1..6) {
            let (before, after) = random
                .choice(WRAPPINGS)
                .unwrap()
                .split_once(['Q', 'C'])
                .unwrap();
            let is_quoted = WRAPPINGS.contains(&format!("{before}Q{after}").as_str());
            command = format!(
                "{before}{}{after}",
                if is_quoted {
                    text::shell_word(&command)
                } else {
                    command.as_str().into()
                }
            );
        }
        assert!(harms(&command) > 0, "{command}");
        assert_eq!(
            harms(&format!("echo {}", text::shell_word(&command))),
            0,
            "{command}"
        );
    }
}
