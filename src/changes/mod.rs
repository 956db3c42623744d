//! What really happened on the disk: the change journal, whose work a file is, and taking changes back.
//!
//! The *checkpoint* is the working tree as toolrail last saw it. Around each call that may change files,
//! the [`Journal`] compares the disk with it. What differs is given to the call or to the user, and saved
//! as a [`Snapshot`], from which `undo` restores. The content itself lies in the [`Store`].
//!
//! | File | Its job |
//! |---|---|
//! | `journal`, `saving` | The steps that the engine calls |
//! | `occasion`, `news` | What it tells them, and what they answer |
//! | `watch`, `record` | The calls in progress |
//! | `reach`, `look` | How much of the disk a step looks at |
//! | `listing`, `precious`, `scan`, `checkpoint` | Finding what differs |
//! | `attribution`, `fate`, `lines`, `provenance` | Who changed it, and whether work was lost |
//! | `ownership` | Whose a file is, for the rules |
//! | `store`, `snapshot`, `copies`, `prune` | Keeping copies |
//! | `renaming` | Following a project that was renamed |
//! | `undo`, `summary` | Taking changes back, and listing them |

mod attribution;
mod checkpoint;
mod copies;
mod fate;
mod journal;
mod lines;
mod listing;
mod look;
mod news;
mod occasion;
mod ownership;
mod precious;
mod provenance;
mod prune;
mod reach;
mod record;
mod renaming;
mod saving;
mod scan;
mod snapshot;
mod store;
mod summary;
pub mod undo;
mod version;
mod watch;

pub use copies::{can_copy_all, paths_to_copy};
pub use journal::{Journal, Site, copy_without_state};
pub use news::{News, Report};
pub use occasion::{Ending, Milestone, NewCall};
pub use ownership::{Ownership, OwnershipCache, Whose};
pub use precious::{Precious, files_of_database, is_database};
pub use reach::Reach;
pub use snapshot::{Actor, Change, Snapshot};
pub use store::Store;
pub use summary::{Author, ChangeKind, NetChange, Period, net_changes};
pub use version::{Owner, Version};
pub use watch::{Caller, Phase, Watch};
