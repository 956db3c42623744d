//! Whether something in a project is the user's own, or came with the repository.
//!
//! A clone or an archive can put a link at any path of a project. Code that writes such a path, or
//! shows what is in it, asks [`check_links`] first. Git is started only once a link has been found,
//! and only if its index might name it.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::machine::Workspace;
use super::{files, refs, user};
use crate::util::{paths, text};

/// Systems give up on a path after this many links.
const MAX_LINKS: usize = 40;
/// Git searches an index that is larger than this faster than we do.
const SEARCHED_INDEX_BYTES: u64 = 1 << 20;
const MAX_SHOWN_CHARS: usize = 80;

/// Who put something where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It lies outside the project, or git does not track it.
    User,
    /// Git tracks it, or something below it.
    Repository,
    /// Git cannot say, as in a project that came as an archive.
    Unknown,
}

/// A link in the project that must not be followed.
#[derive(Debug)]
pub struct ForeignLink {
    /// Relative to the project.
    link: PathBuf,
    pub origin: Origin,
}

impl fmt::Display for ForeignLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let link = text::excerpt(&self.link.to_string_lossy(), MAX_SHOWN_CHARS);
        let whose = match self.origin {
            Origin::Repository => "that came with the repository",
            _ => "that git cannot show to be your own",
        };
        write!(
            f,
            "{link} is a symbolic link {whose}, so it is not followed; remove it, or put a copy in its place"
        )
    }
}

impl std::error::Error for ForeignLink {}

/// Whether a repository could have put something at `path`. A project that is the home directory
/// or the root is the user's own and nobody's clone.
pub fn is_exposed(project: &Path, path: &Path) -> bool {
    path.starts_with(project) && !is_home_or_root(project)
}

fn is_home_or_root(project: &Path) -> bool {
    let home = user::home().and_then(|home| dunce::canonicalize(home).ok());
    project.parent().is_none() || home.is_some_and(|home| home == project)
}

/// Who put the file or link at `path` there. The folders that lead to it must hold no link.
pub fn origin(project: &Path, path: &Path) -> Origin {
    if !is_exposed(project, path) {
        return Origin::User;
    }
    // The nearest repository decides, which may be a submodule.
    let Some(top) = path.parent().and_then(refs::work_tree) else {
        return Origin::Unknown;
    };
    if !index_may_name(top, path) {
        return Origin::User;
    }
    ask_git(project, top, path).unwrap_or(Origin::Unknown)
}

/// A git that fails lists nothing, so either answer needs a listing that shows it.
fn ask_git(project: &Path, top: &Path, path: &Path) -> Option<Origin> {
    let workspace = Workspace::at(project);
    let git = workspace.repository(top)?;
    let name = git.name_of(path)?.into_string().ok()?;
    let tracked = ["ls-files", "--cached", &format!(":(literal,icase){name}")];
    if !git.listed(top, &tracked.map(String::from)).is_empty() {
        return Some(Origin::Repository);
    }
    let untracked = ["ls-files", "--others", &format!(":(literal){name}")];
    if !git.listed(top, &untracked.map(String::from)).is_empty() {
        return Some(Origin::User);
    }
    None
}

/// The file that changes whenever git starts or stops tracking `path`.
pub fn index_for(path: &Path) -> Option<PathBuf> {
    path.parent()
        .and_then(refs::work_tree)
        .map(refs::index_file)
}

/// False only if the index certainly lists nothing at or below `path`.
fn index_may_name(top: &Path, path: &Path) -> bool {
    let file = refs::index_file(top);
    let Ok((index, metadata)) = files::read_start(&file, SEARCHED_INDEX_BYTES) else {
        return true;
    };
    // Versions 2 and 3 spell out every name, unless a shared index holds most of them.
    let is_plain = index.starts_with(b"DIRC\0\0\0\x02") || index.starts_with(b"DIRC\0\0\0\x03");
    let name = paths::name(path);
    if !is_plain || metadata.len() > SEARCHED_INDEX_BYTES || is_split(&file) {
        return true;
    }
    if name.is_empty() || !name.is_ascii() {
        return true;
    }
    // Case is ignored, as the disk may ignore it.
    index.windows(name.len() + 1).any(|window| {
        matches!(window[name.len()], b'\0' | b'/')
            && window[..name.len()].eq_ignore_ascii_case(name.as_bytes())
    })
}

/// Whether git keeps most of the index in a second file. If we cannot tell, it may.
fn is_split(index: &Path) -> bool {
    let Some(Ok(siblings)) = index.parent().map(fs::read_dir) else {
        return true;
    };
    siblings
        .flatten()
        .any(|entry| paths::name(&entry.path()).starts_with("sharedindex."))
}

/// Fails if the way to `path` leads through a link that the repository may have planted. Where the
/// user's own links lead is checked too.
pub fn check_links(project: &Path, path: &Path) -> Result<(), ForeignLink> {
    let mut current = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for _ in 0..=MAX_LINKS {
        let Some(step) = first_link(&current) else {
            break;
        };
        let origin = origin(project, &step.link);
        if origin != Origin::User && !is_harmless(project, &step.link) {
            let link = step.link.strip_prefix(project).unwrap_or(&step.link);
            return Err(ForeignLink {
                link: link.to_owned(),
                origin,
            });
        }
        current = step.redirected;
    }
    Ok(())
}

/// A link that was met on the way along a path.
struct LinkStep {
    link: PathBuf,
    /// The whole path, with the link's target in place of the link.
    redirected: PathBuf,
}

fn first_link(path: &Path) -> Option<LinkStep> {
    let mut so_far = PathBuf::new();
    let mut parts = path.components();
    while let Some(part) = parts.next() {
        so_far.push(part);
        // No link has been met yet, so `..` means what it says.
        so_far = paths::normalize(&so_far);
        if let Ok(target) = fs::read_link(&so_far) {
            let mut redirected = so_far.parent()?.join(target);
            redirected.extend(parts);
            return Some(LinkStep {
                link: so_far,
                redirected,
            });
        }
    }
    None
}

/// Repositories share settings between tools with links such as `.claude -> .agents`. Such a link
/// leads to a folder of the project, or to a tracked file of the same type, and so gives the
/// repository nothing that it did not have.
fn is_harmless(project: &Path, link: &Path) -> bool {
    let Ok(target) = dunce::canonicalize(link) else {
        return false;
    };
    let Ok(inside) = target.strip_prefix(project) else {
        return false;
    };
    if inside.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        return false;
    }
    if target.is_dir() {
        return true;
    }
    target.extension() == link.extension() && origin(project, &target) == Origin::Repository
}
