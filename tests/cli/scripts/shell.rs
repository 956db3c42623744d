//! Shell scripts, and what is certain in them.

use super::project::{judge, judge_scripts, project};
use crate::lab::Lab;

const WITH_OPTIONS: &str = r#"#!/usr/bin/env bash
set -euo pipefail
hard=false
while [[ $# -gt 0 ]]; do
  case "$1" in
    --hard) hard=true ;;
    *) echo "usage: $0 [--hard]" >&2; exit 2 ;;
  esac
  shift
done
if $hard; then git reset --hard; fi
"#;

#[test]
fn a_script_is_read_however_it_is_started() {
    let lab = project(&[
        ("tools/reset.sh", "#!/bin/sh\r\ngit checkout -- .\r\n"),
        ("tools/wipe", "rm -rf \"${1:?}\"/*"),
        ("tools/options.sh", WITH_OPTIONS),
        (
            "tools/lib.sh",
            "sweep() { git clean -fd; }\nask() { [ -n \"$Y\" ] && sweep; }\n",
        ),
        ("tools/uses.sh", ". \"$(dirname \"$0\")/lib.sh\"\nsweep\n"),
        ("tools/other.py", "#!/usr/bin/env python3\ngit clean -fd\n"),
    ]);
    judge(
        &lab,
        &[
            "tools/reset.sh",
            "tools/reset.sh --help",
            "sh tools/reset.sh",
            "bash -ex tools/reset.sh",
            "source tools/reset.sh",
            "cd src && . ../tools/reset.sh",
            "./tools/wipe notes",
            "./tools/options.sh --hard",
            "./tools/uses.sh",
            "source tools/lib.sh && sweep",
        ],
        &[
            "bash -n tools/reset.sh",
            "cat tools/reset.sh",
            "chmod +x tools/reset.sh",
            "./tools/wipe dist",
            "./tools/wipe",
            "./tools/options.sh",
            "./tools/options.sh --help",
            "./tools/options.sh --soft --hard",
            "source tools/lib.sh",
            "source tools/lib.sh && ask",
            "./tools/other.py",
        ],
    );
}

#[test]
fn only_what_is_certain_counts() {
    judge_scripts(
        &Lab::new(),
        &[
            "npm ci && git clean -fd",
            "cd \"$(dirname \"$0\")/..\" || exit 1\ngit clean -fd",
            "ROOT=\"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")/..\" && pwd)\"\nrm -r \"$ROOT/notes\"",
            "if [ -d notes ]; then rm -r notes; fi",
            "if [ -t 1 ]; then echo hello; fi\ngit clean -fd",
            "main() { git clean -fd; }\nmain \"$@\"",
            "log() { [ -z \"$V\" ] && return; echo \"$1\"; }\nlog a\ngit clean -fd",
            "for d in dist notes; do rm -rf \"$d\"; done",
            "while getopts h o; do exit 0; done\ngit clean -fd",
            "find . -name '*.md' -delete",
            "find notes -type f -exec rm {} \\;",
            "find notes -type f | xargs rm",
            "rm -rf \"${TARGET:-notes}\"",
        ],
        &[
            "if [ \"$RESET\" = 1 ]; then git clean -fd; fi",
            "if [ \"${CI:-no}\" = no ]; then git clean -fd; fi",
            "[ -n \"$CI\" ] && git clean -fd",
            "[[ $CI ]] && echo cleaning && git clean -fd",
            "make || git clean -fd",
            "git diff --quiet && git reset --hard",
            "git diff --quiet || exit 1\ngit reset --hard",
            "set -e\ngit diff --quiet\ngit reset --hard",
            "if [ -n \"$(git status -s)\" ]; then echo dirty; exit 1; fi\ngit reset --hard",
            "read -p 'Sure? ' a\n[ \"$a\" = y ] || exit\ngit clean -fd",
            "sure() { read a; case $a in y) return 0;; esac; return 1; }\nsure && git clean -fd",
            "die() { exit 1; }\n[ -n \"$SURE\" ] || die\ngit clean -fd",
            "case \"$MODE\" in hard) git clean -fd;; esac",
            "case \"$1\" in hard) git clean -fd;; esac",
            "unused() { git clean -fd; }",
            "exit 0\ngit clean -fd",
            "trap 'git clean -fd' ERR",
            "d=dist\nif [ -n \"$ALL\" ]; then d=notes; fi\nrm -rf $d",
            "if [ -n \"$OUT\" ]; then cd src; fi\nrm -f wip.py",
            "cmake -B build\ncd build\nrm -rf *",
            "for n in $(seq \"$N\"); do git clean -fd; done",
            "git stash -u\ngit reset --hard\ngit stash pop",
            "git diff --quiet || git stash\ngit reset --hard",
            "rm -rf \"$OUT\"/*",
            "set -u\nrm -rf \"$1\"/*",
            "git clean -fd\nif then",
        ],
    );
}

#[test]
fn a_script_that_the_line_writes_is_read_from_that_text_or_not_at_all() {
    judge(
        &project(&[
            ("old.sh", "git clean -fd\n"),
            ("fine.sh", "ls\n"),
            (".toolrail.toml", "[rules]\nunread-edit = 'off'"),
        ]),
        &[
            "cat > new.sh <<'EOF'\ngit clean -fd\nEOF\nchmod +x new.sh && ./new.sh",
            "echo 'git clean -fd' > fine.sh && sh fine.sh",
            "sh old.sh && echo ls > old.sh",
        ],
        &[
            "echo ls > old.sh && sh old.sh",
            "cp fine.sh old.sh && sh old.sh",
            "sed -i s/clean/status/ old.sh; sh old.sh",
            "rm old.sh; sh old.sh",
        ],
    );
}
