//! Reads one file: finds out which format it has, and hands each document to that format's module.
//!
//! The first document that a format recognises settles the format of the whole file. What came
//! before it is held back, since it is worth a complaint only if the file turns out to be a log.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};

use super::documents::{Document, Documents};
use super::emitter::Emitter;
use super::step::Origin;
use super::{claude_code, codex, opencode, opencode_export, openhands, payloads, runs};
use crate::hosts::Object;

/// A file that shows no sign of a format in this many documents has none.
const MAX_UNRECOGNISED: usize = 100;

const SQLITE_HEADER: &[u8] = b"SQLite format 3";

/// The formats that consist of JSON documents. Each has a module of the same name.
#[derive(Clone, Copy)]
enum Format {
    Payloads,
    Runs,
    Codex,
    OpenCodeExport,
    OpenHands,
    ClaudeCode,
}

impl Format {
    /// The format that a document belongs to. Where two would take it, the earlier one wins.
    fn of(json: &Object) -> Option<Format> {
        if payloads::recognises(json) {
            Some(Format::Payloads)
        } else if runs::recognises(json) {
            Some(Format::Runs)
        } else if codex::recognises(json) {
            Some(Format::Codex)
        } else if opencode_export::recognises(json) {
            Some(Format::OpenCodeExport)
        } else if openhands::recognises(json) {
            Some(Format::OpenHands)
        } else if claude_code::recognises(json) {
            Some(Format::ClaudeCode)
        } else {
            None
        }
    }

    /// Emits the events of one document, given both parsed and as text.
    fn read(self, emitter: &mut Emitter, json: &Object, text: &str) -> Result<()> {
        match self {
            Format::Payloads => payloads::read(emitter, json, text),
            Format::Runs => runs::read(emitter, json),
            Format::Codex => codex::read(emitter, json),
            Format::OpenCodeExport => opencode_export::read(emitter, json),
            Format::OpenHands => openhands::read(emitter, json),
            Format::ClaudeCode => claude_code::read(emitter, json),
        }
    }
}

/// A document that came before the file's format was known.
struct Unrecognised {
    line: usize,
    problem: Problem,
}

enum Problem {
    /// It has a `type`, like the notes that a host writes before a conversation's first line.
    Bookkeeping,
    /// It is valid JSON of some other kind.
    Foreign,
    /// It is not a valid JSON object, for this reason.
    Damaged(String),
}

/// Reads a file, or standard input for `-`. Returns whether it has a format that we know.
pub fn read(emitter: &mut Emitter, path: &Path) -> Result<bool> {
    path.clone_into(&mut emitter.path);
    emitter.origin = Origin::start_of(path);
    let input = open(path).with_context(|| format!("cannot read {}", path.display()))?;
    match input {
        Content::Database => opencode::read(emitter),
        Content::Json(input) => read_documents(emitter, Documents::new(input)),
    }
}

enum Content {
    Database,
    Json(Box<dyn BufRead>),
}

fn open(path: &Path) -> io::Result<Content> {
    let mut input: Box<dyn BufRead> = if path == "-" {
        Box::new(io::stdin().lock())
    } else {
        Box::new(BufReader::new(File::open(path)?))
    };
    if input.fill_buf()?.starts_with(SQLITE_HEADER) {
        return Ok(Content::Database);
    }
    Ok(Content::Json(input))
}

fn read_documents(emitter: &mut Emitter, documents: Documents) -> Result<bool> {
    let mut detector = Detector::default();
    for document in documents {
        emitter.origin.line = document.line;
        detector.read(emitter, document)?;
        if detector.held_back.len() > MAX_UNRECOGNISED || emitter.conversation.is_unwanted {
            break;
        }
    }
    detector.report_first_damage(emitter);
    Ok(detector.format.is_some())
}

/// What has been found out about the format of one file.
#[derive(Default)]
struct Detector {
    format: Option<Format>,
    /// Empty once the format is known.
    held_back: Vec<Unrecognised>,
}

impl Detector {
    fn read(&mut self, emitter: &mut Emitter, document: Document) -> Result<()> {
        let text = match document.text {
            Ok(text) => text,
            Err(cause) => {
                self.note_damage(emitter, cause);
                return Ok(());
            }
        };
        let json = match Object::parse(&text) {
            Ok(json) => json,
            Err(error) => {
                self.note_damage(emitter, describe_syntax_error(&error));
                return Ok(());
            }
        };
        self.format = self.format.or_else(|| Format::of(&json));
        let Some(format) = self.format else {
            let problem = if json.has("type") {
                Problem::Bookkeeping
            } else {
                Problem::Foreign
            };
            self.held_back.push(Unrecognised {
                line: document.line,
                problem,
            });
            return Ok(());
        };
        for earlier in self.held_back.drain(..) {
            earlier.report(emitter);
        }
        format.read(emitter, &json, &text)
    }

    fn note_damage(&mut self, emitter: &mut Emitter, cause: String) {
        if self.format.is_some() {
            emitter.skip(&cause);
            return;
        }
        self.held_back.push(Unrecognised {
            line: emitter.origin.line,
            problem: Problem::Damaged(cause),
        });
    }

    /// In a file of no known format, foreign JSON needs no comment, but a damaged document may
    /// well have been ours. A search through the hosts' own folders stays silent about both.
    fn report_first_damage(&self, emitter: &mut Emitter) {
        if emitter.root_filter.is_some() {
            return;
        }
        let first = self
            .held_back
            .iter()
            .find(|document| !matches!(document.problem, Problem::Foreign));
        if let Some(document) = first {
            document.report(emitter);
        }
    }
}

impl Unrecognised {
    fn report(&self, emitter: &mut Emitter) {
        let cause = match &self.problem {
            Problem::Bookkeeping => return,
            Problem::Foreign => payloads::NOT_A_PAYLOAD,
            Problem::Damaged(cause) => cause,
        };
        let origin = Origin {
            line: self.line,
            ..emitter.origin.clone()
        };
        emitter.listener.skip(&origin, cause);
    }
}

/// Leaves out serde's position, which counts from the document's start and not the file's.
fn describe_syntax_error(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let problem = message.split(" at line ").next().unwrap_or_default();
    format!("not valid JSON: {problem}")
}
