//! Asks before a call destroys a database, a volume or anything else that no snapshot can hold.
//!
//! The catalog of programs marks such commands with a [`Hazard::Irreversible`], and
//! [`sql::destroys`] judges statements. Both name the harm in words that complete "This would …".
//! A database in a file of the project is the exception: it is copied, and the call goes ahead.

use std::path::{Path, PathBuf};

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::asked::Request;
use crate::analysis::{Context, destruction};
use crate::changes::{files_of_database, paths_to_copy};
use crate::model::{Call, Effect, EffectKind, FileKind, GitAction, Hazard, Role};
use crate::policy::Level;
use crate::sql;
use crate::util::text;
use crate::workspace::{Keep, Zone};

pub static RULE: Rule = Rule {
    id: "irreversible",
    level: Level::Ask,
    summary: "Asks before destroying what no snapshot can hold.",
    explanation: "Dropping, truncating or emptying a database or a queue through a client or an ORM; `UPDATE` without `WHERE`; removing container \
        volumes or a virtual machine; destroying infrastructure, a bucket or a hosted application; deleting a repository, \
        a release or a published package; destroying a volume, backups or stored keys; killing processes by a name that \
        the agent's own host may have, or ending the tmux, screen or Zellij session that it runs in; a command that a \
        `[[program]]` in the policy calls irreversible.\n\n\
        It also asks about a delete that `curl`, `wget`, HTTPie, `gh api` or `glab api` sends to a remote API: the method `DELETE`, a \
        GraphQL mutation that deletes, or switching off a branch's protection. Loopback passes, except under `ssh`, as do an address that \
        starts with an unknown variable and what a code host lets anybody put back, such as an issue's label.\n\n\
        Rewriting a whole history is asked about. Emptying git's reflog and pruning at once are, if they take the last \
        trace of a commit that the agent did not make.\n\n\
        It looks inside `ssh`, `docker exec`, `kubectl exec` and the like of `heroku run`. SQL is tokenised, so strings and comments never \
        match, and dry runs pass. So does SQL for an SQLite or DuckDB database in memory or in a temporary \
        directory, unless it opens another. One in the project is copied with its log instead, if it fits in a \
        snapshot, and a note names the copy. SQL in a file is not read.",
    fires: &[
        "psql -c 'DROP DATABASE app'",
        "npx prisma migrate reset",
        "docker compose down -v",
        "terraform destroy",
        "curl -X DELETE https://api.example.com/volumes/7",
        "pkill node",
    ],
    passes: &[
        "psql -c \"SELECT 'DROP TABLE'\"",
        "docker compose down",
        "terraform plan -destroy",
        "curl -X DELETE localhost:3000/items/1",
        "pkill -f 'node server.js'",
    ],
    sees_scripts: true,
    check,
    ..Rule::DEFAULTS
};

/// The most characters that a message spends on a command from the policy.
const MAX_QUOTED: usize = 100;
/// How much of a commit's hash is shown.
const SHORT_HASH: usize = 7;

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    let mut beyond_copies = cx
        .effects()
        .list
        .iter()
        .filter(|effect| copied_database(cx, effect).is_none() && !is_requested(cx, effect));
    let in_commands = beyond_copies.find_map(|effect| harm_of_effect(&effect.kind));
    let harm = in_commands
        .or_else(|| harm_in_arguments(cx, call))
        .or_else(|| {
            cx.effects()
                .kinds()
                .find_map(|effect| harm_to_history(cx, effect))
        });
    let Some(harm) = harm else {
        return keep_databases(cx);
    };
    Some(Finding::ask(
        format!("This would {harm}, which cannot be undone."),
        "let the user decide, or find a narrower way that keeps what is there.",
    ))
}

/// Unpublishing loses no data of the user's, so their word is enough.
fn is_requested(cx: &Context, effect: &Effect) -> bool {
    let run = cx.effects().cause_of(effect);
    run.is_some_and(|run| run.has_role(Role::Unpublishes))
        && cx.asked().requests(Request::Unpublish)
}

/// The database to which `effect` sends statements that change it, if a copy can take those back.
fn copied_database(cx: &Context, effect: &Effect) -> Option<PathBuf> {
    let EffectKind::Sql(statements) = &effect.kind else {
        return None;
    };
    let database = cx
        .workspace()
        .real(cx.effects().cause_of(effect)?.database.as_ref()?);
    let only_reads = statements
        .as_deref()
        .is_some_and(|it| sql::first_write(it).is_none());
    if only_reads || cx.workspace().zone(&database) != Zone::Project {
        return None;
    }
    paths_to_copy(&copies_of(&database))
        .is_ok()
        .then_some(database)
}

fn copies_of(database: &Path) -> Vec<Keep> {
    files_of_database(database).map(Keep::Path).collect()
}

/// Has the databases copied that the call changes, and tells of it if much of the user's data goes.
fn keep_databases(cx: &Context) -> Option<Finding> {
    let mut finding = Finding::silent();
    let mut databases = Vec::new();
    for effect in &cx.effects().list {
        let Some(database) = copied_database(cx, effect) else {
            continue;
        };
        if cx.lacks_disk() {
            return Some(Finding::not_judged());
        }
        if cx.workspace().kind(&database) != Some(FileKind::File) {
            continue;
        }
        if let Some(harm) = harm_of_effect(&effect.kind)
            && cx.ownership().of_unlisted_file(&database).is_protected()
        {
            finding = note_copy(cx, &harm, database.clone());
        }
        if !databases.contains(&database) {
            databases.push(database);
        }
    }
    let copies: Vec<Keep> = databases.iter().flat_map(|it| copies_of(it)).collect();
    (!copies.is_empty()).then(|| finding.with(Act::Snapshot(copies)))
}

fn note_copy(cx: &Context, harm: &str, database: PathBuf) -> Finding {
    let note = Finding::note(
        format!(
            "This will {harm} in {}, so a copy is kept.",
            cx.show(&database)
        ),
        "carry on. If the user wants the data back, `toolrail undo` restores it.",
    );
    note.with(Act::AnnounceLoss {
        files: files_of_database(&database).collect(),
        next: |id| {
            format!("carry on. If the user wants the data back, `toolrail undo {id}` restores it.")
        },
    })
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

/// Emptying the reflog and pruning are housekeeping, unless they take the last trace of the user's work.
fn harm_to_history(cx: &Context, effect: &EffectKind) -> Option<String> {
    let EffectKind::Git(git) = effect else {
        return None;
    };
    let (deed, commits) = match git.action {
        GitAction::ExpireReflog if rewinds_branch(cx) => {
            return Some("reset commits away and then empty the reflog".to_owned());
        }
        GitAction::ExpireReflog => {
            let commits = cx.workspace().repository(&git.dir)?.only_in_reflog()?;
            ("empty the reflog, the only way back to", commits)
        }
        GitAction::Prune => {
            let commits = cx.workspace().repository(&git.dir)?.dangling_commits()?;
            ("prune what no branch holds, such as", commits)
        }
        _ => return None,
    };
    if cx.ownership().are_own_commits(&commits) {
        return None;
    }
    let latest = commits.tip.get(..SHORT_HASH)?;
    Some(format!("{deed} the user's commit {latest}"))
}

/// What the same line takes off its branch is not in the reflog yet.
fn rewinds_branch(cx: &Context) -> bool {
    destruction::may_destroy(cx) && !cx.losses().rewound.is_empty()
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
