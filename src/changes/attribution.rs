//! Who made each change that a scan found, what it lost, and whose each file is now.
//!
//! A change belongs to the call in progress with the best [`Claim`] to it, and else to the user. What was
//! the user's stays the user's, whoever edits it next, and also when it is renamed, stashed and applied
//! again, or survives only in a copy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::checkpoint::Checkpoint;
use super::fate::{Fate, FateFinder};
use super::provenance::{ContentOwner, HoldsOthersWork, SessionsStash, UnsavedOn, is_own_stash};
use super::scan::{Difference, RepositoryMove, Scanned};
use super::snapshot::Change;
use super::store::Store;
use super::version::{Owner, Version};
use super::watch::{Caller, Claim, Phase, Watch};
use crate::state::{Entry, Memory};
use crate::workspace::Workspace;

/// The changes of one look at the disk, by who made them.
#[derive(Default)]
pub struct Attributed {
    pub by_user: Vec<Change>,
    /// By the watch's index.
    pub by_watch: BTreeMap<usize, Vec<Change>>,
    pub entries: Vec<Entry>,
}

/// Gives the differences that one look has found to those who made them.
pub struct Attributor<'a, 'j> {
    pub workspace: &'a Workspace,
    pub store: &'a Store,
    pub memory: &'a Memory<'j>,
    pub checkpoint: &'a mut Checkpoint<'j>,
    pub watches: &'a [Watch],
    pub scanned: &'a Scanned,
}

/// A difference, with what has been worked out about it.
struct Judged<'d> {
    difference: &'d Difference,
    /// `None` for the user.
    claimant: Option<Claimant>,
    fate: Fate,
}

/// The watch that a change is given to, by its index, and on what grounds.
#[derive(Clone, Copy)]
struct Claimant {
    watch: usize,
    claim: Claim,
}

