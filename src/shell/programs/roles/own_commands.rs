//! toolrail's own subcommands, and the commands that remove it, for when the agent runs them.

use super::table::RoleTable;
use crate::model::{Role, Run};
use crate::shell::pattern::{ANY_OPERANDS, Pattern, is_preview};

const TOOLRAIL: Pattern = Pattern::of(&["toolrail"]);
const CLAUDE: Pattern = Pattern::of(&["claude"]);

/// The package or the plugin, perhaps with a version or a marketplace.
const OUR_NAME: &[&str] = &["toolrail", "toolrail@*"];
const PLUGIN: &[&str] = &["plugin", "plugins"];
const REMOVE: &[&str] = &["uninstall", "remove", "rm", "un", "r"];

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
    RoleTable::new(Role::RemovesToolrail, &[
        CLAUDE.operands(&[ANY_OPERANDS, PLUGIN, &["disable", "uninstall", "remove", "rm"], ANY_OPERANDS, OUR_NAME])
            .example("claude plugin disable --scope user toolrail@toolrail"),
        CLAUDE.operands(&[ANY_OPERANDS, PLUGIN, &["disable"]]).with(&["--all", "-a"])
            .example("claude plugin disable --all"),
        CLAUDE.operands(&[ANY_OPERANDS, PLUGIN, &["marketplace"], REMOVE, ANY_OPERANDS, OUR_NAME])
            .example("claude plugin marketplace remove toolrail"),
        Pattern::of(&["uv"]).operands(&[&["tool"], REMOVE, ANY_OPERANDS, OUR_NAME])
            .example("uv tool uninstall toolrail"),
        Pattern::of(&["pipx", "cargo"]).operands(&[&["uninstall"], ANY_OPERANDS, OUR_NAME])
            .example("pipx uninstall toolrail"),
        // Hooks run a copy of a project's own dependency, so only a global one matters.
        Pattern::of(&["npm"]).operands(&[REMOVE, ANY_OPERANDS, OUR_NAME]).with(&["-g", "--global"])
            .example("npm uninstall -g toolrail"),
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
