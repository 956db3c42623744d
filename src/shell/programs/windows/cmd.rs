//! The commands that are built into cmd. Most are read as the Unix program that does the same.

use std::path::Path;
use std::rc::Rc;

use super::switches::Switches;
use crate::model::{EffectKind, FileKind, Find, FindRoot, FindTest, Nature, Run, Target};
use crate::shell::interpreter::{Context, Hidden, Interpreter, Ran};
use crate::shell::programs::invocation::{Invocation, describe};
use crate::shell::value::{Stream, Value};

type Builtin = (
    &'static [&'static str],
    Nature,
    fn(&mut Invocation, &Switches),
);

const BUILTINS: &[Builtin] = &[
    (&["rd", "rmdir"], Nature::Transparent, remove_directory),
    (&["del", "erase"], Nature::Transparent, delete),
    (&["copy"], Nature::Transparent, copy),
    (&["move"], Nature::Transparent, move_files),
    (&["ren", "rename"], Nature::Transparent, rename),
    (&["md", "mkdir"], Nature::Transparent, |call, given| {
        acts_as(call, &["mkdir", "-p"], files(call, given))
    }),
    (&["type", "more"], Nature::Transparent, |call, given| {
        acts_as(call, &["cat"], files(call, given))
    }),
    (&["cd", "chdir", "pushd"], Nature::Builtin, change_directory),
    (&["popd"], Nature::Builtin, |call, _| {
        acts_as(call, &["popd"], Vec::new())
    }),
    (&["set"], Nature::Builtin, set),
    (&["echo", "echo."], Nature::Builtin, |call, _| {
        call.ran.out = Value::join(&[Value::join(call.words, " "), Value::known("\n")], "").into()
    }),
    (
        &["dir", "ver", "vol", "find"],
        Nature::Transparent,
        |_, _| {},
    ),
    (
        &[
            "rem", "cls", "title", "pause", "exit", "setlocal", "endlocal",
        ],
        Nature::Builtin,
        |_, _| {},
    ),
    (&["call", "start"], Nature::Transparent, start),
];

/// Reads one command of a cmd line, which is built in or else a program.
pub fn run_in_cmd(interpreter: &mut Interpreter, words: &[Value], stdin: Stream) -> Ran {
    let Some((first, rest)) = words.split_first() else {
        return Ran::default();
    };
    // A switch needs no space before it: `rd/s/q`.
    let (name, attached) = first
        .text
        .split_at(first.text.find('/').unwrap_or(first.text.len()));
    let name = name.to_lowercase();
    let Some((_, nature, read)) = BUILTINS
        .iter()
        .find(|(names, ..)| names.contains(&name.as_str()))
    else {
        return interpreter.windows_command(first, rest, stdin);
    };
    let attached = (!attached.is_empty()).then(|| Value::known(attached));
    let arguments: Vec<Value> = attached.into_iter().chain(rest.iter().cloned()).collect();
    let run = Run {
        nature: *nature,
        ..describe(interpreter, &Value::known(&name), &arguments)
    };
    let index = interpreter.emit(EffectKind::Run(run));
    let context = Context {
        by: Some(index),
        ..interpreter.context
    };
    interpreter.within(context, |interpreter| {
        let mut call = Invocation::new(interpreter, index, &name, &arguments, stdin);
        let given = Switches::of(&arguments);
        if !given.has(&["?"]) {
            read(&mut call, &given);
        }
        call.ran
    })
}

/// Does what a Unix command would. It is `fixed` and then `operands`.
pub fn acts_as(call: &mut Invocation, fixed: &[&str], operands: Vec<Value>) {
    let fixed = fixed.iter().chain(&["--"]).map(|word| Value::known(*word));
    let words: Vec<Value> = fixed.chain(operands).collect();
    let stdin = call.take_stdin();
    call.ran = call.interpreter.acts_as(call.index, &words, stdin);
}

/// What a path with cmd's wildcards stands for. A dot hides nothing from cmd.
pub fn matching(interpreter: &Interpreter, written: &Value) -> Value {
    let mut path = interpreter.windows_path(written);
    if !path.text.contains(['*', '?']) {
        return path;
    }
    // `*.*` does not ask for a dot.
    if path.text.rsplit('/').next() == Some("*.*") {
        path.text.truncate(path.text.len() - ".*".len());
    }
    interpreter.windows_files(&path, Hidden::Included)
}

fn files(call: &Invocation, given: &Switches) -> Vec<Value> {
    given
        .operands
        .iter()
        .map(|operand| matching(call.interpreter, operand))
        .collect()
}

/// It takes no wildcards and no files.
fn remove_directory(call: &mut Invocation, given: &Switches) {
    let mut folders: Vec<Value> = given
        .operands
        .iter()
        .map(|operand| call.interpreter.windows_path(operand))
        .collect();
    folders.retain(|folder| call.kind_of(folder) != Some(FileKind::File));
    if !given.has(&["s"]) {
        acts_as(call, &["rmdir"], folders);
        return;
    }
    for folder in &folders {
        call.interpreter.note_if_whole_drive(folder);
    }
    acts_as(call, &["rm", "-rf"], folders);
}

