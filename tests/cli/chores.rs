//! `missing-file`, `background`, `timeout` and `line-endings`.

use serde_json::json;

use crate::lab::{Lab, feed};

#[test]
fn a_missing_file_gets_ranked_candidates() {
    let lab = Lab::new();
    for (asked, found) in [
        ("src/crat.py", "src/cart.py"),
        ("lib/tax.py", "src/tax.py"),
        ("readme.md", "README.md"),
        ("src/cart.ts", "src/cart.py"),
        ("/srv/app/docs/guide.md", "docs/guide.md"),
    ] {
        lab.read(asked)
            .run()
            .notes("missing-file")
            .says(&format!("Closest: {found}."));
    }
    ["a/b/c/cart.py", "lib/cart.py", "src/carts.py"]
        .iter()
        .for_each(|path| lab.put(path, "x"));
    lab.read("src/Cart.py")
        .run()
        .says("src/cart.py, src/carts.py and lib/cart.py.");
    let cat = lab
        .bash("cat src/lnog.py | head")
        .output("cat: src/lnog.py: No such file or directory");
    cat.run().says("src/long.py");
}

#[test]
fn an_edit_that_the_host_rejected_gets_candidates_too() {
    let lab = Lab::new();
    let edit = json!({
        "tool_name": "Edit",
        "tool_use_id": "t1",
        "tool_input": {"file_path": lab.path("src/crat.py"), "old_string": "1", "new_string": "2"},
        "tool_response": "<tool_use_error>File does not exist.</tool_use_error>",
    });
    lab.hook(
        "post-tool-use",
        "PostToolBatch",
        &json!({"tool_calls": [edit]}),
        &[],
    )
    .says("src/cart.py");
}

#[test]
fn poor_ignored_and_secret_files_are_no_candidates() {
    let lab = Lab::with_policy("[files]\nsecret = ['src/tax.py']\ndeny_read = ['docs/']");
    for path in [
        "src/zzzzzzzz.rb",
        "index.js",
        "app.js",
        "tax.py",
        "guide.md",
        "/etc/app/cart.py",
    ] {
        lab.read(path).run().silent();
    }
    std::fs::remove_dir_all(lab.path(".git")).unwrap();
    lab.read("index.js").run().silent();
    lab.read("cart.py").run().says("src/cart.py");
}

#[test]
fn a_command_that_never_ends_goes_to_the_background() {
    let lab = Lab::new();
    for command in [
        "python3 -m http.server -d docs",
        "cd src && uvicorn app:api --reload",
        "python manage.py runserver",
        "flask --app shop run",
        "git log | head; pnpm dev",
        "ping example.com",
        "npx vite --port 3000",
        "npx tsc -w",
        "tail -fn 20 build.log",
        "docker compose -f dev.yml up",
        "kubectl logs -f web",
    ] {
        lab.bash(command)
            .run()
            .denies("background")
            .says("run_in_background");
        lab.bash(command)
            .argument("run_in_background", true)
            .run()
            .silent();
    }
    for command in [
        "nohup python3 -m http.server > /dev/null 2>&1 &",
        "setsid ./job",
        "make &",
    ] {
        // The note is given once in a session.
        lab.bash(command)
            .field("session_id", command)
            .run()
            .notes("background")
            .says("run_in_background");
    }
}

#[test]
fn commands_that_end_are_left_alone() {
    let lab = Lab::new();
    for command in [
        "pip install uvicorn",
        "npx vite build",
        "ping -c1 example.com",
        "npx jest --watch=false",
        "docker compose up -d",
        "docker compose -f dev.yml logs",
        "make a & make b & wait",
        "timeout 5 python3 -m http.server",
        "uvicorn --help",
        "tail -f build.log | grep -m1 ready",
        "npm run dev & sleep 2; curl localhost:3000; kill %1",
    ] {
        lab.bash(command).run().silent();
    }
    let serve = json!({"tool_name": "Bash", "tool_input": {"command": "npm run dev"}}).to_string();
    assert_eq!(
        feed(
            lab.toolrail().args(["pre-tool-use", "--host", "codex"]),
            serve.as_bytes()
        )
        .exits(0)
        .stdout,
        ""
    );
}

#[test]
fn a_timeout_is_capped_or_set() {
    let lab = Lab::with_policy("[shell]\nmax_timeout = '1m'");
    let capped = json!({"command": "pytest", "timeout": 60_000});
    assert_eq!(
        lab.bash("pytest")
            .argument("timeout", 900_000)
            .run()
            .notes("timeout")
            .new_input,
        capped
    );
    assert_eq!(lab.bash("pytest").run().notes("timeout").new_input, capped);
    lab.bash("make").argument("timeout", 60_000).run().silent();
    lab.bash("make all")
        .argument("run_in_background", true)
        .run()
        .silent();

    let hermes = |seconds: u32| {
        let call =
            json!({"tool_name": "terminal", "tool_input": {"command": "make", "timeout": seconds}});
        feed(
            lab.toolrail().args(["pre-tool-use", "--host", "hermes"]),
            call.to_string().as_bytes(),
        )
    };
    hermes(900).exits(2).says("timeout set to 60");
    hermes(60).exits(0);
}

#[test]
fn an_overwrite_keeps_crlf() {
    let lab = Lab::new();
    lab.put_old("run.bat", "echo a\r\necho b\r\n");
    lab.read("run.bat").run().silent();
    lab.write("run.bat", "echo a\r\necho c\n")
        .run()
        .notes("line-endings");
    assert_eq!(lab.text("run.bat"), "echo a\r\necho c\r\n");
    lab.write("run.bat", "echo d\r\n").run().silent();
    let answer = lab
        .bash("cat > run.bat <<E\necho e\nE")
        .run()
        .notes("line-endings");
    lab.bash(answer.suggestion()).run().silent();

    lab.write("new.bat", "a\nb\r\nc\n").run().silent();
    lab.write("new.bat", "a\n").run().silent();
}

#[test]
fn loops_and_package_scripts_are_judged_by_what_they_do() {
    let lab = Lab::new();
    lab.put(
        "package.json",
        r#"{"scripts": {"start": "echo hi", "web": "tsc && vite", "dev": "./run"}}"#,
    );
    let endless = [
        "npm run web",
        "npm run dev",
        "while true; do date; sleep 1; done",
        "php artisan serve",
    ];
    let ending = [
        "npm start",
        "while true; do [ -f done ] && break; sleep 1; done",
        "jupyter notebook list",
    ];
    crate::scopes::judge(&lab, "background", &endless, &ending);
}
