//! `toolrail report`: one HTML page that needs nothing else.
//!
//! The page shows a log: either the project's own, or those that a replay writes into its
//! scratch state. The log's lines become a [`Report`], which is put into `page.html` as JSON
//! along with the style and the script that draws it. The project's own report also lists the
//! files that each turn changed.

mod data;
mod turns;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Context, Result, bail};

use self::data::Report;
use super::output;
use super::replay::{Input, Player, Stage};
use super::setup::Setup;
use super::stats::Span;
use crate::changes::Store;
use crate::util::{paths, text};
use crate::workspace::{Project, trust};

/// How many characters the page's title spends on the names of replayed files.
const SOURCE_CHARS: usize = 120;

const HELP: &str = "\
Without a FILE or --history it shows what the hooks have logged in this project.

Examples:
  toolrail report --since 7d
  toolrail report --history --output past.html";

#[derive(clap::Args)]
#[command(after_help = HELP, mut_group("span", |span| span.conflicts_with_all(["files", "history"])))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    span: Span,
    /// Where to write the page; `-` is standard output
    #[arg(
        long,
        short,
        value_name = "FILE",
        default_value = "toolrail-report.html"
    )]
    output: PathBuf,
}

/// Writes the page.
pub fn run(args: &Args) -> Result<ExitCode> {
    if args.input.includes(&args.output) {
        bail!(
            "{} is being replayed; give --output another name",
            args.output.display()
        );
    }
    let report = if args.input.is_given() {
        report_on_replay(&args.input)?
    } else {
        report_on_log(&args.span)?
    };
    let page = render(&report)?;
    if args.output == *"-" {
        output::line(page.trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    let name = args.output.display();
    save(&args.output, &page).with_context(|| format!("cannot write {name}"))?;
    let sessions = text::count(report.session_count(), "session");
    output::line(format!("Wrote {name}, with {sessions}."))?;
    Ok(ExitCode::SUCCESS)
}

fn render(report: &Report) -> Result<String> {
    // With no `<` in it, recorded text cannot close the element that holds it.
    let data = output::json_line(report)?.replace('<', "\\u003c");
    Ok(format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = data
    ))
}

fn save(file: &Path, page: &str) -> Result<()> {
    let project = Project::find(Path::new("."));
    trust::check_links(&project.root, file)?;
    Ok(fs::write(file, page)?)
}

fn report_on_log(span: &Span) -> Result<Report> {
    let setup = Setup::here()?;
    let mut report = Report::new(paths::name(&setup.workspace.project.root).to_owned());
    span.each_line(&setup, |line| report.add_line(line, None))?;
    let store = Store::beside(&setup.location.dir);
    for (session, turns) in turns::by_session(&store, &setup.workspace) {
        report.add_turns(&session, turns);
    }
    Ok(report)
}

/// A replay's stage whose log is not yet in the report.
///
/// A result changes the line of its call, so a log is read only once nothing more can come.
struct PendingLog {
    stage: Rc<Stage>,
    outcome: Option<String>,
}

impl PendingLog {
    /// The player lets go of a stage when its conversation has ended.
    fn is_complete(&self) -> bool {
        Rc::strong_count(&self.stage) == 1
    }

    fn add_to(self, report: &mut Report) {
        report.add_log(&self.stage.state, self.outcome.as_deref());
    }
}

fn report_on_replay(input: &Input) -> Result<Report> {
    let mut report = Report::new(text::list(&input.names(), SOURCE_CHARS));
    report.is_replay = true;
    let mut player = Player::new(input.options())?;
    let mut pending: Vec<PendingLog> = Vec::new();
    input.read(&mut |step, _progress| {
        let played = player.play(&step)?;
        report.count_not_judged(&played.judgement.not_judged);
        if pending
            .iter()
            .any(|log| Rc::ptr_eq(&log.stage, &played.stage))
        {
            return Ok(());
        }
        for log in pending.extract_if(.., |log| log.is_complete()) {
            log.add_to(&mut report);
        }
        pending.push(PendingLog {
            stage: played.stage,
            outcome: step.history.and_then(|history| history.outcome.clone()),
        });
        Ok(())
    })?;
    for log in pending {
        log.add_to(&mut report);
    }
    Ok(report)
}
