//! The acts that take time, carried out before the lock is taken.

use super::Engine;
use super::findings::{self, Findings};
use crate::analysis::Context;
use crate::model::Message;
use crate::rules::{Act, Finding};
use crate::util::secrets;
use crate::workspace::pdf;

/// Returns whether a snapshot was called for.
pub fn perform_slow(engine: &Engine, cx: &Context, findings: &mut Findings) -> bool {
    if engine.snapshots.is_some() {
        convert(cx, findings);
    }
    // A denial that is lifted, and a question, may both end in the call running.
    if findings.denies() {
        return false;
    }
    let (mut keep, mut asking_rule) = (Vec::new(), None);
    for found in findings.all() {
        for act in &found.finding.acts {
            match act {
                Act::Snapshot(items) => {
                    keep.extend(items.iter().cloned());
                    asking_rule = Some((found.rank, found.rule().id));
                }
                Act::Wait(time)
                    if engine.snapshots.is_some() && !findings.is_lifted(&found.finding) =>
                {
                    std::thread::sleep(*time)
                }
                _ => {}
            }
        }
    }
    let (Some((rank, rule)), Some(call)) = (asking_rule, cx.before()) else {
        return false;
    };
    let reason = format!(
        "{} {}",
        secrets::excerpt(&call.tool, 100),
        super::record::summary(call, cx.effects(), cx.workspace())
    );
    if let Some(Err(error)) = engine
        .snapshots
        .map(|snapshots| snapshots.take(&keep, &reason, engine.now, cx.workspace()))
    {
        let what = format!("No snapshot could be taken, so this cannot be undone: {error:#}.");
        let message = Some(Message::new(
            rule,
            &what,
            "tell the user if anything that they need was in there.",
        ));
        findings.add(
            rank,
            Finding {
                message,
                ..Finding::silent()
            }
            .with(Act::Warn(what)),
        );
    }
    true
}

fn convert(cx: &Context, findings: &mut Findings) -> Option<()> {
    let (rank, path, tell) = findings.acts_in_force().find_map(|(rank, act)| match act {
        Act::Convert { pdf, tell } => Some((rank, pdf.clone(), *tell)),
        _ => None,
    })?;
    // The text of a file that may not be read must not be left lying about.
    if findings::strictest(findings.in_force()).is_some_and(|refusal| refusal.rank != rank) {
        return None;
    }
    let message = findings.of_rule(rank)?.message.as_mut()?;
    (message.what, message.next) = tell(cx, &path, pdf::convert(cx.workspace(), &path));
    Some(())
}

/// Cuts the output as the other rules left it. `Some` if the model will see less than the tool gave.
pub fn cut_output(engine: &Engine, cx: &Context, findings: &mut Findings) -> Option<()> {
    let (mut output, mut cut) = (&cx.after()?.1.text, None);
    for (rank, act) in findings.acts_in_force() {
        match act {
            Act::SetOutput(text) => output = text,
            Act::Cut { whole } => cut = Some((rank, whole)),
            _ => {}
        }
    }
    let (rank, whole) = cut?;
    let short = head_and_tail(
        output,
        usize::try_from(cx.policy().output.max_bytes).ok()?,
        &cx.show(whole),
    );
    let save = || {
        cx.workspace()
            .save_document(whole, &secrets::mask(output, &secrets::find(output)))
    };
    let saved = if engine.snapshots.is_some() {
        save()
    } else {
        Ok(())
    };
    let finding = findings.of_rule(rank)?;
    if let Err(error) = saved {
        *finding = Finding::silent().with(Act::Warn(format!(
            "a long output could not be saved, so it is not cut: {error}"
        )));
        return None;
    }
    finding.acts = vec![Act::SetOutput(short)];
    Some(())
}

/// Whole lines where there are any, with a notice in the gap.
fn head_and_tail(text: &str, max: usize, whole: &str) -> String {
    const NOTICE_BYTES: usize = 100;
    let half = max.min(text.len()).saturating_sub(NOTICE_BYTES) / 2;
    let (head, tail) = (
        &text[..text.floor_char_boundary(half)],
        &text[text.ceil_char_boundary(text.len() - half)..],
    );
    let head = head
        .rsplit_once('\n')
        .map(|(lines, _)| lines)
        .filter(|it| it.len() > half / 2)
        .unwrap_or(head);
    let tail = tail
        .split_once('\n')
        .map(|(_, lines)| lines)
        .filter(|it| it.len() > half / 2)
        .unwrap_or(tail);
    format!(
        "{head}\n[{} bytes cut; the whole is in {whole}]\n{tail}",
        text.len() - head.len() - tail.len()
    )
}
