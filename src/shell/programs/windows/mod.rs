//! Windows' own programs: its two shells, the commands that are built into cmd, and its tools for files,
//! disks and processes. Their switches start with a slash, and neither those nor their paths mind case.

mod cmd;
mod command_line;
mod robocopy;
mod shells;
mod switches;
mod system;

pub use cmd::{items_of_for, run_in_cmd};
pub use command_line::split_arguments;

use super::row::Program;

pub const PROGRAMS: &[Program] = &[
    Program::opaque(&["pwsh", "powershell", "PowerShell", "pwsh-preview"])
        .code(shells::powershell)
        .example(
            "pwsh -NoProfile -c 'ri -r src'",
            &["run Remove-Item -Recurse src", "delete tree src"],
        ),
    Program::opaque(&["cmd", "CMD"]).code(shells::cmd).example(
        "cmd //c 'rd /s /q src'",
        &["run rd /s /q src", "delete tree src"],
    ),
    Program::opaque(&["wsl"])
        .code(shells::wsl)
        .example("wsl -d Ubuntu rm a.txt", &["run rm a.txt", "delete a.txt"]),
    Program::transparent(&["robocopy", "Robocopy"])
        .code(robocopy::robocopy)
        .example(
            "robocopy src new /E",
            &["read src", "create new", "copy src to new"],
        ),
    Program::transparent(&["xcopy"])
        .code(robocopy::xcopy)
        .example(
            "xcopy a.txt b.txt /Y",
            &["read a.txt", "replace b.txt", "copy a.txt to b.txt"],
        ),
    Program::transparent(&["findstr"])
        .code(system::findstr)
        .example("findstr /i key .env", &["show matches in .env"]),
    Program::transparent(&["where", "systeminfo", "ipconfig", "chcp"]),
    Program::status(&["tasklist"]),
    Program::opaque(&["taskkill"])
        .code(system::taskkill)
        .example("taskkill //F //IM node.exe", &["irreversible"]),
    Program::opaque(&["format"])
        .code(system::format)
        .example("format D: /q", &["ruin"]),
    Program::opaque(&["diskpart"])
        .code(system::diskpart)
        .example("diskpart <<< 'select disk 1\nclean'", &["ruin"]),
    Program::opaque(&["reg", "vssadmin"])
        .code(system::delete_subcommand)
        .example(r"reg delete 'HKLM\Software\Acme' /f", &["irreversible"]),
];
