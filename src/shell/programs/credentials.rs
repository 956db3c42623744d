//! Where programs take credentials that no name gives away, as in `docker login -p …`.
//!
//! Options such as `--password` need no row: [`crate::util::secrets`] knows them by their names.
//! The words come from `redact.rs`, which also reads prose and broken commands. They are thus bare
//! spans of text, in which the program may stand anywhere, and not the arguments of a parsed run.

use std::ops::Range;
use std::path::Path;

use crate::shell::written::Word;
use crate::util::secrets;

/// Where among a program's arguments a credential is.
enum Place {
    /// The value of one of these options.
    ValueOf(&'static [&'static str]),
    /// The same, but only the first time: later ones belong to the command that it starts.
    FirstValueOf(&'static [&'static str]),
    /// The operands, after this many.
    OperandsAfter(usize),
    /// The operands of this subcommand, which comes directly after the program.
    OperandsOf(&'static str),
    /// It is read from standard input.
    Input,
}

/// Where one program, or several, take a credential.
struct Row {
    /// Empty for any program.
    programs: &'static [&'static str],
    /// One of these must follow the program, unless there are none. The place comes after it.
    after: &'static [&'static str],
    place: Place,
    /// A command with `§` where the credential is, which a test has masked.
    #[cfg_attr(not(test), allow(dead_code))]
    example: &'static str,
}

const ANY_PROGRAM: &[&str] = &[];
const MYSQL: &[&str] = &[
    "mariadb",
    "mariadb-dump",
    "mysql",
    "mysqladmin",
    "mysqldump",
    "mysqlimport",
    "mysqlsh",
];
const MONGO: &[&str] = &[
    "mongo",
    "mongodump",
    "mongoexport",
    "mongoimport",
    "mongorestore",
    "mongosh",
];
const WITH_LOGIN: &[&str] = &[
    "az", "buildah", "cf", "crane", "docker", "helm", "nerdctl", "oc", "oras", "podman", "skopeo",
];

