//! What `install`, `uninstall` and `doctor` share: which hosts they act on, and where.
//!
//! [`HostArgs`] is their `--host` option. A [`Place`] is the project and the home directory, the two
//! folders in which hosts keep their settings.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use super::setup::Setup;
use crate::hosts::worktrees::{self, UnguardedWorktree};
use crate::hosts::{self, Host, Site};
use crate::util::paths;
use crate::workspace::{Project, user};

#[derive(clap::Args)]
pub struct HostArgs {
    /// Only this host; may be repeated
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',', value_parser = host_names())]
    names: Vec<String>,
}

/// The values that `--host` takes.
pub fn host_names() -> PossibleValuesParser {
    PossibleValuesParser::new(hosts::ALL.iter().map(|host| host.name()))
}

impl HostArgs {
    /// Whether the user gave `--host`.
    pub fn are_named(&self) -> bool {
        !self.names.is_empty()
    }

    /// The hosts that are named, or all of them if none is.
    pub fn chosen(&self) -> Vec<&'static dyn Host> {
        let mut chosen = hosts::ALL.to_vec();
        if self.are_named() {
            chosen.retain(|host| self.names.iter().any(|name| name == host.name()));
        }
        chosen
    }
}

/// The project that a subcommand was run in, and the user's home directory.
pub struct Place {
    pub project: PathBuf,
    home: Option<PathBuf>,
}

impl Place {
    pub fn of(setup: &Setup) -> Place {
        Place {
            project: setup.workspace.project.root.clone(),
            home: user::home(),
        }
    }

    /// The same two folders, borrowed, as `hosts` takes them.
    pub fn site(&self) -> Site<'_> {
        Site {
            project: &self.project,
            home: self.home.as_deref(),
        }
    }

    /// The project's linked work trees in which `host` would run without our hooks.
    pub fn unguarded_worktrees(&self, host: &dyn Host) -> Vec<UnguardedWorktree> {
        let project = Project::find(&self.project);
        let main = Site {
            project: &project.main,
            ..self.site()
        };
        worktrees::unguarded(host, &main, project.linked_work_trees())
    }

    /// Whether the subcommand was run in the home directory, outside any project.
    pub fn is_home(&self) -> bool {
        self.home.as_ref() == Some(&self.project)
    }

    /// The path as the user would type it in the project.
    pub fn show(&self, path: &Path) -> String {
        paths::shorten(path, &self.project, self.home.as_deref())
    }
}
