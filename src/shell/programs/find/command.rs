//! `find [OPTION…] [START…] [EXPRESSION]`: what each action does to the files that reach it.

use std::rc::Rc;

use super::expression::{self, Action};
use super::placeholder::{PLACEHOLDER, run_with_item};
use super::roots::resolve_roots;
use crate::model::{Find, Target, WriteKind};
use crate::shell::programs::invocation::Invocation;
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};

/// The options that come before the starting points, in GNU's `find` and in BSD's.
/// The latter's may be clustered, and its `-f` only says that a starting point follows.
const LEADING_OPTIONS: &[char] = &['H', 'L', 'P', 'E', 'X', 'd', 'f', 's', 'x'];

/// These write their listing to the file that is named next.
const ACTIONS_WITH_OUTPUT_FILE: &[&str] = &["-fprint", "-fprint0", "-fprintf", "-fls"];

/// The expression is parsed once for each action, so their number is bounded.
const MAX_ACTIONS: usize = 16;

/// An expression with fewer words has no room to choose files by much: `-type f -delete`.
const MIN_SELECTIVE_WORDS: usize = 4;

pub fn find(call: &mut Invocation) {
    let (options, rest) = split_while(call.words, is_leading_option);
    let (starts, expression) = split_while(rest, |text| !text.starts_with(['-', '(', '!']));
    let here = [Value::known(".")];
    let starts = if starts.is_empty() { &here } else { starts };
    let roots = resolve_roots(call.interpreter, starts);
    let follow_links = options.iter().any(|option| option.text.contains('L'));

    write_output_files(call, expression);
    call.ran.out = Stream::default();
    for position in 0..MAX_ACTIONS {
        let Some(selection) = expression::parse(call.interpreter, expression, position) else {
            break;
        };
        let is_partly_read = position + 1 == MAX_ACTIONS || (roots.is_none() && starts.len() > 1);
        if is_partly_read && !matches!(selection.action, Action::Print) {
            call.may_change_more();
        }
        let found = match &roots {
            Some(roots) => Value::each_of(Target::Found(Rc::new(Find {
                roots: roots.clone(),
                min_depth: selection.min_depth,
                max_depth: selection.max_depth,
                follow_links,
                test: selection.test,
            }))),
            // No search is possible, so the starting point stands in for what is below it.
            None => starts[0].clone(),
        };
        match selection.action {
            Action::Print => {
                let listing = found.names.map_or_else(Stream::unknown, Stream::names);
                call.ran.out.append(listing);
            }
            Action::Delete => {
                let takes_whole_tree = roots.is_none() && expression.len() < MIN_SELECTIVE_WORDS;
                call.interpreter.delete(&found, takes_whole_tree);
            }
            Action::Run {
                command,
                in_files_dir,
            } => {
                let ran = call.interpreter.subshell(|interpreter| {
                    if in_files_dir {
                        interpreter.scope.settings.dir = Dir::unknown();
                    }
                    run_with_item(interpreter, command, PLACEHOLDER, found)
                });
                call.ran.out.append(ran.out);
            }
        }
    }
}

fn is_leading_option(word: &str) -> bool {
    let letters = word.strip_prefix('-').unwrap_or_default();
    !letters.is_empty()
        && letters
            .chars()
            .all(|letter| LEADING_OPTIONS.contains(&letter))
}

/// Splits `words` before the first one whose text does not satisfy `belongs`.
fn split_while(words: &[Value], belongs: impl Fn(&str) -> bool) -> (&[Value], &[Value]) {
    let count = words.iter().take_while(|word| belongs(&word.text)).count();
    words.split_at(count)
}

fn write_output_files(call: &mut Invocation, expression: &[Value]) {
    for pair in expression.windows(2) {
        if let [action, file] = pair
            && ACTIONS_WITH_OUTPUT_FILE.contains(&action.text.as_str())
        {
            call.interpreter.write(file, &WriteKind::Replace);
        }
    }
}
