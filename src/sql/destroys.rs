//! Finds statements that throw data away wholesale.
//!
//! These are `DROP` of something that holds data, `TRUNCATE`, and a `DELETE` or an `UPDATE` that
//! spares no row. A change that picks its rows is ordinary work, however many it may turn out to touch.

use std::collections::HashSet;
use std::iter;

use super::script::Script;
use super::statement::{executed, nested_changes};
use super::token::{Token, TokenKind};

/// What `ALTER TABLE` can drop without losing data.
#[rustfmt::skip]
const DROPPED_WITHOUT_LOSS: &[&str] = &[
    "constraint", "index", "key", "primary", "foreign", "check", "default", "not", "identity",
    "expression",
];

/// Inside a `DO` block, a statement may follow one of these without a semicolon.
const BLOCK_KEYWORDS: &[&str] = &["begin", "then", "else", "loop"];

/// A condition within more parentheses than this is not looked into.
const MAX_CONDITION_DEPTH: usize = 16;

/// What `text` would destroy, in words that complete "This would …".
///
/// Text that cannot be tokenised to its end is judged as far as it can be.
pub fn destroys(text: &str) -> Option<&'static str> {
    let statements = Script::read(text).statements;
    let is_rolled_back = is_rolled_back(&statements);
    let temporary: HashSet<&str> = statements
        .iter()
        .filter_map(|it| temporary_table(it))
        .collect();
    statements
        .iter()
        .filter(|statement| !only_table_in(statement).is_some_and(|name| temporary.contains(name)))
        .find_map(|statement| match statement.as_slice() {
            [verb, .., body] if verb.is("do") && body.text.starts_with('$') => {
                loss_in_block(body.text)
            }
            _ => loss_in_statement(statement, is_rolled_back),
        })
}

/// The name in `CREATE TEMP TABLE name`. Such a table ends with the connection anyway.
fn temporary_table<'t>(statement: &[Token<'t>]) -> Option<&'t str> {
    let [verb, kind, object, name, ..] = statement else {
        return None;
    };
    (verb.is("create") && kind.is_any(&["temp", "temporary"]) && object.is("table"))
        .then_some(name.text)
}

/// The name in `DROP TABLE name`, `TRUNCATE name` or `DELETE FROM name`.
fn only_table_in<'t>(statement: &[Token<'t>]) -> Option<&'t str> {
    let (name, before) = statement.split_last()?;
    let mut words = before.iter();
    words
        .all(|word| word.is_any(&["drop", "truncate", "delete", "table", "from"]))
        .then_some(name.text)
}

/// Whether the statements are one transaction that ends by undoing itself.
fn is_rolled_back(statements: &[Vec<Token>]) -> bool {
    let [first, .., last] = statements else {
        return false;
    };
    // A longer `ROLLBACK TO name` undoes only a part.
    let ends_in_rollback = last[0].is("rollback") && last.len() <= 2;
    let commits = statements
        .iter()
        .any(|statement| statement[0].is_any(&["commit", "end"]));
    first[0].is_any(&["begin", "start"]) && ends_in_rollback && !commits
}

/// Looks into the body of PostgreSQL's `DO $tag$ … $tag$`.
fn loss_in_block(quoted: &str) -> Option<&'static str> {
    let (tag, _) = quoted[1..].split_once('$')?;
    let quote_length = tag.len() + "$$".len();
    let body = quoted.get(quote_length..quoted.len().checked_sub(quote_length)?)?;
    Script::read(body)
        .statements
        .iter()
        .flat_map(|statement| statement.split(|token| token.is_any(BLOCK_KEYWORDS)))
        .find_map(|statement| loss_in_statement(statement, false))
}

fn loss_in_statement(statement: &[Token], is_rolled_back: bool) -> Option<&'static str> {
    let statement = executed(statement);
    let [verb, object, rest @ ..] = statement else {
        return None;
    };
    if verb.is("truncate") {
        return Some("empty a database table");
    }
    if verb.is("drop") {
        return loss_by_drop(object);
    }
    if verb.is("alter") && object.is("table") {
        return loss_by_alter_table(rest);
    }
    // A rollback undoes a `DELETE` in every database, but not MySQL's `DROP` or `TRUNCATE` above.
    if is_rolled_back {
        return None;
    }
    let mut changes = iter::once(statement).chain(nested_changes(statement));
    changes.find_map(loss_by_change)
}

fn loss_by_change(tokens: &[Token]) -> Option<&'static str> {
    let verb = &tokens[0];
    if verb.is("delete") && takes_every_row(tokens) {
        return Some("delete every row of a database table");
    }
    if is_update(tokens) && takes_every_row(tokens) {
        return Some("overwrite a column in every row of a database table");
    }
    None
}

/// The word also stands in `FOR UPDATE`, `ON UPDATE SET NULL` and an upsert's `DO UPDATE SET`, where
/// no table comes between it and a `SET`.
fn is_update(tokens: &[Token]) -> bool {
    tokens[0].is("update") && find_clause(tokens, &["set"]).is_some_and(|at| at > 1)
}

