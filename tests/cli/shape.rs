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

/// Programs that a rule might be tempted to ask for, and whose names are no ordinary words.
#[rustfmt::skip]
const WELL_KNOWN_PROGRAMS: &[&str] = &[
    "git", "gh", "npm", "pnpm", "yarn", "bun", "npx", "cargo", "uv", "poetry", "pip", "python",
    "python3", "pytest", "make", "gradle", "mvn", "curl", "wget", "ssh", "scp", "rsync", "docker",
    "kubectl", "terraform", "psql", "sudo", "rm", "cp", "mv", "cat", "echo", "tee", "sed", "grep",
    "rg", "head", "tail", "tar", "unzip",
];

/// Where those names may stand, outside the catalog.
const MAY_NAME_PROGRAMS: &[&str] = &[
    // The hosts' own tools have such names.
    "src/hosts/",
    "src/transcripts/",
    // This is where toolrail itself runs git.
    "src/workspace/git/",
    // It proposes commands for a new policy.
    "src/cli/init.rs",
    // `git` and `ssh` also occur in addresses.
    "src/model/github.rs",
    "src/util/url.rs",
];

/// Finds code that tells programs apart by name.
struct NameMatches {
    /// Comments and a rule's examples, which may name anything, and a type's use of its own field.
    ignored: Regex,
    name_match: Regex,
}

impl NameMatches {
    fn new() -> NameMatches {
        let field = r"\.(?:program|spelled)\b";
        let ways = [
            format!(r#""(?:{})""#, WELL_KNOWN_PROGRAMS.join("|")),
            format!(r"{field}\s*[=!]="),
            r"[=!]=\s*[&*]*\w+\.program\b[^(]".to_owned(),
            format!(r"{field}\s*\.(?:as_str|starts_with|ends_with|contains|strip_\w+|eq\w*)\("),
            r"(?:match |matches!\(|contains\()\s*[&*]*\w+\.program\b[^(]".to_owned(),
        ];
        NameMatches {
            ignored: Regex::new(r"(?m)^\s*//.*$|(?s:^pub static RULE.*?^\};)|self\.\w+").unwrap(),
            name_match: Regex::new(&ways.join("|")).unwrap(),
        }
    }

    fn in_code(&self, code: &str) -> Vec<String> {
        let code = self.ignored.replace_all(code, "");
        let found = self.name_match.find_iter(&code);
        found.map(|found| found.as_str().to_owned()).collect()
    }
}

#[test]
fn only_the_catalog_knows_programs_by_name() {
    let name_matches = NameMatches::new();
    let mut wrong = Vec::new();
    for (file, code) in sources("") {
        let file = file.replace('\\', "/");
        let is_test = file.ends_with("/tests.rs") || file.ends_with("src/properties.rs");
        let is_exempt = MAY_NAME_PROGRAMS.iter().any(|place| file.contains(place));
        if file.contains("src/shell/") || is_test || is_exempt {
            continue;
        }
        for found in name_matches.in_code(&code) {
            wrong.push(format!("{file} has {found}"));
        }
    }
    assert!(
        wrong.is_empty(),
        "give the program a role in src/shell/programs/roles/, and ask for that: {wrong:#?}"
    );
}

#[test]
fn each_way_of_asking_for_a_name_is_noticed() {
    let name_matches = NameMatches::new();
    for code in [
        r#"run.program == "acme""#,
        r#""acme" != run.program {"#,
        r#"run.program.ends_with("acme")"#,
        "match run.program.as_str() {",
        r#"matches!(&*run.program, "acme")"#,
        "SERVERS.contains(&run.program)",
        r#"const CLIENTS: &[&str] = &["curl"];"#,
    ] {
        assert!(!name_matches.in_code(code).is_empty(), "{code}");
    }
    for code in [
        "run.program.is_empty()",
        r#"// As with "git"."#,
        r#"format!("run `git stash`, not {}", run.program)"#,
    ] {
        assert!(name_matches.in_code(code).is_empty(), "{code}");
    }
}
