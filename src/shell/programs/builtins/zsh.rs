//! The builtins that only zsh has, and those that switch how words are expanded.

use crate::shell::args::Args;
use crate::shell::disk;
use crate::shell::options::Expansion;
use crate::shell::programs::invocation::Invocation;
use crate::shell::scope::Settings;
use crate::shell::value::Value;

/// `noglob COMMAND…`, whose words are taken as they are.
pub fn noglob(call: &mut Invocation) {
    let mut words = call.words.to_vec();
    for word in &mut words {
        if let Some(pattern) = word.pattern.take() {
            word.text = disk::unescape(&pattern);
        }
    }
    call.wraps(&words);
}

/// `print [-l] WORD…`
pub fn print(call: &mut Invocation) {
    call.ran.cannot_fail = true;
    let args = call.leading(&["-u", "-f", "-v", "-C"]);
    if !args.has_only(&["-l", "-r", "-n", "-N", "-R"]) {
        return;
    }
    let mut words = Vec::new();
    for word in &args.operands {
        words.extend(call.interpreter.spell_out(word));
    }
    let separator = if args.has(&["-l", "-N"]) { "\n" } else { " " };
    call.ran.out = Value::join(&words, separator).into();
    call.ran.out.text.push('\n');
}

/// `setopt NAME…`, `unsetopt NAME…` and bash's `shopt -s NAME…`
pub fn set_options(call: &mut Invocation, args: &Args) {
    if call.name == "shopt" && !args.has(&["-s", "-u"]) {
        return;
    }
    let on = call.name == "setopt" || args.has(&["-s"]);
    for name in &args.operands {
        set_option(&mut call.interpreter.scope.settings, &name.text, on);
    }
}

/// zsh ignores case and underscores in an option's name, and takes a leading `no` for the opposite.
pub fn set_option(settings: &mut Settings, name: &str, on: bool) {
    let name = name.replace('_', "").to_ascii_lowercase();
    let (name, on) = match name.strip_prefix("no") {
        Some(opposite) if name != "nomatch" => (opposite, !on),
        _ => (name.as_str(), on),
    };
    match name {
        "clobber" => settings.no_clobber = !on,
        "unset" => settings.no_unset = !on,
        "errexit" => settings.exit_on_error = on,
        "pipefail" => settings.pipe_fail = on,
        _ => settings.expansion.set(name, on),
    }
}

/// `emulate sh`
pub fn emulate(call: &mut Invocation, args: &Args) {
    if args.has(&["-c"]) {
        call.is_opaque();
    } else if let Some(shell) = args.operands.first() {
        call.interpreter.scope.settings.expansion = Expansion::of_program(&shell.text);
    }
}

/// Whether the command does nothing but work on the files that it is given, or that are below them.
pub fn only_works_on_files(call: &Invocation) -> bool {
    const PROGRAMS: &[&str] = &["rm", "unlink", "mv", "cp", "truncate"];

    PROGRAMS.contains(&call.name)
}
