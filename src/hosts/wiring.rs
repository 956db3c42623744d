//! Describes where and how a host's hooks are configured.
//!
//! To wire a host is to put our entries into its settings. Each host declares one static [`Wiring`],
//! which is plain data. A `Site` finds the files that it names, and `settings` edits them.

use std::iter;

use crate::model::Hook;

/// How long we tell a host to wait for a hook.
pub const TIMEOUT_SECONDS: u32 = 30;

/// A host's settings files. Their paths are relative to the project, or start with `~/`.
pub struct Wiring {
    /// The host's name in messages.
    pub title: &'static str,
    /// The file that `install` writes.
    pub file: &'static str,
    /// The file that `install --shared` writes, if that is another one.
    pub team_file: Option<&'static str>,
    /// The file that `install --user` writes, if the host has one beside the project's.
    pub user_file: Option<&'static str>,
    /// Other files in which the host would find our entries.
    pub other_files: &'static [&'static str],
    pub format: Format,
    /// The variables that move the host's folders out of the home directory. The first that applies
    /// wins.
    pub relocations: &'static [Relocation],
    /// The host's executable, if it has one.
    pub program: Option<&'static str>,
    /// The Python package, if the host is a library.
    pub package: Option<&'static str>,
    /// What is left for the user to do after `install`.
    pub last_step: Option<&'static str>,
    /// What is left for the user to do after installing into `user_file`.
    pub last_user_step: Option<&'static str>,
}

/// When `variable` is set, its value takes the place of `folder`, which starts with `~`.
pub struct Relocation {
    pub variable: &'static str,
    pub folder: &'static str,
}

/// The host's name for each event that we listen to, and the subcommand that the event runs.
pub type Events = &'static [(&'static str, Hook)];

/// What our entries look like in the file that `install` writes.
pub enum Format {
    /// JSON laid out as in Claude Code: under each event, a list of groups of hooks.
    Groups(Groups),
    /// The same, in a file that the host reads only if the YAML list in `loader` holds our `plugin`.
    Bridged {
        groups: Groups,
        loader: &'static str,
        plugin: &'static str,
    },
    /// JSON that states the version of its format, and has a plain list of hooks under each event.
    Versioned(Events),
    /// YAML with a list of commands under each event. No shell runs them.
    Commands(Events),
    /// Source code that we write whole.
    Adapter(&'static str),
}

/// The ways in which hosts that copied Claude Code's layout differ from one another.
pub struct Groups {
    pub events: Events,
    /// [`TIMEOUT_SECONDS`] in the host's own unit.
    pub timeout: u32,
    pub allows_comments: bool,
    /// Events may also stand at the top level, and in snake case. A `hooks` key would hide those
    /// at the top.
    pub allows_bare_events: bool,
    /// The host takes the shell's "not found" for a denial.
    pub fails_closed: bool,
}

impl Groups {
    /// The layout exactly as Claude Code has it.
    pub const fn of(events: Events) -> Groups {
        Groups {
            events,
            timeout: TIMEOUT_SECONDS,
            allows_comments: false,
            allows_bare_events: false,
            fails_closed: false,
        }
    }
}

impl Wiring {
    /// A host with one settings file, and none of the optional fields.
    pub const fn new(title: &'static str, file: &'static str, format: Format) -> Wiring {
        Wiring {
            title,
            file,
            team_file: None,
            user_file: None,
            other_files: &[],
            format,
            relocations: &[],
            program: None,
            package: None,
            last_step: None,
            last_user_step: None,
        }
    }

    /// Every file that can hold our entries.
    pub fn files(&self) -> impl Iterator<Item = &'static str> {
        let loader = match self.format {
            Format::Bridged { loader, .. } => Some(loader),
            _ => None,
        };
        iter::once(self.file)
            .chain(self.team_file)
            .chain(self.user_file)
            .chain(self.other_files.iter().copied())
            .chain(loader)
    }

    /// The file that `install --shared` writes. Most hosts have only one file in the project.
    pub fn shared_file(&self) -> &'static str {
        self.team_file.unwrap_or(self.file)
    }

    /// Whether the host has hooks that apply in every project of the user's.
    pub fn has_user_hooks(&self) -> bool {
        self.user_file.is_some() || self.is_per_user()
    }

    /// Whether the host has no project file, so that its hooks apply wherever the user runs it.
    pub fn is_per_user(&self) -> bool {
        is_per_user(self.file)
    }
}

/// Whether a path from a [`Wiring`] is in the home directory.
pub fn is_per_user(file: &str) -> bool {
    file.starts_with("~/")
}
