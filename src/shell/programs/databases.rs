//! Database clients, and the statements that they are given.
//!
//! A client's SQL becomes an [`EffectKind::Sql`], and rules decide what it does. MongoDB, Neo4j and
//! Redis have languages of their own, so their few destructive commands are recognised here.

use std::path::Path;

use super::invocation::Invocation;
use super::row::Program;
use crate::model::{EffectKind, Hazard, Run, Target, WriteKind};
use crate::shell::args::Args;
use crate::shell::value::Value;
use crate::util::url;

pub const PROGRAMS: &[Program] = &[
    Program::opaque(&["psql", "pgcli", "usql", "vsql", "ysqlsh"])
        .code(|call| POSTGRES.read(call))
        .example(
            "psql -h db.example.com -c 'SELECT 1'",
            &["reach db.example.com", "sql SELECT 1"],
        ),
    Program::opaque(&["mysql", "mariadb", "mycli", "mysqlsh"])
        .code(|call| MYSQL.read(call))
        .example("mysql -psecret -e 'SELECT 1'", &["sql SELECT 1"]),
    Program::opaque(&[
        "cqlsh",
        "trino",
        "presto",
        "beeline",
        "hive",
        "spark-sql",
        "sqlplus",
    ])
    .code(|call| CASSANDRA.read(call))
    .example("cqlsh -e 'SELECT 1'", &["sql SELECT 1"]),
    Program::opaque(&["clickhouse-client", "snowsql"])
        .code(|call| CLICKHOUSE.read(call))
        .example("clickhouse-client -q 'SELECT 1'", &["sql SELECT 1"]),
    Program::opaque(&["sqlcmd"])
        .code(|call| SQL_SERVER.read(call))
        .example("sqlcmd -Q 'SELECT 1'", &["sql SELECT 1"]),
    Program::opaque(&["sqlite3", "duckdb"])
        .code(file_client)
        .example("sqlite3 -header app.db 'SELECT 1'", &["sql SELECT 1"]),
    Program::opaque(&["mongo", "mongosh"])
        .code(mongo)
        .example("mongosh --eval 'db.users.drop()'", &["irreversible"]),
    Program::opaque(&["cypher-shell"]).code(cypher).example(
        "cypher-shell 'MATCH (n) DETACH DELETE n'",
        &["irreversible"],
    ),
    Program::opaque(&["redis-cli", "valkey-cli"])
        .code(redis)
        .example("redis-cli <<< FLUSHALL", &["irreversible"]),
];

/// The options of a client that talks SQL to a server.
struct ServerClient {
    /// Their values are statements.
    statement_options: &'static [&'static str],
    /// The other options that take a value.
    valued: &'static [&'static str],
    /// Whether `-psecret` gives a password, and is thus no cluster of options.
    attaches_password: bool,
}

const POSTGRES: ServerClient = ServerClient {
    statement_options: &["-c", "--command"],
    valued: &[
        "-d",
        "-f",
        "-h",
        "-p",
        "-U",
        "-v",
        "-o",
        "-F",
        "-P",
        "--dbname",
        "--file",
        "--host",
        "--port",
        "--username",
        "--set",
    ],
    attaches_password: false,
};
const MYSQL: ServerClient = ServerClient {
    statement_options: &["-e", "--execute"],
    valued: &[
        "-h",
        "-u",
        "-P",
        "-D",
        "--host",
        "--user",
        "--port",
        "--database",
    ],
    attaches_password: true,
};
const CASSANDRA: ServerClient = ServerClient {
    attaches_password: false,
    ..MYSQL
};
const CLICKHOUSE: ServerClient = ServerClient {
    statement_options: &["-q", "--query"],
    valued: &[
        "-h",
        "-d",
        "-u",
        "--host",
        "--database",
        "--user",
        "--password",
    ],
    attaches_password: false,
};
const SQL_SERVER: ServerClient = ServerClient {
    statement_options: &["-Q", "-q"],
    valued: &["-S", "-U", "-P", "-d", "-i"],
    attaches_password: false,
};

impl ServerClient {
    fn read(&self, call: &mut Invocation) {
        let mut words = call.words.to_vec();
        if self.attaches_password {
            words.retain(|word| !word.text.starts_with("-p"));
        }
        let args = Args::parse(&words, &[self.statement_options, self.valued].concat());
        reach_server(call, &args);
        // `-f <(…)` is as good as standard input.
        if let Some(file) = args.value(&["-f", "--file"])
            && let Some(piped) = file.pipe.as_deref()
        {
            call.stdin = piped.clone();
            execute(call, &Statements::default());
        }
        let mut files = args.values(&["-f", "--file", "-i"]);
        let statements = Statements {
            given: args.values(self.statement_options).collect(),
            more_in_file: files.any(|file| file.text != "-" && file.pipe.is_none()),
        };
        execute(call, &statements);
    }
}

