//! Programs that start a command under one of their subcommands or options: `nix develop -c`,
//! `heroku run`, `systemd-run`.
//!
//! The command is read like any other, so rules see through them. To add one, add a [`Launcher`]
//! with an example to `local.rs` or `platforms.rs`. Those that take more than a table have a row in
//! [`PROGRAMS`], and programs that do nothing but start their operands are in `wrappers.rs`.

mod launcher;
mod local;
mod platforms;
mod rtk;
mod runners;
mod terminals;

use self::launcher::{Launcher, Place};
use super::invocation::Invocation;
use super::name_filter::{NameFilter, NameKey};
use super::row::Program;

pub const PROGRAMS: &[Program] = &[
    Program::opaque(&["rtk"])
        .code(rtk::rtk)
        .example("rtk -v proxy rm a.txt", &["run rm a.txt", "delete a.txt"]),
    Program::opaque(&["tmux"]).code(terminals::tmux).example(
        "tmux new -d -s job 'make all'",
        &["run make all, bounded, detached"],
    ),
    Program::opaque(&["screen"])
        .code(terminals::screen)
        .example("screen -dmS job make", &["run make, bounded, detached"]),
    Program::opaque(&["zellij"])
        .code(terminals::zellij)
        .example(
            "zellij run -n job -- make",
            &["run make, bounded, detached"],
        ),
    Program::opaque(&["hyperfine"])
        .code(runners::hyperfine)
        .example(
            "hyperfine -p 'make clean' make",
            &["run make clean", "run make"],
        ),
    Program::opaque(&["concurrently"])
        .code(runners::concurrently)
        .example(
            "concurrently -n a,b 'make a' 'make b'",
            &["run make a", "run make b"],
        ),
    Program::opaque(&["nix"])
        .code(runners::nix_run)
        .example("nix run nixpkgs#gnumake -- all", &["run gnumake all"]),
    Program::opaque(&["at", "batch"])
        .code(runners::at)
        .example("at noon <<< make", &["run make, bounded, detached"]),
    Program::opaque(&["osascript"])
        .code(runners::osascript)
        .example(
            "osascript -e 'do shell script \"make all\"'",
            &["run make all"],
        ),
];

static TABLES: &[LauncherTable] = &[
    LauncherTable::new(Place::Here, local::ENVIRONMENTS),
    LauncherTable::new(Place::Here, local::SUPERVISORS),
    LauncherTable::new(Place::Background, local::SCHEDULERS),
    LauncherTable::new(Place::Elsewhere, platforms::HOSTS),
    LauncherTable::new(Place::Elsewhere, platforms::GUESTS),
];

/// Launchers whose commands run in the same kind of place.
struct LauncherTable {
    place: Place,
    launchers: &'static [Launcher],
    programs: NameFilter,
}

impl LauncherTable {
    const fn new(place: Place, launchers: &'static [Launcher]) -> LauncherTable {
        let mut programs = NameFilter::EMPTY;
        let mut rest = launchers;
        while let [launcher, later @ ..] = rest {
            programs.add(launcher.programs);
            rest = later;
        }
        LauncherTable {
            place,
            launchers,
            programs,
        }
    }
}

/// Reads the command that the call starts, unless its row has done so.
pub fn recognize(call: &mut Invocation) {
    if call.run().wrapper {
        return;
    }
    let name = NameKey::of(call.name);
    for table in TABLES.iter().filter(|table| table.programs.may_hold(name)) {
        for launcher in table.launchers {
            if launcher.programs.contains(&call.name)
                && let Some(launch) = launcher.command_in(call.words)
            {
                launch.start(call, table.place);
                return;
            }
        }
    }
    runners::systems_manager(call);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::tests::read;

    #[test]
    fn each_example_starts_its_command_once_and_in_the_right_place() {
        for table in TABLES {
            for Launcher { example, .. } in table.launchers {
                let effects = read(example);
                let started: Vec<_> = effects.runs().filter(|run| run.program == "rm").collect();
                let [run] = started.as_slice() else {
                    panic!("{example}");
                };
                assert_eq!(run.line(), "rm a.txt", "{example}");
                assert_eq!(run.remote, table.place == Place::Elsewhere, "{example}");
                assert_eq!(run.detached, table.place == Place::Background, "{example}");
            }
        }
    }
}
