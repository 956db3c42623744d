use std::path::Path;

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::{Action, EditKind, Effect, EffectKind, FileEdit, Target, Write, WriteKind};
use crate::policy::Level;
use crate::util::text::among;

pub static RULE: Rule = Rule {
    id: "line-endings",
    level: Level::Note,
    summary: "Keeps a CRLF file CRLF when it is overwritten.",
    explanation: "If most lines of a file end in CRLF, the content that a write tool puts in its place gets the same \
        endings. Where the call cannot be changed (text from `echo` or a here-document, or a host without rewriting) a \
        note gives the command that restores them. New files and edits of a part are left alone.",
    passes: &["dos2unix run.bat"],
    scenes: &[
        Scene::fires(
            "LF content in place of a file with CRLF endings",
            &[Step::read("run.bat"), Step::write("run.bat", "echo two\n")],
        ),
        Scene::passes(
            "LF content in place of a file with LF endings",
            &[
                Step::read("src/tax.py"),
                Step::write("src/tax.py", "RATE = 7\n"),
            ],
        ),
    ],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    if cx.lacks_disk() && overwritten(cx).next().is_some() {
        return Some(Finding::not_judged());
    }
    let call = cx.before()?;
    let path = overwritten(cx)
        .take(20)
        .find(|path| cx.content(path).is_some_and(|it| is_crlf(&it.bytes)))?;
    let file = cx.show(path);
    match &call.action {
        Action::Edit(changes) => {
            if let [
                FileEdit {
                    change: EditKind::Whole { key: Some(key) },
                    ..
                },
            ] = changes[..]
            {
                let content = call.input.get(key)?.as_str()?;
                let kept = Some(content.replace("\r\n", "\n").replace('\n', "\r\n"))
                    .filter(|it| it != content)?;
                if cx.host().rewrite_input {
                    let what =
                        format!("{file} has CRLF line endings, so the new content gets them too.");
                    let note =
                        Finding::note(what, "carry on. To change them on purpose, use dos2unix.");
                    return Some(note.with(Act::SetArgument {
                        key: key.into(),
                        value: kept.into(),
                    }));
                }
            }
        }
        Action::Shell(shell) if !shell.command.contains('\r') && !shell.command.contains("\\r") => {
        }
        _ => return None,
    }
    Some(Finding::note(
        format!("{file} had CRLF line endings, and this writes it with LF."),
        format!(
            "unless that is meant, restore them with `perl -pi -e 's/\\r?\\n/\\r\\n/' {}`.",
            cx.word(path)
        ),
    ))
}

/// Files replaced by text that the model typed, not by a copy or by a program's output.
fn overwritten<'a>(cx: &Context<'a>) -> impl Iterator<Item = &'a Path> {
    let (effects, is_before) = (cx.effects(), cx.is_before_call());
    let is_typed = move |effect: &Effect| {
        let writer = effect.by.and_then(|by| effects.run_at(by));
        writer.is_none_or(|run| {
            among(&run.program, "cat echo printf tee") && effects.reads().next().is_none()
        })
    };
    effects
        .list
        .iter()
        .filter(move |_| is_before)
        .filter_map(move |effect| match &effect.kind {
            EffectKind::Write(Write {
                target: Target::Path(path),
                kind: WriteKind::Replace,
            }) if is_typed(effect) => Some(path.as_path()),
            _ => None,
        })
}

fn is_crlf(content: &[u8]) -> bool {
    let lines = || content[..content.len().min(1 << 16)].split_inclusive(|&byte| byte == b'\n');
    let ending_in = |ending: &[u8]| lines().filter(|line| line.ends_with(ending)).count();
    content.contains(&b'\r') && 2 * ending_in(b"\r\n") > ending_in(b"\n")
}
