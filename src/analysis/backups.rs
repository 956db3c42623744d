//! Files that are named as a copy of a file beside them: `a.py.bak`, `a.py~`, `a copy.py`, `a (1).py`.

use std::path::{Path, PathBuf};

use super::context::Context;
use crate::model::FileKind;
use crate::util::paths;

/// What editors and people add after a file's whole name.
const NAME_ENDINGS: &[&str] = &["~", ".bak", ".backup", ".old"];
/// What file managers and browsers add before its extension.
const STEM_ENDINGS: &[&str] = &[" copy", " - Copy", " (copy)", " (1)", " (2)"];

/// The file that `copy` is named after, if that is there and the call leaves it.
pub fn original_of(cx: &Context, copy: &Path) -> Option<PathBuf> {
    let original = copy.with_file_name(original_name(paths::name(copy))?);
    let is_file = cx.workspace().kind(&original) == Some(FileKind::File);
    let mut doomed = cx.losses().doomed.iter();
    (is_file && !doomed.any(|path| original.starts_with(path))).then_some(original)
}

/// Whether such a file stays and has the very same bytes, so that nothing goes with `copy`.
pub fn is_exact_copy(cx: &Context, copy: &Path) -> bool {
    let Some(original) = original_of(cx, copy).and_then(|path| cx.content(&path)) else {
        return false;
    };
    let content = cx.content(copy);
    content.is_some_and(|content| content.is_complete() && content.bytes == original.bytes)
}

fn original_name(name: &str) -> Option<String> {
    if let Some(original) = NAME_ENDINGS
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
    {
        return Some(original.to_owned());
    }
    let (stem, extension) = name.rsplit_once('.')?;
    let stem = STEM_ENDINGS
        .iter()
        .find_map(|ending| stem.strip_suffix(ending))?;
    Some(format!("{stem}.{extension}"))
}
