//! git's subcommands.

use std::path::PathBuf;

use super::git_queries::{inspect, only_looks};
use super::{Invocation, Program, copying, files};
use crate::model::{
    EffectKind, FileKind, Git, GitAction, Ignored, Nature, Refspec, Spared, WriteKind,
};
use crate::shell::args::Args;
use crate::shell::scope::Dir;
use crate::shell::value::Value;
use crate::util::text::among;

pub const PROGRAMS: &[Program] = &[Program::opaque(&["git"]).code(git)];

fn git(call: &mut Invocation) {
    let global = call.leading(&["-C", "-c", "--git-dir", "--work-tree", "--namespace"]);
    call.run().global_options = call.words.len() - global.operands.len();
    let mark = call.interpreter.scope.mark();
    for dir in global.values(&["-C", "--work-tree"]) {
        call.interpreter.scope.settings.dir =
            call.interpreter.path(dir).map_or_else(Dir::unknown, |dir| {
                Dir::Known(call.interpreter.disk.follow(&dir))
            });
    }
    let dir = call
        .interpreter
        .scope
        .settings
        .dir
        .known()
        .map(PathBuf::from);
    call.run().dir.clone_from(&dir);
    let (name, words) = (global.operand(0), global.operands_from(1));
    if only_looks(name, words) {
        call.run().nature = Nature::Transparent;
        inspect(call, name, words);
    } else if let (Some(action), Some(dir)) = (action(call, name, words), dir)
        && !call.interpreter.context.remote
    {
        call.interpreter.emit(EffectKind::Git(Git { dir, action }));
    }
    call.interpreter.scope.restore(mark);
}

pub fn reach_remote(call: &mut Invocation, remote: Option<&Value>) {
    let remote = remote.cloned().unwrap_or_else(|| Value::known("origin"));
    let dir = call.interpreter.scope.settings.dir.known();
    let configured = dir.and_then(|dir| call.interpreter.disk.real.remote_url(dir, &remote.text));
    let address = configured.map_or(remote, Value::known);
    if address.unknown
        || address
            .text
            .split_once(':')
            .is_some_and(|(start, _)| !start.contains('/'))
    {
        call.interpreter.reach(&address);
    }
}

/// Pathspecs as git would get them. `None` if one is unknown, or if a list turns out empty.
fn pathspecs(call: &mut Invocation, values: &[Value]) -> Option<Vec<String>> {
    let mut specs = Vec::new();
    for value in values {
        if value.names.is_some() {
            specs.extend(
                call.interpreter
                    .paths(value)
                    .iter()
                    .map(|path| format!(":(literal){}", path.display())),
            );
        } else {
            value.literal()?;
            specs.extend(
                call.interpreter
                    .spell_out(value)
                    .into_iter()
                    .map(|spec| spec.text),
            );
        }
    }
    (values.is_empty() || !specs.is_empty()).then_some(specs)
}

fn discard_all(source: &str) -> GitAction {
    let source = if source.is_empty() || source.contains('$') {
        "HEAD"
    } else {
        source
    };
    GitAction::Discard {
        pathspecs: Vec::new(),
        source: Some(source.to_owned()),
        staged_too: true,
        spares: Spared::Nothing,
    }
}

