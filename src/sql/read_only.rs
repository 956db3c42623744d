//! Tells statements that only read from all the others.
//!
//! This works from a list of what is allowed: a statement that is not known to read counts as a
//! write. One that starts like a query is then searched for the ways in which a query can still
//! change something, such as `INTO`, a row lock or a function with effects.

use super::script::Script;
use super::statement::{executed, nested_changes};
use super::token::{Token, contains_any};
use crate::util::paths::wildcard;

/// The tokens with which a query can start.
const QUERY_STARTS: &[&str] = &[
    "select",
    "with",
    "values",
    "table",
    "from",
    "(",
    "summarize",
    "declare",
];

/// These statements only report, or change nothing but the connection.
#[rustfmt::skip]
const HARMLESS_VERBS: &[&str] = &[
    "show", "describe", "desc", "help", "status", "use", "commit", "rollback", "end", "fetch",
    "close", "exit", "quit",
];

/// These statements are harmless unless they have a far-reaching word.
const SESSION_VERBS: &[&str] = &["set", "start", "begin"];

/// With one of these, `SET` or `START` reaches past the connection, or undoes its protection.
#[rustfmt::skip]
const FAR_REACHING_WORDS: &[&str] = &[
    "global", "persist*", "password", "role", "authorization", "write", "*_read_only", "slave",
    "replica",
];

/// Functions that change something, take a lock or hold up the server, even inside a `SELECT`.
#[rustfmt::skip]
const FUNCTIONS_WITH_EFFECTS: &[&str] = &[
    "nextval", "setval", "set_config", "pg_terminate_backend", "pg_cancel_backend",
    "pg_reload_conf", "pg_rotate_logfile", "pg_promote", "pg_switch_wal", "pg_notify", "pg_sleep*",
    "pg_create_*", "pg_drop_*", "pg_backup_*", "pg_stat_*reset*", "pg_*advisory_*", "pg_file_write",
    "pg_file_unlink", "pg_file_rename", "lo_import", "lo_export", "lo_unlink", "lo_creat*",
    "lo_put", "lo_from_bytea", "dblink*", "sleep", "benchmark", "get_lock", "release_lock",
    "sys_exec", "sys_eval", "load_extension", "writefile",
];

/// Pragmas whose argument says what to report on, and is not a new value.
const REPORTING_PRAGMAS: &[&str] = &["*info", "*_list", "*_check"];

/// Pragmas that change the database even without an argument.
const ACTING_PRAGMAS: &[&str] = &["optimize", "wal_checkpoint", "incremental_vacuum"];

/// These commands of a client load data, or run text that we cannot see.
#[rustfmt::skip]
const CLIENT_COMMANDS_WITH_EFFECTS: &[&str] = &[
    "\\i", "\\ir", "\\include", "\\include_relative", "\\.", "\\!", "\\gexec", "\\password",
    "\\lo_import", "\\lo_unlink", ".import", ".read", ".restore", ".shell", ".system", ".load",
];

/// The first thing in `text` that does more than read, in a few words: `UPDATE`, `nextval()`.
///
/// Text that cannot be tokenised to its end may hide anything, so it counts as a write.
pub fn first_write(text: &str) -> Option<String> {
    let script = Script::read(text);
    for statement in &script.statements {
        if let Some(write) = write_in_statement(executed(statement)) {
            return Some(write);
        }
    }
    for command in &script.client_commands {
        if let Some(write) = write_in_client_command(command) {
            return Some(write);
        }
    }
    if !script.is_complete {
        return Some("a quote or a comment that is never closed".into());
    }
    None
}

fn write_in_statement(statement: &[Token]) -> Option<String> {
    let verb = statement.first()?;
    if !is_reading_kind(statement) {
        return Some(verb.text.to_uppercase());
    }
    if let Some(change) = nested_changes(statement).next() {
        return Some(change[0].text.to_uppercase());
    }
    statement
        .array_windows()
        .find_map(|[first, second]| write_in_query(first, second))
}

/// Whether the statement is of a kind that reads, whatever may be nested in it.
fn is_reading_kind(statement: &[Token]) -> bool {
    let verb = &statement[0];
    let arguments = &statement[1..];
    if verb.is("pragma") {
        return pragma_only_reads(arguments);
    }
    if verb.is("copy") {
        // The server's `COPY … TO 'file'` writes a file on the server.
        return export_targets(statement).any(|target| target.is("stdout"));
    }
    if verb.is_any(SESSION_VERBS) {
        return stays_in_session(arguments);
    }
    verb.is_any(QUERY_STARTS) || verb.is_any(HARMLESS_VERBS)
}

