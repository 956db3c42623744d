//! Steers what follows a failed call.
//!
//! After a call, [`failure`] sorts its error. The agent gets a note on what to do, and a
//! [`FailedCall`] is stored for the rest of the turn. Before a call, that record decides whether a
//! repeat goes ahead, waits or is refused.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::failure::{self, Failure, Kind};
use crate::analysis::{Context, fetch};
use crate::model::{Action, Call, Outcome};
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
        of the same server, and any command that lacked a program or a module or could not parse its configuration, \
        though such a command's failure gets no note. Local servers, `repeat.polling`, and words in a successful page or a test's output are left alone, \
        but for GitHub's own error bodies.",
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

/// How long a call is refused once its retries are used up.
const HOLD_BACK: Duration = Duration::from_mins(1);
/// The longest that the hook itself waits, which is well within the time that hosts give it.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
/// A wrong guess within this many calls of another is a second guess at the same thing.
const GUESSING_CALLS: u64 = 5;

/// The latest failure of a call, stored under [`call_key`].
///
/// Wrong input is also stored under [`family_key`], since an agent often sends the same input to
/// another tool of the same server.
#[derive(Serialize, Deserialize)]
struct FailedCall {
    failure: Failure,
    at: Time,
    /// How many calls the agent had made by then.
    at_call: u64,
    /// How many transient faults the call has had in a row.
    faults: usize,
    /// The call, as the agent's history names it.
    call: u32,
    /// A hash of the call without the name of its tool.
    arguments: u64,
}

impl Record for FailedCall {
    const KIND: &'static str = "failed";
    const SCOPE: Scope = Scope::Turn;
}

impl FailedCall {
    fn new(cx: &Context, call: &Call, failure: Failure) -> FailedCall {
        let mut faults = 0;
        if failure.kind.is_transient() {
            let earlier = cx.recall::<FailedCall>(&call_key(cx));
            faults = earlier.map_or(0, |earlier| earlier.faults) + 1;
        }
        FailedCall {
            failure,
            at: cx.now(),
            at_call: cx.session().agent.calls,
            faults,
            call: history_key(cx),
            arguments: arguments_hash(call),
        }
    }

    fn has_retries_left(&self, cx: &Context) -> bool {
        self.faults <= cx.policy().retry.times
    }

    /// Whether the agent has run nothing since.
    fn is_latest_call(&self, cx: &Context) -> bool {
        latest_call(cx).is_some_and(|latest| latest.call == self.call)
    }
}

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.call()?;
    if !cx.session().host_sends_results || is_polling(cx) {
        return None;
    }
    match cx.after() {
        Some((_, outcome)) => after_call(cx, call, outcome),
        None => before_call(cx, call),
    }
}

fn is_polling(cx: &Context) -> bool {
    let mut patterns = cx.policy().repeat.polling.iter();
    patterns.any(|pattern| cx.effects().runs().any(|run| pattern.matches(run)))
}

fn before_call(cx: &Context, call: &Call) -> Option<Finding> {
    let failed = earlier_failure(cx, call)?;
    if failed.failure.kind.is_transient() {
        return pace_retry(cx, &failed);
    }
    // Whatever the agent has done since may have fixed the cause.
    if !failed.is_latest_call(cx) {
        return None;
    }
    Some(futile_repeat(cx, &failed.failure))
}

/// The stored failure that this call would repeat.
fn earlier_failure(cx: &Context, call: &Call) -> Option<FailedCall> {
    let just_failed = latest_call(cx).filter(|latest| latest.ending == Ending::Failed);
    // Most calls cannot have a record, and are spared the look-up.
    let repeats_it = just_failed.is_some_and(|latest| latest.call == history_key(cx));
    if !repeats_it && !failure::uses_network(cx) {
        return None;
    }
    if just_failed.is_some()
        && let Some(failed) = same_input_to_same_server(cx, call)
    {
        return Some(failed);
    }
    cx.recall(&call_key(cx))
}

/// The latest call's failure, if it gave these arguments to any tool of this MCP server.
fn same_input_to_same_server(cx: &Context, call: &Call) -> Option<FailedCall> {
    if !matches!(call.action, Action::Mcp { .. }) || call.input.is_empty() {
        return None;
    }
    cx.recall::<FailedCall>(&family_key(call))
        .filter(|failed| failed.is_latest_call(cx) && failed.arguments == arguments_hash(call))
}

/// Delays a retry that comes early, and refuses one too many.
fn pace_retry(cx: &Context, failed: &FailedCall) -> Option<Finding> {
    let elapsed = cx.now().since(failed.at);
    if failed.has_retries_left(cx) {
        let remaining = cx.policy().retry.wait.checked_sub(elapsed)?;
        return Some(Finding::silent().with(Act::Wait(remaining.min(LONGEST_WAIT))));
    }
    let remaining = HOLD_BACK.checked_sub(elapsed)?;
    Some(held_back(cx, &failed.failure, remaining))
}

fn after_call(cx: &Context, call: &Call, outcome: &Outcome) -> Option<Finding> {
    let Some(failure) = network_failure(cx, outcome) else {
        return after_local_call(cx, call);
    };
    let failed = FailedCall::new(cx, call, failure);
    let note = what_should_follow(cx, call, &failed).remember(call_key(cx), &failed);
    if failed.failure.kind == Kind::WrongInput {
        return Some(note.remember(family_key(call), &failed));
    }
    Some(note)
}

/// How the call failed on the network, if it is in a way for which there is advice.
fn network_failure(cx: &Context, outcome: &Outcome) -> Option<Failure> {
    // "curl: not found" is no news about the target.
    if outcome.exit_code == Some(failure::COMMAND_NOT_FOUND) {
        return None;
    }
    failure::of_network(cx).filter(|failure| failure.kind != Kind::Unsorted)
}

