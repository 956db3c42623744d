//! Which lines and fields an awk program prints, for programs of the form `condition { print … }`.

use crate::model::{LineMatch, Lines, TextStep};

/// What awk splits a line at by default, after it has dropped those at the start.
const BLANKS: &str = r"[ \t]+";

/// The steps of `program`, if we can follow it. `separator` is the value of `-F`.
pub fn steps(program: &str, separator: Option<&str>) -> Option<Vec<TextStep>> {
    let separator = match separator {
        None | Some(" ") => BLANKS.to_owned(),
        Some(one) if one.chars().count() == 1 => regex_lite::escape(one),
        Some(pattern) => pattern.to_owned(),
    };
    let (condition, action) = match program.trim().strip_suffix('}') {
        Some(rest) => rest.split_once('{')?,
        None => (program, "print"),
    };
    // Any of these starts another rule, or joins conditions in a way that we do not follow.
    if action.contains(['{', '}']) || condition.contains([';', '\n']) || condition.contains("||") {
        return None;
    }
    let mut steps: Vec<TextStep> = condition
        .split("&&")
        .map(|test| line_test(test.trim(), &separator).map_or(TextStep::Shuffle, TextStep::Match))
        .collect();
    if let Some(lines) = line_numbers(condition) {
        steps = vec![TextStep::Lines(lines)];
    }
    let fields = printed_fields(action.trim().trim_end_matches(';'));
    if let Some(fields) = fields {
        if separator == BLANKS {
            steps.push(TextStep::removing(format!("^{BLANKS}")));
        }
        steps.push(TextStep::Fields {
            separator,
            kept: fields.into_iter().map(|field| field..=field).collect(),
            keeps_unsplit: false,
        });
    }
    // The program may print text of its own between the fields.
    steps.push(TextStep::Reformat);
    Some(steps)
}

/// Reads `NR == 2`, `NR <= 3` and `NR > 1`.
fn line_numbers(condition: &str) -> Option<Lines> {
    let comparison = condition.trim().strip_prefix("NR")?.trim_start();
    let number = comparison.trim_start_matches(['<', '=', '>']);
    let sign = &comparison[..comparison.len() - number.len()];
    let number: usize = number.trim().parse().ok()?;
    let (first, last) = match sign {
        "==" => (number, Some(number)),
        "<=" => (1, Some(number)),
        "<" => (1, Some(number.saturating_sub(1))),
        ">=" => (number, None),
        ">" => (number.saturating_add(1), None),
        _ => return None,
    };
    Some(Lines::Range { first, last })
}

/// Reads `/pattern/`, `!/pattern/`, `$1 == "NAME"` and `$1 ~ /NAME/`.
fn line_test(test: &str, separator: &str) -> Option<LineMatch> {
    if let Some(pattern) = between(test.trim_start_matches('!'), '/') {
        return Some(LineMatch::of(pattern, test.starts_with('!')));
    }
    let comparison = test.strip_prefix("$1")?.trim_start();
    let first_field = if let Some(name) = comparison.strip_prefix("==") {
        regex_lite::escape(between(name.trim(), '"')?)
    } else {
        let pattern = between(comparison.strip_prefix('~')?.trim(), '/')?;
        // A pattern that is not tied to the field's end may as well be tried on the whole line.
        if !pattern.contains('$') {
            return Some(LineMatch::of(pattern, false));
        }
        let whole = pattern.strip_prefix('^')?.strip_suffix('$')?;
        if whole.contains('|') && !whole.starts_with('(') {
            return None;
        }
        whole.to_owned()
    };
    let pattern = format!(r"^\s*(?:{first_field})(?:{separator}|$)");
    Some(LineMatch::of(pattern, false))
}

fn between(text: &str, quote: char) -> Option<&str> {
    let inner = text.strip_prefix(quote)?.strip_suffix(quote)?;
    (!inner.contains(quote)).then_some(inner)
}

/// The fields whose text a lone `print` or `printf` prints. `None` if it may print all of the line.
fn printed_fields(action: &str) -> Option<Vec<usize>> {
    let outside_strings: String = action.split('"').step_by(2).collect::<Vec<_>>().join("\"");
    let code: String = outside_strings.split_whitespace().collect();
    let arguments = code.strip_prefix("print")?;
    if arguments.is_empty() || arguments.contains(';') || action.contains("\\\"") {
        return None;
    }
    let mut fields = Vec::new();
    for (at, _) in arguments.match_indices('$') {
        let from_number = &arguments[at + 1..];
        let after = from_number.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_only_tested = arguments[..at].ends_with("length(")
            || ["==", "!=", "?", "~"]
                .iter()
                .any(|sign| after.starts_with(sign));
        if !is_only_tested {
            let field = from_number[..from_number.len() - after.len()].parse().ok();
            fields.push(field.filter(|&field| field > 0)?);
        }
    }
    Some(fields)
}
