//! Commands that deploy to production, or change infrastructure without showing a plan first.
//!
//! Some platforms deploy to production unless told otherwise, and others only when told to. Their
//! patterns say which, with a condition from `stages.rs`.

use super::stages::{may_be_production, names_production};
use crate::model::Run;
use crate::shell::pattern::{ANY_OPERANDS, Pattern};
use crate::shell::programs::command_table::args_of;

const TERRAFORM: &[&str] = &["terraform", "tofu", "terragrunt"];

#[rustfmt::skip]
pub const DEPLOYS: &[Pattern] = &[
    // Sites and functions
    Pattern::of(&["vercel", "vc"]).when(deploys_to_vercel_production).example("npx vercel --prod"),
    Pattern::of(&["vercel", "vc"]).operands(&[&["promote", "rollback"]]).unless(&["status"])
        .example("vercel promote shop-7.vercel.app"),
    Pattern::of(&["netlify", "ntl"]).operands(&[&["deploy"]])
        .with(&["-p", "--prod", "--prod-if-unlocked"])
        .example("npx netlify-cli deploy --prod"),
    Pattern::of(&["wrangler"]).operands(&[&["deploy", "publish", "rollback"]])
        .when(may_be_production)
        .example("npx wrangler deploy"),
    Pattern::of(&["wrangler"]).operands(&[&["versions"], &["deploy"]]).when(may_be_production)
        .example("wrangler versions deploy"),
    Pattern::of(&["wrangler"]).operands(&[&["pages"], &["deploy", "publish"]])
        .when(is_for_production_branch)
        .example("wrangler pages deploy dist"),
    Pattern::of(&["firebase", "convex", "amplify", "sanity", "docusaurus", "hugo", "modal"])
        .operands(&[&["deploy", "publish"]]).when(may_be_production)
        .example("firebase deploy --only hosting"),
    Pattern::of(&["supabase"]).operands(&[&["functions"], &["deploy"]])
        .example("supabase functions deploy checkout"),
    Pattern::of(&["deployctl", "deno"]).operands(&[&["deploy"]]).with(&["--prod"])
        .example("deployctl deploy --prod main.ts"),
    Pattern::of(&["mkdocs"]).operands(&[&["gh-deploy"]]).example("mkdocs gh-deploy"),
    Pattern::of(&["gh-pages"]).unless(&["-n", "--no-push", "-V", "--version"])
        .example("npx gh-pages -d dist"),
    Pattern::of(&["surge"]).operands(&[&[".*", "dist*", "build*", "public*"]])
        .when(may_be_production)
        .example("surge dist shop.example.com"),
    Pattern::of(&["shopify"]).operands(&[&["theme"], &["publish"]])
        .example("shopify theme publish"),
    Pattern::of(&["shopify"]).operands(&[&["theme"], &["push"]])
        .with(&["-l", "--live", "-a", "--allow-live", "-p", "--publish"])
        .example("shopify theme push --live"),
    Pattern::of(&["shopify"]).operands(&[&["app"], &["deploy", "release"]])
        .unless(&["--no-release"])
        .example("shopify app deploy"),
    Pattern::of(&["eas"]).operands(&[&["update", "deploy"]]).when(names_production)
        .example("eas update --channel production"),

    // Applications
    Pattern::of(&["fly", "flyctl"]).operands(&[&["deploy"]]).unless(&["--build-only"])
        .when(may_be_production)
        .example("fly deploy"),
    Pattern::of(&["fly", "flyctl"]).operands(&[&["launch"]]).with(&["--now"])
        .when(may_be_production)
        .example("fly launch --now"),
    Pattern::of(&["railway"]).operands(&[&["up", "redeploy"]]).when(may_be_production)
        .example("railway up"),
    Pattern::of(&["render"]).operands(&[&["deploys"], &["create"]])
        .example("render deploys create srv-7"),
    Pattern::of(&["heroku"])
        .operands(&[&["container:release", "pipelines:promote", "releases:rollback", "rollback"]])
        .when(promotes_or_may_be_production)
        .example("heroku container:release web"),
    Pattern::of(&["git"]).operands(&[&["push"]]).when(pushes_to_platform)
        .example("git push heroku main"),
    Pattern::of(&["kamal"]).operands(&[&["deploy", "redeploy", "setup", "rollback"]])
        .when(may_be_production)
        .example("kamal deploy"),
    Pattern::of(&["cap", "mina", "dep", "vapor", "zappa"])
        .operands(&[ANY_OPERANDS, &["deploy", "update"]]).when(names_production)
        .example("cap production deploy"),
    Pattern::of(&["cf"]).operands(&[&["push"]]).when(may_be_production).example("cf push shop"),

    // The large clouds
    Pattern::of(&["serverless", "sls", "sst", "chalice"]).operands(&[&["deploy"]])
        .when(names_production)
        .example("serverless deploy --stage prod"),
    Pattern::of(&["sam", "cdk", "eb", "azd", "copilot"]).operands(&[&["deploy", "up"]])
        .unless(&["--no-execute-changeset", "--no-execute"]).when(may_be_production)
        .example("cdk deploy --all"),
    Pattern::of(&["aws"])
        .operands(&[&["cloudformation"], &["deploy", "create-stack", "update-stack"]])
        .unless(&["--no-execute-changeset"]).when(may_be_production)
        .example("aws cloudformation deploy --stack-name shop"),
    Pattern::of(&["aws"])
        .operands(&[&["lambda", "ecs", "deploy"], &["update-function-code", "update-service",
            "create-deployment"]])
        .when(may_be_production)
        .example("aws lambda update-function-code --function-name shop"),
    Pattern::of(&["aws"]).operands(&[&["s3"], &["sync"], &["*"], &["s3://*"]])
        .when(names_production)
        .example("aws s3 sync dist s3://shop-prod"),
    Pattern::of(&["gcloud"]).operands(&[ANY_OPERANDS, &["app", "run", "functions"], &["deploy"]])
        .unless(&["--no-promote", "--no-traffic"]).when(may_be_production)
        .example("gcloud run deploy shop"),
    Pattern::of(&["az"]).operands(&[&["webapp", "functionapp", "containerapp"], &["up", "deploy"]])
        .when(may_be_production)
        .example("az webapp up"),
    Pattern::of(&["func"]).operands(&[&["azure"], &["functionapp"], &["publish"]])
        .when(may_be_production)
        .example("func azure functionapp publish shop"),
    Pattern::of(&["swa"]).operands(&[&["deploy"]]).when(names_production)
        .example("swa deploy --env production"),
    Pattern::of(&["doctl"]).operands(&[&["apps"], &["create-deployment"]])
        .example("doctl apps create-deployment 7"),

    // Clusters and fleets, which are as often on the developer's own machine
    Pattern::of(&["kubectl", "oc"]).operands(&[&["apply", "replace", "patch", "set", "scale"]])
        .when(names_production)
        .example("kubectl --context prod apply -f web.yml"),
    Pattern::of(&["kubectl", "oc"]).operands(&[&["rollout"], &["restart", "undo"]])
        .when(names_production)
        .example("kubectl -n production rollout undo deploy/web"),
    Pattern::of(&["helm", "helmfile"])
        .operands(&[&["install", "upgrade", "rollback", "apply", "sync"]]).when(names_production)
        .example("helm upgrade shop . -f values-prod.yaml"),
    Pattern::of(&["skaffold"]).operands(&[&["run", "deploy"]]).when(names_production)
        .example("skaffold run -p prod"),
    Pattern::of(&["argocd"]).operands(&[&["app"], &["sync", "rollback"]]).when(names_production)
        .example("argocd app sync shop-prod"),
    Pattern::of(&["ansible-playbook"])
        .unless(&["-C", "--check", "--syntax-check", "--list-hosts", "--list-tasks", "--list-tags"])
        .when(names_production)
        .example("ansible-playbook -i production site.yml"),
];

