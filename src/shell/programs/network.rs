//! Network clients: whom they reach, what they send, and where the answer goes.

use super::{Invocation, Program, copying};
use crate::model::{EffectKind, Git, GitAction, Hazard, Lines, Nature, Refspec, View, WriteKind};
use crate::shell::value::{Stream, Value};
use crate::util::text::among;
use crate::util::url;

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["curl"]).code(curl),
    Program::transparent(&["wget"]).code(wget),
    Program::transparent(&["http", "https", "xh"]).code(httpie),
    Program::opaque(&["nc", "ncat", "netcat", "telnet", "ftp", "sftp"]).code(socket),
    Program::status(&[
        "ping",
        "ping6",
        "dig",
        "nslookup",
        "host",
        "traceroute",
        "whois",
    ])
    .code(probe),
    Program::opaque(&["gh"]).code(gh),
    Program::opaque(&[
        "aria2c", "axel", "lynx", "links", "elinks", "w3m", "yt-dlp", "wscat", "websocat",
    ])
    .code(given_urls),
    Program::opaque(&["aws", "gsutil", "gcloud", "rclone", "azcopy"]).code(cloud_copy),
    Program::opaque(&["openssl"]).code(openssl),
];

/// Reaches each address. The answer is downloaded text, unless it comes from this machine.
fn fetch(call: &mut Invocation, addresses: &[Value], sends: bool) -> Stream {
    for address in addresses {
        let scheme = if address.text.contains("://") || address.text.starts_with('$') {
            ""
        } else {
            "http://"
        };
        call.interpreter
            .reach(&Value::known(format!("{scheme}{}", address.text)));
    }
    let local = addresses
        .iter()
        .all(|address| url::host(&address.text).is_some_and(|host| url::is_loopback(&host)));
    if sends {
        call.run().nature = Nature::Opaque;
    } else if local {
        call.run().nature = Nature::Status;
    }
    Stream {
        downloaded: !local,
        ..Stream::unknown()
    }
}

fn upload(call: &mut Invocation, file: &Value) {
    if among(&file.text, "- /dev/stdin") {
        let stdin = call.take_stdin();
        call.interpreter.deliver(&stdin, Some(View::Uploaded));
    } else {
        call.interpreter.upload(file);
    }
}

/// A request body sends the files that were substituted into it.
fn upload_held(call: &mut Invocation, value: &Value) {
    if let Some(held) = &value.holds {
        call.interpreter.deliver(held, Some(View::Uploaded));
    }
}

/// The name under which a download is saved, in `dir`.
fn saved_as(address: &Value, dir: Option<&Value>) -> Value {
    let path = address.text.split(['?', '#']).next().unwrap_or_default();
    let name = path
        .split_once("://")
        .map_or(path, |(_, rest)| rest)
        .rsplit_once('/')
        .map(|(_, name)| name);
    let name = name.filter(|name| !name.is_empty()).unwrap_or("index.html");
    within(
        dir,
        Value {
            unknown: name.contains('$'),
            ..Value::known(name)
        },
    )
}

fn within(dir: Option<&Value>, file: Value) -> Value {
    Value::join(
        &dir.cloned().into_iter().chain([file]).collect::<Vec<_>>(),
        "/",
    )
}

const CURL_BODY: &[&str] = &[
    "-d",
    "--data",
    "--data-binary",
    "--data-raw",
    "--data-ascii",
    "--data-urlencode",
    "--json",
    "-F",
    "--form",
];
const CURL_VALUED: &[&str] = &[
    "-d",
    "--data",
    "--data-binary",
    "--data-raw",
    "--data-ascii",
    "--data-urlencode",
    "--json",
    "-F",
    "--form",
    "-o",
    "--output",
    "--output-dir",
    "-T",
    "--upload-file",
    "-H",
    "--header",
    "-X",
    "--request",
    "-u",
    "--user",
    "-A",
    "--user-agent",
    "-e",
    "--referer",
    "-b",
    "--cookie",
    "-c",
    "--cookie-jar",
    "-m",
    "--max-time",
    "--connect-timeout",
    "--retry",
    "--retry-delay",
    "--retry-max-time",
    "-w",
    "--write-out",
    "-x",
    "--proxy",
    "--url",
    "-K",
    "--config",
    "-E",
    "--cert",
    "--key",
    "--cacert",
    "--capath",
    "-D",
    "--dump-header",
    "-r",
    "--range",
    "-C",
    "--continue-at",
    "--resolve",
    "--max-redirs",
    "--limit-rate",
    "--proto",
    "--proto-redir",
    "--unix-socket",
    "--noproxy",
    "--max-filesize",
    "--oauth2-bearer",
    "--form-string",
    "--netrc-file",
    "--interface",
    "--connect-to",
    "--aws-sigv4",
    "-z",
    "-Y",
    "-y",
    "-U",
];

