//! Pins each wording of each rule, so that a change to one shows in review.
//!
//! `tests/messages/RULE.toml` has scenes that draw the wordings out, in the steps of `scenes.rs`.
//! What the hooks answer is kept in `tests/snapshots/messages/RULE.snap`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::documents::{PAGES, pdf};
use crate::lab::{Answer, Lab};
use crate::{scenes, snapshot};

#[derive(Deserialize)]
struct SceneFile {
    scene: Vec<Scene>,
}

/// Each scene has a fresh sample project.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Scene {
    policy: String,
    /// Files that the user wrote yesterday.
    files: BTreeMap<String, String>,
    /// Files of so many zero bytes.
    sizes: BTreeMap<String, u64>,
    steps: Vec<Value>,
    /// Judged after the steps, each in a session of its own.
    commands: Vec<String>,
}

fn pin(rule: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/messages/{rule}.toml"));
    let file: SceneFile = toml::from_str(&fs::read_to_string(file).unwrap()).unwrap();
    let mut transcripts = Vec::new();
    for scene in &file.scene {
        let transcript = transcript(scene);
        let is_heard = transcript.contains(&format!("toolrail[{rule}]"));
        assert!(is_heard, "{rule} says nothing in this scene:\n{transcript}");
        transcripts.push(transcript);
    }
    snapshot::assert_matches("messages", rule, &transcripts.join("\n========\n"));
}

fn transcript(scene: &Scene) -> String {
    let lab = project(scene);
    let mut text = String::new();
    for line in scene.policy.lines() {
        writeln!(text, "# {line}").unwrap();
    }
    for step in scenes::unroll(&scene.steps) {
        writeln!(text, "> {}", describe(&step)).unwrap();
        text += &said(&scenes::play(&lab, &step));
    }
    for (number, command) in scene.commands.iter().enumerate() {
        writeln!(text, "$ {command}").unwrap();
        let call = lab.bash(command).field("session_id", format!("c{number}"));
        text += &said(&call.pre());
    }
    snapshot::without_paths(&text, &lab.root)
}

fn project(scene: &Scene) -> Lab {
    let lab = scenes::sample_project(&scene.policy);
    lab.put_old(
        "locked.pdf",
        &pdf(&PAGES, "/Encrypt 4 0 R /ID [<00ff> <00ff>]"),
    );
    lab.put_old("scan.pdf", &pdf(&["0 0 100 100 re f"], ""));
    for (path, text) in &scene.files {
        lab.put_old(path, text);
    }
    for (path, size) in &scene.sizes {
        lab.put(path, "");
        let file = fs::File::create(lab.path(path)).unwrap();
        file.set_len(*size).unwrap();
    }
    lab
}

/// A step on one line, with what happens first.
fn describe(step: &Value) -> String {
    const ACTIONS: [&str; 6] = ["run", "read", "edit", "write", "call", "user_writes"];
    let mut fields: Vec<_> = step.as_object().unwrap().iter().collect();
    fields.sort_by_key(|(key, _)| !ACTIONS.contains(&key.as_str()));
    let mut parts = Vec::new();
    for (key, value) in fields {
        match value.as_str() {
            Some(text) => parts.push(format!("{key}: {}", text.replace('\n', "\\n"))),
            None => parts.push(format!("{key}: {value}")),
        }
    }
    parts.join(" | ")
}

/// Nothing for a silent pass.
fn said(answer: &Answer) -> String {
    let verdict = match answer.verdict {
        "pass" => "note",
        refusal => refusal,
    };
    let mut text = String::new();
    for message in answer.text.lines() {
        writeln!(text, "  {verdict}: {message}").unwrap();
    }
    for warning in answer.warning.lines() {
        writeln!(text, "  to the user: {warning}").unwrap();
    }
    if !answer.new_input.is_null() {
        writeln!(text, "  new input: {}", answer.new_input).unwrap();
    }
    if !answer.new_output.is_null() {
        writeln!(text, "  new output: {}", answer.new_output).unwrap();
    }
    if answer.ends_turn {
        text += "  the turn ends\n";
    }
    text
}

/// Makes a test for each rule, and one that no rule is left out.
macro_rules! pin_rules {
    ($($rule:ident),* $(,)?) => {
        $(
            #[test]
            fn $rule() {
                pin(&stringify!($rule).replace('_', "-"));
            }
        )*

        const PINNED: &[&str] = &[$(stringify!($rule)),*];
    };
}

pin_rules! {
    answer_format, false_claim, weakened_test,
    background, broken_policy, budget, catastrophe, command_scope, concurrency, delegation,
    document, env_scope, file_scope, irreversible, large_output, line_endings, lost_work,
    missing_file, network_scope, outside_project, page_shell, placeholder, plan_mode, protected_branch, publish,
    read_only_sql, remote_script, repeat, require, retry, route, secret_file, secret_output,
    secret_write, self_protection, shared_checkout, skipped_check, stale_edit, stray_commit,
    team_rule, timeout, too_large, tool_arguments, tool_scope,
    unknown_target, unread_edit, unsaved_work
}

#[test]
fn every_rule_is_pinned() {
    let rules = Lab::clean().cli(&["explain", "--json"]).json();
    for rule in rules.as_array().unwrap() {
        let id = &rule["id"];
        let is_pinned = PINNED
            .iter()
            .any(|name| json!(name.replace('_', "-")) == *id);
        assert!(is_pinned, "add {id} to pin_rules! and to tests/messages/");
    }
}
