//! Database clients, and the statements that they are given.

use super::{Invocation, Program};
use crate::model::text::among;
use crate::model::{EffectKind, Hazard, Nature, Target, WriteKind, url};
use crate::shell::args::Args;
use crate::shell::value::Value;

pub const PROGRAMS: &[Program] = &[
    Program("psql pgcli mysql mariadb mycli clickhouse-client sqlcmd cqlsh", Nature::Opaque, server_client),
    Program("sqlite3 duckdb", Nature::Opaque, file_client),
    Program("mongo mongosh", Nature::Opaque, mongo),
];

/// Hands over the given statements, or else those on standard input.
fn execute(call: &mut Invocation, given: &[&Value], from_file: bool) {
    let stdin = call.take_stdin();
    for statements in given {
        call.reader.emit(EffectKind::Sql(
            (statements.holds.is_none() || statements.text.len() > 8).then(|| statements.text.clone()),
        ));
    }
    if given.is_empty() && !stdin.text.is_empty() {
        call.reader.emit(EffectKind::Sql(Some(stdin.text)));
    } else if from_file || given.is_empty() && stdin.unknown {
        call.reader.emit(EffectKind::Sql(None));
    }
}

fn reach_server(call: &mut Invocation, args: &Args) {
    let addresses = args.operands.iter().filter(|operand| operand.text.contains("://"));
    for host in args.values("-h --host -S").chain(addresses).filter_map(|place| url::host(&place.text)) {
        call.reader.emit(EffectKind::Reach { host: Some(host), url: None });
    }
}

fn server_client(call: &mut Invocation) {
    let (statement_options, others) = match call.name {
        "psql" | "pgcli" => {
            ("-c --command", "-d -f -h -p -U -v -o -F -P --dbname --file --host --port --username --set")
        }
        "clickhouse-client" => ("-q --query", "-h -d -u --host --database --user --password"),
        "sqlcmd" => ("-Q -q", "-S -U -P -d -i"),
        _ => ("-e --execute", "-h -u -P -D --host --user --port --database"),
    };
    // MySQL's password is attached to its option, and is no cluster of letters.
    let is_password = |word: &&Value| call.name.starts_with('m') && word.text.starts_with("-p");
    let words: Vec<Value> = call.words.iter().filter(|word| !is_password(word)).cloned().collect();
    let args = Args::parse(&words, &format!("{statement_options} {others}"));
    reach_server(call, &args);
    let from_file = args.values("-f --file -i").any(|file| file.text != "-");
    execute(call, &args.values(statement_options).collect::<Vec<_>>(), from_file);
}

fn file_client(call: &mut Invocation) {
    let is_flag =
        |word: &&Value| word.text.starts_with('-') && !among(&word.text, "-c -s -cmd -init -separator");
    let words: Vec<Value> = call.words.iter().filter(|word| !is_flag(word)).cloned().collect();
    let args = Args::parse(&words, "-c -s -cmd -init -separator");
    let given: Vec<&Value> = args.values("-c -s -cmd").chain(args.operands_from(1)).collect();
    // What the statements do is for the rules to say; toolrail's own database is never theirs to open.
    if let Some(path) = args.operands.first().and_then(|file| call.reader.path(file))
        && path.ends_with("state.db")
        && given.iter().any(|statement| !statement.text.to_lowercase().starts_with(['s', '.']))
    {
        call.reader.write_target(Target::Path(path), WriteKind::Append);
    }
    execute(call, &given, args.has("-init"));
}

fn mongo(call: &mut Invocation) {
    let args = call.args("-u -p -f --eval --host --port --username --password");
    reach_server(call, &args);
    let stdin = call.take_stdin();
    let scripts = args.values("--eval").map(|script| script.text.as_str()).chain([stdin.text.as_str()]);
    let code: String = scripts
        .flat_map(|script| script.split(['"', '\'']).step_by(2))
        .flat_map(str::split_whitespace)
        .collect();
    if [".dropDatabase(", ".drop()", ".deleteMany({})", ".deleteMany()", ".remove({})"]
        .iter()
        .any(|call| code.contains(call))
    {
        call.reader.emit(EffectKind::Hazard(Hazard::Irreversible("drop or empty a database collection")));
    }
}
