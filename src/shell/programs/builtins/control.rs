//! Builtins that decide what runs next, or that run further shell code.

use std::path::Path;

use crate::model::{EffectKind, Lines, Nature, View};
use crate::shell::interpreter::Leave;
use crate::shell::programs::invocation::{Invocation, script_of};
use crate::shell::value::Value;
use crate::util::paths;

pub fn succeed(call: &mut Invocation) {
    call.ran.cannot_fail = true;
}

/// `exit`, `return`, `break` and `continue`.
pub fn leave(call: &mut Invocation) {
    let status_is_zero = call.words.first().is_some_and(|status| status.text == "0");
    let leave = match call.name {
        "exit" if status_is_zero => Leave::Shell,
        "exit" => Leave::Failing,
        "return" => Leave::Function,
        _ => Leave::Loop,
    };
    call.ran.leaves = Some(leave);
    if call.interpreter.context.conditional {
        // Without a status, `exit` may well succeed.
        let may_succeed = call.name == "exit" && call.words.is_empty();
        let jump = if may_succeed { Leave::Shell } else { leave };
        call.interpreter.note_possible_jump(jump);
    }
}

/// After `wait`, the jobs that were put in the background no longer outlive the call.
pub fn wait(call: &mut Invocation) {
    for index in std::mem::take(&mut call.interpreter.jobs) {
        if let EffectKind::Run(run) = &mut call.interpreter.effects.list[index].kind {
            run.detached = false;
        }
    }
}

/// `trap HANDLER SIGNAL…`. The handler is read where it is set, as something that may run.
pub fn trap(call: &mut Invocation) {
    let args = call.leading(&[]);
    let [handler, _signal, ..] = args.operands.as_slice() else {
        return;
    };
    call.interpreter.context.conditional = true;
    call.starts(|interpreter, stdin| script_of(interpreter, handler, stdin));
    // That `trap` succeeded says nothing of its handler.
    call.ran.proves = Some(call.index);
    call.ran.is_question = false;
    call.ran.succeeds = None;
}

/// Unlike `sh -c`, `eval` runs its script in this shell, so what the script sets lasts.
pub fn eval(call: &mut Invocation) {
    let script = Value::join(call.words, " ");
    call.executes(&script);
    call.mark_as_wrapper();
    let stdin = call.take_stdin();
    call.ran = call
        .interpreter
        .deeper(|interpreter| script_of(interpreter, &script, stdin));
}

/// `source FILE`. We note that the file is read, and leave what is in it to `scripts/`.
pub fn source(call: &mut Invocation) {
    let Some(file) = call.words.first() else {
        return;
    };
    let script = match file.text.as_str() {
        "/dev/stdin" => call.take_stdin(),
        _ => call.interpreter.read(file, Lines::All, View::Shown, None),
    };
    if script.downloaded {
        call.runs_download();
    }
    if only_sets_variables(file) {
        call.run().nature = Nature::Transparent;
        // Tools write `activate`, but people write the others, and may put any command there.
        if !file.text.ends_with("activate") {
            call.may_change_more();
        }
    }
}

/// Whether, going by its name, a script activates an environment or loads settings.
fn only_sets_variables(script: &Value) -> bool {
    let name = paths::name(Path::new(&script.text));
    name == "activate" || name.contains(".env") || name.ends_with("rc") || name.ends_with("profile")
}
