//! The single tests of a `find` expression, which its manual calls primaries, as [`FindTest`]s.

use std::time::Duration;

use crate::model::{Comparison, FileKind, FindTest};
use crate::shell::value::Value;

pub const EXECUTE_BITS: u32 = 0o111;
const ALL_PERMISSION_BITS: u32 = 0o7777;

/// The test that `name VALUE` stands for. `None` if we do not know it, or cannot read its value.
pub fn parse(name: &str, value: &str) -> Option<FindTest> {
    let ignore_case = name.starts_with("-i");
    let test = match name {
        "-name" | "-iname" => FindTest::Name {
            pattern: value.to_owned(),
            ignore_case,
        },
        "-path" | "-ipath" | "-wholename" | "-iwholename" => FindTest::Path {
            pattern: value.to_owned(),
            ignore_case,
        },
        "-regex" => whole_path_matches(extended_regex(value)),
        "-iregex" => whole_path_matches(format!("(?i){}", extended_regex(value))),
        "-type" => FindTest::Kind(value.split(',').map(file_kind).collect()),
        "-mtime" | "-atime" | "-ctime" => FindTest::Age {
            unit: Duration::from_hours(24),
            is: comparison(value)?,
        },
        "-mmin" | "-amin" | "-cmin" => FindTest::Age {
            unit: Duration::from_mins(1),
            is: comparison(value)?,
        },
        "-newermt" => changed_since(value)?,
        "-size" => size(value)?,
        "-perm" => permissions(value)?,
        // `-xtype` looks at what a link leads to, so only a broken link is still a link.
        "-xtype" if value == "l" => FindTest::Dangling,
        // We do not compare a link's target with the pattern, but only a link can match.
        "-lname" => FindTest::All(vec![
            FindTest::Kind(vec![FileKind::Link]),
            FindTest::Unknown,
        ]),
        _ => return None,
    };
    Some(test)
}

/// The same as `-name PATTERN`.
pub fn named(pattern: &str) -> FindTest {
    FindTest::Name {
        pattern: pattern.to_owned(),
        ignore_case: false,
    }
}

/// Holds for a file that has at least one of the permission bits in `mask`.
pub fn any_bit_of(mask: u32) -> FindTest {
    FindTest::Not(Box::new(FindTest::Mode { mask, bits: 0 }))
}

/// The kind that `find -type` or `fd --type` names.
pub fn file_kind(name: &str) -> FileKind {
    match name {
        "f" | "file" => FileKind::File,
        "d" | "directory" => FileKind::Directory,
        "l" | "symlink" => FileKind::Link,
        _ => FileKind::Special,
    }
}

/// What `-exec COMMAND ;` comes to as a test.
pub fn success_of(command: &[Value]) -> FindTest {
    /// These succeed on any file, so they report on files and choose none.
    const REPORTERS: &[&str] = &["echo", "printf", "true", "ls", "stat", "file", "du"];

    let program = command
        .first()
        .and_then(|word| word.text.rsplit('/').next());
    if program.is_some_and(|name| REPORTERS.contains(&name)) {
        return FindTest::True;
    }
    let may_name_the_file = command
        .iter()
        .any(|word| word.unknown || word.text.contains("{}"));
    if may_name_the_file {
        FindTest::Unknown
    } else {
        FindTest::SameForAll
    }
}

fn whole_path_matches(pattern: String) -> FindTest {
    FindTest::Regex {
        pattern,
        whole: true,
    }
}

/// By default `find` reads Emacs's regular expressions, which group with `\(`, `\|` and `\)`.
fn extended_regex(pattern: &str) -> String {
    pattern
        .replace("\\(", "(")
        .replace("\\)", ")")
        .replace("\\|", "|")
}

/// `+5` is more than five, `-5` is fewer, and `5` is exactly five.
fn comparison(text: &str) -> Option<Comparison> {
    let number = text.trim_start_matches(['+', '-']).parse().ok()?;
    Some(match text.chars().next()? {
        '+' => Comparison::Above(number),
        '-' => Comparison::Below(number),
        _ => Comparison::Exactly(number),
    })
}

/// `-newermt` with a date, or a date and a time. It also takes words such as `yesterday`, which we
/// do not read.
fn changed_since(moment: &str) -> Option<FindTest> {
    let mut moment = moment.to_owned();
    if moment.len() == "2000-01-01".len() {
        moment.push_str(" 00:00:00");
    }
    let time = humantime::parse_rfc3339_weak(&moment).ok()?;
    Some(FindTest::ChangedSince(time.into()))
}

/// `-size +10M`. Without a suffix, the number counts blocks.
fn size(text: &str) -> Option<FindTest> {
    const BLOCK_BYTES: u64 = 512;

    let unit = match text.chars().last()? {
        'c' => 1,
        'k' => 1 << 10,
        'M' => 1 << 20,
        'G' => 1 << 30,
        _ => BLOCK_BYTES,
    };
    let is = comparison(text.trim_end_matches(char::is_alphabetic))?;
    Some(FindTest::Size { unit, is })
}

/// `-perm /644` asks for any of these bits, `-perm -644` for all of them, and `-perm 644` for all
/// of them and no other.
fn permissions(text: &str) -> Option<FindTest> {
    let bits = u32::from_str_radix(text.trim_start_matches(['-', '/']), 8).ok()?;
    Some(match text.chars().next()? {
        '/' => any_bit_of(bits),
        '-' => FindTest::Mode { mask: bits, bits },
        _ => FindTest::Mode {
            mask: ALL_PERMISSION_BITS,
            bits,
        },
    })
}
