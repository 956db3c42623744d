//! Drives the real binary in throw-away projects. Commands given to the hooks are never run.

mod dialect;
mod documents;
mod edits;
mod hosts;
mod install;
mod lab;
mod overrides;
mod policy;
mod recipes;
mod scopes;
