//! `toolrail test`: does the policy do what its authors say?
//!
//! Each `[[rule]]` may list examples that it `matches` and that it `passes`. A wrong example or a
//! duplicate id is an error. A setting that does nothing, or advice that is refused, is a warning.

use std::collections::BTreeSet;
use std::iter;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use super::setup::Setup;
use super::{output, policy_advice};
use crate::analysis::asked::{self, Prompt, Resolver};
use crate::analysis::diffs::{self, FileDiff};
use crate::analysis::{team_content, team_rules};
use crate::model::{Action, Call, EditKind, FileEdit, Input, Lines, Shell};
use crate::policy::{self, Example, GlobSetting, Policy, Sources, TeamRule};
use crate::util::{Time, paths, text};
use crate::workspace::Workspace;
use crate::{rules, shell};

const MAX_LINE_CHARS: usize = 500;
/// The tool's name in a call that is made up to try something other than a tool's name.
const NO_TOOL: &str = "";

#[derive(clap::Args)]
#[command(
    after_help = "Exits 1 on a wrong example, a duplicate id or a policy that does not load. Warnings do not fail it.\n\nExample:\n  toolrail test"
)]
pub struct Args {
    /// Test the policy under this profile [default: $TOOLRAIL_PROFILE]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Try this policy in place of the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Report {
    /// How many were tried.
    examples: usize,
    failures: Vec<String>,
    warnings: Vec<String>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let policy = setup.with_profile(args.profile.as_ref(), |sources| {
        policy::load(&Sources {
            instead: args.policy.clone(),
            ..sources.clone()
        })
    })?;
    let report = test_policy(&policy, &setup)?;
    if args.json {
        output::json(&report)?;
    } else {
        print_text(&report, &policy)?;
    }
    if !report.failures.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn test_policy(policy: &Policy, setup: &Setup) -> Result<Report> {
    let mut examples = 0;
    let mut failures = duplicate_ids(policy);
    for rule in &policy.team_rules {
        examples += rule.matches.len() + rule.passes.len();
        failures.extend(wrong_examples(rule, policy, &setup.workspace));
    }
    let mut warnings = idle_settings(policy, &setup.workspace);
    warnings.extend(unfit_roots(policy, &setup.workspace));
    let loaded = Ok(policy.clone());
    let engine = setup.engine(&loaded, None, Time::now());
    warnings.extend(policy_advice::refused(policy, &engine)?);
    Ok(Report {
        examples,
        failures,
        warnings,
    })
}

fn unfit_roots(policy: &Policy, workspace: &Workspace) -> Vec<String> {
    let roots = policy.files.roots.iter();
    roots
        .filter(|root| !workspace.is_fit_root(root))
        .map(|root| {
            format!("files.roots has {root:?}, which is ignored: it holds the home directory or the system")
        })
        .collect()
}

fn print_text(report: &Report, policy: &Policy) -> Result<()> {
    print_labelled("error", &report.failures)?;
    print_labelled("warning", &report.warnings)?;
    let totals = [
        text::count(policy.team_rules.len(), "rule"),
        text::count(report.examples, "example"),
        text::count(report.failures.len(), "error"),
        text::count(report.warnings.len(), "warning"),
    ];
    output::line(totals.join(", "))
}

fn print_labelled(label: &str, lines: &[String]) -> Result<()> {
    let label = output::bold(label);
    for line in lines {
        output::line(format!("{label}: {}", text::excerpt(line, MAX_LINE_CHARS)))?;
    }
    Ok(())
}

fn duplicate_ids(policy: &Policy) -> Vec<String> {
    let mut taken: BTreeSet<&str> = rules::ids().into_iter().collect();
    let mut failures = Vec::new();
    for TeamRule { id, .. } in &policy.team_rules {
        if !taken.insert(id) {
            failures.push(format!(
                "duplicate id `{id}`: another rule, yours or built in, already has it"
            ));
        }
    }
    failures
}

fn wrong_examples(rule: &TeamRule, policy: &Policy, workspace: &Workspace) -> Vec<String> {
    let id = &rule.id;
    let mut failures = Vec::new();
    for pattern in rule.adds.iter().chain(&rule.removes) {
        if let Err(error) = pattern.regex() {
            failures.push(format!("rule {id}: `{pattern}` cannot be used: {error}"));
        }
    }
    for example in &rule.matches {
        if !fires_on(rule, example, policy, workspace) {
            failures.push(format!("rule {id}: {example} should match, but passes"));
        }
    }
    for example in &rule.passes {
        if fires_on(rule, example, policy, workspace) {
            failures.push(format!("rule {id}: {example} should pass, but matches"));
        }
    }
    failures
}

fn fires_on(rule: &TeamRule, example: &Example, policy: &Policy, workspace: &Workspace) -> bool {
    if example
        .prompt()
        .is_some_and(|prompt| lifts(prompt, rule, policy, workspace))
    {
        return false;
    }
    if rule.is_about_content() && objects_to_lines(rule, example, policy, workspace) {
        return true;
    }
    calls_for(rule, example.path().unwrap_or(example.text()))
        .iter()
        .any(|call| {
            let effects =
                shell::effects(call, &workspace.project.root, workspace, &policy.programs);
            !team_rules::covering(iter::once(rule), call, &effects, workspace).is_empty()
        })
}

fn lifts(prompt: &str, rule: &TeamRule, policy: &Policy, workspace: &Workspace) -> bool {
    let cwd = &workspace.project.root;
    match asked::derive(prompt, &Resolver { workspace, cwd }, &policy.prompt_words()) {
        Prompt::Task(asked) => team_rules::is_lifted_by(&asked, rule),
        Prompt::GoAhead => false,
    }
}

/// An example for a rule about content is a command that shows what it writes, or else the lines
/// themselves. Those are tried both as added and as removed.
fn objects_to_lines(
    rule: &TeamRule,
    example: &Example,
    policy: &Policy,
    workspace: &Workspace,
) -> bool {
    let root = &workspace.project.root;
    if example.path().is_none() {
        let call = call("Bash", command(example.text()));
        let effects = shell::effects(&call, root, workspace, &policy.programs);
        let written = diffs::predict(&effects, &|path| Some(workspace.content(path)?.text()));
        if written.iter().any(|diff| !diff.after.trim().is_empty()) {
            return !team_rules::excepts_call(rule, &call, &effects)
                && !team_content::breaches(rule, &written, workspace).is_empty();
        }
    }
    let path = paths::normalize(&root.join(example.path().unwrap_or_default()));
    if example.path().is_some() && !team_content::looks_at(rule, &path, workspace) {
        return false;
    }
    let lines = example.text();
    [("", lines), (lines, "")]
        .into_iter()
        .any(|(before, after)| {
            let diff = FileDiff::between(path.clone(), before.into(), after.into());
            !team_content::breaches_in(rule, &diff, workspace).is_empty()
        })
}

fn command(text: &str) -> Action {
    Action::Shell(Shell {
        command: text.into(),
        ..Shell::default()
    })
}

/// The calls that an example may stand for. It is a command, and a single word may also be a path, a
/// URL or a tool.
fn calls_for(rule: &TeamRule, example: &str) -> Vec<Call> {
    let command = command(example);
    if example.contains(char::is_whitespace) {
        return vec![call("Bash", command)];
    }
    // For a rule about tools the word is a tool's name, so the shell's own name must not match.
    let shell_tool = if rule.tool.is_empty() {
        "Bash"
    } else {
        NO_TOOL
    };
    let read = Action::Read {
        path: example.into(),
        lines: Lines::All,
    };
    let write = Action::Edit(vec![FileEdit {
        path: example.into(),
        change: EditKind::Whole { key: None },
        text: Vec::new(),
    }]);
    let fetch = Action::Fetch {
        url: example.into(),
    };
    vec![
        call(shell_tool, command),
        call(NO_TOOL, read),
        call(NO_TOOL, write),
        call(NO_TOOL, fetch),
        call(example, Action::Other),
    ]
}

fn call(tool: &str, action: Action) -> Call {
    Call {
        id: None,
        stamp: None,
        tool: tool.into(),
        input: Input::new(),
        action,
    }
}

/// Warnings about settings that load, and do nothing.
fn idle_settings(policy: &Policy, workspace: &Workspace) -> Vec<String> {
    let mut warnings = Vec::new();
    for GlobSetting { key, globs } in policy.globs() {
        for glob in globs.iter().filter(|glob| !workspace.has_match(glob)) {
            warnings.push(format!("{key}: `{glob}` matches nothing"));
        }
    }
    for TeamRule { id, locked, .. } in &policy.team_rules {
        if *locked && policy.rules.contains_key(id) {
            warnings.push(format!(
                "rules.{id} has no effect, because that rule is locked"
            ));
        }
    }
    warnings
}
