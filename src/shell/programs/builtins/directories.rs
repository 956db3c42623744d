//! Commands that change the working directory, or print a path that later commands may act on.

use std::path::Path;

use crate::model::{FileKind, Target};
use crate::shell::args::Args;
use crate::shell::interpreter::Interpreter;
use crate::shell::programs::invocation::Invocation;
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};
use crate::util::paths;

/// `cd`, `pushd` and `popd`. We remember one earlier directory, and not their whole stack.
pub fn cd(call: &mut Invocation) {
    let args = call.args(&[]);
    let interpreter = &mut *call.interpreter;
    let here = interpreter.scope.settings.dir.clone();
    let operand = args.operands.first();
    let operand = operand.and_then(|word| interpreter.spell_out(word).into_iter().next());
    let there = match operand {
        Some(operand) => destination(interpreter, operand),
        None if call.name == "cd" => match interpreter.disk.real.home() {
            Some(home) => Dir::Known(home.to_owned()),
            None => Dir::unknown(),
        },
        None => interpreter.scope.settings.previous_dir.clone(),
    };
    if interpreter.is_doubtful_in_script() {
        interpreter.scope.settings.dir = Dir::unknown();
        return;
    }
    let disk = &interpreter.disk;
    // In a script, a folder that is missing now has most likely been made by an earlier step.
    let is_expected = interpreter.is_in_script() && disk.disturbed;
    let is_missing = disk.real.is_present() && there.known().is_some_and(|dir| !disk.is_dir(dir));
    let may_fail = is_missing && !is_expected;
    let settings = &mut interpreter.scope.settings;
    if may_fail && settings.dir_if_cd_failed.is_none() {
        settings.dir_if_cd_failed = Some(here.clone());
    }
    settings.dir = there;
    settings.previous_dir = here;
}

fn destination(interpreter: &Interpreter, operand: Value) -> Dir {
    let settings = &interpreter.scope.settings;
    match operand.text.as_str() {
        "-" => return settings.previous_dir.clone(),
        "" => return settings.dir.clone(),
        _ => {}
    }
    if let Some(path) = interpreter.path(&operand) {
        return Dir::Known(interpreter.disk.follow(&path));
    }
    // If `$OUT` is unset, `cd "$OUT"` succeeds and stays here, and a later `rm *` strikes here.
    let if_unset = match (settings.dir.known(), &operand.if_unset) {
        (Some(here), Some(emptied)) => Some(here.join(emptied)),
        _ => None,
    };
    Dir::Unknown {
        written: operand.text,
        if_unset,
    }
}

pub fn pwd(call: &mut Invocation) {
    if let Some(dir) = call.dir() {
        call.ran.out = Stream::text(call.interpreter.path_text(dir) + "\n");
    }
}

/// The real name is random. We make one up, so that `rm -r "$dir"` is known to delete only what the
/// line itself has made.
pub fn mktemp(call: &mut Invocation) {
    let args = call.args(&["-p", "--suffix"]);
    let Some(path) = call.interpreter.path(&temporary_name(call, &args)) else {
        return;
    };
    let kind = if args.has(&["-d", "--directory"]) {
        FileKind::Directory
    } else {
        FileKind::File
    };
    call.interpreter.plan_new(&path, kind);
    print_path(call, &path);
}

fn temporary_name(call: &Invocation, args: &Args) -> Value {
    let template = args.operands.first();
    let stem = template.map_or("tmp.XXXXXX", |template| &template.text);
    // The run's index sets it apart from the names of other calls in the line.
    let name = format!("{stem}{}", call.index);
    if let Some(dir) = args.value(&["-p", "--tmpdir"]) {
        return Value::join(&[dir.clone(), Value::known(name)], "/");
    }
    // A template is a path of its own, unless an option says that it is not.
    if let Some(template) = template
        && !args.has(&["-t", "--tmpdir"])
    {
        return Value {
            unknown: template.unknown,
            ..Value::known(name)
        };
    }
    let temp_dir = call
        .interpreter
        .disk
        .real
        .temp_dir()
        .unwrap_or(Path::new("/tmp"));
    Value::known(format!("{}/{name}", call.interpreter.path_text(temp_dir)))
}

pub fn dirname(call: &mut Invocation, args: &Args) {
    let Some(parent) = known_operand(args).and_then(|path| Path::new(&path.text).parent()) else {
        return;
    };
    if parent.as_os_str().is_empty() {
        print_path(call, Path::new("."));
    } else {
        print_path(call, parent);
    }
}

/// `basename PATH [SUFFIX]`
pub fn basename(call: &mut Invocation, args: &Args) {
    if let Some(path) = known_operand(args) {
        let name = paths::name(Path::new(&path.text));
        call.ran.out = Stream::text(name.strip_suffix(args.operand(1)).unwrap_or(name));
    }
}

pub fn realpath(call: &mut Invocation, args: &Args) {
    if let Some(file) = known_operand(args)
        && let Some(Target::Path(path)) = call.interpreter.target(file)
    {
        let resolved = call.interpreter.disk.follow(&path);
        print_path(call, &resolved);
    }
}

/// With one of these options it does what `realpath` does. Without, it prints a link's own text,
/// which we do not look up.
pub fn readlink(call: &mut Invocation, args: &Args) {
    if args.has(&["-f", "-e", "-m"]) {
        realpath(call, args);
    }
}

fn known_operand(args: &Args) -> Option<&Value> {
    args.operands.first().filter(|operand| !operand.unknown)
}

fn print_path(call: &mut Invocation, path: &Path) {
    call.ran.out = Stream::text(call.interpreter.path_text(path));
}
