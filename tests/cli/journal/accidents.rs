//! What scripts destroy is told and comes back, and what they merely change raises no alarm.

use std::fs;

use super::{IDEAS, WIP, command, quiet, rescue, script, sh, start, started, undo_id};
use crate::lab::Lab;

#[test]
fn each_way_to_lose_work_is_told_and_undone() {
    for (accident, file) in [
        ("rm src/wip.py", "src/wip.py"),
        (": > src/wip.py", "src/wip.py"),
        ("git checkout -q .", "src/wip.py"),
        ("echo 'STATE = None' > src/wip.py", "src/wip.py"),
        (
            "echo 'STATE = None' > src/wip.py && git commit -qam reset",
            "src/wip.py",
        ),
        ("git stash -q && git stash drop -q", "src/wip.py"),
        ("git clean -fdq", "notes/ideas.md"),
        ("rm -r notes && echo x > notes", "notes/ideas.md"),
        ("cp .env.example .env", ".env"),
        ("rm -rf src notes .env docs", "src/wip.py"),
    ] {
        let lab = started();
        rescue(&lab, script(&lab, accident).run(), file);
        assert_eq!(lab.text("src/wip.py"), WIP, "{accident}");
        assert_eq!(lab.text("notes/ideas.md"), IDEAS, "{accident}");
        assert_eq!(lab.text(".env"), "API_TOKEN=not-a-real-token\n");
        assert_eq!(lab.text("docs/guide.md"), "# Guide\n", "{accident}");
    }
}

#[test]
fn work_that_is_still_somewhere_raises_no_alarm() {
    for harmless in [
        "rm -rf dist node_modules",
        "sed -i.bak \"s/'/\\\"/g\" src/wip.py && rm src/wip.py.bak",
        "echo \"STATE = 'an evening of work'\" > src/wip.py",
        "git add -A && git commit -qm save",
        "git add -A && git commit -qm save && git rm -rq notes",
        "git checkout -qb topic && git commit -qam save && git checkout -q main",
        "git stash -uq",
        "git stash -uq && git stash pop -q",
        "mv notes archive",
        "mv notes/ideas.md plans.md && echo 'third idea' >> plans.md",
        "cp notes/ideas.md copy.md && rm -r notes",
        "git mv src/wip.py src/done.py && git commit -qam rename",
        "rm docs/guide.md",
    ] {
        let lab = started();
        let answer = script(&lab, harmless).run();
        assert_eq!((&*answer.text, &*answer.warning), ("", ""), "{harmless}");
    }
}

#[test]
fn a_failed_script_and_an_unknown_tool_are_watched_too() {
    let lab = started();
    let failed = script(&lab, "rm -r notes").fails(3, "no such table");
    rescue(&lab, failed.run(), "notes/ideas.md");
    let tool = lab.tool(
        "mcp__scaffold__apply",
        serde_json::json!({"template": "app"}),
    );
    rescue(
        &lab,
        tool.during(|| sh(&lab, "rm -r notes")).run(),
        "notes/ideas.md",
    );
    let unknown_target = lab.bash("rm -rf \"${OUT:?}\"/*");
    rescue(
        &lab,
        unknown_target.during(|| sh(&lab, "rm notes/*")).run(),
        "notes/ideas.md",
    );
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[cfg(unix)]
#[test]
fn bytes_modes_links_and_odd_names_come_back() {
    use std::os::unix::fs::PermissionsExt;
    let lab = Lab::new();
    sh(
        &lab,
        r"printf 'a\0b' > notes/run; chmod 750 notes/run; ln -s run notes/link; : > notes/empty",
    );
    sh(
        &lab,
        "echo x > 'notes/ two\nlines'; echo y > \"$(printf 'notes/\\377')\" || true",
    );
    let names = || fs::read_dir(lab.path("notes")).unwrap().count();
    let count = names();
    rescue(&lab, script(&lab, "rm -r notes").run(), "notes/");
    assert_eq!(names(), count);
    assert_eq!(fs::read(lab.path("notes/run")).unwrap(), b"a\0b");
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(lab.path("notes/run")), 0o750);
    assert_eq!(
        fs::read_link(lab.path("notes/link")).unwrap().to_str(),
        Some("run")
    );
    assert_eq!(lab.text("notes/empty"), "");

    let store = lab.state_file().with_file_name("snapshots");
    for entry in walkdir::WalkDir::new(store) {
        assert_eq!(mode(entry.unwrap().into_path()) & 0o077, 0);
    }
}

