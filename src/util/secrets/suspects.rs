//! Everything in a text that may be a credential, for text that is about to be stored.
//!
//! The text may be a command, JSON, an address or prose, and may have been cut anywhere. So
//! nothing is parsed: each word is looked at with what directly follows it.

use std::ops::Range;

use super::bytes::{end_of_run, is_mixed, is_word_byte};
use super::names::{Secrecy, is_placeholder, looks_random, secrecy};
use super::tokens::find;

/// The word before the credential in an `Authorization` header.
const SCHEMES: &[&str] = &["Basic ", "Bearer ", "Digest ", "token "];
/// In `name=API_KEY value=…`, the secret's name is itself a value.
const VALUE_FIELDS: &[&str] = &["--value", "text", "value"];
/// How far such a field may be from the name.
const FIELD_REACH: usize = 60;

/// Where `text` holds a known shape, a value whose name suggests a secret, or a generated string.
pub fn suspects(text: &str) -> Vec<Range<usize>> {
    let mut found = evident(text);
    found.extend(words(text).filter(|word| is_generated(&text[word.clone()])));
    found
}

/// Whether `text` holds a string that was drawn at random.
pub fn has_generated_word(text: &str) -> bool {
    words(text).any(|word| is_generated(&text[word]))
}

/// The known shapes, and the values whose names suggest a secret.
pub fn evident(text: &str) -> Vec<Range<usize>> {
    let mut found = find(text);
    let mut last_secret_name: Option<usize> = None;
    let mut read_up_to = 0;
    for word in words(text) {
        if word.start < read_up_to {
            continue;
        }
        let name = &text[word.clone()];
        let mut secrecy = secrecy(name);
        if secrecy == Secrecy::Secret {
            last_secret_name = Some(word.end);
        } else if VALUE_FIELDS.contains(&name)
            && last_secret_name.is_some_and(|end| word.start - end < FIELD_REACH)
        {
            secrecy = Secrecy::Secret;
        }
        let value = match secrecy {
            Secrecy::Plain => None,
            Secrecy::Doubtful | Secrecy::Secret => value_of(text, &word),
        };
        let Some(value) = value.or_else(|| value_after_keyword(text, &word)) else {
            continue;
        };
        if is_credential(text, &value, secrecy) {
            read_up_to = value.end;
            found.push(value);
        }
    }
    found
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end_of_run(text, end, |byte| !is_word_byte(byte));
        end = end_of_run(text, start, is_word_byte);
        (start < end).then_some(start..end)
    })
}

fn is_credential(text: &str, place: &Range<usize>, secrecy: Secrecy) -> bool {
    let value = &text[place.clone()];
    let is_path = ["./", "../", "~/"]
        .iter()
        .any(|start| value.starts_with(start));
    let is_call = text[place.end..].starts_with('(');
    if is_placeholder(value) || is_path || is_call {
        return false;
    }
    secrecy != Secrecy::Doubtful || (looks_random(value) && !value.contains(' '))
}

/// The value in `name=value`, `"name": "value"` or `--name value`.
fn value_of(text: &str, name: &Range<usize>) -> Option<Range<usize>> {
    let mut after_name = end_of_run(text, name.end, |byte| b"\"'\\".contains(&byte));
    if after_name > name.end && text[after_name..].starts_with(']') {
        after_name += 1;
    }
    let sign_start = skip_blanks(text, after_name);
    let sign = ["::", "==", ":=", "=>", "=", ":"]
        .into_iter()
        .find(|sign| text[sign_start..].starts_with(sign));
    let Some(sign) = sign else {
        let is_option = text[name.clone()].starts_with('-') && sign_start > after_name;
        let has_value = is_option && !text[sign_start..].starts_with('-');
        return has_value.then(|| value_at(text, sign_start));
    };
    let sign_end = sign_start + sign.len();
    let start = skip_blanks(text, sign_end);
    // In a shell, `TOKEN= make` sets nothing.
    let is_empty = sign == "=" && sign_start == name.end && start > sign_end;
    if matches!(sign, "::" | "==") || is_empty {
        return None;
    }
    if quote_at(text, start).is_some() {
        return Some(value_at(text, start));
    }
    let start = skip_scheme(text, start);
    let is_quoted_pair = text[..name.start].ends_with(['"', '\'']) && after_name == name.end;
    if is_quoted_pair || (sign == ":" && is_header(&text[name.clone()])) {
        // `'Cookie: a=1; b=2'` and `"password=two words"` go on to the end of their string.
        return Some(start..end_of_run(text, start, |byte| !b"\"'`\\\n&".contains(&byte)));
    }
    Some(value_at(text, start))
}

fn is_header(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with("cookie") || name.ends_with("authorization")
}

/// `Bearer …` in any header, and SQL's `PASSWORD '…'` and `IDENTIFIED BY '…'`.
fn value_after_keyword(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let start = skip_blanks(text, word.end);
    if start == word.end {
        return None;
    }
    let keyword = &text[word.clone()];
    let before = text[..word.start].trim_end();
    let is_sql = keyword == "PASSWORD"
        || (keyword == "password" && (ends_with(before, "with") || ends_with(before, "encrypted")))
        || (keyword.eq_ignore_ascii_case("by") && ends_with(before, "identified"));
    if keyword == "Bearer" || (is_sql && quote_at(text, start).is_some()) {
        return Some(value_at(text, start));
    }
    None
}

/// In any case.
fn ends_with(text: &str, ending: &str) -> bool {
    let start = text.len().saturating_sub(ending.len());
    text.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes())
}

