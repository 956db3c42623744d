//! Which files a patch in a command's output, such as that of `git diff`, has shown the model.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::settlement::FinishedCall;
use crate::util::{LayoutHash, text};

const MAX_FILES: usize = 100;

/// The files of which the patch shows lines that they still hold, each with its present hash. A patch
/// between two old commits may show nothing of a file as it is now.
pub fn files_shown(call: &FinishedCall, output: &str) -> Vec<(PathBuf, LayoutHash)> {
    let cwd = &call.open.cwd;
    let top = call.workspace.project.work_tree_of(cwd).unwrap_or(cwd);
    let mut files = Vec::new();
    for (name, shown) in lines_by_file(output) {
        // The name starts with `b/`, another letter or nothing, as git is set up.
        let unprefixed = name.split_once('/').map(|(_, rest)| rest);
        let mut paths = unprefixed
            .into_iter()
            .chain([name])
            .map(|name| top.join(name));
        let Some((path, content)) = paths.find_map(|path| {
            let content = call.workspace.content(&path)?;
            Some((path, content))
        }) else {
            continue;
        };
        if text::decode(&content.bytes)
            .lines()
            .any(|line| shown.contains(line.trim()))
        {
            files.push((path, content.hash()));
        }
    }
    files
}

/// The lines under each `+++` header that are not blank, without their leading sign.
fn lines_by_file(output: &str) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut files: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let mut current = None;
    for line in output.lines() {
        if let Some(header) = line.strip_prefix("+++ ") {
            if files.len() == MAX_FILES {
                break;
            }
            current = Some(header.trim_end().trim_matches('"'));
        } else if let (Some(name), Some(shown)) = (current, line.strip_prefix([' ', '+', '-']))
            && !shown.trim().is_empty()
        {
            files.entry(name).or_default().insert(shown.trim());
        }
    }
    files
}
