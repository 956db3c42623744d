//! The folders at which a search for files starts.

use std::path::PathBuf;

use crate::shell::interpreter::Interpreter;
use crate::shell::value::Value;

/// Each starting point as it is written and as it resolves, for [`crate::model::Find::roots`].
/// `None` if one of them is unknown.
pub fn resolve_roots(
    interpreter: &mut Interpreter,
    words: &[Value],
) -> Option<Vec<(String, PathBuf)>> {
    let expanded: Vec<Value> = words
        .iter()
        .flat_map(|word| interpreter.spell_out(word))
        .collect();
    let mut roots = Vec::new();
    for root in expanded {
        let path = interpreter.path(&root)?;
        roots.push((root.text, path));
    }
    Some(roots)
}
