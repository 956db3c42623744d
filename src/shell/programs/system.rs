//! The machine itself, and programs known only by their nature.

use super::{Invocation, Program};
use crate::model::{EffectKind, Hazard, Nature};
use crate::shell::value::Report;
use crate::util::text::among;

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&[
        "which", "whereis", "whoami", "id", "groups", "uname", "hostname", "file", "stat", "du",
        "tree", "man", "seq", "expr", "bc", "cal", "locale", "nproc", "arch", "tty", "getent",
        "ldd", "nm", "objdump", "readelf", "lsblk", "lscpu", "pdfinfo", "toolrail",
    ]),
    Program::status(&[
        "ps",
        "pgrep",
        "pidof",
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
    ])
    .code(process_list),
    Program::sleeping(&["sleep"]),
    Program::transparent(&["printenv"]).code(printenv),
    Program::opaque(&["kill"]).code(kill),
    Program::opaque(&["pkill", "killall", "killall5"]).code(kill_by_name),
    Program::opaque(&[
        "shutdown",
        "reboot",
        "halt",
        "poweroff",
        "init",
        "telinit",
        "systemctl",
        "service",
    ])
    .code(power),
    Program::opaque(&[
        "mkfs",
        "mke2fs",
        "mkswap",
        "mkdosfs",
        "mkntfs",
        "newfs",
        "wipefs",
        "blkdiscard",
        "fdisk",
        "sfdisk",
        "sgdisk",
        "parted",
        "cryptsetup",
        "diskutil",
    ])
    .code(disk_tool),
];

fn printenv(call: &mut Invocation) {
    let names = call.args(&[]).operands;
    if names.is_empty() {
        call.interpreter.emit(EffectKind::Variable(None));
    }
    for name in names {
        call.interpreter.emit(EffectKind::Variable(Some(name.text)));
    }
}

/// What the hosts' own processes are called.
const AGENT_PROCESSES: &str = "node nodejs bun python python3 claude codex gemini opencode openhands hermes dsh tmux bash zsh";
const KILLS_THE_AGENT: Hazard =
    Hazard::Irreversible("kill processes by a name that the agent's own host may have");

pub fn names_the_agent(pattern: &str) -> bool {
    pattern.split('|').any(|name| {
        let name = name
            .trim_matches(['^', '$', '(', ')', '.', '*'])
            .replace(['[', ']'], "")
            .to_lowercase();
        among(&name, AGENT_PROCESSES)
            || name
                .strip_prefix("python3.")
                .is_some_and(|minor| minor.parse::<u8>().is_ok())
    })
}

fn process_list(call: &mut Invocation) {
    if among(call.name, "pgrep pidof")
        && call
            .args(&["-u", "-P"])
            .operands
            .iter()
            .any(|name| names_the_agent(&name.text))
    {
        call.ran.out.report = Some(Report::AgentProcesses);
    } else if call.name == "ps" {
        call.ran.out.report = Some(Report::Processes);
    }
}

fn kill(call: &mut Invocation) {
    let words = call.words;
    if words.iter().any(|word| {
        word.holds
            .as_ref()
            .is_some_and(|held| held.report == Some(Report::AgentProcesses))
    }) && !call.interpreter.context.remote
    {
        call.interpreter.emit(EffectKind::Hazard(KILLS_THE_AGENT));
    }
    // The first option is the signal; a `-1` after it means every process.
    let only_checks = words
        .first()
        .is_some_and(|signal| among(&signal.text, "-0 -l -L"));
    let mut processes = words.iter().skip(
        if words.first().is_some_and(|it| among(&it.text, "-s -n")) {
            2
        } else {
            1
        },
    );
    if only_checks {
        call.run().nature = Nature::Status;
    } else if processes.any(|process| process.text == "-1") {
        call.interpreter.ruin("kill every process");
    } else {
        end_jobs(call);
    }
}

/// What the line started in the background does not outlive a `kill`.
fn end_jobs(call: &mut Invocation) {
    for index in std::mem::take(&mut call.interpreter.jobs) {
        if let EffectKind::Run(run) = &mut call.interpreter.effects.list[index].kind {
            run.bounded = true;
        }
    }
}

fn kill_by_name(call: &mut Invocation) {
    let is_signal = |text: &str| {
        text.len() > 3 && text.starts_with('-') && text[1..].chars().all(|c| c.is_ascii_uppercase())
    };
    let words: Vec<_> = call
        .words
        .iter()
        .filter(|word| !is_signal(&word.text))
        .cloned()
        .collect();
    let args = crate::shell::args::Args::parse(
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
    let narrowed = args.has(&["-P", "-g", "-t", "-F", "-0", "--parent", "--pidfile"]);
    let everyone = args.operands.is_empty() && args.has(&["-u", "-U", "--user"])
        || args.operands.iter().any(|it| among(&it.text, ". .* ^ .+ "));
    if call.name == "killall5"
        || everyone
            && !narrowed
            && args
                .value(&["-u", "-U", "--user"])
                .is_none_or(|it| it.unknown || it.text == "root")
    {
        call.interpreter.ruin("kill every process");
    } else if !narrowed
        && !call.interpreter.context.remote
        && args.operands.iter().any(|name| names_the_agent(&name.text))
    {
        call.interpreter.emit(EffectKind::Hazard(KILLS_THE_AGENT));
    }
    end_jobs(call);
}

fn power(call: &mut Invocation) {
    let args = call.args(&[]);
    let stops_machine = match call.name {
        "systemctl" => among(args.operand(0), "reboot poweroff halt kexec shutdown"),
        "init" | "telinit" => among(args.operand(0), "0 6"),
        "service" => false,
        _ => !args.has(&["-c", "-k", "--help", "--show"]),
    };
    if stops_machine && !call.run().spelled.starts_with('.') {
        call.interpreter.ruin("shut down or restart the machine");
    } else if args
        .operands
        .iter()
        .take(2)
        .any(|word| among(&word.text, "status is-active is-enabled show list-units"))
    {
        call.run().nature = Nature::Status;
    }
}

fn disk_tool(call: &mut Invocation) {
    let args = call.args(&[]);
    let says = |words: &str| args.operands.iter().any(|word| among(&word.text, words));
    let only_looks = match call.name {
        "wipefs" => !args.has(&["-a", "-o", "--all", "--offset"]) || args.has(&["-n", "--no-act"]),
        "fdisk" | "sfdisk" | "sgdisk" => args.has(&[
            "-l", "-p", "-d", "-s", "-J", "--list", "--print", "--dump", "--json",
        ]),
        "parted" => !says("mklabel mktable mkpart rm resizepart"),
        "cryptsetup" => !says("luksFormat erase luksErase"),
        "diskutil" => !says("eraseDisk eraseVolume zeroDisk secureErase partitionDisk"),
        _ => false,
    };
    if !only_looks
        && (call.name == "diskutil"
            || args
                .operands
                .iter()
                .any(|word| call.interpreter.is_disk_device(&word.text)))
    {
        call.interpreter.ruin("format or repartition a disk");
    }
}
