//! The JSON Schemas of `[[arguments]]` and `[answer]`, and holding a value to one.
//!
//! `keywords` lists the part of JSON Schema that is understood. Any other keyword fails to load, so that
//! nobody relies on a check that is not made. `document` reads a whole [`Schema`] and makes sure that it
//! can be applied. `validation` finds the faults of a value, which `wording` helps to put for the model:
//! each names the field, and says what would be valid there.

mod document;
mod keywords;
mod validation;
mod wording;

pub use document::Schema;
