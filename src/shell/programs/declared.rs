//! The effects of programs that a policy describes in `[[program]]` tables.
//!
//! A [`Declaration`] is applied after the built-in rows, with the same behaviours. It can always
//! add an effect, a hazard or a role. It makes a run harmless, as `read-only` and `wrapper` do, only
//! where the catalog found no harm, so that it never weakens a built-in row.

use std::path::Path;

use super::behavior::{CHANGE, Wrapped};
use super::formatters;
use super::invocation::Invocation;
use crate::model::{
    Declaration, DeclaredPath, EffectKind, FileKind, Hazard, Nature, ProgramKind, Role, View,
    WriteKind,
};
use crate::shell::args::Args;
use crate::shell::interpreter::Interpreter;
use crate::shell::pattern::is_preview;
use crate::shell::value::Value;

/// A run with one of these roles changes something, although it may have no effect that says so.
const CHANGING_ROLES: &[Role] = &[
    Role::Installs,
    Role::ChangesDependencies,
    Role::ChangesDatabase,
    Role::ChangesRepository,
    Role::Unpacks,
];

/// Applies every declaration that is about this call.
pub fn apply(call: &mut Invocation) {
    let declared = call.interpreter.declared;
    let declarations = declared.declarations_for(call.run());
    if declarations.is_empty() {
        return;
    }
    // Harm comes first, so that one layer's `read-only` cannot hide what another declares.
    if !is_preview(call.run(), &[]) {
        for declaration in &declarations {
            add_effects(call, declaration);
        }
    }
    if is_known_to_change_something(call) {
        return;
    }
    if let Some(wrapper) = most_specific(&declarations, ProgramKind::Wrapper) {
        wrap(call, wrapper);
    }
    let is_read_only = most_specific(&declarations, ProgramKind::ReadOnly).is_some();
    if is_read_only && call.run().nature == Nature::Opaque {
        call.run().nature = Nature::Transparent;
    }
}

/// Of the declarations of one kind, the one that names the most of the command.
fn most_specific<'d, 'p>(
    declarations: &'d [Declaration<'p>],
    kind: ProgramKind,
) -> Option<&'d Declaration<'p>> {
    declarations
        .iter()
        .filter(|declaration| declaration.kind == Some(kind))
        .min_by_key(|declaration| declaration.words_after)
}

fn add_effects(call: &mut Invocation, declaration: &Declaration) {
    match declaration.kind {
        Some(ProgramKind::Irreversible) => {
            let hazard = Hazard::DeclaredIrreversible(declaration.command.clone());
            call.interpreter.emit(EffectKind::Hazard(hazard));
        }
        Some(ProgramKind::Publish) => {
            let hazard = Hazard::DeclaredPublish(declaration.command.clone());
            call.interpreter.emit(EffectKind::Hazard(hazard));
        }
        Some(ProgramKind::Test) => call.run().roles.insert(Role::Test),
        Some(ProgramKind::ReadOnly | ProgramKind::Wrapper) | None => {}
    }
    for file in files(call, declaration, declaration.deletes) {
        call.interpreter.delete(&file, true);
    }
    for file in files(call, declaration, declaration.writes) {
        write(call, &file);
    }
}

/// The arguments that follow the declared command.
fn words_after<'w>(words: &'w [Value], declaration: &Declaration) -> &'w [Value] {
    // They are counted from the end, because an alias ends with the same words as its run.
    &words[words.len().saturating_sub(declaration.words_after)..]
}

fn files(call: &Invocation, declaration: &Declaration, paths: &[DeclaredPath]) -> Vec<Value> {
    let mut files = Vec::new();
    for path in paths {
        match path {
            DeclaredPath::Operands => {
                let words = words_after(call.words, declaration);
                files.extend(Args::parse(words, &declaration.valued).operands);
            }
            DeclaredPath::Fixed(path) => {
                files.extend(fixed_file(call.interpreter, declaration.project, path));
            }
        }
    }
    files
}

/// A path from the policy as a word. `None` for one below `~` if there is no home directory.
fn fixed_file(interpreter: &Interpreter, project: &Path, path: &str) -> Option<Value> {
    // On another machine, our own folders mean nothing.
    if path.starts_with('/') || interpreter.context.remote {
        return Some(Value::unquoted(path));
    }
    let (folder, path) = match path.strip_prefix("~/") {
        Some(below_home) => (interpreter.disk.real.home()?, below_home),
        None => (project, path),
    };
    // Only the declared part may hold wildcards.
    let mut file = Value::known(format!("{}/", folder.display()));
    file.append(Value::unquoted(path));
    Some(file)
}

/// We do not know how the program writes, so what exists is changed, and not replaced.
fn write(call: &mut Invocation, file: &Value) {
    let Some(path) = call.interpreter.path(file) else {
        call.interpreter.write(file, CHANGE);
        return;
    };
    let kind = match call.interpreter.disk.kind(&path) {
        None if file.text.ends_with('/') => &WriteKind::MakeDirectory,
        None if file.pattern.is_none() => &WriteKind::Create,
        Some(FileKind::Directory) => {
            call.run().roles.insert(Role::Unpacks);
            &WriteKind::Create
        }
        _ => CHANGE,
    };
    call.interpreter.write(file, kind);
}

/// Whether a built-in row, or a declaration, has found that the call does more than read.
fn is_known_to_change_something(call: &mut Invocation) -> bool {
    let own_effects = &call.interpreter.effects.list[call.index + 1..];
    if !own_effects.iter().all(|effect| only_reads(&effect.kind)) {
        return true;
    }
    let run = call.run();
    let mut spellings = run.spellings();
    spellings.any(|run| CHANGING_ROLES.iter().any(|&role| run.has_role(role)))
}

fn only_reads(effect: &EffectKind) -> bool {
    match effect {
        EffectKind::Read(read) => read.view != View::Uploaded,
        EffectKind::Variable(_) => true,
        _ => false,
    }
}

fn wrap(call: &mut Invocation, declaration: &Declaration) {
    let run = call.run();
    // In `acme run prettier --write`, the option that suggests a formatter is not the wrapper's.
    let seems_to_format = run.nature == Nature::Reformats && !formatters::is_known(run);
    if run.nature != Nature::Opaque && !seems_to_format {
        return;
    }
    let words = words_after(call.words, declaration);
    let args = Args::leading(after_own_options(words), &declaration.valued);
    Wrapped::after_settings(&args.operands).start(call);
}

/// Skips `--env prod` in `--env prod -- make`, since we cannot know which options take a value.
fn after_own_options(words: &[Value]) -> &[Value] {
    let mut may_be_value = false;
    for (index, word) in words.iter().enumerate() {
        if word.text == "--" {
            return &words[index..];
        }
        let is_option = word.text.starts_with('-');
        if !is_option && !may_be_value {
            break;
        }
        may_be_value = is_option && !word.text.contains('=');
    }
    words
}
