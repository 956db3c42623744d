//! `route`, `page-shell` and the research preset.

use serde_json::json;

use crate::lab::{Call, Lab};

const ISSUE: &str = "https://github.com/a/b/issues/7";
const SHELL: &str =
    r#"<html><body><div id="root"></div><script src="/a.js"></script></body></html>"#;

fn research() -> Lab {
    let lab = Lab::new();
    lab.cli(&["init", "--preset", "research"]).exits(0);
    lab.put(".toolrail.local.toml", "[retry]\nwait = '0s'");
    lab
}

fn reader<'l>(lab: &'l Lab, url: &str) -> Call<'l> {
    lab.tool("mcp__web-reader__webReader", json!({"url": url}))
}

fn zread_file<'l>(lab: &'l Lab, path: &str) -> Call<'l> {
    lab.tool(
        "mcp__zread__read_file",
        json!({"repo_name": "a/b", "file_path": path}),
    )
}

#[test]
fn the_preset_loads_and_limits_its_servers() {
    let lab = research();
    lab.cli(&["test"]).exits(0).says("0 warnings");
    lab.bash("pwd").run().silent();
    for (server, limit) in [("web-reader", 2), ("zread", 1), ("web-search-prime", 2)] {
        let call = |number| lab.tool(&format!("mcp__{server}__search"), json!({"page": number}));
        (0..limit).for_each(|number| drop(call(number).pre().silent()));
        call(limit).pre().denies("concurrency");
    }
}

#[test]
fn each_kind_of_target_starts_with_its_own_tool() {
    let lab = research();
    for (call, plain) in [
        (reader(&lab, ISSUE), "api.github.com/repos/a/b/issues/7"),
        (
            reader(&lab, "https://github.com/a/b/pull/8/files"),
            "api.github.com/repos/a/b/pulls/8",
        ),
        (
            reader(&lab, "https://github.com/a/b/discussions/9"),
            "api.github.com/repos/a/b/discussions/9",
        ),
        (
            reader(&lab, "https://github.com/a/b/blob/v1/x.rs"),
            "raw.githubusercontent.com/a/b/v1/x.rs",
        ),
        (
            zread_file(&lab, "src/y.rs"),
            "raw.githubusercontent.com/a/b/HEAD/src/y.rs",
        ),
    ] {
        let answer = call.run().denies("route").says(plain);
        lab.bash(answer.suggestion()).run().silent();
    }
    lab.bash("curl https://api.github.com/repos/a/b/git/trees/main")
        .run()
        .denies("route")
        .says("zread");
    zread_file(&lab, "README.md")
        .run()
        .denies("route")
        .says("web-reader");
    lab.bash("curl https://medium.com/post")
        .run()
        .denies("route")
        .says("blocked locally");
    reader(&lab, "https://github.com/c/d").run().silent();
    lab.tool(
        "mcp__zread__get_repo_structure",
        json!({"repo_name": "a/b"}),
    )
    .run()
    .silent();
}

#[test]
fn a_later_tool_waits_for_the_retry_and_is_denied_only_once() {
    let lab = research();
    lab.bash("curl -f https://raw.githubusercontent.com/a/b/main/x.rs")
        .fails(28, "")
        .run()
        .notes("retry");
    zread_file(&lab, "x.rs").run().denies("route").says("retry");
    zread_file(&lab, "x.rs").run().silent();
    lab.stop("Here is x.rs.").silent();
}

#[test]
fn an_exhausted_route_is_reported_once() {
    let lab = research();
    let curl = || {
        lab.bash("curl -fsS https://api.github.com/repos/a/b/issues/7")
            .fails(28, "curl: (28) timed out")
    };
    curl().run().passes();
    curl().run().says("call mcp__zread__*");
    let search = json!({"repo_name": "a/b", "query": "crash on start"});
    lab.tool("mcp__zread__search_doc", search)
        .error("repo not found")
        .run()
        .passes();
    reader(&lab, ISSUE).error("HTTP 404").run().passes();
    let refusal = lab
        .stop("GitHub is down.")
        .denies("route")
        .says("curl (curl: (28) timed out)");
    refusal.says("webReader (HTTP 404)").says("does not prove");
    lab.stop("GitHub is down.").silent();
}

