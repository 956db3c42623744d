//! `toolrail init`: write a first policy.
//!
//! The policy is a ready-made preset, or is put together from what the project shows of itself: its
//! default branch, and the package manager and test command in its [`Toolchain`]. A policy that
//! exists is never replaced.
//!
//! With `--prompt` it prints instructions instead, by which the user's own agent drafts a policy.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::output;
use super::setup::Setup;
use crate::policy::FILE_NAMES;
use crate::shell::{PackageManager, ProjectFiles, Toolchain};
use crate::util::text;
use crate::workspace::{Workspace, files, trust};

const HEADER: &str = r#"# What coding agents may do here. `toolrail config` shows the defaults; `toolrail test` checks this file.
version = 1
# mode = "observe"  # a trial run: nothing is refused, and `toolrail log` shows what would have been

# [files]
# write = ["src/", "tests/"]  # write only here
"#;

const POLICY_SKILL: &str = include_str!("../../plugin/skills/policy/SKILL.md");

/// These are protected whether or not one of them is the default branch.
const USUAL_MAIN_BRANCHES: &[&str] = &["main", "master"];

/// Only this much of each of the project's files is looked at.
const MAX_FILE_BYTES: u64 = 1024 * 1024;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  toolrail init\n  toolrail init --preset research\n  claude \"$(toolrail init --prompt)\""
)]
pub struct Args {
    /// Print the policy instead of writing it
    #[arg(long)]
    dry_run: bool,
    /// Start from a ready-made policy instead of from the project
    #[arg(long, value_name = "NAME")]
    preset: Option<Preset>,
    /// Print instructions with which your agent turns AGENTS.md into a policy
    #[arg(long, conflicts_with = "preset")]
    prompt: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// Web and GitHub research: routes and limits for three MCP servers
    Research,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    if args.prompt {
        // The skill's front matter ends where its first heading begins.
        let start = POLICY_SKILL.find("# ").unwrap_or_default();
        output::line(POLICY_SKILL[start..].trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    let workspace = Setup::here()?.workspace;
    let policy = match args.preset {
        Some(Preset::Research) => include_str!("../policy/presets/research.toml").to_owned(),
        None => starter_policy(&workspace),
    };
    if args.dry_run {
        output::line(policy.trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    let path = workspace.project.root.join(FILE_NAMES[0]);
    create(&path, &policy)?;
    output::line(format_args!("Wrote {}.", path.display()))?;
    output::line("hint: read it through, then run `toolrail test`")?;
    Ok(ExitCode::SUCCESS)
}

fn create(path: &Path, policy: &str) -> Result<()> {
    match File::create_new(path).and_then(|mut file| file.write_all(policy.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => bail!(
            "{} already exists, and was left as it is; \
             `toolrail init --dry-run` prints what would be written",
            path.display()
        ),
        result => result.with_context(|| format!("cannot write {}", path.display())),
    }
}

fn starter_policy(workspace: &Workspace) -> String {
    let root = &workspace.project.root;
    let toolchain = Toolchain::detect(&FilesOnDisk { root });

    let mut sections = vec![HEADER.to_owned(), git_section(workspace)];
    if let Some(manager) = toolchain.package_manager {
        sections.push(package_manager_section(manager));
    }
    sections.push(test_section(toolchain.test_command));
    sections.join("\n")
}

fn git_section(workspace: &Workspace) -> String {
    let repository = workspace.repository(&workspace.project.root);
    let default_branch = repository.and_then(|repository| repository.default_branch());
    let mut branches = USUAL_MAIN_BRANCHES.to_vec();
    if let Some(branch) = &default_branch {
        branches.retain(|usual| usual != branch);
        branches.insert(0, branch);
    }
    let branches = toml::Value::from(branches);
    format!(
        "# No force push to these branches, and no deleting them.
[git]
protected = {branches}
"
    )
}

fn package_manager_section(manager: &PackageManager) -> String {
    format!(
        r#"# One package manager, so one lock file.
[[rule]]
id = "{name}-only"
command = {rivals:?}
why = "This project uses {name}."
next = "Do the same with {name}."
matches = ["{rival_example}"]
passes = ["{example}"]
"#,
        name = manager.name,
        rivals = manager.rivals,
        rival_example = manager.rival_example(),
        example = manager.example(),
    )
}

/// Without a known test command, the section is an example that is commented out.
fn test_section(test_command: Option<&str>) -> String {
    let requirement = match test_command {
        Some(command) => format!("[[require]]\nbefore = \"stop\"\nrun = \"{command}\"\n"),
        None => "# [[require]]\n# before = \"stop\"\n# run = \"make test\"\n".to_owned(),
    };
    format!("# After changing a file, the agent may stop only once this has passed.\n{requirement}")
}

/// The project's files. None is read through a link that a repository may have planted.
struct FilesOnDisk<'a> {
    root: &'a Path,
}

impl ProjectFiles for FilesOnDisk<'_> {
    fn exists(&self, file: &str) -> bool {
        self.root.join(file).exists()
    }

    fn read(&self, file: &str) -> Option<String> {
        let path = self.root.join(file);
        if trust::check_links(self.root, &path).is_err() {
            return None;
        }
        let (bytes, _) = files::read_start(&path, MAX_FILE_BYTES).ok()?;
        Some(text::decode(&bytes).into_owned())
    }
}
