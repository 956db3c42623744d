//! Programs that can wreck the machine, by formatting a disk or by shutting it down.

use super::behavior::DiskTool;
use super::invocation::Invocation;
use super::row::Program;
use crate::model::Nature;
use crate::shell::args::Args;

pub const PROGRAMS: &[Program] = &[
    Program::opaque(&[
        "mkfs",
        "mke2fs",
        "mkswap",
        "mkdosfs",
        "mkntfs",
        "newfs",
        "blkdiscard",
    ])
    .formats_disk(DiskTool::ALWAYS)
    .example("mkfs.ext4 /dev/sda1", &["ruin"]),
    Program::opaque(&["wipefs"])
        .formats_disk(DiskTool {
            with: &["-a", "-o", "--all", "--offset"],
            unless: &["-n", "--no-act"],
            ..DiskTool::ALWAYS
        })
        .example("wipefs -a /dev/sda", &["ruin"]),
    Program::opaque(&["fdisk", "sfdisk", "sgdisk"])
        .formats_disk(DiskTool {
            unless: &[
                "-l", "-p", "-d", "-s", "-J", "--list", "--print", "--dump", "--json",
            ],
            ..DiskTool::ALWAYS
        })
        .example("sgdisk --zap-all /dev/sda", &["ruin"]),
    Program::opaque(&["parted"])
        .formats_disk(DiskTool {
            verbs: &["mklabel", "mktable", "mkpart", "rm", "resizepart"],
            ..DiskTool::ALWAYS
        })
        .example("parted /dev/sda mklabel gpt", &["ruin"]),
    Program::opaque(&["cryptsetup"])
        .formats_disk(DiskTool {
            verbs: &["luksFormat", "erase", "luksErase"],
            ..DiskTool::ALWAYS
        })
        .example("cryptsetup luksFormat /dev/sda2", &["ruin"]),
    Program::opaque(&["diskutil"])
        .formats_disk(DiskTool {
            verbs: &[
                "eraseDisk",
                "eraseVolume",
                "zeroDisk",
                "secureErase",
                "partitionDisk",
            ],
            takes_device: false,
            ..DiskTool::ALWAYS
        })
        .example("diskutil eraseDisk APFS Data disk2", &["ruin"]),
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
    .code(power)
    .example("systemctl reboot", &["ruin"]),
];

/// Subcommands of a service manager that only report.
const QUERIES: &[&str] = &["status", "is-active", "is-enabled", "show", "list-units"];

fn power(call: &mut Invocation) {
    let args = call.args(&[]);
    // `./shutdown` is a script of the project.
    let is_local_script = call.run().spelled.starts_with('.');
    if stops_machine(call.name, &args) && !is_local_script {
        call.interpreter.ruin("shut down or restart the machine");
    } else if QUERIES.contains(&args.operand(0)) || QUERIES.contains(&args.operand(1)) {
        // It is `systemctl status NAME`, but `service NAME status`.
        call.run().nature = Nature::Status;
    }
}

fn stops_machine(program: &str, args: &Args) -> bool {
    match program {
        "systemctl" => matches!(
            args.operand(0),
            "reboot" | "poweroff" | "halt" | "kexec" | "shutdown"
        ),
        "init" | "telinit" => matches!(args.operand(0), "0" | "6"),
        "service" => false,
        // These options cancel a shutdown, or only announce or show one.
        _ => !args.has(&["-c", "-k", "--help", "--show"]),
    }
}
