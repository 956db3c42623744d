//! Commands that destroy what no snapshot holds, such as a database or a cloud resource.
//!
//! To add one, add a [`Pattern`] with an example to one of the tables, in lower case.

use super::invocation::Invocation;
use crate::model::{EffectKind, Hazard, Nature, Run};
use crate::shell::pattern::{ANY_OPERANDS, Pattern, Syntax, Valued, is_preview_option};

/// Commands that do the same kind of harm.
struct Harm {
    /// It completes "This would …".
    what: &'static str,
    commands: &'static [Pattern<'static>],
}

const HARMS: &[Harm] = &[
    Harm {
        what: "drop or empty a database",
        commands: DATABASES,
    },
    Harm {
        what: "remove container volumes and the data in them",
        commands: VOLUMES,
    },
    Harm {
        what: "destroy infrastructure",
        commands: INFRASTRUCTURE,
    },
    Harm {
        what: "delete a repository",
        commands: REPOSITORIES,
    },
];

/// We do not know these programs' options, and a miss is costly, so every reading is tried.
const SYNTAX: Syntax = Syntax {
    valued: Valued::Unknown,
    longest_cluster: 3,
    clusters_hold_values: true,
    ignores_values: true,
    ignores_case: true,
    max_words: 64,
    ..Syntax::PLAIN
};

/// With one of these words it only shows something, or acts on a database for tests.
const HARMLESS_WORDS: &[&str] = &[
    "-help",
    "help",
    "--preview-only",
    "--pretend",
    "--sql",
    "--what-if",
    "rails_env=test",
];

const DOCKER: &[&str] = &["docker", "podman", "nerdctl"];
/// Tasks that drop or empty the tables.
const RAILS_TASKS: &[&str] = &[
    "db:drop*",
    "db:reset",
    "db:purge*",
    "db:truncate_all",
    "db:schema:load",
    "db:migrate:reset",
    "db:seed:replant",
];
/// Kinds of resource that hold data, or other resources.
const KUBERNETES_RESOURCES: &[&str] = &[
    "ns",
    "namespace*",
    "ns/*",
    "pv",
    "pvc",
    "pv/*",
    "pvc/*",
    "persistentvolume*",
    "sts",
    "sts/*",
    "statefulset*",
    "deploy*",
    "crd*",
    "customresourcedefinition*",
    "node*",
    "all",
    "project",
];
/// Operations, of any service, that remove something with its data.
const AWS_OPERATIONS: &[&str] = &[
    "terminate-*",
    "delete-db-*",
    "delete-bucket",
    "delete-table",
    "delete-stack*",
    "delete-*cluster",
    "delete-volume",
    "delete-*snapshot",
    "delete-vpc",
    "delete-function",
    "delete-repository",
    "delete-file-system",
    "delete-hosted-zone",
    "delete-secret",
    "delete-service",
    "delete-queue",
    "delete-user",
    "delete-role",
    "schedule-key-deletion",
];

