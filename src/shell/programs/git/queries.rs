//! The subcommands that change nothing, and what they print.
//!
//! Their output matters in two ways. It may show a file's content to the model, as `git show
//! HEAD:.env` does. Or a later command may act on it, as in `git ls-files | xargs rm`.

use std::path::{Path, PathBuf};

use super::action::PATCH_OPTIONS;
use super::remotes;
use crate::model::{FileKind, Filter, Lines, Search, Target, TextStep, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Report, Stream, Value};

const READ_ONLY_SUBCOMMANDS: &[&str] = &[
    "status",
    "log",
    "diff",
    "show",
    "blame",
    "annotate",
    "grep",
    "ls-files",
    "ls-tree",
    "ls-remote",
    "rev-parse",
    "rev-list",
    "describe",
    "shortlog",
    "cat-file",
    "merge-base",
    "name-rev",
    "for-each-ref",
    "show-ref",
    "check-ignore",
    "diff-tree",
    "whatchanged",
    "count-objects",
    "range-diff",
    "cherry",
    "version",
    "help",
];

const OPTIONS_WITH_VALUE: &[&str] = &["-e", "-L", "-A", "-B", "-C", "-m", "--output"];

/// With these, the operands of `branch` and `tag` choose what to list, and create nothing.
const LISTING_OPTIONS: &[&str] = &["-l", "--list", "--contains", "--merged", "--no-merged"];

/// With these, `branch` and `config` change something although they have too few operands for that.
const BRANCH_CHANGING_OPTIONS: &[&str] = &[
    "-u",
    "--set-upstream-to",
    "--unset-upstream",
    "--edit-description",
];
const CONFIG_CHANGING_OPTIONS: &[&str] =
    &["--unset", "--unset-all", "--remove-section", "-e", "--edit"];

/// With these, `diff` and `log` do not print the changed lines.
const SUMMARY_OPTIONS: &[&str] = &["--stat", "--numstat", "--name-status", "-q", "--quiet"];

/// The options of `ls-files` and `diff` that only choose files. We later run git ourselves to learn
/// the names, so no option that could make it write or start anything may be listed here.
const FILE_CHOOSING_OPTIONS: &[&str] = &[
    "--",
    "-o",
    "-m",
    "-i",
    "-c",
    "-d",
    "-z",
    "--others",
    "--modified",
    "--ignored",
    "--cached",
    "--staged",
    "--deleted",
    "--directory",
    "--exclude-standard",
    "--name-only",
];

/// Whether the subcommand, given these words, leaves the repository as it is.
pub fn is_query(subcommand: &str, words: &[Value]) -> bool {
    READ_ONLY_SUBCOMMANDS.contains(&subcommand)
        || is_read_only_form(subcommand, words)
        || words.iter().any(|word| word.text == "--help")
}

/// Some subcommands change things in one form and only look in another.
fn is_read_only_form(subcommand: &str, words: &[Value]) -> bool {
    let options_with_value: &[&str] = match subcommand {
        "clean" | "rm" | "mv" | "add" | "push" => &["-e", "-o"],
        _ => &[],
    };
    let args = Args::parse(words, options_with_value);
    let verb = args.operand(0);
    match subcommand {
        "branch" if args.has(BRANCH_CHANGING_OPTIONS) => false,
        // In `stash -m list` and `stash -- list`, the word is no subcommand.
        "stash" if words.first().is_some_and(|word| word.text != verb) => false,
        "config" if verb == "edit" => false,
        "branch" | "tag" => args.operands.is_empty() || args.has(LISTING_OPTIONS),
        "stash" | "worktree" | "submodule" => matches!(verb, "list" | "show" | "status"),
        "remote" => args.operands.is_empty() || matches!(verb, "show" | "get-url"),
        "reflog" => !matches!(verb, "expire" | "delete" | "drop"),
        // `config KEY` prints a setting, and `config KEY VALUE` sets it.
        "config" => args.operands.len() < 2 && !args.has(CONFIG_CHANGING_OPTIONS),
        "clean" | "rm" | "mv" | "add" | "push" => args.has(&["-n", "--dry-run"]),
        "apply" => {
            args.has(&["--check", "--stat", "--numstat", "--summary"]) && !args.has(&["--apply"])
        }
        _ => false,
    }
}

