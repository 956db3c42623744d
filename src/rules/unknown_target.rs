//! The `unknown-target` rule: a recursive delete must not depend on a variable that may be unset.
//!
//! The shell layer works out what such a path turns into if its variables are empty, and reports
//! that in [`Target::Unknown`].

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
    for kind in cx.effects().kinds() {
        if let EffectKind::Delete { target, recursive } = kind
            && *recursive
            && let Target::Unknown {
                written,
                if_unset: Some(if_unset),
                ..
            } = target
            && !is_disposable(cx, Path::new(if_unset))
        {
            return Some(refusal(cx, written, Path::new(if_unset)));
        }
    }
    None
}

/// Whether it would do no harm to delete `path` by mistake.
fn is_disposable(cx: &Context, path: &Path) -> bool {
    let inside = cx.workspace().project.relative(path);
    inside.is_some_and(|inside| is_cache(inside) || is_generated(inside))
}

/// The name of the first variable in a word: `OUT` in `${OUT}/*`.
fn first_variable(word: &str) -> Option<&str> {
    word.split('$')
        .skip(1)
        .map(leading_name)
        .find(|name| !name.is_empty())
}

fn leading_name(after_dollar: &str) -> &str {
    let text = after_dollar.trim_start_matches('{');
    // PowerShell writes a variable of the environment as `$env:OUT`.
    let drive = if text.starts_with("env:") {
        "env:".len()
    } else {
        0
    };
    let end = text[drive..].find(|c: char| !c.is_alphanumeric() && c != '_');
    &text[..end.map_or(text.len(), |end| drive + end)]
}

fn refusal(cx: &Context, written: &str, if_unset: &Path) -> Finding {
    let name = text::excerpt(first_variable(written).unwrap_or("NAME"), 40);
    let guard = cx.dialect().choose(
        format!("write `${{{name}:?}}`"),
        format!("begin with `if (-not ${name}) {{ exit 1 }};`"),
    );
    Finding::deny(
        format!(
            "If ${name} is unset or empty, deleting {} deletes {}.",
            text::excerpt(written, 70),
            cx.show(if_unset)
        ),
        format!("give the literal path, or {guard} so that the shell stops instead."),
    )
}
