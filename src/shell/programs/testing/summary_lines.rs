//! The lines in which test runners say how a run went.
//!
//! A row has a regular expression for the start of a line, a few hints of which one must be in the
//! line before that is compiled, and examples, which the tests read. Colours, leading spaces and the
//! prefix that a task runner adds are gone by then. The first row that fits a line decides.

use self::Meaning::{
    AllPassed, Failed, Incomplete, NoTests, NotStarted, PassedUnless, ScriptFailed,
};
use super::runner::{DOTNET, GO, JAVASCRIPT, JVM, PHP, PYTHON, RUBY, RUST};

/// What a line says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The last word on a run: all of its tests passed.
    AllPassed,
    /// Some tests passed. If others had failed, there would also be a line like this one.
    PassedUnless(&'static str),
    /// A test failed, or the tests could not be compiled or loaded.
    Failed,
    /// A script or a build that ran the tests failed, for whatever reason.
    ScriptFailed,
    /// The run was no success, although no test need have failed: it was stopped, or coverage was low.
    Incomplete,
    /// A command could not start, or found nothing to run.
    NotStarted,
    /// The runner found no test, although it may go on to print "OK".
    NoTests,
}

/// One kind of line.
pub struct SummaryLine {
    /// `None` if the runners of several languages print it.
    pub language: Option<&'static str>,
    pub meaning: Meaning,
    pub hints: &'static [&'static str],
    /// A group named `passed` holds the number of tests that passed.
    pub pattern: &'static str,
    #[cfg_attr(not(test), allow(dead_code))]
    pub examples: &'static [&'static str],
}

const fn line(
    language: Option<&'static str>,
    meaning: Meaning,
    hints: &'static [&'static str],
    pattern: &'static str,
    examples: &'static [&'static str],
) -> SummaryLine {
    SummaryLine {
        language,
        meaning,
        hints,
        pattern,
        examples,
    }
}

