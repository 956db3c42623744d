//! Works out the objects that an expression gives, and notes the effects of the commands within it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::object::{Object, Objects};
use super::state::{Done, PowerShell};
use super::truth::Truth;
use super::variables::flattened;
use crate::shell::grammars::powershell::{Entry, Expression, Operator};
use crate::shell::value::Value;

const FILE_TYPES: &[&str] = &["io.fileinfo", "io.directoryinfo"];

impl PowerShell<'_, '_> {
    /// Reads an expression that stands where a command could.
    pub(super) fn expression_statement(&mut self, expression: &Expression) -> Done {
        // `(npm test)` and `$(exit 1)` end as what is in them does.
        if let Expression::Statements(block) = expression {
            return self.deeper(|this| this.block(block));
        }
        let out = self.evaluate(expression);
        self.proving_nothing_new(out)
    }

    pub(super) fn evaluate(&mut self, expression: &Expression) -> Vec<Object> {
        if !self.may_go_on() {
            return Vec::new();
        }
        let object = match expression {
            Expression::Text(text) => Object::text(text),
            Expression::Bare(text) => Object::Text(Value::unquoted(text)),
            Expression::Number(number) => number.map_or_else(Object::unknown, Object::Number),
            Expression::Variable(name) => return self.variable(name),
            Expression::Joined(parts) => self.joined(parts),
            Expression::List(items) => {
                return items.iter().flat_map(|item| self.evaluate(item)).collect();
            }
            Expression::Table(entries) => self.table(entries),
            Expression::Statements(block) | Expression::Array(block) => {
                return self.deeper(|this| this.block(block)).out;
            }
            Expression::Script(script) => Object::Script(Rc::clone(script)),
            Expression::Type(name) => Object::Type(name.clone()),
            Expression::Cast { to, operand } => {
                let objects = self.operand(operand);
                if FILE_TYPES.contains(&to.as_str()) {
                    return self.method(vec![Object::Type(to.clone())], "new", vec![objects]);
                }
                return cast(to, objects);
            }
            Expression::Not(operand) => {
                let objects = self.operand(operand);
                Object::Truth(self.tested(&objects).negated())
            }
            Expression::Negative(operand) => {
                let number = self.operand(operand).single().and_then(Object::number);
                number
                    .and_then(i64::checked_neg)
                    .map_or_else(Object::unknown, Object::Number)
            }
            Expression::Access { base, steps } => return self.access(base, steps),
            Expression::Operations { first, rest } => return self.operations(first, rest),
        };
        vec![object]
    }

    pub(super) fn operand(&mut self, operand: &Expression) -> Vec<Object> {
        self.deeper(|this| this.evaluate(operand))
    }

    fn joined(&mut self, parts: &[Expression]) -> Object {
        let mut whole = Value::default();
        for part in parts {
            whole.append(self.evaluate(part).joined());
        }
        Object::Text(whole)
    }

    fn table(&mut self, entries: &[Entry]) -> Object {
        let mut table = BTreeMap::new();
        let mut is_complete = true;
        for entry in entries {
            let key = self.key(&entry.key);
            let value = self.deeper(|this| this.statement(&entry.value)).out;
            is_complete &= key.is_some();
            table.insert(key.unwrap_or_default(), flattened(value));
        }
        let table = Object::Table(Rc::new(table));
        if is_complete {
            table
        } else {
            Object::made_from([&table])
        }
    }

    /// The name of a member or of a table's entry, in lower case.
    pub(super) fn key(&mut self, name: &Expression) -> Option<String> {
        Some(self.operand(name).single()?.short_text()?.to_lowercase())
    }

    fn operations(&mut self, first: &Expression, rest: &[(Operator, Expression)]) -> Vec<Object> {
        let mut left = self.evaluate(first);
        for (operator, right) in rest {
            if !self.pay_for(&left) {
                break;
            }
            left = match operator {
                Operator::And | Operator::Or => vec![self.logical(&left, *operator, right)],
                Operator::Add if self.is_list(first) => {
                    left.extend(self.evaluate(right));
                    left
                }
                _ => {
                    let right = self.evaluate(right);
                    self.operate(left, *operator, right)
                }
            };
        }
        left
    }

    /// `-and` and `-or` look at their right side only if the left does not decide.
    fn logical(&mut self, left: &[Object], operator: Operator, right: &Expression) -> Object {
        let left = self.tested(left);
        let right = match left {
            Truth::Known(holds) if holds == (operator == Operator::Or) => {
                return Object::known(holds);
            }
            Truth::Known(_) => self.evaluate(right),
            _ => self.possibly(|this| this.evaluate(right)),
        };
        let right = self.tested(&right);
        Object::Truth(match operator {
            Operator::And => left.and(right),
            _ => left.or(right),
        })
    }
}

fn cast(to: &str, objects: Vec<Object>) -> Vec<Object> {
    match to {
        "void" => Vec::new(),
        "bool" => vec![Object::Truth(objects.truth())],
        "int" | "long" => vec![
            objects
                .single()
                .and_then(Object::number)
                .map_or_else(Object::unknown, Object::Number),
        ],
        "string" => vec![Object::Text(objects.joined())],
        "char" | "datetime" | "version" | "xml" => vec![Object::made_from(&objects)],
        _ => objects,
    }
}