fn loss_by_drop(object: &Token) -> Option<&'static str> {
    if object.is_any(&["database", "keyspace"]) {
        Some("drop a database")
    } else if object.is("schema") {
        Some("drop a database schema")
    } else if object.is_any(&["table", "tables"]) {
        Some("drop a database table")
    } else if object.is("owned") {
        Some("drop all that a database role owns")
    } else {
        None
    }
}

/// The word `COLUMN` is optional, so whatever is not known to be something else is a column.
fn loss_by_alter_table(actions: &[Token]) -> Option<&'static str> {
    let [_, dropped] = actions
        .array_windows()
        .find(|[verb, object]| verb.is("drop") && !object.is_any(DROPPED_WITHOUT_LOSS))?;
    if dropped.is("partition") {
        return Some("drop part of a database table");
    }
    Some("drop a database column")
}

/// `tokens` start at a verb, and may run past the parenthesis that ends its statement.
fn takes_every_row(tokens: &[Token]) -> bool {
    let verb = &tokens[0];
    let length = tokens
        .iter()
        .take_while(|token| token.depth >= verb.depth)
        .count();
    let change = &tokens[..length];
    if find_clause(change, &["limit", "top", "join"]).is_some() {
        return false;
    }
    let Some(start) = find_clause(change, &["where"]) else {
        return true;
    };
    let end = find_clause(change, &["returning", "order"]).unwrap_or(change.len());
    let condition = change.get(start + 1..end);
    condition.is_some_and(|condition| is_always_true(condition, verb.depth))
}

/// The index of the first of these keywords that is the statement's own, and not a subquery's.
fn find_clause(statement: &[Token], keywords: &[&str]) -> Option<usize> {
    let depth = statement[0].depth;
    statement
        .iter()
        .position(|token| token.depth == depth && token.is_any(keywords))
}

/// Whether a condition is `1 = 1`, `true`, or what `AND`, `OR` and parentheses make of them.
fn is_always_true(condition: &[Token], depth: usize) -> bool {
    split_at_operator(condition, "or", depth).any(|branch| {
        split_at_operator(branch, "and", depth).all(|term| is_term_always_true(term, depth))
    })
}

fn split_at_operator<'t, 'a>(
    tokens: &'t [Token<'a>],
    operator: &str,
    depth: usize,
) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.split(move |token| token.depth == depth && token.is(operator))
}

fn is_term_always_true(term: &[Token], depth: usize) -> bool {
    match term {
        [only] => only.is("true") || (only.kind == TokenKind::Number && !only.is("0")),
        [left, sign, right] if sign.is_any(&["=", "=="]) => left.text == right.text,
        [open, inner @ .., close] if open.is("(") && close.is(")") => {
            // In `(a) = (b)` the first parenthesis and the last are not a pair.
            let is_one_group = inner.iter().all(|token| token.depth > depth);
            depth < MAX_CONDITION_DEPTH && is_one_group && is_always_true(inner, depth + 1)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wholesale_loss_is_found() {
        for text in [
            "drop table if exists `users`",
            "SELECT 1; DROP /* all */ DATABASE app",
            "\\c app\nDROP SCHEMA public CASCADE;",
            ".headers on\nDELETE FROM t;",
            "select 1\\G truncate t",
            "use app\nGO\nTRUNCATE TABLE t\nGO",
            "alter table t drop column a",
            "create temp table t (a int); drop table users, t",
            "alter table t add b int, drop a",
            "delete from t where 1=1",
            "update t set a = 1",
            "UPDATE t SET a = (select b from u where u.id = 1) WHERE true",
            "with x as (update t set a = 1 returning *) select * from x where a = 1",
            "delete from t where a = 2 or (true) returning *",
            "delete from t -- where id = 1",
            "delete from t # where id = 1",
            "with gone as (delete from t returning *) select * from gone where a = 1",
            "explain analyze delete from t",
            "do $$ begin drop table t; end $$",
            "insert into t values ('it\\'s'); drop table t",
            "select 'C:\\'; drop table t",
            "drop table t; select 'never closed",
        ] {
            assert!(destroys(text).is_some(), "{text}");
        }
    }

    #[test]
    fn mentions_and_narrow_changes_pass() {
        for text in [
            "select 'drop table t', \"truncate\", truncate(1.5, 0) -- drop table t",
            "insert into t values ('it\\'s; drop table t; it\\'s')",
            "select $$; drop table t; $$",
            "delete from t where 1=1 and id = 3",
            "delete from t where id in (select id from u)",
            "create table t (a int references u on delete cascade)",
            "alter table t alter a drop not null, drop constraint c",
            "drop index i; drop view v; drop temporary table t",
            "grant delete, truncate on t to app",
            "explain delete from t",
            "update t set a = 1 where id = 7",
            "update t join u on t.id = u.id set t.a = u.a",
            "insert into t values (1) on conflict (id) do update set a = 1",
            "insert into t values (1) on duplicate key update a = 1",
            "merge into t using u on t.id = u.id when matched then update set a = 1",
            "alter table t add foreign key (a) references u on update cascade on delete set null",
            "create trigger x after update on t for each row set new.a = 1",
            "select * from t for update; update statistics t",
            "begin; delete from t; rollback",
            "create temp table t (a int); truncate t; drop table t",
            "\\d+ drop table",
            "",
        ] {
            assert_eq!(destroys(text), None, "{text}");
        }
    }
}
