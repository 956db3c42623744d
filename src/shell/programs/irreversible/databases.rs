//! Commands that drop or empty a database or a queue without being given SQL.

use crate::model::Run;
use crate::shell::pattern::{ANY_OPERANDS, Pattern};
use crate::shell::programs::command_table::args_of;

/// Tasks that drop or empty the tables.
#[rustfmt::skip]
const RAILS_TASKS: &[&str] = &[
    "db:drop*", "db:reset*", "db:purge*", "db:truncate_all", "db:schema:load*", "db:structure:load",
    "db:migrate:reset", "db:seed:replant",
];
const DJANGO: &[&str] = &["manage.py", "django-admin", "django"];
const REDIS: &[&str] = &["redis-cli", "valkey-cli", "keydb-cli"];

/// The tools that come with a database server.
#[rustfmt::skip]
pub const SERVERS: &[Pattern] = &[
    Pattern::of(&["dropdb"]).operands(&[&["*"]]).example("dropdb app"),
    Pattern::of(&["pg_dropcluster"]).operands(&[&["*"]]).example("pg_dropcluster --stop 16 main"),
    Pattern::of(&["pg_resetwal", "pg_resetxlog"]).unless(&["-n", "-V", "--version"])
        .example("pg_resetwal -f data"),
    Pattern::of(&["pg_restore"]).when(restores_over_tables)
        .example("pg_restore --clean -d app dump"),
    Pattern::of(&["mysqladmin", "mariadb-admin"]).operands(&[&["drop"]])
        .example("mysqladmin -u root drop app"),
    Pattern::of(&["mysqlimport", "mariadb-import"]).with(&["-d", "--delete"])
        .example("mysqlimport --delete app users.txt"),
    Pattern::of(&["mongorestore", "mongoimport"]).with(&["--drop"])
        .example("mongorestore --drop dump"),
    Pattern::of(REDIS).operands(&[&["flushall", "flushdb"]]).example("redis-cli -h cache FLUSHALL"),
    Pattern::of(REDIS).operands(&[&["cluster"], &["reset"]])
        .example("redis-cli cluster reset hard"),
    Pattern::of(REDIS).operands(&[&["del", "unlink"]]).when(is_given_listed_keys)
        .example("redis-cli --scan | xargs redis-cli del"),
    Pattern::of(&["memflush", "memcflush"]).example("memcflush --servers=cache"),
    Pattern::of(&["etcdctl"]).operands(&[&["del"]]).with(&["--prefix", "--from-key"])
        .example("etcdctl del --prefix /"),
    Pattern::of(&["consul"]).operands(&[&["kv"], &["delete"]]).with(&["-recurse", "--recurse"])
        .example("consul kv delete -recurse shop/"),
    Pattern::of(&["influx"]).operands(&[&["delete"]])
        .example("influx delete --bucket metrics --start 1970-01-01T00:00:00Z"),
    Pattern::of(&["influx"]).operands(&[&["bucket", "org"], &["delete"]])
        .example("influx bucket delete --name metrics"),
    Pattern::of(&["influxdb3"]).operands(&[&["delete"], &["database", "table"]])
        .example("influxdb3 delete database metrics"),
    Pattern::of(&["nodetool"])
        .operands(&[&["clearsnapshot", "decommission", "removenode", "assassinate"]])
        .example("nodetool clearsnapshot --all"),
    Pattern::of(&["neo4j-admin"]).operands(&[&["database"], &["load", "restore", "import"]])
        .with(&["--overwrite-destination"])
        .example("neo4j-admin database load neo4j --overwrite-destination=true"),
    Pattern::of(&["couchbase-cli"]).operands(&[&["bucket-delete", "bucket-flush"]])
        .example("couchbase-cli bucket-flush --bucket shop"),
    Pattern::of(&["solr"]).operands(&[&["delete"]]).example("solr delete -c products"),
    Pattern::of(&["cbt"])
        .operands(&[&["deletetable", "deleteallrows", "deleteinstance", "deletefamily"]])
        .example("cbt deletetable events"),
];

