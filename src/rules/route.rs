//! Has tools tried in the order that a `[[route]]` gives, and failed fetches owned up to.
//!
//! A [`Trail`] records which tools have been tried for a target, and how each fared. It is written
//! after a fetch. Before a fetch it tells whether an earlier tool of the route is still due, and at
//! a stop, which targets were never reached. Targets and their keys come from [`fetch`].

use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::failure::{self, Failure, Kind};
use crate::analysis::fetch::{self, Fetch, USUAL_HTTP_CLIENT};
use crate::analysis::{Context, pages, spending};
use crate::model::github::Part;
use crate::model::{Action, EventKind, Outcome};
use crate::policy::Route;
use crate::state::{Record, Scope};
use crate::util::{text, url};

pub static RULE: Rule = Rule {
    id: "route",
    summary: "Has tools tried in a `[[route]]`'s order, and a fetch that failed reported.",
    explanation: "A later tool is denied until the earlier ones have failed for that target (a passing fault, after its \
        retry), and only once per target, so an agent without the first tool just repeats its call. A reader that the \
        route does not list gets a note, or that one denial if the route has a single tool. A GitHub page, its API and \
        raw addresses, and a tool's repository and path arguments are one target. If a fetch of this turn failed and \
        nothing else reached its target, the stop is refused once unless the answer names the tools that were tried. \
        Notes advise a clone at the fifth file from one repository, and `curl` when a page reader is pointed at JSON or \
        raw source. Without routes it does nothing.",
    policy: "[[route]]\nurl = 'github.com/*/*/issues/*'\ntools = ['curl', 'wget']",
    fires: &["wget -qO- https://github.com/a/b/issues/7"],
    passes: &[
        "curl -fsS https://api.github.com/repos/a/b/issues/7",
        "wget -qO- https://example.com/issues/7",
    ],
    needs_state: true,
    counts: true,
    check,
    ..Rule::DEFAULTS
};

/// At this many single files from one repository, a clone is advised.
const MANY_FILES: usize = 5;

/// In a key, one of these parts a repository from an issue's number or a file's path.
const PART_SEPARATORS: [char; 2] = ['#', ':'];

/// A tool with one of these in its name converts what it fetches to Markdown.
const PAGE_READER_NAMES: &[&str] = &["reader", "fetch", "markdown", "scrape"];

/// The extensions of files that such a conversion garbles.
const SOURCE_EXTENSIONS: &[&str] = &[
    "json", "py", "rs", "go", "ts", "c", "h", "sh", "toml", "yaml", "yml",
];

/// A shorter part of a tool's name, such as `mcp`, does not identify the tool.
const MIN_NAME_PART: usize = 5;

/// What has been tried for one target. It is stored under the target's key.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Trail {
    /// The target as a message names it.
    shown: String,
    /// The latest attempt of each tool.
    attempts: Vec<Attempt>,
    /// Whether a fetch was refused for being out of order, which happens only once.
    denied: bool,
    /// The turn of the latest attempt.
    turn: u64,
    /// The latest turn in which a stop was refused for this target.
    reported: Option<u64>,
}

impl Record for Trail {
    const KIND: &'static str = "trail";
    const SCOPE: Scope = Scope::Agent;
}

impl Trail {
    /// Replaces the tool's attempt. A tool that has once reached the target stays a success.
    fn add_attempt(&mut self, tool: &str, failure: Option<&Failure>) {
        let mut attempt = Attempt {
            tool: tool.into(),
            failure: failure.cloned(),
            failures: usize::from(failure.is_some()),
        };
        if let Some(index) = self.attempts.iter().position(|past| past.tool == tool) {
            let earlier = self.attempts.remove(index);
            attempt.failures += earlier.failures;
            if earlier.has_succeeded() {
                attempt.failure = None;
            }
        }
        self.attempts.push(attempt);
    }
}

/// How one tool has fared with one target.
#[derive(Clone, Serialize, Deserialize)]
struct Attempt {
    tool: String,
    /// The latest failure, or `None` once the tool has reached the target.
    failure: Option<Failure>,
    failures: usize,
}

impl Attempt {
    fn has_succeeded(&self) -> bool {
        self.failure.is_none()
    }