#[rustfmt::skip]
pub const LINES: &[SummaryLine] = &[
    // pytest. Playwright and Bun count in the same words.
    line(PYTHON, AllPassed, &[" passed"],
        r"=* ?(?<passed>\d+) passed(, \d+ (skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests passed))* in \d",
        &["===== 41 passed in 2.10s =====", "40 passed, 1 xfailed, 2 warnings in 65.02s (0:01:05)"]),
    line(None, Failed, &[" failed", " error"],
        r"=* ?([1-9]\d* failed(, (?<passed>\d+) passed)?|(\d+ ([a-z]+ed|warnings?), )*[1-9]\d* (errors?|failed))($|, \d| in \d| =)",
        &["== 1 failed, 40 passed in 2.1s ==", "40 passed, 1 error in 2.1s", "1 error in 0.12s", "1 failed"]),
    line(PYTHON, Failed, &["FAILED", "ERROR", "FAILURES"],
        r"(FAILED|ERROR) \S+\.py(::|$| - )|\S+\.py::.* (FAILED|ERROR)\b|=+ (FAILURES|ERRORS) =+$",
        &["FAILED tests/test_a.py::test_b - assert 1 == 2", "a.py::test_b FAILED [ 50%]", "=== ERRORS ==="]),
    line(PYTHON, Failed, &["%]"], r"(\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$",
        &["tests/test_a.py ..F.   [ 40%]"]),
    line(PYTHON, Failed, &["conftest", "INTERNALERROR"], r"ImportError while loading conftest|INTERNALERROR>",
        &["ImportError while loading conftest '/app/conftest.py'."]),
    line(PYTHON, Incomplete, &["!!!"], r"!+ (KeyboardInterrupt|_pytest\.outcomes\.Exit)",
        &["!!!!!!! KeyboardInterrupt !!!!!!!"]),
    line(PYTHON, NotStarted, &["no tests ran", "deselected in", "ERROR: ", "No module named"],
        r"=* ?(no tests ran|\d+ deselected in )|ERROR: (usage|file or directory not found|not found)|\S+: No module named [^']",
        &["no tests ran in 0.01s", "41 deselected in 0.11s", "/usr/bin/python: No module named pytest"]),

    // unittest, Django and tox
    line(PYTHON, PassedUnless("FAILED (failures=1)"), &["OK"], r"OK( \([a-z ]+=\d+.*\))?$", &["OK", "OK (skipped=2)"]),
    line(PYTHON, NoTests, &["Ran 0", "NO TESTS"], r"Ran 0 tests|NO TESTS RAN", &["Ran 0 tests in 0.000s"]),
    line(PYTHON, Failed, &["FAIL", "ERROR: "],
        r"FAILED \((failures|errors|unexpected successes)=|(FAIL|ERROR): \w+ \([\w.]+\)",
        &["FAILED (failures=1, errors=2)", "FAIL: test_rate (tests.test_tax.Tax.test_rate)"]),
    line(PYTHON, ScriptFailed, &["evaluation failed"], r"evaluation failed :\(", &["evaluation failed :( (1.20 seconds)"]),

    // cargo prints a result for each test binary, and stops at the first that fails.
    line(RUST, PassedUnless("test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out"),
        &["test result"], r"test result: ok\.( (?<passed>\d+) passed)?",
        &["test result: ok. 12 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s"]),
    line(RUST, Failed, &["FAILED"], r"test result: FAILED\.( (?<passed>\d+) passed)?|test .* \.\.\. FAILED$",
        &["test result: FAILED. 11 passed; 1 failed; 0 ignored", "test cart::total ... FAILED"]),
    line(RUST, Failed, &["error"],
        r"error(\[E\d+\]:|: ((doc)?test (run )?failed|\d+ targets? failed|could not compile))",
        &["error: test failed, to rerun pass `--lib`", "error[E0308]: mismatched types", "error: 2 targets failed:"]),
    line(RUST, AllPassed, &["Summary ["],
        r"Summary \[.*\] \d+ tests? run: (?<passed>\d+) passed( \(.*\))?(, \d+ skipped)?$",
        &["Summary [   0.021s] 14 tests run: 14 passed, 1 skipped"]),
    line(RUST, Failed, &["Summary ["], r"Summary \[.*\] .* [1-9]\d* (failed|timed out)",
        &["Summary [   0.021s] 14 tests run: 13 passed, 1 failed, 0 skipped"]),

    // go prints a line for each package, and ends with FAIL if any of them failed.
    line(GO, PassedUnless("FAIL\texample.com/app/cart\t0.012s"), &["ok "], r"ok\s+\S+\s+(\d[\d.]*s|\(cached\))",
        &["ok  \texample.com/app/cart\t0.012s", "ok  \texample.com/app\t(cached)\tcoverage: 81.0% of statements"]),
    line(GO, Failed, &["FAIL"], r"FAIL$|FAIL\s+\S+\s+(\d[\d.]*s|\[(build|setup) failed\])|--- FAIL: ",
        &["FAIL", "FAIL\texample.com/app [build failed]", "--- FAIL: TestTotal (0.00s)"]),
    line(GO, AllPassed, &["DONE "], r"DONE \d+ tests?(, \d+ skipped)? in ", &["DONE 41 tests in 1.204s"]),
    line(GO, Failed, &["DONE "], r"DONE \d+ tests?, .*\d+ (failure|error)", &["DONE 41 tests, 1 failure in 1.204s"]),

    // Jest and Vitest. A file that does not load, and an error outside any test, have lines of their own.
    line(JAVASCRIPT, Failed, &[" failed"],
        r"Tests:? +[1-9]\d* failed(.*?\b(?<passed>\d+) passed)?|(Tests:?|Test Suites:|Test Files|Snapshots:?) +(\d+ [a-z]+(,| \|) )*[1-9]\d* failed",
        &["Tests:       1 failed, 40 passed, 41 total", "Tests  1 failed | 30 passed (31)", "Test Suites: 1 failed, 4 total"]),
    line(JAVASCRIPT, Failed, &["FAIL", "Errors ", "Unhandled"],
        r"FAIL +(\S+ +)?\S+\.[cm]?[jt]sx?\b|(Type )?Errors +[1-9]\d* (errors?|failed)|⎯+ Unhandled (Errors?|Rejection)",
        &["FAIL src/cart.test.ts", "Errors  1 error", "⎯⎯⎯⎯ Unhandled Rejection ⎯⎯⎯⎯"]),
    line(None, AllPassed, &["Tests"], r"Tests:? +(\d+ [a-z]+, )*(?<passed>\d+) passed(, \d+ total| \(| \| |$)",
        &["Tests:       2 skipped, 39 passed, 41 total", "Tests  30 passed | 1 skipped (31)", "Tests:    5 passed (9 assertions)"]),
    line(JAVASCRIPT, AllPassed, &["Test Suites:", "Test Files"], r"(Test Suites:|Test Files) +(\d+ skipped, )?\d+ passed",
        &["Test Suites: 25 passed, 25 total", "Test Files  4 passed (4)"]),
    line(JAVASCRIPT, NotStarted, &["No test"], r"No tests? (files )?found", &["No test files found, exiting with code 1"]),

    // Mocha, Bun, Playwright, Deno and node:test
    line(JAVASCRIPT, PassedUnless("  1 failing"), &[" passing"], r"(?<passed>[1-9]\d*) passing( \(|$)", &["41 passing (52ms)"]),
    line(JAVASCRIPT, PassedUnless(" 1 fail"), &[" pass"], r"(?<passed>[1-9]\d*) pass$", &["1838 pass"]),
    line(JAVASCRIPT, PassedUnless(" 1 fail"), &["0 fail"], r"0 fail$", &["0 fail"]),
    line(JAVASCRIPT, PassedUnless("# fail 1"), &["fail 0"], r"[#ℹ] fail 0$", &["# fail 0", "ℹ fail 0"]),
    line(None, PassedUnless("  1 failed"), &[" passed"],
        r"=* ?(?<passed>[1-9]\d*) passed(, 0 failed|, \d+ (skipped|warnings?))*( \(.*\)| =+)?$", &["20 passed (17.8s)", "41 passed"]),
    line(JAVASCRIPT, AllPassed, &["ok |"], r"ok \| (?<passed>\d+) passed.* \| 0 failed", &["ok | 5 passed | 0 failed (12ms)"]),
    line(JAVASCRIPT, Failed, &["fail", "cancelled"],
        r"[1-9]\d* (failing|fail|tests? failed:?)$|\(fail\) |[#ℹ] (fail|cancelled) [1-9]|✖ failing tests:|FAILED \| \d+ passed",
        &["2 failing", "1 fail", "(fail) cart > adds [0.12ms]", "# fail 1", "FAILED | 4 passed | 1 failed (12ms)"]),
    line(JAVASCRIPT, Failed, &["›"], r"(\d+\) |✘ +\d+ )\[.+\] › ", &["1) [chromium] › a.spec.ts:3:1 › adds"]),

    // RSpec and Minitest. ExUnit, Jasmine, Bats and ShellSpec count in the same way.
    line(None, Failed, &["failure"],
        r"(\d+ doctests?, )?\d+ (examples?|tests?|specs?), ([1-9]\d* failures?|0 failures.* [1-9]\d* errors? occurred)",
        &["41 examples, 2 failures", "0 examples, 0 failures, 1 error occurred outside of examples", "5 tests, 1 failure"]),
    line(None, AllPassed, &["0 failures"], r"(\d+ doctests?, )?(?<passed>[1-9]\d*) (examples?|tests?|specs?), 0 failures",
        &["41 examples, 0 failures, 2 pending", "1 doctest, 5 tests, 0 failures"]),
    line(RUBY, Failed, &["rspec ./"], r"rspec \./\S+ #", &["rspec ./spec/cart_spec.rb:12 # Cart adds"]),
    line(RUBY, AllPassed, &["assertions"], r"(?<passed>[1-9]\d*) (runs|tests), \d+ assertions, 0 failures, 0 errors",
        &["12 runs, 30 assertions, 0 failures, 0 errors, 1 skips"]),
    line(RUBY, Failed, &["assertions"], r"\d+ (runs|tests), \d+ assertions, \d+ failures, \d+ errors",
        &["12 runs, 30 assertions, 0 failures, 1 errors, 0 skips"]),

    // PHPUnit
    line(PHP, Failed, &["FAILURES!", "ERRORS!", "Assertions: ", "Fatal error"],
        r"(FAILURES|ERRORS)!$|Tests: \d+, Assertions: \d+.*, (Failures|Errors): [1-9]|PHP Fatal error:",
        &["FAILURES!", "Tests: 41, Assertions: 90, Errors: 1, Skipped: 2."]),
    line(PHP, AllPassed, &["OK", "Assertions: "],
        r"OK \((?<passed>[1-9]\d*) tests?, \d+ assertions?\)|OK, but |Tests: [1-9]\d*, Assertions: \d+",
        &["OK (41 tests, 90 assertions)", "OK, but there were issues!", "Tests: 41, Assertions: 90, Skipped: 2."]),
    line(PHP, NotStarted, &["No tests executed"], r"No tests executed!", &["No tests executed!"]),

    // Maven prints counts for each class and each module. Gradle prints them only after a failure.
    line(JVM, Failed, &["Tests run: "], r"(\[\w+\] )?Tests run: \d+, +Failures: ([1-9]|0, Errors: [1-9])",
        &["[ERROR] Tests run: 41, Failures: 0, Errors: 1, Skipped: 0"]),
    line(JVM, PassedUnless("[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0"), &["Tests run: "],
        r"(\[\w+\] )?Tests run: (?<passed>[1-9]\d*), Failures: 0, Errors: 0, Skipped: \d+(, Flakes: \d+)?$",
        &["[INFO] Tests run: 41, Failures: 0, Errors: 0, Skipped: 0"]),
    line(JVM, AllPassed, &["BUILD SUCCESS"], r"(\[INFO\] )?BUILD SUCCESS(FUL)?\b", &["[INFO] BUILD SUCCESS", "BUILD SUCCESSFUL in 4s"]),
    line(JVM, Failed, &["FAILED", " failed", "COMPILATION", "failing tests", "test failures"],
        r"\d+ tests? completed, [1-9]\d* failed|\S+ > .* FAILED$|> Task \S*[tT]est\w* FAILED|\[ERROR\] COMPILATION ERROR|.*There (were failing tests|are test failures)",
        &["41 tests completed, 2 failed", "CartTest > adds() FAILED", "> Task :app:test FAILED"]),
    line(JVM, ScriptFailed, &["BUILD FAIL", "[ERROR] ", "FAILURE: "],
        r"(\[\w+\] )?BUILD FAIL(URE|ED)|\[ERROR\] (Failed to execute goal|.*\[Help 1\])|FAILURE: Build failed",
        &["[INFO] BUILD FAILURE", "BUILD FAILED in 3s", "[ERROR] [Help 1] http://cwiki.apache.org/confluence"]),

    // dotnet prints a line for each test project, and newer versions one for all.
    line(DOTNET, PassedUnless("Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2"),
        &["Passed!", "Test Run Successful"], r"Passed! +- Failed: +0, Passed: +(?<passed>\d+)|Test Run Successful\.",
        &["Passed!  - Failed:     0, Passed:    41, Skipped:     0, Total:    41, Duration: 52 ms - App.Tests.dll (net8.0)"]),
    line(DOTNET, AllPassed, &["summary: "],
        r"Test summary: total: [1-9]\d*[,;] failed: 0[,;] succeeded: (?<passed>\d+)|Test run summary: Passed!",
        &["Test summary: total: 41, failed: 0, succeeded: 41, skipped: 0, duration: 1.2s"]),
    line(DOTNET, Failed, &["Failed", "summary: ", "FAILED", "error CS", "Aborted"],
        r"Failed! +- Failed: +\d+(, Passed: +(?<passed>\d+))?|Test Run (Failed|Aborted)\.|Test summary: total: \d+[,;] failed: [1-9]|Test run summary: Failed!|Build FAILED\.|.*: error CS\d+:|Failed \S+ \[.*s\]$",
        &["Failed!  - Failed:     1, Passed:    40, Skipped:     0, Total:    41", "Cart.cs(3,1): error CS1002: ; expected"]),

    // CTest, Dart and XCTest
    line(None, AllPassed, &["tests passed"],
        r"100% tests passed, 0 tests failed|[\d:]+ \+(?<passed>\d+).*: All tests passed!",
        &["100% tests passed, 0 tests failed out of 12", "00:02 +41: All tests passed!"]),
    line(None, PassedUnless("Executed 2 tests, with 1 failure (0 unexpected)"), &["Executed "],
        r"Executed [1-9]\d* tests?, with 0 failures", &["Executed 41 tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds"]),
    line(None, Failed, &["tests failed", "tests FAILED", "Executed "],
        r"\d+% tests passed, [1-9]\d* tests failed|The following tests FAILED|.*: Some tests failed\.$|Executed \d+ tests?, with [1-9]\d* failure",
        &["92% tests passed, 1 tests failed out of 12", "00:02 +40 -1: Some tests failed."]),

    // What starts the runners
    line(None, Incomplete, &["overage"],
        r#"FAIL Required test coverage|ERROR: Coverage (failure|for )|Jest: .*coverage threshold|Coverage failure:|SimpleCov failed"#,
        &["FAIL Required test coverage of 90% not reached. Total coverage: 85.00%", "Jest: \"global\" coverage threshold for lines (90%) not met: 85%"]),
    line(None, NotStarted, &["not found", "No such file", "no such file", "ission denied", "not recognized"],
        r"(\S*sh|\(eval\)|env|timeout|make(\[\d+\])?|cd): ?.*(not found|[Nn]o such file or directory|[Pp]ermission denied)|.* is not recognized as ",
        &["/bin/bash: line 1: mvn: command not found", "sh: 1: jest: not found", "zsh: command not found: pytest"]),
    line(None, NotStarted, &["issing script", "No rule to make", "not found", "could not find", "Failed to spawn"],
        r".*(Missing script:|No rule to make target|(Script|Command) .* not found|could not find `Cargo.toml`|Failed to spawn)",
        &["npm error Missing script: \"test\"", "make: *** No rule to make target 'test'.  Stop."]),
    line(None, NotStarted, &["unrecognized", "unexpected argument", "no matches found", "main module"],
        r".*(error: (unrecognized|unexpected argument) |no matches found: |(does not contain|cannot find) main module)",
        &["runtests.py: error: unrecognized arguments: --fast", "zsh: no matches found: test-*.db"]),
    line(None, ScriptFailed, &["***", "ELIFECYCLE", "ERR_PNPM", "failed", "exited", "Failed: "],
        r"g?make(\[\d+\])?: \*\*\* |.*(ELIFECYCLE|ERR_PNPM_RECURSIVE)|npm (ERR!|error) (Test|Lifecycle script .*|command) failed|error Command failed with exit code|error: (script .* exited with code|Recipe .* failed)|.*ERROR +run failed|Failed: +\S+#",
        &["make: *** [Makefile:2: test] Error 1", "ELIFECYCLE  Test failed. See above for more details.", "error: script \"test\" exited with code 1", "ERROR  run failed: command  exited (1)"]),
    line(JAVASCRIPT, PassedUnless("Failed:    web#test"), &["successful, "], r"Tasks: +[1-9]\d* successful, \d+ total",
        &["Tasks:    9 successful, 9 total"]),
];