/// Frameworks, ORMs and migration tools.
#[rustfmt::skip]
pub const MIGRATION_TOOLS: &[Pattern] = &[
    // JavaScript
    Pattern::of(&["prisma"]).operands(&[&["migrate"], &["reset"]])
        .example("npx prisma@latest migrate reset --force"),
    Pattern::of(&["prisma"]).operands(&[&["db"], &["push"]])
        .with(&["--force-reset", "--accept-data-loss"])
        .example("pnpm prisma db push --accept-data-loss"),
    Pattern::of(&["drizzle-kit"]).operands(&[&["drop"]]).example("npx drizzle-kit drop"),
    Pattern::of(&["drizzle-kit"]).operands(&[&["push*"]]).with(&["--force"])
        .example("npx drizzle-kit push --force"),
    Pattern::of(&["sequelize", "sequelize-cli"]).operands(&[&["db:drop", "db:migrate:undo:all"]])
        .example("npx sequelize-cli db:drop"),
    Pattern::of(&["typeorm", "typeorm-ts-node-commonjs", "typeorm-ts-node-esm"])
        .operands(&[&["schema:drop"]])
        .example("npx typeorm schema:drop"),
    Pattern::of(&["mikro-orm"]).operands(&[&["schema:drop", "schema:fresh"]]).with(&["-r", "--run"])
        .example("npx mikro-orm schema:fresh --run"),
    Pattern::of(&["mikro-orm"]).operands(&[&["migration:fresh"]])
        .example("npx mikro-orm migration:fresh"),
    Pattern::of(&["knex"]).operands(&[&["migrate:rollback"]]).with(&["--all"])
        .example("npx knex migrate:rollback --all"),
    Pattern::of(&["ace"])
        .operands(&[&["migration:fresh", "migration:reset", "migration:refresh", "db:wipe",
            "db:truncate"]])
        .example("node ace migration:fresh"),
    Pattern::of(&["payload"]).operands(&[&["migrate:fresh", "migrate:reset", "migrate:refresh"]])
        .example("npx payload migrate:fresh"),
    Pattern::of(&["db-migrate", "graphile-migrate"]).operands(&[&["reset", "db:drop"]])
        .example("npx db-migrate reset"),

    // Python
    Pattern::of(DJANGO).operands(&[&["flush", "reset_db", "reset_schema"]])
        .example("python manage.py flush --noinput"),
    Pattern::of(DJANGO).operands(&[&["migrate"], &["*"], &["zero"]])
        .example("./manage.py migrate shop zero"),
    Pattern::of(&["alembic"]).operands(&[&["downgrade"], &["base"]])
        .example("uv run alembic downgrade base"),
    Pattern::of(&["flask"]).operands(&[&["db"], &["downgrade"], &["base"]])
        .example("flask db downgrade base"),
    Pattern::of(&["airflow"]).operands(&[&["db"], &["reset"]]).example("airflow db reset -y"),

    // Ruby, PHP and Elixir
    Pattern::of(&["rails", "rake"]).operands(&[ANY_OPERANDS, RAILS_TASKS])
        .example("bundle exec rails db:drop"),
    Pattern::of(&["hanami"]).operands(&[&["db"], &["drop"]]).example("hanami db drop"),
    Pattern::of(&["artisan"])
        .operands(&[&["migrate:fresh", "migrate:reset", "migrate:refresh", "db:wipe"]])
        .example("php artisan migrate:fresh"),
    Pattern::of(&["sail"])
        .operands(&[&["artisan"], &["migrate:fresh", "migrate:reset", "migrate:refresh",
            "db:wipe"]])
        .example("sail artisan db:wipe"),
    Pattern::of(&["console"])
        .operands(&[&["doctrine:database:drop", "doctrine:schema:drop", "d:d:d"]])
        .example("php bin/console doctrine:database:drop --force"),
    Pattern::of(&["console"]).operands(&[&["doctrine:fixtures:load"]]).unless(&["--append"])
        .example("php bin/console doctrine:fixtures:load -n"),
    Pattern::of(&["wp"]).operands(&[&["db"], &["drop", "reset", "clean"]])
        .example("wp db reset --yes"),
    Pattern::of(&["wp"]).operands(&[&["site"], &["empty", "delete"]])
        .example("wp site empty --yes"),
    Pattern::of(&["drush"])
        .operands(&[&["sql:drop", "sql-drop", "site:install", "site-install", "si"]])
        .example("drush sql:drop -y"),
    Pattern::of(&["mix"]).operands(&[&["ecto.drop", "ecto.reset", "ash.reset"]])
        .example("mix ecto.reset"),
    Pattern::of(&["mix"]).operands(&[&["ecto.rollback"]]).with(&["--all"])
        .example("mix ecto.rollback --all"),

    // Others
    Pattern::of(&["diesel", "sqlx"]).operands(&[&["database", "db"], &["drop", "reset"]])
        .example("sqlx database reset"),
    Pattern::of(&["cargo"]).operands(&[&["sqlx"], &["database", "db"], &["drop", "reset"]])
        .example("cargo sqlx database drop"),
    Pattern::of(&["sea-orm-cli"]).operands(&[&["migrate"], &["fresh", "reset", "refresh"]])
        .example("sea-orm-cli migrate fresh"),
    Pattern::of(&["dotnet"]).operands(&[&["ef"], &["database"], &["drop"]])
        .example("dotnet ef database drop"),
    Pattern::of(&["dotnet"]).operands(&[&["ef"], &["database"], &["update"], &["0"]])
        .example("dotnet ef database update 0"),
    Pattern::of(&["flyway"]).operands(&[ANY_OPERANDS, &["clean"]]).example("flyway clean"),
    Pattern::of(&["liquibase"]).operands(&[&["drop-all", "dropall"]]).example("liquibase drop-all"),
    Pattern::of(&["mvn", "mvnw", "gradle", "gradlew"])
        .operands(&[ANY_OPERANDS, &["flyway:clean", "*flywayclean", "liquibase:dropall"]])
        .example("mvn flyway:clean"),
    Pattern::of(&["dbmate"]).operands(&[&["drop"]]).example("dbmate drop"),
    Pattern::of(&["migrate"]).operands(&[&["drop"]])
        .example("migrate -path db -database $URL drop -f"),
    Pattern::of(&["migrate"]).operands(&[&["down"]]).with(&["-all", "--all"])
        .example("migrate -path db down -all"),
    Pattern::of(&["goose"]).operands(&[ANY_OPERANDS, &["reset"]])
        .example("goose postgres $URL reset"),
    Pattern::of(&["goose"]).operands(&[ANY_OPERANDS, &["down-to"], &["0"]])
        .example("goose down-to 0"),
    Pattern::of(&["atlas"]).operands(&[&["schema"], &["clean"]])
        .example("atlas schema clean --url $URL"),
    Pattern::of(&["gel", "edgedb"])
        .operands(&[&["database", "branch", "instance"], &["drop", "wipe", "destroy"]])
        .example("gel branch wipe main"),
];

