//! The same policy without an agent: `check --staged`, `check --since`, and git's own hook.

use std::fs;

use serde_json::json;

use crate::content::{NO_PRINT, project};
use crate::lab::{Lab, Ran};

fn staged(lab: &Lab) -> Ran {
    lab.git("add -A");
    lab.cli(&["check", "--staged"])
}

#[test]
fn only_what_is_staged_is_checked() {
    let lab = project(NO_PRINT);
    lab.put("src/tax.py", "RATE = 19\r\nprint(RATE)\r\n");
    assert_eq!(lab.cli(&["check", "--staged"]).exits(0).stdout, "");
    lab.git("add src/tax.py");
    lab.put("src/tax.py", "RATE = 19\n");
    assert_eq!(
        lab.cli(&["check", "--staged"]).exits(1).stdout,
        "src/tax.py:2: error[no-print]: Adds `print(RATE)`. Output goes through the logger. Use log.info.\n"
    );
    let report = lab.cli(&["check", "--staged", "--json"]).exits(1).json();
    let finding = &report["findings"][0];
    assert_eq!(
        json!([
            report["files"],
            finding["path"],
            finding["line"],
            finding["rule"],
            finding["level"]
        ]),
        json!([1, "src/tax.py", 2, "no-print", "deny"])
    );
}

#[test]
fn renamed_deleted_and_binary_files_add_no_lines() {
    let lab = project(&format!("{NO_PRINT}removes = 'SPDX'"));
    lab.git("mv src/old.py src/new.py");
    lab.put("src/blob.py", b"\0print(1)\n");
    staged(&lab).exits(0);
    lab.put("src/new.py", lab.text("src/new.py") + "print(2)\n");
    assert_eq!(
        staged(&lab)
            .exits(1)
            .says("src/new.py:6")
            .stdout
            .lines()
            .count(),
        1
    );
    fs::remove_file(lab.path("src/new.py")).unwrap();
    staged(&lab).exits(0);
}

#[test]
#[cfg(unix)]
fn odd_names_stay_text() {
    let lab = project(NO_PRINT);
    let names = ["src/ a \"b\".py", "src/new\nline\u{1b}[0m.py", "src/é:1.py"];
    names.iter().for_each(|name| lab.put(name, "print(2)\n"));
    let printed = staged(&lab).exits(1).says("src/é:1.py:1:").stdout;
    assert!(
        printed.lines().count() == 3 && !printed.contains('\u{1b}'),
        "{printed}"
    );
    let report = lab.cli(&["check", "--staged", "--json"]).json();
    for (index, name) in names.iter().enumerate() {
        assert_eq!(report["findings"][index]["path"], *name);
    }
}

#[test]
fn the_first_commit_is_checked_but_not_its_policy() {
    let lab = Lab::clean();
    fs::remove_dir_all(lab.path(".git")).unwrap();
    lab.cli(&["check", "--staged"])
        .exits(1)
        .says("not a git repository");
    lab.git("init -q");
    lab.put(
        ".toolrail.toml",
        "[[rule]]\nid = 'no-print'\nadds = 'print'\n",
    );
    staged(&lab).exits(0);
    lab.put("a.py", "print(1)\n");
    staged(&lab).exits(1).says("a.py:1");
}

#[test]
fn rules_about_files_apply_too() {
    let lab = project(
        "files.deny_write = 'docs/'\nfiles.write = ['src/', 'docs/']\n[[rule]]\nid = 'frozen'\nwrite = 'src/old.py'",
    );
    lab.git("mv src/old.py src/new.py");
    lab.git("rm -q docs/guide.md");
    lab.put("NOTES.md", "");
    lab.put("src/long.py", "line_1 = 1\n# ... rest unchanged ...\n");
    staged(&lab)
        .exits(1)
        .says("NOTES.md:1: error[file-scope]")
        .says("docs/guide.md:1: error[file-scope]")
        .says("src/long.py:2: error[placeholder]")
        .says("src/old.py:1: error[frozen]");
}

#[test]
fn only_what_would_be_denied_fails() {
    for (setting, key, code) in [
        ("", "action = 'note'", 0),
        ("", "action = 'ask'", 0),
        ("unattended = true", "action = 'ask'", 1),
        ("mode = 'observe'", "", 0),
    ] {
        let lab = project(&format!("{setting}{NO_PRINT}{key}"));
        lab.put("src/a.py", "print(2)\n");
        staged(&lab).exits(code).says("src/a.py:1");
    }
}

#[test]
fn a_branch_answers_only_for_its_own_lines() {
    let lab = project(&format!(
        "files.deny_write = 'docs/'{NO_PRINT}removes = 'theirs'"
    ));
    lab.git("branch topic");
    lab.put(
        "src/old.py",
        format!("print('theirs')\n{}", lab.text("src/old.py")),
    );
    lab.put("docs/guide.md", "# Theirs\n");
    lab.git("commit -qam theirs");
    lab.git("switch -q topic");
    lab.put("src/old.py", lab.text("src/old.py") + "ours = 1\n");
    lab.git("commit -qam ours");
    lab.put_old("docs/guide.md", "# Guide\n");
    lab.cli(&["check", "--since", "main"]).exits(0);

    lab.git("status");
    lab.git("merge -q --no-commit main");
    staged(&lab).exits(0);
    lab.bash("git commit -m merge").pre().passes();
    lab.put("src/old.py", lab.text("src/old.py") + "print('ours')\n");
    assert_eq!(
        staged(&lab)
            .exits(1)
            .says("src/old.py:8")
            .stdout
            .lines()
            .count(),
        1
    );

    lab.git("commit -qm merge");
    lab.put("src/tax.py", "print('unsaved')\n");
    lab.cli(&["check", "--since", "main"])
        .exits(1)
        .says("src/old.py:8")
        .says("src/tax.py:1");
    lab.cli(&["check", "--since", "nowhere"])
        .exits(1)
        .says("no commit `nowhere`");
}

