//! Unified diffs, as `patch` and `git apply` take them.

use std::path::{Path, PathBuf};

use super::behavior::CHANGE;
use super::invocation::Invocation;
use crate::model::Target;
use crate::shell::value::Value;

/// Changes the files that a unified diff on standard input names.
///
/// `strip` is the number of leading folders to drop from each name, as with `patch -p`.
pub fn apply_diff(call: &mut Invocation, strip: usize) {
    let diff = call.take_stdin().text;
    if diff.is_empty() {
        let files = Value::unknown("(the files in the patch)");
        call.interpreter.write(&files, CHANGE);
        return;
    }
    for header in diff.lines().filter_map(|line| line.strip_prefix("+++ ")) {
        // A tab sets the name apart from a time.
        let name = header.split('\t').next().unwrap_or_default().trim();
        if name == "/dev/null" {
            continue;
        }
        let stripped: PathBuf = Path::new(name).components().skip(strip).collect();
        let file = Value::known(stripped.to_string_lossy());
        if let Some(path) = call.interpreter.path(&file) {
            call.interpreter
                .write_target(Target::Path(path), CHANGE.clone());
        }
    }
}
