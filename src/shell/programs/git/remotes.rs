//! The subcommands that talk to another repository: which host they reach, and what a push does to
//! the branches there.

use crate::model::{GitAction, Refspec};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// The options of `clone`, which `fetch`, `pull`, `submodule` and `worktree` have in part.
pub const CLONE_OPTIONS_WITH_VALUE: &[&str] = &[
    "-b", "-B", "-o", "-c", "-j", "--branch", "--depth", "--origin", "--filter", "--config",
];
const PUSH_OPTIONS_WITH_VALUE: &[&str] = &["-o", "--push-option", "--repo"];

/// Ways to name the current branch in a refspec. The last is how a command substitution reads
/// here, and the usual one in a push is `$(git branch --show-current)`.
const CURRENT_BRANCH: &[&str] = &["HEAD", "@", "$(…)"];

/// Reaches the host of `remote`, which is a configured name or an address, and `origin` by default.
pub fn reach(call: &mut Invocation, remote: Option<&Value>) {
    let remote = remote.cloned().unwrap_or_else(|| Value::known("origin"));
    let disk = call.interpreter.disk.real;
    let configured = call
        .dir()
        .and_then(|dir| disk.remote_url(dir, &remote.text));
    let address = configured.map_or(remote, Value::known);
    if address.unknown || is_network_address(&address.text) {
        call.interpreter.reach(&address);
    }
}

/// Git takes an address for a local path unless a colon comes before any slash, as it does in
/// `https://host/repo` and `user@host:repo`.
fn is_network_address(address: &str) -> bool {
    address
        .split_once(':')
        .is_some_and(|(start, _)| !start.contains('/'))
}

/// `fetch` and `pull`.
pub fn fetch(call: &mut Invocation, words: &[Value]) {
    let args = Args::parse(words, CLONE_OPTIONS_WITH_VALUE);
    reach(call, args.operands.first());
}

/// `push [REMOTE [REFSPEC…]]`
pub fn push(call: &mut Invocation, words: &[Value]) -> GitAction {
    let args = Args::parse(words, PUSH_OPTIONS_WITH_VALUE);
    reach(call, args.operands.first());
    let current_branch = Refspec {
        branch: None,
        force: args.has(&["-f", "--force", "--force-with-lease", "--mirror"]),
        delete: args.has(&["-d", "--delete"]),
    };
    let refspecs = match args.operands_from(1) {
        [] if args.has(&["--all", "--branches", "--mirror"]) => vec![Refspec {
            branch: Some("*".to_owned()),
            ..current_branch
        }],
        [] if args.has(&["--tags"]) => Vec::new(),
        [] => vec![current_branch],
        written => written
            .iter()
            .map(|spec| parse_refspec(&spec.text, &current_branch))
            .collect(),
    };
    GitAction::Push { refspecs }
}

/// Reads `[+]SOURCE[:DESTINATION]`. The plus forces the update, and an empty source deletes the
/// destination. `defaults` holds what the options have said about both.
fn parse_refspec(written: &str, defaults: &Refspec) -> Refspec {
    let names = written.trim_start_matches('+');
    let (source, destination) = names.split_once(':').unwrap_or((names, names));
    let branch = if CURRENT_BRANCH.contains(&destination) {
        None
    } else {
        let short = destination
            .trim_start_matches("refs/")
            .trim_start_matches("heads/");
        Some(short.to_owned())
    };
    Refspec {
        branch,
        force: defaults.force || written.starts_with('+'),
        delete: defaults.delete || source.is_empty(),
    }
}
