//! Finds the lines of an output that may hold an error, and takes a line apart into words.

/// Errors are at the start or the end of an output, so only this many lines of each are read.
const FIRST_LINES: usize = 10;
const LAST_LINES: usize = 20;
const MAX_LINE_BYTES: usize = 500;

/// How test runners start a line about one test.
const TEST_REPORT_STARTS: &[&str] = &[
    "FAILED ",
    "FAIL: ",
    "--- FAIL",
    "not ok ",
    "✓",
    "✔",
    "✕",
    "assertion ",
];

/// A number is a status code only at the start of a line, after one of these words, or before one
/// of the next.
#[rustfmt::skip]
const BEFORE_CODE: &[&str] = &[
    "http", "status", "statuscode", "code", "error", "err", "response", "returned", "got",
    "received", "with",
];
#[rustfmt::skip]
const AFTER_CODE: &[&str] = &[
    "bad", "not", "gone", "unauthorized", "forbidden", "unprocessable", "internal", "service",
    "gateway", "too", "client", "server",
];

/// The first and the last lines of an output, trimmed, and without the empty ones.
pub fn outer_lines(output: &str) -> Vec<&str> {
    let mut lines = output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(|line| &line[..line.floor_char_boundary(MAX_LINE_BYTES)]);
    let mut outer: Vec<&str> = lines.by_ref().take(FIRST_LINES).collect();
    let last_in_reverse: Vec<&str> = lines.rev().take(LAST_LINES).collect();
    outer.extend(last_in_reverse.into_iter().rev());
    outer
}

/// Whether the lines come from a test runner, whose messages may quote any error.
pub fn is_test_report(lines: &[&str]) -> bool {
    lines.iter().any(|line| {
        TEST_REPORT_STARTS
            .iter()
            .any(|start| line.starts_with(start))
            || line.contains("AssertionError")
            || line.ends_with("... FAILED")
    })
}

/// The words of one line in lower case, with a space before and after each.
pub struct Words(String);

impl Words {
    /// Addresses are left out, as they may hold any word. The words within a name such as
    /// `NotFoundError` are added at the end.
    pub fn of(line: &str) -> Words {
        let line = line.replace("HTTP/1.1", "http").replace("HTTP/2", "http");
        let words: Vec<&str> = line
            .split([' ', '"', '\''])
            .filter(|part| !part.contains("://"))
            .flat_map(|part| part.split(|c: char| !c.is_alphanumeric()))
            .filter(|word| !word.is_empty())
            .collect();
        let mut text = format!(" {} ", words.join(" "));
        for word in words {
            if word.ends_with("Error") || word.ends_with("Timeout") {
                push_camel_case_words(&mut text, word);
            }
        }
        text.make_ascii_lowercase();
        Words(text)
    }

    /// Whether one of the phrases is there as whole words.
    pub fn has_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.has(phrase))
    }

    fn has(&self, phrase: &str) -> bool {
        let text = &self.0;
        text.match_indices(phrase)
            .any(|(at, _)| text[..at].ends_with(' ') && text[at + phrase.len()..].starts_with(' '))
    }

    /// The numbers that stand where a status code would. `E404` counts as 404.
    pub fn status_codes(&self) -> Vec<u16> {
        let words: Vec<&str> = self.0.split(' ').collect();
        let mut codes = Vec::new();
        for window in words.windows(3) {
            let (before, word, after) = (window[0], window[1], window[2]);
            if before.is_empty() || BEFORE_CODE.contains(&before) || AFTER_CODE.contains(&after) {
                codes.extend(word.trim_start_matches('e').parse::<u16>().ok());
            }
        }
        codes
    }
}

fn push_camel_case_words(text: &mut String, name: &str) {
    for c in name.chars() {
        if c.is_ascii_uppercase() {
            text.push(' ');
        }
        text.push(c);
    }
    text.push(' ');
}
