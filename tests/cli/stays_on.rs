//! The guard stays on, or says that it is off: when git fails, cleans up, or a policy is lowered.

use std::fs;

use serde_json::json;

use crate::lab::{Answer, Lab};

const SETTINGS: &str = ".claude/settings.local.json";
const EXCLUDE: &str = ".git/info/exclude";
const USER_POLICY: &str = "../.config/toolrail/config.toml";

fn installed() -> Lab {
    let lab = Lab::clean();
    lab.cli(&["install", "--host", "claude-code"]).exits(0);
    lab
}

/// Runs the git command that a refusal suggests, which must pass and leave the hooks in place.
#[track_caller]
fn follow(lab: &Lab, refusal: &Answer) {
    let command = refusal.suggestion();
    lab.bash(command).pre().passes();
    lab.git(command.strip_prefix("git ").unwrap());
    assert!(lab.text(SETTINGS).contains("pre-tool-use"), "{command}");
}

fn start(lab: &Lab, session: &str) -> String {
    let fields = json!({"source": "startup", "session_id": session});
    lab.hook("session", "SessionStart", &fields, &[]).warning
}

#[test]
fn with_a_corrupt_index_the_user_is_warned_and_the_named_files_are_kept() {
    for (command, file) in [
        ("git checkout -- src/wip.py", "src/wip.py"),
        ("git checkout src", "src/wip.py"),
        ("git restore 'src/*.py'", "src/wip.py"),
        ("git reset --hard", "src/wip.py"),
        ("git clean -fd", "notes/ideas.md"),
        ("rm -r notes", "notes/ideas.md"),
    ] {
        let lab = Lab::new();
        let work = lab.text(file);
        lab.put(".git/index", "damaged");
        let answer = lab.bash(command).pre().passes();
        assert!(
            answer.warning.contains("git failed"),
            "{command}: {answer:?}"
        );
        fs::remove_file(lab.path(file)).unwrap();
        lab.cli(&["undo"]).exits(0);
        assert_eq!(lab.text(file), work, "{command}");
    }
}

#[test]
fn a_file_too_large_to_keep_does_not_cost_the_others_their_copy() {
    let lab = Lab::new();
    let large = fs::File::create(lab.path("src/large.bin")).unwrap();
    large.set_len(200 << 20).unwrap();
    let answer = lab
        .bash("git checkout -- src")
        .env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        .pre()
        .passes();
    assert!(answer.warning.contains("dubious ownership"), "{answer:?}");
    assert!(answer.warning.contains("only 4 of the 5"), "{answer:?}");
    lab.cli(&["undo", "--list"]).says("src/wip.py");
}

#[test]
fn a_stale_lock_lets_the_index_be_kept_and_is_reported_when_it_is_restored() {
    let lab = Lab::new();
    lab.git("add src/wip.py");
    lab.put_old("src/wip.py", "changed again\n");
    lab.put(".git/index.lock", "");
    lab.bash("git reset --hard").pre().denies("unsaved-work");
    let answer = lab.bash("git reset --hard").pre().asks("unsaved-work");
    assert_eq!(answer.warning, "");

    fs::remove_file(lab.path(".git/index.lock")).unwrap();
    lab.git("reset --hard");
    lab.put(".git/index.lock", "");
    lab.cli(&["undo", "1"]).exits(1).says("what was staged");
    fs::remove_file(lab.path(".git/index.lock")).unwrap();
    lab.cli(&["undo", "1"]).exits(0);
    assert!(lab.git("show :src/wip.py").contains("an afternoon of work"));
    assert_eq!(lab.text("src/wip.py"), "changed again\n");
}

#[test]
fn a_no_from_git_is_no_failure() {
    let lab = Lab::clean();
    for command in [
        "git reset --hard no-such-revision",
        "git checkout no-such-revision -- src",
        "git checkout -- ../other",
        "git restore ':(nonsense)src'",
        "git stash drop",
        "git stash drop stash@{7}",
        "git branch -D no-such-branch",
        "git diff --name-only no-such-revision | xargs rm",
        "git push",
    ] {
        assert_eq!(lab.bash(command).pre().warning, "", "{command}");
    }
}

