//! Private keys in text: the PEM, OpenSSH and PGP blocks that start with `-----BEGIN`.
//!
//! A key may come with line numbers in front, inside a JSON string, or cut short. Source code
//! that only mentions the first line of such a block must stay as it is.

use std::ops::Range;

use super::bytes::{is_base64_byte, is_mixed};

const DASHES: &str = "-----";
const LONGEST_LABEL: usize = 40;
/// Lines such as `Version: 2` and `Proc-Type: 4,ENCRYPTED` may come before the key itself.
const MOST_HEADER_LINES: usize = 6;

/// The body of the private key whose `-----BEGIN` ends at `start`, if it is one.
pub fn private_key(text: &str, start: usize) -> Option<Range<usize>> {
    let label = &text[start..text.floor_char_boundary(start + LONGEST_LABEL)];
    let (label, _) = label.split_once(DASHES)?;
    if !label.ends_with("PRIVATE KEY") && !label.ends_with("PRIVATE KEY BLOCK") {
        return None;
    }
    let start = start + label.len() + DASHES.len();
    let rest = &text[start..];
    let mut end = rest.find(DASHES).unwrap_or(rest.len());
    // A search puts a dash of its own before each line of context.
    if rest[end..].starts_with("------") {
        end += 1;
    }
    let body = &rest[..end];
    let is_closed = rest[body.len()..].starts_with("-----END");
    if is_closed && is_only_base64(body) {
        return Some(start..start + body.len());
    }
    let length = length_of_key(body)?;
    // What is left of a whole block is a short last line, a checksum and the start of the next line.
    let reaches_end = is_closed && body[length..].lines().count() <= 4;
    Some(start..start + if reaches_end { body.len() } else { length })
}

fn is_only_base64(body: &str) -> bool {
    body.contains('\n')
        && !body.trim().is_empty()
        && body
            .lines()
            .all(|line| line.trim().bytes().all(is_base64_byte))
}

/// How far into `body` the lines of key material go. `None` if it does not start with any.
fn length_of_key(body: &str) -> Option<usize> {
    let mut length = None;
    let mut line_start = 0;
    for (number, line) in body.split_inclusive('\n').enumerate() {
        if is_key_material(line) {
            length = Some(line_start + line.trim_end().len());
        } else if length.is_some() || number > MOST_HEADER_LINES {
            break;
        }
        line_start += line.len();
    }
    length
}

fn is_key_material(line: &str) -> bool {
    let line = line.trim();
    if line.len() >= 16 && line.bytes().all(is_base64_byte) {
        return true;
    }
    // Beside other text it takes more, since a long path is made of the same characters.
    line.split(|c| !u8::try_from(c).is_ok_and(is_base64_byte))
        .any(|run| run.len() >= 40 && is_mixed(run) && run.matches('/').count() <= run.len() / 10)
}

#[cfg(test)]
mod tests {
    use crate::util::secrets::{find, mask};

    const LINE: &str = "lQOYBF3x9kQBCAC7t2Zr8mWq1LpXv0aHs5dJc4NfYe6UgBi3oKzT+RwE/yMn7AbC";

    #[test]
    fn a_key_is_masked_however_it_is_printed() {
        for (label, body) in [
            ("RSA PRIVATE KEY", "\nQUJDQUJDQUJDQUJDQUJD\n".to_owned()),
            (
                "PGP PRIVATE KEY BLOCK",
                format!(
                    "\nVersion: GnuPG v2.2\nComment: me@example.com\n\n{LINE}\n{LINE}\nQUJD\n=x1Yz\n"
                ),
            ),
            (
                "RSA PRIVATE KEY",
                format!("\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: AES-128-CBC,0A\r\n\r\n{LINE}\r\n"),
            ),
            ("PRIVATE KEY", format!("\\n{LINE}\\nQUJD\\n")),
            ("OPENSSH PRIVATE KEY", format!(" {LINE} QUJD ")),
            (
                "EC PRIVATE KEY",
                format!("\nk.txt-2-{LINE}\nk.txt-3-QUJD\nk.txt-4-"),
            ),
        ] {
            let text = format!("-----BEGIN {label}-----{body}-----END {label}-----");
            assert_eq!(mask(&text, &find(&text)), text.replace(&body, "[masked]"));
        }
    }

    #[test]
    fn what_follows_a_key_that_was_cut_short_is_kept() {
        let text = format!("-----BEGIN PRIVATE KEY-----\n{LINE}\n3 tests passed");
        assert_eq!(
            mask(&text, &find(&text)),
            "-----BEGIN PRIVATE KEY-----[masked]\n3 tests passed"
        );
    }

    #[test]
    fn public_blocks_and_code_about_keys_are_kept() {
        for text in [
            &format!("-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n{LINE}\n-----END"),
            "pem.replace('-----BEGIN PRIVATE KEY-----', '').replace('-----END PRIVATE KEY-----', '')",
            "-----BEGIN PRIVATE KEY----- is how such a file starts",
        ] {
            assert!(find(text).is_empty(), "{text}");
        }
    }
}
