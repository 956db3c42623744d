//! Text that is kept for the agent to read: converted PDFs, and the whole of output that was cut.
//!
//! It lies in the project, where the agent may read without asking. Files are named by content.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Workspace, files};
use crate::model::FileKind;
use crate::util::{Time, paths, text};

const FOLDER: &str = ".toolrail/documents";
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const KEPT_BYTES: u64 = 256 << 20;

impl Workspace {
    /// Where the text that is made from `source` belongs.
    pub fn document_path(&self, source: &[u8], extension: &str) -> PathBuf {
        self.project
            .root
            .join(format!("{FOLDER}/{:016x}.{extension}", text::hash(source)))
    }

    pub fn is_document(&self, path: &Path) -> bool {
        self.project
            .relative(path)
            .is_some_and(|inside| inside.starts_with(FOLDER))
    }

    /// Whether it is there already, in which case its life starts again.
    pub fn renew_document(&self, path: &Path) -> bool {
        let is_there = self.link_on_the_way().is_none() && self.kind(path) == Some(FileKind::File);
        if is_there {
            File::open(path)
                .and_then(|file| file.set_modified(SystemTime::now()))
                .ok();
        }
        is_there
    }

    /// Never replaces a file, and never writes through a link.
    pub fn save_document(&self, path: &Path, text: &str) -> io::Result<()> {
        if self.renew_document(path) {
            return Ok(());
        }
        if let Some(link) = self.link_on_the_way() {
            return Err(io::Error::other(format!(
                "{} is a symbolic link",
                self.show(&link)
            )));
        }
        let folder = self.project.root.join(FOLDER);
        folder.parent().map(files::create_ignored_dir).transpose()?;
        files::create_private_dir(&folder)?;
        self.prune_documents(&folder);
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(text.as_bytes())?;
        // Another hook may have saved the same text meanwhile.
        let saved = file.persist_noclobber(path).map(drop);
        saved.or_else(|failure| {
            if self.renew_document(path) {
                Ok(())
            } else {
                Err(failure.error)
            }
        })
    }

    fn link_on_the_way(&self) -> Option<PathBuf> {
        let folders = Path::new(FOLDER)
            .ancestors()
            .take(2)
            .map(|folder| self.project.root.join(folder));
        folders
            .into_iter()
            .find(|folder| self.kind(folder) == Some(FileKind::Link))
    }

    fn prune_documents(&self, folder: &Path) {
        let is_ours = |path: &PathBuf| {
            let (stem, _) = paths::name(path).split_once('.').unwrap_or_default();
            stem.len() == 16 && stem.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let ours = self
            .entries(folder)
            .filter(is_ours)
            .filter_map(|path| Some((self.metadata(&path)?, path)));
        let mut newest_first: Vec<_> = ours.collect();
        newest_first.sort_by_key(|(metadata, _)| std::cmp::Reverse(files::modified(metadata)));
        let (oldest, mut total) = (Time::now() - KEPT_FOR, 0);
        for (metadata, path) in newest_first {
            total += metadata.len();
            if total > KEPT_BYTES || files::modified(&metadata) < oldest {
                fs::remove_file(path).ok();
            }
        }
    }
}
