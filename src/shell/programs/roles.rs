//! Gives a run its roles, from tables of patterns.

use crate::model::{Role, Run};
use crate::shell::pattern::{Pattern, Syntax};

/// Every table. A role may have several.
const TABLES: &[RoleTable] = &[];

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

    fn matches(&self, run: &Run) -> bool {
        let mut patterns = self.patterns.iter();
        patterns.any(|pattern| pattern.matches(run, &self.syntax))
            && !self.unless.is_some_and(|condition| condition(run))
    }
}

/// Adds the roles that the tables give to a run, and to its alias.
pub fn assign(run: &mut Run) {
    for table in TABLES {
        if table.matches(run) {
            run.roles.insert(table.role);
        }
    }
    if let Some(alias) = &mut run.alias {
        assign(alias);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::tests::read;

    #[test]
    fn each_example_fits_its_pattern_and_has_the_role() {
        for table in TABLES {
            for pattern in table.patterns {
                let effects = read(pattern.example);
                let mut runs = effects.runs().flat_map(Run::spellings);
                assert!(
                    runs.any(|run| pattern.matches(run, &table.syntax) && run.has_role(table.role)),
                    "{pattern:?}"
                );
            }
        }
    }
}
