//! Converts a PDF to Markdown, for hosts whose tools cannot read one.
//!
//! The text comes from Poppler's `pdftotext` if the user has it, and otherwise from the `pdf-extract`
//! crate. Parsers crash and hang on damaged files, so either runs in a child process with a time limit.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use pdf_extract::{Document, PlainTextOutput};

use super::machine::Workspace;
use super::{files, process};

/// Our own hidden subcommand, which stands in for `pdftotext`.
pub const SUBCOMMAND: &str = "pdf-text";
/// The limit for each of the two converters, which together must stay within a hook's time.
pub const TIME_LIMIT: Duration = Duration::from_secs(8);
const MAX_BYTES: u64 = 256 << 20;
/// Both converters print a form feed after each page.
const PAGE_END: char = '\x0c';

/// Why a PDF could not be converted.
#[derive(Debug)]
pub enum Failure {
    Damaged,
    Encrypted,
    /// It holds only pictures, as a scan does.
    NoText,
    /// It is past the limit of time or of size.
    TooLong,
    Io(io::Error),
}

/// Converts `pdf`, unless that has been done before, and returns the path of the Markdown file.
pub fn convert(workspace: &Workspace, pdf: &Path) -> Result<PathBuf, Failure> {
    let (bytes, metadata) = files::read_start(pdf, MAX_BYTES).map_err(Failure::Io)?;
    if metadata.len() > MAX_BYTES {
        return Err(Failure::TooLong);
    }
    let path = workspace.document_path(&bytes, "md");
    if workspace.renew_document(&path) {
        return Ok(path);
    }
    let text = match extract_text(workspace, pdf) {
        Ok(text) => text,
        Err(Failure::Damaged | Failure::NoText) if files::contains_bytes(&bytes, b"/Encrypt") => {
            return Err(Failure::Encrypted);
        }
        Err(failure) => return Err(failure),
    };
    workspace
        .save_document(&path, &to_markdown(&text))
        .map_err(Failure::Io)?;
    Ok(path)
}

fn extract_text(workspace: &Workspace, pdf: &Path) -> Result<String, Failure> {
    if let Ok(mut poppler) = process::installed("pdftotext", workspace) {
        let result = run_converter(poppler.args(["-enc", "UTF-8"]).arg(pdf).arg("-"));
        // Where Poppler finds no text, a second converter would find none either.
        if matches!(result, Ok(_) | Err(Failure::NoText)) {
            return result;
        }
    }
    let this_program = env::current_exe().map_err(Failure::Io)?;
    run_converter(Command::new(this_program).arg(SUBCOMMAND).arg(pdf))
}

fn run_converter(command: &mut Command) -> Result<String, Failure> {
    let output = match process::run(command, &[], TIME_LIMIT) {
        Ok(output) => output,
        Err(error) if error.kind() == io::ErrorKind::TimedOut => return Err(Failure::TooLong),
        Err(error) => return Err(Failure::Io(error)),
    };
    if !output.status.success() {
        return Err(Failure::Damaged);
    }
    if output.stdout.trim_ascii().is_empty() {
        return Err(Failure::NoText);
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn to_markdown(text: &str) -> String {
    let pages: Vec<String> = text
        .split_terminator(PAGE_END)
        .enumerate()
        .map(|(index, page)| page_to_markdown(index + 1, page))
        .collect();
    pages.join("\n")
}

fn page_to_markdown(number: usize, text: &str) -> String {
    let text = text
        .trim()
        .replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "");
    let body = if text.is_empty() {
        "(no text on this page)"
    } else {
        &text
    };
    format!("## Page {number}\n\n{body}\n")
}

/// The text as `pdftotext` would print it. This may panic or never end, so only [`SUBCOMMAND`] calls it.
pub fn text_in_this_process(pdf: &Path) -> anyhow::Result<String> {
    let mut document = Document::load(pdf)?;
    if document.is_encrypted() {
        // Many files are encrypted only to restrict printing, and open with an empty password.
        document.decrypt("")?;
    }
    let pages = document.get_pages();
    anyhow::ensure!(!pages.is_empty(), "{} has no pages", pdf.display());
    let mut text = String::new();
    for &number in pages.keys() {
        let mut page = String::new();
        pdf_extract::output_doc_page(&document, &mut PlainTextOutput::new(&mut page), number)?;
        text.extend(page.chars().filter(|&c| c != PAGE_END));
        text.push(PAGE_END);
    }
    Ok(text)
}
