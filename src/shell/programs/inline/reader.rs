//! Goes through the tokens of inline code once, and notes the effect of each call that it knows.
//!
//! Control flow is ignored: every call counts, in the order in which it is written.

use super::paths::{ParsedPath, PathEvaluator};
use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::tokenize;
use crate::model::{EffectKind, Lines, View, WriteKind};
use crate::shell::args::Args;
use crate::shell::interpreter::{Context, Interpreter};
use crate::shell::programs::behavior::CHANGE;
use crate::shell::programs::copying;
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};
use crate::util::{text, url};

/// `remove` and `rename` are common names, which are about files only in these modules.
const FILE_MODULES: &[&str] = &["os", "fs", "fse", "promises", "Deno"];
const HTTP_MODULES: &[&str] = &["requests", "httpx", "axios", "http", "https"];
const HTTP_FUNCTIONS: &[&str] = &["fetch", "urlopen", "urlretrieve", "Request"];

/// These start a command if they belong to Python's `subprocess`.
const SUBPROCESS_FUNCTIONS: &[&str] = &["run", "call", "check_call", "check_output", "Popen"];
/// These start a command, whichever module they belong to.
const SHELL_FUNCTIONS: &[&str] = &["system", "popen", "execSync"];

/// A write is compared with this many of the latest reads.
const MAX_REMEMBERED_READS: usize = 64;
/// A command that is given as a list is read up to this many tokens.
const MAX_COMMAND_TOKENS: usize = 256;

/// Notes the effects of `source`, and returns the files that it prints.
pub fn read_inline_code(interpreter: &mut Interpreter, source: &str) -> Stream {
    let tokens = tokenize(source);
    // The code may change its directory, but not the shell's.
    let shell_before = interpreter.scope.mark();
    let mut reader = Reader {
        paths: PathEvaluator::new(interpreter.disk.real),
        interpreter,
        depth: 0,
        print_depth: None,
        files_read: Vec::new(),
        printed: Stream::default(),
    };
    for at in 0..tokens.len() {
        let (before, ahead) = tokens.split_at(at);
        reader.step(before, ahead);
    }
    reader.interpreter.scope.restore(shell_before);
    reader.printed
}

struct Reader<'i, 'a, 's> {
    interpreter: &'i mut Interpreter<'a>,
    paths: PathEvaluator<'s, 'a>,
    /// How many parentheses are open.
    depth: usize,
    /// While inside `print(…)` or `console.log(…)`, the depth just outside it.
    print_depth: Option<usize>,
    files_read: Vec<String>,
    printed: Stream,
}

/// `module.name(…)`. The module is empty if the function stands alone.
#[derive(Clone, Copy)]
struct Function<'s> {
    module: &'s str,
    name: &'s str,
}

impl Function<'_> {
    fn starts_command(self) -> bool {
        SHELL_FUNCTIONS.contains(&self.name)
            || (self.module == "subprocess" && SUBPROCESS_FUNCTIONS.contains(&self.name))
    }

    fn makes_request(self) -> bool {
        HTTP_MODULES.contains(&self.module) || HTTP_FUNCTIONS.contains(&self.name)
    }

    /// Node's blocking file functions are known by their ending, however they were imported.
    fn is_from_file_module(self) -> bool {
        FILE_MODULES.contains(&self.module) || self.name.ends_with("Sync")
    }
}

impl<'s> Reader<'_, '_, 's> {
    /// Looks at the first token of `ahead`.
    fn step(&mut self, before: &[Token<'s>], ahead: &[Token<'s>]) {
        match ahead {
            [Mark('('), ..] => self.depth += 1,
            [Mark(')'), ..] => self.close_parenthesis(),
            // Inside parentheses, `name=value` is an argument and sets no variable.
            [Name(name), Mark('='), value @ ..] if self.depth == 0 => {
                self.paths.assign(name, value)
            }
            [Name("print" | "log"), Mark('('), ..] => {
                self.print_depth.get_or_insert(self.depth);
            }
            [Name(name), rest @ ..] if self.is_printing() && is_environment(name, before) => {
                self.interpreter
                    .emit(EffectKind::Variable(variable_name(rest)));
            }
            [Name(name), Mark('('), arguments @ ..] => {
                let module = match before {
                    [.., Name(module), Mark('.')] => module,
                    _ => "",
                };
                self.call(Function { module, name }, arguments);
            }
            [Name(variable), Mark('.'), Name(method), Mark('('), ..] => {
                if let Some(path) = self.paths.variable(variable) {
                    // In `p.write_text(p.read_text() + "…")`, the read comes first.
                    if reads_back(variable, ahead) {
                        self.files_read.push(path.to_owned());
                    }
                    self.path_method(&Value::known(path), method);
                }
            }
            _ => {}
        }
    }

    fn close_parenthesis(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        if self
            .print_depth
            .is_some_and(|outside| self.depth <= outside)
        {
            self.print_depth = None;
        }
    }

    fn is_printing(&self) -> bool {
        self.print_depth.is_some()
    }

