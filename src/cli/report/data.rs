//! The data that the report page draws: sessions, each a row of marks for its calls and stops.
//!
//! `page.js` reads these structs as JSON, so their field names must match its own.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::turns::Turn;
use crate::cli::output;
use crate::model::{Lift, Message, VerdictKind};
use crate::state::{Filter, Kind, Line, State};
use crate::util::{Time, text};

/// The rule that speaks up about a loop.
const LOOP_RULE: &str = "repeat";

/// Among how many of an agent's latest marks the earlier calls of a loop are looked for.
const LOOP_LOOKBACK: usize = 24;

const SESSION_ID_CHARS: usize = 100;

/// Everything that the page shows.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The project's name, or the names of the replayed files.
    source: String,
    /// When the page was made.
    made: String,
    pub is_replay: bool,
    /// For each rule, how many steps it could not judge without the disk.
    not_judged: BTreeMap<&'static str, usize>,
    sessions: Vec<Session>,
    /// The places in `sessions` of the current log's sessions, by id.
    #[serde(skip)]
    session_indexes: HashMap<String, usize>,
}

#[derive(Serialize)]
struct Session {
    id: String,
    host: String,
    outcome: Option<String>,
    marks: Vec<Mark>,
    /// The turns that changed files. A replay has none, since it runs nothing.
    turns: Vec<Turn>,
}

/// One call or stop of a session.
#[derive(Serialize)]
struct Mark {
    /// In seconds since the Unix epoch, or since the start where a log has no dates.
    at: i64,
    kind: Kind,
    #[serde(skip_serializing_if = "String::is_empty")]
    agent: String,
    call: String,
    verdict: VerdictKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lifted: Option<Lift>,
    failed: bool,
    /// True if the call is part of a loop, on whichever lap.
    looping: bool,
    #[serde(skip)]
    fingerprint: u64,
}

impl Report {
    /// A report on `source` that has no sessions yet.
    pub fn new(source: String) -> Report {
        Report {
            source,
            made: output::time(Time::now()),
            ..Report::default()
        }
    }

    pub fn session_count(&self) -> usize {
        self.sessions.len()
    }

    /// Counts one step that these rules could not judge.
    pub fn count_not_judged(&mut self, rules: &[&'static str]) {
        for &rule in rules {
            *self.not_judged.entry(rule).or_default() += 1;
        }
    }

    /// Adds the whole log in `state`. Its sessions are new ones, even if an id has been seen.
    pub fn add_log(&mut self, state: &State, outcome: Option<&str>) {
        self.session_indexes.clear();
        state.each_line(&Filter::default(), |line| {
            self.add_line(line, outcome);
            true
        });
    }

    /// Adds a line of a log to its session. `outcome` is how that session's task ended.
    pub fn add_line(&mut self, line: Line, outcome: Option<&str>) {
        if line.kind == Kind::Override {
            return;
        }
        let session = self.session_of(&line, outcome);
        let mark = Mark::from_line(line);
        if mark.looping {
            mark_earlier_laps(&mut session.marks, &mark);
        }
        session.marks.push(mark);
    }

    /// Adds those of a session's turns that reach into the part of it that the report shows.
    pub fn add_turns(&mut self, session: &str, mut turns: Vec<Turn>) {
        let Some(&index) = self.session_indexes.get(session) else {
            return;
        };
        let session = &mut self.sessions[index];
        let shown_from = session.marks.iter().map(|mark| mark.at).min();
        turns.retain(|turn| Some(turn.last_change) >= shown_from);
        session.turns = turns;
    }

    fn session_of(&mut self, line: &Line, outcome: Option<&str>) -> &mut Session {
        if let Some(&index) = self.session_indexes.get(&line.session) {
            return &mut self.sessions[index];
        }
        let index = self.sessions.len();
        self.session_indexes.insert(line.session.clone(), index);
        self.sessions.push(Session {
            id: text::excerpt(&line.session, SESSION_ID_CHARS),
            host: line.host.clone(),
            outcome: outcome.map(str::to_owned),
            marks: Vec::new(),
            turns: Vec::new(),
        });
        &mut self.sessions[index]
    }
}

impl Mark {
    fn from_line(line: Line) -> Mark {
        let call = match line.kind {
            Kind::Stop => "(stop)".into(),
            _ => format!("{} {}", line.tool, line.summary),
        };
        let rule = line.rule().map(str::to_owned);
        let looping = line.rule() == Some(LOOP_RULE);
        Mark {
            at: line.at.as_secs(),
            kind: line.kind,
            agent: line.agent,
            call,
            verdict: line.verdict,
            rule,
            message: line.message.as_ref().map(Message::to_string),
            lifted: line.lifted,
            failed: line.failed == Some(true),
            looping,
            fingerprint: line.fingerprint,
        }
    }
}

/// A loop is noticed only at its `latest` call. This marks the laps before it: from the first time
/// of that call onwards, each call that was made more than once.
fn mark_earlier_laps(marks: &mut [Mark], latest: &Mark) {
    let newest_first = marks
        .iter_mut()
        .rev()
        .filter(|mark| mark.agent == latest.agent);
    let mut laps: Vec<&mut Mark> = newest_first.take(LOOP_LOOKBACK).collect();
    let Some(first_time) = laps
        .iter()
        .rposition(|mark| mark.fingerprint == latest.fingerprint)
    else {
        return;
    };
    laps.truncate(first_time + 1);

    let mut times_made = HashMap::from([(latest.fingerprint, 1)]);
    for mark in &laps {
        *times_made.entry(mark.fingerprint).or_default() += 1;
    }
    for mark in laps {
        if times_made[&mark.fingerprint] > 1 {
            mark.looping = true;
        }
    }
}