const ROWS: &[Row] = &[
    Row::new(WITH_LOGIN, Place::ValueOf(&["-p"]))
        .after(&["login"])
        .example("docker login -p §"),
    Row::new(MYSQL, Place::ValueOf(&["-p"])).example("mysql -p§ app"),
    Row::new(MONGO, Place::ValueOf(&["-p"])).example("mongosh -p §"),
    Row::new(&["cypher-shell", "twine"], Place::ValueOf(&["-p"])).example("twine upload -p § dist"),
    Row::new(&["sshpass"], Place::FirstValueOf(&["-p"])).example("sshpass -p § ssh -p 2222 build"),
    Row::new(&["7z", "7za", "rar", "unrar"], Place::ValueOf(&["-p"])).example("7z x -p§ site.7z"),
    Row::new(
        &[
            "bcp",
            "ipmitool",
            "mosquitto_pub",
            "mosquitto_sub",
            "sqlcmd",
            "unzip",
            "zip",
        ],
        Place::ValueOf(&["-P"]),
    )
    .example("unzip -P § site.zip"),
    Row::new(
        &["curl"],
        Place::ValueOf(&[
            "-u",
            "-U",
            "-b",
            "--user",
            "--proxy-user",
            "--oauth2-bearer",
        ]),
    )
    .example("curl -b § example.com"),
    Row::new(
        &["http", "https", "xh", "redis-cli", "valkey-cli"],
        Place::ValueOf(&["-a"]),
    )
    .example("redis-cli -a § ping"),
    Row::new(&["redis-cli", "valkey-cli"], Place::OperandsAfter(0))
        .after(&["AUTH", "auth", "requirepass"])
        .example("redis-cli AUTH §"),
    Row::new(
        &["ldapadd", "ldapmodify", "ldapsearch"],
        Place::ValueOf(&["-w"]),
    )
    .example("ldapsearch -w §"),
    Row::new(&["smbclient"], Place::ValueOf(&["-U"])).example("smbclient -U §"),
    Row::new(
        &["openssl"],
        Place::ValueOf(&["-k", "-K", "-passin", "-passout", "-hmac"]),
    )
    .example("openssl enc -k §"),
    Row::new(&["ssh-keygen"], Place::ValueOf(&["-N", "-P"])).example("ssh-keygen -N §"),
    Row::new(&["security"], Place::ValueOf(&["-w", "-p"]))
        .after(&[
            "add-generic-password",
            "add-internet-password",
            "unlock-keychain",
        ])
        .example("security unlock-keychain -p §"),
    Row::new(&["htpasswd"], Place::OperandsAfter(2))
        .after(&["-b", "-bc", "-cb", "-bB", "-Bb"])
        .example("htpasswd -b users ann §"),
    Row::new(&["htpasswd"], Place::OperandsAfter(1))
        .after(&["-nb", "-bn", "-nbB", "-Bbn"])
        .example("htpasswd -nb ann §"),
    Row::new(&["cargo", "vault", "wandb"], Place::OperandsOf("login")).example("cargo login §"),
    Row::new(&["vault"], Place::OperandsAfter(1))
        .after(&["put", "patch", "write"])
        .example("vault kv put kv/app §"),
    Row::new(&["ngrok"], Place::OperandsAfter(0))
        .after(&["authtoken", "add-authtoken"])
        .example("ngrok authtoken §"),
    Row::new(&["dotnet"], Place::ValueOf(&["-k"]))
        .after(&["push"])
        .example("dotnet nuget push -k §"),
    Row::new(&["aws"], Place::ValueOf(&["--value"]))
        .after(&["put-parameter"])
        .example("aws ssm put-parameter --value §"),
    Row::new(&["kubectl", "oc"], Place::ValueOf(&["--from-literal"]))
        .after(&["secret"])
        .example("kubectl create secret generic app --from-literal §"),
    Row::new(&["vercel"], Place::Input)
        .after(&["env"])
        .example("echo § | vercel env add DSN"),
    Row::new(&["sudo"], Place::Input)
        .after(&["-S", "--stdin"])
        .example("echo § | sudo -S make"),
    Row::new(&["chpasswd", "passwd"], Place::Input).example("echo § | chpasswd"),
    Row::new(ANY_PROGRAM, Place::Input)
        .after(&[
            "login",
            "--password-stdin",
            "--passphrase-fd",
            "--token-stdin",
            "--with-token",
        ])
        .example("echo § | gh auth login"),
];

/// Many programs have subcommands such as `secret set NAME VALUE` and `config set NAME VALUE`.
const SECRET_NOUNS: &[&str] = &["secret", "secrets", "user-secrets"];
const STORING_VERBS: &[&str] = &["add", "create", "put", "set", "update", "versions"];
const SETTING_VERBS: &[&str] = &["config", "config:set", "env:set", "set", "setenv", "setx"];
const VALUE_OPTIONS: &[&str] = &["-b", "--body", "--data", "--value"];
/// Programs that pass their arguments on to a pipe.
const PRINTERS: &[&str] = &["echo", "printf", "yes"];

/// A longer word with one dash is an option of its own.
const MAX_CLUSTER_BYTES: usize = 6;
/// After the `-p` of an unknown program, a shorter word is more likely something else.
const MIN_PASSWORD_BYTES: usize = 6;

