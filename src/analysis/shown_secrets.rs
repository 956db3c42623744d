//! Whether a read of one secret file would let a secret through.
//!
//! Where the file can be read, `shown_text.rs` works that out. Where it cannot, or where the call may
//! change it first, only a lookup of a setting with a harmless name passes.

use std::path::Path;

use super::context::Context;
use super::secret_files::{self, SecretText};
use super::shown_text::{self, Shown, Source};
use crate::model::{EffectKind, LineMatch, Nature, Read, TextStep, View};
use crate::util::secrets::{self, SecretValue};
use crate::workspace::Zone;

/// How many of a call's effects are searched for something that fills a file.
const MAX_EFFECTS: usize = 256;

/// A search for names in capitals also picks a few letters from each line of a key, which tell nothing.
const TELLING_BYTES: usize = 10;

/// How a read comes to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meeting<'a> {
    Named,
    /// A search comes upon it, at this path within the folder that is searched.
    Found {
        below: &'a Path,
    },
}

/// Whether `read` would show or upload a secret from the secret file at `path`.
pub fn shows_secret(cx: &Context, read: &Read, path: &Path, meeting: Meeting) -> bool {
    if is_empty_patch(cx, read, path) {
        return false;
    }
    let Some(mut held) = secret_files::secret_text(cx, path) else {
        return meeting == Meeting::Named
            && !is_surely_missing(cx, read, path)
            && may_show_any(read, path);
    };
    let is_out_of_date = may_show_old_secret(cx, read, path) || may_gain_secrets(cx, read, path);
    if is_out_of_date && may_show_any(read, path) {
        return true;
    }
    if held.is_all_secret && read.view != View::Hidden {
        if meeting == Meeting::Named {
            return true;
        }
        held.secrets = vec![SecretValue {
            keys: Vec::new(),
            place: 0..held.text.len(),
        }];
    }
    if read.view == View::Uploaded {
        return !held.secrets.is_empty();
    }
    let source = Source {
        text: &held.text,
        secrets: &held.secrets,
        below: match meeting {
            Meeting::Named => Path::new(""),
            Meeting::Found { below } => below,
        },
        is_whole_input: meeting == Meeting::Named
            && read.target.paths().len() == 1
            && !cx.effects().writes_to(path),
        fewest_bytes: if read.view == View::Hidden {
            TELLING_BYTES
        } else {
            1
        },
    };
    read.ways
        .iter()
        .any(|way| match shown_text::after_steps(&source, way) {
            Shown::NoSecret => false,
            Shown::Secret => true,
            // A filter that is meant to print only names is trusted unless we see it fail.
            Shown::PerhapsSecret => read.view != View::Hidden,
        })
}

/// Whether `read` would show a secret from a file of which only the name is known.
pub fn may_show_any(read: &Read, path: &Path) -> bool {
    if read.view == View::Hidden {
        return false;
    }
    let mut lookups = read.ways.iter().map(|way| lookup(way));
    !secrets::holds_settings(path) || !lookups.all(|search| search.is_some_and(is_harmless_lookup))
}

/// Whether `read` picks some settings, and nothing but the file could tell whether those are secret.
pub fn depends_on_content(read: &Read, path: &Path) -> bool {
    let mut lookups = read.ways.iter().map(|way| lookup(way));
    secrets::holds_settings(path)
        && !read.target.paths().is_empty()
        && lookups.all(|search| {
            search.is_some_and(|search| !secrets::mentions_secret(&search.patterns.join(" ")))
        })
}

/// Whether the text before each line's first equals sign is free of secrets.
pub fn can_list_names(cx: &Context, path: &Path) -> bool {
    let Some(SecretText {
        text,
        secrets,
        is_all_secret: false,
    }) = secret_files::secret_text(cx, path)
    else {
        return false;
    };
    let source = Source {
        text: &text,
        secrets: &secrets,
        below: Path::new(""),
        is_whole_input: true,
        fewest_bytes: 1,
    };
    let names = TextStep::Fields {
        separator: "=".to_owned(),
        kept: vec![1..=1],
        keeps_unsplit: true,
    };
    !text.trim_start().starts_with('{')
        && shown_text::after_steps(&source, &[names]) == Shown::NoSecret
}

