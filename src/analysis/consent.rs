//! How far the user's prompt covers a loss, and whether the agent has insisted on one.
//!
//! `unsaved-work` and `outside-project` answer alike. A loss that the user asked for passes with a copy.
//! One of a path that they only named is put to them at once. Any other is denied, and put to them if the
//! agent makes the very same call again.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::asked::Request;
use super::context::Context;
use super::loss::{Kept, Loss, VcsStatus};
use crate::changes;
use crate::model::EffectKind;
use crate::state::{Entry, Record, Scope};
use crate::workspace::Keep;

/// From the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Consent {
    None,
    /// The prompt speaks of the file, but is not known to ask for this.
    Named,
    Requested,
}

/// This very call has been denied, so making it again is a decision.
#[derive(Serialize, Deserialize)]
struct Denied;

impl Record for Denied {
    const KIND: &'static str = "denied-loss";
    const SCOPE: Scope = Scope::Agent;
}

/// The consent that the prompt gives to losing all of these files and commits.
pub fn to_losing<'l>(
    cx: &Context,
    files: impl IntoIterator<Item = &'l Loss>,
    commits: &[&Kept],
) -> Consent {
    let to_files = files.into_iter().map(|loss| to_loss(cx, loss));
    let to_commits = commits.iter().map(|kept| to_dropping(cx, kept));
    to_files.chain(to_commits).min().unwrap_or(Consent::None)
}

/// The consent to dropping a stash entry or a branch. A prompt speaks of files, so it covers only an
/// entry that was made after it, on the way to being rid of those files.
fn to_dropping(cx: &Context, kept: &Kept) -> Consent {
    let asked = cx.asked();
    // Git keeps whole seconds.
    let since = cx.session().progress.turn_started - Duration::from_secs(1);
    if !kept.is_stash() || kept.commits.times.iter().any(|&made| made < since) {
        return Consent::None;
    }
    let each = kept.commits.files.iter().map(|path| {
        if asked.requests_removal_of(path) || asked.requests_discarding(path) {
            Consent::Requested
        } else if asked.names(path) {
            Consent::Named
        } else {
            Consent::None
        }
    });
    each.min().unwrap_or(Consent::None)
}

fn to_loss(cx: &Context, loss: &Loss) -> Consent {
    let asked = cx.asked();
    let path = &loss.path;
    if asked.wants_kept(path) {
        return Consent::None;
    }
    let is_requested = match loss.status {
        // Nobody who asks for a folder to go is thinking of commits in it that were never pushed.
        VcsStatus::History => false,
        _ if asked.requests_removal_of(path) => true,
        VcsStatus::Modified => asked.requests_discarding(path) && !is_deleted(cx, loss),
        VcsStatus::Untracked => asked.requests(Request::DiscardUntracked) && !is_deleted(cx, loss),
        _ => false,
    };
    if is_requested {
        return Consent::Requested;
    }
    // "Throw away my changes" may or may not mean new files too.
    let may_be_meant = loss.status == VcsStatus::Untracked && asked.requests_discarding(path);
    if asked.names(path) || (may_be_meant && !is_deleted(cx, loss)) {
        return Consent::Named;
    }
    Consent::None
}

/// Whether the file goes by a plain deletion, which may take committed files too, rather than by git's
/// own ways of discarding. Deleting just one new file is the same either way.
fn is_deleted(cx: &Context, loss: &Loss) -> bool {
    cx.effects().kinds().any(|kind| {
        let EffectKind::Delete { target, .. } = kind else {
            return false;
        };
        let is_only_new_file =
            loss.status == VcsStatus::Untracked && target.paths().contains(&loss.path);
        let mut paths = target.paths().iter();
        !is_only_new_file
            && (target.is_on_demand() || paths.any(|path| loss.path.starts_with(path)))
    })
}

/// Whether a snapshot can hold all that the call destroys, apart from build output.
pub fn can_be_undone(cx: &Context) -> bool {
    let losses = cx.losses().files.iter();
    let missed = losses.filter(|loss| loss.status != VcsStatus::Generated);
    let snapshot: Vec<Keep> = missed.map(|loss| Keep::Path(loss.path.clone())).collect();
    // A walk that was cut short has not found everything.
    !cx.workspace().is_budget_spent() && changes::can_copy_all(&snapshot)
}

/// The record to store with a denial, or `None` if the call is to be put to the user instead.
pub fn first_denial(cx: &Context, consent: Consent) -> Option<Entry> {
    let call = cx.fingerprint().to_string();
    // Without state a second try would look like the first, and the user would never be asked.
    let is_first_try = cx.session().can_remember && cx.recall::<Denied>(&call).is_none();
    (consent == Consent::None && is_first_try).then(|| Entry::put(call, &Denied))
}
