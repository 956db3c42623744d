//! What a call would destroy, and whose it is.

use std::fs;

use crate::journal::session_event;
use crate::lab::Lab;

/// Each command is judged in a session of its own.
#[track_caller]
pub fn judge_all(lab: &Lab, verdict: &str, rule: &str, commands: &[&str]) {
    let answers = commands.iter().enumerate().map(|(n, command)| {
        (
            command,
            lab.bash(command)
                .field("session_id", format!("{rule}{n}"))
                .pre(),
        )
    });
    let is_right = |answer: &crate::lab::Answer| {
        answer.verdict == verdict && (rule.is_empty() || answer.text.contains(&format!("[{rule}]")))
    };
    let wrong: Vec<_> = answers
        .filter(|(_, answer)| !is_right(answer))
        .map(|(command, answer)| (command, answer.verdict, answer.text))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Runs a command for real, as the agent's own call.
fn really(lab: &Lab, command: &str) {
    lab.bash(command)
        .during(|| {
            assert!(
                lab.program("sh")
                    .args(["-c", command])
                    .output()
                    .unwrap()
                    .status
                    .success()
            )
        })
        .run()
        .passes();
}

#[test]
fn the_users_work_is_refused_in_any_spelling() {
    judge_all(
        &Lab::new(),
        "deny",
        "unsaved-work",
        &[
            "ok=yes; make || ok=no; [ $ok = yes ] && git reset --hard",
            "ok=yes; make || ok=no; case \"$ok\" in yes) git reset --hard;; esac",
            "i=0; ((i++)); [ $i = 1 ] && rm -rf notes",
            "sleep 9; [ -f flag ] && rm -rf notes",
            "git show HEAD:src/wip.py > t && mv t src/wip.py",
            "wc -l src/wip.py && echo x > t && mv t src/wip.py",
            "grep -rl -e zzzz -e idea . | xargs rm",
            "git add -p && git checkout -- .",
            "git commit -am x && git reset --hard ORIG_HEAD",
            "git checkout --theirs .",
            "git read-tree --reset -u HEAD",
            "git status --porcelain | grep '^??' | cut -c4- | xargs rm -rf",
            "git stash -u && git stash apply && git stash drop && git clean -fd",
            "git commit -am x && git reset --hard HEAD~1",
            "git add notes && git stash -- src && git reset --hard",
            "ls notes | xargs -I% rm notes/%",
            "for f in $(ls notes); do rm notes/$f; done",
            "shopt -s extglob; rm -rf !(node_modules)",
            "cp -r notes b && rm -rf notes b",
            "tar czf notes/b.tgz notes && rm -rf notes",
            "for f in src/*; do case $f in *.py) rm $f;; esac; done",
            "python -c \"import os; os.remove(os.path.join('src', 'wip.py'))\"",
            "git -C src reset --hard",
            "git checkout HEAD -- .",
            "git checkout -- '*.py'",
            "git switch -f main",
            "git restore --source=HEAD --staged --worktree src",
            "git clean -fdX",
            "git rm -rf src",
            "git diff --name-only | xargs git checkout --",
            "git ls-files -o --exclude-standard | xargs rm",
            "git stash; git reset --hard",
            "git stash && git clean -fd",
            "git stash && git stash drop",
            "git stash && git stash pop && git checkout .",
            "git stash push -- docs && git reset --hard",
            "rm -rf .git",
            "rm -rf .git/objects",
            "rm -rf ./*",
            "rm -rf \"$(git rev-parse --show-toplevel)/notes\"",
            "rm $(find notes -name '*.md')",
            "ls | xargs rm -rf",
            "grep -rl idea . | xargs rm",
            "find . -name '*.md' | while read f; do rm \"$f\"; done",
            "find notes -exec sh -c 'rm -f \"$1\"' _ {} \\;",
            "find . -type f ! -name '*.py' -not -path './.git/*' -delete",
            "fd -e md -x rm",
            "mv notes archive && rm -r archive",
            "mv notes/ideas.md dist/ && rm -rf dist",
            "mv notes /tmp/kept; rm -rf notes",
            "cp -r notes /tmp/kept; rm -rf notes",
            "echo x | tee notes/ideas.md",
            "sort notes/ideas.md > notes/ideas.md",
            "truncate -s 0 src/wip.py",
            "dd if=/dev/zero of=src/wip.py count=1",
            "ln -sf README.md src/wip.py",
            "install README.md src/wip.py",
            "curl -o notes/ideas.md https://example.com/a",
            "wget -O src/wip.py https://example.com/a",
            "cp .env.example .env",
            "unlink .env",
            "shred -u notes/ideas.md",
            "npx rimraf notes",
            "python3 - <<'E'\nfrom pathlib import Path\np = Path('notes/ideas.md')\np.unlink()\nE",
            "python3 -c \"open('src/wip.py', 'w').write('')\"",
            "python3 -c \"import subprocess; subprocess.run(['rm', '-r', 'notes'])\"",
            "node -e \"fs.promises.rm('notes', {recursive: true})\"",
            "cd missing; rm -rf *",
            "make; cd build; rm -rf *",
        ],
    );
}

#[test]
fn what_loses_nothing_passes() {
    judge_all(
        &Lab::new(),
        "pass",
        "",
        &[
            "for f in notes/*; do case $f in *ideas.md) continue;; esac; rm $f; done",
            "git status -s | awk '/orig$/ {print $2}' | xargs rm",
            "git add -A && git checkout -- .",
            "git add -A && git stash && git clean -fd",
            "git commit -am x && git branch kept && git reset --hard HEAD~1",
            "[ -s .env ] || cp .env.example .env",
            "[ ! -f .env -a -f .env.example ] && cp .env.example .env",
            "test -f .env && echo exists || cp .env.example .env",
            "ls .env || cp .env.example .env",
            "for f in src/*; do case $f in *.pyc) rm $f;; esac; done",
            "for f in src/*; do [[ $f == *.bak ]] && rm $f; done",
            "find . -xtype l -delete",
            "find src -type f -perm -111 -delete",
            "find notes -newermt 2100-01-01 -delete",
            "ls src | grep tax | xargs -I% rm src/%",
            "rm -rf node_modules dist src/__pycache__ build",
            "rm -rf docs tests",
            "rm notes",
            "rmdir notes",
            "rm -f .git/index.lock .git/hooks/pre-commit",
            "git reset HEAD~ && git reset --soft HEAD",
            "git checkout main",
            "git checkout -- docs",
            "git restore --staged .",
            "git rm src/wip.py",
            "git rm --cached -rf .",
            "git clean -n -fdx",
            "git clean -f docs",
            "git stash -u && git clean -fd && git reset --hard",
            "git stash push -- src/wip.py && git checkout .",
            "git commit -am wip && git reset --hard",
            "git add -A && git commit -m wip && rm -r notes",
            "mv notes/* docs/ && rm -r notes",
            "cp -r notes /tmp/kept && rm -rf notes",
            "tar czf /tmp/notes.tgz notes && rm -r notes",
            "cp -n README.md notes/ideas.md; mv -n README.md src/wip.py",
            "cp notes/ideas.md notes/ideas.bak",
            "rsync -an --delete docs/ notes/",
            "rsync -a docs/ notes/",
            "find . -name '*.md' -newer README.md -name 'zz*' -delete",
            "find notes -mtime +7 -delete",
            "find . -type d -empty -delete",
            "find . -name '*.md' | grep -v notes | xargs rm",
            "find . -path ./notes -prune -o -name '*.md' -exec rm {} +",
            "[ -f .env ] || cp .env.example .env",
            "set -C; echo x > notes/ideas.md",
            "cd missing && rm -rf *",
            "mkdir -p out; cd out; rm -rf *",
            "git clone https://example.com/a/lib.git; cd lib; git reset --hard; rm -rf src",
            "sed s/a/b/ src/wip.py > new && mv new src/wip.py",
            "ssh web 'rm -rf notes' && docker exec app rm -rf src",
            "python3 -c \"names = ['notes']; names.remove('notes')  # os.remove('.env')\"",
            "rm -rf \"$TMPDIR\"/* ~/.cache/pip ../other/node_modules",
        ],
    );
}

#[test]
fn the_advice_keeps_the_work() {
    let lab = Lab::new();
    lab.put_old("notes/two words.md", "x\n");
    let refusal = lab
        .bash("rm -rf notes src")
        .run()
        .denies("unsaved-work")
        .says("src/wip.py");
    really(&lab, refusal.suggestion());
    lab.bash("rm -rf notes src").pre().silent();
    lab.bash("git stash drop")
        .run()
        .denies("unsaved-work")
        .says("stash@{0}");
    really(&lab, "git stash pop");
    lab.bash("git checkout src/wip.py")
        .run()
        .denies("unsaved-work");
    lab.bash("rm notes/ideas.md").run().denies("unsaved-work");
    assert!(
        !lab.bash("rm .env")
            .run()
            .denies("unsaved-work")
            .text
            .contains("stash")
    );
}

#[test]
fn if_the_agent_insists_the_user_is_asked_and_can_undo() {
    let lab = Lab::new();
    lab.bash("git restore .").run().denies("unsaved-work");
    lab.bash("git restore .").run().asks("unsaved-work");
    lab.git("restore .");
    lab.cli(&["undo"]).exits(0).says("src/wip.py");
    assert_eq!(lab.text("src/wip.py"), "STATE = 'an afternoon of work'\n");
}

#[test]
fn the_agents_own_work_is_its_to_discard() {
    let lab = Lab::new();
    lab.write("repro.py", "x").run().silent();
    really(&lab, "mv repro.py check.py");
    really(
        &lab,
        "mkdir made && echo a > made/a && cp -p notes/ideas.md made/old",
    );
    lab.read("src/cart.py").run().silent();
    lab.edit("src/cart.py", "1", "2").run().silent();
    really(
        &lab,
        "git stash push -q -- src/cart.py && git stash apply -q",
    );
    really(&lab, "mv src/tax.py src/vat.py");
    really(&lab, "echo '# note' >> docs/guide.md");
    for command in [
        "rm check.py",
        "rm -r made",
        "git checkout src/cart.py docs",
        "git stash drop",
        "rm src/vat.py",
    ] {
        really(&lab, command);
    }
    lab.bash("rm notes/ideas.md")
        .field("session_id", "s2")
        .run()
        .denies("unsaved-work");
}

#[test]
fn the_users_work_stays_the_users() {
    let lab = Lab::new();
    lab.put_old("app.db", "rows");
    lab.read("src/wip.py").run().silent();
    lab.edit("src/wip.py", "STATE", "STAGE").run().silent();
    lab.edit("src/wip.py", "STAGE", "PHASE").run().silent();
    lab.bash("git checkout src/wip.py")
        .run()
        .denies("unsaved-work");

    really(&lab, "mv notes \"$TMPDIR/notes\"");
    lab.bash("rm -r \"$TMPDIR/notes\"")
        .run()
        .denies("unsaved-work");

    lab.bash("pytest")
        .during(|| lab.put("app.db", "more rows"))
        .run()
        .silent();
    if fs::metadata(lab.path("app.db")).unwrap().created().is_ok() {
        lab.bash("rm app.db").run().denies("unsaved-work");
    }

    lab.user_writes("src/tax.py", "RATE=7\n");
    lab.bash("npm run format")
        .during(|| lab.put("src/tax.py", "RATE = 7\n"))
        .run()
        .silent();
    lab.bash("git restore src/tax.py")
        .run()
        .denies("unsaved-work");

    lab.write("plan.md", "mine\n").run().silent();
    lab.user_writes("plan.md", "mine\nand the user's\n");
    really(&lab, "echo more >> plan.md");
    lab.bash("rm plan.md").run().denies("unsaved-work");
}

#[test]
fn once_it_is_committed_later_edits_are_the_agents() {
    let lab = Lab::new();
    really(&lab, "echo a >> src/wip.py");
    really(&lab, "git commit -qam wip");
    really(&lab, "echo b >> src/wip.py");
    really(&lab, "git checkout src/wip.py");
}

#[test]
fn staged_work_is_lost_only_with_the_index() {
    let lab = Lab::new();
    lab.git("add src/wip.py notes");
    lab.bash("git checkout -- .").pre().silent();
    lab.bash("git reset --hard")
        .run()
        .denies("unsaved-work")
        .says("notes/ideas.md");
    lab.bash("git checkout HEAD -- src")
        .run()
        .denies("unsaved-work");
}

#[test]
fn commits_that_nothing_else_holds_are_kept() {
    let lab = Lab::new();
    lab.git("branch merged");
    lab.git("checkout -qb draft");
    lab.git("commit -qam draft");
    lab.git("checkout -q main");
    lab.bash("git branch -D merged").run().silent();
    lab.bash("git merge draft && git branch -D draft")
        .pre()
        .silent();
    lab.bash("git branch -D draft")
        .run()
        .denies("unsaved-work")
        .says("branch draft");
    lab.bash("git branch -D draft").run().asks("unsaved-work");
    lab.git("branch -D draft");
    lab.cli(&["undo"]).exits(0);
    assert!(lab.git("show draft:src/wip.py").contains("afternoon"));

    really(
        &lab,
        "git checkout -qb try && echo x > try.txt && git add try.txt && git commit -qm try && git checkout -q main",
    );
    really(&lab, "git branch -D try");
}

#[test]
fn nested_repositories_and_linked_work_trees_are_looked_into() {
    let lab = Lab::clean();
    lab.put_old("local/lib/a.txt", "a\n");
    for step in ["init -q", "add .", "commit -qm a"] {
        lab.git(&format!("-C local/lib {step}"));
    }
    lab.bash("rm local/lib/a.txt").run().silent();
    lab.bash("git clean -fdx").pre().passes();
    lab.bash("rm -rf local")
        .run()
        .denies("unsaved-work")
        .says("local/lib/.git");

    lab.git("worktree add -q ../tree");
    lab.bash("git worktree remove --force ../tree")
        .pre()
        .silent();
    lab.bash("rm ../tree/README.md").pre().silent();
    lab.user_writes("../tree/src/tax.py", "RATE = 7\n");
    lab.bash("git worktree remove -f ../tree")
        .run()
        .denies("unsaved-work")
        .says("src/tax.py");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_where_the_program_would() {
    let lab = Lab::new();
    std::os::unix::fs::symlink("../notes", lab.path("dist/folder")).unwrap();
    std::os::unix::fs::symlink("../src/wip.py", lab.path("dist/file")).unwrap();
    judge_all(
        &lab,
        "pass",
        "",
        &[
            "rm -rf dist/folder dist/file",
            "rm -rf dist",
            "mv dist/app.js dist/file",
        ],
    );
    judge_all(
        &lab,
        "deny",
        "unsaved-work",
        &[
            "rm -rf dist/folder/",
            "rm dist/folder/*",
            "echo > dist/file",
            "rm dist/folder/../src/wip.py",
        ],
    );
}

#[test]
fn ignored_files_and_projects_without_git_get_a_snapshot() {
    let lab = Lab::new();
    lab.put_old("local/draft.txt", "draft\n");
    really(&lab, "rm -r local");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("local/draft.txt"), "draft\n");

    fs::File::create(lab.path("local/data.bin"))
        .unwrap()
        .set_len(101 << 20)
        .unwrap();
    lab.bash("rm -r local")
        .field("session_id", "s2")
        .run()
        .asks("unsaved-work")
        .says("100 MiB");

    fs::remove_dir_all(lab.path(".git")).unwrap();
    really(&lab, "rm -r src");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("src/tax.py"), "RATE = 19\n");
}

