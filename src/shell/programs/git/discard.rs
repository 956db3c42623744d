//! The subcommands that throw changes away: `reset`, `restore`, `clean`, `rm` and their plumbing.
//! `checkout`, which can do so too, is in `branches.rs`.

use super::action::{
    FORCE_OPTIONS, PATCH_OPTIONS, discard_everything, pathspecs, required_pathspecs,
};
use super::submodules;
use crate::model::{GitAction, Ignored, Operation, Spared};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// `--hard` overwrites the work tree. Without a mode, `reset` only takes changes out of the index.
pub fn reset(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    /// These leave the index alone, refuse to lose changes, or ask first.
    const CAREFUL_MODES: &[&str] = &["--soft", "--keep", "-p", "--patch"];

    let args = Args::parse(words, &[]);
    if args.has(&["--hard"]) {
        if args.has(&["--recurse-submodules"]) {
            submodules::discard_changes(call, &[], true);
        }
        return Some(discard_everything(args.operand(0)));
    }
    // This is what `merge --abort` runs.
    if args.has(&["--merge"]) {
        return Some(GitAction::Abort(Operation::Merge));
    }
    if args.has(CAREFUL_MODES) {
        return None;
    }
    let revisions = args.operands.iter().take_while(|word| is_revision(word));
    let first_path = args.before_dashes.unwrap_or(revisions.count());
    Some(GitAction::Unstage {
        pathspecs: pathspecs(call, args.operands_from(first_path))?,
    })
}

/// Whether a word is plainly a revision and not a path, such as `HEAD` or `main~2`.
fn is_revision(word: &Value) -> bool {
    word.text.starts_with("HEAD") || word.text.contains(['~', '^'])
}

/// `read-tree --reset -u` is the plumbing behind `reset --hard`.
pub fn read_tree(words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, &[]);
    if !args.has(&["--reset"]) || !args.has(&["-u"]) {
        return None;
    }
    Some(discard_everything(args.operand(0)))
}

/// `restore` overwrites the work tree by default, only the index with `--staged`, and both with
/// `--staged --worktree`.
pub fn restore(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    const SOURCE_OPTIONS: &[&str] = &["-s", "--source"];

    let args = Args::parse(words, SOURCE_OPTIONS);
    let staged = args.has(&["-S", "--staged"]);
    if !args.has(&["-W", "--worktree"]) {
        if args.has(PATCH_OPTIONS) {
            return None;
        }
        if staged {
            let pathspecs = pathspecs(call, &args.operands)?;
            return Some(GitAction::Unstage { pathspecs });
        }
    }
    // The content comes from the index, unless the index is being restored too.
    let source = match args.value(SOURCE_OPTIONS) {
        Some(revision) => Some(revision.text.clone()),
        None if staged => Some("HEAD".to_owned()),
        None => None,
    };
    let spares = if args.has(&["--ours", "--theirs"]) {
        Spared::Conflicts
    } else {
        Spared::Nothing
    };
    Some(GitAction::Discard {
        pathspecs: required_pathspecs(call, &args.operands)?,
        source,
        staged_too: staged,
        spares,
    })
}

/// `checkout-index` copies files out of the index, and overwrites existing ones only when forced.
pub fn checkout_index(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, &[]);
    if !args.has(FORCE_OPTIONS) {
        return None;
    }
    Some(GitAction::Discard {
        pathspecs: pathspecs(call, &args.operands)?,
        source: None,
        staged_too: false,
        spares: Spared::NewlyAdded,
    })
}

/// `clean` deletes untracked files. By default it refuses to unless it is forced.
pub fn clean(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    const EXCLUDE_OPTIONS: &[&str] = &["-e", "--exclude"];

    let args = Args::parse(words, EXCLUDE_OPTIONS);
    if !args.has(FORCE_OPTIONS) {
        return None;
    }
    let mut options = Vec::new();
    if args.has(&["-d"]) {
        options.push("-d".to_owned());
    }
    // Forced twice, it also deletes repositories that are nested in this one.
    if args.count(&["-f", "--force"]) > 1 {
        options.push("-ff".to_owned());
    }
    for pattern in args.values(EXCLUDE_OPTIONS) {
        options.push(format!("--exclude={}", pattern.text));
    }
    let ignored = if args.has(&["-X"]) {
        Ignored::Only
    } else if args.has(&["-x"]) {
        Ignored::Too
    } else {
        Ignored::Kept
    };
    Some(GitAction::Clean {
        options,
        pathspecs: pathspecs(call, &args.operands)?,
        ignored,
    })
}

/// `rm` deletes tracked files. With `--cached` it only stops tracking them.
pub fn rm(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, &[]);
    if args.has(&["--cached"]) {
        let pathspecs = pathspecs(call, &args.operands)?;
        return Some(GitAction::Unstage { pathspecs });
    }
    Some(GitAction::Remove {
        pathspecs: required_pathspecs(call, &args.operands)?,
        force: args.has(FORCE_OPTIONS),
    })
}

/// `--abort` and `--skip` both put the files back as they were before the conflict.
pub fn abort(operation: Operation, words: &[Value]) -> Option<GitAction> {
    if !Args::parse(words, &["-m"]).has(&["--abort", "--skip"]) {
        return None;
    }
    Some(GitAction::Abort(operation))
}

/// `sparse-checkout set FOLDER…`, and `init`, which keeps no folder. Given patterns in place of
/// folders, git removes only files that it can bring back.
pub fn sparse_checkout(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, &[]);
    if !matches!(args.operand(0), "set" | "init") || args.has(&["--no-cone", "--stdin"]) {
        return None;
    }
    let folders = pathspecs(call, args.operands_from(1))?;
    Some(GitAction::NarrowCheckout { folders })
}
