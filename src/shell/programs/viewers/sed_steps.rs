//! What a sed script does to each line, for the scripts that are made of `s`, `d` and `p`.

use crate::model::{LineMatch, Substitution, TextStep};
use crate::shell::programs::regex_syntax::Dialect;

/// The steps of `script`, if we can follow it. A quiet sed, `sed -n`, prints only what it is told to.
pub fn steps(script: &str, dialect: &Dialect, is_quiet: bool) -> Option<Vec<TextStep>> {
    let mut reader = Reader {
        rest: script,
        dialect,
    };
    let mut steps = Vec::new();
    let mut printed = Vec::new();
    while reader.finds_command() {
        let address = reader.address()?;
        match (reader.next()?, address) {
            ('p', Some(address)) if is_quiet && !address.inverted => {
                printed.extend(address.patterns)
            }
            _ if !printed.is_empty() => return None,
            ('d', Some(address)) => steps.push(TextStep::Match(LineMatch {
                inverted: !address.inverted,
                ..address
            })),
            ('s', address) => {
                let substitution = reader.substitution(address)?;
                let prints = substitution.drops_unchanged;
                steps.push(TextStep::Substitute(substitution));
                // A line that is printed midway goes round the commands that follow.
                if prints {
                    return (is_quiet && !reader.finds_command()).then_some(steps);
                }
            }
            _ => return None,
        }
    }
    if is_quiet {
        steps.push(TextStep::Match(LineMatch {
            patterns: printed,
            ..LineMatch::default()
        }));
    }
    Some(steps)
}

struct Reader<'s> {
    rest: &'s str,
    dialect: &'s Dialect,
}

impl Reader<'_> {
    fn finds_command(&mut self) -> bool {
        self.rest = self.rest.trim_start_matches([';', ' ', '\t', '\n']);
        !self.rest.is_empty()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn takes(&mut self, expected: char) -> bool {
        let rest = self.rest.strip_prefix(expected);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// The `/pattern/` or `/pattern/!` before a command, if there is one. `None` if it does not end.
    fn address(&mut self) -> Option<Option<LineMatch>> {
        if !self.takes('/') {
            return Some(None);
        }
        let mut pattern = self.pattern('/')?;
        if self.takes('I') {
            pattern.insert_str(0, "(?i)");
        }
        self.rest = self.rest.trim_start();
        let inverted = self.takes('!');
        self.rest = self.rest.trim_start();
        Some(Some(LineMatch::of(pattern, inverted)))
    }

    /// Reads what follows an `s`.
    fn substitution(&mut self, only_in: Option<LineMatch>) -> Option<Substitution> {
        let delimiter = self.next()?;
        let mut substitution = Substitution {
            only_in,
            pattern: self.pattern(delimiter)?,
            replacement: self.text(delimiter)?,
            is_global: false,
            drops_unchanged: false,
        };
        // A line break in the replacement would change what later steps take for a line.
        if substitution.replacement.contains("\\n") {
            return None;
        }
        loop {
            match self.next() {
                Some('g') => substitution.is_global = true,
                Some('p') => substitution.drops_unchanged = true,
                Some('i' | 'I') => substitution.pattern.insert_str(0, "(?i)"),
                None | Some(';' | ' ' | '\n') => return Some(substitution),
                Some(_) => return None,
            }
        }
    }

    /// An empty pattern stands for the one before, which we do not keep.
    fn pattern(&mut self, delimiter: char) -> Option<String> {
        let written = self.text(delimiter)?;
        (!written.is_empty()).then(|| self.dialect.to_extended(&written))
    }

    fn text(&mut self, delimiter: char) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.next()? {
                c if c == delimiter => return Some(text),
                '\\' if self.takes(delimiter) => text.push(delimiter),
                '\\' => text.extend(['\\', self.next()?]),
                c => text.push(c),
            }
        }
    }
}
