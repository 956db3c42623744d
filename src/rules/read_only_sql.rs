use serde_json::Value;

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{Action, Call, EffectKind};
use crate::sql;
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "read-only-sql",
    summary: "Lets only statements that read reach a database, and caps their rows.",
    explanation: "With `sql.read_only`, it covers the tools in `sql.tools` and database clients in the shell. Every \
        statement must read: `SELECT … INTO`, a `WITH` that changes data, row locks and well-known functions with side \
        effects are denied, as are statements in a file, which cannot be seen. With `sql.max_rows`, a missing `LIMIT` \
        is added and a larger one lowered. SQL is tokenised, so strings and comments never match. A function of your \
        own may still write: connect with a read-only role as well. An SQLite or DuckDB database in memory or \
        in a temporary directory is not covered, unless it opens another.",
    policy: "[sql]\nread_only = true",
    fires: &[
        "psql -c 'SELECT 1; UPDATE t SET a = 1 WHERE b'",
        "sqlite3 app.db 'INSERT INTO t VALUES (1)'",
        "psql -f fix.sql",
    ],
    passes: &["psql -c \"SELECT 'update' FROM t\"", "psql -c '\\dt'"],
    check,
    ..Rule::DEFAULTS
};

const ARGUMENT_NAMES: &str = "sql query queries statement statements sql_query sqlquery q";
const FIRST_WORDS: &str =
    "select with insert update delete merge replace create alter drop truncate grant revoke call";
const LOADERS: &str = "createdb dropdb createuser dropuser pg_restore mysqlimport";
const NEXT: &str =
    "send only statements that read (SELECT, SHOW, EXPLAIN), and give the user any change to run.";

fn check(cx: &Context) -> Option<Finding> {
    let (call, policy) = (cx.before()?, &cx.policy().sql);
    let refusal = policy.read_only.then(|| refusal(cx, call)).flatten();
    refusal.or_else(|| cap(cx, call, policy.max_rows?))
}

fn refusal(cx: &Context, call: &Call) -> Option<Finding> {
    let given = arguments(cx, call).flat_map(|(_, value)| strings(value));
    let loader = || {
        cx.effects()
            .runs()
            .find(|run| text::among(&run.program, LOADERS))
            .map(|run| run.program.clone())
    };
    if let Some(write) = given
        .chain(in_commands(cx))
        .find_map(sql::first_write)
        .or_else(loader)
    {
        let what = format!(
            "The database is read-only here, and this call has {}.",
            text::excerpt(&write, 60)
        );
        return Some(Finding::deny(what, NEXT));
    }
    cx.effects()
        .kinds()
        .find(|kind| matches!(kind, EffectKind::Sql(None)))?;
    let what = "The database is read-only here, and these statements cannot be seen.";
    Some(Finding::deny(
        what,
        format!("put them in the command itself; {NEXT}"),
    ))
}

fn cap(cx: &Context, call: &Call, max_rows: usize) -> Option<Finding> {
    let mut changed: Vec<(&String, Value)> = arguments(cx, call)
        .map(|(key, value)| (key, capped(value, max_rows)))
        .filter(|(key, new)| call.input[*key] != *new)
        .collect();
    let queries: Vec<_> = in_commands(cx)
        .filter_map(|query| Some((query.trim(), sql::limited(query.trim(), max_rows)?)))
        .collect();
    if let (Action::Shell(shell), false) = (&call.action, queries.is_empty()) {
        let key = call
            .input
            .iter()
            .find(|(_, value)| value.as_str() == Some(&shell.command));
        // Only a query that stands in the command as it is, once, can be changed there safely.
        let command = queries
            .iter()
            .try_fold(shell.command.clone(), |command, (old, new)| {
                (command.matches(old).count() == 1).then(|| command.replace(old, new))
            });
        let Some(((key, _), command)) = key.zip(command) else {
            let what = format!(
                "The policy allows {max_rows} rows from a query, and this one may return more."
            );
            return Some(Finding::note(
                what,
                format!("end queries with LIMIT {max_rows}."),
            ));
        };
        changed.push((key, command.into()));
    }
    let what = format!(
        "The policy allows {max_rows} rows from a query, so this one needs LIMIT {max_rows}."
    );
    let what = if cx.host().rewrite_input {
        what.replace("needs", "was given")
    } else {
        what
    };
    let finding = Finding::note(
        what,
        format!("keep to LIMIT {max_rows}; for more, aggregate, or page with OFFSET."),
    );
    let acts: Vec<Act> = changed
        .into_iter()
        .map(|(key, value)| Act::SetArgument {
            key: key.clone(),
            value,
        })
        .collect();
    (!acts.is_empty()).then_some(Finding { acts, ..finding })
}

fn in_commands<'a>(cx: &Context<'a>) -> impl Iterator<Item = &'a str> {
    cx.effects().kinds().filter_map(|kind| {
        if let EffectKind::Sql(text) = kind {
            text.as_deref()
        } else {
            None
        }
    })
}

/// The arguments of a named tool that hold SQL: by their names, or else by their first words.
fn arguments<'a>(cx: &Context, call: &'a Call) -> impl Iterator<Item = (&'a String, &'a Value)> {
    let is_sql_tool = cx.policy().sql.tools.matches(&call.tool);
    let is_named = |key: &str| text::among(&key.to_lowercase(), ARGUMENT_NAMES);
    let has_named = call.input.keys().any(|key| is_named(key));
    let looks_like_sql = |text: &&str| {
        let first = text.trim_start().split_once(char::is_whitespace);
        first.is_some_and(|(word, _)| text::among(&word.to_lowercase(), FIRST_WORDS))
    };
    let holds_sql = move |key: &str, value| {
        if has_named {
            is_named(key)
        } else {
            strings(value).iter().any(looks_like_sql)
        }
    };
    call.input
        .iter()
        .filter(move |(key, value)| is_sql_tool && holds_sql(key, value))
}

/// In an object, such as `{ sql, params }`, only the fields that are named for SQL.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| text::among(key, ARGUMENT_NAMES))
            .flat_map(|(_, field)| strings(field))
            .collect(),
        _ => Vec::new(),
    }
}

fn capped(value: &Value, max_rows: usize) -> Value {
    match value {
        Value::String(query) => {
            sql::limited(query, max_rows).map_or_else(|| value.clone(), Value::String)
        }
        Value::Array(items) => items.iter().map(|item| capped(item, max_rows)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key.clone(), capped(field, max_rows)))
            .collect(),
        other => other.clone(),
    }
}
