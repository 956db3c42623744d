//! Caps the number of rows that a query returns.
//!
//! The text is changed as little as it can be: a count that is too high is replaced, and a query
//! without one gets a `LIMIT`. Comments, layout and subqueries stay as they were written.

use std::ops::Range;

use super::script::Script;
use super::token::{Token, TokenKind, contains_any};

/// The tokens with which a query can start.
const QUERY_STARTS: &[&str] = &["select", "with", "from", "(", "table"];

/// `LIMIT ALL`, `LIMIT NULL` and SQLite's `LIMIT -1` all ask for every row.
const NO_LIMIT: &[&str] = &["all", "null", "-"];

/// A replacement of part of the text. An empty range makes it an insertion.
struct Edit {
    bytes: Range<usize>,
    replacement: String,
}

/// The number of rows that a query asks for.
struct RowCount<'t> {
    first_token: &'t Token<'t>,
    bytes: Range<usize>,
}

/// Returns `text` with each query held to `max_rows`.
///
/// Returns `None` if nothing needs to change, or if the text cannot be tokenised to its end.
pub fn limited(text: &str, max_rows: usize) -> Option<String> {
    let script = Script::read(text);
    if !script.is_complete {
        return None;
    }
    let edits: Vec<Edit> = script
        .statements
        .iter()
        .filter_map(|statement| limiting_edit(statement, max_rows))
        .collect();
    if edits.is_empty() {
        return None;
    }
    Some(apply(text, &edits))
}

/// The edits must be in order, and must not overlap.
fn apply(text: &str, edits: &[Edit]) -> String {
    let mut edited = String::new();
    let mut copied_to = 0;
    for edit in edits {
        edited.push_str(&text[copied_to..edit.bytes.start]);
        edited.push_str(&edit.replacement);
        copied_to = edit.bytes.end;
    }
    edited + &text[copied_to..]
}

fn limiting_edit(statement: &[Token], max_rows: usize) -> Option<Edit> {
    let queries_a_table =
        statement[0].is_any(QUERY_STARTS) && contains_any(statement, &["from", "table"]);
    if !queries_a_table {
        return None;
    }
    let outer: Vec<&Token> = statement.iter().filter(|token| token.depth == 0).collect();
    let count = (0..outer.len()).find_map(|start| row_count_at(&outer[start..]));
    let Some(count) = count else {
        let place = token_before_offset(&outer).or(statement.last())?.bytes.end;
        return Some(Edit {
            bytes: place..place,
            replacement: format!(" LIMIT {max_rows}"),
        });
    };
    if !exceeds(count.first_token, max_rows) {
        return None;
    }
    Some(Edit {
        bytes: count.bytes,
        replacement: max_rows.to_string(),
    })
}

/// The count of the clause that `tokens` start with, if that clause limits the rows.
fn row_count_at<'t>(tokens: &[&'t Token<'t>]) -> Option<RowCount<'t>> {
    let count = match *tokens {
        [limit, _offset, comma, count, ..] if limit.is("limit") && comma.is(",") => count,
        [limit, minus, number, ..] if limit.is("limit") && minus.is("-") => {
            return Some(RowCount {
                first_token: minus,
                bytes: minus.bytes.start..number.bytes.end,
            });
        }
        [keyword, count, ..] if keyword.is_any(&["limit", "top"]) && is_count(count) => count,
        [fetch, _first_or_next, count, ..] if fetch.is("fetch") => count,
        _ => return None,
    };
    Some(RowCount {
        first_token: count,
        bytes: count.bytes.clone(),
    })
}

/// Whether `token` can follow the keyword `LIMIT`, as opposed to a column of that name.
fn is_count(token: &Token) -> bool {
    let is_parameter = token.text.starts_with(['$', '?', ':', '@', '%']);
    token.kind == TokenKind::Number || token.is_any(&["all", "null", "("]) || is_parameter
}

/// A parameter or an expression cannot be judged, and is taken to be small enough.
fn exceeds(count: &Token, max_rows: usize) -> bool {
    count.is_any(NO_LIMIT)
        || count
            .text
            .parse()
            .is_ok_and(|rows: f64| rows > max_rows as f64)
}

/// SQLite and MySQL want `LIMIT` before `OFFSET`, so a new one goes after this token.
fn token_before_offset<'t>(tokens: &[&'t Token<'t>]) -> Option<&'t Token<'t>> {
    let [before, _, _] = tokens
        .array_windows()
        .find(|[_, keyword, number]| keyword.is("offset") && number.kind == TokenKind::Number)?;
    Some(before)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_added_or_lowered() {
        for (text, capped) in [
            (
                "SELECT 'é' FROM t; -- all",
                "SELECT 'é' FROM t LIMIT 50; -- all",
            ),
            (
                "select * from t -- limit 5",
                "select * from t LIMIT 50 -- limit 5",
            ),
            (
                "select * from (select * from t limit 5) s",
                "select * from (select * from t limit 5) s LIMIT 50",
            ),
            (
                "select *\r\nfrom t\r\nlimit 900 offset 3",
                "select *\r\nfrom t\r\nlimit 50 offset 3",
            ),
            (
                "select * from t offset 3",
                "select * from t LIMIT 50 offset 3",
            ),
            (
                "select * from t limit 900, 900",
                "select * from t limit 900, 50",
            ),
            (
                "select * from t limit all; table u limit -1",
                "select * from t limit 50; table u limit 50",
            ),
            (
                "select * from t fetch first 900 rows only",
                "select * from t fetch first 50 rows only",
            ),
            ("select top 900 * from t", "select top 50 * from t"),
        ] {
            assert_eq!(limited(text, 50).as_deref(), Some(capped));
        }
    }

    #[test]
    fn small_results_are_left_alone() {
        for text in [
            "select 1",
            "select * from t limit 50",
            "select * from t limit $1",
            "show tables",
            "\\dt",
        ] {
            assert_eq!(limited(text, 50), None, "{text}");
        }
    }
}
