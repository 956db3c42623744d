use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::failure::{self, Failure, Kind};
use crate::analysis::{Context, fetch, setup_failure};
use crate::model::{Action, Call};
use crate::state::{CallRecord, Ending, Entry, Record, Scope};
use crate::util::Time;

pub static RULE: Rule = Rule {
    id: "retry",
    summary: "Says what should follow a failure: wait and retry, switch, or fix the input.",
    explanation: "It reads the errors of fetch tools, MCP tools and network commands. A passing fault (a timeout, 408, \
        429, 5xx, a refused or reset connection, a rate limit) is retried `retry.times` times; if a retry comes before \
        `retry.wait` is over, the hook waits out the rest, up to 15 seconds. After that the call is denied for a minute. \
        A wrong target (404, 410, not found, unsupported) is denied if it is repeated at once, that is with no other \
        call, stop or prompt between. So is wrong input (400, 401, 403, 422, invalid arguments), even to another tool \
        of the same server, and any command that lacked a program or a module or could not parse its configuration. \
        Local servers, `repeat.polling`, and words in a successful page or a test's output are left alone, \
        but for GitHub's own error bodies and a missing module or command at the end of a pipe.",
    policy: "[retry]\nwait = '100ms'",
    scenes: &[
        Scene::fires(
            "a third `curl` of an address that gave 503 twice",
            &[Step::times(
                3,
                &[Step::run("curl -f https://example.com").fails("curl: (22) error: 503")],
            )],
        ),
        Scene::fires(
            "the same MCP call straight after \"not found\"",
            &[Step::times(
                2,
                &[Step::call("mcp__wiki__get", r#"{"page": "Tides"}"#).fails("not found")],
            )],
        ),
        Scene::passes(
            "waiting for a local server",
            &[Step::times(
                4,
                &[Step::run("curl localhost:3000").fails("curl: (7) Connection refused")],
            )],
        ),
        Scene::passes(
            "a test's output that names status codes",
            &[Step::times(
                2,
                &[Step::run("pytest").fails("expected 503, got 404")],
            )],
        ),
    ],
    needs_state: true,
    check,
    ..Rule::DEFAULTS
};

const REST: Duration = Duration::from_mins(1);
/// Well within the time that hosts give a hook.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
/// A wrong guess this many calls after another is a second guess at the same thing.
const GUESSING_CALLS: u64 = 5;

/// By the call's fingerprint. Wrong input is also kept by server or tool, for its siblings.
#[derive(Serialize, Deserialize)]
struct Failed {
    failure: Failure,
    at: Time,
    at_call: u64,
    /// Passing faults in a row.
    faults: usize,
    call: u32,
    arguments: u64,
}

impl Record for Failed {
    const KIND: &'static str = "failed";
    const SCOPE: Scope = Scope::Turn;
}

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.call().filter(|_| cx.session().host_sends_results)?;
    if cx.effects().runs().any(|run| {
        cx.policy()
            .repeat
            .polling
            .iter()
            .any(|pattern| pattern.matches(run))
    }) {
        return None;
    }
    if cx.is_before_call() {
        before(cx, call)
    } else {
        after(cx, call)
    }
}

fn family(call: &Call) -> String {
    if let Action::Mcp { server } = &call.action {
        format!("mcp__{server}")
    } else {
        call.tool.clone()
    }
}

fn arguments(call: &Call) -> u64 {
    Call {
        tool: String::new(),
        ..call.clone()
    }
    .fingerprint()
}

fn before(cx: &Context, call: &Call) -> Option<Finding> {
    let last = cx
        .session()
        .agent
        .history
        .iter()
        .rfind(|past| !past.ending.is_refusal());
    let is_at_once = |call: u32| last.is_some_and(|past| past.call == call);
    let this = CallRecord::key(cx.fingerprint());
    let just_failed = last.is_some_and(|past| past.ending == Ending::Failed);
    if !(just_failed && is_at_once(this) || failure::uses_network(cx)) {
        return None;
    }
    let by_sibling = || {
        let may_have_sibling =
            just_failed && matches!(call.action, Action::Mcp { .. }) && !call.input.is_empty();
        let failed: Failed = may_have_sibling.then(|| cx.recall(&family(call)))??;
        (is_at_once(failed.call) && failed.arguments == arguments(call)).then_some(failed)
    };
    let failed = by_sibling().or_else(|| cx.recall(&cx.fingerprint().to_string()))?;
    let (Failure { kind, line }, since) = (&failed.failure, cx.now().since(failed.at));
    match kind {
        _ if kind.is_transient() && failed.faults <= cx.policy().retry.times => {
            let rest = cx.policy().retry.wait.checked_sub(since)?;
            Some(Finding::silent().with(Act::Wait(rest.min(LONGEST_WAIT))))
        }
        _ if kind.is_transient() => {
            let seconds = REST.checked_sub(since)?.as_secs().max(1);
            let what = format!(
                "This call keeps failing, and is held back for {seconds} more seconds: \"{line}\"."
            );
            Some(
                Finding::deny(what, format!("{}.", alternative(cx)))
                    .about([cx.fingerprint().to_string()]),
            )
        }
        _ if !is_at_once(failed.call) => None,
        Kind::WrongTarget => Some(Finding::deny(
            format!("This same call has just failed: \"{line}\"."),
            verify(cx),
        )),
        _ => Some(Finding::deny(
            format!("The same input has just been rejected: \"{line}\"."),
            fix(cx),
        )),
    }
}

fn after(cx: &Context, call: &Call) -> Option<Finding> {
    let key = cx.fingerprint().to_string();
    let is_missing = cx
        .after()
        .is_some_and(|(_, outcome)| outcome.exit_code == Some(127));
    let sorted =
        failure::of_network(cx).filter(|failure| failure.kind != Kind::Unsorted && !is_missing);
    let Some(failure) = sorted.or_else(|| setup_failure::of(cx)) else {
        let failed_before = |past: &CallRecord| {
            past.call == CallRecord::key(cx.fingerprint()) && past.ending == Ending::Failed
        };
        let may_be_kept =
            failure::uses_network(cx) || cx.session().agent.history.iter().any(failed_before);
        let kept = may_be_kept
            .then(|| [key, family(call)])?
            .into_iter()
            .filter(|key| cx.recall::<Failed>(key).is_some());
        let acts = kept
            .map(|key| Act::Remember(Entry::remove::<Failed>(key)))
            .collect();
        return Some(Finding {
            acts,
            ..Finding::silent()
        });
    };
    let faults = if failure.kind.is_transient() {
        cx.recall(&key).map_or(0, |it: Failed| it.faults) + 1
    } else {
        0
    };
    let (at, at_call, this) = (
        cx.now(),
        cx.session().agent.calls,
        CallRecord::key(cx.fingerprint()),
    );
    let failed = Failed {
        failure,
        at,
        at_call,
        faults,
        call: this,
        arguments: arguments(call),
    };
    let Failure { kind, line } = &failed.failure;
    let is_other_guess =
        |earlier: Failed| earlier.call != this && at_call <= earlier.at_call + GUESSING_CALLS;
    let note = match kind {
        _ if kind.is_transient() && faults <= cx.policy().retry.times => Finding::note(
            format!("This looks like a passing fault: \"{line}\"."),
            format!(
                "retry the same call after {}, even if another source has answered. An early retry is held until then.",
                humantime::format_duration(cx.policy().retry.wait)
            ),
        ),
        _ if kind.is_transient() => Finding::note(
            format!("The fault has not passed: \"{line}\"."),
            format!("do not repeat this call; {}.", alternative(cx)),
        ),
        Kind::WrongTarget => Finding::note(
            format!("The target or the tool is wrong: \"{line}\"."),
            verify(cx),
        ),
        _ if cx.recall(&family(call)).is_some_and(is_other_guess) => Finding::note(
            format!("That is a second wrong guess: \"{line}\"."),
            "stop guessing. Look up what is expected, in the error, the schema or the documentation, before you call again.",
        ),
        _ => Finding::note(
            format!("The input or the set-up is wrong: \"{line}\"."),
            fix(cx),
        ),
    };
    let note = note.remember(key, &failed);
    Some(if *kind == Kind::WrongInput {
        note.remember(family(call), &failed)
    } else {
        note
    })
}

fn verify(cx: &Context) -> String {
    format!(
        "verify the path, branch or name. If it is right, {}.",
        alternative(cx)
    )
}

fn fix(cx: &Context) -> &'static str {
    if cx.through_shell() {
        "fix what the error names, then run the command again."
    } else {
        "read the error or the tool's schema, fix the arguments or the set-up, and use the same tool."
    }
}

/// The route's next tool if there is a route, else a fetch by other means.
fn alternative(cx: &Context) -> String {
    let named = fetch::fetches(cx)
        .last()
        .and_then(|fetch| match fetch.route(cx) {
            Some(route) => {
                let mut later = route
                    .tools
                    .iter()
                    .skip_while(|entry| !entry.matches(fetch.tool))
                    .skip(1);
                later.find_map(|entry| fetch.call_with(cx, entry.as_str()))
            }
            None if cx.through_shell() => None,
            None => fetch.call_with(cx, "curl"),
        });
    named.unwrap_or_else(|| {
        "switch to another tool or source, or tell the user what was tried".into()
    })
}