impl<'a> Attributor<'a, '_> {
    /// Sorts the changes by who made them, and updates each file's owner in the checkpoint.
    pub fn attribute(mut self) -> Attributed {
        let judged = self.judge();
        let mut attributed = Attributed::default();
        self.set_owners(&judged);
        self.follow_work_that_left(&judged, &mut attributed.entries);
        for moved in &self.scanned.repositories {
            self.follow_repository(moved, &judged, &mut attributed);
        }
        for Judged {
            difference,
            claimant,
            fate,
        } in judged
        {
            let mut change = difference.change.clone();
            let Some(Claimant { watch, claim }) = claimant else {
                attributed.by_user.push(change);
                continue;
            };
            change.uncertain = claim != Claim::Predicted;
            change.lost = fate == Fate::Lost;
            attributed.by_watch.entry(watch).or_default().push(change);
        }
        attributed
    }

    /// Finds each difference's claimant, and the fate of any work that it put at risk.
    fn judge(&mut self) -> Vec<Judged<'a>> {
        let differences = self.scanned.differences.iter();
        let mut judged: Vec<Judged> = differences
            .map(|difference| Judged {
                difference,
                claimant: self.best_claimant(difference),
                fate: Fate::Kept,
            })
            .collect();
        let at_risk: Vec<&mut Judged> =
            judged.iter_mut().filter(|it| self.is_at_risk(it)).collect();
        let differences: Vec<&Difference> = at_risk.iter().map(|it| it.difference).collect();
        let mut finder = FateFinder {
            workspace: self.workspace,
            store: self.store,
            checkpoint: self.checkpoint,
            scanned: self.scanned,
            since: self
                .watches
                .iter()
                .map(|it| it.at)
                .min()
                .unwrap_or_default(),
            recent_commits: BTreeMap::new(),
            move_comparisons: 0,
        };
        for (judged, fate) in at_risk.into_iter().zip(finder.fates(&differences)) {
            judged.fate = fate;
        }
        for judged in &mut judged {
            if !judged.claim_holds() {
                judged.claimant = None;
            }
        }
        judged
    }

    /// Of equal claims, that of the call whose result has just come wins, and else that of the latest.
    fn best_claimant(&self, difference: &Difference) -> Option<Claimant> {
        let tree = self.workspace.project.work_tree_of(&difference.change.path);
        let claims = self
            .watches
            .iter()
            .enumerate()
            .filter_map(|(place, watch)| {
                let claim = watch.claim(difference, tree)?;
                Some((
                    claim,
                    watch.is_closing && watch.phase == Phase::Running,
                    place,
                ))
            });
        let (claim, _, watch) = claims.max()?;
        Some(Claimant { watch, claim })
    }

    /// Whether a call changed a file whose work was not its own to discard.
    fn is_at_risk(&self, judged: &Judged) -> bool {
        let change = &judged.difference.change;
        let (Some(claimant), Some(owner)) = (judged.claimant, &change.owner) else {
            return false;
        };
        let watch = &self.watches[claimant.watch];
        !watch.caller.surely_owns(owner) && !watch.excused.contains(&change.path)
    }

    fn set_owners(&mut self, judged: &[Judged]) {
        let former_owners = FormerOwners::of(judged);
        let unstashed = self.files_from_others_stashes();
        for judged in judged {
            let change = &judged.difference.change;
            let inherited = self.inherited_owner(judged, &former_owners);
            let was_moved = inherited.is_some();
            let owner = match judged.claimant {
                Some(claimant) => {
                    let arrived_with =
                        inherited.or_else(|| self.returning_owner(change, &unstashed));
                    self.owner_after_call(change, claimant, arrived_with)
                }
                // Staging a file does not make it anyone else's.
                None if !change.changes_file() => continue,
                None => Owner::User,
            };
            self.set_owner(&change.path, owner, was_moved);
        }
        for judged in judged {
            if let (Fate::MovedTo(path), Some(owner)) =
                (&judged.fate, &judged.difference.change.owner)
            {
                self.set_owner(path, owner.clone(), true);
            }
        }
        for path in &self.scanned.discovered {
            let version = self
                .checkpoint
                .get(path)
                .map(|record| record.version.clone());
            let known = version.and_then(|version| {
                let departed = former_owners.by_content(&version);
                departed.or_else(|| ContentOwner::recall(self.memory, &version))
            });
            self.set_owner(path, known.unwrap_or(Owner::User), false);
        }
    }

    /// The owner of the file that this one was until a moment ago.
    fn inherited_owner(&self, judged: &Judged, former_owners: &FormerOwners) -> Option<Owner> {
        let change = &judged.difference.change;
        let after = new_version(change)?;
        if after.is_absent() {
            return None;
        }
        let source = self.watches[judged.claimant?.watch].source_of(&change.path);
        let by_move = source.and_then(|source| former_owners.by_path.get(source.as_path()));
        by_move
            .map(|&owner| owner.clone())
            .or_else(|| former_owners.by_content(after))
    }

    /// The owner of content that comes back from the stash, or from wherever it had gone.
    fn returning_owner(&self, change: &Change, unstashed: &BTreeSet<PathBuf>) -> Option<Owner> {
        let after = new_version(change)?;
        let known = ContentOwner::recall(self.memory, after);
        if known.is_none() && unstashed.contains(&change.path) {
            return Some(Owner::User);
        }
        known
    }

    /// Whose a file is once a call has changed it. `arrived_with` owns content that came from elsewhere.
    fn owner_after_call(
        &self,
        change: &Change,
        claimant: Claimant,
        arrived_with: Option<Owner>,
    ) -> Owner {
        let caller = &self.watches[claimant.watch].caller;
        let owners = [change.owner.as_ref(), arrived_with.as_ref()];
        let mut owners = owners.into_iter().flatten();
        if owners.clone().any(|owner| !is_own(owner, caller)) {
            // With another session's work and this one's in it, neither may discard it.
            return Owner::User;
        }
        if let Some(owner) = owners.next() {
            return owner.clone();
        }
        let session = caller.session.clone();
        if claimant.claim == Claim::Predicted || change.before.is_absent() {
            Owner::Session(session)
        } else {
            Owner::DuringCall(session)
        }
    }

    fn set_owner(&mut self, path: &Path, owner: Owner, was_moved: bool) {
        if let Some(record) = self.checkpoint.get(path) {
            let mut record = record.clone();
            record.owner = Some(owner);
            record.was_moved |= was_moved;
            self.checkpoint.put(record);
        }
    }

    /// The files of each stash entry that was applied or popped, unless the caller made that entry.
    fn files_from_others_stashes(&self) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::new();
        for watch in self.watches {
            let applied = watch
                .trees
                .first()
                .map(Path::new)
                .into_iter()
                .flat_map(|top| {
                    watch
                        .applied_stashes
                        .iter()
                        .map(move |commit| (top, commit))
                });
            let popped = self.scanned.repositories.iter().flat_map(|moved| {
                moved
                    .dropped_stashes
                    .iter()
                    .map(|commit| (moved.top.as_path(), commit))
            });
            for (top, commit) in applied.chain(popped) {
                if !is_own_stash(self.memory, &watch.caller, commit) {
                    files.extend(self.files_of_stash(top, commit));
                }
            }
        }
        files
    }

    fn files_of_stash(&self, top: &Path, commit: &str) -> Vec<PathBuf> {
        let stash = self
            .workspace
            .repository(top)
            .and_then(|git| git.stash(commit));
        stash.map(|stash| stash.files).unwrap_or_default()
    }

    /// Remembers whose content has left the working tree, in case it comes back or its commit is deleted.
    fn follow_work_that_left(&self, judged: &[Judged], entries: &mut Vec<Entry>) {
        for Judged {
            difference,
            claimant,
            fate,
        } in judged
        {
            let Change {
                before,
                owner: Some(owner),
                ..
            } = &difference.change
            else {
                continue;
            };
            if claimant.is_some() && difference.is_destructive() {
                entries.extend(ContentOwner::entry(before, owner));
            }
            if let Fate::Committed(commit) = fate {
                entries.push(Entry::put(commit, &HoldsOthersWork));
            }
        }
        // Unknown content counts as the user's anyway, so only a session's is worth remembering.
        for record in &self.scanned.committed {
            if let Some(owner) = record.owner.as_ref().filter(|owner| **owner != Owner::User) {
                entries.extend(ContentOwner::entry(&record.version, owner));
            }
        }
    }

    /// Gives a move of `HEAD` or of the stash to the opaque call that was at work there, if any.
    fn follow_repository(
        &self,
        moved: &RepositoryMove,
        judged: &[Judged],
        attributed: &mut Attributed,
    ) {
        let tree = self.workspace.project.work_tree_of(&moved.top);
        let at_work = self.watches.iter().enumerate().filter(|(_, watch)| {
            watch.phase == Phase::Running && tree.is_some_and(|tree| watch.covers(tree))
        });
        let Some((place, watch)) = at_work
            .filter(|(_, watch)| watch.reach.is_opaque)
            .max_by_key(|(place, watch)| (watch.is_closing, *place))
        else {
            return;
        };
        self.note_commit_of_others_work(moved, watch, judged, &mut attributed.entries);
        let took_others_work = judged
            .iter()
            .any(|it| matches!(it.fate, Fate::Committed(_)));
        if !took_others_work {
            let stash = SessionsStash {
                session: watch.caller.session.clone(),
            };
            let entries = moved
                .new_stashes
                .iter()
                .map(|commit| Entry::put(commit, &stash));
            attributed.entries.extend(entries);
        }
        for commit in &moved.dropped_stashes {
            let change = self.dropped_stash(moved, commit, watch);
            attributed.by_watch.entry(place).or_default().extend(change);
        }
    }

    fn note_commit_of_others_work(
        &self,
        moved: &RepositoryMove,
        watch: &Watch,
        judged: &[Judged],
        entries: &mut Vec<Entry>,
    ) {
        let Some(new_head) = &moved.new_head else {
            return;
        };
        if moved.old_head == moved.new_head {
            return;
        }
        let as_they_were = self
            .scanned
            .committed
            .iter()
            .map(|it| (&it.path, &it.owner));
        let edited_first = judged
            .iter()
            .filter(|it| it.difference.is_clean && it.fate == Fate::Kept)
            .map(|it| (&it.difference.change.path, &it.difference.change.owner));
        for (path, owner) in as_they_were.chain(edited_first) {
            let Some(owner) = owner else { continue };
            if !is_own(owner, &watch.caller) && path.starts_with(&moved.top) {
                let parent = moved.old_head.as_deref().unwrap_or_default();
                entries.push(Entry::put(UnsavedOn::key(parent, path), &UnsavedOn));
                entries.push(Entry::put(new_head, &HoldsOthersWork));
            }
        }
    }

    /// `None` if the entry was popped, so that its content is in the working tree.
    fn dropped_stash(&self, moved: &RepositoryMove, commit: &str, watch: &Watch) -> Option<Change> {
        let git = self.workspace.repository(&moved.top)?;
        let stash = git.stash(commit)?;
        let mut changed = self
            .scanned
            .differences
            .iter()
            .filter(|it| !it.is_destructive());
        let was_popped = changed.any(|it| stash.files.contains(&it.change.path));
        let was_stashed_again = moved.new_stashes.iter().any(|new| {
            let files = self.files_of_stash(&moved.top, new);
            stash.files.iter().all(|file| files.contains(file))
        });
        if was_popped || was_stashed_again || git.has_applied(&stash) {
            return None;
        }
        let is_own = is_own_stash(self.memory, &watch.caller, commit);
        let entry = Version::Commit {
            name: "stash@{0}".to_owned(),
            commit: commit.to_owned(),
        };
        Some(Change {
            after: Some(Version::Absent),
            owner: Some(if is_own {
                Owner::Session(watch.caller.session.clone())
            } else {
                Owner::User
            }),
            lost: !is_own,
            ..Change::predicted(moved.top.clone(), entry)
        })
    }
}