/// The credentials among the words of a simple command. Its program may be any of them, since
/// wrappers and prose can come first.
pub fn in_arguments(words: &[Word]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for row in ROWS {
        let Some(arguments) = row.arguments(words) else {
            continue;
        };
        match row.place {
            Place::ValueOf(options) => {
                found.extend(values_of(options, arguments).map(|it| it.place()))
            }
            Place::FirstValueOf(options) => {
                found.extend(values_of(options, arguments).next().map(|it| it.place()))
            }
            Place::OperandsAfter(count) => {
                found.extend(operands(arguments).skip(count).map(Word::place))
            }
            Place::OperandsOf(subcommand) => {
                if arguments
                    .first()
                    .is_some_and(|word| word.text == subcommand)
                {
                    found.extend(operands(&arguments[1..]).map(Word::place));
                }
            }
            Place::Input => {}
        }
    }
    if let Some(arguments) = after_storing_a_secret(words) {
        found.extend(stored_secrets(arguments));
    }
    found.extend(secret_setting(words));
    found.extend(login(words));
    found
}

/// Whether what a simple command is fed, or prints into a file, is a credential.
pub fn takes_secret_input(words: &[Word]) -> bool {
    let writes_secret_file = words
        .iter()
        .skip_while(|word| !matches!(word.text, ">" | ">>" | "tee"))
        .any(|word| secrets::is_secret_file(Path::new(word.text)));
    writes_secret_file
        || after_storing_a_secret(words).is_some()
        || ROWS
            .iter()
            .any(|row| matches!(row.place, Place::Input) && row.arguments(words).is_some())
}

/// The arguments that a simple command prints.
pub fn printed(words: &[Word]) -> Vec<Range<usize>> {
    let Some(printer) = words
        .iter()
        .position(|word| PRINTERS.contains(&word.program()))
    else {
        return Vec::new();
    };
    operands(&words[printer + 1..]).map(Word::place).collect()
}

impl Row {
    const fn new(programs: &'static [&'static str], place: Place) -> Row {
        Row {
            programs,
            after: &[],
            place,
            example: "",
        }
    }

    const fn after(self, after: &'static [&'static str]) -> Row {
        Row { after, ..self }
    }

    const fn example(self, example: &'static str) -> Row {
        Row { example, ..self }
    }

    /// The words after the program and its subcommand, if the row is about this command.
    fn arguments<'w, 't>(&self, mut words: &'w [Word<'t>]) -> Option<&'w [Word<'t>]> {
        if !self.programs.is_empty() {
            let program = words
                .iter()
                .position(|word| self.programs.contains(&word.program()))?;
            words = &words[program + 1..];
        }
        if !self.after.is_empty() {
            let subcommand = words
                .iter()
                .position(|word| self.after.contains(&word.text))?;
            words = &words[subcommand + 1..];
        }
        Some(words)
    }
}

/// The words that are not options, up to the first redirection.
fn operands<'w, 't>(words: &'w [Word<'t>]) -> impl Iterator<Item = &'w Word<'t>> {
    words
        .iter()
        .take_while(|word| !word.is_redirection())
        .filter(|word| !word.text.starts_with('-'))
}

/// Each value of the options, spelled `-p value`, `-pvalue`, `-sp value` or `--name=value`.
fn values_of<'t>(options: &[&str], words: &[Word<'t>]) -> impl Iterator<Item = Word<'t>> {
    let values = (0..words.len())
        .filter(|&index| words[index].text.starts_with('-'))
        .filter_map(move |index| {
            options
                .iter()
                .find_map(|option| value_of(option, words[index], words.get(index + 1)))
        });
    values.filter(|value| !is_port_mapping(value.text))
}

fn value_of<'t>(option: &str, word: Word<'t>, next: Option<&Word<'t>>) -> Option<Word<'t>> {
    let is_short = option.len() == 2;
    let takes_next_word = match word.text.strip_prefix(option) {
        Some("") => true,
        Some(rest) if rest.starts_with('=') => return Some(word.after(option.len() + 1)),
        Some(_) if is_short => return Some(word.after(option.len())),
        Some(_) => false,
        None => is_short && is_cluster(word.text) && word.text.ends_with(&option[1..]),
    };
    if !takes_next_word {
        return None;
    }
    next.copied()
        .filter(|next| !next.text.starts_with('-') && !next.is_redirection())
}