#[test]
fn precious_ignored_files_are_held_and_other_ignored_files_are_not() {
    let lab = Lab::with_policy("[files]\nkeep = ['dist/*.csv']");
    for file in [
        "local/deep/dev.db",
        "local/.env",
        "dist/rows.csv",
        "local/scratch.txt",
    ] {
        lab.put_old(file, &format!("the content of {file}\n"));
    }
    rescue(&lab, script(&lab, "rm -r local dist").run(), "local/.env");
    assert!(lab.path("local/deep/dev.db").exists() && lab.path("dist/rows.csv").exists());
    assert!(!lab.path("local/scratch.txt").exists() && !lab.path("dist/app.js").exists());
}

#[test]
fn a_source_folder_named_like_output_is_held() {
    let lab = Lab::clean();
    sh(
        &lab,
        "mkdir src/build && echo a > src/build/a.py && git add . && git commit -qm a",
    );
    lab.put_old("src/build/new.py", "work = 1\n");
    lab.put_old("out/generated.txt", "output\n");
    quiet(script(&lab, "rm -r out").run());
    rescue(
        &lab,
        script(&lab, "git clean -fdq").run(),
        "src/build/new.py",
    );
}

#[test]
fn submodules_nested_repositories_and_work_trees_are_covered() {
    let lab = Lab::clean();
    let repository = "git init -q . && echo a > a.c && git add . && git commit -qm a";
    for folder in ["../lib", "vendored", "local/tool"] {
        sh(
            &lab,
            &format!("mkdir -p {folder} && cd {folder} && {repository}"),
        );
    }
    lab.git("-c protocol.file.allow=always submodule add -q ../lib lib");
    lab.git("commit -qm lib");
    lab.git("worktree add -q ../tree");
    for folder in ["lib", "vendored", "local/tool", "../tree"] {
        lab.put_old(&format!("{folder}/a.c"), &format!("work in {folder}\n"));
    }
    let lab = start(lab);
    for folder in ["lib", "vendored", "local/tool", "../tree"] {
        let accident = format!("cd {folder} && git reset -q --hard && git clean -fq");
        rescue(&lab, script(&lab, &accident).run(), "a.c");
        assert_eq!(
            lab.text(&format!("{folder}/a.c")),
            format!("work in {folder}\n")
        );
    }
}

#[test]
fn files_that_git_status_hides_are_covered() {
    for mark in ["--assume-unchanged", "--skip-worktree"] {
        let lab = Lab::new();
        lab.git(&format!("update-index {mark} src/wip.py src/tax.py"));
        quiet(script(&lab, "rm src/tax.py").run());
        rescue(
            &lab,
            script(&lab, "git show HEAD:src/wip.py > src/wip.py").run(),
            "src/wip.py",
        );
        assert_eq!(lab.text("src/wip.py"), WIP);
    }
}

#[test]
fn a_conflict_resolved_by_hand_survives_an_abort() {
    let lab = Lab::clean();
    sh(
        &lab,
        "git checkout -qb topic && echo t > src/tax.py && git commit -qam t && git checkout -q main",
    );
    sh(
        &lab,
        "echo m > src/tax.py && git commit -qam m; git merge topic; echo resolved > src/tax.py",
    );
    rescue(
        &lab,
        script(&lab, "git reset -q --hard").run(),
        "src/tax.py",
    );
    assert_eq!(lab.text("src/tax.py"), "resolved\n");
}

#[test]
fn what_only_the_index_had_comes_back_staged() {
    let lab = Lab::new();
    lab.git("add src/wip.py");
    lab.put_old("src/wip.py", "LATER = True\n");
    let answer = script(&lab, "git reset -q && git gc -q --prune=now").run();
    rescue(&lab, answer, "src/wip.py");
    assert_eq!(lab.git("show :src/wip.py"), WIP);
    assert_eq!(lab.text("src/wip.py"), "LATER = True\n");
}

#[test]
fn a_stash_that_a_script_drops_comes_back() {
    let lab = Lab::new();
    lab.git("stash -q");
    rescue(&lab, script(&lab, "git stash clear").run(), "stash@{0}");
    quiet(script(&lab, "git stash pop -q").run());
    assert_eq!(lab.text("src/wip.py"), WIP);
    lab.bash("git checkout src/wip.py")
        .run()
        .denies("unsaved-work");
}

