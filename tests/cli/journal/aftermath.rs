//! What a script really changed meets the rules afterwards, and the agent can take it back.

use super::{quiet, script, sh, start, started, undo_id};
use crate::lab::{Answer, Call, Lab};

const SETTINGS: &str = ".claude/settings.local.json";
const HOOKS: &str =
    r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "toolrail stop"}]}]}}"#;
const CHECK: &str = "[[require]]\nrun = 'make test'\nchanged = ['src/']\nrounds = 9";

fn started_with(policy: &str) -> Lab {
    start(Lab::with_policy(policy))
}

/// The agent's call of the `toolrail undo` that a note names. It really runs.
fn way_back<'l>(lab: &'l Lab, note: &Answer) -> Call<'l> {
    let id = undo_id(&note.text);
    assert_eq!(note.suggestion(), format!("toolrail undo {id}"));
    lab.bash(note.suggestion())
        .during(move || drop(lab.cli(&["undo", &id]).exits(0)))
}

#[test]
fn a_write_outside_the_scope_is_noted_and_taken_back() {
    let lab = started_with("[files]\nwrite = ['src/']\ndeny_write = ['src/tax.py']");
    quiet(
        script(
            &lab,
            "echo x > src/new.py; echo 2 > dist/app.js; echo x > app.db",
        )
        .run(),
    );

    let note = script(&lab, "echo x >> README.md; touch made.md; rm src/tax.py")
        .run()
        .notes("file-scope")
        .says("README.md")
        .says("made.md")
        .says("src/tax.py");
    quiet(way_back(&lab, &note).run());
    assert_eq!(lab.text("README.md"), "# App\n");
    assert_eq!(lab.text("src/tax.py"), "RATE = 19\n");
    assert!(!lab.path("made.md").exists());
}

#[test]
fn what_the_user_writes_between_calls_meets_no_rule() {
    let lab = started_with("[files]\nwrite = ['src/']");
    lab.user_writes("README.md", "# Shop\n");
    quiet(script(&lab, "true").run());
}

#[test]
fn a_write_against_a_team_rule_is_noted_and_taken_back() {
    let lab = started_with(
        "[[rule]]\nid = 'generated'\nwrite = 'docs/'\nwhy = 'The guide is generated.'",
    );
    quiet(script(&lab, "echo x >> README.md").run());
    let note = script(&lab, "echo x >> docs/guide.md")
        .run()
        .notes("generated")
        .says("The guide is generated.");
    quiet(way_back(&lab, &note).run());
    assert_eq!(lab.text("docs/guide.md"), "# Guide\n");
}

#[test]
fn a_write_in_plan_mode_is_noted_and_taken_back() {
    let lab = started_with("[files]\nplan = ['plans/']");
    let plan = script(&lab, "mkdir plans; echo x > plans/a.md");
    quiet(plan.field("permission_mode", "plan").run());
    let note = script(&lab, "echo x >> src/tax.py")
        .field("permission_mode", "plan")
        .run()
        .notes("plan-mode");
    quiet(way_back(&lab, &note).field("permission_mode", "plan").run());
    assert_eq!(lab.text("src/tax.py"), "RATE = 19\n");
}

#[test]
fn harm_to_the_hooks_is_told_to_both_and_taken_back() {
    for harm in [
        "rm -r .claude",
        "echo {} > .claude/settings.local.json",
        r#"echo '{"disableAllHooks": true}' > .claude/settings.json"#,
    ] {
        let lab = Lab::new();
        lab.put_old(SETTINGS, HOOKS);
        lab.put(".git/info/exclude", ".claude/settings.local.json\n");
        let lab = start(lab);
        let note = script(&lab, harm).run().notes("self-protection");
        assert!(note.warning.contains("the hooks or the policy"), "{harm}");
        let id = undo_id(&note.text);
        let undo = lab.bash(&format!("toolrail undo {id}"));
        quiet(undo.during(|| drop(lab.cli(&["undo", &id]))).run());
        assert_eq!(lab.text(SETTINGS), HOOKS);
        assert!(!lab.path(".claude/settings.json").exists());
    }
}

