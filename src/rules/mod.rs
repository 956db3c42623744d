//! A file per rule. A rule looks at a [`Context`] and returns a [`Finding`]; it prints and writes nothing.

mod advice;
mod authorship;
mod context;
mod failure;
mod fetch;
mod finding;
mod guard_files;
mod scene;
mod setup_failure;
mod sight;
mod touched;

mod background;
mod broken_policy;
mod budget;
mod catastrophe;
mod command_scope;
mod concurrency;
mod delegation;
mod document;
mod env_scope;
mod file_scope;
mod irreversible;
mod large_output;
mod line_endings;
mod missing_file;
mod network_scope;
mod outside_project;
mod page_shell;
mod plan_mode;
mod protected_branch;
mod read_only_sql;
mod remote_script;
mod repeat;
mod require;
mod retry;
mod route;
mod secret_file;
mod secret_output;
mod self_protection;
mod stale_edit;
mod team_rule;
mod timeout;
mod too_large;
mod tool_arguments;
mod tool_scope;
mod unknown_target;
mod unread_edit;
mod unsaved_work;

pub use authorship::origins_to_note;
pub use context::{Context, Facts, Guarded};
pub use finding::{Act, Finding};
pub use require::is_check;
pub use scene::{Scene, Step};
pub use stale_edit::changed_by_another;
pub use team_rule::covering;
pub use too_large::unlisted_loss;

use crate::policy::Level;

/// The place of `too-large` in [`ALL`].
pub const TOO_LARGE: usize = 0;

/// Of two equally strict findings, the earlier rule's is the answer.
pub static ALL: &[&Rule] = &[
    &too_large::RULE,
    &catastrophe::RULE,
    &self_protection::RULE,
    &broken_policy::RULE,
    &budget::RULE,
    &team_rule::RULE,
    &plan_mode::RULE,
    &file_scope::RULE,
    &command_scope::RULE,
    &env_scope::RULE,
    &network_scope::RULE,
    &tool_scope::RULE,
    &read_only_sql::RULE,
    &tool_arguments::RULE,
    &delegation::RULE,
    &secret_file::RULE,
    &unknown_target::RULE,
    &stale_edit::RULE,
    &unread_edit::RULE,
    &outside_project::RULE,
    &unsaved_work::RULE,
    &protected_branch::RULE,
    &irreversible::RULE,
    &remote_script::RULE,
    &require::RULE,
    &secret_output::RULE,
    &retry::RULE,
    &route::RULE,
    &page_shell::RULE,
    &concurrency::RULE,
    &missing_file::RULE,
    &background::RULE,
    &document::RULE,
    // After `secret-output`, whose masked text it cuts.
    &large_output::RULE,
    &timeout::RULE,
    &line_endings::RULE,
    &repeat::RULE,
];

pub struct Rule {
    pub id: &'static str,
    /// The strictest answer that it gives unless `[rules]` says otherwise.
    pub level: Level,
    /// One line.
    pub summary: &'static str,
    /// Markdown: what it does, and where it is blind.
    pub explanation: &'static str,
    /// The policy under which the examples hold.
    pub policy: &'static str,
    /// Shell commands, which the tests submit in a sample project.
    pub fires: &'static [&'static str],
    pub passes: &'static [&'static str],
    /// The examples that take more than a shell command.
    pub scenes: &'static [Scene],
    /// It stands down when state is unavailable.
    pub needs_state: bool,
    /// It runs with the state locked, so that its counts are exact. It must be quick.
    pub counts: bool,
    /// Whether judging this call takes a look at the disk, which a replay may not have.
    pub needs_disk: fn(&Context) -> bool,
    /// Whether only the disk could clear this call, though the rule can find fault without it.
    pub needs_disk_to_pass: fn(&Context) -> bool,
    pub check: fn(&Context) -> Option<Finding>,
}

impl Rule {
    /// What most rules share.
    const DEFAULTS: Rule = Rule {
        id: "",
        level: Level::Deny,
        summary: "",
        explanation: "",
        policy: "",
        fires: &[],
        passes: &[],
        scenes: &[],
        needs_state: false,
        counts: false,
        needs_disk: |_| false,
        needs_disk_to_pass: |_| false,
        check: |_| None,
    };
}

pub fn ids() -> Vec<&'static str> {
    ALL.iter().map(|rule| rule.id).collect()
}
