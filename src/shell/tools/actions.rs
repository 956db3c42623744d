//! Turns each kind of [`Action`] into effects.

use std::path::Path;

use super::{files, unknown};
use crate::model::{
    Action, Call, DeclaredPrograms, Dialect, EffectKind, Effects, FileKind, Git, GitAction, Lines,
    Run, Shell, limits,
};
use crate::shell::disk::Disk;
use crate::shell::interpreter::Interpreter;
use crate::shell::options::Expansion;
use crate::shell::programs;
use crate::shell::scope::Dir;
use crate::shell::value::Value;
use crate::util::paths;

/// What `call` would do if it ran in `cwd`, given what a policy declares about programs.
pub fn effects(
    call: &Call,
    cwd: &Path,
    disk: &dyn Disk,
    declared: &dyn DeclaredPrograms,
) -> Effects {
    let mut interpreter = Interpreter::new(disk, cwd);
    interpreter.declared = declared;
    note_action(&mut interpreter, call, cwd);
    interpreter.effects
}

/// What a command would do that is no tool's call, such as one in the user's prompt.
pub fn effects_of_command(command: &str, cwd: &Path, disk: &dyn Disk) -> Effects {
    let shell = Shell {
        command: command.to_owned(),
        ..Shell::default()
    };
    let mut interpreter = Interpreter::new(disk, cwd);
    run_command(&mut interpreter, &shell);
    interpreter.effects
}

pub(super) fn note_action(interpreter: &mut Interpreter, call: &Call, cwd: &Path) {
    match &call.action {
        Action::Shell(shell) => run_command(interpreter, shell),
        Action::Code { source } => run_code(interpreter, &call.tool, source),
        Action::Read { path, lines } => files::read(interpreter, path, *lines),
        Action::Search {
            path,
            glob,
            shows_lines: true,
        } => {
            let root = path.as_deref().unwrap_or(Path::new("."));
            let search = files::search_of(call, glob.as_deref(), cwd);
            files::search(interpreter, call, root, search);
        }
        Action::Edit(edits) => {
            for edit in edits {
                files::edit(interpreter, edit);
            }
        }
        Action::Upload(paths) => {
            for path in paths {
                interpreter.upload(&files::value_of(interpreter, path));
            }
        }
        Action::Fetch { url } => match url.strip_prefix("file://") {
            Some(path) => files::show(interpreter, &Value::known(path), Lines::Some),
            None => interpreter.reach(&Value::known(url)),
        },
        Action::ShowVariable(name) => {
            interpreter.emit(EffectKind::Variable(name.clone()));
        }
        Action::Delegate => {
            interpreter.emit(EffectKind::Delegate);
        }
        Action::DiscardWorktree => discard_worktree(interpreter, cwd),
        Action::Mcp { .. } | Action::Other => unknown::guess_effects(interpreter, call),
        Action::Search { .. }
        | Action::WebSearch
        | Action::Wait
        | Action::Finish
        | Action::Inert => {}
    }
}

fn run_command(interpreter: &mut Interpreter, shell: &Shell) {
    if shell.command.len() > limits::COMMAND_BYTES {
        let mebibytes = limits::COMMAND_BYTES >> 20;
        interpreter.effects.past_limit = Some(format!("is longer than {mebibytes} MiB"));
        return;
    }
    if let Some(dir) = &shell.dir
        && let Some(dir) = interpreter.path(&files::value_of(interpreter, dir))
    {
        interpreter.scope.settings.dir = Dir::Known(interpreter.disk.follow(&dir));
    }
    if shell.dialect == Dialect::Posix {
        interpreter.scope.settings.expansion = Expansion::of(shell.posix_shell);
    }
    interpreter.read_line(&shell.command, shell.dialect);
}

/// A tool that runs code counts as a run of Python, with the code given inline.
fn run_code(interpreter: &mut Interpreter, tool: &str, source: &str) {
    interpreter.emit(EffectKind::Run(Run {
        spelled: tool.to_owned(),
        ..programs::roles::plain_run(["python".to_owned()])
    }));
    let printed = programs::read_inline_code(interpreter, source);
    interpreter.deliver(&printed, None);
}

/// Notes what `git worktree remove --force` and `git branch -D` would do together.
fn discard_worktree(interpreter: &mut Interpreter, cwd: &Path) {
    let disk = interpreter.disk.real;
    let Some(top) = disk.work_tree(cwd) else {
        return;
    };
    // In a linked work tree `.git` is a file. In the main one, which is never removed, it is a folder.
    if disk.kind(&top.join(".git")) != Some(FileKind::File) {
        return;
    }
    // The host makes its work trees inside the main one, and names each branch after its folder.
    let main = top.parent().and_then(|parent| disk.work_tree(parent));
    let dir = main.unwrap_or_else(|| top.clone());
    let branch = format!("worktree-{}", paths::name(&top));
    let mut actions = vec![GitAction::RemoveWorktree(top)];
    if disk.other_branches(&dir).contains(&branch) {
        actions.push(GitAction::DeleteBranches(vec![branch]));
    }
    for action in actions {
        let dir = dir.clone();
        interpreter.emit(EffectKind::Git(Git { dir, action }));
    }
}