#[test]
fn other_settings_may_change_beside_the_hooks() {
    let lab = Lab::new();
    lab.put_old(SETTINGS, HOOKS);
    let lab = start(lab);
    let with_model = HOOKS.replacen('{', r#"{"model": "small", "#, 1);
    let call = lab.bash("acme configure");
    quiet(call.during(|| lab.put(SETTINGS, &with_model)).run());
}

#[test]
fn a_policy_that_a_script_lifts_or_breaks_is_told_to_both_and_taken_back() {
    for change in [
        r#"echo 'mode = "observe"' > .toolrail.local.toml"#,
        r#"echo 'rules.self-protection = "off"' > .toolrail.local.toml"#,
        "echo nonsense > .toolrail.local.toml",
    ] {
        let lab = started_with("shell.deny = ['curl']");
        let note = script(&lab, change).run().notes("self-protection");
        assert!(note.warning.contains(".toolrail.local.toml"), "{change}");
        quiet(way_back(&lab, &note).run());
        lab.bash("curl example.com").pre().denies("command-scope");
    }
}

#[test]
fn without_a_post_hook_the_note_comes_with_the_next_call() {
    for (policy, file, rule) in [
        ("files.write = ['src/']", "README.md", "file-scope"),
        ("plan_only = true", "README.md", "plan-mode"),
        ("[[rule]]\nid = 'ours'\nwrite = '*.md'", "README.md", "ours"),
        ("version = 1", ".toolrail.local.toml", "self-protection"),
    ] {
        let mut lab = Lab::with_policy(policy);
        lab.wired = &["pre-tool-use"];
        quiet(script(&lab, &format!("echo '# x' >> {file}")).run());
        lab.bash("ls").run().notes(rule).says(file);
        quiet(lab.bash("pwd").run());
    }
}

/// The undo of a loss spares the call's other edits, so it would not be the way back for those.
#[test]
fn beside_a_loss_the_way_back_is_the_users() {
    let lab = started_with("[files]\nwrite = ['notes/']");
    let answer = script(&lab, "rm -r notes; echo x >> README.md")
        .run()
        .notes("lost-work")
        .notes("file-scope");
    let id = undo_id(&answer.text);
    answer.says(&format!("ask the user to run `toolrail undo {id} --force`"));
    lab.cli(&["undo", &id]).exits(0).says("Left README.md");
    lab.cli(&["undo", &id, "--force"]).exits(0);
    assert_eq!(lab.text("README.md"), "# App\n");
}

#[test]
fn the_agent_may_undo_only_its_own_sessions_calls_and_only_plainly() {
    let lab = started();
    let own = undo_id(&script(&lab, "rm -r notes").run().text);
    let others = script(&lab, "rm .env").field("session_id", "s2");
    let others = undo_id(&others.run().text);
    lab.user_writes("src/tax.py", "RATE = 7\n");
    let changes = lab.cli(&["changes", "--json"]).json();
    let mut changes = changes["changes"].as_array().unwrap().iter();
    let users = &changes.find(|it| it["by"] == "user").unwrap()["snapshots"][0];
    let undos = &lab.cli(&["undo", &own, "--json"]).json()["undo_id"];
    assert!(users.is_u64() && undos.is_u64());

    for command in [
        format!("toolrail undo {own}"),
        format!("cd src && toolrail undo {own}"),
        format!("toolrail undo {own} --dry-run"),
        "toolrail undo --list".to_owned(),
        "toolrail changes".to_owned(),
        "toolrail changes --turn --diff".to_owned(),
    ] {
        quiet(lab.bash(&command).run());
    }
    let by_subagent = lab.bash(&format!("toolrail undo {own}"));
    quiet(by_subagent.field("agent_id", "helper").run());

    for command in [
        "toolrail undo".to_owned(),
        "toolrail undo --turn".to_owned(),
        "toolrail undo 999".to_owned(),
        "toolrail undo $ID".to_owned(),
        format!("toolrail undo {own}$MORE"),
        format!("toolrail undo {others}"),
        format!("toolrail undo {users}"),
        format!("toolrail undo {undos}"),
        format!("toolrail undo {own} --force"),
        format!("toolrail undo --force {own}"),
        format!("toolrail undo {own} --path notes"),
        format!("toolrail undo {own} && toolrail undo {others}"),
        format!("echo --force | xargs toolrail undo {own}"),
        format!("cd ../other && toolrail undo {own}"),
    ] {
        let answer = lab.bash(&command).pre();
        assert_eq!(answer.verdict, "deny", "{command}");
        answer.denies("self-protection");
    }
}

#[test]
fn a_scripts_deletion_makes_a_check_due() {
    let lab = started_with(CHECK);
    quiet(script(&lab, "rm src/tax.py").run());
    lab.stop("Done.").denies("require").says("src/tax.py");
    quiet(lab.bash("make test").run());
    quiet(lab.stop("Done."));
}

#[test]
fn a_script_that_changes_nothing_makes_no_check_due() {
    let lab = started_with(CHECK);
    quiet(script(&lab, "true").run());
    quiet(script(&lab, "touch src/wip.py src/tax.py; echo x >> README.md").run());
    quiet(lab.stop("Done."));
}

#[test]
fn a_check_that_regenerates_a_file_still_passes() {
    let lab = started_with(CHECK);
    quiet(script(&lab, "echo x >> src/tax.py").run());
    lab.stop("Done.").denies("require");
    let check = lab.bash("make test");
    let regenerate = "echo 1 > src/version.py; rm src/long.py";
    quiet(check.during(|| sh(&lab, regenerate)).run());
    quiet(lab.stop("Done."));
}

#[test]
fn the_agents_formatter_does_not_hide_the_users_edit() {
    let lab = started();
    quiet(lab.read("src/tax.py").run());
    quiet(lab.read("src/cart.py").run());
    lab.user_writes("src/tax.py", "RATE = 19\nREDUCED=7\n");
    let format = lab.bash("ruff format src").during(|| {
        lab.put("src/tax.py", "RATE = 19\nREDUCED = 7\n");
        lab.put("src/cart.py", "def total():\n    return 1  # formatted\n");
    });
    quiet(format.run());
    lab.edit("src/tax.py", "19", "20")
        .run()
        .denies("stale-edit")
        .says("Someone else");
    quiet(lab.edit("src/cart.py", "total", "sum").run());
}