/// The write that two neighbouring tokens of a query give away.
fn write_in_query(first: &Token, second: &Token) -> Option<String> {
    if second.is("into") && !first.is_any(&[".", "as"]) {
        return Some("SELECT … INTO".into());
    }
    if first.is("for") && second.is_any(&["update", "share", "no", "key"]) {
        return Some("a row lock".into());
    }
    if second.is("(") && name_matches(first, FUNCTIONS_WITH_EFFECTS) {
        return Some(format!("{}()", first.text));
    }
    None
}

fn stays_in_session(arguments: &[Token]) -> bool {
    // T-SQL needs no semicolon, so the next statement may follow at once.
    let runs_into_write = contains_any(
        arguments,
        &["insert", "update", "delete", "drop", "truncate"],
    );
    !runs_into_write
        && !arguments
            .iter()
            .any(|token| name_matches(token, FAR_REACHING_WORDS))
}

fn pragma_only_reads(tokens: &[Token]) -> bool {
    let Some(argument_start) = tokens.iter().position(|token| token.is_any(&["=", "("])) else {
        return !tokens.iter().any(|name| name_matches(name, ACTING_PRAGMAS));
    };
    let name = tokens[..argument_start].last();
    name.is_some_and(|name| name_matches(name, REPORTING_PRAGMAS))
}

/// What follows `TO` in a `COPY`. One that loads data, or whose query changes data, yields nothing.
fn export_targets<'t, 'a>(copy: &'t [Token<'a>]) -> impl Iterator<Item = &'t Token<'a>> {
    let searched = match copy {
        [_copy, _parenthesis, verb, ..] if verb.is_any(&["insert", "update", "delete"]) => &[],
        _ => copy,
    };
    searched
        .array_windows()
        .filter(|[keyword, _]| keyword.depth == 0 && keyword.is("to"))
        .map(|[_, target]| target)
}

fn write_in_client_command(command: &str) -> Option<String> {
    let name = command.split_whitespace().next()?;
    let writes = match name {
        "\\copy" => client_copy_writes(&command[1..]),
        _ => CLIENT_COMMANDS_WITH_EFFECTS.contains(&name),
    };
    if !writes {
        return None;
    }
    Some(name.to_owned())
}

/// The client's `\copy` exports to the client's own disk, so any target leaves the server alone.
fn client_copy_writes(copy: &str) -> bool {
    let script = Script::read(copy);
    let Some(statement) = script.statements.first() else {
        return false;
    };
    export_targets(statement).next().is_none()
}

/// Whether `token` is a name, quoted or not, that matches one of these wildcard patterns.
fn name_matches(token: &Token, patterns: &[&str]) -> bool {
    if !token.is_name() {
        return false;
    }
    let name = token.text.trim_matches(['"', '`']).to_ascii_lowercase();
    patterns.iter().any(|pattern| wildcard(pattern, &name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_passes() {
        for text in [
            "select 'update', \"delete\", updated_at, replace(a, 'b', 'c') from t -- ; drop table t",
            "with recursive r as (select 1) (select * from r) union (select 2);",
            "explain (format json) update t set a = 1",
            "explain analyze select 1",
            "begin read only; set statement_timeout = 100; show create table t; commit",
            "pragma table_info(t); pragma user_version",
            "\\dt+\n\\copy (select * from t) to 'out.csv'\n.schema t",
            "copy t to stdout",
            "select substring(a from 1 for 2), b #>> '{c}', $1, e'\\'' from t",
        ] {
            assert_eq!(first_write(text), None, "{text}");
        }
    }

    #[test]
    fn each_kind_of_write_is_named() {
        for (text, named) in [
            ("select 1; update t set a = 1", "UPDATE"),
            (
                "with d as (delete from t returning *) select * from d",
                "DELETE",
            ),
            (
                "with s as (select 1) insert into t select * from s",
                "INSERT",
            ),
            ("explain analyze delete from t", "DELETE"),
            ("select * into u from t", "SELECT … INTO"),
            ("select * from t for update", "a row lock"),
            ("select pg_catalog.setval('s', 1)", "setval()"),
            ("call tidy()", "CALL"),
            ("set global max_connections = 1", "SET"),
            ("pragma user_version = 2", "PRAGMA"),
            ("copy t from stdin", "COPY"),
            ("\\copy t from 'in.csv'", "\\copy"),
            (".read fix.sql", ".read"),
            ("select 'open", "a quote or a comment that is never closed"),
        ] {
            assert_eq!(first_write(text).as_deref(), Some(named), "{text}");
        }
    }
}
