//! The effects of any call. File tools meet the same vocabulary as commands do.

use std::path::Path;

use serde_json::Value as Json;

use super::disk::Disk;
use super::interpreter::Interpreter;
use super::programs;
use super::scope::Dir;
use super::value::Value;
use crate::model::{
    Action, Call, DeclaredPrograms, EditKind, EffectKind, Effects, FileEdit, FileKind, Git,
    GitAction, Lines, NoDeclarations, Run, Search, View, WriteKind, limits,
};
use crate::util::text::among;
use crate::util::{paths, url};

/// What `call` would do if it ran in `cwd`, by the built-in catalog alone.
pub fn effects(call: &Call, cwd: &Path, disk: &dyn Disk) -> Effects {
    effects_with(call, cwd, disk, &NoDeclarations)
}

/// What `call` would do if it ran in `cwd`, given what a policy declares about programs.
pub fn effects_with(
    call: &Call,
    cwd: &Path,
    disk: &dyn Disk,
    declared: &dyn DeclaredPrograms,
) -> Effects {
    let mut interpreter = Interpreter::new(disk, cwd);
    interpreter.declared = declared;
    let word = |path: &Path| match (path.strip_prefix("~"), disk.home()) {
        (Ok(rest), Some(home)) => Value::known(home.join(rest).to_string_lossy()),
        _ => Value::known(path.to_string_lossy()),
    };
    match &call.action {
        Action::Shell(shell) if shell.command.len() > limits::COMMAND_BYTES => {
            interpreter.effects.past_limit = Some(format!(
                "is longer than {} MiB",
                limits::COMMAND_BYTES >> 20
            ));
        }
        Action::Shell(shell) => {
            if let Some(dir) = shell
                .dir
                .as_deref()
                .and_then(|dir| interpreter.path(&word(dir)))
            {
                interpreter.scope.settings.dir = Dir::Known(interpreter.disk.follow(&dir));
            }
            interpreter.read_line(&shell.command);
        }
        Action::Read { path, lines } => show(&mut interpreter, &word(path), *lines),
        Action::Search {
            path,
            glob,
            shows_lines: true,
        } => {
            let search = tool_search(call, glob.as_deref(), cwd);
            let root = word(path.as_deref().unwrap_or(Path::new(".")));
            let hits = interpreter.read(&root, Lines::Some, View::Matches, Some(search));
            interpreter.deliver(&hits, None);
        }
        Action::Edit(changes) => changes
            .iter()
            .for_each(|change| edit(&mut interpreter, change, &word)),
        Action::Fetch { url } => match url.strip_prefix("file://") {
            Some(path) => show(&mut interpreter, &Value::known(path), Lines::Some),
            None => interpreter.reach(&Value::known(url)),
        },
        Action::Code { source } => {
            interpreter.emit(EffectKind::Run(Run {
                spelled: call.tool.clone(),
                ..programs::roles::plain_run(["python".to_owned()])
            }));
            let printed = programs::read_inline_code(&mut interpreter, source);
            interpreter.deliver(&printed, None);
        }
        Action::Upload(files) => {
            for file in files {
                interpreter.upload(&word(file));
            }
        }
        Action::ShowVariable(name) => {
            interpreter.emit(EffectKind::Variable(name.clone()));
        }
        Action::DiscardWorktree => discard_worktree(&mut interpreter, cwd, disk),
        Action::Delegate => drop(interpreter.emit(EffectKind::Delegate)),
        Action::Mcp { .. } | Action::Other => {
            local_files(&mut interpreter, call, &word);
            call.input
                .values()
                .for_each(|value| reach_urls(&mut interpreter, value));
            if let Some(address) = call
                .input
                .get("url")
                .and_then(Json::as_str)
                .filter(|it| lacks_scheme(it))
            {
                interpreter.reach(&Value::known(format!("https://{address}")));
            }
        }
        Action::Search { .. }
        | Action::WebSearch
        | Action::Wait
        | Action::Finish
        | Action::Inert => {}
    }
    interpreter.effects
}

/// What a host's search tool looks for, and where.
fn tool_search(call: &Call, glob: Option<&str>, cwd: &Path) -> Search {
    let given = |key: &str| call.input.get(key).and_then(Json::as_str);
    let spans_lines = call.input.get("multiline") == Some(&Json::Bool(true));
    // Hosts differ on case and on fixed strings, so the pattern is read in each way.
    let patterns = given("pattern")
        .filter(|_| !spans_lines)
        .into_iter()
        .flat_map(|pattern| [pattern.to_owned(), regex_lite::escape(pattern)])
        .map(|pattern| format!("(?i){pattern}"));
    Search {
        patterns: patterns.collect(),
        filters: programs::search_filters::of_tool(glob.unwrap_or_default(), given("type")),
        everywhere: call.input.get("no_ignore") == Some(&Json::Bool(true)),
        dir: Some(cwd.to_owned()),
    }
}

