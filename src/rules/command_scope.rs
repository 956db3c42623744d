//! Enforces the policy's `[shell]` table on every command of a line.
//!
//! There are three checks, in this order: the deny-list, the allow-list (to which `read_only` adds
//! the commands that only read), and `inside_project`.

use std::iter;

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{CauseKind, EffectKind, Effects, Nature, Role, Run};
use crate::policy::CommandPattern;
use crate::util::text;
use crate::workspace::Zone;

pub static RULE: Rule = Rule {
    id: "command-scope",
    summary: "Keeps commands within the policy's `[shell]` lists.",
    explanation: "Each command on the line is checked, in substitutions and on other machines too. `shell.deny` \
        matches at every layer of wrapping, and `shell.allow` on the innermost command. Harmless builtins (`cd`, \
        `echo`, `true`), `sleep` and toolrail itself need no entry. Under an allow-list, a command that cannot be \
        determined is denied; with `inside_project`, so is one that runs elsewhere. With `read_only`, commands that \
        are known to read need no entry. What an allowed program starts by itself is not seen.",
    policy: "[shell]\nallow = ['git', 'cargo test', 'tail']\ndeny = ['git push']",
    fires: &[
        "cargo publish",
        "git log $(whoami)",
        "$TOOL run",
        "sh -c 'git push'",
    ],
    passes: &[
        "cd src && timeout 60 cargo test | tail -3",
        "echo cargo publish",
    ],
    check,
    ..Rule::DEFAULTS
};

// About how many characters each message may spend on what it quotes.
const PATTERN_WIDTH: usize = 100;
const UNLISTED_WIDTH: usize = 70;
const ELSEWHERE_WIDTH: usize = 50;
const CHOICES_WIDTH: usize = 170;

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    if let Some(pattern) = denying_pattern(cx) {
        return Some(denied(pattern));
    }
    if let Some(run) = first_unlisted(cx) {
        return Some(unlisted(cx, run));
    }
    let run = first_outside_project(cx)?;
    Some(outside_project(cx, run))
}

fn denying_pattern<'a>(cx: &Context<'a>) -> Option<&'a CommandPattern> {
    let mut patterns = cx.policy().shell.deny.iter();
    patterns.find(|pattern| cx.effects().runs().any(|run| pattern.matches(run)))
}

fn first_unlisted<'a>(cx: &Context<'a>) -> Option<&'a Run> {
    let shell = &cx.policy().shell;
    if shell.allow.is_none() && !shell.read_only {
        return None;
    }
    for (index, kind) in cx.effects().kinds().enumerate() {
        if let EffectKind::Run(run) = kind
            && !is_allowed(cx, index, run)
        {
            return Some(run);
        }
    }
    None
}

/// `index` is the place of `run` among the effects.
fn is_allowed(cx: &Context, index: usize, run: &Run) -> bool {
    if needs_no_entry(run) {
        return true;
    }
    let is_listed = allowed_patterns(cx).any(|pattern| {
        pattern.matches(run) || allows_through_wrapper(cx.effects(), pattern, index, run)
    });
    is_listed || (cx.policy().shell.read_only && passes_as_read_only(cx, index, run))
}

fn allowed_patterns<'a>(cx: &Context<'a>) -> impl Iterator<Item = &'a CommandPattern> {
    cx.policy().shell.allow.iter().flatten()
}

/// A wrapper's commands are checked in their turn, and `self-protection` guards toolrail's.
fn needs_no_entry(run: &Run) -> bool {
    run.wrapper
        || matches!(run.nature, Nature::Builtin | Nature::Sleeps)
        || run.has_role(Role::Toolrail)
}

/// An entry such as `uv run pytest` allows the `pytest` that it names.
fn allows_through_wrapper(
    effects: &Effects,
    pattern: &CommandPattern,
    index: usize,
    run: &Run,
) -> bool {
    if !pattern.args().contains(&run.spelled) {
        return false;
    }
    iter::successors(effects.list[index].by, |&outer| effects.list[outer].by)
        .filter_map(|outer| effects.run_at(outer))
        .any(|outer| outer.wrapper && pattern.matches(outer))
}

