//! `retry` and `concurrency`.

use serde_json::json;

use crate::lab::{Call, Lab};

const NO_WAIT: &str = "[retry]\nwait = '0s'\n";

fn web<'l>(lab: &'l Lab, page: &str) -> Call<'l> {
    lab.tool(
        "mcp__web__read",
        json!({"url": format!("https://example.com/{page}")}),
    )
}

/// As if this many minutes had passed since each time that the rules have noted.
fn age_records(lab: &Lab, minutes: i64) {
    let state = rusqlite::Connection::open(lab.state_file()).unwrap();
    for (kind, time) in [
        ("failed", "$.at"),
        ("slots", "$.held[0].at"),
        ("slots", "$.rate_limited[0]"),
    ] {
        let sql = "UPDATE records SET value = json_replace(value, ?1, json_extract(value, ?1) - ?2) WHERE kind = ?3";
        state
            .execute(sql, (time, minutes * 60_000_000, kind))
            .unwrap();
    }
}

#[test]
fn a_passing_fault_is_retried_once_and_then_rested() {
    let lab = Lab::with_policy(NO_WAIT);
    web(&lab, "a")
        .error("HTTP 503")
        .run()
        .notes("retry")
        .says("retry the same call");
    web(&lab, "a")
        .error("request timed out")
        .run()
        .notes("retry")
        .says("do not repeat");
    web(&lab, "b")
        .output("HTTP 503 means that a server is unavailable")
        .run()
        .silent();
    let answer = web(&lab, "a").run().denies("retry").says("timed out");
    lab.bash(answer.suggestion()).run().silent();
    age_records(&lab, 2);
    web(&lab, "a").run().silent();
    web(&lab, "a")
        .error("HTTP 502")
        .run()
        .says("retry the same call");
}

#[test]
fn an_early_retry_is_held_and_not_refused() {
    let lab = Lab::with_policy("[retry]\nwait = '400ms'\ntimes = 2");
    let began = std::time::Instant::now();
    for _ in 0..2 {
        web(&lab, "a")
            .error("429")
            .run()
            .says("retry the same call");
    }
    web(&lab, "a").run().passes();
    // A sleep is never short, so this lower bound holds on any machine.
    assert!(began.elapsed().as_millis() >= 800);
}

#[test]
fn network_commands_are_sorted_by_their_own_errors() {
    let lab = Lab::with_policy(NO_WAIT);
    for (command, code, output, advice) in [
        ("curl -s https://example.com/a", 28, "", "passing fault"),
        (
            "curl -f https://example.com/b",
            22,
            "curl: (22) The requested URL returned error: 404",
            "verify",
        ),
        (
            "wget https://example.com/c",
            8,
            "Length: 512\n10:00 ERROR 403: Forbidden.",
            "input or the set-up",
        ),
        (
            "git clone https://example.com/d",
            128,
            "fatal: repository 'https://example.com/d' not found",
            "verify",
        ),
        (
            "gh api repos/a/b",
            1,
            "gh: API rate limit exceeded (HTTP 403)",
            "passing fault",
        ),
        (
            "pip install pad",
            1,
            "HTTPSConnectionPool(host='example.com'): Read timed out.",
            "passing fault",
        ),
    ] {
        lab.bash(command)
            .fails(code, output)
            .run()
            .notes("retry")
            .says(advice);
    }
    let piped = lab
        .bash("curl -fsS https://example.com/e | head")
        .output("curl: (56) Connection reset by peer");
    piped.run().says("passing fault");
}

#[test]
fn other_failures_are_left_alone() {
    let lab = Lab::with_policy("[repeat]\npolling = ['wget']");
    for (command, code, output) in [
        ("pytest", 1, "FAILED test_timeout - expected 503, got 404"),
        ("pytest -k cli", 1, "sh: command not found\nFAILED test_cli"),
        (
            "curl -s https://example.com && make",
            2,
            "HTTP error 503 expected\ntimeout",
        ),
        ("curl -s https://example.com | grep -c x", 1, "Not found"),
        (
            "curl -s localhost:3000/health",
            7,
            "curl: (7) Connection refused",
        ),
        (
            "wget https://example.com/ready",
            8,
            "ERROR 503: Service Unavailable.",
        ),
        ("pip install pad", 1, "pg_config executable not found"),
        ("cat build.log; false", 1, "make: command not found"),
    ] {
        lab.bash(command).fails(code, output).run().silent();
        lab.bash(command).fails(code, output).run().silent();
    }
}

