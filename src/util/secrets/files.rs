//! Files that hold secrets, told by their names and, where that is not enough, by their content.

use std::path::Path;

use super::{suspects, tokens};
use crate::util::paths;

const CREDENTIAL_STORES: &[&str] = &[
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
const SECRET_NAMES: &[&str] = &[
    ".dev.vars",
    ".git-credentials",
    ".my.cnf",
    ".netrc",
    ".pgpass",
    ".pypirc",
    ".vault-token",
    "_netrc",
    "application_default_credentials.json",
    "credentials.json",
    "master.key",
    "service-account.json",
];
const SECRET_PREFIXES: &[&str] = &[
    ".env.",
    ".env-",
    ".env_",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
];
const SECRET_EXTENSIONS: &[&str] = &["env", "jks", "kdbx", "keystore", "p12", "pfx", "ppk"];
/// A file that ends so may be a certificate, or settings without a token.
const DOUBTFUL_ENDINGS: &[&str] = &[
    ".asc",
    ".envrc",
    ".key",
    ".npmrc",
    ".p8",
    ".pem",
    ".yarnrc.yml",
    "_key",
];
/// With one of these in its name, a file is a template or a public key: `.env.example`.
const HARMLESS_WORDS: &[&str] = &[
    "default", "defaults", "dist", "example", "examples", "md", "pub", "sample", "schema",
    "template", "tmpl", "tpl",
];
const SOURCE_EXTENSIONS: &[&str] = &[
    "c", "cjs", "cpp", "cs", "css", "go", "h", "html", "java", "js", "jsx", "kt", "md", "mjs",
    "py", "rb", "rs", "sh", "swift", "ts", "tsx", "vue",
];
const PUBLIC_IN_SSH_FOLDER: &[&str] = &[
    "allowed_signers",
    "authorized_keys",
    "config",
    "known_hosts",
    "known_hosts.old",
];
/// Files that end so have names and values in them, as dotenv files do.
const SETTINGS_ENDINGS: &[&str] = &[
    ".cnf",
    ".envrc",
    ".json",
    ".npmrc",
    ".pypirc",
    ".toml",
    ".vars",
    ".yml",
    "config",
    "credentials",
];
/// In one of these folders, a `credentials.json` holds the texts of a login page.
const TRANSLATION_FOLDERS: &[&str] = &[
    "i18n",
    "l10n",
    "lang",
    "langs",
    "languages",
    "locale",
    "locales",
    "messages",
    "translations",
];
const PUBLIC_BLOCKS: &[&str] = &["CERTIFICATE", "PARAMETERS", "PUBLIC KEY", "SIGNATURE"];

/// Whether a file's name marks it as a `.env`, a private key or a credential store.
pub fn is_secret_file(path: &Path) -> bool {
    let name = paths::name(path).to_ascii_lowercase();
    if SECRET_NAMES.contains(&name.as_str()) {
        return !is_translation(path);
    }
    if is_template(&name) || is_source_file(&name) {
        return false;
    }
    SECRET_EXTENSIONS.contains(&extension(&name))
        || SECRET_PREFIXES.iter().any(|start| name.starts_with(start))
        || is_in_key_folder(path, &name)
        || CREDENTIAL_STORES.iter().any(|store| path.ends_with(store))
}

/// Whether a name, or a pattern such as `*.rs`, ends as source code does. No secret file does.
pub fn is_source_file(name: &str) -> bool {
    SOURCE_EXTENSIONS.contains(&extension(name))
}

/// Whether it takes [`holds_secret`] to tell.
pub fn may_be_secret_file(path: &Path) -> bool {
    let name = paths::name(path);
    DOUBTFUL_ENDINGS.iter().any(|ending| name.ends_with(ending)) || is_translation(path)
}

/// Whether a secret file is made of settings, of which only some may be secret. A key is not.
pub fn holds_settings(path: &Path) -> bool {
    let name = paths::name(path).to_ascii_lowercase();
    let is_dotenv = name.starts_with(".env") || name.ends_with(".env");
    let is_named_so = is_dotenv || SETTINGS_ENDINGS.iter().any(|ending| name.ends_with(ending));
    is_named_so && !is_in_key_folder(path, &name) && !is_translation(path)
}

fn is_translation(path: &Path) -> bool {
    let mut nearest = path.ancestors().skip(1).take(3).map(paths::name);
    paths::name(path) == "credentials.json"
        && nearest.any(|folder| TRANSLATION_FOLDERS.contains(&folder))
}

/// Whether a file of which [`may_be_secret_file`] holds is secret indeed.
pub fn holds_secret(path: &Path, content: &str) -> bool {
    if content.contains("PRIVATE KEY") {
        return true;
    }
    // Its keys have names such as `password`, so only the shapes of its values tell.
    if is_translation(path) {
        return !tokens::find(content).is_empty() || suspects::has_generated_word(content);
    }
    let is_public = PUBLIC_BLOCKS.iter().any(|kind| content.contains(kind));
    if matches!(extension(paths::name(path)), "pem" | "key") {
        return !is_public;
    }
    if is_public && content.contains("-----BEGIN") {
        return false;
    }
    !suspects::evident(content).is_empty()
}

/// Unlike [`Path::extension`], this takes `.env` to have one.
fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, ending)| ending)
}

fn is_template(name: &str) -> bool {
    name.split(['.', '-', '_'])
        .any(|word| HARMLESS_WORDS.contains(&word))
}

fn is_in_key_folder(path: &Path, name: &str) -> bool {
    match path.parent().map_or("", paths::name) {
        ".ssh" => !PUBLIC_IN_SSH_FOLDER.contains(&name),
        ".gnupg" | "private-keys-v1.d" => extension(name) != "conf",
        _ => false,
    }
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
            "application_default_credentials.json",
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
    fn settings_are_secret_only_with_a_credential_in_them() {
        let npmrc = Path::new(".npmrc");
        assert!(holds_secret(npmrc, "//r.example/:_authToken=hunter2\n"));
        assert!(!holds_secret(
            npmrc,
            "//r.example/:_authToken=${NPM_TOKEN}\nalways-auth=true\n"
        ));
    }
}
