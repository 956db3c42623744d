//! Runs generated commands for real, each in a scratch repository, and compares the unsaved content that
//! they destroy with the files that toolrail put in its snapshot beforehand.

use std::collections::BTreeSet;

use crate::lab::Lab;

const CASES_PER_SEED: usize = 100;

/// Each holds a mark of its own that is in no commit.
const UNSAVED: [&str; 7] = [
    "src/wip.py",
    "src/tax.py",
    "src/deep/new.py",
    "docs/added.md",
    "notes/ideas.md",
    "notes/.todo",
    "local/data.txt",
];
const FILES: &[&str] = &[
    "src/wip.py",
    "src/tax.py",
    "src/cart.py",
    "notes/ideas.md",
    "docs/added.md",
    "README.md",
    "local/data.txt",
    "absent.txt",
];
const FOLDERS: &[&str] = &[
    "src", "docs", "notes", "src/deep", "local", "tests", "fresh",
];
const PATTERNS: &[&str] = &[
    "src/*.py",
    "*/*.md",
    "notes/*",
    "src/{wip,cart}.py",
    "*/",
    "src/?a*",
    "[dn]*",
];
const TESTS: &[&str] = &[
    "-name '*.py'",
    "-type f -name '*.md'",
    "-type f ! -name 'w*'",
    "-maxdepth 1 -type f",
    "-size -2 -type f",
    "-type f -mtime +3",
    "\\( -name 'i*' -o -name 'n*.py' \\)",
    "-mindepth 2 -type f",
];

/// `F` is a file, `D` a folder, `G` a pattern, `P` any of the three and `T` a test for `find`.
const COMMANDS: &[&str] = &[
    "rm F",
    "rm -f F F",
    "rm -r P",
    "rm -rf P P",
    "(cd D && rm -rf ./*)",
    "for x in G; do rm -rf \"$x\"; done",
    "find D T -delete",
    "find D T -exec rm {} +",
    "find D T -print0 | xargs -0 rm -f",
    "rm -f $(find D T)",
    "mv F F",
    "mv -n F F",
    "mv F D",
    "mv D D",
    "cp F F",
    "cp -n F F",
    "cp -r D/. D",
    "echo x > F",
    "echo x >> F",
    "echo x | tee F",
    "echo x | tee -a F",
    "truncate -s 0 F",
    "test -f F || echo x > F",
    "ln -sf README.md F",
    "git reset -q --hard",
    "git reset -q",
    "git checkout -- P",
    "git checkout F",
    "git checkout HEAD -- P",
    "git checkout -qf main",
    "git restore P",
    "git restore --staged P",
    "git restore -SW P",
    "git clean -f",
    "git clean -fd",
    "git clean -fdx",
    "git clean -fdX",
    "git clean -fd D",
    "git clean -nd",
    "git -C D clean -fd",
    "git rm -rf P",
    "git rm -r P",
    "git rm -r --cached P",
];
const FIRST_STEPS: &[&str] = &[
    "git stash -q",
    "git stash -qu",
    "git commit -qam x",
    "git add -A && git commit -qm x",
    "mv D moved",
];

fn generate(random: &mut fastrand::Rng) -> String {
    let mut pick = |choices: &[&'static str]| *random.choice(choices).unwrap();
    let template = match pick(&["alone", "alone", "alone", "second"]) {
        "alone" => pick(COMMANDS).to_owned(),
        _ => format!(
            "{} && {}",
            pick(FIRST_STEPS),
            pick(&[
                "rm -rf P",
                "git reset -q --hard",
                "git clean -fd",
                "git checkout -- .",
                "rm -rf moved"
            ])
        ),
    };
    let words = template.split(' ').map(|word| {
        match word
            .strip_suffix([';'])
            .or(word.strip_suffix("/."))
            .or(word.strip_suffix(')'))
            .unwrap_or(word)
        {
            "F" => word.replace('F', pick(FILES)),
            "D" => word.replace('D', pick(FOLDERS)),
            "G" => word.replace('G', pick(PATTERNS)),
            "T" => word.replace('T', pick(TESTS)),
            "P" => pick(&[FILES, FOLDERS, PATTERNS].concat()).to_owned(),
            _ => word.to_owned(),
        }
    });
    words.collect::<Vec<_>>().join(" ")
}

fn shell(lab: &Lab, script: &str) -> std::process::Output {
    lab.program("bash").args(["-c", script]).output().unwrap()
}

fn compare(seed: u64) {
    let lab = Lab::clean();
    for (number, path) in UNSAVED.iter().enumerate() {
        lab.put_old(path, &format!("mark-{number}\n"));
    }
    lab.git("add src/tax.py docs/added.md");
    shell(&lab, "cp -a . ../template");
    let (mut random, mut wrong, mut losses) = (fastrand::Rng::with_seed(seed), Vec::new(), 0);
    for case in 0..CASES_PER_SEED {
        let command = generate(&mut random);
        let state = lab.root.join(format!("state-{case}"));
        lab.bash(&command)
            .env("TOOLRAIL_SKIP", "1")
            .env("TOOLRAIL_STATE_DIR", state.to_str().unwrap())
            .pre()
            .passes();
        let listed = crate::lab::feed(
            lab.toolrail()
                .args(["undo", "--list", "--json"])
                .env("TOOLRAIL_STATE_DIR", &state),
            b"",
        )
        .json();
        let predicted: BTreeSet<&str> = UNSAVED
            .into_iter()
            .filter(|path| {
                listed[0]["files"]
                    .as_array()
                    .is_some_and(|all| all.contains(&(*path).into()))
            })
            .collect();

        let succeeded = shell(&lab, &command).status.success();
        let left = shell(
            &lab,
            "grep -rh mark- . --exclude-dir=.git; git log -p -m --all; git grep --cached mark- >&2; find . -mindepth 1 -delete; cp -a ../template/. .",
        );
        let (kept, staged) = (
            String::from_utf8_lossy(&left.stdout),
            String::from_utf8_lossy(&left.stderr),
        );
        let lost = |also: &str| -> BTreeSet<&str> {
            let is_lost = |number: usize| {
                !kept.contains(&format!("mark-{number}"))
                    && !also.contains(&format!("mark-{number}"))
            };
            UNSAVED
                .into_iter()
                .enumerate()
                .filter(|(number, _)| is_lost(*number))
                .map(|(_, path)| path)
                .collect()
        };
        losses += usize::from(!lost(&staged).is_empty());
        // Content that only the index still holds may be counted either way. A command that fails may do less than it asks.
        if !lost(&staged).is_subset(&predicted) || succeeded && !predicted.is_subset(&lost("")) {
            wrong.push(format!(
                "{command}: predicted {predicted:?}, destroyed {:?}",
                lost("")
            ));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(
        losses > CASES_PER_SEED / 5,
        "only {losses} commands destroyed anything"
    );
}

#[test]
fn predictions_match_what_is_destroyed() {
    std::thread::scope(|scope| {
        for seed in 1..=4 {
            scope.spawn(move || compare(seed));
        }
    });
}
