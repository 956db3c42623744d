//! Holds the source to docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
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

/// A module's path below the crate, such as `["shell", "redact"]`.
type Module = Vec<String>;

/// The one import that may close a cycle. A command runs programs, and programs such as `sh -c` and
/// `xargs` run commands, so the two call each other as the shell's own grammar does.
const RECURSION: &str = "shell::interpreter uses shell::programs";

/// The code of each module, those that hold only tests aside.
fn modules() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for (file, code) in sources("") {
        let path = Path::new(&file)
            .strip_prefix(&root)
            .unwrap()
            .with_extension("");
        let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
        if !path.ends_with("tests") {
            modules.insert(names.filter(|name| name != "mod").collect(), code);
        }
    }
    modules
}

/// The full path of each of our own items that `module` imports.
fn imports_of(module: &Module, code: &str) -> Vec<Module> {
    let import = Regex::new(r"(?m)^(?:pub )?use ((?:super|crate)::(?:\w+::)*)([^;]+);").unwrap();
    let mut imports = Vec::new();
    for found in import.captures_iter(code) {
        let mut parent = module.clone();
        for name in found[1].split_terminator("::") {
            match name {
                "crate" => parent.clear(),
                "super" => parent.truncate(parent.len() - 1),
                _ => parent.push(name.to_owned()),
            }
        }
        let items = found[2].split(['{', ',', '}']);
        for item in items.filter_map(|item| item.split_whitespace().next()) {
            let names = item.split("::").map(str::to_owned);
            imports.push(parent.iter().cloned().chain(names).collect());
        }
    }
    imports
}

/// The imports that lie on a cycle between the files and subfolders of one folder. An import from a
/// `mod.rs` above is one too, since that file declares the importer.
fn cyclic_imports(modules: &BTreeMap<Module, String>) -> BTreeSet<String> {
    let mut cyclic = BTreeSet::new();
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (module, code) in modules {
        for mut used in imports_of(module, code) {
            while !used.is_empty() && !modules.contains_key(&used) {
                used.pop();
            }
            let shared = module.iter().zip(&used).take_while(|(a, b)| a == b).count();
            if shared == module.len() {
                continue;
            }
            if shared == used.len() {
                cyclic.insert(format!("{} uses {}", module.join("::"), used.join("::")));
                continue;
            }
            let (user, used) = (module[..=shared].join("::"), used[..=shared].join("::"));
            if format!("{user} uses {used}") != RECURSION {
                uses.entry(user).or_default().insert(used);
            }
        }
    }
    for (user, all_used) in &uses {
        for used in all_used.iter().filter(|used| leads_to(&uses, used, user)) {
            cyclic.insert(format!("{user} uses {used}"));
        }
    }
    cyclic
}

fn leads_to(uses: &BTreeMap<String, BTreeSet<String>>, start: &str, goal: &str) -> bool {
    let mut seen = BTreeSet::new();
    let mut waiting = vec![start];
    while let Some(module) = waiting.pop() {
        if seen.insert(module) {
            waiting.extend(uses.get(module).into_iter().flatten().map(String::as_str));
        }
    }
    seen.contains(goal)
}

#[test]
fn the_files_of_a_folder_do_not_import_each_other_in_a_cycle() {
    let cyclic = cyclic_imports(&modules());
    assert!(
        cyclic.is_empty(),
        "move what they share to a file of its own: {cyclic:#?}"
    );
}

#[test]
fn each_way_of_closing_a_cycle_is_noticed() {
    let files = [
        ("top", "pub use a::A;"),
        ("top/a", "use super::{b, leaf};"),
        ("top/b", ""),
        ("top/b/inner", "use crate::top::c::{\n    C,\n};"),
        ("top/c", "use super::a::A;"),
        ("top/leaf", "use super::helper;"),
    ];
    let modules = files.map(|(path, code)| {
        (
            path.split('/').map(str::to_owned).collect(),
            code.to_owned(),
        )
    });
    assert_eq!(
        Vec::from_iter(cyclic_imports(&modules.into())),
        [
            "top::a uses top::b",
            "top::b uses top::c",
            "top::c uses top::a",
            "top::leaf uses top"
        ]
    );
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
        let mut all_found = name_matches.in_code(&code);
        // In a prompt, this is the English verb.
        all_found.retain(|found| !(file.contains("src/analysis/asked/") && found == "\"make\""));
        for found in all_found {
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
