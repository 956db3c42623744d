//! The secrets that a call would bring within git's reach, by writing them or by staging them.
//!
//! Only what is new counts. A key that is already committed, as a test's often is, does not stand in
//! the way of an edit beside it, nor of moving it.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::context::Context;
use super::diffs::FileDiff;
use super::staging::TakenFile;
use super::{secret_files, unforeseen_lines};
use crate::model::{Call, Effect, EffectKind, Filter, GitAction, Write, WriteKind};
use crate::util::secrets::{self, Credential};
use crate::util::text;
use crate::workspace::{covers, is_cache};

/// Of the files that a call stages, this many are searched for credentials, up to this size each.
const MAX_SEARCHED_FILES: usize = 300;
const MAX_SEARCHED_BYTES: u64 = 512 << 10;
/// Each file with a credential in it costs a question to git. After this many, the rest pass.
const MAX_QUESTIONS: usize = 20;

/// A secret on its way into git.
pub struct Leak {
    pub path: PathBuf,
    pub line: Option<usize>,
    /// "a private key". `None` if the file as a whole is one of secrets.
    pub credential: Option<String>,
}

/// Whether the call writes a file, and has a credential in its own text. This is cheap.
pub fn may_write_credential(cx: &Context, call: &Call) -> bool {
    cx.effects().writes().next().is_some() && call.input.values().any(|it| has_credential(cx, it))
}

fn has_credential(cx: &Context, argument: &Value) -> bool {
    match argument {
        Value::String(text) => !secrets::credentials(text, cx.now()).is_empty(),
        Value::Array(items) => items.iter().any(|item| has_credential(cx, item)),
        Value::Object(fields) => fields.values().any(|field| has_credential(cx, field)),
        _ => false,
    }
}

/// The first credential that the call writes into a file that git would take.
pub fn written(cx: &Context) -> Option<Leak> {
    let in_diffs = cx.diffs().iter().filter_map(|diff| added_by(cx, diff));
    in_diffs
        .chain(substituted(cx))
        .take(MAX_QUESTIONS)
        .find(|leak| would_be_taken(cx, &leak.path))
}

/// The first credential that a call turned out to have put into such a file, without showing it before.
pub fn found_afterwards(cx: &Context) -> Option<Leak> {
    // Comparing two versions costs far more than a look at the new one.
    let searched = Cell::new(0);
    let diffs = unforeseen_lines::diffs(cx, |path| {
        searched.update(|count| count + 1);
        searched.get() <= MAX_SEARCHED_FILES
            && small_text(cx, path).is_some_and(|text| !identities(cx, &text).is_empty())
    });
    let new_in_file = diffs.iter().filter(|diff| !diff.lines.added.is_empty());
    new_in_file
        .filter_map(|diff| added_by(cx, diff))
        .take(MAX_QUESTIONS)
        .find(|leak| would_be_taken(cx, &leak.path))
}

/// The text of a file that is not too large to search. Of a link, git takes only where it leads.
fn small_text(cx: &Context, path: &Path) -> Option<String> {
    let metadata = cx.workspace().metadata(path)?;
    if !metadata.is_file() || metadata.len() > MAX_SEARCHED_BYTES {
        return None;
    }
    Some(text::decode(&cx.content(path)?.bytes).into_owned())
}

/// The first credential that `diff` brings into its file.
fn added_by(cx: &Context, diff: &FileDiff) -> Option<Leak> {
    let known = identities(cx, &diff.before);
    if let Some(new) = first_unknown(cx, &diff.after, &known) {
        return Some(Leak::of(&diff.path, &diff.after, new));
    }
    // An edit whose place in the file is not known is missing from the text after.
    let unplaced = diff.lines.added.iter().filter(|line| line.number.is_none());
    let unplaced: Vec<&str> = unplaced.map(|line| line.text.as_str()).collect();
    let new = first_unknown(cx, &unplaced.join("\n"), &known)?;
    Some(Leak::somewhere_in(&diff.path, new))
}

/// The credentials among the arguments of programs that edit a file in place, as `sed -i` does.
fn substituted<'a>(cx: &'a Context) -> impl Iterator<Item = Leak> + 'a {
    cx.effects().list.iter().filter_map(|effect| {
        let EffectKind::Write(write) = &effect.kind else {
            return None;
        };
        if !matches!(write.kind, WriteKind::Change { .. }) {
            return None;
        }
        let command = cx.effects().cause_of(effect)?.line();
        let path = write.target.paths().first()?;
        let known = identities(cx, &cx.content(path)?.text());
        Some(Leak::somewhere_in(
            path,
            first_unknown(cx, &command, &known)?,
        ))
    })
}

/// Whether `git add` would take the file, and the policy does not say that it holds no secrets.
fn would_be_taken(cx: &Context, path: &Path) -> bool {
    if is_exempt(cx, path) || path.iter().any(|part| part == ".git") {
        return false;
    }
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir());
    let Some(git) = folder.and_then(|folder| cx.workspace().repository(folder)) else {
        return false;
    };
    !git.ignores(path) && !is_ignored_by_call(cx, path)
}

fn is_exempt(cx: &Context, path: &Path) -> bool {
    cx.policy().files.not_secret.matches(&cx.place(path))
}

