//! A run of `just`: which recipes it runs, with which arguments, and their commands.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::expression::{Variables, evaluate, interpolate, string_in};
use super::file::{Dependency, Justfile, Recipe};
use crate::model::FileKind;
use crate::shell::args::Args;
use crate::shell::interpreter::{Interpreter, Ran, UNKNOWN_TEXT};
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::scripts::sequence::{Sequence, Step, start_shell_in};
use crate::shell::programs::scripts::shell_file::ShellCommand;
use crate::shell::scope::ARGUMENTS;
use crate::shell::value::{Stream, Value};

const FILE_NAMES: &[&str] = &["justfile", "Justfile", ".justfile", "JUSTFILE"];
const FILE_OPTIONS: &[&str] = &["-f", "--justfile"];
const DIRECTORY_OPTIONS: &[&str] = &["-d", "--working-directory"];
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "-f", "--justfile", "-d", "--working-directory", "-E", "--dotenv-path", "--color",
];
/// With only these, just runs recipes as usual. Most of its other options list, show or pretend.
#[rustfmt::skip]
const ORDINARY_OPTIONS: &[&str] = &[
    "-f", "--justfile", "-d", "--working-directory", "-E", "--dotenv-path", "--color", "-q",
    "--quiet", "-v", "--verbose", "--yes", "--no-deps", "--no-dotenv", "--unstable", "--timestamp",
];
/// How many recipes are read for one command.
const MAX_RECIPES: usize = 64;

/// `just [OPTION…] [NAME=value…] [RECIPE [ARGUMENT…]]…`
pub fn read(call: &mut Invocation) -> Option<Ran> {
    let args = call.leading(VALUED);
    if !args.has_only(ORDINARY_OPTIONS) {
        return None;
    }
    let invoked_in = call.dir()?.to_owned();
    let interpreter = &mut *call.interpreter;
    let mut file = find_file(interpreter, &args, &invoked_in)?;
    let mut justfile = Justfile::default();
    justfile.add_file(interpreter, &file, 0)?;

    let operands = args.operands.iter();
    let overrides = operands.take_while(|word| word.text.contains('=')).count();
    let (overrides, words) = args.operands.split_at(overrides);
    let mut words: Vec<String> = words.iter().map(text_of).collect();
    // `just db::reset` is `just db reset`.
    if let Some(first) = words.first().cloned() {
        words.splice(..1, first.split("::").map(str::to_owned));
    }
    while let Some(name) = words.first()
        && let Some(path) = justfile.modules.get(name)
    {
        file = module_file(interpreter, &file, name, path.as_deref())?;
        justfile = Justfile::default();
        justfile.add_file(interpreter, &file, 0)?;
        words.remove(0);
    }
    let mut runner = Runner {
        justfile: &justfile,
        args: &args,
        variables: variables(&justfile, file.parent()?, overrides),
        dir: working_directory(interpreter, &args, &justfile, &file)?,
        invoked_in,
        sequence: Sequence::new(interpreter),
        done: BTreeSet::new(),
    };
    let calls = named_recipes(&justfile, &words)?;
    interpreter.enter_script(&file, &words.join(" "), |interpreter| {
        for (recipe, arguments) in calls {
            runner.run(interpreter, recipe, arguments);
        }
        Ran::default()
    });
    Some(runner.sequence.finish())
}

fn text_of(word: &Value) -> String {
    word.literal().unwrap_or(UNKNOWN_TEXT).to_owned()
}

fn find_file(interpreter: &Interpreter, args: &Args, dir: &Path) -> Option<PathBuf> {
    if let Some(file) = args.value(FILE_OPTIONS) {
        return Some(dir.join(file.literal()?));
    }
    let dirs = dir.ancestors();
    let mut files = dirs.flat_map(|dir| FILE_NAMES.iter().map(|name| dir.join(name)));
    files.find(|file| interpreter.disk.kind(file).is_some())
}

