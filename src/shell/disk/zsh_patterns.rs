//! What zsh adds to the text of a pattern: `(a|b)`, qualifiers at its end, and `~excluded`.
//!
//! A [`ZshPattern`] takes those apart, and leaves plain patterns.

use super::qualifiers::Qualifiers;

/// How many plain patterns one with alternatives may turn into.
const MAX_ALTERNATIVES: usize = 64;
/// In a longer pattern, parentheses are ordinary characters.
const MAX_BYTES: usize = 1024;

/// A pattern, taken apart.
pub struct ZshPattern<'p> {
    /// Without its qualifiers and exclusions.
    pub body: &'p str,
    /// A match that fits one of these as a whole, slashes and all, is left out.
    pub excluded: Vec<&'p str>,
    pub qualifiers: Option<Qualifiers>,
}

impl<'p> ZshPattern<'p> {
    /// `is_extended` says whether `~` is special.
    pub fn parse(pattern: &'p str, is_extended: bool) -> ZshPattern<'p> {
        let qualifiers = qualifiers_of(pattern);
        let length = qualifiers.map_or(0, |inside| inside.len() + "()".len());
        let mut body = &pattern[..pattern.len() - length];
        let mut excluded = Vec::new();
        while is_extended && let Some((at, _)) = unescaped(body).filter(|it| it.1 == '~').last() {
            excluded.push(&body[at + 1..]);
            body = &body[..at];
        }
        ZshPattern {
            body,
            excluded,
            qualifiers: qualifiers.map(Qualifiers::parse),
        }
    }
}

/// The characters that no backslash makes ordinary, with their positions.
fn unescaped(pattern: &str) -> impl Iterator<Item = (usize, char)> {
    let within_bounds = if pattern.len() > MAX_BYTES {
        ""
    } else {
        pattern
    };
    let mut chars = within_bounds.char_indices();
    std::iter::from_fn(move || {
        loop {
            match chars.next()? {
                (_, '\\') => chars.next(),
                found => return Some(found),
            };
        }
    })
}

/// Whether zsh would take the text for a pattern although bash would not.
pub fn has_zsh_wildcard(pattern: &str, is_extended: bool) -> bool {
    unescaped(pattern).any(|(_, c)| c == ')' || (is_extended && c == '^'))
}

/// What is between the parentheses at the end of `pattern`, unless those hold alternatives.
pub fn qualifiers_of(pattern: &str) -> Option<&str> {
    let group = last_group(pattern)?;
    let is_at_end = group.close + 1 == pattern.len();
    // Before the parenthesis, these begin one of bash's extended patterns.
    let is_bashs = pattern[..group.open].ends_with(['!', '@', '+']);
    if !is_at_end || !group.bars.is_empty() || is_bashs {
        return None;
    }
    Some(&pattern[group.open + 1..group.close])
}

/// A pair of parentheses without another in it, and the bars between them, by their positions.
struct Group {
    open: usize,
    bars: Vec<usize>,
    close: usize,
}

fn last_group(pattern: &str) -> Option<Group> {
    let (open, _) = unescaped(pattern).filter(|it| it.1 == '(').last()?;
    let mut bars = Vec::new();
    for (at, c) in unescaped(pattern).skip_while(|it| it.0 <= open) {
        match c {
            '|' => bars.push(at),
            ')' => {
                return Some(Group {
                    open,
                    bars,
                    close: at,
                });
            }
            _ => {}
        }
    }
    None
}

/// The plain patterns that one with `(a|b)` or `@(a|b)` stands for. If they are too many, `*` stands in.
pub fn alternatives(pattern: &str) -> Vec<String> {
    let mut finished = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(pattern) = pending.pop() {
        let group = last_group(&pattern).filter(|group| !pattern[..group.open].ends_with('!'));
        let Some(Group { open, bars, close }) = group else {
            finished.push(pattern);
            continue;
        };
        if finished.len() + pending.len() + bars.len() > MAX_ALTERNATIVES {
            return vec!["*".into()];
        }
        let before = pattern[..open].trim_end_matches('@');
        let mut start = open + 1;
        for end in bars.into_iter().chain([close]) {
            pending.push([before, &pattern[start..end], &pattern[close + 1..]].concat());
            start = end + 1;
        }
    }
    finished
}
