//! Finds the mutations in a request's body that is GraphQL.

use serde_json::Value as Json;

/// The names of the fields that the body's mutations select: `deleteUser` for
/// `{"query": "mutation { gone: deleteUser(id: 7) { id } }"}`. Any other body has none.
pub fn mutations_in(body: &str) -> Vec<String> {
    if !body.contains("mutation") {
        return Vec::new();
    }
    documents_in(body)
        .iter()
        .flat_map(|document| mutation_fields(document))
        .map(str::to_owned)
        .collect()
}

/// A document is sent as JSON, as a field named `query`, or bare.
fn documents_in(body: &str) -> Vec<String> {
    let query_of = |request: &Json| request["query"].as_str().map(str::to_owned);
    match serde_json::from_str(body) {
        Ok(Json::Array(batch)) => batch.iter().filter_map(query_of).collect(),
        Ok(request) => Vec::from_iter(query_of(&request)),
        // A variable or a line break may have spoiled the JSON.
        Err(_) => match body.split_once("\"query\"") {
            Some((_, rest)) => {
                let text = rest.trim_start_matches([' ', ':', '"']);
                vec![text.replace("\\\"", "\"").replace("\\n", "\n")]
            }
            None => vec![body.strip_prefix("query=").unwrap_or(body).to_owned()],
        },
    }
}

fn mutation_fields(document: &str) -> Vec<&str> {
    let tokens = tokens(document);
    if !matches!(tokens.first(), Some(&("mutation" | "query" | "fragment"))) {
        return Vec::new();
    }
    let mut fields = Vec::new();
    let mut depth = 0_usize;
    let mut is_in_mutation = false;
    for (index, &token) in tokens.iter().enumerate() {
        match token {
            "{" | "(" => depth += 1,
            "}" | ")" => depth = depth.saturating_sub(1),
            "mutation" | "query" | "fragment" if depth == 0 => is_in_mutation = token == "mutation",
            _ if is_in_mutation && depth == 1 => {
                // A colon follows an alias or a variable, and comes before a variable's type.
                let is_beside_colon = tokens.get(index + 1) == Some(&":");
                let is_type = index >= 2 && tokens[index - 2].starts_with('$');
                if !is_beside_colon && !is_type {
                    fields.push(token);
                }
            }
            _ => {}
        }
    }
    fields
}

/// The names, brackets and colons of a document. Strings and comments are left out.
fn tokens(document: &str) -> Vec<&str> {
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let mut tokens = Vec::new();
    let mut rest = document;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => string_length(rest),
            '#' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_in_name(first) => rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        if is_in_name(first) || matches!(first, '{' | '}' | '(' | ')' | ':') {
            tokens.push(token);
        }
        rest = after;
    }
    tokens
}

/// The length of the string with which `text` starts, with both quotes.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (at, c) in text.char_indices().skip(1) {
        if c == '"' && !is_escaped {
            return at + 1;
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    text.len()
}