    /// Whether the tool has failed, and a retry would not help or has not helped.
    fn is_exhausted(&self, cx: &Context) -> bool {
        let Some(failure) = &self.failure else {
            return false;
        };
        !failure.kind.is_transient() || self.failures > cx.policy().retry.times
    }
}

fn check(cx: &Context) -> Option<Finding> {
    if cx.policy().routes.is_empty() || cx.is_already_refused() {
        return None;
    }
    if cx.is_stop() {
        return at_stop(cx);
    }
    let mut fetches = fetch::fetches(cx);
    fetches.retain(|fetch| fetch.route(cx).is_some() || !fetch.is_local());
    if let Some((_, outcome)) = cx.after() {
        return record_attempts(cx, &fetches, outcome);
    }
    [check_order, check_reader, check_file_count]
        .into_iter()
        .find_map(|check| fetches.iter().find_map(|fetch| check(cx, fetch)))
}

/// Objects if a tool that comes earlier in the route is still worth trying.
fn check_order(cx: &Context, fetch: &Fetch) -> Option<Finding> {
    let route = fetch.route(cx)?;
    let is_listed = route.tools.matches(fetch.tool);
    if !is_listed && !fetch.is_by_http_client() && !is_page_reader(cx, fetch) {
        return None;
    }
    let key = fetch.key();
    let mut trail: Trail = cx.recall(&key).unwrap_or_default();
    if trail.denied {
        return None;
    }
    let attempts = attempts_for(cx, &key);
    let earlier_tools = route
        .tools
        .iter()
        .take_while(|tool| !tool.matches(fetch.tool));
    for tool in earlier_tools {
        let is_exhausted = attempts
            .iter()
            .any(|attempt| tool.matches(&attempt.tool) && attempt.is_exhausted(cx));
        if is_exhausted {
            continue;
        }
        let Some(how) = fetch.how_to_get_with(cx, tool.as_str()) else {
            continue;
        };
        let attempt = trail.attempts.iter().find(|past| tool.matches(&past.tool));
        let what = comes_first(route, tool.as_str(), attempt);
        if !is_listed && route.tools.len() > 1 {
            return Some(unlisted_reader(what, &how));
        }
        trail.denied = true;
        return Some(out_of_order(what, &how).remember(key, &trail));
    }
    None
}

/// Advises a plain client where a page reader is pointed at JSON or source code.
fn check_reader(cx: &Context, fetch: &Fetch) -> Option<Finding> {
    if !is_source(fetch) || !is_page_reader(cx, fetch) {
        return None;
    }
    let first_of_route = fetch.route(cx).and_then(|route| route.tools.first());
    if first_of_route.is_some_and(|tool| tool.matches(fetch.tool)) {
        return None;
    }
    let attempts = attempts_for(cx, &fetch.key());
    if attempts.iter().any(|past| past.tool == USUAL_HTTP_CLIENT) {
        return None;
    }
    let how = fetch.how_to_get_with(cx, USUAL_HTTP_CLIENT)?;
    Some(garbles_source(&how))
}

/// Advises a clone, once, when the agent fetches one file after another from a repository.
fn check_file_count(cx: &Context, fetch: &Fetch) -> Option<Finding> {
    let item = fetch.item.as_ref()?;
    if !matches!(item.part, Part::File { .. }) {
        return None;
    }
    let prefix = format!("{}:", item.repository.to_lowercase());
    let trails = cx.session().memory?.all::<Trail>(&prefix);
    let mut keys: Vec<String> = trails
        .into_iter()
        .filter(|(_, trail)| !trail.attempts.is_empty())
        .map(|(key, _)| key)
        .collect();
    if keys.len() + 1 != MANY_FILES || keys.contains(&fetch.key()) {
        return None;
    }
    keys.push(fetch.key());
    Some(many_files(&item.repository, shared_folder(&keys)))
}

/// The top folder that holds all of the files with these keys, if one does.
fn shared_folder(keys: &[String]) -> Option<&str> {
    let first = top_folder(keys.first()?)?;
    if keys.iter().any(|key| top_folder(key) != Some(first)) {
        return None;
    }
    Some(first)
}

