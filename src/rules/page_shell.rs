use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::pages::is_shell;
use crate::model::{Action, EffectKind, Status};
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

fn check(cx: &Context) -> Option<Finding> {
    let (call, outcome) = cx
        .after()
        .filter(|(_, outcome)| outcome.status != Status::Failed)?;
    let fetches = cx
        .effects()
        .kinds()
        .any(|kind| matches!(kind, EffectKind::Reach { .. }));
    let renders = matches!(call.action, Action::Mcp { .. })
        && ["playwright", "puppeteer", "browser"]
            .iter()
            .any(|name| call.tool.contains(name));
    (fetches && !renders && is_shell(&outcome.text)).then(|| {
        Finding::note(
            "This is the empty shell of a page that scripts fill in, so its content is still unread.",
            "use a tool that renders pages, such as a browser, or fetch the API that the page calls.",
        )
    })
}