/// Whether the command only reads, or changes only files that `files.write` will be asked about.
fn passes_as_read_only(cx: &Context, index: usize, run: &Run) -> bool {
    if run.remote || !matches!(run.nature, Nature::Transparent | Nature::Status) {
        return false;
    }
    cx.policy().files.write.is_some() || !changes_files(cx.effects(), index)
}

/// Whether the run at `index` changes files itself.
fn changes_files(effects: &Effects, index: usize) -> bool {
    // A run's effects follow it directly, mixed only with those of the commands that it starts.
    effects.list[index + 1..]
        .iter()
        .take_while(|effect| effect.by.is_some_and(|by| by >= index))
        .filter(|effect| effect.by == Some(index))
        .any(|effect| {
            matches!(
                effect.kind,
                EffectKind::Write(_) | EffectKind::Delete { .. } | EffectKind::Permissions { .. }
            )
        })
}

fn first_outside_project<'a>(cx: &Context<'a>) -> Option<&'a Run> {
    if !cx.policy().shell.inside_project {
        return None;
    }
    cx.effects()
        .runs()
        .find(|run| !run.remote && !needs_no_entry(run) && !runs_in_project(cx, run))
}

fn runs_in_project(cx: &Context, run: &Run) -> bool {
    let dir = run.dir.as_deref();
    dir.is_some_and(|dir| cx.workspace().zone(dir) == Zone::Project)
}

fn denied(pattern: &CommandPattern) -> Finding {
    let entry = pattern.to_string();
    let shown = text::excerpt(&entry, PATTERN_WIDTH);
    Finding::deny(
        format!("The policy does not allow `{shown}`."),
        "go on without it, or ask the user to run it.",
    )
    .caused_by(CauseKind::DeniedCommand, entry)
}

fn unlisted(cx: &Context, run: &Run) -> Finding {
    let line = text::excerpt(&run.line(), UNLISTED_WIDTH);
    let next = what_to_use_instead(cx, run);
    let finding = if run.program.is_empty() {
        Finding::deny(
            format!("The command in `{line}` cannot be determined."),
            format!("spell it out; {next}"),
        )
    } else {
        let what = format!("`{line}` is not among the commands that the policy allows.");
        Finding::deny(what, next).caused_by(CauseKind::UnlistedCommand, line)
    };
    finding.about([refused_command(cx, run)])
}

fn what_to_use_instead(cx: &Context, run: &Run) -> String {
    // The list may be cut short, so the entries for the same program come first.
    let mut patterns: Vec<&CommandPattern> = allowed_patterns(cx).collect();
    patterns.sort_by_key(|pattern| !pattern.names_program(run));
    let mut choices: Vec<String> = patterns
        .iter()
        .map(|pattern| format!("`{pattern}`"))
        .collect();
    if cx.policy().shell.read_only {
        let examples = cx.dialect().choose(
            "`ls`, `grep`, `git diff`",
            "`ls`, `Select-String`, `git diff`",
        );
        choices.push(format!("commands that only read ({examples})"));
    }
    if choices.is_empty() {
        return "use other tools, since no command may run, or ask the user to run it.".into();
    }
    let choices = text::list(&choices, CHOICES_WIDTH);
    format!("use only {choices}, or ask the user to run it.")
}

/// What is refused: the program as a whole, or its subcommand if others of them may be allowed.
fn refused_command(cx: &Context, run: &Run) -> String {
    let is_partly_allowed = cx.policy().shell.read_only
        || allowed_patterns(cx).any(|pattern| pattern.names_program(run));
    let subcommand = if is_partly_allowed {
        run.operands().next().unwrap_or_default()
    } else {
        ""
    };
    format!("{} {subcommand}", run.program)
}

fn outside_project(cx: &Context, run: &Run) -> Finding {
    let line = text::excerpt(&run.line(), ELSEWHERE_WIDTH);
    let place = match &run.dir {
        Some(dir) => cx.show(dir),
        None => "a folder that cannot be determined".into(),
    };
    let what = format!("`{line}` would run in {place}, and commands may run only in the project.");
    let next = if cx.workspace().zone(cx.cwd()) == Zone::Project {
        "run it from a folder of the project.".into()
    } else {
        let root = cx.workspace().project.root.to_string_lossy();
        format!("go back first, with `cd {}`.", cx.dialect().quote(&root))
    };
    Finding::deny(what, next).about([place])
}
