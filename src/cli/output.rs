//! Printing for people and for programs. Nothing here panics on a closed pipe.

use std::io::{self, Write};
use std::time::SystemTime;

use anstyle::{AnsiColor, Style};
use anyhow::Result;

use crate::util::{Time, text};

/// Standard output, without colour where that is not wanted.
pub fn stdout() -> impl Write {
    anstream::stdout().lock()
}

pub fn line(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(stdout(), "{text}")?)
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    line(escape_controls(&serde_json::to_string_pretty(value)?))
}

pub fn json_line(value: &impl serde::Serialize) -> Result<String> {
    Ok(escape_controls(&serde_json::to_string(value)?))
}

/// JSON may hold DEL and the C1 controls as they are, and a terminal would obey them.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '\u{7F}'..='\u{9F}' => escaped.push_str(&format!("\\u{:04x}", u32::from(c))),
            c => escaped.push(c),
        }
    }
    escaped
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// A verdict in its colour; any other text as it is.
pub fn paint(word: &str) -> String {
    let colour = match word.trim_end() {
        "deny" => AnsiColor::Red,
        "ask" => AnsiColor::Yellow,
        "note" | "rewrite" => AnsiColor::Cyan,
        "pass" => AnsiColor::Green,
        _ => return word.to_owned(),
    };
    let style = colour.on_default();
    format!("{style}{word}{style:#}")
}

pub fn bold(text: &str) -> String {
    let style = Style::new().bold();
    format!("{style}{text}{style:#}")
}

pub fn dim(text: &str) -> String {
    let style = Style::new().dimmed();
    format!("{style}{text}{style:#}")
}

/// Aligned columns. Cells may hold recorded text, so control characters are taken out.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Result<()> {
    let rows: Vec<[String; N]> = rows
        .into_iter()
        .map(|row| row.map(|cell| text::excerpt(&cell, 200)))
        .collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .fold(header[column].len(), usize::max)
    });
    let pad = |(column, cell): (usize, &str)| {
        format!(
            "{cell:width$}",
            width = if column + 1 < N { widths[column] } else { 0 }
        )
    };
    line(bold(
        &header
            .into_iter()
            .enumerate()
            .map(pad)
            .collect::<Vec<_>>()
            .join("  "),
    ))?;
    rows.iter().try_for_each(|row| {
        line(
            row.iter()
                .map(String::as_str)
                .enumerate()
                .map(pad)
                .map(|cell| paint(&cell))
                .collect::<Vec<_>>()
                .join("  ")
                .trim_end(),
        )
    })
}

/// A table of numbers by name, after an empty line; nothing if there are none.
pub fn counts<'a, const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = (&'a String, Vec<usize>)>,
) -> Result<()> {
    let row = |(name, numbers): (&String, Vec<usize>)| {
        std::array::from_fn(|column| {
            if column == 0 {
                name.clone()
            } else {
                numbers[column - 1].to_string()
            }
        })
    };
    let rows: Vec<[String; N]> = rows.into_iter().map(row).collect();
    if rows.is_empty() {
        Ok(())
    } else {
        line("").and_then(|()| table(header, rows))
    }
}

/// How often a rule spoke in each way.
#[derive(Default, serde::Serialize)]
pub struct Levels {
    note: usize,
    rewrite: usize,
    ask: usize,
    deny: usize,
}

impl Levels {
    pub fn count(&mut self, verdict: &str) {
        *match verdict {
            "deny" => &mut self.deny,
            "ask" => &mut self.ask,
            "rewrite" => &mut self.rewrite,
            _ => &mut self.note,
        } += 1;
    }

    pub fn columns(&self) -> [usize; 4] {
        [self.note, self.rewrite, self.ask, self.deny]
    }
}

/// RFC 3339, in UTC.
pub fn time(time: Time) -> String {
    const LAST_PRINTABLE: Time = Time(253_402_300_799_000_000);
    humantime::format_rfc3339_seconds(SystemTime::from(time.min(LAST_PRINTABLE))).to_string()
}

/// A duration such as `10m`. A bare number is minutes.
pub fn parse_duration(text: &str) -> Result<std::time::Duration, String> {
    let spelled = if text.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("{text}m")
    } else {
        text.to_owned()
    };
    humantime::parse_duration(&spelled)
        .map_err(|_| "write a duration such as 90s, 10m or 2h".to_owned())
}
