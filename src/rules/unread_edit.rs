use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::edits::{self, Edit};

pub static RULE: Rule = Rule {
    id: "unread-edit",
    summary: "Refuses to edit a file that the agent has not seen.",
    explanation: "An anchored edit needs this agent to have seen some of the file: through a read tool, a shell view \
        that reached the model, a search hit, or its own write. Replacing a whole file needs every line. Pages add up, \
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

fn check(cx: &Context) -> Option<Finding> {
    if cx.lacks_disk() && edits::changes_content(cx) {
        return Some(Finding::not_judged());
    }
    Finding::strictest(edits::edits(cx).filter_map(|edit| unread(cx, &edit)))
        .filter(|_| !may_have_lost_reads(cx))
}

fn unread(cx: &Context, edit: &Edit) -> Option<Finding> {
    let file = cx.show(edit.path);
    let (what, next) = match (&edit.seen, edit.anchors) {
        (None, Some(_)) => (
            format!("You have not read {file}."),
            "read the part that you want to change, then repeat the edit.".into(),
        ),
        (None, None) => (
            format!("This replaces {file}, which you have not read."),
            "read all of it first, or edit only the part that should change.".into(),
        ),
        (Some(_), Some(_)) => return None,
        (Some(seen), None) if seen.compactions != cx.session().agent.compactions => (
            format!(
                "This replaces {file}, which you last read before the conversation was compacted."
            ),
            "read it again, then repeat the write.".into(),
        ),
        (Some(seen), None) if !seen.whole => (
            format!("This replaces {file}, of which you have seen only a part."),
            match seen.first_unseen() {
                1 => "read all of it first, or edit only the part that should change.".into(),
                line => format!(
                    "read the rest, from line {line}, or edit only the part that should change."
                ),
            },
        ),
        (Some(_), None) => return None,
    };
    Some(Finding::against_edit(cx, edit, what, next))
}

/// State that failed while the session was under way may have missed its reads.
fn may_have_lost_reads(cx: &Context) -> bool {
    let margin = if cx.session().progress.seen_from_start {
        std::time::Duration::ZERO
    } else {
        std::time::Duration::from_hours(1)
    };
    cx.session()
        .memory
        .and_then(|memory| memory.state.last_gap())
        .is_some_and(|gap| gap + margin >= cx.session().progress.started)
}
