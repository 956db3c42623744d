//! A team's policy: the TOML schema, its layers and its profiles.
//!
//! [`load`] lays the policy files over each other, and gives a [`Policy`]. Its settings are in `keys`
//! and `tables`. The patterns that they hold are in `command`, `glob` and `names`; each is checked
//! when the policy is loaded, and is matched later without being compiled.
//!
//! To follow a file from the disk to the policy, start in `loading`.

mod command;
mod error;
mod example;
mod exception;
mod export;
mod file;
mod glob;
mod keys;
mod layers;
mod line_pattern;
mod list;
mod loading;
mod lowering;
mod merge;
mod names;
mod options;
mod origins;
mod profiles;
mod programs;
mod schema;
mod sources;
mod suggest;
mod tables;
mod values;

pub use command::CommandPattern;
pub use error::PolicyError;
pub use example::Example;
pub use export::{json_schema, to_json};
pub use glob::{PathGlob, PathGlobs, Place};
pub use keys::{GlobSetting, Policy};
pub use line_pattern::LinePattern;
pub use list::List;
pub use loading::load;
pub use lowering::lowerings;
pub use names::HostPattern;
pub use origins::{Origins, load_with_origins};
pub use schema::Schema;
pub use sources::{FILE_NAMES, LOCAL_FILE_NAME, Sources};
pub use tables::{Before, Limit, Require, Route, TeamRule};
pub use values::{Level, Mode, OnError};
