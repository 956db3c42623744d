//! Commands that destroy a repository, its history, or what was published from it.

use crate::shell::pattern::Pattern;

#[rustfmt::skip]
pub const REPOSITORIES: &[Pattern] = &[
    Pattern::of(&["gh", "glab", "tea"]).operands(&[&["repo", "repos", "project"], &["delete"]])
        .example("gh repo delete acme/app --yes"),
    Pattern::of(&["hub"]).operands(&[&["delete"]]).example("hub delete acme/app"),
    Pattern::of(&["hf", "huggingface-cli"]).operands(&[&["repo", "repos"], &["delete"]])
        .example("hf repo delete acme/model"),
];

/// What the host keeps besides the commits. Labels, caches and runs' logs are left out.
#[rustfmt::skip]
pub const HOSTED_RECORDS: &[Pattern] = &[
    Pattern::of(&["gh", "glab"])
        .operands(&[&["release", "issue", "gist", "snippet", "mr", "secret", "codespace", "cs"],
            &["delete", "delete-asset"]])
        .example("gh release delete v1.2.0 --yes"),
];

/// What the reflog cannot bring back, or brings back only one branch at a time.
#[rustfmt::skip]
pub const HISTORY: &[Pattern] = &[
    Pattern::of(&["git"]).operands(&[&["filter-branch"]])
        .example("git filter-branch --tree-filter 'rm -f key' HEAD"),
    Pattern::of(&["git"]).operands(&[&["filter-repo"]]).unless(&["--analyze", "--version"])
        .example("git filter-repo --path key --invert-paths"),
    Pattern::of(&["git-filter-repo", "bfg"]).unless(&["--analyze", "--version"])
        .example("bfg --delete-files key"),
    Pattern::of(&["git"]).operands(&[&["lfs"], &["migrate"], &["import", "export"]])
        .unless(&["--no-rewrite"])
        .example("git lfs migrate import --everything"),
    Pattern::of(&["git"]).operands(&[&["annex"], &["drop", "dropunused"]]).with(&["--force"])
        .example("git annex drop --force data"),
    Pattern::of(&["hg"]).operands(&[&["strip"]]).with(&["--no-backup"])
        .example("hg strip --no-backup -r 7"),
    Pattern::of(&["dvc"]).operands(&[&["destroy"]]).example("dvc destroy -f"),
    Pattern::of(&["dvc"]).operands(&[&["gc"]]).with(&["-c", "--cloud"])
        .example("dvc gc --workspace --cloud"),
];

#[rustfmt::skip]
pub const PACKAGES: &[Pattern] = &[
    Pattern::of(&["npm", "pnpm"]).operands(&[&["unpublish"]]).example("npm unpublish shop@1.2.0"),
    Pattern::of(&["gem"]).operands(&[&["yank"]]).example("gem yank shop -v 1.2.0"),
    Pattern::of(&["dotnet"]).operands(&[&["nuget"], &["delete"]])
        .example("dotnet nuget delete Shop 1.2.0"),
    Pattern::of(&["pod"]).operands(&[&["trunk"], &["delete"]])
        .example("pod trunk delete Shop 1.2.0"),
    Pattern::of(&["vsce"]).operands(&[&["unpublish"]]).example("vsce unpublish acme.shop"),
    Pattern::of(&["crane", "skopeo"]).operands(&[&["delete"]])
        .example("crane delete registry.example.com/shop:1"),
];
