//! How each language's test frameworks declare a test, assert, and switch a test off.
//!
//! A sign is a piece of code. It matches whole words, unless it ends in `*`. With `^` before it, it must
//! start its line.

use std::path::Path;

use crate::util::paths;

/// The signs of one language.
pub struct Language {
    extensions: &'static [&'static str],
    /// Tests lie in the files of the code itself.
    has_inline_tests: bool,
    pub line_comment: &'static str,
    /// What opens and what closes a comment or a string that may span lines.
    pub blocks: &'static [(&'static str, &'static str)],
    pub quotes: &'static [char],
    pub tests: &'static [&'static str],
    pub assertions: &'static [&'static str],
    /// These switch a test off, or expect it to fail.
    pub skips: &'static [&'static str],
    /// These do so on a condition, for which a new test may have good reason.
    pub conditional_skips: &'static [&'static str],
    /// These switch off all other tests.
    pub focus: &'static [&'static str],
}

const C_COMMENT: (&str, &str) = ("/*", "*/");
const TEXT_BLOCK: (&str, &str) = ("\"\"\"", "\"\"\"");

const LIKE_C: Language = Language {
    extensions: &[],
    has_inline_tests: false,
    line_comment: "//",
    blocks: &[C_COMMENT, TEXT_BLOCK],
    quotes: &['"', '\''],
    tests: &[],
    assertions: &[],
    skips: &[],
    conditional_skips: &[],
    focus: &[],
};

#[rustfmt::skip]
const LANGUAGES: &[Language] = &[
    Language {
        extensions: &["py"],
        line_comment: "#",
        blocks: &[TEXT_BLOCK, ("'''", "'''")],
        tests: &["^def test*", "^async def test*"],
        assertions: &["assert*", "raises(", "warns(", "self.fail(", "pytest.fail("],
        skips: &[
            "mark.skip", "mark.xfail", "^@skip", "unittest.skip", "expectedFailure", "^@XFAIL",
            "__test__ = False", "collect_ignore*",
        ],
        conditional_skips: &[
            "mark.skipif", "skipIf*", "skipUnless*", "pytest.skip(", "pytest.xfail(", "importorskip(",
            "skipTest(", "raise SkipTest", "unittest.SkipTest",
        ],
        ..LIKE_C
    },
    Language {
        extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
        blocks: &[C_COMMENT, ("`", "`")],
        tests: &[
            "^it(", "^test(", "^specify(", "^xit(", "^xtest(", "^fit(", "^Deno.test*", "^it.*", "^test.skip*",
            "^test.only", "^test.each", "^test.for", "^test.todo", "^test.fixme", "^test.fail*",
            "^test.concurrent", "^test.serial", "^t.test(", "^await t.test(",
        ],
        assertions: &[
            "expect(", "expect.soft(", "expectTypeOf*", "assert*", ".should", ".expect(", "t.is(", "t.true(",
            "t.false(", "t.equal(", "t.deepEqual(", "t.ok(", "t.throws*",
        ],
        skips: &[
            "it.skip", "test.skip", "describe.skip", "context.skip", "suite.skip", "concurrent.skip", "^xit",
            "^xtest", "^xdescribe", "^xcontext", "it.todo", "test.todo", "describe.todo", "test.fixme",
            "describe.fixme", "it.failing", "test.failing", "it.fails", "test.fails", "test.fail",
            "test.ignore", "{ skip: true",
        ],
        conditional_skips: &[".skipIf(", ".runIf(", "this.skip(", "t.skip(", "ctx.skip(", "^pending("],
        focus: &[
            "it.only", "test.only", "describe.only", "context.only", "suite.only", "concurrent.only", "^fit(",
            "^fdescribe", "{ only: true",
        ],
        ..LIKE_C
    },
    Language {
        extensions: &["rs"],
        has_inline_tests: true,
        blocks: &[C_COMMENT, ("r#\"", "\"#")],
        // An apostrophe also starts a lifetime.
        quotes: &['"'],
        tests: &["^#[test]", "^#[tokio::test", "^#[async_std::test", "^#[sqlx::test", "^#[rstest", "^#[actix_web::test"],
        assertions: &["assert*"],
        skips: &["^#[ignore", "#[test] #[ignore", "^#[cfg(any())]", "^#[cfg(false)]"],
        conditional_skips: &[", ignore)]", ", ignore ="],
        ..LIKE_C
    },
    Language {
        extensions: &["go"],
        blocks: &[C_COMMENT, ("`", "`")],
        tests: &["^func Test*", "^t.Run(", "^It(", "^XIt(", "^PIt(", "^FIt("],
        assertions: &["t.Error*", "t.Fatal*", "t.Fail*", "assert*", "require.*", "Expect("],
        skips: &["^XIt(", "^PIt(", "^XDescribe(", "^PDescribe(", "^XContext("],
        conditional_skips: &[".Skip(", ".Skipf(", ".SkipNow(", "^Skip("],
        focus: &["^FIt(", "^FDescribe(", "^FContext("],
        ..LIKE_C
    },
    Language {
        extensions: &["rb"],
        line_comment: "#",
        blocks: &[("=begin", "=end")],
        tests: &["^it", "^xit", "^fit", "^specify", "^xspecify", "^scenario", "^xscenario", "^test", "^def test_*"],
        assertions: &["expect", "is_expected", "assert*", "refute*", "should*", "must_*"],
        skips: &["^xit", "^xspecify", "^xscenario", "^xdescribe", "^xcontext", ", skip:", ", :skip", ", pending:", ", :pending"],
        conditional_skips: &["^skip", "^pending", "{ skip"],
        focus: &["^fit", "^fdescribe", "^fcontext", ", focus: true", ", :focus"],
        ..LIKE_C
    },
    Language {
        extensions: &["php"],
        tests: &["function test*", "^#[Test]", "^it(", "^test("],
        assertions: &["assert*", "expect*"],
        skips: &["->skip(", "->todo(", "markTestIncomplete("],
        conditional_skips: &["markTestSkipped("],
        focus: &["->only()"],
        ..LIKE_C
    },
    Language {
        extensions: &["java", "kt", "groovy", "scala"],
        tests: &["^@Test", "^@ParameterizedTest", "^@RepeatedTest", "^test("],
        assertions: &["assert*", "verify*", "fail(", "should*", ".andExpect*"],
        skips: &["^@Disabled", "^@Ignore", "@Test @Disabled", "@Test @Ignore", "api.Disabled(", "(enabled = false", "^ignore("],
        conditional_skips: &["^@DisabledIf*", "^@DisabledOn*", "^@EnabledIf*", "^@EnabledOn*", "assumeTrue(", "assumeFalse("],
        ..LIKE_C
    },
    Language {
        extensions: &["cs", "fs"],
        tests: &["^[Fact", "^[Theory", "^[Test]", "^[Test,", "^[TestMethod", "^[TestCase(", "^[<Fact", "^[<Test"],
        assertions: &["Assert*", "CollectionAssert*", ".Should*", ".Verify*"],
        skips: &["Fact(Skip", "Theory(Skip", ", Skip =", "^[Ignore", ", Ignore(", ", Ignore]", "^[Explicit"],
        conditional_skips: &["Assert.Ignore(", "Assert.Inconclusive(", "Assert.Skip*", "Skip.If*"],
        ..LIKE_C
    },
    Language {
        extensions: &["swift"],
        tests: &["func test*", "^@Test"],
        assertions: &["XCTAssert*", "XCTFail(", "#expect", "#require"],
        skips: &["(.disabled(", ", .disabled(", "XCTExpectFailure("],
        conditional_skips: &["XCTSkip*"],
        ..LIKE_C
    },
    Language {
        extensions: &["c", "cc", "cpp", "cxx"],
        tests: &["^TEST(", "^TEST_F(", "^TEST_P(", "^TEST_CASE(", "^BOOST_AUTO_TEST_CASE("],
        assertions: &["EXPECT_*", "ASSERT_*", "REQUIRE*", "CHECK*", "BOOST_CHECK*", "assert*"],
        skips: &["DISABLED_*"],
        conditional_skips: &["GTEST_SKIP(", "^SKIP("],
        ..LIKE_C
    },
    Language {
        extensions: &["dart"],
        tests: &["^test(", "^testWidgets("],
        assertions: &["expect*"],
        skips: &["skip:", "^@Skip"],
        focus: &["solo: true"],
        ..LIKE_C
    },
    Language {
        extensions: &["exs"],
        line_comment: "#",
        blocks: &[TEXT_BLOCK],
        tests: &["^test"],
        assertions: &["assert*", "refute*"],
        skips: &["tag :skip", "tag skip:", "moduletag :skip"],
        ..LIKE_C
    },
];

