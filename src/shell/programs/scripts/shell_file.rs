//! Shell scripts in files: `./reset.sh`, `bash reset.sh` and `source reset.sh`.

use std::path::{Path, PathBuf};

use crate::shell::args::Args;
use crate::shell::interpreter::{Interpreter, Leave, Ran};
use crate::shell::options::Expansion;
use crate::shell::programs::builtins::set_option;
use crate::shell::programs::invocation::Invocation;
use crate::shell::scope::ARGUMENTS;
use crate::shell::value::{Stream, Value};
use crate::util::paths;

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "ash"];
const OPTIONS_WITH_VALUE: &[&str] = &["-o", "-O", "--rcfile", "--init-file"];
/// A file without `#!` is run by the shell, but with any other ending it is hardly meant for one.
const EXTENSIONS: &[&str] = &["sh", "bash", "zsh", "command"];
/// A longer script is a program of its own, such as an installer, and would take too long to read.
const MAX_BYTES: u64 = 64 << 10;

/// A shell, and the options with which it is started.
pub struct ShellCommand {
    expansion: Expansion,
    options: Args,
}

impl ShellCommand {
    /// From words such as `/usr/bin/env bash -eu`. `None` if they name no shell that we can read.
    pub fn from_words<'w>(words: impl IntoIterator<Item = &'w str>) -> Option<ShellCommand> {
        let mut words = words.into_iter();
        let mut names = words.by_ref().map(|word| paths::name(Path::new(word)));
        let name = names.find(|name| !matches!(*name, "env" | "-S"))?;
        if !SHELLS.contains(&name) {
            return None;
        }
        let options: Vec<Value> = words.map(Value::known).collect();
        Some(ShellCommand {
            expansion: Expansion::of_program(name),
            options: Args::parse(&options, OPTIONS_WITH_VALUE),
        })
    }

    /// The shell that the `#!` line of `source` names.
    pub fn from_first_line(source: &str) -> Option<ShellCommand> {
        let line = source.lines().next()?.strip_prefix("#!")?;
        ShellCommand::from_words(line.split_whitespace())
    }

    pub fn plain() -> ShellCommand {
        ShellCommand {
            expansion: Expansion::default(),
            options: Args::default(),
        }
    }

    /// Sets the options in the shell that has just been started.
    pub fn apply(&self, interpreter: &mut Interpreter) {
        let options = &self.options;
        let settings = &mut interpreter.scope.settings;
        settings.expansion = self.expansion;
        settings.exit_on_error = options.has(&["-e"]);
        settings.no_unset = options.has(&["-u"]);
        for option in options.values(&["-o", "-O"]) {
            set_option(settings, &option.text, true);
        }
    }
}

/// `./script ARGUMENT…`
pub fn read_executed(call: &mut Invocation) -> Option<Ran> {
    let name = Value::known(&call.run().spelled);
    let file = ScriptFile::open(call.interpreter, &name)?;
    let shell = if file.source.starts_with("#!") {
        ShellCommand::from_first_line(&file.source)?
    } else if has_shell_extension(&file.path) {
        ShellCommand::plain()
    } else {
        return None;
    };
    Some(file.run(call.interpreter, &shell, call.words))
}

fn has_shell_extension(path: &Path) -> bool {
    path.extension()
        .is_none_or(|extension| EXTENSIONS.iter().any(|known| extension == *known))
}

/// `bash [OPTION…] script ARGUMENT…`
pub fn read_operand(call: &mut Invocation) -> Option<Ran> {
    let mut options = call.leading(OPTIONS_WITH_VALUE);
    if options.has(&["-c", "-s"]) {
        return None;
    }
    let operands = std::mem::take(&mut options.operands);
    let (name, arguments) = operands.split_first()?;
    let file = ScriptFile::open(call.interpreter, name)?;
    let expansion = Expansion::of_program(call.name);
    let shell = ShellCommand { expansion, options };
    Some(file.run(call.interpreter, &shell, arguments))
}

/// `source script ARGUMENT…`, which runs in this shell, so what it sets lasts.
pub fn read_sourced(call: &mut Invocation) -> Option<Ran> {
    let (name, arguments) = call.words.split_first()?;
    let file = ScriptFile::open(call.interpreter, name)?;
    let scope = &mut call.interpreter.scope;
    let outer_name = scope.values("BASH_SOURCE");
    let outer_arguments = scope.values(ARGUMENTS).unwrap_or_default();
    scope.set("BASH_SOURCE", vec![name.clone()]);
    if !arguments.is_empty() || scope.values(ARGUMENTS).is_none() {
        scope.set(ARGUMENTS, arguments.to_vec());
    }
    let mut ran = call
        .interpreter
        .enter_script(&file.path, "", |interpreter| {
            interpreter.ending_returns(|it| it.script_commands(&file.source, Stream::default()))
        });
    let scope = &mut call.interpreter.scope;
    if let Some(outer_name) = outer_name {
        scope.set("BASH_SOURCE", outer_name.to_vec());
    }
    if !arguments.is_empty() {
        scope.set(ARGUMENTS, outer_arguments.to_vec());
    }
    if ran.leaves == Some(Leave::Function) {
        ran.leaves = None;
    }
    Some(ran)
}

pub struct ScriptFile {
    /// As the command spelled it, which becomes `$0`.
    name: Value,
    pub path: PathBuf,
    pub source: String,
}

impl ScriptFile {
    pub fn open(interpreter: &mut Interpreter, name: &Value) -> Option<ScriptFile> {
        let path = interpreter.path(name)?;
        let size = interpreter.disk.real.size(&interpreter.disk.follow(&path));
        if size.is_some_and(|size| size > MAX_BYTES) {
            return None;
        }
        // The path is given with its links, since it depends on those whether the file may be read.
        let dir = interpreter.scope.settings.dir.known();
        let as_named = dir.unwrap_or(Path::new("/")).join(&name.text);
        Some(ScriptFile {
            source: interpreter.open_script(&as_named)?,
            name: name.clone(),
            path,
        })
    }

    fn run(&self, interpreter: &mut Interpreter, shell: &ShellCommand, arguments: &[Value]) -> Ran {
        interpreter.enter_script(&self.path, "", |interpreter| {
            interpreter.subshell(|interpreter| {
                let scope = &mut interpreter.scope;
                scope.start_shell(scope.settings.dir.clone(), arguments.to_vec());
                scope.set("0", vec![self.name.clone()]);
                scope.set("BASH_SOURCE", vec![self.name.clone()]);
                shell.apply(interpreter);
                interpreter.script_commands(&self.source, Stream::default())
            })
        })
    }
}
