//! Commands that put something before other people: a package, a release, a production deploy.
//!
//! To add one, add a [`Pattern`](crate::shell::pattern::Pattern) with an example to `registries.rs`
//! or `deploys.rs`.

mod deploys;
mod local_registries;
mod registries;
mod stages;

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

/// Notes the hazard, if an otherwise opaque run ships something under any of its names.
pub fn recognize(call: &mut Invocation) {
    let is_answered_in_advance = call.stdin.text.trim() == "yes";
    let run = call.run();
    if run.nature != Nature::Opaque {
        return;
    }
    let shipment = if is_answered_in_advance && deploys::asks_for_approval(run) {
        Some(Shipment::Infrastructure)
    } else {
        shipment_of(run)
    };
    let Some(shipment) = shipment else {
        return;
    };
    if matches!(shipment, Shipment::Package | Shipment::Image) && local_registries::is_chosen(call)
    {
        return;
    }
    if is_jib_without_image(call) {
        return;
    }
    call.interpreter
        .emit(EffectKind::Hazard(Hazard::Publish(shipment)));
}

/// `mvn jib:build` has nowhere to push to unless an option or the project's `pom.xml` sets Jib up.
fn is_jib_without_image(call: &Invocation) -> bool {
    let words = || call.words.iter().map(|word| word.text.as_str());
    if !words().any(|word| word == "jib:build") || words().any(|word| word.starts_with('-')) {
        return false;
    }
    let disk = call.interpreter.disk.real;
    let pom = call.dir().and_then(|dir| disk.script(&dir.join("pom.xml")));
    !pom.is_some_and(|pom| pom.contains("jib"))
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
