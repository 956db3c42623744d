//! Matches a path against a glob when both are already split at their slashes.
//!
//! A segment of the glob is a shell wildcard for one name, or `**` for any number of names. Braces
//! are expanded beforehand. Nothing is compiled, since that would take longer than a whole hook.

use super::paths::wildcard;

/// The segment that stands for any number of names, or none.
pub const ANY_DEPTH: &str = "**";

/// Braces multiply, so a short glob could otherwise stand for millions of patterns.
const MAX_ALTERNATIVES: usize = 256;
const TOO_MANY_ALTERNATIVES: &str = "too many alternatives";

/// Whether the whole of `names` matches `pattern`.
///
/// A `**` first matches nothing, and takes one more name after each mismatch.
pub fn fits(pattern: &[&str], names: &[&str]) -> bool {
    let mut pattern = pattern;
    let mut names = names;
    let mut retry: Option<Retry> = None;
    loop {
        if let [ANY_DEPTH, rest @ ..] = pattern {
            pattern = rest;
            retry = Some(Retry { pattern, names });
            continue;
        }
        let [name, other_names @ ..] = names else {
            return pattern.is_empty();
        };
        if let [segment, rest @ ..] = pattern
            && name_matches(segment, name)
        {
            pattern = rest;
            names = other_names;
            continue;
        }
        let Some(retry) = &mut retry else {
            return false;
        };
        retry.names = &retry.names[1..];
        pattern = retry.pattern;
        names = retry.names;
    }
}

/// What follows the latest `**`, in the pattern and in the path.
struct Retry<'a> {
    pattern: &'a [&'a str],
    names: &'a [&'a str],
}

/// Whether some longer path that starts with `names` could match `pattern`.
pub fn could_fit_below(pattern: &[&str], names: &[&str]) -> bool {
    let (fixed, goes_deeper) = match pattern.iter().position(|&segment| segment == ANY_DEPTH) {
        Some(index) => (&pattern[..index], true),
        None => (pattern, pattern.len() > names.len()),
    };
    goes_deeper
        && fixed
            .iter()
            .zip(names)
            .all(|(segment, name)| name_matches(segment, name))
}

/// Brackets also stand for themselves, as in the web frameworks' `app/[id]/`.
fn name_matches(segment: &str, name: &str) -> bool {
    segment == name || wildcard(segment, name)
}

/// Makes a glob for each choice of `{a,b}`. An error completes "The glob has …".
pub fn expand_braces(glob: &str) -> Result<Vec<String>, &'static str> {
    if glob.matches('{').count() > MAX_ALTERNATIVES {
        return Err(TOO_MANY_ALTERNATIVES);
    }
    let mut pending = vec![glob.to_owned()];
    let mut expanded = Vec::new();
    while let Some(glob) = pending.pop() {
        // The last `{` opens a group with no other inside it.
        let Some((before, group)) = glob.rsplit_once('{') else {
            expanded.push(glob);
            continue;
        };
        let (choices, after) = group.split_once('}').ok_or("a `{` that is never closed")?;
        for choice in choices.split(',') {
            if pending.len() + expanded.len() == MAX_ALTERNATIVES {
                return Err(TOO_MANY_ALTERNATIVES);
            }
            pending.push(format!("{before}{choice}{after}"));
        }
    }
    Ok(expanded)
}
