//! Tells the agent when a page that it fetched is only a shell for scripts to fill.
//!
//! Such a fetch succeeds, so the agent may conclude that the page is empty. What counts as a shell
//! is decided in [`pages`].

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::{Context, pages};
use crate::model::{Action, Call, EffectKind, Status};
use crate::policy::Level;

pub static RULE: Rule = Rule {
    id: "page-shell",
    level: Level::Note,
    summary: "Points out that a fetched page is an empty shell which scripts would fill.",
    explanation: "It looks at what a fetch tool, an MCP tool or a network command returned: HTML with scripts and next to \
        no text, or little but a request to enable JavaScript. A route takes such a result as that tool's failure. A \
        page that is saved to a file is not looked at.",
    scenes: &[
        Scene::fires(
            "an empty element and a script",
            &[Step::run("curl https://example.com")
                .prints("<div id='root'></div><script src='app.js'></script>")],
        ),
        Scene::passes(
            "a page with a script and a paragraph of text",
            &[Step::run("curl https://example.com")
                .prints("<body><p>Tides follow the moon.</p><script></script></body>")],
        ),
    ],
    check,
    ..Rule::DEFAULTS
};

/// An MCP tool with one of these in its name runs a page's scripts itself.
const BROWSER_NAMES: &[&str] = &["playwright", "puppeteer", "browser"];

fn check(cx: &Context) -> Option<Finding> {
    let (call, outcome) = cx.after()?;
    if outcome.status == Status::Failed || !reaches_a_host(cx) || is_browser(call) {
        return None;
    }
    if !pages::is_empty_shell(&outcome.text) {
        return None;
    }
    Some(Finding::note(
        "This is the empty shell of a page that scripts fill in, so its content is still unread.",
        "use a tool that renders pages, such as a browser, or fetch the API that the page calls.",
    ))
}

fn reaches_a_host(cx: &Context) -> bool {
    cx.effects()
        .kinds()
        .any(|kind| matches!(kind, EffectKind::Reach { .. }))
}

fn is_browser(call: &Call) -> bool {
    matches!(call.action, Action::Mcp { .. })
        && BROWSER_NAMES.iter().any(|name| call.tool.contains(name))
}
