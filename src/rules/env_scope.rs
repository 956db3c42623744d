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
    let name = cx.effects().kinds().find_map(|kind| match kind {
        // Only a pattern that takes any name takes the empty one.
        EffectKind::Variable(name) if !allowed.matches(name.as_deref().unwrap_or_default()) => {
            Some(name)
        }
        _ => None,
    })?;
    let what = match name {
        Some(name) => format!(
            "This would read the variable {}, which the policy does not list.",
            text::excerpt(name, 60)
        ),
        None => "This would show every environment variable.".into(),
    };
    let next = match allowed.is_empty() {
        true => "do without variables, or ask the user for what you need.".into(),
        false => format!(
            "read only {}, by name, or ask the user for what you need.",
            text::list(&allowed.written(), 150)
        ),
    };
    let finding = Finding::deny(what, next);
    Some(match name {
        Some(name) => finding.caused_by(CauseKind::UnlistedVariable, name),
        None => finding,
    })
}
