//! The patterns of a search or a sed script, put into one syntax: extended regular expressions.

use crate::shell::args::Args;

/// These are operators in an extended expression. In a basic one, they are so only when escaped.
const EXTENDED_OPERATORS: &[&str] = &["|", "(", ")", "+", "?", "{", "}"];

/// How a program reads its patterns.
pub struct Dialect {
    syntax: Syntax,
    ignores_case: bool,
}

enum Syntax {
    /// Plain text.
    Fixed,
    /// POSIX's basic regular expressions, which are the default of `grep`.
    Basic,
    Extended,
}

impl Dialect {
    pub fn of(program: &str, args: &Args) -> Dialect {
        let is_basic = match program {
            "grep" => !args.has(&["-E", "-P", "--extended-regexp", "--perl-regexp"]),
            "sed" => !args.has(&["-E", "-r", "--regexp-extended"]),
            _ => false,
        };
        let syntax = if program == "fgrep" || args.has(&["-F", "--fixed-strings"]) {
            Syntax::Fixed
        } else if is_basic {
            Syntax::Basic
        } else {
            Syntax::Extended
        };
        Dialect {
            syntax,
            ignores_case: args.has(&["-i", "--ignore-case"]),
        }
    }

    pub fn to_extended(&self, pattern: &str) -> String {
        let mut extended = match self.syntax {
            Syntax::Fixed => regex_lite::escape(pattern),
            Syntax::Basic => {
                let operators = EXTENDED_OPERATORS.iter().copied();
                operators.fold(pattern.to_owned(), swap_escaping)
            }
            Syntax::Extended => pattern.to_owned(),
        };
        if self.ignores_case {
            extended.insert_str(0, "(?i)");
        }
        extended
    }
}

/// Escapes `operator` where it is bare, and bares it where it is escaped.
fn swap_escaping(pattern: String, operator: &str) -> String {
    if !pattern.contains(operator) {
        return pattern;
    }
    let escaped = format!("\\{operator}");
    let parts = pattern
        .split(&escaped)
        .map(|part| part.replace(operator, &escaped));
    parts.collect::<Vec<_>>().join(operator)
}
