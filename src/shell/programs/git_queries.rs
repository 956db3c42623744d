//! git's subcommands that only look, and what they show.

use std::path::PathBuf;

use super::Invocation;
use super::git::reach_remote;
use crate::model::{FileKind, Lines, Search, Target, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::value::{Report, Stream, Value};
use crate::util::text::among;

const READ_ONLY: &str = "status log diff show blame annotate grep ls-files ls-tree ls-remote rev-parse rev-list describe \
    shortlog cat-file merge-base name-rev for-each-ref show-ref check-ignore diff-tree whatchanged count-objects \
    range-diff cherry version help";

pub fn only_looks(name: &str, words: &[Value]) -> bool {
    among(name, READ_ONLY)
        || only_lists(name, words)
        || words.iter().any(|word| word.text == "--help")
}

/// Subcommands that change things in some forms, in a form that does not.
fn only_lists(name: &str, words: &[Value]) -> bool {
    let args = || Args::parse(words, &[]);
    match name {
        "branch" | "tag" => {
            args().operands.is_empty()
                || args().has(&["-l", "--list", "--contains", "--merged", "--no-merged"])
        }
        "stash" | "worktree" | "submodule" => among(args().operand(0), "list show status"),
        "remote" => args().operands.is_empty() || among(args().operand(0), "show get-url"),
        "reflog" => !among(args().operand(0), "expire delete"),
        "config" => {
            args().operands.len() < 2 && !args().has(&["--unset", "--unset-all", "-e", "--edit"])
        }
        "clean" | "rm" | "mv" | "add" | "push" => {
            Args::parse(words, &["-e", "-o"]).has(&["-n", "--dry-run"])
        }
        "apply" => args().has(&["--check", "--stat"]),
        _ => false,
    }
}

pub fn inspect(call: &mut Invocation, name: &str, words: &[Value]) {
    let args = Args::parse(words, &["-e", "-L", "-A", "-B", "-C", "-m", "--output"]);
    args.values(&["--output"])
        .for_each(|file| call.interpreter.write(file, &WriteKind::Replace));
    let dir = call
        .interpreter
        .scope
        .settings
        .dir
        .known()
        .map(PathBuf::from)
        .filter(|_| !call.interpreter.context.remote);
    match (name, dir) {
        ("ls-remote" | "push", _) => reach_remote(call, args.operands.first()),
        ("rev-parse", Some(dir)) if args.has(&["--show-toplevel"]) => {
            call.ran.out = call
                .interpreter
                .disk
                .real
                .work_tree(&dir)
                .map_or_else(Stream::unknown, |top| Stream::text(top.to_string_lossy()));
        }
        ("ls-files" | "diff", Some(dir)) if name == "ls-files" || args.has(&["--name-only"]) => {
            // Only options that choose files are passed on to git.
            let chooses = |word: &Value| {
                let options = "-- -o -m -i -c -d -z --others --modified --ignored --cached --staged --deleted --directory \
                    --exclude-standard --name-only";
                !word.unknown
                    && (!word.text.starts_with('-')
                        || among(&word.text, options)
                        || word.text.starts_with("--diff-filter="))
            };
            if words.iter().all(chooses) {
                let args = std::iter::once(name.to_owned())
                    .chain(words.iter().map(|word| word.text.clone()))
                    .collect();
                call.ran.out = Stream::names(Target::GitListed { dir, args });
            }
        }
        ("status", _)
            if args.has(&["-s", "--short", "--porcelain"]) && args.operands.is_empty() =>
        {
            call.ran.out.report = Some(Report::UnsavedFiles);
        }
        ("branch", Some(dir))
            if call.interpreter.context.captured
                && words.is_empty()
                && !call.interpreter.disk.disturbed =>
        {
            call.ran.out = Stream::text(
                call.interpreter
                    .disk
                    .real
                    .other_branches(&dir)
                    .iter()
                    .flat_map(|name| ["  ", name, "\n"])
                    .collect::<String>(),
            );
        }
        ("diff" | "log", _)
            if (name == "diff" || args.has(&["-p", "--patch"]))
                && !args.has(&["--stat", "--numstat", "--name-status", "-q", "--quiet"]) =>
        {
            for file in &args.operands {
                if call
                    .interpreter
                    .path(file)
                    .is_some_and(|path| call.interpreter.disk.kind(&path) == Some(FileKind::File))
                {
                    call.ran.out.append(call.interpreter.read(
                        file,
                        Lines::Some,
                        View::Matches,
                        None,
                    ));
                }
            }
        }
        ("grep", _) if !args.has(&["-l", "-c", "-q", "--name-only"]) => {
            call.ran.out = call.interpreter.read(
                &Value::known("."),
                Lines::Some,
                View::Matches,
                Some(Search::default()),
            );
        }
        ("blame", _) if !args.operands.is_empty() => {
            call.ran.out = call.interpreter.read(
                &args.operands[args.operands.len() - 1],
                Lines::Some,
                View::Shown,
                None,
            );
        }
        ("show", Some(dir)) => {
            let top = call.interpreter.disk.real.work_tree(&dir).unwrap_or(dir);
            if let Some((_, file)) = args.operand(0).split_once(':') {
                call.ran.out = call.interpreter.read(
                    &Value::known(top.join(file).to_string_lossy()),
                    Lines::Some,
                    View::Shown,
                    None,
                );
            }
        }
        _ => {}
    }
}

/// The files that are left when a column is taken from git's status.
pub fn column(call: &Invocation, table: &Stream) -> Option<Target> {
    let which = match table.report? {
        Report::UnsavedFiles => "--modified",
        Report::UntrackedFiles => "--others",
        _ => return None,
    };
    let args = ["ls-files", which, "--others", "--exclude-standard"]
        .map(String::from)
        .into();
    Some(Target::GitListed {
        dir: call.interpreter.scope.settings.dir.known()?.to_owned(),
        args,
    })
}
