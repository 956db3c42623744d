//! A database in a file of the project is copied before a change, and an undo brings its rows back.

use std::fs;

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::lab::{Answer, Lab};

/// A program that is killed, or is still running, leaves its latest rows in the log alone.
#[derive(Clone, Copy, PartialEq)]
enum Log {
    Merged,
    Left,
}

fn execute(lab: &Lab, file: &str, statements: &str, log: Log) {
    let database = Connection::open(lab.path(file)).unwrap();
    database
        .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, log == Log::Left)
        .unwrap();
    database.pragma_update(None, "journal_mode", "wal").unwrap();
    database.execute_batch(statements).unwrap();
}

fn rows(lab: &Lab, file: &str) -> i64 {
    let database = Connection::open(lab.path(file)).unwrap();
    let count = database.query_row("SELECT count(*) FROM t", [], |row| row.get(0));
    count.unwrap()
}

/// The user's database has three rows, of which two are only in its log.
fn lab_with(file: &str) -> Lab {
    let lab = Lab::clean();
    lab.put_old(".git/info/exclude", "app.*\n");
    lab.put_old("dist/app.js", "1\n");
    execute(
        &lab,
        file,
        "CREATE TABLE t (a); INSERT INTO t VALUES (1)",
        Log::Merged,
    );
    execute(&lab, file, "INSERT INTO t VALUES (2), (3)", Log::Left);
    lab
}

/// Has the agent empty the table, and returns what it was told beforehand.
fn empty_table(lab: &Lab, file: &str, log: Log) -> Answer {
    let call = lab.bash(&format!("sqlite3 {file} 'DELETE FROM t'"));
    let note = call.pre().notes("irreversible");
    execute(lab, file, "DELETE FROM t", log);
    call.post().silent();
    note
}

fn undo_command(note: &Answer) -> Vec<&str> {
    note.suggestion().split(' ').skip(1).collect()
}

#[test]
fn the_undo_that_the_note_names_restores_every_row() {
    for file in ["app.db", "app.store", "dist/app.sqlite", "untracked.db"] {
        for log in [Log::Merged, Log::Left] {
            let lab = lab_with(file);
            let note = empty_table(&lab, file, log);
            lab.cli(&undo_command(&note)).exits(0);
            assert_eq!(rows(&lab, file), 3, "{file}");
        }
    }
}

#[test]
fn naming_the_database_restores_its_log_too() {
    let lab = lab_with("app.db");
    lab.prompt("Tidy the tables.");
    empty_table(&lab, "app.db", Log::Merged);
    lab.cli(&["undo", "--turn", "--path", "app.db"]).exits(0);
    assert_eq!(rows(&lab, "app.db"), 3);
}

#[test]
fn a_database_that_was_used_since_is_restored_whole_or_not_at_all() {
    for (first, second) in [(Log::Left, Log::Merged), (Log::Merged, Log::Left)] {
        let lab = lab_with("app.db");
        // Looking at it merges the log, so that in one case the copy has none.
        if first == Log::Merged {
            assert_eq!(rows(&lab, "app.db"), 3);
        }
        let note = empty_table(&lab, "app.db", first);
        execute(&lab, "app.db", "INSERT INTO t VALUES (4)", second);
        let files = || ["app.db", "app.db-wal"].map(|file| fs::read(lab.path(file)).ok());
        let before = files();
        let undo = undo_command(&note);
        lab.cli(&undo);
        assert!(files() == before);
        lab.cli(&[undo.as_slice(), &["--force"]].concat()).exits(0);
        assert_eq!(rows(&lab, "app.db"), 3);
    }
}

#[test]
fn the_agents_own_database_needs_no_word() {
    let lab = Lab::clean();
    lab.bash("sqlite3 new.db 'DROP TABLE IF EXISTS t; CREATE TABLE t (a)'")
        .during(|| execute(&lab, "new.db", "CREATE TABLE t (a)", Log::Merged))
        .run()
        .silent();
    lab.bash("sqlite3 new.db 'DROP TABLE t'").pre().silent();
}

#[test]
fn what_no_copy_can_hold_still_gets_a_question() {
    let lab = lab_with("app.db");
    let large = fs::File::create(lab.path("app.sqlite")).unwrap();
    large.set_len(1 << 30).unwrap();
    for command in [
        "sqlite3 app.sqlite 'DROP TABLE t'",
        "sqlite3 \"$DB\" 'DROP TABLE t'",
        "sqlite3 file:app.db 'DROP TABLE t'",
        "ssh web1 \"sqlite3 app.db 'DROP TABLE t'\"",
        "sqlite3 app.db \"ATTACH '../other/a.db' AS a; DROP TABLE a.t\"",
        "sqlite3 app.db 'DROP TABLE t'; psql -c 'UPDATE t SET a = 1'",
    ] {
        lab.bash(command).pre().asks("irreversible");
    }
}
