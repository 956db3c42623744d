//! What the property and crash tests share: a picture of the project, and calls without pauses.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::lab::{Call, Lab};

/// Each file's mode and content, or a link's target, by its path in the project. Folders are left out.
pub type Tree = BTreeMap<String, String>;

pub fn tree_of(lab: &Lab) -> Tree {
    let mut tree = Tree::new();
    let walk = walkdir::WalkDir::new(&lab.project).into_iter();
    for entry in walk.filter_entry(|it| it.file_name() != ".git") {
        let entry = entry.unwrap();
        let path = entry.path();
        let described = if entry.file_type().is_dir() {
            continue;
        } else if entry.path_is_symlink() {
            format!("-> {}", fs::read_link(path).unwrap().display())
        } else {
            let mode = entry.metadata().unwrap().permissions().mode() & 0o777;
            format!("{mode:o} {}", fs::read_to_string(path).unwrap())
        };
        let name = path.strip_prefix(&lab.project).unwrap();
        tree.insert(name.display().to_string(), described);
    }
    tree
}

/// The paths at which two trees differ.
pub fn differences(first: &Tree, second: &Tree) -> Vec<String> {
    let only_in_second = second.keys().filter(|path| !first.contains_key(*path));
    let paths = first.keys().chain(only_in_second);
    let differing = paths.filter(|path| first.get(*path) != second.get(*path));
    differing.cloned().collect()
}

/// Runs a command that may fail, as `rm` does when an earlier step has taken its file. A clean file comes back
/// with mode 644, so the umask is fixed to match.
pub fn attempt(lab: &Lab, command: &str) {
    let command = format!("umask 022; {command}");
    lab.program("sh").args(["-c", &command]).output().unwrap();
}

/// Runs `command` between the call's hooks. The user agrees if they are asked.
pub fn run_at_once(lab: &Lab, call: &Call, command: &str) {
    if call.pre().verdict != "deny" {
        attempt(lab, command);
        call.post();
    }
}

/// How often to repeat a random test: `usual` times, multiplied by `TOOLRAIL_TEST_EFFORT` if that is set.
pub fn rounds(usual: u32) -> u32 {
    let effort = std::env::var("TOOLRAIL_TEST_EFFORT");
    usual
        * effort.map_or(1, |it| {
            it.parse().expect("TOOLRAIL_TEST_EFFORT is a number")
        })
}
