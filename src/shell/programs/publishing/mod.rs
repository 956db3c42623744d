//! Commands that put something before other people: a package, a release, a production deploy.
//!
//! To add one, add a [`Pattern`](crate::shell::pattern::Pattern) with an example to `registries.rs`
//! or `deploys.rs`.

mod deploys;
mod registries;
mod targets;

use super::command_table::{CommandTable, look_up};
use super::invocation::Invocation;
use crate::model::{EffectKind, Hazard, Nature, Run, Shipment};

static SHIPMENTS: &[CommandTable<Shipment>] = &[
    CommandTable::new(Shipment::Package, registries::PACKAGES),
    CommandTable::new(Shipment::Image, registries::IMAGES),
    CommandTable::new(Shipment::Release, registries::RELEASES),
    CommandTable::new(Shipment::ForcedMerge, registries::FORCED_MERGES),
    CommandTable::new(Shipment::Deploy, deploys::DEPLOYS),
    CommandTable::new(Shipment::Infrastructure, deploys::UNREVIEWED_CHANGES),
];

/// The variables with which a command can choose a registry.
#[rustfmt::skip]
const REGISTRY_VARIABLES: &[&str] = &[
    "npm_config_registry", "NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "YARN_NPM_PUBLISH_REGISTRY",
    "TWINE_REPOSITORY", "TWINE_REPOSITORY_URL", "UV_PUBLISH_URL", "KO_DOCKER_REPO",
];

/// Notes the hazard, if an otherwise opaque run ships something under any of its names.
pub fn recognize(call: &mut Invocation) {
    let run = call.run();
    if run.nature != Nature::Opaque {
        return;
    }
    let Some(shipment) = shipment_of(run) else {
        return;
    };
    let goes_to_registry = matches!(shipment, Shipment::Package | Shipment::Image);
    if goes_to_registry && (targets::names_local_registry(run) || has_set_local_registry(call)) {
        return;
    }
    call.interpreter
        .emit(EffectKind::Hazard(Hazard::Publish(shipment)));
}

fn shipment_of(run: &Run) -> Option<Shipment> {
    // `npm run publish` is also known as `npm publish`, but only starts a script of that name.
    let other_programs = run
        .spellings()
        .skip(1)
        .filter(|alias| alias.program != run.program);
    let mut spellings = std::iter::once(run).chain(other_programs);
    spellings.find_map(|run| look_up(SHIPMENTS, run)).copied()
}

fn has_set_local_registry(call: &Invocation) -> bool {
    REGISTRY_VARIABLES.iter().any(|name| {
        let values = call.interpreter.scope.values(name).unwrap_or_default();
        values
            .iter()
            .any(|value| targets::is_local_registry(&value.text))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::programs::command_table::check_examples;

    #[test]
    fn each_example_is_recognised_and_its_dry_run_is_not() {
        check_examples(SHIPMENTS, |effects, &shipment| {
            let hazard = EffectKind::Hazard(Hazard::Publish(shipment));
            effects.kinds().any(|kind| *kind == hazard)
        });
    }
}
