//! The names of things that a tool can make again.
//!
//! There are two degrees. A *cache* is never anyone's work, so it may be deleted without a look. What is
//! *generated* is output only by custom: some projects keep sources in a folder named `build`.

use std::ffi::OsStr;
use std::path::Path;

#[rustfmt::skip]
const CACHE_NAMES: &[&str] = &[
    // Python
    "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox",
    ".venv", ".eggs", "site-packages", ".ipynb_checkpoints", "htmlcov", ".coverage",
    // JavaScript
    "node_modules", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".angular", ".vite",
    ".sass-cache", ".nyc_output", ".pnpm-store", ".npm", "bower_components", ".eslintcache",
    // Others
    ".cache", ".gradle", ".dart_tool", ".ccache", "CMakeFiles", "DerivedData", "Caches", ".DS_Store",
];

#[rustfmt::skip]
const CACHE_EXTENSIONS: &[&str] = &[
    "pyc", "pyo", "egg-info", "dist-info", "tsbuildinfo", "o", "class",
];

/// Download caches below the home directory.
const HOME_CACHES: &[&str] = &[
    ".bun/install/cache",
    ".cargo/git",
    ".cargo/registry",
    ".ivy2/cache",
    ".local/share/pnpm/store",
    ".m2/repository",
    ".nuget/packages",
    ".yarn/cache",
    "go/pkg/mod",
];

#[rustfmt::skip]
const GENERATED_NAMES: &[&str] = &[
    "build", "_build", "dist", "out", "target", "coverage", "obj", "venv", "env", ".output",
    ".terraform", "Pods", "_site", "storybook-static", "cmake-build-debug", "cmake-build-release",
    "playwright-report", "test-results", "nohup.out",
];

const GENERATED_EXTENSIONS: &[&str] = &["log", "tmp", "pid", "swp", "rej", "orig"];

/// Whether a path, given from the project or the home directory, is a cache or lies in one.
pub fn is_cache(relative: &Path) -> bool {
    has_component(relative, CACHE_NAMES, CACHE_EXTENSIONS)
        || HOME_CACHES.iter().any(|cache| relative.starts_with(cache))
}

/// Whether a path, given from the project, looks like build output or a log.
pub fn is_generated(relative: &Path) -> bool {
    has_component(relative, GENERATED_NAMES, GENERATED_EXTENSIONS)
}

/// Whether the file, or a folder above it, has one of the `names` or one of the `extensions`.
fn has_component(path: &Path, names: &[&str], extensions: &[&str]) -> bool {
    path.iter()
        .filter_map(OsStr::to_str)
        .any(|name| names.contains(&name) || has_extension(name, extensions))
}

/// Unlike `Path::extension`, this takes a folder named `.tmp` to have the extension `tmp`.
fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| extensions.contains(&extension))
}
