//! Hooks name the executable in a place that lasts, wherever `install` was run from.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::lab::{Lab, Ran, program_under_test};

const COMMAND: &str = ".local/bin/toolrail";
const PRIVATE: &str = ".local/share/toolrail/bin/toolrail";

/// Puts toolrail at `path`, which is relative to the home directory.
fn place(lab: &Lab, path: &str) -> PathBuf {
    let path = lab.home.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    // Were this process to write the file, another test's child could hold it open, and it would not start.
    let mut copy = lab.program("cp");
    assert!(
        copy.arg(program_under_test())
            .arg(&path)
            .status()
            .unwrap()
            .success()
    );
    path
}

fn run(lab: &Lab, program: &Path, args: &[&str]) -> Ran {
    lab.program(program).args(args).output().unwrap().into()
}

fn install(lab: &Lab, program: &Path) -> Ran {
    run(lab, program, &["install", "--host", "claude-code"]).exits(0)
}

fn hooks_name(lab: &Lab, path: &str) -> bool {
    let command = format!("\"{} pre-tool-use", lab.home.join(path).display());
    lab.text(".claude/settings.local.json").contains(&command)
}

#[test]
fn an_executable_that_may_vanish_is_copied() {
    for (from, to) in [
        (
            ".npm/_npx/1f/node_modules/@toolrail/linux-x64/toolrail",
            COMMAND,
        ),
        (".cache/uv/archive-v0/Xy/bin/toolrail", COMMAND),
        ("../uv/archive-v0/Xy/bin/toolrail", COMMAND),
        ("Library/Caches/pipx/1f/bin/toolrail", COMMAND),
        ("Downloads/toolrail", COMMAND),
        ("../tmp/unpacked/toolrail", COMMAND),
        ("app/node_modules/@toolrail/linux-x64/toolrail", PRIVATE),
        (
            ".nvm/versions/node/v22.3.0/lib/node_modules/toolrail/toolrail",
            PRIVATE,
        ),
        ("app/.venv/bin/toolrail", PRIVATE),
    ] {
        let lab = Lab::clean();
        lab.put(".venv/pyvenv.cfg", "");
        let program = place(&lab, from);
        install(&lab, &program).says(&format!("copied to ~/{to}"));
        assert!(hooks_name(&lab, to), "{from}");
        fs::remove_file(program).unwrap();
        lab.cli(&["doctor"]).exits(0);
    }
}

#[test]
fn an_executable_that_is_upgraded_in_place_is_named_as_it_is() {
    for path in [
        ".cargo/bin/toolrail",
        ".npm-global/lib/node_modules/toolrail/node_modules/@toolrail/linux-x64/toolrail",
        "tools/toolrail/bin/toolrail",
    ] {
        let lab = Lab::clean();
        lab.put("../tools/toolrail/pyvenv.cfg", "");
        lab.put("../tools/toolrail/uv-receipt.toml", "");
        install(&lab, &place(&lab, path));
        assert!(hooks_name(&lab, path), "{path}");
        assert!(!lab.home.join(".local/bin").exists());
    }
}

#[test]
fn another_installers_link_is_left_alone() {
    let lab = Lab::clean();
    fs::create_dir_all(lab.home.join(".local/bin")).unwrap();
    symlink(program_under_test(), lab.home.join(COMMAND)).unwrap();
    install(&lab, &place(&lab, ".cache/once/toolrail"));
    assert!(lab.home.join(COMMAND).is_symlink() && hooks_name(&lab, PRIVATE));
}

#[test]
fn a_dry_run_copies_nothing() {
    let lab = Lab::clean();
    let program = place(&lab, ".cache/once/toolrail");
    run(&lab, &program, &["install", "--dry-run"])
        .says("would copy")
        .says("Add ~/.local/bin to your PATH");
    assert!(!lab.home.join(COMMAND).exists());
}

#[test]
fn an_upgrade_replaces_the_copy_and_keeps_state_and_wiring() {
    let lab = Lab::new();
    let program = place(&lab, "app/node_modules/@toolrail/linux-x64/toolrail");
    install(&lab, &program);
    let wiring = lab.text(".claude/settings.local.json");
    lab.bash("rm -r notes").run().denies("unsaved-work");

    fs::write(lab.home.join(PRIVATE), "#!/bin/sh\n").unwrap();
    run(&lab, &program, &["doctor"]).says("is a copy of another version");
    install(&lab, &program).says("copied to").says("up to date");
    assert_eq!(lab.text(".claude/settings.local.json"), wiring);
    run(&lab, &program, &["doctor"]).exits(0);
    run(&lab, &lab.home.join(PRIVATE), &["log", "--refused"]).says("rm -r notes");
}

#[test]
fn doctor_notes_hooks_that_name_a_cache() {
    let lab = Lab::clean();
    install(&lab, &program_under_test());
    let cached = place(&lab, ".cache/once/toolrail");
    let wiring = lab.text(".claude/settings.local.json").replace(
        program_under_test().to_str().unwrap(),
        cached.to_str().unwrap(),
    );
    lab.put(".claude/settings.local.json", wiring);
    lab.cli(&["doctor"]).says("a place that may not last");
}
