//! The cmdlets that make, delete, copy and move files.

use std::path::Path;

use super::call::Call;
use super::listing::{entries_of, hidden_tests, roots_of};
use super::row::Cmdlet;
use super::selection::{NameFilter, SELECTING, provider};
use crate::model::{Find, FindTest, Hazard, WriteKind};
use crate::shell::interpreter::powershell::{Object, Objects};
use crate::shell::value::{Stream, Value};

/// The drives whose items end with the process.
const PASSING_DRIVES: &[&str] = &["env", "variable", "function", "alias"];
const REGISTRY_DRIVES: &[&str] = &["hklm", "hkcu", "hkcr", "hku", "registry"];

/// No system has longer paths.
const MAX_NAME_BYTES: usize = 4096;

pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::transparent(&["Remove-Item"], remove)
        .positional(&["Path"])
        .valued(SELECTING)
        .switches(&["Recurse", "Force"]),
    Cmdlet::transparent(&["Copy-Item"], copy)
        .positional(&["Path", "Destination"])
        .valued(&[
            "LiteralPath",
            "Filter",
            "Include",
            "Exclude",
            "Credential",
            "FromSession",
            "ToSession",
        ])
        .switches(&["Recurse", "Force", "Container", "PassThru"]),
    Cmdlet::transparent(&["Move-Item"], move_items)
        .positional(&["Path", "Destination"])
        .valued(SELECTING)
        .switches(&["Force", "PassThru"]),
    Cmdlet::transparent(&["Rename-Item"], rename)
        .positional(&["Path", "NewName"])
        .valued(&["LiteralPath", "Credential"])
        .switches(&["Force", "PassThru"]),
    Cmdlet::transparent(&["New-Item", "mkdir"], new_item)
        .positional(&["Path"])
        .valued(&["Name", "ItemType", "Value", "Credential"])
        .switches(&["Force"]),
    Cmdlet::transparent(&["New-TemporaryFile"], temporary_file),
    Cmdlet::transparent(&["Compress-Archive"], compress)
        .positional(&["Path", "DestinationPath"])
        .valued(&["LiteralPath", "CompressionLevel"])
        .switches(&["Update", "Force", "PassThru"]),
    Cmdlet::opaque(&["Expand-Archive"], expand)
        .positional(&["Path", "DestinationPath"])
        .valued(&["LiteralPath"])
        .switches(&["Force", "PassThru"]),
];

pub fn remove(call: &mut Call) {
    let mut paths = call.paths();
    // `Remove-Item a b` lacks a comma, but its meaning is plain.
    let surplus = call.given.surplus.values();
    paths.extend(
        surplus
            .iter()
            .map(|path| call.shell.interpreter.windows_files(path, call.hidden())),
    );
    // So is that of `-rf` and of `rd /s`, which come from other shells.
    let is_recursive = call.given.has("Recurse")
        || call
            .given
            .strangers
            .iter()
            .any(|name| name == "rf" || name == "fr")
        || paths
            .iter()
            .any(|path| path.text.eq_ignore_ascii_case("/s"));
    let filter = NameFilter::of(call);
    let drives: Vec<String> = paths.iter().filter_map(provider).collect();
    if drives
        .iter()
        .any(|drive| !PASSING_DRIVES.contains(&drive.as_str()))
    {
        remove_other_items(call, &drives);
        return;
    }
    if is_recursive && !filter.is_empty() {
        remove_some_below(call, &paths, &filter);
        return;
    }
    let files = call.files_among(paths);
    if is_recursive {
        for file in &files {
            call.shell.interpreter.note_if_whole_drive(file);
        }
    }
    if !files.is_empty() {
        call.acts_as(
            &[
                "rm",
                rm_options(is_recursive, call.given.has("Force")),
                "--",
            ],
            files,
        );
    }
}

fn rm_options(is_recursive: bool, is_forced: bool) -> &'static str {
    match (is_recursive, is_forced) {
        (true, true) => "-rf",
        (true, false) => "-r",
        (false, true) => "-f",
        (false, false) => "-v",
    }
}

/// It removes keys of the registry, certificates or the like.
fn remove_other_items(call: &mut Call, drives: &[String]) {
    call.is_opaque();
    if call.given.has("Recurse")
        && drives
            .iter()
            .any(|drive| REGISTRY_DRIVES.contains(&drive.as_str()))
    {
        call.hazard(Hazard::Irreversible("delete keys of the Windows registry"));
    }
}

/// With `-Recurse`, the patterns are held against the files at every depth. So `-Exclude src` does not
/// spare what is in `src`, and a folder further down goes whole, with any excluded files in it.
fn remove_some_below(call: &mut Call, paths: &[Value], filter: &NameFilter) {
    let interpreter = &mut *call.shell.interpreter;
    let is_known = filter.is_known()
        && paths
            .iter()
            .all(|path| !path.unknown || path.names.is_some());
    if !is_known {
        interpreter.delete(&Object::unknown().value(), false);
        return;
    }
    let named = paths
        .iter()
        .flat_map(|path| interpreter.paths(path))
        .collect();
    let start = entries_of(interpreter, named);
    let mut tests = hidden_tests(call);
    tests.extend([start.test, filter.test(), FindTest::Act]);
    let found = Object::each_found(Find {
        roots: roots_of(start.roots),
        min_depth: start.min_depth,
        max_depth: usize::MAX,
        follow_links: false,
        test: FindTest::All(tests),
    });
    call.acts_as(
        &["rm", rm_options(true, call.given.has("Force")), "--"],
        vec![found.value()],
    );
}

