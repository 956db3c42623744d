//! Programs that usually only read, or name all that they write, in the forms in which they do not.
//! The commands really run, each inside its own lab.

use crate::journal::{IDEAS, command, rescue, sh, started};
use crate::lab::Lab;
use crate::loss::judge_all;

#[test]
fn what_a_well_known_program_does_on_the_side_can_be_undone() {
    for text in [
        r#"awk -v f=notes/ideas.md 'BEGIN { printf "" > f }'"#,
        r#"awk 'BEGIN { print "notes/ideas.md" | "xargs rm" }'"#,
        r#"awk 'BEGIN { "rm notes/ideas.md" | getline }'"#,
        "echo 'w notes/ideas.md' | sed -n -f - /dev/null",
        r#"mv "$(echo notes/ideas.mx | tr x d)" ../elsewhere && rm ../elsewhere"#,
        "scripts/test",
        "scripts/test --help",
    ] {
        let lab = started();
        lab.put("scripts/test", "rm \"$(echo notes/ideas.mx | tr x d)\"\n");
        sh(&lab, "chmod +x scripts/test");
        rescue(&lab, command(&lab, text).run(), "notes/ideas.md");
        assert_eq!(lab.text("notes/ideas.md"), IDEAS, "{text}");
    }
}

#[test]
fn an_output_file_is_a_write_however_it_is_given() {
    let lab = Lab::new();
    lab.put_old("README.md.bak", "the user's draft\n");
    judge_all(
        &lab,
        "deny",
        "unsaved-work",
        &[
            "uniq -c README.md notes/ideas.md",
            "xxd -ps README.md notes/ideas.md",
            "sed -n '/a/{p;w notes/ideas.md\n}' README.md",
            "sed -i -e 's|a|b|gw notes/ideas.md' -e p README.md",
            "sed -i.bak s/a/b/ README.md",
            "sed -Ei.bak s/a/b/ README.md",
            "sed -i .bak s/a/b/ README.md",
            "sed --in-place=.bak s/a/b/ README.md",
            "perl -pi.bak -e s/a/b/ README.md",
            "cd notes && ln -sf ../docs/ideas.md",
            "ln -sf /a/ideas.md /a/other.md notes",
            "sudo -k rm notes/ideas.md",
        ],
    );
}

#[test]
fn only_the_forms_that_print_count_as_read_only() {
    let lab = Lab::with_policy("[shell]\nread_only = true\n");
    judge_all(
        &lab,
        "pass",
        "",
        &[
            "awk '$1 > 5 {print}' README.md",
            "awk -F'|' '/a|b/ || $2 >= \"x\" {print $1 \"|\" ($2 > 3)}' README.md",
            "awk '{ if ($1 > m) m = $1 / 2 } END { print m / NR > \"/dev/stderr\" }' README.md",
            "awk '{ sub(/[/|]/, \">\"); print } # a | b' README.md",
            "awk \"NR > $start\" README.md",
            "sed -n \"${start},$((start + 5))p\" README.md",
            "sed -n '/^we/,/end$/{s/[^/]*$/w e/;p;}' README.md",
            "sed -e ':a;N;$!ba' -e 'y/we/ew/' -e '1i welcome' README.md",
            "uniq -f 1 README.md",
            "xxd -len 16 README.md",
            "/usr/bin/sort README.md",
            "git branch -vv",
        ],
    );
    judge_all(
        &lab,
        "deny",
        "",
        &[
            "awk '{ print $1,\n $2 >> $3 }' README.md",
            "awk '{ system (\"make\") }' README.md",
            "awk --file=edit.awk README.md",
            "awk \"$program\" README.md",
            "sed '1e make' README.md",
            "sed 's/a/make/ge' README.md",
            "sed -f edit.sed README.md",
            "yq -iP config.yaml",
            "curl -D headers.txt example.com",
            "fd . \"$dir\" -x rm",
            "git branch --unset-upstream",
            "git apply --stat --apply fix.diff",
        ],
    );
}
