//! Reads the `*** Begin Patch` format, in which one call changes several files.

use crate::model::{EditKind, FileEdit};

/// The files that a patch changes. The anchors of an update are the lines that it expects to find.
pub fn changes(patch: &str) -> Vec<FileEdit> {
    let mut changes: Vec<FileEdit> = Vec::new();
    let mut in_anchor = false;
    for line in patch.lines() {
        if let Some((verb, path)) = header(line) {
            changes.extend(file_change(verb, path, changes.last()));
            in_anchor = false;
            continue;
        }
        // `Move to` comes between an update's header and its hunks.
        let update = changes
            .iter_mut()
            .rev()
            .take(2)
            .find(|file| !matches!(file.change, EditKind::MoveTo(_)));
        let Some(FileEdit {
            change: EditKind::Anchored { anchors },
            ..
        }) = update
        else {
            continue;
        };
        match (
            line.strip_prefix([' ', '-'])
                .or(line.is_empty().then_some("")),
            anchors.last_mut(),
        ) {
            (Some(expected), Some(anchor)) if in_anchor => anchor.extend(["\n", expected]),
            (Some(""), _) => {}
            (Some(expected), _) => {
                anchors.push(expected.to_owned());
                in_anchor = true;
            }
            (None, _) => in_anchor &= line.starts_with('+'),
        }
    }
    changes
}

fn header(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.strip_prefix("***")?.split_once(':')?;
    Some((verb.trim(), path.trim()))
}

fn file_change(verb: &str, path: &str, previous: Option<&FileEdit>) -> Option<FileEdit> {
    let (path, change) = match verb {
        "Add File" => (path.into(), EditKind::Whole { key: None }),
        "Update File" => (
            path.into(),
            EditKind::Anchored {
                anchors: Vec::new(),
            },
        ),
        "Delete File" => (path.into(), EditKind::Delete),
        "Move to" => (previous?.path.clone(), EditKind::MoveTo(path.into())),
        "Move File" => {
            let (from, to) = path.split_once("->")?;
            (from.trim().into(), EditKind::MoveTo(to.trim().into()))
        }
        _ => return None,
    };
    Some(FileEdit { path, change })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_names_each_file_and_what_must_be_in_it() {
        let patch = "*** Begin Patch\n*** Update File: a b.py\n*** Move to: c.py\n@@ def f():\n one\n-two\n+2\n three\n\
                     @@\n-nine\n*** Add File: new.txt\n+*** Delete File: quoted\n*** Delete File: old.txt\r\n\
                     *** Move File: x -> y\n*** End Patch";
        let found: Vec<_> = changes(patch)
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
