//! Which values in a file of secrets are secret indeed.
//!
//! A `.env` holds ports and flags beside its keys. The file is already under suspicion, so this is
//! stricter than the search of arbitrary text in `tokens.rs`: a value is let through only if neither
//! its name nor its shape suggests a secret.

use std::ops::Range;

use super::names::{Secrecy, is_placeholder, is_secret_name, looks_random, secrecy};
use super::settings::{self, Kind, Part};
use super::{suspects, tokens};
use crate::util::text::words_of;

/// A name that ends in one of these holds an identifier, which may look random and is no secret.
#[rustfmt::skip]
const IDENTIFIERS: &[&str] = &[
    "arn", "bucket", "commit", "digest", "domain", "email", "host", "hostname", "id", "ids", "image",
    "project", "revision", "sha", "tag", "tenant", "version",
];
/// A name that ends in one of these holds an ordinary setting, even in `TOKEN_EXPIRY`.
#[rustfmt::skip]
const ORDINARY: &[&str] = &[
    "address", "age", "alg", "algorithm", "audience", "backend", "branch", "chain", "count",
    "database", "days", "db", "debug", "description", "dir", "disable", "disabled", "driver",
    "enable", "enabled", "endpoint", "engine", "env", "environment", "error", "expiration",
    "expires", "expiry", "file", "format", "header", "hint", "hours", "in", "interval", "issuer",
    "label", "lang", "length", "level", "lifetime", "limit", "locale", "message", "method",
    "minutes", "mode", "model", "ms", "name", "namespace", "network", "origin", "origins", "path",
    "platform", "policy", "port", "prefix", "provider", "region", "registry", "required",
    "role", "rounds", "runtime", "samesite", "schema", "scope", "scopes", "seconds", "size",
    "stage", "storage", "store", "strategy", "suffix", "theme", "timeout", "timezone", "title",
    "ttl", "type", "tz", "uri", "uris", "url", "urls", "user", "username", "workers", "zone",
];
/// These are ordinary, but often hold a password or a token among the rest.
const ADDRESSES: &[&str] = &["database", "db", "endpoint", "uri", "uris", "url", "urls"];
/// These are ordinary too, but in `PASSWORD_DB` they say whose secret it is.
const OWNERS: &[&str] = &["database", "db", "registry", "stage", "user"];
/// These name a secret in a file of secrets, though not in any text.
#[rustfmt::skip]
const SECRET_HERE: &[&str] = &[
    "hmac", "keys", "mnemonic", "pepper", "phrase", "pin", "priv", "private", "psk", "seed", "tokens",
];
/// `COUNTRY_CODE` and `SESSION` are secret only if their values look it.
const SELDOM_SECRET: &[&str] = &["code", "session"];
const SWITCHES: &[&str] = &[
    "0", "1", "false", "no", "none", "null", "off", "on", "true", "yes", "~",
];
/// What people write where a secret is yet to be filled in.
const TO_BE_FILLED_IN: &[&str] = &["change me", "changeme", "placeholder", "replace me", "todo"];

/// A value that starts so is encrypted, or says where in a vault the secret is.
const REFERENCES: &[&str] = &["ENC[", "encrypted:", "op://"];
/// Frameworks build a variable whose name starts so into the page that every visitor gets.
const PUBLIC_PREFIXES: &[&str] = &[
    "EXPO_PUBLIC_",
    "NEXT_PUBLIC_",
    "NUXT_PUBLIC_",
    "PUBLIC_",
    "REACT_APP_",
    "VITE_",
];
/// A value with one of these words in it is made up, and so is one of the next on its own.
const MADE_UP_WORDS: &[&str] = &[
    "dev",
    "development",
    "dummy",
    "example",
    "fake",
    "local",
    "test",
    "testing",
];
const DEFAULT_PASSWORDS: &[&str] = &[
    "admin",
    "guest",
    "minioadmin",
    "password",
    "postgres",
    "root",
    "secret",
];