/// The language of a file that may hold tests. `path` is given from the top of the project.
pub fn of_test_file(path: &Path) -> Option<&'static Language> {
    let extension = path.extension()?.to_str()?;
    let language = LANGUAGES
        .iter()
        .find(|it| it.extensions.contains(&extension))?;
    (language.has_inline_tests || is_named_for_tests(path)).then_some(language)
}

/// Whether a file's name, or that of a folder above it, says that it may hold tests.
pub fn may_hold_tests(path: &Path) -> bool {
    of_test_file(path).is_some()
}

fn is_named_for_tests(path: &Path) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "test", "tests", "testing", "spec", "specs", "e2e", "conftest", "cy", "unittest", "unittests",
    ];
    const IN_CAMEL_CASE: &[&str] = &["*Test", "*Tests", "*Spec", "*IT", "Test[A-Z]*"];
    let text = path.to_string_lossy();
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    words.any(|word| {
        NAMES.contains(&word) || IN_CAMEL_CASE.iter().any(|it| paths::wildcard(it, word))
    })
}

impl Language {
    /// Whether an assertion before the file's first test may belong to the code itself.
    pub fn mixes_code_and_tests(&self) -> bool {
        self.has_inline_tests
    }
}

/// Whether a trimmed line of code has one of the signs.
pub fn has_sign(code: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| is_in(code, sign))
}

fn is_in(code: &str, sign: &str) -> bool {
    let is_anchored = sign.starts_with('^');
    let is_prefix = sign.ends_with('*');
    let text = sign.trim_start_matches('^').trim_end_matches('*');
    let fits_at = |at: usize| {
        let starts_word = !(text.starts_with(is_in_word) && code[..at].ends_with(is_in_word));
        let ends_word =
            !(text.ends_with(is_in_word) && code[at + text.len()..].starts_with(is_in_word));
        starts_word && (is_prefix || ends_word)
    };
    if is_anchored {
        return code.starts_with(text) && fits_at(0);
    }
    code.contains(text) && code.match_indices(text).any(|(at, _)| fits_at(at))
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
