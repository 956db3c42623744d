//! Reads one command with the catalog: notes its run, and then everything that the run causes.

use super::builtins::only_works_on_files;
use super::families::{plain_name, row_named, without_gnu_prefix};
use super::invocation::{Invocation, describe};
use super::row::Program;
use super::spelling::usual_name;
use super::{
    credential_stores, databases, declared, formatters, irreversible, launchers, publishing, roles,
    scripts, unlisted,
};
use crate::model::{EffectKind, Nature, Run};
use crate::shell::interpreter::{Context, Interpreter, Ran};
use crate::shell::value::{Stream, Value};

/// Notes the effects of running `program` with the arguments `words`.
pub fn invoke(
    interpreter: &mut Interpreter,
    program: &Value,
    words: &[Value],
    stdin: Stream,
) -> Ran {
    let mut run = describe(interpreter, program, words);
    if let Some(usual_name) = usual_name(interpreter, &run.program) {
        run.program = usual_name;
    }
    let name = plain_name(&run.program).to_owned();
    let is_script = is_projects_own(program);
    let row = row_named(&name).filter(|row| !(is_script && row.nature == Nature::Builtin));
    run.nature = row.map_or(Nature::Opaque, |row| row.nature);
    if only_asks(words) && run.nature != Nature::Builtin {
        run.nature = Nature::Transparent;
    }
    let index = interpreter.emit(EffectKind::Run(run));
    let context = Context {
        by: Some(index),
        ..interpreter.context
    };
    interpreter.within(context, |interpreter| {
        let mut call = Invocation::new(interpreter, index, &name, words, stdin);
        call.executes(program);
        read(&mut call, program, row, is_script);
        call.ran
    })
}

/// Has the run at `index` do what the command `words` would. It keeps its own name and arguments, and takes
/// on that command's nature and roles. Unless it is a builtin, that command is also its alias.
pub fn read_as(interpreter: &mut Interpreter, index: usize, words: &[Value], stdin: Stream) -> Ran {
    let (program, arguments) = (&words[0], &words[1..]);
    let row = row_named(&program.text);
    let stand_in = Run {
        nature: row.map_or(Nature::Opaque, |row| row.nature),
        ..describe(interpreter, program, arguments)
    };
    let mut call = Invocation::new(interpreter, index, &program.text, arguments, stdin);
    let own = std::mem::replace(call.run(), stand_in);
    read(&mut call, program, row, false);
    let stand_in = std::mem::replace(call.run(), own);
    let run = call.run();
    run.roles = stand_in.roles;
    if run.nature != Nature::Builtin {
        run.nature = stand_in.nature;
        run.alias = Some(Box::new(stand_in));
    }
    call.ran
}

/// Whether the path is not one where programs are installed. `scripts/test` and `./install` then
/// share only their names with the programs that we know.
fn is_projects_own(program: &Value) -> bool {
    let Some((folder, _name)) = program.text.rsplit_once(['/', '\\']) else {
        return false;
    };
    !folder.ends_with("bin") || matches!(folder, "bin" | "./bin" | r".\bin")
}

/// Whether the only argument asks the program about itself, which then does nothing else.
fn only_asks(words: &[Value]) -> bool {
    matches!(words, [only] if matches!(only.text.as_str(), "--help" | "--version"))
}

fn read(call: &mut Invocation, program: &Value, row: Option<&Program>, is_script: bool) {
    if only_asks(call.words) {
        // A script need not look at its arguments.
        if is_script {
            call.may_change_more();
            scripts::follow(call, program);
        }
        roles::assign(call.run());
        return;
    }
    if let Some(usual_name) = without_gnu_prefix(&call.run().program) {
        call.alias(&[&[Value::known(usual_name)], call.words].concat());
    }
    if only_works_on_files(call) && call.interpreter.rejects_harmlessly(call.words) {
        return;
    }
    // The row comes first, because it finds the alias and the subcommand that patterns look at.
    if let Some(row) = row {
        row.read(call);
    }
    launchers::recognize(call);
    if is_script {
        call.is_opaque();
    }
    unlisted::recognize(call);
    formatters::recognize(call);
    databases::recognize(call);
    irreversible::recognize(call);
    publishing::recognize(call);
    credential_stores::recognize(call);
    roles::assign(call.run());
    declared::apply(call);
    if matches!(call.run().nature, Nature::Opaque | Nature::Reformats) {
        scripts::follow(call, program);
    }
    scripts::note_circumstances(call);
    // From here on, the disk may no longer be as we see it.
    if matches!(call.run().nature, Nature::Opaque | Nature::Sleeps) {
        call.interpreter.disk.disturbed = true;
    }
}
