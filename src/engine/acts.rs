//! The acts that take time, carried out before the lock is taken.

use super::Engine;
use super::findings::Findings;
use crate::model::{Message, secrets};
use crate::rules::{Act, Context, Finding};

/// Returns whether a snapshot was called for.
pub fn perform_slow(engine: &Engine, cx: &Context, findings: &mut Findings) -> bool {
    // A denial that is lifted, and a question, may both end in the call running.
    if findings.denies() {
        return false;
    }
    let (mut keep, mut asking_rule) = (Vec::new(), None);
    for found in findings.all() {
        for act in &found.finding.acts {
            match act {
                Act::Snapshot(items) => {
                    keep.extend(items.iter().cloned());
                    asking_rule = Some((found.rank, found.rule().id));
                }
                Act::Wait(time) if engine.snapshots.is_some() && !findings.is_lifted(&found.finding) => {
                    std::thread::sleep(*time)
                }
                _ => {}
            }
        }
    }
    let (Some((rank, rule)), Some(call)) = (asking_rule, cx.before()) else { return false };
    let reason = secrets::excerpt(&format!("{} {}", call.tool, call.summary()), 200);
    if let Some(Err(error)) = engine.snapshots.map(|snapshots| snapshots.take(&keep, &reason, engine.now)) {
        let what = format!("No snapshot could be taken, so this cannot be undone: {error:#}.");
        let message =
            Some(Message::new(rule, &what, "tell the user if anything that they need was in there."));
        findings.add(rank, Finding { message, ..Finding::silent() }.with(Act::Warn(what)));
    }
    true
}
