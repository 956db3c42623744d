//! Hashes that tell whether a call, or a result, is the same as an earlier one.
//!
//! They overlook what differs without mattering: a call's description and timeout, and the timings and
//! process ids in a result. State stores them, so what goes into a hash must not change between releases.

use serde_json::Value;
use xxhash_rust::xxh3::Xxh3Default;

use super::call::{Action, Call};
use super::outcome::{Outcome, Status};

/// No label that makes a number volatile, such as `pid:`, lies further before it than this.
const LOOK_BACK_BYTES: usize = MAX_GAP + MAX_WORD;

/// Arguments that say nothing about what a call does.
const INCIDENTAL_KEYS: &[&str] = &[
    "timeout",
    "timeoutMs",
    "timeout_ms",
    "timeout_seconds",
    "yield_time_ms",
    "explanation",
    "instruction",
    "security_risk",
];
/// Arguments in which the model usually just describes its call.
const DESCRIPTION_KEYS: &[&str] = &["description", "summary"];

/// These go around each value, so that `["ab"]` and `["a", "b"]` differ.
const VALUE_START: &[u8] = b"\x02";
const VALUE_END: &[u8] = b"\x03";

/// A number before one of these is a duration.
const TIME_UNITS: &[&[u8]] = &[
    b"ns",
    b"us",
    b"ms",
    b"milliseconds",
    b"s",
    b"sec",
    b"secs",
    b"second",
    b"seconds",
    b"m",
    b"min",
    b"minutes",
];
/// A number after one of these, in any case, is an id of a process or a duration.
const VOLATILE_LABELS: &[&[u8]] = &[
    b"node",
    b"pid",
    b"pgid",
    b"ppid",
    b"process",
    b"thread",
    b"duration",
    b"elapsed",
    b"time",
    b"ms",
    b"took",
];
/// What may stand between a label and its number, and how much of it.
const GAP_BYTES: &[u8] = b" :=\"#([";
const MAX_GAP: usize = 4;
/// A word is read no further than this, which is more than the longest unit or label.
const MAX_WORD: usize = 13;
/// A hexadecimal number that is longer than this, with its `0x`, is taken for an address in memory.
const LONGEST_HEX_CONSTANT: usize = 8;

impl Call {
    /// A hash of the tool and its arguments, whatever their order, description and timeout.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        hasher.update(self.tool.as_bytes());
        let arguments = self.input.iter().filter(|(key, _)| self.depends_on(key));
        hash_fields(&mut hasher, arguments);
        hasher.digest()
    }

    /// Whether the argument `key` bears on what the call does.
    fn depends_on(&self, key: &str) -> bool {
        if DESCRIPTION_KEYS.contains(&key) {
            // For a to-do list, or as the only argument, a description is the content itself.
            return matches!(self.action, Action::Inert) || self.input.len() == 1;
        }
        !INCIDENTAL_KEYS.contains(&key)
    }
}

/// Hashes fields in the order of their keys. One that is null counts as absent.
fn hash_fields<'v>(
    hasher: &mut Xxh3Default,
    fields: impl Iterator<Item = (&'v String, &'v Value)>,
) {
    let mut fields: Vec<_> = fields.filter(|(_, value)| !value.is_null()).collect();
    fields.sort_unstable_by_key(|(key, _)| *key);
    for (key, value) in fields {
        hasher.update(key.as_bytes());
        hash_value(hasher, value);
    }
}

fn hash_value(hasher: &mut Xxh3Default, value: &Value) {
    hasher.update(VALUE_START);
    match value {
        Value::Object(fields) => hash_fields(hasher, fields.iter()),
        Value::Array(items) => {
            for item in items {
                hash_value(hasher, item);
            }
        }
        Value::String(text) => hasher.update(text.as_bytes()),
        other => hasher.update(other.to_string().as_bytes()),
    }
    hasher.update(VALUE_END);
}

