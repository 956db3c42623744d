//! `install.sh` with a prebuilt archive. Here the archive holds a script that only tells its arguments.
#![cfg(unix)]

use std::fs;

use crate::lab::{Lab, Ran};

const INSTALLED: &str = "../.local/bin/toolrail";
const ARCHIVE: &str = "../my files/toolrail.tar.gz";
const STAND_IN: &str = "#!/bin/sh\necho \"toolrail $*\"\n";

fn shell(lab: &Lab, line: &str) -> String {
    let ran: Ran = lab
        .program("sh")
        .args(["-c", line])
        .output()
        .unwrap()
        .into();
    ran.exits(0).stdout
}

/// Packs `program` as toolrail, beside an older one that is installed. Returns the archive's checksum.
fn pack(lab: &Lab, program: &str) -> String {
    lab.put(INSTALLED, "old");
    lab.put("../my files/release/toolrail", program);
    shell(lab, "cd ../'my files' && tar -czf toolrail.tar.gz release");
    let line = shell(lab, &format!("(sha256sum || shasum -a 256) < '{ARCHIVE}'"));
    line.split(' ').next().unwrap().to_owned()
}

fn install(lab: &Lab, args: &[&str]) -> Ran {
    let mut script = lab.program(concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh"));
    script.args(args).output().unwrap().into()
}

#[test]
fn the_checksum_may_be_given_or_lie_beside_the_archive() {
    let lab = Lab::clean();
    let sum = pack(&lab, STAND_IN);
    install(
        &lab,
        &[
            "--user",
            "--archive",
            ARCHIVE,
            "--sha256",
            &sum,
            "--host",
            "codex",
        ],
    )
    .exits(0)
    .says("toolrail install --user --host codex\n");
    assert_eq!(lab.text(INSTALLED), STAND_IN);

    let list = format!(
        "{}  other.zip\r\n{sum} *toolrail.tar.gz\r\n",
        "0".repeat(64)
    );
    lab.put("../my files/SHA256SUMS", list);
    install(&lab, &[".", &format!("--archive={ARCHIVE}")]).exits(0);

    fs::remove_file(lab.path("../my files/SHA256SUMS")).unwrap();
    let saved_on_windows = format!("\u{FEFF}{}\r\n", sum.to_uppercase());
    lab.put(&format!("{ARCHIVE}.sha256"), saved_on_windows);
    install(&lab, &[ARCHIVE])
        .exits(0)
        .says("toolrail install\n");
}

#[test]
fn an_archive_that_is_not_sound_replaces_nothing() {
    let lab = Lab::clean();
    let refuses = |args: &[&str], cause: &str| {
        install(&lab, args).exits(1).says(cause);
        assert_eq!(lab.text(INSTALLED), "old");
        assert_eq!(fs::read_dir(lab.path("../.local/bin")).unwrap().count(), 1);
        assert_eq!(fs::read_dir(lab.root.join("tmp")).unwrap().count(), 0);
    };
    let sum = pack(&lab, "#!/bin/sh\nexit 126\n");
    refuses(&[ARCHIVE, "--sha256", &sum], "does not run on this machine");
    refuses(&[ARCHIVE], "no checksum was found");
    refuses(
        &["--archive", "nowhere.tar.gz"],
        "cannot get nowhere.tar.gz",
    );
    refuses(&["--archive"], "needs a value");
    refuses(&["--archive", ""], "needs a value");
    pack(&lab, STAND_IN);
    refuses(&[ARCHIVE, "--sha256", &sum], "has the checksum");
}
