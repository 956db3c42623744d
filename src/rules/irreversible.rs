use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{EffectKind, Hazard};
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
const COMMAND_CHARS: usize = 100;

/// What an effect destroys, in words that complete "This would …".
fn harm(effect: &EffectKind) -> Option<String> {
    match effect {
        EffectKind::Hazard(Hazard::Irreversible(what)) => Some((*what).to_owned()),
        EffectKind::Hazard(Hazard::DeclaredIrreversible(command)) => {
            Some(format!("run `{}`", text::excerpt(command, COMMAND_CHARS)))
        }
        EffectKind::Sql(Some(statements)) => sql::destroys(statements).map(str::to_owned),
        _ => None,
    }
}

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    let in_command = cx.effects().kinds().find_map(harm);
    let is_sql_tool = || {
        call.tool.contains("sql")
            || cx
                .policy()
                .sql
                .tools
                .iter()
                .any(|name| name.matches(&call.tool))
    };
    let given = call.input.iter().filter(|(key, _)| {
        *key == "sql" || matches!(key.as_str(), "query" | "statement") && is_sql_tool()
    });
    let what = in_command.or_else(|| {
        given
            .filter_map(|(_, value)| value.as_str())
            .find_map(sql::destroys)
            .map(str::to_owned)
    })?;
    Some(Finding::ask(
        format!("This would {what}, which cannot be undone."),
        "let the user decide, or find a narrower way that keeps what is there.",
    ))
}
