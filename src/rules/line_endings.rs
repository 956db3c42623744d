//! Keeps a file's CRLF line endings when the agent writes the file anew.
//!
//! Models write LF, which would make every line of such a file show as changed. Where the host lets
//! a hook change a call, the new content is converted. Otherwise the agent is told how to do that.

use std::path::Path;

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::{
    Action, Call, EditKind, Effect, EffectKind, Effects, FileEdit, Role, Target, Write, WriteKind,
};
use crate::policy::Level;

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

/// Further files of one call are not looked at.
const MAX_FILES: usize = 20;
/// A file's endings are told from this much of its start.
const SAMPLE_BYTES: usize = 1 << 16;

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    if cx.lacks_disk() && overwritten_files(cx.effects()).next().is_some() {
        return Some(Finding::not_judged());
    }
    let path = overwritten_files(cx.effects())
        .take(MAX_FILES)
        .find(|path| cx.content(path).is_some_and(|file| is_crlf(&file.bytes)))?;
    match &call.action {
        Action::Edit(edits) => check_file_tool(cx, call, edits, path),
        Action::Shell(shell) if !mentions_cr(&shell.command) => Some(endings_lost(cx, path)),
        _ => None,
    }
}

fn check_file_tool(cx: &Context, call: &Call, edits: &[FileEdit], path: &Path) -> Option<Finding> {
    let Some(key) = content_argument(edits) else {
        return Some(endings_lost(cx, path));
    };
    let content = call.input.get(key)?.as_str()?;
    let with_crlf = content.replace("\r\n", "\n").replace('\n', "\r\n");
    if with_crlf == content {
        return None;
    }
    if !cx.host().rewrite_input {
        return Some(endings_lost(cx, path));
    }
    Some(endings_kept(cx, path).with(Act::SetArgument {
        key: key.into(),
        value: with_crlf.into(),
    }))
}

/// The name of the argument that holds the new content, if the call writes one whole file.
fn content_argument(edits: &[FileEdit]) -> Option<&'static str> {
    let [edit] = edits else {
        return None;
    };
    match edit.change {
        EditKind::Whole { key } => key,
        _ => None,
    }
}

/// The files that are replaced by text which the model typed.
fn overwritten_files(effects: &Effects) -> impl Iterator<Item = &Path> {
    effects.list.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Write(Write {
            target: Target::Path(path),
            kind: WriteKind::Replace,
            ..
        }) if writes_typed_text(effects, effect) => Some(path.as_path()),
        _ => None,
    })
}

/// A copy of another file, or a program's output, has endings of its own.
fn writes_typed_text(effects: &Effects, write: &Effect) -> bool {
    let Some(run) = effects.cause_of(write) else {
        return true;
    };
    run.has_role(Role::WritesTextAsGiven) && effects.reads().next().is_none()
}

/// A command that spells out a carriage return is minding the endings itself.
fn mentions_cr(command: &str) -> bool {
    command.contains('\r') || command.contains("\\r") || command.contains("`r")
}

/// Whether most lines end in CRLF.
fn is_crlf(content: &[u8]) -> bool {
    let sample = &content[..content.len().min(SAMPLE_BYTES)];
    sample.contains(&b'\r') && 2 * lines_ending_in(sample, b"\r\n") > lines_ending_in(sample, b"\n")
}

fn lines_ending_in(content: &[u8], ending: &[u8]) -> usize {
    content
        .split_inclusive(|&byte| byte == b'\n')
        .filter(|line| line.ends_with(ending))
        .count()
}

fn endings_kept(cx: &Context, path: &Path) -> Finding {
    let file = cx.show(path);
    Finding::note(
        format!("{file} has CRLF line endings, so the new content gets them too."),
        "carry on. To change them on purpose, use dos2unix.",
    )
}

fn endings_lost(cx: &Context, path: &Path) -> Finding {
    let (file, word) = (cx.show(path), cx.word(path));
    let restore = cx.dialect().choose(
        format!(r"perl -pi -e 's/\r?\n/\r\n/' {word}"),
        format!(
            r#"(Get-Content -Raw {word}) -replace '\r?\n', "$([char]13)$([char]10)" | Set-Content -NoNewline {word}"#
        ),
    );
    Finding::note(
        format!("{file} had CRLF line endings, and this writes it with LF."),
        format!("unless that is meant, restore them with `{restore}`."),
    )
}
