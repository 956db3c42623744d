//! Turns a receipt and a result into what the agent has now seen, written and checked.

mod sights;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::session_state::SessionState;
use super::{Engine, receipt};
use crate::analysis::Context;
use crate::model::{Action, Outcome, Status};
use crate::state::{
    Check, CheckRun, Entry, Memory, OpenCall, PendingEffects, PendingWrite, Seen, Window, Wrote,
};
use crate::util::{Time, paths};
use crate::workspace::{Workspace, files};

#[derive(Default)]
pub struct Changes {
    pub entries: Vec<Entry>,
    pub window: Option<Window>,
    pub shell_dir: Option<PathBuf>,
}

/// For a result that has come. If its call was never announced, the receipt is made now.
pub fn changes(cx: &Context, open: Option<&OpenCall>, outcome: &Outcome) -> Changes {
    let Some(memory) = cx
        .session()
        .memory
        .filter(|_| outcome.status != Status::Blocked)
    else {
        return Changes::default();
    };
    let late = open.is_none().then(|| OpenCall {
        at: cx.now(),
        cwd: cx.cwd().to_owned(),
        receipt: receipt::of(cx),
        ..OpenCall::default()
    });
    // A host may tell where a command ran only with its result, and then other files were shown.
    let moved = open.filter(|open| ran_elsewhere(cx, open)).map(|open| {
        let PendingEffects {
            sightings,
            searched,
            ..
        } = receipt::of(cx);
        OpenCall {
            receipt: PendingEffects {
                sightings,
                searched,
                ..open.receipt.clone()
            },
            ..open.clone()
        }
    });
    let Some(open) = moved.as_ref().or(open).or(late.as_ref()) else {
        return Changes::default();
    };
    Settlement::new(
        cx.workspace(),
        memory,
        cx.session().agent.compactions,
        cx.now(),
        open,
        Some(outcome),
    )
    .finish()
}

fn ran_elsewhere(cx: &Context, open: &OpenCall) -> bool {
    let action = cx.call().map(|call| &call.action);
    matches!(action, Some(Action::Shell(shell)) if shell.dir.as_ref().is_some_and(|dir| *dir != open.cwd))
}

/// With no post hook, a call that passed is taken to have succeeded by the time of the next.
pub fn assume_success(engine: &Engine, ledger: &mut SessionState) {
    let Some(memory) = ledger.memory.clone() else {
        return;
    };
    if ledger.is_expired() {
        memory.forget_session();
    }
    for index in 0..ledger.agent.open.len() {
        let open = &ledger.agent.open[index];
        if !open.assumed && !open.asked {
            let changes = Settlement::new(
                engine.workspace,
                &memory,
                ledger.agent.compactions,
                engine.now,
                open,
                None,
            )
            .finish();
            memory
                .state
                .log_result(open.line, None, changes.window.as_ref());
            changes.apply(ledger, engine.now);
            ledger.agent.open[index].assumed = true;
        }
    }
    // The last few stay, in case a first result is on its way after all.
    ledger
        .agent
        .open
        .drain(..ledger.agent.open.len().saturating_sub(8));
}

impl Changes {
    pub fn apply(&self, ledger: &mut SessionState, now: Time) {
        ledger.memory.iter().for_each(|memory| {
            self.entries
                .iter()
                .for_each(|entry| memory.write(entry, now))
        });
        if self.shell_dir.is_some() {
            ledger.agent.shell_dir.clone_from(&self.shell_dir);
        }
    }
}

struct Settlement<'a> {
    workspace: &'a Workspace,
    memory: &'a Memory<'a>,
    compactions: u64,
    now: Time,
    open: &'a OpenCall,
    receipt: &'a PendingEffects,
    /// `None` if success is assumed.
    outcome: Option<&'a Outcome>,
    status: Status,
    seen: BTreeMap<PathBuf, Seen>,
    changes: Changes,
}

impl<'a> Settlement<'a> {
    fn new(
        workspace: &'a Workspace,
        memory: &'a Memory<'a>,
        compactions: u64,
        now: Time,
        open: &'a OpenCall,
        outcome: Option<&'a Outcome>,
    ) -> Self {
        let status = match outcome.map_or(Status::Succeeded, |outcome| outcome.status) {
            Status::Succeeded if open.receipt.background => Status::Running,
            status => status,
        };
        Settlement {
            workspace,
            memory,
            compactions,
            now,
            open,
            receipt: &open.receipt,
            outcome,
            status,
            seen: BTreeMap::new(),
            changes: Changes::default(),
        }
    }

    fn finish(mut self) -> Changes {
        let receipt = self.receipt;
        // A failed file tool did nothing; a failed command may have done any part.
        if self.status != Status::Failed || receipt.through_shell {
            receipt
                .moves
                .iter()
                .for_each(|(from, to)| self.moved(from, to));
            receipt
                .writes
                .iter()
                .for_each(|writing| self.wrote(writing));
            receipt
                .sightings
                .iter()
                .for_each(|sighting| self.saw(sighting));
            self.saw_hits();
        } else if self.open.assumed {
            self.changes.entries.extend(
                receipt
                    .sightings
                    .iter()
                    .map(|it| Entry::remove::<Seen>(it.path.to_string_lossy())),
            );
        }
        receipt
            .checks
            .iter()
            .for_each(|(pattern, position, proven)| self.checked(pattern, *position, *proven));
        if receipt.may_write {
            self.busy(self.open.at, self.now);
        }
        let reported = self.outcome.and_then(|outcome| outcome.shell_dir.clone());
        let worked_out = receipt
            .end_dir
            .clone()
            .filter(|dir| !self.workspace.is_present() || dir.is_dir());
        self.changes.shell_dir = reported.or(worked_out);
        self.changes.entries.extend(
            self.seen
                .iter()
                .map(|(path, seen)| Entry::put(path.to_string_lossy(), seen)),
        );
        self.changes
    }

