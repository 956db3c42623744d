//! What `install`, `uninstall` and `doctor` share: which hosts, in which project.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use super::setup::Setup;
use crate::hosts::wiring::Site;
use crate::hosts::worktrees::{self, UnguardedWorktree};
use crate::hosts::{self, Host};
use crate::workspace::{Project, user};

#[derive(clap::Args)]
pub struct Hosts {
    /// Only this host; may be repeated
    #[arg(long = "host", value_name = "NAME", value_delimiter = ',', value_parser = host_names())]
    names: Vec<String>,
}

fn host_names() -> PossibleValuesParser {
    PossibleValuesParser::new(hosts::ALL.iter().map(|host| host.capabilities().name))
}

impl Hosts {
    pub fn are_named(&self) -> bool {
        !self.names.is_empty()
    }

    /// All of them, if none is named.
    pub fn chosen(&self) -> Vec<&'static dyn Host> {
        let is_chosen =
            |name: &str| !self.are_named() || self.names.iter().any(|named| named == name);
        hosts::ALL
            .iter()
            .copied()
            .filter(|host| is_chosen(host.capabilities().name))
            .collect()
    }
}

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

    /// The path as the user would type it in the project.
    pub fn show(&self, path: &Path) -> String {
        match (
            path.strip_prefix(&self.project),
            self.home.as_ref().map(|home| path.strip_prefix(home)),
        ) {
            (Ok(in_project), _) => in_project.display().to_string(),
            (_, Some(Ok(in_home))) => format!("~/{}", in_home.display()),
            _ => path.display().to_string(),
        }
    }
}
