//! The description of a rule: its id, its page in the manual, its examples and its check.

use super::finding::Finding;
use super::scene::Scene;
use crate::analysis::Context;
use crate::policy::Level;

/// One built-in rule. Each is a `static RULE` in a file of its own.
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
    /// It also judges what the project's scripts are certain to do, as in `npm run reset`. This is only for
    /// rules about loss, secrets and publishing. All others bind the command line alone.
    pub sees_scripts: bool,
    /// Judges an event. `None` means that the rule has nothing to say.
    pub check: fn(&Context) -> Option<Finding>,
    /// A second look after the other rules have run, taken only if none of them refuses the call.
    pub check_last: Option<fn(&Context) -> Option<Finding>>,
}

impl Rule {
    /// What most rules share.
    pub(super) const DEFAULTS: Rule = Rule {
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
        sees_scripts: false,
        check: |_| None,
        check_last: None,
    };
}
