//! What a host can do.
//!
//! Rules and the engine ask about [`Capabilities`], never about a host's name. Each file in `hosts/` declares
//! its own, and the engine makes up for what is missing: where a host cannot ask the user, a call is denied.

use std::path::{Path, PathBuf};

/// What one host's hooks can do, and how its tools behave.
#[derive(Debug)]
pub struct Capabilities {
    /// The host's name, as `--host` takes it. It is only for state and logs.
    pub name: &'static str,
    /// It can put a question to the user.
    pub ask: bool,
    /// It runs a call with the input that we hand back.
    pub rewrite_input: bool,
    /// A note given before a call reaches the model.
    pub note_before: bool,
    /// A note given after a successful call, or a command with any exit code, reaches the model.
    pub note_after: bool,
    /// A note given after a tool's own error reaches the model.
    pub note_after_failure: bool,
    /// A note given on a user's prompt reaches the model.
    pub note_on_prompt: bool,
    /// It lets a hook send the agent back to work when it wants to stop.
    pub refuse_stop: bool,
    /// A denial can also end the turn.
    pub end_turn: bool,
    /// How a command is run in the background, as the model would write it: `run_in_background: true`.
    pub background: Option<&'static str>,
    /// Its read tool shows PDFs to the model.
    pub reads_pdf: bool,
    /// Its read tool shows images to the model.
    pub reads_images: bool,
    /// Its read tool cuts a long file into pages by itself.
    pub pages_reads: bool,
    /// It shows the model a file that a prompt or an instruction file mentions with `@`.
    pub shows_mentions: bool,
    /// The files that it loads as instructions. Of each inner list, it takes the first that exists.
    pub instruction_files: &'static [&'static [&'static str]],
    /// A `cd` outlives its call although payloads do not show it, so the engine tracks the directory.
    pub hidden_cd: bool,
    /// A subagent's calls fire no hook, so the call that starts it may change anything.
    pub hides_subagent_calls: bool,
    /// That directory is also the base of relative paths in file tools.
    pub cd_moves_file_tools: bool,
    /// It runs hooks in the directory where it started, whatever the payload's `cwd` says.
    pub runs_hooks_at_start: bool,
    /// On Windows its shell tool runs PowerShell, although it has the same name as elsewhere.
    pub powershell_on_windows: bool,
    /// It runs commands in the user's own shell if that is bash or zsh, unless this variable names another.
    pub shell_variable: Option<&'static str>,
    /// Finds its own folders, given the project and the home directory. This may read its settings.
    pub folders: fn(&Path, Option<&Path>) -> HostFolders,
}

/// Where a host has the agent keep files of the host's own.
///
/// A relative path is in the project, and a part that is `*` stands for any name.
#[derive(Debug, Default)]
pub struct HostFolders {
    pub plans: Vec<PathBuf>,
    /// A folder for plans that the settings name. A repository may have chosen it, so only the Markdown
    /// files directly in it count as plans.
    pub chosen_plans: Option<PathBuf>,
    /// What the agent remembers from one session to the next.
    pub memory: Vec<PathBuf>,
    /// The file with its login, which a variable may have moved from where its name would mark it.
    pub login: Option<PathBuf>,
    /// Other folders that its settings let the agent work in, as they are written there.
    pub added: Vec<String>,
}

impl Capabilities {
    /// A host that can only deny a call.
    pub const fn none(name: &'static str) -> Capabilities {
        Capabilities {
            name,
            ask: false,
            rewrite_input: false,
            note_before: false,
            note_after: false,
            note_after_failure: false,
            note_on_prompt: false,
            refuse_stop: false,
            end_turn: false,
            background: None,
            reads_pdf: false,
            reads_images: false,
            pages_reads: false,
            shows_mentions: false,
            instruction_files: &[],
            hidden_cd: false,
            powershell_on_windows: false,
            hides_subagent_calls: false,
            cd_moves_file_tools: false,
            runs_hooks_at_start: false,
            shell_variable: None,
            folders: |_, _| HostFolders::default(),
        }
    }
}
