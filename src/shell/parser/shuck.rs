//! The one call into `shuck-parser`, and the limits within which it works well.

use shuck_parser::parser::{ParseResult, Parser, ShellDialect, ShellProfile};

/// The parser accepts this many substitutions within each other.
pub const MAX_SUBSTITUTIONS: usize = 16;
/// The parser accepts a chain or a pipeline with this many operators.
pub const MAX_CHAIN: usize = 400;
/// A longer command or here-document is parsed in pieces, to bound time and memory.
pub const LONG_BYTES: usize = 8 << 10;

/// The parser gives up after a number of steps, which it calls fuel.
const BASE_FUEL: usize = 100_000;
const FUEL_PER_BYTE: usize = 8;

/// The parser has no error type for its limits, so they are known by these words in the message.
const LIMIT_MESSAGES: &[&str] = &["too deep", "too long", "fuel"];

/// The parser's own default for how deeply its tree may be nested.
const MAX_TREE_DEPTH: usize = 100;

/// Whose syntax the parser accepts.
#[derive(Clone, Copy)]
pub enum Grammar {
    Bash,
    Zsh,
}

/// Parses `source`. After a syntax error, the result holds the statements that could be recovered.
pub fn parse(source: &str, grammar: Grammar) -> ParseResult {
    let profile = ShellProfile::native(match grammar {
        Grammar::Bash => ShellDialect::Bash,
        Grammar::Zsh => ShellDialect::Zsh,
    });
    let fuel = BASE_FUEL + FUEL_PER_BYTE * source.len();
    Parser::with_limits_and_profile(source, MAX_TREE_DEPTH, fuel, profile).parse()
}

/// Whether the parser stopped at one of its own limits, rather than at a syntax error.
pub fn hit_limit(result: &ParseResult) -> bool {
    if let Some(error) = &result.terminal_error
        && names_limit(&error.to_string())
    {
        return true;
    }
    let mut diagnostics = result.diagnostics.iter();
    diagnostics.any(|diagnostic| names_limit(&diagnostic.message))
}

fn names_limit(message: &str) -> bool {
    LIMIT_MESSAGES.iter().any(|words| message.contains(words))
}
