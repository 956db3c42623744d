//! The methods of .NET that scripts call in place of cmdlets, and those that are known to do nothing.
//!
//! A method's row is like a cmdlet's, with only positional parameters. A static method is named
//! `[IO.File]::Delete`. A method of an object is named `.Delete`, and the object is its first argument.

use super::call::Call;
use super::content::{get_content, set_content};
use super::items::{move_items, remove, temporary_file};
use super::listing::{EXISTS, child_items, items, provider_item};
use super::locations::{get_location, join_path};
use super::objects::write_host;
use super::processes::stop_process;
use super::row::{Cmdlet, Found};
use super::web::request;
use crate::model::{Lines, View};
use crate::shell::interpreter::powershell::{Object, Objects};
use crate::shell::value::Value;

#[rustfmt::skip]
const METHODS: &[Cmdlet] = &[
    Cmdlet::transparent(&["[IO.File]::Delete", "[IO.Directory]::Delete"], |call| from_start_dir(call, remove))
        .positional(&["LiteralPath", "Recurse"]),
    Cmdlet::transparent(&[".Delete"], delete_object).positional(&["LiteralPath", "Recurse"]),
    Cmdlet::transparent(&[
        "[IO.File]::WriteAllText", "[IO.File]::WriteAllLines", "[IO.File]::WriteAllBytes", "[IO.File]::Create",
        "[IO.File]::CreateText", "[IO.File]::AppendAllText", "[IO.File]::AppendAllLines", "[IO.StreamWriter]::new",
    ], write)
        .positional(&["LiteralPath", "Value"]),
    Cmdlet::transparent(&[
        "[IO.File]::ReadAllText", "[IO.File]::ReadAllLines", "[IO.File]::ReadLines", "[IO.File]::OpenText",
        "[IO.StreamReader]::new",
    ], |call| from_start_dir(call, get_content))
        .positional(&["LiteralPath"]),
    Cmdlet::transparent(&["[IO.File]::ReadAllBytes"], read_bytes).positional(&["LiteralPath"]),
    Cmdlet::transparent(&["[IO.File]::Copy", ".CopyTo"], |call| from_start_dir(call, copy))
        .positional(&["LiteralPath", "Destination", "Force"]),
    Cmdlet::transparent(&["[IO.File]::Move", "[IO.Directory]::Move", ".MoveTo"], |call| from_start_dir(call, move_items))
        .positional(&["LiteralPath", "Destination", "Force"]),
    Cmdlet::transparent(&["[IO.Directory]::CreateDirectory"], |call| from_start_dir(call, make_directory))
        .positional(&["LiteralPath"]),
    EXISTS,
    Cmdlet::builtin(&["[IO.FileInfo]::new", "[IO.DirectoryInfo]::new"], |call| from_start_dir(call, items))
        .positional(&["LiteralPath"]),
    Cmdlet::transparent(&[
        "[IO.Directory]::GetFiles", "[IO.Directory]::EnumerateFiles", "[IO.Directory]::GetDirectories",
        "[IO.Directory]::EnumerateDirectories",
    ], list)
        .positional(&["LiteralPath", "Filter", "SearchOption"]),
    Cmdlet::builtin(&["[IO.Path]::Combine", "[IO.Path]::Join"], join_path).positional(&["Path"]),
    Cmdlet::builtin(&["[IO.Path]::GetTempPath"], temp_path),
    Cmdlet::transparent(&["[IO.Path]::GetTempFileName"], temporary_file),
    Cmdlet::builtin(&["[IO.Directory]::GetCurrentDirectory"], |call| from_start_dir(call, get_location)),
    Cmdlet::builtin(&["[Environment]::GetFolderPath"], folder_path).positional(&["Name"]),
    Cmdlet::builtin(&["[Environment]::GetEnvironmentVariable", "[Environment]::GetEnvironmentVariables"], variable)
        .positional(&["Name"]),
    Cmdlet::builtin(&["[Console]::Write", "[Console]::WriteLine"], write_host),
    Cmdlet::builtin(&["[ScriptBlock]::Create"], create_script),
    Cmdlet::transparent(&[".DownloadString", ".DownloadData", ".DownloadFile", ".GetStringAsync"], request)
        .positional(&["Client", "Uri", "OutFile"]),
    Cmdlet::transparent(&[".UploadFile"], request).positional(&["Client", "Uri", "InFile"]),
    Cmdlet::opaque(&[".Kill"], stop_process).positional(&["InputObject"]),
];

