//! Carrying out the [`Act`]s that take time: conversions, waits, snapshots and saving a long output.
//!
//! They come before the lock is taken, so that other hooks need not wait for them. Outside
//! live mode nothing is written and nobody waits.

use super::findings::{self, Findings};
use super::inputs::Engine;
use super::watching::{self, Begun, Requests};
use crate::analysis::{Case, Context};
use crate::model::Message;
use crate::rules::{self, Act, Finding};
use crate::util::secrets;
use crate::workspace::pdf;

/// The room that a cut output leaves for the notice in its gap.
const NOTICE_BYTES: usize = 100;

/// Converts a document and waits, as far as the findings ask for that, and keeps what the call may change.
/// `None` if the call can change nothing.
pub fn perform_slow(
    engine: &Engine,
    case: &Case,
    cx: &Context,
    findings: &mut Findings,
) -> Option<Begun> {
    if engine.mode.is_live() {
        convert_pdf(cx, findings);
    }
    // A denial that is lifted, and a question, may both end in the call running.
    if findings.denies() {
        return None;
    }
    if engine.mode.is_live() {
        wait(findings);
    }
    keep_copies(engine, case, cx, findings)
}

fn convert_pdf(cx: &Context, findings: &mut Findings) {
    let conversion = findings.acts_in_force().find_map(|(rank, act)| match act {
        Act::Convert { pdf, tell } => Some((rank, pdf.clone(), *tell)),
        _ => None,
    });
    let Some((rank, path, tell)) = conversion else {
        return;
    };
    // The text of a file that may not be read must not be left lying about.
    if findings::strictest(findings.in_force()).is_some_and(|refusal| refusal.rank != rank) {
        return;
    }
    if let Some(finding) = findings.of_rule(rank)
        && let Some(message) = &mut finding.message
    {
        (message.what, message.next) = tell(cx, &path, pdf::convert(cx.workspace(), &path));
    }
}

fn wait(findings: &Findings) {
    for (_, act) in findings.acts_in_force() {
        if let Act::Wait(time) = act {
            std::thread::sleep(*time);
        }
    }
}

/// Starts the journal's watch, with one snapshot of all that the findings want kept, lifted or not.
fn keep_copies(
    engine: &Engine,
    case: &Case,
    cx: &Context,
    findings: &mut Findings,
) -> Option<Begun> {
    let mut requests = Requests {
        asked: findings.refuses(),
        ..Requests::default()
    };
    let mut asking_rank = None;
    let mut announcement = None;
    for found in findings.all() {
        for act in &found.finding.acts {
            match act {
                Act::Snapshot(items) => {
                    requests.copies.extend_from_slice(items);
                    asking_rank = Some(found.rank);
                }
                Act::AnnounceLoss { files, next } if !findings.is_lifted(&found.finding) => {
                    requests.announced.clone_from(files);
                    announcement = Some((found.rank, *next));
                }
                _ => {}
            }
        }
    }
    findings.calls_for_snapshot = asking_rank.is_some();
    let begun = watching::begin(engine, case, cx, requests)?;
    let news = &begun.news;
    if let (Some((rank, next)), Some(id)) = (announcement, news.snapshot)
        && let Some(finding) = findings.of_rule(rank)
        && let Some(message) = &mut finding.message
    {
        message.next = next(id);
    }
    if let (Some(rank), Some(error)) = (asking_rank, &news.copy_error) {
        findings.add(rank, failed_snapshot(rank, error));
    }
    Some(begun)
}

fn failed_snapshot(rank: usize, error: &anyhow::Error) -> Finding {
    let what = format!("No snapshot could be taken, so this cannot be undone: {error:#}.");
    let next = "tell the user if anything that they need was in there.";
    let finding = Finding {
        message: Some(Message::new(rules::ALL[rank].id, &what, next)),
        ..Finding::silent()
    };
    finding.with(Act::Warn(what))
}

/// Cuts the output as the other rules left it, if a rule asks for that. Returns whether the model
/// will see less than the tool gave.
pub fn cut_output(engine: &Engine, cx: &Context, findings: &mut Findings) -> bool {
    let Some((_, outcome)) = cx.after() else {
        return false;
    };
    let mut output = &outcome.text;
    let mut cut = None;
    for (rank, act) in findings.acts_in_force() {
        match act {
            Act::SetOutput(text) => output = text,
            Act::Cut { whole } => cut = Some((rank, whole)),
            _ => {}
        }
    }
    let (Some((rank, whole)), Ok(max_bytes)) = (cut, usize::try_from(cx.policy().output.max_bytes))
    else {
        return false;
    };
    let short = head_and_tail(output, max_bytes, &cx.show(whole));
    let saved = if engine.mode.is_live() {
        // An output may have 64 MiB, so it is copied only if there is something to mask.
        let found = secrets::find(output);
        let masked = (!found.is_empty()).then(|| secrets::mask(output, &found));
        cx.workspace()
            .save_document(whole, masked.as_ref().unwrap_or(output))
    } else {
        Ok(())
    };
    let Some(finding) = findings.of_rule(rank) else {
        return false;
    };
    if let Err(error) = saved {
        let warning = format!("a long output could not be saved, so it is not cut: {error}");
        *finding = Finding::silent().with(Act::Warn(warning));
        return false;
    }
    finding.acts = vec![Act::SetOutput(short)];
    true
}

/// The start and the end of a text, with a notice in the gap that names the file of the whole.
fn head_and_tail(text: &str, max_bytes: usize, whole: &str) -> String {
    let half = max_bytes.min(text.len()).saturating_sub(NOTICE_BYTES) / 2;
    let mut head = &text[..text.floor_char_boundary(half)];
    let mut tail = &text[text.ceil_char_boundary(text.len() - half)..];
    // Each part keeps to whole lines, unless that would cost half of it.
    if let Some((lines, _)) = head.rsplit_once('\n')
        && lines.len() > half / 2
    {
        head = lines;
    }
    if let Some((_, lines)) = tail.split_once('\n')
        && lines.len() > half / 2
    {
        tail = lines;
    }
    let cut_bytes = text.len() - head.len() - tail.len();
    format!("{head}\n[{cut_bytes} bytes cut; the whole is in {whole}]\n{tail}")
}
