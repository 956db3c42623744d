//! GitHub's command line, `gh`, and the calls of its API that destroy something.

use super::request::{upload, upload_substituted};
use crate::model::{EffectKind, GitAction, Hazard, Nature, Refspec};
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
    upload_body(call, &args);
    match (args.operand(0), args.operand(1)) {
        ("api", _) => api(call, &args),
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

/// `gh api PATH`
fn api(call: &mut Invocation, args: &Args) {
    let path = args.operand(1);
    let method = args
        .value(&["-X", "--method"])
        .map(|method| method.text.to_uppercase());
    match method.as_deref() {
        Some("DELETE") if is_repository(path) => delete_repository(call),
        Some("DELETE") => delete_reference(call, path),
        None if !args.has(API_BODY_OPTIONS) => {
            call.run().nature = Nature::Transparent;
            call.ran.out.downloaded = true;
        }
        _ => {}
    }
}

/// Whether an address or a path of the API is `repos/OWNER/NAME`, and nothing below that.
pub fn is_repository(address: &str) -> bool {
    let path = address
        .trim_start_matches("https://api.github.com")
        .trim_matches('/');
    path.starts_with("repos/") && path.split('/').count() == 3
}

pub fn delete_repository(call: &mut Invocation) {
    let hazard = Hazard::Irreversible("delete a repository");
    call.interpreter.emit(EffectKind::Hazard(hazard));
}

/// Deleting `…/git/refs/heads/BRANCH` is the same as `git push --delete`.
fn delete_reference(call: &mut Invocation, path: &str) {
    let mut refspecs = Vec::new();
    if let Some((_, branch)) = path.split_once("/git/refs/heads/") {
        refspecs.push(Refspec {
            branch: Some(branch.to_owned()),
            force: false,
            delete: true,
        });
    }
    git::emit(call, GitAction::Push { refspecs });
}
