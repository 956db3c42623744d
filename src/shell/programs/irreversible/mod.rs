//! Commands that destroy what no snapshot holds, such as a database or a cloud resource.
//!
//! To add one, add a [`Pattern`](crate::shell::pattern::Pattern) with an example to its family's file.

mod cloud;
mod containers;
mod databases;
mod hosting;
mod machine;
mod repositories;

use super::command_table::{CommandTable, look_up};
use super::invocation::Invocation;
use crate::model::{EffectKind, Hazard, Nature};

/// Each text completes "This would …".
#[rustfmt::skip]
static HARMS: &[CommandTable<&str>] = &[
    CommandTable::new("drop or empty a database", databases::SERVERS),
    CommandTable::new("drop or empty a database", databases::MIGRATION_TOOLS),
    CommandTable::new("drop or empty a database", databases::HOSTED),
    CommandTable::new("delete or empty a queue or a stream", databases::QUEUES),
    CommandTable::new("remove container volumes and the data in them", containers::VOLUMES),
    CommandTable::new("delete a virtual machine and the data in it", containers::VIRTUAL_MACHINES),
    CommandTable::new("destroy infrastructure", containers::CLUSTERS),
    CommandTable::new("destroy infrastructure", cloud::PROVISIONERS),
    CommandTable::new("destroy infrastructure", cloud::PROVIDERS),
    CommandTable::new("delete files in a remote store", cloud::OBJECT_STORES),
    CommandTable::new("destroy infrastructure", hosting::PLATFORMS),
    CommandTable::new("delete a repository", repositories::REPOSITORIES),
    CommandTable::new("delete something on the repository's host", repositories::HOSTED_RECORDS),
    CommandTable::new("rewrite or drop the repository's history", repositories::HISTORY),
    CommandTable::new("remove a published package or image", repositories::PACKAGES),
    CommandTable::new("destroy a volume or a pool and the data in it", machine::VOLUMES),
    CommandTable::new("delete backups", machine::BACKUPS),
    CommandTable::new("delete stored keys or passwords", machine::KEYS),
    CommandTable::new("delete a user's account or scheduled jobs", machine::ACCOUNTS),
    CommandTable::new("end a login that the agent may be running in", machine::LOGINS),
];

/// Notes the hazard, if an otherwise opaque run is one of these commands under any of its names.
pub fn recognize(call: &mut Invocation) {
    let run = call.run();
    if run.nature != Nature::Opaque {
        return;
    }
    let harm = run.spellings().find_map(|run| look_up(HARMS, run));
    if let Some(harm) = harm {
        call.interpreter
            .emit(EffectKind::Hazard(Hazard::Irreversible(harm)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::programs::command_table::check_examples;

    #[test]
    fn each_example_is_recognised_and_its_dry_run_is_not() {
        check_examples(HARMS, |effects, harm| {
            let hazard = EffectKind::Hazard(Hazard::Irreversible(harm));
            effects.kinds().any(|kind| *kind == hazard)
        });
    }
}
