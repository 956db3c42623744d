//! Telling statements that only read from all the others.

use super::tokens::{Kind, Script, Token, clauses, executed};
use crate::util::paths::wildcard;

const QUERIES: &[&str] = &[
    "select",
    "with",
    "values",
    "table",
    "from",
    "(",
    "summarize",
    "declare",
];

/// They report, or they change the connection alone.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "show", "describe", "desc", "help", "status", "use", "begin", "start", "commit", "rollback", "end",
    "fetch", "close", "set", "exit", "quit",
];

/// With one of these, `SET` or `START` reaches past the connection, or undoes its protection.
const FAR_REACHING: &[&str] = &[
    "global",
    "persist*",
    "password",
    "role",
    "authorization",
    "write",
    "*_read_only",
    "slave",
    "replica",
];

#[rustfmt::skip]
const FUNCTIONS_WITH_EFFECTS: &[&str] = &[
    "nextval", "setval", "set_config", "pg_terminate_backend", "pg_cancel_backend", "pg_reload_conf",
    "pg_rotate_logfile", "pg_promote", "pg_switch_wal", "pg_notify", "pg_sleep*", "pg_create_*",
    "pg_drop_*", "pg_backup_*", "pg_stat_*reset*", "pg_*advisory_*", "pg_file_write", "pg_file_unlink",
    "pg_file_rename", "lo_import", "lo_export", "lo_unlink", "lo_creat*", "lo_put", "lo_from_bytea",
    "dblink*", "sleep", "benchmark", "get_lock", "release_lock", "sys_exec", "sys_eval", "load_extension",
    "writefile",
];

/// Pragmas whose argument says what to report on.
const REPORTING_PRAGMAS: &[&str] = &["*info", "*_list", "*_check"];
/// Pragmas that act without an argument.
const ACTING_PRAGMAS: &[&str] = &["optimize", "wal_checkpoint", "incremental_vacuum"];

/// They load data, or run text that we cannot see.
#[rustfmt::skip]
const CLIENT_COMMANDS_WITH_EFFECTS: &[&str] = &[
    "\\i", "\\ir", "\\include", "\\include_relative", "\\.", "\\!", "\\gexec", "\\password", "\\lo_import",
    "\\lo_unlink", ".import", ".read", ".restore", ".shell", ".system", ".load",
];

/// The first thing in `text` that does more than read, in a few words: `UPDATE`, `nextval()`.
pub fn first_write(text: &str) -> Option<String> {
    let script = Script::read(text);
    let in_sql = script
        .statements
        .iter()
        .find_map(|statement| in_statement(executed(statement)));
    in_sql
        .or_else(|| {
            script
                .client_commands
                .iter()
                .find_map(|line| in_client_command(line))
        })
        .or_else(|| (!script.complete).then(|| "a quote or a comment that is never closed".into()))
}

fn in_client_command(line: &str) -> Option<String> {
    let name = line.split_whitespace().next()?;
    let writes = match name {
        "\\copy" => Script::read(&line[1..])
            .statements
            .first()
            .is_some_and(|copy| !copies_out(copy, true)),
        name => CLIENT_COMMANDS_WITH_EFFECTS.contains(&name),
    };
    writes.then(|| name.to_owned())
}

fn in_statement(statement: &[Token]) -> Option<String> {
    let (verb, rest) = statement.split_first()?;
    let reads = if verb.is("pragma") {
        pragma_reads(rest)
    } else if verb.is("copy") {
        copies_out(statement, false)
    } else if verb.is_any(&["set", "start", "begin"]) {
        // With no semicolon between, T-SQL goes straight on to the next statement.
        let goes_on =
            |token: &Token| token.is_any(&["insert", "update", "delete", "drop", "truncate"]);
        !rest
            .iter()
            .any(|token| is_among(token, FAR_REACHING) || goes_on(token))
    } else {
        verb.is_any(QUERIES) || verb.is_any(HARMLESS)
    };
    if !reads {
        return Some(verb.text.to_uppercase());
    }
    if let Some(change) = clauses(statement).nth(1) {
        return Some(change[0].text.to_uppercase());
    }
    statement.windows(2).find_map(|pair| match pair {
        [before, into] if into.is("into") && !before.is_any(&[".", "as"]) => {
            Some("SELECT … INTO".into())
        }
        [first, lock] if first.is("for") && lock.is_any(&["update", "share", "no", "key"]) => {
            Some("a row lock".into())
        }
        [name, open] if open.is("(") && is_among(name, FUNCTIONS_WITH_EFFECTS) => {
            Some(format!("{}()", name.text))
        }
        _ => None,
    })
}

fn is_among(token: &Token, names: &[&str]) -> bool {
    matches!(token.kind, Kind::Word | Kind::QuotedName) && {
        let name = token.text.trim_matches(['"', '`']).to_ascii_lowercase();
        names.iter().any(|pattern| wildcard(pattern, &name))
    }
}

fn pragma_reads(words: &[Token]) -> bool {
    match words.iter().position(|token| token.is_any(&["=", "("])) {
        Some(sign) => words[..sign]
            .last()
            .is_some_and(|name| is_among(name, REPORTING_PRAGMAS)),
        None => !words.iter().any(|name| is_among(name, ACTING_PRAGMAS)),
    }
}

/// The server's `COPY … TO 'file'` writes on the server; the client's `\copy` does not.
fn copies_out(copy: &[Token], by_client: bool) -> bool {
    let changes_data = copy
        .get(2)
        .is_some_and(|verb| verb.is_any(&["insert", "update", "delete"]));
    let goes_out = |pair: &[Token]| {
        pair[0].depth == 0 && pair[0].is("to") && (by_client || pair[1].is("stdout"))
    };
    !changes_data && copy.windows(2).any(goes_out)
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
