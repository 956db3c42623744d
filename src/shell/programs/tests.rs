//! Runs the examples in the catalog's rows.

use std::collections::HashSet;

use super::families::rows;
use super::row::Behavior;
use crate::model::{EffectKind, Effects, Hazard, Run, Target, WriteKind};
use crate::shell::tests::read;

/// Every effect after the first run, in a few words each.
fn described(effects: &Effects) -> Vec<String> {
    effects.kinds().skip(1).map(describe).collect()
}

fn describe(effect: &EffectKind) -> String {
    match effect {
        EffectKind::Run(run) => describe_run(run),
        EffectKind::Read(read) => format!("read {}", name(&read.target)),
        EffectKind::Write(write) => format!("{} {}", verb(&write.kind), name(&write.target)),
        EffectKind::Delete {
            target,
            recursive: true,
        } => format!("delete tree {}", name(target)),
        EffectKind::Delete { target, .. } => format!("delete {}", name(target)),
        EffectKind::Permissions { target, .. } => format!("permissions {}", name(target)),
        EffectKind::Reach {
            host: Some(host), ..
        } => format!("reach {host}"),
        EffectKind::Variable(Some(variable)) => format!("variable {variable}"),
        EffectKind::Sql(Some(statements)) => format!("sql {statements}"),
        EffectKind::Hazard(Hazard::Ruin(_)) => "ruin".into(),
        EffectKind::Hazard(Hazard::Irreversible(_)) => "irreversible".into(),
        other => format!("{other:?}"),
    }
}

fn describe_run(run: &Run) -> String {
    let bounded = if run.bounded { ", bounded" } else { "" };
    let detached = if run.detached { ", detached" } else { "" };
    format!("run {}{bounded}{detached}", run.line())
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
    let names = target.paths().iter().map(|path| {
        let relative = path.strip_prefix("/p").unwrap_or(path);
        relative.display().to_string()
    });
    names.collect::<Vec<_>>().join(" ")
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
