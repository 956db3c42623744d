//! Questions that several rules ask about an event, a file for each topic.
//!
//! [`Context`] is the way in: it holds the event, the policy, the workspace and what is remembered
//! of the session. Nothing here decides a verdict or writes anything.

mod case;
mod context;
mod script_output;
mod session;

pub mod accessed_paths;
pub mod advice;
pub mod aftermath;
pub mod asked;
pub mod backups;
pub mod changed_files;
pub mod changed_paths;
pub mod checks;
pub mod claims;
pub mod consent;
pub mod destruction;
pub mod diffs;
pub mod edits;
pub mod endless;
pub mod exposure;
pub mod failing_tests;
pub mod failure;
pub mod fetch;
pub mod git_hooks;
pub mod guard_files;
pub mod installers;
pub mod junk;
pub mod leaks;
pub mod loss;
pub mod pages;
pub mod pending_commit;
pub mod placeholders;
pub mod plans;
pub mod policy_files;
pub mod secret_files;
pub mod shown_by_host;
pub mod shown_secrets;
pub mod shown_text;
pub mod spending;
pub mod staging;
pub mod stakes;
pub mod team_content;
pub mod team_rules;
pub mod test_code;
pub mod test_runs;
pub mod unforeseen_lines;
pub mod unnamed_access;
pub mod whose_loss;

pub use case::{Case, ScriptView};
pub use context::{Context, Guarded, Surroundings};
pub use session::Session;
