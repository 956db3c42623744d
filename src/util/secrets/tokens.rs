//! Secrets that can be told with confidence: well-known tokens, keys, and passwords in URLs.
//!
//! This runs over whole outputs, so it makes one pass and compiles nothing.

use std::ops::Range;

use super::bytes::{end_of_run, is_base64_byte, is_mixed, is_word_byte};
use super::keys;
use super::names::is_placeholder;

/// A kind of token: how it starts, and how many characters follow at least.
struct Token {
    prefix: &'static str,
    shortest_body: usize,
}

const fn token(prefix: &'static str, shortest_body: usize) -> Token {
    Token {
        prefix,
        shortest_body,
    }
}

const TOKENS: &[Token] = &[
    token("AGE-SECRET-KEY-1", 50),
    token("AIza", 35),
    token("GOCSPX-", 24),
    token("SG.", 60),
    token("dckr_pat_", 24),
    token("dop_v1_", 60),
    token("ghp_", 30),
    token("gho_", 30),
    token("ghr_", 30),
    token("ghs_", 30),
    token("ghu_", 30),
    token("github_pat_", 30),
    token("glpat-", 20),
    token("gsk_", 36),
    token("hf_", 30),
    token("hvs.", 24),
    token("lin_api_", 36),
    token("npm_", 36),
    token("pypi-", 50),
    token("rk_live_", 16),
    token("sb_secret_", 24),
    token("sbp_", 36),
    token("shpat_", 30),
    token("sk-", 20),
    token("sk_live_", 16),
    token("sk_test_", 16),
    token("whsec_", 24),
    token("xai-", 60),
    token("xapp-", 20),
    token("xoxb-", 16),
    token("xoxp-", 16),
    token("ya29.", 30),
];
const SHORTEST_TOKEN: usize = 20;

/// AWS's secrets have no prefix, so they are told by the end of the name before them.
const AWS_SECRET_NAMES: &[&str] = &[
    "secretaccesskey",
    "awssecretkey",
    "awssecret",
    "sessiontoken",
];
const AWS_SECRET_LENGTH: usize = 40;
/// How far after an AWS key's id its unnamed secret is looked for.
const AWS_PAIR_REACH: usize = 120;

/// Where `text` holds a well-known token, a private key or a password in a URL, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let end = end_of_run(text, start, is_word_byte);
        if end == start {
            start += 1;
            continue;
        }
        let word = text[start..end].trim_end_matches('.');
        let secret = if text[end..].starts_with("://") {
            url_password(text, end + "://".len())
        } else if word.ends_with("-----BEGIN") {
            keys::private_key(text, end)
        } else if is_aws_key_id(word) {
            found.push(start..start + word.len());
            aws_secret_beside_id(text, end)
        } else if is_token(word) {
            Some(start..start + word.len())
        } else if is_aws_secret_name(word) {
            aws_secret_after_name(text, end)
        } else {
            None
        };
        start = secret.as_ref().map_or(end, |secret| secret.end);
        found.extend(secret);
    }
    found
}

fn is_token(word: &str) -> bool {
    if word.len() < SHORTEST_TOKEN {
        return false;
    }
    if word.starts_with("eyJ") {
        // A JSON Web Token has a header, claims and a signature.
        return word.len() >= 63 && word.split('.').count() == 3;
    }
    prefix_of(word).is_some()
}

/// The well-known prefix that makes `word` a token.
pub fn prefix_of(word: &str) -> Option<&'static str> {
    let kind = TOKENS.iter().find(|token| {
        word.strip_prefix(token.prefix).is_some_and(|body| {
            body.len() >= token.shortest_body && body.split(['-', '_', '.']).any(is_no_word)
        })
    })?;
    Some(kind.prefix)
}

/// `sk-learn-model-selection` and `npm_package_devDependencies_react` are made of words alone.
fn is_no_word(part: &str) -> bool {
    let capitals = part.bytes().filter(u8::is_ascii_uppercase).count();
    let is_odd = capitals > part.len() / 4 || part.bytes().any(|byte| byte.is_ascii_digit());
    part.len() > 20 || (part.len() >= 12 && is_odd)
}

