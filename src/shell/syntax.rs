//! The syntax tree of a command, reduced to what decides its effects.
//!
//! `parser/` builds it and `interpreter/` walks it. A script is a [`Block`] of [`Statement`]s, and each
//! argument of a command is a [`Word`] made of [`Part`]s. Constructs that have the same effects share a
//! node: `until` is a `while !`, and `[[ … ]]` is the `test` commands that it stands for.

use std::rc::Rc;

/// The descriptors of standard input and output.
pub const STDIN: i32 = 0;
pub const STDOUT: i32 = 1;

/// Statements that run one after another.
pub type Block = Vec<Statement>;

/// One word before expansion. `"$dir"/a.txt` has two parts: a variable and a text.
pub type Word = Vec<Part>;

/// A command of any kind, with what may surround every command.
#[derive(Debug)]
pub struct Statement {
    pub node: Node,
    pub redirects: Vec<Redirect>,
    /// It starts with `!`.
    pub negated: bool,
    /// It ends with `&`.
    pub background: bool,
}

impl From<Node> for Statement {
    fn from(node: Node) -> Statement {
        Statement {
            node,
            redirects: Vec::new(),
            negated: false,
            background: false,
        }
    }
}

/// The kinds of command.
#[derive(Debug)]
pub enum Node {
    /// `NAME=value program argument`. Either list may be empty.
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    /// `export`, `declare` or `local`. The words name the variables, but do not hold their values.
    Declare {
        words: Vec<Word>,
        assignments: Vec<Assignment>,
    },
    /// `a | b`
    Pipeline(Block),
    /// `a && b || c`
    Chain(Vec<Link>),
    /// `( … )`
    Subshell(Block),
    /// `{ …; }`
    Group(Block),
    If {
        branches: Vec<Branch>,
        otherwise: Block,
    },
    For {
        name: String,
        words: Vec<Word>,
        body: Block,
    },
    While {
        condition: Block,
        body: Block,
    },
    Case {
        word: Word,
        arms: Vec<CaseArm>,
    },
    /// The definition of a function.
    Function {
        name: String,
        body: Rc<Statement>,
    },
    /// Words that are expanded and not run, as in arithmetic. They may still hold commands.
    Expand(Vec<Word>),
    /// Text that does not parse, and so may do anything.
    Unparsed,
    /// Text that is nested more deeply than we read.
    TooDeep,
    /// Text that would cost too much to parse.
    TooLong,
}

impl Node {
    /// A simple command without assignments.
    pub fn command(words: Vec<Word>) -> Node {
        Node::Simple {
            assignments: Vec::new(),
            words,
        }
    }
}

/// A statement in a chain, and the operator before it. The first link's operator is `And`.
#[derive(Debug)]
pub struct Link {
    pub operator: Operator,
    pub statement: Statement,
}

impl Link {
    pub fn new(operator: Operator, statement: Statement) -> Link {
        Link {
            operator,
            statement,
        }
    }
}

/// `&&` or `||`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
}

/// An `if` or an `elif`, and its `then`.
#[derive(Debug)]
pub struct Branch {
    pub condition: Block,
    pub body: Block,
}

/// `a|b) body ;;`
#[derive(Debug)]
pub struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: Block,
}

/// `name=word` or `name=(words)`.
#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    /// Exactly one word, unless it is an array.
    pub words: Vec<Word>,
    pub array: bool,
    /// It is written with `+=`.
    pub append: bool,
}

/// A piece of a word. One that is `quoted` is neither split into fields nor taken as a pattern.
#[derive(Debug)]
pub enum Part {
    /// Text, without its quotes and escapes.
    Text { text: String, quoted: bool },
    /// `$name` or `${name…}`.
    Variable {
        name: String,
        operation: Operation,
        quoted: bool,
    },
    /// `$(…)`, or backticks.
    Command { body: Block, quoted: bool },
    /// `<(…)` or `>(…)`.
    Process(Block),
    /// Something that we do not compute, such as arithmetic, and the words within it.
    Computed(Vec<Word>),
}

impl Part {
    /// Text that is taken as it is.
    pub fn quoted(text: impl Into<String>) -> Part {
        Part::Text {
            text: text.into(),
            quoted: true,
        }
    }

    pub fn variable(name: &str, operation: Operation, quoted: bool) -> Part {
        Part::Variable {
            name: name.to_owned(),
            operation,
            quoted,
        }
    }

    /// Something that we do not compute, and that holds no command.
    pub fn unknown() -> Part {
        Part::Computed(Vec::new())
    }

    /// Stands for the rest of a word that was not read. `reason` is `TooDeep` or `TooLong`.
    pub fn given_up(reason: Node) -> Part {
        Part::Command {
            body: vec![reason.into()],
            quoted: true,
        }
    }
}

/// What an expansion does to a variable's value.
#[derive(Debug)]
pub enum Operation {
    /// Nothing: `$name`.
    Plain,
    /// zsh's `${=name}` and `${~name}`, which are expanded as `$name` is in bash.
    Split,
    /// `${name:-word}`
    Default(Word),
    /// `${name:?}`
    Required,
    Trim(Trim),
    /// Something that we do not compute, and the words within it.
    Other(Vec<Word>),
}

/// `${name#pattern}`, `${name##pattern}`, `${name%pattern}` or `${name%%pattern}`.
#[derive(Debug)]
pub struct Trim {
    pub pattern: String,
    /// It removes a suffix (`%`) rather than a prefix (`#`).
    pub suffix: bool,
    /// It removes the longest match rather than the shortest.
    pub longest: bool,
}

/// `2> errors.txt` has the descriptor 2, the kind `Replace` and the word `errors.txt`.
#[derive(Debug)]
pub struct Redirect {
    pub descriptor: i32,
    pub kind: RedirectKind,
    pub word: Word,
}

/// What a redirection does with its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedirectKind {
    /// `>`
    Replace,
    /// `>|`, which replaces a file in spite of `set -C`.
    Clobber,
    /// `>>`
    Append,
    /// `<`
    Input,
    /// A here-document or a here-string. The word is its text.
    Text,
    /// `>&`. The word is another descriptor, or a file.
    Duplicate,
}