fn action(call: &mut Invocation, name: &str, words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(
        words,
        match name {
            "checkout" => &["-b", "-B", "--orphan"],
            "switch" => &["-c", "-C", "--create", "--force-create", "--orphan"],
            "restore" => &["-s", "--source"],
            "clean" => &["-e", "--exclude"],
            "commit" | "stash" => &[
                "-m",
                "-F",
                "-C",
                "-c",
                "--message",
                "--file",
                "--author",
                "--date",
                "--fixup",
            ],
            "clone" | "fetch" | "pull" | "worktree" | "submodule" => &[
                "-b", "-B", "-o", "-c", "-j", "--branch", "--depth", "--origin", "--filter",
                "--config",
            ],
            "push" => &["-o", "--push-option", "--repo"],
            _ => &[],
        },
    );
    let force = args.has(&["-f", "--force", "--discard-changes"]);
    match name {
        "reset" if args.has(&["--hard"]) => Some(discard_all(args.operand(0))),
        "read-tree" if args.has(&["--reset"]) && args.has(&["-u"]) => {
            Some(discard_all(args.operand(0)))
        }
        "reset" if !args.has(&["--soft", "--keep", "--merge", "-p", "--patch"]) => {
            let is_revision =
                |word: &Value| word.text.starts_with("HEAD") || word.text.contains(['~', '^']);
            let start = args.before_dashes.unwrap_or(
                args.operands
                    .iter()
                    .take_while(|it| is_revision(it))
                    .count(),
            );
            Some(GitAction::Unstage {
                pathspecs: pathspecs(call, args.operands_from(start))?,
            })
        }
        "branch" if args.has(&["-m", "-M"]) && args.operands.len() == 1 => {
            Some(switch_to(&args.operands[0]))
        }
        "rebase" if args.operands.len() == 2 && !args.has(&["--onto"]) => {
            Some(switch_to(&args.operands[1]))
        }
        "checkout" | "switch" => checkout(call, name, &args),
        "restore"
            if args.has(&["-W", "--worktree"])
                || !args.has(&["-S", "--staged", "-p", "--patch"]) =>
        {
            let staged_too = args.has(&["-S", "--staged"]);
            let source = args
                .value(&["-s", "--source"])
                .map(|source| source.text.clone())
                .or(staged_too.then(|| "HEAD".into()));
            let pathspecs = pathspecs(call, &args.operands).filter(|specs| !specs.is_empty())?;
            let spares = if args.has(&["--ours", "--theirs"]) {
                Spared::Conflicts
            } else {
                Spared::Nothing
            };
            Some(GitAction::Discard {
                pathspecs,
                source,
                staged_too,
                spares,
            })
        }
        "restore" if !args.has(&["-p", "--patch"]) => Some(GitAction::Unstage {
            pathspecs: pathspecs(call, &args.operands)?,
        }),
        "checkout-index" if force => Some(GitAction::Discard {
            pathspecs: pathspecs(call, &args.operands)?,
            source: None,
            staged_too: false,
            spares: Spared::NewlyAdded,
        }),
        "clean" if force => {
            let chosen = [
                (args.has(&["-d"]), "-d"),
                (args.count(&["-f", "--force"]) > 1, "-ff"),
            ]
            .into_iter()
            .filter(|(given, _)| *given);
            let excluded = args
                .values(&["-e", "--exclude"])
                .map(|pattern| format!("--exclude={}", pattern.text));
            let ignored = if args.has(&["-X"]) {
                Ignored::Only
            } else if args.has(&["-x"]) {
                Ignored::Too
            } else {
                Ignored::Kept
            };
            let options = chosen
                .map(|(_, option)| option.to_owned())
                .chain(excluded)
                .collect();
            Some(GitAction::Clean {
                options,
                pathspecs: pathspecs(call, &args.operands)?,
                ignored,
            })
        }
        "rm" if args.has(&["--cached"]) => Some(GitAction::Unstage {
            pathspecs: pathspecs(call, &args.operands)?,
        }),
        "rm" if !args.operands.is_empty() => Some(GitAction::Remove {
            pathspecs: pathspecs(call, &args.operands)?,
            force,
        }),
        "stash" => stash(call, &args),
        "add"
            if !args.has(&[
                "-p",
                "-i",
                "-N",
                "--patch",
                "--interactive",
                "--intent-to-add",
            ]) =>
        {
            Some(GitAction::Add {
                pathspecs: pathspecs(call, &args.operands)?,
                untracked: !args.has(&["-u", "--update"]),
            })
        }
        "commit" if !args.has(&["--dry-run"]) => Some(GitAction::Commit {
            all: args.has(&["-a", "--all"]),
            pathspecs: pathspecs(call, &args.operands)?,
        }),
        "branch" if args.has(&["-D"]) || force && args.has(&["-d", "--delete"]) => {
            Some(GitAction::DeleteBranches(
                args.operands
                    .iter()
                    .filter_map(Value::literal)
                    .map(str::to_owned)
                    .collect(),
            ))
        }
        "worktree" if args.operand(0) == "remove" && force => Some(GitAction::RemoveWorktree(
            call.interpreter.path(args.operands.get(1)?)?,
        )),
        "push" => Some(push(call, &args)),
        _ => {
            side_effects(call, name, &args);
            None
        }
    }
}

/// Effects that are not about git's own hold on the work tree.
fn side_effects(call: &mut Invocation, name: &str, args: &Args) {
    let mut new_dir = None;
    match (name, args.operand(0)) {
        ("fetch" | "pull", _) => reach_remote(call, args.operands.first()),
        ("submodule", "add") => reach_remote(call, args.operands.get(1)),
        ("clone", source) => {
            reach_remote(call, args.operands.first());
            let name = source
                .trim_end_matches('/')
                .trim_end_matches(".git")
                .rsplit(['/', ':'])
                .next();
            new_dir = args.operands.get(1).cloned().or(name.map(Value::known));
        }
        ("init", _) => new_dir = args.operands.first().cloned(),
        ("worktree", "add") => new_dir = args.operands.get(1).cloned(),
        ("mv", _) if args.has(&["-f", "--force"]) => copying::move_all(call.interpreter, args),
        ("mv", _) => copying::move_all(
            call.interpreter,
            &Args::parse(&[&[Value::known("-n")], &args.operands[..]].concat(), &[]),
        ),
        ("apply", _) => files::apply_diff(call, 1),
        _ => {}
    }
    if let Some(dir) = new_dir.filter(|dir| {
        call.interpreter
            .path(dir)
            .is_none_or(|path| call.interpreter.disk.kind(&path) != Some(FileKind::File))
    }) {
        call.interpreter.write(&dir, &WriteKind::MakeDirectory);
    }
}

