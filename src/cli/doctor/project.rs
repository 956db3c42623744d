//! The checks that concern every host: the policy, the environment and the stored state.

use super::report::Report;
use crate::cli::setup::{self, Setup};
use crate::cli::{output, policy_notices};
use crate::policy::Mode;
use crate::state::{HostActivity, Memory};

/// Adds the project's notes and problems to a report that already lists its hosts.
pub fn examine(setup: &Setup, report: &mut Report) {
    if report.hosts.is_empty() {
        let problem = "no host is wired here; run `toolrail install`";
        report.problems.push(problem.into());
    }
    examine_policy(setup, report);
    if setup::variable("TOOLRAIL_SKIP").is_some() {
        let note = "TOOLRAIL_SKIP is set, and a host started from this shell inherits it";
        report.notes.push(note.into());
    }
    examine_state(setup, report);
}

fn examine_policy(setup: &Setup, report: &mut Report) {
    match setup.policy() {
        Ok(policy) if policy.mode == Mode::Observe => {
            let note = "mode is \"observe\", so refusals are only logged";
            report.notes.push(note.into());
        }
        Ok(_) => {}
        Err(error) => {
            let problem = format!("the policy is broken: {error}");
            report.problems.push(problem);
        }
    }
    let notes = &mut report.notes;
    notes.extend(policy_notices::lowered(setup, None));
    notes.extend(policy_notices::unread(&setup.workspace));
}

/// Checks that the state opens, and reads from it when each host last called.
fn examine_state(setup: &Setup, report: &mut Report) {
    report.problems.extend(setup.location.refusal.clone());
    match setup.existing_state() {
        Ok(Some(state)) => {
            for host in &mut report.hosts {
                let activity: Option<HostActivity> = Memory::of_project(&state).get(host.host);
                host.last_called = activity.map(|activity| output::time(activity.last_call));
            }
        }
        Ok(None) => {}
        Err(error) => report.problems.push(format!("{error:#}")),
    }
}
