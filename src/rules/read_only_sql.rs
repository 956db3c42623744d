//! Enforces the policy's `[sql]` table: no statement may write, and no query may return too many
//! rows.
//!
//! Statements come from the arguments of the tools in `sql.tools`, and from database clients on a
//! command line. This file finds them, and [`sql`] judges and rewrites them.

use serde_json::Value;

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{Action, Call, EffectKind, Role};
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

/// The names that tools give to an argument that holds SQL.
#[rustfmt::skip]
const ARGUMENT_NAMES: &[&str] = &[
    "sql", "query", "queries", "statement", "statements", "sql_query", "sqlquery", "q",
];
/// Under any other name, a text is taken for SQL if it starts with one of these.
#[rustfmt::skip]
const FIRST_WORDS: &[&str] = &[
    "select", "with", "insert", "update", "delete", "merge", "replace", "create", "alter", "drop",
    "truncate", "grant", "revoke", "call",
];

/// A query in a command that may return too many rows.
struct LongQuery<'a> {
    written: &'a str,
    /// The same query with a `LIMIT` that the policy allows.
    limited: String,
}

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    let policy = &cx.policy().sql;
    if policy.read_only {
        if let Some(write) = first_write(cx, call) {
            return Some(writes(&write));
        }
        if has_unseen_statements(cx) {
            return Some(cannot_be_seen());
        }
    }
    limit_rows(cx, call, policy.max_rows?)
}

/// The first statement or program that would change the database, as a message names it.
fn first_write(cx: &Context, call: &Call) -> Option<String> {
    let statement = sql_arguments(cx, call)
        .flat_map(|(_, value)| statements_in(value))
        .chain(statements_in_commands(cx))
        .find_map(sql::first_write);
    statement.or_else(|| {
        let mut runs = cx.effects().runs();
        let run = runs.find(|run| run.has_role(Role::ChangesDatabase))?;
        Some(run.program.clone())
    })
}

fn has_unseen_statements(cx: &Context) -> bool {
    cx.effects()
        .kinds()
        .any(|kind| matches!(kind, EffectKind::Sql(None)))
}

fn limit_rows(cx: &Context, call: &Call, max_rows: usize) -> Option<Finding> {
    let mut acts = Vec::new();
    for (key, value) in sql_arguments(cx, call) {
        let limited = limited_value(value, max_rows);
        if limited != *value {
            acts.push(Act::SetArgument {
                key: key.clone(),
                value: limited,
            });
        }
    }
    let long_queries = long_queries_in_commands(cx, max_rows);
    if let Action::Shell(shell) = &call.action
        && !long_queries.is_empty()
    {
        let Some(act) = limit_command(call, &shell.command, &long_queries) else {
            return Some(cannot_be_limited(max_rows));
        };
        acts.push(act);
    }
    if acts.is_empty() {
        return None;
    }
    Some(Finding {
        acts,
        ..rows_limited(cx, max_rows)
    })
}

fn long_queries_in_commands<'a>(cx: &Context<'a>, max_rows: usize) -> Vec<LongQuery<'a>> {
    statements_in_commands(cx)
        .map(str::trim)
        .filter_map(|written| {
            let limited = sql::limited(written, max_rows)?;
            Some(LongQuery { written, limited })
        })
        .collect()
}

/// The change to the call that limits the queries in its command, if one can be made safely.
fn limit_command(call: &Call, command: &str, queries: &[LongQuery]) -> Option<Act> {
    let mut arguments = call.input.iter();
    let (key, _) = arguments.find(|(_, value)| value.as_str() == Some(command))?;
    let mut command = command.to_owned();
    for query in queries {
        // Quotes or variables may have changed the query's spelling, or it may stand there twice.
        if command.matches(query.written).count() != 1 {
            return None;
        }
        command = command.replace(query.written, &query.limited);
    }
    Some(Act::SetArgument {
        key: key.clone(),
        value: command.into(),
    })
}

/// An argument's value with a limit on each query in it.
fn limited_value(value: &Value, max_rows: usize) -> Value {
    match value {
        Value::String(query) => sql::limited(query, max_rows)
            .unwrap_or_else(|| query.clone())
            .into(),
        Value::Array(items) => items
            .iter()
            .map(|item| limited_value(item, max_rows))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key.clone(), limited_value(field, max_rows)))
            .collect(),
        other => other.clone(),
    }
}

fn statements_in_commands<'a>(cx: &Context<'a>) -> impl Iterator<Item = &'a str> {
    cx.effects().kinds().filter_map(|kind| match kind {
        EffectKind::Sql(statements) => statements.as_deref(),
        _ => None,
    })
}

/// The arguments that hold SQL, if the policy names the tool. They are told by their names, or by
/// their first words if none has such a name.
fn sql_arguments<'a>(
    cx: &Context,
    call: &'a Call,
) -> impl Iterator<Item = (&'a String, &'a Value)> {
    let is_sql_tool = cx.policy().sql.tools.matches(&call.tool);
    let goes_by_name = is_sql_tool && call.input.keys().any(|key| is_named_for_sql(key));
    call.input.iter().filter(move |(key, value)| {
        if goes_by_name {
            return is_named_for_sql(key);
        }
        is_sql_tool && statements_in(value).into_iter().any(looks_like_sql)
    })
}

fn is_named_for_sql(key: &str) -> bool {
    ARGUMENT_NAMES.contains(&key.to_lowercase().as_str())
}

fn looks_like_sql(text: &str) -> bool {
    let Some((first_word, _)) = text.trim_start().split_once(char::is_whitespace) else {
        return false;
    };
    FIRST_WORDS.contains(&first_word.to_lowercase().as_str())
}

/// The texts in an argument. Of an object such as `{ sql, params }`, only the SQL field counts.
fn statements_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(statements_in).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| ARGUMENT_NAMES.contains(&key.as_str()))
            .flat_map(|(_, field)| statements_in(field))
            .collect(),
        _ => Vec::new(),
    }
}

const ONLY_READ: &str =
    "send only statements that read (SELECT, SHOW, EXPLAIN), and give the user any change to run.";
/// The most characters of a write that a message quotes.
const MAX_QUOTED: usize = 60;

fn writes(write: &str) -> Finding {
    let write = text::excerpt(write, MAX_QUOTED);
    Finding::deny(
        format!("The database is read-only here, and this call has {write}."),
        ONLY_READ,
    )
}

fn cannot_be_seen() -> Finding {
    Finding::deny(
        "The database is read-only here, and these statements cannot be seen.",
        format!("put them in the command itself; {ONLY_READ}"),
    )
}

fn cannot_be_limited(max_rows: usize) -> Finding {
    Finding::note(
        format!("The policy allows {max_rows} rows from a query, and this one may return more."),
        format!("end queries with LIMIT {max_rows}."),
    )
}

fn rows_limited(cx: &Context, max_rows: usize) -> Finding {
    let verb = if cx.host().rewrite_input {
        "was given"
    } else {
        "needs"
    };
    Finding::note(
        format!(
            "The policy allows {max_rows} rows from a query, so this one {verb} LIMIT {max_rows}."
        ),
        format!("keep to LIMIT {max_rows}; for more, aggregate, or page with OFFSET."),
    )
}
