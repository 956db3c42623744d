//! Commands that destroy servers, stores and other resources at a cloud provider.

use crate::model::Run;
use crate::shell::pattern::{ANY_OPERANDS, Pattern};
use crate::shell::programs::command_table::{args_of, is_local_address};

const TERRAFORM: &[&str] = &["terraform", "tofu", "terragrunt"];
/// Operations, of any service, that remove something with its data.
#[rustfmt::skip]
const AWS_OPERATIONS: &[&str] = &[
    "terminate-*", "batch-delete-image", "close-account", "delete-*cluster", "delete-*cluster-v2",
    "delete-*snapshot", "delete-access-key", "delete-api", "delete-app", "delete-application",
    "delete-auto-scaling-group", "delete-backup*", "delete-broker", "delete-bucket",
    "delete-certificate", "delete-database", "delete-db-*", "delete-delivery-stream", "delete-disk",
    "delete-distribution", "delete-domain", "delete-elasticsearch-domain", "delete-environment",
    "delete-file-system", "delete-function", "delete-graphql-api", "delete-hosted-zone",
    "delete-identity-pool", "delete-instance", "delete-keyspace", "delete-load-balancer",
    "delete-log-group", "delete-namespace", "delete-nodegroup", "delete-objects",
    "delete-organization", "delete-parameter*", "delete-queue", "delete-recovery-point",
    "delete-relational-database", "delete-replication-group", "delete-repository",
    "delete-rest-api", "delete-role", "delete-secret", "delete-serverless-cache", "delete-service",
    "delete-stack*", "delete-state-machine", "delete-stream", "delete-table", "delete-topic",
    "delete-user", "delete-user-pool", "delete-vault", "delete-volume", "delete-vpc",
    "delete-workgroup", "deregister-image", "purge-queue", "schedule-key-deletion",
];

/// Tools that manage infrastructure as code.
#[rustfmt::skip]
pub const PROVISIONERS: &[Pattern] = &[
    Pattern::of(&["terraform", "tofu", "terragrunt", "cdk", "cdktf", "pulumi"])
        .operands(&[&["destroy"]])
        .example("terraform -chdir=prod destroy"),
    Pattern::of(TERRAFORM).operands(&[&["apply"]]).with(&["-destroy", "--destroy"])
        .example("tofu apply -destroy"),
    Pattern::of(TERRAFORM).operands(&[&["state"], &["rm", "push"]])
        .example("terraform state rm aws_db_instance.main"),
    Pattern::of(TERRAFORM).operands(&[&["workspace"], &["delete"]]).with(&["-force", "--force"])
        .example("terraform workspace delete -force prod"),
    Pattern::of(&["terragrunt"]).operands(&[&["run-all", "run"], &["destroy"]])
        .example("terragrunt run-all destroy"),
    Pattern::of(&["pulumi"]).operands(&[&["down"]]).example("pulumi down --yes"),
    Pattern::of(&["pulumi"]).operands(&[&["stack"], &["rm"]]).example("pulumi stack rm prod"),
    Pattern::of(&["serverless", "sls", "sst"]).operands(&[&["remove"]])
        .example("serverless remove"),
    Pattern::of(&["sam", "amplify", "chalice"]).operands(&[&["delete"]])
        .example("sam delete --stack-name shop"),
    Pattern::of(&["copilot"]).operands(&[&["app", "env", "svc"], &["delete"]])
        .example("copilot env delete --name prod"),
    Pattern::of(&["eb"]).operands(&[&["terminate"]]).example("eb terminate shop-prod"),
    Pattern::of(&["zappa"]).operands(&[&["undeploy"]]).example("zappa undeploy production"),
    Pattern::of(&["azd"]).operands(&[&["down"]]).example("azd down --force"),
    Pattern::of(&["aws-nuke"]).with(&["--no-dry-run"])
        .example("aws-nuke run -c nuke.yml --no-dry-run"),
    Pattern::of(&["cloud-nuke"]).operands(&[&["aws", "gcp"]]).example("cloud-nuke aws"),
];