/// The string, bracketed group or bare word at `start`, without its quotes.
fn value_at(text: &str, start: usize) -> Range<usize> {
    if let Some(quote) = quote_at(text, start) {
        let start = start + quote.len();
        // In `grep "token=" src` the quote closes a string.
        if text[start..].starts_with([' ', '\n', ')', ';']) {
            return start..start;
        }
        let start = skip_scheme(text, start);
        return start..end_of_string(text, start, quote);
    }
    let closing = match text.as_bytes()[start..] {
        [b'[', ..] => b']',
        [b'{', ..] | [b'$', b'{', ..] => b'}',
        [b'$', b'(', ..] => b')',
        [b'<', letter, ..] if letter.is_ascii_alphabetic() => b'>',
        _ => {
            let end = end_of_run(text, start, |byte| {
                !byte.is_ascii_whitespace() && !b"\"'`&;|()<>".contains(&byte)
            });
            return start..start + text[start..end].trim_end_matches([',', '}', '\\']).len();
        }
    };
    // A group is looked through for a bounded way, so that unclosed ones cost no more than others.
    let group = text.as_bytes()[start..].iter().take(2000);
    let length = group.take_while(|&&byte| byte != closing).count();
    start..text.ceil_char_boundary(start + length + 1)
}

/// A quote, which is escaped if the string lies within another.
fn quote_at(text: &str, start: usize) -> Option<&'static str> {
    ["\"", "'", "\\\""]
        .into_iter()
        .find(|quote| text[start..].starts_with(quote))
}

fn end_of_string(text: &str, start: usize, quote: &str) -> usize {
    text[start..]
        .match_indices(quote)
        .map(|(offset, _)| start + offset)
        .find(|&end| quote != "\"" || !text[..end].ends_with('\\'))
        .unwrap_or(text.len())
}

fn skip_blanks(text: &str, start: usize) -> usize {
    end_of_run(text, start, |byte| matches!(byte, b' ' | b'\t'))
}

fn skip_scheme(text: &str, start: usize) -> usize {
    let scheme = SCHEMES.iter().find(|scheme| {
        text.get(start..start + scheme.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(scheme))
    });
    start + scheme.map_or(0, |scheme| scheme.len())
}

/// Whether a word was drawn at random: it switches between capitals, small letters and digits far
/// more often than a name in camel case does. A JSON Web Token counts even if it was cut short.
fn is_generated(word: &str) -> bool {
    if word.starts_with("eyJ") && word.len() >= 30 {
        return true;
    }
    word.split(['-', '_', '.']).any(|part| {
        let switches = part.as_bytes().windows(2).filter(|pair| {
            pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        });
        part.len() >= 24 && is_mixed(part) && switches.count() * 3 > part.len()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::secrets::{MASK, mask};

    fn redacted(text: &str) -> String {
        mask(text, &suspects(text))
    }

    #[test]
    fn a_value_is_masked_for_its_name() {
        for form in [
            "API_TOKEN=§ make",
            "export SECRET_KEY_BASE=§",
            "export DB_PASS='§' STRIPE_KEY=\"§\"",
            "x --password § --api-key=§ -storepass § --secret-string §",
            "x -H 'Authorization: Bearer §' -H \"X-Api-Key: §\" example.com",
            "x -H 'authorization: token §' example.com",
            "x -H 'X-Custom: Bearer §'",
            "{\"api_key\": \"§\", \"user\": \"me\", \"clientSecret\":\"§\"}",
            "x -d \"{\\\"password\\\": \\\"§\\\"}\" example.com",
            "x?a=1&token=§&sig=§&b=2",
            "headers={\"Authorization\":\"Basic §\"}",
            "name=DB_PASSWORD value=§",
            "os.environ['GH_TOKEN'] = '§'",
            "ALTER USER me WITH PASSWORD '§'; create user u identified by '§'",
        ] {
            let expected = form.replace('§', MASK);
            assert_eq!(redacted(&form.replace('§', "hunter2")), expected);
            assert_eq!(redacted(&expected), expected);
        }
    }

    #[test]
    fn all_of_a_value_is_masked() {
        for (form, value) in [
            ("x -H 'Cookie: §' example.com", "a=one; b=two"),
            ("PASSWORD=\"§\" x", "two \\\" words"),
            ("x -e 'PASSWORD=§' y", "two words"),
            ("PASSWORD='§' x", "$ecret,w1th;marks"),
            ("{\"client_secrets\": §}", "[\"one\", \"two\"]"),
            ("x --password '§", "cut sho"),
            ("./deploy §", "q8Zr2LmX0vB7nK4pW9sT3yHd"),
        ] {
            assert_eq!(redacted(&form.replace('§', value)), form.replace('§', MASK));
        }
    }

    #[test]
    fn ordinary_text_stays_legible() {
        for text in [
            "git show 3f786850e387550fdab836ed7e6dc881de23001b",
            "TOKEN=$(cat t) API_KEY=$KEY PASSWORD=${PW} SECRET= make",
            "x -H \"Authorization: Bearer $TOKEN\"",
            "x --token-file t.txt --no-password db --max-tokens 100 --key name",
            "grep -rn \"password=\" src/token.rs:12",
            "sorted(rows, key=len); token = next(rows)",
            "pytest tests/test_token.py::test_password -k TestHttp2ServerHandlesUtf8Input",
            "toolrail[no-secrets]: Keep them out.",
        ] {
            assert_eq!(redacted(text), text);
        }
    }
}
