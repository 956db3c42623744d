//! Sorts a failed call by what should happen next. Only its error is read, never a page or a test's output.

use serde::{Deserialize, Serialize};

use super::context::Context;
use super::fetch::{self, CLIENTS};
use crate::model::{Action, EffectKind, Nature, Outcome, Run, Status};
use crate::util::url;
use crate::util::{secrets, text::among};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[serde(rename = "passing")]
    Transient,
    /// A passing fault that our own pace caused.
    RateLimit,
    WrongTarget,
    WrongInput,
    Unsorted,
}

impl Kind {
    pub fn is_transient(self) -> bool {
        matches!(self, Kind::Transient | Kind::RateLimit)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub kind: Kind,
    /// The line that tells most, safe to store.
    pub line: String,
}

impl Failure {
    pub fn new(kind: Kind, line: &str) -> Failure {
        Failure {
            kind,
            line: secrets::excerpt(line, 140),
        }
    }
}

enum Sign {
    Words(&'static str),
    Codes(&'static [std::ops::RangeInclusive<u16>]),
}

/// The first that fits decides, so "403 rate limit exceeded" passes and "500 repo not found" does not.
const SIGNS: &[(Kind, Sign)] = &[
    (
        Kind::RateLimit,
        Sign::Words(
            "rate limit|rate limited|rate limiting|ratelimit|too many requests|toomanyrequests",
        ),
    ),
    (Kind::RateLimit, Sign::Codes(&[429..=429, 1302..=1302])),
    (
        Kind::WrongInput,
        Sign::Words("invalid params|invalid parameter|invalid parameters|invalid argument"),
    ),
    (
        Kind::WrongInput,
        Sign::Words("invalid arguments|invalid input|validation error|validation failed|32602"),
    ),
    (
        Kind::WrongInput,
        Sign::Codes(&[401..=401, 403..=403, 422..=422]),
    ),
    (
        Kind::WrongTarget,
        Sign::Words("not found|does not exist|unsupported|not supported|could not resolve to"),
    ),
    (
        Kind::WrongTarget,
        Sign::Words("unknown tool|no matching distribution"),
    ),
    (Kind::WrongInput, Sign::Codes(&[400..=400])),
    (Kind::WrongTarget, Sign::Codes(&[404..=404, 410..=410])),
    (Kind::Transient, Sign::Codes(&[408..=408, 500..=599])),
    (
        Kind::WrongInput,
        Sign::Words("must be|is required|missing required|bad request|unauthorized|forbidden"),
    ),
    (
        Kind::WrongInput,
        Sign::Words("authentication failed|bad credentials|invalid api key|denied publickey"),
    ),
    (
        Kind::Transient,
        Sign::Words("timeout|time out|timed out|etimedout|deadline exceeded|socket hang up"),
    ),
    (
        Kind::Transient,
        Sign::Words(
            "connection refused|connection reset|econnrefused|econnreset|failed to connect",
        ),
    ),
    (
        Kind::Transient,
        Sign::Words("service unavailable|bad gateway|internal server error|overloaded"),
    ),
    (
        Kind::Transient,
        Sign::Words("temporarily unavailable|temporary failure|empty reply"),
    ),
];

/// A number is a status code only after one of these words, or before one of the next.
const BEFORE_CODE: &str =
    "http status statuscode code error err response returned got received with";
const AFTER_CODE: &str =
    "bad not gone unauthorized forbidden unprocessable internal service gateway too client server";

const TRANSFERS: &str = "git gh ssh scp sftp rsync";
/// How those programs and the clients start a line of their own.
const ERROR_STARTS: [&str; 12] = [
    "curl: (",
    "wget: ",
    "http: error",
    "fatal: ",
    "error: RPC",
    "ssh: ",
    "gh: ",
    "HTTP 4",
    "HTTP 5",
    "GraphQL: ",
    "remote: Repository",
    "git@",
];
const INSTALLERS: &str =
    "pip pip3 uv poetry conda npm pnpm yarn cargo go gem bundle apt apt-get brew docker";

/// Whether the call asks something of another machine. Waiting for a local server is polling.
pub fn uses_network(cx: &Context) -> bool {
    let mut hosts = cx.effects().kinds().filter_map(|kind| match kind {
        EffectKind::Reach { host, .. } => Some(host.as_deref()),
        _ => None,
    });
    let is_far = |host: Option<&str>| host.is_some_and(|host| !fetch::is_local(host));
    match cx.call().map(|call| &call.action) {
        Some(Action::Fetch { .. } | Action::WebSearch | Action::Mcp { .. }) => hosts.all(is_far),
        Some(Action::Shell(_)) => {
            hosts.any(is_far)
                || cx
                    .effects()
                    .runs()
                    .any(|run| installs(run) || syncs(run) || logs_in(cx, run))
        }
        Some(Action::Other) => hosts.any(is_far),
        _ => false,
    }
}

fn installs(run: &Run) -> bool {
    let downloads = |verb| among(verb, "install i ci add get fetch download pull sync update");
    among(&run.program, INSTALLERS) && run.operands().take(2).any(downloads)
        || run.alias.as_deref().is_some_and(installs)
}

/// A name without a dot is a container to `curl`, but an alias for a far machine to `ssh`.
fn logs_in(cx: &Context, run: &Run) -> bool {
    let is_alias = |kind: &EffectKind| matches!(kind, EffectKind::Reach { host: Some(host), .. } if !url::is_loopback(host) && !host.contains('.'));
    among(&run.program, "ssh scp") && cx.effects().kinds().any(is_alias)
}

/// The address of a remote is not always known.
fn syncs(run: &Run) -> bool {
    run.program == "git"
        && run
            .operands()
            .next()
            .is_some_and(|verb| among(verb, "fetch pull push"))
}

/// How the network part of a finished call failed, if it did.
pub fn of_network(cx: &Context) -> Option<Failure> {
    let (_, outcome) = cx.after().filter(|_| uses_network(cx))?;
    if cx.through_shell() {
        return of_command(cx, outcome);
    }
    let lines: Vec<&str> =
        (outcome.status == Status::Failed).then(|| edges(&outcome.text).collect())?;
    let sorted = sort(&lines).filter(|_| !lines.iter().any(|line| is_test_report(line)));
    sorted.or_else(|| {
        Some(Failure::new(
            Kind::Unsorted,
            lines.first().unwrap_or(&"failed"),
        ))
    })
}

/// Without `-f`, curl prints an error's body and succeeds. GitHub's are unmistakable.
fn is_githubs_error(cx: &Context, body: &str) -> bool {
    let is_from = |wanted: &str| {
        cx.effects().kinds().any(
            |kind| matches!(kind, EffectKind::Reach { host: Some(host), .. } if host == wanted),
        )
    };
    body == "404: Not Found" && is_from("raw.githubusercontent.com")
        || body.len() < 1000
            && body
                .trim_start_matches(['{', ' ', '\n', '\r'])
                .starts_with("\"message\"")
            && body.contains("\"documentation_url\"")
            && is_from("api.github.com")
}

fn of_command(cx: &Context, outcome: &Outcome) -> Option<Failure> {
    let runs: Vec<&Run> = cx.effects().runs().filter(|run| !run.wrapper).collect();
    let lines = || edges(&outcome.text);
    if outcome.status != Status::Failed {
        if is_githubs_error(cx, outcome.text.trim()) {
            return sort(&[&outcome
                .text
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")]);
        }
        // A pipe hides the client's status, and leaves only its complaint.
        let complaint = lines()
            .next()
            .filter(|line| runs.len() > 1 && line.starts_with(ERROR_STARTS[0]))?;
        return sort(&[complaint]).or_else(|| Some(Failure::new(Kind::Unsorted, complaint)));
    }
    let is_client = |run: &Run| among(&run.program, CLIENTS);
    let is_network = |run: &Run| is_client(run) || among(&run.program, TRANSFERS);
    // No other program can have printed what looks like a network error.
    let is_alone = |is_it: &dyn Fn(&Run) -> bool| {
        runs.iter()
            .all(|run| is_it(run) || run.nature != Nature::Opaque)
    };
    let own: Vec<&str> = lines()
        .filter(|line| ERROR_STARTS.iter().any(|start| line.starts_with(start)))
        .collect();
    let client = runs
        .last()
        .filter(|run| is_client(run) && is_alone(&is_client));
    if let Some(failure) = sort(&own).filter(|_| runs.iter().any(|run| is_network(run))) {
        return Some(failure);
    }
    match (client, outcome.exit_code) {
        // `curl -s` says nothing at all.
        (Some(run), Some(code @ (7 | 28 | 52 | 55 | 56))) if run.program == "curl" => {
            let cause = if code == 28 {
                "timed out"
            } else {
                "connection failed"
            };
            Some(Failure::new(
                Kind::Transient,
                &format!("curl: ({code}) {cause}"),
            ))
        }
        (Some(_), _) if own.is_empty() => {
            let all: Vec<&str> = lines().collect();
            sort(&all).or_else(|| {
                Some(Failure::new(
                    Kind::Unsorted,
                    all.last().unwrap_or(&"failed"),
                ))
            })
        }
        _ if is_alone(&is_network) => own.first().map(|line| Failure::new(Kind::Unsorted, line)),
        // An installer also builds, and then prints anything.
        _ if is_alone(&installs) => {
            let is_about_network = |line: &&str| {
                let line = line.to_ascii_lowercase();
                [
                    "http",
                    "conn",
                    "network",
                    "npm err",
                    "timeout was",
                    "from daemon",
                    "no matching",
                ]
                .iter()
                .any(|word| line.contains(word))
            };
            sort(&lines().filter(is_about_network).collect::<Vec<_>>())
        }
        _ => None,
    }
}

pub fn is_test_report(line: &str) -> bool {
    [
        "FAILED ",
        "FAIL: ",
        "--- FAIL",
        "not ok ",
        "✓",
        "✔",
        "✕",
        "assertion ",
    ]
    .iter()
    .any(|start| line.starts_with(start))
        || line.contains("AssertionError")
        || line.ends_with("... FAILED")
}

/// The first and the last lines, where errors are.
pub fn edges(text: &str) -> impl Iterator<Item = &str> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let first: Vec<&str> = lines.by_ref().take(10).collect();
    let last: Vec<&str> = lines.rev().take(20).collect();
    first
        .into_iter()
        .chain(last.into_iter().rev())
        .map(|line| &line[..line.floor_char_boundary(500)])
}

/// In lower case with spaces around each, and then those in names such as `NotFoundError`.
/// Addresses are left out, as they may hold any word.
pub fn words(line: &str) -> String {
    let line = line.replace("HTTP/1.1", "http").replace("HTTP/2", "http");
    let parts = line
        .split([' ', '"', '\''])
        .filter(|part| !part.contains("://"));
    let words: Vec<&str> = parts
        .flat_map(|part| part.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
        .collect();
    let exceptions = words
        .iter()
        .filter(|word| word.ends_with("Error") || word.ends_with("Timeout"));
    let taken_apart = exceptions
        .flat_map(|name| [' '].into_iter().chain(name.chars()))
        .flat_map(|c| c.is_ascii_uppercase().then_some(' ').into_iter().chain([c]));
    format!(" {}{} ", words.join(" "), taken_apart.collect::<String>()).to_ascii_lowercase()
}

pub fn has_phrase(words: &str, phrases: &str) -> bool {
    let stands_alone = |(at, phrase): (usize, &str)| {
        words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' ')
    };
    phrases
        .split('|')
        .any(|phrase| words.match_indices(phrase).any(stands_alone))
}

fn status_codes(words: &str) -> Vec<u16> {
    let words: Vec<&str> = words.split(' ').collect();
    let is_placed = |near: &&[&str]| {
        near[0].is_empty() || among(near[0], BEFORE_CODE) || among(near[2], AFTER_CODE)
    };
    words
        .windows(3)
        .filter(is_placed)
        .filter_map(|near| near[1].trim_start_matches('e').parse().ok())
        .collect()
}

/// By the first line that has any sign.
fn sort(lines: &[&str]) -> Option<Failure> {
    let (index, kind) = lines.iter().enumerate().find_map(|(index, line)| {
        let words = words(line);
        let codes = status_codes(&words);
        let (kind, _) = SIGNS.iter().find(|(_, sign)| match sign {
            Sign::Words(phrases) => has_phrase(&words, phrases),
            Sign::Codes(ranges) => ranges
                .iter()
                .any(|range| codes.iter().any(|code| range.contains(code))),
        })?;
        Some((index, *kind))
    })?;
    let says_what_is_expected = |line: &&&str| {
        has_phrase(
            &words(line),
            "must|expected|required|requires|should|one of",
        )
    };
    let expectation = lines[index..]
        .iter()
        .filter(|_| kind == Kind::WrongInput)
        .rfind(says_what_is_expected);
    Some(Failure::new(kind, expectation.unwrap_or(&lines[index])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_sorted_by_what_should_happen_next() {
        for (error, kind) in [
            ("HTTP 403: API rate limit exceeded", Some(Kind::RateLimit)),
            (r#"{"code":"1302","message":"busy"}"#, Some(Kind::RateLimit)),
            ("Request failed with status code 502", Some(Kind::Transient)),
            ("read ECONNRESET", Some(Kind::Transient)),
            ("MCP error -500: repo not found", Some(Kind::WrongTarget)),
            ("HTTP/1.1 410", Some(Kind::WrongTarget)),
            ("npm error code E404", Some(Kind::WrongTarget)),
            (
                "Invalid params: timeout is above 500",
                Some(Kind::WrongInput),
            ),
            ("401: token not found", Some(Kind::WrongInput)),
            (
                "cannot open https://example.com/timeout/404 after 503 ms",
                None,
            ),
        ] {
            assert_eq!(sort(&[error]).map(|failure| failure.kind), kind, "{error}");
        }
    }
}