#[test]
fn a_wrong_target_is_denied_only_at_once() {
    let lab = Lab::new();
    let fail = || {
        web(&lab, "a")
            .error("target not found")
            .run()
            .notes("retry")
            .says("verify")
    };
    fail();
    web(&lab, "a").run().denies("retry");
    web(&lab, "a").run().denies("retry");
    lab.bash("pwd").run().silent();
    fail();
    lab.stop("It is gone.").silent();
    fail();
    lab.prompt("I have restored it");
    web(&lab, "a").run().silent();
}

#[test]
fn wrong_input_is_denied_to_siblings_and_a_second_guess_is_told_off() {
    let lab = Lab::new();
    let call = |tool: &str, repo: &str| lab.tool(tool, json!({"repo": repo}));
    let error = "Invalid params\nrepo must be owner/name";
    call("mcp__wiki__ask", "a/b/c")
        .error(error)
        .run()
        .notes("retry")
        .says("use the same tool");
    call("mcp__wiki__search", "a/b/c")
        .run()
        .denies("retry")
        .says("owner/name");
    call("mcp__wiki__ask", "b")
        .error(error)
        .run()
        .says("stop guessing");
    call("mcp__other__ask", "b").run().silent();
    call("mcp__wiki__ask", "a/b").run().silent();
    call("mcp__wiki__ask", "c")
        .error(error)
        .run()
        .says("use the same tool");
}

#[test]
fn a_broken_set_up_is_fixed_before_the_command_runs_again() {
    let lab = Lab::new();
    for (command, code, output) in [
        ("pyest", 127, "bash: pyest: command not found"),
        (
            "python3 app.py",
            1,
            "ModuleNotFoundError: No module named 'flask'",
        ),
        (
            "docker compose build",
            1,
            "yaml: line 3: did not find expected key",
        ),
        (
            "pytest",
            4,
            "ERROR: pyproject.toml: Expected '=' after a key (at line 3, column 5)",
        ),
        (
            "cargo build",
            101,
            "error: failed to parse manifest at `Cargo.toml`",
        ),
    ] {
        lab.bash(command).fails(code, output).run().silent();
        lab.bash(command).run().denies("retry").says(output);
        lab.bash("./setup.sh").run().passes();
        lab.bash(command).run().silent();
    }
}

#[test]
fn a_secret_in_an_error_is_not_kept() {
    let lab = Lab::with_policy("[[route]]\nurl = 'example.com'\ntools = ['mcp__web__*']");
    web(&lab, "a?token=hunter2hunter2")
        .error("401 for token=hunter2hunter2")
        .run()
        .notes("retry");
    let stored = lab.all_that_is_stored();
    assert!(stored.contains("401 for token=[masked]") && !stored.contains("hunter2"));
}

fn limited(concurrent: usize) -> Lab {
    let lab = Lab::with_policy(&format!(
        "[[limit]]\ntool = 'mcp__web__*'\nconcurrent = {concurrent}"
    ));
    lab.bash("pwd").run().silent();
    lab
}

#[test]
fn a_limit_is_on_calls_at_once_across_agents_and_sessions() {
    let lab = limited(1);
    let first = web(&lab, "a");
    first.pre().silent();
    web(&lab, "b")
        .field("agent_id", "helper")
        .run()
        .denies("concurrency")
        .says("in turn is fine");
    web(&lab, "b")
        .field("session_id", "s2")
        .run()
        .denies("concurrency");
    lab.tool("mcp__other__read", json!({})).run().silent();
    first.post().silent();
    for page in 0..5 {
        web(&lab, &page.to_string()).run().silent();
    }
}

