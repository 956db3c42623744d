//! A run of `make`: which targets it makes, and the commands of their recipes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::file::{Makefile, RecipeLine, Rule, commands_in};
use super::variables::text_of_word;
use crate::shell::args::Args;
use crate::shell::interpreter::{Interpreter, Ran, UNKNOWN_TEXT};
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::scripts::sequence::{Sequence, Step, start_shell_in};
use crate::shell::programs::scripts::shell_file::ShellCommand;
use crate::shell::value::Stream;
use crate::util::text;

const FILE_NAMES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];
const FILE_OPTIONS: &[&str] = &["-f", "--file", "--makefile"];
const DIRECTORY_OPTIONS: &[&str] = &["-C", "--directory"];
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "-f", "--file", "--makefile", "-C", "--directory", "-I", "--include-dir", "-o", "-W",
];
/// With one of these, no recipe is run.
#[rustfmt::skip]
const ONLY_LOOKS: &[&str] = &[
    "-n", "--dry-run", "--just-print", "--recon", "-q", "--question", "-t", "--touch", "-h", "--help",
    "-v", "--version",
];
/// How long a chain of prerequisites may be, and how many targets are looked at.
const MAX_DEPTH: usize = 32;
const MAX_TARGETS: usize = 2000;

/// Whether a target's recipe runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Remade {
    Never,
    Perhaps,
    Surely,
}

/// `make [OPTION…] [NAME=value…] [TARGET…]`
pub fn read(call: &mut Invocation) -> Option<Ran> {
    let args = call.args(VALUED);
    if args.has(ONLY_LOOKS) {
        return None;
    }
    let mut dir = call.dir()?.to_owned();
    let interpreter = &mut *call.interpreter;
    for step in args.values(DIRECTORY_OPTIONS) {
        let next = interpreter.disk.resolve(&dir, Path::new(step.literal()?));
        dir = interpreter.disk.follow(&next);
    }
    let file = find_file(interpreter, &args, &dir)?;
    let (mut makefile, mut goals) = from_command_line(interpreter, &args, dir);
    makefile.add_file(interpreter, &file, 0)?;
    if goals.is_empty() {
        let chosen = makefile.variables.value(interpreter, ".DEFAULT_GOAL");
        goals.push(chosen.or(makefile.first_target.clone())?);
    }

    let mut sequence = Sequence::new(interpreter);
    if makefile.may_stop {
        sequence.doubt_the_rest();
    }
    let mut build = Build {
        remakes_all: args.has(&["-B", "--always-make"]),
        ignores_errors: args.has(&["-i", "--ignore-errors"]) || makefile.has(".IGNORE"),
        makefile,
        sequence,
        made: BTreeMap::new(),
    };
    interpreter.enter_script(&file, &goals.join(" "), |interpreter| {
        for goal in &goals {
            build.make(interpreter, goal, false, 0);
        }
        Ran::default()
    });
    Some(build.sequence.finish())
}

fn find_file(interpreter: &Interpreter, args: &Args, dir: &Path) -> Option<PathBuf> {
    if let Some(file) = args.value(FILE_OPTIONS) {
        return Some(dir.join(file.literal()?));
    }
    let mut files = FILE_NAMES.iter().map(|name| dir.join(name));
    files.find(|file| interpreter.disk.kind(file).is_some())
}

