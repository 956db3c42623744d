//! Whether a call uses the network, and how that part of it failed.
//!
//! A tool's error is all its own. A command line's output may come from several programs, so a line
//! of it counts only if nothing but a network client can have printed it.

use super::kind::{Failure, Kind};
use super::output::{is_test_report, outer_lines};
use super::signs::classify;
use crate::analysis::context::Context;
use crate::analysis::fetch;
use crate::model::{Action, EffectKind, Nature, Outcome, Role, Run, Status};
use crate::shell::transfers;
use crate::util::url;

/// What is quoted of a failure that printed nothing.
const NO_MESSAGE: &str = "failed";
/// An answer of GitHub's API that is longer than this is no error.
const MAX_GITHUB_ERROR_BYTES: usize = 1000;

/// With one of these, a tool's error is about the page that it has open, and not about the network.
const PAGE_SIGNS: &[&str] = &["locator.", "page snapshot", "screenshot"];

/// Whether the call asks something of another machine. Waiting for a local server does not count.
pub fn uses_network(cx: &Context) -> bool {
    let Some(call) = cx.call() else {
        return false;
    };
    match call.action {
        Action::Fetch { .. } | Action::WebSearch | Action::Mcp { .. } => hosts(cx).all(is_far),
        Action::Shell(_) => {
            hosts(cx).any(is_far) || cx.effects().runs().any(|run| is_network_run(cx, run))
        }
        Action::Other => hosts(cx).any(is_far),
        _ => false,
    }
}

/// The hosts that the call reaches, with `None` for one that cannot be determined.
fn hosts<'a>(cx: &Context<'a>) -> impl Iterator<Item = Option<&'a str>> {
    cx.effects().kinds().filter_map(|kind| match kind {
        EffectKind::Reach { host, .. } => Some(host.as_deref()),
        _ => None,
    })
}

fn is_far(host: Option<&str>) -> bool {
    host.is_some_and(|host| !fetch::is_local(host))
}

/// Whether a run reaches another machine although the line names no far host.
fn is_network_run(cx: &Context, run: &Run) -> bool {
    installs(run)
        || run.has_role(Role::SyncsRepository)
        || (run.has_role(Role::LogsIn) && hosts(cx).flatten().any(is_alias))
}

/// A name without a dot is a container to `curl`, but an alias for a far machine to `ssh`.
fn is_alias(host: &str) -> bool {
    !url::is_loopback(host) && !host.contains('.')
}

/// How the network part of a finished call failed, if it did.
pub fn of_network(cx: &Context) -> Option<Failure> {
    let (_, outcome) = cx.after()?;
    if !uses_network(cx) {
        return None;
    }
    if !cx.through_shell() {
        return of_tool(outcome);
    }
    let runs: Vec<&Run> = cx.effects().runs().filter(|run| !run.wrapper).collect();
    if outcome.status == Status::Failed {
        of_failed_command(&runs, outcome)
    } else {
        of_seeming_success(cx, &runs, &outcome.text)
    }
}

fn of_tool(outcome: &Outcome) -> Option<Failure> {
    if outcome.status != Status::Failed {
        return None;
    }
    let lines = outer_lines(&outcome.text);
    if !is_test_report(&lines)
        && !is_about_open_page(&lines)
        && let Some(failure) = classify(&lines)
    {
        return Some(failure);
    }
    Some(unsorted(lines.first().unwrap_or(&NO_MESSAGE)))
}

/// A browser that waits in vain for a button says "timeout" too, and will say so again.
fn is_about_open_page(lines: &[&str]) -> bool {
    lines
        .iter()
        .any(|line| PAGE_SIGNS.iter().any(|sign| line.contains(sign)))
}

fn of_failed_command(runs: &[&Run], outcome: &Outcome) -> Option<Failure> {
    let lines = outer_lines(&outcome.text);
    let client_errors = lines_where(&lines, transfers::is_client_error);
    if runs.iter().any(|run| is_network_client(run))
        && let Some(failure) = classify(&client_errors)
    {
        return Some(failure);
    }
    if let Some(last) = runs.last()
        && is_http_client(last)
        && are_only_source(runs, is_http_client)
    {
        if let Some(code) = outcome.exit_code
            && let Some(fault) = transfers::connection_fault(last, code)
        {
            return Some(Failure::new(Kind::Transient, &fault));
        }
        if client_errors.is_empty() {
            let last_line = lines.last().unwrap_or(&NO_MESSAGE);
            return classify(&lines).or_else(|| Some(unsorted(last_line)));
        }
    }
    if are_only_source(runs, is_network_client) {
        return client_errors.first().map(|line| unsorted(line));
    }
    // An installer also builds, and may then print anything.
    if are_only_source(runs, installs) {
        return classify(&lines_where(&lines, transfers::is_about_download));
    }
    None
}

/// The failure of a command whose exit status does not show it.
fn of_seeming_success(cx: &Context, runs: &[&Run], output: &str) -> Option<Failure> {
    if is_github_error(cx, output.trim()) {
        let one_line = output.split_whitespace().collect::<Vec<_>>().join(" ");
        return classify(&[&one_line]);
    }
    // A pipe hides the client's status, and leaves only its complaint.
    let may_be_piped = runs.len() > 1;
    let first_line = *outer_lines(output).first()?;
    if !may_be_piped || !transfers::is_unmistakable_error(first_line) {
        return None;
    }
    classify(&[first_line]).or_else(|| Some(unsorted(first_line)))
}

/// Without `-f`, curl prints an error's body and succeeds. GitHub's bodies are unmistakable.
fn is_github_error(cx: &Context, body: &str) -> bool {
    if body == "404: Not Found" {
        return reaches(cx, "raw.githubusercontent.com");
    }
    let fields = body.trim_start_matches(['{', ' ', '\n', '\r']);
    body.len() < MAX_GITHUB_ERROR_BYTES
        && fields.starts_with("\"message\"")
        && fields.contains("\"documentation_url\"")
        && reaches(cx, "api.github.com")
}

fn reaches(cx: &Context, wanted: &str) -> bool {
    hosts(cx).any(|host| host == Some(wanted))
}

/// Whether only runs of this sort can have printed an error, since all others are well understood.
fn are_only_source(runs: &[&Run], is_of_sort: fn(&Run) -> bool) -> bool {
    runs.iter()
        .all(|run| is_of_sort(run) || run.nature != Nature::Opaque)
}

fn is_http_client(run: &Run) -> bool {
    run.has_role(Role::HttpClient)
}

fn is_network_client(run: &Run) -> bool {
    run.has_role(Role::NetworkClient)
}

fn installs(run: &Run) -> bool {
    run.has_role_by_any_name(Role::Installs)
}

fn lines_where<'a>(lines: &[&'a str], is_wanted: fn(&str) -> bool) -> Vec<&'a str> {
    lines
        .iter()
        .copied()
        .filter(|line| is_wanted(line))
        .collect()
}

fn unsorted(line: &str) -> Failure {
    Failure::new(Kind::Unsorted, line)
}
