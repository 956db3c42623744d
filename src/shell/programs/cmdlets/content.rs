//! The cmdlets that read, search and write the content of files.

use super::call::Call;
use super::listing::provider_item;
use super::row::Cmdlet;
use super::selection::provider;
use crate::model::{Role, WriteKind};
use crate::shell::interpreter::powershell::{Object, Objects};
use crate::shell::value::{Stream, Value};
use crate::util::Platform;

const WRITING_VALUED: &[&str] = &[
    "LiteralPath",
    "Filter",
    "Include",
    "Exclude",
    "Credential",
    "Encoding",
    "Stream",
];

pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::transparent(&["Get-Content"], get_content)
        .positional(&["Path"])
        .valued(&[
            "LiteralPath",
            "Filter",
            "Include",
            "Exclude",
            "TotalCount",
            "Tail",
            "ReadCount",
            "Delimiter",
            "Encoding",
            "Stream",
        ])
        .switches(&["Force", "Wait", "Raw", "AsByteStream"]),
    Cmdlet::transparent(
        &["Import-Csv", "Import-Clixml", "Import-PowerShellDataFile"],
        import,
    )
    .positional(&["Path"])
    .valued(&["LiteralPath", "Delimiter", "Header", "Encoding"]),
    Cmdlet::transparent(&["Format-Hex"], format_hex)
        .positional(&["Path"])
        .valued(&["LiteralPath", "InputObject", "Count", "Offset", "Encoding"]),
    Cmdlet::transparent(&["Get-FileHash"], file_hash)
        .positional(&["Path", "Algorithm"])
        .valued(&["LiteralPath", "InputStream"]),
    Cmdlet::transparent(&["Select-String"], select_string)
        .positional(&["Pattern", "Path"])
        .valued(&[
            "LiteralPath",
            "InputObject",
            "Include",
            "Exclude",
            "Context",
            "Encoding",
            "Culture",
        ])
        .switches(&[
            "SimpleMatch",
            "CaseSensitive",
            "Quiet",
            "List",
            "NotMatch",
            "AllMatches",
            "Raw",
            "NoEmphasis",
        ]),
    Cmdlet::transparent(&["Set-Content", "Add-Content"], set_content)
        .positional(&["Path", "Value"])
        .valued(WRITING_VALUED)
        .switches(&["Force", "NoNewline", "PassThru", "AsByteStream"]),
    Cmdlet::transparent(&["Clear-Content"], set_content)
        .positional(&["Path"])
        .valued(WRITING_VALUED)
        .switches(&["Force"]),
    Cmdlet::transparent(&["Out-File", "Tee-Object"], out_file)
        .positional(&["FilePath", "Encoding"])
        .valued(&["LiteralPath", "InputObject", "Width", "Variable"])
        .switches(&["Append", "Force", "NoClobber", "NoNewline"]),
    Cmdlet::transparent(&["Export-Csv", "Export-Clixml"], out_file)
        .positional(&["Path", "Delimiter"])
        .valued(&[
            "LiteralPath",
            "InputObject",
            "Encoding",
            "Depth",
            "UseQuotes",
            "QuoteFields",
        ])
        .switches(&[
            "Append",
            "Force",
            "NoClobber",
            "NoTypeInformation",
            "NoHeader",
        ]),
];

pub fn get_content(call: &mut Call) {
    let paths = call.paths();
    let items: Vec<Object> = paths
        .iter()
        .filter(|path| provider(path).is_some())
        .map(|path| provider_item(call, path))
        .collect();
    let files = call.files_among(paths);
    if files.is_empty() {
        call.out = items;
        return;
    }
    let first = call.given.value("TotalCount").map(|count| count.text);
    let last = call.given.value("Tail").map(|count| count.text);
    match (first, last) {
        (_, last) if call.given.has("Wait") => {
            call.acts_as(
                &["tail", "-f", "-n", last.as_deref().unwrap_or("+1"), "--"],
                files,
            );
        }
        (Some(count), _) => call.acts_as(&["head", "-n", &count, "--"], files),
        (_, Some(count)) => call.acts_as(&["tail", "-n", &count, "--"], files),
        // The file goes on as one string, so a later filter takes all of it or nothing.
        (None, None) if call.given.has("Raw") || call.name.ends_with("AllText") => {
            call.acts_as(&["expand", "--"], files)
        }
        (None, None) => call.acts_as(&["cat", "--"], files),
    }
}

