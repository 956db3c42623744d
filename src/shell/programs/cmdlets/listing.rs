//! `Get-ChildItem`, and the other cmdlets that find files or ask about them.
//!
//! A listing becomes a [`Find`], which is carried out only if a later command acts on its files.

use std::path::{Path, PathBuf};

use super::call::Call;
use super::row::Cmdlet;
use super::selection::{NameFilter, SELECTING, provider};
use crate::model::{EffectKind, FileKind, Find, FindRoot, FindTest, Target};
use crate::shell::disk;
use crate::shell::interpreter::powershell::{Object, Objects, Truth};
use crate::shell::interpreter::{Hidden, Interpreter};
use crate::shell::programs::builtins::file_test;
use crate::shell::value::Value;

/// A listing that starts from more folders than this is not told apart by their names.
const MAX_FOLDERS: usize = 100;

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

pub fn child_items(call: &mut Call) {
    let mut paths = call.paths();
    if paths.is_empty() && !call.names_paths() {
        paths.push(Value::known("."));
    }
    for path in paths {
        let objects = match provider(&path) {
            Some(_) => provider_item(call, &path),
            None => listing(call, &path).unwrap_or_else(|| unknown_listing(&path)),
        };
        if call.given.has("Name") && path.text != "." {
            let names = names_of(call, &objects);
            call.out.extend(names);
        } else {
            call.out.push(objects);
        }
    }
}

/// With `-Name` it gives names, which lead to the files only from the folder that is listed.
fn names_of(call: &mut Call, listing: &Object) -> Vec<Object> {
    match call.shell.few_files(listing) {
        Some(files) => call.shell.property(&files, "name"),
        None => vec![Object::unknown()],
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

/// Where a listing starts, and which files its path asks for from there.
pub struct Start {
    pub roots: Vec<PathBuf>,
    /// 0 if a root may be listed itself, and 1 if only its entries are.
    pub min_depth: usize,
    pub test: FindTest,
}

fn listing(call: &mut Call, path: &Value) -> Option<Object> {
    let filter = NameFilter::of(call);
    if !filter.is_known() || (path.unknown && path.names.is_none()) {
        return None;
    }
    let depth = call.given.count("Depth");
    let is_recursive = call.given.has("Recurse") || depth.is_some();
    let has_lists = call.given.mentions("Include") || call.given.mentions("Exclude");
    let interpreter = &mut *call.shell.interpreter;
    let start = if has_lists && !is_recursive {
        start_with_lists(interpreter, path, &filter)
    } else {
        start(interpreter, path, is_recursive)?
    };
    let max_depth = match depth {
        Some(depth) => depth.saturating_add(1),
        None if is_recursive => usize::MAX,
        None => 1,
    };
    let mut tests = hidden_tests(call);
    tests.extend([start.test, filter.test(), kind_test(call), FindTest::Act]);
    Some(Object::each_found(Find {
        roots: roots_of(start.roots),
        min_depth: start.min_depth,
        max_depth,
        follow_links: call.given.has("FollowSymlink"),
        test: FindTest::All(tests),
    }))
}

/// A folder stands for its entries. The last name of any other path is looked for in the folder before it,
/// and with `-Recurse` at every depth.
fn start(interpreter: &mut Interpreter, path: &Value, is_recursive: bool) -> Option<Start> {
    let named = interpreter.paths(path);
    if named.is_empty() && path.names.is_none() {
        return None;
    }
    let mut folders = folders_among(interpreter, &named);
    let has_wildcard = matches!(path.names, Some(Target::Glob { .. }));
    if !has_wildcard && (path.names.is_some() || !folders.is_empty()) {
        return Some(entries_of(interpreter, named));
    }
    let (parent, name) = path.text.rsplit_once('/').unwrap_or((".", &path.text));
    let parent = interpreter.windows_files(&Value::known(format!("{parent}/.")), Hidden::Skipped);
    let mut test = FindTest::Name {
        pattern: name.to_owned(),
        ignore_case: true,
    };
    if is_recursive && name != "*" {
        folders.truncate(MAX_FOLDERS);
        test = FindTest::Any(
            folders
                .iter()
                .map(|folder| path_test(folder, "/*"))
                .chain([test])
                .collect(),
        );
    }
    Some(Start {
        roots: interpreter.paths(&parent),
        min_depth: 1,
        test,
    })
}

/// `-Include` and `-Exclude` are held against what the path names, and then against the entries of the
/// folders that are left. So without `-Recurse`, `src -Include *.py` lists nothing.
fn start_with_lists(interpreter: &mut Interpreter, path: &Value, filter: &NameFilter) -> Start {
    let mut named = interpreter.paths(path);
    named.retain(|path| filter.admits(path));
    entries_of(interpreter, named)
}

/// The files among `paths`, and the entries of the folders.
pub fn entries_of(interpreter: &Interpreter, paths: Vec<PathBuf>) -> Start {
    let folders = folders_among(interpreter, &paths);
    if folders.len() == paths.len() || folders.len() > MAX_FOLDERS {
        let roots = folders
            .iter()
            .map(|folder| interpreter.disk.follow(folder))
            .collect();
        return Start {
            roots,
            min_depth: 1,
            test: FindTest::True,
        };
    }
    let is_one_of_them =
        FindTest::Any(folders.iter().map(|folder| path_test(folder, "")).collect());
    Start {
        roots: paths,
        min_depth: 0,
        test: FindTest::Not(Box::new(is_one_of_them)),
    }
}

fn folders_among(interpreter: &Interpreter, paths: &[PathBuf]) -> Vec<PathBuf> {
    paths
        .iter()
        .filter(|path| interpreter.disk.is_dir(path))
        .cloned()
        .collect()
}

/// Tests for the path of `folder`, followed by the pattern `rest`.
fn path_test(folder: &Path, rest: &str) -> FindTest {
    FindTest::Path {
        pattern: disk::escape(&as_searched(folder)) + rest,
        ignore_case: false,
    }
}

pub fn roots_of(paths: Vec<PathBuf>) -> Vec<FindRoot> {
    let roots = paths.into_iter().map(|path| FindRoot {
        written: as_searched(&path),
        path,
    });
    roots.collect()
}

/// The text against which a search holds its patterns, which have forward slashes on every system.
fn as_searched(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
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
pub fn items(call: &mut Call) {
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
        Some(Target::Glob { matches, .. }) => {
            let mut answers = matches.iter().map(|path| {
                file_test(interpreter, operator, &Value::known(path.to_string_lossy()))
            });
            let is_there = answers.any(|answer| answer == Some(true));
            // An earlier program in the line may have made a file that matches.
            (is_there || !interpreter.disk.disturbed)
                .then_some(is_there)
                .into()
        }
        Some(_) => Truth::Unknown,
        None => file_test(interpreter, operator, file).into(),
    }
}

/// The row for .NET's two `Exists` methods.
pub const EXISTS: Cmdlet =
    Cmdlet::builtin(&["[IO.File]::Exists", "[IO.Directory]::Exists"], test_path)
        .positional(&["LiteralPath"]);
