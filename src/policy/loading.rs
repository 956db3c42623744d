//! From a policy's files to the [`Policy`] in force.
//!
//! The files are read (`sources`) and each is checked alone, so that an error has a line (`layers`).
//! The chosen profiles are added (`profiles`), and all are merged (`merge`). A fault stops none of
//! these steps: it is collected, and what is valid still makes a policy to fall back on.

use std::path::Path;

use super::error::{Fault, PolicyError};
use super::keys::Policy;
use super::layers::{self, Layer};
use super::sources::{SHARED_FILE_NAME, Sources};
use super::{merge, profiles};

/// Loads the policy. If several things are wrong with it, the error tells of the first.
pub fn load(sources: &Sources) -> Result<Policy, PolicyError> {
    load_and_inspect(sources, |_| {})
}

/// Loads the policy, and shows `inspect` the layers in force, earliest first.
pub(super) fn load_and_inspect(
    sources: &Sources,
    inspect: impl FnOnce(&[Layer]),
) -> Result<Policy, PolicyError> {
    let mut faults = Vec::new();
    let files = sources.read_files(&mut faults);
    let mut layers = Vec::new();
    let mut last_file_alone = None;
    let mut own_roots = Vec::new();
    for checked in layers::check_all(&files, sources.rule_ids, &mut faults) {
        if checked.layer.name != SHARED_FILE_NAME {
            own_roots.extend_from_slice(&checked.alone.files.roots);
        }
        layers.push(checked.layer);
        last_file_alone = Some(checked.alone);
    }
    let layers = profiles::add_chosen(layers, sources, &mut faults);
    inspect(&layers);

    let mut policy = match combine(layers, last_file_alone) {
        Ok(policy) => policy,
        Err(fault) => {
            faults.push(fault);
            Policy::default()
        }
    };
    policy.profiles.clear();
    policy.files.own_roots = own_roots;
    anchor_paths(&mut policy, &sources.project);
    match faults.into_iter().next() {
        None => Ok(policy),
        Some(fault) => Err(PolicyError {
            fallback: Box::new(policy),
            fault,
        }),
    }
}

/// Most projects have no policy or a single file, and those need no merging.
fn combine(layers: Vec<Layer>, last_file_alone: Option<Policy>) -> Result<Policy, Fault> {
    if layers.is_empty() {
        return Ok(Policy::default());
    }
    if layers.len() == 1
        && let Some(policy) = last_file_alone
    {
        return Ok(merge::single_layer(policy));
    }
    merge::merge(layers)
}

/// Tells every path and glob where the project is, which the files themselves do not say.
fn anchor_paths(policy: &mut Policy, project: &Path) {
    for program in &mut policy.programs.0 {
        program.project = project.to_owned();
    }
    let files = &mut policy.files;
    files.deny_read.anchor(project);
    files.deny_write.anchor(project);
    files.secret.anchor(project);
    files.not_secret.anchor(project);
    files.plan.anchor(project);
    for allowed in files.read.iter_mut().chain(&mut files.write) {
        allowed.anchor(project);
    }
    for rule in &mut policy.team_rules.0 {
        rule.read.anchor(project);
        rule.write.anchor(project);
        rule.except.anchor(project);
        rule.unless_read.anchor(project);
    }
    for require in &mut policy.requires.0 {
        require.touch.anchor(project);
        require.ignore.anchor(project);
        if let Some(changed) = &mut require.changed {
            changed.anchor(project);
        }
    }
}
