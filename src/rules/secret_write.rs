//! The `secret-write` rule: secrets stay out of git, whose history cannot be taken back once pushed.
//!
//! [`leaks`] finds what a call would write or stage. This file words the refusals, none of which
//! quotes the secret.

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::leaks::{self, Leak};
use crate::analysis::staging::{self, TakenFile};
use crate::analysis::{Context, secret_files};
use crate::model::Call;

pub static RULE: Rule = Rule {
    id: "secret-write",
    summary: "Keeps private keys, tokens and files of secrets out of git.",
    explanation: "It refuses to write a private key or a token of a well-known shape into a file that git would take, \
        by any tool, patch or here-document, and gives a note afterwards if a script did so. \
        It also refuses a `git add` or `git commit` that would take one, or a \
        file that `secret-file` guards. Ignored files pass, as do documented example keys, obvious fakes, a `.env` \
        without secrets, and whatever the file already has in the last commit. `files.not_secret` exempts a file, \
        such as a key that was made for tests. Of a commit, the first 300 files are searched, up to 512 KiB each. A \
        password without a known shape is found only in a file of secrets.",
    fires: &[
        "git add -f .env",
        "echo 'TOKEN = \"ghp_q7Zk2mVw9Xb4Rt6Ly1Hs8Dc3Nf5Gj0\"' > src/client.py",
    ],
    passes: &[
        "git add .env.example",
        "echo 'TOKEN = \"ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\"' > tests/test_client.py",
        "echo 'KEY_ID = \"AKIAIOSFODNN7EXAMPLE\"' > docs/aws.md",
    ],
    sees_scripts: true,
    check,
    ..Rule::DEFAULTS
};

const KEEP_ELSEWHERE: &str = "have it read from an environment variable or an ignored file";

fn check(cx: &Context) -> Option<Finding> {
    let refusal = cx
        .before()
        .and_then(|call| check_writes(cx, call).or_else(|| check_staging(cx)));
    refusal.or_else(|| check_what_happened(cx))
}

fn check_what_happened(cx: &Context) -> Option<Finding> {
    let leak = leaks::found_afterwards(cx)?;
    let credential = leak.credential.as_deref()?;
    Some(Finding::note(
        format!(
            "A command has put {credential} into {}, which git would take.",
            place(cx, &leak)
        ),
        "add the file to .gitignore or take the secret out, before you commit.",
    ))
}

fn check_writes(cx: &Context, call: &Call) -> Option<Finding> {
    if !leaks::may_write_credential(cx, call) {
        return None;
    }
    if cx.lacks_disk() {
        return Some(Finding::not_judged());
    }
    let leak = leaks::written(cx)?;
    let credential = leak.credential.as_deref()?;
    let what = format!(
        "This would write {credential} into {}, which git would take.",
        place(cx, &leak)
    );
    let next = if secret_files::is_secret(cx, &leak.path) {
        "add the file to .gitignore first.".to_owned()
    } else {
        format!("{KEEP_ELSEWHERE}. In a test or a document, use an obvious fake.")
    };
    Some(Finding::deny(what, next).about([cx.show(&leak.path)]))
}

fn check_staging(cx: &Context) -> Option<Finding> {
    if !staging::may_take_files(cx.effects()) {
        return None;
    }
    if cx.lacks_disk() {
        return Some(Finding::not_judged());
    }
    if let Some(copy) = leaks::staged_copy(cx) {
        let file = cx.show(&copy.path);
        let what = format!("This would stage {file}, a copy of a file that holds secrets.");
        let next = "leave the copy out, or take its secret values out before you stage it.";
        return Some(Finding::deny(what, next).about([file]));
    }
    let found = leaks::staged(cx);
    let ((file, leak), others) = found.split_first()?;
    let verb = if file.is_committed { "commit" } else { "stage" };
    let mut what = match &leak.credential {
        Some(credential) => format!("This would {verb} {credential} in {}.", place(cx, leak)),
        None => format!(
            "This would {verb} {}, which holds secrets.",
            place(cx, leak)
        ),
    };
    if !others.is_empty() {
        let others = cx.show_all(others.iter().map(|(_, leak)| &leak.path));
        what.push_str(&format!(" There are more in {others}."));
    }
    let files = found.iter().map(|(_, leak)| cx.show(&leak.path));
    Some(Finding::deny(what, how_to_leave_out(cx, file, leak)).about(files))
}

fn how_to_leave_out(cx: &Context, file: &TakenFile, leak: &Leak) -> String {
    let word = cx.word(&leak.path);
    if !file.is_from_disk && file.status.differs_from_index() {
        return format!("stage the file as it is now with `git add {word}`, since it has changed.");
    }
    if file.status.is_staged() {
        return format!("unstage it with `git reset -- {word}`, and tell the user.");
    }
    if leak.credential.is_some() {
        return format!("leave that file out and tell the user, or {KEEP_ELSEWHERE}.");
    }
    if file.status.is_ignored() || file.status.is_tracked() {
        return "leave it out. Others can work from a template that has the names and no values."
            .into();
    }
    "add it to .gitignore, and stage the rest.".into()
}

fn place(cx: &Context, leak: &Leak) -> String {
    let file = cx.show(&leak.path);
    match leak.line {
        Some(line) => format!("{file}:{line}"),
        None => file,
    }
}
