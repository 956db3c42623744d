//! Whether a run of a program is the check that a `[[require]]` asks for.

use super::context::Context;
use crate::model::{Role, Run};
use crate::policy::Require;
use crate::workspace::Zone;

/// Whether the run's success is a pass of the required check.
pub fn is_check(cx: &Context, require: &Require, run: &Run) -> bool {
    let is_among_tasks = || {
        run.has_role(Role::RunsSeveralTasks)
            && require.run.names_program(run)
            && require
                .run
                .args()
                .iter()
                .all(|task| run.args.iter().any(|word| word.text == *task))
    };
    let is_elsewhere = || {
        run.dir
            .as_deref()
            .is_some_and(|dir| cx.workspace().zone(dir) != Zone::Project)
            && cx.workspace().zone(cx.cwd()) == Zone::Project
    };
    (require.run.matches(run) || is_among_tasks()) && !only_pretends(run) && !is_elsewhere()
}

/// `pytest --help` succeeds without checking anything.
pub fn only_pretends(run: &Run) -> bool {
    run.has_role(Role::OnlyPretends)
}
