//! Names of things that a tool can make again.

use std::path::Path;

use crate::util::text::among;

const CACHES: &str = "node_modules __pycache__ .cache .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox \
    .venv .eggs site-packages .ipynb_checkpoints .next .nuxt .svelte-kit .turbo .parcel-cache .angular .vite \
    .sass-cache .nyc_output .gradle .dart_tool .pnpm-store .npm .ccache bower_components CMakeFiles DerivedData \
    Caches htmlcov .DS_Store .coverage .eslintcache";
const CACHE_ENDINGS: &str = "pyc pyo egg-info dist-info tsbuildinfo o class";

/// Folders that are build output by custom, though a project may keep sources in them.
const OUTPUT: &str = "build _build dist out target coverage obj venv env .output .terraform Pods _site \
    storybook-static cmake-build-debug cmake-build-release playwright-report test-results nohup.out";
const OUTPUT_ENDINGS: &str = "log tmp pid swp rej orig";

/// Download caches below the home directory.
const HOME_CACHES: [&str; 9] = [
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

fn has_part(path: &Path, names: &str, endings: &str) -> bool {
    let is_named = |name: &str| {
        among(name, names)
            || name
                .rsplit_once('.')
                .is_some_and(|(_, ending)| among(ending, endings))
    };
    path.iter().filter_map(|part| part.to_str()).any(is_named)
}

/// Whether a path, from the project or the home directory, lies in something that is never anyone's work.
pub fn is_cache(relative: &Path) -> bool {
    has_part(relative, CACHES, CACHE_ENDINGS)
        || HOME_CACHES.iter().any(|cache| relative.starts_with(cache))
}

/// Whether a path in the project looks like build output or a log.
pub fn is_generated(relative: &Path) -> bool {
    has_part(relative, OUTPUT, OUTPUT_ENDINGS)
}
