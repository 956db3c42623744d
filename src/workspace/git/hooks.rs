//! The folder in which git looks for a repository's hooks.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::folders::GitFolders;
use super::repository::Repository;
use crate::util::paths;
use crate::workspace::files;
use crate::workspace::git_answer::Failure;

/// Where hooks are, and which repositories run them.
pub struct HooksFolder {
    pub path: PathBuf,
    pub reach: HooksReach,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HooksReach {
    /// It is below `.git`, so it serves this clone and all of its work trees.
    Clone,
    /// It is among the project's files, and may be committed.
    WorkTree,
    /// It is somewhere else, so other repositories may use it too.
    Beyond,
}

impl Repository<'_> {
    /// The folder that `core.hooksPath` names, or else the usual one.
    pub fn hooks_folder(&self) -> Result<HooksFolder> {
        let folders = GitFolders::of(&self.top).context("its .git names no repository")?;
        ensure!(
            folders.belong_to(&self.top),
            "its .git leads to a folder that is not known to be this project's repository"
        );
        let common = dunce::canonicalize(&folders.common)?;
        let path = match self.configured_hooks_path()? {
            Some(configured) => paths::normalize(&self.top.join(configured)),
            None => common.join("hooks"),
        };
        let reach = if path.starts_with(&common) {
            HooksReach::Clone
        } else if path.starts_with(&self.top) {
            HooksReach::WorkTree
        } else {
            HooksReach::Beyond
        };
        Ok(HooksFolder { path, reach })
    }

    fn configured_hooks_path(&self) -> Result<Option<PathBuf>> {
        let args = ["config", "-z", "--type=path", "--get-all", "core.hooksPath"];
        let output = match self.ask(&self.top, args) {
            Ok(output) => output,
            Err(Failure::No) => return Ok(None),
            Err(Failure::Broken(problem)) => bail!("git {problem}"),
        };
        // The last value is our own, with which every call of git is kept from running a hook.
        let mut values = output.split_inclusive(|&byte| byte == 0);
        Ok(values
            .nth_back(1)
            .map(|value| files::path_from_bytes(&value[..value.len() - 1])))
    }
}
