//! Saved payloads, recordings and other programs' logs, as events for a replay. A file per format.

mod claude_code;
mod codex;
mod conversation;
mod documents;
mod opencode;
mod openhands;
mod payloads;
mod runs;

use std::collections::HashSet;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail};

use self::conversation::Conversation;
use self::documents::Documents;
use crate::hosts::Object;
use crate::model::Event;
use crate::util::{Time, paths, text};
use crate::workspace::user;

/// A file that shows no sign of a format in this many documents has none.
const PATIENCE: usize = 100;

pub trait Listener {
    fn step(&mut self, step: Step) -> Result<()>;

    /// Something could not be read, and is left out.
    fn skip(&mut self, origin: &Origin, cause: &str);
}

pub struct Step {
    pub event: Event,
    pub at: Time,
    pub origin: Origin,
    /// `None` for a hook's own payload.
    pub history: Option<Rc<History>>,
}

/// A conversation that is over. Its calls took place whatever we say, among files that have since changed.
pub struct History {
    /// Where the host started, if the log says.
    pub root: Option<PathBuf>,
    /// How the task ended, in formats that know.
    pub outcome: Option<String>,
}

#[derive(Clone, Default)]
pub struct Origin {
    pub file: Rc<str>,
    /// In a database, the row.
    pub line: usize,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", text::excerpt(&self.file, 400), self.line)
    }
}

struct Format {
    recognises: fn(&Object) -> bool,
    read: fn(&mut Reader, &Object, &str) -> Result<()>,
}

static FORMATS: [&Format; 5] = [
    &payloads::FORMAT,
    &runs::FORMAT,
    &codex::FORMAT,
    &openhands::FORMAT,
    &claude_code::FORMAT,
];

pub struct Reader<'a> {
    listener: &'a mut dyn Listener,
    /// Chooses conversations by where they started.
    only: Option<&'a dyn Fn(&Path) -> bool>,
    path: PathBuf,
    origin: Origin,
    conversation: Conversation,
    /// Subagents' logs that have been read in their parents' turn.
    nested: HashSet<PathBuf>,
}

impl<'a> Reader<'a> {
    pub fn new(listener: &'a mut dyn Listener) -> Reader<'a> {
        Reader {
            listener,
            only: None,
            path: PathBuf::new(),
            origin: Origin::default(),
            conversation: Conversation::default(),
            nested: HashSet::new(),
        }
    }

    /// Reads a file, a folder, or `-` for standard input.
    pub fn read(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            return self.folder(path);
        }
        if !self.nested.contains(path) && !self.transcript(path)? {
            bail!(
                "{} holds no hook payload, recording or history that toolrail knows",
                path.display()
            );
        }
        Ok(())
    }

    /// Reads the conversations that the hosts have kept, and that started in a folder which `wanted` accepts.
    pub fn read_past(&mut self, project: &Path, wanted: &'a dyn Fn(&Path) -> bool) -> Result<()> {
        self.only = Some(wanted);
        let read = kept_in(project)
            .iter()
            .filter(|dir| dir.is_dir())
            .try_for_each(|dir| self.folder(dir));
        self.only = None;
        read
    }

