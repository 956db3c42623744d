//! Commands for a message to advise.
//!
//! A refusal must give a next step that would itself pass. So a rule asks [`may_advise`] before it
//! names a command, or words its advice with [`if_allowed`].

use std::path::Path;

use super::context::Context;
use crate::model::Run;
use crate::policy::Level;
use crate::shell;

/// The most of a large file that an advised command shows.
pub const PAGE_BYTES: u64 = 20_000;
const PAGE_LINES: usize = 200;

/// Whether the policy lets a command pass, given that it only reads.
pub fn may_advise(cx: &Context, command: &str) -> bool {
    let run = shell::plain_run(shlex::Shlex::new(command));
    is_allowed(cx, &run) && !is_denied(cx, &run)
}

fn is_allowed(cx: &Context, run: &Run) -> bool {
    let shell = &cx.policy().shell;
    let Some(allowed) = &shell.allow else {
        return true;
    };
    shell.read_only || allowed.iter().any(|pattern| pattern.matches(run))
}

fn is_denied(cx: &Context, run: &Run) -> bool {
    let policy = cx.policy();
    policy
        .team_rules
        .iter()
        .filter(|rule| policy.level_of(rule) >= Level::Ask && !rule.except.has_command(run))
        .flat_map(|rule| &rule.command)
        .chain(&policy.shell.deny)
        .any(|pattern| pattern.matches(run))
}

/// A clause of `lead` and the command, or nothing if the command may not be advised.
pub fn if_allowed(cx: &Context, lead: &str, command: &str) -> String {
    if !may_advise(cx, command) {
        return String::new();
    }
    format!("{lead} `{command}`")
}

/// A clause that says how to view a file, such as ", as with `cat a.md`". It may be empty.
pub fn how_to_view(cx: &Context, path: &Path) -> String {
    if_allowed(cx, ", as with", &viewing_command(cx, path))
}

/// A command that shows a file, or its start if `large-output` would refuse the whole.
fn viewing_command(cx: &Context, path: &Path) -> String {
    let file = cx.word(path);
    let max_bytes = cx.policy().output.max_bytes;
    let Some(content) = cx.content(path).filter(|content| content.size > max_bytes) else {
        return cx
            .dialect()
            .choose(format!("cat {file}"), format!("Get-Content {file}"));
    };
    let page_bytes = max_bytes.min(PAGE_BYTES);
    let whole_lines = content
        .bytes
        .iter()
        .take(page_bytes as usize)
        .filter(|&&byte| byte == b'\n')
        .take(PAGE_LINES)
        .count();
    if whole_lines == 0 {
        return cx.dialect().choose(
            format!("head -c {page_bytes} {file}"),
            format!("(Get-Content -Raw {file}).Substring(0, {page_bytes})"),
        );
    }
    cx.dialect().choose(
        format!("sed -n 1,{whole_lines}p {file}"),
        format!("Get-Content {file} -TotalCount {whole_lines}"),
    )
}
