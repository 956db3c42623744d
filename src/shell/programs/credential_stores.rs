//! Commands that print secrets from a store of their own: a keychain, a vault, a client's login.
//!
//! The secrets are followed like a file's content. `gh auth token` shows them to the model, while
//! `TOKEN=$(gh auth token)` and `gh auth token | docker login --password-stdin` do not.

use std::rc::Rc;

use super::command_table::{CommandTable, args_of, look_up};
use super::invocation::Invocation;
use crate::model::{Credentials, EffectKind, Run, View};
use crate::shell::pattern::{ANY_OPERANDS, NO_OPERAND, Pattern};
use crate::shell::value::CarriedRead;

static STORES: &[CommandTable<Credentials>] = &[
    CommandTable::new(kept_here("private keys"), PRIVATE_KEYS),
    CommandTable::new(kept_here("the secrets in a credential store"), WHOLE_STORES),
    CommandTable::new(for_sending("a stored password or secret"), SINGLE_SECRETS),
    CommandTable::new(for_sending("an access token"), TOKENS),
];

const fn kept_here(what: &'static str) -> Credentials {
    Credentials {
        what,
        is_meant_for_sending: false,
        view: View::Hidden,
    }
}

const fn for_sending(what: &'static str) -> Credentials {
    Credentials {
        is_meant_for_sending: true,
        ..kept_here(what)
    }
}

#[rustfmt::skip]
const PRIVATE_KEYS: &[Pattern] = &[
    Pattern::of(&["gpg", "gpg2"])
        .with(&["--export-secret-keys", "--export-secret-key", "--export-secret-subkeys"])
        .when(lacks_output_file)
        .example("gpg --armor --export-secret-keys dev@example.com"),
    Pattern::of(&["security"]).operands(&[&["export"]]).when(exports_private_items)
        .example("security export -t privKeys"),
    Pattern::of(&["wg"]).operands(&[&["showconf"]]).example("wg showconf wg0"),
    Pattern::of(&["wg"]).operands(&[&["show"], &["*"], &["private-key", "dump"]])
        .example("wg show wg0 private-key"),
];

#[rustfmt::skip]
const WHOLE_STORES: &[Pattern] = &[
    Pattern::of(&["security"]).operands(&[&["dump-keychain"]]).with(&["-d", "-r"])
        .example("security dump-keychain -d login.keychain"),
    Pattern::of(&["secret-tool"]).operands(&[&["search"]])
        .example("secret-tool search --all service shop"),
    Pattern::of(&["bw"]).operands(&[&["list"], &["items"]]).example("bw list items"),
    Pattern::of(&["bw"]).operands(&[&["export"]]).with(&["--raw"]).example("bw export --raw"),
    Pattern::of(&["lpass"]).operands(&[&["export"]]).example("lpass export"),
    Pattern::of(&["keepassxc-cli"]).operands(&[&["export"]])
        .example("keepassxc-cli export vault.kdbx"),
    Pattern::of(&["kubectl", "oc"]).operands(&[&["config"], &["view"]])
        .with(&["--raw", "--flatten"]).when(prints_more_than_a_field)
        .example("kubectl config view --raw"),
    Pattern::of(&["aws"]).operands(&[&["configure"], &["export-credentials"]])
        .example("aws configure export-credentials"),
    Pattern::of(&["aws-vault"]).operands(&[&["export"]]).example("aws-vault export prod"),
    Pattern::of(&["rclone"]).operands(&[&["config"], &["dump", "show"]])
        .example("rclone config dump"),
    Pattern::of(&["doppler"]).operands(&[&["secrets"], &[NO_OPERAND, "download"]])
        .unless(&["--only-names"]).when(downloads_to_stdout)
        .example("doppler secrets"),
    Pattern::of(&["infisical"]).operands(&[&["export"]]).example("infisical export"),
    Pattern::of(&["infisical"]).operands(&[&["secrets"], &[NO_OPERAND]])
        .example("infisical secrets"),
    Pattern::of(&["chamber"]).operands(&[&["export", "env"]]).example("chamber env shop"),
    Pattern::of(&["heroku"]).operands(&[&["config"]]).example("heroku config -a shop"),
    Pattern::of(&["railway"]).operands(&[&["variables"], &[NO_OPERAND]]).unless(&["--set"])
        .example("railway variables"),
    Pattern::of(&["sops"]).with(&["-d", "--decrypt"]).unless(&["-i", "--in-place"])
        .when(lacks_output_file)
        .example("sops -d secrets.yaml"),
    Pattern::of(&["sops"]).operands(&[&["decrypt"]]).unless(&["-i", "--in-place"])
        .when(lacks_output_file)
        .example("sops decrypt secrets.yaml"),
    Pattern::of(&["ansible-vault"]).operands(&[&["view"]]).example("ansible-vault view vault.yml"),
    Pattern::of(&["rails"]).operands(&[&["credentials:show"]])
        .example("bin/rails credentials:show"),
];