    fn folder(&mut self, dir: &Path) -> Result<()> {
        // The folder beside a Claude Code transcript is read with that transcript.
        let enters = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || !entry.file_type().is_dir()
                || !text::among(
                    paths::name(entry.path()),
                    ".git node_modules snapshot storage",
                ) && !entry.path().with_added_extension("jsonl").exists()
        };
        for entry in walkdir::WalkDir::new(dir)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(enters)
        {
            let path = entry
                .as_ref()
                .map_or_else(|error| error.path().unwrap_or(dir), |it| it.path());
            let ending = path
                .extension()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            let readable = match &entry {
                Ok(_)
                    if !text::among(&ending, "json jsonl ndjson gz db sqlite")
                        || !path.is_file() =>
                {
                    continue;
                }
                Ok(_) => File::open(path).map_err(|error| error.to_string()),
                Err(error) => Err(error.to_string()),
            };
            match readable {
                Ok(_) => drop(self.transcript(path)?),
                Err(cause) => self.listener.skip(
                    &Origin {
                        file: path.to_string_lossy().into(),
                        line: 1,
                    },
                    &cause,
                ),
            }
        }
        Ok(())
    }

    /// Returns whether the file has a format that we know.
    fn transcript(&mut self, path: &Path) -> Result<bool> {
        if !openhands::is_event_file(path) {
            self.conversation = Conversation::default();
        }
        let is_known = self.file(path)?;
        claude_code::finish(self)?;
        Ok(is_known)
    }

    fn file(&mut self, path: &Path) -> Result<bool> {
        path.clone_into(&mut self.path);
        self.origin = Origin {
            file: path.to_string_lossy().into(),
            line: 1,
        };
        let failure = || format!("cannot read {}", path.display());
        let mut input: Box<dyn BufRead> = if path == "-" {
            Box::new(io::stdin().lock())
        } else {
            Box::new(BufReader::new(File::open(path).with_context(failure)?))
        };
        if input
            .fill_buf()
            .with_context(failure)?
            .starts_with(b"SQLite format 3")
        {
            return opencode::read(self);
        }
        let (mut format, mut strays) = (None, Vec::new());
        for (line, document) in Documents::new(input) {
            self.origin.line = line;
            let parsed = document.as_ref().map_err(String::clone).and_then(|text| {
                Ok((
                    Object::parse(text).map_err(|error| documents::syntax_error(&error))?,
                    text,
                ))
            });
            if let (None, Ok((json, _))) = (format, &parsed) {
                format = FORMATS.iter().find(|format| (format.recognises)(json));
            }
            match (format, parsed) {
                (Some(format), Ok((json, text))) => {
                    self.report(std::mem::take(&mut strays));
                    (format.read)(self, &json, text)?;
                }
                (Some(_), Err(cause)) => self.skip(&cause),
                // A host's bookkeeping may come before its first telling line.
                (None, Ok((json, _))) if json.has("type") => strays.push((line, None)),
                (None, Ok(_)) => strays.push((line, Some(payloads::STRAY.to_owned()))),
                (None, Err(cause)) => strays.push((line, Some(cause))),
            }
            if strays.len() > PATIENCE || self.conversation.is_unwanted {
                break;
            }
        }
        // Foreign JSON needs no comment, but a document that is damaged may well have been ours.
        strays
            .retain(|(_, cause)| self.only.is_none() && cause.as_deref() != Some(payloads::STRAY));
        strays.truncate(1);
        self.report(strays);
        Ok(format.is_some())
    }

    fn report(&mut self, strays: Vec<(usize, Option<String>)>) {
        for (line, cause) in strays {
            if let Some(cause) = cause {
                self.listener.skip(
                    &Origin {
                        line,
                        ..self.origin.clone()
                    },
                    &cause,
                );
            }
        }
    }

    fn skip(&mut self, cause: &str) {
        self.listener.skip(&self.origin, cause);
    }

    fn wants(&self, root: Option<&Path>) -> bool {
        let real = |root: &Path| fs::canonicalize(root).unwrap_or_else(|_| root.to_owned());
        self.only
            .is_none_or(|wanted| root.is_some_and(|root| wanted(&real(root))))
    }
}

/// The folders in which the hosts keep their histories.
pub fn kept_in(project: &Path) -> Vec<PathBuf> {
    let home = user::home().unwrap_or_default();
    let base = |variable: &str, usual: &str| {
        std::env::var_os(variable)
            .filter(|dir| !dir.is_empty())
            .map_or_else(|| home.join(usual), PathBuf::from)
    };
    vec![
        base("CLAUDE_CONFIG_DIR", ".claude").join("projects"),
        base("CODEX_HOME", ".codex").join("sessions"),
        base("CODEX_HOME", ".codex").join("archived_sessions"),
        base("XDG_DATA_HOME", ".local/share").join("opencode"),
        base("OPENHANDS_PERSISTENCE_DIR", ".openhands").join("conversations"),
        project.join(".conversations"),
        project.join("workspace/conversations"),
    ]
}