/// A secret in a file of settings.
#[derive(Debug)]
pub struct SecretValue {
    /// The keys that lead to it. They are empty where that is not known.
    pub keys: Vec<String>,
    pub place: Range<usize>,
}

/// The secrets in a `.env`, a credential store or the like.
pub fn secret_values(text: &str) -> Vec<SecretValue> {
    let mut found = Vec::new();
    for part in settings::parts(text) {
        if is_secret_part(&part, &text[part.place.clone()]) {
            let place = only_the_password(&part, text).unwrap_or(part.place);
            found.push(SecretValue {
                keys: part.keys,
                place,
            });
        }
    }
    // A well-known shape may also stand where we expect a key.
    let mut elsewhere = tokens::find(text);
    elsewhere.retain(|token| !found.iter().any(|it| it.place.contains(&token.start)));
    found.extend(elsewhere.into_iter().map(|place| SecretValue {
        keys: Vec::new(),
        place,
    }));
    found
}

/// The password in a value such as `postgres://app:PASSWORD@db`, if the rest of it is harmless.
fn only_the_password(part: &Part, text: &str) -> Option<Range<usize>> {
    let value = &text[part.place.clone()];
    let password = password_in_address(value)?;
    let rest = [&value[..password.start], &value[password.end..]].concat();
    if is_secret_part(part, &rest) {
        return None;
    }
    Some(part.place.start + password.start..part.place.start + password.end)
}

/// People do not escape the marks in a password, so it goes on to the last `@`.
fn password_in_address(value: &str) -> Option<Range<usize>> {
    let (_scheme, address) = value.split_once("://")?;
    let (login, _) = address.rsplit_once('@')?;
    let (user, password) = login.split_once(':')?;
    let start = value.len() - address.len() + user.len() + 1;
    // In `http://host:80/@scope` the colon is that of a port.
    let is_port = password
        .split_once('/')
        .is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    let is_password = !user.contains('/') && !is_port && !stands_for_no_secret(password);
    is_password.then_some(start..start + password.len())
}

/// All but the keys and the comments, for a file in which every value is taken to be secret.
pub fn all_values(text: &str) -> Vec<SecretValue> {
    let parts = settings::parts(text).into_iter();
    let values = parts.filter(|part| part.kind != Kind::Comment);
    values.map(SecretValue::from).collect()
}

impl From<Part> for SecretValue {
    fn from(part: Part) -> SecretValue {
        SecretValue {
            keys: part.keys,
            place: part.place,
        }
    }
}

/// Whether a setting of this name is harmless whatever its value, as `PORT` is.
pub fn is_harmless_name(name: &str) -> bool {
    let last = last_word(name);
    let is_ordinary = ORDINARY.contains(&last.as_str()) || IDENTIFIERS.contains(&last.as_str());
    is_ordinary && !ADDRESSES.contains(&last.as_str()) && !mentions_secret(name)
}

/// Whether a secret is of the kind that teams commit on purpose: a key for the browser, or the password
/// of a database for tests.
pub fn is_meant_to_be_shared(secret: &SecretValue, text: &str) -> bool {
    let name = secret.keys.last().map_or("", String::as_str);
    let value = &text[secret.place.clone()];
    let words = words_of(value);
    let is_made_up = words
        .split_whitespace()
        .any(|word| MADE_UP_WORDS.contains(&word));
    PUBLIC_PREFIXES
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || DEFAULT_PASSWORDS.contains(&value)
        || (is_made_up && !has_generated_word(value))
}

/// Whether any word in `text` names a secret.
pub fn mentions_secret(text: &str) -> bool {
    let words = words_of(text);
    let mut words = words.split_whitespace();
    words.any(|word| secrecy(word) != Secrecy::Plain)
}

fn is_secret_part(part: &Part, text: &str) -> bool {
    match part.kind {
        Kind::Value => is_secret_value(&part.keys, text.trim()),
        Kind::Comment => is_secret_prose(text),
        // A word on its own may be a password. Several are more likely a command, as in an `.envrc`.
        Kind::Stray if !text.trim().contains(' ') => true,
        Kind::Stray => mentions_secret(text) || has_unusual_word(text),
    }
}

