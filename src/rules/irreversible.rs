//! Asks before a call destroys a database, a volume or anything else that no snapshot can hold.
//!
//! The catalog of programs marks such commands with a [`Hazard::Irreversible`], and
//! [`sql::destroys`] judges statements. Both name the harm in words that complete "This would …".

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{Call, EffectKind, Hazard};
use crate::policy::Level;
use crate::sql;
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "irreversible",
    level: Level::Ask,
    summary: "Asks before destroying what no snapshot can hold.",
    explanation: "Dropping, truncating or emptying a database through a client or an ORM; removing container volumes; \
        destroying infrastructure; deleting a repository; killing processes by a name that the agent's own host may \
        have; a command that a `[[program]]` in the policy calls irreversible. \
        It looks inside `ssh`, `docker exec` and `kubectl exec`. SQL is tokenised, so strings and comments never \
        match, and dry runs pass. So does SQL for an SQLite or DuckDB database in memory or in a temporary \
        directory, unless it opens another. SQL in a file is not read.",
    fires: &[
        "psql -c 'DROP DATABASE app'",
        "npx prisma migrate reset",
        "docker compose down -v",
        "terraform destroy",
        "pkill node",
    ],
    passes: &[
        "psql -c \"SELECT 'DROP TABLE'\"",
        "docker compose down",
        "terraform plan -destroy",
        "pkill -f 'node server.js'",
    ],
    check,
    ..Rule::DEFAULTS
};

/// The most characters that a message spends on a command from the policy.
const MAX_QUOTED: usize = 100;

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    let in_commands = cx.effects().kinds().find_map(harm_of_effect);
    let harm = in_commands.or_else(|| harm_in_arguments(cx, call))?;
    Some(Finding::ask(
        format!("This would {harm}, which cannot be undone."),
        "let the user decide, or find a narrower way that keeps what is there.",
    ))
}

fn harm_of_effect(effect: &EffectKind) -> Option<String> {
    match effect {
        EffectKind::Hazard(Hazard::Irreversible(harm)) => Some((*harm).to_owned()),
        EffectKind::Hazard(Hazard::DeclaredIrreversible(command)) => {
            Some(format!("run `{}`", text::excerpt(command, MAX_QUOTED)))
        }
        EffectKind::Sql(Some(statements)) => sql::destroys(statements).map(str::to_owned),
        _ => None,
    }
}

fn harm_in_arguments(cx: &Context, call: &Call) -> Option<String> {
    call.input
        .iter()
        .filter(|(key, _)| holds_sql(cx, &call.tool, key))
        .filter_map(|(_, value)| value.as_str())
        .find_map(sql::destroys)
        .map(str::to_owned)
}

/// Many tools take a `query`, so that name counts only for a tool that is known to take SQL.
fn holds_sql(cx: &Context, tool: &str, argument: &str) -> bool {
    match argument {
        "sql" => true,
        "query" | "statement" => tool.contains("sql") || cx.policy().sql.tools.matches(tool),
        _ => false,
    }
}
