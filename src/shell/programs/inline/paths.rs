//! Works out the expressions with which inline code usually names a file: a string, a variable,
//! `Path("src") / "a.py"`, `os.path.join(root, "a.py")`, `Path.home()`.

use std::collections::BTreeMap;

use super::tokens::Token::{self, Mark, Name, Text};
use crate::shell::disk::Disk;

/// A path stops growing here, so that `p = p / p` on many lines cannot fill the memory.
const MAX_PATH_BYTES: usize = 4096;
const MAX_NESTED_CALLS: usize = 4;

/// `os.path.join` has two.
const MAX_MODULE_PREFIXES: usize = 3;

/// A path that was read from the start of some tokens.
pub struct ParsedPath<'t, 's> {
    pub path: String,
    /// The tokens after its expression.
    pub rest: &'t [Token<'s>],
}

/// Evaluates path expressions, and remembers the variables that hold paths.
pub struct PathEvaluator<'s, 'a> {
    disk: &'a dyn Disk,
    variables: BTreeMap<&'s str, String>,
}

impl<'s, 'a> PathEvaluator<'s, 'a> {
    pub fn new(disk: &'a dyn Disk) -> Self {
        PathEvaluator {
            disk,
            variables: BTreeMap::new(),
        }
    }

    /// Notes `name = VALUE`. A value that we cannot work out makes the variable unknown again.
    pub fn assign(&mut self, name: &'s str, value: &[Token<'s>]) {
        match self.evaluate(value) {
            Some(parsed) => self.variables.insert(name, parsed.path),
            None => self.variables.remove(name),
        };
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// The path that is the whole of the argument or statement at the start of `tokens`.
    pub fn evaluate<'t>(&self, tokens: &'t [Token<'s>]) -> Option<ParsedPath<'t, 's>> {
        let expression = match tokens {
            // Python's arguments may be given by name.
            [Name("path" | "file" | "src" | "dst"), Mark('='), value @ ..] => value,
            _ => tokens,
        };
        let parsed = self.joined(expression, '/', 0)?;
        match parsed.rest.first() {
            None | Some(Mark(',' | ')' | ';' | '\n')) => Some(parsed),
            Some(_) => None,
        }
    }

    /// Parts of a path with `separator` between them, inside `depth` calls.
    fn joined<'t>(
        &self,
        tokens: &'t [Token<'s>],
        separator: char,
        depth: usize,
    ) -> Option<ParsedPath<'t, 's>> {
        let mut joined = self.part(tokens, depth)?;
        while joined.rest.first() == Some(&Mark(separator)) {
            if joined.path.len() >= MAX_PATH_BYTES {
                return None;
            }
            let next = self.part(&joined.rest[1..], depth)?;
            joined.path.push('/');
            joined.path.push_str(&next.path);
            joined.rest = next.rest;
        }
        Some(joined)
    }

    /// A string, a variable, or a call that builds a path.
    fn part<'t>(&self, tokens: &'t [Token<'s>], depth: usize) -> Option<ParsedPath<'t, 's>> {
        let (path, rest) = match without_modules(tokens) {
            [Text(text), rest @ ..] => (text.clone()?, rest),
            [Name("home" | "homedir"), Mark('('), Mark(')'), rest @ ..] => {
                (self.home()?.to_owned(), rest)
            }
            [Name("Path" | "join" | "str"), Mark('('), inner @ ..] if depth < MAX_NESTED_CALLS => {
                return self.arguments(inner, depth);
            }
            [Name("expanduser"), Mark('('), inner @ ..] if depth < MAX_NESTED_CALLS => {
                let ParsedPath { path, rest } = self.arguments(inner, depth)?;
                (path.replacen('~', self.home()?, 1), rest)
            }
            [Name(name), rest @ ..] => (self.variable(name)?.to_owned(), rest),
            _ => return None,
        };
        Some(ParsedPath { path, rest })
    }

    /// The arguments of a call, joined into one path, up to and with the closing parenthesis.
    fn arguments<'t>(&self, tokens: &'t [Token<'s>], depth: usize) -> Option<ParsedPath<'t, 's>> {
        let ParsedPath { path, rest } = self.joined(tokens, ',', depth + 1)?;
        let rest = rest.strip_prefix(&[Mark(')')])?;
        Some(ParsedPath { path, rest })
    }

    fn home(&self) -> Option<&str> {
        self.disk.home()?.to_str()
    }
}

/// Skips the `os.path.` or `require("path").` before a function's name.
fn without_modules<'t, 's>(mut tokens: &'t [Token<'s>]) -> &'t [Token<'s>] {
    for _ in 0..MAX_MODULE_PREFIXES {
        tokens = match tokens {
            [
                Name("pathlib" | "os" | "path" | "Path"),
                Mark('.'),
                rest @ ..,
            ] => rest,
            [
                Name("require"),
                Mark('('),
                Text(_),
                Mark(')'),
                Mark('.'),
                rest @ ..,
            ] => rest,
            _ => break,
        };
    }
    tokens
}
