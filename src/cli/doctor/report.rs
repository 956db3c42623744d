//! What `doctor` found, and how it is printed.
//!
//! A problem means that the project is not guarded as it should be, and makes `doctor` fail. A note
//! is only worth knowing. The serialised fields are released as `doctor --json`.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::trial::PROBE;
use crate::cli::output;
use crate::util::text;

/// The findings about a project. Its own notes and problems concern every host.
pub struct Report {
    project: PathBuf,
    pub notes: Vec<String>,
    pub problems: Vec<String>,
    pub hosts: Vec<HostReport>,
}

/// The findings about one host.
#[derive(Default, Serialize)]
pub struct HostReport {
    /// The name that `--host` takes.
    pub host: &'static str,
    #[serde(skip)]
    pub title: &'static str,
    /// The settings files that hold our entries, or that may hold them and cannot be read.
    pub files: Vec<String>,
    /// The project is wired for this host, but the linked work tree that we are in is not.
    #[serde(skip)]
    pub is_unguarded_worktree: bool,
    /// A note that is worth giving even if the host is not wired in any other way.
    #[serde(skip)]
    pub disabled_plugin: Option<String>,
    /// How many hooks ran and answered as they should.
    pub working: usize,
    /// The message with which the pre hook refused the probe.
    pub refusal: Option<String>,
    /// When the host itself last ran a hook in this project.
    pub last_called: Option<String>,
    pub notes: Vec<String>,
    pub problems: Vec<String>,
}

impl Report {
    pub fn new(project: &Path) -> Report {
        Report {
            project: project.to_owned(),
            notes: Vec::new(),
            problems: Vec::new(),
            hosts: Vec::new(),
        }
    }

    pub fn is_healthy(&self) -> bool {
        self.problems.is_empty() && self.hosts.iter().all(|host| host.problems.is_empty())
    }

    pub fn print_json(&self) -> Result<()> {
        output::json(&json!({
            "project": self.project.to_string_lossy(),
            "healthy": self.is_healthy(),
            "notes": self.notes,
            "problems": self.problems,
            "hosts": self.hosts,
        }))
    }

    pub fn print(&self) -> Result<()> {
        output::line(format_args!("Project: {}", self.project.display()))?;
        print_findings(&self.notes, &self.problems)?;
        self.hosts.iter().try_for_each(HostReport::print)
    }
}

impl HostReport {
    /// Whether anyone has tried to wire this host for the project.
    pub fn is_in_use(&self) -> bool {
        !self.files.is_empty() || self.is_unguarded_worktree
    }

    /// A missing executable or a switch affects every entry in the same way, which is said once.
    pub fn add_problem(&mut self, problem: String) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn print(&self) -> Result<()> {
        let files = if self.files.is_empty() {
            "not wired".to_owned()
        } else {
            self.files.join(", ")
        };
        output::line(format_args!("\n{}: {files}", output::bold(self.title)))?;

        if self.working > 0 {
            print_labelled("ok", format!("{} ran", text::count(self.working, "hook")))?;
        }
        if let Some(message) = &self.refusal {
            print_labelled("ok", format!("`{PROBE}` is refused: {message}"))?;
        }
        match &self.last_called {
            Some(time) => print_labelled("ok", format!("it last called toolrail at {time}"))?,
            None => print_labelled("note", "it has not called toolrail in this project yet")?,
        }
        print_findings(&self.notes, &self.problems)
    }
}

fn print_findings(notes: &[String], problems: &[String]) -> Result<()> {
    for note in notes {
        print_labelled("note", note)?;
    }
    for problem in problems {
        print_labelled("problem", problem)?;
    }
    Ok(())
}

fn print_labelled(label: &str, line: impl Display) -> Result<()> {
    output::line(format_args!("  {label:9}{line}"))
}
