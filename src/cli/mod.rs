//! The command line: a file per subcommand, each with its `Args` and its `run`.
//!
//! This file lists the subcommands, and [`main`] chooses one. Most start from `setup`, which finds the
//! project, its policy and its state, and print through `output`. The four hooks are in `hook`.

mod allow;
mod changes;
mod check;
mod check_diff;
mod completions;
mod config;
mod describe;
mod doctor;
mod explain;
mod git_hook;
mod hook;
mod init;
mod install;
mod journal;
mod lasting;
mod log;
mod native_path;
mod output;
mod pause;
mod pdf_text;
mod personal_files;
mod place;
mod policy_advice;
mod policy_notices;
mod replay;
mod report;
mod reset;
mod resume;
mod setup;
mod stats;
mod test;
#[cfg(test)]
mod tests;
mod undo;
mod uninstall;
mod usage;

use std::ffi::OsString;
use std::panic::{self, PanicHookInfo};
use std::process::{self, ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use crate::model::Hook;

const EXAMPLES: &str = "\
Examples:
  toolrail install                    Wire the hooks into this project
  toolrail install --user             Wire them into every project of yours
  toolrail check 'git reset --hard'   See what a command would do, and the verdict
  toolrail replay --history           See what it would have done in past sessions
  toolrail log --refused              List what was refused
  toolrail allow                      Let the latest refused call through, once
  toolrail changes --turn --diff      See what changed since your latest prompt
  toolrail undo                       Bring back what the agent has just lost

Environment:
  TOOLRAIL_STATE_DIR   Where state and snapshots are kept
  TOOLRAIL_PROFILE     The policy profile to apply
  TOOLRAIL_SKIP=1      Pass everything but catastrophes and locked rules
  TOOLRAIL_DEADLINE    Seconds after which a hook answers with what it knows
  TOOLRAIL_RECORD      A file to which each payload is appended";

/// Enforces rules on a coding agent's tool calls, and tells the model what to do next.
#[derive(Parser)]
#[command(name = "toolrail", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Hook: judge a call before it runs
    PreToolUse(hook::Args),
    /// Hook: take in a call's result
    PostToolUse(hook::Args),
    /// Hook: judge the agent's wish to finish
    Stop(hook::Args),
    /// Hook: follow starts, prompts, compactions and subagents
    Session(hook::Args),
    /// Add the hooks to the settings of the hosts in use here
    Install(install::Args),
    /// Remove the hooks, and nothing else
    Uninstall(uninstall::Args),
    /// Run each registered hook, and say what would make a host skip it
    Doctor(doctor::Args),
    /// Write a first policy from what the project uses
    Init(init::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Show a command's verdict without running it, or hold a diff against the policy
    Check(check::Args),
    /// List the rules, or explain one
    Explain(explain::Args),
    /// Run the policy's examples, and look for mistakes in it
    Test(test::Args),
    /// Show the merged policy, and where each value came from
    Config(config::Args),
    /// Let a refused call through, once
    Allow(allow::Args),
    /// Lift the rules for a while
    Pause(pause::Args),
    /// End a pause
    Resume,
    /// Show what changed in the latest session or turn, and who changed it
    Changes(changes::Args),
    /// Bring back lost work, or take back a call or a turn
    Undo(undo::Args),
    /// Forget a session's reads and counts
    Reset(reset::Args),
    /// Show what a policy says, or would have said, of saved payloads and past sessions
    Replay(replay::Args),
    /// List recent decisions
    Log(log::Args),
    /// Sum up calls, interventions and what the agent did next
    Stats(stats::Args),
    /// Write an HTML page of the log, or of a replay
    Report(report::Args),
    /// Print the executable that hooks should run
    #[command(hide = true)]
    NativePath,
    /// Print a PDF's text
    #[command(name = crate::workspace::pdf::SUBCOMMAND, hide = true)]
    PdfText(pdf_text::Args),
}

/// Runs the subcommand that the arguments name.
///
/// Hosts take exit 2 and exit 101 as denials, so every failure of ours, even a panic, exits 1.
pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let hook = words.first().and_then(hook_named);
    panic::set_hook(Box::new(move |panic| exit_on_panic(panic, hook)));

    // Building the full parser would cost a hook a tenth of its time.
    if let Some(named) = hook
        && let Some(args) = hook::Args::plain(&words[1..])
    {
        return exit_code(hook::run(named, &args), hook);
    }
    match Cli::try_parse() {
        Ok(cli) => exit_code(run(cli.command), hook),
        Err(error) => usage::report(&error, hook),
    }
}

fn hook_named(word: &OsString) -> Option<Hook> {
    Hook::ALL.into_iter().find(|hook| word == hook.subcommand())
}

fn exit_on_panic(panic: &PanicHookInfo, hook: Option<Hook>) -> ! {
    let place = panic
        .location()
        .map(ToString::to_string)
        .unwrap_or_default();
    let message = panic.payload_as_str().unwrap_or_default();
    let code = hook::fail(hook, &format!("internal error at {place}: {message}"));
    process::exit(code.into())
}

fn exit_code(result: anyhow::Result<ExitCode>, hook: Option<Hook>) -> ExitCode {
    match result {
        Ok(code) => code,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => hook::fail(hook, &format!("{error:#}")).into(),
    }
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::PreToolUse(args) => hook::run(Hook::Pre, &args),
        Command::PostToolUse(args) => hook::run(Hook::Post, &args),
        Command::Stop(args) => hook::run(Hook::Stop, &args),
        Command::Session(args) => hook::run(Hook::Session, &args),
        Command::Install(args) => install::run(&args),
        Command::Uninstall(args) => uninstall::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
        Command::Check(args) => check::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Config(args) => config::run(&args),
        Command::Allow(args) => allow::run(&args),
        Command::Pause(args) => pause::run(&args),
        Command::Resume => resume::run(),
        Command::Changes(args) => changes::run(&args),
        Command::Undo(args) => undo::run(&args),
        Command::Reset(args) => reset::run(&args),
        Command::NativePath => native_path::run(),
        Command::PdfText(args) => pdf_text::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Log(args) => log::run(&args),
        Command::Stats(args) => stats::run(&args),
        Command::Report(args) => report::run(&args),
    }
}
