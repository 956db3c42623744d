//! What a secret looks like.
//!
//! There are two standards. [`find`] is strict, because what it finds is masked in output that
//! somebody works from. [`suspects`] is generous, because it serves text that is only stored and
//! shown again. Neither knows any program's options. In a file that is there to hold secrets,
//! [`secret_values`] tells them from the ordinary settings beside them.

mod bytes;
mod credentials;
mod files;
mod keys;
mod names;
mod settings;
mod suspects;
mod tokens;
mod values;

use std::borrow::Cow;
use std::ops::Range;

pub use credentials::{Credential, credentials};
pub use files::{holds_secret, holds_settings, is_secret_file, is_source_file, may_be_secret_file};
pub use names::{is_placeholder, is_secret_name, looks_random};
pub use suspects::suspects;
pub use tokens::find;
pub use values::{
    SecretValue, all_values, is_harmless_name, is_meant_to_be_shared, mentions_secret,
    secret_values,
};

pub const MASK: &str = "[masked]";

/// Replaces each of `secrets` by [`MASK`]. They may overlap, and come in any order.
pub fn mask(text: &str, secrets: &[Range<usize>]) -> String {
    let mut sorted = Cow::Borrowed(secrets);
    if !secrets.is_sorted_by_key(|secret| secret.start) {
        sorted.to_mut().sort_unstable_by_key(|secret| secret.start);
    }
    let mut masked = String::with_capacity(text.len());
    let mut kept_from = 0;
    for secret in sorted.iter() {
        if masked.is_empty() || secret.start > kept_from {
            masked.extend([&text[kept_from..secret.start], MASK]);
        }
        kept_from = kept_from.max(secret.end);
    }
    masked + &text[kept_from..]
}

/// One short line of prose or of an address, safe to store. It does not know commands' options.
pub fn excerpt(text: &str, max: usize) -> String {
    // Masking shortens the text, so more than `max` characters may come into view.
    let start = &text[..text.floor_char_boundary(4 * max + 400)];
    super::text::excerpt(&mask(start, &suspects(start)), max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_that_overlap_get_one_mask() {
        assert_eq!(
            mask("ab cdef g", &[4..7, 0..2, 3..5, 4..6]),
            "[masked] [masked] g"
        );
    }
}
