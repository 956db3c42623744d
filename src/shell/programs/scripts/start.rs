//! Decides whether a command starts a script, and which file of this folder reads it.

use super::{just, make, node, powershell_file, questions, shell_file};
use crate::model::{EffectKind, Hazard};
use crate::shell::interpreter::{Context, Ran};
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// Reads the script that a command starts. Returns `None` if there is none that can be read.
type Reader = fn(&mut Invocation) -> Option<Ran>;

/// The variables by which frameworks choose their settings, and with those their database.
const ENVIRONMENT_VARIABLES: &[&str] = &[
    "NODE_ENV",
    "RAILS_ENV",
    "RACK_ENV",
    "MIX_ENV",
    "APP_ENV",
    "ENV",
    "DATABASE_URL",
    "DJANGO_SETTINGS_MODULE",
    "COMPOSE_FILE",
    "COMPOSE_PROJECT_NAME",
];
const TEST_WORDS: &[&str] = &["test", "tests", "testing", "testdb", "e2e"];

/// Reads the script that the command starts, if scripts are followed. Otherwise notes that there may be one.
///
/// The run stays opaque either way, since a script may do much that its text does not show.
pub fn follow(call: &mut Invocation, program: &Value) {
    if call.interpreter.context.remote {
        return;
    }
    let Some(read) = reader_for(call, program) else {
        return;
    };
    if !call.interpreter.follows_scripts() {
        call.interpreter.effects.may_start_script = true;
        return;
    }
    let context = Context {
        after: Some(call.index),
        ..call.interpreter.context
    };
    let outer = std::mem::replace(&mut call.interpreter.context, context);
    let ran = read(call);
    call.interpreter.context = outer;
    let Some(ran) = ran else {
        return;
    };
    call.ran.out.append(ran.out);
    call.ran.proves = ran.proves.or(call.ran.proves);
    if call.interpreter.is_in_script() {
        call.ran.is_question = ran.is_question;
        call.ran.succeeds = ran.succeeds;
        call.ran.leaves = ran.leaves;
    } else {
        let proofs = &mut call.interpreter.scripts.proofs;
        proofs.insert(call.index, ran.proves);
    }
}

fn reader_for(call: &Invocation, program: &Value) -> Option<Reader> {
    Some(match call.name {
        "node" if call.words.first().is_some_and(|it| it.text == "--run") => node::read_node_run,
        "npm" | "pnpm" | "yarn" | "bun" => node::read,
        "run-s" | "run-p" | "npm-run-all" | "npm-run-all2" => node::read_several,
        "turbo" | "lerna" => node::read_in_workspace,
        "concurrently" => node::read_concurrent,
        "make" | "gmake" => make::read,
        "just" => just::read,
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" => shell_file::read_operand,
        "source" | "." => shell_file::read_sourced,
        "pwsh" | "powershell" => powershell_file::read_operand,
        _ if powershell_file::is_named_as_one(program) => powershell_file::read_executed,
        _ if program.text.contains('/') && !program.unknown => shell_file::read_executed,
        _ => return None,
    })
}

/// Notes what matters about a command only within a script: whether it is a question, and whether it is
/// aimed at what the tests use.
pub fn note_circumstances(call: &mut Invocation) {
    if !call.interpreter.is_in_script() {
        return;
    }
    call.ran.succeeds = call.ran.succeeds.or(questions::known_answer(call));
    call.ran.is_question |= call.ran.succeeds.is_none() && questions::is_question(call);
    if !is_aimed_at_tests(call) {
        return;
    }
    // A database or a volume that is there for the tests is meant to be wiped, so no loss is certain.
    for effect in &mut call.interpreter.effects.list[call.index..] {
        if matches!(
            effect.kind,
            EffectKind::Sql(_) | EffectKind::Hazard(Hazard::Irreversible(_))
        ) {
            effect.certain = false;
        }
    }
}

/// True for `dropdb app_test`, `dotenv -e .env.test -- …` and `NODE_ENV=test …`.
fn is_aimed_at_tests(call: &Invocation) -> bool {
    let scope = &call.interpreter.scope;
    let mut environment = ENVIRONMENT_VARIABLES
        .iter()
        .filter_map(|name| scope.values(name));
    call.words.iter().any(mentions_tests)
        || environment.any(|values| values.iter().any(mentions_tests))
}

fn mentions_tests(word: &Value) -> bool {
    let mut parts = word.text.split(|c: char| !c.is_ascii_alphanumeric());
    parts.any(|part| TEST_WORDS.contains(&part))
}