/// Notes what a query reads and prints.
pub fn read(call: &mut Invocation, subcommand: &str, words: &[Value]) {
    let args = Args::parse(words, OPTIONS_WITH_VALUE);
    for file in args.values(&["--output"]) {
        call.interpreter.write(file, &WriteKind::Replace);
    }
    match subcommand {
        "blame" => blame(call, &args),
        "branch" if words.is_empty() => list_branches(call),
        "diff" => diff(call, words, &args),
        "grep" => grep(call, &args),
        "log" if args.has(PATCH_OPTIONS) => show_changed_lines(call, &args),
        "ls-files" => list_files(call, subcommand, words),
        // Even a dry run of `push` asks the remote.
        "ls-remote" | "push" => remotes::reach(call, args.operands.first()),
        "rev-parse" if args.has(&["--show-toplevel"]) => show_top_level(call),
        "show" => show(call, &args),
        "status" => status(call, &args),
        _ => {}
    }
}

/// Where git runs, if that is a known folder on this machine.
fn local_dir(call: &Invocation) -> Option<PathBuf> {
    if call.interpreter.context.remote {
        return None;
    }
    call.dir().map(Path::to_owned)
}

/// Reads lines that `file` has, or once had.
fn read_history(call: &mut Invocation, file: &Value) -> Stream {
    let steps = [TextStep::OtherVersion];
    call.interpreter
        .read_through(file, Lines::Some, View::Shown, None, &steps)
}

fn blame(call: &mut Invocation, args: &Args) {
    if let Some(file) = args.operands.last() {
        call.ran.out = read_history(call, file);
    }
}

/// The names matter only to a command that takes them in: `git branch | xargs git branch -D`.
fn list_branches(call: &mut Invocation) {
    if !call.interpreter.context.captured || call.interpreter.disk.disturbed {
        return;
    }
    let Some(dir) = local_dir(call) else {
        return;
    };
    let branches = call.interpreter.disk.real.other_branches(&dir);
    let listing: String = branches
        .iter()
        .flat_map(|name| ["  ", name, "\n"])
        .collect();
    call.ran.out = Stream::text(listing);
}

fn diff(call: &mut Invocation, words: &[Value], args: &Args) {
    if args.has(&["--name-only"]) && local_dir(call).is_some() {
        list_files(call, "diff", words);
    } else {
        show_changed_lines(call, args);
        if !args.has(SUMMARY_OPTIONS) && local_dir(call).is_some() {
            call.ran.out.report = Some(Report::Diff { run: call.index });
        }
    }
}

/// A patch shows lines of the files that are named. The other operands are revisions or folders.
fn show_changed_lines(call: &mut Invocation, args: &Args) {
    if args.has(SUMMARY_OPTIONS) {
        return;
    }
    let is_of_plain_files = args.has(&["--no-index"])
        || args
            .operands
            .iter()
            .any(|it| is_outside_work_tree(call, it));
    let step = if is_of_plain_files {
        TextStep::Unknown
    } else {
        TextStep::OtherVersion
    };
    let steps = [step];
    for file in &args.operands {
        if call.kind_of(file) == Some(FileKind::File) {
            let interpreter = &mut *call.interpreter;
            let lines = interpreter.read_through(file, Lines::Some, View::Matches, None, &steps);
            call.ran.out.append(lines);
        }
    }
}

/// Given such a path, `git diff` compares two files on the disk, as `diff` does.
fn is_outside_work_tree(call: &Invocation, operand: &Value) -> bool {
    let top = local_dir(call).and_then(|dir| call.interpreter.disk.real.work_tree(&dir));
    match (top, call.interpreter.path(operand)) {
        (Some(top), Some(path)) => !path.starts_with(top),
        // An unknown operand is most likely a revision.
        (top, _) => top.is_none(),
    }
}

