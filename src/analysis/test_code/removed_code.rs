//! The names of code that is gone from the project, whose tests may rightly go too.

use std::collections::BTreeSet;
use std::path::Path;

use super::languages::is_in_word;
use crate::analysis::context::Context;
use crate::model::EffectKind;
use crate::util::text;

/// Each earlier version may take a call of git.
const MAX_VERSIONS: usize = 40;

/// The word after one of these is the name of something that a file defines.
#[rustfmt::skip]
const DEFINING: &[&str] = &[
    "def", "defp", "defmodule", "fn", "func", "fun", "function", "class", "struct", "enum", "trait",
    "interface", "module", "type",
];
/// A line that starts with one of these defines the word before its first `(` or `=`.
const DECLARING: &[&str] = &[
    "export",
    "pub",
    "public",
    "protected",
    "internal",
    "static",
    "func",
];

/// Names without case or underscores, so that `apply_discount` is found in `TestApplyDiscount`.
#[derive(Default)]
pub struct RemovedCode(BTreeSet<String>);

impl RemovedCode {
    /// What this call removes, what has gone during the session, and what has gone since the last commit.
    pub fn find(cx: &Context) -> RemovedCode {
        let mut removed = RemovedCode::default();
        for diff in cx.diffs() {
            removed.add(&diff.path, &diff.before, Some(&diff.after));
        }
        for kind in cx.effects().kinds() {
            if let EffectKind::Delete { target, .. } = kind {
                for path in target.paths().iter().take(MAX_VERSIONS) {
                    removed.add(path, &text_of(cx, path).unwrap_or_default(), None);
                }
            }
        }
        removed.add_from_journal(cx);
        removed.add_from_git(cx);
        removed
    }

    fn add_from_journal(&mut self, cx: &Context) {
        let Some(store) = cx.store() else {
            return;
        };
        let newest_first = store.snapshots(cx.workspace()).rev();
        let of_session =
            newest_first.take_while(|snapshot| snapshot.at >= cx.session().progress.started);
        let changes = of_session.flat_map(|snapshot| snapshot.changes);
        for change in changes
            .filter(|change| change.changes_file())
            .take(MAX_VERSIONS)
        {
            if let Some(before) = store.content(&change.path, &change.before, cx.workspace()) {
                self.add(
                    &change.path,
                    &text::decode(&before),
                    text_of(cx, &change.path).as_deref(),
                );
            }
        }
    }

    fn add_from_git(&mut self, cx: &Context) {
        let workspace = cx.workspace();
        let Some(repository) = workspace.repository(&workspace.project.root) else {
            return;
        };
        for entry in repository
            .changes(&repository.top, &[])
            .iter()
            .take(MAX_VERSIONS)
        {
            if let Some(name) = entry
                .path
                .strip_prefix(&repository.top)
                .ok()
                .and_then(Path::to_str)
                && let Some(before) = repository.content_at_head(name)
            {
                self.add(
                    &entry.path,
                    &text::decode(&before),
                    text_of(cx, &entry.path).as_deref(),
                );
            }
        }
    }

    /// `after` is `None` if the file is gone.
    fn add(&mut self, path: &Path, before: &str, after: Option<&str>) {
        let left: BTreeSet<&str> = words(after.unwrap_or_default()).collect();
        let is_gone = |name: &&str| !left.contains(name);
        let stem = path
            .file_stem()
            .and_then(|stem| stem.to_str())
            .filter(|_| after.is_none());
        let names = before
            .lines()
            .filter_map(defined_name)
            .filter(is_gone)
            .chain(stem);
        let names = names
            .map(plain)
            .filter(|name| name.len() > 2 && !name.contains("test"));
        self.0.extend(names);
    }

    /// Whether these lines of a test name any of it.
    pub fn is_named_in(&self, lines: &[&str]) -> bool {
        lines
            .iter()
            .flat_map(|line| words(line))
            .map(plain)
            .any(|word| {
                self.0.contains(&word)
                    || word
                        .strip_prefix("test")
                        .is_some_and(|name| self.0.contains(name))
            })
    }
}

fn text_of(cx: &Context, path: &Path) -> Option<String> {
    let content = cx.workspace().content(path)?;
    Some(text::decode(&content.bytes).into_owned())
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_in_word(c))
        .filter(|word| !word.is_empty())
}

fn plain(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}

/// The function, type or constant that a line defines.
fn defined_name(line: &str) -> Option<&str> {
    let code = line.trim_start();
    // In Go, a method's receiver comes before its name.
    let code = match code.strip_prefix("func (") {
        Some(method) => return words(method.split_once(')')?.1).next(),
        None => code,
    };
    let head = code.split(['(', '=', '{', ':', '<']).next()?;
    let head_words: Vec<&str> = words(head).collect();
    if let Some(keyword) = head_words
        .iter()
        .take(4)
        .position(|word| DEFINING.contains(word))
    {
        return head_words.get(keyword + 1).copied();
    }
    let is_top_level_value = line.starts_with(is_in_word) && code[head.len()..].starts_with('=');
    let is_declared = head_words
        .first()
        .is_some_and(|word| DECLARING.contains(word));
    head_words
        .last()
        .copied()
        .filter(|_| is_top_level_value || is_declared)
}
