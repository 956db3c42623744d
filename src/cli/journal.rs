//! What `undo` and `changes` share: a journal that is up to date, even if no hook has run since the last change.

use anyhow::Result;

use super::setup::Setup;
use crate::changes::undo::History;
use crate::changes::{Journal, Precious, Site, Store};
use crate::hosts;
use crate::policy::Policy;
use crate::state::State;
use crate::util::Time;

/// Why the history is read. An undo must be surer than a listing of who made a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Undo,
    Listing,
}

/// A project's journal, as the user's commands open it.
pub struct ProjectJournal<'a> {
    setup: &'a Setup,
    pub store: Store,
    /// `None` if no hook has run here, or if the state cannot be opened. Snapshots work without it.
    pub state: Option<State>,
    precious: Precious<'a>,
}

impl<'a> ProjectJournal<'a> {
    pub fn open(setup: &'a Setup, policy: &'a Policy) -> ProjectJournal<'a> {
        setup.workspace.adopt_roots(policy);
        ProjectJournal {
            setup,
            store: Store::beside(&setup.location.dir),
            state: setup.state_to_read().ok().flatten(),
            precious: Precious::new(&setup.workspace, policy, hosts::settings_files),
        }
    }

    pub fn site(&self) -> Site<'_> {
        Site {
            workspace: &self.setup.workspace,
            store: &self.store,
            precious: &self.precious,
            now: Time::now(),
        }
    }

    /// Looks at the disk first. If that fails, the history as it stands is still worth having.
    pub fn history(&self, purpose: Purpose) -> History<'a> {
        if let Err(error) = self.catch_up(purpose) {
            eprintln!("warning: the latest changes could not be recorded: {error:#}");
        }
        for trouble in self.setup.workspace.finish_queries() {
            eprintln!("warning: {trouble}");
        }
        History::load(&self.store, self.state.as_ref(), &self.setup.workspace)
    }

    fn catch_up(&self, purpose: Purpose) -> Result<()> {
        let Some(state) = &self.state else {
            return Ok(());
        };
        let news = Journal::open(self.site(), state)?.catch_up(purpose == Purpose::Undo)?;
        for warning in news.warnings {
            eprintln!("warning: {warning}");
        }
        Ok(())
    }
}
