use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{CauseKind, EffectKind, Nature, Run};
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

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    denied(cx)
        .or_else(|| unlisted(cx))
        .or_else(|| elsewhere(cx))
}

fn denied(cx: &Context) -> Option<Finding> {
    let pattern = cx
        .policy()
        .shell
        .deny
        .iter()
        .find(|pattern| cx.effects().runs().any(|run| pattern.matches(run)))?;
    let what = format!(
        "The policy does not allow `{}`.",
        text::excerpt(&pattern.to_string(), 100)
    );
    Some(
        Finding::deny(what, "go on without it, or ask the user to run it.")
            .caused_by(CauseKind::DeniedCommand, pattern.to_string()),
    )
}

fn unlisted(cx: &Context) -> Option<Finding> {
    let shell = &cx.policy().shell;
    if shell.allow.is_none() && !shell.read_only {
        return None;
    }
    let mut allowed: Vec<&CommandPattern> = shell.allow.iter().flatten().collect();
    let is_allowed = |index: usize, run: &Run| {
        is_harmless(run)
            || allowed.iter().any(|pattern| {
                pattern.matches(run) || allows_through_wrapper(cx, pattern, index, run)
            })
            || shell.read_only && is_accounted_for(cx, index, run)
    };
    let mut runs =
        (0..cx.effects().list.len()).filter_map(|index| Some((index, cx.effects().run_at(index)?)));
    let (_, run) = runs.find(|&(index, run)| !is_allowed(index, run))?;

    // A list may be cut short, so the entries for the same program come first.
    allowed.sort_by_key(|pattern| !pattern.names_program(run));
    let mut choices: Vec<String> = allowed
        .iter()
        .map(|pattern| format!("`{pattern}`"))
        .collect();
    choices.extend(
        shell
            .read_only
            .then(|| "commands that only read (`ls`, `grep`, `git diff`)".into()),
    );
    let next = match choices.is_empty() {
        true => "use other tools, since no command may run, or ask the user to run it.".into(),
        false => format!(
            "use only {}, or ask the user to run it.",
            text::list(&choices, 170)
        ),
    };
    let line = text::excerpt(&run.line(), 70);
    let finding = match run.program.is_empty() {
        true => Finding::deny(
            format!("The command in `{line}` cannot be determined."),
            format!("spell it out; {next}"),
        ),
        false => Finding::deny(
            format!("`{line}` is not among the commands that the policy allows."),
            next,
        )
        .caused_by(CauseKind::UnlistedCommand, line),
    };
    let is_partly_allowed =
        shell.read_only || allowed.iter().any(|pattern| pattern.names_program(run));
    let verb = run
        .operands()
        .next()
        .filter(|_| is_partly_allowed)
        .unwrap_or_default();
    Some(finding.about([format!("{} {verb}", run.program)]))
}

/// A wrapper's commands are checked in their turn, and self-protection guards toolrail's.
fn is_harmless(run: &Run) -> bool {
    run.wrapper
        || matches!(run.nature, Nature::Builtin | Nature::Sleeps)
        || run.program == "toolrail"
}

/// `uv run pytest` as an entry allows the `pytest` that it names.
fn allows_through_wrapper(cx: &Context, pattern: &CommandPattern, index: usize, run: &Run) -> bool {
    let mut around = std::iter::successors(cx.effects().list[index].by, |&outer| {
        cx.effects().list[outer].by
    });
    pattern.args().contains(&run.spelled)
        && around.any(|outer| {
            cx.effects()
                .run_at(outer)
                .is_some_and(|wrapper| wrapper.wrapper && pattern.matches(wrapper))
        })
}

/// Whether the command only reads, or changes only files that `files.write` will be asked about.
fn is_accounted_for(cx: &Context, index: usize, run: &Run) -> bool {
    let changes_files = || {
        let later = &cx.effects().list[index + 1..];
        let own = later
            .iter()
            .take_while(|effect| effect.by.is_some_and(|by| by >= index))
            .filter(|effect| effect.by == Some(index));
        own.into_iter().any(|effect| {
            matches!(
                effect.kind,
                EffectKind::Write(_) | EffectKind::Delete { .. } | EffectKind::Permissions { .. }
            )
        })
    };
    matches!(run.nature, Nature::Transparent | Nature::Status)
        && !run.remote
        && (cx.policy().files.write.is_some() || !changes_files())
}

fn elsewhere(cx: &Context) -> Option<Finding> {
    let strays = |run: &&Run| {
        !run.remote
            && !is_harmless(run)
            && run
                .dir
                .as_deref()
                .is_none_or(|dir| cx.workspace().zone(dir) != Zone::Project)
    };
    let run = cx
        .policy()
        .shell
        .inside_project
        .then(|| cx.effects().runs().find(strays))??;
    let place = run.dir.as_deref().map_or_else(
        || "a folder that cannot be determined".into(),
        |dir| cx.show(dir),
    );
    let what = format!(
        "`{}` would run in {place}, and commands may run only in the project.",
        text::excerpt(&run.line(), 50)
    );
    let next = match cx.workspace().zone(cx.cwd()) {
        Zone::Project => "run it from a folder of the project.".into(),
        _ => format!(
            "go back first, with `cd {}`.",
            text::shell_word(&cx.workspace().project.root.to_string_lossy())
        ),
    };
    Some(Finding::deny(what, next).about([place]))
}
