//! A tree of over 20,000 files is scanned only at a session's start, a prompt and a stop.

use std::fs;

use super::{IDEAS, WIP, quiet, rescue, script, sh, start};
use crate::lab::Lab;

/// Git lists the files of a sparse checkout without their being on disk, which keeps this quick.
fn large_lab() -> Lab {
    let lab = Lab::new();
    let blob = lab.git("rev-parse HEAD:README.md");
    let entries: String = (0..20_001)
        .map(|n| format!("100644 {}\tlib/{n}.txt\n", blob.trim()))
        .collect();
    fs::write(lab.root.join("entries"), entries).unwrap();
    sh(
        &lab,
        "git update-index --index-info < ../../entries && git commit -qm large",
    );
    sh(
        &lab,
        "git ls-files lib | git update-index --skip-worktree --stdin",
    );
    start(lab)
}

#[cfg(unix)]
#[test]
fn a_call_that_loses_nothing_starts_no_git_and_its_changes_are_found_at_the_stop() {
    let lab = large_lab();
    sh(
        &lab,
        "mkdir ../bin && printf '#!/bin/sh\\n: > $HOME/started\\n' > ../bin/git && chmod +x ../bin/git",
    );
    let call = script(
        &lab,
        "echo 'RATE = 7' > src/tax.py; echo x > made.txt; rm docs/guide.md",
    );
    quiet(
        call.env("PATH", lab.home.join("bin").to_str().unwrap())
            .run(),
    );
    assert!(!lab.home.join("started").exists());
    lab.user_writes("draft.md", "mine\n");
    lab.bash("rm made.txt").pre().silent();
    lab.bash("rm draft.md").pre().denies("unsaved-work");
    quiet(lab.stop("Done."));

    lab.cli(&["undo", "--turn"]).exits(0);
    assert_eq!(
        lab.git("status --porcelain"),
        " M src/wip.py\n?? draft.md\n?? notes/\n"
    );
}

#[test]
fn known_unsaved_files_are_watched_around_each_call() {
    let lab = large_lab();
    rescue(
        &lab,
        script(&lab, "git checkout -q src; rm -r notes").run(),
        "src/wip.py",
    );
    assert_eq!(
        (lab.text("src/wip.py"), lab.text("notes/ideas.md")),
        (WIP.into(), IDEAS.into())
    );
    quiet(script(&lab, "mv notes archive && git commit -qam save").run());
    lab.bash("rm -r archive").pre().denies("unsaved-work");
}
