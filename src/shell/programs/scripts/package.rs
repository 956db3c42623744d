//! A `package.json`: its scripts, and the packages of its workspace.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use yaml_rust2::parser::{Event, Parser};

use crate::shell::interpreter::Interpreter;
use crate::util::paths;

const FILE_NAME: &str = "package.json";
const PNPM_WORKSPACE_FILE: &str = "pnpm-workspace.yaml";
/// How many packages of a workspace are read.
const MAX_MEMBERS: usize = 100;

/// A folder with a `package.json`.
pub struct Package {
    pub dir: PathBuf,
    manifest: Manifest,
}

/// The fields have loose types, so that an odd value in one does not hide the scripts.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    name: Json,
    /// In the order of the file.
    scripts: Map<String, Json>,
    workspaces: Json,
    package_manager: Json,
}

impl Package {
    /// The package that holds `dir`.
    pub fn nearest(interpreter: &mut Interpreter, dir: &Path) -> Option<Package> {
        let mut dirs = dir.ancestors();
        let top = dirs.find(|dir| interpreter.disk.kind(&dir.join(FILE_NAME)).is_some())?;
        Package::at(interpreter, top)
    }

    fn at(interpreter: &mut Interpreter, dir: &Path) -> Option<Package> {
        let text = interpreter.open_script(&dir.join(FILE_NAME))?;
        Some(Package {
            dir: dir.to_owned(),
            manifest: serde_json::from_str(&text).ok()?,
        })
    }

    pub fn file(&self) -> PathBuf {
        self.dir.join(FILE_NAME)
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.manifest.scripts.get(name)?.as_str()
    }

    pub fn script_names(&self) -> impl Iterator<Item = &str> {
        self.manifest.scripts.keys().map(String::as_str)
    }

    /// Whether `selector` picks this package, by its name or by its folder as seen from `dir`.
    pub fn is_selected_by(&self, selector: &str, dir: &Path) -> bool {
        let name = self.manifest.name.as_str().unwrap_or_default();
        let without_scope = name.rsplit('/').next().unwrap_or_default();
        if paths::wildcard(selector, name) || selector == without_scope {
            return true;
        }
        let folder = paths::normalize(&dir.join(selector.trim_matches(['{', '}'])));
        if selector.contains('*') {
            return selector.contains('/')
                && paths::wildcard(&folder.to_string_lossy(), &self.dir.to_string_lossy());
        }
        self.dir == folder || self.dir.parent() == Some(&folder)
    }

    /// Whether the project uses Yarn 2 or later, which runs no `pre` and `post` scripts.
    pub fn uses_modern_yarn(&self, interpreter: &Interpreter) -> bool {
        let declared = self.manifest.package_manager.as_str().unwrap_or_default();
        if let Some(version) = declared.strip_prefix("yarn@") {
            return !version.starts_with("1.");
        }
        let mut dirs = self.dir.ancestors();
        dirs.any(|dir| interpreter.disk.kind(&dir.join(".yarnrc.yml")).is_some())
    }
}

/// Packages that are managed together.
pub struct Workspace {
    pub root: PathBuf,
    /// Patterns for the folders of its packages. One that starts with `!` leaves folders out.
    patterns: Vec<String>,
}

impl Workspace {
    /// The workspace that holds `dir`.
    pub fn around(interpreter: &mut Interpreter, dir: &Path) -> Option<Workspace> {
        dir.ancestors().find_map(|root| {
            let patterns = pnpm_patterns(interpreter, root);
            Some(Workspace {
                patterns: patterns.or_else(|| npm_patterns(interpreter, root))?,
                root: root.to_owned(),
            })
        })
    }

    /// Its packages, without the one at the root.
    pub fn members(&self, interpreter: &mut Interpreter) -> Vec<Package> {
        let mut dirs = Vec::new();
        for pattern in self.patterns.iter().filter(|it| !it.starts_with('!')) {
            let manifests = format!("{}/{FILE_NAME}", pattern.trim_end_matches('/'));
            for manifest in interpreter.disk.glob(&self.root, &manifests) {
                dirs.extend(manifest.path.parent().map(Path::to_owned));
            }
        }
        dirs.sort();
        dirs.dedup();
        dirs.retain(|dir| *dir != self.root && !self.leaves_out(dir));
        let dirs = dirs.iter().take(MAX_MEMBERS);
        dirs.filter_map(|dir| Package::at(interpreter, dir))
            .collect()
    }

    fn leaves_out(&self, dir: &Path) -> bool {
        let inside = dir.strip_prefix(&self.root).unwrap_or(dir);
        let mut excluded = self.patterns.iter().filter_map(|it| it.strip_prefix('!'));
        excluded.any(|pattern| paths::wildcard(pattern, &inside.to_string_lossy()))
    }
}

/// `"workspaces": […]`, or `"workspaces": {"packages": […]}`.
fn npm_patterns(interpreter: &mut Interpreter, dir: &Path) -> Option<Vec<String>> {
    interpreter.disk.kind(&dir.join(FILE_NAME))?;
    let field = Package::at(interpreter, dir)?.manifest.workspaces;
    let list = field.get("packages").unwrap_or(&field).as_array()?;
    let patterns = list.iter().filter_map(Json::as_str);
    Some(patterns.map(str::to_owned).collect())
}

/// The list under `packages:`. The file is read as events, since a loader would expand its aliases
/// without a limit.
fn pnpm_patterns(interpreter: &mut Interpreter, dir: &Path) -> Option<Vec<String>> {
    let file = dir.join(PNPM_WORKSPACE_FILE);
    interpreter.disk.kind(&file)?;
    let text = interpreter.open_script(&file)?;
    let mut parser = Parser::new_from_str(&text);
    let events = std::iter::from_fn(|| Some(parser.next_token().ok()?.0));
    let mut events = events.take_while(|event| *event != Event::StreamEnd);
    events.find(|event| matches!(event, Event::Scalar(key, ..) if key == "packages"))?;
    if !matches!(events.next()?, Event::SequenceStart(..)) {
        return None;
    }
    let items = events.map_while(|event| match event {
        Event::Scalar(pattern, ..) => Some(pattern),
        _ => None,
    });
    Some(items.collect())
}
