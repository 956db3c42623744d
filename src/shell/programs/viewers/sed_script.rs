//! Finds the commands in a sed script that reach beyond its input: `w` writes a file, and GNU's `e`
//! starts a command. Both are also flags of `s`.

/// Between commands there are only these: separators, braces, and addresses without a pattern.
const BETWEEN_COMMANDS: &str = "0123456789$,+~!IM{}; \t\r\n";
const COMMANDS_WITHOUT_ARGUMENT: &str = "=dDFgGhHlnNpPqQxz";
const PLAIN_FLAGS: &str = "0123456789gpiImM ";

/// The files that `script` writes. `None` if it starts a command, or if we cannot follow it.
pub fn written_files(script: &str) -> Option<Vec<&str>> {
    let mut reader = Reader { rest: script };
    let mut files = Vec::new();
    while let Some(command) = reader.next() {
        match command {
            '/' => reader.skip_pattern('/')?,
            '\\' => {
                let delimiter = reader.next()?;
                reader.skip_pattern(delimiter)?;
            }
            // The flags `w` and `e` are left to be read as the commands of the same name.
            's' => {
                let delimiter = reader.next()?;
                reader.skip_pattern(delimiter)?;
                reader.skip_text(delimiter)?;
                reader.rest = reader.rest.trim_start_matches(|c| PLAIN_FLAGS.contains(c));
            }
            'y' => {
                let delimiter = reader.next()?;
                reader.skip_text(delimiter)?;
                reader.skip_text(delimiter)?;
            }
            'w' | 'W' => files.push(reader.take_until(&['\n']).trim_start()),
            // Their text goes on to the end of the line, or of the script.
            'a' | 'i' | 'c' => reader.skip_text('\n').unwrap_or_default(),
            '#' | 'r' | 'R' => {
                reader.take_until(&['\n']);
            }
            ':' | 'b' | 't' | 'T' => {
                reader.take_until(&['\n', ';']);
            }
            c if BETWEEN_COMMANDS.contains(c) || COMMANDS_WITHOUT_ARGUMENT.contains(c) => {}
            _ => return None,
        }
    }
    Some(files)
}

struct Reader<'s> {
    rest: &'s str,
}

impl<'s> Reader<'s> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn take_until(&mut self, ends: &[char]) -> &'s str {
        let end = self.rest.find(ends).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// Skips past the next `delimiter` that is not escaped. `None` if there is none.
    fn skip_text(&mut self, delimiter: char) -> Option<()> {
        loop {
            match self.next()? {
                c if c == delimiter => return Some(()),
                '\\' => {
                    self.next();
                }
                _ => {}
            }
        }
    }

    /// The same for a regular expression, where a delimiter in brackets does not count: `/[^/]*/`.
    fn skip_pattern(&mut self, delimiter: char) -> Option<()> {
        loop {
            match self.next()? {
                c if c == delimiter => return Some(()),
                '\\' => {
                    self.next();
                }
                '[' => {
                    self.take_until(&[']']);
                }
                _ => {}
            }
        }
    }
}
