//! `[[program]]`, with which a policy teaches toolrail what a program does.
//!
//! This file reads the tables and finds those that are about a run. Their effects are worked out
//! in `shell/programs/declared.rs`. As in `keys`, the doc comments on [`Program`] and its fields
//! become the descriptions in the JSON Schema.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::command::CommandPattern;
use super::list::List;
use super::suggest::unknown;
use super::values::written_as_text;
use crate::model::{Declaration, DeclaredPath, DeclaredPrograms, ProgramKind, Run};
use crate::util::text;

const OPERANDS: &str = "$operands";

const KINDS: [ProgramKind; 5] = [
    ProgramKind::Irreversible,
    ProgramKind::ReadOnly,
    ProgramKind::Publish,
    ProgramKind::Test,
    ProgramKind::Wrapper,
];

/// What a program does. It adds to what toolrail knows, and never takes from it.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Program {
    /// The command that it describes: "acme db wipe".
    pub command: CommandPattern,
    /// What kind of command that is.
    pub is: Option<ProgramKind>,
    /// Paths in the project that it deletes, or "$operands" for those that it is given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deletes: List<DeclaredPath>,
    /// Paths in the project that it writes, or "$operands" for those that it is given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: List<DeclaredPath>,
    /// The folder from which its relative paths start. It is set when the policy is loaded.
    #[serde(skip)]
    pub(super) project: PathBuf,
}

impl Program {
    /// What is wrong with a table whose keys are each valid alone.
    pub(super) fn contradiction(&self) -> Option<&'static str> {
        let changes_files = !self.deletes.is_empty() || !self.writes.is_empty();
        match self.is {
            None if !changes_files => {
                Some("a [[program]] needs one of `is`, `deletes` and `writes`")
            }
            Some(ProgramKind::ReadOnly) if changes_files => {
                Some("a [[program]] that is \"read-only\" cannot have `deletes` or `writes`")
            }
            _ => None,
        }
    }

    /// Whether it lets the command through where only listed or reading commands may run.
    pub(super) fn permits(&self) -> bool {
        matches!(self.is, Some(ProgramKind::ReadOnly | ProgramKind::Wrapper))
    }

    fn declaration_for(&self, run: &Run) -> Option<Declaration<'_>> {
        let found = self.command.find_in(run)?;
        Some(Declaration {
            command: self.command.to_string(),
            kind: self.is,
            deletes: &self.deletes,
            writes: &self.writes,
            project: &self.project,
            words_after: found.words_after,
            valued: found.valued,
        })
    }
}

impl DeclaredPrograms for List<Program> {
    fn declarations_for(&self, run: &Run) -> Vec<Declaration<'_>> {
        self.iter()
            .filter_map(|program| program.declaration_for(run))
            .collect()
    }
}

fn keyword(kind: ProgramKind) -> &'static str {
    match kind {
        ProgramKind::Irreversible => "irreversible",
        ProgramKind::ReadOnly => "read-only",
        ProgramKind::Publish => "publish",
        ProgramKind::Test => "test",
        ProgramKind::Wrapper => "wrapper",
    }
}

impl FromStr for ProgramKind {
    type Err = String;

    fn from_str(word: &str) -> Result<ProgramKind, String> {
        KINDS
            .into_iter()
            .find(|&kind| word.eq_ignore_ascii_case(keyword(kind)))
            .ok_or_else(|| unknown("value", word, &KINDS.map(keyword)))
    }
}

impl fmt::Display for ProgramKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(keyword(*self))
    }
}

written_as_text!(ProgramKind, "a word in quotes", "enum": (KINDS.map(keyword)));

impl FromStr for DeclaredPath {
    type Err = String;

    fn from_str(path: &str) -> Result<DeclaredPath, String> {
        const SHOWN_CHARS: usize = 60;
        if path == OPERANDS {
            return Ok(DeclaredPath::Operands);
        }
        let shown = text::excerpt(path, SHOWN_CHARS);
        if path.contains('$') {
            return Err(format!(
                "`{shown}`: the only variable is `{OPERANDS}`, which stands alone"
            ));
        }
        // Other globs in a policy have these. Here they would quietly match too little.
        if path.contains("**") || path.contains('{') {
            return Err(format!(
                "`{shown}`: the wildcards here are `*`, `?` and `[…]`; name a folder for all below it"
            ));
        }
        Ok(DeclaredPath::Fixed(path.replace('\\', "/")))
    }
}

impl fmt::Display for DeclaredPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            DeclaredPath::Operands => f.write_str(OPERANDS),
            DeclaredPath::Fixed(path) => f.write_str(path),
        }
    }
}

written_as_text!(DeclaredPath, r#"a path or "$operands""#);