/// What the file has become, or `None` if only git's index changed.
fn new_version(change: &Change) -> Option<&Version> {
    if !change.changes_file() {
        return None;
    }
    change.after.as_ref()
}

/// Whether the owner is the caller's own session, surely or probably.
fn is_own(owner: &Owner, caller: &Caller) -> bool {
    owner
        .session()
        .is_some_and(|session| caller.is_own_session(session))
}

impl Judged<'_> {
    /// A weak claim has a condition, which can be checked only once the fate is known.
    fn claim_holds(&self) -> bool {
        match self.claimant.map(|claimant| claimant.claim) {
            Some(Claim::IfLost) => self.fate == Fate::Lost,
            Some(Claim::IfDestroyed) => {
                let was_saved = matches!(self.fate, Fate::MovedTo(_) | Fate::Committed(_));
                let was_unsaved = self.difference.change.owner.is_some();
                self.difference.is_destructive() && was_unsaved && !was_saved
            }
            _ => true,
        }
    }
}

/// Whose the changed files were before, by their path and by the content that they gave up.
struct FormerOwners<'d> {
    by_path: BTreeMap<&'d Path, &'d Owner>,
    by_object: BTreeMap<&'d str, &'d Owner>,
}

impl<'d> FormerOwners<'d> {
    fn of(judged: &[Judged<'d>]) -> FormerOwners<'d> {
        let mut former = FormerOwners {
            by_path: BTreeMap::new(),
            by_object: BTreeMap::new(),
        };
        for Judged { difference, .. } in judged {
            let change = &difference.change;
            let Some(owner) = &change.owner else {
                continue;
            };
            if !change.changes_file() {
                continue;
            }
            former.by_path.insert(&change.path, owner);
            // A backup that is made before an edit is the caller's own, and all empty files are alike.
            if difference.is_destructive() {
                former
                    .by_object
                    .extend(change.before.object().map(|object| (object, owner)));
            }
        }
        former
    }

    fn by_content(&self, version: &Version) -> Option<Owner> {
        self.by_object
            .get(version.object()?)
            .map(|&owner| owner.clone())
    }
}