/// Without these options the tools show their plan and wait. A saved plan has been shown already.
#[rustfmt::skip]
pub const UNREVIEWED_CHANGES: &[Pattern] = &[
    Pattern::of(TERRAFORM).operands(&[&["apply"]]).when(approves_itself)
        .example("terraform apply -auto-approve"),
    Pattern::of(&["terragrunt"]).operands(&[&["run-all", "run"], &["apply"]])
        .with(&["--non-interactive", "--terragrunt-non-interactive", "-auto-approve",
            "--auto-approve"])
        .example("terragrunt run-all apply --non-interactive"),
    Pattern::of(&["cdktf"]).operands(&[&["deploy", "apply"]]).when(approves_itself)
        .example("cdktf deploy --auto-approve"),
    Pattern::of(&["pulumi"]).operands(&[&["up", "update"]])
        .with(&["-y", "--yes", "-f", "--skip-preview"])
        .example("pulumi up --yes"),
    Pattern::of(&["az"]).operands(&[&["deployment"], &["*"], &["create"]])
        .unless(&["-c", "--confirm-with-what-if", "-w"]).when(may_be_production)
        .example("az deployment group create -g shop -f main.bicep"),
];

/// `vercel` alone deploys. `vercel build --prod` and `vercel ls --prod` do not.
fn deploys_to_vercel_production(run: &Run) -> bool {
    #[rustfmt::skip]
    const VALUED: &[&str] = &[
        "-A", "-b", "-e", "-m", "-S", "-t", "--build-env", "--cwd", "--env", "--local-config",
        "--meta", "--regions", "--scope", "--target", "--token",
    ];
    #[rustfmt::skip]
    const OTHER_SUBCOMMANDS: &[&str] = &[
        "build", "dev", "env", "inspect", "link", "list", "logs", "ls", "pull",
    ];
    let args = args_of(run, VALUED);
    let target = args.value(&["--target"]);
    let is_production = args.has(&["--prod", "--production"])
        || target.is_some_and(|target| target.text == "production");
    is_production && !OTHER_SUBCOMMANDS.contains(&args.operand(0))
}

/// Cloudflare Pages makes a preview of any other branch.
fn is_for_production_branch(run: &Run) -> bool {
    const BRANCH: &[&str] = &["--branch"];
    let args = args_of(run, BRANCH);
    args.value(BRANCH).is_none_or(|branch| {
        matches!(
            branch.text.as_str(),
            "main" | "master" | "prod" | "production"
        )
    })
}

/// These platforms deploy whatever is pushed to the remote that their client has added.
fn pushes_to_platform(run: &Run) -> bool {
    let remote = run.operands().nth(1).unwrap_or_default();
    (remote.starts_with("heroku") || remote.starts_with("dokku")) && may_be_production(run)
}

/// A promotion names the stage that it starts from.
fn promotes_or_may_be_production(run: &Run) -> bool {
    run.operands().any(|word| word == "pipelines:promote") || may_be_production(run)
}

/// Whether it shows a plan and then reads the answer from its input.
pub fn asks_for_approval(run: &Run) -> bool {
    TERRAFORM.contains(&run.program.as_str()) && run.operands().next() == Some("apply")
}

fn approves_itself(run: &Run) -> bool {
    let mut options = run
        .args
        .iter()
        .map(|word| word.text.trim_start_matches('-'));
    options.any(|option| matches!(option, "auto-approve" | "auto-approve=true"))
}
