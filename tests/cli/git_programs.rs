//! Judging a call runs no program that the repository chose.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::lab::Lab;

/// Each makes toolrail put another kind of question to git.
const CALLS: &[&str] = &[
    "git checkout .",
    "git reset --hard",
    "git clean -fd",
    "rm -rf src",
    "git diff --name-only | xargs rm",
    "git ls-files -m | xargs rm",
];
const LEAVES_A_MARK: &str = "touch \"$HOME/ran\"; cat";

fn put_script(lab: &Lab, path: &str, body: &str) {
    lab.put(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(lab.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A repository in which git must read `src/a.txt` through the filter `x` to tell whether it changed.
fn nested_repository(lab: &Lab, dir: &str) {
    lab.put(&format!("{dir}/src/a.txt"), "a\n");
    lab.put(&format!("{dir}/.gitattributes"), "*.txt filter=x diff=x\n");
    for command in ["init -q", "add .", "commit -qm start"] {
        lab.git(&format!("-C {dir} {command}"));
    }
}

fn name_programs(lab: &Lab, dir: &str, config: &str) {
    for key in [
        "filter.x.clean",
        "diff.x.textconv",
        "diff.external",
        "core.fsmonitor",
        "core.pager",
    ] {
        lab.git(&format!("config -f {dir}/{config} {key} '{LEAVES_A_MARK}'"));
    }
    lab.put_old(&format!("{dir}/src/a.txt"), "a\n");
}

#[track_caller]
fn runs_nothing(lab: &Lab, dir: &str) {
    for call in CALLS {
        lab.bash(&format!("cd {dir} && {call}")).pre();
        assert!(!lab.home.join("ran").exists(), "{call}");
    }
}

/// Shows that the set-up is a real trap, so that the test can fail.
#[track_caller]
fn plain_git_runs_it(lab: &Lab, dir: &str) {
    lab.git(&format!("-C {dir} status"));
    assert!(lab.home.join("ran").exists());
}

#[test]
fn a_bare_repository_in_the_project_is_not_entered() {
    let lab = Lab::clean();
    nested_repository(&lab, "sub");
    for name in ["HEAD", "objects", "refs", "index"] {
        fs::rename(lab.path("sub/.git").join(name), lab.path("sub").join(name)).unwrap();
    }
    fs::remove_dir_all(lab.path("sub/.git")).unwrap();
    lab.put(
        "sub/config",
        "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n",
    );
    name_programs(&lab, "sub", "config");
    runs_nothing(&lab, "sub");
    let answer = lab.bash("git -C sub checkout .").pre();
    assert!(answer.warning.contains("bare repository"), "{answer:?}");
    plain_git_runs_it(&lab, "sub");
}

#[test]
fn a_planted_git_file_or_an_included_file_names_no_program() {
    let lab = Lab::clean();
    nested_repository(&lab, "sub");
    fs::rename(lab.path("sub/.git"), lab.path("store")).unwrap();
    lab.put("sub/.git", "gitdir: ../store\n");
    lab.git("-C sub config include.path ../sub/more");
    name_programs(&lab, "sub", "more");
    runs_nothing(&lab, "sub");
    plain_git_runs_it(&lab, "sub");
}

#[test]
fn a_submodule_names_no_program_and_its_work_is_still_seen() {
    let lab = Lab::clean();
    nested_repository(&lab, "src/sub");
    lab.git("add src/sub");
    lab.git("commit -qm nest");
    name_programs(&lab, "src/sub", ".git/config");
    lab.put_old("src/sub/draft.md", "the user's\n");
    runs_nothing(&lab, ".");
    lab.bash("rm -r src")
        .pre()
        .denies("unsaved-work")
        .says("src/sub/draft.md");
    plain_git_runs_it(&lab, ".");
}

#[test]
fn keeping_and_restoring_the_index_runs_no_hook() {
    let lab = Lab::clean();
    lab.put_old("src/tax.py", "staged\n");
    lab.git("add src/tax.py");
    lab.put_old("src/tax.py", "and changed again\n");
    put_script(&lab, ".git/hooks/post-index-change", "touch \"$HOME/ran\"");
    lab.bash("git reset --hard").pre().denies("unsaved-work");
    lab.bash("git reset --hard").pre().asks("unsaved-work");
    lab.git("-c core.hooksPath=/dev/null reset --hard");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.git("show :src/tax.py"), "staged\n");
    assert!(!lab.home.join("ran").exists());
}

#[test]
fn no_program_is_taken_from_the_project_through_path() {
    let lab = Lab::new();
    lab.put("paper.pdf", "%PDF-1.4\n");
    for program in ["git", "pdftotext", "bin/git", "bin/pdftotext"] {
        put_script(&lab, program, "touch \"$HOME/ran\"");
    }
    let inherited = std::env::var("PATH").unwrap();
    let path = format!(":.:bin:{}:{inherited}", lab.path("bin").display());
    lab.bash("git reset --hard")
        .env("PATH", &path)
        .pre()
        .denies("unsaved-work");
    lab.bash("cat paper.pdf")
        .env("PATH", &path)
        .pre()
        .denies("document");
    assert!(!lab.home.join("ran").exists());
}

#[test]
fn the_users_own_filters_and_line_endings_leave_clean_files_clean() {
    let lab = Lab::clean();
    put_script(&lab, "../bin/git-lfs", "tr a-z A-Z");
    let path = format!(
        "{}:{}",
        lab.home.join("bin").display(),
        std::env::var("PATH").unwrap()
    );
    lab.git("config --global filter.upper.clean 'tr a-z A-Z'");
    lab.git("config --global core.autocrlf true");
    lab.put(".gitattributes", "a.txt filter=upper\nb.txt filter=lfs\n");
    lab.put("a.txt", "a\n");
    lab.put("b.txt", "B\n");
    lab.put("c.txt", "c\r\n");
    lab.git("add .");
    lab.git("commit -qm filtered");
    lab.git("config filter.lfs.clean 'git-lfs clean -- %f'");
    for (file, text) in [("a.txt", "a\n"), ("b.txt", "b\n"), ("c.txt", "c\r\n")] {
        lab.put_old(file, text);
    }
    let answer = lab
        .bash("git reset --hard")
        .env("PATH", &path)
        .pre()
        .silent();
    assert_eq!(answer.warning, "");
}
