//! The kinds of bytes that tokens, keys and names are made of.

/// Where the run of bytes that starts at `start` and all `belong` ends.
pub fn end_of_run(text: &str, start: usize, belong: impl Fn(u8) -> bool) -> usize {
    let run = text.as_bytes()[start..].iter();
    start + run.take_while(|&&byte| belong(byte)).count()
}

/// Whether a byte can be part of a name or a token.
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

pub fn is_base64_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Whether `text` has capitals, small letters and digits, which no hexadecimal hash has.
pub fn is_mixed(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_uppercase())
        && text.bytes().any(|byte| byte.is_ascii_lowercase())
        && text.bytes().any(|byte| byte.is_ascii_digit())
}
