//! The `timeout` rule: a command's timeout is lowered to `shell.max_timeout`.
//!
//! The rule only asks for the change, with [`Act::SetArgument`]. Where the host cannot change a
//! call, the engine turns the note into a refusal, so the message is worded to serve as either.

use std::time::Duration;

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::Action;
use crate::policy::Level;

pub static RULE: Rule = Rule {
    id: "timeout",
    level: Level::Note,
    summary: "Caps a command's timeout at `shell.max_timeout`.",
    explanation: "A longer timeout is lowered, and one is set where the host would wait longer by itself. A background \
        command that asks for none is left alone. A host that cannot change a call refuses it and gives the value to \
        use; one whose shell tool takes no timeout is not covered.",
    policy: "[shell]\nmax_timeout = \"5m\"",
    scenes: &[
        Scene::fires(
            "a timeout of 15 minutes",
            &[Step::call(
                "Bash",
                r#"{"command": "pytest", "timeout": 900000}"#,
            )],
        ),
        Scene::passes(
            "a timeout of one minute",
            &[Step::call(
                "Bash",
                r#"{"command": "pytest", "timeout": 60000}"#,
            )],
        ),
    ],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    let max = cx.policy().shell.max_timeout?;
    let call = cx.before()?;
    let Action::Shell(shell) = &call.action else {
        return None;
    };
    let timeout = shell.timeout.as_ref()?;
    if shell.background && !call.input.contains_key(timeout.key) {
        return None;
    }
    // No host can be given less than one of its own units.
    let cap = max.max(timeout.unit);
    if timeout.limit.is_some_and(|limit| limit <= cap) {
        return None;
    }

    let units = in_units(max, timeout.unit);
    let lower_it = Act::SetArgument {
        key: timeout.key.into(),
        value: units.into(),
    };
    Some(note(cx, max, timeout.key, units).with(lower_it))
}

/// `duration` as a number of the host's units. It is at least 1, since hosts take 0 for no limit.
fn in_units(duration: Duration, unit: Duration) -> u32 {
    let units = duration.as_nanos() / unit.as_nanos();
    u32::try_from(units).unwrap_or(u32::MAX).max(1)
}

fn note(cx: &Context, max: Duration, key: &str, units: u32) -> Finding {
    let max = humantime::format_duration(max);
    let next = match cx.host().background {
        Some(mode) => {
            format!("keep {key} at or below {units}; for longer work use {mode} without one.")
        }
        None => format!("keep {key} at or below {units}, and split longer work into steps."),
    };
    Finding::note(
        format!("A command's timeout is capped at {max} here."),
        next,
    )
}
