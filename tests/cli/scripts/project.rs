//! A project with committed scripts, and tables of commands with their verdicts.

use serde_json::Value;

use crate::lab::Lab;

/// The usual lab, with the user's unsaved work, and with `files` committed.
pub fn project(files: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    for (path, text) in files {
        lab.put_old(path, text);
    }
    let paths: Vec<&str> = files.iter().map(|(path, _)| *path).collect();
    lab.git(&format!("add {}", paths.join(" ")));
    lab.git("commit -qm scripts");
    lab
}

/// Asserts that each of `refused` is refused and that each of `silent` gets no word, and lists all that fail.
pub fn judge(lab: &Lab, refused: &[&str], silent: &[&str]) {
    compare(refused, silent, |command| check(lab, command));
}

/// The same for the texts of shell scripts, each of which is saved as `tools/task.sh` and run.
pub fn judge_scripts(lab: &Lab, refused: &[&str], silent: &[&str]) {
    compare(refused, silent, |script| {
        lab.put_old("tools/task.sh", script);
        check(lab, "./tools/task.sh")
    });
}

fn check(lab: &Lab, command: &str) -> Value {
    lab.cli(&["check", "--json", command]).json()
}

fn compare(refused: &[&str], silent: &[&str], check: impl Fn(&str) -> Value) {
    let mut failures = Vec::new();
    for text in refused {
        if !matches!(check(text)["verdict"].as_str(), Some("deny" | "ask")) {
            failures.push(format!("{text:?} passed"));
        }
    }
    for text in silent {
        if let Some(message) = check(text)["message"].as_str() {
            failures.push(format!("{text:?}: {message}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
