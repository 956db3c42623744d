//! Statements that throw data away wholesale.

use super::tokens::{Kind, Script, Token, clauses, executed};

/// What `ALTER TABLE` can drop without losing data.
#[rustfmt::skip]
const NOT_COLUMNS: &[&str] = &[
    "constraint", "index", "key", "primary", "foreign", "check", "default", "not", "identity", "expression",
];

/// What `text` would destroy, completing "This would …". Text that does not tokenise is judged up to there.
pub fn destroys(text: &str) -> Option<&'static str> {
    let script = Script::read(text);
    let starts = |statement: &[Token], words: &[&str]| statement[0].is_any(words);
    let is_rehearsal = script
        .statements
        .first()
        .is_some_and(|first| starts(first, &["begin", "start"]))
        && script
            .statements
            .last()
            .is_some_and(|last| last.len() <= 2 && starts(last, &["rollback"]))
        && !script
            .statements
            .iter()
            .any(|statement| starts(statement, &["commit", "end"]));
    script
        .statements
        .iter()
        .find_map(|statement| match statement.as_slice() {
            [verb, .., body] if verb.is("do") && body.text.starts_with('$') => in_block(body.text),
            statement => in_statement(statement, is_rehearsal),
        })
}

/// PostgreSQL's `DO $$ … $$`, in which a statement may also follow `BEGIN`, `THEN` and the like.
fn in_block(quoted: &str) -> Option<&'static str> {
    let tag_length = quoted[1..].find('$')? + 2;
    let script = Script::read(quoted.get(tag_length..quoted.len().checked_sub(tag_length)?)?);
    let parts = script
        .statements
        .iter()
        .flat_map(|s| s.split(|t| t.is_any(&["begin", "then", "else", "loop"])));
    parts.into_iter().find_map(|part| in_statement(part, false))
}

/// A rollback undoes a `DELETE` everywhere, but not MySQL's `DROP` or `TRUNCATE`.
fn in_statement(statement: &[Token], is_rehearsal: bool) -> Option<&'static str> {
    let statement = executed(statement);
    let [verb, object, rest @ ..] = statement else {
        return None;
    };
    if verb.is("truncate") {
        return Some("empty a database table");
    }
    if verb.is("drop") {
        let objects = [
            ("database", "drop a database"),
            ("keyspace", "drop a database"),
            ("schema", "drop a database schema"),
            ("table", "drop a database table"),
            ("tables", "drop a database table"),
            ("owned", "drop all that a database role owns"),
        ];
        return objects
            .iter()
            .find(|(word, _)| object.is(word))
            .map(|(_, harm)| *harm);
    }
    if verb.is("alter") && object.is("table") {
        let dropped = rest
            .windows(2)
            .find(|pair| pair[0].is("drop") && !pair[1].is_any(NOT_COLUMNS))?;
        let is_partition = dropped[1].is("partition");
        return Some(if is_partition {
            "drop part of a database table"
        } else {
            "drop a database column"
        });
    }
    let empties =
        clauses(statement).any(|clause| clause[0].is("delete") && deletes_every_row(clause));
    (empties && !is_rehearsal).then_some("delete every row of a database table")
}

fn deletes_every_row(clause: &[Token]) -> bool {
    let depth = clause[0].depth;
    let clause = &clause[..clause
        .iter()
        .position(|token| token.depth < depth)
        .unwrap_or(clause.len())];
    let find = |words: &[&str]| {
        clause
            .iter()
            .position(|token| token.depth == depth && token.is_any(words))
    };
    if find(&["limit", "top", "join"]).is_some() {
        return false;
    }
    let Some(start) = find(&["where"]) else {
        return true;
    };
    let end = find(&["returning", "order"]).unwrap_or(clause.len());
    clause
        .get(start + 1..end)
        .is_some_and(|condition| always_holds(condition, depth))
}

/// `1 = 1`, `true`, and what `AND`, `OR` and parentheses make of them.
fn always_holds(condition: &[Token], depth: usize) -> bool {
    const DEEPEST: usize = 16;
    let is = |word| move |token: &Token| token.depth == depth && token.is(word);
    condition.split(is("or")).any(|branch| {
        branch.split(is("and")).all(|term| match term {
            [only] => only.is("true") || (only.kind == Kind::Number && !only.is("0")),
            [left, sign, right] if sign.is_any(&["=", "=="]) => left.text == right.text,
            [open, inner @ .., close] if open.is("(") && close.is(")") && depth < DEEPEST => {
                inner.iter().all(|token| token.depth > depth) && always_holds(inner, depth + 1)
            }
            _ => false,
        })
    })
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
            "alter table t add b int, drop a",
            "delete from t where 1=1",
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
            "begin; delete from t; rollback",
            "\\d+ drop table",
            "",
        ] {
            assert_eq!(destroys(text), None, "{text}");
        }
    }
}
