//! `git submodule`. What it does to a submodule is noted as an action in that repository, so it is
//! judged as `git -C SUBMODULE …` would be.

use std::path::{Path, PathBuf};

use super::action::{FORCE_OPTIONS, discard_everything};
use super::remotes::{self, CLONE_OPTIONS_WITH_VALUE};
use crate::model::{EffectKind, Git, GitAction, Ignored};
use crate::shell::args::Args;
use crate::shell::interpreter::{Interpreter, Ran};
use crate::shell::programs::invocation::{Invocation, script_of};
use crate::shell::scope::{ARGUMENTS, Dir};
use crate::shell::value::{Stream, Value};

/// Submodules of submodules are no longer looked for once there are this many in all.
const MAX_SUBMODULES: usize = 200;

pub fn submodule(call: &mut Invocation, words: &[Value]) {
    let leading = Args::leading(words, &[]);
    let words = leading.operands_from(1);
    let args = Args::parse(
        words,
        &[CLONE_OPTIONS_WITH_VALUE, &["--jobs", "--reference"]].concat(),
    );
    match leading.operand(0) {
        "add" => remotes::reach(call, args.operands.first()),
        "deinit" => deinit(call, &args),
        "foreach" => for_each(call, &Args::leading(words, &[])),
        // Merging and rebasing stop at changes, even when forced.
        "update" if args.has(FORCE_OPTIONS) && !args.has(&["--merge", "--rebase"]) => {
            discard_changes(call, &args.operands, args.has(&["--recursive"]));
        }
        _ => {}
    }
}

/// Overwrites the tracked files of the submodules at or below `paths`, or of all if there are none.
pub fn discard_changes(call: &mut Invocation, paths: &[Value], recursive: bool) {
    for dir in chosen(call, paths, recursive) {
        emit_in(call, dir, discard_everything("HEAD"));
    }
}

/// It empties a submodule's folder. Unless forced it stops at changes, but never at ignored files.
fn deinit(call: &mut Invocation, args: &Args) {
    if args.operands.is_empty() && !args.has(&["--all"]) {
        return;
    }
    for dir in chosen(call, &args.operands, false) {
        let action = if args.has(FORCE_OPTIONS) {
            GitAction::RemoveWorktree(dir.clone())
        } else {
            GitAction::Clean {
                options: vec!["-d".to_owned()],
                pathspecs: Vec::new(),
                ignored: Ignored::Only,
            }
        };
        emit_in(call, dir, action);
    }
}

/// The first operand is a shell command, and the others are put after it as they are.
fn for_each(call: &mut Invocation, args: &Args) {
    let Some((command, arguments)) = args.operands.split_first() else {
        return;
    };
    let mut script = command.clone();
    if !arguments.is_empty() {
        script.append(Value::known(" \"$@\""));
    }
    let dirs = chosen(call, &[], args.has(&["--recursive"]));
    if dirs.is_empty() {
        return;
    }
    call.starts(|interpreter, _| {
        interpreter.scope.set(ARGUMENTS, arguments.to_vec());
        run_in_each(interpreter, dirs, &script)
    });
}

/// Git stops at the first failure, so each run follows the success of the one before.
fn run_in_each(interpreter: &mut Interpreter, dirs: Vec<PathBuf>, script: &Value) -> Ran {
    let mut out = Stream::unknown();
    for dir in dirs {
        let ran = interpreter.subshell(|interpreter| {
            interpreter.scope.settings.dir = Dir::Known(dir);
            script_of(interpreter, script, Stream::default())
        });
        interpreter.context.after = ran.proves;
        out.append(ran.out);
    }
    Ran {
        out,
        proves: interpreter.context.after,
        ..Ran::default()
    }
}

/// The checked-out submodules at or below `paths`, or all of them if there are no paths.
fn chosen(call: &mut Invocation, paths: &[Value], recursive: bool) -> Vec<PathBuf> {
    let disk = call.interpreter.disk.real;
    let mut dirs = call.dir().map_or_else(Vec::new, |dir| disk.submodules(dir));
    if !paths.is_empty() {
        let named: Vec<PathBuf> = paths
            .iter()
            .flat_map(|word| call.interpreter.paths(word))
            .collect();
        dirs.retain(|dir| is_below_any(dir, &named));
    }
    let mut searched = 0;
    while recursive && searched < dirs.len() && dirs.len() < MAX_SUBMODULES {
        dirs.extend(disk.submodules(&dirs[searched]));
        searched += 1;
    }
    dirs
}

fn is_below_any(dir: &Path, named: &[PathBuf]) -> bool {
    named.iter().any(|above| dir.starts_with(above))
}

fn emit_in(call: &mut Invocation, dir: PathBuf, action: GitAction) {
    call.interpreter.emit(EffectKind::Git(Git { dir, action }));
}