/// Several short options in one word: `-sSu`.
fn is_cluster(word: &str) -> bool {
    word.len() <= MAX_CLUSTER_BYTES && word.bytes().skip(1).all(|byte| byte.is_ascii_alphabetic())
}

/// In `docker run --name mysql -p 3306:3306`, the option is not MySQL's.
fn is_port_mapping(value: &str) -> bool {
    value.contains(':') && is_numeric(value.trim_end_matches("/tcp").trim_end_matches("/udp"))
}

fn is_numeric(value: &str) -> bool {
    value
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b":.,".contains(&byte))
}

/// The words after `secret set` and its like.
fn after_storing_a_secret<'w, 't>(words: &'w [Word<'t>]) -> Option<&'w [Word<'t>]> {
    let noun = words.windows(2).position(|pair| {
        SECRET_NOUNS.contains(&pair[0].text) && STORING_VERBS.contains(&pair[1].text)
    })?;
    Some(&words[noun + 2..])
}

/// The values in `NAME VALUE`, `NAME=VALUE…` and `NAME --body VALUE`.
fn stored_secrets(arguments: &[Word]) -> Vec<Range<usize>> {
    let mut found: Vec<_> = values_of(VALUE_OPTIONS, arguments)
        .map(|it| it.place())
        .collect();
    let mut is_named = false;
    let mut follows_option = false;
    for word in arguments.iter().take_while(|word| !word.is_redirection()) {
        let is_option = word.text.starts_with('-');
        if is_option {
            follows_option = !word.text.contains('=');
            continue;
        }
        // In Base64, a final `=` is padding.
        if let Some((name, value)) = word.text.split_once('=')
            && !value.trim_matches('=').is_empty()
        {
            found.push(word.after(name.len() + 1).place());
        } else if !follows_option {
            if is_named {
                found.push(word.place());
            }
            is_named = true;
        }
        follows_option = false;
    }
    found
}

/// The value in `config set NAME VALUE`, if the name is that of a secret.
fn secret_setting(words: &[Word]) -> Option<Range<usize>> {
    let verb = words
        .iter()
        .rposition(|word| SETTING_VERBS.contains(&word.text))?;
    let mut operands = operands(&words[verb + 1..]);
    let name = operands.next()?.text;
    // Poetry's `pypi-token.pypi` has the telling word first.
    let is_secret = secrets::is_secret_name(name) || name.split('.').any(secrets::is_secret_name);
    if !is_secret || name.contains('=') {
        return None;
    }
    operands.next().map(Word::place)
}

/// The password in `-u user:password` and `-u user -p password`, whatever the program.
fn login(words: &[Word]) -> Option<Range<usize>> {
    let user = values_of(&["-u", "--user", "--username"], words).next()?;
    if let Some((name, password)) = user.text.split_once(':') {
        // Not `date -u +%H:%M`, an address, or a container's `-u node:node`.
        let is_login = name.starts_with(char::is_alphanumeric)
            && !password.starts_with('/')
            && name != password;
        return is_login.then(|| user.after(name.len() + 1).place());
    }
    let password = words.windows(2).find(|pair| pair[0].text == "-p")?[1];
    let is_password = password.text.len() >= MIN_PASSWORD_BYTES
        && !password.text.starts_with('-')
        && !is_numeric(password.text);
    is_password.then(|| password.place())
}

#[cfg(test)]
mod tests {
    use super::ROWS;
    use crate::shell::redact;

    #[test]
    fn each_example_loses_its_credential() {
        // It does not look like a secret, so only its place can give it away.
        const CREDENTIAL: &str = "marmalade";
        for row in ROWS {
            let masked = redact(&row.example.replace('§', CREDENTIAL));
            let (before, after) = row.example.split_once('§').unwrap();
            assert!(!masked.contains(CREDENTIAL), "{masked}");
            assert!(
                masked.starts_with(before) && masked.ends_with(after),
                "{masked}"
            );
        }
    }
}
