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
        "mkexfatfs",
        "newfs",
        "blkdiscard",
    ])
    .code(make_file_system)
    .example("mkfs.ext4 /dev/sda1", &["ruin"]),
    Program::opaque(&["wipefs"])
        .formats_disk(DiskTool {
            with: &["-a", "-o", "--all", "--offset"],
            unless: &["-n", "--no-act"],
            ..DiskTool::ALWAYS
        })
        .example("wipefs -a /dev/sda", &["ruin"]),
    Program::opaque(&["fdisk", "sfdisk", "sgdisk", "gdisk", "cfdisk"])
        .formats_disk(DiskTool {
            unless: &[
                "-l",
                "-p",
                "-d",
                "-s",
                "-J",
                "--list",
                "--print",
                "--dump",
                "--json",
                "-P",
                "-v",
                "-V",
                "--no-act",
                "--pretend",
                "--verify",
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
    Program::opaque(&["nvme", "gpt", "gpart"])
        .formats_disk(DiskTool {
            verbs: &[
                "format",
                "sanitize",
                "delete-ns",
                "write-zeroes",
                "destroy",
                "remove",
            ],
            takes_device: false,
            ..DiskTool::ALWAYS
        })
        .example("nvme format /dev/nvme0n1", &["ruin"]),
    Program::opaque(&["hdparm"])
        .formats_disk(DiskTool {
            with: &[
                "--security-erase",
                "--security-erase-enhanced",
                "--trim-sector-ranges",
            ],
            ..DiskTool::ALWAYS
        })
        .example("hdparm --security-erase pw /dev/sda", &["ruin"]),
    Program::opaque(&["badblocks"])
        .formats_disk(DiskTool {
            with: &["-w"],
            ..DiskTool::ALWAYS
        })
        .example("badblocks -wsv /dev/sda", &["ruin"]),
    Program::opaque(&["asr"])
        .formats_disk(DiskTool {
            with: &["--erase"],
            takes_device: false,
            ..DiskTool::ALWAYS
        })
        .example("asr restore -s a.dmg -t /Volumes/Data --erase", &["ruin"]),
    Program::opaque(&["diskutil"])
        .code(diskutil)
        .example("diskutil apfs deleteContainer disk3", &["ruin"]),
    Program::opaque(&[
        "shutdown",
        "reboot",
        "halt",
        "poweroff",
        "init",
        "telinit",
        "systemctl",
        "service",
        "launchctl",
        "loginctl",
    ])
    .code(power)
    .example("systemctl reboot", &["ruin"]),
];

/// Subcommands of a service manager that only report.
const QUERIES: &[&str] = &["status", "is-active", "is-enabled", "show", "list-units"];

/// Each kind of file system has its own option for a dry run. To `mkfs.vfat`, `-n` gives a label.
fn make_file_system(call: &mut Invocation) {
    let args = call.args(&["-t", "--type", "-L"]);
    let program = call.run().program.clone();
    let kind = args.value(&["-t", "--type"]).filter(|_| program == "mkfs");
    let kind = kind.map_or(program.trim_start_matches("mkfs."), |kind| &kind.text);
    let unless: &[&str] = match kind {
        "ext2" | "ext3" | "ext4" | "mke2fs" | "ntfs" | "mkntfs" => &["-n", "--no-action"],
        "xfs" => &["-N"],
        _ if call.name == "newfs" => &["-N"],
        _ => &[],
    };
    let tool = DiskTool {
        unless,
        ..DiskTool::ALWAYS
    };
    tool.apply(call, &args);
}

/// `diskutil [quiet] [GROUP] VERB ARGUMENT…`, in any case. A verb without arguments prints its usage.
fn diskutil(call: &mut Invocation) {
    const GROUPS: &[&str] = &[
        "quiet",
        "apfs",
        "ap",
        "corestorage",
        "cs",
        "appleraid",
        "ar",
    ];
    #[rustfmt::skip]
    const ERASING_VERBS: &[&str] = &[
        "erasedisk", "erasevolume", "reformat", "zerodisk", "randomdisk", "secureerase", "partitiondisk",
        "splitpartition", "mergepartitions", "resetfusion", "delete", "deletecontainer", "deletevolume",
        "deletevolumegroup",
    ];

    let words: Vec<String> = call
        .words
        .iter()
        .map(|word| word.text.to_lowercase())
        .collect();
    let mut words = words
        .iter()
        .map(String::as_str)
        .skip_while(|word| GROUPS.contains(word));
    let erases = words
        .next()
        .is_some_and(|verb| ERASING_VERBS.contains(&verb));
    // `secureErase freespace` leaves the files.
    if erases && words.next().is_some_and(|first| first != "freespace") && !is_given_ram_disk(call)
    {
        call.interpreter.ruin("format or repartition a disk");
    }
}

/// In `diskutil eraseVolume HFS+ Scratch $(hdiutil attach -nomount ram://2048)`, the disk is new.
fn is_given_ram_disk(call: &Invocation) -> bool {
    let earlier = call.index.checked_sub(1);
    let attach = earlier.and_then(|index| call.interpreter.effects.run_at(index));
    call.words.last().is_some_and(|disk| disk.unknown)
        && attach.is_some_and(|run| run.operands().any(|word| word.starts_with("ram://")))
}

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
        "launchctl" => args.operand(0) == "reboot",
        "loginctl" => matches!(args.operand(0), "reboot" | "poweroff"),
        "service" => false,
        // These options cancel a shutdown, or only announce or show one.
        _ => {
            !args.has(&["-c", "-k", "--help", "--show"]) && !args.has_operand(&["/a", "//a", "/?"])
        }
    }
}
