//! The phrases and status codes by which a network error is sorted.

use std::ops::RangeInclusive;

use super::kind::{Failure, Kind};
use super::output::Words;

/// A line that has one of these phrases or codes is an error of this kind.
struct Sign {
    kind: Kind,
    phrases: &'static [&'static str],
    codes: &'static [RangeInclusive<u16>],
}

impl Sign {
    fn is_in(&self, words: &Words, codes: &[u16]) -> bool {
        words.has_any(self.phrases)
            || codes
                .iter()
                .any(|code| self.codes.iter().any(|range| range.contains(code)))
    }
}

/// The first that fits decides, so "403 rate limit exceeded" is transient and "500 repo not found"
/// is not.
#[rustfmt::skip]
const SIGNS: &[Sign] = &[
    Sign {
        kind: Kind::RateLimit,
        phrases: &[
            "rate limit", "rate limited", "rate limiting", "ratelimit", "too many requests",
            "toomanyrequests",
        ],
        codes: &[429..=429, 1302..=1302],
    },
    Sign {
        kind: Kind::WrongInput,
        phrases: &[
            "invalid params", "invalid parameter", "invalid parameters", "invalid argument",
            "invalid arguments", "invalid input", "validation error", "validation failed", "32602",
        ],
        codes: &[401..=401, 403..=403, 422..=422],
    },
    Sign {
        kind: Kind::WrongTarget,
        phrases: &[
            "not found", "does not exist", "unsupported", "not supported", "could not resolve to",
            "unknown tool", "no matching distribution",
        ],
        codes: &[],
    },
    Sign { kind: Kind::WrongInput, phrases: &[], codes: &[400..=400] },
    Sign { kind: Kind::WrongTarget, phrases: &[], codes: &[404..=404, 410..=410] },
    Sign { kind: Kind::Transient, phrases: &[], codes: &[408..=408, 500..=599] },
    Sign {
        kind: Kind::WrongInput,
        phrases: &[
            "must be", "is required", "missing required", "bad request", "unauthorized",
            "forbidden", "authentication failed", "bad credentials", "invalid api key",
            "denied publickey",
        ],
        codes: &[],
    },
    Sign {
        kind: Kind::Transient,
        phrases: &[
            "timeout", "time out", "timed out", "etimedout", "deadline exceeded", "socket hang up",
            "connection refused", "connection reset", "econnrefused", "econnreset",
            "failed to connect", "service unavailable", "bad gateway", "internal server error",
            "overloaded", "temporarily unavailable", "temporary failure", "empty reply",
        ],
        codes: &[],
    },
];

/// A line with one of these says what the input should have been.
const EXPECTATIONS: &[&str] = &[
    "must", "expected", "required", "requires", "should", "one of",
];

/// Sorts an error by the first of its lines that has a sign.
pub fn classify(lines: &[&str]) -> Option<Failure> {
    for (index, line) in lines.iter().enumerate() {
        let Some(kind) = kind_of(line) else {
            continue;
        };
        // What is expected helps more than the bare news that the input is wrong.
        if kind == Kind::WrongInput
            && let Some(expectation) = last_expectation(&lines[index..])
        {
            return Some(Failure::new(kind, expectation));
        }
        return Some(Failure::new(kind, line));
    }
    None
}

fn kind_of(line: &str) -> Option<Kind> {
    let words = Words::of(line);
    let codes = words.status_codes();
    let sign = SIGNS.iter().find(|sign| sign.is_in(&words, &codes))?;
    Some(sign.kind)
}

fn last_expectation<'a>(lines: &[&'a str]) -> Option<&'a str> {
    lines
        .iter()
        .copied()
        .rfind(|line| Words::of(line).has_any(EXPECTATIONS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_sorted_by_what_should_happen_next() {
        for (error, kind) in [
            ("HTTP 403: API rate limit exceeded", Some(Kind::RateLimit)),
            (r#"{"code":"1302","message":"busy"}"#, Some(Kind::RateLimit)),
            ("Request failed with status code 502", Some(Kind::Transient)),
            ("read ECONNRESET", Some(Kind::Transient)),
            ("MCP error -500: repo not found", Some(Kind::WrongTarget)),
            ("HTTP/1.1 410", Some(Kind::WrongTarget)),
            ("npm error code E404", Some(Kind::WrongTarget)),
            (
                "Invalid params: timeout is above 500",
                Some(Kind::WrongInput),
            ),
            ("401: token not found", Some(Kind::WrongInput)),
            (
                "cannot open https://example.com/timeout/404 after 503 ms",
                None,
            ),
        ] {
            assert_eq!(
                classify(&[error]).map(|failure| failure.kind),
                kind,
                "{error}"
            );
        }
    }
}