const DATABASES: &[Pattern] = &[
    Pattern::of(&["dropdb"])
        .operands(&[&["*"]])
        .example("dropdb app"),
    Pattern::of(&["mysqladmin", "mariadb-admin"])
        .operands(&[&["drop"]])
        .example("mysqladmin -u root drop app"),
    Pattern::of(&["pg_restore"])
        .with(&["--clean", "-c"])
        .example("pg_restore --clean -d app dump"),
    Pattern::of(&["mongorestore"])
        .with(&["--drop"])
        .example("mongorestore --drop dump"),
    Pattern::of(&["redis-cli", "valkey-cli"])
        .operands(&[&["flushall", "flushdb"]])
        .example("redis-cli -h cache FLUSHALL"),
    Pattern::of(&["prisma"])
        .operands(&[&["migrate"], &["reset"]])
        .example("npx prisma@latest migrate reset --force"),
    Pattern::of(&["prisma"])
        .operands(&[&["db"], &["push"]])
        .with(&["--force-reset", "--accept-data-loss"])
        .example("pnpm prisma db push --accept-data-loss"),
    Pattern::of(&["rails", "rake"])
        .operands(&[ANY_OPERANDS, RAILS_TASKS])
        .example("bundle exec rails db:drop"),
    Pattern::of(&["manage.py", "django-admin", "django"])
        .operands(&[&["flush", "reset_db", "reset_schema"]])
        .example("python manage.py flush --noinput"),
    Pattern::of(&["manage.py", "django-admin", "django"])
        .operands(&[&["migrate"], &["*"], &["zero"]])
        .example("./manage.py migrate shop zero"),
    Pattern::of(&["alembic"])
        .operands(&[&["downgrade"], &["base"]])
        .example("uv run alembic downgrade base"),
    Pattern::of(&["flask"])
        .operands(&[&["db"], &["downgrade"], &["base"]])
        .example("flask db downgrade base"),
    Pattern::of(&["drizzle-kit"])
        .operands(&[&["drop"]])
        .example("npx drizzle-kit drop"),
    Pattern::of(&["drizzle-kit"])
        .operands(&[&["push*"]])
        .with(&["--force"])
        .example("npx drizzle-kit push --force"),
    Pattern::of(&["supabase"])
        .operands(&[&["db"], &["reset"]])
        .example("supabase db reset --linked"),
    Pattern::of(&["artisan"])
        .operands(&[&[
            "migrate:fresh",
            "migrate:reset",
            "migrate:refresh",
            "db:wipe",
        ]])
        .example("php artisan migrate:fresh"),
    Pattern::of(&["console"])
        .operands(&[&["doctrine:database:drop", "doctrine:schema:drop"]])
        .example("php bin/console doctrine:database:drop --force"),
    Pattern::of(&["mix"])
        .operands(&[&["ecto.drop", "ecto.reset"]])
        .example("mix ecto.reset"),
    Pattern::of(&["sequelize", "sequelize-cli"])
        .operands(&[&["db:drop", "db:migrate:undo:all"]])
        .example("npx sequelize-cli db:drop"),
    Pattern::of(&["typeorm"])
        .operands(&[&["schema:drop"]])
        .example("npx typeorm schema:drop"),
    Pattern::of(&["knex"])
        .operands(&[&["migrate:rollback"]])
        .with(&["--all"])
        .example("npx knex migrate:rollback --all"),
    Pattern::of(&["diesel", "sqlx"])
        .operands(&[&["database", "db"], &["drop", "reset"]])
        .example("sqlx database reset"),
    Pattern::of(&["dotnet"])
        .operands(&[&["ef"], &["database"], &["drop"]])
        .example("dotnet ef database drop"),
    Pattern::of(&["flyway"])
        .operands(&[&["clean"]])
        .example("flyway clean"),
    Pattern::of(&["liquibase"])
        .operands(&[&["drop-all", "dropall"]])
        .example("liquibase drop-all"),
    Pattern::of(&["heroku"])
        .operands(&[&["pg:reset"]])
        .example("heroku pg:reset DATABASE"),
    Pattern::of(&["turso"])
        .operands(&[&["db"], &["destroy"]])
        .example("turso db destroy app"),
    Pattern::of(&["bq"])
        .operands(&[&["rm"]])
        .example("bq rm -r -f shop"),
];

const VOLUMES: &[Pattern] = &[
    Pattern::of(DOCKER)
        .operands(&[&["compose"], &["down", "rm"]])
        .with(&["-v", "--volumes"])
        .example("docker-compose -f dev.yml down -v"),
    Pattern::of(DOCKER)
        .operands(&[&["volume"], &["rm", "remove", "prune"]])
        .example("docker volume rm data"),
    Pattern::of(DOCKER)
        .operands(&[&["system"], &["prune"]])
        .with(&["--volumes"])
        .example("docker system prune -af --volumes"),
    Pattern::of(&["podman"])
        .operands(&[&["system"], &["reset"]])
        .example("podman system reset"),
    Pattern::of(&["supabase"])
        .operands(&[&["stop"]])
        .with(&["--no-backup"])
        .example("supabase stop --no-backup"),
];

