//! Finds advice in a policy that the same policy would refuse.
//!
//! A rule that says "use `make deploy` instead" sends the agent in a circle if another rule denies
//! that command. `toolrail test` warns of this. Advice is free text, so the commands in it are guessed.

use anyhow::Result;

use super::check::shell_event;
use crate::engine::Engine;
use crate::model::{Decision, Message};
use crate::policy::{Example, Policy, TeamRule};

/// What follows one of these words is what to avoid: "not X", "instead of X", "rather than X".
const NEGATIONS: &[&str] = &[
    "not", "never", "don't", "of", "than", "avoid", "without", "no",
];

/// A command that the policy tells the agent to run.
struct Advice {
    /// The start of a sentence that ends with the command: "rule no-npm advises".
    source: String,
    command: String,
}

/// A warning for each command or tool that the policy both advises and refuses.
pub fn refused(policy: &Policy, engine: &Engine) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for Advice { source, command } in advised_commands(policy) {
        if let Some(Message { rule, .. }) = denial_of(&command, engine)? {
            warnings.push(format!("{source} `{command}`, which {rule} would refuse"));
        }
    }
    for tool in policy.routes.iter().flat_map(|route| &route.tools) {
        if policy.tools.deny.matches(tool.as_str()) {
            warnings.push(format!(
                "[[route]] advises {tool}, which tool-scope would refuse"
            ));
        }
    }
    Ok(warnings)
}

/// The message with which the command would be denied. A denial that is lifted for now counts too.
fn denial_of(command: &str, engine: &Engine) -> Result<Option<Message>> {
    let event = shell_event(command, engine.workspace.project.root.clone())?;
    let judgement = engine.judge(&event);
    let verdict = match judgement.lifted {
        Some((_, unspoken)) => unspoken,
        None => judgement.verdict,
    };
    if verdict.decision != Decision::Deny {
        return Ok(None);
    }
    Ok(verdict.messages.into_iter().next())
}

fn advised_commands(policy: &Policy) -> Vec<Advice> {
    let mut advice = Vec::new();
    for rule in &policy.team_rules {
        for command in commands_advised_by(rule, policy) {
            let source = format!("rule {} advises", rule.id);
            advice.push(Advice { source, command });
        }
    }
    for check in policy.requires.iter().flat_map(|require| &require.run) {
        advice.push(Advice {
            source: "[[require]] asks for".into(),
            command: check.to_string(),
        });
    }
    advice
}

/// The commands that a rule's `next` names: in backticks, or by a program that the policy knows.
fn commands_advised_by(rule: &TeamRule, policy: &Policy) -> Vec<String> {
    let advice = rule.next.as_deref().unwrap_or_default();
    let known = known_commands(rule, policy);
    let mut commands = Vec::new();
    for clause in advice
        .split([';', ',', '\n'])
        .flat_map(|part| part.split(". "))
    {
        let words: Vec<&str> = clause
            .split_whitespace()
            .take_while(|word| !NEGATIONS.contains(&word.to_lowercase().as_str()))
            .collect();
        if words.iter().any(|word| word.contains('`')) {
            commands.extend(quoted_commands(&words.join(" ")));
        } else {
            commands.extend(unquoted_command(&words, &known, rule));
        }
    }
    commands
}

/// The commands that the policy mentions, by whose first words a program can be told from prose.
fn known_commands(rule: &TeamRule, policy: &Policy) -> Vec<String> {
    policy
        .team_rules
        .iter()
        .flat_map(|rule| &rule.command)
        .chain(&policy.shell.deny)
        .map(ToString::to_string)
        .chain(passing_commands(rule).map(str::to_owned))
        .collect()
}

fn quoted_commands(clause: &str) -> Vec<String> {
    let in_backticks = clause.split('`').skip(1).step_by(2);
    in_backticks
        .filter(|quoted| looks_like_command(quoted))
        .map(str::to_owned)
        .collect()
}

/// Backticks also hold paths, options and names from code.
fn looks_like_command(quoted: &str) -> bool {
    let first = first_word(quoted);
    first.starts_with("./") || !first.contains(['/', '.', '_', '-'])
}

/// The rest of the clause, from the first word that starts one of the `known` commands.
fn unquoted_command(words: &[&str], known: &[String], rule: &TeamRule) -> Option<String> {
    let start = words.iter().position(|word| {
        let word = word.trim_end_matches('.');
        known.iter().any(|command| first_word(command) == word)
    })?;
    let rest = words[start..].join(" ");
    let named = rest.trim_end_matches('.').trim_end_matches(" instead");
    // A bare program is no command yet; the rule's own example of it is.
    let prefix = format!("{named} ");
    let example = passing_commands(rule).find(|example| example.starts_with(&prefix));
    Some(example.unwrap_or(named).to_owned())
}

/// The examples of a rule about content are lines of code, whose first words are no programs.
fn passing_commands(rule: &TeamRule) -> impl Iterator<Item = &str> {
    rule.passes
        .iter()
        .filter(|_| !rule.is_about_content())
        .map(Example::text)
}

fn first_word(command: &str) -> &str {
    command.split(' ').next().unwrap_or_default()
}
