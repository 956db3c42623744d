//! Hashes that overlook what does not matter: a call's wording and a result's timings.

use serde_json::Value;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Action, Call, Outcome, Status};
use crate::util::secrets;
use crate::util::text::{self, among};

/// Arguments that say nothing about what a call does.
const INCIDENTAL: &str = "timeout timeoutMs timeout_ms timeout_seconds yield_time_ms explanation instruction \
    security_risk";

impl Call {
    /// The same for the same tool and arguments, whatever their order, description and timeout.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        hasher.update(self.tool.as_bytes());
        // For an unknown tool a description may well be the content: that of a ticket, say.
        let may_be_content = matches!(self.action, Action::Inert) || self.input.len() == 1;
        let matters = |key: &str| {
            !among(key, INCIDENTAL) && (may_be_content || !among(key, "description summary"))
        };
        feed_fields(
            &mut hasher,
            self.input.iter().filter(|(key, _)| matters(key)),
        );
        hasher.digest()
    }

    /// What the call is about, for people: its command, path or address.
    pub fn summary(&self) -> String {
        match &self.action {
            Action::Shell(shell) => shell.command.clone(),
            Action::Read { path, .. } => path.display().to_string(),
            Action::Edit(changes) => changes
                .iter()
                .map(|it| it.path.display().to_string())
                .collect::<Vec<_>>()
                .join(" "),
            Action::Fetch { url } => url.clone(),
            _ => {
                let arguments = self.input.iter().take(8);
                let shown =
                    arguments.map(|(key, value)| format!("{key}={}", self.brief(key, value)));
                shown.collect::<Vec<_>>().join(" ")
            }
        }
    }

    /// An argument's value. A secret is masked here, where it is still known how far it goes.
    fn brief(&self, key: &str, value: &Value) -> String {
        let is_stored_secret = key == "value" && self.tool.to_ascii_lowercase().contains("secret");
        if is_stored_secret || secrets::is_secret_name(key) {
            return secrets::MASK.to_owned();
        }
        match value {
            Value::String(text) => text.chars().take(1000).collect(),
            other => other.to_string(),
        }
    }
}

fn feed_fields<'v>(
    hasher: &mut Xxh3Default,
    fields: impl Iterator<Item = (&'v String, &'v Value)>,
) {
    let mut fields: Vec<_> = fields.filter(|(_, value)| !value.is_null()).collect();
    fields.sort_unstable_by_key(|(key, _)| *key);
    for (key, value) in fields {
        hasher.update(key.as_bytes());
        feed(hasher, value);
    }
}

fn feed(hasher: &mut Xxh3Default, value: &Value) {
    hasher.update(b"\x02");
    match value {
        Value::Object(fields) => feed_fields(hasher, fields.iter()),
        Value::Array(items) => items.iter().for_each(|item| feed(hasher, item)),
        Value::String(text) => hasher.update(text.as_bytes()),
        other => hasher.update(other.to_string().as_bytes()),
    }
    hasher.update(b"\x03");
}

impl Outcome {
    /// The same for the same result, timings, clock times, addresses and process ids aside.
    pub fn fingerprint(&self) -> u64 {
        let bytes = self.text.as_bytes();
        let mut steady = Vec::with_capacity(bytes.len() + 1);
        let mut rest = bytes;
        while let Some(start) = rest.iter().position(u8::is_ascii_digit) {
            steady.extend_from_slice(&rest[..start]);
            rest = &rest[start..];
            let is_address = rest.starts_with(b"0x");
            let continues = |byte: &u8| {
                if is_address {
                    byte.is_ascii_alphanumeric()
                } else {
                    byte.is_ascii_digit() || b".:".contains(byte)
                }
            };
            let (number, after) =
                rest.split_at(rest.iter().take_while(|byte| continues(byte)).count());
            if !(is_address && number.len() > 8 || is_volatile(&steady, number, after)) {
                steady.extend_from_slice(number);
            }
            rest = after;
        }
        steady.extend_from_slice(rest);
        steady.push(u8::from(self.status == Status::Failed));
        text::hash(steady)
    }
}

fn is_volatile(before: &[u8], number: &[u8], after: &[u8]) -> bool {
    const UNITS: [&[u8]; 12] = [
        b"s",
        b"ms",
        b"us",
        b"ns",
        b"m",
        b"sec",
        b"secs",
        b"second",
        b"seconds",
        b"min",
        b"milliseconds",
        b"minutes",
    ];
    const LABELS: [&[u8]; 11] = [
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
    let after = after.strip_prefix(b" ").unwrap_or(after);
    let unit = &after[..after
        .iter()
        .take(13)
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count()];
    let gap = before
        .iter()
        .rev()
        .take(4)
        .take_while(|byte| b" :=\"#([".contains(byte))
        .count();
    let before = &before[..before.len() - gap];
    let label = &before[before.len()
        - before
            .iter()
            .rev()
            .take(9)
            .take_while(|byte| byte.is_ascii_alphabetic())
            .count()..];
    let is_clock = matches!(
        number,
        [_, _, b':', _, _, b':', _, _, ..] | [_, b':', _, _, b':', _, _, ..]
    );
    is_clock
        || UNITS.contains(&unit)
        || LABELS.iter().any(|known| known.eq_ignore_ascii_case(label))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timings_are_overlooked_and_counts_are_not() {
        let result = |text: &str| {
            Outcome {
                text: text.into(),
                ..Outcome::default()
            }
            .fingerprint()
        };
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
