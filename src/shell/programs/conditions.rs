//! `test`, as far as the disk and known words decide it. `None` may go either way.

use super::Invocation;
use crate::model::text::among;
use crate::model::{FileKind, paths};
use crate::shell::reader::Reader;
use crate::shell::value::{Stream, Value};

pub fn test(call: &mut Invocation) {
    let words = &call.words[..call
        .words
        .len()
        .saturating_sub(usize::from(call.name == "["))];
    let all = |words: &[Value]| {
        let tests = words.split(|word| word.text == "-a");
        combine(tests.map(|test| single(call.reader, test)).collect(), false)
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

fn single(reader: &mut Reader, words: &[Value]) -> Option<bool> {
    let negated = words.first()?.text == "!";
    let holds = match &words[usize::from(negated)..] {
        [operator, operand] => unary(reader, &operator.text, operand),
        [left, operator, right] if among(&operator.text, "= == !=") => {
            fits(left, right).map(|fits| fits != (operator.text == "!="))
        }
        _ => None,
    };
    holds
        .filter(|_| !reader.context.looping && !words.iter().any(|word| word.unsure))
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

fn unary(reader: &mut Reader, operator: &str, operand: &Value) -> Option<bool> {
    if let Some(name) = operand.text.strip_prefix('$') {
        reader.scope.check(name);
    }
    match (operator, operand.literal()?) {
        ("-z", text) => Some(text.is_empty()),
        ("-n", text) => Some(!text.is_empty()),
        _ => file_test(reader, operator, operand),
    }
}

pub fn file_test(reader: &Reader, operator: &str, operand: &Value) -> Option<bool> {
    let (disk, path) = (
        &reader.disk,
        reader.path(operand).filter(|_| operand.pattern.is_none())?,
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
