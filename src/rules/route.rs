use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::failure::{self, Failure, Kind};
use crate::analysis::fetch::{self, CLIENTS, Fetch};
use crate::analysis::{Context, pages, spending};
use crate::model::github::{Item, Part};
use crate::model::{Action, EventKind};
use crate::policy::Route;
use crate::state::{Record, Scope};
use crate::util::text::{self, among};
use crate::util::url;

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

const MANY_FILES: usize = 5;

/// What has been tried for a target, by its key.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Trail {
    shown: String,
    /// The latest of each tool.
    attempts: Vec<Attempt>,
    denied: bool,
    /// The turn of the latest attempt, and the last in which a stop was refused for it.
    turn: u64,
    reported: Option<u64>,
}

impl Record for Trail {
    const KIND: &'static str = "trail";
    const SCOPE: Scope = Scope::Agent;
}

#[derive(Serialize, Deserialize)]
struct Attempt {
    tool: String,
    /// `None` once the tool has reached the target.
    failure: Option<Failure>,
    failures: usize,
}

impl Attempt {
    fn is_spent(&self, cx: &Context) -> bool {
        self.failure
            .as_ref()
            .is_some_and(|it| !it.kind.is_transient() || self.failures > cx.policy().retry.times)
    }
}

fn check(cx: &Context) -> Option<Finding> {
    if cx.policy().routes.is_empty() || cx.is_already_refused() {
        return None;
    }
    if cx.is_stop() {
        return unreported(cx);
    }
    let mut fetches = fetch::fetches(cx);
    fetches.retain(|fetch| {
        fetch.route(cx).is_some()
            || !url::host(&fetch.address).is_some_and(|it| fetch::is_local(&it))
    });
    if !cx.is_before_call() {
        return record(cx, &fetches);
    }
    let first = |judge: fn(&Context, &Fetch) -> Option<Finding>| {
        fetches.iter().find_map(|fetch| judge(cx, fetch))
    };
    first(out_of_order)
        .or_else(|| first(converted_source))
        .or_else(|| first(many_files))
}

/// The target's own attempts, and the searches of its repository, which name no narrower target.
fn attempts(cx: &Context, key: &str) -> Vec<Attempt> {
    let repository = key.split_once(['#', ':']).map(|(repository, _)| repository);
    [key]
        .into_iter()
        .chain(repository)
        .filter_map(|key| cx.recall::<Trail>(key))
        .flat_map(|it| it.attempts)
        .collect()
}

fn is_page_reader(cx: &Context, fetch: &Fetch) -> bool {
    let name = fetch.tool.to_ascii_lowercase();
    cx.call()
        .is_some_and(|call| matches!(call.action, Action::Fetch { .. }))
        || ["reader", "fetch", "markdown", "scrape"]
            .iter()
            .any(|word| name.contains(word))
}

fn out_of_order(cx: &Context, fetch: &Fetch) -> Option<Finding> {
    let Route { tools, why, .. } = fetch.route(cx)?;
    let place = tools.iter().position(|entry| entry.matches(fetch.tool));
    if place.is_none() && !among(fetch.tool, CLIENTS) && !is_page_reader(cx, fetch) {
        return None;
    }
    let (key, mut earlier) = (fetch.key(), tools.iter().take(place.unwrap_or(usize::MAX)));
    let trail = Some(cx.recall::<Trail>(&key).unwrap_or_default()).filter(|trail| !trail.denied)?;
    let attempts = attempts(cx, &key);
    let (entry, call) = earlier.find_map(|entry| {
        let is_spent = attempts
            .iter()
            .any(|attempt| entry.matches(&attempt.tool) && attempt.is_spent(cx));
        Some((
            entry,
            fetch.call_with(cx, entry.as_str()).filter(|_| !is_spent)?,
        ))
    })?;
    let standing = match trail
        .attempts
        .iter()
        .find(|attempt| entry.matches(&attempt.tool))
    {
        Some(Attempt {
            failure: Some(_), ..
        }) => ", and its fault deserves a retry",
        Some(_) => ", and has already answered",
        None => "",
    };
    let what = format!(
        "For this target {entry} comes first{standing}. {}",
        why.as_deref().unwrap_or_default()
    );
    if place.is_none() && tools.len() > 1 {
        return Some(Finding::note(what, format!("if this falls short, {call}.")));
    }
    let finding = Finding::deny(
        what,
        format!("{call}. If that cannot serve, repeat this call."),
    );
    Some(finding.remember(
        key,
        &Trail {
            denied: true,
            ..trail
        },
    ))
}

fn converted_source(cx: &Context, fetch: &Fetch) -> Option<Finding> {
    let (host, (path, _)) = (
        url::host(&fetch.address)?,
        url::path_and_query(&fetch.address),
    );
    let is_plain_file = fetch.item.is_none()
        && !path.contains("/blob/")
        && path
            .rsplit_once('.')
            .is_some_and(|(_, ending)| among(ending, "json py rs go ts c h sh toml yaml yml"));
    let is_source = host.starts_with("api.")
        || host.starts_with("raw.")
        || path.contains("/raw/")
        || is_plain_file;
    let prefers_reader = || {
        fetch
            .route(cx)
            .and_then(|route| route.tools.first())
            .is_some_and(|it| it.matches(fetch.tool))
    };
    let curl_was_tried = || {
        attempts(cx, &fetch.key())
            .iter()
            .any(|attempt| attempt.tool == "curl")
    };
    if !is_source || !is_page_reader(cx, fetch) || prefers_reader() || curl_was_tried() {
        return None;
    }
    let what = "This reader converts to Markdown, which garbles JSON and source code.";
    Some(Finding::note(
        what,
        format!("for the exact text, {}.", fetch.call_with(cx, "curl")?),
    ))
}

