//! `toolrail init`: a first policy, from what the project shows of itself.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::output;
use super::setup::Setup;
use crate::policy::FILE_NAMES;
use crate::util::text;
use crate::workspace::{Workspace, files, trust};

/// Each package manager, the files that show it is in use, and the commands that would fight it.
const PACKAGE_MANAGERS: &[(&str, &str, &[&str])] = &[
    (
        "pnpm",
        "pnpm-lock.yaml pnpm-workspace.yaml",
        &["npm", "yarn"],
    ),
    ("yarn", "yarn.lock", &["npm", "pnpm"]),
    ("bun", "bun.lock bun.lockb", &["npm", "pnpm", "yarn"]),
    ("npm", "package-lock.json", &["pnpm", "yarn"]),
    ("uv", "uv.lock", &["pip install", "poetry"]),
    ("poetry", "poetry.lock", &["pip install"]),
];

/// A file, what it must mention, and the test command that follows.
const TEST_COMMANDS: &[(&str, &str, &str)] = &[
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test"),
    ("pytest.ini", "", "pytest"),
    ("conftest.py", "", "pytest"),
    ("tests/conftest.py", "", "pytest"),
    ("pyproject.toml", "pytest", "pytest"),
    ("setup.cfg", "pytest", "pytest"),
    ("tox.ini", "pytest", "pytest"),
    ("requirements.txt", "pytest", "pytest"),
    ("gradlew", "", "./gradlew test"),
    ("mvnw", "", "./mvnw test"),
    ("pom.xml", "", "mvn test"),
    ("mix.exs", "", "mix test"),
    (".rspec", "", "bundle exec rspec"),
    ("Makefile", "\ntest:", "make test"),
];

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolrail init\n  toolrail init --preset research")]
pub struct Args {
    /// Print the policy instead of writing it
    #[arg(long)]
    dry_run: bool,
    /// Start from a ready-made policy instead of from the project
    #[arg(long, value_name = "NAME")]
    preset: Option<Preset>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// Web and GitHub research: routes and limits for three MCP servers
    Research,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let workspace = Setup::here()?.workspace;
    let policy = match args.preset {
        Some(Preset::Research) => include_str!("../policy/presets/research.toml").to_owned(),
        None => starter(&workspace),
    };
    if args.dry_run {
        output::line(policy.trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    let path = workspace.project.root.join(FILE_NAMES[0]);
    match fs::File::create_new(&path).and_then(|mut file| file.write_all(policy.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => bail!(
            "{} already exists, and was left as it is; `toolrail init --dry-run` prints what would be written",
            path.display()
        ),
        written => written.with_context(|| format!("cannot write {}", path.display()))?,
    }
    output::line(format!(
        "Wrote {}.\nhint: read it through, then run `toolrail test`",
        path.display()
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn starter(workspace: &Workspace) -> String {
    let root = &workspace.project.root;
    let manifest: Value = contents(root, "package.json")
        .and_then(|json| serde_json::from_str(&json).ok())
        .unwrap_or_default();
    let declared = manifest["packageManager"]
        .as_str()
        .and_then(|name| name.split('@').next());
    let manager = PACKAGE_MANAGERS
        .iter()
        .find(|(name, ..)| declared == Some(name))
        .or_else(|| {
            PACKAGE_MANAGERS
                .iter()
                .find(|(_, signs, _)| signs.split(' ').any(|file| root.join(file).exists()))
        });

    let mut branches = vec!["main".to_owned(), "master".to_owned()];
    if let Some(branch) = workspace
        .repository(root)
        .and_then(|git| git.default_branch())
    {
        branches.retain(|usual| *usual != branch);
        branches.insert(0, branch);
    }
    let mut policy = format!(
        "# What coding agents may do here. `toolrail config` shows the defaults; `toolrail test` checks this file.\n\
         version = 1\n\
         # mode = \"observe\"  # a trial run: nothing is refused, and `toolrail log` shows what would have been\n\n\
         # [files]\n\
         # write = [\"src/\", \"tests/\"]  # write only here\n\n\
         # No force push to these branches, and no deleting them.\n\
         [git]\n\
         protected = {}\n",
        toml::Value::from(branches)
    );
    if let Some((name, _, rivals)) = manager {
        policy += &format!(
            "\n# One package manager, so one lock file.\n\
             [[rule]]\n\
             id = \"{name}-only\"\n\
             command = {rivals:?}\n\
             why = \"This project uses {name}.\"\n\
             next = \"Do the same with {name}.\"\n\
             matches = [\"{} install\"]\n\
             passes = [\"{name} add example\"]\n",
            rivals[0].trim_end_matches(" install")
        );
    }
    policy += "\n# After changing a file, the agent may stop only once this has passed.\n";
    policy
        + &match test_command(root, &manifest, manager.map(|(name, ..)| *name)) {
            Some(command) => format!("[[require]]\nbefore = \"stop\"\nrun = \"{command}\"\n"),
            None => "# [[require]]\n# before = \"stop\"\n# run = \"make test\"\n".into(),
        }
}

fn test_command(root: &Path, manifest: &Value, manager: Option<&str>) -> Option<String> {
    // `npm init` writes a test script that only fails.
    if manifest["scripts"]["test"]
        .as_str()
        .is_some_and(|script| !script.contains("no test specified"))
    {
        return Some(match manager {
            Some("bun") => "bun run test".into(),
            Some(name @ ("pnpm" | "yarn")) => format!("{name} test"),
            _ => "npm test".into(),
        });
    }
    let shows = |file, mention| {
        contents(root, file).is_some_and(|text| format!("\n{text}").contains(mention))
    };
    let (.., command) = TEST_COMMANDS
        .iter()
        .find(|&&(file, mention, _)| shows(file, mention))?;
    Some(match manager {
        Some(name @ ("uv" | "poetry")) if *command == "pytest" => format!("{name} run pytest"),
        _ => (*command).into(),
    })
}

fn contents(root: &Path, file: &str) -> Option<String> {
    let path = root.join(file);
    trust::check_links(root, &path).ok()?;
    let (bytes, _) = files::read_start(&path, 1 << 20).ok()?;
    Some(text::decode(&bytes).into_owned())
}
