//! The source files that `install` writes for hosts that have callbacks in place of shell hooks.
//!
//! An adapter is one of the files in `hosts/adapters/`, with the path of our executable filled in.
//! We own the whole file, so it is written and removed as a whole.

use serde_json::json;

use super::command::{self, Executable, HookOptions};

/// The first line of each adapter holds this, after its comment sign.
const MARK: &str = "Written by `toolrail install`";

/// The executable follows this, as a quoted string.
const PROGRAM_ASSIGNMENT: &str = "TOOLRAIL = ";

pub fn is_adapter(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.contains(MARK))
}

/// The executable that an adapter runs.
pub fn program(adapter: &str) -> Option<String> {
    let (_, quoted) = adapter
        .lines()
        .find_map(|line| line.split_once(PROGRAM_ASSIGNMENT))?;
    serde_json::from_str(quoted).ok()
}

/// Whether `install --user` wrote the adapter.
pub fn serves_all_projects(adapter: &str) -> bool {
    adapter.contains(&quoted_list(&["--via", "user"]))
}

/// The adapter's `source`, changed to run `executable` with `options`.
pub fn running(source: &str, executable: &Executable, options: HookOptions) -> String {
    let default_program = assignment(command::PROGRAM_NAME);
    let default_options = quoted_list(&["--host", options.host_name]);
    source
        .replacen(&default_options, &quoted_list(&options.words()), 1)
        .replacen(&default_program, &assignment(executable.program()), 1)
}

fn quoted_list(words: &[&str]) -> String {
    format!("\"{}\"", words.join("\", \""))
}

/// A JSON string is also a valid string in Python and in JavaScript.
fn assignment(program: &str) -> String {
    format!("{PROGRAM_ASSIGNMENT}{}", json!(program))
}