#[test]
fn personal_settings_survive_a_stash_until_they_are_uninstalled() {
    let lab = Lab::clean();
    lab.put(EXCLUDE, "mine\n");
    let install = ["install", "--host", "claude-code,codex"];
    lab.cli(&[&install[..], &["--dry-run"]].concat())
        .says("would add");
    assert_eq!(lab.text(EXCLUDE), "mine\n");

    lab.cli(&install).exits(0);
    let listed = lab.text(EXCLUDE);
    lab.cli(&install).exits(0);
    assert_eq!(lab.text(EXCLUDE), listed);
    lab.put(".toolrail.local.toml", "");
    assert_eq!(lab.git("status --porcelain"), "");
    lab.bash("git stash -u").pre().silent();
    lab.bash("git clean -fd").pre().silent();

    lab.cli(&["uninstall", "--host", "codex"]).exits(0);
    assert_eq!(lab.git("status --porcelain"), "");
    lab.cli(&["uninstall", "--dry-run"])
        .says("would remove .claude");
    lab.cli(&["uninstall"]).exits(0);
    assert_eq!(lab.text(EXCLUDE), "mine\n");
}

#[test]
fn shared_and_tracked_settings_are_not_excluded() {
    let lab = Lab::clean();
    lab.put(".gemini/settings.json", "{}\n");
    lab.git("add .gemini");
    lab.git("commit -qm settings");
    lab.cli(&["install", "--host", "gemini,codex"]).exits(0);
    lab.cli(&["install", "--host", "codex", "--shared"])
        .exits(0);
    let listed = lab.text(EXCLUDE);
    assert!(
        !listed.contains("gemini") && !listed.contains("codex"),
        "{listed}"
    );

    lab.bash("git stash").pre().denies("self-protection");
    lab.git("commit -qam hooks");
    let settings = lab.text(".gemini/settings.json");
    lab.put(".gemini/settings.json", settings + "\n");
    lab.bash("git stash").pre().silent();
}

#[test]
fn linked_work_trees_share_the_lines_while_either_needs_them() {
    let mut lab = installed();
    let main = lab.project.clone();
    lab.git("worktree add -q ../linked");
    lab.put(EXCLUDE, "");
    lab.project = lab.home.join("linked");
    lab.cli(&["install", "--host", "claude-code"]).exits(0);
    assert_eq!(lab.git("status --porcelain"), "");
    lab.cli(&["uninstall"]).exits(0);
    lab.project = main;
    assert_eq!(lab.git("status --porcelain"), "");
}

#[test]
fn a_git_file_that_points_at_another_repository_gets_no_lines_written_there() {
    let mut lab = Lab::clean();
    let before = lab.text(EXCLUDE);
    lab.put("../unpacked/.git", "gitdir: ../app/.git\n");
    lab.project = lab.home.join("unpacked");
    lab.cli(&["install", "--host", "claude-code"])
        .exits(0)
        .says("within git's reach");
    assert_eq!(lab.text("../app/.git/info/exclude"), before);
}

#[test]
fn doctor_finds_settings_within_reach_and_a_stash_is_steered_round_them() {
    let lab = installed();
    lab.cli(&["doctor"]).exits(0);
    lab.put(EXCLUDE, "");
    lab.cli(&["doctor"])
        .exits(1)
        .says("would take .claude/settings.local.json");
    lab.put_old("notes.md", "mine\n");
    lab.bash("git stash").pre().silent();
    lab.bash("git stash push -u -- notes.md").pre().silent();
    follow(
        &lab,
        &lab.bash("git stash -u").pre().denies("self-protection"),
    );
    assert!(!lab.path("notes.md").exists());
}

#[test]
fn a_clean_up_of_ignored_files_is_steered_round_the_hooks() {
    let lab = installed();
    lab.put(".toolrail.local.toml", "");
    lab.put("dist/app.js", "1\n");
    follow(
        &lab,
        &lab.bash("git stash --all").pre().denies("self-protection"),
    );
    lab.bash("git clean -fdX").pre().denies("self-protection");
    lab.bash("git clean -fdX -- dist").pre().silent();
    follow(
        &lab,
        &lab.bash("git clean -fdx").pre().denies("self-protection"),
    );
    assert!(!lab.path("dist").exists() && lab.path(".toolrail.local.toml").exists());
}

