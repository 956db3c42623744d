//! The scripts of a `package.json`.

use super::project::{judge, project};

const MANIFEST: &str = r#"{
  "scripts": {
    "fresh": "git clean -fdx",
    "wipe": "rm -rf",
    "preready": "npm run -s fresh",
    "ready": "tsc",
    "bundle": "tsc",
    "postbundle": "rimraf notes",
    "preorphan": "git clean -fdx",
    "test": "git clean -fd && vitest run",
    "publish": "git clean -fdx",
    "all": "run-s lint sweep:*",
    "sweep:notes": "rm -r notes",
    "both": "concurrently -n a,b \"tsc\" \"npm:fresh\"",
    "guarded": "test -n \"$SURE\" && git clean -fdx",
    "clean": "rimraf dist",
    "a": "npm run b",
    "b": "npm run a"
  }
}"#;

#[test]
fn each_manager_runs_a_script_in_its_own_words() {
    judge(
        &project(&[("package.json", MANIFEST)]),
        &[
            "npm run fresh",
            "npm run-script fresh --silent",
            "npm --loglevel warn run fresh",
            "npm test",
            "npm t",
            "node --run fresh",
            "node --run wipe -- notes",
            "npx concurrently 'npm:sweep:*'",
            "pnpm fresh",
            "pnpm run --silent fresh",
            "yarn -s fresh",
            "yarn run publish",
            "bun fresh",
            "bun run test",
            "cd src && npm run fresh",
            "cd .. && npm --prefix app run fresh",
            "cd .. && pnpm -C app fresh",
            "cd .. && yarn --cwd app fresh",
            "CI=1 timeout 60 npm run fresh 2>&1 | tail -5",
            "bash -lc 'npm run fresh'",
        ],
        &[
            "npm run",
            "node --run ready",
            "npm fresh",
            "npm run fresh --help",
            "npm run missing",
            "npm run orphan",
            "bun test",
            "npm run clean",
            "npm run guarded",
            "npm run a",
            "echo npm run fresh",
            "ssh web npm run fresh",
            "git stash -a && npm run fresh",
        ],
    );
}

#[test]
fn arguments_hooks_and_nested_runs_count() {
    judge(
        &project(&[("package.json", MANIFEST)]),
        &[
            "npm run wipe -- notes",
            "npm run wipe notes",
            "pnpm wipe notes",
            "yarn wipe -- 'notes'",
            "npm run wipe -- no*",
            "npm run ready",
            "pnpm bundle",
            "npm run all",
            "npm run both",
        ],
        &[
            "npm run wipe",
            "npm run wipe -- dist",
            "npm run wipe -- 'dist; rm -r notes'",
            "npm run ready --ignore-scripts",
        ],
    );
}

#[test]
fn modern_yarn_runs_no_hooks() {
    let lab = project(&[("package.json", MANIFEST), (".yarnrc.yml", "")]);
    judge(&lab, &["yarn fresh", "npm run ready"], &["yarn ready"]);
}

#[test]
fn installing_runs_the_projects_own_hooks() {
    let manifest = "\u{feff}{\r\n\"scripts\": {\"postinstall\": \"git checkout .\"}}";
    judge(
        &project(&[("package.json", manifest)]),
        &["npm ci", "yarn", "pnpm install --frozen-lockfile"],
        &["npm install zod", "npm ci --ignore-scripts", "yarn -v"],
    );
}

#[test]
fn a_workspace_runs_the_script_of_each_chosen_package() {
    let database = r#"{"name": "@shop/db", "scripts": {"reset": "prisma migrate reset"}}"#;
    let web = r#"{"name": "web", "scripts": {"reset": "rm -rf notes"}}"#;
    for root in [
        ("package.json", r#"{"workspaces": ["packages/*"]}"#),
        ("pnpm-workspace.yaml", "packages:\n  - 'packages/*'\n"),
    ] {
        let lab = project(&[
            root,
            ("packages/db/package.json", database),
            ("packages/web/package.json", web),
        ]);
        judge(
            &lab,
            &[
                "npm run reset -w @shop/db",
                "npm run reset --workspace=packages/db",
                "npm run reset -ws",
                "pnpm -r reset",
                "pnpm --filter db run reset",
                "pnpm -F './packages/*' reset",
                "yarn workspace @shop/db reset",
                "yarn workspaces foreach -A run reset",
                "bun run --filter '*' reset",
                "cd packages/db && pnpm reset",
                "npx turbo run build reset",
                "lerna run reset --scope @shop/db",
            ],
            &[
                "npm run reset",
                "npm run reset -w web",
                "turbo reset --filter web",
                "turbo reset --dry-run",
                "pnpm --filter '!@shop/db' reset",
                "yarn workspace web run reset",
            ],
        );
    }
}
