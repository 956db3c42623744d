//! The usual file and shell calls in inline Python and JavaScript, where their paths are literal.

use std::collections::BTreeMap;

use super::copying;
use super::tokens::{Token, tokenize};
use crate::model::{EffectKind, Lines, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::interpreter::{Context, Interpreter};
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};
use crate::util::text::among;
use crate::util::url;

/// Notes the effects of `source`, and returns the files that it prints.
pub fn read_inline_code(interpreter: &mut Interpreter, source: &str) -> Stream {
    let (tokens, shell) = (tokenize(source), interpreter.scope.mark());
    let mut code = Code {
        interpreter,
        variables: BTreeMap::new(),
        read: Vec::new(),
        printed: Stream::default(),
    };
    let mut printing_until_depth = None;
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        match (token, &tokens[at + 1..]) {
            (Token::Mark('('), _) => depth += 1,
            (Token::Mark(')'), _) => {
                depth = depth.saturating_sub(1);
                printing_until_depth = printing_until_depth.filter(|&outer| outer < depth);
            }
            (Token::Name(name), [Token::Mark('='), value @ ..]) if depth == 0 => {
                let path = code.path(value).map(|(path, _)| path);
                code.variables.insert(name, path);
            }
            (Token::Name("print" | "log"), [Token::Mark('('), ..]) => {
                printing_until_depth = printing_until_depth.or(Some(depth))
            }
            (Token::Name(name), rest)
                if printing_until_depth.is_some() && is_environment(name, &tokens[..at]) =>
            {
                code.interpreter
                    .emit(EffectKind::Variable(variable_named(rest)));
            }
            (Token::Name(name), [Token::Mark('('), arguments @ ..]) => {
                let owner = match &tokens[..at] {
                    [.., Token::Name(owner), Token::Mark('.')] => owner,
                    _ => "",
                };
                code.call(owner, name, arguments, printing_until_depth.is_some());
            }
            (Token::Name(name), [Token::Mark('.'), Token::Name(method), Token::Mark('('), ..]) => {
                if let Some(Some(path)) = code.variables.get(name).cloned() {
                    code.method(&path, method, printing_until_depth.is_some());
                }
            }
            _ => {}
        }
    }
    code.interpreter.scope.restore(shell);
    code.printed
}

fn is_environment(name: &str, before: &[Token]) -> bool {
    among(name, "environ getenv")
        || name == "env" && before.ends_with(&[Token::Name("process"), Token::Mark('.')])
}

/// The variable that follows `os.environ` or `process.env`. `None` stands for all of them.
fn variable_named(tokens: &[Token]) -> Option<String> {
    use Token::{Mark, Name, Text};
    match tokens {
        [Mark('[' | '('), Text(name), ..] | [Mark('.'), Name("get"), Mark('('), Text(name), ..] => {
            name.clone()
        }
        [Mark('.'), Name(_), Mark('('), ..] => None,
        [Mark('.'), Name(name), ..] => Some((*name).to_owned()),
        _ => None,
    }
}

const MAX_PATH_BYTES: usize = 4096;

struct Code<'r, 'a, 's> {
    interpreter: &'r mut Interpreter<'a>,
    variables: BTreeMap<&'s str, Option<String>>,
    /// Files read so far: writing one of them back is an edit.
    read: Vec<String>,
    printed: Stream,
}

