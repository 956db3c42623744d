//! What every subcommand needs first: the project, its policy and its state.
//!
//! Making a [`Setup`] only finds the project. The policy is loaded, and the state opened, when a
//! subcommand asks for them.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};

use crate::analysis::Guarded;
use crate::engine::{Engine, Mode};
use crate::hosts;
use crate::policy::{self, Policy, PolicyError, Sources};
use crate::rules;
use crate::state::{Kind, Line, Location, Memory, State};
use crate::util::Time;
use crate::workspace::trust::{self, Origin};
use crate::workspace::{Workspace, user};

/// One project, as the subcommands see it.
pub struct Setup {
    pub workspace: Workspace,
    /// Where the project's state is kept.
    pub location: Location,
    guarded: Guarded,
}

/// An environment variable. One that is empty counts as not set.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether the user has set `TOOLRAIL_SKIP`.
pub fn is_skip_set() -> bool {
    matches!(
        variable("TOOLRAIL_SKIP").as_deref(),
        Some("1" | "true" | "yes")
    )
}

/// Without git a link may well be the user's own, so it is followed. That reveals nothing but a valid
/// policy, since no message quotes a linked file.
fn check_policy_link(project: &Path, path: &Path) -> Result<(), String> {
    match trust::check_links(project, path) {
        Err(link) if link.origin == Origin::Repository => Err(link.to_string()),
        _ => Ok(()),
    }
}

/// Our hooks and plugin in the text of a host's settings, each as one line that can be compared.
fn hook_entries(settings: &str) -> Vec<String> {
    hosts::entries(settings)
        .iter()
        .map(|entry| format!("{} {:?} {}", entry.event, entry.matcher, entry.command))
        .chain(hosts::settings::plugin_records(settings))
        .collect()
}

impl Setup {
    /// For the project that holds the current directory.
    pub fn here() -> Result<Setup> {
        let dir = std::env::current_dir()
            .context("the current directory is gone; cd into the project")?;
        Ok(Setup::at(&dir))
    }

    /// For the project that holds `start`.
    pub fn at(start: &Path) -> Setup {
        Setup::of(Workspace::at(start))
    }

    /// For a workspace that has been made already, which may be an absent one.
    pub fn of(workspace: Workspace) -> Setup {
        let location = Location::of(&workspace.project.main);
        let guarded = Guarded {
            state_dir: Some(location.dir.clone()),
            settings_files: hosts::settings_files,
            plugin_folder: hosts::plugin::folder,
            entries: hook_entries,
            off_switches: hosts::settings::off_switches,
            may_switch_off: hosts::settings::may_switch_off,
        };
        Setup {
            workspace,
            location,
            guarded,
        }
    }

    /// Calls `read` with where the policy's layers are. `instead` replaces the project's own files.
    pub fn with_sources<T>(
        &self,
        instead: Option<PathBuf>,
        agent_type: Option<String>,
        read: impl FnOnce(&Sources) -> T,
    ) -> T {
        let project = self.workspace.project.root.clone();
        let profile = variable("TOOLRAIL_PROFILE");
        read(&Sources {
            user_file: user::policy_file(),
            home: user::home(),
            project,
            instead,
            profile,
            agent_type,
            rule_ids: &rules::ids(),
            check_link: Some(check_policy_link),
        })
    }

    /// Calls `read` with the project's usual sources, under `profile` if that is given.
    pub fn with_profile<T>(&self, profile: Option<&String>, read: impl FnOnce(&Sources) -> T) -> T {
        self.with_sources(None, None, |sources| {
            read(&Sources {
                profile: profile.or(sources.profile.as_ref()).cloned(),
                ..sources.clone()
            })
        })
    }

    /// The policy in force for a session's main agent.
    pub fn policy(&self) -> Result<Policy, PolicyError> {
        self.with_sources(None, None, policy::load)
    }

    /// An engine for a dry run: it takes no snapshot and never waits.
    pub fn engine<'a>(
        &'a self,
        policy: &'a Result<Policy, PolicyError>,
        state: Option<&'a State>,
        now: Time,
    ) -> Engine<'a> {
        Engine {
            mode: Mode::DryRun,
            workspace: &self.workspace,
            policy,
            state,
            guarded: &self.guarded,
            notices: None,
            delivery: None,
            skip: false,
            on_refusal: None,
            now,
            began: Instant::now(),
        }
    }

    /// Opens the project's state. It is `None` if no hook has run in this project yet.
    pub fn existing_state(&self) -> Result<Option<State>> {
        State::open_existing(&self.location)
            .with_context(|| format!("cannot open {}", self.location.file().display()))
    }

    /// The same for a command that can do without writing. It gets a copy of a state that it may only
    /// read, as in the sandbox in which a host runs the agent's commands.
    pub fn state_to_read(&self) -> Result<Option<State>> {
        self.existing_state()
            .or_else(|error| State::copy_of(&self.location).map(Some).map_err(|_| error))
    }

    /// Makes one of the user's own changes to the state, and logs it.
    pub fn override_with(
        &self,
        command: &str,
        summary: &str,
        change: impl FnOnce(&Memory, Time),
    ) -> Result<()> {
        let state = match self.existing_state()? {
            Some(state) => state,
            None => State::open(&mut self.location.clone())?,
        };
        let at = Time::now();
        let line = Line {
            at,
            kind: Kind::Override,
            tool: "toolrail".into(),
            summary: format!("{command} {summary}").trim().to_owned(),
            subcommand: Some(command.to_owned()),
            ..Line::default()
        };
        Ok(state.transaction(|| {
            change(&Memory::of_project(&state), at);
            state.log(&line);
        })?)
    }
}
