//! The files that an effect's [`Target`] stands for.
//!
//! Most targets are plain paths. Others are described, as in `find . -name '*.py' | xargs rm`, and are
//! looked up only when a rule needs to know.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::machine::Workspace;
use super::{files, find};
use crate::model::Target;
use crate::model::limits::{self, Work};
use crate::util::{paths, text};

impl Workspace {
    /// The files that `target` stands for. A search is carried out as far as the call's budget goes.
    pub fn members(&self, target: &Target) -> Vec<PathBuf> {
        if !target.is_on_demand() {
            return target.paths().to_vec();
        }
        let budget = &self.queries.budget;
        if budget.files_left() == 0 {
            return Vec::new();
        }
        let mut members = self.look_up(target);
        members.truncate(budget.files_left());
        budget.spend(Work::Files(members.len()));
        members
    }

    /// The files below `dir` that git tracks or does not ignore, as far as the call's budget goes.
    pub fn unignored_files(&self, dir: &Path) -> Vec<PathBuf> {
        let args = ["ls-files", "--cached", "--others", "--exclude-standard"];
        self.members(&Target::GitListed {
            dir: dir.to_owned(),
            args: args.map(String::from).into(),
        })
    }

    fn look_up(&self, target: &Target) -> Vec<PathBuf> {
        match target {
            Target::Found(search) if self.is_present() => self
                .queries
                .found_by(search, || find::run(search, &self.queries.budget)),
            Target::GitListed { dir, args } => self
                .repository(dir)
                .map(|repository| repository.listed(dir, args))
                .unwrap_or_default(),
            Target::Listed { list, dir } => paths_listed_in(list, dir),
            _ => Vec::new(),
        }
    }
}

/// The paths that the file `list` names, for a command that runs in `dir`.
fn paths_listed_in(list: &Path, dir: &Path) -> Vec<PathBuf> {
    let Ok((bytes, _)) = files::read_start(list, limits::LIST_BYTES) else {
        return Vec::new();
    };
    let text = text::decode(&bytes);
    // Some commands take each line for a name, and others each word, so both count.
    let lines = text.lines().map(str::trim);
    let names: BTreeSet<&str> = lines.chain(text.split_whitespace()).collect();
    names
        .iter()
        .filter(|name| !name.is_empty())
        .map(|name| paths::normalize(&dir.join(name)))
        .collect()
}