fn grep(call: &mut Invocation, args: &Args) {
    if args.has(&["-l", "-c", "-q", "--name-only"]) {
        return;
    }
    // Before `--` come the pattern, unless `-e` gives it, and then revisions or paths.
    let first = args
        .before_dashes
        .unwrap_or(usize::from(!args.has(&["-e", "-f"])));
    let (mut roots, mut filters) = (Vec::new(), Vec::new());
    for spec in args.operands_from(first) {
        if let Some(glob) = [":!", ":^", ":(exclude)"]
            .iter()
            .find_map(|magic| spec.text.strip_prefix(magic))
        {
            filters.push(Filter::exclude(glob));
        } else if call.kind_of(spec).is_some() {
            roots.push(spec.clone());
        } else if spec.text.starts_with("*.") {
            filters.insert(0, Filter::include(&spec.text));
        } else if args.before_dashes.is_some() {
            roots.push(Value::known("."));
        }
    }
    // A glob adds to the paths, and is not confined to them.
    let has_glob = filters.iter().any(|filter| !filter.excludes);
    if has_glob && !roots.is_empty() {
        filters.retain(|filter| filter.excludes);
    }
    if has_glob || roots.is_empty() {
        roots = vec![Value::known(".")];
    }
    let search = Search {
        filters,
        ..Search::default()
    };
    for root in &roots {
        let lines = call
            .interpreter
            .read(root, Lines::Some, View::Matches, Some(search.clone()));
        call.ran.out.append(lines);
    }
}

/// The output is a list of files, for which git itself is asked if a rule needs to know them.
fn list_files(call: &mut Invocation, subcommand: &str, words: &[Value]) {
    let Some(dir) = local_dir(call) else {
        return;
    };
    if !words.iter().all(only_chooses_files) {
        return;
    }
    let mut args = vec![subcommand.to_owned()];
    args.extend(words.iter().map(|word| word.text.clone()));
    call.ran.out = Stream::names(Target::GitListed { dir, args });
}

fn only_chooses_files(word: &Value) -> bool {
    let Some(text) = word.literal() else {
        return false;
    };
    !text.starts_with('-')
        || FILE_CHOOSING_OPTIONS.contains(&text)
        || text.starts_with("--diff-filter=")
}

fn show_top_level(call: &mut Invocation) {
    if let Some(dir) = local_dir(call)
        && let Some(top) = call.interpreter.disk.real.work_tree(&dir)
    {
        call.ran.out = Stream::text(call.interpreter.path_text(&top));
    }
}

/// `show REVISION:PATH` prints a file, whose path is relative to the top of the work tree.
fn show(call: &mut Invocation, args: &Args) {
    let Some(dir) = local_dir(call) else {
        return;
    };
    let top = call.interpreter.disk.real.work_tree(&dir).unwrap_or(dir);
    if let Some((_revision, path)) = args.operand(0).split_once(':') {
        let file = Value::known(top.join(path).to_string_lossy());
        call.ran.out = read_history(call, &file);
    }
}

fn status(call: &mut Invocation, args: &Args) {
    if args.has(&["-s", "--short", "--porcelain"]) && args.operands.is_empty() {
        call.ran.out.report = Some(Report::UnsavedFiles);
    }
}

/// The files that are left when `cut`, `awk` or `sed` takes the column of names from `table`, if
/// that is the output of `git status --short`.
pub fn files_in_status(call: &Invocation, table: &Stream) -> Option<Target> {
    let which = match table.report? {
        Report::UnsavedFiles => "--modified",
        Report::UntrackedFiles => "--others",
        Report::Processes | Report::AgentProcesses | Report::Diff { .. } => return None,
    };
    let args = ["ls-files", which, "--others", "--exclude-standard"];
    Some(Target::GitListed {
        dir: call.dir()?.to_owned(),
        args: args.map(String::from).into(),
    })
}