/// The clients of hosted databases.
#[rustfmt::skip]
pub const HOSTED: &[Pattern] = &[
    Pattern::of(&["supabase"]).operands(&[&["db"], &["reset"]])
        .example("supabase db reset --linked"),
    Pattern::of(&["heroku"])
        .operands(&[&["pg:reset", "pg:backups:restore", "pg:backups:delete", "pg:copy"]])
        .example("heroku pg:reset DATABASE"),
    Pattern::of(&["turso"]).operands(&[&["db", "group"], &["destroy"]])
        .example("turso db destroy app"),
    Pattern::of(&["pscale"]).operands(&[&["database", "db", "branch", "backup"], &["delete", "rm"]])
        .example("pscale database delete shop --force"),
    Pattern::of(&["neonctl", "neon"])
        .operands(&[&["databases", "database", "db", "branches", "branch"], &["delete", "reset"]])
        .example("neonctl branches delete dev"),
    Pattern::of(&["atlas"])
        .operands(&[&["clusters", "cluster", "deployments", "projects"], &["delete", "rm"]])
        .example("atlas clusters delete shop"),
    Pattern::of(&["firebase"])
        .operands(&[&["firestore:delete", "firestore:*:delete", "firestore:bulkdelete",
            "database:remove"]])
        .example("firebase firestore:delete --all-collections"),
    Pattern::of(&["convex"]).operands(&[&["import"]]).with(&["--replace", "--replace-all"])
        .example("npx convex import --replace-all data.zip"),
    Pattern::of(&["bq"]).operands(&[&["rm", "truncate"]]).example("bq rm -r -f shop"),
    Pattern::of(&["snow"]).operands(&[&["object"], &["drop"]])
        .example("snow object drop database shop"),
    Pattern::of(&["ccloud", "ticloud"]).operands(&[&["cluster", "serverless"], &["delete"]])
        .example("ccloud cluster delete shop"),
    Pattern::of(&["upstash"]).operands(&[&["redis"], &["delete"]])
        .example("upstash redis delete --id 7"),
    Pattern::of(&["avn"])
        .operands(&[&["service"], &["terminate", "database-delete", "topic-delete"]])
        .example("avn service terminate shop"),
];

