//! A hook for coding agents: it enforces what a script can decide, and says what to do next.

mod analysis;
mod changes;
mod cli;
mod engine;
mod hosts;
mod model;
mod policy;
#[cfg(test)]
mod properties;
mod rules;
mod shell;
mod sql;
mod state;
mod transcripts;
mod util;
mod workspace;

fn main() -> std::process::ExitCode {
    cli::main()
}