#[test]
fn racing_calls_never_exceed_the_limit() {
    let lab = limited(2);
    let hooks: Vec<_> = (0..6)
        .map(|number| {
            let call =
                json!({"tool_name": "mcp__web__read", "tool_input": {}, "tool_use_id": number.to_string()});
            let file = lab.root.join(format!("{number}.json"));
            std::fs::write(&file, lab.payload("PreToolUse", &call).to_string()).unwrap();
            let mut hook = lab.toolrail();
            hook.arg("pre-tool-use")
                .arg(file)
                .stdout(std::process::Stdio::null())
                .stderr(std::process::Stdio::null());
            hook.spawn().unwrap()
        })
        .collect();
    assert_eq!(
        hooks
            .into_iter()
            .filter_map(|mut hook| hook.wait().unwrap().success().then_some(()))
            .count(),
        2
    );
}

#[test]
fn a_rate_limit_lowers_the_limit_for_a_while_but_not_below_one() {
    let lab = limited(2);
    web(&lab, "a")
        .error(r#"{"code":1302,"message":"too high"}"#)
        .run()
        .notes("retry");
    web(&lab, "b").pre().silent();
    web(&lab, "c")
        .run()
        .denies("concurrency")
        .says("after a rate limit");
    age_records(&lab, 6);
    web(&lab, "d").pre().silent();
    web(&lab, "e").pre().silent();

    let lab = limited(1);
    web(&lab, "a").error("HTTP 429").run().notes("retry");
    web(&lab, "b").run().silent();
}

#[test]
fn a_slot_without_a_result_is_freed() {
    let lab = limited(1);
    let endings: [&dyn Fn(); 4] = [
        &|| {
            drop(lab.hook(
                "post-tool-use",
                "PostToolBatch",
                &json!({"tool_calls": []}),
                &[],
            ))
        },
        &|| drop(lab.stop("done")),
        &|| drop(lab.prompt("next")),
        &|| age_records(&lab, 4),
    ];
    for (number, end) in endings.iter().enumerate() {
        web(&lab, &format!("lost{number}")).pre().silent();
        end();
        web(&lab, &format!("next{number}"))
            .field("session_id", "s2")
            .run()
            .silent();
    }
}

#[test]
fn nothing_is_limited_without_the_post_hook() {
    let mut lab = Lab::with_policy("[[limit]]\ntool = 'mcp__web__*'\nconcurrent = 1");
    lab.wired = &["pre-tool-use"];
    web(&lab, "a").run().silent();
    web(&lab, "b").run().silent();
}

#[test]
fn errors_are_found_behind_a_status_of_zero_and_in_exceptions_names() {
    let lab = Lab::with_policy(NO_WAIT);
    lab.bash("curl -s https://raw.githubusercontent.com/a/b/main/x")
        .output("404: Not Found")
        .run()
        .notes("retry");
    lab.bash("curl -s https://example.com/x")
        .output("404: Not Found")
        .run()
        .silent();
    lab.bash("python3 a.py 2>&1 | tail")
        .output("ModuleNotFoundError: No module named 'yaml'")
        .run()
        .silent();
    lab.bash("npm test")
        .fails(1, "✓ prints command not found\n✕ adds")
        .run()
        .silent();
    web(&lab, "button")
        .error("TimeoutError: locator.click: Timeout 5000ms exceeded.")
        .run()
        .silent();
    web(&lab, "a")
        .error("httpx.ConnectTimeout")
        .run()
        .says("retry the same call");
    lab.bash("ssh box uptime")
        .fails(255, "ssh: connect to host box port 22: Connection refused")
        .run()
        .notes("retry");
}

#[test]
fn no_command_is_advised_that_the_policy_refuses() {
    let lab = Lab::with_policy("[[rule]]\nid = 'no-curl'\ncommand = 'curl'");
    assert!(
        !web(&lab, "a")
            .error("404")
            .run()
            .notes("retry")
            .text
            .contains("curl")
    );
}
