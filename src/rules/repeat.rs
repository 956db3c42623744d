//! The `repeat` rule: a loop of calls that cannot give anything new is noted, denied, then halted.
//!
//! It reads the agent's recent [`CallRecord`]s, which hold hashes of each call and its result, and
//! looks for two shapes of loop: a [`Streak`] of one call, and a [`Cycle`] of a few. A call that
//! polls is meant to be repeated, and gets more tries.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::{Action, Call, Nature, Run, Status};
use crate::policy::Level;
use crate::state::{CallRecord, Ending, Traits, Wrote};
use crate::util::{Time, text};
use crate::workspace::files;

pub static RULE: Rule = Rule {
    id: "repeat",
    summary: "Cuts off a loop of calls that cannot give anything new.",
    explanation: "A repeat is the same tool and arguments with the same result, and nothing in between that could \
        have changed it. Key order, descriptions, timeouts, timings and process ids are overlooked. The third is \
        noted and the fifth denied; from the eighth the agent is told to stop and report, and the turn ends where the \
        host can end it. Identical calls in a row count even with no result, or with different failures. A cycle of \
        two to four calls is denied on its fifth lap. Edit-and-test is progress. Polling (a sleep with or just before \
        the call, wait tools, status commands, `repeat.polling`) may see 30 unchanged results. Counts are per agent, \
        and restart with a user's prompt or a compaction.",
    scenes: &[
        Scene::fires(
            "`pytest` a fifth time, with the same failure and no edit in between",
            &[Step::times(5, &[Step::run("pytest").fails("1 failed")])],
        ),
        Scene::passes(
            "`pytest` after each of eight different edits",
            &[Step::times(
                8,
                &[
                    Step::write("src/new.py", "a = {n}"),
                    Step::run("pytest").fails("1 failed"),
                ],
            )],
        ),
        Scene::passes(
            "polling a job",
            &[Step::times(
                12,
                &[Step::run("sleep 20 && gh run view 7").prints("queued")],
            )],
        ),
    ],
    needs_state: true,
    counts: true,
    check,
    ..Rule::DEFAULTS
};

/// How many unchanged results a call that polls may see.
const POLLING_LIMIT: usize = 30;
const CYCLE_LENGTHS: RangeInclusive<usize> = 2..=4;
/// How many of the files that a call reads are checked for a change.
const MAX_INPUT_FILES: usize = 20;
/// A tool with one of these words in its name is taken to poll.
const POLLING_WORDS: &[&str] = &["wait", "poll", "status"];

/// The same call, made again and again with nothing in between that could change its result.
struct Streak {
    /// How often, counting the present call.
    count: usize,
    /// The latest of them that was not refused.
    last_run: Option<CallRecord>,
}

/// A few different calls, made in turn with the same results.
struct Cycle {
    /// The lap that the present call would start.
    lap: usize,
    /// The number of calls in a lap.
    length: usize,
}

/// A loop of either shape.
struct Repetition {
    count: usize,
    /// A sentence that describes it.
    what: String,
}

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before().or_else(|| rejected_by_host(cx))?;
    let this_call = CallRecord::key(cx.fingerprint());
    let history = calls_so_far(cx);
    let polls = is_polling(cx, call, &history);
    let Repetition { mut count, what } = find_repetition(cx, &history, this_call, polls)?;

    let limits = &cx.policy().repeat;
    if polls && !cx.is_already_refused() {
        let extra_tries = (POLLING_LIMIT + 1).saturating_sub(limits.deny_at);
        count = count.saturating_sub(extra_tries);
    }
    if count < limits.deny_at {
        if count != limits.note_at || polls {
            return None;
        }
        let next = "use the result that you have, or try another approach.";
        return Some(Finding::note(what, next));
    }

    // Once a call has been made, a note is all that is left.
    let level = if cx.is_before_call() {
        Level::Deny
    } else {
        Level::Note
    };
    // The turn ends only after denials that the agent has ignored.
    let refusals = count_refusals(&history, this_call);
    if count >= limits.halt_at && limits.deny_at + refusals >= limits.halt_at {
        let next = "stop here, and report to the user what you tried and what blocks you.";
        return Some(Finding {
            ends_turn: true,
            ..Finding::new(level, what, next)
        });
    }
    if polls {
        return Some(Finding::new(
            level,
            format!("This has been polled {POLLING_LIMIT} times with no change."),
            "check whether the job is stuck, or tell the user that it is still running.",
        ));
    }
    let next = "use the result that you have, or change something before you try again.";
    Some(Finding::new(level, what, next))
}

