//! A team's policy: the TOML schema, its layers and its profiles.
//!
//! [`load`] lays the policy files over each other, and gives a [`Policy`]. Its settings are in `keys`
//! and `tables`. The patterns that they hold are in `command`, `glob` and `names`; each is checked
//! when the policy is loaded, and is matched later without being compiled.

mod arguments;
mod command;
mod error;
mod export;
mod glob;
mod keys;
mod layers;
mod list;
mod lowering;
mod names;
mod options;
mod origins;
mod programs;
mod suggest;
mod tables;
mod values;

pub use command::CommandPattern;
pub use error::PolicyError;
pub use export::{json_schema, to_json};
pub use glob::{PathGlob, PathGlobs, Place};
pub use keys::Policy;
pub use layers::{Sources, load};
pub use list::List;
pub use lowering::lowerings;
pub use names::HostPattern;
pub use origins::{Origins, load_with_origins};
pub use tables::{Before, Limit, Require, Route, TeamRule};
pub use values::{Level, Mode, OnError};

/// The personal policy, which is not meant to be committed.
pub const LOCAL_FILE_NAME: &str = ".toolrail.local.toml";
/// The project's policy, then the personal one.
pub const FILE_NAMES: [&str; 2] = [".toolrail.toml", LOCAL_FILE_NAME];