fn checkout(call: &mut Invocation, name: &str, args: &Args) -> Option<GitAction> {
    let created = args.value(&[
        "-b",
        "-B",
        "-c",
        "-C",
        "--create",
        "--force-create",
        "--orphan",
    ]);
    let has_paths = name == "checkout" && created.is_none();
    if args.has(&["--ours", "--theirs"]) {
        let pathspecs = pathspecs(call, &args.operands).filter(|specs| !specs.is_empty())?;
        return Some(GitAction::Discard {
            pathspecs,
            source: None,
            staged_too: false,
            spares: Spared::Conflicts,
        });
    }
    if let Some(start) = args
        .before_dashes
        .filter(|&start| has_paths && start < args.operands.len())
    {
        let source = (start > 0).then(|| args.operand(0).to_owned());
        return Some(GitAction::Discard {
            pathspecs: pathspecs(call, args.operands_from(start))?,
            staged_too: source.is_some(),
            spares: Spared::NewlyAdded,
            source,
        });
    }
    if args.has(&["-p", "--patch"]) {
        return None;
    }
    let names_a_file = args.operands.first().is_some_and(|first| {
        first.pattern.is_some()
            || first.names.is_some()
            || !call.interpreter.disk.real.is_present()
            || call
                .interpreter
                .path(first)
                .is_some_and(|path| call.interpreter.disk.kind(&path).is_some())
    });
    if has_paths
        && (names_a_file || args.operands.len() > 1 || args.operand(0).contains(['*', ':']))
    {
        let mut pathspecs = pathspecs(call, &args.operands)?;
        return Some(GitAction::CheckoutEither {
            name: pathspecs.remove(0),
            pathspecs,
        });
    }
    if args.has(&["-f", "--force", "--discard-changes"]) {
        let dir = call.interpreter.scope.settings.dir.known()?.to_owned();
        call.interpreter.emit(EffectKind::Git(Git {
            dir,
            action: discard_all(args.operand(0)),
        }));
    }
    created.or(args.operands.first()).map(switch_to)
}

fn switch_to(branch: &Value) -> GitAction {
    GitAction::Switch {
        branch: branch
            .literal()
            .filter(|name| *name != "-")
            .map(str::to_owned),
    }
}

fn stash(call: &mut Invocation, args: &Args) -> Option<GitAction> {
    let subcommand = if args.before_dashes == Some(0) {
        ""
    } else {
        args.operand(0)
    };
    let entry = || match args.operand(1) {
        "" => "stash@{0}".to_owned(),
        number if number.parse::<u32>().is_ok() => format!("stash@{{{number}}}"),
        name => name.to_owned(),
    };
    match subcommand {
        "pop" | "apply" => Some(GitAction::Unstash {
            entry: entry(),
            keep: subcommand == "apply",
        }),
        "drop" => Some(GitAction::DropStash {
            entry: Some(entry()),
        }),
        "clear" => Some(GitAction::DropStash { entry: None }),
        "" | "push" | "save" if !args.has(&["-p", "--patch", "-S", "--staged"]) => {
            Some(GitAction::Stash {
                pathspecs: if subcommand == "save" {
                    Vec::new()
                } else {
                    pathspecs(call, args.operands_from(usize::from(subcommand == "push")))?
                },
                untracked: args.has(&["-u", "--include-untracked", "-a", "--all"]),
                ignored: args.has(&["-a", "--all"]),
                keep_index: args.has(&["-k", "--keep-index"]),
            })
        }
        _ => None,
    }
}

fn push(call: &mut Invocation, args: &Args) -> GitAction {
    reach_remote(call, args.operands.first());
    let (force, delete) = (
        args.has(&["-f", "--force", "--force-with-lease", "--mirror"]),
        args.has(&["-d", "--delete"]),
    );
    let refspec = |spec: &Value| {
        let plain = spec.text.trim_start_matches('+');
        let (source, destination) = plain.split_once(':').unwrap_or((plain, plain));
        // `$(git branch --show-current)` is the usual unknown here.
        let branch = Some(destination).filter(|name| !among(name, "HEAD @ $(…)"));
        let branch = branch.map(|name| {
            name.trim_start_matches("refs/")
                .trim_start_matches("heads/")
                .to_owned()
        });
        Refspec {
            branch,
            force: force || spec.text.starts_with('+'),
            delete: delete || source.is_empty(),
        }
    };
    let refspecs = match args.operands_from(1) {
        [] if args.has(&["--all", "--branches", "--mirror"]) => {
            vec![Refspec {
                branch: Some("*".into()),
                force,
                delete,
            }]
        }
        [] if args.has(&["--tags"]) => Vec::new(),
        [] => vec![Refspec {
            branch: None,
            force,
            delete,
        }],
        specs => specs.iter().map(refspec).collect(),
    };
    GitAction::Push { refspecs }
}
