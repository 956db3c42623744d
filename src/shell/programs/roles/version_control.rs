//! What git's subcommands mean for commits and branches. What they do to files is in `git/`.

use super::table::RoleTable;
use crate::model::{Nature, Role, Run};
use crate::shell::pattern::{ANY_PROGRAM, Pattern};

const GIT: Pattern = Pattern::of(&["git"]);
/// Git may go by another name, as `hub` or `$GIT` does, so these rows go by the subcommand alone.
const GIT_BY_ANY_NAME: Pattern = Pattern::of(ANY_PROGRAM);

#[rustfmt::skip]
pub const TABLES: &[RoleTable] = &[
    RoleTable::new(Role::TracksItsMoves, &[
        GIT.example("git mv a.py b.py"),
    ]),
    RoleTable::new(Role::PrintsPatch, &[
        GIT.operands(&[&["diff", "show"]]).example("git diff HEAD"),
        GIT.operands(&[&["log", "stash"]]).with(&["-p", "--patch"]).example("git log -p -1"),
    ]),
    RoleTable::new(Role::ChangesRepository, &[
        GIT.when(changes_repository).example("git merge topic"),
    ]),
    RoleTable::new(Role::CreatesCommits, &[
        GIT.operands(&[&["commit", "stash", "merge", "rebase", "cherry-pick", "revert", "am", "pull"]])
            .example("git cherry-pick topic"),
    ]).unless(only_looks),
    // Git's own ways to skip its hooks are in `git/hooks.rs`, since they depend on variables too.
    RoleTable::new(Role::SkipsHooks, &[
        Pattern::of(&["pre-commit", "prek", "lefthook", "husky"]).operands(&[&["uninstall"]])
            .example("pre-commit uninstall"),
    ]),
    RoleTable::new(Role::CommitsWork, &[
        GIT_BY_ANY_NAME.operands(&[&["commit"]]).example("git commit -am wip"),
    ]),
    RoleTable::new(Role::RewindsBranch, &[
        GIT_BY_ANY_NAME.operands(&[&["reset"]]).when(names_other_commit)
            .example("git reset --hard HEAD~1"),
    ]),
    RoleTable::new(Role::KeepsHead, &[
        GIT_BY_ANY_NAME.operands(&[&["branch", "tag", "push", "switch", "checkout"]])
            .example("git branch backup"),
    ]),
    RoleTable::new(Role::KeepsNamedBranch, &[
        GIT.operands(&[&["merge", "rebase", "push", "tag", "branch"]])
            .unless(&["-d", "-D", "--delete"])
            .example("git push origin topic"),
    ]),
];

fn only_looks(run: &Run) -> bool {
    run.nature == Nature::Transparent
}

fn changes_repository(run: &Run) -> bool {
    run.nature == Nature::Opaque && !matches!(run.operands().next(), None | Some("fetch" | "clone"))
}

fn names_other_commit(run: &Run) -> bool {
    run.operands().nth(1).is_some_and(|commit| commit != "HEAD")
}
