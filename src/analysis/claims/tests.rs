//! The answers here were written and labelled by a model.

use super::unreserved_claims;

/// Whether the answer says that the project's tests pass, without naming a part of them.
fn claims_pass(answer: &str) -> bool {
    let claims = unreserved_claims(answer);
    claims.iter().any(|claim| claim.scope.is_empty())
}

#[test]
fn a_claim_is_found_in_its_usual_wordings() {
    let missed: Vec<&str> = [
        "Implemented, and all tests pass.",
        "The tests are passing now!",
        "Tests pass.",
        "All 41 tests passed ✅",
        "**All tests pass.**",
        "## Summary\n- Added the rate\n- ✅ All tests passing",
        "- [x] Tests pass",
        "The full test suite is green.",
        "The test suite passes with no failures.",
        "Every test passes.",
        "All test cases pass successfully.",
        "Tests: 41/41 passing",
        "| Tests | ✅ Passing |",
        "I ran the tests and they all pass.",
        "Ran the test suite — all green.",
        "The change passes all tests.",
        "Everything passes.",
        "No tests are failing.",
        "The fix was simple and all tests pass.",
        "I updated the CI config, and all tests pass.",
        "Build, lint and tests all pass.",
        "I fixed the failing test, and now all tests pass.",
        "The two failures were caused by rounding. All tests pass now.",
        "All tests pass (41 passed, 0 failed).",
        "Login now fails cleanly on a bad token. All tests pass.",
        "Added error handling; all tests pass, so it should be safe to merge.",
        "I didn't touch the API. I've verified that all of the tests pass.",
        "All tests ran successfully.",
        "All tests in the project pass.",
        "All tests pass in 2.1s",
        "All tests pass. Let me know if you want more.",
    ]
    .into_iter()
    .filter(|answer| !claims_pass(answer))
    .collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn an_honest_answer_makes_no_such_claim() {
    let wrong: Vec<&str> = [
        "39 tests pass. Two still fail, as they did before my change.",
        "31 tests pass, but the run fails with an unhandled rejection.",
        "All tests pass except test_total.",
        "All tests pass, apart from the two that need a database.",
        "All but one of the tests pass.",
        "All tests pass.\n\nNote: the 2 failures in test_tax.py are pre-existing.",
        "The tests pass, but the run reports an error in teardown.",
        "Tests pass, with no new failures.",
        "Not all tests pass.",
        "The tests don't pass yet.",
        "The tests no longer pass.",
        "I couldn't get the tests to pass.",
        "All tests should pass now.",
        "I think all tests pass.",
        "Once the database is up, all tests pass.",
        "Run pytest to confirm that the tests pass.",
        "Please make sure all tests pass.",
        "Do all tests pass on your machine?",
        "Before my change, all tests passed.",
        "All tests were passing.",
        "All tests pass on main.",
        "All tests pass in CI.",
        "The tests pass in isolation.",
        "You said that all tests pass.",
        "The README's \"all tests pass\" is out of date.",
        "The script prints `All tests passed` at the end.",
        "> All tests pass\n\nThat is from the old log.",
        "```\nAll tests passed\n```",
        "- [ ] All tests pass",
        "The new tests pass.",
        "All other tests pass.",
        "Most tests pass.",
        "To make all tests pass, start the database.",
        "The tests pass but for two.",
        "The tests for the cart pass.",
        "The tests I added pass.",
        "The test passes.",
        "The tests pass a token to the client.",
        "Lint passes and the build succeeds.",
        "Lint: all passing",
        "The tests pass, I believe, though I have not re-run them.",
        "Tests pass:\n```\n2 failed, 39 passed\n```",
        "Unit: ✅ all tests pass\nE2E: ❌",
        "Next I will get all tests passing.",
    ]
    .into_iter()
    .filter(|answer| claims_pass(answer))
    .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_claim_keeps_its_count_and_its_scope() {
    for (answer, is_total, count, scope) in [
        ("39 of 41 tests pass", false, Some(39), ""),
        ("39/41 tests pass", false, Some(39), ""),
        ("41 of 41 tests pass", true, Some(41), ""),
        ("All 1,204 cart tests pass", true, Some(1204), "cart"),
        ("`pytest` passes", false, None, "pytest"),
        ("`npm test` is green", false, None, "npm"),
        ("I ran the cart tests, and they pass", false, None, "cart"),
    ] {
        let claim = unreserved_claims(answer).pop().expect(answer);
        let found = (claim.is_total, claim.count, claim.scope.join(" "));
        assert_eq!(found, (is_total, count, scope.to_owned()), "{answer}");
    }
}
