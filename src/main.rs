//! A hook for coding agents: it enforces what a script can decide, and says what to do next.

mod hosts;
mod model;
mod policy;
mod shell;
mod sql;
mod state;
mod workspace;

fn main() {}
