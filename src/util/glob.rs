//! Globs over the components of a path. Nothing is compiled, which would take longer than a hook.

use super::paths::wildcard;

const MOST_ALTERNATIVES: usize = 256;

/// Whether `names` fit `pattern`, in which `**` stands for any number of them.
pub fn fits(pattern: &[&str], names: &[&str]) -> bool {
    let (mut part, mut name) = (0, 0);
    let mut last_stars = None;
    loop {
        match (pattern.get(part), names.get(name)) {
            (Some(&"**"), _) => {
                part += 1;
                last_stars = Some((part, name));
            }
            (rest, None) => return rest.is_none(),
            (Some(wanted), Some(found)) if fits_one(wanted, found) => {
                (part, name) = (part + 1, name + 1)
            }
            _ => {
                let Some((after_stars, swallowed)) = last_stars else {
                    return false;
                };
                (part, name) = (after_stars, swallowed + 1);
                last_stars = Some((part, name));
            }
        }
    }
}

/// Brackets also stand for themselves, as in the web frameworks' `app/[id]/`.
pub fn fits_one(pattern: &str, name: &str) -> bool {
    pattern == name || wildcard(pattern, name)
}

/// The glob once for each choice of `{a,b}`. The error says what is wrong with it.
pub fn expand_braces(glob: &str) -> Result<Vec<String>, &'static str> {
    let (mut pending, mut done) = (vec![glob.to_owned()], Vec::new());
    if glob.matches('{').count() > MOST_ALTERNATIVES {
        return Err("too many alternatives");
    }
    while let Some(glob) = pending.pop() {
        // The last `{` opens a group with no other inside it.
        let Some((before, group)) = glob.rsplit_once('{') else {
            done.push(glob);
            continue;
        };
        let (choices, after) = group.split_once('}').ok_or("a `{` that is never closed")?;
        for choice in choices.split(',') {
            if pending.len() + done.len() == MOST_ALTERNATIVES {
                return Err("too many alternatives");
            }
            pending.push(format!("{before}{choice}{after}"));
        }
    }
    Ok(done)
}
