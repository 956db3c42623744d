//! Files that the host shows to the model without any call: `@` mentions and instruction files.

use std::path::{Path, PathBuf};

use super::asked::Resolver;
use super::context::Context;
use crate::model::FileKind;
use crate::state::{Entry, Seen};
use crate::util::{paths, text};
use crate::workspace::Content;

const MAX_MENTIONS: usize = 50;
/// Of a longer file that is mentioned, hosts show only the start.
const MAX_MENTIONED_LINES: usize = 2000;
/// How many instruction files are read in search of the one that is being edited.
const MAX_INSTRUCTION_FILES: usize = 20;

/// A path after an `@`, as in `@src/app.py`, `@"my notes.md"` or `@src/app.py#L10-20`.
struct Mention<'t> {
    name: &'t str,
    is_whole: bool,
}

/// A [`Seen`] record for each file that a prompt mentions.
pub fn mentioned_files(cx: &Context, prompt: &str, resolver: &Resolver) -> Vec<Entry> {
    if !cx.host().shows_mentions {
        return Vec::new();
    }
    let mut entries = Vec::new();
    for mention in mentions(prompt) {
        let Some(path) = resolver.locate(mention.name) else {
            continue;
        };
        let path = cx.workspace().real(&path);
        let Some(content) = cx.content(&path) else {
            continue;
        };
        let mut seen = as_it_is_now(cx, &content);
        if mention.is_whole {
            seen.add(1, MAX_MENTIONED_LINES, content.lines().count());
        }
        entries.push(Entry::put(path.to_string_lossy(), &seen));
    }
    entries
}

/// What the agent has seen of a file that the host loads as instructions, such as `CLAUDE.md`.
pub fn instructions(cx: &Context, path: &Path, content: &Content) -> Option<Seen> {
    // The host read it when the session began.
    if content.modified > cx.session().progress.started || !is_loaded(cx, path) {
        return None;
    }
    Some(Seen {
        whole: true,
        ..as_it_is_now(cx, content)
    })
}

fn as_it_is_now(cx: &Context, content: &Content) -> Seen {
    Seen {
        hash: content.hash(),
        compactions: cx.session().agent.compactions,
        ..Seen::default()
    }
}

/// Whether the file is one of the host's instruction files, or is imported by one with `@`.
fn is_loaded(cx: &Context, path: &Path) -> bool {
    let workspace = cx.workspace();
    let mut loaded = instruction_files(cx);
    for index in 0..MAX_INSTRUCTION_FILES {
        let Some(file) = loaded.get(index) else {
            break;
        };
        if workspace.canonical(file) == path {
            return true;
        }
        if cx.host().shows_mentions {
            let imported = imports(cx, file);
            loaded.extend(imported);
        }
    }
    false
}

/// Those that the host loads at its start: from where it started, up to the top of the project.
fn instruction_files(cx: &Context) -> Vec<PathBuf> {
    let workspace = cx.workspace();
    let root = &workspace.project.root;
    let start = cx.event().start_dir.as_deref().unwrap_or(root);
    let start = workspace.canonical(start);
    let mut files = Vec::new();
    for alternatives in cx.host().instruction_files {
        for folder in start.ancestors().take_while(|dir| dir.starts_with(root)) {
            let mut paths = alternatives
                .iter()
                .filter_map(|name| locate(cx, folder, name));
            files.extend(paths.find(|path| workspace.kind(path).is_some()));
        }
    }
    files
}

fn imports(cx: &Context, file: &Path) -> Vec<PathBuf> {
    let (Some(content), Some(folder)) = (cx.workspace().content(file), file.parent()) else {
        return Vec::new();
    };
    let text = text::decode(&content.bytes);
    mentions(&text)
        .filter_map(|mention| locate(cx, folder, mention.name))
        .filter(|path| {
            matches!(
                cx.workspace().kind(path),
                Some(FileKind::File | FileKind::Link)
            )
        })
        .collect()
}

fn locate(cx: &Context, folder: &Path, name: &str) -> Option<PathBuf> {
    match name.strip_prefix("~/") {
        Some(inside) => Some(cx.workspace().home()?.join(inside)),
        None => Some(paths::normalize(&folder.join(name))),
    }
}

fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    text.match_indices('@')
        // In an e-mail address, the sign is in the middle of a word.
        .filter(|(at, _)| {
            text[..*at]
                .chars()
                .next_back()
                .is_none_or(char::is_whitespace)
        })
        .take(MAX_MENTIONS)
        .map(|(at, _)| mention(&text[at + 1..]))
}

fn mention(after_sign: &str) -> Mention<'_> {
    let quoted = after_sign
        .strip_prefix('"')
        .and_then(|rest| rest.split_once('"'));
    let written = match quoted {
        Some((name, _)) => name,
        None => {
            let word = after_sign
                .split(char::is_whitespace)
                .next()
                .unwrap_or_default();
            word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')'])
        }
    };
    match written.split_once('#') {
        Some((name, _lines)) => Mention {
            name,
            is_whole: false,
        },
        None => Mention {
            name: written,
            is_whole: true,
        },
    }
}
