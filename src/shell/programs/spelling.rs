//! The other spellings under which macOS and Windows find a program: `RM`, `npm.cmd`, `C:\bin\git.exe`.

use std::path::Path;

use super::families::{plain_name, row_named};
use crate::shell::interpreter::Interpreter;
use crate::util::Platform;

const WINDOWS_EXTENSIONS: &[&str] = &["bat", "cmd", "exe"];
/// Stands for the folders on `PATH`, when we ask whether their disk ignores case.
const USUAL_FOLDER: &str = "/usr/bin";

/// The name by which the catalog knows the program that is spelled `name`, if that is another.
pub fn usual_name(interpreter: &Interpreter, name: &str) -> Option<String> {
    if interpreter.context.remote {
        return None;
    }
    let disk = interpreter.disk.real;
    let is_windows = disk.platform() == Platform::Windows;
    let bare = if is_windows {
        without_folder_and_extension(name)
    } else {
        name
    };
    // A name such as `Rscript` keeps its capitals, as a policy would write it.
    if bare.contains(char::is_uppercase)
        && !is_known(bare)
        && is_known(&bare.to_lowercase())
        && (is_windows || disk.ignores_case(Path::new(USUAL_FOLDER)))
    {
        return Some(bare.to_lowercase());
    }
    (bare != name).then(|| bare.to_owned())
}

fn is_known(name: &str) -> bool {
    row_named(plain_name(name)).is_some()
}

fn without_folder_and_extension(path: &str) -> &str {
    let name = path.rsplit('\\').next().unwrap_or_default();
    match name.rsplit_once('.') {
        Some((stem, extension)) if WINDOWS_EXTENSIONS.contains(&&*extension.to_lowercase()) => stem,
        _ => name,
    }
}
