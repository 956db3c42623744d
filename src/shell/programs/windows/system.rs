//! Windows' tools for searching, for processes, for disks and for the registry.

use super::cmd::{acts_as, matching, search};
use super::switches::{Switches, switches_in};
use crate::model::{EffectKind, FileKind, Hazard, Nature};
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// `findstr [/s] PATTERNS [FILE…]`. Spaces part the patterns, unless `/c:` gives one.
pub fn findstr(call: &mut Invocation) {
    let given = Switches::of(call.words);
    let mut operands = given.operands.iter();
    let phrase = call
        .words
        .iter()
        .find_map(|word| Some(switches_in(word)?.first()?.strip_prefix("c:")?.to_owned()));
    let Some(pattern) = phrase.or_else(|| Some(operands.next()?.text.replace(' ', "|"))) else {
        return;
    };
    let interpreter = &*call.interpreter;
    let files = operands.map(|operand| {
        let below = search(
            interpreter,
            &interpreter.windows_path(operand),
            FileKind::File,
            usize::MAX,
        );
        below
            .filter(|_| given.has(&["s"]))
            .unwrap_or_else(|| matching(interpreter, operand))
    });
    let files = files.collect();
    let shown = match (given.has(&["m"]), given.has(&["v"])) {
        (true, _) => "-liE",
        (false, true) => "-viE",
        (false, false) => "-iE",
    };
    acts_as(call, &["grep", shown, "-e", &pattern], files);
}

/// `taskkill /im NAME` ends every process of that name, unless `/fi` narrows them.
pub fn taskkill(call: &mut Invocation) {
    let is_image_switch = |word: &Value| {
        word.text
            .trim_start_matches(['/', '-'])
            .eq_ignore_ascii_case("im")
    };
    let images = call
        .words
        .windows(2)
        .filter(|pair| is_image_switch(&pair[0]));
    let names: Vec<Value> = images
        .map(|pair| Value::known(pair[1].text.to_lowercase().trim_end_matches(".exe")))
        .collect();
    if names.is_empty() || Switches::of(call.words).has(&["fi", "s"]) {
        acts_as(call, &["kill", "-TERM"], Vec::new());
    } else {
        acts_as(call, &["killall"], names);
    }
}

/// Other programs have this name too, but only Windows' is given a drive.
pub fn format(call: &mut Invocation) {
    let is_drive = |word: &Value| matches!(word.text.trim_end_matches(['\\', '/']).as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic());
    if call.words.iter().any(is_drive) {
        call.interpreter.ruin("format or repartition a disk");
    }
}

/// It takes its commands from its input.
pub fn diskpart(call: &mut Invocation) {
    const DESTROYING: &[&str] = &["clean", "format", "delete", "convert"];

    let script = call.take_stdin().text.to_lowercase();
    let mut verbs = script
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    if verbs.any(|verb| DESTROYING.contains(&verb)) {
        call.interpreter.ruin("format or repartition a disk");
    }
}

/// `reg delete KEY` takes all that is below the key, and `vssadmin delete` the machine's restore points.
pub fn delete_subcommand(call: &mut Invocation) {
    let given = Switches::of(call.words);
    let subcommand = given.operands.first().map(|word| word.text.to_lowercase());
    let what = match (call.name, subcommand.as_deref()) {
        (_, Some("query" | "list")) => {
            call.run().nature = Nature::Transparent;
            return;
        }
        ("reg", Some("delete")) if !given.has(&["v", "ve"]) => {
            "delete keys of the Windows registry"
        }
        ("vssadmin", Some("delete")) => "delete the machine's shadow copies",
        _ => return,
    };
    call.interpreter
        .emit(EffectKind::Hazard(Hazard::Irreversible(what)));
}
