//! Splits the arguments of a Windows program into switches such as `/s` and `/XD:x`, and operands.

use crate::shell::value::Value;

/// The arguments of one program, taken apart.
pub struct Switches {
    /// In lower case, without their slashes.
    given: Vec<String>,
    pub operands: Vec<Value>,
}

impl Switches {
    pub fn of(words: &[Value]) -> Switches {
        let mut switches = Switches {
            given: Vec::new(),
            operands: Vec::new(),
        };
        for word in words {
            match switches_in(word) {
                Some(names) => switches.given.extend(names),
                None => switches.operands.push(word.clone()),
            }
        }
        switches
    }

    /// Whether any of these is given, with or without a value.
    pub fn has(&self, names: &[&str]) -> bool {
        self.given
            .iter()
            .any(|given| names.contains(&given.split(':').next().unwrap_or_default()))
    }
}

/// The switches in a word, of which `/s/q` has two. Git Bash needs the slash doubled. A path such as
/// `/tmp/x` has none, but one of a single short name cannot be told from a switch.
pub fn switches_in(word: &Value) -> Option<Vec<String>> {
    const MAX_NAME_BYTES: usize = "copyall".len();

    let text = word.literal()?.strip_prefix('/')?.to_lowercase();
    let text = text.strip_prefix('/').unwrap_or(&text);
    let name = text.split(':').next()?;
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-+?".contains(c))
    };
    if is_name(name) && name.len() <= MAX_NAME_BYTES {
        return Some(vec![text.to_owned()]);
    }
    let letters: Vec<String> = text.split('/').map(str::to_owned).collect();
    letters
        .iter()
        .all(|letter| letter.len() == 1 && is_name(letter))
        .then_some(letters)
}
