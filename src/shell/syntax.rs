//! The shape of a command, reduced to what decides its effects.

use std::rc::Rc;

pub type Block = Vec<Statement>;
pub type Word = Vec<Part>;

#[derive(Debug)]
pub struct Statement {
    pub node: Node,
    pub redirects: Vec<Redirect>,
    pub negated: bool,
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

#[derive(Debug)]
pub enum Node {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    /// `export`, `declare`, `local`: the command, and then its assignments.
    Declare {
        words: Vec<Word>,
        assignments: Vec<Assignment>,
    },
    Pipeline(Block),
    /// The first statement's link is `And`.
    Chain(Vec<(Link, Statement)>),
    Subshell(Block),
    Group(Block),
    If {
        branches: Vec<(Block, Block)>,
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
        /// Each with its patterns.
        arms: Vec<(Vec<Word>, Block)>,
    },
    Function {
        name: String,
        body: Rc<Statement>,
    },
    /// Words that are only expanded, as in arithmetic.
    Expand(Vec<Word>),
    Unparsed,
    TooDeep,
    /// Text that would cost too much to parse.
    TooLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    And,
    Or,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    /// One word, unless it is an array.
    pub words: Vec<Word>,
    pub array: bool,
    pub append: bool,
}

#[derive(Debug)]
pub enum Part {
    Text {
        text: String,
        quoted: bool,
    },
    Variable {
        name: String,
        operation: Operation,
        quoted: bool,
    },
    Command {
        body: Block,
        quoted: bool,
    },
    /// `<(…)` or `>(…)`.
    Process(Block),
    /// Something that we do not compute, and the words within it.
    Computed(Vec<Word>),
}

#[derive(Debug)]
pub enum Operation {
    Plain,
    /// `${name:-word}`
    Default(Word),
    /// `${name:?}`
    Required,
    /// `${name%pattern}` and its three siblings.
    Trim {
        pattern: String,
        suffix: bool,
        longest: bool,
    },
    Other(Vec<Word>),
}

#[derive(Debug)]
pub struct Redirect {
    pub descriptor: i32,
    pub kind: RedirectKind,
    pub word: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedirectKind {
    Replace,
    Append,
    Input,
    /// A here-document or a here-string.
    Text,
    /// `>&word`: another descriptor, or a file.
    Duplicate,
}

pub fn quoted(text: impl Into<String>) -> Part {
    Part::Text {
        text: text.into(),
        quoted: true,
    }
}
