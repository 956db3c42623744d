//! What to replay: the arguments that `replay` and `report` share, and the reading of those logs.
//!
//! Progress and damaged lines are reported on standard error, so that standard output holds nothing
//! but the result.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::player::Options;
use super::progress::Progress;
use crate::cli::setup::Setup;
use crate::model::EventKind;
use crate::transcripts::{self, Listener, Origin, Reader, Step};
use crate::util::text;

// How many characters a message spends on each thing that it quotes.
const FOLDER_LIST_CHARS: usize = 500;
const FILE_LIST_CHARS: usize = 200;
const FILE_NAME_CHARS: usize = 400;
const CAUSE_CHARS: usize = 200;

/// Takes each step. It must clear the progress line before it prints anything.
type Play<'a> = dyn FnMut(Step, &mut Progress) -> Result<()> + 'a;

#[derive(clap::Args)]
#[group(skip)]
pub struct Input {
    /// Payloads, recordings, hosts' histories, or folders of them; `-` is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Find this project's past sessions in Claude Code, Codex, OpenCode and OpenHands
    #[arg(long)]
    history: bool,
    /// Try this policy in place of the project's
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Judge payloads as histories are, without the disk; for a recording whose files have since changed
    #[arg(long)]
    no_disk: bool,
}

impl Input {
    /// Whether any of these arguments was given.
    pub fn is_given(&self) -> bool {
        self.history || !self.files.is_empty() || self.policy.is_some() || self.no_disk
    }

    /// Whether `file` is one of the named files, under any of its paths.
    pub fn includes(&self, file: &Path) -> bool {
        let Ok(file) = dunce::canonicalize(file) else {
            return false;
        };
        self.files
            .iter()
            .any(|named| dunce::canonicalize(named).is_ok_and(|named| named == file))
    }

    /// How the steps are to be judged.
    pub fn options(&self) -> Options {
        Options {
            policy: self.policy.clone(),
            no_disk: self.no_disk,
            live_state: false,
        }
    }

    /// What is being replayed, for messages.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self
            .files
            .iter()
            .map(|file| file.display().to_string())
            .collect();
        if self.history {
            names.push("past sessions".to_owned());
        }
        names
    }

    /// Hands each step to `play`, and returns how many damaged lines were skipped.
    ///
    /// Finding no step at all is an error.
    pub fn read(&self, play: &mut Play) -> Result<usize> {
        self.check_files()?;
        let project = Setup::here()?.workspace.project;
        let is_in_project = |dir: &Path| project.relative(dir).is_some();
        let mut feed = Feed {
            play,
            progress: Progress::new(),
            steps: 0,
            skipped: 0,
        };
        let mut reader = Reader::new(&mut feed);
        for file in &self.files {
            reader.read(file)?;
        }
        if self.history {
            reader.read_past(&project.root, &is_in_project)?;
        }
        if feed.steps == 0 {
            return Err(self.nothing_found(&project.root));
        }
        Ok(feed.skipped)
    }

    /// A mistyped name is reported before the files ahead of it have been replayed.
    fn check_files(&self) -> Result<()> {
        if self.files.is_empty() && !self.history {
            bail!("nothing to replay; name a file or a folder, or pass --history");
        }
        for file in &self.files {
            if file != Path::new("-") {
                file.metadata()
                    .with_context(|| format!("cannot read {}", file.display()))?;
            }
        }
        Ok(())
    }

    fn nothing_found(&self, project: &Path) -> anyhow::Error {
        if !self.files.is_empty() {
            let names = text::list(&self.names(), FILE_LIST_CHARS);
            return anyhow!("nothing to replay was found in {names}");
        }
        let folders = transcripts::history_folders(project);
        let folders: Vec<_> = folders
            .iter()
            .map(|folder| folder.to_string_lossy())
            .collect();
        let folders = text::list(&folders, FOLDER_LIST_CHARS);
        anyhow!("no past session of this project was found in {folders}")
    }
}

/// Passes steps on from the reader, counting them and reporting what is skipped.
struct Feed<'a, 'p> {
    play: &'a mut Play<'p>,
    progress: Progress,
    steps: usize,
    skipped: usize,
}

impl Listener for Feed<'_, '_> {
    fn step(&mut self, step: Step) -> Result<()> {
        self.steps += 1;
        if matches!(step.event.kind, EventKind::Before(_)) {
            self.progress.count_call(&step.origin);
        }
        (self.play)(step, &mut self.progress)
    }

    fn skip(&mut self, origin: &Origin, cause: &str) {
        self.skipped += 1;
        self.progress.clear();
        let file = text::excerpt(&origin.file, FILE_NAME_CHARS);
        let cause = text::excerpt(cause, CAUSE_CHARS);
        let line = origin.line;
        writeln!(
            io::stderr(),
            "toolrail: {file}: skipped line {line}: {cause}"
        )
        .ok();
    }
}
