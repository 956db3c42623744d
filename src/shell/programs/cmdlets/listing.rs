//! `Get-ChildItem`, and the other cmdlets that find files or ask about them.
//!
//! A listing becomes a [`Find`], which is carried out only if a later command acts on its files.

use std::path::PathBuf;

use super::call::Call;
use super::row::Cmdlet;
use super::selection::{NameFilter, SELECTING, provider};
use crate::model::{EffectKind, FileKind, Find, FindRoot, FindTest, Target};
use crate::shell::interpreter::powershell::{Object, Objects, Truth};
use crate::shell::interpreter::{Hidden, Interpreter};
use crate::shell::programs::builtins::file_test;
use crate::shell::value::Value;

pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::transparent(&["Get-ChildItem"], child_items)
        .positional(&["Path", "Filter"])
        .valued(&["LiteralPath", "Include", "Exclude", "Depth", "Attributes"])
        .switches(&[
            "Recurse",
            "Force",
            "Name",
            "FollowSymlink",
            "Directory",
            "File",
            "Hidden",
            "ReadOnly",
            "System",
        ]),
    Cmdlet::transparent(&["Get-Item", "Resolve-Path", "Convert-Path"], items)
        .positional(&["Path"])
        .valued(SELECTING)
        .switches(&["Force", "Relative"]),
    Cmdlet::builtin(&["Test-Path"], test_path)
        .positional(&["Path"])
        .valued(&[
            "LiteralPath",
            "Filter",
            "Include",
            "Exclude",
            "PathType",
            "OlderThan",
            "NewerThan",
        ])
        .switches(&["IsValid"]),
];

fn child_items(call: &mut Call) {
    let mut paths = call.paths();
    if paths.is_empty() && !call.names_paths() {
        paths.push(Value::known("."));
    }
    for path in paths {
        let objects = match provider(&path) {
            Some(_) => provider_item(call, &path),
            None => listing(call, &path).unwrap_or_else(|| unknown_listing(&path)),
        };
        call.out.push(objects);
    }
}

/// An item that is no file. Of those, we know only the variables of the environment.
pub fn provider_item(call: &mut Call, path: &Value) -> Object {
    if provider(path).is_some_and(|drive| drive == "env") {
        let name = path.text["env:".len()..].trim_start_matches('/');
        let is_one = !name.is_empty() && !name.contains(['*', '?']) && !path.unknown;
        call.shell
            .interpreter
            .emit(EffectKind::Variable(is_one.then(|| name.to_owned())));
    }
    Object::unknown()
}

/// The entries of a folder that is not known. If its variables are empty, they are those of another.
fn unknown_listing(folder: &Value) -> Object {
    let mut entries = Value {
        names: None,
        ..folder.clone()
    };
    entries.unknown = true;
    // Without a path at all, it lists the current folder.
    if entries.if_unset.as_deref() == Some("") {
        entries.if_unset = Some(".".into());
    }
    entries.append(Value::known("/*"));
    Object::Text(entries)
}

/// Where a listing starts, and how it goes on from there.
struct Start {
    roots: Vec<PathBuf>,
    /// Whether the roots are listed themselves, rather than their entries.
    lists_roots: bool,
}

fn listing(call: &mut Call, path: &Value) -> Option<Object> {
    let mut filter = NameFilter::of(call);
    if !filter.is_known() || (path.unknown && path.names.is_none()) {
        return None;
    }
    let depth = call.given.count("Depth");
    let is_recursive = call.given.has("Recurse") || depth.is_some();
    let Start { roots, lists_roots } =
        start(call.shell.interpreter, path, is_recursive, &mut filter)?;
    let max_depth = match (lists_roots, is_recursive) {
        (true, _) => 0,
        (false, false) => 1,
        (false, true) => depth.map_or(usize::MAX, |depth| depth.saturating_add(1)),
    };
    let mut tests = if lists_roots {
        Vec::new()
    } else {
        hidden_tests(call)
    };
    tests.extend([filter.test(), kind_test(call), FindTest::Act]);
    Some(Object::each_found(Find {
        roots: roots_of(roots),
        min_depth: usize::from(!lists_roots),
        max_depth,
        follow_links: call.given.has("FollowSymlink"),
        test: FindTest::All(tests),
    }))
}

