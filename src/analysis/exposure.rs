//! Which secret file, if any, a read would give away.
//!
//! [`is_secret`] tells which files are under suspicion, and `shown_secrets.rs` whether a secret in one
//! of them would come through. This file finds the files that a read gets to. For a search of a
//! folder we carry out a small part of it ourselves: on secret files alone, and only near the top.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use super::context::Context;
use super::edits;
use super::secret_files::is_secret;
use super::shown_secrets::{self, Meeting};
use crate::model::{EffectKind, FileKind, Filter, Read, Search, Target, View};
use crate::state::Wrote;
use crate::util::{paths, secrets};
use crate::workspace::is_cache;

/// How far a folder is walked in search of secret files.
struct WalkLimits {
    depth: usize,
    entries: usize,
}

const ORDINARY_LIMITS: WalkLimits = WalkLimits {
    depth: 3,
    entries: 2000,
};
/// For a search whose glob names a folder or a secret.
const AIMED_LIMITS: WalkLimits = WalkLimits {
    depth: 12,
    entries: 20_000,
};

/// How many of a call's effects are searched for a copy of a secret.
const MAX_EFFECTS: usize = 256;

/// A search of one of these folders meets keys, whatever kind of search it is.
const KEY_FOLDERS: &[&str] = &[".aws", ".gnupg", ".ssh"];
/// As in `.env.example`.
const TEMPLATE_EXTENSIONS: &[&str] = &["example", "sample", "template"];

/// The first secret file that `read` would put before the model, or upload.
pub fn secret_exposed_by(cx: &Context, read: &Read) -> Option<PathBuf> {
    if read.ways.is_empty() {
        return None;
    }
    match &read.target {
        Target::Remote(path) => secret_by_name_alone(read, path),
        Target::Unknown { written, .. } => secret_by_name_alone(read, Path::new(written)),
        target => {
            let paths = cx.workspace().members(target);
            paths.iter().find_map(|path| secret_at(cx, read, path))
        }
    }
}

/// Whether `read` may expose a secret in a way that its text does not show.
pub fn depends_on_disk(cx: &Context, read: &Read) -> bool {
    if read.view == View::Hidden {
        return false;
    }
    match &read.target {
        Target::Remote(_) | Target::Unknown { .. } => false,
        Target::Path(path) => {
            let search = read.search.as_ref();
            secrets::may_be_secret_file(path)
                || search.is_some_and(|search| search.everywhere || overrides_ignoring(cx, search))
        }
        _ => true,
    }
}

/// Whether the file holds nothing that is news to the agent, which wrote every line of it or copied
/// it from a template.
pub fn is_agents_own(cx: &Context, path: &Path) -> bool {
    if !edits::knows_whole(cx, path) {
        return false;
    }
    cx.recall_path::<Wrote>(path)
        .is_some_and(|wrote| wrote.composed || equals_its_template(cx, path))
}

fn equals_its_template(cx: &Context, path: &Path) -> bool {
    let hash = cx.content(path).map(|content| content.hash());
    TEMPLATE_EXTENSIONS.iter().any(|extension| {
        let template = cx.content(&path.with_added_extension(extension));
        template.map(|content| content.hash()) == hash
    })
}

fn secret_by_name_alone(read: &Read, path: &Path) -> Option<PathBuf> {
    if !secrets::is_secret_file(path) || !shown_secrets::may_show_any(read, path) {
        return None;
    }
    Some(path.to_owned())
}

/// The secret that `read` exposes through one of its paths, which may be a file or a folder.
fn secret_at(cx: &Context, read: &Read, path: &Path) -> Option<PathBuf> {
    // There may be a hundred thousand paths, so an ordinary one costs a single look at the disk.
    let mut real = path.to_owned();
    let mut kind = cx.workspace().kind(path);
    if kind == Some(FileKind::Link) {
        real = cx.workspace().real(path);
        kind = cx.workspace().kind(&real);
    }
    if kind == Some(FileKind::Directory) {
        return secret_below(cx, read, &real);
    }

    let source = secret_source(cx, path, &real)?;
    if is_filtered_out(read, path, &real) {
        return None;
    }
    if read.view != View::Uploaded && is_agents_own(cx, &real) {
        return None;
    }
    let meeting = if read.target.paths().is_empty() && read.search.is_some() {
        Meeting::Found {
            below: Path::new(""),
        }
    } else {
        Meeting::Named
    };
    shown_secrets::shows_secret(cx, read, source, meeting).then(|| path.to_owned())
}

