//! The `env-scope` rule: a command may read only the environment variables in `shell.env`.
//!
//! The shell layer reports each variable that a line reads without having set it.

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{CauseKind, EffectKind};
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "env-scope",
    summary: "Keeps a command from expanding or printing variables outside `shell.env`.",
    explanation: "Expanding a variable that is not listed is denied, as is dumping them all (`env`, `printenv`, `set`, \
        `export -p`). Variables that the line itself sets need no entry, nor do `HOME`, `PWD`, `TMPDIR` and the shell's \
        own, such as `$?`. Programs still inherit the whole environment: this keeps values out of the model's context, \
        not away from the programs that it runs.",
    policy: "[shell]\nenv = ['PATH', 'JAVA_*']",
    fires: &["echo $DATABASE_URL", "printenv", "env | grep KEY"],
    passes: &[
        "echo $JAVA_HOME",
        "n=3; echo $n",
        "echo '$DATABASE_URL'",
        "env CI=1 make",
    ],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    let allowed = cx.policy().shell.env.as_ref()?;
    for kind in cx.effects().kinds() {
        // A dump of all variables has no name. Only a pattern that takes any name takes the empty one.
        if let EffectKind::Variable(name) = kind
            && !allowed.matches(name.as_deref().unwrap_or_default())
        {
            return Some(refusal(name.as_deref(), &allowed.written()));
        }
    }
    None
}

fn refusal(variable: Option<&str>, allowed: &[String]) -> Finding {
    let next = next_step(allowed);
    let Some(name) = variable else {
        return Finding::deny("This would show every environment variable.", next);
    };
    let what = format!(
        "This would read the variable {}, which the policy does not list.",
        text::excerpt(name, 60)
    );
    Finding::deny(what, next).caused_by(CauseKind::UnlistedVariable, name)
}

fn next_step(allowed: &[String]) -> String {
    if allowed.is_empty() {
        return "do without variables, or ask the user for what you need.".into();
    }
    let names = text::list(allowed, 150);
    format!("read only {names}, by name, or ask the user for what you need.")
}
