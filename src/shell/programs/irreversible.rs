//! Commands that destroy what no snapshot holds. To add one, add a row with an example.

use super::Invocation;
use crate::model::{EffectKind, Hazard, Nature, Run};
use crate::util::paths;
use crate::util::text::among;

/// Programs, a pattern for their arguments, and an example.
///
/// In a pattern, `|` separates choices and `*` is a wildcard. Operands must come in this order, and
/// first, options' values aside; `..` skips any number of them. Options may stand anywhere.
struct Row(
    &'static str,
    &'static str,
    #[cfg_attr(not(test), expect(dead_code))] &'static str,
);

const DOCKER: &str = "docker podman nerdctl";

#[rustfmt::skip]
const TABLE: &[(&str, &[Row])] = &[
    ("drop or empty a database", &[
        Row("dropdb", "*", "dropdb app"),
        Row("mysqladmin mariadb-admin", "drop", "mysqladmin -u root drop app"),
        Row("pg_restore", "--clean|-c", "pg_restore --clean -d app dump"),
        Row("mongorestore", "--drop", "mongorestore --drop dump"),
        Row("redis-cli valkey-cli", "flushall|flushdb", "redis-cli -h cache FLUSHALL"),
        Row("prisma", "migrate reset", "npx prisma@latest migrate reset --force"),
        Row("prisma", "db push --force-reset|--accept-data-loss", "pnpm prisma db push --accept-data-loss"),
        Row("rails rake", ".. db:drop*|db:reset|db:purge*|db:truncate_all|db:schema:load|db:migrate:reset|db:seed:replant", "bundle exec rails db:drop"),
        Row("manage.py django-admin django", "flush|reset_db|reset_schema", "python manage.py flush --noinput"),
        Row("manage.py django-admin django", "migrate * zero", "./manage.py migrate shop zero"),
        Row("alembic", "downgrade base", "uv run alembic downgrade base"),
        Row("flask", "db downgrade base", "flask db downgrade base"),
        Row("drizzle-kit", "drop", "npx drizzle-kit drop"),
        Row("drizzle-kit", "push* --force", "npx drizzle-kit push --force"),
        Row("supabase", "db reset", "supabase db reset --linked"),
        Row("artisan", "migrate:fresh|migrate:reset|migrate:refresh|db:wipe", "php artisan migrate:fresh"),
        Row("console", "doctrine:database:drop|doctrine:schema:drop", "php bin/console doctrine:database:drop --force"),
        Row("mix", "ecto.drop|ecto.reset", "mix ecto.reset"),
        Row("sequelize sequelize-cli", "db:drop|db:migrate:undo:all", "npx sequelize-cli db:drop"),
        Row("typeorm", "schema:drop", "npx typeorm schema:drop"),
        Row("knex", "migrate:rollback --all", "npx knex migrate:rollback --all"),
        Row("diesel sqlx", "database|db drop|reset", "sqlx database reset"),
        Row("dotnet", "ef database drop", "dotnet ef database drop"),
        Row("flyway", "clean", "flyway clean"),
        Row("liquibase", "drop-all|dropall", "liquibase drop-all"),
        Row("heroku", "pg:reset", "heroku pg:reset DATABASE"),
        Row("turso", "db destroy", "turso db destroy app"),
        Row("bq", "rm", "bq rm -r -f shop"),
    ]),
    ("remove container volumes and the data in them", &[
        Row(DOCKER, "compose down|rm -v|--volumes", "docker-compose -f dev.yml down -v"),
        Row(DOCKER, "volume rm|remove|prune", "docker volume rm data"),
        Row(DOCKER, "system prune --volumes", "docker system prune -af --volumes"),
        Row("podman", "system reset", "podman system reset"),
        Row("supabase", "stop --no-backup", "supabase stop --no-backup"),
    ]),
    ("destroy infrastructure", &[
        Row("terraform tofu terragrunt cdk cdktf pulumi", "destroy", "terraform -chdir=prod destroy"),
        Row("terraform tofu terragrunt", "apply -destroy|--destroy", "tofu apply -destroy"),
        Row("terragrunt", "run-all|run destroy", "terragrunt run-all destroy"),
        Row("pulumi", "down", "pulumi down --yes"),
        Row("pulumi", "stack rm", "pulumi stack rm prod"),
        Row("kubectl oc", "delete ns|namespace*|ns/*|pv|pvc|pv/*|pvc/*|persistentvolume*|sts|sts/*|statefulset*|deploy*|crd*|customresourcedefinition*|node*|all|project", "kubectl -n shop delete pvc data"),
        Row("kubectl oc", "delete --all|--all-namespaces|-f|--filename|-k", "kubectl delete pods --all"),
        Row("helm", "uninstall|delete|del|un", "helm uninstall shop"),
        Row("eksctl kops", "delete", "eksctl delete cluster --name prod"),
        Row("aws", "s3 rb", "aws s3 rb s3://assets --force"),
        Row("aws", "s3 rm --recursive", "aws --profile prod s3 rm s3://assets --recursive"),
        Row("aws", "s3 sync * s3://* --delete", "aws s3 sync dist s3://assets --delete"),
        Row("aws", "* terminate-*|delete-db-*|delete-bucket|delete-table|delete-stack*|delete-*cluster|delete-volume|delete-*snapshot|delete-vpc|delete-function|delete-repository|delete-file-system|delete-hosted-zone|delete-secret|delete-service|delete-queue|delete-user|delete-role|schedule-key-deletion", "aws rds delete-db-instance --db-instance-identifier prod"),
        Row("gcloud az doctl", ".. delete|delete-batch|purge", "gcloud sql instances delete prod"),
        Row("gcloud", "storage rm -r|--recursive", "gcloud storage rm -r gs://assets"),
        Row("gsutil", "rm -r", "gsutil -m rm -r gs://assets"),
        Row("gsutil", "rb", "gsutil rb gs://assets"),
        Row("fly flyctl", "apps|volumes|volume destroy", "fly apps destroy shop"),
        Row("heroku", "apps:destroy|destroy", "heroku apps:destroy shop"),
        Row("serverless sls sst", "remove", "serverless remove"),
        Row("sam", "delete", "sam delete --stack-name shop"),
        Row("azd", "down", "azd down --force"),
        Row("supabase neonctl", "projects delete", "supabase projects delete shop"),
        Row("wrangler", "d1 delete", "npx wrangler d1 delete shop"),
    ]),
    ("delete a repository", &[
        Row("gh glab", "repo delete", "gh repo delete acme/app --yes"),
    ]),
];

