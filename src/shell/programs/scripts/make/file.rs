//! Takes a Makefile apart into its variables and its targets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::conditions::Conditions;
use super::variables::{Assignment, Variables, split_outside_brackets};
use crate::shell::interpreter::{Interpreter, UNKNOWN_TEXT};

/// How deeply files may include each other.
const MAX_INCLUDE_DEPTH: usize = 4;
/// How many targets of one rule get its prerequisites and its recipe, and how many prerequisites count.
const MAX_TARGETS_OF_RULE: usize = 64;
const MAX_PREREQUISITES: usize = 256;

/// A Makefile, with the files that it includes.
#[derive(Default)]
pub struct Makefile {
    /// Where make runs.
    pub dir: PathBuf,
    pub variables: Variables,
    pub rules: Vec<Rule>,
    /// For each target, the indices of the rules that name it.
    targets: BTreeMap<String, Vec<usize>>,
    pub first_target: Option<String>,
    /// An `$(error …)` may stop make before it runs anything.
    pub may_stop: bool,
}

/// What one `targets: …` line, and the recipe below it, say.
#[derive(Default)]
pub struct Rule {
    /// Those after a `|` are made first, but are no reason to make the target again.
    pub prerequisites: Vec<String>,
    pub recipe: Vec<RecipeLine>,
    /// `target: NAME = text`
    pub assignment: Option<Assignment>,
    /// It is under a condition that we cannot evaluate.
    pub is_doubtful: bool,
    /// It is written with `::`, so its recipe adds to the target's others and does not replace them.
    pub is_additional: bool,
}

pub struct RecipeLine {
    pub text: String,
    pub is_doubtful: bool,
}

impl Makefile {
    pub fn rules_for(&self, target: &str) -> impl Iterator<Item = &Rule> {
        let indices = self.targets.get(target).into_iter().flatten();
        indices.map(|&index| &self.rules[index])
    }

    /// Whether the file has a rule for a special target such as `.ONESHELL`.
    pub fn has(&self, special: &str) -> bool {
        self.targets.contains_key(special)
    }

    pub fn is_phony(&self, target: &str) -> bool {
        let mut rules = self.rules_for(".PHONY");
        rules.any(|rule| rule.prerequisites.iter().any(|name| name == target))
    }

    /// Adds what `file` says. Returns `None` if it cannot be read.
    pub fn add_file(&mut self, shell: &mut Interpreter, file: &Path, depth: usize) -> Option<()> {
        let text = shell.open_script(file)?;
        let mut lines = joined_lines(&text).into_iter();
        let mut conditions = Conditions::default();
        // The index of the rule to which a line that starts with a tab belongs.
        let mut current: Option<usize> = None;
        while let Some(line) = lines.next() {
            let holds = conditions.hold();
            if let (Some(command), Some(rule)) = (line.strip_prefix('\t'), current) {
                if holds != Some(false) {
                    self.rules[rule].recipe.push(RecipeLine {
                        text: command.to_owned(),
                        is_doubtful: holds.is_none(),
                    });
                }
                continue;
            }
            let line = line.replace("\\\n", " ");
            let line = without_modifiers(without_comment(&line).trim());
            if line.is_empty() || conditions.follow(shell, &self.variables, line) {
                continue;
            }
            let definition = line.strip_prefix("define ");
            let definition = definition.map(|head| multi_line_assignment(head, &mut lines));
            if holds == Some(false) {
                continue;
            }
            current = None;
            if let Some(assignment) = definition.or_else(|| parse_assignment(line)) {
                self.variables.assign(shell, &assignment, holds.is_none());
            } else if let Some(files) = included_files(line) {
                if holds.is_some() && depth < MAX_INCLUDE_DEPTH {
                    self.include(shell, files, depth + 1);
                }
            } else if line.starts_with("$(error") {
                self.may_stop = true;
            } else {
                current = self.add_rule(shell, line, holds.is_none());
            }
        }
        Some(())
    }

    fn include(&mut self, shell: &mut Interpreter, files: &str, depth: usize) {
        for pattern in self.variables.expand(shell, files).split_whitespace() {
            for found in shell.disk.glob(&self.dir, pattern) {
                self.add_file(shell, &self.dir.join(found.spelled), depth);
            }
        }
    }

    /// Adds `targets: prerequisites; command` or `targets: assignment`, and returns the rule's index.
    fn add_rule(&mut self, shell: &Interpreter, line: &str, is_doubtful: bool) -> Option<usize> {
        let (targets, rest) = split_outside_brackets(line, &[':'])?;
        let mut rule = Rule {
            is_doubtful,
            is_additional: rest.starts_with("::"),
            ..Rule::default()
        };
        let rest = rest.trim_start_matches(':');
        let (head, command) = split_outside_brackets(rest, &[';']).unwrap_or((rest, ""));
        if let Some(command) = command.strip_prefix(';') {
            let text = command.to_owned();
            rule.recipe.push(RecipeLine { text, is_doubtful });
        }
        rule.assignment = parse_assignment(without_modifiers(head.trim()));
        if rule.assignment.is_none() {
            let prerequisites = self.variables.expand(shell, head);
            let names = prerequisites.split_whitespace();
            rule.prerequisites = names.take(MAX_PREREQUISITES).map(str::to_owned).collect();
        }

        let index = self.rules.len();
        let targets = self.variables.expand(shell, targets);
        for target in targets.split_whitespace().take(MAX_TARGETS_OF_RULE) {
            let is_ordinary = !target.starts_with('.') && !target.contains('%');
            if is_ordinary && rule.assignment.is_none() {
                self.first_target.get_or_insert_with(|| target.to_owned());
            }
            if !target.contains(UNKNOWN_TEXT) {
                self.targets.entry(target.into()).or_default().push(index);
            }
        }
        self.rules.push(rule);
        Some(index)
    }
}

/// The lines, each with those that a backslash joins to it. The backslashes stay, for the shell.
fn joined_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        match lines.last_mut() {
            Some(last) if last.ends_with('\\') => {
                last.push('\n');
                last.push_str(line.strip_prefix('\t').unwrap_or(line));
            }
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

fn without_comment(line: &str) -> &str {
    split_outside_brackets(line, &['#']).map_or(line, |(before, _)| before)
}

fn without_modifiers(line: &str) -> &str {
    let line = line.strip_prefix("override ").unwrap_or(line);
    line.strip_prefix("export ").unwrap_or(line).trim_start()
}

fn included_files(line: &str) -> Option<&str> {
    line.trim_start_matches(['-', 's']).strip_prefix("include ")
}

/// `NAME = text`, with any of make's operators.
fn parse_assignment(line: &str) -> Option<Assignment> {
    let (head, text) = split_outside_brackets(line, &['='])?;
    let name = head.trim_end_matches([':', '?', '+', '!']);
    if name.trim().contains([':', ' ', '\t', ';']) {
        return None;
    }
    Some(Assignment {
        name: name.trim().to_owned(),
        operator: head[name.len()..].chars().next(),
        text: text[1..].trim().to_owned(),
    })
}

/// `define NAME`, and the lines up to `endef`.
fn multi_line_assignment(head: &str, lines: &mut impl Iterator<Item = String>) -> Assignment {
    let body: Vec<String> = lines.take_while(|line| line.trim() != "endef").collect();
    Assignment {
        name: head.trim_matches([' ', '\t', ':', '=']).to_owned(),
        operator: None,
        text: body.join("\n"),
    }
}

/// The commands in an expanded line of a recipe. A variable may have put several lines there.
pub fn commands_in(expanded: &str) -> Vec<String> {
    joined_lines(expanded)
}
