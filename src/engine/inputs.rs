//! What the engine is given besides the event, and the mode in which it runs.

use std::rc::Rc;
use std::time::Instant;

use crate::analysis::{Guarded, Surroundings};
use crate::changes::Store;
use crate::model::{Effects, HookSource, Verdict};
use crate::policy::{Policy, PolicyError};
use crate::state::State;
use crate::util::Time;
use crate::workspace::Workspace;

/// Judges events in one project, at one time. See [`Engine::judge`].
pub struct Engine<'a> {
    pub mode: Mode<'a>,
    pub workspace: &'a Workspace,
    pub policy: &'a Result<Policy, PolicyError>,
    /// `None` when state is unavailable.
    pub state: Option<&'a State>,
    pub guarded: &'a Guarded,
    /// Finds what the user should hear once in a session. It is called for few events.
    pub notices: Option<&'a dyn Fn() -> Vec<String>>,
    /// How the event reached us, if a host's hook brought it.
    pub delivery: Option<Delivery<'a>>,
    /// `TOOLRAIL_SKIP` is set.
    pub skip: bool,
    /// Hears the verdict so far whenever a rule refuses a call, in case the rest never ends.
    pub on_refusal: Option<&'a dyn Fn(Verdict)>,
    pub now: Time,
    /// When the hook began, for the log.
    pub began: Instant,
}

/// A payload as one hook received it.
#[derive(Clone, Copy)]
pub struct Delivery<'a> {
    pub source: HookSource,
    pub payload: &'a str,
}

/// Whether a verdict has consequences.
pub enum Mode<'a> {
    /// A host obeys the verdict. Only in this mode does the engine write files or wait.
    Live { store: &'a Store },
    /// The verdict is only shown, but the session goes on as if a host had obeyed it.
    DryRun,
    /// The events are history: a call went ahead whatever we say, so its result counts.
    Replay {
        /// The call just before this result. No disk has changed since, so it need not be parsed again.
        previous: Option<ParsedCall>,
    },
}

/// A call whose effects have been worked out.
pub struct ParsedCall {
    pub fingerprint: u64,
    pub effects: Rc<Effects>,
}

impl<'a> Mode<'a> {
    /// Where the change journal keeps its copies. Only a live engine has a journal.
    pub(super) fn store(&self) -> Option<&'a Store> {
        match self {
            Mode::Live { store } => Some(store),
            Mode::DryRun | Mode::Replay { .. } => None,
        }
    }

    pub(super) fn is_live(&self) -> bool {
        matches!(self, Mode::Live { .. })
    }

    /// Whether a call runs even if it is denied.
    pub(super) fn runs_denied_calls(&self) -> bool {
        matches!(self, Mode::Replay { .. })
    }
}

impl<'a> Engine<'a> {
    /// The policy in force. If a layer is broken, it is what the others make.
    pub(super) fn policy(&self) -> &'a Policy {
        self.policy.as_ref().unwrap_or_else(|error| &error.fallback)
    }

    pub(super) fn surroundings(&self) -> Surroundings<'a> {
        Surroundings {
            policy: self.policy,
            workspace: self.workspace,
            guarded: self.guarded,
            now: self.now,
        }
    }
}