    /// The moment of an effect: the call's end, less a little for each later effect, to keep their order.
    fn moment(&self, position: usize) -> Time {
        let last = self
            .receipt
            .writes
            .iter()
            .map(|it| it.position)
            .chain(self.receipt.checks.iter().map(|it| it.1))
            .max();
        self.now - Duration::from_micros(last.unwrap_or(0).saturating_sub(position) as u64)
    }

    fn busy(&mut self, from: Time, until: Time) {
        let agent = self.memory.agent.clone();
        let window = self.changes.window.get_or_insert(Window {
            agent,
            from,
            until,
            commits: self.receipt.commits,
        });
        (window.from, window.until) = (window.from.min(from), window.until.max(until));
    }

    fn known(&self, path: &Path) -> Option<Seen> {
        self.seen
            .get(path)
            .cloned()
            .or_else(|| self.memory.get(&path.to_string_lossy()))
    }

    fn moved(&mut self, from: &Path, to: &Path) {
        for (path, seen) in self.memory.all::<Seen>(&from.to_string_lossy()) {
            self.seen
                .extend(paths::rebase(Path::new(&path), from, to).map(|path| (path, seen)));
        }
        self.changes.entries.push(Entry::put(
            from.to_string_lossy(),
            &Wrote {
                modified: Time::default(),
                at: self.moment(0),
                composed: false,
            },
        ));
    }

    fn wrote(&mut self, writing: &PendingWrite) {
        let path = &writing.path;
        let content = self.workspace.content(path);
        let modified = self
            .workspace
            .metadata(path)
            .map(|metadata| files::modified(&metadata));
        // File times lag the clock by up to a tick.
        let is_written = |time: Time| time + Duration::from_millis(20) >= self.open.at;
        if self.status == Status::Failed
            && !writing.copied
            && modified.is_some_and(|time| !is_written(time))
        {
            return;
        }
        // With no result to mark the call's end, a third content shows that someone else has been at the file.
        if let Some([before, after]) = writing.foreseen.filter(|_| self.outcome.is_none())
            && content
                .as_ref()
                .is_some_and(|it| it.is_complete() && ![before, after].contains(&it.hash()))
        {
            self.seen.insert(
                path.clone(),
                Seen {
                    hash: after,
                    compactions: self.compactions,
                    whole: writing.whole,
                    ..Seen::default()
                },
            );
            return self.changes.entries.push(Entry::put(
                path.to_string_lossy(),
                &Wrote {
                    modified: Time::default(),
                    at: self.open.at,
                    composed: false,
                },
            ));
        }
        let key = path.to_string_lossy();
        let composed = !writing.copied
            && (writing.whole
                || self
                    .memory
                    .get(&key)
                    .is_some_and(|wrote: Wrote| wrote.composed));
        let wrote = Wrote {
            modified: modified
                .filter(|&time| is_written(time))
                .unwrap_or_default(),
            at: self.moment(writing.position),
            composed,
        };
        self.changes.entries.push(Entry::put(key, &wrote));
        // A file tool's own moment, not all the time that it may have waited for permission.
        if let Some(time) = modified.filter(|&time| !self.receipt.through_shell && is_written(time))
        {
            self.busy(
                self.open
                    .at
                    .max(time - Duration::from_millis(100))
                    .min(time),
                time,
            );
        }
        let Some(content) = content.filter(|_| !self.seen.contains_key(path)) else {
            return;
        };
        let (hash, compactions) = (content.hash(), self.compactions);
        let seen = match self.known(path) {
            _ if writing.whole => Seen {
                hash,
                compactions,
                whole: true,
                ..Seen::default()
            },
            Some(seen) => {
                let outdated = !writing.was_current && (seen.outdated || seen.hash != hash);
                Seen {
                    outdated,
                    stale: seen.stale || writing.was_stale,
                    hash,
                    ..seen
                }
            }
            None => Seen {
                hash,
                compactions,
                ..Seen::default()
            },
        };
        self.seen.insert(path.clone(), seen);
    }

    fn checked(&mut self, pattern: &str, position: usize, proven: bool) {
        let run = match self.status {
            _ if !proven => CheckRun::Hidden,
            Status::Succeeded => CheckRun::Passed,
            Status::Failed => CheckRun::Failed,
            _ => CheckRun::Unknown,
        };
        let passed = match run {
            // It tells nothing of what another call changed while it ran.
            CheckRun::Passed
                if self.outcome.is_some()
                    && self
                        .memory
                        .all::<Wrote>("")
                        .iter()
                        .any(|(_, it)| it.at > self.open.at) =>
            {
                Some(self.open.at)
            }
            CheckRun::Passed => Some(self.moment(position)),
            CheckRun::Failed => None,
            // A run that tells nothing does not take back a pass.
            CheckRun::Hidden | CheckRun::Unknown => self
                .memory
                .get(pattern)
                .and_then(|check: Check| check.passed),
        };
        self.changes.entries.push(Entry::put(
            pattern,
            &Check {
                passed,
                last: Some(run),
            },
        ));
    }
}
