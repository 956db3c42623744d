//! What a secret looks like: as a file's name, and in text.

use std::ops::Range;
use std::path::Path;

use crate::util::paths;
use crate::util::text::{self, among};

pub const MASK: &str = "[masked]";

/// Whether a file's name marks it as a `.env`, a private key or a credential store.
pub fn is_secret_file(path: &Path) -> bool {
    const STORES: [&str; 17] = [
        ".aws/credentials",
        ".azure/accessTokens.json",
        ".azure/msal_token_cache.json",
        ".cargo/credentials",
        ".cargo/credentials.toml",
        ".claude/.credentials.json",
        ".codex/auth.json",
        ".docker/config.json",
        ".gem/credentials",
        ".gemini/oauth_creds.json",
        ".kube/config",
        ".terraform.d/credentials.tfrc.json",
        "etc/shadow",
        "gcloud/access_tokens.db",
        "gcloud/credentials.db",
        "gh/hosts.yml",
        "opencode/auth.json",
    ];
    const HARMLESS: &str =
        "example examples sample template tmpl tpl dist default defaults schema pub md";
    const CODE: &str = "js mjs cjs ts py rs go rb sh";
    let name = paths::name(path).to_ascii_lowercase();
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_template = name
        .split(['.', '-', '_'])
        .any(|part| among(part, HARMLESS));
    if is_template && name != "application_default_credentials.json" || among(ending, CODE) {
        return false;
    }
    let folder = path.parent().map_or("", paths::name);
    ending == "env"
        || [
            ".env.",
            ".env-",
            ".env_",
            "id_rsa",
            "id_dsa",
            "id_ecdsa",
            "id_ed25519",
        ]
        .iter()
        .any(|start| name.starts_with(start))
        || among(ending, "p12 pfx ppk jks keystore kdbx")
        || among(
            &name,
            ".netrc _netrc .pgpass .my.cnf .git-credentials .pypirc .vault-token .dev.vars master.key",
        )
        || among(
            &name,
            "credentials.json service-account.json application_default_credentials.json",
        )
        || folder == ".ssh"
            && !among(
                &name,
                "config known_hosts known_hosts.old authorized_keys allowed_signers",
            )
        || among(folder, ".gnupg private-keys-v1.d") && ending != "conf"
        || STORES.iter().any(|store| path.ends_with(store))
}

/// Files that are secret only if their content says so: a `.pem` may be a certificate.
pub fn may_be_secret_file(path: &Path) -> bool {
    let name = paths::name(path);
    [
        ".pem",
        ".key",
        ".p8",
        ".asc",
        ".npmrc",
        ".yarnrc.yml",
        ".envrc",
        "_key",
    ]
    .iter()
    .any(|ending| name.ends_with(ending))
}

pub fn holds_secret(path: &Path, content: &str) -> bool {
    let is_public = ["CERTIFICATE", "PUBLIC KEY", "SIGNATURE", "PARAMETERS"]
        .iter()
        .any(|kind| content.contains(kind));
    let is_key_file = path
        .extension()
        .is_some_and(|ending| ending == "pem" || ending == "key");
    content.contains("PRIVATE KEY")
        || if is_key_file {
            !is_public
        } else {
            content.lines().any(|line| redact(line) != line)
        }
}

/// Well-known tokens: how one starts, and how many characters follow at least.
const TOKENS: [(&str, usize); 26] = [
    ("AIza", 35),
    ("AKIA", 16),
    ("ASIA", 16),
    ("SG.", 60),
    ("dop_v1_", 60),
    ("eyJ", 60),
    ("ghp_", 30),
    ("gho_", 30),
    ("ghr_", 30),
    ("ghs_", 30),
    ("ghu_", 30),
    ("github_pat_", 30),
    ("glpat-", 20),
    ("hf_", 30),
    ("npm_", 36),
    ("pypi-", 50),
    ("rk_live_", 16),
    ("shpat_", 30),
    ("sk-", 20),
    ("sk_live_", 16),
    ("sk_test_", 16),
    ("whsec_", 24),
    ("xapp-", 20),
    ("xoxb-", 16),
    ("xoxp-", 16),
    ("ya29.", 30),
];

/// Where `text` holds a well-known token, a private key or a password in a URL.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let mut found = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let end = at + bytes[at..].iter().take_while(|byte| in_word(byte)).count();
        let secret = if bytes[end..].starts_with(b"://") {
            url_password(text, end + 3)
        } else if &bytes[at..end] == b"-----BEGIN" {
            private_key(text, end)
        } else if end - at >= 20 {
            token(&text[at..end]).map(|length| at..at + length)
        } else {
            None
        };
        at = secret.as_ref().map_or(end + 1, |secret| secret.end);
        found.extend(secret);
    }
    found
}

/// The length of the token that `word` is.
fn token(word: &str) -> Option<usize> {
    let word = word.trim_end_matches('.');
    let (start, length) = TOKENS.iter().find(|(start, _)| word.starts_with(start))?;
    let body = &word[start.len()..];
    let fits = match *start {
        "AKIA" | "ASIA" => {
            body.len() == 16
                && body
                    .bytes()
                    .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        }
        "eyJ" => body.split('.').count() == 3,
        // A slug such as `sk-learn-model-selection-guide` has no long unbroken part.
        _ => body.split(['-', '_', '.']).any(|part| part.len() >= 12),
    };
    (fits && body.len() >= *length).then_some(word.len())
}

fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let length = text[start..]
        .find(|c: char| c.is_whitespace() || "/\"'<>?#\\".contains(c))
        .unwrap_or(text.len() - start);
    let (user, password) = text[start..start + length]
        .rsplit_once('@')?
        .0
        .split_once(':')?;
    let start = start + user.len() + 1;
    (!is_placeholder(password)).then(|| start..start + password.len())
}

fn private_key(text: &str, start: usize) -> Option<Range<usize>> {
    const HEADER_END: &[u8] = b"PRIVATE KEY-----";
    let header = text.as_bytes()[start..]
        .windows(HEADER_END.len())
        .take(16)
        .position(|window| window == HEADER_END)?;
    let body = start + header + HEADER_END.len();
    let in_key = |c: char| c.is_ascii_alphanumeric() || c.is_whitespace() || "+/=\\".contains(c);
    let length = text[body..]
        .find(|c| !in_key(c))
        .unwrap_or(text.len() - body);
    (length > 16 || length > 2 && text[body + length..].starts_with("-----END"))
        .then(|| body..body + length)
}

fn is_placeholder(value: &str) -> bool {
    value.starts_with(['$', '{', '%', '<', '[', '*'])
        || value.bytes().all(|byte| matches!(byte, b'x' | b'X' | b'.'))
        || among(
            &value.to_ascii_lowercase(),
            "password pass passwd pwd pw secret token redacted",
        )
}

pub fn mask(text: &str, secrets: &[Range<usize>]) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut kept_from = 0;
    for secret in secrets {
        masked.extend([&text[kept_from..secret.start], MASK]);
        kept_from = secret.end;
    }
    masked + &text[kept_from..]
}

/// Masks known shapes, and also any value whose name or option suggests a secret. For what we store.
pub fn redact(text: &str) -> String {
    let suggests_secret = |name: &str| {
        let name = name
            .trim_end_matches(['"', '\'', '\\'])
            .to_ascii_lowercase();
        [
            "password",
            "passwd",
            "pass",
            "pwd",
            "secret",
            "token",
            "key",
            "auth",
            "credentials",
        ]
        .iter()
        .any(|end| name.ends_with(end))
    };
    let (mut redacted, mut value_follows, mut in_mysql) = (String::new(), false, false);
    for spaced in mask(text, &find(text)).split_inclusive([' ', '\n', '\t', '&', ',']) {
        let word = spaced.trim_end_matches([' ', '\n', '\t', '&', ',']);
        let named = word
            .match_indices(['=', ':'])
            .take(4)
            .find(|(at, _)| suggests_secret(&word[..*at]))
            .map(|(at, _)| at + 1);
        let start = match named {
            _ if value_follows && (word != "=" && !word.is_empty()) => Some(0),
            _ if in_mysql && word.starts_with("-p") => Some(2),
            named => named,
        };
        match start.filter(|&start| !is_placeholder(word[start..].trim_start_matches(['"', '\''])))
        {
            Some(start) => redacted.extend([&word[..start], MASK, &spaced[word.len()..]]),
            None => redacted.push_str(spaced),
        }
        in_mysql |= word.starts_with("mysql") || among(word, "mariadb sshpass");
        value_follows = value_follows && (word == "=" || word.is_empty())
            || named == Some(word.len())
            || among(word, "Bearer Basic --user")
            || word == "-u" && redacted.contains("curl")
            || in_mysql && word == "-p"
            || word.starts_with("--") && named.is_none() && suggests_secret(word);
    }
    redacted
}

/// One short line that is safe to store.
pub fn excerpt(text: &str, max: usize) -> String {
    text::excerpt(
        &redact(&text[..text.floor_char_boundary(4 * max + 400)]),
        max,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_secrets_from_their_templates() {
        for name in [
            ".env",
            "a/.env.local",
            "prod.env",
            "h/.ssh/deploy",
            "id_rsa",
            "h/.aws/credentials",
            ".netrc",
        ] {
            assert!(is_secret_file(Path::new(name)), "{name}");
        }
        for name in [
            ".env.example",
            "sample.env",
            "h/.ssh/id_rsa.pub",
            "h/.ssh/config",
            "env.py",
            ".env.d.ts",
            "env",
        ] {
            assert!(!is_secret_file(Path::new(name)), "{name}");
        }
    }

    #[test]
    fn known_shapes_are_masked_and_lookalikes_are_not() {
        let masked = |text: &str| mask(text, &find(text));
        assert_eq!(
            masked(&format!("é t=ghp_{}.", "a1".repeat(18))),
            "é t=[masked]."
        );
        assert_eq!(
            masked("redis://:p@ss1@db:1/0 x"),
            "redis://:[masked]@db:1/0 x"
        );
        let key = |body: &str| {
            format!("-----BEGIN RSA PRIVATE KEY-----{body}-----END RSA PRIVATE KEY-----")
        };
        assert_eq!(masked(&key("\nQUJDQUJDQUJDQUJDQUJD\n")), key(MASK));
        for text in [
            "sk-learn-model-selection-guide",
            "http://a:80/b@c",
            "pg://u:${PW}@db",
            "pg://user:password@db",
        ] {
            assert_eq!(masked(text), text);
        }
    }

    #[test]
    fn what_is_stored_also_loses_named_values() {
        for line in [
            "API_TOKEN=hunter2 make",
            "x --password hunter2",
            "curl -H 'Authorization: Bearer hunter2'",
            "mysql -phunter2",
            "{\"api_key\": \"hunter2\"}",
            "curl -u me:hunter2 x",
            "x?a=1&token=hunter2",
        ] {
            assert!(!redact(line).contains("hunter2"), "{line}");
        }
        assert_eq!(redact("git push -u origin main"), "git push -u origin main");
    }
}
