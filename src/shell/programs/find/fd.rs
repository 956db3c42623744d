//! `fd [OPTION…] [PATTERN [DIR…]] [--exec COMMAND…]`, put in the terms of `find`.

use std::rc::Rc;

use super::placeholder::{PLACEHOLDER, run_with_item, with_placeholder};
use super::primaries::{file_kind, named};
use super::roots::resolve_roots;
use crate::model::{Find, FindTest, Target};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};

const OPTIONS_WITH_VALUE: &[&str] = &[
    "-e",
    "-t",
    "-d",
    "-E",
    "--extension",
    "--type",
    "--max-depth",
    "--exclude",
];

/// Every word after one of these belongs to the command that is run.
const EXEC_OPTIONS: &[&str] = &["-x", "-X", "--exec", "--exec-batch"];

pub fn fd(call: &mut Invocation) {
    let exec_at = call
        .words
        .iter()
        .position(|word| EXEC_OPTIONS.contains(&word.text.as_str()));
    let own_words = &call.words[..exec_at.unwrap_or(call.words.len())];
    let args = Args::parse(own_words, OPTIONS_WITH_VALUE);
    let here = [Value::known(".")];
    let dirs = match args.operands_from(1) {
        [] => &here,
        dirs => dirs,
    };
    let Some(roots) = resolve_roots(call.interpreter, dirs) else {
        if exec_at.is_some() {
            call.is_opaque();
        }
        return;
    };
    let max_depth = args
        .value(&["-d", "--max-depth"])
        .and_then(|depth| depth.text.parse().ok());
    let found = Target::Found(Rc::new(Find {
        roots,
        min_depth: 1,
        max_depth: max_depth.unwrap_or(usize::MAX),
        follow_links: false,
        test: FindTest::Any(vec![prune_skipped(&args), act_on_wanted(&args)]),
    }));
    let Some(exec_at) = exec_at else {
        call.ran.out = Stream::names(found);
        return;
    };
    let command = with_placeholder(&call.words[exec_at + 1..]);
    let each_file = Value::each_of(found);
    call.ran.out = run_with_item(call.interpreter, &command, PLACEHOLDER, each_file).out;
}

/// `fd` does not look at what is excluded, nor by default at what is hidden.
fn prune_skipped(args: &Args) -> FindTest {
    let excluded = args.values(&["-E", "--exclude"]);
    let mut skipped: Vec<FindTest> = excluded.map(|glob| named(&glob.text)).collect();
    if !args.has(&["-H", "-u", "--hidden"]) {
        skipped.push(named(".?*"));
    }
    FindTest::All(vec![FindTest::Any(skipped), FindTest::Prune])
}

fn act_on_wanted(args: &Args) -> FindTest {
    const EXTENSION_OPTIONS: &[&str] = &["-e", "--extension"];

    let mut tests = vec![name_matches(args)];
    if args.has(EXTENSION_OPTIONS) {
        let extensions = args.values(EXTENSION_OPTIONS);
        let globs = extensions.map(|extension| named(&format!("*.{}", extension.text)));
        tests.push(FindTest::Any(globs.collect()));
    }
    if let Some(kind) = args.value(&["-t", "--type"]) {
        tests.push(FindTest::Kind(vec![file_kind(&kind.text)]));
    }
    tests.push(FindTest::Act);
    FindTest::All(tests)
}

fn name_matches(args: &Args) -> FindTest {
    let pattern = args.operand(0);
    if args.has(&["-g", "--glob"]) {
        return named(pattern);
    }
    // `fd` matches against the file's name, and our test against its path. So the start of the name
    // is a slash, and no slash may follow the match.
    FindTest::Regex {
        pattern: format!("{}[^/]*$", pattern.replace('^', "/")),
        whole: false,
    }
}
