//! The answers for a payload that could not be judged.
//!
//! A call that is too large to read is refused. After a failure of our own it passes, with an error,
//! unless the policy says `on_error = "deny"`. Each function here returns the exit code.

use std::io::{self, Write};
use std::path::PathBuf;

use super::deadline::deliver;
use crate::cli::setup::{Setup, variable};
use crate::hosts::{self, Answer};
use crate::model::{Hook, Message, limits};
use crate::policy::OnError;
use crate::util::text;

const MAX_CAUSE_CHARS: usize = 600;
const MIB: usize = 1 << 20;

/// Answers a payload that is over the limit of size. Only a call that has not run yet can be refused.
pub fn too_many_bytes(hook: Hook) -> u8 {
    let limit = limits::PAYLOAD_BYTES / MIB;
    let what = format!("This payload is over the limit of {limit} MiB.");
    if hook == Hook::Pre {
        return refuse_as_too_large(what);
    }
    deliver(&Answer {
        code: 0,
        stdout: String::new(),
        stderr: format!("toolrail: {what}\n"),
    })
}

/// Refuses a call whose arguments would take too much memory to parse.
pub fn too_many_values() -> u8 {
    let limit = limits::PAYLOAD_VALUES;
    refuse_as_too_large(format!(
        "This call has more than {limit} values in its arguments."
    ))
}

fn refuse_as_too_large(what: String) -> u8 {
    let message = Message::new("too-large", what, "send less in one call.");
    deliver(&hosts::deny_unread(&message))
}

/// Reports a failure of our own. `hook` is `None` in a subcommand that is not a hook.
pub fn fail(hook: Option<Hook>, cause: &str) -> u8 {
    let cause = text::excerpt(cause, MAX_CAUSE_CHARS);
    if hook == Some(Hook::Pre) && denies_on_error() {
        let message = Message::new(
            "error",
            format!("This call could not be judged: {cause}."),
            "tell the user, whose policy sets on_error = \"deny\".",
        );
        return deliver(&hosts::deny_unread(&message));
    }
    writeln!(io::stderr(), "toolrail: {cause}").ok();
    if hook == Some(Hook::Pre) {
        return hosts::failure_exit_code();
    }
    1
}

/// The payload may be what failed, so the project is found without it.
fn denies_on_error() -> bool {
    let start = variable("CLAUDE_PROJECT_DIR")
        .map(PathBuf::from)
        .or_else(|| std::env::current_dir().ok());
    let Some(start) = start else {
        return false;
    };
    let policy = Setup::at(&start)
        .policy()
        .unwrap_or_else(|error| *error.fallback);
    policy.on_error == OnError::Deny
}
