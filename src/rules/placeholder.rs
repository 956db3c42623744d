//! Refuses an edit that replaces real code by a comment which stands in for it.

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::diffs::FileDiff;
use crate::analysis::{Context, placeholders};
use crate::util::{secrets, text};
use crate::workspace::Zone;

pub static RULE: Rule = Rule {
    id: "placeholder",
    summary: "Refuses to replace code by a comment such as \"rest unchanged\".",
    explanation: "Models abridge code that they show, and sometimes write it to a file that way. The rule fires when an \
        edit, a write, a patch or a here-document adds a comment whose words say that something is left out, and code \
        has gone from that very place. It knows the comment markers of most languages, many wordings in English, and \
        the commonest in nine other languages. A TODO, Python's `...`, a comment that says why code was removed, and one \
        that the file already has all pass. A page of documentation may quote such a comment; there it fires only on \
        an HTML comment or a bracketed remark, outside a listing, that takes the place of ten lines or more.",
    fires: &["echo '# ... rest of the file unchanged ...' > src/cart.py"],
    passes: &["echo '# ... existing code ...' > src/new.py"],
    scenes: &[Scene::passes(
        "A TODO in place of code",
        &[
            Step::read("src/tax.py"),
            Step::write("src/tax.py", "# TODO: the rest of the rates\n"),
        ],
    )],
    check,
    ..Rule::DEFAULTS
};

const MAX_COMMENT_CHARS: usize = 60;

fn check(cx: &Context) -> Option<Finding> {
    cx.diffs().iter().find_map(|diff| check_file(cx, diff))
}

fn check_file(cx: &Context, diff: &FileDiff) -> Option<Finding> {
    let placeholder = placeholders::find(diff)?;
    if cx.workspace().zone(&diff.path) == Zone::Temporary {
        return None;
    }
    let what = format!(
        "At {}, `{}` would take the place of {} of code. Nothing fills such a comment in, so that code would be gone.",
        cx.show_line(&diff.path, placeholder.line),
        secrets::excerpt(&placeholder.line.text, MAX_COMMENT_CHARS),
        text::count(placeholder.lost_lines, "line"),
    );
    let next = "edit only the lines that change, or write the code out in full. If it is meant to go, leave the comment out.";
    Some(Finding::deny(what, next).about([cx.show(&diff.path)]))
}
