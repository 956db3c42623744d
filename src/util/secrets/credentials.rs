//! Credentials that must not be committed: real private keys, and real tokens of a well-known shape.
//!
//! This is the strictest of the standards, since what it finds is refused. Tests and manuals are full
//! of keys that only have the right shape, so most of this file tells those from the real ones.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::bytes::is_base64_byte;
use super::tokens;
use crate::util::time::Time;

/// People put these into keys that they make up.
#[rustfmt::skip]
const MADE_UP_WORDS: &[&str] = &[
    "...", "changeme", "deadbeef", "dummy", "example", "fake", "invalid", "mock", "placeholder",
    "redacted", "replace", "sample", "secret", "test", "token", "xxxx", "your",
];
/// Parts of the keys that GitHub, Stripe and Google print in their documentation.
#[rustfmt::skip]
const DOCUMENTED: &[&str] = &[
    "16C7e42F292c", "1B4a2e778383", "4eC39HqLyjWD", "BQokikJOvBiI", "26PHem9AhJZv", "DaGmWKa4JsXZ",
];
/// A JSON Web Token with one of these among its claims is a sample, or is meant to be public.
#[rustfmt::skip]
const HARMLESS_CLAIMS: &[&str] = &[
    "\"anon\"", "1234567890", "demo", "example", "John Doe", "localhost", "test",
];
/// Beside one of these, a Google key is Firebase's, which every copy of the app carries.
const FIREBASE_MARKS: &[&str] = &[
    "authDomain",
    "mobilesdk_app_id",
    "GOOGLE_APP_ID",
    "FirebaseOptions",
];

/// No private key is shorter than this. One that is much longer will spell some words by chance.
const SHORTEST_KEY: usize = 32;
const LONGEST_MADE_UP_KEY: usize = 200;

/// One credential in a text.
#[derive(Debug)]
pub struct Credential {
    pub place: Range<usize>,
    /// What a message calls it: "a private key". It gives nothing away.
    pub kind: String,
    /// The same however the text is indented or quoted.
    pub identity: String,
}

/// The real credentials in `text`, in order. A token that has expired by `now` is none.
pub fn credentials(text: &str, now: Time) -> Vec<Credential> {
    let mut found = Vec::new();
    for place in tokens::find(text) {
        if let Some(kind) = kind_if_real(text, &place, now) {
            let secret = text[place.clone()].replace("\\n", "");
            let identity = secret.chars().filter(char::is_ascii_alphanumeric).collect();
            found.push(Credential {
                place,
                kind,
                identity,
            });
        }
    }
    found
}

fn kind_if_real(text: &str, place: &Range<usize>, now: Time) -> Option<String> {
    let secret = &text[place.clone()];
    if text[..place.start].ends_with("-----") {
        return is_real_key(secret).then(|| "a private key".to_owned());
    }
    if secret.starts_with("eyJ") {
        return is_live_web_token(secret, now).then(|| "a JSON Web Token".to_owned());
    }
    if let Some(prefix) = tokens::prefix_of(secret) {
        let is_public = prefix == "AIza" && FIREBASE_MARKS.iter().any(|mark| text.contains(mark));
        let is_real = !is_public && !is_made_up(&secret[prefix.len()..]);
        return is_real.then(|| format!("a token ({prefix}…)"));
    }
    // The password in an address has no shape, and is usually that of a database for development.
    let is_password = text[place.end..].starts_with('@');
    (!is_password && !is_made_up(secret)).then(|| "an AWS key".to_owned())
}

fn is_real_key(body: &str) -> bool {
    let length = body.bytes().filter(|&byte| is_base64_byte(byte)).count();
    if length > LONGEST_MADE_UP_KEY {
        return !body.contains("...") && looks_drawn(body);
    }
    length >= SHORTEST_KEY && !is_made_up(body)
}