#[cfg(unix)]
mod installed {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    const HOOK: &str = ".git/hooks/pre-commit";

    fn commit_in(lab: &Lab, dir: &str, line: &str) -> Ran {
        lab.put(&format!("{dir}/src/tax.py"), format!("{line}\n"));
        let args = ["-C", dir, "commit", "-am", "change"];
        lab.program("git").args(args).output().unwrap().into()
    }

    fn guards(lab: &Lab, dir: &str) {
        let head = || lab.git(&format!("-C {dir} rev-parse HEAD"));
        let before = head();
        commit_in(lab, dir, "print(19)")
            .exits(1)
            .says("src/tax.py:1: error[no-print]");
        assert_eq!(head(), before);
        commit_in(lab, dir, "RATE = 7").exits(0);
    }

    fn put_hook(lab: &Lab, path: &str, text: &str, mode: u32) {
        lab.put(path, text);
        fs::set_permissions(lab.path(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    #[test]
    fn a_real_commit_is_stopped_in_every_work_tree() {
        let lab = project(NO_PRINT);
        lab.git("worktree add -q ../second");
        lab.cli(&["install", "--git-hook", "--dry-run"])
            .exits(0)
            .says("check --staged");
        assert!(!lab.path(HOOK).exists());
        let from_second = lab
            .toolrail()
            .current_dir(lab.path("../second"))
            .args(["install", "--git-hook"])
            .output();
        Ran::from(from_second.unwrap()).exits(0);
        lab.cli(&["install", "--git-hook"])
            .exits(0)
            .says("up to date");
        guards(&lab, ".");
        guards(&lab, "../second");

        lab.cli(&["uninstall"]).exits(0).says("Git: removed");
        assert!(!lab.path(HOOK).exists());
        commit_in(&lab, ".", "print(19)").exits(0);
    }

    #[test]
    fn an_earlier_hook_still_runs_and_is_restored() {
        for (text, mode, is_link, runs) in [
            (
                "#!/usr/bin/env sh\nset -eu\nexec touch ran",
                0o700,
                false,
                true,
            ),
            ("touch ran\n", 0o755, false, true),
            (
                "#!/usr/bin/awk -f\nBEGIN { system(\"touch ran\") }\n",
                0o755,
                false,
                true,
            ),
            ("#!/bin/sh\ntouch ran\n", 0o755, true, true),
            ("#!/bin/sh\ntouch ran\n", 0o644, false, false),
        ] {
            let lab = project(NO_PRINT);
            put_hook(
                &lab,
                if is_link { "scripts/hook" } else { HOOK },
                text,
                mode,
            );
            if is_link {
                fs::create_dir_all(lab.path(".git/hooks")).unwrap();
                symlink("../../scripts/hook", lab.path(HOOK)).unwrap();
            }
            lab.cli(&["install", "--git-hook"]).exits(0);
            lab.cli(&["install", "--git-hook"])
                .exits(0)
                .says("up to date");
            guards(&lab, ".");
            assert_eq!(lab.path("ran").exists(), runs, "{text}");

            lab.cli(&["uninstall", "--git-hook"]).exits(0);
            assert_eq!(lab.text(HOOK), text);
            assert_eq!(lab.path(HOOK).is_symlink(), is_link);
            assert_eq!(
                lab.path(HOOK).metadata().unwrap().permissions().mode() & 0o777,
                mode
            );
        }
    }

    #[test]
    fn an_earlier_hook_can_still_refuse() {
        let lab = project(NO_PRINT);
        put_hook(&lab, HOOK, "#!/usr/bin/awk -f\nBEGIN { exit 1 }\n", 0o755);
        lab.cli(&["install", "--git-hook"]).exits(0);
        commit_in(&lab, ".", "RATE = 7").exits(1);
    }

    #[test]
    fn the_configured_folder_is_used() {
        let lab = project(NO_PRINT);
        lab.git("config --global core.hooksPath ~/hooks");
        lab.cli(&["install", "--git-hook"])
            .exits(0)
            .says("every repository");
        guards(&lab, ".");
        lab.cli(&["uninstall"]).exits(0).says("use --git-hook");
        assert!(lab.home.join("hooks/pre-commit").exists());

        lab.git("config core.hooksPath .githooks");
        lab.cli(&["install", "--git-hook", "--shared"]).exits(0);
        assert!(
            lab.text(".githooks/pre-commit")
                .contains("then toolrail check --staged")
        );
        lab.git("config core.hooksPath .husky/_");
        lab.cli(&["install", "--git-hook"])
            .exits(0)
            .says("wrote .husky/pre-commit");
        lab.git("config core.hooksPath /dev/null");
        lab.cli(&["install", "--git-hook"])
            .exits(1)
            .says("no folder");
    }

    #[test]
    fn a_link_that_came_with_the_repository_is_not_written_through() {
        let lab = project(NO_PRINT);
        symlink("../other", lab.path(".githooks")).unwrap();
        lab.git("add .githooks");
        lab.git("config core.hooksPath .githooks");
        lab.cli(&["install", "--git-hook"])
            .exits(1)
            .says("symbolic link");
        assert!(!lab.path("../other/pre-commit").exists());
    }
}