/// With `-Recurse`, the last name of a path that is no folder is looked for at every depth.
fn start(
    interpreter: &mut Interpreter,
    path: &Value,
    is_recursive: bool,
    filter: &mut NameFilter,
) -> Option<Start> {
    if path.names.as_ref().is_some_and(Target::is_on_demand) {
        let roots = interpreter.paths(path);
        return Some(Start {
            roots,
            lists_roots: false,
        });
    }
    let (folder, name) = path
        .text
        .rsplit_once('/')
        .map_or((".", &*path.text), |(folder, name)| (folder, name));
    let exact = interpreter.path(path)?;
    let has_wildcard = path.names.is_some();
    if !has_wildcard && interpreter.disk.is_dir(&exact) {
        let roots = vec![interpreter.disk.follow(&exact)];
        return Some(Start {
            roots,
            lists_roots: false,
        });
    }
    if !is_recursive && !has_wildcard {
        return Some(Start {
            roots: vec![exact],
            lists_roots: true,
        });
    }
    let parent = interpreter.windows_files(&Value::known(format!("{folder}/.")), Hidden::Skipped);
    filter.require(name);
    Some(Start {
        roots: interpreter.paths(&parent),
        lists_roots: false,
    })
}

pub fn roots_of(paths: Vec<PathBuf>) -> Vec<FindRoot> {
    let roots = paths.into_iter().map(|path| FindRoot {
        written: path.to_string_lossy().into_owned(),
        path,
    });
    roots.collect()
}

/// Without `-Force`, a hidden file is not listed, and a hidden folder is not entered.
pub fn hidden_tests(call: &Call) -> Vec<FindTest> {
    let is_hidden = FindTest::Name {
        pattern: call.shell.interpreter.hidden_names().into(),
        ignore_case: false,
    };
    if call.given.has("Hidden") {
        return vec![is_hidden];
    }
    match call.hidden() {
        Hidden::Included => Vec::new(),
        Hidden::Skipped => vec![FindTest::Not(Box::new(FindTest::All(vec![
            is_hidden,
            FindTest::Prune,
        ])))],
    }
}

fn kind_test(call: &Call) -> FindTest {
    let attributes = call.given.keyword("Attributes");
    if call.given.has("Directory") || attributes == "directory" {
        FindTest::Kind(vec![FileKind::Directory])
    } else if call.given.has("File") || attributes == "!directory" {
        FindTest::Kind(vec![FileKind::File, FileKind::Link])
    } else if call.given.mentions("Attributes")
        || call.given.has("ReadOnly")
        || call.given.has("System")
    {
        FindTest::Unknown
    } else {
        FindTest::True
    }
}

/// The items that the paths name.
fn items(call: &mut Call) {
    let paths = call.paths();
    for path in paths.iter().filter(|path| provider(path).is_some()) {
        let item = provider_item(call, path);
        call.out.push(item);
    }
    for file in call.files_among(paths) {
        if file.unknown {
            // It fails on an empty path.
            call.out.push(Object::Text(Value {
                if_unset: file.if_unset.filter(|text| !text.is_empty()),
                ..file
            }));
        } else {
            call.out.extend(
                call.shell
                    .interpreter
                    .paths(&file)
                    .into_iter()
                    .map(Object::File),
            );
        }
    }
}

fn test_path(call: &mut Call) {
    let written = [
        call.given.objects("Path"),
        call.given.objects("LiteralPath"),
    ]
    .concat();
    call.shell.note_as_tested(&written);
    let has_further_test = ["OlderThan", "NewerThan", "IsValid"]
        .iter()
        .any(|name| call.given.mentions(name));
    let exists = match call.files().as_slice() {
        [file] if !has_further_test && written.single().is_some() => exists(call, file),
        _ => Truth::Unknown,
    };
    call.out = vec![Object::Truth(exists)];
}

fn exists(call: &Call, file: &Value) -> Truth {
    let interpreter = &*call.shell.interpreter;
    let operator = match (call.given.keyword("PathType").as_str(), call.name) {
        ("leaf", _) | (_, "[IO.File]::Exists") => "-f",
        ("container", _) | (_, "[IO.Directory]::Exists") => "-d",
        _ => "-e",
    };
    match &file.names {
        _ if file.unsure => Truth::Unknown,
        Some(Target::Glob { matches, .. }) if !matches.is_empty() && operator == "-e" => {
            Truth::Known(true)
        }
        Some(_) => Truth::Unknown,
        None => file_test(interpreter, operator, file).into(),
    }
}

/// The row for .NET's two `Exists` methods.
pub const EXISTS: Cmdlet =
    Cmdlet::builtin(&["[IO.File]::Exists", "[IO.Directory]::Exists"], test_path)
        .positional(&["LiteralPath"]);
