//! Drives the real binary in throw-away projects. Commands given to the hooks are never run.

mod chores;
mod dangers;
mod dialect;
mod differential;
mod documents;
mod edits;
mod faults;
mod histories;
mod hosts;
mod install;
mod lab;
mod limits;
mod loops;
mod loss;
mod overrides;
mod policy;
mod races;
mod recipes;
mod replay;
mod require;
mod retry;
mod routes;
mod rules;
mod scopes;
mod shape;
mod stats;
