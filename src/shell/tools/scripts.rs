//! The second reading of a call, which goes on into the scripts that it starts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::actions::note_action;
use crate::model::{
    Action, Call, DeclaredPrograms, Effect, EffectKind, Effects, GitAction, ScriptReading,
    StartedScript,
};
use crate::shell::disk::Disk;
use crate::shell::interpreter::Interpreter;

/// A longer command is not read twice.
const MAX_COMMAND_BYTES: usize = 256 << 10;

/// What `call` would do if it ran in `cwd`, with its scripts. `None` if no script could be read.
pub fn read_with_scripts(
    call: &Call,
    cwd: &Path,
    disk: &dyn Disk,
    declared: &dyn DeclaredPrograms,
) -> Option<ScriptReading> {
    if matches!(&call.action, Action::Shell(shell) if shell.command.len() > MAX_COMMAND_BYTES) {
        return None;
    }
    let mut interpreter = Interpreter::new(disk, cwd);
    interpreter.declared = declared;
    interpreter.follow_scripts();
    note_action(&mut interpreter, call, cwd);
    let effects = interpreter.effects;
    if effects.list.iter().all(|effect| effect.script.is_none()) {
        return None;
    }
    Some(ScriptReading {
        scripts: started_scripts(&effects, &interpreter.scripts.proofs),
        files: interpreter.scripts.files,
        effects: without_doubtful(effects),
    })
}

fn started_scripts(
    effects: &Effects,
    proofs: &BTreeMap<usize, Option<usize>>,
) -> Vec<StartedScript> {
    let mut scripts = Vec::new();
    for (&start, &last_proven) in proofs {
        let Some(starter) = effects.run_at(start) else {
            continue;
        };
        let mut script = StartedScript {
            starter: starter.clone(),
            proven: Vec::new(),
            unproven: Vec::new(),
        };
        let chain = effects.chain(last_proven);
        let proven: BTreeSet<usize> = chain.take_while(|&index| index > start).collect();
        let later = effects.list.iter().enumerate().skip(start + 1);
        for (index, effect) in later.take_while(|(_, effect)| effect.script == Some(start)) {
            let EffectKind::Run(run) = &effect.kind else {
                continue;
            };
            if proven.contains(&index) {
                script.proven.push(run.clone());
            } else if effect.certain {
                script.unproven.push(run.clone());
            }
        }
        scripts.push(script);
    }
    scripts
}

/// Leaves out what a script may not do, and renumbers the rest.
fn without_doubtful(mut effects: Effects) -> Effects {
    let all = std::mem::take(&mut effects.list);
    let mut kept = 0;
    // Where each effect is in the new list, if it stays.
    let mut places = Vec::with_capacity(all.len());
    // The same, but an effect that goes is stood in for by the run that had to succeed before it.
    let mut stand_ins: Vec<Option<usize>> = Vec::with_capacity(all.len());
    for effect in &all {
        if counts(effect) {
            places.push(Some(kept));
            stand_ins.push(Some(kept));
            kept += 1;
        } else {
            places.push(None);
            stand_ins.push(effect.after.and_then(|after| stand_ins[after]));
        }
    }
    for effect in all.into_iter().filter(counts) {
        effects.list.push(Effect {
            by: effect.by.and_then(|by| places[by]),
            after: effect.after.and_then(|after| stand_ins[after]),
            script: effect.script.and_then(|starter| places[starter]),
            ..effect
        });
    }
    effects.proven = effects.proven.and_then(|proven| stand_ins[proven]);
    effects
}

fn counts(effect: &Effect) -> bool {
    effect.certain || effect.script.is_none() || keeps_files(&effect.kind)
}

/// A step that may have saved a file makes the loss of that file uncertain, so it has to stay.
fn keeps_files(kind: &EffectKind) -> bool {
    match kind {
        EffectKind::Copy { .. } => true,
        EffectKind::Git(git) => matches!(git.action, GitAction::Stash { .. }),
        _ => false,
    }
}
