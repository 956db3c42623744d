//! Links release builds statically on Linux with glibc, where loading shared libraries would
//! cost a hook more than its own work.
//!
//! `crt-static` would do the same, but only with `--target`, never under `cargo install --git`,
//! and it fails outright where the static C library is missing. `TOOLRAIL_DYNAMIC=1` opts out.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

/// The shared libraries that the standard library asks for.
const SHARED: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
const STATIC: [&str; 4] = ["libc.a", "libm.a", "libgcc.a", "libgcc_eh.a"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=TOOLRAIL_DYNAMIC");
    if !wants_static() {
        return Ok(());
    }
    let Some(archives) = STATIC.into_iter().map(locate).collect::<Option<Vec<_>>>() else {
        println!("cargo::warning=no static C library found; hooks will start more slowly");
        return Ok(());
    };
    // The linker accepts a script in place of a library, so each shared one becomes the archives.
    let folder = PathBuf::from(variable("OUT_DIR"));
    for name in SHARED {
        let script = format!("GROUP({})", archives.join(" "));
        fs::write(folder.join(format!("lib{name}.so")), script)?;
    }
    for argument in [&format!("-L{}", folder.display()), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn wants_static() -> bool {
    variable("PROFILE") == "release"
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("TARGET") == variable("HOST")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && variable("TOOLRAIL_DYNAMIC").is_empty()
}

/// The archive's quoted path, if the C compiler knows it.
fn locate(archive: &str) -> Option<String> {
    let argument = format!("-print-file-name={archive}");
    let output = Command::new("cc").arg(argument).output().ok()?;
    let path = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    (path.is_absolute() && path.is_file()).then(|| format!("\"{}\"", path.display()))
}
