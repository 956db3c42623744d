//! What the user should know about the policy: where a project lowers theirs, and which files are not read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::setup::Setup;
use crate::model::Event;
use crate::policy::{self, FILE_NAMES, Level};
use crate::rules;
use crate::util::paths;
use crate::workspace::{Workspace, is_cache};

/// How far `doctor` and `install` look for policies below the top of the project.
const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 200_000;

/// Only the folders between the session's start and the top of the project are looked at.
pub fn for_session(setup: &Setup, event: &Event) -> Vec<String> {
    let agent_type = event.agent.as_ref().and_then(|agent| agent.kind.clone());
    let mut notices = lowered(setup, agent_type);
    if let Some(start) = event.start_dir.as_ref().or(event.cwd.as_ref()) {
        let files = policies_above(start, &setup.workspace);
        notices.extend(files.iter().map(|it| not_read(it, &setup.workspace)));
    }
    notices
}

/// A sentence for each of the project's files that lowers the user's own policy.
pub fn lowered(setup: &Setup, agent_type: Option<String>) -> Vec<String> {
    setup.with_sources(None, agent_type, |sources| {
        policy::lowerings(sources, usual_level)
    })
}

fn usual_level(id: &str) -> Option<Level> {
    let rule = rules::ALL.iter().find(|rule| rule.id == id)?;
    Some(rule.level)
}

/// A sentence for each policy in a subfolder. A nested repository's is its own affair.
pub fn unread(workspace: &Workspace) -> Vec<String> {
    let root = &workspace.project.root;
    let mut files: BTreeSet<PathBuf> = workspace
        .files_below(root, MAX_DEPTH, |name| {
            name != ".git" && !is_cache(Path::new(name))
        })
        .take(MAX_FILES)
        .filter(|file| FILE_NAMES.contains(&paths::name(file)) && file.parent() != Some(root))
        .filter(|file| {
            workspace
                .repository(file)
                .is_none_or(|git| git.top == *root)
        })
        .collect();
    if let Ok(here) = std::env::current_dir() {
        files.extend(policies_above(&here, workspace));
    }
    files.iter().map(|file| not_read(file, workspace)).collect()
}

/// The policies in `start` and above it, short of the top of the project.
fn policies_above(start: &Path, workspace: &Workspace) -> Vec<PathBuf> {
    let root = &workspace.project.root;
    let start = dunce::canonicalize(start).unwrap_or_default();
    start
        .ancestors()
        .take_while(|dir| dir.starts_with(root) && dir != root)
        .flat_map(|dir| FILE_NAMES.map(|name| dir.join(name)))
        .filter(|file| workspace.kind(file).is_some())
        .collect()
}

fn not_read(file: &Path, workspace: &Workspace) -> String {
    format!(
        "{} is not read, because only the policy at the top of the project applies; move its settings to {}",
        workspace.show(file),
        workspace.project.root.join(paths::name(file)).display()
    )
}