#[test]
fn a_project_without_git_is_held_whole() {
    let lab = Lab::new();
    fs::remove_dir_all(lab.path(".git")).unwrap();
    quiet(script(&lab, "rm -r node_modules dist").run());
    rescue(&lab, script(&lab, "rm -r src").run(), "src/");
    assert_eq!(lab.text("src/tax.py"), "RATE = 19\n");
}

#[test]
fn a_command_left_running_is_caught_up_with() {
    let lab = started();
    quiet(
        lab.bash("acme serve")
            .argument("run_in_background", true)
            .run(),
    );
    lab.user_writes("src/tax.py", "RATE = 7\n");
    sh(&lab, "rm -r notes");
    let warning = lab.stop("Done.").warning;
    assert!(
        warning.contains("notes/ideas.md") && warning.contains("acme serve"),
        "{warning}"
    );
    lab.cli(&["undo", &undo_id(&warning)]).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
    assert_eq!(lab.text("src/tax.py"), "RATE = 7\n");
    lab.bash("git checkout src/tax.py")
        .run()
        .denies("unsaved-work");
}

#[test]
fn without_a_post_hook_the_next_event_closes_the_call() {
    let mut lab = Lab::new();
    lab.wired = &["pre-tool-use"];
    quiet(script(&lab, "rm -r notes && echo x > made.txt").run());
    rescue(&lab, lab.bash("ls").run(), "notes/ideas.md");
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[test]
fn an_interrupted_call_is_closed_by_the_next_prompt() {
    let lab = started();
    lab.bash("acme reset").pre().silent();
    sh(&lab, "rm -r notes");
    lab.user_writes("src/tax.py", "RATE = 7\n");
    let prompt = serde_json::json!({"prompt": "What happened?"});
    let answer = lab.hook("session", "UserPromptSubmit", &prompt, &[]);
    rescue(&lab, answer.says("may have"), "notes/ideas.md");
    assert_eq!(lab.text("src/tax.py"), "RATE = 7\n");
}

#[test]
fn a_loss_that_the_user_agreed_to_names_its_copy() {
    let lab = started();
    lab.bash("git restore .").run().denies("unsaved-work");
    let call = command(&lab, "git restore .");
    call.pre().asks("unsaved-work");
    rescue(&lab, call.post().says("the user agreed"), "src/wip.py");
    assert_eq!(lab.text("src/wip.py"), WIP);
}

#[test]
fn a_file_that_is_too_large_is_named_once() {
    let lab = Lab::new();
    fs::File::create(lab.path("video.raw"))
        .unwrap()
        .set_len(101 << 20)
        .unwrap();
    assert!(
        script(&lab, "true")
            .run()
            .warning
            .contains("no copy is kept of video.raw")
    );
    quiet(script(&lab, "echo more >> video.raw").run());
    let answer = script(&lab, "rm -r video.raw notes")
        .run()
        .notes("lost-work");
    lab.cli(&["undo", &undo_id(&answer.text)])
        .exits(1)
        .says("cannot restore video.raw");
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[test]
fn the_home_directory_gets_no_checkpoint_and_the_user_is_told_once() {
    let mut lab = Lab::new();
    lab.project = lab.home.clone();
    assert!(
        script(&lab, "true")
            .run()
            .warning
            .contains("cannot be undone")
    );
    quiet(script(&lab, "true").run());
    let objects = lab.state_file().with_file_name("snapshots/objects");
    assert_eq!(fs::read_dir(objects).unwrap().count(), 0);
}

#[test]
fn nothing_is_written_under_dot_git() {
    let lab = Lab::new();
    let listing = || {
        let entries = walkdir::WalkDir::new(lab.path(".git")).sort_by_file_name();
        let entries = entries.into_iter().map(Result::unwrap);
        let times = entries.map(|it| (it.metadata().unwrap().modified().unwrap(), it.into_path()));
        times.collect::<Vec<_>>()
    };
    let before = listing();
    lab.prompt("Go on.");
    rescue(&lab, script(&lab, "rm -r notes src").run(), "src/wip.py");
    lab.stop("Done.");
    assert_eq!(listing(), before);
}