/// Calls `transfer` with the sources and `parameter`'s value. If that is a script, it gives a value for each source.
fn each_transfer(call: &mut Call, parameter: &str, transfer: fn(&mut Call, Vec<Value>, Value)) {
    let sources = call.files();
    let Some(Object::Script(script)) = call.given.objects(parameter).single().cloned() else {
        let destination = call.path_in(parameter).unwrap_or_else(|| Value::known("."));
        if !sources.is_empty() && provider(&destination).is_none() {
            transfer(call, sources, destination);
        }
        return;
    };
    for source in sources.into_iter().map(Object::Text) {
        for file in call.shell.few_files(&source).unwrap_or(vec![source]) {
            let named = call.shell.with_item("_", vec![file.clone()], |shell| {
                shell.deeper(|shell| shell.block(&script.body))
            });
            let destination = call.shell.interpreter.windows_path(&named.out.joined());
            transfer(call, vec![file.value()], destination);
        }
    }
}

/// It overwrites a file without being asked to.
fn copy(call: &mut Call) {
    if call.given.mentions("ToSession") || call.given.mentions("FromSession") {
        call.is_opaque();
        return;
    }
    each_transfer(call, "Destination", |call, sources, destination| {
        let options = if call.given.has("Recurse") {
            "-r"
        } else {
            "-f"
        };
        // The patterns may leave out files further down, so the copy does not save the whole folder.
        if call.given.has("Recurse") && !NameFilter::of(call).is_empty() {
            call.proves = call.shell.interpreter.context.after;
        }
        call.acts_as(
            &["cp", options, "--"],
            [sources, vec![destination]].concat(),
        );
    });
}

/// It overwrites a file only with `-Force`, whereas the program `mv` always does.
pub fn move_items(call: &mut Call) {
    each_transfer(call, "Destination", |call, sources, destination| {
        let options = if call.given.has("Force") || call.may_be_native {
            "-f"
        } else {
            "-n"
        };
        call.acts_as(
            &["mv", options, "--"],
            [sources, vec![destination]].concat(),
        );
    });
}

/// It never overwrites a file, and the new name is taken from the file's own folder.
fn rename(call: &mut Call) {
    each_transfer(call, "NewName", |call, sources, name| {
        for source in sources {
            let name = name.tail(name.text.rfind('/').map_or(0, |slash| slash + 1));
            let folder = Path::new(&source.text)
                .parent()
                .unwrap_or(Path::new(""))
                .join(".");
            let folder = Value {
                unknown: source.unknown,
                ..Value::known(folder.to_string_lossy())
            };
            let renamed = Value::join(&[folder, name], "/");
            if source.unknown || renamed.unknown {
                call.shell.interpreter.effects.may_change_more = true;
                call.shell.interpreter.write(&renamed, &WriteKind::Create);
            } else {
                call.acts_as(&["mv", "-nT", "--"], vec![source, renamed]);
            }
        }
    });
}

/// With `-Force` it empties a file that is there already. A folder is left as it is.
fn new_item(call: &mut Call) {
    let mut paths = call.given.objects("Path").values();
    if let Some(name) = call.given.value("Name") {
        if name.text.len() > MAX_NAME_BYTES {
            call.is_opaque();
            return;
        }
        if paths.is_empty() {
            paths.push(Value::known("."));
        }
        paths = paths
            .into_iter()
            .map(|folder| Value::join(&[folder, name.clone()], "/"))
            .collect();
    }
    let item_type = call.given.keyword("ItemType");
    let is_folder = call.name == "mkdir" || item_type.starts_with('d');
    for path in paths {
        if !call.shell.pay_for(call.given.objects("Value")) {
            break;
        }
        let path = call.shell.interpreter.windows_path(&path);
        if provider(&path).is_some() {
            call.is_opaque();
            continue;
        }
        let interpreter = &*call.shell.interpreter;
        let resolved = interpreter.path(&path);
        let is_folder_now = resolved
            .as_ref()
            .is_some_and(|path| interpreter.disk.is_dir(path));
        let kind = if is_folder {
            WriteKind::MakeDirectory
        } else if call.given.has("Force") && !is_folder_now {
            WriteKind::Replace
        } else {
            WriteKind::Create
        };
        let is_file = item_type.is_empty() && !is_folder || item_type == "file";
        let text = if is_file {
            call.given.objects("Value").joined().into()
        } else {
            Stream::unknown()
        };
        call.shell.write(&path, &kind, &text);
        call.out
            .push(resolved.map_or_else(Object::unknown, Object::File));
    }
}

pub fn temporary_file(call: &mut Call) {
    call.acts_as(&["mktemp"], Vec::new());
    let name = call.out.joined();
    call.out = vec![
        call.shell
            .interpreter
            .path(&name)
            .map_or_else(Object::unknown, Object::File),
    ];
}

/// It replaces an archive only with `-Force`.
fn compress(call: &mut Call) {
    let Some(archive) = call.path_in("DestinationPath") else {
        return;
    };
    let members = call.files();
    if call.given.has("Force") {
        call.shell.interpreter.write(&archive, &WriteKind::Replace);
    }
    call.acts_as(&["zip", "-r", "--"], [vec![archive], members].concat());
}

fn expand(call: &mut Call) {
    let folder = call
        .path_in("DestinationPath")
        .unwrap_or_else(|| Value::known("."));
    let archives = call.files();
    call.acts_as(&["unzip", "-d"], [vec![folder], archives].concat());
}
