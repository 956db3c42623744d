//! Makes nodes of the syntax tree from what the grammar has matched.

use super::syntax::{
    Argument, Branch, Command, Expression, Link, Operator, Redirect, Source, Stage, Statement, Step,
};
use crate::shell::syntax::Operator as ChainOperator;

/// The suffixes of numbers, each 1024 times the one before.
const MULTIPLIERS: &[&str] = &["", "kb", "mb", "gb", "tb", "pb"];

/// What may follow a command's name.
pub enum Element {
    Arguments(Vec<Argument>),
    Redirect(Option<Redirect>),
}

pub fn command(name: Expression, elements: Vec<Element>) -> Stage {
    let mut arguments = Vec::new();
    let mut redirects = Vec::new();
    for element in elements {
        match element {
            Element::Arguments(more) => arguments.extend(more),
            Element::Redirect(redirect) => redirects.extend(redirect),
        }
    }
    Stage {
        source: Source::Command(Command { name, arguments }),
        redirects,
    }
}

/// What follows the first stage of a statement.
pub enum Continuation {
    Assignment(Option<Operator>, Statement),
    Chain {
        stages: Vec<Stage>,
        links: Vec<Link>,
        in_background: bool,
    },
}

pub fn statement(first: Stage, continuation: Continuation) -> Result<Statement, &'static str> {
    match continuation {
        Continuation::Assignment(operator, value) => match first.source {
            Source::Expression(target) => Ok(Statement::Assign {
                target,
                operator,
                value: Box::new(value),
            }),
            Source::Command(_) => Err("a variable"),
        },
        Continuation::Chain {
            stages,
            links,
            in_background,
        } => {
            let first = Link {
                operator: ChainOperator::And,
                stages: prepended(first, stages),
            };
            if in_background {
                Ok(Statement::Background(prepended(first, links)))
            } else {
                Ok(Statement::Chain(prepended(first, links)))
            }
        }
    }
}

pub fn prepended<T>(first: T, mut rest: Vec<T>) -> Vec<T> {
    rest.insert(0, first);
    rest
}

pub fn operations(first: Expression, rest: Vec<(Operator, Expression)>) -> Expression {
    if rest.is_empty() {
        return first;
    }
    let first = Box::new(first);
    Expression::Operations { first, rest }
}

pub fn unary(operator: Operator, operand: Expression) -> Expression {
    operations(operand, vec![(operator, Expression::List(Vec::new()))])
}

pub fn access(base: Expression, steps: Vec<Step>) -> Expression {
    if steps.is_empty() {
        return base;
    }
    let base = Box::new(base);
    Expression::Access { base, steps }
}

/// A single item is no list.
pub fn list(mut items: Vec<Expression>) -> Expression {
    match items.len() {
        1 => items.remove(0),
        _ => Expression::List(items),
    }
}

/// `condition ? yes : no`, as the `if` that it stands for.
pub fn choice(condition: Expression, yes: Expression, no: Expression) -> Expression {
    Expression::Statements(vec![Statement::If {
        branches: vec![Branch {
            condition: condition.into(),
            body: vec![yes.into()],
        }],
        otherwise: vec![no.into()],
    }])
}

/// One word or string of these parts. It is bare only if all of them are.
pub fn joined(parts: Vec<Expression>) -> Expression {
    let mut text = String::new();
    let mut is_bare = !parts.is_empty();
    for part in &parts {
        match part {
            Expression::Bare(more) => text.push_str(more),
            Expression::Text(more) => {
                text.push_str(more);
                is_bare = false;
            }
            _ => return Expression::Joined(parts),
        }
    }
    if is_bare {
        Expression::Bare(text)
    } else {
        Expression::Text(text)
    }
}

/// What a backtick and this character stand for.
pub fn escaped(c: char) -> Expression {
    let meant = match c {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        other => other,
    };
    Expression::Text(meant.into())
}

/// The value of a whole number such as `42` or `10MB`.
pub fn number(text: &str) -> Option<i64> {
    let (digits, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = MULTIPLIERS
        .iter()
        .position(|known| known.eq_ignore_ascii_case(suffix))?;
    digits.parse::<i64>().ok()?.checked_mul(1 << (10 * power))
}

/// One spelling of a type's name, so that `[System.IO.File]` and `[io.file]` are the same.
pub fn type_name(written: &str) -> String {
    let name = written.trim().to_lowercase();
    name.strip_prefix("system.").unwrap_or(&name).to_owned()
}
