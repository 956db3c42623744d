//! Programs that print files, whole or in part, and which lines they let through.

use super::git_queries::column;
use super::{Invocation, Program};
use crate::model::{EffectKind, Lines, Nature, Target, View, WriteKind};
use crate::shell::value::{Stream, Value};

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["cat", "nl", "less", "more", "bat", "batcat", "expand", "pr"])
        .code(whole),
    Program::transparent(&["head", "tail"]).code(head_or_tail),
    Program::transparent(&[
        "cut", "sort", "uniq", "tac", "rev", "tr", "fold", "column", "paste", "diff", "comm",
        "sdiff", "strings",
    ])
    .code(reshape),
    Program::transparent(&["jq", "yq"]).code(query),
    Program::transparent(&["base64", "base32", "xxd", "od", "hexdump", "hd", "zcat"]).code(encode),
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
    .code(measure),
];

/// The named files one after another, or else the input.
pub fn input(call: &mut Invocation, files: &[Value], lines: Lines, form: View) -> Stream {
    let mut all = Stream::default();
    if files.is_empty() {
        return piped(call, lines, form);
    }
    for file in files {
        let content = match file.text.as_str() {
            "-" | "/dev/stdin" => piped(call, lines, form),
            _ => call.interpreter.read(file, lines, form, None),
        };
        all.append(content);
    }
    all
}

/// The input, with the reads in it narrowed to what this program lets through.
pub fn piped(call: &mut Invocation, lines: Lines, form: View) -> Stream {
    let mut stream = call.take_stdin();
    if lines == Lines::All && form == View::Shown {
        return stream;
    }
    let alone = stream.content.len() == 1 && stream.text.is_empty();
    for (index, carried) in &mut stream.content {
        if let EffectKind::Read(read) = &mut call.interpreter.effects.list[*index].kind {
            let one_file = alone && matches!(read.target, Target::Path(_));
            read.lines = if one_file || lines == Lines::All {
                narrow(read.lines, lines)
            } else {
                Lines::Some
            };
        }
        if *carried == View::Shown {
            *carried = form;
        }
    }
    // Of a list in a file, another part or form may be left.
    let names = stream
        .names
        .filter(|names| !matches!(names, Target::Listed { .. }));
    Stream {
        text: String::new(),
        unknown: true,
        names,
        ..stream
    }
}

/// The lines of a file that are left when `inner` is taken from `outer`.
fn narrow(outer: Lines, inner: Lines) -> Lines {
    match (outer, inner) {
        (Lines::All, lines) | (lines, Lines::All) => lines,
        (
            Lines::Range {
                first: start,
                last: end,
            },
            Lines::Range { first, last },
        ) => {
            let shift = |line: usize| start.saturating_add(line).saturating_sub(1);
            Lines::Range {
                first: shift(first),
                last: last.map(shift).into_iter().chain(end).min(),
            }
        }
        (
            Lines::Range {
                first,
                last: Some(last),
            },
            Lines::Last(count),
        ) => Lines::Range {
            first: first.max(last.saturating_sub(count).saturating_add(1)),
            last: Some(last),
        },
        _ => Lines::Some,
    }
}

fn whole(call: &mut Invocation) {
    let args = call.args(match call.name {
        "nl" => &["-b", "-w", "-s", "-v", "-n", "-i"],
        "bat" | "batcat" => &[
            "-r",
            "--line-range",
            "-l",
            "--language",
            "--style",
            "--paging",
            "--color",
        ],
        _ => &[],
    });
    let lines = if args.has(&["-r", "--line-range"]) {
        Lines::Some
    } else {
        Lines::All
    };
    call.ran.out = input(call, &args.operands, lines, View::Shown);
}

