//! The cmdlets that change the current folder, or build a path that later commands may act on.

use std::path::Path;

use super::call::Call;
use super::row::Cmdlet;
use super::selection::provider;
use crate::shell::interpreter::powershell::{Object, Objects};
use crate::shell::scope::Dir;
use crate::shell::value::Value;
use crate::util::paths;

pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::builtin(
        &["Set-Location", "Push-Location", "cd..", "cd\\"],
        set_location,
    )
    .positional(&["Path"])
    .valued(&["LiteralPath", "StackName"])
    .switches(&["PassThru"]),
    Cmdlet::builtin(&["Pop-Location"], pop_location),
    Cmdlet::builtin(&["Get-Location"], get_location),
    Cmdlet::builtin(&["Join-Path"], join_path)
        .positional(&["Path", "ChildPath"])
        .valued(&["AdditionalChildPath"])
        .switches(&["Resolve"]),
    Cmdlet::builtin(&["Split-Path"], split_path)
        .positional(&["Path"])
        .valued(&["LiteralPath"])
        .switches(&[
            "Parent",
            "Leaf",
            "LeafBase",
            "Extension",
            "Qualifier",
            "NoQualifier",
            "Resolve",
            "IsAbsolute",
        ]),
];

fn set_location(call: &mut Call) {
    let mut folders = call.paths();
    // `cd..` is a function of its own.
    if let Some(folder) = call.name.strip_prefix("cd") {
        folders = vec![Value::known(folder.replace('\\', "/"))];
    }
    let interpreter = &mut *call.shell.interpreter;
    if call.name == "Push-Location" {
        call.shell
            .locations
            .push(interpreter.scope.settings.dir.clone());
        if folders.is_empty() {
            return;
        }
    }
    match folders.as_slice() {
        [folder] if provider(folder).is_some() => interpreter.scope.settings.dir = Dir::unknown(),
        [folder] if folder.names.is_some() && !folder.unknown => {
            let matches = interpreter.paths(folder);
            let first = matches
                .first()
                .map_or(folder.tail(0), |path| Value::known(path.to_string_lossy()));
            call.acts_as(&["cd", "--"], vec![first]);
        }
        _ => call.acts_as(&["cd", "--"], folders),
    }
}

fn pop_location(call: &mut Call) {
    if let Some(dir) = call.shell.locations.pop() {
        let settings = &mut call.shell.interpreter.scope.settings;
        settings.dir = dir;
        settings.dir_if_cd_failed = None;
    }
}

pub fn get_location(call: &mut Call) {
    call.out = vec![call.shell.location()];
}

pub fn join_path(call: &mut Call) {
    let parents = if call.given.mentions("Path") {
        call.given.objects("Path").to_vec()
    } else {
        call.take_input()
    };
    let given = &call.given;
    let children = [
        given.objects("ChildPath"),
        given.objects("AdditionalChildPath"),
        &given.surplus,
    ]
    .concat();
    for parent in parents {
        if !call.shell.pay_for(&children) {
            break;
        }
        let mut path = parent.value();
        // It fails on a parent that is empty.
        path.if_unset = path.if_unset.filter(|text| !text.is_empty());
        let parts: Vec<Value> = std::iter::once(path).chain(children.values()).collect();
        call.out.push(Object::Text(Value::join(&parts, "/")));
    }
}

fn split_path(call: &mut Call) {
    let mut objects = [
        call.given.objects("Path"),
        call.given.objects("LiteralPath"),
    ]
    .concat();
    objects.extend(call.take_input());
    let parts = objects.iter().map(|object| part_of_path(call, object));
    call.out = parts
        .map(|part| part.map_or_else(Object::unknown, Object::text))
        .collect();
}

fn part_of_path(call: &Call, object: &Object) -> Option<String> {
    const NOT_COMPUTED: &[&str] = &[
        "LeafBase",
        "Extension",
        "Qualifier",
        "NoQualifier",
        "IsAbsolute",
    ];

    if NOT_COMPUTED.iter().any(|switch| call.given.has(switch)) {
        return None;
    }
    let text = object.short_text()?.replace('\\', "/");
    let path = Path::new(&text);
    if call.given.has("Leaf") {
        return Some(paths::name(path).to_owned());
    }
    Some(path.parent()?.to_string_lossy().into_owned())
}
