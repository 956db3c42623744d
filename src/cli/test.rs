//! `toolrail test`: does the policy do what its authors say?

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::check::shell_event;
use super::output;
use super::setup::Setup;
use crate::analysis::team_rules;
use crate::engine::Engine;
use crate::model::{Action, Call, Decision, EditKind, FileEdit, Input, Lines, Message, Shell};
use crate::policy::{self, Policy, TeamRule};
use crate::util::{Time, text};
use crate::workspace::Workspace;
use crate::{rules, shell};

#[derive(clap::Args)]
#[command(
    after_help = "Exits 1 on a wrong example, a duplicate id or a policy that does not load. Warnings do not fail it.\n\nExample:\n  toolrail test"
)]
pub struct Args {
    /// Test the policy under this profile [default: $TOOLRAIL_PROFILE]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let policy = setup.with_profile(args.profile.as_ref(), policy::load)?;
    let examples: usize = policy
        .team_rules
        .iter()
        .map(|rule| rule.matches.len() + rule.passes.len())
        .sum();
    let mut failures = duplicate_ids(&policy);
    failures.extend(
        policy
            .team_rules
            .iter()
            .flat_map(|rule| wrong_examples(rule, &policy, &setup.workspace)),
    );
    let mut warnings = idle_settings(&policy, &setup.workspace);
    warnings.extend(refused_advice(
        &policy,
        &setup.engine(&Ok(policy.clone()), None, Time::now()),
    )?);

