//! Python and JavaScript that is given on the command line or in a here-document.
//!
//! Agents often reach for `python -c` to read, write or delete a file. We recognise the usual calls
//! for that, where the path can be worked out from the text. The code may do more than we find, so
//! its interpreter stays opaque.

mod paths;
mod reader;
mod tokens;

pub use reader::read_inline_code;
