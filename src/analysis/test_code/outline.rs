//! Sorts the lines of one version of a test file by what they do.

use super::code_lines;
use super::languages::{Language, has_sign};

/// Lines past this many are not looked at.
const MAX_LINES: usize = 50_000;
/// How far below `#[test]` the function's name may be.
const MAX_ANNOTATIONS: usize = 8;

/// With one of these, one test stands for many.
#[rustfmt::skip]
const TABLES: &[&str] = &[
    "parametrize", "subTest", ".each", "ParameterizedTest", "[Theory", "[TestCase(", "#[case",
    "DataProvider", "range",
];
/// A function with such a name is taken to assert.
const HELPERS: &[&str] = &[
    "check*", "_check*", "verify*", "_verify*", "_assert*", "expect*", "ensure*",
];
/// Assertions that cannot fail, in lower case and without spaces.
#[rustfmt::skip]
const TAUTOLOGIES: &[&str] = &[
    "asserttrue", "assert1", "assert1==1", "asserttrue(true)", "assert(true)", "assert!(true)",
    "assert.ok(true)", "assert.true(true)", "assert.istrue(true)", "assert.true(t,true)",
    "expect(true).tobe(true)", "expect(true).tobetruthy()", "expect(1).tobe(1)", "expect(true).tobetrue",
    "expect(true).toeq(true)",
];

/// A line of the file, trimmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine<'t> {
    /// Counted from 1.
    pub number: usize,
    pub text: &'t str,
}

/// One test, which reaches to the start of the next.
pub struct Test<'t> {
    /// The line that names it.
    pub title: SourceLine<'t>,
    pub body: Vec<&'t str>,
    /// How many of its lines are among the outline's `checks`.
    pub checks: usize,
}

#[derive(Default)]
pub struct Outline<'t> {
    pub tests: Vec<Test<'t>>,
    pub assertions: Vec<SourceLine<'t>>,
    /// The assertions that can fail, and the calls of functions that seem to assert.
    pub checks: Vec<SourceLine<'t>>,
    pub skips: Vec<SourceLine<'t>>,
    pub conditional_skips: Vec<SourceLine<'t>>,
    pub focus: Vec<SourceLine<'t>>,
    /// How many lines give a test a table of cases.
    pub tables: usize,
}

impl<'t> Outline<'t> {
    pub fn of(text: &'t str, language: &Language) -> Outline<'t> {
        let code = code_lines::of(text, language);
        let lines: Vec<&str> = text.lines().map(str::trim).take(MAX_LINES).collect();
        let mut outline = Outline::default();
        for (index, (text, line_code)) in lines.iter().zip(&code).enumerate() {
            if line_code.is_empty() || is_import(line_code) {
                continue;
            }
            if has_sign(line_code, language.tests) {
                let title = title_from(index, &lines, &code);
                outline.start_test(title);
            }
            let line = SourceLine {
                number: index + 1,
                text,
            };
            outline.add_marks(line, line_code, language);
            if !outline.tests.is_empty() || !language.mixes_code_and_tests() {
                outline.add_to_test(line, line_code, language);
            }
        }
        outline
    }

    /// Several annotations may declare one test.
    fn start_test(&mut self, title: SourceLine<'t>) {
        if self.tests.last().is_none_or(|last| last.title != title) {
            self.tests.push(Test {
                title,
                body: Vec::new(),
                checks: 0,
            });
        }
    }

    fn add_marks(&mut self, line: SourceLine<'t>, code: &str, language: &Language) {
        if has_sign(code, language.skips) {
            self.skips.push(line);
        } else if has_sign(code, language.conditional_skips) {
            self.conditional_skips.push(line);
        }
        if has_sign(code, language.focus) {
            self.focus.push(line);
        }
        self.tables += usize::from(has_sign(code, TABLES));
    }

    fn add_to_test(&mut self, line: SourceLine<'t>, code: &str, language: &Language) {
        let asserts = has_sign(code, language.assertions);
        let is_check = if asserts {
            !is_tautology(code)
        } else {
            code.contains('(') && has_sign(code, HELPERS)
        };
        if asserts {
            self.assertions.push(line);
        }
        if is_check {
            self.checks.push(line);
        }
        if let Some(test) = self.tests.last_mut() {
            test.body.push(line.text);
            test.checks += usize::from(is_check);
        }
    }
}

fn is_import(code: &str) -> bool {
    has_sign(code, &["^import", "^from", "^use", "^using", "= require("])
}

/// The line at `index`, or the first below it that is no annotation.
fn title_from<'t>(index: usize, lines: &[&'t str], code: &[String]) -> SourceLine<'t> {
    let is_annotation = |code: &str| {
        code.is_empty() || (code.starts_with(['@', '#', '[']) && !code.ends_with(['{', '}']))
    };
    let mut below = (index..lines.len()).take(MAX_ANNOTATIONS);
    let title = below.find(|&at| !is_annotation(&code[at])).unwrap_or(index);
    SourceLine {
        number: title + 1,
        text: lines[title],
    }
}

fn is_tautology(code: &str) -> bool {
    let code = code.to_lowercase().replace([' ', ';'], "");
    let code = code
        .trim_start_matches("self.")
        .trim_start_matches("$this->");
    TAUTOLOGIES.contains(&code)
}
