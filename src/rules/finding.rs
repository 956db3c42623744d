//! What a rule has to say, and what it wants done.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::analysis::Context;
use crate::analysis::edits::Edit;
use crate::model::{Cause, CauseKind, Message};
use crate::policy::Level;
use crate::state::{Entry, Record};
use crate::workspace::Keep;
use crate::workspace::pdf;

/// What one rule says about one event, and what it asks the engine to do.
#[derive(Clone, Debug)]
pub struct Finding {
    pub level: Level,
    /// The engine fills in the rule's id, unless it is given. `None` if there are only acts.
    pub message: Option<Message>,
    /// The things that are refused, such as paths. They show when another call tries the same in other
    /// words. Without any, the message stands for them.
    pub subjects: Vec<String>,
    /// What the policy would have to allow for the call to pass.
    pub cause: Option<Cause>,
    /// No mode, skip, pause or allowance lifts it.
    pub locked: bool,
    pub ends_turn: bool,
    pub acts: Vec<Act>,
    /// False only for [`Finding::not_judged`].
    pub is_judged: bool,
}

/// Something that a rule asks the engine to do. Unless its comment says otherwise, it is done only if
/// the call goes ahead.
#[derive(Clone, Debug)]
pub enum Act {
    /// Keeps copies of these before the call runs.
    Snapshot(Vec<Keep>),
    /// The message announces the loss of these files, so `lost-work` need not. Once the snapshot is
    /// taken, `next` words the advice anew with its id.
    AnnounceLoss {
        files: Vec<PathBuf>,
        next: fn(u64) -> String,
    },
    /// Stores a record, whatever the verdict.
    Remember(Entry),
    /// Stores a record, unless the call is denied.
    RememberIfItRuns(Entry),
    /// Changes one of the call's arguments.
    SetArgument {
        key: String,
        value: serde_json::Value,
    },
    /// Replaces the output that the model sees.
    SetOutput(String),
    /// Cuts the output to its head and tail, and keeps all of it in `whole`.
    Cut { whole: PathBuf },
    /// Converts a PDF, unless another rule refuses the call. What came of it replaces the message.
    Convert { pdf: PathBuf, tell: Teller },
    /// Holds the call back for this long.
    Wait(Duration),
    /// Tells the user and not the model, whatever the verdict.
    Warn(String),
}

/// Words a conversion's result as what happened and what to do next.
type Teller = fn(&Context, &Path, Result<PathBuf, pdf::Failure>) -> (String, String);

impl Act {
    /// Whether the agent would notice it.
    pub fn is_felt(&self) -> bool {
        matches!(
            self,
            Act::SetArgument { .. } | Act::SetOutput(_) | Act::Wait(_)
        )
    }
}

impl Finding {
    /// `what` and `next` are whole sentences; `next` follows "Next:", so it starts in lower case.
    pub fn new(level: Level, what: impl Into<String>, next: impl Into<String>) -> Finding {
        Finding {
            level,
            message: Some(Message::new("", what, next)),
            ..Finding::silent()
        }
    }

    pub fn deny(what: impl Into<String>, next: impl Into<String>) -> Finding {
        Finding::new(Level::Deny, what, next)
    }

    pub fn ask(what: impl Into<String>, next: impl Into<String>) -> Finding {
        Finding::new(Level::Ask, what, next)
    }

    pub fn note(what: impl Into<String>, next: impl Into<String>) -> Finding {
        Finding::new(Level::Note, what, next)
    }

    /// Denies a file tool's edit. Through the shell it only notes, unless that is a way round such
    /// a denial.
    pub fn against_edit(cx: &Context, edit: &Edit, what: String, next: String) -> Finding {
        if cx.through_shell() && !edit.was_just_refused(cx) {
            return Finding::note(
                what,
                "read the file to check that the result is what you meant.",
            );
        }
        let subject = format!("{} {}", edit.path.display(), edit.content.hash());
        Finding::deny(what, next)
            .about([subject])
            .with(Act::Remember(edit.refusal_record(cx)))
    }

    /// Lets a loss through, and names the copy from which it can be undone.
    pub fn announce_loss(what: String, files: Vec<PathBuf>) -> Finding {
        let announcement = Act::AnnounceLoss {
            files,
            next: |id| {
                format!(
                    "carry on. If the user wants them back, `toolrail undo {id}` restores them."
                )
            },
        };
        let next = "carry on. If the user wants them back, `toolrail undo` restores them.";
        Finding::note(what, next).with(announcement)
    }

    /// Puts a loss to the user. `can_be_undone` says whether a snapshot will hold all of it.
    pub fn ask_about_loss(what: String, can_be_undone: bool) -> Finding {
        let next = if can_be_undone {
            "the user decides. If it runs, `toolrail undo` brings the work back."
        } else {
            "the user decides. It is too large for a snapshot, so this cannot be undone."
        };
        Finding::ask(what, next)
    }

    /// The rule cannot tell without the project's files: see [`Context::lacks_disk`].
    pub fn not_judged() -> Finding {
        Finding {
            is_judged: false,
            ..Finding::silent()
        }
    }

    /// The first refusal among the findings if there is one, else the first finding.
    pub fn strictest(findings: impl Iterator<Item = Finding>) -> Option<Finding> {
        findings.min_by_key(|finding| !finding.refuses())
    }

    /// A finding with no message, to which acts can be added.
    pub fn silent() -> Finding {
        Finding {
            level: Level::Note,
            message: None,
            subjects: Vec::new(),
            cause: None,
            locked: false,
            ends_turn: false,
            acts: Vec::new(),
            is_judged: true,
        }
    }

    /// Adds to the [`subjects`](Finding::subjects).
    #[must_use]
    pub fn about(mut self, subjects: impl IntoIterator<Item = String>) -> Finding {
        self.subjects.extend(subjects);
        self
    }

    /// Names what the policy does not allow, so that `toolrail stats` can suggest a line that would.
    #[must_use]
    pub fn caused_by(mut self, kind: CauseKind, name: impl Into<String>) -> Finding {
        self.cause = Some(Cause {
            kind,
            name: name.into(),
        });
        self
    }

    /// Adds an act.
    #[must_use]
    pub fn with(mut self, act: Act) -> Finding {
        self.acts.push(act);
        self
    }

    /// Has a record stored, which [`Context::recall`] finds under `key` in later events.
    #[must_use]
    pub fn remember<R: Record>(self, key: impl Into<String>, record: &R) -> Finding {
        self.with(Act::Remember(Entry::put(key, record)))
    }

    /// Whether it denies the call or asks the user.
    pub fn refuses(&self) -> bool {
        matches!(self.level, Level::Ask | Level::Deny)
    }
}
