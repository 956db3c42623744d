//! `toolrail report`: one HTML page that needs nothing else.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::output;
use super::replay::{Input, Player, Stage};
use super::setup::Setup;
use super::stats::Span;
use crate::state::{Filter, Kind, Line};
use crate::util::{Time, paths, text};
use crate::workspace::{Project, trust};

/// How far back the calls of a loop are looked for.
const LOOP_REACH: usize = 24;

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

/// What `page.js` draws.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    source: String,
    made: String,
    is_replay: bool,
    not_judged: BTreeMap<&'static str, usize>,
    sessions: Vec<Session>,
    #[serde(skip)]
    by_id: HashMap<String, usize>,
}

#[derive(Serialize)]
struct Session {
    id: String,
    host: String,
    outcome: Option<String>,
    marks: Vec<Mark>,
}

#[derive(Serialize)]
struct Mark {
    /// In seconds since the Unix epoch, or since the start where a log has no dates.
    at: i64,
    kind: Kind,
    #[serde(skip_serializing_if = "String::is_empty")]
    agent: String,
    call: String,
    verdict: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lifted: Option<String>,
    failed: bool,
    looping: bool,
    #[serde(skip)]
    fingerprint: u64,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    if args.input.has(&args.output) {
        bail!(
            "{} is being replayed; give --output another name",
            args.output.display()
        );
    }
    let report = if args.input.is_given() {
        replayed(&args.input)
    } else {
        logged(&args.span)
    }?;
    // With no `<` in it, recorded text cannot close the element that holds it.
    let data = output::json_line(&report)?.replace('<', "\\u003c");
    let page = format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = data
    );
    if args.output == *"-" {
        output::line(page.trim_end())?;
    } else {
        let name = args.output.display();
        let project = Project::find(Path::new("."));
        trust::check_links(&project.root, &args.output)
            .with_context(|| format!("cannot write {name}"))?;
        std::fs::write(&args.output, page).with_context(|| format!("cannot write {name}"))?;
        output::line(format!(
            "Wrote {name}, with {}.",
            text::count(report.sessions.len(), "session")
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn logged(span: &Span) -> Result<Report> {
    let setup = Setup::here()?;
    let mut report = Report::of(paths::name(&setup.workspace.project.root).to_owned());
    span.each_line(&setup, |line| report.add(line, None))?;
    Ok(report)
}

fn replayed(input: &Input) -> Result<Report> {
    let mut report = Report {
        is_replay: true,
        ..Report::of(text::list(&input.names(), 120))
    };
    let mut player = Player::new(input.options())?;
    // A result changes its call's line, so a journal is read only once nothing more can come.
    let mut open: Vec<(Rc<Stage>, Option<String>)> = Vec::new();
    input.read(&mut |step, _| {
        let (judgement, stage) = player.play(&step)?;
        judgement
            .not_judged
            .iter()
            .for_each(|rule| *report.not_judged.entry(rule).or_default() += 1);
        if !open.iter().any(|(known, _)| Rc::ptr_eq(known, &stage)) {
            open.extract_if(.., |(stage, _)| Rc::strong_count(stage) == 1)
                .for_each(|done| report.add_all(&done));
            open.push((
                stage,
                step.history.and_then(|history| history.outcome.clone()),
            ));
        }
        Ok(())
    })?;
    open.iter().for_each(|done| report.add_all(done));
    Ok(report)
}

impl Report {
    fn of(source: String) -> Report {
        Report {
            source,
            made: output::time(Time::now()),
            ..Report::default()
        }
    }

    fn add_all(&mut self, (stage, outcome): &(Rc<Stage>, Option<String>)) {
        self.by_id.clear();
        stage.state.each_line(&Filter::default(), |line| {
            self.add(line, outcome.as_ref());
            true
        });
    }

    fn add(&mut self, line: Line, outcome: Option<&String>) {
        if line.kind == Kind::Override {
            return;
        }
        let index = *self.by_id.entry(line.session).or_insert_with_key(|id| {
            self.sessions.push(Session {
                id: text::excerpt(id, 100),
                host: line.host,
                outcome: outcome.cloned(),
                marks: Vec::new(),
            });
            self.sessions.len() - 1
        });
        let marks = &mut self.sessions[index].marks;
        let looping = line.rule.as_deref() == Some("repeat");
        if looping {
            mark_loop(marks, &line.agent, line.fingerprint);
        }
        let call = if line.kind == Kind::Stop {
            "(stop)".into()
        } else {
            format!("{} {}", line.tool, line.summary)
        };
        marks.push(Mark {
            at: line.at.0 / 1_000_000,
            kind: line.kind,
            agent: line.agent,
            call,
            verdict: line.verdict,
            rule: line.rule,
            message: line.message,
            lifted: line.lifted,
            failed: line.failed == Some(true),
            looping,
            fingerprint: line.fingerprint,
        });
    }
}

/// Marks the earlier laps: the calls that recur, back to the first time of this one.
fn mark_loop(marks: &mut [Mark], agent: &str, fingerprint: u64) {
    let mut recent: Vec<&mut Mark> = marks
        .iter_mut()
        .rev()
        .filter(|it| it.agent == agent)
        .take(LOOP_REACH)
        .collect();
    recent.truncate(
        recent
            .iter()
            .rposition(|it| it.fingerprint == fingerprint)
            .map_or(0, |first| first + 1),
    );
    let calls: Vec<u64> = recent
        .iter()
        .map(|it| it.fingerprint)
        .chain([fingerprint])
        .collect();
    for mark in recent {
        mark.looping |= calls
            .iter()
            .filter(|&&call| call == mark.fingerprint)
            .count()
            > 1;
    }
}
