//! Comments that stand in for code which a change has dropped, such as `// ... rest unchanged ...`.
//!
//! Three things must come together. A line that the change adds is a comment (`comment.rs`), its words
//! say that something is left out (`wording.rs`), and code has really gone from that place (`loss.rs`).

mod comment;
mod loss;
#[cfg(test)]
mod tests;
mod wording;

pub use loss::find;
