//! Holds the source to docs/architecture.md.

use std::fs;
use std::path::Path;

use regex_lite::Regex;

/// Each file's path and its code, unit tests aside.
fn sources(module: &str) -> Vec<(String, String)> {
    let files = walkdir::WalkDir::new(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("src")
            .join(module),
    )
    .into_iter()
    .map(Result::unwrap);
    let code = |path: &Path| {
        fs::read_to_string(path)
            .unwrap()
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .to_owned()
    };
    files
        .filter(|file| file.path().extension().is_some_and(|ending| ending == "rs"))
        .map(|file| (file.path().display().to_string(), code(file.path())))
        .collect()
}

#[test]
fn imports_point_the_way_that_the_table_says() {
    let (row, import) = (
        Regex::new(r"(?m)^\| `(\w+)/` \|.*\|(.*)\|$").unwrap(),
        Regex::new(r"crate::(\w+)").unwrap(),
    );
    let rows: Vec<_> = row
        .captures_iter(include_str!("../../docs/architecture.md"))
        .map(|row| row.extract::<2>().1)
        .collect();
    assert_eq!(
        rows.len(),
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src"))
            .unwrap()
            .filter(|it| it.as_ref().unwrap().path().is_dir())
            .count()
    );
    let mut wrong = Vec::new();
    for [module, allowed] in rows
        .into_iter()
        .filter(|[_, allowed]| allowed.trim() != "all")
    {
        for (file, code) in sources(module) {
            let used = import
                .captures_iter(&code)
                .map(|found| found.extract::<1>().1[0]);
            wrong.extend(
                used.filter(|used| {
                    *used != module && !allowed.split(',').any(|name| name.trim() == *used)
                })
                .map(|used| format!("{file} uses {used}")),
            );
            if code.contains("crate::{") {
                wrong.push(format!("{file} hides its imports in `crate::{{…}}`"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_rule_asks_which_host_it_is_in() {
    for (file, code) in [sources("rules"), sources("analysis")].concat() {
        assert!(!code.contains("host.name"), "{file}");
        assert!(!code.contains("host().name"), "{file}");
    }
}

#[test]
fn no_rule_imports_another() {
    let import = Regex::new(r"(?:super|crate::rules)::(\w*)").unwrap();
    for (file, code) in sources("rules") {
        for found in import.captures_iter(&code) {
            assert!(
                ["finding", "rule", "scene"].contains(&&found[1]),
                "{file} uses {}",
                &found[0]
            );
        }
    }
}
