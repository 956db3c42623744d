//! GitHub's command line, `gh`, and the `api` subcommand that GitLab's `glab` has in common with it.

use super::api::{self, ApiRequest};
use super::request::{upload, upload_substituted};
use crate::model::{GitAction, Nature};
use crate::shell::args::Args;
use crate::shell::programs::git;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

const OPTIONS_WITH_VALUE: &[&str] = &[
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
    "--header",
    "--jq",
    "--body",
    "--body-file",
    "--title",
];

/// With one of these, `gh api` sends a POST by default.
const API_BODY_OPTIONS: &[&str] = &["-f", "-F", "--field", "--raw-field", "--input"];

pub fn gh(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    let default_host = Value::known("github.com");
    call.interpreter
        .reach(args.value(&["--hostname"]).unwrap_or(&default_host));
    if args.operand(0) == "api" {
        call_api(call, &args, "api.github.com");
    }
    upload_body(call, &args);
    match (args.operand(0), args.operand(1)) {
        ("api", _) => {}
        ("gist", "create") => upload_all(call, args.operands_from(2)),
        // The release's tag comes before the files.
        ("release", "upload") => upload_all(call, args.operands_from(3)),
        ("pr", "checkout") => git::emit(call, GitAction::Switch { branch: None }),
        ("run", "view" | "list" | "watch") | ("pr", "checks" | "status") => {
            call.run().nature = Nature::Status;
        }
        ("search", _) | (_, "view" | "list" | "diff" | "status") => {
            call.run().nature = Nature::Transparent;
        }
        _ => {}
    }
}

fn upload_body(call: &mut Invocation, args: &Args) {
    // `-F` is a field to `gh api`, and a file with the body to every other subcommand.
    let file_options: &[&str] = match args.operand(0) {
        "api" => &["--input"],
        _ => &["--body-file", "-F"],
    };
    for file in args.values(file_options) {
        upload(call, file);
    }
    for body in args.values(&["-b", "--body"]) {
        upload_substituted(call, body);
    }
}

fn upload_all(call: &mut Invocation, files: &[Value]) {
    for file in files {
        upload(call, file);
    }
}

pub fn glab(call: &mut Invocation) {
    let args = call.args(OPTIONS_WITH_VALUE);
    if args.operand(0) == "api" {
        call_api(call, &args, "gitlab.com");
    }
}

/// `api PATH`
fn call_api(call: &mut Invocation, args: &Args, default_host: &str) {
    let method = match args.value(&["-X", "--method"]) {
        Some(method) => method.text.to_uppercase(),
        None if args.has(API_BODY_OPTIONS) => "POST".to_owned(),
        None => {
            call.run().nature = Nature::Transparent;
            call.ran.out.downloaded = true;
            return;
        }
    };
    let host = args.value(&["--hostname"]);
    let host = host.map_or(default_host, |host| &host.text);
    let request = ApiRequest {
        method: &method,
        address: &api::on_host(host, args.operand(1)),
        body: &api::body_of(call, args.values(API_BODY_OPTIONS)),
    };
    api::judge(call, &request);
}