fn head_or_tail(call: &mut Invocation) {
    let args = call.args(&["-n", "-c", "--lines", "--bytes", "--pid", "-s"]);
    let bare_count = call.words.iter().find_map(|word| {
        word.text
            .strip_prefix('-')
            .filter(|n| n.parse::<usize>().is_ok())
    });
    let count = args
        .value(&["-n", "--lines"])
        .map(|count| count.text.as_str())
        .or(bare_count)
        .unwrap_or("10");
    let lines = match (call.name, count.parse()) {
        _ if args.has(&["-c", "--bytes"]) => Lines::Some,
        ("head", Ok(last)) => Lines::Range {
            first: 1,
            last: Some(last),
        },
        (_, Ok(first)) if count.starts_with('+') => Lines::Range { first, last: None },
        (_, Ok(count)) => Lines::Last(count),
        _ => Lines::Some,
    };
    if call.name == "tail"
        && args
            .operands
            .iter()
            .any(|file| file.text.ends_with(".log") || file.text.ends_with(".out"))
    {
        call.run().nature = Nature::Status;
    }
    call.ran.out = input(call, &args.operands, lines, View::Shown);
}

fn reshape(call: &mut Invocation) {
    let args = call.args(match call.name {
        "sort" => &["-k", "-t", "-o", "-S", "-T", "--output"],
        "diff" => &["-U", "-C", "-x", "-I", "--exclude", "--label"],
        "tr" | "comm" => &[],
        _ => &["-b", "-c", "-d", "-f", "-n", "-s", "-w"],
    });
    let files = if call.name == "tr" {
        &[][..]
    } else {
        &args.operands
    };
    let hides_values = call.name == "cut"
        && args.value(&["-d"]).is_some_and(|it| it.text == "=")
        && args.value(&["-f"]).is_some_and(|it| it.text == "1");
    let content = input(call, files, Lines::Some, View::Shown);
    if let Some(output) = args.value(&["-o", "--output"]) {
        let in_place = files.iter().any(|file| file.text == output.text);
        call.interpreter.write(
            output,
            &if in_place {
                WriteKind::Change {
                    anchors: Vec::new(),
                }
            } else {
                WriteKind::Replace
            },
        );
    } else if !(hides_values || args.has(&["-q", "--brief"])) {
        let names = content
            .names
            .clone()
            .filter(|_| crate::util::text::among(call.name, "sort uniq tac tr"));
        call.ran.out = Stream {
            names: names.or_else(|| column(call, &content)),
            ..content
        };
    }
}

fn query(call: &mut Invocation) {
    let args = call.args(&["--indent", "-o", "-p"]);
    if matches!(args.operand(0), "env" | "$ENV") {
        call.interpreter.emit(EffectKind::Variable(None));
    }
    // The values of `--arg NAME VALUE` pass for operands here, so only the last is taken as a file.
    let files = args.operands_from(if args.has(&["--arg", "--argjson"]) {
        args.operands.len().saturating_sub(1).max(3)
    } else {
        1
    });
    if call.name == "yq" && args.has(&["-i", "--inplace"]) {
        return change_all(
            call,
            files.last().map(std::slice::from_ref).unwrap_or_default(),
        );
    }
    let lines = if matches!(args.operand(0), "." | "") {
        Lines::All
    } else {
        Lines::Some
    };
    call.ran.out = Stream {
        text: String::new(),
        unknown: true,
        names: None,
        ..input(call, files, lines, View::Shown)
    };
}

fn encode(call: &mut Invocation) {
    let args = call.args(&["-w", "-l", "-s", "-n", "-N", "-t", "-A", "-j"]);
    let lines = if args.has(&["-l", "-n", "-N"]) {
        Lines::Some
    } else {
        Lines::All
    };
    call.ran.out = Stream {
        names: None,
        ..input(call, &args.operands, lines, View::Encoded)
    };
}

fn measure(call: &mut Invocation) {
    let args = call.args(&["-a"]);
    input(call, &args.operands, Lines::All, View::Shown);
}

pub fn change_all(call: &mut Invocation, files: &[Value]) {
    call.ran.out = Stream::default();
    for file in files {
        call.interpreter.write(
            file,
            &WriteKind::Change {
                anchors: Vec::new(),
            },
        );
    }
}