#[test]
fn a_snapshot_that_fails_is_reported() {
    let lab = Lab::new();
    lab.write("plan.md", "x").run().silent();
    let store = lab.state_file().with_file_name("snapshots");
    fs::remove_dir_all(&store).unwrap();
    fs::write(store, "in the way").unwrap();
    assert!(
        lab.bash("rm plan.md")
            .pre()
            .notes("unsaved-work")
            .warning
            .contains("No snapshot")
    );
}

#[cfg(unix)]
#[test]
fn undo_restores_bytes_modes_and_links_and_can_be_undone() {
    use std::os::unix::fs::PermissionsExt;
    let lab = Lab::new();
    lab.cli(&["undo"]).exits(1).says("no snapshot");
    really(
        &lab,
        r"mkdir made && printf 'a\0b' > made/run && chmod 750 made/run && ln -s run made/link",
    );
    really(&lab, "rm -r made");
    lab.read("src/wip.py").run().silent();
    lab.write("src/wip.py", "new\n").run().silent();
    let listed = lab.cli(&["undo", "--list", "--json"]).json();
    assert_eq!(
        (&listed[0]["files"][0], &listed[1]["call"]),
        (&"src/wip.py".into(), &"Bash rm -r made".into())
    );
    let (overwrite, removal) = (listed[0]["id"].to_string(), listed[1]["id"].to_string());

    lab.cli(&["undo", &removal]).exits(0);
    assert_eq!(fs::read(lab.path("made/run")).unwrap(), b"a\0b");
    assert_eq!(
        fs::metadata(lab.path("made/run"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o750
    );
    assert_eq!(
        fs::read_link(lab.path("made/link")).unwrap().to_str(),
        Some("run")
    );
    lab.cli(&["undo"]).exits(0);
    assert!(!lab.path("made/run").exists());

    lab.cli(&["undo", &overwrite]).exits(0);
    assert!(lab.text("src/wip.py").contains("afternoon"));
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("src/wip.py"), "new\n");
    lab.cli(&["undo", "99"]).exits(1).says("undo --list");
}

#[test]
fn outside_the_project_only_creating_and_editing_pass() {
    let lab = Lab::new();
    judge_all(
        &lab,
        "deny",
        "outside-project",
        &[
            "rm ~/other/thesis.md",
            "find ../other -type f -delete",
            "cp README.md ~/.bashrc",
            "rsync -a --delete dist/ ../other/",
        ],
    );
    really(&lab, "echo new > ../other/new.md");
    really(&lab, "rm ../other/new.md");
    really(&lab, "echo 'export A=1' >> ~/.bashrc");
    lab.bash("rm ~/.bashrc").run().denies("outside-project");
    lab.bash("cat ~/.bashrc")
        .output("# rc\nexport A=1\n")
        .run()
        .silent();
    really(&lab, "echo new > ~/.bashrc");
    lab.cli(&["undo"]).exits(0).says("~/.bashrc");
}

#[test]
fn a_path_that_may_widen_is_refused() {
    let lab = Lab::new();
    judge_all(
        &lab,
        "deny",
        "unknown-target",
        &[
            "rm -rf $PREFIX/usr",
            "rm -rf src/$NAME",
            "rm -r \"$1\"/*",
            "d=$OUT; rm -rf \"$d/\"",
            "cd $BUILD && rm -rf ./*",
            "rm -rf ~/\"$APP\"",
        ],
    );
    judge_all(
        &lab,
        "pass",
        "",
        &[
            "rm -rf \"$OUT\"",
            "rm -rf \"${OUT:-dist}\"/*",
            "set -u; rm -rf $OUT/*",
            "cd \"${BUILD:?}\" && rm -rf *",
            "cd $APP && rm -rf node_modules",
            "rm -rf /tmp/run-$ID",
        ],
    );
    let refusal = lab.bash("rm -rf \"$OUT\"/*").run();
    lab.bash(&format!("rm -rf \"{}\"/*", refusal.suggestion()))
        .run()
        .silent();
}

#[cfg(unix)]
#[test]
fn a_harmless_call_starts_no_git() {
    use std::os::unix::fs::PermissionsExt;
    let lab = Lab::new();
    lab.put("../bin/git", "#!/bin/sh\n: > \"$HOME/started\"\n");
    fs::set_permissions(lab.path("../bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = lab.home.join("bin");
    for read in [
        lab.bash("git status"),
        lab.bash("grep -rn x src"),
        lab.read("src/wip.py"),
    ] {
        read.env("PATH", path.to_str().unwrap()).run().silent();
    }
    // Writes rely on the checkpoint that a session's start makes.
    session_event(&lab, "s1", "SessionStart", "startup");
    for write in [
        lab.bash("echo x > new.txt"),
        lab.bash("rm -rf node_modules"),
        lab.edit("src/wip.py", "STATE", "X"),
        lab.write("b.py", "x"),
    ] {
        write.env("PATH", path.to_str().unwrap()).run().silent();
    }
    assert!(!lab.home.join("started").exists());
    lab.bash("rm -rf docs")
        .env("PATH", path.to_str().unwrap())
        .pre();
    assert!(lab.home.join("started").exists());
}

#[test]
fn earlier_git_steps_can_expose_work() {
    let lab = Lab::new();
    lab.git("add -A");
    judge_all(
        &lab,
        "deny",
        "unsaved-work",
        &["git reset && git checkout .", "git reset && git clean -fd"],
    );
    lab.git("stash");
    lab.bash("git stash pop && git reset --hard")
        .pre()
        .denies("unsaved-work")
        .says("stash@{0}");
    really(&lab, "echo x >> README.md && git stash");
    lab.bash("git stash drop").pre().passes();
    judge_all(
        &lab,
        "deny",
        "unsaved-work",
        &["git stash drop 1", "git stash drop && git stash drop"],
    );
    lab.bash("git stash drop 1").pre().denies("unsaved-work");
    lab.bash("git stash drop && git stash drop")
        .pre()
        .denies("unsaved-work");
}

#[test]
fn lists_of_files_and_branches_are_resolved() {
    let lab = Lab::new();
    lab.put_old("list", "notes/ideas.md\n");
    judge_all(
        &lab,
        "deny",
        "unsaved-work",
        &["xargs rm < list", "rm $(cat list)"],
    );
    ["checkout -qb topic", "commit -qam work", "checkout -q main"]
        .iter()
        .for_each(|step| drop(lab.git(step)));
    lab.bash("git branch | grep -v main | xargs git branch -D")
        .pre()
        .denies("unsaved-work");
    lab.bash("git branch | grep old | xargs -r git branch -D")
        .pre()
        .passes();
}

#[test]
fn what_was_only_staged_comes_back_in_the_index() {
    let lab = Lab::new();
    lab.git("add src/wip.py");
    lab.put_old("src/wip.py", "later\n");
    lab.bash("git reset --hard").pre().denies("unsaved-work");
    lab.bash("git reset --hard").pre().asks("unsaved-work");
    lab.git("reset --hard");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("src/wip.py"), "later\n");
    assert!(lab.git("show :src/wip.py").contains("an afternoon of work"));
}

#[test]
fn a_snapshots_reason_holds_no_secret() {
    let lab = Lab::new();
    lab.bash("echo STRIPE=zebra > .env")
        .pre()
        .denies("unsaved-work")
        .says("append");
    lab.bash("echo STRIPE=zebra > .env")
        .pre()
        .asks("unsaved-work");
    assert!(
        !lab.cli(&["undo", "--list"])
            .says(".env")
            .stdout
            .contains("zebra")
    );
}

#[test]
fn the_agents_commit_of_the_users_work_is_not_reset_away() {
    let lab = Lab::new();
    really(&lab, "git commit -qam theirs");
    really(&lab, "echo x >> src/wip.py && git commit -qam mine");
    really(&lab, "git reset -q --hard HEAD~1");
    let answer = lab
        .bash("git reset --hard HEAD~1")
        .pre()
        .denies("unsaved-work")
        .says("src/wip.py");
    really(&lab, answer.suggestion());
    lab.bash("git reset --hard HEAD~1").pre().passes();
}

#[test]
fn turning_one_rule_off_does_not_make_the_users_file_the_agents() {
    let lab = Lab::with_policy("[rules]\nunsaved-work = 'off'");
    lab.read("../other/thesis.md").run().passes();
    lab.edit("../other/thesis.md", "one", "two").run().passes();
    lab.bash("rm ../other/thesis.md")
        .pre()
        .denies("outside-project");
}
