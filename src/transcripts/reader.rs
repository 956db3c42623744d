//! Finds the logs to read: named files, whole folders, or the places where hosts keep histories.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::conversation::Conversation;
use super::emitter::Emitter;
use super::step::{Listener, Origin};
use super::{claude_code, file, openhands};
use crate::util::paths;
use crate::workspace::user;

/// In a folder, only files with these extensions are looked at.
const LOG_EXTENSIONS: &[&str] = &["json", "jsonl", "ndjson", "gz", "db", "sqlite"];

/// These hold many files and no log. The last two lie beside OpenCode's database.
const SKIPPED_FOLDERS: &[&str] = &[".git", "node_modules", "snapshot", "storage"];

/// Reads logs of any format that we know, and hands their events to a [`Listener`].
pub struct Reader<'a> {
    emitter: Emitter<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(listener: &'a mut dyn Listener) -> Reader<'a> {
        Reader {
            emitter: Emitter::new(listener, file::read),
        }
    }

    /// Reads a file, a folder, or `-` for standard input.
    ///
    /// A file of an unknown format is an error when it is named here, and ignored in a folder.
    pub fn read(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            return self.read_folder(path);
        }
        if self.emitter.subagent_logs.contains(path) {
            return Ok(());
        }
        let is_known_format = self.read_log(path)?;
        if !is_known_format {
            bail!(
                "{} holds no hook payload, recording or history that toolrail knows",
                path.display()
            );
        }
        Ok(())
    }

    /// Reads the conversations that the hosts have kept, if they started in a folder that
    /// `is_wanted` accepts.
    pub fn read_past(
        &mut self,
        project: &Path,
        is_wanted: &'a dyn Fn(&Path) -> bool,
    ) -> Result<()> {
        self.emitter.root_filter = Some(is_wanted);
        let result = history_folders(project)
            .iter()
            .filter(|folder| folder.is_dir())
            .try_for_each(|folder| self.read_folder(folder));
        self.emitter.root_filter = None;
        result
    }

    fn read_folder(&mut self, folder: &Path) -> Result<()> {
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(should_visit) {
            match entry {
                Ok(entry) => self.read_folder_entry(entry.path())?,
                Err(error) => self.skip_file(error.path().unwrap_or(folder), &error.to_string()),
            }
        }
        Ok(())
    }

    fn read_folder_entry(&mut self, path: &Path) -> Result<()> {
        if !has_log_extension(path) || !path.is_file() {
            return Ok(());
        }
        // One file that cannot be opened must not end the walk.
        if let Err(error) = File::open(path) {
            self.skip_file(path, &error.to_string());
            return Ok(());
        }
        self.read_log(path)?;
        Ok(())
    }

    /// Reads a file and its subagents' logs. Returns whether it has a format that we know.
    fn read_log(&mut self, path: &Path) -> Result<bool> {
        if !openhands::is_event_file(path) {
            self.emitter.conversation = Conversation::default();
        }
        let is_known_format = file::read(&mut self.emitter, path)?;
        claude_code::finish(&mut self.emitter)?;
        Ok(is_known_format)
    }

    fn skip_file(&mut self, path: &Path, cause: &str) {
        self.emitter.listener.skip(&Origin::start_of(path), cause);
    }
}

fn should_visit(entry: &DirEntry) -> bool {
    if entry.depth() == 0 || !entry.file_type().is_dir() {
        return true;
    }
    if SKIPPED_FOLDERS.contains(&paths::name(entry.path())) {
        return false;
    }
    // The folder beside a Claude Code transcript is read with that transcript.
    !entry.path().with_added_extension("jsonl").exists()
}

fn has_log_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    LOG_EXTENSIONS.contains(&extension.to_lowercase().as_str())
}

/// The folders in which the hosts keep their histories. They need not exist.
pub fn history_folders(project: &Path) -> Vec<PathBuf> {
    let codex_home = configured_folder("CODEX_HOME", ".codex");
    vec![
        configured_folder("CLAUDE_CONFIG_DIR", ".claude").join("projects"),
        codex_home.join("sessions"),
        codex_home.join("archived_sessions"),
        configured_folder("XDG_DATA_HOME", ".local/share").join("opencode"),
        configured_folder("OPENHANDS_PERSISTENCE_DIR", ".openhands").join("conversations"),
        project.join(".conversations"),
        project.join("workspace/conversations"),
    ]
}

/// The folder that an environment variable names, or else the usual one in the home directory.
fn configured_folder(variable: &str, usual: &str) -> PathBuf {
    match std::env::var_os(variable) {
        Some(folder) if !folder.is_empty() => PathBuf::from(folder),
        _ => user::home().unwrap_or_default().join(usual),
    }
}
