//! The commands that the manual shows are run, and print what it says.
//!
//! In the README and the guide, a `console` block is a story that is played in a lab: `$` is the user's
//! command, `you>` a prompt, and `agent$` a command that goes through the hooks. A `toml` block becomes
//! the policy. An output of `…` is not compared.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::lab::{Lab, feed, program_under_test};

/// It deletes under a condition, so toolrail cannot be sure of that beforehand.
const REGENERATE: &str = "#!/bin/sh\nif git status >/dev/null; then rm notes/ideas.md; fi\n";

const PROMPTS: &[&str] = &["$ ", "you> ", "agent$ "];

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap();
    let mut pages: Vec<PathBuf> = docs.map(|entry| entry.unwrap().path()).collect();
    pages.retain(|page| page.extension().is_some_and(|it| it == "md"));
    pages.push(root.join("README.md"));
    pages
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.split_once('\n'))
}

/// Each line with a prompt, and the text below it.
fn exchanges(block: &str) -> Vec<(&str, String)> {
    let mut exchanges: Vec<(&str, String)> = Vec::new();
    for line in block.lines() {
        if PROMPTS.iter().any(|prompt| line.starts_with(prompt)) {
            exchanges.push((line, String::new()));
        } else {
            exchanges.last_mut().unwrap().1 += &format!("{line}\n");
        }
    }
    exchanges
}

fn shell(lab: &Lab, command: &str) -> crate::lab::Ran {
    let script = format!("toolrail() {{ \"$0\" \"$@\"; }}; {command}");
    feed(
        lab.program("sh")
            .args(["-c", &script])
            .arg(program_under_test()),
        b"",
    )
}

fn play(lab: &Lab, line: &str) -> String {
    if let Some(text) = line.strip_prefix("you> ") {
        return lab.prompt(text).text;
    }
    if let Some(command) = line.strip_prefix("$ ") {
        return shell(lab, command).stdout;
    }
    let command = line.strip_prefix("agent$ ").unwrap();
    let call = lab.bash(command);
    let before = call.pre();
    if before.verdict != "pass" {
        return before.text;
    }
    // The lab has no remote, so a push that passes fails by itself.
    let output = shell(lab, command).stdout;
    before.text + &call.output(&output).post().text
}

/// The words of a text, without what differs from one run to the next.
fn words(text: &str) -> Vec<String> {
    let time = Regex::new(r"\d{4}-\d\d-\d\dT[\d:]+Z").unwrap();
    let words = text.split_whitespace();
    words
        .map(|word| time.replace(word, "TIME").into_owned())
        .collect()
}

/// What differs between a story and the real thing.
fn mismatches(story: &str) -> Vec<String> {
    let lab = Lab::new();
    lab.put_old("tools/regenerate", REGENERATE);
    shell(
        &lab,
        "chmod +x tools/regenerate && git add tools && git commit -qm tools",
    )
    .exits(0);
    let mut mismatches = Vec::new();
    for (language, block) in blocks(story) {
        if language == "toml" {
            lab.put_old(".toolrail.toml", block);
        }
        if language != "console" {
            continue;
        }
        for (line, shown) in exchanges(block) {
            let printed = play(&lab, line);
            let is_as_shown = match shown.trim() {
                "…" => !printed.is_empty(),
                _ => words(&shown) == words(&printed),
            };
            if !is_as_shown {
                mismatches.push(format!("{line}\n{printed}"));
            }
        }
    }
    mismatches
}

#[test]
fn the_stories_in_the_readme_and_the_guide_are_real() {
    let sections = include_str!("../../docs/guide.md").split("\n## ");
    let stories = sections.chain([include_str!("../../README.md")]);
    let wrong: Vec<String> = stories.flat_map(mismatches).collect();
    assert!(
        wrong.is_empty(),
        "these print something else:\n{}",
        wrong.join("\n")
    );
}

/// Many of them need a history or a file, so they may fail. But none may be a usage error.
#[test]
fn every_command_in_the_manual_is_understood() {
    let mention = Regex::new(r"(?m)`(toolrail [a-z][^`]*)`|^(?:\$ )?(toolrail [a-z].*)$").unwrap();
    let placeholder = Regex::new(r"\b[A-Z]{2,}\b|[\[…]").unwrap();
    let mut commands = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(page).unwrap();
        for found in mention.captures_iter(&text) {
            let in_prose = found.get(1).map(|it| it.as_str().replace('\n', " "));
            let in_block = || {
                let line = &found[2];
                blocks(&text)
                    .any(|(_, block)| block.contains(line))
                    .then(|| line.to_owned())
            };
            commands.extend(in_prose.or_else(in_block));
        }
    }
    commands.retain(|command| !placeholder.is_match(command));
    commands.sort();
    commands.dedup();
    assert!(commands.len() > 40, "{commands:?}");

    let lab = Lab::new();
    commands.retain(|command| {
        let ran = shell(&lab, command);
        ran.stderr.contains("Usage:") || ran.stderr.contains("try '--help'")
    });
    assert!(commands.is_empty(), "{commands:#?}");
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let mut broken = Vec::new();
    for page in pages() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = match &found[1] {
                "" => page.clone(),
                relative => page.parent().unwrap().join(relative),
            };
            let has_anchor = |anchor: regex_lite::Match| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor.as_str())
            };
            if !target.exists() || !found.get(2).is_none_or(has_anchor) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// A heading's anchor, as GitHub makes it.
fn slug(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase();
    let kept = title
        .chars()
        .filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.collect::<String>().replace(' ', "-")
}
