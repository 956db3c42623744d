//! Chooses between JSON and YAML, the two languages of settings files.
//!
//! Both parse to a `serde_json::Value`, so the code that looks at a document serves either.

use anyhow::Result;
use serde_json::Value;

use super::items::Addition;
use super::{json, yaml};

/// The language of a host's settings file.
#[derive(Clone, Copy)]
pub enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    /// Goes by the text, since JSON is also YAML and some programs write a YAML file so.
    pub fn of(text: &str) -> Syntax {
        let text = text.trim();
        // A slash opens a comment. An empty collection is how a YAML file says that it is empty.
        if text.starts_with(['{', '[', '/']) && !matches!(text, "{}" | "[]") {
            Syntax::Json
        } else {
            Syntax::Yaml
        }
    }

    pub fn parse(self, text: &str) -> Result<Value> {
        match self {
            Syntax::Json => json::parse(text),
            Syntax::Yaml => yaml::parse(text),
        }
    }

    /// Takes our items out of `text` and puts `additions` in. The caller must check the result.
    pub fn edit(self, text: &str, additions: &[Addition]) -> Result<String> {
        match self {
            Syntax::Json => json::edit(text, additions),
            Syntax::Yaml => Ok(yaml::edit(text, additions)),
        }
    }
}

/// Parses JSON, with or without comments, or YAML. The result is null if the text is neither.
pub fn parse(text: &str) -> Value {
    let text = text.trim_start_matches('\u{FEFF}');
    json::parse(text)
        .or_else(|_| yaml::parse(text))
        .unwrap_or_default()
}
