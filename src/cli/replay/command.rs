//! The arguments of `toolrail replay`, and its main loop.
//!
//! With `--against`, every step is played twice, once under each policy, and only the steps on
//! which the two differ are listed.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::input::Input;
use super::listing::{Entry, Listing};
use super::player::{Options, Player};
use super::progress::Progress;
use super::ruling::Ruling;
use super::totals::Totals;
use crate::cli::output;
use crate::transcripts::Step;
use crate::util::text;

/// The exit code when something was refused, or differed.
const FOUND: u8 = 2;

const MAX_FILE_NAME_CHARS: usize = 200;

const HELP: &str = "\
Exits 2 if anything is refused (with --against: if any verdict differs), else 0.

Examples:
  toolrail replay payload.json
  toolrail replay --history --policy stricter.toml
  toolrail replay recording.jsonl --against looser.toml --json";

#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Show only the verdicts that this other policy would change
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Judge payloads against a copy of the project's real state
    #[arg(long, conflicts_with = "history")]
    live_state: bool,
    /// Which verdicts to list [default: all for payloads, interventions for histories]
    #[arg(long, value_name = "WHICH")]
    show: Option<Show>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Show {
    All,
    Interventions,
    Refusals,
    None,
}

impl Show {
    fn default_for(step: &Step) -> Show {
        if step.history.is_some() {
            Show::Interventions
        } else {
            Show::All
        }
    }

    fn includes(self, ruling: &Ruling) -> bool {
        match self {
            Show::All => true,
            Show::Interventions => ruling.intervenes(),
            Show::Refusals => ruling.refuses(),
            Show::None => false,
        }
    }
}

/// Replays the input, printing verdicts as they come and the totals at the end.
pub fn run(args: &Args) -> Result<ExitCode> {
    let mut replay = Replay::new(args)?;
    if let Err(error) = replay.play_all() {
        // What was never judged must not look like a pass.
        if output::is_closed_pipe(&error) {
            return Ok(ExitCode::FAILURE);
        }
        return Err(error);
    }
    let found = match &replay.comparison {
        Some(comparison) => comparison.differing,
        None => replay.refused,
    };
    if found > 0 {
        return Ok(ExitCode::from(FOUND));
    }
    Ok(ExitCode::SUCCESS)
}

/// A replay that is under way.
struct Replay<'a> {
    args: &'a Args,
    player: Player,
    totals: Totals,
    comparison: Option<Comparison<'a>>,
    listing: Listing,
    steps: usize,
    refused: usize,
}

impl<'a> Replay<'a> {
    fn new(args: &'a Args) -> Result<Replay<'a>> {
        let options = Options {
            live_state: args.live_state,
            ..args.input.options()
        };
        let player = Player::new(options.clone())?;
        let comparison = match &args.against {
            Some(policy) => Some(Comparison::new(policy, options)?),
            None => None,
        };
        Ok(Replay {
            args,
            player,
            totals: Totals::default(),
            comparison,
            listing: Listing::new(args.json),
            steps: 0,
            refused: 0,
        })
    }

    fn play_all(&mut self) -> Result<()> {
        let input = &self.args.input;
        let skipped = input.read(&mut |step, progress| self.play(&step, progress))?;
        self.totals.end_sessions();
        if let Some(comparison) = &mut self.comparison {
            comparison.totals.end_sessions();
        }
        if self.args.json {
            self.finish_json(skipped)
        } else {
            self.finish_text(skipped)
        }
    }

    fn play(&mut self, step: &Step, progress: &mut Progress) -> Result<()> {
        let played = self.player.play(step)?;
        let ruling = Ruling::of(&step.event, &played.judgement);
        let call_number = self.totals.add(step, &ruling);
        self.steps += 1;
        if ruling.refuses() && ruling.lifted.is_none() {
            self.refused += 1;
        }

        let mut against = None;
        if let Some(comparison) = &mut self.comparison {
            against = comparison.play(step, &ruling)?;
            if against.is_none() {
                return Ok(());
            }
        }
        let show = self.args.show.unwrap_or(Show::default_for(step));
        let is_shown =
            show.includes(&ruling) || against.as_ref().is_some_and(|other| show.includes(other));
        if !is_shown {
            return Ok(());
        }
        progress.clear();
        let entry = Entry::new(step, &played, call_number, ruling, against);
        self.listing.print(&entry, step)
    }

    fn finish_json(&self, skipped: usize) -> Result<()> {
        let mut summary = json!({"totals": self.totals, "skipped": skipped});
        if let Some(comparison) = &self.comparison {
            summary["against"] = json!(comparison.totals);
            summary["differing"] = comparison.differing.into();
        }
        self.listing.finish_json(&summary)
    }

    fn finish_text(&self, skipped: usize) -> Result<()> {
        let is_single_verdict = self.steps == 1 && self.listing.printed() == 1 && skipped == 0;
        match &self.comparison {
            Some(comparison) => comparison.print_summary(&self.totals)?,
            // One payload's verdict is its own total.
            None if is_single_verdict => {}
            None => self.totals.print()?,
        }
        if skipped > 0 {
            output::line(format!("{} skipped.", text::count(skipped, "damaged line")))?;
        }
        Ok(())
    }
}

/// The second replay that `--against` asks for.
struct Comparison<'a> {
    policy: &'a Path,
    player: Player,
    totals: Totals,
    /// On how many steps the two policies differed.
    differing: usize,
}

impl<'a> Comparison<'a> {
    fn new(policy: &'a Path, options: Options) -> Result<Comparison<'a>> {
        let options = Options {
            policy: Some(policy.to_owned()),
            ..options
        };
        Ok(Comparison {
            policy,
            player: Player::new(options)?,
            totals: Totals::default(),
            differing: 0,
        })
    }

    /// Plays the step under the other policy, and returns the ruling if it differs from `first`.
    fn play(&mut self, step: &Step, first: &Ruling) -> Result<Option<Ruling>> {
        let played = self.player.play(step)?;
        let ruling = Ruling::of(&step.event, &played.judgement);
        self.totals.add(step, &ruling);
        if !ruling.differs_from(first) {
            return Ok(None);
        }
        self.differing += 1;
        Ok(Some(ruling))
    }

    fn print_summary(&self, first: &Totals) -> Result<()> {
        let changed = text::count(self.differing, "verdict");
        let file = text::excerpt(&self.policy.to_string_lossy(), MAX_FILE_NAME_CHARS);
        let before = first.interrupted();
        let after = self.totals.interrupted();
        output::line(format!(
            "\n{changed} would differ under {file}. Sessions interrupted: {before} -> {after}."
        ))
    }
}
