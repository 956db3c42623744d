//! `curl`, which prints its answer unless it is told where to save it.

use super::api::{self, ApiRequest};
use super::request::{Intent, in_folder, is_stdout, request, saved_as, upload, upload_substituted};
use crate::model::{Lines, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::programs::behavior::CHANGE;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// Besides [`BODY_OPTIONS`].
const OPTIONS_WITH_VALUE: &[&str] = &[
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
const BODY_OPTIONS: &[&str] = &[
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
const UPLOAD_OPTIONS: &[&str] = &["-T", "--upload-file"];

/// With these, the answer is saved under the last name in its address.
const REMOTE_NAME_OPTIONS: &[&str] = &["-O", "--remote-name", "--remote-name-all"];

/// With these, what an existing file holds is not discarded.
const KEEP_EXISTING_OPTIONS: &[&str] = &["--no-clobber", "--skip-existing", "-C", "--continue-at"];

const FILE_SCHEME: &str = "file://";

pub fn curl(call: &mut Invocation) {
    let args = call.args(&[BODY_OPTIONS, OPTIONS_WITH_VALUE].concat());
    let mut addresses = args.operands.clone();
    addresses.extend(args.values(&["--url"]).cloned());
    let method = args
        .value(&["-X", "--request"])
        .map(|method| method.text.to_uppercase());

    for proxy in args.values(&["-x", "--proxy"]) {
        call.interpreter.reach(proxy);
    }
    judge_requests(call, &args, &addresses, method.as_deref());
    upload_files(call, &args);
    let mut answer = request(call, &addresses, intent(&args, method.as_deref()));
    for address in &addresses {
        if address.text.starts_with(FILE_SCHEME) {
            let file = address.tail(FILE_SCHEME.len());
            answer = call.interpreter.read(&file, Lines::All, View::Shown, None);
        }
    }

    // The headers and the cookies are saved beside the answer.
    for file in args.values(&["-D", "--dump-header", "-c", "--cookie-jar"]) {
        if !is_stdout(file) {
            call.interpreter.write(file, CHANGE);
        }
    }
    let files = output_files(&args, &addresses);
    if files.is_empty() {
        call.ran.out = answer;
        return;
    }
    let kind = if args.has(KEEP_EXISTING_OPTIONS) {
        WriteKind::Create
    } else {
        WriteKind::Replace
    };
    for file in &files {
        // An address such as `page[1-9].html` stands for many, and `#1` for the part that differs.
        if file.text.contains(['#', '[', '{']) {
            call.may_change_more();
        }
        call.interpreter.write(file, &kind);
    }
}

fn judge_requests(call: &mut Invocation, args: &Args, addresses: &[Value], method: Option<&str>) {
    // Through a socket, the address names no machine.
    if intent(args, method) == Intent::Fetch || args.has(&["--unix-socket"]) {
        return;
    }
    let mut headers = args.values(&["-H", "--header"]);
    let overriding = headers.find_map(|header| api::overriding_method(&header.text));
    let method = overriding.as_deref().or(method).unwrap_or("POST");
    let body = api::body_of(call, args.values(BODY_OPTIONS));
    for address in addresses {
        let request = ApiRequest {
            method,
            address: &address.text,
            body: &body,
        };
        api::judge(call, &request);
    }
}

fn intent(args: &Args, method: Option<&str>) -> Intent {
    // `-G` puts the data into the address of a plain GET.
    let has_body = args.has(BODY_OPTIONS) && !args.has(&["-G", "--get"]);
    let method_only_reads = matches!(method, None | Some("GET" | "HEAD"));
    if has_body || args.has(UPLOAD_OPTIONS) || !method_only_reads {
        Intent::Send
    } else {
        Intent::Fetch
    }
}

fn upload_files(call: &mut Invocation, args: &Args) {
    for body in args.values(BODY_OPTIONS) {
        upload_substituted(call, body);
        if let Some(file) = file_in_body(body, args) {
            upload(call, &file);
        }
    }
    for file in args.values(UPLOAD_OPTIONS) {
        upload(call, file);
    }
}

/// The file that a body is taken from: `-d @FILE`, `-F name=@FILE`, `-F 'name=<FILE'` or
/// `--data-urlencode name@FILE`. An `@` anywhere else is plain text, as in an email address.
fn file_in_body(body: &Value, args: &Args) -> Option<Value> {
    let at = body.text.find(['@', '<'])?;
    let names_a_file = at == 0
        || body.text[..at].ends_with('=')
        || (args.has(&["--data-urlencode"]) && !body.text.contains('='));
    if !names_a_file {
        return None;
    }
    let mut file = body.tail(at + 1);
    // Attributes may follow the name: `@photo.png;type=image/png`.
    if let Some(end) = file.text.find(';') {
        file.text.truncate(end);
    }
    Some(file)
}

fn output_files(args: &Args, addresses: &[Value]) -> Vec<Value> {
    let dir = args.value(&["--output-dir"]);
    let named = args
        .values(&["-o", "--output"])
        .filter(|file| !is_stdout(file));
    let mut files: Vec<Value> = named.map(|file| in_folder(dir, file.clone())).collect();
    if args.has(REMOTE_NAME_OPTIONS) {
        files.extend(addresses.iter().map(|address| saved_as(address, dir)));
    }
    files
}
