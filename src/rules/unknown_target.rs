use std::path::Path;

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{EffectKind, Target};
use crate::util::text;
use crate::workspace::{is_cache, is_generated};

pub static RULE: Rule = Rule {
    id: "unknown-target",
    summary: "Refuses a recursive delete whose path would widen if a variable were unset.",
    explanation: "With `OUT` unset, `rm -rf \"$OUT\"/*` deletes from the root, and after `cd \"$OUT\"` the shell is \
        still where it was. Only `HOME`, `TMPDIR`, `PWD` and the line's own assignments are known. `${OUT:?}`, \
        `set -u` or a test of the variable settles it. Other paths that cannot be determined pass.",
    fires: &["rm -rf \"$OUT\"/*", "cd \"$BUILD\"; rm -rf *"],
    passes: &[
        "rm -rf \"${OUT:?}\"/*",
        "OUT=dist; rm -rf \"$OUT\"/*",
        "rm -f \"$LOG\"",
    ],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    let is_disposable = |path: &str| {
        cx.workspace()
            .project
            .relative(Path::new(path))
            .is_some_and(|it| is_cache(it) || is_generated(it))
    };
    let (written, emptied) = cx.effects().kinds().find_map(|kind| match kind {
        EffectKind::Delete {
            target:
                Target::Unknown {
                    written,
                    if_unset: Some(emptied),
                    ..
                },
            recursive: true,
        } if !is_disposable(emptied) => Some((written, emptied)),
        _ => None,
    })?;
    let names = written.split('$').skip(1).map(|rest| {
        rest.trim_start_matches('{')
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
    });
    let name = text::excerpt(
        names
            .flatten()
            .find(|name| !name.is_empty())
            .unwrap_or("NAME"),
        40,
    );
    Some(Finding::deny(
        format!(
            "If ${name} is unset or empty, deleting {} deletes {}.",
            text::excerpt(written, 70),
            cx.show(Path::new(emptied))
        ),
        format!("give the literal path, or write `${{{name}:?}}` so that the shell stops instead."),
    ))
}
