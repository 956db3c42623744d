//! Runs the examples in the catalog's rows.

use std::collections::HashSet;
use std::path::Path;

use super::families::rows;
use super::row::Behavior;
use crate::model::{EffectKind, Effects, Hazard, Lines, Read, Run, Target, View, WriteKind};
use crate::shell::tests::read;

/// Every effect after the first run, in a few words each.
pub fn described(effects: &Effects) -> Vec<String> {
    effects.kinds().skip(1).map(describe).collect()
}

fn describe(effect: &EffectKind) -> String {
    match effect {
        EffectKind::Run(run) => describe_run(run),
        EffectKind::Read(read) => describe_read(read),
        EffectKind::Write(write) => format!("{} {}", verb(&write.kind), name(&write.target)),
        EffectKind::Delete {
            target,
            recursive: true,
        } => format!("delete tree {}", name(target)),
        EffectKind::Delete { target, .. } => format!("delete {}", name(target)),
        EffectKind::Move { from, to } => format!("move {} to {}", relative(from), relative(to)),
        EffectKind::Copy { from, to } => format!("copy {} to {}", relative(from), relative(to)),
        EffectKind::RemoteWrite(path) => format!("remote write {path}"),
        EffectKind::Permissions { target, .. } => format!("permissions {}", name(target)),
        EffectKind::Reach {
            host: Some(host), ..
        } => format!("reach {host}"),
        EffectKind::Variable(Some(variable)) => format!("variable {variable}"),
        EffectKind::Sql(Some(statements)) => format!("sql {statements}"),
        EffectKind::Hazard(Hazard::Ruin(_)) => "ruin".into(),
        EffectKind::Hazard(Hazard::Irreversible(_)) => "irreversible".into(),
        EffectKind::Hazard(Hazard::RemoteScript) => "run download".into(),
        other => format!("{other:?}"),
    }
}

fn describe_run(run: &Run) -> String {
    let bounded = if run.bounded { ", bounded" } else { "" };
    let detached = if run.detached { ", detached" } else { "" };
    format!("run {}{bounded}{detached}", run.line())
}

/// A file that is only "read" goes into a program, and is not shown to the model.
fn describe_read(read: &Read) -> String {
    let file = name(&read.target);
    match (read.view, read.lines) {
        (View::Hidden, _) => format!("read {file}"),
        (View::Uploaded, _) => format!("upload {file}"),
        (View::Encoded, _) => format!("show encoded {file}"),
        (View::Matches, _) => format!("show matches in {file}"),
        (View::Shown, Lines::All) => format!("show {file}"),
        (
            View::Shown,
            Lines::Range {
                first,
                last: Some(last),
            },
        ) => format!("show lines {first} to {last} of {file}"),
        (View::Shown, _) => format!("show part of {file}"),
    }
}

fn verb(kind: &WriteKind) -> &'static str {
    match kind {
        WriteKind::Create => "create",
        WriteKind::MakeDirectory => "make directory",
        WriteKind::Append => "append",
        WriteKind::Change { .. } => "change",
        WriteKind::Replace => "replace",
    }
}

fn name(target: &Target) -> String {
    match target {
        Target::Found(find) => format!("files found in {}", relative(&find.roots[0].path)),
        Target::Unknown { .. } => "unknown".into(),
        _ => {
            let names = target.paths().iter().map(|path| relative(path));
            names.collect::<Vec<_>>().join(" ")
        }
    }
}

fn relative(path: &Path) -> String {
    path.strip_prefix("/p")
        .unwrap_or(path)
        .display()
        .to_string()
}

#[test]
fn each_example_has_exactly_its_effects() {
    for example in rows().filter_map(|row| row.example) {
        let effects = described(&read(example.command));
        assert_eq!(effects, example.effects, "{}", example.command);
    }
}

#[test]
fn each_row_whose_behavior_is_data_has_an_example() {
    for row in rows() {
        let is_data = !matches!(row.behavior, Behavior::Nothing | Behavior::Code(_));
        assert!(!is_data || row.example.is_some(), "{:?}", row.names);
    }
}

#[test]
fn no_row_hides_behind_another_of_the_same_name() {
    let mut seen = HashSet::new();
    for name in rows().flat_map(|row| row.names) {
        assert!(seen.insert(name), "{name}");
    }
}
