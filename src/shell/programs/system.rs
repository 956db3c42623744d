//! Programs that report on the system, and those that list and end processes.
//!
//! Killing by name is a hazard when the name could be that of the agent's own host. A list of such
//! processes is marked with a [`Report`], so that `kill $(pgrep node)` is seen to do the same.

use super::invocation::Invocation;
use super::row::Program;
use crate::model::{EffectKind, Hazard, Nature};
use crate::shell::args::Args;
use crate::shell::value::{Report, Value};

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&[
        "which", "whereis", "whoami", "id", "groups", "uname", "hostname", "file", "stat", "du",
        "tree", "man", "seq", "expr", "bc", "cal", "locale", "nproc", "arch", "tty", "getent",
        "ldd", "nm", "objdump", "readelf", "lsblk", "lscpu", "pdfinfo", "toolrail",
    ]),
    Program::status(&[
        "jobs",
        "top",
        "uptime",
        "free",
        "df",
        "date",
        "lsof",
        "ss",
        "netstat",
        "journalctl",
        "dmesg",
        "nvidia-smi",
        "squeue",
        "pg_isready",
    ]),
    Program::status(&["ps"]).code(ps),
    Program::status(&["pgrep", "pidof"]).code(find_by_name),
    Program::sleeping(&["sleep"]),
    Program::transparent(&["printenv"])
        .code(printenv)
        .example("printenv HOME", &["variable HOME"]),
    Program::opaque(&["kill"])
        .code(kill)
        .example("kill -9 -1", &["ruin"]),
    Program::opaque(&["pkill", "killall"])
        .code(kill_by_name)
        .example("pkill -KILL node", &["irreversible"]),
    Program::opaque(&["killall5"])
        .code(kill_everything)
        .example("killall5 -9", &["ruin"]),
];

/// What the hosts' own processes are called.
const AGENT_PROCESSES: &[&str] = &[
    "node",
    "nodejs",
    "bun",
    "python",
    "python3",
    "claude",
    "codex",
    "gemini",
    "opencode",
    "openhands",
    "hermes",
    "dsh",
    "tmux",
    "tmux: server",
    "screen",
    "zellij",
    "sshd",
    "mosh-server",
    "terminal",
    "iterm2",
    "ghostty",
    "alacritty",
    "kitty",
    "wezterm-gui",
    "konsole",
    "gnome-terminal-server",
    "windowserver",
    "loginwindow",
    "bash",
    "zsh",
    "pwsh",
    "powershell",
];
/// Patterns that match the name of any process.
const ANY_PROCESS: &[&str] = &["", ".", ".*", "^", ".+"];

/// Whether a regular expression for a process's name, such as `[n]ode|vite`, names a host.
pub fn names_the_agent(pattern: &str) -> bool {
    pattern.split('|').any(is_agent_process)
}

fn is_agent_process(pattern: &str) -> bool {
    let name = pattern
        .trim_matches(['^', '$', '(', ')', '.', '*'])
        .replace(['[', ']'], "")
        .to_lowercase();
    let python_minor = name.strip_prefix("python3.");
    AGENT_PROCESSES.contains(&name.as_str())
        || python_minor.is_some_and(|minor| minor.parse::<u8>().is_ok())
}

fn operands_name_the_agent(args: &Args) -> bool {
    args.operands.iter().any(|name| names_the_agent(&name.text))
}

fn printenv(call: &mut Invocation) {
    let names = call.args(&[]).operands;
    if names.is_empty() {
        call.interpreter.emit(EffectKind::Variable(None));
    }
    for name in names {
        call.interpreter.emit(EffectKind::Variable(Some(name.text)));
    }
}

fn ps(call: &mut Invocation) {
    call.ran.out.report = Some(Report::Processes);
}

fn find_by_name(call: &mut Invocation) {
    if operands_name_the_agent(&call.args(&["-u", "-P"])) {
        call.ran.out.report = Some(Report::AgentProcesses);
    }
}

fn kill(call: &mut Invocation) {
    let only_probes = call.words.first().is_some_and(|signal| signal.text == "-0");
    // The shell's parent is the host.
    if !only_probes
        && call.words.iter().any(|word| word.text == "$PPID")
        && !call.interpreter.context.remote
    {
        let hazard = Hazard::Irreversible("kill the agent's own host");
        call.interpreter.emit(EffectKind::Hazard(hazard));
    }
    if call.words.iter().any(lists_agent_processes) {
        may_kill_the_agent(call);
    }
    // The signal comes first, so only a `-1` after it means every process.
    let signal_words = match call.words.first().map(|word| word.text.as_str()) {
        Some("-0" | "-l" | "-L") => {
            call.run().nature = Nature::Status;
            return;
        }
        Some("-s" | "-n") => 2,
        _ => 1,
    };
    let mut processes = call.words.iter().skip(signal_words);
    if processes.any(|process| process.text == "-1") {
        call.interpreter.ruin("kill every process");
    } else {
        end_jobs(call);
    }
}

fn lists_agent_processes(word: &Value) -> bool {
    let output = word.holds.as_ref();
    output.is_some_and(|output| output.report == Some(Report::AgentProcesses))
}

fn kill_by_name(call: &mut Invocation) {
    // A signal such as `-TERM` would be taken for a cluster of options.
    let mut words = call.words.to_vec();
    words.retain(|word| !is_signal_name(&word.text));
    let args = Args::parse(
        &words,
        &[
            "-u",
            "-U",
            "-P",
            "-g",
            "-t",
            "-s",
            "-F",
            "--signal",
            "--user",
            "--parent",
            "--pidfile",
        ],
    );
    let is_narrowed = args.has(&["-P", "-g", "-t", "-F", "-0", "--parent", "--pidfile"]);
    if !is_narrowed {
        if selects_every_process(&args) {
            call.interpreter.ruin("kill every process");
        } else if operands_name_the_agent(&args) {
            may_kill_the_agent(call);
        }
    }
    end_jobs(call);
}

fn is_signal_name(word: &str) -> bool {
    let name = word.strip_prefix('-').unwrap_or_default();
    name.len() >= "HUP".len() && name.chars().all(|c| c.is_ascii_uppercase())
}

/// Whether it takes all processes of a user who may be the agent's own.
fn selects_every_process(args: &Args) -> bool {
    const USER: &[&str] = &["-u", "-U", "--user"];
    let any_name = (args.operands.is_empty() && args.has(USER)) || args.has_operand(ANY_PROCESS);
    let user = args.value(USER);
    any_name && user.is_none_or(|user| user.unknown || user.text == "root")
}

fn kill_everything(call: &mut Invocation) {
    call.interpreter.ruin("kill every process");
    end_jobs(call);
}

fn may_kill_the_agent(call: &mut Invocation) {
    if call.interpreter.context.remote {
        return;
    }
    let hazard =
        Hazard::Irreversible("kill processes by a name that the agent's own host may have");
    call.interpreter.emit(EffectKind::Hazard(hazard));
}

/// What the line started in the background does not outlive a `kill`.
fn end_jobs(call: &mut Invocation) {
    for index in std::mem::take(&mut call.interpreter.jobs) {
        if let EffectKind::Run(run) = &mut call.interpreter.effects.list[index].kind {
            run.bounded = true;
        }
    }
}
