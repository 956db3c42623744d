//! Compares text with a file in `tests/snapshots/`, leaving out what differs from run to run.
//!
//! After a change that is meant, run the test with `INSTA_UPDATE=always` and read `git diff`.

use std::path::Path;

/// Regular expressions, each with what stands in for its matches.
const FILTERS: &[(&str, &str)] = &[
    (r"Library/Application Support", ".local/state"),
    (r"\bapp-[0-9a-f]{8,}", "app-[hash]"),
    (r"documents/[0-9a-f]{8,}", "documents/[hash]"),
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?Z?", "[time]"),
    (r"\d+\.\d ms", "[some] ms"),
    (r#""(at|median|p95|max)": [\d.]+"#, r#""$1": [number]"#),
    (r"\d+ more seconds", "[some] more seconds"),
];

/// Replaces the paths of a lab, whose `root` is new in every run, and of the program under test.
pub fn without_paths(text: &str, root: &Path) -> String {
    let program = crate::lab::program_under_test();
    let real_program = dunce::canonicalize(&program).unwrap();
    text.replace(real_program.to_str().unwrap(), "[bin]/toolrail")
        .replace(program.to_str().unwrap(), "[bin]/toolrail")
        .replace(root.to_str().unwrap(), "[lab]")
}

/// Holds `text` to `tests/snapshots/FOLDER/NAME.snap`.
pub fn assert_matches(folder: &str, name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(Path::new("../snapshots").join(folder));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for (pattern, mark) in FILTERS {
        settings.add_filter(pattern, *mark);
    }
    settings.bind(|| insta::assert_snapshot!(name, text));
}