/// The file of a module that `parent` declares, with or without a path.
fn module_file(
    interpreter: &Interpreter,
    parent: &Path,
    name: &str,
    path: Option<&str>,
) -> Option<PathBuf> {
    let folder = parent.with_file_name(path.unwrap_or(name));
    let plain = parent.with_file_name(path.map_or(format!("{name}.just"), str::to_owned));
    let in_folder = ["mod.just"]
        .iter()
        .chain(FILE_NAMES)
        .map(|it| folder.join(it));
    let mut files = std::iter::once(plain).chain(in_folder);
    files.find(|file| interpreter.disk.kind(file) == Some(FileKind::File))
}

fn working_directory(
    interpreter: &Interpreter,
    args: &Args,
    justfile: &Justfile,
    file: &Path,
) -> Option<PathBuf> {
    let dir = match args.value(DIRECTORY_OPTIONS) {
        Some(dir) => interpreter.path(dir)?,
        None => file.parent()?.to_owned(),
    };
    match justfile.settings.get("working-directory") {
        Some(setting) => Some(dir.join(string_in(setting.first()?)?)),
        None => Some(dir),
    }
}

fn variables(justfile: &Justfile, file_dir: &Path, overrides: &[Value]) -> Variables {
    let mut variables = Variables::new();
    let file_dir = file_dir.to_string_lossy().into_owned();
    variables.insert("justfile_directory()".into(), file_dir);
    for (name, expression) in &justfile.assignments {
        let prefix = format!("{name}=");
        let value = match overrides.iter().rfind(|it| it.text.starts_with(&prefix)) {
            Some(word) => text_of(&word.tail(prefix.len())),
            None => value_of(expression, &variables),
        };
        variables.insert(name.clone(), value);
    }
    variables
}

fn value_of(expression: &[String], variables: &Variables) -> String {
    let tokens: Vec<&str> = expression.iter().map(String::as_str).collect();
    evaluate(&tokens, variables)
}

/// Each recipe in `words`, with the arguments that it takes. `None` if just would reject the command.
fn named_recipes<'j, 'w>(
    justfile: &'j Justfile,
    mut words: &'w [String],
) -> Option<Vec<(&'j Recipe, &'w [String])>> {
    if words.is_empty() {
        return Some(vec![(justfile.default_recipe()?, words)]);
    }
    let mut calls = Vec::new();
    while let Some((name, rest)) = words.split_first() {
        let recipe = justfile.recipe(name)?;
        let count = match recipe.parameters.last() {
            Some(last) if last.takes_rest => rest.len(),
            _ => rest.len().min(recipe.parameters.len()),
        };
        let mut missing = recipe.parameters.iter().skip(count);
        if missing.any(|parameter| parameter.default.is_none() && !parameter.takes_rest) {
            return None;
        }
        calls.push((recipe, &rest[..count]));
        words = &rest[count..];
    }
    Some(calls)
}

/// One run of just, part of the way through.
struct Runner<'j> {
    justfile: &'j Justfile,
    args: &'j Args,
    variables: Variables,
    dir: PathBuf,
    invoked_in: PathBuf,
    sequence: Sequence,
    /// A recipe runs only once with the same arguments, which also ends a cycle.
    done: BTreeSet<(&'j str, Vec<String>)>,
}

impl<'j> Runner<'j> {
    fn run(&mut self, interpreter: &mut Interpreter, recipe: &'j Recipe, arguments: &[String]) {
        if self.done.len() >= MAX_RECIPES || !self.done.insert((&recipe.name, arguments.to_vec())) {
            return;
        }
        let asks = recipe.has_attribute("confirm") || recipe.has_attribute("confirm()");
        if asks && !self.args.has(&["--yes"]) {
            self.sequence.doubt_the_rest();
        }
        let variables = self.with_parameters(recipe, arguments);
        let (later, earlier): (Vec<_>, Vec<_>) = recipe
            .dependencies
            .iter()
            .partition(|it| it.runs_afterwards);
        self.run_dependencies(interpreter, &earlier, &variables);
        self.run_body(interpreter, recipe, arguments, &variables);
        self.run_dependencies(interpreter, &later, &variables);
    }

