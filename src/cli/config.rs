//! `toolrail config`: the merged policy, and where each value came from.

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::output;
use super::setup::Setup;
use crate::policy::{self, Origins};
use crate::util::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolrail config\n  toolrail config --profile review --json")]
pub struct Args {
    /// Lay this profile over the policy [default: $TOOLRAIL_PROFILE]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the JSON Schema of policy files, for editors
    #[arg(long, conflicts_with = "profile")]
    schema: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    if args.schema {
        output::json(&policy::json_schema())?;
        return Ok(ExitCode::SUCCESS);
    }
    let (policy, origins) =
        Setup::here()?.with_profile(args.profile.as_ref(), policy::load_with_origins)?;
    let settings = policy::to_json(&policy)?;
    if args.json {
        output::json(&json!({ "policy": settings, "origins": origins }))?;
    } else if let Value::Object(settings) = &settings {
        output::line(as_toml(settings, &origins)?.trim_end())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A policy file that says the same, with each line's layers in a comment.
fn as_toml(settings: &Map<String, Value>, origins: &Origins) -> Result<String> {
    let mut out = String::new();
    let layers_of = |path: &str| origins.get(path).map_or(&[][..], Vec::as_slice);
    for (key, value) in settings {
        match value {
            Value::Object(section) => {
                // A list that nobody has filled says nothing; one that was emptied says a lot.
                let lines = section
                    .iter()
                    .map(|(inner, value)| (inner, value, layers_of(&format!("{key}.{inner}"))));
                let lines: Vec<_> = lines
                    .filter(|(_, value, layers)| **value != json!([]) || !layers.is_empty())
                    .collect();
                if !lines.is_empty() {
                    writeln!(out, "\n[{key}]")?;
                }
                for (inner, value, layers) in lines {
                    writeln!(out, "{}", with_origin(&setting(inner, value)?, layers))?;
                }
            }
            Value::Array(tables) => {
                for (table, layer) in tables.iter().zip(layers_of(key).chunks(1)) {
                    writeln!(out, "\n{}", with_origin(&format!("[[{key}]]"), layer))?;
                    for (inner, value) in table.as_object().into_iter().flatten() {
                        writeln!(out, "{}", setting(inner, value)?)?;
                    }
                }
            }
            value => writeln!(
                out,
                "{}",
                with_origin(&setting(key, value)?, layers_of(key))
            )?,
        }
    }
    Ok(out)
}

fn setting(key: &str, value: &Value) -> Result<String> {
    let is_bare = key
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let key = if is_bare {
        key.to_owned()
    } else {
        format!("\"{key}\"")
    };
    Ok(format!("{key} = {}", toml::Value::try_from(value)?))
}

fn with_origin(line: &str, layers: &[String]) -> String {
    let mut layers = layers.to_vec();
    layers.dedup();
    let origin = if layers.is_empty() {
        "default".into()
    } else {
        text::excerpt(&layers.join(" + "), 300)
    };
    format!("{line:<39} # {origin}")
}
