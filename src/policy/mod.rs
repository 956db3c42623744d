//! A team's policy: the TOML schema, its layers and its profiles.

mod arguments;
mod command;
mod error;
mod export;
mod glob;
mod keys;
mod layers;
mod lowering;
mod names;
mod origins;
mod tables;
mod values;

pub use command::CommandPattern;
pub use error::PolicyError;
pub use export::{json_schema, to_json};
pub use glob::{PathGlob, PathGlobs, Place};
pub use keys::Policy;
pub use layers::{Sources, load};
pub use lowering::lowerings;
pub use names::{HostPattern, Names, UrlPattern};
pub use origins::{Origins, load_with_origins};
pub use tables::{Before, Limit, Require, Route, TeamRule};
pub use values::{Level, List, Mode, OnError};

/// The personal policy, which is not meant to be committed.
pub const LOCAL_FILE_NAME: &str = ".toolrail.local.toml";
/// The project's policy, then the personal one.
pub const FILE_NAMES: [&str; 2] = [".toolrail.toml", LOCAL_FILE_NAME];