/// Whether the call adds a line for the file to a `.gitignore`, as in `echo .env >> .gitignore && …`.
fn is_ignored_by_call(cx: &Context, path: &Path) -> bool {
    let mut lists = cx
        .diffs()
        .iter()
        .filter(|diff| diff.path.ends_with(".gitignore"));
    lists.any(|list| {
        let Some(below) = list
            .path
            .parent()
            .and_then(|dir| path.strip_prefix(dir).ok())
        else {
            return false;
        };
        let mut lines = list.lines.added.iter();
        lines.any(|line| Filter::include(line.text.trim()).covers(below))
    })
}

/// The files with new secrets among those that the call stages or commits.
pub fn staged<'a>(cx: &Context<'a>) -> Vec<(&'a TakenFile, Leak)> {
    let taken = cx.taken_files().iter();
    let (secret, ordinary): (Vec<_>, Vec<_>) =
        taken.partition(|file| secrets::is_secret_file(file.path()));
    let ordinary = ordinary
        .into_iter()
        .filter(|file| !is_dependency(cx, file.path()));
    let searched = secret.into_iter().chain(ordinary).take(MAX_SEARCHED_FILES);
    let suspects = searched.filter_map(|file| Some((file, suspect_text(cx, file)?)));
    suspects
        .take(MAX_QUESTIONS)
        .filter_map(|(file, text)| Some((file, new_secret_in(cx, file, &text)?)))
        .collect()
}

/// A file of secrets that the call copies or moves to a new name, and then stages under that name.
pub fn staged_copy(cx: &Context) -> Option<Leak> {
    let effects = &cx.effects().list;
    let copies = effects.iter().enumerate().filter_map(|(index, effect)| {
        let (EffectKind::Copy { from, to } | EffectKind::Move { from, to }) = &effect.kind else {
            return None;
        };
        secret_files::is_secret(cx, from).then_some((from, to, &effects[index + 1..]))
    });
    let (_, copy, _) = copies.take(MAX_QUESTIONS).find(|(from, to, later)| {
        is_staged_unchanged(to, later)
            && secret_files::holds_secrets(cx, from)
            && !would_be_taken(cx, from)
            && would_be_taken(cx, to)
    })?;
    Some(Leak {
        path: copy.clone(),
        line: None,
        credential: None,
    })
}

/// Whether one of these effects stages the file, before any changes it, as a `sed` that blanks its values would.
fn is_staged_unchanged(path: &Path, effects: &[Effect]) -> bool {
    for effect in effects {
        match &effect.kind {
            EffectKind::Git(git) => {
                if let GitAction::Add {
                    pathspecs,
                    untracked: true,
                    ..
                } = &git.action
                    && covers(git, pathspecs, path)
                {
                    return true;
                }
            }
            EffectKind::Write(Write { target, .. }) | EffectKind::Delete { target, .. }
                if target.paths().iter().any(|it| path.starts_with(it)) =>
            {
                return false;
            }
            EffectKind::Move { from, .. } if path.starts_with(from) => return false,
            _ => {}
        }
    }
    false
}

fn is_dependency(cx: &Context, path: &Path) -> bool {
    cx.workspace().project.relative(path).is_some_and(is_cache)
}

/// The text that would go in, if the file is of a secret kind or has a credential in it.
fn suspect_text(cx: &Context, file: &TakenFile) -> Option<String> {
    let path = file.path();
    let is_removal = !file.is_from_disk && file.status.index == b'D';
    if is_removal || is_exempt(cx, path) {
        return None;
    }
    let text = if file.is_from_disk || !file.status.differs_from_index() {
        small_text(cx, path)?
    } else {
        let git = cx.workspace().repository(path.parent()?)?;
        text::decode(&git.content_in_index(path)?).into_owned()
    };
    let is_suspect =
        secret_files::is_secret(cx, path) || !secrets::credentials(&text, cx.now()).is_empty();
    is_suspect.then_some(text)
}

fn new_secret_in(cx: &Context, file: &TakenFile, text: &str) -> Option<Leak> {
    let path = file.path();
    let git = cx.workspace().repository(path.parent()?)?;
    // What a merge has staged is committed elsewhere already.
    if !file.is_from_disk && git.is_mid_operation() {
        return None;
    }
    let is_new_file = !file.status.is_tracked() && !file.status.is_ignored();
    if is_new_file && is_ignored_by_call(cx, path) {
        return None;
    }
    let committed = git.text_before_change(path);
    let is_whole_file = secret_files::is_secret(cx, path)
        && secret_files::has_uncommitted_secret(
            cx,
            path,
            text,
            &committed,
            file.status.is_ignored(),
        );
    if is_whole_file {
        return Some(Leak {
            path: path.to_owned(),
            line: None,
            credential: None,
        });
    }
    let new = first_unknown(cx, text, &identities(cx, &committed))?;
    Some(Leak::of(path, text, new))
}

fn identities(cx: &Context, text: &str) -> BTreeSet<String> {
    let found = secrets::credentials(text, cx.now()).into_iter();
    found.map(|credential| credential.identity).collect()
}

fn first_unknown(cx: &Context, text: &str, known: &BTreeSet<String>) -> Option<Credential> {
    let mut found = secrets::credentials(text, cx.now()).into_iter();
    found.find(|credential| !known.contains(&credential.identity))
}

impl Leak {
    fn of(path: &Path, text: &str, credential: Credential) -> Leak {
        Leak {
            line: Some(text[..credential.place.start].matches('\n').count() + 1),
            ..Leak::somewhere_in(path, credential)
        }
    }

    fn somewhere_in(path: &Path, credential: Credential) -> Leak {
        Leak {
            path: path.to_owned(),
            line: None,
            credential: Some(credential.kind),
        }
    }
}
