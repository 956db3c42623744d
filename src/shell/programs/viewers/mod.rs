//! Programs that print files, whole or in part, and which lines they let through.
//!
//! Rules need to know what the model has seen of a file: whether it read the file before editing
//! it, and whether a secret would be shown. `input.rs` explains how that is followed through a pipe.

mod awk;
mod awk_program;
mod awk_steps;
mod input;
mod jq_steps;
mod output;
mod printers;
mod reshapers;
mod sed;
mod sed_script;
mod sed_steps;

pub use input::piped_through;
pub use output::keep_backups;

use super::row::Program;

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["cat", "less", "more", "expand", "pr"])
        .code_with_args(printers::print_files)
        .example("cat a.txt", &["show a.txt"]),
    Program::transparent(&["head"])
        .code(printers::head)
        .example("head -3 a.txt", &["show lines 1 to 3 of a.txt"]),
    Program::transparent(&["tail"])
        .code(printers::tail)
        .example(
            "head -9 a.txt | tail -n 2",
            &["show lines 8 to 9 of a.txt", "run tail -n 2"],
        ),
    Program::transparent(&["sed", "gsed"])
        .code(sed::sed)
        .example(
            "sed -n '5,9p;10,+2p' a.txt",
            &["show lines 5 to 12 of a.txt"],
        ),
    Program::transparent(&["awk", "gawk", "mawk"])
        .code(awk::awk)
        .example(
            "awk 'NR>=5 && NR<=9' a.txt",
            &["show lines 5 to 9 of a.txt"],
        ),
    Program::transparent(&["nl"])
        .valued(&["-b", "-w", "-s", "-v", "-n", "-i"])
        .code_with_args(printers::print_files)
        .example("nl -b a a.txt", &["show a.txt"]),
    Program::transparent(&["bat", "batcat"])
        .valued(&[
            "-r",
            "--line-range",
            "-l",
            "--language",
            "--style",
            "--paging",
            "--color",
        ])
        .code_with_args(printers::print_files)
        .example("bat -r 5:9 a.txt", &["show part of a.txt"]),
    Program::transparent(&["sort"])
        .valued(&["-k", "-t", "-o", "-S", "-T", "--output"])
        .code_with_args(reshapers::reshape_files)
        .example("sort -o a.txt a.txt", &["read a.txt", "change a.txt"]),
    Program::transparent(&["diff"])
        .valued(&["-U", "-C", "-x", "-I", "--exclude", "--label"])
        .code_with_args(reshapers::reshape_files)
        .example("diff -q a.txt b.txt", &["read a.txt", "read b.txt"]),
    Program::transparent(&["comm"])
        .code_with_args(reshapers::reshape_files)
        .example(
            "comm -12 a.txt b.txt",
            &["show part of a.txt", "show part of b.txt"],
        ),
    Program::transparent(&["uniq"])
        .valued(&[
            "-f",
            "-s",
            "-w",
            "--skip-fields",
            "--skip-chars",
            "--check-chars",
        ])
        .code_with_args(reshapers::uniq)
        .example("uniq -c a.txt b.txt", &["read a.txt", "replace b.txt"]),
    Program::transparent(&["tac", "rev", "fold", "column", "paste", "sdiff", "strings"])
        .valued(FILTER_OPTIONS_WITH_VALUE)
        .code_with_args(reshapers::reshape_files)
        .example("fold -w 80 a.txt", &["show part of a.txt"]),
    Program::transparent(&["cut"])
        .valued(FILTER_OPTIONS_WITH_VALUE)
        .code_with_args(reshapers::cut)
        .example("cut -d= -f1 .env", &["read .env"]),
    Program::transparent(&["tr"])
        .code_with_args(reshapers::tr)
        .example("cat a.txt | tr a b", &["show part of a.txt", "run tr a b"]),
    Program::transparent(&["jq", "yq"])
        .valued(&["--indent", "-o", "-p"])
        .code_with_args(reshapers::jq)
        .example("jq --arg name x .a a.txt", &["show part of a.txt"]),
    Program::transparent(&["xxd"])
        .code(printers::xxd)
        .example("xxd -r -c 8 a.txt b.txt", &["read a.txt", "change b.txt"]),
    Program::transparent(&["base64", "base32", "od", "hexdump", "hd", "zcat"])
        .valued(&["-w", "-l", "-s", "-n", "-N", "-t", "-A", "-j"])
        .code_with_args(printers::encode)
        .example("base64 -w 0 .env", &["show encoded .env"]),
    Program::transparent(&[
        "wc",
        "cmp",
        "md5sum",
        "sha1sum",
        "sha256sum",
        "sha512sum",
        "shasum",
        "cksum",
    ])
    .valued(&["-a"])
    .code_with_args(printers::measure)
    .example("shasum -a 256 .env", &["read .env"]),
];

/// Those of `cut`, `fold`, `paste` and the other small filters, taken together.
const FILTER_OPTIONS_WITH_VALUE: &[&str] = &["-b", "-c", "-d", "-f", "-n", "-s", "-w"];
