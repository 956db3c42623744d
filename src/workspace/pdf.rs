//! PDF to Markdown. Parsers crash and hang on damaged files, so each runs in a child process.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::{Workspace, files, process};

/// Our own subcommand that stands in for `pdftotext`.
pub const SUBCOMMAND: &str = "pdf-text";
/// For each of the two converters, which together must stay within a hook's time.
pub const TIME_LIMIT: Duration = Duration::from_secs(8);
const MAX_BYTES: u64 = 256 << 20;
const PAGE_END: char = '\x0c';

#[derive(Debug)]
pub enum Failure {
    Damaged,
    Encrypted,
    NoText,
    /// It is past the limit of time or of size.
    TooLong,
    Io(io::Error),
}

/// Returns the Markdown file.
pub fn convert(workspace: &Workspace, pdf: &Path) -> Result<PathBuf, Failure> {
    let (bytes, metadata) = files::read_start(pdf, MAX_BYTES).map_err(Failure::Io)?;
    if metadata.len() > MAX_BYTES {
        return Err(Failure::TooLong);
    }
    let path = workspace.document_path(&bytes, "md");
    if workspace.renew_document(&path) {
        return Ok(path);
    }
    let is_encrypted = || bytes.windows(8).any(|window| window == b"/Encrypt");
    let text = match extract(workspace, pdf) {
        Err(Failure::Damaged | Failure::NoText) if is_encrypted() => Err(Failure::Encrypted),
        other => other,
    }?;
    workspace
        .save_document(&path, &markdown(&text))
        .map_err(Failure::Io)?;
    Ok(path)
}

fn extract(workspace: &Workspace, pdf: &Path) -> Result<String, Failure> {
    let text_from = |command: &mut Command| match process::output(command, TIME_LIMIT) {
        Ok(Some(text)) if text.trim_ascii().is_empty() => Err(Failure::NoText),
        Ok(Some(text)) => Ok(String::from_utf8_lossy(&text).into_owned()),
        Ok(None) => Err(Failure::Damaged),
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(Failure::TooLong),
        Err(error) => Err(Failure::Io(error)),
    };
    let by_poppler = process::installed("pdftotext", workspace)
        .map_err(Failure::Io)
        .and_then(|mut command| text_from(command.args(["-enc", "UTF-8"]).arg(pdf).arg("-")));
    match by_poppler {
        settled @ (Ok(_) | Err(Failure::NoText)) => settled,
        Err(_) => text_from(
            Command::new(std::env::current_exe().map_err(Failure::Io)?)
                .arg(SUBCOMMAND)
                .arg(pdf),
        ),
    }
}

fn markdown(text: &str) -> String {
    let page = |(text, number): (&str, usize)| {
        let text = text
            .trim()
            .replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "");
        format!(
            "## Page {number}\n\n{}\n",
            if text.is_empty() {
                "(no text on this page)"
            } else {
                &text
            }
        )
    };
    text.split_terminator(PAGE_END)
        .zip(1..)
        .map(page)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The text as `pdftotext` gives it, with a form feed after each page. It may panic or never end.
pub fn text_in_this_process(pdf: &Path) -> anyhow::Result<String> {
    let mut document = pdf_extract::Document::load(pdf)?;
    if document.is_encrypted() {
        document.decrypt("")?;
    }
    let pages = document.get_pages();
    anyhow::ensure!(!pages.is_empty(), "{} has no pages", pdf.display());
    let mut text = String::new();
    for &number in pages.keys() {
        let mut page = String::new();
        pdf_extract::output_doc_page(
            &document,
            &mut pdf_extract::PlainTextOutput::new(&mut page),
            number,
        )?;
        text.extend(page.chars().filter(|&c| c != PAGE_END).chain([PAGE_END]));
    }
    Ok(text)
}
