//! The change journal. Here commands really run, each inside its own lab.

mod accidents;
mod aftermath;
mod changes;
#[cfg(unix)]
mod crashes;
mod large_trees;
mod late_notes;
#[cfg(unix)]
mod mishaps;
mod old_state;
mod ownership;
mod renamed;
mod report;
#[cfg(unix)]
mod tree;
#[cfg(unix)]
mod turns;
mod undo;

use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::json;

use crate::lab::{Answer, Call, Lab};

pub const WIP: &str = "STATE = 'an afternoon of work'\n";
pub const IDEAS: &str = "first idea\nsecond idea\n";

/// A lab with the user's unsaved work, in which a session has started and got its first prompt.
pub fn started() -> Lab {
    start(Lab::new())
}

pub fn start(lab: Lab) -> Lab {
    session_event(&lab, "s1", "SessionStart", "startup");
    // The host's first result shows that it sends them.
    lab.bash("pwd").run();
    lab.prompt("Go on with the task.");
    lab
}

pub fn session_event(lab: &Lab, session: &str, event: &str, source: &str) -> Answer {
    let fields = json!({"session_id": session, "source": source});
    lab.hook("session", event, &fields, &[])
}

/// The user runs a command.
#[track_caller]
pub fn sh(lab: &Lab, command: &str) {
    let output = lab.program("sh").args(["-c", command]).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command}: {stderr}");
}

/// A call whose text is the command.
pub fn command<'l>(lab: &'l Lab, command: &'l str) -> Call<'l> {
    lab.bash(command).during(move || sh(lab, command))
}

/// A call of a program that toolrail cannot read, and that does what `command` does.
pub fn script<'l>(lab: &'l Lab, command: &'l str) -> Call<'l> {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let text = format!("acme task {}", CALLS.fetch_add(1, Ordering::Relaxed));
    lab.bash(&text).during(move || sh(lab, command))
}

/// The id in a message's `toolrail undo ID`.
#[track_caller]
pub fn undo_id(message: &str) -> String {
    let (_, rest) = message.split_once("toolrail undo ").expect(message);
    rest.chars().take_while(char::is_ascii_digit).collect()
}

/// Checks that both the model and the user hear of the loss, and runs the undo that they are given.
#[track_caller]
pub fn rescue(lab: &Lab, answer: Answer, file: &str) {
    let answer = answer.notes("lost-work").says(file);
    assert!(answer.warning.contains(file), "{answer:#?}");
    assert_eq!(undo_id(&answer.text), undo_id(&answer.warning));
    lab.cli(&["undo", &undo_id(&answer.text)]).exits(0);
}

#[track_caller]
pub fn quiet(answer: Answer) {
    assert_eq!(answer.silent().warning, "");
}
