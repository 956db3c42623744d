//! Gives a run its [`Role`](crate::model::Role)s, from tables of patterns.
//!
//! Each topic has a file with a `TABLES` list. To give a command a role, add a pattern with an
//! example to that role's table. Where a rule needs more than a yes or a no, such as the address
//! that a program is given, the topic's file also has a function that answers.

mod conventions;
mod endless;
mod own_commands;
mod projects;
mod table;
mod text;
pub mod transfers;
mod version_control;

pub use endless::PackageScript;
pub use projects::{files_given_to_formatter, makes_pretend};

use self::table::RoleTable;
use crate::model::Run;

const TOPICS: &[&[RoleTable]] = &[
    endless::TABLES,
    own_commands::TABLES,
    projects::TABLES,
    text::TABLES,
    transfers::TABLES,
    version_control::TABLES,
];

fn tables() -> impl Iterator<Item = &'static RoleTable> {
    TOPICS.iter().copied().flatten()
}

/// Gives a run, and its alias, the roles and the conventions that the tables have for them.
pub fn assign(run: &mut Run) {
    for table in tables() {
        if table.matches(run) {
            run.roles.insert(table.role);
        }
    }
    run.conventions = conventions::of(run);
    if let Some(alias) = &mut run.alias {
        assign(alias);
    }
}

/// The run of a command that is already split into words, with its roles but not its effects.
pub fn plain_run(words: impl IntoIterator<Item = String>) -> Run {
    let mut run = Run::from_words(words);
    assign(&mut run);
    run
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Role;
    use crate::shell::tests::read;

    #[test]
    fn each_example_fits_its_pattern_and_has_the_role() {
        for table in tables() {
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

    #[test]
    fn near_misses_lack_the_role() {
        for (command, role) in [
            ("docker compose up -d", Role::NeverEnds),
            ("docker compose -f dev.yml logs", Role::NeverEnds),
            ("jest --watch=false", Role::NeverEnds),
            ("jupyter lab list", Role::NeverEnds),
            ("ping -c 3 example.com", Role::NeverEnds),
            ("ssh -fN -L 80:localhost:80 box", Role::NeverEnds),
            ("vite build", Role::NeverEnds),
            ("grep ready", Role::StopsReading),
            ("head -c 65 logo.png", Role::SparesBinaryContent),
            ("cat -n logo.png", Role::MakesPrintable),
            ("npm install", Role::ChangesDependencies),
            ("cargo install ripgrep", Role::ChangesDependencies),
            ("npm run build", Role::Installs),
            ("pytest -n 4", Role::OnlyPretends),
            ("git stash list", Role::CreatesCommits),
            ("git fetch", Role::ChangesRepository),
            ("git reset HEAD a.py", Role::RewindsBranch),
            ("git branch -D topic", Role::KeepsNamedBranch),
            ("toolrail undo --list", Role::ReservedForUser),
        ] {
            let effects = read(command);
            let mut runs = effects.runs().flat_map(Run::spellings);
            assert!(!runs.any(|run| run.has_role(role)), "{command}");
        }
    }
}