/// A program that is a client under some subcommands.
struct ClientSubcommand {
    programs: &'static [&'static str],
    /// One of these is its first or second operand.
    subcommands: &'static [&'static str],
    /// Their values are statements. With none, the statements are the last operand or the input.
    statement_options: &'static [&'static str],
}

#[rustfmt::skip]
const CLIENT_SUBCOMMANDS: &[ClientSubcommand] = &[
    ClientSubcommand::new(&["manage.py", "django-admin"], &["dbshell"]).with(&["-c", "-e"]),
    ClientSubcommand::new(&["rails"], &["db", "dbconsole"]),
    ClientSubcommand::new(&["prisma", "wrangler"], &["execute"]).with(&["--command"]),
    ClientSubcommand::new(&["cockroach"], &["sql"]).with(&["-e", "--execute"]),
    ClientSubcommand::new(&["heroku"], &["pg:psql", "psql"]).with(&["-c", "--command"]),
    ClientSubcommand::new(&["snow"], &["sql"]).with(&["-q", "--query"]),
    ClientSubcommand::new(&["clickhouse"], &["client"]).with(&["-q", "--query"]),
    ClientSubcommand::new(&["aws"], &["execute-statement", "start-query-execution"])
        .with(&["--sql", "--statement", "--query-string"]),
    ClientSubcommand::new(&["gcloud"], &["sql", "spanner"]).with(&["--sql", "--ddl"]),
    ClientSubcommand::new(&["fly", "flyctl"], &["connect"]).with(&["-c", "--command"]),
    ClientSubcommand::new(&["bq", "supabase", "wp"], &["query"]),
    ClientSubcommand::new(&["drush"], &["sql:query", "sqlq", "sql:cli"]),
    ClientSubcommand::new(&["turso", "pscale"], &["shell"]),
    ClientSubcommand::new(&["railway"], &["connect"]),
];

impl ClientSubcommand {
    const fn new(programs: &'static [&'static str], subcommands: &'static [&'static str]) -> Self {
        ClientSubcommand {
            programs,
            subcommands,
            statement_options: &[],
        }
    }

    const fn with(self, statement_options: &'static [&'static str]) -> Self {
        ClientSubcommand {
            statement_options,
            ..self
        }
    }

    fn matches(&self, run: &Run) -> bool {
        self.programs.contains(&run.program.as_str())
            && run
                .operands()
                .take(2)
                .any(|operand| self.subcommands.contains(&operand))
    }

    fn statements(&self, words: &[Value]) -> Vec<Value> {
        if self.statement_options.is_empty() {
            // A statement has a space in it, which the name of a database has not.
            return Vec::from_iter(words.last().filter(|word| word.text.contains(' ')).cloned());
        }
        // A `--` hands the options after it to the database's own client.
        let mut words = words.to_vec();
        words.retain(|word| word.text != "--");
        let args = Args::parse(&words, self.statement_options);
        args.values(self.statement_options).cloned().collect()
    }
}

/// Notes the statements of a program that is a client only under a subcommand.
pub fn recognize(call: &mut Invocation) {
    let run = call.run();
    let run = run.alias.as_deref().unwrap_or(run);
    let Some(client) = CLIENT_SUBCOMMANDS.iter().find(|client| client.matches(run)) else {
        return;
    };
    // With `--local`, Wrangler works on a development copy of its own.
    if run.program == "wrangler" && call.words.iter().any(|word| word.text == "--local") {
        return;
    }
    let given = client.statements(call.words);
    let statements = Statements {
        given: given.iter().collect(),
        more_in_file: false,
    };
    execute(call, &statements);
}

/// What a client's arguments tell it to execute.
#[derive(Default)]
struct Statements<'w> {
    given: Vec<&'w Value>,
    /// It also executes a file, which we do not read.
    more_in_file: bool,
}

/// Notes the given statements, or else those on standard input.
fn execute(call: &mut Invocation, statements: &Statements) {
    let stdin = call.take_stdin();
    for word in &statements.given {
        call.interpreter.emit(EffectKind::Sql(sql_in(word)));
    }
    let reads_stdin = statements.given.is_empty();
    if reads_stdin && !stdin.text.is_empty() {
        call.interpreter.emit(EffectKind::Sql(Some(stdin.text)));
    } else if statements.more_in_file || (reads_stdin && stdin.unknown) {
        call.interpreter.emit(EffectKind::Sql(None));
    }
}

/// `None` for a word that is little more than the output of a command, as `"$(cat a.sql)"` is.
fn sql_in(word: &Value) -> Option<String> {
    /// Unknown output is written `$(…)`. This is its length in bytes, with room for a semicolon.
    const PLACEHOLDER_BYTES: usize = 8;
    if word.holds.is_some() && word.text.len() <= PLACEHOLDER_BYTES {
        return None;
    }
    Some(word.text.clone())
}

