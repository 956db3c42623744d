//! Whether the required checks that a call ran have passed.

use super::settlement::{FinishedCall, Settlement};
use crate::model::Status;
use crate::state::{Check, CheckRun, Entry, PendingCheck, Wrote};
use crate::util::Time;

/// Notes how each check ended, and as of when it holds.
pub fn settle(call: &FinishedCall, settlement: &mut Settlement) {
    for check in &call.pending().checks {
        let ending = ending_of(call, check);
        let record = Check {
            passed: passed_at(call, check, ending),
            last: Some(ending),
        };
        settlement
            .changes
            .entries
            .push(Entry::put(&check.pattern, &record));
    }
}

fn ending_of(call: &FinishedCall, check: &PendingCheck) -> CheckRun {
    if !check.proven {
        return CheckRun::Hidden;
    }
    match call.status() {
        Status::Succeeded => CheckRun::Passed,
        Status::Failed => CheckRun::Failed,
        _ => CheckRun::Unknown,
    }
}

fn passed_at(call: &FinishedCall, check: &PendingCheck, ending: CheckRun) -> Option<Time> {
    match ending {
        // A pass tells nothing of what another call changed while it ran.
        CheckRun::Passed if call.outcome.is_some() && was_written_meanwhile(call) => {
            Some(call.open.at)
        }
        CheckRun::Passed => Some(call.moment(check.position)),
        CheckRun::Failed => None,
        // A run that tells nothing does not take back a pass.
        CheckRun::Hidden | CheckRun::Unknown => call.memory.get::<Check>(&check.pattern)?.passed,
    }
}

fn was_written_meanwhile(call: &FinishedCall) -> bool {
    let writes = call.memory.all::<Wrote>("");
    writes.iter().any(|(_, wrote)| wrote.at > call.open.at)
}