/// A call that the host rejects by itself skips the pre hook, and reaches us only as a failure.
fn rejected_by_host<'a>(cx: &Context<'a>) -> Option<&'a Call> {
    match cx.after() {
        Some((call, outcome))
            if cx.session().missed_pre_hook && outcome.status == Status::Failed =>
        {
            Some(call)
        }
        _ => None,
    }
}

/// The agent's history, oldest first, without its attempts to stop.
fn calls_so_far(cx: &Context) -> Vec<CallRecord> {
    let history = cx.session().agent.history.iter().copied();
    history
        .filter(|past| !past.traits.has(Traits::STOP))
        .collect()
}

fn count_refusals(history: &[CallRecord], call: u32) -> usize {
    history
        .iter()
        .filter(|past| past.call == call && past.ending.is_refusal())
        .count()
}

/// The cycle or the streak that the call continues, whichever has gone on for longer.
fn find_repetition(
    cx: &Context,
    history: &[CallRecord],
    this_call: u32,
    polls: bool,
) -> Option<Repetition> {
    let streak = find_streak(cx, history, this_call);
    if !polls
        && let Some(Cycle { lap, length }) = find_cycle(history, this_call)
        && lap > streak.count
    {
        let what =
            format!("This starts lap {lap} of the same {length} calls, with the same results.");
        return Some(Repetition { count: lap, what });
    }

    let count = streak.count;
    if count == 1 || has_new_input(cx, &streak) {
        return None;
    }
    let what = if cx.is_already_refused() {
        format!("This same call has now been made {count} times.")
    } else {
        let nth = text::ordinal(count);
        format!("This is the {nth} identical call, and nothing has changed in between.")
    };
    Some(Repetition { count, what })
}

/// Walks back through the history for as long as nothing could have changed this call's result.
fn find_streak(cx: &Context, history: &[CallRecord], this_call: u32) -> Streak {
    let mut streak = Streak {
        count: 1,
        last_run: None,
    };
    // True until the walk passes a different call that ran.
    let mut in_a_row = true;
    for past in history.iter().rev() {
        if past.ending.is_refusal() {
            // Another rule's refusals count only while that rule still refuses the call.
            let counts =
                past.ending == Ending::RefusedAsRepeat || (cx.is_already_refused() && in_a_row);
            if past.call == this_call && counts {
                streak.count += 1;
            }
        } else if past.call == this_call {
            let latest = streak.last_run.get_or_insert(*past);
            let is_repeat =
                has_same_result(past, latest) || (in_a_row && is_no_better(past, latest));
            if !is_repeat {
                break;
            }
            streak.count += 1;
        } else if past.traits.has(Traits::ONLY_READS) {
            in_a_row = false;
        } else {
            break;
        }
    }
    streak
}

/// A result's hash is 0 if the host has not sent one.
fn has_result(call: &CallRecord) -> bool {
    call.result != 0
}

fn has_same_result(earlier: &CallRecord, later: &CallRecord) -> bool {
    has_result(earlier) && earlier.result == later.result
}

/// Whether two runs show no progress, though their results may differ.
fn is_no_better(earlier: &CallRecord, later: &CallRecord) -> bool {
    let both_failed = earlier.ending == Ending::Failed && later.ending == Ending::Failed;
    both_failed || !has_result(earlier) || !has_result(later)
}

/// The cycle with the most laps that this call would start again. Of equals, the shortest.
fn find_cycle(history: &[CallRecord], this_call: u32) -> Option<Cycle> {
    let ran: Vec<&CallRecord> = history
        .iter()
        .filter(|past| !past.ending.is_refusal())
        .collect();
    let mut cycle = CYCLE_LENGTHS
        .filter_map(|length| cycle_of_length(&ran, this_call, length))
        .max_by_key(|cycle| (cycle.lap, Reverse(cycle.length)))?;
    // Each refused try to start the next lap counts as a lap, so that insisting ends the turn.
    cycle.lap += history
        .iter()
        .rev()
        .take_while(|past| past.ending.is_refusal())
        .filter(|past| past.ending == Ending::RefusedAsRepeat)
        .count();
    Some(cycle)
}