fn many_files(cx: &Context, fetch: &Fetch) -> Option<Finding> {
    let Some(Item {
        repository,
        part: Part::File { .. },
    }) = &fetch.item
    else {
        return None;
    };
    let trails = cx
        .session()
        .memory?
        .all::<Trail>(&format!("{}:", repository.to_lowercase()));
    let mut keys: Vec<String> = trails
        .into_iter()
        .filter(|(_, it)| !it.attempts.is_empty())
        .map(|(key, _)| key)
        .collect();
    if keys.len() + 1 != MANY_FILES || keys.contains(&fetch.key()) {
        return None;
    }
    keys.push(fetch.key());
    let folders: Vec<_> = keys
        .iter()
        .map(|key| key.split_once(':')?.1.split_once('/').map(|it| it.0))
        .collect();
    let address = format!("https://github.com/{repository}");
    let next = match folders[0].filter(|_| folders.iter().all(|folder| *folder == folders[0])) {
        Some(folder) => format!(
            "for more, run `git clone --depth 1 --filter=blob:none --sparse {address}` in a temporary directory, \
             and in the clone `git sparse-checkout set {}`.",
            text::shell_word(folder)
        ),
        None => format!("for more, run `git clone --depth 1 {address}` in a temporary directory."),
    };
    Some(Finding::note(
        format!("That makes {MANY_FILES} single files from {repository}."),
        next,
    ))
}

fn record(cx: &Context, fetches: &[Fetch]) -> Option<Finding> {
    let (last, (_, outcome)) = (fetches.last()?, cx.after()?);
    let failure = failure::of_network(cx).or_else(|| {
        pages::is_shell(&outcome.text).then(|| Failure::new(Kind::Unsorted, "an empty page shell"))
    });
    // Of several fetches in one command, the status tells only of the last.
    let known = if failure.is_some() {
        std::slice::from_ref(last)
    } else {
        fetches
    };
    Some(known.iter().fold(Finding::silent(), |finding, fetch| {
        let mut trail: Trail = cx.recall(&fetch.key()).unwrap_or_default();
        let earlier = trail
            .attempts
            .iter()
            .position(|it| it.tool == fetch.tool)
            .map(|at| trail.attempts.remove(at));
        let is_reached = earlier.as_ref().is_some_and(|it| it.failure.is_none());
        trail.attempts.push(Attempt {
            tool: fetch.tool.into(),
            failure: failure.clone().filter(|_| !is_reached),
            failures: earlier.map_or(0, |it| it.failures) + usize::from(failure.is_some()),
        });
        finding.remember(
            fetch.key(),
            &Trail {
                shown: fetch.shown(),
                turn: cx.session().progress.turn,
                ..trail
            },
        )
    }))
}

fn unreported(cx: &Context) -> Option<Finding> {
    let EventKind::Stop { answer } = &cx.event().kind else {
        return None;
    };
    let (turn, answer) = (
        cx.session().progress.turn,
        letters(answer.as_deref().unwrap_or_default()),
    );
    let trails = cx
        .session()
        .memory
        .filter(|_| !spending::is_spent(cx))?
        .all::<Trail>("");
    // A failed search is made up for by anything else from its repository.
    let is_reached = |key: &str| {
        let parts = trails.iter().filter(|(other, _)| {
            other
                .strip_prefix(key)
                .is_some_and(|it| it.starts_with(['#', ':']))
        });
        attempts(cx, key)
            .iter()
            .chain(parts.flat_map(|(_, trail)| &trail.attempts))
            .any(|it| it.failure.is_none())
    };
    let is_owed = |(key, trail): &&(String, Trail)| {
        trail.turn == turn
            && trail.reported != Some(turn)
            && !trail
                .attempts
                .iter()
                .all(|attempt| is_named(&attempt.tool, &answer))
            && !is_reached(key)
    };
    let owed: Vec<&(String, Trail)> = trails.iter().filter(is_owed).collect();
    let mut tried: Vec<&Attempt> = Vec::new();
    for attempt in owed.iter().flat_map(|(_, trail)| &trail.attempts) {
        if tried.iter().all(|listed| listed.tool != attempt.tool) {
            tried.push(attempt);
        }
    }
    let room = 170_usize.checked_div(tried.len())?;
    let with_error = |Attempt { tool, failure, .. }: &&Attempt| {
        let line = failure.as_ref().map_or("", |failure| &failure.line);
        format!(
            "{tool} ({})",
            text::excerpt(line, room.saturating_sub(tool.len() + 5).max(12))
        )
    };
    let targets: Vec<&str> = owed.iter().map(|(_, trail)| trail.shown.as_str()).collect();
    let finding = Finding::deny(
        format!(
            "Not reached: {}. Tried: {}.",
            text::list(&targets, 70),
            text::list(&tried.iter().map(with_error).collect::<Vec<_>>(), 185)
        ),
        "name these tools and their errors in your answer. This does not prove that the site is down.",
    );
    Some(owed.into_iter().fold(finding, |finding, (key, _)| {
        finding.remember(
            key,
            &Trail {
                reported: Some(turn),
                ..cx.recall(key).unwrap_or_default()
            },
        )
    }))
}

/// People write "the web reader" for `mcp__web-reader__webReader`.
fn is_named(tool: &str, answer: &str) -> bool {
    let parts = tool.split("__").map(letters).filter(|part| part.len() > 4);
    parts
        .chain([letters(tool)])
        .any(|name| answer.contains(&name))
}

fn letters(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
