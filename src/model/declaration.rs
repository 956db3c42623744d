//! What a policy says about a program, in its `[[program]]` tables.
//!
//! The policy knows which commands a table is about, and the shell knows how to turn it into
//! effects. Neither imports the other, so they meet in [`DeclaredPrograms`].

use std::path::Path;

use super::run::Run;

/// The programs that a policy describes.
pub trait DeclaredPrograms {
    /// Every declaration that is about this run, under its own name or its alias.
    fn declarations_for(&self, run: &Run) -> Vec<Declaration<'_>>;
}

/// Stands in for a policy that describes no program.
pub struct NoDeclarations;

impl DeclaredPrograms for NoDeclarations {
    fn declarations_for(&self, _: &Run) -> Vec<Declaration<'_>> {
        Vec::new()
    }
}

/// One `[[program]]` table, as it applies to one run.
pub struct Declaration<'a> {
    /// The command pattern as it was written, for messages.
    pub command: String,
    pub kind: Option<ProgramKind>,
    pub deletes: &'a [DeclaredPath],
    pub writes: &'a [DeclaredPath],
    /// The folder from which relative paths in `deletes` and `writes` start.
    pub project: &'a Path,
    /// How many of the run's arguments follow the last operand that the pattern names.
    pub words_after: usize,
    /// The options to which the pattern gives a value, which is thus no operand.
    pub valued: Vec<&'a str>,
}

/// What a policy says that a program is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    /// It destroys something that no snapshot holds.
    Irreversible,
    /// It changes nothing.
    ReadOnly,
    /// It releases or deploys something.
    Publish,
    /// It runs tests.
    Test,
    /// It starts the command that follows it.
    Wrapper,
}

/// What a declared program deletes or writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeclaredPath {
    /// The files that the command names after the declared words.
    Operands,
    /// A path that may hold the shell's wildcards.
    Fixed(String),
}
