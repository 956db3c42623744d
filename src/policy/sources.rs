//! Where a policy comes from, and reading its files.
//!
//! There are up to three, and a later one has the last word: the user's own, the project's, and a
//! personal one in the project.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::error::Fault;
use super::file::PolicyFile;
use crate::model::limits;
use crate::util::{paths, text};

/// The project's policy, which comes with the repository.
pub(super) const SHARED_FILE_NAME: &str = ".toolrail.toml";
/// The personal policy, which is not meant to be committed.
pub const LOCAL_FILE_NAME: &str = ".toolrail.local.toml";
/// The project's policy, then the personal one.
pub const FILE_NAMES: [&str; 2] = [SHARED_FILE_NAME, LOCAL_FILE_NAME];

/// All that decides which policy is loaded.
#[derive(Clone, Debug, Default)]
pub struct Sources<'a> {
    /// The user's own policy, which need not exist.
    pub user_file: Option<PathBuf>,
    /// The top of the project.
    pub project: PathBuf,
    /// It serves only to shorten the names of files in messages.
    pub home: Option<PathBuf>,
    /// One file to read in place of the project's two. It must exist.
    pub instead: Option<PathBuf>,
    /// The profile that `TOOLRAIL_PROFILE` names. It must exist.
    pub profile: Option<String>,
    /// Chooses the profile of exactly that name, if there is one: a host's own `Plan` agent is not `plan`.
    pub agent_type: Option<String>,
    /// The built-in rules that `[rules]` may name.
    pub rule_ids: &'a [&'a str],
    /// Asked about a policy file that is a link. Without it, every link is followed.
    pub check_link: Option<LinkCheck>,
}

/// The error says why the link at `path` must not be followed.
type LinkCheck = fn(project: &Path, path: &Path) -> Result<(), String>;

impl Sources<'_> {
    /// The files that exist and can be read, earliest first.
    pub(super) fn read_files(&self, faults: &mut Vec<Fault>) -> Vec<PolicyFile> {
        let project_files = match &self.instead {
            Some(file) => vec![file.clone()],
            None => FILE_NAMES.map(|name| self.project.join(name)).into(),
        };
        let mut files = Vec::new();
        for path in self.user_file.iter().chain(&project_files) {
            match self.read_file(path) {
                Ok(file) => files.extend(file),
                Err(fault) => faults.push(fault),
            }
        }
        files
    }

    /// `None` if the file is not there, and need not be.
    fn read_file(&self, path: &Path) -> Result<Option<PolicyFile>, Fault> {
        let is_linked = self.user_file.as_deref() != Some(path) && path.is_symlink();
        if is_linked && let Some(check_link) = self.check_link {
            check_link(&self.project, path).map_err(|problem| self.fault_in(path, problem))?;
        }
        let is_required = self.instead.as_deref() == Some(path);
        match read_text(path) {
            Ok(text) => Ok(Some(PolicyFile {
                name: self.show(path),
                text,
                is_linked,
            })),
            Err(error) if !is_required && is_absent(path, &error) => Ok(None),
            Err(error) if error.kind() == ErrorKind::FileTooLarge => Err(Fault::TooLarge {
                file: self.show(path),
            }),
            Err(error) => Err(self.fault_in(path, error.to_string())),
        }
    }

    fn fault_in(&self, path: &Path, problem: String) -> Fault {
        Fault::Invalid {
            place: self.show(path),
            problem,
        }
    }

    /// A file's name in messages: relative to the project, else to `~`, else in full.
    fn show(&self, path: &Path) -> String {
        paths::shorten(path, &self.project, self.home.as_deref())
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    // Opening a FIFO would wait for a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    // One byte past the limit tells a file that is too large from one that just fits.
    let limit = limits::POLICY_BYTES as u64;
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize + 1);
    fs::File::open(path)?
        .take(limit + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > limits::POLICY_BYTES {
        return Err(ErrorKind::FileTooLarge.into());
    }
    Ok(text::decode(&bytes).into_owned())
}

/// A sandbox may hide the whole config directory, which is no reason to refuse every call.
fn is_absent(path: &Path, error: &io::Error) -> bool {
    let may_be_absent = matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied
    );
    may_be_absent && fs::symlink_metadata(path).is_err()
}