#[rustfmt::skip]
pub const PROVIDERS: &[Pattern] = &[
    Pattern::of(&["aws"]).operands(&[&["*"], AWS_OPERATIONS]).when(is_not_emulated)
        .example("aws rds delete-db-instance --db-instance-identifier prod"),
    Pattern::of(&["gcloud", "az", "doctl", "scw", "oci", "openstack", "linode-cli", "linode", "lin",
            "vultr-cli", "exo", "upctl", "yc", "stackit"])
        .operands(&[ANY_OPERANDS, &["delete", "delete-batch", "purge", "destroy", "terminate"]])
        .unless(&["list", "describe", "show"]).when(is_not_about_settings)
        .example("gcloud sql instances delete prod"),
    Pattern::of(&["hcloud"])
        .operands(&[&["server", "volume", "image", "load-balancer", "network", "zone",
            "storage-box", "*-ip"], &["delete"]])
        .example("hcloud server delete web1"),
    Pattern::of(&["hcloud"]).operands(&[&["server"], &["rebuild"]])
        .example("hcloud server rebuild web1 --image debian-12"),
    Pattern::of(&["doctl"])
        .operands(&[&["compute"], &["droplet", "volume", "snapshot"], &["rm", "del", "d"]])
        .example("doctl compute droplet rm web1"),
    Pattern::of(&["doctl"]).operands(&[&["databases", "db", "apps"], &["rm", "d"]])
        .example("doctl databases rm shop"),
    Pattern::of(&["linode-cli", "linode", "lin"])
        .operands(&[&["linodes", "volumes", "lke", "databases"], &["rm", "rebuild", "*-delete"]])
        .example("linode-cli lke cluster-delete 7"),
    Pattern::of(&["civo"])
        .operands(&[&["instance*", "kubernetes", "k8s", "k3s", "volume*", "database", "db"],
            &["remove", "rm", "delete", "destroy"]])
        .example("civo kubernetes remove shop"),
    Pattern::of(&["ibmcloud"]).operands(&[&["*"], &["*-delete"]])
        .example("ibmcloud is instance-delete web1"),
    Pattern::of(&["ibmcloud"]).operands(&[&["ks"], &["cluster"], &["rm"]])
        .example("ibmcloud ks cluster rm --cluster shop"),
    Pattern::of(&["aliyun"])
        .operands(&[&["*"], &["deleteinstance*", "deletedbinstance", "deletedisk",
            "deletecluster"]])
        .example("aliyun ecs DeleteInstance --InstanceId i-7"),
    Pattern::of(&["databricks"])
        .operands(&[&["catalogs", "schemas", "tables", "volumes", "workspace", "clusters"],
            &["delete", "permanent-delete"]])
        .example("databricks schemas delete main.shop"),
    Pattern::of(&["databricks"]).operands(&[&["bundle"], &["destroy"]])
        .example("databricks bundle destroy"),
];

