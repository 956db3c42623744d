//! The recipes of a justfile.

use super::project::{judge, project};

const JUSTFILE: &str = r#"set dotenv-load
out := "dist"
scratch := "no" + 'tes'
alias r := reset

# Lists the recipes
default:
    @just --list

@reset:
    -git reset --hard

build: tidy && (remove out)
    cargo build

tidy:
    rm -rf {{out}}

sweep: (remove scratch)

remove target="dist" *flags:
    rm -rf {{ flags }} {{ target }}

[confirm("Really?")]
nuke:
    git clean -fdx

script:
    #!/usr/bin/env bash
    set -e
    cd notes
    rm ideas.md

python:
    #!/usr/bin/env python3
    rm -rf notes

[working-directory: 'dist']
inside:
    rm -rf notes

[windows]
system:
    git clean -fdx
"#;

#[test]
fn a_recipe_runs_its_dependencies_and_its_lines() {
    judge(
        &project(&[("justfile", JUSTFILE)]),
        &[
            "just reset",
            "just r",
            "just tidy reset",
            "just sweep",
            "just remove notes -v",
            "just out=notes build",
            "just --yes nuke",
            "just script",
            "cd src && just remove notes",
        ],
        &[
            "just",
            "just build",
            "just remove",
            "just remove reset",
            "just nuke",
            "just python",
            "just inside",
            "just system",
            "just -n reset",
            "just --show reset",
            "just reset missing",
        ],
    );
}

#[test]
fn a_modules_recipes_run_in_its_own_folder() {
    judge(
        &project(&[
            ("justfile", "mod db\nmod? web 'tools/web.just'\n"),
            (
                "db/mod.just",
                "reset:\n    dropdb shop\n\ntidy:\n    rm -rf notes\n",
            ),
            ("tools/web.just", "clean:\n    rm -rf ../notes\n"),
        ]),
        &[
            "just db reset",
            "just db::reset",
            "just db",
            "just web clean",
        ],
        &["just db tidy", "just reset"],
    );
}
