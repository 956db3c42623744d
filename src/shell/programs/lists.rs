//! Other programs that list files, and those that hand such lists to commands.

use std::rc::Rc;

use super::find::{file_kind, named, roots, run_for};
use super::{Invocation, Program, conditions};
use crate::model::{Find, FindTest, Target};
use crate::shell::interpreter::Interpreter;
use crate::shell::value::{Stream, Value};
use crate::util::text::among;

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["ls"]).code(ls),
    Program::transparent(&["fd", "fdfind"]).code(fd),
    Program::transparent(&["xargs", "parallel"]).code(xargs),
];

fn ls(call: &mut Invocation) {
    let args = call.args(&[]);
    if let [file] = args.operands.as_slice()
        && !call.interpreter.context.looping
    {
        call.ran.succeeds = conditions::file_test(call.interpreter, "-e", file);
    }
    // Listing is common, and what it lists matters only to a command that takes it in.
    if !call.interpreter.context.captured {
        return;
    }
    let names = match args.operands.as_slice() {
        _ if !args.has_only(&["-1", "-a", "-A", "-d", "-r", "-t", "-S"]) => None,
        [] => roots(call.interpreter, &[Value::known(".")]).map(|roots| {
            let shown = if args.has(&["-a", "-A"]) {
                FindTest::True
            } else {
                FindTest::Not(Box::new(named(".*")))
            };
            let roots = roots
                .into_iter()
                .map(|(_, path)| (String::new(), path))
                .collect();
            let test = FindTest::All(vec![shown, FindTest::Act]);
            Target::Found(Rc::new(Find {
                roots,
                min_depth: 1,
                max_depth: 1,
                follow_links: false,
                test,
            }))
        }),
        [files] if files.pattern.is_some() || args.has(&["-d"]) => call.interpreter.target(files),
        [dir] if !call.interpreter.disk.disturbed => {
            let Some(dir) = call
                .interpreter
                .path(dir)
                .filter(|dir| call.interpreter.disk.is_dir(dir))
            else {
                return;
            };
            let mut names = call
                .interpreter
                .disk
                .list(&call.interpreter.disk.follow(&dir));
            names.retain(|name| args.has(&["-a", "-A"]) || !name.starts_with('.'));
            return call.ran.out = Stream::text(names.join("\n"));
        }
        _ => None,
    };
    call.ran.out = names.map_or_else(Stream::unknown, Stream::names);
}

fn fd(call: &mut Invocation) {
    let end = call
        .words
        .iter()
        .position(|word| among(&word.text, "-x -X --exec --exec-batch"));
    let (words, command) = call.words.split_at(end.unwrap_or(call.words.len()));
    let args = crate::shell::args::Args::parse(
        words,
        &[
            "-e",
            "-t",
            "-d",
            "-E",
            "--extension",
            "--type",
            "--max-depth",
            "--exclude",
        ],
    );
    let here = [Value::known(".")];
    let Some(roots) = roots(
        call.interpreter,
        if args.operands.len() > 1 {
            args.operands_from(1)
        } else {
            &here
        },
    ) else {
        return;
    };
    let skipped = args
        .values(&["-E", "--exclude"])
        .map(|it| named(&it.text))
        .chain((!args.has(&["-H", "-u", "--hidden"])).then(|| named(".?*")));
    let mut tests = vec![match args.operand(0) {
        pattern if args.has(&["-g", "--glob"]) => named(pattern),
        pattern => FindTest::Regex {
            pattern: format!("{}[^/]*$", pattern.replace('^', "/")),
            whole: false,
        },
    }];
    if args.has(&["-e", "--extension"]) {
        tests.push(FindTest::Any(
            args.values(&["-e", "--extension"])
                .map(|it| named(&format!("*.{}", it.text)))
                .collect(),
        ));
    }
    tests.extend(
        args.value(&["-t", "--type"])
            .map(|kind| FindTest::Kind(vec![file_kind(&kind.text)])),
    );
    tests.push(FindTest::Act);
    let test = FindTest::Any(vec![
        FindTest::All(vec![FindTest::Any(skipped.collect()), FindTest::Prune]),
        FindTest::All(tests),
    ]);
    let max_depth = args
        .value(&["-d", "--max-depth"])
        .and_then(|depth| depth.text.parse().ok())
        .unwrap_or(usize::MAX);
    let found = Target::Found(Rc::new(Find {
        roots,
        min_depth: 1,
        max_depth,
        follow_links: false,
        test,
    }));
    call.ran.out = match command.split_first() {
        Some((_, command)) => {
            run_for(
                call.interpreter,
                &with_placeholder(command),
                "{}",
                Value::each_of(found),
            )
            .out
        }
        None => Stream::names(found),
    };
}

fn with_placeholder(command: &[Value]) -> Vec<Value> {
    let missing = !command.iter().any(|word| word.text.contains("{}"));
    command
        .iter()
        .cloned()
        .chain(missing.then(|| Value::known("{}")))
        .collect()
}

fn xargs(call: &mut Invocation) {
    let args = call.leading(&[
        "-I",
        "-n",
        "-P",
        "-L",
        "-d",
        "-s",
        "-a",
        "-E",
        "-j",
        "--max-args",
        "--max-procs",
        "--delimiter",
        "--arg-file",
    ]);
    let stdin = if args.has(&["-a", "--arg-file"]) {
        Stream::unknown()
    } else {
        call.take_stdin()
    };
    if args.operands.is_empty() {
        return call.ran.out = stdin;
    }
    let token = args
        .value(&["-I", "--replace"])
        .map(|token| token.text.as_str())
        .filter(|token| !token.is_empty());
    let token = token.or(args.has(&["-i", "--replace"]).then_some("{}"));
    let items: Vec<Value> = match &stdin.names {
        Some(names) => vec![Value::each_of(names.clone())],
        None if stdin.unknown => vec![Value {
            holds: Some(Box::new(stdin)),
            ..Value::unknown("$(…)")
        }],
        None if token.is_some() || args.has(&["-0", "-d", "--null"]) => {
            stdin.text.lines().map(Value::known).collect()
        }
        None => shlex::split(&stdin.text)
            .unwrap_or_default()
            .iter()
            .map(|word| Value::unquoted(word))
            .collect(),
    };
    call.is_wrapper();
    match token.or((call.name == "parallel").then_some("{}")) {
        None => call.wraps(&[args.operands, items].concat()),
        Some(token) => {
            let words = if call.name == "parallel" {
                with_placeholder(&args.operands)
            } else {
                args.operands.clone()
            };
            let item = |interpreter: &Interpreter| {
                interpreter
                    .scope
                    .values("{item}")
                    .map(|values| values[0].clone())
                    .unwrap_or_default()
            };
            call.ran.out = call
                .interpreter
                .laps("{item}", items, |interpreter| {
                    run_for(interpreter, &words, token, item(interpreter))
                })
                .out;
        }
    }
}