fn is_live_web_token(token: &str, now: Time) -> bool {
    let [_header, claims, signature] = token.split('.').collect::<Vec<_>>()[..] else {
        return false;
    };
    let Ok(claims) = URL_SAFE_NO_PAD.decode(claims) else {
        return false;
    };
    let claims = String::from_utf8_lossy(&claims);
    let Ok(parsed) = serde_json::from_str::<serde_json::Value>(&claims) else {
        return false;
    };
    let expiry = parsed["exp"].as_u64();
    expiry.is_none_or(|seconds| seconds > now.since(Time::default()).as_secs())
        && !HARMLESS_CLAIMS.iter().any(|word| claims.contains(word))
        && !is_made_up(signature)
}

fn is_made_up(secret: &str) -> bool {
    let lower = secret.to_ascii_lowercase();
    MADE_UP_WORDS.iter().any(|word| lower.contains(word))
        || DOCUMENTED.iter().any(|part| secret.contains(part))
        || !looks_drawn(secret)
}

/// Whether some part of `secret` looks drawn at random. The others may be a version or a team's number.
fn looks_drawn(secret: &str) -> bool {
    let mut parts = secret.split(|c: char| !c.is_ascii_alphanumeric());
    parts.any(|part| part.len() >= 10 && !is_patterned(&part.to_ascii_lowercase()))
}

/// As `aaaaaaaa`, `abc123abc123`, `0123456789` and `a1b2c3d4` are.
fn is_patterned(part: &str) -> bool {
    let bytes = part.as_bytes();
    let mut kinds = bytes.to_vec();
    kinds.sort_unstable();
    kinds.dedup();
    let counts_up_or_repeats = |distance: usize| {
        let pairs = bytes.iter().zip(&bytes[distance..]);
        let steps = pairs.filter(|(a, b)| matches!(b.wrapping_sub(**a), 0 | 1));
        steps.count() * 2 >= bytes.len()
    };
    kinds.len() < 7 || [1, 2, 3, 4, 6].into_iter().any(counts_up_or_repeats)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Zk2mVw9Xb4Rt6Ly1Hs8Dc3Nf5Gj0PuEa2W";

    fn kinds(text: &str) -> Vec<String> {
        let found = credentials(&text.replace('§', RANDOM), Time::from_millis(2_000_000));
        found.into_iter().map(|it| it.kind).collect()
    }

    fn web_token(claims: &str) -> String {
        format!("eyJhbGciOiJIUzI1NiJ9.{}.§", URL_SAFE_NO_PAD.encode(claims))
    }

    #[test]
    fn real_credentials_are_named() {
        for (text, kind) in [
            ("t = 'ghp_§'", "a token (ghp_…)"),
            ("https://me:ghp_§@github.com", "a token (ghp_…)"),
            ("xoxb-123456789012-123456789012-§", "a token (xoxb-…)"),
            ("aws_secret_access_key = §Ab3x", "an AWS key"),
            ("-----BEGIN PRIVATE KEY-----\n§\n-----END", "a private key"),
            (
                &web_token(r#"{"role":"admin","exp":3000}"#),
                "a JSON Web Token",
            ),
        ] {
            assert_eq!(kinds(text), [kind], "{text}");
        }
    }

    #[test]
    fn what_only_has_the_shape_is_none() {
        for body in [
            "x".repeat(36),
            "a1B2".repeat(9),
            "0123456789abcdefghijklmnopqrstuvwxyz".to_owned(),
            "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8".to_owned(),
            "FAKE§".to_owned(),
            "16C7e42F292c§".to_owned(),
        ] {
            assert_eq!(kinds(&format!("ghp_{body}")), [""; 0], "{body}");
        }
        for text in [
            "AKIAIOSFODNN7EXAMPLE",
            "postgres://app:§@db/app",
            "{ apiKey: 'AIza§', authDomain: 'shop.example.com' }",
            "-----BEGIN PRIVATE KEY-----\n§§...\n-----END",
            &web_token(r#"{"role":"anon","iss":"shop"}"#),
            &web_token(r#"{"role":"admin","exp":1000}"#),
        ] {
            assert_eq!(kinds(text), [""; 0], "{text}");
        }
    }
}