/// A broken set-up gets no note, since its error says what is wrong. Only a blind repeat is stopped.
fn after_local_call(cx: &Context, call: &Call) -> Option<Finding> {
    let Some(failure) = failure::of_setup(cx) else {
        return forget_failures(cx, call);
    };
    let failed = FailedCall::new(cx, call, failure);
    Some(Finding::silent().remember(call_key(cx), &failed))
}

/// Removes the records that the call's latest result has outdated.
fn forget_failures(cx: &Context, call: &Call) -> Option<Finding> {
    if !failure::uses_network(cx) && !has_failed_before(cx) {
        return None;
    }
    let mut finding = Finding::silent();
    for key in [call_key(cx), family_key(call)] {
        if cx.recall::<FailedCall>(&key).is_some() {
            finding = finding.with(Act::Remember(Entry::remove::<FailedCall>(key)));
        }
    }
    Some(finding)
}

fn has_failed_before(cx: &Context) -> bool {
    let mut history = cx.session().agent.history.iter();
    history.any(|past| past.call == history_key(cx) && past.ending == Ending::Failed)
}

/// Whether another call to the same tool or server had wrong input a moment ago.
fn is_second_guess(cx: &Context, call: &Call, failed: &FailedCall) -> bool {
    let Some(earlier) = cx.recall::<FailedCall>(&family_key(call)) else {
        return false;
    };
    earlier.call != failed.call && failed.at_call <= earlier.at_call + GUESSING_CALLS
}

/// The agent's latest call that was not refused.
fn latest_call<'a>(cx: &Context<'a>) -> Option<&'a CallRecord> {
    let mut history = cx.session().agent.history.iter();
    history.rfind(|past| !past.ending.is_refusal())
}

fn history_key(cx: &Context) -> u32 {
    CallRecord::key(cx.fingerprint())
}

fn call_key(cx: &Context) -> String {
    cx.fingerprint().to_string()
}

/// A key that all calls of one tool share, or all calls to one MCP server.
fn family_key(call: &Call) -> String {
    match &call.action {
        Action::Mcp { server } => format!("mcp__{server}"),
        _ => call.tool.clone(),
    }
}

fn arguments_hash(call: &Call) -> u64 {
    let without_tool = Call {
        tool: String::new(),
        ..call.clone()
    };
    without_tool.fingerprint()
}

/// The note after a failure.
fn what_should_follow(cx: &Context, call: &Call, failed: &FailedCall) -> Finding {
    let Failure { kind, line } = &failed.failure;
    if kind.is_transient() && failed.has_retries_left(cx) {
        let wait = humantime::format_duration(cx.policy().retry.wait);
        return Finding::note(
            format!("This looks like a passing fault: \"{line}\"."),
            format!(
                "retry the same call after {wait}, even if another source has answered. \
                 An early retry is held until then."
            ),
        );
    }
    if kind.is_transient() {
        return Finding::note(
            format!("The fault has not passed: \"{line}\"."),
            format!("do not repeat this call; {}.", another_way(cx)),
        );
    }
    if *kind == Kind::WrongTarget {
        return Finding::note(
            format!("The target or the tool is wrong: \"{line}\"."),
            verify_target(cx),
        );
    }
    if is_second_guess(cx, call, failed) {
        return Finding::note(
            format!("That is a second wrong guess: \"{line}\"."),
            "stop guessing. Look up what is expected, in the error, the schema or the \
             documentation, before you call again.",
        );
    }
    Finding::note(
        format!("The input or the set-up is wrong: \"{line}\"."),
        fix_input(cx),
    )
}

fn held_back(cx: &Context, failure: &Failure, remaining: Duration) -> Finding {
    let seconds = remaining.as_secs().max(1);
    let line = &failure.line;
    Finding::deny(
        format!(
            "This call keeps failing, and is held back for {seconds} more seconds: \"{line}\"."
        ),
        format!("{}.", another_way(cx)),
    )
    .about([call_key(cx)])
}

fn futile_repeat(cx: &Context, failure: &Failure) -> Finding {
    let line = &failure.line;
    if failure.kind == Kind::WrongTarget {
        return Finding::deny(
            format!("This same call has just failed: \"{line}\"."),
            verify_target(cx),
        );
    }
    Finding::deny(
        format!("The same input has just been rejected: \"{line}\"."),
        fix_input(cx),
    )
}

fn verify_target(cx: &Context) -> String {
    let another_way = another_way(cx);
    format!("verify the path, branch or name. If it is right, {another_way}.")
}

fn fix_input(cx: &Context) -> &'static str {
    if cx.through_shell() {
        "fix what the error names, then run the command again."
    } else {
        "read the error or the tool's schema, fix the arguments or the set-up, and use the same tool."
    }
}

fn another_way(cx: &Context) -> String {
    another_fetch(cx).unwrap_or_else(|| {
        "switch to another tool or source, or tell the user what was tried".into()
    })
}

/// How to get the same target with the route's next tool or, in place of a tool, with a command.
fn another_fetch(cx: &Context) -> Option<String> {
    let fetch = fetch::fetches(cx).pop()?;
    if let Some(route) = fetch.route(cx) {
        let tools = route.tools.iter();
        let mut later_tools = tools.skip_while(|tool| !tool.matches(fetch.tool)).skip(1);
        return later_tools.find_map(|tool| fetch.how_to_get_with(cx, tool.as_str()));
    }
    if cx.through_shell() {
        return None;
    }
    fetch.how_to_get_with(cx, fetch::USUAL_HTTP_CLIENT)
}
