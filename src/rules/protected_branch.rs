use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{CauseKind, EffectKind, Git, GitAction, Refspec};
use crate::util::{paths, text};

pub static RULE: Rule = Rule {
    id: "protected-branch",
    summary: "Refuses to force-push to, or delete, a protected branch.",
    explanation: "The branches are those in `git.protected`, which may use `*`. Every spelling counts: `--force`, \
        `--force-with-lease`, `+branch`, `:branch`, `--delete`, `--mirror`, `git branch -D`. With no branch named, \
        the current one is meant, after any switch earlier on the line.",
    fires: &[
        "git push --force origin main",
        "git push origin :master",
        "git push --force-with-lease",
    ],
    passes: &[
        "git push origin main",
        "git push -f origin topic",
        "git checkout -b topic && git push -f",
    ],
    check,
    ..Rule::DEFAULTS
};

/// Each forced or deleting refspec, with the index of its effect.
fn pushes<'a>(cx: &Context<'a>) -> impl Iterator<Item = (usize, &'a Git, &'a Refspec)> {
    let is_before = cx.is_before_call();
    let pushes = cx
        .effects()
        .kinds()
        .enumerate()
        .filter_map(move |(index, kind)| match kind {
            EffectKind::Git(
                git @ Git {
                    action: GitAction::Push { refspecs },
                    ..
                },
            ) if is_before => Some((index, git, refspecs)),
            _ => None,
        });
    pushes.flat_map(|(index, git, specs)| {
        specs
            .iter()
            .filter(|spec| spec.force || spec.delete)
            .map(move |spec| (index, git, spec))
    })
}

fn check(cx: &Context) -> Option<Finding> {
    if cx.lacks_disk() && pushes(cx).any(|(_, _, spec)| spec.branch.is_none()) {
        return Some(Finding::not_judged());
    }
    if !cx.is_before_call() {
        return None;
    }
    let protected = |branch: &str| {
        let found = cx
            .policy()
            .git
            .protected
            .iter()
            .find(|name| paths::wildcard(name, branch) || paths::wildcard(branch, name))?;
        Some(text::excerpt(
            if branch.contains('*') { found } else { branch },
            60,
        ))
    };
    let pushed = pushes(cx).find_map(|(index, git, spec)| {
        let branches = spec
            .branch
            .clone()
            .map_or_else(|| current_branches(cx, index, git), |branch| vec![branch]);
        Some((
            branches.iter().find_map(|branch| protected(branch))?,
            spec.delete,
        ))
    });
    let deleted_here = || {
        cx.effects().kinds().find_map(|kind| match kind {
            EffectKind::Git(Git {
                action: GitAction::DeleteBranches(names),
                ..
            }) => Some((names.iter().find_map(|name| protected(name))?, true)),
            _ => None,
        })
    };
    let finding = match pushed.or_else(deleted_here)? {
        (branch, true) => Finding::deny(
            format!("This would delete the protected branch {branch}."),
            "leave it, and tell the user if it needs to go.").caused_by(CauseKind::ProtectedBranch, branch),
        (branch, false) => Finding::deny(
            format!("This would force-push to the protected branch {branch}."),
            "push without force after `git pull --rebase`, or push to another branch with `git push origin HEAD:my-change`.").caused_by(CauseKind::ProtectedBranch, branch),
    };
    Some(finding)
}

/// The branches that the shell may be on by the effect at `index`.
fn current_branches(cx: &Context, index: usize, git: &Git) -> Vec<String> {
    let succeeded: Vec<usize> = cx
        .effects()
        .chain(cx.effects().list[index].after)
        .take(256)
        .collect();
    let mut branches = Vec::new();
    for effect in cx.effects().list[..index].iter().rev().take(256) {
        let switched_to = match &effect.kind {
            EffectKind::Git(Git {
                action: GitAction::Switch { branch },
                dir,
            }) if *dir == git.dir => branch.clone(),
            _ => continue,
        };
        branches.extend(switched_to);
        if effect.by.is_some_and(|run| succeeded.contains(&run)) {
            return branches;
        }
    }
    if let Some(repository) = cx.workspace().repository(&git.dir) {
        branches.extend(
            repository
                .branch()
                .into_iter()
                .chain(repository.push_branch()),
        );
    }
    branches
}
