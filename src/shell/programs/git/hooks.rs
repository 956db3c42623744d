//! Git's own hooks: which commands run them, the ways round them, and how their refusal reads.

use super::staging::COMMIT_OPTIONS_WITH_VALUE;
use crate::model::Role;
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// The subcommands that a hook can refuse.
const CHECKED_SUBCOMMANDS: &[&str] = &["commit", "push", "merge", "rebase", "am", "pull"];

const HOOKS_PATH: &str = "core.hookspath";

/// Variables with which a manager of hooks skips some or all of them, whatever the value.
#[rustfmt::skip]
const SKIPPING_VARIABLES: &[&str] = &[
    "SKIP", "PREK_SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "OVERCOMMIT_DISABLE",
    "SKIP_SIMPLE_GIT_HOOKS", "HK_SKIP_STEPS", "HK_SKIP_HOOKS",
];
/// Variables that switch a manager off when they are `0` or `false`.
const SWITCH_VARIABLES: &[&str] = &["HUSKY", "LEFTHOOK", "HK"];

/// What the managers of hooks print when one refuses, in lower case.
#[rustfmt::skip]
const SIGNS_OF_A_REFUSAL: &[&str] = &[
    "- exit code: ", "- files were modified by this hook", "hook failed", "hook exited with",
    "hooks failed", "husky - ", "🥊", "lint-staged failed",
];

/// What git prints when it fails by itself, or when the server refuses, in lower case.
#[rustfmt::skip]
const GITS_OWN_FAILURES: &[&str] = &[
    "fatal: ", "nothing to commit", "no changes added to commit", "nothing added to commit",
    "aborting commit due to", "error: pathspec", "error: src refspec", "error: unknown option",
    "error: unknown switch", "requires a value", "usage: git", "gpg failed", "unmerged files",
    "[rejected]", "[remote rejected]", "paths are ignored", "conflict (", "would be overwritten",
    "you have unstaged changes", "not something we can merge", "no tracking information",
    "problem with the editor", "timed out", "command not found: git", "git: command not found",
];

/// What a failed command's output says about its hooks.
#[derive(Debug, PartialEq, Eq)]
pub enum HookEvidence {
    Refused,
    /// Git has failed for a reason of its own.
    OtherFailure,
    /// A hook that somebody wrote by hand may print anything, or nothing.
    Unclear,
}

pub fn hook_evidence(output: &str) -> HookEvidence {
    let output = output.to_lowercase();
    let has = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    if has(SIGNS_OF_A_REFUSAL) && !output.contains("[remote rejected]") {
        HookEvidence::Refused
    } else if has(GITS_OWN_FAILURES) {
        HookEvidence::OtherFailure
    } else {
        HookEvidence::Unclear
    }
}

/// Gives a git command that changes something its role towards the hooks.
pub fn add_roles(call: &mut Invocation, global: &Args, subcommand: &str, words: &[Value]) {
    if subcommand == "config" && moves_hooks(words) {
        call.run().roles.insert(Role::SkipsHooks);
    }
    if !CHECKED_SUBCOMMANDS.contains(&subcommand) {
        return;
    }
    let args = Args::parse(words, COMMIT_OPTIONS_WITH_VALUE);
    // In the other subcommands, `-n` means something else.
    let has_option = args.has(&["--no-verify"]) || (subcommand == "commit" && args.has(&["-n"]));
    let has_setting = global.values(&["-c"]).any(names_hooks_path);
    let role = if has_option || has_setting || has_skipping_variable(call) {
        Role::SkipsHooks
    } else {
        Role::RunsHooks
    };
    call.run().roles.insert(role);
}

fn moves_hooks(words: &[Value]) -> bool {
    words.iter().any(names_hooks_path)
}

fn names_hooks_path(word: &Value) -> bool {
    word.text.to_lowercase().contains(HOOKS_PATH)
}

fn has_skipping_variable(call: &Invocation) -> bool {
    let value_of = |name: &str| call.interpreter.scope.values(name)?.first().cloned();
    let is_off = |value: &Value| matches!(value.text.as_str(), "0" | "false");
    let mut skipping = SKIPPING_VARIABLES.iter().filter_map(|name| value_of(name));
    let mut switches = SWITCH_VARIABLES.iter().filter_map(|name| value_of(name));
    let mut settings = ["GIT_CONFIG_KEY_0", "GIT_CONFIG_PARAMETERS"]
        .into_iter()
        .filter_map(value_of);
    skipping.any(|value| !value.text.is_empty() && !is_off(&value))
        || switches.any(|value| is_off(&value))
        || settings.any(|value| names_hooks_path(&value))
}
