use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::{Action, Call, Nature, Status};
use crate::policy::Level;
use crate::state::{CallRecord, Ending, Traits, Wrote};
use crate::util::text;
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

const POLLING_LIMIT: usize = 30;

fn check(cx: &Context) -> Option<Finding> {
    // A call that the host rejects by itself reaches us only afterwards, when a note is all that is left.
    let rejected = cx
        .after()
        .filter(|(_, outcome)| cx.session().missed_pre_hook && outcome.status == Status::Failed);
    let call = cx.before().or(rejected.map(|(call, _)| call))?;
    let history: Vec<CallRecord> = cx
        .session()
        .agent
        .history
        .iter()
        .filter(|past| !past.traits.has(Traits::STOP))
        .copied()
        .collect();
    let this = CallRecord::key(cx.fingerprint());
    let streak = streak(&history, this, cx.is_already_refused());
    let limits = &cx.policy().repeat;
    let polls = is_polling(cx, call, &history);
    let (count, what) = match laps(&history, this).filter(|&(laps, _)| laps > streak.count) {
        Some((laps, length)) if !polls => (
            laps,
            format!("This starts lap {laps} of the same {length} calls, with the same results."),
        ),
        _ if streak.count == 1 || has_new_input(cx, &streak) => return None,
        _ if cx.is_already_refused() => (
            streak.count,
            format!("This same call has now been made {} times.", streak.count),
        ),
        _ => (
            streak.count,
            format!(
                "This is the {} identical call, and nothing has changed in between.",
                text::ordinal(streak.count)
            ),
        ),
    };
    let extra = if polls && !cx.is_already_refused() {
        (POLLING_LIMIT + 1).saturating_sub(limits.deny_at)
    } else {
        0
    };
    let level = if rejected.is_some() {
        Level::Note
    } else {
        Level::Deny
    };
    // The turn ends only after denials that the agent has ignored.
    let refusals = history
        .iter()
        .filter(|past| past.call == this && past.ending.is_refusal())
        .count();
    match count.saturating_sub(extra) {
        count
            if count >= limits.halt_at.max(limits.deny_at)
                && refusals + limits.deny_at >= limits.halt_at =>
        {
            let next = "stop here, and report to the user what you tried and what blocks you.";
            Some(Finding {
                ends_turn: true,
                ..Finding::new(level, what, next)
            })
        }
        count if count >= limits.deny_at && polls => {
            let what = format!("This has been polled {POLLING_LIMIT} times with no change.");
            Some(Finding::new(
                level,
                what,
                "check whether the job is stuck, or tell the user that it is still running.",
            ))
        }
        count if count >= limits.deny_at => Some(Finding::new(
            level,
            what,
            "use the result that you have, or change something before you try again.",
        )),
        count if count == limits.note_at && !polls => Some(Finding::note(
            what,
            "use the result that you have, or try another approach.",
        )),
        _ => None,
    }
}

struct Streak {
    /// With this call.
    count: usize,
    last_run: Option<CallRecord>,
}

fn streak(history: &[CallRecord], this: u32, count_refusals: bool) -> Streak {
    let mut streak = Streak {
        count: 1,
        last_run: None,
    };
    let mut in_a_row = true;
    for past in history.iter().rev() {
        if past.ending.is_refusal() {
            let counts = past.ending == Ending::RefusedAsRepeat || count_refusals && in_a_row;
            streak.count += usize::from(past.call == this && counts);
        } else if past.call == this {
            let last = *streak.last_run.get_or_insert(*past);
            let same = past.result != 0 && past.result == last.result;
            let no_better = past.result == 0
                || last.result == 0
                || past.ending == Ending::Failed && last.ending == Ending::Failed;
            if !(same || in_a_row && no_better) {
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

/// The lap of a cycle that this call would start, and the cycle's length. Refused tries add to it.
fn laps(history: &[CallRecord], this: u32) -> Option<(usize, usize)> {
    let tries = history
        .iter()
        .rev()
        .take_while(|past| past.ending.is_refusal());
    let tries = tries
        .filter(|past| past.ending == Ending::RefusedAsRepeat)
        .count();
    let ran: Vec<&CallRecord> = history
        .iter()
        .filter(|past| !past.ending.is_refusal())
        .collect();
    let same = |a: &&CallRecord, b: &&CallRecord| {
        a.call == b.call && a.result == b.result && (a.result != 0 || a.traits.has(Traits::EDITS))
    };
    let cycle = |length: usize| {
        let mut laps = ran.rchunks_exact(length);
        let last = laps
            .next()
            .filter(|lap| lap[0].call == this && lap.iter().any(|past| past.call != this))?;
        let earlier = laps
            .take_while(|lap| lap.iter().zip(last).all(|(a, b)| same(a, b)))
            .count();
        let waits = last.iter().any(|past| past.traits.has(Traits::SLEEPS));
        (earlier > 0 && !waits).then_some((earlier + 2 + tries, length))
    };
    (2..=4)
        .filter_map(cycle)
        .max_by_key(|&(laps, length)| (laps, std::cmp::Reverse(length)))
}

fn is_polling(cx: &Context, call: &Call, history: &[CallRecord]) -> bool {
    let listed = |run| {
        cx.policy()
            .repeat
            .polling
            .iter()
            .any(|pattern| pattern.matches(run))
    };
    let asks_status =
        cx.effects().only_reads() && cx.effects().runs().any(|run| run.nature == Nature::Status);
    let tool = call.tool.to_ascii_lowercase();
    let is_status_tool = matches!(call.action, Action::Mcp { .. } | Action::Other)
        && tool.rsplit("__").next().is_some_and(|name| {
            name.split(['_', '-'])
                .any(|word| matches!(word, "wait" | "poll" | "status"))
        });
    call.action == Action::Wait
        || asks_status
        || is_status_tool
        || cx
            .effects()
            .runs()
            .any(|run| run.nature == Nature::Sleeps || listed(run))
        || history
            .iter()
            .rfind(|past| !past.ending.is_refusal())
            .is_some_and(|past| past.traits.has(Traits::SLEEPS))
}

/// Whether a file that the call may read has changed since it last ran.
fn has_new_input(cx: &Context, streak: &Streak) -> bool {
    let mut modified = cx
        .effects()
        .reads()
        .flat_map(|read| read.target.paths())
        .take(20)
        .filter_map(|path| {
            cx.workspace()
                .metadata(path)
                .filter(std::fs::Metadata::is_file)
                .map(|metadata| files::modified(&metadata))
        });
    let last_ran = || Some(cx.session().memory?.state.line(streak.last_run?.line)?.at);
    if cx.effects().only_reads() {
        return modified.any(|time| {
            time > cx.session().agent.turn_started && last_ran().is_some_and(|last| time > last)
        });
    }
    // Its own edits end a streak, so any that came since are another agent's.
    let written = cx
        .session()
        .memory
        .filter(|_| cx.effects().writes().next().is_none())
        .map(|it| it.all::<Wrote>(""))
        .unwrap_or_default();
    let is_new = |last| {
        written
            .iter()
            .any(|(_, wrote)| wrote.at > last && wrote.modified > last)
    };
    last_ran().is_some_and(is_new)
}