fn curl(call: &mut Invocation) {
    let args = call.args(CURL_VALUED);
    let addresses: Vec<Value> = args
        .operands
        .iter()
        .chain(args.values(&["--url"]))
        .cloned()
        .collect();
    args.values(&["-x", "--proxy"])
        .for_each(|proxy| call.interpreter.reach(proxy));
    for body in args.values(CURL_BODY) {
        upload_held(call, body);
        let marker = body.text.find(['@', '<']).filter(|&at| {
            at == 0
                || body.text[..at].ends_with('=')
                || args.has(&["--data-urlencode"]) && !body.text.contains('=')
        });
        if let Some(at) = marker {
            let mut file = body.tail(at + 1);
            file.text
                .truncate(file.text.find(';').unwrap_or(file.text.len()));
            upload(call, &file);
        }
    }
    args.values(&["-T", "--upload-file"])
        .for_each(|file| upload(call, file));
    let method = args
        .value(&["-X", "--request"])
        .map(|method| method.text.to_uppercase());
    if method.as_deref() == Some("DELETE")
        && addresses
            .iter()
            .any(|address| is_github_repository(&address.text))
    {
        call.interpreter
            .emit(EffectKind::Hazard(Hazard::Irreversible(
                "delete a repository",
            )));
    }
    let sends = args.has(CURL_BODY) && !args.has(&["-G", "--get"])
        || args.has(&["-T", "--upload-file"])
        || method.is_some_and(|it| !among(&it, "GET HEAD"));
    let mut answer = fetch(call, &addresses, sends);
    for local in addresses
        .iter()
        .filter(|address| address.text.starts_with("file://"))
    {
        answer = call
            .interpreter
            .read(&local.tail("file://".len()), Lines::All, View::Shown, None);
    }
    let dir = args.value(&["--output-dir"]);
    let named = args
        .values(&["-o", "--output"])
        .filter(|file| !among(&file.text, "- /dev/stdout"))
        .map(|file| within(dir, file.clone()));
    let by_address = addresses
        .iter()
        .filter(|_| args.has(&["-O", "--remote-name", "--remote-name-all"]))
        .map(|it| saved_as(it, dir));
    let files: Vec<Value> = named.chain(by_address).collect();
    let kind = if args.has(&["--no-clobber", "--skip-existing", "-C", "--continue-at"]) {
        WriteKind::Create
    } else {
        WriteKind::Replace
    };
    files
        .iter()
        .for_each(|file| call.interpreter.write(file, &kind));
    if files.is_empty() {
        call.ran.out = answer;
    }
}

fn is_github_repository(address: &str) -> bool {
    let path = address
        .trim_start_matches("https://api.github.com")
        .trim_matches('/');
    path.starts_with("repos/") && path.split('/').count() == 3
}

fn wget(call: &mut Invocation) {
    let args = call.args(&[
        "-O",
        "-o",
        "-P",
        "-T",
        "-t",
        "-U",
        "-e",
        "-i",
        "-a",
        "-w",
        "-l",
        "-A",
        "-R",
        "--output-document",
        "--directory-prefix",
        "--header",
        "--post-data",
        "--post-file",
        "--body-file",
        "--method",
        "--timeout",
        "--tries",
        "--user",
        "--password",
        "--user-agent",
    ]);
    args.values(&["--post-file", "--body-file"])
        .for_each(|file| upload(call, file));
    args.values(&["--post-data"])
        .for_each(|body| upload_held(call, body));
    let answer = fetch(
        call,
        &args.operands,
        args.has(&["--post-data", "--post-file", "--body-file", "--method"]),
    );
    match args.value(&["-O", "--output-document"]) {
        Some(file) if among(&file.text, "- /dev/stdout") => call.ran.out = answer,
        Some(file) => call.interpreter.write(
            file,
            &if args.has(&["-c", "--continue"]) {
                WriteKind::Append
            } else {
                WriteKind::Replace
            },
        ),
        None if args.has(&["--spider"]) => {}
        None => {
            // Without `-N` it picks a new name rather than overwrite.
            let kind = if args.has(&["-N", "--timestamping"]) {
                WriteKind::Replace
            } else {
                WriteKind::Create
            };
            args.operands.iter().for_each(|it| {
                call.interpreter.write(
                    &saved_as(it, args.value(&["-P", "--directory-prefix"])),
                    &kind,
                )
            });
        }
    }
}

fn httpie(call: &mut Invocation) {
    let args = call.args(&["-a", "-o", "-A", "-p", "--auth", "--output", "--timeout"]);
    let has_method = among(args.operand(0), "GET HEAD POST PUT PATCH DELETE");
    let Some((address, items)) = args.operands_from(usize::from(has_method)).split_first() else {
        return;
    };
    let address = if address.text.starts_with(':') {
        Value::known(format!("localhost{}", address.text))
    } else {
        address.clone()
    };
    for item in items {
        item.text
            .find('@')
            .inspect(|at| upload(call, &item.tail(at + 1)));
    }
    upload(call, &Value::known("-"));
    let answer = fetch(
        call,
        &[address],
        !items.is_empty() || has_method && args.operand(0) != "GET",
    );
    match args.value(&["-o", "--output"]) {
        Some(file) => call.interpreter.write(file, &WriteKind::Replace),
        None => call.ran.out = answer,
    }
}

