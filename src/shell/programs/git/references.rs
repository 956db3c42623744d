//! The plumbing that deletes references, and the reflog, which keeps commits that no reference does.

use crate::model::GitAction;
use crate::shell::args::Args;
use crate::shell::value::Value;

/// The ways to say that every entry is old enough to go.
const AT_ONCE: &[&str] = &["now", "all", "0"];
const STASH: &[&str] = &["stash", "refs/stash"];

/// `update-ref -d REFERENCE` is the plumbing behind `branch -D` and `stash clear`.
pub fn update_ref(words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, &["-m"]);
    if !args.has(&["-d"]) {
        return None;
    }
    let reference = args.operands.first()?.literal()?;
    if STASH.contains(&reference) {
        return Some(GitAction::DropStash { entry: None });
    }
    let branch = reference.strip_prefix("refs/heads/")?;
    Some(GitAction::DeleteBranches(vec![branch.to_owned()]))
}

/// `reflog expire`, `delete` and `drop`. The stash is a reflog too.
pub fn reflog(words: &[Value]) -> Option<GitAction> {
    const EXPIRY_OPTIONS: &[&str] = &["--expire", "--expire-unreachable"];

    let args = Args::parse(words, EXPIRY_OPTIONS);
    if args.has(&["-n", "--dry-run"]) {
        return None;
    }
    let empties = match args.operand(0) {
        "expire" => args
            .values(EXPIRY_OPTIONS)
            .any(|time| AT_ONCE.contains(&time.text.as_str())),
        "drop" => true,
        "delete" => {
            let entry = args.operand(1).trim_start_matches("refs/");
            let entry = Some(entry.starts_with("stash@{").then(|| entry.to_owned())?);
            return Some(GitAction::DropStash { entry });
        }
        _ => false,
    };
    if !empties {
        None
    } else if STASH.contains(&args.operand(1)) {
        Some(GitAction::DropStash { entry: None })
    } else {
        (args.has(&["--all"]) || args.operands.len() > 1).then_some(GitAction::ExpireReflog)
    }
}

/// `gc` expires the reflog as its settings say, and `prune` deletes what nothing leads to any more.
pub fn collect_garbage(subcommand: &str, words: &[Value], global: &Args) -> Option<GitAction> {
    let args = Args::parse(words, &["--expire"]);
    if args.has(&["-n", "--dry-run"]) {
        return None;
    }
    if subcommand == "gc" && sets_at_once(global, "gc.reflogexpire") {
        return Some(GitAction::ExpireReflog);
    }
    let prunes_everything = match args.value(&["--prune", "--expire"]) {
        Some(time) => AT_ONCE.contains(&time.text.as_str()),
        None => subcommand == "prune" || sets_at_once(global, "gc.pruneexpire"),
    };
    prunes_everything.then_some(GitAction::Prune)
}

/// Whether `-c` gives such a time to a key that starts with `key`, which is in lower case.
fn sets_at_once(global: &Args, key: &str) -> bool {
    let mut settings = global
        .values(&["-c"])
        .filter_map(|setting| setting.text.split_once('='));
    settings.any(|(name, time)| name.to_lowercase().starts_with(key) && AT_ONCE.contains(&time))
}
