use super::{Context, Finding, Rule};

pub static RULE: Rule = Rule {
    id: "too-large",
    summary: "Refuses a call that is too large to judge.",
    explanation: "The limits are 64 MiB for a payload, 1 MiB for a command, 64 levels of nesting and 1 MiB for a \
        policy file. A command whose functions unroll to over a million steps is refused as well. After a call, \
        toolrail records what it can and refuses nothing.",
    fires: &["(a command with 65 nested subshells)"],
    passes: &["echo $(echo $(echo deep))"],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    cx.before()?;
    if let Some(error) = cx.policy_error.filter(|error| error.is_too_large()) {
        return Some(Finding::deny(
            format!("{error}."),
            "ask the user to shorten that file.",
        ));
    }
    let limit = cx.effects.past_limit.as_ref()?;
    Some(Finding::deny(
        format!("This command {limit}, so it cannot be judged."),
        "split it into simpler commands, and write large content with a file tool.",
    ))
}