/// It shows a file as objects, which is as much as `cat` does, but in another layout.
fn import(call: &mut Call) {
    let files = call.files();
    call.acts_as(&["column", "--"], files);
}

fn format_hex(call: &mut Call) {
    let files = if call.names_paths() {
        call.files()
    } else {
        Vec::new()
    };
    let program: &[&str] = if call.given.mentions("Count") {
        &["hexdump", "-n", "1", "--"]
    } else {
        &["hexdump", "--"]
    };
    call.acts_as(program, files);
}

fn file_hash(call: &mut Call) {
    let files = call.files();
    call.acts_as(&["sha256sum", "--"], files);
}

/// It searches the files that it is given or piped, and any other input as text.
fn select_string(call: &mut Call) {
    let is_piped_files = call
        .input
        .objects
        .iter()
        .any(|object| matches!(object, Object::File(_)) || object.search().is_some());
    let files = if call.names_paths() || is_piped_files {
        call.files()
    } else {
        Vec::new()
    };
    let mut options = vec![
        "grep",
        if call.given.has("SimpleMatch") {
            "-F"
        } else {
            "-E"
        },
    ];
    if !call.given.has("CaseSensitive") {
        options.push("-i");
    }
    for (switch, option) in [("NotMatch", "-v"), ("Quiet", "-q"), ("Context", "-C99")] {
        if call.given.has(switch) {
            options.push(option);
        }
    }
    let mut words = Vec::new();
    for pattern in call.given.objects("Pattern").values() {
        words.extend([
            Value::known("-e"),
            Value {
                pattern: None,
                ..pattern
            },
        ]);
    }
    words.push(Value::known("--"));
    words.extend(files);
    call.acts_as(&options, words);
}

/// These open their file only once they have something to write.
pub fn set_content(call: &mut Call) {
    let files = call.files();
    let content = [call.given.objects("Value").to_vec(), call.take_input()].concat();
    let text = as_written(call, &content);
    let appends = call.name.contains("Add") || call.name.contains("Append");
    for file in &files {
        if !call.shell.pay_for(&content) {
            break;
        }
        let kind = if appends {
            WriteKind::Append
        } else {
            call.shell.overwriting(file, &content)
        };
        call.shell.write(file, &kind, &text);
    }
    note_if_given_as_text(call, &content);
    if call.given.has("PassThru") {
        call.out = content;
    }
}

/// These empty their file before the first object arrives, so `Get-Content a | Out-File a` loses it.
fn out_file(call: &mut Call) {
    let files = if call.names_paths() {
        call.files()
    } else {
        Vec::new()
    };
    let content = call.take_input();
    let text = as_written(call, &content);
    for file in &files {
        if !call.shell.pay_for(&content) {
            break;
        }
        let kind = if call.given.has("Append") {
            WriteKind::Append
        } else if call.given.has("NoClobber") {
            WriteKind::Create
        } else if call.input.is_streaming {
            WriteKind::Replace
        } else {
            call.shell.overwriting(file, &content)
        };
        call.shell.write(file, &kind, &text);
    }
    note_if_given_as_text(call, &content);
    if let Some(name) = call.given.value("Variable") {
        call.shell.set(&name.text, content.clone());
    }
    if call.name == "Tee-Object" {
        call.out = content;
    }
}

/// The text that the file gets. Each object is a line, except in .NET's methods for whole texts.
fn as_written(call: &Call, content: &[Object]) -> Stream {
    if call.name.starts_with("Export-")
        || call.name.contains("::Create")
        || call.name.ends_with("::new")
    {
        return Stream::unknown();
    }
    if call.given.has("NoNewline") || call.name.ends_with("AllText") {
        return Value::join(&content.values(), "").into();
    }
    content.stream()
}

fn note_if_given_as_text(call: &mut Call, content: &[Object]) {
    // On Windows it ends each object with CRLF, so only the line ends within one are as they were given.
    let ends_lines_itself = call.shell.interpreter.disk.real.platform() == Platform::Windows
        && !content.joined().text.contains('\n');
    if !content.iter().any(Object::is_unknown) && !ends_lines_itself {
        call.run().roles.insert(Role::WritesTextAsGiven);
    }
}
