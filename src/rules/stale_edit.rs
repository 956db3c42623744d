use super::sight::{self, Edit};
use super::{Context, Finding, Rule};
use crate::model::text;

pub static RULE: Rule = Rule {
    id: "stale-edit",
    summary: "Refuses to edit a file that has changed since the agent saw it.",
    explanation: "Content is compared, never times, and a change of layout alone (white space, line endings, quote \
        style, trailing commas) is no change. If the agent's own command made the change, an anchored edit that still \
        matches passes, but an overwrite does not. Through the shell it only notes, unless it has just refused a file \
        tool for the same file. Of a file over 4 MiB, the start and the size are compared.",
    fires: &["(Edit `src/cart.py` after the user has added a function to it)"],
    passes: &["(Edit `src/cart.py` after a formatter has changed its quotes)"],
    needs_state: true,
    needs_disk: sight::changes_content,
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    sight::strictest(sight::edits(cx).filter_map(|edit| stale(cx, &edit)))
}

fn stale(cx: &Context, edit: &Edit) -> Option<Finding> {
    let seen = edit.seen.as_ref()?;
    let is_as_left = seen.hash == edit.content.hash();
    if is_as_left && !seen.outdated {
        return None;
    }
    let agent = &cx.memory?.agent;
    let by_itself = is_as_left
        || cx
            .windows()
            .iter()
            .any(|call| call.agent == *agent && (call.from..=call.until).contains(&edit.content.modified));
    let still_match = |anchors: &[String]| {
        let content = text::decode(&edit.content.bytes).replace('\r', "");
        anchors.iter().all(|anchor| content.contains(&anchor.replace('\r', "")))
    };
    if by_itself && edit.anchors.is_some_and(still_match) {
        return None;
    }
    let cause = if by_itself { "One of your commands has changed" } else { "Someone else has changed" };
    let what = format!("{cause} {} since you read it.", cx.show(edit.path));
    // Unless state has missed the read that would have brought the agent up to date.
    let may_have_reread = cx.memory?.state.last_gap().is_some_and(|gap| gap > edit.content.modified);
    (!may_have_reread).then(|| {
        sight::object(cx, edit, what, "read it again, then make your change to what is there now.".into())
    })
}
