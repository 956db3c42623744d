//! What the user is told once in a session, such as a policy that is lowered or not read.

use serde::{Deserialize, Serialize};

use super::inputs::Engine;
use super::session_state::SessionState;
use crate::model::{Event, EventKind};
use crate::state::{Ending, Entry, Record, Scope};
use crate::util::hash;

/// The user has been told this, by the hash of its text.
#[derive(Serialize, Deserialize)]
struct Told;

impl Record for Told {
    const KIND: &'static str = "told";
    const SCOPE: Scope = Scope::Session;
}

/// The notices that this session has not had yet. They then count as given.
pub fn untold(engine: &Engine, event: &Event, session: &SessionState) -> Vec<String> {
    let (Some(find), Some(memory)) = (engine.notices, &session.memory) else {
        return Vec::new();
    };
    if !is_time_to_look(event, session) {
        return Vec::new();
    }
    let mut notices = find();
    if notices.is_empty() {
        return notices;
    }
    // If the state fails here, the user hears a notice twice rather than never.
    memory
        .state
        .transaction(|| {
            notices.retain(|notice| memory.get::<Told>(&key(notice)).is_none());
            for notice in &notices {
                memory.write(&Entry::put(key(notice), &Told), engine.now);
            }
        })
        .ok();
    notices
}

/// Looking takes a second reading of the policy, so most calls are spared it. Each prompt's first call
/// looks, because the policy may have changed and because not every host announces a session.
fn is_time_to_look(event: &Event, session: &SessionState) -> bool {
    match event.kind {
        EventKind::SessionStart(_) => true,
        EventKind::Before(_) => {
            let history = &session.agent.history;
            history.iter().all(|call| call.ending == Ending::Refused)
        }
        _ => false,
    }
}

fn key(notice: &str) -> String {
    hash::stable(notice).to_string()
}
