//! What the name of a variable, a field or an option says about its value, and what the value says.

use crate::util::text;

/// A word that ends so names a secret: `token`, `PGPASSWORD`.
const SECRET_ENDINGS: &[&str] = &[
    "apikey",
    "accesskey",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "keypass",
    "passcode",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "sshpass",
    "storepass",
    "token",
];
/// These name a secret after another word, as in `DB_PASS`. Alone they have other meanings too.
const SHORT_WORDS: &[&str] = &[
    "auth",
    "cookies",
    "creds",
    "jwt",
    "otp",
    "pass",
    "passwords",
    "pat",
    "pw",
    "pwd",
    "secrets",
];
const DOUBTFUL_WORDS: &[&str] = &[
    "code",
    "key",
    "salt",
    "session",
    "sessionid",
    "sid",
    "sig",
    "signature",
];
/// `api_key` is a secret, and `sort_key` is not.
const KINDS_OF_KEY: &[&str] = &[
    "access",
    "account",
    "admin",
    "api",
    "app",
    "auth",
    "client",
    "encryption",
    "license",
    "master",
    "private",
    "secret",
    "service",
    "signing",
    "subscription",
];
/// A name that ends so says something about a secret, and does not hold it: `TOKEN_FILE`.
const DESCRIPTIONS: &[&str] = &[
    "arn", "count", "dir", "endpoint", "env", "file", "id", "length", "limit", "name", "path",
    "sock", "stdin", "ttl", "type", "uri", "url",
];
/// A name that starts so is a switch: `--no-password`.
const SWITCHES: &[&str] = &["ask", "no", "show", "skip", "use", "with"];
const PLACEHOLDERS: &[&str] = &[
    "false", "none", "null", "pass", "passwd", "password", "pw", "pwd", "redacted", "secret",
    "str", "string", "token", "true",
];

/// What a name says about the value that is kept under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    Plain,
    /// Its value is a secret if it looks like one: `key`, `sig`.
    Doubtful,
    Secret,
}

/// Whether any value under this name is a secret.
pub fn is_secret_name(name: &str) -> bool {
    secrecy(name) == Secrecy::Secret
}

pub fn secrecy(name: &str) -> Secrecy {
    let words = text::words_of(name);
    let mut words: Vec<&str> = words.split_whitespace().collect();
    // `--secret-string` and `token_2` say no more than their first word.
    words.pop_if(|last| matches!(*last, "string" | "value") || last.parse::<u8>().is_ok());
    let Some((last, earlier)) = words.split_last() else {
        return Secrecy::Plain;
    };
    if DESCRIPTIONS.contains(last) || (name.starts_with('-') && SWITCHES.contains(&words[0])) {
        return Secrecy::Plain;
    }
    let is_variable = !earlier.is_empty() && !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_secret_key = *last == "key"
        && (is_variable
            || earlier
                .last()
                .is_some_and(|kind| KINDS_OF_KEY.contains(kind)));
    let is_short_word = SHORT_WORDS.contains(last);
    let mentions_secret = earlier.iter().any(|word| is_secret_word(word));
    if is_secret_word(last)
        || is_secret_key
        || (is_short_word && name.len() > last.len())
        || (mentions_secret && is_variable)
    {
        return Secrecy::Secret;
    }
    // In `token.rs:12` the name is that of a file.
    if is_short_word || DOUBTFUL_WORDS.contains(last) || (mentions_secret && !name.contains('.')) {
        return Secrecy::Doubtful;
    }
    Secrecy::Plain
}

fn is_secret_word(word: &str) -> bool {
    SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

/// Whether a value only stands in for a secret: `$TOKEN`, `<password>`, `xxx`, `[masked]`.
pub fn is_placeholder(value: &str) -> bool {
    let is_enclosed = match value.as_bytes() {
        [b'$', b'(' | b'{', ..] | [b'{', b'{', ..] | [b'%', b'(', ..] | [b'%', b's'] => true,
        [b'<', .., b'>'] | [b'%', .., b'%'] | [b'[', .., b']'] | [b'{', .., b'}'] => {
            !value.contains(['"', '\''])
        }
        [b'$', name @ ..] => {
            name.iter()
                .all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
                && !(looks_random(value) && name.iter().any(u8::is_ascii_lowercase))
        }
        _ => false,
    };
    is_enclosed
        || value
            .chars()
            .all(|c| matches!(c, 'x' | 'X' | '.' | '*' | '…'))
        || PLACEHOLDERS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(value))
}

/// Whether a value mixes letters and digits at some length, as a made-up word in a test does not.
pub fn looks_random(value: &str) -> bool {
    value.len() >= 7
        && value.bytes().any(|byte| byte.is_ascii_digit())
        && value.bytes().any(|byte| byte.is_ascii_alphabetic())
}