/// Buckets, many files at once, and mirrors that delete. One named object is left to the agent.
#[rustfmt::skip]
pub const OBJECT_STORES: &[Pattern] = &[
    Pattern::of(&["aws"]).operands(&[&["s3"], &["rb"]]).when(is_not_emulated)
        .example("aws s3 rb s3://assets --force"),
    Pattern::of(&["aws"]).operands(&[&["s3"], &["rm"]]).with(&["--recursive"]).when(is_not_emulated)
        .example("aws --profile prod s3 rm s3://assets --recursive"),
    Pattern::of(&["aws"]).operands(&[&["s3"], &["sync"], &["*"], &["s3://*"]]).with(&["--delete"])
        .when(is_not_emulated)
        .example("aws s3 sync dist s3://assets --delete"),
    Pattern::of(&["gcloud"]).operands(&[&["storage"], &["rm"]]).with(&["-r", "-R", "--recursive"])
        .example("gcloud storage rm -r gs://assets"),
    Pattern::of(&["gcloud"]).operands(&[&["storage"], &["rm"], &["gs://*[*]*"]])
        .example("gcloud storage rm 'gs://assets/**'"),
    Pattern::of(&["gcloud"]).operands(&[&["storage"], &["rsync"], &["*"], &["gs://*"]])
        .with(&["--delete-unmatched-destination-objects"])
        .example("gcloud storage rsync dist gs://assets --delete-unmatched-destination-objects"),
    Pattern::of(&["gsutil"]).operands(&[&["rm"]]).with(&["-r", "-R"])
        .example("gsutil -m rm -r gs://assets"),
    Pattern::of(&["gsutil", "s5cmd"]).operands(&[&["rm"], &["*://*[*]*"]])
        .example("gsutil rm 'gs://assets/**'"),
    Pattern::of(&["gsutil", "s3cmd", "s5cmd"]).operands(&[&["rb"]])
        .example("gsutil rb gs://assets"),
    Pattern::of(&["gsutil"]).operands(&[&["rsync"], &["*"], &["gs://*"]]).with(&["-d"])
        .unless(&["-n"])
        .example("gsutil rsync -d -r dist gs://assets"),
    Pattern::of(&["s3cmd"]).operands(&[&["del", "rm"]]).with(&["-r", "--recursive"]).unless(&["-n"])
        .example("s3cmd del -r s3://assets"),
    Pattern::of(&["s3cmd", "s5cmd"]).operands(&[&["sync"], &["*"], &["s3://*"]])
        .with(&["--delete-removed", "--delete"]).unless(&["-n"])
        .example("s3cmd sync --delete-removed dist/ s3://assets"),
    Pattern::of(&["azcopy"]).operands(&[&["remove", "rm"]]).with(&["--recursive"])
        .example("azcopy remove https://shop.example.com/assets --recursive"),
    Pattern::of(&["azcopy"]).operands(&[&["sync"]]).with(&["--delete-destination"])
        .unless(&["--delete-destination=false"])
        .example("azcopy sync dist https://shop.example.com/assets --delete-destination=true"),
    Pattern::of(&["az"]).operands(&[&["storage"], &["*"], &["remove"]])
        .with(&["--recursive"])
        .example("az storage blob remove -c assets --recursive"),
    Pattern::of(&["az"]).operands(&[&["storage"], &["remove"]]).with(&["--recursive"])
        .example("az storage remove -c assets --recursive"),
    Pattern::of(&["rclone"]).operands(&[&["purge", "delete", "cleanup"], &["*:*"]]).unless(&["-n"])
        .example("rclone purge backups:shop"),
    Pattern::of(&["rclone"]).operands(&[&["sync"], &["*"], &["*:*"]])
        .unless(&["-n", "--backup-dir"])
        .example("rclone sync dist site:www"),
    Pattern::of(&["mc", "mcli"]).operands(&[&["rb"]]).example("mc rb --force store/assets"),
    Pattern::of(&["mc", "mcli"]).operands(&[&["rm"]]).with(&["-r", "--recursive"])
        .example("mc rm -r --force store/assets"),
    Pattern::of(&["mc", "mcli"]).operands(&[&["mirror"]]).with(&["--remove"])
        .example("mc mirror --remove dist store/assets"),
    Pattern::of(&["b2"]).operands(&[&["delete-bucket"]]).example("b2 delete-bucket assets"),
    Pattern::of(&["b2"]).operands(&[&["bucket"], &["delete"]]).example("b2 bucket delete assets"),
    Pattern::of(&["b2"]).operands(&[&["rm", "sync"]]).with(&["-r", "--recursive", "--delete"])
        .example("b2 rm -r b2://assets"),
    Pattern::of(&["oci"]).operands(&[&["os"], &["object"], &["bulk-delete*"]])
        .example("oci os object bulk-delete -bn assets"),
    Pattern::of(&["supabase"]).operands(&[&["storage"], &["rm"]]).with(&["-r", "--recursive"])
        .example("supabase storage rm -r ss:///assets"),
    Pattern::of(&["hdfs", "hadoop"]).operands(&[&["dfs", "fs"]]).with(&["-skipTrash"])
        .example("hdfs dfs -rm -r -skipTrash /data"),
];

/// An emulator such as LocalStack is addressed by a local endpoint, and holds nothing of value.
fn is_not_emulated(run: &Run) -> bool {
    const ENDPOINT: &[&str] = &["--endpoint-url", "--endpoint"];
    let args = args_of(run, ENDPOINT);
    !args
        .value(ENDPOINT)
        .is_some_and(|endpoint| is_local_address(&endpoint.text))
}

/// `gcloud config configurations delete` and the like change only the client's own settings.
fn is_not_about_settings(run: &Run) -> bool {
    let group = run.operands().next();
    !matches!(group, Some("config" | "cache" | "alias" | "auth"))
}