    fn with_parameters(&self, recipe: &Recipe, arguments: &[String]) -> Variables {
        let mut variables = self.variables.clone();
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let value = match (arguments.get(index), &parameter.default) {
                (Some(_), _) if parameter.takes_rest => arguments[index..].join(" "),
                (Some(argument), _) => argument.clone(),
                (None, Some(default)) => value_of(default, &variables),
                (None, None) if parameter.takes_rest => String::new(),
                (None, None) => UNKNOWN_TEXT.to_owned(),
            };
            variables.insert(parameter.name.clone(), value);
        }
        variables
    }

    fn run_dependencies(
        &mut self,
        interpreter: &mut Interpreter,
        dependencies: &[&Dependency],
        variables: &Variables,
    ) {
        if self.args.has(&["--no-deps"]) {
            return;
        }
        for dependency in dependencies {
            let tokens = &dependency.arguments;
            let is_computed = tokens
                .iter()
                .any(|it| matches!(it.as_str(), "+" | "/" | "("));
            let arguments: Vec<String> = if is_computed {
                vec![UNKNOWN_TEXT.to_owned(); tokens.len()]
            } else {
                tokens.chunks(1).map(|it| value_of(it, variables)).collect()
            };
            if let Some(recipe) = self.justfile.recipe(&dependency.name) {
                self.run(interpreter, recipe, &arguments);
            }
        }
    }

    fn run_body(
        &mut self,
        interpreter: &mut Interpreter,
        recipe: &Recipe,
        arguments: &[String],
        variables: &Variables,
    ) {
        let lines = recipe.lines.iter().map(|line| interpolate(line, variables));
        let body = lines.collect::<Vec<_>>().join("\n");
        let Some(shell) = self.shell_for(recipe, &body) else {
            return;
        };
        // A recipe with `#!` is one script. In any other, each line has a shell of its own.
        let joined = body.replace("\\\n", " ");
        let commands = if body.starts_with("#!") {
            vec![body.as_str()]
        } else {
            joined.lines().collect()
        };
        let dir = interpreter
            .disk
            .resolve(Path::new("/"), &self.dir_for(recipe));
        let has_positional_arguments = recipe.has_attribute("positional-arguments")
            || self.justfile.settings.contains_key("positional-arguments");
        for command in commands {
            let source = command.trim_start_matches(['@', '-']);
            let step = Step {
                may_fail: command[..command.len() - source.len()].contains('-'),
                ..Step::default()
            };
            self.sequence.add(interpreter, step, |interpreter| {
                start_shell_in(interpreter, &dir);
                shell.apply(interpreter);
                if has_positional_arguments {
                    let arguments = arguments.iter().map(Value::known).collect();
                    interpreter.scope.set(ARGUMENTS, arguments);
                }
                interpreter.script_commands(source, Stream::default())
            });
        }
    }

    /// `None` if the recipe is in another language.
    fn shell_for(&self, recipe: &Recipe, body: &str) -> Option<ShellCommand> {
        if body.starts_with("#!") {
            return ShellCommand::from_first_line(body);
        }
        if recipe.has_attribute("script") {
            return None;
        }
        match self.justfile.settings.get("shell") {
            Some(list) => ShellCommand::from_words(list.iter().filter_map(|it| string_in(it))),
            None => ShellCommand::from_words(["sh", "-cu"]),
        }
    }

    fn dir_for(&self, recipe: &Recipe) -> PathBuf {
        if recipe.has_attribute("no-cd") {
            return self.invoked_in.clone();
        }
        self.dir
            .join(recipe.attribute("working-directory").unwrap_or("."))
    }
}