#[rustfmt::skip]
const SINGLE_SECRETS: &[Pattern] = &[
    Pattern::of(&["security"]).operands(&[&["find-generic-password", "find-internet-password"]])
        .with(&["-w", "-g"])
        .example("security find-generic-password -s shop -w"),
    Pattern::of(&["secret-tool"]).operands(&[&["lookup"]])
        .example("secret-tool lookup service shop"),
    Pattern::of(&["keyring"]).operands(&[&["get"]]).example("keyring get shop dev"),
    Pattern::of(&["kwallet-query"]).with(&["-r", "--read-password"])
        .example("kwallet-query -r shop kdewallet"),
    Pattern::of(&["pass", "gopass"]).operands(&[&["show"], &["*"]]).unless(&["-c", "--clip"])
        .example("pass show work/shop"),
    Pattern::of(&["pass", "gopass"]).operands(&[&["*/*"]]).unless(&["-c", "--clip"])
        .example("pass work/shop"),
    Pattern::of(&["op"]).operands(&[&["read"]]).when(lacks_output_file)
        .example("op read op://Work/shop/password"),
    Pattern::of(&["op"]).operands(&[&["item"], &["get"]]).with(&["--reveal", "--otp"])
        .example("op item get shop --reveal"),
    Pattern::of(&["bw"]).operands(&[&["get"], &["password", "item", "notes", "totp"]])
        .example("bw get password shop"),
    Pattern::of(&["bws"]).operands(&[&["secret"], &["get", "list"]]).example("bws secret list"),
    Pattern::of(&["rbw"]).operands(&[&["get"]]).example("rbw get shop"),
    Pattern::of(&["lpass"]).operands(&[&["show"]]).unless(&["-c", "--clip", "--username", "--url"])
        .example("lpass show --password shop"),
    Pattern::of(&["keepassxc-cli"]).operands(&[&["show"]]).with(&["-s", "--show-protected"])
        .example("keepassxc-cli show -s vault.kdbx shop"),
    Pattern::of(&["vault", "bao"]).operands(&[&["kv"], &["get"]])
        .example("vault kv get secret/shop"),
    Pattern::of(&["vault", "bao"]).operands(&[&["read"], &["secret/*", "kv/*", "*/creds/*"]])
        .example("vault read secret/shop"),
    Pattern::of(&["doppler", "infisical"]).operands(&[&["secrets"], &["get"]])
        .example("doppler secrets get API_KEY"),
    Pattern::of(&["chamber"]).operands(&[&["read"]]).example("chamber read shop api_key"),
    Pattern::of(&["aws"])
        .operands(&[&["secretsmanager"], &["get-secret-value", "batch-get-secret-value"]])
        .when(queries_more_than_metadata)
        .example("aws secretsmanager get-secret-value --secret-id shop"),
    Pattern::of(&["aws"]).operands(&[&["ssm"], &["get-parameter*"]]).with(&["--with-decryption"])
        .example("aws ssm get-parameter --name key --with-decryption"),
    Pattern::of(&["aws"])
        .operands(&[&["configure"], &["get"], &["*secret_access_key", "*session_token"]])
        .example("aws configure get aws_secret_access_key"),
    Pattern::of(&["gcloud"]).operands(&[ANY_OPERANDS, &["secrets"], &["versions"], &["access"]])
        .when(lacks_output_file)
        .example("gcloud secrets versions access latest --secret shop"),
    Pattern::of(&["az"]).operands(&[&["keyvault"], &["secret"], &["show"]])
        .example("az keyvault secret show --name shop"),
    Pattern::of(&["az"]).operands(&[&["storage"], &["account"], &["keys"], &["list"]])
        .example("az storage account keys list -n shop"),
    Pattern::of(&["kubectl", "oc"])
        .operands(&[&["get"], &["secret", "secrets", "secret/*", "secrets/*"]])
        .when(prints_secret_data)
        .example("kubectl get secret shop -o yaml"),
];

