//! `test`, `[` and pattern matching, as far as the disk and known words decide them.
//!
//! Each function returns `None` if the condition may go either way, and the interpreter then reads
//! both branches.

use crate::model::FileKind;
use crate::shell::interpreter::Interpreter;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;
use crate::util::paths;

/// These are false of a file that is missing.
const TESTS_OF_EXISTING_FILES: &[&str] = &["-e", "-f", "-d", "-L", "-h", "-r", "-s", "-w", "-x"];

pub fn test(call: &mut Invocation) {
    let words = match call.words {
        [words @ .., _closing_bracket] if call.name == "[" => words,
        words => words,
    };
    // `-a` binds more tightly than `-o`.
    let mut alternatives = Vec::new();
    for alternative in words.split(|word| word.text == "-o") {
        let conditions = alternative.split(|word| word.text == "-a");
        let results: Vec<_> = conditions
            .map(|words| condition(call.interpreter, words))
            .collect();
        alternatives.push(all(&results));
    }
    call.ran.succeeds = any(&alternatives);
}

fn all(results: &[Option<bool>]) -> Option<bool> {
    if results.contains(&Some(false)) {
        Some(false)
    } else if results.contains(&None) {
        None
    } else {
        Some(true)
    }
}

fn any(results: &[Option<bool>]) -> Option<bool> {
    if results.contains(&Some(true)) {
        Some(true)
    } else if results.contains(&None) {
        None
    } else {
        Some(false)
    }
}

/// `[!] -f FILE` or `[!] LEFT = RIGHT`
fn condition(interpreter: &mut Interpreter, words: &[Value]) -> Option<bool> {
    let negated = words.first()?.text == "!";
    let holds = match if negated { &words[1..] } else { words } {
        [operator, operand] => unary(interpreter, &operator.text, operand)?,
        [left, operator, right] => match operator.text.as_str() {
            "=" | "==" => fits(left, right)?,
            "!=" => !fits(left, right)?,
            _ if interpreter.is_in_script() => compare(left, &operator.text, right)?,
            _ => return None,
        },
        [only] if interpreter.is_in_script() => !only.literal()?.is_empty(),
        _ => return None,
    };
    // What holds now may not hold in a later lap of a loop, or of a variable that may have changed.
    if interpreter.context.looping || words.iter().any(|word| word.unsure) {
        return None;
    }
    Some(holds != negated)
}

/// `LEFT -lt RIGHT` and the like, by which a script counts its arguments.
fn compare(left: &Value, operator: &str, right: &Value) -> Option<bool> {
    let left: i64 = left.literal()?.parse().ok()?;
    let right: i64 = right.literal()?.parse().ok()?;
    Some(match operator {
        "-eq" => left == right,
        "-ne" => left != right,
        "-lt" => left < right,
        "-le" => left <= right,
        "-gt" => left > right,
        "-ge" => left >= right,
        _ => return None,
    })
}

/// Whether `word` matches `pattern`, as in `[[ word == pattern ]]` or an arm of `case`.
pub fn fits(word: &Value, pattern: &Value) -> Option<bool> {
    if word.unknown || word.unsure || word.pattern.is_some() || pattern.unknown {
        return None;
    }
    Some(match &pattern.pattern {
        Some(wildcards) => paths::wildcard(wildcards, &word.text),
        None => word.text == pattern.text,
    })
}

fn unary(interpreter: &mut Interpreter, operator: &str, operand: &Value) -> Option<bool> {
    // A line that tests a variable is taken to guard against its being empty.
    if let Some(name) = operand.text.strip_prefix('$') {
        interpreter.scope.check(name);
    }
    let text = operand.literal()?;
    match operator {
        "-z" => Some(text.is_empty()),
        "-n" => Some(!text.is_empty()),
        _ => file_test(interpreter, operator, operand),
    }
}

/// The result of `test OPERATOR FILE`.
pub fn file_test(interpreter: &Interpreter, operator: &str, file: &Value) -> Option<bool> {
    if file.pattern.is_some() {
        return None;
    }
    let disk = &interpreter.disk;
    let mut path = interpreter.path(file)?;
    if !matches!(operator, "-L" | "-h") {
        path = disk.follow(&path);
    }
    let Some(kind) = disk.kind(&path) else {
        // An earlier program in the line may have made the file.
        if disk.disturbed || !TESTS_OF_EXISTING_FILES.contains(&operator) {
            return None;
        }
        return Some(false);
    };
    match operator {
        "-e" | "-r" => Some(true),
        "-f" => Some(kind == FileKind::File),
        "-d" => Some(kind == FileKind::Directory),
        "-L" | "-h" => Some(kind == FileKind::Link),
        // A file that is empty now may have been filled by then, so that case stays undecided.
        "-s" if disk.real.size(&path)? > 0 => Some(true),
        _ => None,
    }
}