pub fn recognize(call: &mut Invocation) {
    let run = call.run();
    if run.nature != Nature::Opaque {
        return;
    }
    if let Some(what) = harm(run).or_else(|| harm(run.alias.as_deref()?)) {
        call.interpreter
            .emit(EffectKind::Hazard(Hazard::Irreversible(what)));
    }
}

fn harm(run: &Run) -> Option<&'static str> {
    let rows = TABLE
        .iter()
        .flat_map(|(what, rows)| rows.iter().map(move |row| (*what, row)));
    let mut rows = rows
        .filter(|(_, Row(programs, ..))| among(&run.program, programs))
        .peekable();
    rows.peek()?;
    let args: Vec<String> = run
        .args
        .iter()
        .take(64)
        .map(|word| word.text.to_lowercase())
        .collect();
    let only_pretends = |arg: &String| {
        arg.starts_with("--dry") && !arg.ends_with("=none") && !arg.ends_with("=false")
            || among(
                arg,
                "--help -help help --preview-only --pretend --sql --what-if rails_env=test",
            )
    };
    if args.iter().any(only_pretends)
        || args.last().is_some_and(|last| last == "-h")
        || args.first().is_some_and(|first| first == "config")
    {
        return None;
    }
    rows.find(|(_, Row(_, pattern, _))| fits(pattern, &args))
        .map(|(what, _)| what)
}

fn fits(pattern: &str, args: &[String]) -> bool {
    let (options, operands): (Vec<&str>, Vec<&str>) =
        pattern.split(' ').partition(|word| word.starts_with('-'));
    let has_option = |option: &str| {
        args.iter().any(|arg| {
            let in_cluster = option.len() == 2
                && arg.len() < 5
                && !arg.starts_with("--")
                && arg.starts_with('-');
            arg.split('=').next() == Some(option) || in_cluster && arg.contains(&option[1..])
        })
    };
    options
        .iter()
        .all(|choices| choices.split('|').any(has_option))
        && operands_fit(&operands, args, false)
}

/// `may_be_value` says that the first argument follows an option, and so may belong to it.
fn operands_fit(wanted: &[&str], args: &[String], may_be_value: bool) -> bool {
    let Some((&choices, later)) = wanted.split_first() else {
        return true;
    };
    let Some((arg, rest)) = args.split_first() else {
        return false;
    };
    if arg.starts_with('-') {
        return operands_fit(wanted, rest, !arg.contains('='));
    }
    if choices == ".." {
        return operands_fit(later, args, false) || operands_fit(wanted, rest, false);
    }
    choices
        .split('|')
        .any(|choice| paths::wildcard(choice, arg))
        && operands_fit(later, rest, false)
        || may_be_value && operands_fit(wanted, rest, false)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::tests::read;

    #[test]
    fn each_example_is_recognised_and_its_dry_run_is_not() {
        for (what, rows) in TABLE {
            for Row(_, _, example) in *rows {
                let hazard = EffectKind::Hazard(Hazard::Irreversible(what));
                assert!(
                    read(example).kinds().any(|kind| *kind == hazard),
                    "{example}"
                );
                assert!(
                    !read(&format!("{example} --dry-run"))
                        .kinds()
                        .any(|kind| *kind == hazard),
                    "{example}"
                );
            }
        }
    }
}