#[rustfmt::skip]
pub const QUEUES: &[Pattern] = &[
    Pattern::of(&["kafka-topics", "kafka-topics.sh", "kafka-consumer-groups",
            "kafka-consumer-groups.sh"])
        .with(&["--delete", "--delete-offsets"])
        .example("kafka-topics.sh --delete --topic orders"),
    Pattern::of(&["kafka-consumer-groups", "kafka-consumer-groups.sh"]).with(&["--execute"])
        .example("kafka-consumer-groups --reset-offsets --to-latest --execute"),
    Pattern::of(&["kafka-delete-records", "kafka-delete-records.sh"]).with(&["--offset-json-file"])
        .example("kafka-delete-records.sh --offset-json-file offsets.json"),
    Pattern::of(&["rpk", "kaf"]).operands(&[&["topic", "group"], &["delete", "trim-prefix"]])
        .example("rpk topic delete orders"),
    Pattern::of(&["kafkactl"]).operands(&[&["delete"], &["topic*", "records"]])
        .example("kafkactl delete topic orders"),
    Pattern::of(&["confluent"]).operands(&[&["kafka"], &["topic", "cluster"], &["delete"]])
        .example("confluent kafka topic delete orders"),
    Pattern::of(&["rabbitmqctl"])
        .operands(&[&["reset", "force_reset", "purge_queue", "delete_queue", "delete_vhost"]])
        .example("rabbitmqctl purge_queue orders"),
    Pattern::of(&["rabbitmqadmin"]).operands(&[&["delete", "purge"], &["queue", "vhost", "stream"]])
        .example("rabbitmqadmin purge queue name=orders"),
    Pattern::of(&["rabbitmqadmin"])
        .operands(&[&["queues", "vhosts", "streams"], &["delete", "purge"]])
        .example("rabbitmqadmin queues purge --name orders"),
    Pattern::of(&["nats"]).operands(&[&["stream", "str", "s"], &["rm", "del", "delete", "purge"]])
        .example("nats stream purge ORDERS"),
    Pattern::of(&["nats"]).operands(&[&["kv", "object"], &["del", "rm"]]).when(names_whole_bucket)
        .example("nats kv del sessions"),
    Pattern::of(&["pulsar-admin"])
        .operands(&[&["topics", "namespaces", "tenants"], &["delete*", "truncate",
            "clear-backlog"]])
        .example("pulsar-admin topics delete orders"),
    Pattern::of(&["celery"]).operands(&[&["purge"]]).example("celery -A shop purge -f"),
    Pattern::of(&["rq"]).operands(&[&["empty"]]).example("rq empty --all"),
    Pattern::of(&["artisan"]).operands(&[&["queue:clear", "queue:flush", "horizon:clear"]])
        .example("php artisan queue:clear"),
];

/// `-Fc` names a format. Without a database to restore into, it only prints a script.
fn restores_over_tables(run: &Run) -> bool {
    const VALUED: &[&str] = &[
        "-d", "-f", "-F", "-h", "-I", "-j", "-L", "-n", "-N", "-p", "-P", "-S", "-t", "-T", "-U",
    ];
    let args = args_of(run, VALUED);
    args.has(&["-c", "--clean"]) && !args.has(&["-l", "--list", "-f", "--file"])
}

/// `nats kv del BUCKET KEY` deletes only one key.
fn names_whole_bucket(run: &Run) -> bool {
    args_of(run, &["-s", "--server", "--context"])
        .operands
        .len()
        == 3
}

/// The keys are another command's output, which is most often that of a scan.
fn is_given_listed_keys(run: &Run) -> bool {
    run.args
        .iter()
        .any(|word| !word.known && word.text == "$(…)")
}
