//! What `toolrail undo` prints: what it would do, what it did, and what it left and why.

use anyhow::Result;
use serde_json::{Value, json};

use crate::changes::undo::{LeftBecause, Plan, Restored, Step};
use crate::changes::{Snapshot, Version};
use crate::cli::output;
use crate::util::{Time, text};
use crate::workspace::Workspace;

/// The room for a list of files in one sentence.
const LIST_CHARS: usize = 400;

/// What is taken back.
pub enum Subject {
    Snapshot(Snapshot),
    Turn { started: Time },
}

impl Subject {
    /// As the command line names it.
    pub fn argument(&self) -> String {
        match self {
            Subject::Snapshot(snapshot) => snapshot.id.to_string(),
            Subject::Turn { .. } => "--turn".to_owned(),
        }
    }

    pub fn began(&self) -> Time {
        match self {
            Subject::Snapshot(snapshot) => snapshot.at,
            Subject::Turn { started } => *started,
        }
    }

    /// Continues a sentence such as "Restored a.py".
    fn origin(&self) -> String {
        match self {
            Subject::Snapshot(snapshot) if snapshot.reason.is_empty() => {
                format!("from snapshot {}", snapshot.id)
            }
            Subject::Snapshot(snapshot) => format!(
                "from snapshot {}, taken before: {}",
                snapshot.id,
                text::excerpt(&snapshot.shown_reason(), 200)
            ),
            Subject::Turn { started } => {
                format!("from before the turn of {}", output::time(*started))
            }
        }
    }
}

/// Reports on one undo, as text or as JSON.
pub struct Teller<'a> {
    pub workspace: &'a Workspace,
    pub subject: &'a Subject,
    pub plan: &'a Plan,
    pub as_json: bool,
}

impl Teller<'_> {
    /// Says what an undo would do.
    pub fn tell_plan(&self) -> Result<()> {
        let steps: Vec<&Step> = self.plan.steps.iter().collect();
        if self.as_json {
            return output::json(&self.json(&steps, &Restored::default()));
        }
        if steps.is_empty() {
            output::line(format!(
                "There is nothing to restore {}",
                self.subject.origin()
            ))?;
        } else {
            output::line(format!("This would restore {}", self.subject.origin()))?;
            self.list(&steps)?;
        }
        self.tell_what_is_left()
    }

    /// Lists the files that the user may have written. Returns whether there are any.
    pub fn tell_uncertain_steps(&self) -> Result<bool> {
        let uncertain = self
            .plan
            .steps
            .iter()
            .filter(|it| it.change.uncertain && it.changes_file());
        let steps: Vec<&Step> = uncertain.collect();
        if steps.is_empty() {
            return Ok(false);
        }
        output::line(
            "These changed while the agent's commands ran, so you or a server may have written them:",
        )?;
        self.list(&steps)?;
        Ok(true)
    }

    /// Says what an undo did, and what it could not do.
    pub fn tell_result(&self, restored: &Restored) -> Result<()> {
        let done: Vec<&Step> = restored
            .done
            .iter()
            .map(|&place| &self.plan.steps[place])
            .collect();
        if self.as_json {
            return output::json(&self.json(&done, restored));
        }
        let put_back = self.names(
            done.iter()
                .copied()
                .filter(|it| it.changes_file() && !it.removes()),
        );
        let removed = self.names(done.iter().copied().filter(|it| it.removes()));
        let staged = self.names(done.iter().copied().filter(|it| !it.changes_file()));
        if !put_back.is_empty() {
            output::line(format!(
                "Restored {} {}",
                text::list(&put_back, LIST_CHARS),
                self.subject.origin()
            ))?;
        }
        if !removed.is_empty() {
            output::line(format!(
                "Removed {}, which did not exist before.",
                text::list(&removed, LIST_CHARS)
            ))?;
        }
        if !staged.is_empty() {
            output::line(format!(
                "Restored git's index for {}.",
                text::list(&staged, LIST_CHARS)
            ))?;
        }
        self.tell_what_is_left()?;
        if let Some(id) = restored.snapshot {
            output::line(output::dim(&format!(
                "To take this back: toolrail undo {id}"
            )))?;
        }
        for (place, error) in &restored.failed {
            let name = self.plan.steps[*place].change.name(self.workspace);
            eprintln!(
                "toolrail: cannot restore {name}: {}",
                text::excerpt(&format!("{error:#}"), 300)
            );
        }
        Ok(())
    }

    fn tell_what_is_left(&self) -> Result<()> {
        for because in [
            LeftBecause::ChangedSince,
            LeftBecause::Database,
            LeftBecause::MayBeUsers,
        ] {
            let left = self.plan.left.iter().filter(|left| left.because == because);
            let names: Vec<String> = left.map(|left| self.workspace.show(&left.path)).collect();
            if names.is_empty() {
                continue;
            }
            let why = match because {
                LeftBecause::ChangedSince => {
                    "changed since by you or another session; --force restores all the same"
                }
                LeftBecause::Database => {
                    "a database may be in use; name it with --path to restore it"
                }
                LeftBecause::MayBeUsers => {
                    "changed while the call ran, perhaps by you; --path or --force takes that back too"
                }
            };
            output::line(format!("Left {}: {why}.", text::list(&names, LIST_CHARS)))?;
        }
        Ok(())
    }

    fn list(&self, steps: &[&Step]) -> Result<()> {
        for step in steps.iter().filter(|step| !is_folder(step)) {
            let verb = if step.removes() {
                "remove"
            } else if step.changes_file() {
                "restore"
            } else {
                "restage"
            };
            output::line(format!("  {verb:8} {}", step.change.name(self.workspace)))?;
        }
        Ok(())
    }

    fn names<'s>(&self, steps: impl Iterator<Item = &'s Step>) -> Vec<String> {
        let mut steps: Vec<&Step> = steps.filter(|step| !is_folder(step)).collect();
        steps.sort_by_key(|step| !step.change.lost);
        steps
            .iter()
            .map(|step| step.change.name(self.workspace))
            .collect()
    }

    fn json(&self, steps: &[&Step], restored: &Restored) -> Value {
        let snapshot = match self.subject {
            Subject::Snapshot(snapshot) => Some(snapshot),
            Subject::Turn { .. } => None,
        };
        let left = self.plan.left.iter();
        let left = left.map(|it| json!({"file": self.workspace.show(&it.path), "why": it.because}));
        let failed = restored.failed.iter().map(|(place, error)| {
            let file = self.plan.steps[*place].change.name(self.workspace);
            json!({"file": file, "why": format!("{error:#}")})
        });
        json!({
            "id": snapshot.map(|snapshot| snapshot.id),
            "time": output::time(self.subject.began()),
            "call": snapshot.map(Snapshot::shown_reason),
            "files": self.names(steps.iter().copied()),
            "removed": self.names(steps.iter().copied().filter(|step| step.removes())),
            "left": left.collect::<Vec<_>>(),
            "failed": failed.collect::<Vec<_>>(),
            "undo_id": restored.snapshot,
        })
    }
}

fn is_folder(step: &Step) -> bool {
    matches!(step.change.before, Version::Folder { .. })
}