impl Outcome {
    /// A hash of the text, without the numbers that differ in every run, and of whether the call failed.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        let mut stable = Vec::new();
        let mut rest = self.text.as_bytes();
        while let Some(start) = rest.iter().position(u8::is_ascii_digit) {
            let (before, from_number) = rest.split_at(start);
            let (number, after) = from_number.split_at(number_length(from_number));
            hasher.update(before);
            // An output may have 64 MiB, so only its latest part is held.
            stable.drain(..stable.len().saturating_sub(LOOK_BACK_BYTES));
            stable.extend_from_slice(&before[before.len().saturating_sub(LOOK_BACK_BYTES)..]);
            if !is_volatile(&stable, number, after) {
                hasher.update(number);
                stable.extend_from_slice(number);
            }
            rest = after;
        }
        hasher.update(rest);
        hasher.update(&[u8::from(self.status == Status::Failed)]);
        hasher.digest()
    }
}

/// The length of the number at the start of `text`. `0x7f`, `1.5` and `10:01:02` are one number each.
fn number_length(text: &[u8]) -> usize {
    let bytes = text.iter();
    if text.starts_with(b"0x") {
        return bytes
            .take_while(|byte| byte.is_ascii_alphanumeric())
            .count();
    }
    bytes
        .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b':'))
        .count()
}

/// Whether `number` is an address, a time of day, a duration or a process id, to judge by the text around it.
fn is_volatile(before: &[u8], number: &[u8], after: &[u8]) -> bool {
    let is_address = number.starts_with(b"0x") && number.len() > LONGEST_HEX_CONSTANT;
    let is_time_of_day = matches!(
        number,
        [_, _, b':', _, _, b':', _, _, ..] | [_, b':', _, _, b':', _, _, ..]
    );
    if is_address || is_time_of_day || TIME_UNITS.contains(&unit_at_start(after)) {
        return true;
    }
    let label = label_at_end(before);
    VOLATILE_LABELS
        .iter()
        .any(|known| known.eq_ignore_ascii_case(label))
}

/// The word that follows a number, directly or after one space.
fn unit_at_start(text: &[u8]) -> &[u8] {
    let text = text.strip_prefix(b" ").unwrap_or(text);
    &text[..count_letters(text.iter())]
}

/// The word that precedes a number, as `pid` does in `pid: 41`.
fn label_at_end(text: &[u8]) -> &[u8] {
    let last_bytes = text.iter().rev().take(MAX_GAP);
    let gap = last_bytes.take_while(|byte| GAP_BYTES.contains(byte));
    let text = &text[..text.len() - gap.count()];
    &text[text.len() - count_letters(text.iter().rev())..]
}

fn count_letters<'t>(bytes: impl Iterator<Item = &'t u8>) -> usize {
    bytes
        .take(MAX_WORD)
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_has_the_hash_that_earlier_releases_stored() {
        let lines = "test_7 passed\n".repeat(100);
        let stored = crate::util::hash::stable(format!("{lines}pid:  in s\0"));
        assert_eq!(result(&format!("{lines}pid: 41 in 1.5s")), stored);
    }

    fn result(text: &str) -> u64 {
        let outcome = Outcome {
            text: text.into(),
            ..Outcome::default()
        };
        outcome.fingerprint()
    }

    #[test]
    fn timings_are_overlooked_and_counts_are_not() {
        for (one, other) in [
            ("1 failed in 0.1s", "1 failed in 12.75s"),
            ("Time: 3 ms (pid 41)", "Time: 17 ms (pid 977)"),
            ("10:01:02 <A at 0x7f00aa01>", "10:01:09 <A at 0x7f00bb02>"),
        ] {
            assert_eq!(result(one), result(other));
        }
        assert_ne!(result("3 skipped, 1 of 90"), result("3 skipped, 2 of 90"));
        assert_ne!(result("a.py:10:4"), result("a.py:11:4"));
    }
}
