//! toolrail's own subcommands, for when the agent runs them.

use super::table::RoleTable;
use crate::model::{Role, Run};
use crate::shell::pattern::{Pattern, is_preview};

const TOOLRAIL: Pattern = Pattern::of(&["toolrail"]);

#[rustfmt::skip]
pub const TABLES: &[RoleTable] = &[
    RoleTable::new(Role::Toolrail, &[
        TOOLRAIL.example("toolrail explain repeat"),
    ]),
    RoleTable::new(Role::WritesPolicy, &[
        TOOLRAIL.operands(&[&["init"]]).example("toolrail init"),
    ]),
    RoleTable::new(Role::ReservedForUser, &[
        TOOLRAIL.operands(&[&["allow", "pause", "reset", "uninstall", "undo"]])
            .example("toolrail pause 30m"),
        // With a payload of its own making, an agent could forge what the hooks remember.
        TOOLRAIL.operands(&[&["pre-tool-use", "post-tool-use", "stop", "session"]])
            .example("toolrail post-tool-use < event.json"),
    ]).unless(only_looks),
    RoleTable::new(Role::UndoesOneSnapshot, &[
        TOOLRAIL.operands(&[&["undo"], &["[0-9]*"]]).example("toolrail undo 7"),
    ]).unless(has_further_arguments),
];

fn only_looks(run: &Run) -> bool {
    is_preview(run, &["--list", "-l", "-h"])
}

/// An option could widen the undo, or override what it would leave alone.
fn has_further_arguments(run: &Run) -> bool {
    run.args.len() > 2
}
