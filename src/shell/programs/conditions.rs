//! `test`, as far as the disk and known words decide it. `None` may go either way.

use super::Invocation;
use crate::model::FileKind;
use crate::shell::interpreter::Interpreter;
use crate::shell::value::{Stream, Value};
use crate::util::paths;
use crate::util::text::among;

pub fn test(call: &mut Invocation) {
    let words = &call.words[..call
        .words
        .len()
        .saturating_sub(usize::from(call.name == "["))];
    let all = |words: &[Value]| {
        let tests = words.split(|word| word.text == "-a");
        combine(
            tests.map(|test| single(call.interpreter, test)).collect(),
            false,
        )
    };
    call.ran.succeeds = combine(
        words.split(|word| word.text == "-o").map(all).collect(),
        true,
    );
    call.ran.out = Stream::default();
}

/// One `decisive` result settles the whole.
fn combine(results: Vec<Option<bool>>, decisive: bool) -> Option<bool> {
    match results.contains(&Some(decisive)) {
        true => Some(decisive),
        false => results.iter().all(Option::is_some).then_some(!decisive),
    }
}

fn single(interpreter: &mut Interpreter, words: &[Value]) -> Option<bool> {
    let negated = words.first()?.text == "!";
    let holds = match &words[usize::from(negated)..] {
        [operator, operand] => unary(interpreter, &operator.text, operand),
        [left, operator, right] if among(&operator.text, "= == !=") => {
            fits(left, right).map(|fits| fits != (operator.text == "!="))
        }
        _ => None,
    };
    holds
        .filter(|_| !interpreter.context.looping && !words.iter().any(|word| word.unsure))
        .map(|holds| holds != negated)
}

pub fn fits(word: &Value, pattern: &Value) -> Option<bool> {
    let (text, literal) = (
        word.literal()
            .filter(|_| word.pattern.is_none() && !word.unsure)?,
        pattern.literal()?,
    );
    Some(
        pattern
            .pattern
            .as_ref()
            .map_or(text == literal, |pattern| paths::wildcard(pattern, text)),
    )
}

fn unary(interpreter: &mut Interpreter, operator: &str, operand: &Value) -> Option<bool> {
    if let Some(name) = operand.text.strip_prefix('$') {
        interpreter.scope.check(name);
    }
    match (operator, operand.literal()?) {
        ("-z", text) => Some(text.is_empty()),
        ("-n", text) => Some(!text.is_empty()),
        _ => file_test(interpreter, operator, operand),
    }
}

pub fn file_test(interpreter: &Interpreter, operator: &str, operand: &Value) -> Option<bool> {
    let (disk, path) = (
        &interpreter.disk,
        interpreter
            .path(operand)
            .filter(|_| operand.pattern.is_none())?,
    );
    let path = if among(operator, "-L -h") {
        path
    } else {
        disk.follow(&path)
    };
    let Some(kind) = disk.kind(&path) else {
        return (!disk.disturbed && among(operator, "-e -f -d -L -h -r -s -w -x")).then_some(false);
    };
    match operator {
        "-e" | "-r" => Some(true),
        "-f" => Some(kind == FileKind::File),
        "-d" => Some(kind == FileKind::Directory),
        "-L" | "-h" => Some(kind == FileKind::Link),
        // An empty file may have been filled by now.
        "-s" => (disk.real.size(&path)? > 0).then_some(true),
        _ => None,
    }
}
