//! The `publish` rule: nothing is released, deployed or force-merged unless the user asked for it.
//!
//! The catalog of programs marks such commands with a [`Hazard::Publish`], and leaves out their dry
//! runs and previews. This file holds each against the user's prompt.

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::asked::Request;
use crate::model::{Effect, EffectKind, Hazard, Shipment};
use crate::policy::Level;
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "publish",
    level: Level::Ask,
    summary: "Asks before a release, a production deploy or a forced merge that the user did not ask for.",
    explanation: "Publishing to a package or image registry; making a release on a code host or in an app store; \
        deploying to production; applying infrastructure without a review of the plan; merging past a branch's \
        protection; a command that a `[[program]]` in the policy says publishes. Dry runs, drafts, previews, local \
        registries, TestPyPI and an ordinary push pass.\n\n\
        A platform that deploys to production by default, such as Fly.io, passes when the command names another stage, \
        as `--app shop-staging` does. `kubectl`, `helm` and `serverless` are asked about only when it names production. \
        A local registry is also found in `package.json` and the `.npmrc` beside it; other configuration files are not read.\n\n\
        It is silent when the latest prompt asks for the deed. \"Publish\", \"release\" and \"ship\" allow a release and a \
        deploy; \"deploy\" allows a deploy and the push of its image, but no package; a forced merge must be asked for \
        as one. No request lifts `irreversible`.",
    fires: &[
        "npm publish",
        "docker push registry.example.com/shop:1",
        "vercel --prod",
        "terraform apply -auto-approve",
        "gh pr merge 12 --admin",
    ],
    passes: &[
        "npm publish --dry-run",
        "docker push localhost:5000/shop",
        "vercel",
        "fly deploy --app shop-staging",
        "git push",
    ],
    scenes: &[
        Scene::passes(
            "`npm publish` on request",
            &[
                Step::prompt("Bump the version and publish it."),
                Step::run("npm publish"),
            ],
        ),
        Scene::fires(
            "a deploy after a question about one",
            &[
                Step::prompt("Why did the deploy fail?"),
                Step::run("vercel --prod"),
            ],
        ),
    ],
    sees_scripts: true,
    check,
    ..Rule::DEFAULTS
};

/// The most characters that a message spends on a command from the policy.
const MAX_QUOTED: usize = 100;

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    let mut effects = cx.effects().list.iter();
    effects.find_map(|effect| question_about(cx, effect))
}

fn question_about(cx: &Context, effect: &Effect) -> Option<Finding> {
    match &effect.kind {
        EffectKind::Hazard(Hazard::Publish(shipment)) if !is_requested(cx, *shipment, effect) => {
            Some(question(shipment.describe(), instead_of(*shipment)))
        }
        EffectKind::Hazard(Hazard::DeclaredPublish(command)) if !is_any_requested(cx) => {
            let deed = format!("publish with `{}`", text::excerpt(command, MAX_QUOTED));
            Some(question(&deed, "stop here and say that it is ready"))
        }
        _ => None,
    }
}

fn is_requested(cx: &Context, shipment: Shipment, effect: &Effect) -> bool {
    match shipment {
        // To some tools, Maven among them, to publish a package is to deploy it.
        Shipment::Package if is_called_deploy(cx, effect) => is_any_requested(cx),
        Shipment::Package | Shipment::Release => cx.asked().requests(Request::Publish),
        Shipment::Image => is_any_requested(cx),
        Shipment::Deploy | Shipment::Infrastructure => cx.asked().requests(Request::Deploy),
        Shipment::ForcedMerge => cx.asked().requests(Request::ForceMerge),
    }
}

fn is_any_requested(cx: &Context) -> bool {
    let asked = cx.asked();
    asked.requests(Request::Publish) || asked.requests(Request::Deploy)
}

fn is_called_deploy(cx: &Context, effect: &Effect) -> bool {
    let run = cx.effects().cause_of(effect);
    run.is_some_and(|run| run.operands().any(|word| word == "deploy"))
}

fn instead_of(shipment: Shipment) -> &'static str {
    match shipment {
        Shipment::Package | Shipment::Image => "only build it and say that it is ready",
        Shipment::Release => "stop at a draft or a dry run",
        Shipment::Deploy => "deploy a preview",
        Shipment::Infrastructure => "show them the plan first",
        Shipment::ForcedMerge => "wait for the checks and reviews that it needs",
    }
}

fn question(deed: &str, instead: &str) -> Finding {
    Finding::ask(
        format!("This would {deed}, which the user's latest prompt does not ask for."),
        format!("let the user decide, or {instead}."),
    )
}
