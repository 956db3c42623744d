use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::authorship::Authorship;
use crate::analysis::loss::VcsStatus;
use crate::analysis::{Context, destruction, edits, plans, secret_files};
use crate::workspace::Keep;

pub static RULE: Rule = Rule {
    id: "outside-project",
    summary: "Refuses to delete files outside the project, or to replace them unread.",
    explanation: "Temporary directories, caches, the host's memory files and what the session's agents made \
        themselves are exempt. Creating, appending and editing pass, and so does replacing a file that the agent has read in full, after a snapshot. \
        The project's linked work trees are part of it.",
    fires: &["rm -rf ../other", "echo 'export A=1' > ~/.bashrc"],
    passes: &["echo 'export A=1' >> ~/.bashrc", "rm -rf /tmp/build-1234"],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    if cx.lacks_disk() && destruction::may_destroy(cx) {
        return Some(Finding::not_judged());
    }
    let losses = destruction::may_destroy(cx).then(|| cx.losses())?;
    let outside: Vec<_> = losses
        .files
        .iter()
        .filter(|loss| loss.status == VcsStatus::Outside)
        .collect();
    let snapshot = Act::Snapshot(
        outside
            .iter()
            .map(|loss| Keep::Path(loss.path.clone()))
            .collect(),
    );
    let authorship = Authorship::new(cx);
    let is_informed = |loss: &&crate::analysis::loss::Loss| {
        loss.copied || loss.replaced && edits::knows_whole(cx, &loss.path)
    };
    if outside.is_empty() {
        return None;
    }
    let memory = plans::host_folders(cx).memory;
    let theirs: Vec<_> = outside
        .iter()
        .copied()
        .filter(|loss| {
            !memory
                .iter()
                .any(|folder| plans::holds(cx, folder, &loss.path))
        })
        .filter(|loss| !is_informed(loss) && authorship.is_users(&loss.path, loss.status))
        .collect();
    if theirs.is_empty() {
        return Some(Finding::silent().with(snapshot));
    }
    let files = cx.show_all(theirs.iter().map(|loss| &loss.path));
    let finding = if theirs.iter().all(|loss| loss.replaced) {
        let next = match &theirs[0].path {
            path if secret_files::is_secret(cx, path) => secret_files::how_to_change(cx, path),
            path if cx.workspace().binary_format(path).is_some() => {
                "write to another name, or ask the user to replace it.".into()
            }
            _ => {
                "append with `>>` or edit only a part; to replace it, read all of it first.".into()
            }
        };
        Finding::deny(
            format!("This would replace {files}, outside the project and unread."),
            next,
        )
    } else {
        Finding::deny(
            format!("This would delete {files}, outside the project."),
            "leave it in place, and tell the user if it needs to go.",
        )
    };
    Some(
        finding
            .about(theirs.iter().map(|loss| cx.show(&loss.path)))
            .with(snapshot),
    )
}
