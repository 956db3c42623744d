//! A file per rule, and the list of them all.
//!
//! A rule looks at a [`Context`](crate::analysis::Context) and returns a [`Finding`]. It prints and
//! writes nothing. No rule imports another: what they share is in `analysis/`.

mod finding;
mod rule;
mod scene;

mod answer_format;
mod background;
mod broken_policy;
mod budget;
mod catastrophe;
mod command_scope;
mod concurrency;
mod delegation;
mod document;
mod env_scope;
mod false_claim;
mod file_scope;
mod irreversible;
mod large_output;
mod line_endings;
mod lost_work;
mod missing_file;
mod network_scope;
mod outside_project;
mod page_shell;
mod placeholder;
mod plan_mode;
mod protected_branch;
mod publish;
mod read_only_sql;
mod remote_script;
mod repeat;
mod require;
mod retry;
mod route;
mod secret_file;
mod secret_output;
mod secret_write;
mod self_protection;
mod shared_checkout;
mod skipped_check;
mod stale_edit;
mod stray_commit;
mod team_rule;
mod timeout;
mod too_large;
mod tool_arguments;
mod tool_scope;
mod unknown_target;
mod unread_edit;
mod unsaved_work;
mod weakened_test;

pub use finding::{Act, Finding};
pub use rule::Rule;
pub use scene::Scene;

/// Of two equally strict findings, the earlier rule's is the answer.
pub static ALL: &[&Rule] = &[
    &too_large::RULE,
    &catastrophe::RULE,
    // Of several notes after a call, this one is read first.
    &lost_work::RULE,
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
    &secret_write::RULE,
    &unknown_target::RULE,
    &placeholder::RULE,
    &stale_edit::RULE,
    &unread_edit::RULE,
    &outside_project::RULE,
    &shared_checkout::RULE,
    &unsaved_work::RULE,
    &protected_branch::RULE,
    &irreversible::RULE,
    // After `irreversible`, whose question matters more where a command does both.
    &publish::RULE,
    &remote_script::RULE,
    &skipped_check::RULE,
    &require::RULE,
    &stray_commit::RULE,
    &false_claim::RULE,
    &answer_format::RULE,
    &weakened_test::RULE,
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

/// The ids of all built-in rules.
pub fn ids() -> Vec<&'static str> {
    ALL.iter().map(|rule| rule.id).collect()
}
