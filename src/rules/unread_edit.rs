//! The `unread-edit` rule: the agent reads a file before it changes it.
//!
//! Each [`Edit`] comes with a record of how much of the file the agent has seen. Whether the file
//! has changed since then is for `stale-edit`.

use std::time::Duration;

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::edits::{self, Edit};

pub static RULE: Rule = Rule {
    id: "unread-edit",
    summary: "Refuses to edit a file that the agent has not seen.",
    explanation: "An anchored edit needs this agent to have seen some of the file: through a read tool, a shell view \
        that reached the model, a search hit, the lines of a `git diff`, or its own write. The host may have shown it \
        too: a file that the prompt mentions with `@`, or an instruction file such as CLAUDE.md. Replacing a whole file needs every line. Pages add up, \
        truncated output is not whole, and after a compaction it takes a fresh read. New and empty files need nothing. \
        Through the shell it only notes, unless it has just refused a file tool for the same file. It cannot see what \
        a script reads.",
    fires: &["sed -i s/19/20/ src/tax.py"],
    passes: &["echo 'a = 1' > src/new.py"],
    scenes: &[
        Scene::fires(
            "an edit without a read",
            &[Step::edit("src/cart.py", "1", "2")],
        ),
        Scene::passes(
            "an edit after a search showed one of the file's lines",
            &[
                Step::run("grep -rn total src").prints("src/cart.py:1:def total():"),
                Step::edit("src/cart.py", "total", "sum"),
            ],
        ),
    ],
    needs_state: true,
    check,
    ..Rule::DEFAULTS
};

/// How long a session whose start we missed may have been running before we first saw it.
const UNSEEN_START: Duration = Duration::from_hours(1);

const READ_ALL: &str = "read all of it first, or edit only the part that should change.";

fn check(cx: &Context) -> Option<Finding> {
    if !edits::changes_content(cx) {
        return None;
    }
    if cx.lacks_disk() {
        return Some(Finding::not_judged());
    }
    let finding = Finding::strictest(edits::in_call(cx).filter_map(|edit| check_edit(cx, &edit)))?;
    if may_have_missed_reads(cx) {
        return None;
    }
    Some(finding)
}

fn check_edit(cx: &Context, edit: &Edit) -> Option<Finding> {
    if edit.anchors.is_none() {
        return check_overwrite(cx, edit);
    }
    // For an edit of one part, having seen any of the file is enough.
    if edit.seen.is_some() {
        return None;
    }
    let what = format!("You have not read {}.", cx.show(edit.path));
    let next = "read the part that you want to change, then repeat the edit.";
    Some(Finding::against_edit(cx, edit, what, next.into()))
}

/// An overwrite needs every line of the file to be in the agent's context still.
fn check_overwrite(cx: &Context, edit: &Edit) -> Option<Finding> {
    let file = cx.show(edit.path);
    let Some(seen) = &edit.seen else {
        let what = format!("This replaces {file}, which you have not read.");
        return Some(Finding::against_edit(cx, edit, what, READ_ALL.into()));
    };
    if seen.compactions != cx.session().agent.compactions {
        let what = format!(
            "This replaces {file}, which you last read before the conversation was compacted."
        );
        let next = "read it again, then repeat the write.";
        return Some(Finding::against_edit(cx, edit, what, next.into()));
    }
    if seen.whole {
        return None;
    }
    let what = format!("This replaces {file}, of which you have seen only a part.");
    let next = match seen.first_unseen() {
        1 => READ_ALL.into(),
        line => {
            format!("read the rest, from line {line}, or edit only the part that should change.")
        }
    };
    Some(Finding::against_edit(cx, edit, what, next))
}

/// Whether state failed while the session was under way, so that a read may have gone unrecorded.
fn may_have_missed_reads(cx: &Context) -> bool {
    let session = cx.session();
    let Some(last_gap) = session.memory.and_then(|memory| memory.state.last_gap()) else {
        return false;
    };
    if session.progress.seen_from_start {
        return last_gap >= session.progress.started;
    }
    last_gap + UNSEEN_START >= session.progress.started
}
