//! Finds the parts of a statement that the database carries out.
//!
//! The first keyword does not tell all: `EXPLAIN DELETE` deletes nothing, and a query that starts
//! with `WITH` may hold a `DELETE`.

use super::token::{Token, contains_any};

/// The keywords that can start what an `EXPLAIN` explains.
const EXPLAINED_VERBS: &[&str] = &[
    "select", "with", "insert", "update", "delete", "merge", "create", "execute",
];

const CHANGING_VERBS: &[&str] = &["insert", "update", "delete", "merge"];

/// The part that is executed. After `EXPLAIN` that is nothing, unless it says `ANALYZE`.
pub fn executed<'t, 'a>(statement: &'t [Token<'a>]) -> &'t [Token<'a>] {
    if !statement.first().is_some_and(|first| first.is("explain")) {
        return statement;
    }
    let Some(verb) = statement
        .iter()
        .position(|token| token.is_any(EXPLAINED_VERBS))
    else {
        return &[];
    };
    let (options, explained) = statement.split_at(verb);
    if contains_any(options, &["analyze", "analyse"]) {
        explained
    } else {
        &[]
    }
}

/// The changes to data within or after the statement's `WITH`.
///
/// Each slice starts at its verb, and runs to the end of the whole statement.
pub fn nested_changes<'t, 'a>(statement: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let searched = if contains_any(statement, &["with"]) {
        statement
    } else {
        &[]
    };
    (1..searched.len())
        .filter(|&index| starts_change(&searched[index - 1..]))
        .map(|index| &searched[index..])
}

/// Whether the tokens start like `(DELETE FROM` or `) UPDATE t`, and not like a function's call.
fn starts_change(tokens: &[Token]) -> bool {
    let [parenthesis, verb, next, ..] = tokens else {
        return false;
    };
    parenthesis.is_any(&["(", ")"]) && verb.is_any(CHANGING_VERBS) && next.is_name()
}
