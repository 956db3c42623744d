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
    let (max, call) = (cx.policy().shell.max_timeout?, cx.before()?);
    let Action::Shell(shell) = &call.action else {
        return None;
    };
    let timeout = shell.timeout.as_ref()?;
    // Hosts take 0 for no limit at all.
    let units = u32::try_from(max.as_nanos() / timeout.unit.as_nanos())
        .unwrap_or(u32::MAX)
        .max(1);
    let is_within = timeout
        .limit
        .is_some_and(|limit| limit <= max.max(timeout.unit));
    if is_within || shell.background && !call.input.contains_key(timeout.key) {
        return None;
    }
    let what = format!(
        "A command's timeout is capped at {} here.",
        humantime::format_duration(max)
    );
    let next = match cx.host().background {
        Some(mode) => {
            format!(
                "keep {} at or below {units}; for longer work use {mode} without one.",
                timeout.key
            )
        }
        None => format!(
            "keep {} at or below {units}, and split longer work into steps.",
            timeout.key
        ),
    };
    Some(Finding::note(what, next).with(Act::SetArgument {
        key: timeout.key.into(),
        value: units.into(),
    }))
}