fn cycle_of_length(ran: &[&CallRecord], this_call: u32, length: usize) -> Option<Cycle> {
    let mut laps = ran.rchunks_exact(length);
    let last_lap = laps.next()?;
    let is_one_call = last_lap.iter().all(|past| past.call == this_call);
    let waits = last_lap.iter().any(|past| past.traits.has(Traits::SLEEPS));
    if last_lap[0].call != this_call || is_one_call || waits {
        return None;
    }
    let finished_laps = 1 + laps.take_while(|lap| is_same_lap(lap, last_lap)).count();
    if finished_laps < 2 {
        return None;
    }
    Some(Cycle {
        lap: finished_laps + 1,
        length,
    })
}

fn is_same_lap(earlier: &[&CallRecord], later: &[&CallRecord]) -> bool {
    earlier.iter().zip(later).all(|(earlier, later)| {
        // The same edit does the same, whether or not we saw its result.
        let is_known = has_result(earlier) || earlier.traits.has(Traits::EDITS);
        earlier.call == later.call && earlier.result == later.result && is_known
    })
}

/// Whether the call waits for something that changes by itself.
fn is_polling(cx: &Context, call: &Call, history: &[CallRecord]) -> bool {
    let asks_status =
        cx.effects().only_reads() && cx.effects().runs().any(|run| run.nature == Nature::Status);
    let follows_sleep = history
        .iter()
        .rfind(|past| !past.ending.is_refusal())
        .is_some_and(|past| past.traits.has(Traits::SLEEPS));
    asks_status
        || follows_sleep
        || is_polling_tool(call)
        || cx.effects().runs().any(|run| is_polling_command(cx, run))
}

fn is_polling_command(cx: &Context, run: &Run) -> bool {
    let listed = &cx.policy().repeat.polling;
    run.nature == Nature::Sleeps || listed.iter().any(|pattern| pattern.matches(run))
}

fn is_polling_tool(call: &Call) -> bool {
    if !matches!(call.action, Action::Mcp { .. } | Action::Other) {
        return call.action == Action::Wait;
    }
    // In `mcp__server__tool`, the server's name says nothing about this tool.
    let tool = call.tool.to_ascii_lowercase();
    let name = tool.rsplit("__").next().unwrap_or_default();
    name.split(['_', '-'])
        .any(|word| POLLING_WORDS.contains(&word))
}

/// Whether a file that the call may read has changed since the call last ran.
fn has_new_input(cx: &Context, streak: &Streak) -> bool {
    if cx.effects().only_reads() {
        return latest_input_change(cx).is_some_and(|changed| {
            changed > cx.session().agent.turn_started
                && last_run_time(cx, streak).is_some_and(|last_run| changed > last_run)
        });
    }
    if cx.effects().writes().next().is_some() {
        return false;
    }
    let (Some(memory), Some(last_run)) = (cx.session().memory, last_run_time(cx, streak)) else {
        return false;
    };
    // A program may read any file. The agent's own edits end a streak, so these are another agent's.
    let written = memory.all::<Wrote>("");
    written
        .iter()
        .any(|(_, wrote)| wrote.at > last_run && wrote.modified > last_run)
}

/// When the newest of the files that the call names was modified.
fn latest_input_change(cx: &Context) -> Option<Time> {
    let paths = cx.effects().reads().flat_map(|read| read.target.paths());
    paths
        .take(MAX_INPUT_FILES)
        .filter_map(|path| cx.workspace().metadata(path))
        .filter(std::fs::Metadata::is_file)
        .map(|metadata| files::modified(&metadata))
        .max()
}

fn last_run_time(cx: &Context, streak: &Streak) -> Option<Time> {
    let log_line = cx.session().memory?.state.line(streak.last_run?.line)?;
    Some(log_line.at)
}