fn top_folder(key: &str) -> Option<&str> {
    let (_repository, path) = key.split_once(':')?;
    let (folder, _rest) = path.split_once('/')?;
    Some(folder)
}

fn is_page_reader(cx: &Context, fetch: &Fetch) -> bool {
    let is_fetch_tool = cx
        .call()
        .is_some_and(|call| matches!(call.action, Action::Fetch { .. }));
    let name = fetch.tool.to_ascii_lowercase();
    is_fetch_tool || PAGE_READER_NAMES.iter().any(|part| name.contains(part))
}

/// Whether the address gives JSON or source code as it is, with no page around it.
fn is_source(fetch: &Fetch) -> bool {
    let Some(host) = url::host(&fetch.address) else {
        return false;
    };
    let (path, _query) = url::path_and_query(&fetch.address);
    if host.starts_with("api.") || host.starts_with("raw.") || path.contains("/raw/") {
        return true;
    }
    let is_page_about_file = fetch.item.is_some() || path.contains("/blob/");
    !is_page_about_file
        && path
            .rsplit_once('.')
            .is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}

/// The target's own attempts, and the searches of its repository, which name no narrower target.
fn attempts_for(cx: &Context, key: &str) -> Vec<Attempt> {
    let mut keys = vec![key];
    if let Some((repository, _part)) = key.split_once(PART_SEPARATORS) {
        keys.push(repository);
    }
    keys.into_iter()
        .filter_map(|key| cx.recall::<Trail>(key))
        .flat_map(|trail| trail.attempts)
        .collect()
}

fn record_attempts(cx: &Context, fetches: &[Fetch], outcome: &Outcome) -> Option<Finding> {
    let last = fetches.last()?;
    let failure = failure_of(cx, outcome);
    // Of several fetches in one command, a failure tells only of the last.
    let known = match failure {
        Some(_) => std::slice::from_ref(last),
        None => fetches,
    };
    let mut finding = Finding::silent();
    for fetch in known {
        let key = fetch.key();
        let mut trail: Trail = cx.recall(&key).unwrap_or_default();
        trail.add_attempt(fetch.tool, failure.as_ref());
        trail.shown = fetch.shown();
        trail.turn = cx.session().progress.turn;
        finding = finding.remember(key, &trail);
    }
    Some(finding)
}

fn failure_of(cx: &Context, outcome: &Outcome) -> Option<Failure> {
    let failure = failure::of_network(cx);
    if failure.is_none() && pages::is_empty_shell(&outcome.text) {
        return Some(Failure::new(Kind::Unsorted, "an empty page shell"));
    }
    failure
}

/// Refuses the stop, once, if the answer is silent about a target that this turn failed to reach.
fn at_stop(cx: &Context) -> Option<Finding> {
    let EventKind::Stop { answer } = &cx.event().kind else {
        return None;
    };
    if spending::is_spent(cx) {
        return None;
    }
    let answer = lowercase_letters(answer.as_deref().unwrap_or_default());
    let turn = cx.session().progress.turn;
    let trails = cx.session().memory?.all::<Trail>("");
    let unreported: Vec<&(String, Trail)> = trails
        .iter()
        .filter(|(_, trail)| trail.turn == turn && trail.reported != Some(turn))
        .filter(|(_, trail)| !names_every_tool(&answer, trail))
        .filter(|(key, _)| !is_reached(cx, key, &trails))
        .collect();
    if unreported.is_empty() {
        return None;
    }
    let failed: Vec<&Trail> = unreported.iter().map(|(_, trail)| trail).collect();
    let mut finding = not_reached(&failed);
    for (key, trail) in unreported {
        let reported = Trail {
            reported: Some(turn),
            ..trail.clone()
        };
        finding = finding.remember(key, &reported);
    }
    Some(finding)
}

/// Whether any tool has reached the target. A failed search of a repository is made up for by
/// anything else from that repository.
fn is_reached(cx: &Context, key: &str, trails: &[(String, Trail)]) -> bool {
    if attempts_for(cx, key).iter().any(Attempt::has_succeeded) {
        return true;
    }
    trails
        .iter()
        .filter(|(other, _)| is_part_of(other, key))
        .any(|(_, trail)| trail.attempts.iter().any(Attempt::has_succeeded))
}

