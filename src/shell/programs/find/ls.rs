//! `ls`: the names that it hands to another command, and its use as a test of whether a file exists.

use std::rc::Rc;

use super::primaries::named;
use super::roots::resolve_roots;
use crate::model::{Find, FindTest, Target};
use crate::shell::args::Args;
use crate::shell::programs::builtins::file_test;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::{Stream, Value};

/// With only these options, `ls` prints bare names.
const BARE_NAME_OPTIONS: &[&str] = &["-1", "-a", "-A", "-d", "-r", "-t", "-S"];
const SHOW_HIDDEN_OPTIONS: &[&str] = &["-a", "-A"];

pub fn ls(call: &mut Invocation) {
    let args = call.args(&[]);
    if let [file] = args.operands.as_slice()
        && !call.interpreter.context.looping
    {
        call.ran.succeeds = file_test(call.interpreter, "-e", file);
    }
    // Listing is common, and what it lists matters only to a command that takes it in.
    if call.interpreter.context.captured
        && args.has_only(BARE_NAME_OPTIONS)
        && let Some(listing) = listing(call, &args)
    {
        call.ran.out = listing;
    }
}

fn listing(call: &mut Invocation, args: &Args) -> Option<Stream> {
    match args.operands.as_slice() {
        [] => entries_here(call, args).map(Stream::names),
        [files] if files.pattern.is_some() || args.has(&["-d"]) => {
            call.interpreter.target(files).map(Stream::names)
        }
        [dir] => entries_of(call, dir, args),
        _ => None,
    }
}

fn entries_here(call: &mut Invocation, args: &Args) -> Option<Target> {
    let mut roots = resolve_roots(call.interpreter, &[Value::known(".")])?;
    // Unlike `find`, it prints no `./` before a name.
    for root in &mut roots {
        root.written.clear();
    }
    let is_shown = if args.has(SHOW_HIDDEN_OPTIONS) {
        FindTest::True
    } else {
        FindTest::Not(Box::new(named(".*")))
    };
    Some(Target::Found(Rc::new(Find {
        roots,
        min_depth: 1,
        max_depth: 1,
        follow_links: false,
        test: FindTest::All(vec![is_shown, FindTest::Act]),
    })))
}

/// The names in another folder are printed without that folder. They are not paths from here, so
/// they are passed on as text.
fn entries_of(call: &mut Invocation, dir: &Value, args: &Args) -> Option<Stream> {
    if call.interpreter.disk.disturbed {
        return None;
    }
    let dir = call.interpreter.path(dir)?;
    let disk = &mut call.interpreter.disk;
    if !disk.is_dir(&dir) {
        return None;
    }
    let mut names = disk.list(&disk.follow(&dir));
    if !args.has(SHOW_HIDDEN_OPTIONS) {
        names.retain(|name| !name.starts_with('.'));
    }
    Some(Stream::text(names.join("\n")))
}
