//! All that a rule may look at.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::model::{Action, Call, Effects, Event, EventKind, Outcome};
use crate::policy::{Place, Policy, PolicyError};
use crate::state::{AgentProgress, Memory, Record, SessionProgress, Window};
use crate::util::{Time, text};
use crate::workspace::{Content, Losses, Workspace};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub event: &'a Event,
    /// Empty unless the event is about one call.
    pub effects: &'a Effects,
    /// Where the call runs, or ran.
    pub cwd: &'a Path,
    /// Equal for the same call in the same directory.
    pub fingerprint: u64,
    /// If a layer is broken, what the others make.
    pub policy: &'a Policy,
    pub policy_error: Option<&'a PolicyError>,
    pub workspace: &'a Workspace,
    pub guarded: &'a Guarded,
    pub now: Time,
    /// `None` when state is unavailable; the two below are then empty.
    pub memory: Option<&'a Memory<'a>>,
    /// False when state is unavailable or cannot be written, so that a repeat would look like a first try.
    pub can_remember: bool,
    /// Before this event is counted.
    pub session: &'a SessionProgress,
    pub agent: &'a AgentProgress,
    /// Whether results come from this host. If not, a call that passed is taken to have succeeded.
    pub host_sends_results: bool,
    /// For rules that count: another rule already refuses the call.
    pub already_refused: bool,
    /// A result whose call never reached the pre hook.
    pub unannounced: bool,
    pub facts: &'a Facts,
}

/// The files that make toolrail work.
pub struct Guarded {
    pub state_dir: Option<PathBuf>,
    /// Every file that may hold our hook entries, for a project and a home.
    pub settings_files: fn(&Path, Option<&Path>) -> Vec<PathBuf>,
    /// Our entries in such a file, each in a form that changes if the entry does.
    pub entries: fn(&str) -> Vec<String>,
    /// The settings in such a file that switch our hooks off.
    pub off_switches: fn(&str) -> Vec<String>,
    /// Whether the text of a command or a patch may add such a setting.
    pub may_switch_off: fn(&str) -> bool,
}

/// Costly answers that several rules share.
#[derive(Default)]
pub struct Facts {
    losses: OnceCell<Losses>,
    windows: OnceCell<Vec<Window>>,
    last_content: RefCell<BTreeMap<PathBuf, Option<Rc<Content>>>>,
}

impl<'a> Context<'a> {
    /// The call, if it is about to run.
    pub fn before(&self) -> Option<&'a Call> {
        if let EventKind::Before(call) = &self.event.kind {
            Some(call)
        } else {
            None
        }
    }

    /// The call and its result, if it has run.
    pub fn after(&self) -> Option<(&'a Call, &'a Outcome)> {
        if let EventKind::After(call, outcome) = &self.event.kind {
            Some((call, outcome))
        } else {
            None
        }
    }

    /// Whether the main agent wants to finish.
    pub fn is_stop(&self) -> bool {
        matches!(self.event.kind, EventKind::Stop { .. }) && self.event.agent.is_none()
    }

    pub fn through_shell(&self) -> bool {
        self.event
            .call()
            .is_some_and(|call| matches!(call.action, Action::Shell(_) | Action::Code { .. }))
    }

    pub fn recall<R: Record>(&self, key: &str) -> Option<R> {
        self.memory?.get(key)
    }

    pub fn recall_path<R: Record>(&self, path: &Path) -> Option<R> {
        self.recall(&path.to_string_lossy())
    }

    pub fn place<'p>(&'p self, path: &'p Path) -> Place<'p> {
        self.workspace.place(path)
    }

    pub fn show(&self, path: &Path) -> String {
        self.workspace.show(path)
    }

    /// `a, b and 7 more`.
    pub fn show_all<P: AsRef<Path>>(&self, paths: impl IntoIterator<Item = P>) -> String {
        text::list(
            &paths
                .into_iter()
                .map(|path| self.show(path.as_ref()))
                .collect::<Vec<_>>(),
            100,
        )
    }

    /// A path as a word in a command that runs where this call does.
    pub fn word(&self, path: &Path) -> String {
        let spelled = path
            .strip_prefix(self.cwd)
            .unwrap_or(path)
            .to_string_lossy();
        let guard = if spelled.starts_with('-') { "./" } else { "" };
        text::shell_word(&format!("{guard}{spelled}")).into_owned()
    }

    pub fn losses(&self) -> &'a Losses {
        self.facts
            .losses
            .get_or_init(|| self.workspace.losses(self.effects))
    }

    /// When this session's finished calls may have written files.
    pub fn windows(&self) -> &'a [Window] {
        let load = |memory: &Memory| {
            memory
                .state
                .windows(&memory.session, self.session.after_line)
        };
        self.facts
            .windows
            .get_or_init(|| self.memory.map(load).unwrap_or_default())
    }

    /// A regular file's content. The last few are kept for the next rule.
    pub fn content(&self, path: &Path) -> Option<Rc<Content>> {
        let mut kept = self.facts.last_content.borrow_mut();
        if kept.len() > 3 && !kept.contains_key(path) {
            kept.clear();
        }
        kept.entry(path.to_owned())
            .or_insert_with(|| self.workspace.content(path).map(Rc::new))
            .clone()
    }
}
