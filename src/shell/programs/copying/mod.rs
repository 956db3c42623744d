//! Programs that move, copy and link files, and what they overwrite on the way.
//!
//! `local.rs` and `rsync.rs` work out each source's new name from a command line. `transfer.rs`
//! then notes the effects, and updates our picture of the disk for the commands that follow.

mod local;
mod mirror;
mod rsync;
mod rsync_rules;
mod transfer;

pub use local::move_all;
pub use rsync::sync_folder;
pub use transfer::{CopyOptions, copy, move_file, replace_if};

use super::row::{Output, Program};

pub const PROGRAMS: &[Program] = &[
    Program::transparent(&["mv"])
        .code(local::mv)
        .prints(Output::Nothing)
        .example(
            "mv a.txt src",
            &["replace src/a.txt", "move a.txt to src/a.txt"],
        ),
    Program::transparent(&["cp"])
        .code(local::cp)
        .example("cp -n a.txt b.txt", &["read a.txt", "create b.txt"]),
    Program::transparent(&["install"])
        .code(local::install)
        .example("install -d -m 755 bin", &["make directory bin"]),
    Program::transparent(&["ln"])
        .code(local::ln)
        .example("ln -sf a.txt b.txt", &["replace b.txt"]),
    Program::transparent(&["rsync"]).code(rsync::rsync).example(
        "rsync -a --delete --exclude y.py web:app/ src",
        &["reach web", "delete tree src/x.py"],
    ),
    Program::opaque(&["ditto"]).code(rsync::ditto).example(
        "ditto a.txt b.txt",
        &["replace b.txt", "copy a.txt to b.txt"],
    ),
    Program::transparent(&["scp"])
        .code(rsync::scp)
        .example("scp -P 22 .env web:", &["reach web", "upload .env"]),
];