fn is_aws_key_id(word: &str) -> bool {
    word.len() == 20
        && (word.starts_with("AKIA") || word.starts_with("ASIA"))
        && word
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

/// In any case, and with any marks between its words: `SecretAccessKey`, `aws_secret_access_key`.
fn is_aws_secret_name(word: &str) -> bool {
    word.len() >= "awssecret".len()
        && AWS_SECRET_NAMES.iter().any(|name| {
            let letters = word.bytes().rev().filter(u8::is_ascii_alphabetic);
            let ending = letters
                .take(name.len())
                .map(|byte| byte.to_ascii_lowercase());
            ending.eq(name.bytes().rev())
        })
}

fn aws_secret_after_name(text: &str, name_end: usize) -> Option<Range<usize>> {
    let start = end_of_run(text, name_end, |byte| b" \t=:>|\"'\\".contains(&byte));
    let end = end_of_run(text, start, is_base64_byte);
    let value = &text[start..end];
    let is_long_name = !is_mixed(value) && value.len() != AWS_SECRET_LENGTH;
    if value.len() < AWS_SECRET_LENGTH || is_long_name || is_placeholder(value) {
        return None;
    }
    Some(start..end)
}

/// The console's CSV file and the command line's tables print the secret after the id, unnamed.
fn aws_secret_beside_id(text: &str, id_end: usize) -> Option<Range<usize>> {
    let mut start = id_end;
    while start < text.len().min(id_end + AWS_PAIR_REACH) {
        let end = end_of_run(text, start, |byte| is_base64_byte(byte) && byte != b'=');
        if end - start == AWS_SECRET_LENGTH && is_mixed(&text[start..end]) {
            // Another secret on the way must not be stepped over.
            return is_free_of_tokens(&text[id_end..end]).then_some(start..end);
        }
        start = end + 1;
    }
    None
}

fn is_free_of_tokens(text: &str) -> bool {
    let mut words = text.split(|c| !u8::try_from(c).is_ok_and(is_word_byte));
    !text.contains("://") && !words.any(|word| is_token(word) || is_aws_key_id(word))
}

/// The password in the authority that starts at `start`: `user:password@host`.
fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let end = end_of_run(text, start, |byte| {
        !byte.is_ascii_whitespace() && !b"/\"'<>?#\\".contains(&byte)
    });
    let (login, _) = text[start..end].rsplit_once('@')?;
    let (user, password) = login.split_once(':')?;
    if is_placeholder(password) {
        return None;
    }
    let start = start + user.len() + 1;
    Some(start..start + password.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::secrets::mask;

    fn masked(text: &str) -> String {
        mask(text, &find(text))
    }

    #[test]
    fn known_shapes_are_masked() {
        assert_eq!(
            masked(&format!("é t=ghp_{}.", "a1".repeat(18))),
            "é t=[masked]."
        );
        assert_eq!(
            masked("redis://:p@ss1@db:1/0 x"),
            "redis://:[masked]@db:1/0 x"
        );
    }

    #[test]
    fn both_halves_of_an_aws_key_are_masked() {
        let id = format!("AKIA{}", "Q7".repeat(8));
        let secret = "aB3/x+Yz".repeat(5);
        for form in [
            "export AWS_SECRET_ACCESS_KEY=<secret>\nexport AWS_REGION=eu-west-1",
            "aws_access_key_id = <id>\naws_secret_access_key = <secret>",
            "{\"SecretAccessKey\": \"<secret>\", \"AccessKeyId\": \"<id>\"}",
            "deploy,<id>,<secret>",
            "ACCESSKEY\t<id>\t2026-01-01T00:00:00Z\t<secret>\tActive",
            "AWS_SESSION_TOKEN=<secret><secret>",
        ] {
            assert_eq!(
                masked(&form.replace("<id>", &id).replace("<secret>", &secret)),
                form.replace("<secret><secret>", "<id>")
                    .replace("<secret>", "<id>")
                    .replace("<id>", "[masked]")
            );
        }
    }

    #[test]
    fn code_hashes_and_lock_files_are_kept() {
        for text in [
            "sk-learn-model-selection-guide",
            "npm_package_devDependencies_typescript_eslint_parser=8",
            "http://a:80/b@c",
            "pg://u:${PW}@db",
            "pg://user:password@db",
            "aws_secret_access_key=settings.AWS_SECRET_ACCESS_KEY,",
            "secretAccessKey: readTheSecretAccessKeyFromTheEnvironmentOrFail(),",
            "commit 3f786850e387550fdab836ed7e6dc881de23001b",
            "\"integrity\": \"sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==\"",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
