//! Keeps a message from advising a command that the policy would refuse.

use std::path::Path;

use super::context::Context;
use crate::model::{Run, Word};
use crate::policy::{CommandPattern, Level};

/// Whether a command that only reads would pass, so that another rule may advise it.
pub fn may_advise(cx: &Context, command: &str) -> bool {
    let mut words = shlex::Shlex::new(command).map(|text| Word { text, known: true });
    let program = words.next().map(|word| word.text).unwrap_or_default();
    let run = Run {
        spelled: program.clone(),
        program,
        args: words.collect(),
        ..Run::default()
    };
    let (shell, is_it) = (&cx.policy().shell, |pattern: &CommandPattern| {
        pattern.matches(&run)
    });
    let refusing = cx
        .policy()
        .team_rules
        .iter()
        .filter(|rule| cx.policy().level(&rule.id).unwrap_or(rule.action) >= Level::Ask);
    (shell.read_only
        || shell
            .allow
            .as_ref()
            .is_none_or(|allowed| allowed.iter().any(is_it)))
        && !refusing
            .flat_map(|rule| &rule.command)
            .chain(&shell.deny)
            .any(is_it)
}

/// `lead` and the command, or nothing if that may not be advised.
pub fn as_with(cx: &Context, lead: &str, command: &str) -> String {
    if may_advise(cx, command) {
        format!("{lead} `{command}`")
    } else {
        String::new()
    }
}

pub const PAGE_LINES: usize = 200;

pub const PAGE_BYTES: u64 = 20_000;

/// A command that shows a file, or its start if `large-output` would refuse the whole.
pub fn viewing_command(cx: &Context, path: &Path) -> String {
    let (file, max) = (cx.word(path), cx.policy().output.max_bytes);
    let Some(content) = cx.content(path).filter(|content| content.size > max) else {
        return format!("cat {file}");
    };
    let room = max.min(PAGE_BYTES);
    let line_ends = content
        .bytes
        .iter()
        .zip(0..room)
        .filter(|(byte, _)| **byte == b'\n');
    match line_ends.take(PAGE_LINES).count() {
        0 => format!("head -c {room} {file}"),
        lines => format!("sed -n 1,{lines}p {file}"),
    }
}
