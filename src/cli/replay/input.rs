//! What to replay, as `replay` and `report` both take it; with progress and damage on standard error.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::player::Options;
use crate::cli::setup::Setup;
use crate::model::EventKind;
use crate::transcripts::{self, Listener, Origin, Reader, Step};
use crate::util::text;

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
    pub fn is_given(&self) -> bool {
        self.history || !self.files.is_empty() || self.policy.is_some() || self.no_disk
    }

    pub fn has(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|file| {
            self.files
                .iter()
                .any(|it| it.canonicalize().is_ok_and(|it| it == file))
        })
    }

    pub fn options(&self) -> Options {
        Options {
            policy: self.policy.clone(),
            no_disk: self.no_disk,
            live_state: false,
        }
    }

    /// Hands each step to `play`, and returns how many damaged lines were skipped.
    pub fn read(&self, play: &mut dyn FnMut(Step, &mut Progress) -> Result<()>) -> Result<usize> {
        if self.files.is_empty() && !self.history {
            bail!("nothing to replay; name a file or a folder, or pass --history");
        }
        for file in self.files.iter().filter(|file| **file != Path::new("-")) {
            file.metadata()
                .with_context(|| format!("cannot read {}", file.display()))?;
        }
        let project = Setup::here()?.workspace.project;
        let is_ours = |dir: &Path| project.relative(dir).is_some();
        let mut feed = Feed {
            play,
            progress: Progress::new(),
            steps: 0,
            skipped: 0,
        };
        let mut reader = Reader::new(&mut feed);
        self.files.iter().try_for_each(|file| reader.read(file))?;
        if self.history {
            reader.read_past(&project.root, &is_ours)?;
        }
        match feed.steps {
            0 if self.files.is_empty() => {
                let places = transcripts::history_folders(&project.root);
                let places: Vec<_> = places.iter().map(|dir| dir.to_string_lossy()).collect();
                bail!(
                    "no past session of this project was found in {}",
                    text::list(&places, 500)
                )
            }
            0 => bail!(
                "nothing to replay was found in {}",
                text::list(&self.names(), 200)
            ),
            _ => Ok(feed.skipped),
        }
    }

    pub fn names(&self) -> Vec<String> {
        let files = self.files.iter().map(|file| file.display().to_string());
        files
            .chain(self.history.then(|| "past sessions".to_owned()))
            .collect()
    }
}

struct Feed<'p> {
    play: &'p mut dyn FnMut(Step, &mut Progress) -> Result<()>,
    progress: Progress,
    steps: usize,
    skipped: usize,
}

impl Listener for Feed<'_> {
    fn step(&mut self, step: Step) -> Result<()> {
        self.steps += 1;
        if matches!(step.event.kind, EventKind::Before(_)) {
            self.progress.advance(&step.origin);
        }
        (self.play)(step, &mut self.progress)
    }

    fn skip(&mut self, origin: &Origin, cause: &str) {
        self.skipped += 1;
        self.progress.clear();
        let (file, cause) = (text::excerpt(&origin.file, 400), text::excerpt(cause, 200));
        writeln!(
            io::stderr(),
            "toolrail: {file}: skipped line {}: {cause}",
            origin.line
        )
        .ok();
    }
}

/// One line that a terminal redraws; in a log, a new one now and then.
pub struct Progress {
    on_terminal: bool,
    last: Instant,
    calls: usize,
    /// Of what is on the screen.
    width: usize,
}

impl Progress {
    fn new() -> Progress {
        Progress {
            on_terminal: io::stderr().is_terminal(),
            last: Instant::now(),
            calls: 0,
            width: 0,
        }
    }

    fn advance(&mut self, origin: &Origin) {
        self.calls += 1;
        if self.last.elapsed() < Duration::from_millis(if self.on_terminal { 250 } else { 10_000 })
        {
            return;
        }
        self.clear();
        let name = text::excerpt(origin.file.rsplit('/').next().unwrap_or_default(), 30);
        let line = format!("replayed {} calls, at {name}:{}", self.calls, origin.line);
        write!(
            io::stderr(),
            "{line}{}",
            if self.on_terminal { "" } else { "\n" }
        )
        .ok();
        self.width = if self.on_terminal {
            line.chars().count()
        } else {
            0
        };
        self.last = Instant::now();
    }

    /// Makes way for other output.
    pub fn clear(&mut self) {
        if self.width > 0 {
            write!(
                io::stderr(),
                "\r{}\r",
                " ".repeat(std::mem::take(&mut self.width))
            )
            .ok();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
