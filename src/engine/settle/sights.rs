//! Which lines of which files a result has shown the model.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Settlement;
use crate::model::{LayoutHash, Lines, Status};
use crate::state::{PendingRead, Seen};
use crate::util::{paths, text};
use crate::workspace::Content;

const MAX_HITS: usize = 100;

impl Settlement<'_> {
    pub(super) fn saw(&mut self, sighting: &PendingRead) {
        let Some(content) = self.workspace.content(&sighting.path) else {
            return;
        };
        let total = if content.is_complete() {
            content.lines().count()
        } else {
            usize::MAX
        };
        let reported = self
            .outcome
            .and_then(|outcome| outcome.lines)
            .filter(|_| !self.receipt.through_shell);
        let range = match reported.unwrap_or(sighting.lines) {
            Lines::All => Some((1, total)),
            Lines::Range { first, last } => Some((first.max(1), last.unwrap_or(total))),
            Lines::Last(count) => Some((total.saturating_sub(count).saturating_add(1), total)),
            Lines::Some => None,
        };
        let Some(range) = self.shown(sighting, &content, range) else {
            return;
        };
        let hash = sighting
            .hash
            .filter(|_| self.outcome.is_none())
            .unwrap_or_else(|| content.hash());
        self.add_sight(
            &sighting.path,
            hash,
            range.map(|(first, last)| (first, last, total)),
        );
    }

    /// `None` if nothing reached the model; else the range, if all of it did.
    fn shown(
        &self,
        sighting: &PendingRead,
        content: &Content,
        range: Option<(usize, usize)>,
    ) -> Option<Option<(usize, usize)>> {
        let Some(outcome) = self.outcome else {
            return (!self.receipt.background).then_some(range);
        };
        let output = outcome.text.as_str();
        let succeeded = matches!(self.status, Status::Succeeded | Status::Unknown);
        let whole_range = range.filter(|_| !outcome.truncated || outcome.lines.is_some());
        if !self.receipt.through_shell && !sighting.maybe {
            return succeeded.then_some(whole_range);
        }
        let is_own = |line: &str| {
            line.trim().is_empty() || self.receipt.echoes.contains(&text::hash(line.trim()))
        };
        if output.lines().all(is_own) {
            return (succeeded && (!sighting.maybe || outcome.omitted)).then_some(whole_range);
        }
        let (first, last) = range.unwrap_or((1, usize::MAX));
        let asked = || {
            content
                .lines()
                .take(last)
                .skip(first - 1)
                .map(<[u8]>::trim_ascii)
                .filter(|line| !line.is_empty())
        };
        let in_output = |line: Option<&[u8]>| {
            line.is_some_and(|line| output.contains(String::from_utf8_lossy(line).as_ref()))
        };
        let is_all_there = range.is_some()
            && in_output(asked().last())
            && in_output(asked().next())
            && output.len() >= asked().map(<[u8]>::len).sum();
        if is_all_there {
            return Some(whole_range);
        }
        let is_alone = self.receipt.sightings.len() == 1 && self.receipt.searched.is_empty();
        let is_named = || output.contains(paths::name(&sighting.path));
        let has_a_line = || {
            let printed: BTreeSet<&str> = output
                .lines()
                .take(500)
                .map(|line| {
                    line.trim_start_matches(|c: char| {
                        c.is_ascii_digit() || c.is_whitespace() || ":-".contains(c)
                    })
                    .trim_end()
                })
                .collect();
            asked().any(|line| {
                line.len() > 3 && printed.contains(String::from_utf8_lossy(line).as_ref())
            })
        };
        (succeeded && (!sighting.maybe || is_alone || is_named()) || has_a_line()).then_some(None)
    }

    fn add_sight(&mut self, path: &Path, hash: LayoutHash, lines: Option<(usize, usize, usize)>) {
        let compactions = self.compactions;
        let still_holds = |seen: &Seen| {
            seen.hash == hash
                && !seen.outdated
                && seen.compactions == compactions
                && !self.is_corrected()
        };
        let mut seen = self.known(path).filter(still_holds).unwrap_or(Seen {
            hash,
            compactions,
            ..Seen::default()
        });
        if let Some((first, last, total)) = lines {
            seen.add(first, last, total);
        }
        self.seen.insert(path.to_owned(), seen);
    }

    /// A real result replaces what was assumed in its absence.
    fn is_corrected(&self) -> bool {
        self.open.assumed && self.outcome.is_some()
    }

    /// Files that a search's output names before a line of theirs.
    pub(super) fn saw_hits(&mut self) {
        let Some(outcome) = self.outcome.filter(|_| !self.receipt.searched.is_empty()) else {
            return;
        };
        let mut names = BTreeSet::new();
        for line in outcome
            .text
            .lines()
            .map(|line| line.trim().trim_start_matches("File: "))
            .take(20 * MAX_HITS)
        {
            let name = line.split(':').next().unwrap_or_default();
            if names.len() < MAX_HITS
                && name.len() < 300
                && !name.is_empty()
                && name.parse::<u32>().is_err()
            {
                names.insert(name);
            }
        }
        // A name starts from wherever the search ran, which is most often at or above what it searched.
        let above = self
            .receipt
            .searched
            .iter()
            .take(4)
            .flat_map(|dir| dir.ancestors().take(3));
        let bases: Vec<&Path> = std::iter::once(self.open.cwd.as_path())
            .chain(above)
            .collect();
        for name in names {
            let is_searched = |path: &PathBuf| {
                self.receipt
                    .searched
                    .iter()
                    .any(|dir| path.starts_with(dir))
            };
            let candidates = bases
                .iter()
                .map(|base| paths::normalize(&base.join(name)))
                .filter(is_searched);
            if let Some((content, path)) = candidates
                .into_iter()
                .find_map(|path| Some((self.workspace.content(&path)?, path)))
            {
                self.add_sight(&path, content.hash(), None);
            }
        }
    }
}
