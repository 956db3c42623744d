//! What a call would destroy that is saved nowhere else. Whose it is, the rules decide.
//!
//! [`predict`] goes through a call's effects and returns its [`Losses`]. A deletion or an overwrite
//! *dooms* some paths (`tally`), below which `survey` finds the files that no commit holds. Git's own
//! commands are put to git (`by_git`), or guessed at if git is broken (`without_git`).
//!
//! All of this happens before the call runs, while `git stash && git reset --hard` loses nothing. So
//! `prior_steps` and `prior_stashes` say how the earlier steps of a command line bear on a later one.

mod by_git;
mod losses;
mod prediction;
mod prior_stashes;
mod prior_steps;
mod survey;
mod tally;
mod without_git;

pub use losses::{Kept, Loss, Losses, VcsStatus};
pub use prediction::predict;
