//! Tools that run a shell command, although their host does not say so: an MCP server's
//! `execute_command`, `run_terminal_cmd` or `ssh_exec`.
//!
//! Such a tool is known by its name and its arguments together.

use serde_json::Value as Json;

use crate::model::{Call, limits};
use crate::shell::interpreter::Interpreter;
use crate::shell::scope::Dir;
use crate::shell::value::{Stream, Value};
use crate::util::text;

/// A tool that runs commands has one of these words in its name.
#[rustfmt::skip]
const RUNNING_WORDS: &[&str] = &[
    "run", "exec", "execute", "start", "spawn", "launch", "send", "shell", "bash", "sh", "zsh",
    "terminal", "cmd", "command", "ssh",
];
/// With one of these it only talks about a command.
#[rustfmt::skip]
const DESCRIBING_WORDS: &[&str] = &[
    "explain", "validate", "check", "lint", "parse", "suggest", "search", "get", "list", "save", "add",
    "allow", "block", "history", "help",
];
/// With one of these in its name or its server's, its commands are in another language.
#[rustfmt::skip]
const OTHER_LANGUAGES: &[&str] = &[
    "powershell", "pwsh", "vscode", "editor", "vim", "nvim", "emacs", "obsidian", "gdb", "lldb",
    "debugger", "browser", "minecraft", "sql",
];
/// With one of these in its name or its server's, it runs them on another machine.
#[rustfmt::skip]
const REMOTE_WORDS: &[&str] = &[
    "sandbox", "remote", "ssh", "cloud", "container", "docker", "pod", "pods", "kubernetes", "k8s",
    "kubectl", "vm", "daytona", "e2b",
];
#[rustfmt::skip]
const REMOTE_KEYS: &[&str] = &[
    "host", "hostname", "server", "container", "container_id", "containerId", "pod", "sandbox_id",
    "sandboxId", "connectionId",
];

const COMMAND_KEYS: &[&str] = &[
    "command",
    "cmd",
    "command_line",
    "commandLine",
    "shell_command",
];
const SHELLS: &[&str] = &["shell", "bash", "sh", "zsh"];
#[rustfmt::skip]
const DIRECTORY_KEYS: &[&str] = &[
    "cwd", "dir", "directory", "workdir", "working_dir", "workingDir", "working_directory",
    "workingDirectory",
];

/// Notes the effects of the command that `call` runs, if it is such a tool.
pub fn read_command(interpreter: &mut Interpreter, call: &Call) {
    let Some(command) = command_of(call) else {
        return;
    };
    if command.len() > limits::COMMAND_BYTES {
        return;
    }
    let has_remote_key = REMOTE_KEYS.iter().any(|key| call.input.contains_key(*key));
    if has_remote_key || has_word(&call.tool, REMOTE_WORDS) {
        interpreter.context.remote = true;
        interpreter.scope.settings.dir = Dir::unknown();
    } else if let Some(dir) = DIRECTORY_KEYS
        .iter()
        .find_map(|key| call.text_argument(key))
    {
        let path = interpreter.path(&Value::known(dir));
        interpreter.scope.settings.dir = path.map_or_else(Dir::unknown, Dir::Known);
    }
    // Such a tool has its own way of waiting, and of leaving a server running.
    interpreter.context.bounded = true;
    let ran = interpreter.script(&command, Stream::default());
    interpreter.deliver(&ran.out, None);
}

fn command_of(call: &Call) -> Option<String> {
    // An MCP tool is named `mcp__server__tool`.
    let tool = call.tool.rsplit("__").next().unwrap_or_default();
    if !has_word(tool, RUNNING_WORDS)
        || has_word(tool, DESCRIBING_WORDS)
        || has_word(&call.tool, OTHER_LANGUAGES)
    {
        return None;
    }
    let Some(command) = COMMAND_KEYS.iter().find_map(|key| call.input.get(*key)) else {
        return shell_script(call, tool);
    };
    let mut line = command
        .as_str()
        .map(str::to_owned)
        .or_else(|| quoted(command))?;
    if let Some(arguments) = call.input.get("args").and_then(quoted) {
        line = format!("{line} {arguments}");
    }
    Some(line)
}

/// The code that a tool for any language is given, if that is a shell's.
fn shell_script(call: &Call, tool: &str) -> Option<String> {
    let language = call.text_argument("language").unwrap_or(tool);
    if !has_word(language, SHELLS) {
        return None;
    }
    let script = call
        .text_argument("code")
        .or(call.text_argument("script"))?;
    Some(script.to_owned())
}

/// A list of words as a part of a command.
fn quoted(words: &Json) -> Option<String> {
    shlex::try_join(words.as_array()?.iter().filter_map(Json::as_str)).ok()
}

fn has_word(name: &str, words: &[&str]) -> bool {
    text::words_of(name)
        .split(' ')
        .any(|word| words.contains(&word))
}
