//! Opens the project's scripts and reads them, within bounds.
//!
//! A call is first read without them, and that reading only notes that there may be one. If a rule asks,
//! the call is read again by an interpreter that [follows](Interpreter::follow_scripts) them.
//! `programs/scripts/` knows which program starts which script, and `doubts.rs` what is certain in one.

use std::path::Path;

use super::ran::Ran;
use super::script_state::ScriptName;
use super::state::Interpreter;
use crate::model::{TextChange, Write};
use crate::shell::syntax::Node;
use crate::shell::value::Stream;

/// How many scripts may be within each other.
const MAX_DEPTH: usize = 12;
/// How many files are opened for one call.
const MAX_FILES: usize = 200;
/// Parsing this much of a script counts as one step.
const BYTES_PER_STEP: usize = 16;

/// Stands in a script's text for a part that we could not work out, such as a function of `make`. A word
/// with it is unknown, however it is quoted.
pub const UNKNOWN_TEXT: &str = "…";

impl Interpreter<'_> {
    /// Has the interpreter read the scripts that commands start.
    pub fn follow_scripts(&mut self) {
        self.scripts.are_followed = true;
    }

    pub fn follows_scripts(&self) -> bool {
        self.scripts.are_followed
    }

    /// The text that the file will have at this point of the command. `None` if it is not known, or if the
    /// file is not one that we may read.
    pub fn open_script(&mut self, file: &Path) -> Option<String> {
        if self.scripts.files.len() >= MAX_FILES || self.has_given_up() {
            return None;
        }
        let path = self.disk.follow(&self.disk.resolve(Path::new("/"), file));
        self.scripts.files.push(path.clone());
        let writes = self.effects.writes();
        let text = match writes.filter(|write| writes_to(write, &path)).last() {
            Some(write) => whole_text(write)?,
            None if self.disk.locate(&path).is_some() => return None,
            None => self.disk.real.script(file)?,
        };
        Some(text.replace("\r\n", "\n"))
    }

    /// Calls `read` as the reading of `task` in `file`, unless that is being read already or lies too deep.
    pub fn enter_script(
        &mut self,
        file: &Path,
        task: &str,
        read: impl FnOnce(&mut Self) -> Ran,
    ) -> Ran {
        let name = ScriptName {
            file: file.to_owned(),
            task: task.to_owned(),
        };
        if self.scripts.open.len() >= MAX_DEPTH || self.scripts.open.contains(&name) {
            return self.proving_nothing_new(Stream::unknown());
        }
        let mut context = self.context;
        if !self.is_in_script() {
            context.script = context.by;
            // A condition on the command line does not excuse a script, as it would not a command.
            context.conditional = false;
        }
        self.scripts.open.push(name);
        let ran = self.within(context, |this| this.deeper(read));
        self.scripts.open.pop();
        ran
    }

    /// Reads the commands of a script. If any part does not parse, nothing in it is certain.
    pub fn script_commands(&mut self, source: &str, stdin: Stream) -> Ran {
        self.steps += source.len() / BYTES_PER_STEP;
        self.count_step();
        if self.has_given_up() {
            return Ran::default();
        }
        let block = self.parse(source);
        let is_unread =
            |node: &Node| matches!(node, Node::Unparsed | Node::TooDeep | Node::TooLong);
        if block.iter().any(|statement| is_unread(&statement.node)) {
            return self.proving_nothing_new(Stream::unknown());
        }
        self.block(&block, stdin)
    }
}

/// Whether `write` is to the file at `path`.
fn writes_to(write: &Write, path: &Path) -> bool {
    write.target.paths().iter().any(|written| written == path)
}

fn whole_text(write: &Write) -> Option<String> {
    match &*write.text {
        [TextChange::Whole(text)] => Some(text.clone()),
        _ => None,
    }
}
