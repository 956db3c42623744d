//! A hash of a file that overlooks what a formatter changes, and nothing else.
//!
//! White space, quote style and trailing commas never count. Where indentation has meaning, a
//! second hash covers the nesting that it expresses, whatever its width.

use std::fmt;
use std::path::Path;

use memchr::memchr_iter;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::byte_set::ByteSet;
use super::nesting::{self, Language};

const WHITE_SPACE: ByteSet = ByteSet::of(b" \t\n\x0C\r");
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A hash of a file's content that stays the same when the file is only reformatted.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum LayoutHash {
    /// The file's indentation has no meaning, or the hash was stored before nesting was recorded.
    Flat(u64),
    Nested {
        text: u64,
        nesting: u64,
    },
}

impl LayoutHash {
    /// The hash of `content`, in the language that `path` suggests.
    pub fn of(path: &Path, content: &[u8]) -> LayoutHash {
        Self::in_language(Language::of(path), content, 0)
    }

    /// The hash of `content`, whose indentation counts if there is a `language`.
    ///
    /// `unread` stands in for the part of a large file that is not in `content`. Otherwise it is 0.
    pub fn in_language(language: Option<Language>, content: &[u8], unread: u64) -> LayoutHash {
        let content = content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(content);
        let text = hash_without_layout(content) ^ unread;
        match language {
            Some(language) => LayoutHash::Nested {
                text,
                nesting: nesting::hash(language, content),
            },
            None => LayoutHash::Flat(text),
        }
    }

    fn text(self) -> u64 {
        match self {
            LayoutHash::Flat(text) | LayoutHash::Nested { text, .. } => text,
        }
    }

    fn nesting(self) -> Option<u64> {
        match self {
            LayoutHash::Flat(_) => None,
            LayoutHash::Nested { nesting, .. } => Some(nesting),
        }
    }
}

/// Nesting is compared only if both hashes have it. So what a session saw before an upgrade is
/// still current after it. That makes the relation intransitive, which is why there is no `Eq`.
impl PartialEq for LayoutHash {
    fn eq(&self, other: &LayoutHash) -> bool {
        if let (Some(ours), Some(theirs)) = (self.nesting(), other.nesting())
            && ours != theirs
        {
            return false;
        }
        self.text() == other.text()
    }
}

impl Default for LayoutHash {
    fn default() -> LayoutHash {
        LayoutHash::Flat(0)
    }
}

impl fmt::Display for LayoutHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LayoutHash::Flat(text) => write!(f, "{text}"),
            LayoutHash::Nested { text, nesting } => write!(f, "{text}/{nesting}"),
        }
    }
}

/// The hash of `content` without white space and trailing commas, and with double quotes for single ones.
fn hash_without_layout(content: &[u8]) -> u64 {
    let mut plain = without_white_space(content);
    for byte in &mut plain {
        *byte = if *byte == b'\'' { b'"' } else { *byte };
    }
    let mut hasher = Xxh3Default::new();
    let mut start = 0;
    for comma in memchr_iter(b',', &plain) {
        if matches!(plain.get(comma + 1), Some(b')' | b']' | b'}')) {
            hasher.update(&plain[start..comma]);
            start = comma + 1;
        }
    }
    hasher.update(&plain[start..]);
    hasher.digest()
}

/// Every edit pays for this twice, so it takes no branch: white space is written, and then written over.
fn without_white_space(content: &[u8]) -> Vec<u8> {
    let mut kept = vec![0; content.len()];
    let mut length = 0;
    for &byte in content {
        kept[length] = byte;
        length += usize::from(!WHITE_SPACE.has(byte));
    }
    kept.truncate(length);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::hash;

    fn hash(name: &str, content: &str) -> LayoutHash {
        LayoutHash::of(Path::new(name), content.as_bytes())
    }

    #[test]
    fn what_a_formatter_does_is_no_change() {
        for (name, before, after) in [
            ("a.js", "f('a', [1,\r\n 2,])", "f(\"a\", [1, 2])\n"),
            ("a.js", "if (a)\n  b()\n  c()", "if (a)\n  b()\nc()"),
            (
                "a.py",
                "if a:\n\tb()\n\tc()\nd()",
                "if a:\r\n  b()\r\n\r\n  c()\r\nd()\r\n",
            ),
            (
                "a.py",
                "def f(a, b):\n  g('(', b)\n  h()",
                "def f(\n    a,\n    b,\n):\n    g(\n\"(\", b\n    )\n    h()",
            ),
            ("a.py", "if a: b()\nc()", "if a:\n    b()\nc()"),
            (
                "a.py",
                "def f():\n  '''It's\n  so.'''\n# (why\n  g()",
                "def f():\n    \"\"\"It's\n       so.\n    \"\"\"\n    # (why\n    g()",
            ),
            ("a.py", "a = 1 + \\\n  2\nb()", "a = 1 + \\\n        2\nb()"),
            (
                "a.yml",
                "a:\n- b: 'x'\n  c: [1, 2]\n",
                "a:\n    - b: \"x\"\n      c:\n        [\n          1,\n          2,\n        ]\n",
            ),
            ("a.yml", "a: one two\nb: 1", "a:\n  one\n  two\nb: 1"),
            (
                "Makefile",
                "A = 1 \\\n\t2\nb:\n\tc",
                "A=1 \\\n    2\n\nb:\n\t\tc",
            ),
            ("a.sass", "a\n  b: 1\nc", "a\n    b: 1\nc"),
        ] {
            assert_eq!(hash(name, before), hash(name, after), "{after}");
        }
    }

    #[test]
    fn other_content_or_nesting_is_a_change() {
        for (name, before, after) in [
            ("a.js", "f(1, 2)", "f(12)"),
            ("a.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
            (
                "a.py",
                "if a:  # it's (\n  b()\nc()",
                "if a:  # it's (\nb()\nc()",
            ),
            (
                "a.py",
                "for a in b:\n  if a:\n    c()\n  else:\n    d()",
                "for a in b:\n  if a:\n    c()\nelse:\n    d()",
            ),
            ("a.yaml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
            (
                "a.yaml",
                "run: |\n  if a:\n    b\n    c",
                "run: |\n  if a:\n    b\n  c",
            ),
            (
                "a.yaml",
                "{{ if a }}\na:\n  b: 1\n  c: 2",
                "{{ if a }}\na:\n  b: 1\nc: 2",
            ),
            ("Makefile", "a:\n\tb", "a:\n    b"),
            ("a.hs", "f = do\n  a\n  b", "f = do\n  a\nb"),
        ] {
            assert_ne!(hash(name, before), hash(name, after), "{after}");
        }
    }

    #[test]
    fn a_hash_that_was_stored_as_a_number_still_matches() {
        let stored: LayoutHash =
            serde_json::from_str(&hash::stable("ifa:b()").to_string()).unwrap();
        assert_eq!(stored, hash("a.py", "if a:\n    b()\n"));
        assert_ne!(stored, hash("a.py", "if a:\n    c()\n"));
    }
}