/// All static methods of these types only compute.
#[rustfmt::skip]
const HARMLESS_TYPES: &[&str] = &[
    "array", "bitconverter", "char", "convert", "datetime", "datetimeoffset", "decimal", "double", "guid", "int",
    "io.path", "linq.enumerable", "long", "math", "net.webutility", "regex", "string", "text.encoding",
    "text.regularexpressions.regex", "text.stringbuilder", "text.utf8encoding", "timespan", "uri", "version",
    "diagnostics.stopwatch", "management.automation.language.parser", "net.webclient",
];
/// A method whose name starts so only computes, whatever it belongs to.
#[rustfmt::skip]
const HARMLESS_STARTS: &[&str] = &[
    "add", "compareto", "contains", "endswith", "enumerate", "equals", "get", "indexof", "insert", "is",
    "lastindexof", "match", "pad", "replace", "split", "startswith", "substring", "to", "trim", "try",
];

/// The row for a method, which is named as the module's comment says, in any case.
pub fn find_method(name: &str) -> Option<Found> {
    Found::among(METHODS.iter(), name)
}

/// Whether a method without a row is known to change nothing. `name` is in lower case.
pub fn is_harmless_method(name: &str) -> bool {
    let (type_name, method) = match name.split_once("]::") {
        Some((type_name, method)) => (type_name.trim_start_matches('['), method),
        None => ("", name.trim_start_matches('.')),
    };
    match type_name {
        // Its `Replace` overwrites a file.
        "io.file" => method.starts_with("get"),
        _ if HARMLESS_TYPES.contains(&type_name) || type_name.starts_with("collections.") => true,
        _ => HARMLESS_STARTS
            .iter()
            .any(|start| method.starts_with(start)),
    }
}

/// .NET takes a relative path from the folder in which PowerShell started.
fn from_start_dir(call: &mut Call, read: fn(&mut Call)) {
    let start_dir = call.shell.start_dir.clone();
    let current = std::mem::replace(&mut call.shell.interpreter.scope.settings.dir, start_dir);
    read(call);
    call.shell.interpreter.scope.settings.dir = current;
}

/// Many kinds of object have this method, so it deletes a file only if we know the object for one.
fn delete_object(call: &mut Call) {
    let objects = call.given.objects("LiteralPath");
    if objects
        .iter()
        .all(|object| matches!(object, Object::File(_)) || object.search().is_some())
    {
        remove(call);
    } else {
        call.is_opaque();
    }
}

fn write(call: &mut Call) {
    // A writer's second argument says whether it appends, and what it will write is not known.
    if call.name == "[IO.StreamWriter]::new" && call.given.has("Value") {
        call.is_opaque();
        return;
    }
    from_start_dir(call, set_content);
}

fn list(call: &mut Call) {
    call.given.turn_on("Force");
    call.given.turn_on(if call.name.ends_with("Files") {
        "File"
    } else {
        "Directory"
    });
    if call.given.mentions("SearchOption")
        && call.given.keyword("SearchOption") != "topdirectoryonly"
    {
        call.given.turn_on("Recurse");
    }
    from_start_dir(call, child_items);
}

fn read_bytes(call: &mut Call) {
    from_start_dir(call, get_content);
    let content = std::mem::take(&mut call.out);
    call.out = vec![call.shell.part_of(&content, Lines::All, View::Encoded)];
}

/// It overwrites a file only if its last argument says so.
fn copy(call: &mut Call) {
    let options = if call.given.has("Force") {
        "-fT"
    } else {
        "-nT"
    };
    let files = [call.files(), Vec::from_iter(call.path_in("Destination"))].concat();
    call.acts_as(&["cp", options, "--"], files);
}

fn make_directory(call: &mut Call) {
    let folders = call.files();
    call.acts_as(&["mkdir", "-p", "--"], folders);
}

fn temp_path(call: &mut Call) {
    let mut folder = call.shell.environment_variable("TEMP").value();
    folder.append(Value::known("/"));
    call.out = vec![Object::Text(folder)];
}

fn folder_path(call: &mut Call) {
    let (variable, below) = match call.given.keyword("Name").as_str() {
        "userprofile" => ("USERPROFILE", ""),
        "desktop" => ("USERPROFILE", "/Desktop"),
        "mydocuments" => ("USERPROFILE", "/Documents"),
        "applicationdata" => ("APPDATA", ""),
        "localapplicationdata" => ("LOCALAPPDATA", ""),
        _ => {
            call.out = vec![Object::unknown()];
            return;
        }
    };
    let mut folder = call.shell.environment_variable(variable).value();
    folder.append(Value::known(below));
    call.out = vec![Object::Text(folder)];
}

fn variable(call: &mut Call) {
    let name = call
        .given
        .value("Name")
        .filter(|name| !name.unknown && call.name.ends_with("Variable"));
    call.out = vec![match name {
        Some(name) => call.shell.environment_variable(&name.text),
        None => provider_item(call, &Value::known("env:")),
    }];
}

/// A text that is not known stays a text, and calling it is then seen for a download if it is one.
fn create_script(call: &mut Call) {
    let source = call.given.surplus.joined();
    call.out = vec![match source.literal() {
        Some(text) => Object::Script(call.shell.parse(text).into()),
        None => Object::Text(source),
    }];
}
