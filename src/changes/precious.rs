//! Which ignored files a checkpoint holds.
//!
//! Secrets and databases are ignored because they must not be shared, not because they can be made
//! again. The same goes for a person's own hook settings, and for whatever `files.keep` names.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use crate::policy::{self, Policy};
use crate::util::{paths, secrets};
use crate::workspace::{Workspace, is_cache, is_generated};

const DATABASE_EXTENSIONS: &[&str] = &[
    "db", "sqlite", "sqlite3", "db3", "duckdb", "rdb", "mdb", "ibd",
];
/// A database's latest rows may be only in the file beside it that has one of these endings.
const DATABASE_LOG_ENDINGS: &[&str] = &["-wal", "-journal", ".wal"];
const INFRASTRUCTURE_EXTENSIONS: &[&str] = &["tfstate", "tfvars"];

/// Every file that may hold our hook entries, for a project and a home.
pub type SettingsFiles = fn(&Path, Option<&Path>) -> Vec<PathBuf>;

/// Tells which ignored files are worth keeping.
pub struct Precious<'a> {
    workspace: &'a Workspace,
    policy: &'a Policy,
    list_settings: SettingsFiles,
    settings: OnceCell<Vec<PathBuf>>,
}

impl<'a> Precious<'a> {
    pub fn new(workspace: &'a Workspace, policy: &'a Policy, list_settings: SettingsFiles) -> Self {
        Precious {
            workspace,
            policy,
            list_settings,
            settings: OnceCell::new(),
        }
    }

    /// Goes by the name alone, since a scan asks about every ignored file.
    pub fn includes(&self, path: &Path) -> bool {
        let place = self.workspace.place(path);
        // State that lies in the project has a database too, which changes with every hook.
        if place.relative.is_some_and(|it| it.starts_with(".toolrail")) {
            return false;
        }
        let files = &self.policy.files;
        if files.keep.matches(&place) {
            return true;
        }
        if place.relative.is_some_and(is_cache) {
            return false;
        }
        is_database(path)
            || has_extension(path, INFRASTRUCTURE_EXTENSIONS)
            || secrets::is_secret_file(path)
            || secrets::may_be_secret_file(path)
            || files.secret.matches(&place)
            || policy::FILE_NAMES.contains(&paths::name(path))
            || self.is_hook_settings(path)
    }

    /// Whether an ignored folder is worth looking into.
    pub(super) fn may_lie_in(&self, folder: &Path) -> bool {
        if self
            .policy
            .files
            .keep
            .reaches_into(&self.workspace.place(folder))
        {
            return true;
        }
        let name = Path::new(paths::name(folder));
        !is_cache(name) && !is_generated(name) && !is_marked_as_cache(folder)
    }

    fn is_hook_settings(&self, path: &Path) -> bool {
        let settings = self
            .settings
            .get_or_init(|| (self.list_settings)(Path::new(""), None));
        settings.iter().any(|file| path.ends_with(file))
    }
}

/// Whether `path` is named as a database or as the log of one.
pub fn is_database(path: &Path) -> bool {
    has_extension(Path::new(main_name(path)), DATABASE_EXTENSIONS)
}

/// The database whose log `path` is, or else `path` itself.
pub(super) fn database_of(path: &Path) -> PathBuf {
    path.with_file_name(main_name(path))
}

fn main_name(path: &Path) -> &str {
    let name = paths::name(path);
    let mut endings = DATABASE_LOG_ENDINGS.iter();
    endings
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(name)
}

/// Whether `path` is the log, or the log's index, of a database that still exists. Such a file goes
/// whenever the last program closes the database, and its rows are then in that.
pub(super) fn is_side_file_of_database(path: &Path) -> bool {
    let main = paths::name(path)
        .strip_suffix("-shm")
        .unwrap_or(main_name(path));
    main != paths::name(path) && path.with_file_name(main).is_file()
}

/// A database's own file, and each log that may lie beside it.
pub fn files_of_database(database: &Path) -> impl Iterator<Item = PathBuf> {
    let endings = [""].iter().chain(DATABASE_LOG_ENDINGS);
    endings.map(move |ending| {
        let mut path = database.as_os_str().to_owned();
        path.push(ending);
        PathBuf::from(path)
    })
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str());
    extension.is_some_and(|extension| extensions.contains(&extension))
}

/// Build tools and virtual environments leave such a file in a folder of any name.
pub(super) fn is_marked_as_cache(folder: &Path) -> bool {
    ["CACHEDIR.TAG", "pyvenv.cfg"]
        .iter()
        .any(|marker| folder.join(marker).exists())
}
