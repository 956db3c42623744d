//! Printing for people and for programs.
//!
//! Subcommands print through this module, never with `println!`, which panics on a closed pipe. Colour
//! is taken out where it is not wanted, and recorded text is kept from controlling the terminal.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use anstyle::{AnsiColor, Style};
use anyhow::Result;

use crate::util::{Time, text};

const MAX_CELL_CHARS: usize = 200;
const COLUMN_GAP: &str = "  ";
/// The end of the year 9999, past which RFC 3339 has no spelling.
const LAST_PRINTABLE: Time = Time(253_402_300_799_000_000);

/// Standard output, without colour where that is not wanted.
pub fn stdout() -> impl Write {
    anstream::stdout().lock()
}

/// Prints `text` and a newline.
pub fn line(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(stdout(), "{text}")?)
}

/// Prints `value` as indented JSON.
pub fn json(value: &impl serde::Serialize) -> Result<()> {
    line(escape_controls(&serde_json::to_string_pretty(value)?))
}

/// `value` as JSON on one line.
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

/// Whether the reader has gone away, as `head` does. That is no failure of ours.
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

/// `text` in bold.
pub fn bold(text: &str) -> String {
    let style = Style::new().bold();
    format!("{style}{text}{style:#}")
}

/// `text` in a fainter shade.
pub fn dim(text: &str) -> String {
    let style = Style::new().dimmed();
    format!("{style}{text}{style:#}")
}

/// Prints aligned columns. Cells may hold recorded text, so control characters are taken out.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Result<()> {
    let rows: Vec<[String; N]> = rows
        .into_iter()
        .map(|row| row.map(|cell| text::excerpt(&cell, MAX_CELL_CHARS)))
        .collect();
    let mut widths = header.map(str::len);
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    // The last column needs no padding.
    if let Some(last) = widths.last_mut() {
        *last = 0;
    }
    line(bold(&pad(&header, &widths).join(COLUMN_GAP)))?;
    for row in &rows {
        let cells: Vec<String> = pad(row, &widths).iter().map(|cell| paint(cell)).collect();
        line(cells.join(COLUMN_GAP).trim_end())?;
    }
    Ok(())
}

fn pad(cells: &[impl AsRef<str>], widths: &[usize]) -> Vec<String> {
    cells
        .iter()
        .zip(widths)
        .map(|(cell, &width)| format!("{:width$}", cell.as_ref()))
        .collect()
}

/// Prints an empty line and a table whose rows are a name and its numbers, unless there are no rows.
pub fn counts<'a, const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = (&'a String, Vec<usize>)>,
) -> Result<()> {
    let rows: Vec<[String; N]> = rows
        .into_iter()
        .map(|(name, numbers)| row_of_counts(name, &numbers))
        .collect();
    if rows.is_empty() {
        return Ok(());
    }
    line("")?;
    table(header, rows)
}

fn row_of_counts<const N: usize>(name: &str, numbers: &[usize]) -> [String; N] {
    std::array::from_fn(|column| match column {
        0 => name.to_owned(),
        _ => numbers[column - 1].to_string(),
    })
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
    /// Counts one more verdict.
    pub fn count(&mut self, verdict: &str) {
        let counter = match verdict {
            "deny" => &mut self.deny,
            "ask" => &mut self.ask,
            "rewrite" => &mut self.rewrite,
            _ => &mut self.note,
        };
        *counter += 1;
    }

    /// The counts, from the mildest to the strictest.
    pub fn columns(&self) -> [usize; 4] {
        [self.note, self.rewrite, self.ask, self.deny]
    }
}

/// A time as RFC 3339 spells it, in UTC.
pub fn time(time: Time) -> String {
    humantime::format_rfc3339_seconds(SystemTime::from(time.min(LAST_PRINTABLE))).to_string()
}

/// Reads a duration such as `10m`. A bare number is minutes.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let spelled = if text.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("{text}m")
    } else {
        text.to_owned()
    };
    humantime::parse_duration(&spelled)
        .map_err(|_| "write a duration such as 90s, 10m or 2h".to_owned())
}