/// A Makefile with only the variables that are set before it is read, and the targets that are named.
fn from_command_line(
    interpreter: &Interpreter,
    args: &Args,
    dir: PathBuf,
) -> (Makefile, Vec<String>) {
    let mut makefile = Makefile::default();
    let variables = &mut makefile.variables;
    let mut goals = Vec::new();
    // A make that a recipe starts gets the same variables.
    let mut nested_make = "make".to_owned();
    for operand in &args.operands {
        if let Some((name, _)) = operand.text.split_once('=') {
            let value = text_of_word(&operand.tail(name.len() + 1)).to_owned();
            nested_make += &format!(" {}", text::shell_word(&format!("{name}={value}")));
            variables.overrides.insert(name.to_owned(), value);
        } else if operand.text.parse::<usize>().is_err() {
            // A number is that of `-j 4`.
            goals.push(text_of_word(operand).to_owned());
        }
    }
    variables.set("MAKE", &nested_make);
    variables.set("MAKECMDGOALS", &goals.join(" "));
    variables.set("RM", "rm -f");
    variables.set("CURDIR", &dir.to_string_lossy());
    if let Some(pwd) = interpreter.scope.settings.dir.known() {
        variables.set("PWD", &pwd.to_string_lossy());
    }
    if let Some(home) = interpreter.home() {
        variables.set("HOME", &home);
    }
    makefile.dir = dir;
    (makefile, goals)
}

struct Prerequisite {
    name: String,
    /// Its rule is under a condition that we cannot evaluate.
    is_doubtful: bool,
    /// It stands after `|`.
    only_orders: bool,
}

/// One run of make, part of the way through.
struct Build {
    makefile: Makefile,
    remakes_all: bool,
    ignores_errors: bool,
    sequence: Sequence,
    /// The targets that have been met. Each is made only once, which also ends a cycle.
    made: BTreeMap<String, Remade>,
}

impl Build {
    /// Makes `target`, after its prerequisites. `is_doubtful` says that it may not be asked for.
    fn make(
        &mut self,
        interpreter: &mut Interpreter,
        target: &str,
        is_doubtful: bool,
        depth: usize,
    ) -> Remade {
        if let Some(&remade) = self.made.get(target) {
            return remade;
        }
        if depth > MAX_DEPTH || self.made.len() > MAX_TARGETS {
            return Remade::Perhaps;
        }
        self.made.insert(target.to_owned(), Remade::Never);
        let outer_variables = self.makefile.variables.local.clone();
        self.set_own_variables(interpreter, target);

        let mut remade = self.is_remade_in_any_case(interpreter, target);
        let prerequisites = self.prerequisites(target);
        for prerequisite in &prerequisites {
            let is_doubtful = is_doubtful || prerequisite.is_doubtful;
            let newer = self.make(interpreter, &prerequisite.name, is_doubtful, depth + 1);
            if !prerequisite.only_orders {
                // We do not compare the times of files, so any prerequisite may be the newer.
                remade = remade.max(newer).max(Remade::Perhaps);
            }
        }
        if is_doubtful {
            remade = remade.min(Remade::Perhaps);
        }
        if remade != Remade::Never {
            let sources = prerequisites.iter().filter(|it| !it.only_orders);
            let names: Vec<&str> = sources.map(|it| it.name.as_str()).collect();
            let local = &mut self.makefile.variables.local;
            local.insert("@".into(), target.to_owned());
            local.insert(
                "<".into(),
                names.first().copied().unwrap_or_default().into(),
            );
            local.insert("^".into(), names.join(" "));
            self.run_recipe(interpreter, target, remade == Remade::Perhaps);
        }
        self.makefile.variables.local = outer_variables;
        self.made.insert(target.to_owned(), remade);
        remade
    }

    /// Sets the variables of `target: NAME = text`, which its prerequisites get too.
    fn set_own_variables(&mut self, interpreter: &Interpreter, target: &str) {
        let mut own = Vec::new();
        for rule in self.makefile.rules_for(target) {
            if let Some(assignment) = &rule.assignment {
                let text = if rule.is_doubtful {
                    UNKNOWN_TEXT.to_owned()
                } else {
                    self.makefile.variables.text_after(interpreter, assignment)
                };
                own.push((assignment.name.clone(), text));
            }
        }
        self.makefile.variables.local.extend(own);
    }

