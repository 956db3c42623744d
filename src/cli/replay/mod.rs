//! `toolrail replay`: what a policy says, or would have said, with no side effects.

mod input;
mod player;
mod ruling;
mod totals;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

pub use self::input::Input;
use self::input::Progress;
use self::player::Options;
pub use self::player::{Player, Stage};
use self::ruling::Ruling;
use self::totals::Totals;
use super::{check, output};
use crate::shell;
use crate::transcripts::Step;
use crate::util::text;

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

#[derive(Serialize)]
struct Entry<'a> {
    file: &'a str,
    line: usize,
    session: &'a str,
    agent: &'a str,
    /// Counts the session's calls.
    number: usize,
    event: &'static str,
    tool: Option<&'a str>,
    call: Option<String>,
    #[serde(flatten)]
    ruling: Ruling,
    /// Why nothing was said.
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Ruling>,
}

struct Replay<'a> {
    args: &'a Args,
    player: Player,
    totals: Totals,
    other: Option<(Player, Totals)>,
    steps: usize,
    listed: usize,
    refused: usize,
    differing: usize,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let options = Options {
        live_state: args.live_state,
        ..args.input.options()
    };
    let other = args.against.clone().map(|file| {
        Player::new(Options {
            policy: Some(file),
            ..options.clone()
        })
    });
    let mut replay = Replay {
        args,
        player: Player::new(options)?,
        totals: Totals::default(),
        other: other.transpose()?.map(|player| (player, Totals::default())),
        steps: 0,
        listed: 0,
        refused: 0,
        differing: 0,
    };
    let skipped = args
        .input
        .read(&mut |step, progress| replay.step(&step, progress));
    match skipped.and_then(|skipped| replay.finish(skipped)) {
        // What was never judged must not look like a pass.
        Err(error) if output::is_closed_pipe(&error) => return Ok(ExitCode::FAILURE),
        done => done?,
    }
    let found = if args.against.is_some() {
        replay.differing
    } else {
        replay.refused
    };
    Ok(if found == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(2)
    })
}

impl Replay<'_> {
    fn step(&mut self, step: &Step, progress: &mut Progress) -> Result<()> {
        let (judgement, stage) = self.player.play(step)?;
        let ruling = Ruling::of(&step.event, &judgement);
        let number = self.totals.add(step, &ruling);
        let mut against = None;
        if let Some((player, totals)) = &mut self.other {
            totals.add(
                step,
                against.insert(Ruling::of(&step.event, &player.play(step)?.0)),
            );
        }
        let differs = against.as_ref().map(|other| ruling.differs_from(other));
        self.steps += 1;
        self.refused += usize::from(ruling.refuses() && ruling.lifted.is_none());
        self.differing += usize::from(differs == Some(true));

        let either =
            |test: fn(&Ruling) -> bool| test(&ruling) || against.as_ref().is_some_and(test);
        let usual = if step.history.is_some() {
            Show::Interventions
        } else {
            Show::All
        };
        let is_wanted = match self.args.show.unwrap_or(usual) {
            Show::All => true,
            Show::Interventions => either(Ruling::intervenes),
            Show::Refusals => either(Ruling::refuses),
            Show::None => false,
        };
        if !is_wanted || differs == Some(false) {
            return Ok(());
        }
        let (event, workspace) = (&step.event, &stage.setup.workspace);
        let root = format!("{}/", workspace.project.root.display());
        let summary = event.call().map(|call| call.summary());
        let entry = Entry {
            file: &step.origin.file,
            line: step.origin.line,
            session: totals::session_name(step),
            agent: event.agent.as_ref().map_or("main", |agent| &agent.id),
            number,
            event: ruling::event_name(event),
            tool: event.call().map(|call| call.tool.as_str()),
            call: summary
                .as_ref()
                .map(|it| shell::redacted_excerpt(it.strip_prefix(&root).unwrap_or(it), 300)),
            reason: (ruling.verdict == "pass").then(|| {
                let reason = check::reason(workspace, event, &judgement);
                let command = summary.as_deref().unwrap_or_default();
                text::excerpt(&shell::redact_message(&reason, command), 400)
            }),
            ruling,
            against,
        };
        progress.clear();
        if self.args.json {
            let opening = if self.listed == 0 {
                "{\"verdicts\":["
            } else {
                ","
            };
            write!(
                output::stdout(),
                "{opening}\n{}",
                output::json_line(&entry)?
            )?;
        } else {
            print(&entry, step)?;
        }
        self.listed += 1;
        Ok(())
    }

    fn finish(&mut self, skipped: usize) -> Result<()> {
        self.totals.close();
        let mut other = self.other.as_mut().map(|(_, totals)| totals);
        other.iter_mut().for_each(|totals| totals.close());
        if self.args.json {
            let mut rest = json!({"totals": self.totals, "skipped": skipped});
            if let Some(totals) = other {
                rest["against"] = json!(totals);
                rest["differing"] = self.differing.into();
            }
            let opening = if self.listed == 0 {
                "{\"verdicts\":["
            } else {
                "\n"
            };
            return output::line(format!("{opening}],{}", &output::json_line(&rest)?[1..]));
        }
        // One payload's verdict is its own total.
        if self.steps == 1 && self.listed == 1 && other.is_none() && skipped == 0 {
            return Ok(());
        }
        match other.zip(self.args.against.as_ref()) {
            None => self.totals.print()?,
            Some((totals, file)) => {
                let (changed, file) = (
                    text::count(self.differing, "verdict"),
                    text::excerpt(&file.to_string_lossy(), 200),
                );
                let (before, after) = (self.totals.interrupted(), totals.interrupted());
                output::line(format!(
                    "\n{changed} would differ under {file}. Sessions interrupted: {before} -> {after}."
                ))?;
            }
        }
        if skipped > 0 {
            output::line(format!("{} skipped.", text::count(skipped, "damaged line")))?;
        }
        Ok(())
    }
}

fn print(entry: &Entry, step: &Step) -> Result<()> {
    let Entry {
        ruling,
        against,
        event,
        ..
    } = entry;
    let call = format!(
        "{} {}",
        entry.tool.unwrap_or_default(),
        entry.call.as_deref().unwrap_or_default()
    );
    let subject = if *event == "call" {
        call
    } else {
        format!("({event}) {}", call.trim())
    };
    let mut place = step.origin.to_string();
    if step.history.is_some() {
        place += &format!(
            ", call {} of {}",
            entry.number,
            text::excerpt(entry.session, 60)
        );
    }
    let mut verdict = ruling.painted();
    let mut details = ruling.details();
    details.extend(entry.reason.clone().filter(|_| against.is_none()));
    if let Some(other) = against {
        verdict += &format!(" -> {}", other.painted());
        details
            .iter_mut()
            .for_each(|detail| detail.insert_str(0, "- "));
        details.extend(other.details().iter().map(|detail| format!("+ {detail}")));
    }
    output::line(format!(
        "{verdict}  {}  {}",
        output::bold(&text::excerpt(&subject, 160)),
        output::dim(&place)
    ))?;
    details
        .iter()
        .try_for_each(|detail| output::line(format!("{:12}{detail}", "")))
}
