//! `toolrail config`: the merged policy, and where each value came from.
//!
//! What it prints is itself a valid policy file, with each value's layers in a comment.

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::output;
use super::setup::Setup;
use crate::policy::{self, Origins};
use crate::util::text;

/// Lines are padded to this width, so that most comments line up.
const LINE_WIDTH: usize = 39;
const MAX_ORIGIN_CHARS: usize = 300;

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

fn as_toml(settings: &Map<String, Value>, origins: &Origins) -> Result<String> {
    let mut out = String::new();
    for (key, value) in settings {
        match value {
            Value::Object(section) => write_section(&mut out, key, section, origins)?,
            Value::Array(tables) => write_tables(&mut out, key, tables, origins)?,
            _ => {
                let line = with_origin(&assignment(key, value)?, layers_of(key, origins));
                writeln!(out, "{line}")?;
            }
        }
    }
    Ok(out)
}

/// Writes `[name]` and its settings, or nothing if it has none to show.
fn write_section(
    out: &mut String,
    name: &str,
    section: &Map<String, Value>,
    origins: &Origins,
) -> Result<()> {
    let mut lines = Vec::new();
    for (key, value) in section {
        let layers = layers_of(&format!("{name}.{key}"), origins);
        // A list that nobody has filled says nothing; one that was emptied says a lot.
        if *value == json!([]) && layers.is_empty() {
            continue;
        }
        lines.push(with_origin(&assignment(key, value)?, layers));
    }
    if !lines.is_empty() {
        writeln!(out, "\n[{name}]\n{}", lines.join("\n"))?;
    }
    Ok(())
}

/// Writes each `[[name]]`. Such a table comes whole from one layer.
fn write_tables(out: &mut String, name: &str, tables: &[Value], origins: &Origins) -> Result<()> {
    for (table, layer) in tables.iter().zip(layers_of(name, origins)) {
        let header = with_origin(&format!("[[{name}]]"), std::slice::from_ref(layer));
        writeln!(out, "\n{header}")?;
        for (key, value) in table.as_object().into_iter().flatten() {
            writeln!(out, "{}", assignment(key, value)?)?;
        }
    }
    Ok(())
}

fn layers_of<'a>(dotted_key: &str, origins: &'a Origins) -> &'a [String] {
    origins.get(dotted_key).map_or(&[], Vec::as_slice)
}

/// `key = value`, in TOML.
fn assignment(key: &str, value: &Value) -> Result<String> {
    let value = toml::Value::try_from(value)?;
    let needs_quotes =
        key.contains(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'));
    if needs_quotes {
        return Ok(format!("\"{key}\" = {value}"));
    }
    Ok(format!("{key} = {value}"))
}

fn with_origin(line: &str, layers: &[String]) -> String {
    let mut layers = layers.to_vec();
    layers.dedup();
    let origin = if layers.is_empty() {
        "default".into()
    } else {
        text::excerpt(&layers.join(" + "), MAX_ORIGIN_CHARS)
    };
    format!("{line:<LINE_WIDTH$} # {origin}")
}
