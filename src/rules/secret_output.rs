use super::{Act, Context, Finding, Rule};
use crate::model::{Action, FileKind, View, secrets};
use crate::policy::Level;
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "secret-output",
    level: Level::Note,
    summary: "Masks tokens, private keys and passwords in URLs in a tool's output.",
    explanation: "Where the host lets a hook change the output, each is replaced by `[masked]`; elsewhere the agent \
        is told not to repeat it. What comes from reading or searching a file is left intact, since a masked file \
        would be written back masked. Only well-known shapes are found.",
    fires: &["(a command prints `postgres://app:s3cr3t-pa55word@db/app`)"],
    passes: &["(a command prints `postgres://app:${PASSWORD}@db/app`)"],
    // A token that stands in a file which the command showed is left alone.
    needs_disk: |cx| {
        cx.effects
            .reads()
            .any(|read| matches!(read.view, View::Shown | View::Matches))
            && cx.after().is_some_and(|(_, outcome)| {
                cx.through_shell() && !secrets::find(&outcome.text).is_empty()
            })
    },
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    let (call, outcome) = cx.after()?;
    if matches!(
        call.action,
        Action::Read { .. } | Action::Edit(_) | Action::Search { .. }
    ) {
        return None;
    }
    let mut found = secrets::find(&outcome.text);
    if !found.is_empty() {
        let shown = cx
            .effects
            .reads()
            .filter(|read| matches!(read.view, View::Shown | View::Matches));
        for path in shown
            .flat_map(|read| cx.workspace.members(&read.target))
            .take(50)
        {
            let is_search = cx.workspace.kind(&path) == Some(FileKind::Directory);
            let content = cx
                .content(&path)
                .map(|content| String::from_utf8_lossy(&content.bytes).into_owned());
            let in_file: std::collections::BTreeSet<&str> = content
                .iter()
                .flat_map(|text| secrets::find(text).into_iter().map(|at| &text[at]))
                .collect();
            found.retain(|secret| !is_search && !in_file.contains(&outcome.text[secret.clone()]));
        }
    }
    let count = text::count(Some(found.len()).filter(|&count| count > 0)?, "secret");
    if !outcome.rewritable {
        return Some(Finding::note(
            format!("This output holds {count}."),
            "do not repeat, store or send it; refer to it by its variable or file.",
        ));
    }
    let note = Finding::note(
        format!("{count} in this output now read {}.", secrets::MASK),
        "refer to a secret by its variable or file, and never write the mask into a file.",
    );
    Some(note.with(Act::SetOutput(secrets::mask(&outcome.text, &found))))
}
