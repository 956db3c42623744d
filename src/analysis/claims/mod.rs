//! What an agent's final answer says about tests.
//!
//! `sentences` splits the answer into words, leaving out what it only quotes. `passing` finds the
//! [`Claim`]s that tests pass, and `admission` tells whether it also owns up to a failure. Only English
//! is understood, and whatever is in doubt is no claim.

mod admission;
mod passing;
mod sentences;
#[cfg(test)]
mod tests;

pub use passing::Claim;

/// The claims that tests pass. There are none if the answer also says that some do not.
pub fn unreserved_claims(answer: &str) -> Vec<Claim> {
    let sentences = sentences::of(answer);
    if sentences.iter().any(admission::admits_failure) {
        return Vec::new();
    }
    sentences.iter().flat_map(passing::claims_in).collect()
}
