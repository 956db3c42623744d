//! The `stale-edit` rule: a file is not edited from an outdated memory of it.
//!
//! Each [`Edit`] comes with a hash of the file as the agent last saw it, which is compared with the
//! file as it is now. A file that the agent has never seen is for `unread-edit`.

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::edits::{self, Edit};
use crate::model::EffectKind;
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
    if !edits::changes_content(cx) {
        return None;
    }
    if cx.lacks_disk() {
        return Some(Finding::not_judged());
    }
    Finding::strictest(edits::in_call(cx).filter_map(|edit| check_edit(cx, &edit)))
}

fn check_edit(cx: &Context, edit: &Edit) -> Option<Finding> {
    let seen = edit.seen.as_ref()?;
    if seen.hash == edit.content.hash() && !seen.outdated {
        return None;
    }
    let by_another = edits::is_anothers_change(cx, edit.path, seen, &edit.content);
    if !by_another && (anchors_still_match(edit) || is_replaced_by_file(cx, edit)) {
        return None;
    }
    // While state was failing, the agent may have read the file again without our noting it.
    let last_gap = cx.session().memory?.state.last_gap();
    if last_gap.is_some_and(|gap| gap > edit.content.modified) {
        return None;
    }

    let file = cx.show(edit.path);
    let what = if by_another {
        format!("Someone else has changed {file} since you read it.")
    } else {
        format!("One of your commands has changed {file} since you read it.")
    };
    let next = "read it again, then make your change to what is there now.";
    Some(Finding::against_edit(cx, edit, what, next.into()))
}

/// `mv a.c.bak a.c` takes the agent's own change back, and relies on no memory of the file.
fn is_replaced_by_file(cx: &Context, edit: &Edit) -> bool {
    cx.effects().kinds().any(|kind| {
        matches!(kind, EffectKind::Copy { to, .. } | EffectKind::Move { to, .. } if to == edit.path)
    })
}

/// Whether the edit changes only a part of the file, and all the text that it looks for is there.
fn anchors_still_match(edit: &Edit) -> bool {
    let Some(anchors) = edit.anchors else {
        return false;
    };
    let content = text::decode(&edit.content.bytes).replace('\r', "");
    anchors
        .iter()
        .all(|anchor| content.contains(&anchor.replace('\r', "")))
}
