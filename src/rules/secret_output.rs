//! The `secret-output` rule: secrets in what a tool printed are masked before the model sees them.
//!
//! It runs after a call, and finds secrets by their shape with [`secrets::find`]. Most of this file
//! is about the two exceptions: the text of a file that was read, and test passwords in a search.

use std::collections::BTreeSet;
use std::ops::Range;

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::{Action, EffectKind, Read, View};
use crate::policy::Level;
use crate::util::{secrets, text};

pub static RULE: Rule = Rule {
    id: "secret-output",
    level: Level::Note,
    summary: "Masks tokens, private keys and passwords in URLs in a tool's output.",
    explanation: "Where the host lets a hook change the output, each is replaced by `[masked]`; elsewhere the agent \
        is told not to repeat it. Only well-known shapes are found: tokens with a known prefix, both halves of an AWS \
        key, and PEM, OpenSSH and PGP private keys. A search's hits are masked too, except for a plain word as a \
        URL's password, which is what test settings have. A secret that stands in a file which the call read is left \
        intact, since a masked file would be written back masked. The rest of that call's output is still masked.",
    scenes: &[
        Scene::fires(
            "a password in an address",
            &[Step::run("./settings").prints("postgres://app:s3cr3t-pa55word@db/app")],
        ),
        Scene::fires(
            "a password in a search's hits",
            &[Step::run("grep -rn postgres .")
                .prints("ci.yml:3: postgres://app:s3cr3t-pa55word@db/app")],
        ),
        Scene::passes(
            "a variable in its place",
            &[Step::run("./settings").prints("postgres://app:${PASSWORD}@db/app")],
        ),
    ],
    check,
    ..Rule::DEFAULTS
};

/// How many of the files that a call shows are searched for the secrets in its output.
const MAX_FILES: usize = 50;
/// No token is shorter than this.
const MIN_TOKEN_BYTES: usize = 16;

fn check(cx: &Context) -> Option<Finding> {
    let (call, outcome) = cx.after()?;
    if matches!(call.action, Action::Read { .. } | Action::Edit(_)) {
        return None;
    }
    if cx.lacks_disk() && needs_disk(cx, &outcome.text) {
        return Some(Finding::not_judged());
    }
    let found = to_mask(cx, &outcome.text);
    if found.is_empty() {
        return None;
    }
    let count = text::count(found.len(), "secret");
    if !outcome.rewritable {
        return Some(Finding::note(
            format!("This output holds {count}."),
            "do not repeat, store or send it; refer to it by its variable or file.",
        ));
    }
    let note = Finding::note(
        format!("{count} in this output now read {}.", secrets::MASK),
        "refer to a secret by its variable or file, and never write the mask into a file.",
    );
    Some(note.with(Act::SetOutput(secrets::mask(&outcome.text, &found))))
}

/// Whether the output holds a secret that may stand in a file which the command showed.
fn needs_disk(cx: &Context, output: &str) -> bool {
    cx.through_shell() && cx.effects().reads().any(shows_file) && !secrets::find(output).is_empty()
}

/// The places in `output` that are to be masked.
fn to_mask(cx: &Context, output: &str) -> Vec<Range<usize>> {
    let mut found = secrets::find(output);
    if found.is_empty() {
        return found;
    }
    let shown = secrets_in_shown_files(cx);
    found.retain(|place| !shown.contains(first_line(&output[place.clone()])));
    if only_searches(cx) {
        found.retain(|place| !is_plain_word(&output[place.clone()]));
    }
    found
}

/// Whether the agent may take what it is shown for the file's text, and write it back.
fn shows_file(read: &Read) -> bool {
    matches!(read.view, View::Shown | View::Matches) && read.search.is_none()
}

/// The first line of each secret in the files that the call showed.
fn secrets_in_shown_files(cx: &Context) -> BTreeSet<String> {
    let reads = cx.effects().reads().filter(|read| shows_file(read));
    let paths = reads.flat_map(|read| cx.workspace().members(&read.target));
    let mut shown = BTreeSet::new();
    for content in paths.take(MAX_FILES).filter_map(|path| cx.content(&path)) {
        let text = String::from_utf8_lossy(&content.bytes);
        let found = secrets::find(&text).into_iter();
        shown.extend(found.map(|place| first_line(&text[place]).to_owned()));
    }
    shown
}

/// A key is known by its first line, since a command may show only a part of it.
fn first_line(secret: &str) -> &str {
    secret.trim_start().lines().next().unwrap_or_default()
}

/// Whether all of the output comes from searching files.
fn only_searches(cx: &Context) -> bool {
    cx.effects().only_reads()
        && cx.effects().reads().any(|read| read.search.is_some())
        && !cx
            .effects()
            .kinds()
            .any(|kind| matches!(kind, EffectKind::Variable(_) | EffectKind::Reach { .. }))
}

/// As in `postgres://postgres:postgres@localhost`.
fn is_plain_word(secret: &str) -> bool {
    secret.len() < MIN_TOKEN_BYTES && !secrets::looks_random(secret)
}
