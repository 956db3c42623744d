//! The folders at which a search for files starts.

use crate::model::FindRoot;
use crate::shell::interpreter::Interpreter;
use crate::shell::value::Value;

/// The starting points that `words` name. `None` if one of them is unknown.
pub fn resolve_roots(interpreter: &mut Interpreter, words: &[Value]) -> Option<Vec<FindRoot>> {
    let expanded: Vec<Value> = words
        .iter()
        .flat_map(|word| interpreter.spell_out(word))
        .collect();
    let mut roots = Vec::new();
    for root in expanded {
        let path = interpreter.path(&root)?;
        roots.push(FindRoot {
            written: root.text,
            path,
        });
    }
    Some(roots)
}
