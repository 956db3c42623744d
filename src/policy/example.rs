//! The entries of a rule's `matches` and `passes`, which `toolrail test` tries.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A command, a tool's name, a path, a URL, or lines of a file.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a string, or a table with `text` and either of `path` and `prompt`"
)]
pub enum Example {
    Plain(String),
    InContext {
        /// The example itself.
        text: String,
        /// The file that holds those lines.
        path: Option<String>,
        /// What the user has said.
        prompt: Option<String>,
    },
}

impl Example {
    pub fn text(&self) -> &str {
        match self {
            Example::Plain(text) | Example::InContext { text, .. } => text,
        }
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Example::Plain(_) => None,
            Example::InContext { path, .. } => path.as_deref(),
        }
    }

    pub fn prompt(&self) -> Option<&str> {
        match self {
            Example::Plain(_) => None,
            Example::InContext { prompt, .. } => prompt.as_deref(),
        }
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.text())?;
        if let Some(path) = self.path() {
            write!(f, " in {path}")?;
        }
        if let Some(prompt) = self.prompt() {
            write!(f, " after the prompt \"{prompt}\"")?;
        }
        Ok(())
    }
}
