//! The text of a sed, awk or Perl script into which the shell has put values that we do not know.

use crate::shell::value::Value;

/// The text of a script, with a number in place of each unknown part, as suits `"${first},${last}p"`.
/// `None` if nothing else is left.
pub fn script_text(word: &Value) -> Option<String> {
    if !word.unknown {
        return Some(word.text.clone());
    }
    let mut parts = word.text.split('$');
    let mut script = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = after_expansion(part);
        script.push(if rest.len() < part.len() { '1' } else { '$' });
        script.push_str(rest);
    }
    if script == "1" { None } else { Some(script) }
}

/// What follows the `name`, `{name}` or `(…)` that comes after a dollar sign.
fn after_expansion(text: &str) -> &str {
    if text.starts_with('{') {
        return text.split_once('}').map_or("", |(_, rest)| rest);
    }
    let substitution = text.strip_prefix("((…))").or(text.strip_prefix("(…)"));
    substitution.unwrap_or(text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_'))
}
