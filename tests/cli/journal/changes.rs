//! `toolrail changes`.

use super::{command, script, start, started};
use crate::lab::Lab;

fn listed(lab: &Lab, args: &[&str]) -> Vec<String> {
    let json = lab.cli(&[&["changes", "--json"], args].concat()).json();
    let changes = json["changes"].as_array().unwrap().iter();
    changes
        .map(|it| {
            ["by", "change", "path"]
                .map(|key| it[key].as_str().unwrap())
                .join(" ")
        })
        .collect()
}

#[test]
fn changes_are_grouped_by_who_made_them() {
    let lab = started();
    lab.write("first.py", "x = 1\n").run();
    lab.user_writes("between.md", "x\n");
    lab.prompt("Now the rest.");
    command(&lab, "mv src/tax.py src/vat.py && rm docs/guide.md").run();
    script(
        &lab,
        "echo y >> README.md; echo z > made.txt; echo t > scratch.txt",
    )
    .run();
    command(&lab, "rm scratch.txt").run();
    lab.user_writes("draft.md", "mine\n");
    let of_turn = [
        "agent deleted docs/guide.md",
        "agent created made.txt",
        "agent renamed src/vat.py",
        "during-call modified README.md",
        "user created draft.md",
    ];
    assert_eq!(listed(&lab, &["--turn"]), of_turn);
    let of_session = listed(&lab, &[]);
    assert_eq!(of_session.len(), of_turn.len() + 2);
    assert!(of_session.contains(&"agent created first.py".to_owned()));
    assert!(of_session.contains(&"user created between.md".to_owned()));
    lab.cli(&["changes"])
        .exits(0)
        .says("By you")
        .says("src/tax.py -> src/vat.py");
}

#[test]
fn a_diff_shows_lines_but_no_secret_and_drives_no_terminal() {
    let lab = start(Lab::with_policy("[files]\ndeny_read = ['docs/']"));
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let changes = format!(
        "echo 'RATE = 7' > src/tax.py; echo closed >> docs/guide.md; echo KEY=hunter2 >> .env; \
         cp .env copy.txt; echo {token} > ci.yml; printf '\\033[2Jwiped\\n' > escape.txt"
    );
    script(&lab, &changes).run();
    for args in [&["changes", "--diff"][..], &["changes", "--diff", "--json"]] {
        let shown = lab
            .cli(args)
            .exits(0)
            .says("-RATE = 19")
            .says("+RATE = 7")
            .says("wiped");
        for hidden in ["hunter2", "not-a-real-token", "+closed", &token, "\x1b"] {
            assert!(!shown.stdout.contains(hidden), "{hidden}: {}", shown.stdout);
        }
    }
}

#[test]
fn a_project_without_a_session_has_no_changes() {
    let lab = Lab::new();
    lab.cli(&["changes"]).exits(0).says("No agent has worked");
    assert!(listed(&lab, &["--turn"]).is_empty());
}
