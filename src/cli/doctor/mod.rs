//! `toolrail doctor`: run each registered hook as its host would, and say what stands in the way.
//!
//! `host` examines one host's settings, and has `trial` run the hooks in them. `project` examines
//! what all hosts share: the policy and the state. `report` prints the findings. Doctor changes
//! nothing, and exits 1 if it finds a problem. `proof` is the short form with which `install` ends.

mod command;
mod hook_command;
mod host;
mod project;
mod proof;
mod report;
mod trial;

pub use command::{Args, run};
pub use proof::{Installed, prove};
