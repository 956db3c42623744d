//! Database clients, and the statements that they are given.

use super::{Invocation, Program};
use crate::model::{EffectKind, Hazard, Target, WriteKind};
use crate::shell::args::Args;
use crate::shell::value::Value;
use crate::util::text::among;
use crate::util::url;

pub const PROGRAMS: &[Program] = &[
    Program::opaque(&[
        "psql",
        "pgcli",
        "mysql",
        "mariadb",
        "mycli",
        "clickhouse-client",
        "sqlcmd",
        "cqlsh",
    ])
    .code(server_client),
    Program::opaque(&["sqlite3", "duckdb"]).code(file_client),
    Program::opaque(&["mongo", "mongosh"]).code(mongo),
    Program::opaque(&["redis-cli", "valkey-cli"]).code(redis),
];

/// Hands over the given statements, or else those on standard input.
fn execute(call: &mut Invocation, given: &[&Value], from_file: bool) {
    let stdin = call.take_stdin();
    for statements in given {
        call.interpreter.emit(EffectKind::Sql(
            (statements.holds.is_none() || statements.text.len() > 8)
                .then(|| statements.text.clone()),
        ));
    }
    if given.is_empty() && !stdin.text.is_empty() {
        call.interpreter.emit(EffectKind::Sql(Some(stdin.text)));
    } else if from_file || given.is_empty() && stdin.unknown {
        call.interpreter.emit(EffectKind::Sql(None));
    }
}

/// Programs that are a client under one subcommand, and the options that hold statements.
/// With none, the statements are the last operand or the input.
const SUBCOMMANDS: &[(&str, &str, &str)] = &[
    ("manage.py django-admin", "dbshell", "-c -e"),
    ("rails", "db dbconsole", ""),
    ("prisma wrangler", "execute", "--command"),
    ("cockroach", "sql", "-e --execute"),
    ("heroku", "pg:psql psql", "-c --command"),
    ("snow", "sql", "-q --query"),
    ("bq", "query", ""),
    ("turso", "shell", ""),
];

pub fn recognize(call: &mut Invocation) {
    let run = call.run();
    let run = run.alias.as_deref().unwrap_or(run);
    let fits = |(programs, verbs, _): &&(&str, &str, &str)| {
        among(&run.program, programs) && run.operands().take(2).any(|verb| among(verb, verbs))
    };
    let Some((_, _, options)) = SUBCOMMANDS.iter().find(fits) else {
        return;
    };
    let after_option = call
        .words
        .windows(2)
        .filter(|pair| among(&pair[0].text, options))
        .map(|pair| &pair[1]);
    let last = call
        .words
        .last()
        .filter(|word| options.is_empty() && word.text.contains(' '));
    execute(call, &after_option.chain(last).collect::<Vec<_>>(), false);
}

fn redis(call: &mut Invocation) {
    if call
        .stdin
        .text
        .lines()
        .any(|line| among(&line.trim().to_lowercase(), "flushall flushdb"))
    {
        call.interpreter
            .emit(EffectKind::Hazard(Hazard::Irreversible(
                "drop or empty a database",
            )));
    }
}

fn reach_server(call: &mut Invocation, args: &Args) {
    let addresses = args
        .operands
        .iter()
        .filter(|operand| operand.text.contains("://"));
    for host in args
        .values(&["-h", "--host", "-S"])
        .chain(addresses)
        .filter_map(|place| url::host(&place.text))
    {
        call.interpreter.emit(EffectKind::Reach {
            host: Some(host),
            url: None,
        });
    }
}

fn server_client(call: &mut Invocation) {
    let (statement_options, others): (&[&str], &[&str]) = match call.name {
        "psql" | "pgcli" => (
            &["-c", "--command"],
            &[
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
        ),
        "clickhouse-client" => (
            &["-q", "--query"],
            &[
                "-h",
                "-d",
                "-u",
                "--host",
                "--database",
                "--user",
                "--password",
            ],
        ),
        "sqlcmd" => (&["-Q", "-q"], &["-S", "-U", "-P", "-d", "-i"]),
        _ => (
            &["-e", "--execute"],
            &[
                "-h",
                "-u",
                "-P",
                "-D",
                "--host",
                "--user",
                "--port",
                "--database",
            ],
        ),
    };
    // MySQL's password is attached to its option, and is no cluster of letters.
    let is_password = |word: &&Value| call.name.starts_with('m') && word.text.starts_with("-p");
    let words: Vec<Value> = call
        .words
        .iter()
        .filter(|word| !is_password(word))
        .cloned()
        .collect();
    let args = Args::parse(&words, &[statement_options, others].concat());
    reach_server(call, &args);
    if let Some(piped) = args
        .value(&["-f", "--file"])
        .and_then(|file| file.pipe.as_deref())
    {
        call.stdin = piped.clone();
        execute(call, &[], false);
    }
    let from_file = args
        .values(&["-f", "--file", "-i"])
        .any(|file| file.text != "-" && file.pipe.is_none());
    execute(
        call,
        &args.values(statement_options).collect::<Vec<_>>(),
        from_file,
    );
}

fn file_client(call: &mut Invocation) {
    let is_flag = |word: &&Value| {
        word.text.starts_with('-') && !among(&word.text, "-c -s -cmd -init -separator")
    };
    let words: Vec<Value> = call
        .words
        .iter()
        .filter(|word| !is_flag(word))
        .cloned()
        .collect();
    let args = Args::parse(&words, &["-c", "-s", "-cmd", "-init", "-separator"]);
    let given: Vec<&Value> = args
        .values(&["-c", "-s", "-cmd"])
        .chain(args.operands_from(1))
        .collect();
    // What the statements do is for the rules to say; toolrail's own database is never theirs to open.
    let path = args
        .operands
        .first()
        .and_then(|file| call.interpreter.paths(file).pop());
    if let Some(path) = path.clone()
        && path.ends_with("state.db")
        && given
            .iter()
            .any(|statement| !statement.text.to_lowercase().starts_with(['s', '.']))
    {
        call.interpreter
            .write_target(Target::Path(path), WriteKind::Append);
    }
    let is_scratch = matches!(args.operand(0), "" | ":memory:")
        || path.is_some_and(|path| call.interpreter.disk.real.is_temporary(&path));
    let opens_another = |text: &str| {
        ["attach", ".open", "copy "]
            .iter()
            .any(|verb| text.to_lowercase().contains(verb))
    };
    if !is_scratch
        || opens_another(&call.stdin.text)
        || given.iter().any(|it| opens_another(&it.text))
    {
        execute(call, &given, args.has(&["-init"]));
    }
}

fn mongo(call: &mut Invocation) {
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
    let scripts = args
        .values(&["--eval"])
        .map(|script| script.text.as_str())
        .chain([stdin.text.as_str()]);
    let code: String = scripts
        .flat_map(|script| script.split(['"', '\'']).step_by(2))
        .flat_map(str::split_whitespace)
        .collect();
    if [
        ".dropDatabase(",
        ".drop()",
        ".deleteMany({})",
        ".deleteMany()",
        ".remove({})",
    ]
    .iter()
    .any(|call| code.contains(call))
    {
        call.interpreter
            .emit(EffectKind::Hazard(Hazard::Irreversible(
                "drop or empty a database collection",
            )));
    }
}
