//! Whether the required checks that a call ran have passed.

use std::time::Duration;

use super::settlement::{FinishedCall, Settlement};
use crate::analysis::checks;
use crate::model::Status;
use crate::state::{Check, CheckRun, Entry, PendingCheck, Wrote};
use crate::util::Time;

/// Notes how each check ended, and as of when it holds.
pub fn settle(call: &FinishedCall, settlement: &mut Settlement) {
    let mut records: Vec<(&str, Check)> = Vec::new();
    for check in &call.pending().checks {
        let in_this_call = records.iter().rfind(|(name, _)| *name == check.pattern);
        let earlier = match in_this_call {
            Some((_, record)) => record.passed,
            None => call
                .memory
                .get::<Check>(&check.pattern)
                .and_then(|it| it.passed),
        };
        let ending = ending_of(call, check);
        let passed = match ending {
            CheckRun::Passed => Some(holds_as_of(call, check)),
            CheckRun::Failed => None,
            // A run that tells nothing does not take back a pass.
            CheckRun::Hidden | CheckRun::Unknown | CheckRun::Partial => earlier,
        };
        let last = Some(ending);
        records.push((&check.pattern, Check { passed, last }));
    }
    let entries = records
        .iter()
        .map(|(name, record)| Entry::put(*name, record));
    settlement.changes.entries.extend(entries);
}

fn ending_of(call: &FinishedCall, check: &PendingCheck) -> CheckRun {
    if check.is_partial {
        return CheckRun::Partial;
    }
    let by_status = match call.status() {
        _ if !check.proven => CheckRun::Hidden,
        Status::Succeeded => CheckRun::Passed,
        Status::Failed => CheckRun::Failed,
        _ => CheckRun::Unknown,
    };
    if by_status == CheckRun::Passed || call.status() == Status::Running {
        return by_status;
    }
    let reported = call
        .result
        .and_then(|cx| checks::reported_ending(cx, check.position));
    match reported {
        Some(CheckRun::Passed) if check.outlasts_tests => by_status,
        _ => reported.unwrap_or(by_status),
    }
}

/// A pass tells nothing of what another call, or a later script of this one, changed while it ran.
fn holds_as_of(call: &FinishedCall, check: &PendingCheck) -> Time {
    let Some(cx) = call.result else {
        return call.moment(check.position);
    };
    if checks::is_overtaken(cx, check.position) {
        return call.open.at - Duration::from_micros(1);
    }
    if was_written_meanwhile(call) {
        return call.open.at;
    }
    call.moment(check.position)
}

fn was_written_meanwhile(call: &FinishedCall) -> bool {
    let writes = call.memory.all::<Wrote>("");
    writes.iter().any(|(_, wrote)| wrote.at > call.open.at)
}
