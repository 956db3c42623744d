//! Text that is kept for the agent to read: converted PDFs, and the whole of output that was cut.
//!
//! These *documents* lie in the project, where the agent may read without asking. Each is named by the
//! hash of its source, so the same PDF is converted only once. Old ones go whenever a new one is saved.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

use super::files;
use super::machine::Workspace;
use crate::model::FileKind;
use crate::util::{Time, hash, paths};

/// Our own folder in the project.
const OWN_FOLDER: &str = ".toolrail";
const FOLDER: &str = ".toolrail/documents";
const HASH_DIGITS: usize = 16;
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const KEPT_BYTES: u64 = 256 << 20;

struct Document {
    path: PathBuf,
    size: u64,
    last_used: Time,
}

impl Workspace {
    /// Where the text that is made from `source` belongs.
    pub fn document_path(&self, source: &[u8], extension: &str) -> PathBuf {
        let hash = hash::stable(source);
        let relative = format!("{FOLDER}/{hash:0HASH_DIGITS$x}.{extension}");
        self.project.root.join(relative)
    }

    /// Whether `path` lies among the documents.
    pub fn is_document(&self, path: &Path) -> bool {
        self.project
            .relative(path)
            .is_some_and(|inside| inside.starts_with(FOLDER))
    }

    /// Whether the document is there already. If so, it counts as new again.
    pub fn renew_document(&self, path: &Path) -> bool {
        if self.link_to_documents().is_some() || self.kind(path) != Some(FileKind::File) {
            return false;
        }
        if let Ok(file) = File::options().write(true).open(path) {
            // If this fails, the document is only pruned sooner.
            file.set_modified(SystemTime::now()).ok();
        }
        true
    }

    /// Saves a document. It never replaces a file, and never writes through a link.
    pub fn save_document(&self, path: &Path, text: &str) -> io::Result<()> {
        if self.renew_document(path) {
            return Ok(());
        }
        if let Some(link) = self.link_to_documents() {
            let problem = format!("{} is a symbolic link", self.show(&link));
            return Err(io::Error::other(problem));
        }
        let folder = self.project.root.join(FOLDER);
        files::create_ignored_dir(&self.project.root.join(OWN_FOLDER))?;
        files::create_private_dir(&folder)?;
        self.prune_documents(&folder);
        let mut draft = NamedTempFile::new_in(&folder)?;
        draft.write_all(text.as_bytes())?;
        // Another hook may have saved the same text meanwhile, which is as good.
        if let Err(failure) = draft.persist_noclobber(path)
            && !self.renew_document(path)
        {
            return Err(failure.error);
        }
        Ok(())
    }

    /// A link in the place of one of our folders. A repository could use it to redirect our writes.
    fn link_to_documents(&self) -> Option<PathBuf> {
        [FOLDER, OWN_FOLDER]
            .into_iter()
            .map(|folder| self.project.root.join(folder))
            .find(|folder| self.kind(folder) == Some(FileKind::Link))
    }

    /// Removes the documents that are too old, and the oldest of those for which there is no room.
    fn prune_documents(&self, folder: &Path) {
        let mut documents: Vec<Document> = self
            .entries(folder)
            .filter_map(|path| self.document_at(path))
            .collect();
        documents.sort_by_key(|document| Reverse(document.last_used));
        let oldest_kept = Time::now() - KEPT_FOR;
        let mut total_size = 0;
        for document in documents {
            total_size += document.size;
            if total_size > KEPT_BYTES || document.last_used < oldest_kept {
                fs::remove_file(document.path).ok();
            }
        }
    }

    /// `None` for a file that is not named as we name ours, and so must be left alone.
    fn document_at(&self, path: PathBuf) -> Option<Document> {
        let (stem, _) = paths::name(&path).split_once('.')?;
        if stem.len() != HASH_DIGITS || !stem.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let metadata = self.metadata(&path)?;
        Some(Document {
            path,
            size: metadata.len(),
            last_used: files::modified(&metadata),
        })
    }
}
