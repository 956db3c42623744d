use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::edits::is_anothers;
use crate::analysis::edits::{self, Edit};
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "stale-edit",
    summary: "Refuses to edit a file that has changed since the agent saw it.",
    explanation: "Content is compared, never times, and a change of layout alone (white space, line endings, quote \
        style, trailing commas) is no change. Where indentation has meaning, as in Python, YAML and Makefiles, moving \
        a line into or out of a block is a change, and another width is not. If the agent's own command made the change, an anchored edit that still \
        matches passes, but an overwrite does not. Through the shell it only notes, unless it has just refused a file \
        tool for the same file. Of a file over 4 MiB, the start and the size are compared.",
    scenes: &[
        Scene::fires(
            "an edit after the user has added a line",
            &[
                Step::read("src/tax.py"),
                Step::user_writes("src/tax.py", "RATE = 19\nREDUCED = 7\n"),
                Step::edit("src/tax.py", "19", "20"),
            ],
        ),
        Scene::passes(
            "an edit after the user's formatter has changed the quotes",
            &[
                Step::write("src/new.py", "NAME = 'cart'\n"),
                Step::user_writes("src/new.py", "NAME = \"cart\"\n"),
                Step::edit("src/new.py", "cart", "basket"),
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
    Finding::strictest(edits::edits(cx).filter_map(|edit| stale(cx, &edit)))
}

fn stale(cx: &Context, edit: &Edit) -> Option<Finding> {
    let seen = edit.seen.as_ref()?;
    let is_as_left = seen.hash == edit.content.hash();
    if is_as_left && !seen.outdated {
        return None;
    }
    let by_itself = !is_anothers(cx, seen, &edit.content);
    let still_match = |anchors: &[String]| {
        let content = text::decode(&edit.content.bytes).replace('\r', "");
        anchors
            .iter()
            .all(|anchor| content.contains(&anchor.replace('\r', "")))
    };
    if by_itself && edit.anchors.is_some_and(still_match) {
        return None;
    }
    let cause = if by_itself {
        "One of your commands has changed"
    } else {
        "Someone else has changed"
    };
    let what = format!("{cause} {} since you read it.", cx.show(edit.path));
    // Unless state has missed the read that would have brought the agent up to date.
    let may_have_reread = cx
        .session()
        .memory?
        .state
        .last_gap()
        .is_some_and(|gap| gap > edit.content.modified);
    (!may_have_reread).then(|| {
        Finding::against_edit(
            cx,
            edit,
            what,
            "read it again, then make your change to what is there now.".into(),
        )
    })
}