pub fn given_urls(call: &mut Invocation) {
    for word in call.words {
        let address = word.tail(
            word.text
                .find('=')
                .filter(|_| word.text.starts_with('-'))
                .map_or(0, |at| at + 1),
        );
        if url::is_url(&address.text) {
            call.interpreter.reach(&address);
        }
    }
}

fn cloud_copy(call: &mut Invocation) {
    let args = call.args(&["--exclude", "--include", "--profile", "--region", "--acl"]);
    let verb = args
        .operands
        .iter()
        .take(2)
        .position(|word| among(&word.text, "cp mv sync rsync copy"));
    if let Some([sources @ .., destination]) = verb.map(|at| args.operands_from(at + 1))
        && destination.text.contains(':')
    {
        for source in sources.iter().filter(|source| !source.text.contains(':')) {
            call.interpreter
                .upload_part(source, Some(copying::without_excluded(&args)));
        }
    }
}

fn openssl(call: &mut Invocation) {
    let args = call.args(&["-connect", "-in", "-out"]);
    args.values(&["-connect"])
        .for_each(|address| call.interpreter.reach(address));
    let says = |options| call.words.iter().any(|word| among(&word.text, options));
    let prints_key = among(args.operand(0), "rsa ec pkey pkcs8")
        && !says("-out -pubout -pubin")
        && (says("-text") || !says("-noout"));
    if let Some(key) = args.value(&["-in"]).filter(|_| prints_key) {
        call.ran.out = call.interpreter.read(key, Lines::Some, View::Encoded, None);
    }
}

fn socket(call: &mut Invocation) {
    let args = call.args(&["-p", "-w", "-q", "-i", "-o", "-P", "-b", "-s"]);
    if let Some(host) = args
        .operands
        .first()
        .filter(|_| !args.has(&["-l", "--listen", "-U"]))
    {
        call.interpreter.reach(host);
    }
    if args.has(&["-z"]) {
        call.run().nature = Nature::Status;
    }
    upload(call, &Value::known("-"));
}

fn probe(call: &mut Invocation) {
    let args = call.args(&["-c", "-W", "-w", "-i", "-t", "-s", "-p", "-m"]);
    for host in args
        .operands
        .iter()
        .filter(|word| word.text.contains(['.', '$']) && !word.text.starts_with('+'))
    {
        call.interpreter.reach(host);
    }
}

fn gh(call: &mut Invocation) {
    let args = call.args(&[
        "-R",
        "-X",
        "-f",
        "-F",
        "-H",
        "-q",
        "-t",
        "-b",
        "--repo",
        "--method",
        "--hostname",
        "--field",
        "--raw-field",
        "--input",
        "--jq",
        "--body",
        "--body-file",
        "--title",
    ]);
    call.interpreter.reach(
        args.value(&["--hostname"])
            .unwrap_or(&Value::known("github.com")),
    );
    let method = args
        .value(&["-X", "--method"])
        .map(|method| method.text.to_uppercase());
    let is_api = args.operand(0) == "api";
    args.values(if is_api {
        &["--input"]
    } else {
        &["--body-file", "-F"]
    })
    .for_each(|file| upload(call, file));
    args.values(&["-b", "--body"])
        .for_each(|body| upload_held(call, body));
    match (args.operand(0), args.operand(1)) {
        ("gist", "create") => args
            .operands_from(2)
            .iter()
            .for_each(|file| upload(call, file)),
        ("release", "upload") => args
            .operands_from(3)
            .iter()
            .for_each(|file| upload(call, file)),
        ("api", path) if method.as_deref() == Some("DELETE") && is_github_repository(path) => {
            call.interpreter
                .emit(EffectKind::Hazard(Hazard::Irreversible(
                    "delete a repository",
                )));
        }
        ("api", path) if method.as_deref() == Some("DELETE") => {
            let branch = path
                .split_once("/git/refs/heads/")
                .map(|(_, branch)| branch.to_owned());
            let refspecs = Vec::from_iter(branch.map(|it| Refspec {
                branch: Some(it),
                force: false,
                delete: true,
            }));
            through_git(call, GitAction::Push { refspecs });
        }
        ("pr", "checkout") => through_git(call, GitAction::Switch { branch: None }),
        ("run", "view" | "list" | "watch") | ("pr", "checks" | "status") => {
            call.run().nature = Nature::Status
        }
        ("api", _)
            if method.is_none()
                && !args.has(&["-f", "-F", "--field", "--raw-field", "--input"]) =>
        {
            call.run().nature = Nature::Transparent;
            call.ran.out.downloaded = true;
        }
        ("search", _) | (_, "view" | "list" | "diff" | "status") => {
            call.run().nature = Nature::Transparent
        }
        _ => {}
    }
}

fn through_git(call: &mut Invocation, action: GitAction) {
    if let Some(dir) = call.run().dir.clone() {
        call.interpreter.emit(EffectKind::Git(Git { dir, action }));
    }
}