    if args.json {
        output::json(&json!({ "examples": examples, "failures": failures, "warnings": warnings }))?;
    } else {
        let labelled = failures
            .iter()
            .map(|line| ("error", line))
            .chain(warnings.iter().map(|line| ("warning", line)));
        for (label, line) in labelled {
            output::line(format!(
                "{}: {}",
                output::bold(label),
                text::excerpt(line, 500)
            ))?;
        }
        let counts = [
            (policy.team_rules.len(), "rule"),
            (examples, "example"),
            (failures.len(), "error"),
            (warnings.len(), "warning"),
        ];
        output::line(
            counts
                .map(|(number, noun)| text::count(number, noun))
                .join(", "),
        )?;
    }
    Ok(if failures.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn duplicate_ids(policy: &Policy) -> Vec<String> {
    let mut taken: BTreeSet<&str> = rules::ids().into_iter().collect();
    let duplicates = policy
        .team_rules
        .iter()
        .filter(|rule| !taken.insert(&rule.id));
    duplicates
        .map(|rule| {
            format!(
                "duplicate id `{}`: another rule, yours or built in, already has it",
                rule.id
            )
        })
        .collect()
}

fn wrong_examples(rule: &TeamRule, policy: &Policy, workspace: &Workspace) -> Vec<String> {
    let fires = |example: &str| {
        readings(rule, example).iter().any(|call| {
            let effects =
                shell::effects_with(call, &workspace.project.root, workspace, &policy.programs);
            !team_rules::covering(std::iter::once(rule), call, &effects, workspace).is_empty()
        })
    };
    let missed = rule
        .matches
        .iter()
        .filter(|example| !fires(example))
        .map(|example| (example, "match, but passes"));
    let caught = rule
        .passes
        .iter()
        .filter(|example| fires(example))
        .map(|example| (example, "pass, but matches"));
    missed
        .chain(caught)
        .map(|(example, wrong)| format!("rule {}: `{example}` should {wrong}", rule.id))
        .collect()
}

/// An example is a command. A single word may also be a tool, a path or a URL, if the rule covers those.
fn readings(rule: &TeamRule, example: &str) -> Vec<Call> {
    let call = |tool: &str, action| Call {
        id: None,
        stamp: None,
        tool: tool.into(),
        input: Input::new(),
        action,
    };
    let mut calls = vec![call(
        "Bash",
        Action::Shell(Shell {
            command: example.into(),
            ..Shell::default()
        }),
    )];
    if !example.contains(char::is_whitespace) {
        let write = FileEdit {
            path: example.into(),
            change: EditKind::Whole { key: None },
        };
        calls.extend([
            call(
                "",
                Action::Read {
                    path: example.into(),
                    lines: Lines::All,
                },
            ),
            call("", Action::Edit(vec![write])),
            call(
                "",
                Action::Fetch {
                    url: example.into(),
                },
            ),
            call(example, Action::Other),
        ]);
        // The example is then the tool's name, and not something that a shell was given.
        calls[0]
            .tool
            .truncate(if rule.tool.is_empty() { usize::MAX } else { 0 });
    }
    calls
}

/// Settings that load, and do nothing.
fn idle_settings(policy: &Policy, workspace: &Workspace) -> Vec<String> {
    let mut warnings = Vec::new();
    for (key, globs) in policy.globs() {
        let idle = globs.iter().filter(|glob| !workspace.has_match(glob));
        warnings.extend(idle.map(|glob| format!("{key}: `{glob}` matches nothing")));
    }
    let locked = policy
        .team_rules
        .iter()
        .filter(|rule| rule.locked && policy.rules.contains_key(&rule.id));
    warnings.extend(locked.map(|rule| {
        format!(
            "rules.{} has no effect, because that rule is locked",
            rule.id
        )
    }));
    warnings
}

fn refused_advice(policy: &Policy, engine: &Engine) -> Result<Vec<String>> {
    let refusal = |command: &str| -> Result<Option<Message>> {
        let judgement = engine.judge(&shell_event(
            command,
            engine.workspace.project.root.clone(),
        )?);
        let verdict = judgement
            .lifted
            .map_or(judgement.verdict, |(_, unspoken)| unspoken);
        Ok(verdict
            .messages
            .into_iter()
            .next()
            .filter(|_| verdict.decision == Decision::Deny))
    };
    let mut advice: Vec<(String, String)> = Vec::new();
    for rule in &policy.team_rules {
        let commands = commands_in(rule.next.as_deref().unwrap_or_default(), policy, rule);
        advice.extend(
            commands
                .into_iter()
                .map(|command| (format!("rule {} advises", rule.id), command)),
        );
    }
    advice.extend(
        policy
            .requires
            .iter()
            .map(|require| ("[[require]] asks for".into(), require.run.to_string())),
    );
    let mut warnings = Vec::new();
    for (adviser, command) in advice {
        let refused = refusal(&command)?.map(|message| message.rule);
        warnings.extend(
            refused.map(|rule| format!("{adviser} `{command}`, which {rule} would refuse")),
        );
    }
    let routed = policy
        .routes
        .iter()
        .flat_map(|route| &route.tools)
        .filter(|tool| policy.tools.deny.matches(tool.as_str()));
    warnings.extend(
        routed.map(|tool| format!("[[route]] advises {tool}, which tool-scope would refuse")),
    );
    Ok(warnings)
}

/// The commands that a sentence of advice names: in backticks, or by a program that the policy knows.
fn commands_in(advice: &str, policy: &Policy, rule: &TeamRule) -> Vec<String> {
    let is_command = |quoted: &str| {
        quoted
            .split(' ')
            .next()
            .is_some_and(|first| first.starts_with("./") || !first.contains(['/', '.', '_', '-']))
    };
    let patterns = policy
        .team_rules
        .iter()
        .flat_map(|rule| &rule.command)
        .chain(&policy.shell.deny);
    let known: Vec<String> = patterns
        .map(ToString::to_string)
        .chain(rule.passes.iter().cloned())
        .collect();
    let is_known = |word: &str| {
        known
            .iter()
            .any(|command| command.split(' ').next() == Some(word))
    };
    let is_negation = |word: &&str| {
        text::among(
            &word.to_lowercase(),
            "not never don't of than avoid without no",
        )
    };

    let mut commands = Vec::new();
    for clause in advice
        .split([';', ',', '\n'])
        .flat_map(|part| part.split(". "))
    {
        // What follows "not" or "instead of" is what to avoid.
        let words: Vec<&str> = clause
            .split_whitespace()
            .take_while(|word| !is_negation(word))
            .collect();
        let clause = words.join(" ");
        if clause.contains('`') {
            commands.extend(
                clause
                    .split('`')
                    .skip(1)
                    .step_by(2)
                    .filter(|quoted| is_command(quoted))
                    .map(str::to_owned),
            );
        } else if let Some(start) = words
            .iter()
            .position(|word| is_known(word.trim_end_matches('.')))
        {
            let named = words[start..].join(" ");
            let named = named.trim_end_matches('.').trim_end_matches(" instead");
            // A bare program is no command yet; the rule's own example of it is.
            let example = rule
                .passes
                .iter()
                .find(|example| example.starts_with(&format!("{named} ")));
            commands.push(example.map_or(named, String::as_str).to_owned());
        }
    }
    commands
}