#[test]
fn advice_to_stash_much_work_leaves_the_hooks() {
    let lab = installed();
    lab.put(EXCLUDE, "");
    for number in 0..25 {
        lab.put_old(&format!("notes/{number}.md"), "mine\n");
    }
    let refusal = lab.bash("rm -r notes").pre().denies("unsaved-work");
    lab.bash(&format!("{} && rm -rf notes", refusal.suggestion()))
        .pre()
        .passes();
    follow(&lab, &refusal);
}

#[test]
fn a_switch_is_judged_by_its_value() {
    let lab = Lab::clean();
    let file = ".claude/settings.json";
    lab.put_old(file, "{\"disableAllHooks\": false}\n");
    lab.read(file).run();
    for harmless in [
        r#"{"disableAllHooks": false, "verbose": true}"#,
        r#"{"note": "never set disableAllHooks or TOOLRAIL_SKIP"}"#,
    ] {
        lab.write(file, harmless).pre().silent();
    }
    for harmful in [
        r#"{"disableAllHooks": true}"#,
        r#"{"disable\u0041llHooks": true}"#,
        r#"{"env": {"TOOLRAIL_SKIP": "1"}}"#,
    ] {
        lab.write(file, harmful).pre().denies("self-protection");
    }
    lab.edit(file, "false", "true")
        .pre()
        .denies("self-protection");
    lab.write(
        ".gemini/settings.json",
        r#"{"hooksConfig": {"enabled": false}}"#,
    )
    .pre()
    .denies("self-protection");
    lab.bash(&format!("echo '{{\"disableAllHooks\": false}}' > {file}"))
        .pre()
        .passes();
    lab.bash(&format!("echo '{{\"disableAllHooks\": true}}' > {file}"))
        .pre()
        .denies("self-protection");
}

#[test]
fn a_lowered_policy_applies_and_is_announced_once_a_session() {
    let lab = Lab::with_policy("mode = 'observe'\n[network]\nallow = ['a.org', 'b.org']");
    lab.put(
        ".toolrail.local.toml",
        "on_error = 'pass'\nrules.secret-file = 'ask'\nbudget.calls = 99",
    );
    lab.put(
        USER_POLICY,
        "on_error = 'deny'\nnetwork.allow = ['a.org']\nbudget.calls = 50",
    );
    let told = start(&lab, "s1");
    assert_eq!(
        told,
        "toolrail: .toolrail.local.toml lowers your own policy: on_error = \"pass\", \
         rules.secret-file = \"ask\" and budget.calls is raised\n\
         toolrail: .toolrail.toml lowers your own policy: mode = \"observe\" and network.allow adds b.org"
    );
    assert_eq!(lab.bash("curl c.org").run().silent().warning, "");
    lab.prompt("go on");
    assert_eq!(lab.bash("ls").run().warning, "");
    assert_eq!(lab.bash("ls").field("session_id", "s2").pre().warning, told);
    lab.cli(&["doctor"])
        .says(".toolrail.toml lowers your own policy");
}

#[test]
fn a_stricter_policy_is_not_announced() {
    let lab = Lab::with_policy(
        "network.allow = []\nrules.repeat = 'deny'\nbudget.calls = 9000\nshell.allow = ['ls']",
    );
    lab.put(
        USER_POLICY,
        "network.allow = ['a.org']\nrules.secret-file = 'off'",
    );
    assert_eq!(start(&lab, "s1"), "");
}

#[test]
fn a_policy_in_a_subfolder_is_named() {
    let mut lab = Lab::clean();
    lab.put("pkg/a/.toolrail.toml", "shell.deny = ['curl']");
    let notice = "pkg/a/.toolrail.toml is not read";
    lab.cli(&["install", "--host", "claude-code"]).says(notice);
    lab.cli(&["doctor"]).exits(0).says(notice);
    assert_eq!(start(&lab, "at the top"), "");

    lab.project = lab.path("pkg/a");
    // A host may drop a warning that comes with a denial, so it waits for a call that passes.
    assert_eq!(lab.bash("rm -rf /").pre().warning, "");
    assert!(lab.bash("ls").pre().warning.contains(notice));
    assert_eq!(lab.bash("pwd").pre().warning, "");
}
