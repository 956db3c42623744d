//! The rules' own documentation: its examples hold, and the generated page is current.

use crate::lab::Lab;

#[test]
fn every_example_does_what_it_says() {
    let mut wrong = Vec::new();
    for rule in Lab::new()
        .cli(&["explain", "--json"])
        .json()
        .as_array()
        .unwrap()
    {
        let lab = Lab::with_policy(rule["policy"].as_str().unwrap());
        for (list, should_fire) in [("fires", true), ("passes", false)] {
            let examples = rule[list].as_array().unwrap();
            assert!(
                !examples.is_empty(),
                "{} lacks an example under {list}",
                rule["id"]
            );
            for command in examples
                .iter()
                .map(|it| it.as_str().unwrap())
                .filter(|it| !(it.starts_with('(') && it.ends_with(')')))
            {
                let checked = lab.cli(&["check", "--json", command]).json();
                let is_right = if should_fire {
                    checked["rule"] == rule["id"]
                } else {
                    checked["rule"] != rule["id"] && checked["verdict"] != "deny"
                };
                wrong.extend(
                    (!is_right)
                        .then(|| format!("{}: {command}: {}", rule["id"], checked["message"])),
                );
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
    assert!(lab.path("notes/ideas.md").exists() && !lab.home.join(".local").exists());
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
