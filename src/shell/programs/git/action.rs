//! What several subcommands need in order to build a [`GitAction`] and record it.

use std::path::Path;

use crate::model::{EffectKind, Git, GitAction, Spared};
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;
use crate::util::Platform;

/// The options that make git go ahead although work would be lost.
pub const FORCE_OPTIONS: &[&str] = &["-f", "--force", "--discard-changes"];

/// The options with which git asks about each hunk, so that nothing happens unattended.
pub const PATCH_OPTIONS: &[&str] = &["-p", "--patch"];

/// Records `action`, unless we do not know in which directory git runs.
pub fn emit(call: &mut Invocation, action: GitAction) {
    if let Some(dir) = call.run().dir.clone() {
        call.interpreter.emit(EffectKind::Git(Git { dir, action }));
    }
}

/// The pathspecs that git gets once the shell has expanded `words`. No words give no pathspecs,
/// which stands for the whole work tree.
///
/// `None` if a word is unknown, or if the words are lists of files that turn out to be empty.
pub fn pathspecs(call: &mut Invocation, words: &[Value]) -> Option<Vec<String>> {
    let mut specs = Vec::new();
    for word in words {
        if word.names.is_some() {
            // Git has wildcards of its own, which `:(literal)` turns off.
            for path in call.interpreter.paths(word) {
                specs.push(format!(":(literal){}", call.interpreter.path_text(&path)));
            }
        } else if word.unknown {
            return None;
        } else {
            let expanded = call.interpreter.spell_out(word);
            specs.extend(expanded.into_iter().map(|spec| as_git_takes_it(call, spec)));
        }
    }
    if specs.is_empty() && !words.is_empty() {
        return None;
    }
    Some(specs)
}

/// Git Bash turns `/c/app` into `C:/app` before git sees it, and git takes `src\a.rs` for `src/a.rs`.
fn as_git_takes_it(call: &Invocation, pathspec: Value) -> String {
    let platform = call.interpreter.disk.real.platform();
    if platform != Platform::Windows {
        return pathspec.text;
    }
    platform
        .with_slashes(Path::new(&pathspec.text))
        .into_owned()
}

/// Like [`pathspecs`], for a subcommand that fails when it is given none.
pub fn required_pathspecs(call: &mut Invocation, words: &[Value]) -> Option<Vec<String>> {
    pathspecs(call, words).filter(|specs| !specs.is_empty())
}

/// Overwrites the index and every tracked file from `revision`. `HEAD` stands in for a revision
/// that is missing or unknown.
pub fn discard_everything(revision: &str) -> GitAction {
    let is_known = !revision.is_empty() && !revision.contains('$');
    let source = if is_known { revision } else { "HEAD" };
    GitAction::Discard {
        pathspecs: Vec::new(),
        source: Some(source.to_owned()),
        staged_too: true,
        spares: Spared::Nothing,
    }
}
