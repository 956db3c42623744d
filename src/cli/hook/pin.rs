//! Where each session started, for hosts whose later payloads do not say.
//!
//! A pin is a small file beside the projects' state folders. It cannot be in a project's database,
//! since it is what tells which project that is.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::util::{Time, hash};
use crate::workspace::{files, user};

const FOLDER: &str = "sessions";
/// As long as a session's own records are kept.
const LIFETIME: Duration = Duration::from_hours(30 * 24);
const MAX_PATH_BYTES: u64 = 32 << 10;
const HASH_DIGITS: usize = 16;

/// The file that holds, or would hold, one session's starting directory.
pub struct Pin {
    folder: PathBuf,
    name: String,
}

impl Pin {
    /// A session's pin, which need not exist. It is `None` where state is kept only inside projects.
    pub fn of(host: &str, session: &str) -> Option<Pin> {
        Some(Pin {
            folder: states_dir()?.join(FOLDER),
            name: format!("{host}-{:0HASH_DIGITS$x}", hash::stable(session)),
        })
    }

    /// `None` if the session was never pinned, or its directory is gone.
    pub fn read(&self) -> Option<PathBuf> {
        let (bytes, _) = files::read_start(&self.folder.join(&self.name), MAX_PATH_BYTES).ok()?;
        let dir = files::path_from_bytes(&bytes);
        if !dir.is_absolute() || !dir.is_dir() {
            return None;
        }
        Some(dir)
    }

    /// Pins the session to `start`, and drops the pins of sessions that are long over.
    pub fn write(&self, start: &Path, now: Time) -> io::Result<()> {
        files::create_private_dir(&self.folder)?;
        self.prune(now)?;
        // Half a path may name a folder above the project, so the pin appears whole or not at all.
        let draft = self.folder.join(format!("{}.{}", self.name, now.0));
        files::open_private(&draft)?.write_all(start.as_os_str().as_encoded_bytes())?;
        fs::rename(draft, self.folder.join(&self.name))
    }

    fn prune(&self, now: Time) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let is_old = entry
                .metadata()
                .is_ok_and(|file| now.since(files::modified(&file)) > LIFETIME);
            // The user may have chosen a state directory that already had a folder of this name.
            if is_old && entry.file_name().to_str().is_some_and(is_pin_name) {
                // Another session may be pruning too.
                fs::remove_file(entry.path()).ok();
            }
        }
        Ok(())
    }
}

/// The folder that holds the state of every project.
fn states_dir() -> Option<PathBuf> {
    let Some(chosen) = std::env::var_os("TOOLRAIL_STATE_DIR").filter(|dir| !dir.is_empty()) else {
        return user::state_dir();
    };
    // A relative one lies in the project, which is not known yet.
    let chosen = PathBuf::from(chosen);
    if chosen.is_relative() {
        return None;
    }
    Some(chosen)
}

fn is_pin_name(name: &str) -> bool {
    let Some((_host, hash)) = name.rsplit_once('-') else {
        return false;
    };
    hash.len() == HASH_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}
