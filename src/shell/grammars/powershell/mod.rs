//! Parses PowerShell 7, and with it Windows PowerShell 5.1, whose syntax is a part of that.

mod grammar;
mod nodes;
mod syntax;

pub use grammar::parse;
pub use nodes::number;
pub use syntax::*;
