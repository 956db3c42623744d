//! The syntax tree of a PowerShell script, reduced to what decides its effects.
//!
//! Rows of operators and of members are kept flat, so the tree is only as deep as the text's brackets.

use std::rc::Rc;

use crate::shell::grammars::bounds::Unread;
use crate::shell::syntax::Operator as ChainOperator;

/// Statements that run one after another.
pub type Block = Vec<Statement>;

/// A whole script, the body of a function, or `{ … }` as a value.
#[derive(Debug, Default)]
pub struct Script {
    pub parameters: Vec<Parameter>,
    pub body: Block,
    /// The text between the braces, which is what a native program is given.
    pub source: String,
}

/// `[switch]$Force` or `$Path = 'dist'`, among the parameters of a script.
#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub is_switch: bool,
    pub default: Option<Expression>,
}

#[derive(Debug)]
pub enum Statement {
    /// `a | b && c`. The first link's operator is `And`.
    Chain(Vec<Link>),
    /// A chain that ends with `&`.
    Background(Vec<Link>),
    Assign {
        target: Expression,
        /// The `+` of `+=`, or the like.
        operator: Option<Operator>,
        value: Box<Statement>,
    },
    If {
        branches: Vec<Branch>,
        otherwise: Block,
    },
    /// The patterns are left out, since any arm is taken to be possible.
    Switch {
        subject: Box<Statement>,
        arms: Vec<Block>,
    },
    ForEach {
        variable: String,
        items: Box<Statement>,
        body: Block,
    },
    /// `for`, `while` or `do`.
    Loop {
        start: Block,
        /// The condition, and the step of a `for`.
        each_lap: Block,
        body: Block,
    },
    Try {
        body: Block,
        handlers: Vec<Block>,
        finally: Block,
    },
    Function {
        name: String,
        script: Rc<Script>,
    },
    /// `process { … }`, which runs for each object of the input.
    Process(Block),
    /// `begin { … }` or `end { … }`. A class or an enum is an empty group.
    Group(Block),
    Jump {
        jump: Jump,
        value: Option<Box<Statement>>,
    },
    Unread(Unread),
}

/// A pipeline in a chain, and the operator before it.
#[derive(Debug)]
pub struct Link {
    pub operator: ChainOperator,
    pub stages: Vec<Stage>,
}

/// An `if` or an `elseif`.
#[derive(Debug)]
pub struct Branch {
    pub condition: Statement,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    /// `break` or `continue`.
    Loop,
    Return,
    Exit,
    Throw,
}

/// One part of a pipeline.
#[derive(Debug)]
pub struct Stage {
    pub source: Source,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub enum Source {
    Expression(Expression),
    Command(Command),
}

#[derive(Debug)]
pub struct Command {
    pub name: Expression,
    pub arguments: Vec<Argument>,
}

#[derive(Debug)]
pub enum Argument {
    /// `-Name`, or `-Name:value`. Only the command knows whether the next argument belongs to it.
    Named {
        name: String,
        value: Option<Expression>,
    },
    Plain(Expression),
    /// `@name`, which spreads a table or a list.
    Splat(String),
}

/// `> file` or `2>> file`. One that only merges streams, as `2>&1` does, is left out.
#[derive(Debug)]
pub struct Redirect {
    /// It takes the command's output, and not only its errors or warnings.
    pub takes_output: bool,
    pub appends: bool,
    pub file: Expression,
}

#[derive(Debug)]
pub enum Expression {
    /// Quoted text, without its quotes and escapes.
    Text(String),
    /// Unquoted text among a command's arguments.
    Bare(String),
    /// `None` for a fraction, or a number that is too large.
    Number(Option<i64>),
    /// The name as written, with any drive or scope: `env:TEMP`.
    Variable(String),
    /// `"$dir/a.txt"`, or the same without quotes.
    Joined(Vec<Expression>),
    List(Vec<Expression>),
    Table(Vec<Entry>),
    /// `( … )` or `$( … )`.
    Statements(Block),
    /// `@( … )`
    Array(Block),
    Script(Rc<Script>),
    /// `[IO.File]`, in lower case and without `System.`.
    Type(String),
    Cast {
        to: String,
        operand: Box<Expression>,
    },
    Not(Box<Expression>),
    Negative(Box<Expression>),
    /// `$a.b[0].c()`
    Access {
        base: Box<Expression>,
        steps: Vec<Step>,
    },
    /// `a + b - c`, to be worked out from left to right. A unary operator has an empty list on its right.
    Operations {
        first: Box<Expression>,
        rest: Vec<(Operator, Expression)>,
    },
}

/// `key = value`, in a table.
#[derive(Debug)]
pub struct Entry {
    pub key: Expression,
    pub value: Statement,
}

/// What follows a value without a space.
#[derive(Debug)]
pub enum Step {
    Property(Expression),
    Method {
        name: Expression,
        arguments: Vec<Expression>,
    },
    Index(Expression),
    /// `++` or `--`
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    Add,
    Subtract,
    Multiply,
    Range,
    Format,
    Join,
    Split,
    Replace,
    /// `??`
    Coalesce,
    Compare(Comparison),
    /// One that we do not compute.
    Other,
}

/// `-cnotlike` is `Like`, negated and minding case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub relation: Relation,
    pub negated: bool,
    pub minds_case: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Less,
    Greater,
    Like,
    Match,
    In,
    Contains,
}

impl Operator {
    /// The operator that is written as a dash and this name, in any case.
    pub fn named(name: &str) -> Option<Operator> {
        let name = name.to_ascii_lowercase();
        if let Some(operator) = Operator::plainly_named(&name, false) {
            return Some(operator);
        }
        Operator::plainly_named(name.strip_prefix(['c', 'i'])?, name.starts_with('c'))
    }

    fn plainly_named(name: &str, minds_case: bool) -> Option<Operator> {
        let (relation, negated) = match name {
            "and" => return Some(Operator::And),
            "or" => return Some(Operator::Or),
            "f" => return Some(Operator::Format),
            "join" => return Some(Operator::Join),
            "split" => return Some(Operator::Split),
            "replace" => return Some(Operator::Replace),
            "xor" | "band" | "bor" | "bxor" | "shl" | "shr" | "is" | "isnot" | "as" => {
                return Some(Operator::Other);
            }
            "eq" | "ne" => (Relation::Equal, name == "ne"),
            "lt" | "ge" => (Relation::Less, name == "ge"),
            "gt" | "le" => (Relation::Greater, name == "le"),
            "like" | "notlike" => (Relation::Like, name != "like"),
            "match" | "notmatch" => (Relation::Match, name != "match"),
            "in" | "notin" => (Relation::In, name != "in"),
            "contains" | "notcontains" => (Relation::Contains, name != "contains"),
            _ => return None,
        };
        Some(Operator::Compare(Comparison {
            relation,
            negated,
            minds_case,
        }))
    }
}

impl Statement {
    /// The expression, if that is all there is to the statement.
    pub fn expression(&self) -> Option<&Expression> {
        let Statement::Chain(links) = self else {
            return None;
        };
        let [link] = links.as_slice() else {
            return None;
        };
        match link.stages.as_slice() {
            [
                Stage {
                    source: Source::Expression(expression),
                    ..
                },
            ] => Some(expression),
            _ => None,
        }
    }
}

impl From<Expression> for Statement {
    fn from(expression: Expression) -> Statement {
        let stage = Stage {
            source: Source::Expression(expression),
            redirects: Vec::new(),
        };
        Statement::Chain(vec![Link {
            operator: ChainOperator::And,
            stages: vec![stage],
        }])
    }
}