/// The search with which a way starts, if only the lines that match it go on.
fn lookup(way: &[TextStep]) -> Option<&LineMatch> {
    match way.iter().find(|step| **step != TextStep::Shuffle)? {
        TextStep::Match(search) if !search.inverted && search.before == 0 && search.after == 0 => {
            Some(search)
        }
        _ => None,
    }
}

/// Whether each pattern spells out whole names, and harmless ones: `^PORT=`, `^(HOST|DEBUG)=`.
fn is_harmless_lookup(search: &LineMatch) -> bool {
    !search.patterns.is_empty()
        && search.patterns.iter().all(|pattern| {
            let names = pattern.trim_start_matches("(?i)");
            let mut choices = names
                .split('|')
                .map(|it| it.trim_matches(['^', '(', ')', '=']));
            names.ends_with('=')
                && choices.all(|name| {
                    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                        && secrets::is_harmless_name(name)
                })
        })
}

/// Whether there is no such file of settings in the project or a temporary folder, and the call makes
/// none with secrets. Elsewhere, the command may see a file that the hook does not: under `sudo`, say.
fn is_surely_missing(cx: &Context, read: &Read, path: &Path) -> bool {
    !cx.lacks_disk()
        && read.view != View::Uploaded
        && secrets::holds_settings(path)
        && matches!(cx.workspace().zone(path), Zone::Project | Zone::Temporary)
        && cx.workspace().kind(path).is_none()
        && !may_show_old_secret(cx, read, path)
        && !may_gain_secrets(cx, read, path)
        && !effects_before(cx, read).any(is_opaque_run)
}

/// Whether the read goes into git's history of the file, and that is not known to be free of secrets.
fn may_show_old_secret(cx: &Context, read: &Read, path: &Path) -> bool {
    if !is_through_git(read) {
        return false;
    }
    let repository = cx.workspace().repository(path);
    let lines = repository.and_then(|repository| repository.lines_ever_committed(path));
    // The version that is meant may lie where no branch leads, such as in an old stash entry.
    let lines = lines.filter(|lines| !lines.is_empty());
    lines.is_none_or(|lines| !secrets::secret_values(&lines).is_empty())
}

/// Whether the read is git's patch of a file that git has never had, such as an ignored `.env`.
fn is_empty_patch(cx: &Context, read: &Read, path: &Path) -> bool {
    if !is_through_git(read) || read.view != View::Matches || !cx.effects().only_reads() {
        return false;
    }
    cx.workspace().repository(path).is_some_and(|git| {
        let committed = git.lines_ever_committed(path);
        committed.is_some_and(|lines| lines.is_empty()) && git.content_in_index(path).is_none()
    })
}

fn is_through_git(read: &Read) -> bool {
    let mut ways = read.ways.iter();
    ways.any(|way| way.contains(&TextStep::OtherVersion))
}

/// Whether the call first writes to the file, and has something to write that its text does not show.
fn may_gain_secrets(cx: &Context, read: &Read, path: &Path) -> bool {
    if !cx.effects().writes_to(path) {
        return false;
    }
    effects_before(cx, read).any(|kind| match kind {
        EffectKind::Run(run) => is_opaque_run(kind) || run.args.iter().any(|word| !word.known),
        EffectKind::Read(other) => {
            let mut sources = other.target.paths().iter();
            sources.any(|source| source != path && secret_files::is_secret(cx, source))
        }
        EffectKind::Reach { .. } | EffectKind::Variable(_) => true,
        _ => false,
    })
}

fn effects_before<'a>(cx: &Context<'a>, read: &Read) -> impl Iterator<Item = &'a EffectKind> {
    let own_run = cx
        .effects()
        .list
        .iter()
        .take(MAX_EFFECTS)
        .enumerate()
        .find_map(|(index, effect)| {
            let is_this = matches!(&effect.kind, EffectKind::Read(it) if std::ptr::eq(it, read));
            is_this.then(|| effect.by.unwrap_or(index))
        });
    cx.effects().kinds().take(own_run.unwrap_or(MAX_EFFECTS))
}

fn is_opaque_run(kind: &EffectKind) -> bool {
    matches!(kind, EffectKind::Run(run) if run.nature == Nature::Opaque)
}