    /// A target that is a file, and exists, is up to date unless a prerequisite says otherwise.
    fn is_remade_in_any_case(&self, interpreter: &Interpreter, target: &str) -> Remade {
        if self.makefile.rules_for(target).next().is_none() {
            return Remade::Never;
        }
        if self.remakes_all || self.makefile.is_phony(target) {
            return Remade::Surely;
        }
        let path = interpreter
            .disk
            .resolve(&self.makefile.dir, Path::new(target));
        match interpreter.disk.kind(&path) {
            Some(_) => Remade::Never,
            None => Remade::Surely,
        }
    }

    fn prerequisites(&self, target: &str) -> Vec<Prerequisite> {
        let mut prerequisites = Vec::new();
        for rule in self.makefile.rules_for(target) {
            for (group, names) in rule.prerequisites.split(|name| name == "|").enumerate() {
                prerequisites.extend(names.iter().map(|name| Prerequisite {
                    name: name.clone(),
                    is_doubtful: rule.is_doubtful,
                    only_orders: group > 0,
                }));
            }
        }
        prerequisites
    }

    fn run_recipe(&mut self, interpreter: &mut Interpreter, target: &str, is_doubtful: bool) {
        let makefile = &self.makefile;
        let Some(shell) = recipe_shell(interpreter, makefile) else {
            return;
        };
        let lines = recipe(makefile, target);
        // The whole recipe is expanded before any of it is run.
        if lines.iter().any(|line| line.text.contains("$(error")) {
            self.sequence.doubt_the_rest();
        }
        let mut commands = Vec::new();
        for line in lines {
            let expanded = makefile.variables.expand(interpreter, &line.text);
            for command in commands_in(&expanded) {
                commands.push(Command::parse(&command, is_doubtful || line.is_doubtful));
            }
        }
        if makefile.has(".ONESHELL") {
            commands = Vec::from_iter(commands.into_iter().reduce(Command::joined));
        }
        for mut command in commands {
            command.step.may_fail |= self.ignores_errors;
            self.sequence.add(interpreter, command.step, |interpreter| {
                start_shell_in(interpreter, &makefile.dir);
                shell.apply(interpreter);
                interpreter.script_commands(&command.source, Stream::default())
            });
        }
    }
}

/// The lines of a target's recipe. Of two ordinary rules with a recipe, the later one counts.
fn recipe<'m>(makefile: &'m Makefile, target: &str) -> Vec<&'m RecipeLine> {
    let mut lines = Vec::new();
    let has_recipe = |rule: &&Rule| !rule.recipe.is_empty();
    for rule in makefile.rules_for(target).filter(has_recipe) {
        if !rule.is_additional {
            lines.clear();
        }
        lines.extend(&rule.recipe);
    }
    lines
}

/// The shell that runs recipes. `None` if it is a program of another kind.
fn recipe_shell(interpreter: &Interpreter, makefile: &Makefile) -> Option<ShellCommand> {
    let value = |name: &str| makefile.variables.value(interpreter, name);
    // One that has to be searched for is nearly always bash.
    let shell = value("SHELL").filter(|shell| !shell.contains(UNKNOWN_TEXT));
    let flags = value(".SHELLFLAGS").unwrap_or_default();
    let words = shell.as_deref().unwrap_or("sh").split_whitespace();
    ShellCommand::from_words(words.chain(flags.split_whitespace()))
}

/// What one shell is given.
struct Command {
    source: String,
    step: Step,
}

impl Command {
    /// Takes off the `@`, `-` and `+` that are addressed to make.
    fn parse(line: &str, is_doubtful: bool) -> Command {
        let source = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
        let step = Step {
            is_doubtful,
            may_fail: line[..line.len() - source.len()].contains('-'),
        };
        let source = source.to_owned();
        Command { source, step }
    }

    fn joined(mut self, next: Command) -> Command {
        self.source.push('\n');
        self.source.push_str(&next.source);
        self.step.is_doubtful |= next.step.is_doubtful;
        self
    }
}