/// It deletes only files. A folder stands for the files in it, and `/s` looks in every folder below.
fn delete(call: &mut Invocation, given: &Switches) {
    let mut targets = Vec::new();
    for operand in &given.operands {
        let mut path = call.interpreter.windows_path(operand);
        if call.kind_of(&path) == Some(FileKind::Directory) || path.text.ends_with('/') {
            path.append(Value::known("/*"));
        }
        if !given.has(&["s"]) {
            targets.push(matching(call.interpreter, &path));
            continue;
        }
        call.interpreter.note_if_whole_drive(&path);
        match search(call.interpreter, &path, FileKind::File, usize::MAX) {
            Some(found) => targets.push(found),
            // It takes the whole tree, wherever that is.
            None => call.interpreter.delete(&path, true),
        }
    }
    acts_as(call, &["rm", "-f"], targets);
}

/// The entries of this kind that have the last name of `path`, in its folder and down to `max_depth`.
pub fn search(
    interpreter: &Interpreter,
    path: &Value,
    kind: FileKind,
    max_depth: usize,
) -> Option<Value> {
    let text = path.literal()?;
    let (folder, name) = text.split_at(text.rfind('/').map_or(0, |slash| slash + 1));
    let root = interpreter.path(&Value::known(format!("{folder}.")))?;
    let is_named = FindTest::Name {
        pattern: if name == "*.*" {
            "*".into()
        } else {
            name.to_owned()
        },
        ignore_case: true,
    };
    Some(Value::each_of(Target::Found(Rc::new(Find {
        roots: vec![FindRoot {
            written: root.to_string_lossy().into_owned(),
            path: root,
        }],
        min_depth: 1,
        max_depth,
        follow_links: false,
        test: FindTest::All(vec![is_named, FindTest::Kind(vec![kind]), FindTest::Act]),
    }))))
}

/// Without a terminal to ask at, `copy` and `move` overwrite a file.
fn copy(call: &mut Invocation, given: &Switches) {
    let mut operands = files(call, given);
    // `copy a+b c` joins files.
    if operands.iter().any(|operand| operand.text.contains('+')) {
        call.is_opaque();
        return;
    }
    if operands.len() == 1 {
        operands.push(Value::known("."));
    }
    if let [source, destination] = operands.as_slice()
        && source.text == "/dev/null"
    {
        acts_as(call, &["truncate", "-s", "0"], vec![destination.clone()]);
        return;
    }
    acts_as(
        call,
        &["cp", if given.has(&["-y"]) { "-n" } else { "-f" }],
        operands,
    );
}

fn move_files(call: &mut Invocation, given: &Switches) {
    let mut operands = files(call, given);
    if operands.len() == 1 {
        operands.push(Value::known("."));
    }
    acts_as(
        call,
        &["mv", if given.has(&["-y"]) { "-n" } else { "-f" }],
        operands,
    );
}

/// It never overwrites a file, and the new name is taken from the file's own folder.
fn rename(call: &mut Invocation, given: &Switches) {
    match files(call, given).as_slice() {
        [source, name] if source.names.is_none() && !source.unknown && !name.unknown => {
            let renamed = Path::new(&source.text).with_file_name(&name.text);
            acts_as(
                call,
                &["mv", "-nT"],
                vec![source.clone(), Value::known(renamed.to_string_lossy())],
            );
        }
        _ => call.is_opaque(),
    }
}

/// Alone it prints the folder. It needs no quotes around a name with spaces.
fn change_directory(call: &mut Invocation, given: &Switches) {
    if !given.operands.is_empty() {
        let folder = call
            .interpreter
            .windows_path(&Value::join(&given.operands, " "));
        acts_as(call, &["cd"], vec![folder]);
    }
}

/// Without a value, it prints the variables whose names start so.
fn set(call: &mut Invocation, given: &Switches) {
    let setting = Value::join(&given.operands, " ");
    match setting.text.split_once('=') {
        Some((name, _)) => call
            .interpreter
            .scope
            .set(name, vec![setting.tail(name.len() + 1)]),
        None => {
            let name = Some(setting.text).filter(|name| !name.is_empty());
            call.interpreter.emit(EffectKind::Variable(name));
        }
    }
}

/// `call COMMAND`, or `start "" /b COMMAND`, which does not wait for it.
fn start(call: &mut Invocation, given: &Switches) {
    let is_own = |word: &&Value| word.text.is_empty() || word.text.starts_with('/');
    let own_words = call.words.iter().take_while(is_own).count();
    let command = &call.words[own_words..];
    call.interpreter.context.detached |= call.name == "start" && !given.has(&["wait", "w"]);
    call.mark_as_wrapper();
    call.starts(|interpreter, stdin| run_in_cmd(interpreter, command, stdin));
}

/// What the variable of `for OPTIONS %x in (ITEMS)` stands for, in each lap.
pub fn items_of_for(
    interpreter: &mut Interpreter,
    options: &[Value],
    items: &[Value],
) -> Vec<Value> {
    let given = Switches::of(options);
    let unknown = Value::unknown("$(…)");
    // `/f` reads files or runs a command, and `/l` counts.
    if given.has(&["f", "l"]) {
        interpreter.effects.may_change_more = true;
        return vec![unknown];
    }
    let kind = if given.has(&["d"]) {
        FileKind::Directory
    } else {
        FileKind::File
    };
    let max_depth = if given.has(&["r"]) { usize::MAX } else { 1 };
    let mut laps = Vec::new();
    for item in items {
        if max_depth == 1 && !item.text.contains(['*', '?']) {
            laps.push(item.clone());
            continue;
        }
        let path = Value::join(
            &[&given.operands[..], std::slice::from_ref(item)].concat(),
            "/",
        );
        let found = search(
            interpreter,
            &interpreter.windows_path(&path),
            kind,
            max_depth,
        );
        laps.push(found.unwrap_or_else(|| unknown.clone()));
    }
    laps
}