fn reach_server(call: &mut Invocation, args: &Args) {
    let urls = args
        .operands
        .iter()
        .filter(|word| word.text.contains("://"));
    for address in args.values(&["-h", "--host", "-S"]).chain(urls) {
        if let Some(host) = url::host(&address.text) {
            call.interpreter.emit(EffectKind::Reach {
                host: Some(host),
                url: None,
            });
        }
    }
}

/// A client of a database in a file: `sqlite3 FILE STATEMENT…`.
fn file_client(call: &mut Invocation) {
    const VALUED: &[&str] = &["-c", "-s", "-cmd", "-init", "-separator"];
    // The other options have one dash, as `-header` has, and would be taken for clusters.
    let mut words = call.words.to_vec();
    words.retain(|word| !word.text.starts_with('-') || VALUED.contains(&word.text.as_str()));
    let args = Args::parse(&words, VALUED);
    let statements = Statements {
        given: args
            .values(&["-c", "-s", "-cmd"])
            .chain(args.operands_from(1))
            .collect(),
        more_in_file: args.has(&["-init"]),
    };
    let file = args.operands.first();
    let path = file.and_then(|file| call.interpreter.paths(file).pop());
    if let Some(path) = &path
        && may_change_our_state(path, &statements)
    {
        call.interpreter
            .write_target(Target::Path(path.clone()), WriteKind::Append);
    }
    let given = statements.given.iter().map(|word| word.text.as_str());
    let stays_in_one = !given
        .chain([call.stdin.text.as_str()])
        .any(opens_another_database);
    let is_scratch = matches!(args.operand(0), "" | ":memory:")
        || path
            .as_ref()
            .is_some_and(|path| call.interpreter.disk.real.is_temporary(path));
    if is_scratch && stays_in_one {
        return;
    }
    // These name a file in another way, or a database that is no file.
    let is_address = args.operand(0).starts_with("file:") || args.operand(0).starts_with("md:");
    if stays_in_one && !is_address && file.is_some_and(|file| file.pattern.is_none()) {
        call.run().database = path;
    }
    execute(call, &statements);
}

/// A change to toolrail's own database counts as a write of the file, which a rule guards.
fn may_change_our_state(database: &Path, statements: &Statements) -> bool {
    // A `SELECT` or a dot command only reads.
    let mut given = statements.given.iter();
    database.ends_with("state.db")
        && given.any(|word| !word.text.to_lowercase().starts_with(['s', '.']))
}

fn opens_another_database(statements: &str) -> bool {
    let statements = statements.to_lowercase();
    ["attach", ".open", "copy "]
        .iter()
        .any(|verb| statements.contains(verb))
}

fn mongo(call: &mut Invocation) {
    const DESTRUCTIVE_CALLS: &[&str] = &[
        ".dropDatabase(",
        ".drop()",
        ".deleteMany({})",
        ".deleteMany()",
        ".remove({})",
    ];
    let args = call.args(&[
        "-u",
        "-p",
        "-f",
        "--eval",
        "--host",
        "--port",
        "--username",
        "--password",
    ]);
    reach_server(call, &args);
    let stdin = call.take_stdin();
    let code: String = args
        .values(&["--eval"])
        .map(|script| script.text.as_str())
        .chain([stdin.text.as_str()])
        .flat_map(outside_strings)
        .flat_map(str::split_whitespace)
        .collect();
    if DESTRUCTIVE_CALLS.iter().any(|call| code.contains(call)) {
        let hazard = Hazard::Irreversible("drop or empty a database collection");
        call.interpreter.emit(EffectKind::Hazard(hazard));
    }
}

/// The parts of a script that are not between quotes.
fn outside_strings(script: &str) -> impl Iterator<Item = &str> {
    script.split(['"', '\'']).step_by(2)
}

/// Recognises the usual way to empty a graph, whatever the node is called.
fn cypher(call: &mut Invocation) {
    let arguments = call.words.iter().map(|word| word.text.as_str());
    let mut statements = arguments
        .chain([call.stdin.text.as_str()])
        .flat_map(|text| text.split(';'));
    if statements.any(deletes_every_node) {
        let hazard = Hazard::Irreversible("drop or empty a database");
        call.interpreter.emit(EffectKind::Hazard(hazard));
    }
}

fn deletes_every_node(statement: &str) -> bool {
    let packed: String = statement.to_lowercase().split_whitespace().collect();
    let parts = packed
        .strip_prefix("match(")
        .and_then(|rest| rest.split_once(")detachdelete"));
    parts.is_some_and(|(matched, deleted)| matched == deleted)
}

/// Reads the commands on standard input. Those among the arguments are in `irreversible/`.
fn redis(call: &mut Invocation) {
    if call.stdin.text.lines().any(is_flush) {
        let hazard = Hazard::Irreversible("drop or empty a database");
        call.interpreter.emit(EffectKind::Hazard(hazard));
    }
}

fn is_flush(command: &str) -> bool {
    matches!(
        command.trim().to_lowercase().as_str(),
        "flushall" | "flushdb"
    )
}