fn is_part_of(key: &str, repository_key: &str) -> bool {
    key.strip_prefix(repository_key)
        .is_some_and(|part| part.starts_with(PART_SEPARATORS))
}

/// `answer` has been through [`lowercase_letters`].
fn names_every_tool(answer: &str, trail: &Trail) -> bool {
    let mut attempts = trail.attempts.iter();
    attempts.all(|attempt| names_tool(answer, &attempt.tool))
}

/// A part of the name will do, since people write "the web reader" for `mcp__web-reader__read`.
fn names_tool(answer: &str, tool: &str) -> bool {
    tool.split("__")
        .map(lowercase_letters)
        .filter(|part| part.len() >= MIN_NAME_PART)
        .chain([lowercase_letters(tool)])
        .any(|name| answer.contains(&name))
}

/// The letters and digits of a text, in lower case.
fn lowercase_letters(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// `attempt` is how `tool` has fared with the target so far.
fn comes_first(route: &Route, tool: &str, attempt: Option<&Attempt>) -> String {
    let so_far = match attempt {
        Some(attempt) if attempt.has_succeeded() => ", and has already answered",
        Some(_) => ", and its fault deserves a retry",
        None => "",
    };
    let why = route.why.as_deref().unwrap_or_default();
    format!("For this target {tool} comes first{so_far}. {why}")
}

fn unlisted_reader(what: String, how: &str) -> Finding {
    Finding::note(what, format!("if this falls short, {how}."))
}

fn out_of_order(what: String, how: &str) -> Finding {
    Finding::deny(
        what,
        format!("{how}. If that cannot serve, repeat this call."),
    )
}

fn garbles_source(how: &str) -> Finding {
    Finding::note(
        "This reader converts to Markdown, which garbles JSON and source code.",
        format!("for the exact text, {how}."),
    )
}

fn many_files(repository: &str, shared_folder: Option<&str>) -> Finding {
    let address = format!("https://github.com/{repository}");
    let next = match shared_folder {
        Some(folder) => format!(
            "for more, run `git clone --depth 1 --filter=blob:none --sparse {address}` in a \
             temporary directory, and in the clone `git sparse-checkout set {}`.",
            text::shell_word(folder)
        ),
        None => format!("for more, run `git clone --depth 1 {address}` in a temporary directory."),
    };
    Finding::note(
        format!("That makes {MANY_FILES} single files from {repository}."),
        next,
    )
}

// About how many characters the refusal of a stop may spend on each of its lists.
const TARGETS_WIDTH: usize = 70;
const TOOLS_WIDTH: usize = 185;
/// The tools share this much of their list evenly, but each error keeps a few words.
const SHARED_WIDTH: usize = 170;
const MIN_ERROR_WIDTH: usize = 12;

/// Each of the trails has an attempt.
fn not_reached(trails: &[&Trail]) -> Finding {
    let targets: Vec<&str> = trails.iter().map(|trail| trail.shown.as_str()).collect();
    let mut one_per_tool: Vec<&Attempt> = Vec::new();
    for attempt in trails.iter().flat_map(|trail| &trail.attempts) {
        if one_per_tool
            .iter()
            .all(|listed| listed.tool != attempt.tool)
        {
            one_per_tool.push(attempt);
        }
    }
    let tried: Vec<String> = one_per_tool
        .iter()
        .map(|attempt| tool_and_error(attempt, SHARED_WIDTH / one_per_tool.len()))
        .collect();
    Finding::deny(
        format!(
            "Not reached: {}. Tried: {}.",
            text::list(&targets, TARGETS_WIDTH),
            text::list(&tried, TOOLS_WIDTH)
        ),
        "name these tools and their errors in your answer. This does not prove that the site is down.",
    )
}

fn tool_and_error(attempt: &Attempt, width: usize) -> String {
    let tool = &attempt.tool;
    let error = attempt.failure.as_ref().map_or("", |failure| &failure.line);
    let room = width.saturating_sub(tool.len() + " (), ".len());
    format!(
        "{tool} ({})",
        text::excerpt(error, room.max(MIN_ERROR_WIDTH))
    )
}
