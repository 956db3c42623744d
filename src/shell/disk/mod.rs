//! The disk as a command would meet it.
//!
//! [`Disk`] is the real machine, which is only ever looked at. An [`Overlay`] lays over it what the earlier
//! steps of the command would have done, so that `mkdir new && cd new` finds the folder.

mod glob;
mod machine;
mod overlay;
mod qualifiers;
mod recent;
mod wildcards;
mod zsh_patterns;

pub use glob::GlobMatch;
pub use machine::Disk;
pub use overlay::{Overlay, Planned};
pub use qualifiers::Qualifiers;
pub use wildcards::{escape, has_wildcard, unescape};
pub use zsh_patterns::{has_zsh_wildcard, qualifiers_of};
