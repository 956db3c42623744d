//! The table that lists the commands which have one role.

use crate::model::{Role, Run};
use crate::shell::pattern::{Pattern, Syntax};

/// The commands that have one role.
pub struct RoleTable {
    pub role: Role,
    pub syntax: Syntax,
    /// A run for which this holds lacks the role after all, as a dry run does.
    pub unless: Option<fn(&Run) -> bool>,
    pub patterns: &'static [Pattern<'static>],
}

impl RoleTable {
    pub const fn new(role: Role, patterns: &'static [Pattern<'static>]) -> RoleTable {
        RoleTable {
            role,
            syntax: Syntax::PLAIN,
            unless: None,
            patterns,
        }
    }

    pub const fn syntax(self, syntax: Syntax) -> RoleTable {
        RoleTable { syntax, ..self }
    }

    pub const fn unless(self, condition: fn(&Run) -> bool) -> RoleTable {
        RoleTable {
            unless: Some(condition),
            ..self
        }
    }

    /// Whether the run has the role. Its alias is not looked at.
    pub fn matches(&self, run: &Run) -> bool {
        let mut patterns = self.patterns.iter();
        patterns.any(|pattern| pattern.matches(run, &self.syntax))
            && !self.unless.is_some_and(|condition| condition(run))
    }
}
