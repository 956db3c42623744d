//! Tells from a project's files which package manager it uses, and how its tests are run.
//!
//! `toolrail init` writes a first policy from the [`Toolchain`]. That is a guess for the user to
//! read through, so in each table the first row that fits wins. Files are seen only through
//! [`ProjectFiles`], and the caller decides which of them are safe to read.

use serde_json::Value;

/// The files of a project, by their paths from its root.
pub trait ProjectFiles {
    fn exists(&self, file: &str) -> bool;

    fn read(&self, file: &str) -> Option<String>;
}

/// The tools that a project uses, as far as its files show.
pub struct Toolchain {
    pub package_manager: Option<&'static PackageManager>,
    pub test_command: Option<&'static str>,
}

/// A package manager, and how to tell that a project uses it.
pub struct PackageManager {
    pub name: &'static str,
    /// The files that show that it is in use.
    marker_files: &'static [&'static str],
    /// The commands that would write a second lock file, or install behind its back.
    pub rivals: &'static [&'static str],
    /// How it runs the `test` script of a `package.json`, if it is a manager for those.
    test_script_command: Option<&'static str>,
    /// How it runs pytest in the project's environment, if it is a manager for Python.
    pytest_command: Option<&'static str>,
}

const PACKAGE_MANAGERS: &[PackageManager] = &[
    PackageManager::for_node("pnpm", "pnpm test")
        .marked_by(&["pnpm-lock.yaml", "pnpm-workspace.yaml"])
        .with_rivals(&["npm", "yarn"]),
    PackageManager::for_node("yarn", "yarn test")
        .marked_by(&["yarn.lock"])
        .with_rivals(&["npm", "pnpm"]),
    // `bun test` would start Bun's own test runner, and not the script.
    PackageManager::for_node("bun", "bun run test")
        .marked_by(&["bun.lock", "bun.lockb"])
        .with_rivals(&["npm", "pnpm", "yarn"]),
    PackageManager::for_node("npm", NPM_TEST)
        .marked_by(&["package-lock.json"])
        .with_rivals(&["pnpm", "yarn"]),
    PackageManager::for_python("uv", "uv run pytest")
        .marked_by(&["uv.lock"])
        .with_rivals(&["pip install", "poetry"]),
    PackageManager::for_python("poetry", "poetry run pytest")
        .marked_by(&["poetry.lock"])
        .with_rivals(&["pip install"]),
];

const NPM_TEST: &str = "npm test";
const PYTEST: &str = "pytest";

/// What in a project shows that its tests are run by `command`.
struct TestSign {
    file: &'static str,
    /// What the file must contain. A newline at the start stands for the start of any line.
    mention: &'static str,
    command: &'static str,
}

const TEST_SIGNS: &[TestSign] = &[
    TestSign::file("Cargo.toml", "cargo test"),
    TestSign::file("go.mod", "go test"),
    TestSign::file("pytest.ini", PYTEST),
    TestSign::file("conftest.py", PYTEST),
    TestSign::file("tests/conftest.py", PYTEST),
    TestSign::file("pyproject.toml", PYTEST).mentioning("pytest"),
    TestSign::file("setup.cfg", PYTEST).mentioning("pytest"),
    TestSign::file("tox.ini", PYTEST).mentioning("pytest"),
    TestSign::file("requirements.txt", PYTEST).mentioning("pytest"),
    TestSign::file("gradlew", "./gradlew test"),
    TestSign::file("mvnw", "./mvnw test"),
    TestSign::file("pom.xml", "mvn test"),
    TestSign::file("mix.exs", "mix test"),
    TestSign::file(".rspec", "bundle exec rspec"),
    TestSign::file("Makefile", "make test").mentioning("\ntest:"),
];

impl Toolchain {
    pub fn detect(files: &dyn ProjectFiles) -> Toolchain {
        let package_json = files.read("package.json").unwrap_or_default();
        let package_json: Value = serde_json::from_str(&package_json).unwrap_or_default();
        let package_manager = declared_manager(&package_json).or_else(|| marked_manager(files));
        Toolchain {
            package_manager,
            test_command: test_command(files, &package_json, package_manager),
        }
    }
}

/// The manager that `package.json` names, as in `"packageManager": "pnpm@9.1.0"`.
fn declared_manager(package_json: &Value) -> Option<&'static PackageManager> {
    let name = package_json["packageManager"].as_str()?.split('@').next()?;
    PACKAGE_MANAGERS.iter().find(|manager| manager.name == name)
}

fn marked_manager(files: &dyn ProjectFiles) -> Option<&'static PackageManager> {
    PACKAGE_MANAGERS
        .iter()
        .find(|manager| manager.marker_files.iter().any(|file| files.exists(file)))
}

fn test_command(
    files: &dyn ProjectFiles,
    package_json: &Value,
    manager: Option<&PackageManager>,
) -> Option<&'static str> {
    if has_test_script(package_json) {
        let command = manager.and_then(|manager| manager.test_script_command);
        return Some(command.unwrap_or(NPM_TEST));
    }
    let sign = TEST_SIGNS.iter().find(|sign| sign.is_in(files))?;
    if sign.command == PYTEST {
        let command = manager.and_then(|manager| manager.pytest_command);
        return Some(command.unwrap_or(PYTEST));
    }
    Some(sign.command)
}

/// `npm init` writes a test script that only fails, which does not count.
fn has_test_script(package_json: &Value) -> bool {
    let script = package_json["scripts"]["test"].as_str();
    script.is_some_and(|script| !script.contains("no test specified"))
}

impl PackageManager {
    const fn for_node(name: &'static str, test_script_command: &'static str) -> Self {
        Self {
            name,
            marker_files: &[],
            rivals: &[],
            test_script_command: Some(test_script_command),
            pytest_command: None,
        }
    }

    const fn for_python(name: &'static str, pytest_command: &'static str) -> Self {
        Self {
            name,
            marker_files: &[],
            rivals: &[],
            test_script_command: None,
            pytest_command: Some(pytest_command),
        }
    }

    const fn marked_by(mut self, files: &'static [&'static str]) -> Self {
        self.marker_files = files;
        self
    }

    const fn with_rivals(mut self, commands: &'static [&'static str]) -> Self {
        self.rivals = commands;
        self
    }

    /// A command that uses this manager.
    pub fn example(&self) -> String {
        format!("{} add example", self.name)
    }

    /// A command that uses its first rival.
    pub fn rival_example(&self) -> String {
        format!("{} install", self.rivals[0].trim_end_matches(" install"))
    }
}

impl TestSign {
    const fn file(file: &'static str, command: &'static str) -> Self {
        Self {
            file,
            mention: "",
            command,
        }
    }

    const fn mentioning(mut self, mention: &'static str) -> Self {
        self.mention = mention;
        self
    }

    fn is_in(&self, files: &dyn ProjectFiles) -> bool {
        let text = files.read(self.file);
        text.is_some_and(|text| format!("\n{text}").contains(self.mention))
    }
}
