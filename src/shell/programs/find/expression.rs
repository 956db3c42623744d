//! Parses the expression of a `find` command into a [`FindTest`].
//!
//! An expression may hold several actions, each reached by different files: `-name '*.o' -delete -o
//! -print`. A [`FindTest`] describes the files of only one, so [`parse`] is called once for each.

use super::primaries::{self, any_bit_of};
use crate::model::{FindTest, limits};
use crate::shell::interpreter::Interpreter;
use crate::shell::value::Value;

const OR_OPERATORS: &[&str] = &["-o", "-or", ","];
const NOT_OPERATORS: &[&str] = &["!", "-not"];

/// What `find` does with a file.
#[derive(Clone, Copy)]
pub enum Action<'w> {
    Print,
    Delete,
    Run {
        command: &'w [Value],
        /// `-execdir` runs the command in the folder of each file.
        in_files_dir: bool,
    },
}

/// One action of an expression, and the files that reach it.
pub struct Selection<'w> {
    pub action: Action<'w>,
    pub test: FindTest,
    pub min_depth: usize,
    pub max_depth: usize,
}

/// Parses `words` for the action at position `wanted`, counted from 0. `None` if there are not that
/// many actions.
pub fn parse<'w>(
    interpreter: &Interpreter,
    words: &'w [Value],
    wanted: usize,
) -> Option<Selection<'w>> {
    let mut parser = Parser {
        interpreter,
        words,
        wanted,
        actions: Vec::new(),
        min_depth: 0,
        max_depth: usize::MAX,
        nesting: 0,
    };
    let mut test = parser.alternatives();
    // An expression with no action prints what it matches.
    if parser.actions.is_empty() {
        parser.actions.push(Action::Print);
        test = FindTest::All(vec![test, FindTest::Act]);
    }
    Some(Selection {
        action: *parser.actions.get(wanted)?,
        test,
        min_depth: parser.min_depth,
        max_depth: parser.max_depth,
    })
}

struct Parser<'w, 'i, 'a> {
    interpreter: &'i Interpreter<'a>,
    /// The words that are still to be read.
    words: &'w [Value],
    /// The position of the action that becomes [`FindTest::Act`].
    wanted: usize,
    actions: Vec<Action<'w>>,
    min_depth: usize,
    max_depth: usize,
    /// How many parentheses are open.
    nesting: usize,
}

impl<'w> Parser<'w, '_, '_> {
    fn next_word(&mut self) -> Option<&'w Value> {
        self.words.split_off_first()
    }

    fn next_is(&self, choices: &[&str]) -> bool {
        let next = self.words.first();
        next.is_some_and(|word| choices.contains(&word.text.as_str()))
    }

    /// Consumes the next word if it is one of `choices`.
    fn accept(&mut self, choices: &[&str]) -> bool {
        let found = self.next_is(choices);
        if found {
            self.next_word();
        }
        found
    }

    /// `A -o B -o C`
    fn alternatives(&mut self) -> FindTest {
        let mut choices = vec![self.sequence()];
        while self.accept(OR_OPERATORS) {
            choices.push(self.sequence());
        }
        FindTest::Any(choices)
    }

    /// `A B ! C`, all of which must hold.
    fn sequence(&mut self) -> FindTest {
        let mut tests = Vec::new();
        while !self.words.is_empty() && !self.next_is(OR_OPERATORS) && !self.next_is(&[")"]) {
            let mut negated = false;
            while self.accept(NOT_OPERATORS) {
                negated = !negated;
            }
            let mut test = self.primary().unwrap_or(FindTest::Unknown);
            if negated {
                test = FindTest::Not(Box::new(test));
            }
            tests.push(test);
        }
        FindTest::All(tests)
    }

    /// One test, action or group. `None` if it is malformed, or if its value is unknown.
    fn primary(&mut self) -> Option<FindTest> {
        let name = self.next_word()?.text.as_str();
        let test = match name {
            "(" => self.group(),
            "-a" | "-and" | "-true" => FindTest::True,
            "-depth" if self.read_exact_depth() => FindTest::True,
            // These change how the tree is walked, which we do not model.
            "-depth" | "-xdev" | "-mount" | "-daystart" | "-noleaf" | "-follow" => FindTest::True,
            "-false" => FindTest::Not(Box::new(FindTest::True)),
            "-empty" => FindTest::Empty,
            "-executable" => any_bit_of(primaries::EXECUTE_BITS),
            "-prune" => FindTest::Prune,
            "-readable" | "-writable" | "-nouser" | "-nogroup" | "-quit" => FindTest::Unknown,
            "-delete" => self.action(Action::Delete),
            "-print" | "-print0" | "-ls" => self.action(Action::Print),
            "-exec" | "-execdir" | "-ok" | "-okdir" => self.exec(name)?,
            _ => self.primary_with_value(name)?,
        };
        Some(test)
    }

    /// What follows an opening parenthesis.
    fn group(&mut self) -> FindTest {
        if self.nesting >= limits::NESTING {
            return FindTest::Unknown;
        }
        self.nesting += 1;
        let inner = self.alternatives();
        self.nesting -= 1;
        self.accept(&[")"]);
        inner
    }

    /// A primary that we do not know is taken to have one value, as most do.
    fn primary_with_value(&mut self, name: &str) -> Option<FindTest> {
        let value = self.next_word()?;
        let text = value.literal()?;
        match name {
            "-mindepth" => self.min_depth = text.parse().ok()?,
            "-maxdepth" => self.max_depth = text.parse().ok()?,
            "-regextype" => {}
            "-printf" => return Some(self.action(Action::Print)),
            "-newer" => return Some(FindTest::NewerThan(self.interpreter.path(value)?)),
            _ => return primaries::parse(name, text),
        }
        Some(FindTest::True)
    }

    /// Consumes the number in BSD's `-depth 2`, if there is one.
    fn read_exact_depth(&mut self) -> bool {
        let Some(depth) = self.words.first().and_then(|word| word.text.parse().ok()) else {
            return false;
        };
        // `+2` is any depth beyond that.
        if self
            .next_word()
            .is_some_and(|word| word.text.starts_with('+'))
        {
            self.min_depth = usize::saturating_add(depth, 1);
        } else {
            (self.min_depth, self.max_depth) = (depth, depth);
        }
        true
    }

    /// Notes an action. Any but the wanted one counts as a test that holds.
    fn action(&mut self, action: Action<'w>) -> FindTest {
        let is_wanted = self.actions.len() == self.wanted;
        self.actions.push(action);
        if is_wanted {
            FindTest::Act
        } else {
            FindTest::True
        }
    }

    /// `-exec COMMAND ;` runs once for each file, and is also a test of whether the command
    /// succeeded. `-exec COMMAND +` runs on many files at once, and always holds.
    fn exec(&mut self, name: &str) -> Option<FindTest> {
        let end = self
            .words
            .iter()
            .position(|word| matches!(word.text.as_str(), ";" | "+"));
        let command = self.words.split_off(..end.unwrap_or(self.words.len()))?;
        let is_batched = self.next_word().is_some_and(|end| end.text == "+");
        let test = self.action(Action::Run {
            command,
            in_files_dir: name.ends_with("dir"),
        });
        if test == FindTest::Act || is_batched {
            return Some(test);
        }
        Some(primaries::success_of(command))
    }
}
