//! Whether a run would keep its call from ever returning.
//!
//! The catalog of programs knows servers and watchers by name. This adds what a name cannot tell:
//! what a package's script starts, and what the rest of the line does about the run.

use super::context::Context;
use crate::model::{Role, Run};
use crate::shell::PackageScript;
use crate::util::text;

/// The first run that stays in the foreground with nothing to end it.
pub fn hanging_run<'a>(cx: &Context<'a>) -> Option<&'a Run> {
    cx.effects()
        .runs()
        .filter(|run| !run.bounded && !run.detached)
        .find(|run| never_ends(cx, run) && !is_seen_to(cx, run))
}

/// A package's script counts for what it starts where that can be read, and else for its name.
pub fn never_ends(cx: &Context, run: &Run) -> bool {
    if let Some(script) = PackageScript::of(run)
        && let Some(manifest) = cx.content(&script.manifest)
        && let Some(never_ends) = script.never_ends(&text::decode(&manifest.bytes))
    {
        return never_ends;
    }
    run.has_role_by_any_name(Role::NeverEnds)
}

/// Whether a later command waits for the run, or ends it as in `tail -f log | grep -m1 ready`.
fn is_seen_to(cx: &Context, run: &Run) -> bool {
    cx.effects()
        .runs()
        .skip_while(|other| !std::ptr::eq(*other, run))
        .any(|later| later.has_role(Role::WaitsForJobs) || later.has_role(Role::StopsReading))
}