fn is_secret_prose(text: &str) -> bool {
    let told = text.split_once(" is ");
    let tells_secret = told.is_some_and(|(subject, rest)| {
        mentions_secret(subject) && runs(rest).next().is_some_and(looks_random)
    });
    tells_secret || has_generated_word(text)
}

fn is_secret_value(keys: &[String], value: &str) -> bool {
    if stands_for_no_secret(value) {
        return false;
    }
    if password_in_address(value).is_some() || !suspects::evident(value).is_empty() {
        return true;
    }
    let mut names = keys
        .iter()
        .rev()
        .filter(|key| key.parse::<usize>().is_err());
    let name = names.next().map_or("", String::as_str);
    let last = last_word(name);
    if IDENTIFIERS.contains(&last.as_str()) {
        // Vault's `SECRET_ID` and a `SESSION_ID` are as good as passwords.
        return mentions_secret(name) && has_generated_word(value);
    }
    if OWNERS.contains(&last.as_str()) && words_of(name).split(' ').any(is_secret_name) {
        return true;
    }
    if ORDINARY.contains(&last.as_str()) {
        return has_generated_word(without_host(value));
    }
    if names_secret(name) || names.any(|outer| names_secret(outer)) {
        return !is_amount(&last, value) && !is_label(&last, value);
    }
    has_unusual_word(without_host(value))
}

fn names_secret(name: &str) -> bool {
    let last = last_word(name);
    match secrecy(name) {
        Secrecy::Secret => true,
        Secrecy::Doubtful => !SELDOM_SECRET.contains(&last.as_str()),
        Secrecy::Plain => SECRET_HERE.contains(&last.as_str()) || last.ends_with("pass"),
    }
}

fn last_word(name: &str) -> String {
    let words = words_of(name);
    let mut from_the_end = words.split_whitespace().rev();
    let last = from_the_end.find(|word| word.parse::<u32>().is_err());
    last.unwrap_or_default().to_owned()
}

/// Whether the value is a switch, names another variable, or asks to be filled in.
fn stands_for_no_secret(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let words = lower.replace(['-', '_'], " ");
    // `secret` is a placeholder in documentation, but here it is somebody's password.
    let is_word = value.bytes().all(|byte| byte.is_ascii_alphabetic()) && !lower.starts_with("xxx");
    // A list, a table or a default value may hold anything.
    let holds_more = value.starts_with(['[', '{']) || value.contains(":-");
    matches!(value, "" | "[]" | "{}")
        || REFERENCES.iter().any(|start| value.starts_with(start))
        || SWITCHES.contains(&lower.as_str())
        || TO_BE_FILLED_IN.contains(&words.as_str())
        || (words.starts_with("your ") && !has_unusual_word(value))
        || (is_placeholder(value) && !is_word && !holds_more && !has_generated_word(value))
}

/// As in `MAX_TOKENS=4096` and `TOKEN_REFRESH=15m`, but not `DB_PASSWORD=1234`.
fn is_amount(last_word: &str, value: &str) -> bool {
    let number = value.trim_end_matches(['s', 'm', 'h', 'd']);
    number.len() <= 7
        && number.parse::<f64>().is_ok()
        && (matches!(last_word, "tokens" | "seed") || !names_secret(last_word))
}

