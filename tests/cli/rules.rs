//! The rules' own documentation: its examples hold, and the generated page is current.

use serde::Deserialize;
use serde_json::Value;

use crate::lab::{Answer, Lab};
use crate::scenes;

/// A rule as `explain --json` gives it.
#[derive(Deserialize)]
struct Rule {
    id: String,
    policy: String,
    fires: Vec<String>,
    passes: Vec<String>,
    scenes: Vec<Scene>,
}

#[derive(Deserialize)]
struct Scene {
    fires: bool,
    summary: String,
    steps: Vec<Value>,
}

impl Rule {
    fn all() -> Vec<Rule> {
        serde_json::from_value(Lab::clean().cli(&["explain", "--json"]).json()).unwrap()
    }

    /// `fires` and `passes` also list each scene, by its summary in parentheses.
    fn is_scene(&self, example: &str) -> bool {
        self.scenes
            .iter()
            .any(|scene| example == format!("({})", scene.summary))
    }

    fn speaks_in(&self, answer: &Answer) -> bool {
        answer.text.contains(&format!("toolrail[{}]", self.id))
    }

    /// An example that another rule denies would teach the reader something false.
    fn lets_pass(&self, answer: &Answer) -> bool {
        !self.speaks_in(answer) && answer.verdict != "deny"
    }
}

#[test]
fn every_command_among_the_examples_does_what_it_says() {
    let mut wrong = Vec::new();
    for rule in Rule::all() {
        let has_both = !rule.fires.is_empty() && !rule.passes.is_empty();
        assert!(has_both, "{} needs an example of each kind", rule.id);
        let lab = scenes::sample_project(&rule.policy);
        for (examples, should_fire) in [(&rule.fires, true), (&rule.passes, false)] {
            for command in examples.iter().filter(|example| !rule.is_scene(example)) {
                let checked = lab.cli(&["check", "--json", command]).json();
                let has_fired = checked["rule"] == rule.id;
                if has_fired != should_fire || !should_fire && checked["verdict"] == "deny" {
                    wrong.push(format!("{}: {command}: {}", rule.id, checked["message"]));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_scene_among_the_examples_does_what_it_says() {
    let mut wrong = Vec::new();
    for rule in Rule::all() {
        for scene in &rule.scenes {
            let lab = scenes::sample_project(&rule.policy);
            let steps = scenes::unroll(&scene.steps);
            let answers: Vec<Answer> = steps.iter().map(|step| scenes::play(&lab, step)).collect();
            let (last, earlier) = answers.split_last().unwrap();
            let ends_right = if scene.fires {
                rule.speaks_in(last)
            } else {
                rule.lets_pass(last)
            };
            if !ends_right || earlier.iter().any(|answer| answer.verdict != "pass") {
                wrong.push(format!("{}: {}: {answers:?}", rule.id, scene.summary));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_rules_page_is_current() {
    let page = Lab::new().cli(&["explain", "--all"]).stdout;
    assert!(
        page == include_str!("../../docs/rules.md"),
        "run: cargo run -- explain --all > docs/rules.md"
    );
}

#[test]
fn explain_prints_one_rule_or_suggests_one() {
    let lab = Lab::with_policy("[[rule]]\nid = 'pnpm-only'\ncommand = 'npm'\nwhy = 'We use pnpm.'");
    lab.cli(&["explain", "repeat"]).exits(0).says("fifth");
    lab.cli(&["explain", "pnpm-only"])
        .exits(0)
        .says("We use pnpm.");
    lab.cli(&["explain", "repaet"])
        .exits(1)
        .says("did you mean repeat?");
}

#[test]
fn check_shows_effects_and_touches_nothing() {
    let lab = Lab::new();
    lab.cli(&["check", "cd notes && rm *.md"])
        .exits(2)
        .says("delete  notes/ideas.md")
        .says("toolrail[unsaved-work]");
    lab.cli(&["check", "head -3 README.md"])
        .exits(0)
        .says("README.md, lines 1 to 3")
        .says("no rule objects");
    assert!(lab.path("notes/ideas.md").exists() && !lab.state_root().exists());
}

#[test]
fn help_lists_the_hooks_first_and_completions_know_the_commands() {
    let lab = Lab::new();
    lab.cli(&["--help"])
        .exits(0)
        .says("Commands:\n  pre-tool-use")
        .says("Examples:");
    for shell in ["bash", "zsh", "fish"] {
        lab.cli(&["completions", shell])
            .exits(0)
            .says("post-tool-use");
    }
}