    fn call(&mut self, function: Function, arguments: &[Token<'s>]) {
        if function.starts_command() {
            self.start_command(arguments);
            return;
        }
        let Some(ParsedPath { path, rest }) = self.paths.evaluate(arguments) else {
            return;
        };
        let first_argument = Value::known(path);
        if url::is_url(&first_argument.text) && function.makes_request() {
            self.interpreter.reach(&first_argument);
        } else {
            self.file_function(function, &first_argument, rest);
        }
    }

    /// A call whose first argument is `file`. `rest` is what follows that argument.
    fn file_function(&mut self, function: Function, file: &Value, rest: &[Token<'s>]) {
        let is_about_files = function.is_from_file_module();
        match function.name {
            "rmtree" | "rimraf" | "removeSync" | "emptyDirSync" => {
                self.interpreter.delete(file, true)
            }
            "rm" | "rmSync" | "rmdir" | "rmdirSync"
                if is_about_files || function.module.is_empty() =>
            {
                self.interpreter.delete(file, asks_for_recursion(rest));
            }
            "remove" if is_about_files => self.interpreter.delete(file, asks_for_recursion(rest)),
            "unlink" | "unlinkSync" => self.interpreter.delete(file, false),
            "writeFile" | "writeFileSync" | "truncateSync" => self.overwrite(file),
            "appendFile" | "appendFileSync" => self.interpreter.write(file, &WriteKind::Append),
            "mkdir" | "mkdirSync" | "makedirs" => {
                self.interpreter.write(file, &WriteKind::MakeDirectory)
            }
            "move" | "rename" | "renameSync" if is_about_files || function.module == "shutil" => {
                self.rename(file, rest);
            }
            "readFile" | "readFileSync" | "read_csv" | "read_json" => self.read(file),
            "open" if matches!(function.module, "" | "io") => self.open(file, rest),
            "chdir" => {
                let dir = self.interpreter.path(file);
                self.interpreter.scope.settings.dir = dir.map_or_else(Dir::unknown, Dir::Known);
            }
            "Path" => {
                if let [Mark(')'), Mark('.'), Name(method), ..] = rest {
                    self.path_method(file, method);
                }
            }
            _ => {}
        }
    }

    /// A method of Python's `pathlib.Path`.
    fn path_method(&mut self, file: &Value, method: &str) {
        match method {
            "unlink" => self.interpreter.delete(file, false),
            "write_text" | "write_bytes" => self.overwrite(file),
            "read_text" | "read_bytes" => self.read(file),
            _ => {}
        }
    }

    /// Python's `open(FILE, MODE)`, which reads by default.
    fn open(&mut self, file: &Value, rest: &[Token]) {
        let mode = match rest {
            [Mark(','), Text(Some(mode)), ..] => mode,
            [Mark(','), Name("mode"), _, Text(Some(mode)), ..] => mode,
            _ => "r",
        };
        match mode.chars().next() {
            Some('r') => self.read(file),
            Some('w') => self.overwrite(file),
            _ => self.interpreter.write(file, &WriteKind::Append),
        }
    }

    fn read(&mut self, file: &Value) {
        let content = self.interpreter.read(file, Lines::Some, View::Shown, None);
        self.files_read.push(file.text.clone());
        if self.is_printing() {
            self.printed.append(content);
        }
    }

    /// Writing back a file that the code has read is an edit, and does not discard the file.
    fn overwrite(&mut self, file: &Value) {
        let mut latest_reads = self.files_read.iter().rev().take(MAX_REMEMBERED_READS);
        let kind = if latest_reads.any(|path| *path == file.text) {
            CHANGE.clone()
        } else {
            WriteKind::Replace
        };
        self.interpreter.write(file, &kind);
    }

    fn rename(&mut self, file: &Value, rest: &[Token<'s>]) {
        let [_comma, second_argument @ ..] = rest else {
            return;
        };
        if let Some(new_name) = self.paths.evaluate(second_argument) {
            let words = [
                Value::known("--"),
                file.clone(),
                Value::known(new_name.path),
            ];
            copying::move_all(self.interpreter, &Args::parse(&words, &[]));
        }
    }

    /// Reads a command that is given as one string or as a list of words.
    fn start_command(&mut self, arguments: &[Token<'s>]) {
        let command = match arguments {
            [Mark('['), items @ ..] => command_from_list(items),
            _ => {
                let string = self.paths.evaluate(arguments);
                string.map(|string| string.path).unwrap_or_default()
            }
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

/// Spells `"rm", "-r", name]` as a shell would have it. What is computed becomes a variable, whose
/// value is unknown there too.
fn command_from_list(items: &[Token]) -> String {
    let mut words = Vec::new();
    for token in items.iter().take(MAX_COMMAND_TOKENS) {
        match token {
            Mark(']') => break,
            Mark(',' | '\n') => {}
            Text(Some(word)) => words.push(text::shell_word(word)),
            _ => words.push("${_}".into()),
        }
    }
    words.join(" ")
}

/// Whether the remaining arguments of a call have Node's `{ recursive: true }`.
fn asks_for_recursion(rest: &[Token]) -> bool {
    let mut arguments = rest.iter().take_while(|token| **token != Mark(')'));
    arguments.any(|token| *token == Name("recursive"))
}

/// `os.environ`, `os.getenv` or `process.env`.
fn is_environment(name: &str, before: &[Token]) -> bool {
    match name {
        "environ" | "getenv" => true,
        "env" => before.ends_with(&[Name("process"), Mark('.')]),
        _ => false,
    }
}

/// The variable that is picked by the tokens after `os.environ` or `process.env`. `None` stands
/// for all of them.
fn variable_name(tokens: &[Token]) -> Option<String> {
    match tokens {
        [Mark('[' | '('), Text(name), ..] => name.clone(),
        [Mark('.'), Name("get"), Mark('('), Text(name), ..] => name.clone(),
        // Any other method, such as `items()`, may show them all.
        [Mark('.'), Name(_), Mark('('), ..] => None,
        [Mark('.'), Name(name), ..] => Some((*name).to_owned()),
        _ => None,
    }
}

/// Whether the first argument of the method call in `ahead` starts with a read of the same file.
fn reads_back(variable: &str, ahead: &[Token]) -> bool {
    matches!(
        ahead.get(4..),
        Some([Name(name), Mark('.'), Name("read_text" | "read_bytes"), ..]) if *name == variable
    )
}