/// As in `"password": "Enter your password"`.
fn is_label(last_word: &str, value: &str) -> bool {
    let is_prose = value.starts_with(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && value
            .chars()
            .all(|c| c.is_alphabetic() || " .,:?'".contains(c));
    let mut words = value.split(|c: char| !c.is_alphabetic());
    is_prose && words.any(|word| !word.is_empty() && word.eq_ignore_ascii_case(last_word))
}

/// Services often give each customer a host with a random name, which is public.
fn without_host(value: &str) -> &str {
    match value.split_once("://") {
        Some((_, rest)) if !rest.contains(['@', ' ']) => {
            rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || ".-:".contains(c))
        }
        _ => value,
    }
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

/// Whether something in `text` could be a password that a person has thought up.
fn has_unusual_word(text: &str) -> bool {
    let has_odd_marks =
        !text.contains(' ') && text.contains(['!', '#', '%', '^', '*']) && looks_random(text);
    has_odd_marks || runs(text).any(looks_random) || has_generated_word(text)
}

/// Whether something in `text` was drawn at random.
fn has_generated_word(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    runs(text).any(is_generated) || words.any(is_uuid)
}

fn is_generated(run: &str) -> bool {
    let pairs = run.as_bytes().windows(2);
    let switches = pairs.filter(|pair| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    });
    let is_hexadecimal = run.bytes().all(|byte| byte.is_ascii_hexdigit());
    run.len() >= 32 || (run.len() >= 16 && (is_hexadecimal || switches.count() * 4 >= run.len()))
}

fn is_uuid(word: &str) -> bool {
    word.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Zk2mVw9Xb4Rt6Ly1Hs";

    #[test]
    fn ordinary_settings_are_no_secrets() {
        for line in [
            "PORT=3000",
            "NODE_ENV=development # or production",
            "# Get a key from the dashboard",
            "API_URL=https://§.example.com/v1",
            "DATABASE_URL=postgres://localhost:5432/app",
            "REDIS_URL=redis://app:${REDIS_PASSWORD}@cache",
            "MODEL=gpt-4o-2024-08-06",
            "DB_NAME=shop2024",
            "COOKIE_SAMESITE=lax",
            "REGISTRY_URL=http://localhost:4873/@shop/",
            "OAUTH_CLIENT_ID=§",
            "TOKEN_EXPIRES_IN=15m",
            "MAX_TOKENS=4096",
            "COUNTRY_CODE=DE",
            "REQUIRE_AUTH=true",
            "API_KEY=",
            "API_KEY=your-api-key-here",
            "API_KEY=<paste it here>",
            "API_KEY=${OTHER_KEY}",
            "KEY_FILE=./certs/server.key",
            "use flake",
            r#"{"password": "Enter your password", "credentials": {"title": "Sign in"}}"#,
        ] {
            let line = line.replace('§', RANDOM);
            assert!(secret_values(&line).is_empty(), "{line}");
        }
    }

    #[test]
    fn a_name_or_a_shape_makes_a_secret() {
        for line in [
            "API_TOKEN=not-a-real-token",
            "DB_PASSWORD=password",
            "DB_PASSWORD=1234",
            "DBPASS=swordfish",
            "PASSWORD_DB=swordfish",
            "DATABASE_URL=postgres://app:secret@db/app",
            "DATABASE_URL=postgres://app:a/b#c@db/app",
            "PIN=1234",
            "KEY=abc",
            "PASSWORD=${PW:-swordfish}",
            "API_KEYS=[one, two]",
            "STRIPE=§",
            "ADMIN=hunter2",
            "ADMIN=p@ss!w0rd",
            "HEROKU=123e4567-e89b-12d3-a456-426614174000",
            "VAULT_SECRET_ID=§",
            "DATABASE_URL=postgres://app:swordfish@db/app",
            "HOOK_URL=https://hooks.example.com/services/§",
            "SENTRY_DSN=https://§@errors.example.com/7",
            "DB=Server=db;Password=swordfish",
            "MNEMONIC=\"one two three\"",
            "# OLD_TOKEN=swordfish",
            "# the password is hunter2",
            "PORT=1 # §",
            "swordfish",
            "§==",
            "secrets:\n  stripe: swordfish",
            r#"{"auths": {"r.example": {"auth": "bWU6cHc="}}}"#,
            r#"{"tokens": ["swordfish"]}"#,
        ] {
            let line = line.replace('§', RANDOM);
            assert!(!secret_values(&line).is_empty(), "{line}");
        }
    }
}
