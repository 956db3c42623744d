//! Reads the `*** Begin Patch` format, in which one call changes several files.
//!
//! ```text
//! *** Update File: src/app.py
//! @@ def main():
//!      setup()
//! -    run()
//! +    run(quiet=True)
//! ```
//!
//! The context lines and removed lines of a hunk must already be in the file. Each unbroken run of
//! them is one of the edit's anchors.

use super::call::{EditKind, FileEdit};
use super::text_change::{Hunk, TextChange};

/// The edits that a patch asks for, in order. Lines that are not understood are skipped.
pub fn file_edits(patch: &str) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = Vec::new();
    // True while the next expected line would continue the latest anchor.
    let mut in_anchor = false;
    for line in patch.lines() {
        if let Some(header) = Header::parse(line) {
            edits.extend(header.edit(edits.last()));
            in_anchor = false;
            continue;
        }
        let Some(edit) = current_edit(&mut edits) else {
            continue;
        };
        add_to_text(&mut edit.text, line);
        let EditKind::Anchored { anchors } = &mut edit.change else {
            continue;
        };
        let Some(expected) = expected_text(line) else {
            // An added line is not in the file yet, so the lines around it are still neighbours.
            in_anchor &= line.starts_with('+');
            continue;
        };
        if in_anchor && let Some(anchor) = anchors.last_mut() {
            anchor.push('\n');
            anchor.push_str(expected);
        } else if !expected.is_empty() {
            anchors.push(expected.to_owned());
            in_anchor = true;
        }
    }
    edits
}

/// The edit whose lines are being read.
fn current_edit(edits: &mut [FileEdit]) -> Option<&mut FileEdit> {
    // A `Move to` may come between an update's header and its hunks.
    let mut last_two = edits.iter_mut().rev().take(2);
    last_two.find(|edit| !matches!(edit.change, EditKind::MoveTo(_)))
}

/// Takes in a line of a new file, or of an update's hunks.
fn add_to_text(text: &mut Vec<TextChange>, line: &str) {
    match (text.last_mut(), line.strip_prefix("@@")) {
        (Some(TextChange::Whole(whole)), _) => {
            if let Some(added) = line.strip_prefix('+') {
                whole.extend([added, "\n"]);
            }
        }
        (Some(TextChange::Hunk(hunk)), None) => hunk.push(line),
        (Some(TextChange::Hunk(latest)), Some(heading)) => {
            // A hunk without lines is the one that the header opened, or an outer heading.
            if latest.old.is_empty() && latest.new.is_empty() {
                text.pop();
            }
            let heading = heading.trim_matches([' ', '@']);
            text.push(TextChange::Hunk(Hunk {
                heading: (!heading.is_empty()).then(|| heading.to_owned()),
                ..Hunk::default()
            }));
        }
        _ => {}
    }
}

/// The text that a line of a hunk expects in the file. An empty line expects an empty line.
fn expected_text(line: &str) -> Option<&str> {
    if line.is_empty() {
        return Some(line);
    }
    line.strip_prefix([' ', '-'])
}

/// A line such as `*** Add File: notes.md`.
struct Header<'a> {
    verb: &'a str,
    path: &'a str,
}

impl Header<'_> {
    fn parse(line: &str) -> Option<Header<'_>> {
        let (verb, path) = line.strip_prefix("***")?.split_once(':')?;
        Some(Header {
            verb: verb.trim(),
            path: path.trim(),
        })
    }

    /// The edit that this header opens. `Move to` renames the file of the `previous` one.
    fn edit(&self, previous: Option<&FileEdit>) -> Option<FileEdit> {
        let mut path = self.path.into();
        let change = match self.verb {
            "Add File" => EditKind::Whole { key: None },
            "Update File" => EditKind::Anchored {
                anchors: Vec::new(),
            },
            "Delete File" => EditKind::Delete,
            "Move to" => {
                path = previous?.path.clone();
                EditKind::MoveTo(self.path.into())
            }
            "Move File" => {
                let (from, to) = self.path.split_once("->")?;
                path = from.trim().into();
                EditKind::MoveTo(to.trim().into())
            }
            _ => return None,
        };
        // An update's first hunk needs no `@@`.
        let text = match change {
            EditKind::Whole { .. } => vec![TextChange::Whole(String::new())],
            EditKind::Anchored { .. } => vec![TextChange::Hunk(Hunk::default())],
            EditKind::Delete | EditKind::MoveTo(_) => Vec::new(),
        };
        Some(FileEdit { path, change, text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_names_each_file_and_what_must_be_in_it() {
        let patch = "*** Begin Patch\n*** Update File: a b.py\n*** Move to: c.py\n@@ def f():\n one\n-two\n+2\n three\n\
                     @@\n-nine\n*** Add File: new.txt\n+*** Delete File: quoted\n*** Delete File: old.txt\r\n\
                     *** Move File: x -> y\n*** End Patch";
        let found: Vec<_> = file_edits(patch)
            .into_iter()
            .map(|file| (file.path, file.change))
            .collect();
        let anchors = vec!["one\ntwo\nthree".to_owned(), "nine".to_owned()];
        let expected = [
            ("a b.py".into(), EditKind::Anchored { anchors }),
            ("a b.py".into(), EditKind::MoveTo("c.py".into())),
            ("new.txt".into(), EditKind::Whole { key: None }),
            ("old.txt".into(), EditKind::Delete),
            ("x".into(), EditKind::MoveTo("y".into())),
        ];
        assert_eq!(found, expected);
    }
}
