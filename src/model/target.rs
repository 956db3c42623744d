//! The files that an effect is aimed at.
//!
//! A command seldom lists its files outright: it gives a pattern, a search or a variable. A [`Target`] keeps
//! whatever can be known. What would be slow to find out is left until a rule asks for it.

use std::path::PathBuf;
use std::rc::Rc;

use super::find::Find;

/// One file or several. Paths are absolute, with links resolved in every component but the last.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Path(PathBuf),
    /// A shell pattern, and what it matches now.
    Glob {
        pattern: PathBuf,
        matches: Vec<PathBuf>,
    },
    /// What a search would find. It is carried out only on demand.
    Found(Rc<Find>),
    /// The names that git would print, asked only on demand: `ls-files` or `diff --name-only`.
    GitListed {
        dir: PathBuf,
        args: Vec<String>,
    },
    /// The names in a file, a line each, as a command in `dir` would take them.
    Listed {
        list: PathBuf,
        dir: PathBuf,
    },
    /// A path on another machine or in a container, as it was written.
    Remote(PathBuf),
    /// A path with a part that we cannot work out, such as `$OUT/a.txt`.
    Unknown {
        written: String,
        /// What the path turns into if its variables are empty, where that is another path.
        if_unset: Option<String>,
        /// A stand-in in the same folder, where only part of the name is unknown: `/tmp/out.$$`.
        like: Option<PathBuf>,
    },
}

impl Target {
    /// Whether it takes a search, a file or git to tell its paths.
    pub fn is_on_demand(&self) -> bool {
        matches!(
            self,
            Target::Found(_) | Target::GitListed { .. } | Target::Listed { .. }
        )
    }

    /// The paths that are known without a search.
    pub fn paths(&self) -> &[PathBuf] {
        match self {
            Target::Path(path) => std::slice::from_ref(path),
            Target::Glob { matches, .. } => matches,
            _ => &[],
        }
    }
}
