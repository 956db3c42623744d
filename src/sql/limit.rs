//! Capping the rows that a query returns, by the smallest change to its text.

use std::ops::Range;

use super::tokens::{Kind, Script, Token};

/// `text` with each query held to `max_rows`, if any was not.
pub fn limited(text: &str, max_rows: usize) -> Option<String> {
    let script = Script::read(text);
    let (mut capped, mut copied) = (String::new(), 0);
    for (bytes, replacement) in script
        .statements
        .iter()
        .filter_map(|statement| edit(statement, max_rows))
    {
        capped.extend([&text[copied..bytes.start], &replacement]);
        copied = bytes.end;
    }
    (script.complete && copied > 0).then(|| capped + &text[copied..])
}

fn edit(statement: &[Token], max_rows: usize) -> Option<(Range<usize>, String)> {
    let is_query = statement[0].is_any(&["select", "with", "from", "(", "table"]);
    if !is_query
        || !statement
            .iter()
            .any(|token| token.is_any(&["from", "table"]))
    {
        return None;
    }
    let outer: Vec<&Token> = statement.iter().filter(|token| token.depth == 0).collect();
    let count = (0..outer.len()).find_map(|at| match &outer[at..] {
        [limit, _, comma, count, ..] if limit.is("limit") && comma.is(",") => {
            Some(count.bytes.clone())
        }
        [limit, minus, one, ..] if limit.is("limit") && minus.is("-") => {
            Some(minus.bytes.start..one.bytes.end)
        }
        [limit, count, ..] if limit.is("limit") && is_count(count) => Some(count.bytes.clone()),
        [fetch, _, count, ..] if fetch.is("fetch") => Some(count.bytes.clone()),
        [top, count, ..] if top.is("top") && is_count(count) => Some(count.bytes.clone()),
        _ => None,
    });
    let Some(count) = count else {
        // SQLite and MySQL want LIMIT before OFFSET.
        let offset = outer
            .windows(3)
            .find(|words| words[1].is("offset") && words[2].kind == Kind::Number);
        let end = offset.map_or(statement.last()?, |words| words[0]).bytes.end;
        return Some((end..end, format!(" LIMIT {max_rows}")));
    };
    // A parameter or an expression cannot be judged, and is left as it is.
    let written = statement
        .iter()
        .find(|token| token.bytes.start == count.start)?;
    let too_many = written
        .text
        .parse()
        .is_ok_and(|rows: f64| rows > max_rows as f64);
    (too_many || written.is_any(&["all", "null", "-"])).then(|| (count, max_rows.to_string()))
}

/// What may follow `LIMIT`, as opposed to what follows a column of that name.
fn is_count(token: &Token) -> bool {
    token.kind == Kind::Number
        || token.is_any(&["all", "null", "("])
        || token.text.starts_with(['$', '?', ':', '@', '%'])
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