fn show(interpreter: &mut Interpreter, file: &Value, lines: Lines) {
    let content = interpreter.read(file, lines, View::Shown, None);
    interpreter.deliver(&content, None);
}

/// What `git worktree remove --force` and `git branch -D` would do together.
fn discard_worktree(interpreter: &mut Interpreter, cwd: &Path, disk: &dyn Disk) {
    let Some(top) = disk.work_tree(cwd) else {
        return;
    };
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

/// A file server's tools, by their customary names. Any other argument may mean another machine's files.
fn local_files(interpreter: &mut Interpreter, call: &Call, word: &dyn Fn(&Path) -> Value) {
    const ARGUMENTS: &str =
        "path paths content edits dryRun head tail offset length source destination encoding mode";
    const FAR_SERVERS: [&str; 6] = ["sandbox", "remote", "ssh", "cloud", "container", "e2b"];
    let given = |key: &str| Some(Path::new(call.input.get(key)?.as_str()?));
    let is_local = call.input.keys().all(|key| among(key, ARGUMENTS))
        && !FAR_SERVERS.iter().any(|it| call.tool.contains(it));
    if !is_local || call.input.get("dryRun") == Some(&true.into()) {
        return;
    }
    let lines = if call.input.len() == 1 {
        Lines::All
    } else {
        Lines::Some
    };
    let (path, change) = match (
        call.tool.rsplit("__").next().unwrap_or_default(),
        given("path"),
    ) {
        ("read_file" | "read_text_file", Some(path)) => {
            return show(interpreter, &word(path), lines);
        }
        ("read_multiple_files", _) => {
            let paths = call
                .input
                .get("paths")
                .and_then(Json::as_array)
                .into_iter()
                .flatten();
            return paths
                .filter_map(Json::as_str)
                .for_each(|path| show(interpreter, &word(Path::new(path)), lines));
        }
        ("write_file", Some(path)) if given("mode").is_some_and(|mode| mode == "append") => {
            return interpreter.write(&word(path), &WriteKind::Append);
        }
        ("write_file", path) => (path, Some(EditKind::Whole { key: None })),
        ("edit_file", path) => (
            path,
            Some(EditKind::Anchored {
                anchors: Vec::new(),
            }),
        ),
        ("delete_file", path) => (path, Some(EditKind::Delete)),
        ("move_file", _) => (
            given("source"),
            given("destination").map(|to| EditKind::MoveTo(to.into())),
        ),
        _ => return,
    };
    if let Some((path, change)) = path.zip(change) {
        edit(
            interpreter,
            &FileEdit {
                path: path.into(),
                change,
            },
            word,
        );
    }
}

/// `example.com/page`
fn lacks_scheme(address: &str) -> bool {
    !address.contains([':', ' '])
        && url::host(address).is_some_and(|host| host.contains('.') && !host.starts_with('.'))
}

fn edit(
    interpreter: &mut Interpreter,
    FileEdit { path, change }: &FileEdit,
    word: &dyn Fn(&Path) -> Value,
) {
    let file = word(path);
    match change {
        EditKind::Anchored { anchors } => interpreter.write(
            &file,
            &WriteKind::Change {
                anchors: anchors.clone(),
            },
        ),
        EditKind::Whole { .. } => interpreter.write(&file, &WriteKind::Replace),
        EditKind::Delete => interpreter.delete(&file, false),
        EditKind::MoveTo(to) => {
            if let (Some(from), Some(to)) = (interpreter.path(&file), interpreter.path(&word(to))) {
                programs::move_file(interpreter, from, to, WriteKind::Replace);
            }
        }
    }
}

/// Arguments that are URLs, at any depth. A URL mentioned within a text is not reached.
fn reach_urls(interpreter: &mut Interpreter, value: &Json) {
    match value {
        Json::String(text) if url::is_url(text.trim()) => {
            interpreter.reach(&Value::known(text.trim()))
        }
        Json::Array(items) => items.iter().for_each(|item| reach_urls(interpreter, item)),
        Json::Object(fields) => fields
            .values()
            .for_each(|field| reach_urls(interpreter, field)),
        _ => {}
    }
}
