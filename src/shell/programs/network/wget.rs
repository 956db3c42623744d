//! `wget`, which saves its answer unless it is told to print it.

use super::api::{self, ApiRequest};
use super::request::{Intent, is_stdout, request, saved_as, upload, upload_substituted};
use crate::model::WriteKind;
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;

const OPTIONS_WITH_VALUE: &[&str] = &[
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
    "--body-data",
    "--body-file",
    "--method",
    "--timeout",
    "--tries",
    "--user",
    "--password",
    "--user-agent",
];
const SENDING_OPTIONS: &[&str] = &["--post-data", "--post-file", "--body-file", "--method"];

pub fn wget(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    for file in args.values(&["--post-file", "--body-file"]) {
        upload(call, file);
    }
    for body in args.values(&["--post-data"]) {
        upload_substituted(call, body);
    }
    let intent = if args.has(SENDING_OPTIONS) {
        Intent::Send
    } else {
        Intent::Fetch
    };
    if intent == Intent::Send {
        judge_requests(call, &args);
    }
    let answer = request(call, &args.operands, intent);
    match args.value(&["-O", "--output-document"]) {
        Some(file) if is_stdout(file) => call.ran.out = answer,
        Some(file) if args.has(&["-c", "--continue"]) => {
            call.interpreter.write(file, &WriteKind::Append)
        }
        Some(file) => call.interpreter.write(file, &WriteKind::Replace),
        // A spider only checks that the page is there.
        None if args.has(&["--spider"]) => {}
        None => save_under_remote_names(call, &args),
    }
}

fn judge_requests(call: &mut Invocation, args: &Args) {
    let method = args.value(&["--method"]);
    let method = method.map_or_else(|| "POST".to_owned(), |method| method.text.to_uppercase());
    let body = api::body_of(call, args.values(&["--post-data", "--body-data"]));
    for address in &args.operands {
        let request = ApiRequest {
            method: &method,
            address: &address.text,
            body: &body,
        };
        api::judge(call, &request);
    }
}

fn save_under_remote_names(call: &mut Invocation, args: &Args) {
    // The server, a list of addresses or a recursive download may bring other names.
    call.may_change_more();
    // Without `-N` it picks a new name, such as `file.1`, rather than overwrite.
    let kind = if args.has(&["-N", "--timestamping"]) {
        WriteKind::Replace
    } else {
        WriteKind::Create
    };
    let dir = args.value(&["-P", "--directory-prefix"]);
    for address in &args.operands {
        call.interpreter.write(&saved_as(address, dir), &kind);
    }
}