/// The secret file whose content is at `path`: itself, the target of a link, or what the call
/// copies there, as in `cp .env x && cat x`.
fn secret_source<'p>(cx: &Context<'p>, path: &'p Path, real: &'p Path) -> Option<&'p Path> {
    let mut effects = cx.effects().kinds().take(MAX_EFFECTS);
    let copied = effects.find_map(|kind| match kind {
        EffectKind::Copy { from, to } | EffectKind::Move { from, to } if to == path => {
            is_secret(cx, from).then_some(from.as_path())
        }
        _ => None,
    });
    if copied.is_some() {
        return copied;
    }
    if real != path && is_secret(cx, real) {
        return Some(real);
    }
    is_secret(cx, path).then_some(path)
}

/// Whether `read` is given the file at `path`, but its filters leave it out.
fn is_filtered_out(read: &Read, path: &Path, real: &Path) -> bool {
    let Some(search) = &read.search else {
        return false;
    };
    if read.view == View::Uploaded && !search.admits(paths::name(path)) {
        return true;
    }
    let is_named = !read.target.paths().is_empty();
    if is_named {
        return false;
    }
    // A glob of the kind that overrides ignoring does not apply to the files that a search is given.
    let is_searched = search.admits(paths::name(real))
        || search.inclusions().any(|filter| filter.overrides_ignoring);
    !is_searched || search.patterns.is_empty()
}

/// A secret that a search of `dir`, or an upload of it, would give away.
fn secret_below(cx: &Context, read: &Read, dir: &Path) -> Option<PathBuf> {
    if read.view == View::Uploaded {
        let everything = Search::default();
        return secrets_found(cx, read, read.search.as_ref().unwrap_or(&everything), dir).next();
    }
    let search = read.search.as_ref()?;
    let reads_all = search.everywhere && !search.patterns.is_empty();
    if reads_all || KEY_FOLDERS.contains(&paths::name(dir)) || names_secret(search) {
        return secrets_found(cx, read, search, dir).next();
    }
    // Secrets are hidden or ignored, so any other search meets one only by way of a glob.
    if !overrides_ignoring(cx, search) {
        return None;
    }
    let ignored = LazyCell::new(|| cx.workspace().ignored_below(dir));
    secrets_found(cx, read, search, dir).find(|path| !search.skips(dir, path, &ignored))
}

/// Whether one of the search's globs spells out the name of a secret: `.env*`, `**/*.env`.
fn names_secret(search: &Search) -> bool {
    let mut names = search.inclusions().flat_map(Filter::last_parts);
    names.any(|name| secrets::is_secret_file(Path::new(name.trim_matches('*'))))
}

/// Whether a glob may bring in a secret that is hidden or ignored. Most ask for source code alone,
/// which is secret only if the policy says so.
fn overrides_ignoring(cx: &Context, search: &Search) -> bool {
    let policy_adds_secrets = !cx.policy().files.secret.is_empty();
    search
        .inclusions()
        .filter(|filter| filter.overrides_ignoring)
        .flat_map(Filter::last_parts)
        .any(|name| policy_adds_secrets || !secrets::is_source_file(name))
}

/// The secret files below `dir` from which `read` would show a secret, if it skipped none of them.
fn secrets_found(
    cx: &Context,
    read: &Read,
    search: &Search,
    dir: &Path,
) -> impl Iterator<Item = PathBuf> {
    let is_aimed = names_secret(search) || search.inclusions().any(Filter::names_folder);
    let limits = if is_aimed {
        AIMED_LIMITS
    } else {
        ORDINARY_LIMITS
    };
    cx.workspace()
        .files_below(dir, limits.depth, |name| {
            name != ".git" && !is_cache(Path::new(name))
        })
        .take(limits.entries)
        .filter(|path| may_be_secret(cx, path) && search.reaches(dir, path))
        .filter(move |path| {
            let below = path.strip_prefix(dir).unwrap_or(path);
            is_secret(cx, path)
                && shown_secrets::shows_secret(cx, read, path, Meeting::Found { below })
        })
}

/// A quick test by name, which most files fail.
fn may_be_secret(cx: &Context, path: &Path) -> bool {
    secrets::is_secret_file(path)
        || secrets::may_be_secret_file(path)
        || !cx.policy().files.secret.is_empty()
}
