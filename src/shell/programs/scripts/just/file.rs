//! Takes a justfile apart into its settings, variables and recipes.

use std::collections::BTreeMap;
use std::path::Path;

use super::expression::{string_in, tokens};
use crate::shell::interpreter::Interpreter;

/// How deeply files may import each other.
const MAX_IMPORT_DEPTH: usize = 4;

/// An expression, as its tokens.
pub type Expression = Vec<String>;

/// A justfile, with the files that it imports.
#[derive(Default)]
pub struct Justfile {
    /// `set NAME := …`
    pub settings: BTreeMap<String, Expression>,
    /// In the order of the file.
    pub assignments: Vec<(String, Expression)>,
    pub recipes: Vec<Recipe>,
    aliases: BTreeMap<String, String>,
    /// The name of each `mod`, and the path that it gives, if any.
    pub modules: BTreeMap<String, Option<String>>,
}

#[derive(Default)]
pub struct Recipe {
    pub name: String,
    /// The tokens of the `[…]` lines above it.
    pub attributes: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub dependencies: Vec<Dependency>,
    /// Without their indentation.
    pub lines: Vec<String>,
}

pub struct Parameter {
    pub name: String,
    pub default: Option<Expression>,
    /// It is written with `*` or `+`, and takes all remaining arguments.
    pub takes_rest: bool,
}

pub struct Dependency {
    pub name: String,
    /// A token each.
    pub arguments: Vec<String>,
    /// It stands after `&&`, and runs after the recipe.
    pub runs_afterwards: bool,
}

impl Recipe {
    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|token| token == name)
    }

    /// The string that an attribute is given, as in `[working-directory: 'web']`.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let at = self.attributes.iter().position(|token| token == name)?;
        string_in(self.attributes.get(at + 2)?)
    }

    /// Several recipes may share a name, each for its own systems.
    fn is_for_this_system(&self) -> bool {
        const SYSTEMS: &[&str] = &["linux", "macos", "windows", "unix", "openbsd"];

        !SYSTEMS.iter().any(|system| self.has_attribute(system))
            || self.has_attribute(std::env::consts::OS)
            || self.has_attribute(std::env::consts::FAMILY)
    }
}

impl Justfile {
    pub fn recipe(&self, name: &str) -> Option<&Recipe> {
        let name = self.aliases.get(name).map_or(name, String::as_str);
        self.recipes.iter().rfind(|recipe| recipe.name == name)
    }

    /// What `just` alone runs.
    pub fn default_recipe(&self) -> Option<&Recipe> {
        let marked = self.recipes.iter().find(|it| it.has_attribute("default"));
        marked.or(self.recipes.first())
    }

    /// Adds what `file` says. Returns `None` if it cannot be read.
    pub fn add_file(&mut self, shell: &mut Interpreter, file: &Path, depth: usize) -> Option<()> {
        let text = shell.open_script(file)?;
        let mut lines = text.lines().peekable();
        let mut attributes = Vec::new();
        let mut imports = Vec::new();
        while let Some(line) = lines.next() {
            let mut indented = Vec::new();
            while let Some(line) = lines.next_if(|it| it.is_empty() || it.starts_with([' ', '\t']))
            {
                indented.push(line);
            }
            match tokens(line).as_slice() {
                [] => {}
                ["[", rest @ ..] => attributes.extend(owned(rest)),
                ["import", .., name] if string_in(name).is_some() => {
                    imports.extend(string_in(name))
                }
                head if head.contains(&":=") || !head.contains(&":") => {
                    attributes.clear();
                    self.add_definition(head);
                }
                head => {
                    let recipe = parse_recipe(head, &indented, std::mem::take(&mut attributes));
                    self.recipes
                        .extend(recipe.filter(Recipe::is_for_this_system));
                }
            }
        }
        for name in imports.into_iter().filter(|_| depth < MAX_IMPORT_DEPTH) {
            self.add_file(shell, &file.with_file_name(name), depth + 1);
        }
        Some(())
    }

    fn add_definition(&mut self, tokens: &[&str]) {
        match tokens {
            ["alias", name, ":=", recipe] => {
                self.aliases.insert((*name).into(), (*recipe).into());
            }
            ["mod", "?", name, path @ ..] | ["mod", name, path @ ..] if *name != ":=" => {
                let path = path.first().and_then(|path| string_in(path));
                self.modules.insert((*name).into(), path.map(str::to_owned));
            }
            ["set", name, ":=", "false"] => {
                self.settings.remove(*name);
            }
            ["set", name, ":=", value @ ..] | ["set", name, value @ ..] if *name != ":=" => {
                self.settings.insert((*name).into(), owned(value));
            }
            ["export", name, ":=", value @ ..] | [name, ":=", value @ ..] => {
                self.assignments.push(((*name).into(), owned(value)));
            }
            _ => {}
        }
    }
}

fn owned(tokens: &[&str]) -> Vec<String> {
    tokens.iter().map(|token| (*token).to_owned()).collect()
}

/// `@name parameter…: dependency… && dependency…`, and the lines below it.
fn parse_recipe(head: &[&str], body: &[&str], attributes: Vec<String>) -> Option<Recipe> {
    let head = head.strip_prefix(&["@"]).unwrap_or(head);
    let (signature, dependencies) = head.split_at(head.iter().position(|token| *token == ":")?);
    let (name, parameters) = signature.split_first()?;
    let first_line = body.iter().find(|line| !line.trim().is_empty());
    let indentation = first_line.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    let lines = body
        .iter()
        .map(|line| line.strip_prefix(indentation).unwrap_or(line));
    Some(Recipe {
        name: (*name).to_owned(),
        attributes,
        parameters: parse_parameters(parameters),
        dependencies: parse_dependencies(&dependencies[1..]),
        lines: lines
            .skip_while(|it| it.is_empty())
            .map(str::to_owned)
            .collect(),
    })
}

fn parse_parameters(tokens: &[&str]) -> Vec<Parameter> {
    let mut parameters: Vec<Parameter> = Vec::new();
    let mut takes_rest = false;
    let mut tokens = tokens.iter().copied();
    while let Some(token) = tokens.next() {
        match (token, parameters.last_mut()) {
            ("*" | "+", _) => takes_rest = true,
            ("$", _) => {}
            ("=", Some(last)) => last.default = Some(owned(tokens.next().as_slice())),
            // The default is computed, so it is unknown.
            ("(", Some(last)) => {
                last.default = Some(Vec::new());
                tokens.find(|token| *token == ")");
            }
            (name, _) => parameters.push(Parameter {
                name: name.to_owned(),
                default: None,
                takes_rest,
            }),
        }
    }
    parameters
}

fn parse_dependencies(tokens: &[&str]) -> Vec<Dependency> {
    let mut dependencies = Vec::new();
    let mut runs_afterwards = false;
    let mut tokens = tokens.iter().copied();
    while let Some(token) = tokens.next() {
        let call: Vec<&str> = match token {
            "&&" => {
                runs_afterwards = true;
                continue;
            }
            "(" => tokens.by_ref().take_while(|token| *token != ")").collect(),
            name => vec![name],
        };
        if let Some((name, arguments)) = call.split_first() {
            dependencies.push(Dependency {
                name: (*name).to_owned(),
                arguments: owned(arguments),
                runs_afterwards,
            });
        }
    }
    dependencies
}