impl Code<'_, '_, '_> {
    /// A path that is the whole of the expression at the start of `tokens`, and what follows it.
    fn path<'t, 's>(&self, tokens: &'t [Token<'s>]) -> Option<(String, &'t [Token<'s>])> {
        let tokens = if let [
            Token::Name("path" | "file" | "src" | "dst"),
            Token::Mark('='),
            value @ ..,
        ] = tokens
        {
            value
        } else {
            tokens
        };
        let (path, rest) = self.joined(tokens, '/', 0)?;
        matches!(
            rest.first(),
            None | Some(Token::Mark(',' | ')' | ';' | '\n'))
        )
        .then_some((path, rest))
    }

    /// Parts of a path with `separator` between them.
    fn joined<'t, 's>(
        &self,
        tokens: &'t [Token<'s>],
        separator: char,
        depth: usize,
    ) -> Option<(String, &'t [Token<'s>])> {
        let (mut path, mut rest) = self.part(tokens, depth)?;
        while rest.first() == Some(&Token::Mark(separator)) {
            let (name, after) = self
                .part(&rest[1..], depth)
                .filter(|_| path.len() < MAX_PATH_BYTES)?;
            (path, rest) = (format!("{path}/{name}"), after);
        }
        Some((path, rest))
    }

    fn part<'t, 's>(
        &self,
        mut tokens: &'t [Token<'s>],
        depth: usize,
    ) -> Option<(String, &'t [Token<'s>])> {
        use Token::{Mark, Name, Text};
        for _ in 0..3 {
            if let [
                Name("pathlib" | "os" | "path" | "Path"),
                Mark('.'),
                rest @ ..,
            ]
            | [
                Name("require"),
                Mark('('),
                Text(_),
                Mark(')'),
                Mark('.'),
                rest @ ..,
            ] = tokens
            {
                tokens = rest;
            }
        }
        let home = || self.interpreter.disk.real.home()?.to_str();
        match tokens {
            [Text(text), rest @ ..] => Some((text.clone()?, rest)),
            [Name("home" | "homedir"), Mark('('), Mark(')'), rest @ ..] => {
                Some((home()?.to_owned(), rest))
            }
            [
                Name(function @ ("Path" | "join" | "str" | "expanduser")),
                Mark('('),
                inner @ ..,
            ] if depth < 4 => {
                let (path, [Mark(')'), rest @ ..]) = self.joined(inner, ',', depth + 1)? else {
                    return None;
                };
                Some((
                    if *function == "expanduser" {
                        path.replacen('~', home()?, 1)
                    } else {
                        path
                    },
                    rest,
                ))
            }
            [Name(name), rest @ ..] => Some((self.variables.get(name)?.clone()?, rest)),
            _ => None,
        }
    }

    fn call(&mut self, owner: &str, name: &str, arguments: &[Token], printing: bool) {
        if among(name, "run call check_call check_output Popen") && owner == "subprocess"
            || among(name, "system popen execSync")
        {
            return self.shell(arguments);
        }
        let Some((path, rest)) = self.path(arguments) else {
            return;
        };
        let file = Value::known(&path);
        if url::is_url(&path)
            && (among(owner, "requests httpx axios http https")
                || among(name, "fetch urlopen urlretrieve Request"))
        {
            return self.interpreter.reach(&file);
        }
        let option = |wanted: &str| {
            rest.iter()
                .take_while(|token| **token != Token::Mark(')'))
                .any(|token| *token == Token::Name(wanted))
        };
        let from_files = among(owner, "os fs fse promises Deno") || name.ends_with("Sync");
        match name {
            "rmtree" | "rimraf" | "removeSync" | "emptyDirSync" => {
                self.interpreter.delete(&file, true)
            }
            "rm" | "rmSync" | "rmdir" | "rmdirSync" if from_files || owner.is_empty() => {
                self.interpreter.delete(&file, option("recursive"))
            }
            "unlink" | "unlinkSync" => self.interpreter.delete(&file, false),
            "remove" if from_files => self.interpreter.delete(&file, option("recursive")),
            "writeFile" | "writeFileSync" | "truncateSync" => {
                self.method(&path, "write_text", printing)
            }
            "appendFile" | "appendFileSync" => self.interpreter.write(&file, &WriteKind::Append),
            "mkdir" | "mkdirSync" | "makedirs" => {
                self.interpreter.write(&file, &WriteKind::MakeDirectory)
            }
            "chdir" => {
                self.interpreter.scope.settings.dir = self
                    .interpreter
                    .path(&file)
                    .map_or_else(Dir::unknown, Dir::Known)
            }
            "move" | "rename" | "renameSync" if from_files || owner == "shutil" => {
                if let Some((to, _)) = rest.get(1..).and_then(|rest| self.path(rest)) {
                    copying::move_all(
                        self.interpreter,
                        &Args::parse(&[Value::known("--"), file, Value::known(to)], &[]),
                    );
                }
            }
            "readFile" | "readFileSync" | "read_csv" | "read_json" => {
                self.method(&path, "read_text", printing)
            }
            "Path" => {
                if let [Token::Mark(')'), Token::Mark('.'), Token::Name(method), ..] = rest {
                    self.method(&path, method, printing);
                }
            }
            "open" if owner.is_empty() || owner == "io" => match rest {
                [Token::Mark(','), Token::Text(Some(mode)), ..]
                | [
                    Token::Mark(','),
                    Token::Name("mode"),
                    _,
                    Token::Text(Some(mode)),
                    ..,
                ] if !mode.starts_with('r') => {
                    if mode.starts_with('w') {
                        self.method(&path, "write_text", printing)
                    } else {
                        self.interpreter.write(&file, &WriteKind::Append)
                    }
                }
                _ => self.method(&path, "read_text", printing),
            },
            _ => {}
        }
    }

    /// A method of `pathlib.Path`.
    fn method(&mut self, path: &str, method: &str, printing: bool) {
        let file = Value::known(path);
        match method {
            "unlink" => self.interpreter.delete(&file, false),
            "write_text" | "write_bytes" => {
                let edits = self.read.iter().rev().take(64).any(|read| read == path);
                self.interpreter.write(
                    &file,
                    &if edits {
                        WriteKind::Change {
                            anchors: Vec::new(),
                        }
                    } else {
                        WriteKind::Replace
                    },
                );
            }
            "read_text" | "read_bytes" => {
                let content = self.interpreter.read(&file, Lines::Some, View::Shown, None);
                self.read.push(file.text);
                if printing {
                    self.printed.append(content);
                }
            }
            _ => {}
        }
    }

    /// A command given as one text or as a list of words.
    fn shell(&mut self, arguments: &[Token]) {
        let command = match arguments {
            [Token::Mark('['), items @ ..] => {
                let items = items
                    .iter()
                    .take(256)
                    .take_while(|token| **token != Token::Mark(']'));
                let words = items
                    .filter(|token| !matches!(token, Token::Mark(',' | '\n')))
                    .map(|token| match token {
                        Token::Text(Some(word)) => crate::util::text::shell_word(word).into_owned(),
                        _ => "${_}".to_owned(),
                    });
                words.collect::<Vec<_>>().join(" ")
            }
            _ => self
                .path(arguments)
                .map(|(command, _)| command)
                .unwrap_or_default(),
        };
        let context = Context {
            conditional: true,
            ..self.interpreter.context
        };
        self.interpreter.within(context, |interpreter| {
            interpreter.subshell(|interpreter| {
                interpreter.deeper(|interpreter| interpreter.script(&command, Stream::default()))
            })
        });
    }
}