#[test]
fn a_failed_fetch_needs_no_report_if_it_is_named_made_up_for_or_old() {
    let lab = research();
    let fail = |page: &str| {
        reader(&lab, &format!("https://example.com/{page}"))
            .error("HTTP 410")
            .run()
            .passes()
    };
    fail("a");
    lab.stop("The web reader got a 410.").silent();
    lab.prompt("next");
    fail("b");
    lab.bash("curl https://www.example.com/b/").run().silent();
    lab.bash("curl localhost:3000").fails(7, "").run().silent();
    lab.stop("Done.").silent();
    fail("c");
    lab.stop("Done.").denies("route").says("example.com/c");

    let plain = Lab::new();
    reader(&plain, ISSUE).error("HTTP 410").run().passes();
    plain.stop("Done.").silent();
}

#[test]
fn only_reading_is_routed() {
    let lab = research();
    for command in [
        "git clone https://github.com/a/b",
        "curl -X POST -d x=1 https://api.github.com/repos/a/b/git/trees/main",
        "gh issue view 7 -R a/b",
    ] {
        lab.bash(command).run().silent();
    }
    lab.tool(
        "mcp__github__add_comment",
        json!({"owner": "a", "repo": "b", "issue_number": 7}),
    )
    .run()
    .silent();
    lab.tool("WebFetch", json!({"url": ISSUE}))
        .run()
        .notes("route");
}

#[test]
fn any_program_can_lead_a_route_unless_the_policy_forbids_it() {
    let route =
        "[[route]]\nurl = 'github.com/*/*/issues/*'\ntools = ['gh', 'mcp__web-reader__*']\n";
    let lab = Lab::with_policy(route);
    let answer = reader(&lab, ISSUE).run().denies("route");
    lab.bash(answer.suggestion()).run().silent();
    lab.bash("gh issue view 8 -R a/b")
        .fails(1, "HTTP 401: Bad credentials")
        .run()
        .passes();
    reader(&lab, "https://github.com/a/b/issues/8")
        .run()
        .silent();
    reader(
        &Lab::with_policy(&format!("{route}[shell]\ndeny = ['gh']")),
        ISSUE,
    )
    .run()
    .silent();
}

#[test]
fn notes_advise_a_clone_and_curl_for_json() {
    let lab = research();
    let file = |number| {
        lab.bash(&format!(
            "curl https://raw.githubusercontent.com/a/b/main/docs/{number}.md"
        ))
        .run()
    };
    (1..5).for_each(|number| drop(file(number).silent()));
    file(5)
        .notes("route")
        .says("git clone")
        .says("sparse-checkout set docs");
    file(6).silent();
    let answer = reader(&lab, "https://example.com/data.json")
        .run()
        .notes("route");
    lab.bash(answer.suggestion()).run().silent();
}

#[test]
fn an_empty_shell_opens_the_way_to_a_browser() {
    let lab = research();
    let browser = |url: &str| lab.tool("mcp__playwright__browser_navigate", json!({"url": url}));
    browser("https://x.com/a")
        .run()
        .denies("route")
        .says("web-reader");
    reader(&lab, "https://x.com/b")
        .output("You need to enable JavaScript to run this app.")
        .run()
        .notes("page-shell");
    browser("https://x.com/b").run().silent();
}

#[test]
fn only_a_fetched_page_without_text_is_a_shell() {
    let lab = Lab::new();
    lab.bash("curl -s https://example.com/app")
        .output(SHELL)
        .run()
        .notes("page-shell");
    lab.bash("cat index.html").output(SHELL).run().silent();
    let rendered = SHELL.replace("\"></div>", "\"><h1>Hello</h1></div>");
    lab.bash("curl -s https://example.com/hello")
        .output(&rendered)
        .run()
        .silent();
}