#[rustfmt::skip]
const TOKENS: &[Pattern] = &[
    Pattern::of(&["gh"]).operands(&[&["auth"], &["token"]]).example("gh auth token"),
    Pattern::of(&["gh", "glab"]).operands(&[&["auth"], &["status"]]).with(&["-t", "--show-token"])
        .example("gh auth status --show-token"),
    Pattern::of(&["git"]).operands(&[&["credential"], &["fill"]]).example("git credential fill"),
    Pattern::of(&["git"]).operands(&[&["credential-*"], &["get"]])
        .example("git credential-osxkeychain get"),
    Pattern::of(&["docker-credential-desktop", "docker-credential-osxkeychain",
            "docker-credential-pass", "docker-credential-secretservice",
            "docker-credential-wincred"])
        .operands(&[&["get"]])
        .example("docker-credential-desktop get"),
    Pattern::of(&["gcloud"]).operands(&[&["auth"], ANY_OPERANDS, &["print-*-token"]])
        .example("gcloud auth print-access-token"),
    Pattern::of(&["az"]).operands(&[&["account"], &["get-access-token"]])
        .example("az account get-access-token"),
    Pattern::of(&["aws"]).operands(&[&["ecr", "ecr-public"], &["get-login-password"]])
        .example("aws ecr get-login-password"),
    Pattern::of(&["aws"])
        .operands(&[&["sts"], &["get-session-token", "get-federation-token", "assume-role*"]])
        .when(queries_more_than_metadata)
        .example("aws sts get-session-token"),
    Pattern::of(&["npm", "pnpm", "yarn"])
        .operands(&[&["config"], &["get"], &["*_authtoken", "*_password", "npmauthtoken"]])
        .example("npm config get //registry.example.com/:_authToken"),
    Pattern::of(&["heroku"]).operands(&[&["auth:token"]]).example("heroku auth:token"),
    Pattern::of(&["fly", "flyctl"]).operands(&[&["auth"], &["token"]]).example("fly auth token"),
    Pattern::of(&["vault", "bao"]).operands(&[&["print"], &["token"]]).example("vault print token"),
    Pattern::of(&["oc"]).operands(&[&["whoami"]]).with(&["-t", "--show-token"])
        .example("oc whoami -t"),
];

/// Notes the secrets that the call prints, and puts them into its output.
pub fn recognize(call: &mut Invocation) {
    let Some(&credentials) = call.run().spellings().find_map(|run| look_up(STORES, run)) else {
        return;
    };
    let effect = call.interpreter.emit(EffectKind::Credentials(credentials));
    call.ran.out.content.push(CarriedRead {
        effect,
        form: View::Shown,
        steps: Rc::default(),
    });
}

fn lacks_output_file(run: &Run) -> bool {
    const OUTPUT: &[&str] = &["-o", "--output", "--out-file"];
    let args = args_of(run, OUTPUT);
    args.value(OUTPUT).is_none_or(|file| file.text == "-")
}

/// Without `-t` it exports items of every type.
fn exports_private_items(run: &Run) -> bool {
    let args = args_of(run, &["-t"]);
    let kind = args.value(&["-t"]).map(|kind| kind.text.as_str());
    !matches!(kind, Some("certs" | "pubKeys")) && lacks_output_file(run)
}

/// `doppler secrets download` saves an encrypted file unless it is told not to.
fn downloads_to_stdout(run: &Run) -> bool {
    let args = args_of(run, &[]);
    !args.has_operand(&["download"]) || args.has(&["--no-file"])
}

/// `--query` may pick out only an identifier or a date.
fn queries_more_than_metadata(run: &Run) -> bool {
    const METADATA: &[&str] = &[
        "Arn",
        "ARN",
        "Name",
        "Type",
        "Version",
        "VersionId",
        "Expiration",
    ];
    let args = args_of(run, &["--query"]);
    let field = args
        .value(&["--query"])
        .and_then(|query| query.text.rsplit('.').next());
    !field.is_some_and(|field| METADATA.contains(&field))
}

fn output_format(run: &Run) -> Option<String> {
    const OUTPUT: &[&str] = &["-o", "--output", "--template"];
    let args = args_of(run, OUTPUT);
    Some(args.value(OUTPUT)?.text.trim_start_matches('=').to_owned())
}

/// The table that `kubectl get secret` prints by default has only names.
fn prints_secret_data(run: &Run) -> bool {
    output_format(run).is_some_and(|format| {
        matches!(format.as_str(), "yaml" | "json") || format.contains(".data")
    })
}

/// A template that picks out a server's address shows no user's key.
fn prints_more_than_a_field(run: &Run) -> bool {
    output_format(run).is_none_or(|format| !format.contains('{') || format.contains(".user"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::programs::command_table::check_examples;

    #[test]
    fn each_example_shows_its_secrets() {
        check_examples(STORES, |effects, &credentials| {
            let shown = EffectKind::Credentials(Credentials {
                view: View::Shown,
                ..credentials
            });
            effects.kinds().any(|kind| *kind == shown)
        });
    }
}
