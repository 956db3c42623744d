//! The `lost-work` rule: a call has run, and the journal saw it lose somebody's unsaved work.
//!
//! The journal's [`Report`] marks what was lost and holds the copies. This file only tells of it.

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::changes::{Change, Phase, Report, Whose};
use crate::policy::Level;
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "lost-work",
    level: Level::Note,
    summary: "Says which of the user's unsaved work a call has lost, and how to bring it back.",
    explanation: "It goes by what the call really changed, so it sees into scripts, builds and unknown \
        programs. Work is lost if its file was deleted, emptied, put back to `HEAD`, or replaced so that none \
        of the user's lines remains, and it is neither under another name nor in a commit or the stash. The \
        model and the user both hear which files, and the `toolrail undo` that restores them. Nothing is \
        reverted by itself.\n\n\
        Formatting, editing, committing, stashing, renaming and cleaning build output raise no alarm. Nor does \
        an edit tool, or replacing a file that the agent has read in full; `undo` can take those back all the \
        same. Ignored files are seen only if they are secrets, databases or in `files.keep`.",
    scenes: &[
        Scene::fires(
            "a script deletes the user's notes",
            &[Step::run("./scripts/reset.sh").deletes("notes/ideas.md")],
        ),
        Scene::passes(
            "a script deletes build output",
            &[Step::run("./scripts/clean.sh").deletes("dist/app.js")],
        ),
    ],
    needs_state: true,
    check,
    ..Rule::DEFAULTS
};

const LIST_CHARS: usize = 120;

fn check(cx: &Context) -> Option<Finding> {
    let mut losses = cx
        .reports()
        .iter()
        .filter_map(|report| Loss::in_report(cx, report));
    let first = losses.next()?;
    let mut finding =
        Finding::note(first.what(cx), first.next()).with(Act::Warn(first.warning(cx)));
    // The model reads one message of each rule, but the user hears of every loss.
    finding
        .acts
        .extend(losses.map(|loss| Act::Warn(loss.warning(cx))));
    // A pause or a trial run lifts refusals. Lost work must be heard of all the same.
    finding.locked = true;
    Some(finding)
}

/// What one call lost and no note has announced.
struct Loss<'r> {
    report: &'r Report,
    changes: Vec<&'r Change>,
    /// All of it had changed during this session's own scripts, so it may have been theirs after all.
    is_doubtful: bool,
}

impl<'r> Loss<'r> {
    fn in_report(cx: &Context, report: &'r Report) -> Option<Loss<'r>> {
        let lost = report
            .snapshot
            .changes
            .iter()
            .filter(|it| it.lost && !report.announced.contains(&it.path));
        let mut changes: Vec<&Change> = lost.collect();
        changes.sort_by_key(|change| is_probably_own(cx, change));
        let is_doubtful = is_probably_own(cx, changes.first()?);
        Some(Loss {
            report,
            changes,
            is_doubtful,
        })
    }

    fn files(&self, cx: &Context) -> String {
        let names: Vec<String> = self
            .changes
            .iter()
            .map(|it| it.name(cx.workspace()))
            .collect();
        text::list(&names, LIST_CHARS)
    }

    /// The call, as a sentence's subject.
    fn call(&self, cx: &Context) -> String {
        let call = text::excerpt(&self.report.snapshot.reason, 60);
        match self.report.phase {
            Phase::Background => format!("Something that `{call}` left running may have"),
            Phase::Unconfirmed => format!("`{call}`, which gave no result, may have"),
            // In some hosts the model hears of it only with a later call.
            Phase::Running if cx.after().is_some() && cx.host().note_after => {
                "This call".to_owned()
            }
            Phase::Running | Phase::Unscanned => format!("`{call}`"),
        }
    }

    /// False if it may have been the user who discarded the work.
    fn is_surely_the_calls(&self) -> bool {
        matches!(self.report.phase, Phase::Running | Phase::Unscanned)
    }

    fn what(&self, cx: &Context) -> String {
        let (call, files) = (self.call(cx), self.files(cx));
        if self.is_doubtful {
            format!(
                "{call} discarded changes made while an earlier command ran, perhaps by the user: {files}."
            )
        } else {
            format!(
                "{call} destroyed {} unsaved work: {files}.",
                self.owners(cx)
            )
        }
    }

    /// What a session left behind when it ended is the user's by now.
    fn owners(&self, cx: &Context) -> &'static str {
        let is_of_live_session = |change: &&Change| whose(cx, change) == Some(Whose::LiveSessions);
        let mut surely_others = self
            .changes
            .iter()
            .filter(|change| !is_probably_own(cx, change));
        if !self.changes.iter().any(is_of_live_session) {
            "the user's"
        } else if surely_others.all(is_of_live_session) {
            "another session's"
        } else {
            "the user's and another session's"
        }
    }

    fn next(&self) -> String {
        let undo = format!("`toolrail undo {}`", self.report.snapshot.id);
        if self.report.asked {
            format!("carry on, since the user agreed. If they want it back, {undo} restores it.")
        } else if self.is_doubtful || !self.is_surely_the_calls() {
            format!("tell the user, and run {undo} if they want it back.")
        } else {
            format!(
                "unless the user asked for that, run {undo} to bring it back. Either way, tell them."
            )
        }
    }

    fn warning(&self, cx: &Context) -> String {
        let (files, id) = (self.files(cx), self.report.snapshot.id);
        if self.report.asked {
            return format!(
                "unsaved work in {files} is gone, as you agreed; `toolrail undo {id}` brings it back"
            );
        }
        let call = text::excerpt(&self.report.snapshot.reason, 60);
        let when = if self.is_surely_the_calls() {
            "in"
        } else {
            "after"
        };
        format!(
            "unsaved work in {files} was lost {when} `{call}`; `toolrail undo {id}` brings it back"
        )
    }
}

fn is_probably_own(cx: &Context, change: &Change) -> bool {
    whose(cx, change) == Some(Whose::ProbablyOwn)
}

fn whose(cx: &Context, change: &Change) -> Option<Whose> {
    Some(cx.ownership().of_owner(change.owner.as_ref()?))
}