const INFRASTRUCTURE: &[Pattern] = &[
    Pattern::of(&["terraform", "tofu", "terragrunt", "cdk", "cdktf", "pulumi"])
        .operands(&[&["destroy"]])
        .example("terraform -chdir=prod destroy"),
    Pattern::of(&["terraform", "tofu", "terragrunt"])
        .operands(&[&["apply"]])
        .with(&["-destroy", "--destroy"])
        .example("tofu apply -destroy"),
    Pattern::of(&["terragrunt"])
        .operands(&[&["run-all", "run"], &["destroy"]])
        .example("terragrunt run-all destroy"),
    Pattern::of(&["pulumi"])
        .operands(&[&["down"]])
        .example("pulumi down --yes"),
    Pattern::of(&["pulumi"])
        .operands(&[&["stack"], &["rm"]])
        .example("pulumi stack rm prod"),
    Pattern::of(&["kubectl", "oc"])
        .operands(&[&["delete"], KUBERNETES_RESOURCES])
        .example("kubectl -n shop delete pvc data"),
    Pattern::of(&["kubectl", "oc"])
        .operands(&[&["delete"]])
        .with(&["--all", "--all-namespaces", "-f", "--filename", "-k"])
        .example("kubectl delete pods --all"),
    Pattern::of(&["helm"])
        .operands(&[&["uninstall", "delete", "del", "un"]])
        .example("helm uninstall shop"),
    Pattern::of(&["eksctl", "kops"])
        .operands(&[&["delete"]])
        .example("eksctl delete cluster --name prod"),
    Pattern::of(&["aws"])
        .operands(&[&["s3"], &["rb"]])
        .example("aws s3 rb s3://assets --force"),
    Pattern::of(&["aws"])
        .operands(&[&["s3"], &["rm"]])
        .with(&["--recursive"])
        .example("aws --profile prod s3 rm s3://assets --recursive"),
    Pattern::of(&["aws"])
        .operands(&[&["s3"], &["sync"], &["*"], &["s3://*"]])
        .with(&["--delete"])
        .example("aws s3 sync dist s3://assets --delete"),
    Pattern::of(&["aws"])
        .operands(&[&["*"], AWS_OPERATIONS])
        .example("aws rds delete-db-instance --db-instance-identifier prod"),
    Pattern::of(&["gcloud", "az", "doctl"])
        .operands(&[ANY_OPERANDS, &["delete", "delete-batch", "purge"]])
        .example("gcloud sql instances delete prod"),
    Pattern::of(&["gcloud"])
        .operands(&[&["storage"], &["rm"]])
        .with(&["-r", "--recursive"])
        .example("gcloud storage rm -r gs://assets"),
    Pattern::of(&["gsutil"])
        .operands(&[&["rm"]])
        .with(&["-r"])
        .example("gsutil -m rm -r gs://assets"),
    Pattern::of(&["gsutil"])
        .operands(&[&["rb"]])
        .example("gsutil rb gs://assets"),
    Pattern::of(&["fly", "flyctl"])
        .operands(&[&["apps", "volumes", "volume"], &["destroy"]])
        .example("fly apps destroy shop"),
    Pattern::of(&["heroku"])
        .operands(&[&["apps:destroy", "destroy"]])
        .example("heroku apps:destroy shop"),
    Pattern::of(&["serverless", "sls", "sst"])
        .operands(&[&["remove"]])
        .example("serverless remove"),
    Pattern::of(&["sam"])
        .operands(&[&["delete"]])
        .example("sam delete --stack-name shop"),
    Pattern::of(&["azd"])
        .operands(&[&["down"]])
        .example("azd down --force"),
    Pattern::of(&["supabase", "neonctl"])
        .operands(&[&["projects"], &["delete"]])
        .example("supabase projects delete shop"),
    Pattern::of(&["wrangler"])
        .operands(&[&["d1"], &["delete"]])
        .example("npx wrangler d1 delete shop"),
];

const REPOSITORIES: &[Pattern] = &[Pattern::of(&["gh", "glab"])
    .operands(&[&["repo"], &["delete"]])
    .example("gh repo delete acme/app --yes")];

/// Notes the hazard, if an otherwise opaque run is one of these commands under any of its names.
pub fn recognize(call: &mut Invocation) {
    let run = call.run();
    if run.nature != Nature::Opaque {
        return;
    }
    let harm = run.spellings().find_map(harm_of);
    if let Some(harm) = harm {
        call.interpreter
            .emit(EffectKind::Hazard(Hazard::Irreversible(harm.what)));
    }
}

fn harm_of(run: &Run) -> Option<&'static Harm> {
    let harm = HARMS.iter().find(|harm| harm.is_done_by(run))?;
    if only_pretends(run) {
        return None;
    }
    Some(harm)
}

impl Harm {
    fn is_done_by(&self, run: &Run) -> bool {
        self.commands
            .iter()
            .any(|command| command.matches(run, &SYNTAX))
    }
}

fn only_pretends(run: &Run) -> bool {
    let words: Vec<_> = SYNTAX
        .all_words(run)
        .iter()
        .map(|word| SYNTAX.text(word))
        .collect();
    // Before another word, `-h` names a host.
    let asks_for_help = words.last().is_some_and(|last| last == "-h");
    // `gcloud config configurations delete` changes only local settings.
    let is_about_settings = words.first().is_some_and(|first| first == "config");
    asks_for_help
        || is_about_settings
        || words
            .iter()
            .any(|word| is_dry_run(word) || is_preview_option(word, HARMLESS_WORDS))
}

/// True for `--dryrun` and `--dry-run=client`, but not for `--dry-run=none`.
fn is_dry_run(word: &str) -> bool {
    word.starts_with("--dry") && !word.ends_with("=none") && !word.ends_with("=false")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::tests::read;

    fn does(command: &str, harm: &Harm) -> bool {
        let hazard = EffectKind::Hazard(Hazard::Irreversible(harm.what));
        read(command).kinds().any(|kind| *kind == hazard)
    }

    #[test]
    fn each_example_is_recognised_and_its_dry_run_is_not() {
        for harm in HARMS {
            for Pattern { example, .. } in harm.commands {
                assert!(does(example, harm), "{example}");
                assert!(!does(&format!("{example} --dry-run"), harm), "{example}");
            }
        }
    }

    #[test]
    fn an_option_that_we_do_not_know_may_have_a_value() {
        assert!(does(
            "kubectl --request-timeout 5s delete ns shop",
            &HARMS[2]
        ));
    }
}
