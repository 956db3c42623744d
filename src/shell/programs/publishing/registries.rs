//! Commands that publish a package, an image or a release.

use crate::model::Run;
use crate::shell::pattern::{ANY_OPERANDS, NO_OPERAND, Pattern};
use crate::shell::programs::command_table::args_of;

const DOCKER: &[&str] = &["docker", "podman", "nerdctl", "finch", "buildah"];
/// Gradle's tasks that upload, which `publishToMavenLocal` does not.
#[rustfmt::skip]
const GRADLE_TASKS: &[&str] = &[
    "publish", "*:publish", "*publish*to*repository", "*publish*tomavencentral*",
    "*publishtosonatype", "*publishplugin", "*publishplugins", "*release*stagingrepositor*",
    "*uploadarchives", "*artifactorypublish",
];

#[rustfmt::skip]
pub const PACKAGES: &[Pattern] = &[
    // JavaScript
    Pattern::of(&["npm", "pnpm", "yarn", "bun"]).operands(&[&["publish"]])
        .unless(&["run", "run-script"])
        .example("pnpm -r publish --access public"),
    Pattern::of(&["yarn"]).operands(&[&["npm"], &["publish"]]).example("yarn npm publish"),
    Pattern::of(&["yarn"]).operands(&[&["workspace", "workspaces"], ANY_OPERANDS, &["publish"]])
        .unless(&["run"])
        .example("yarn workspace web npm publish"),
    Pattern::of(&["npm", "pnpm"]).operands(&[&["dist-tag"], &["add"], &["*"], &["latest"]])
        .example("npm dist-tag add shop@1.2.0 latest"),
    Pattern::of(&["lerna", "changeset", "rush", "jsr", "deno", "vsce", "ovsx", "clean-publish"])
        .operands(&[&["publish"]])
        .example("npx changeset publish"),
    Pattern::of(&["nx"]).operands(&[&["release"]])
        .unless(&["version", "changelog", "plan", "plan:check", "--skip-publish", "-d"])
        .example("npx nx release"),
    Pattern::of(&["np"]).unless(&["--preview", "--no-publish", "--version"])
        .example("npx np patch"),

    // Python
    Pattern::of(&["twine", "flit", "poetry", "uv", "hatch", "pdm", "rye", "maturin"])
        .operands(&[&["upload", "publish"]])
        .example("python -m twine upload dist/*"),
    Pattern::of(&["setup.py"]).operands(&[ANY_OPERANDS, &["upload"]])
        .example("python setup.py sdist upload"),
    Pattern::of(&["anaconda", "rattler-build"]).operands(&[&["upload"]])
        .example("anaconda upload shop.conda"),

    // Rust
    Pattern::of(&["cargo", "wasm-pack"]).operands(&[&["publish"]]).unless(&["-n"])
        .example("cargo +stable publish -p shop"),
    Pattern::of(&["cargo"]).operands(&[&["workspaces", "ws"], &["publish"]])
        .example("cargo workspaces publish"),
    Pattern::of(&["cargo"]).operands(&[&["release", "smart-release"]]).with(&["-x", "--execute"])
        .unless(&["--no-publish"])
        .example("cargo release patch --execute"),

    // The JVM
    Pattern::of(&["mvn", "mvnw"])
        .operands(&[ANY_OPERANDS, &["deploy", "deploy:*", "release:perform",
            "nexus-staging:release"]])
        .unless(&["-Dmaven.deploy.skip=true"])
        .example("./mvnw clean deploy"),
    Pattern::of(&["gradle", "gradlew"]).operands(&[ANY_OPERANDS, GRADLE_TASKS])
        .unless(&["-m", "tasks"])
        .example("./gradlew build publish"),
    Pattern::of(&["sbt"])
        .operands(&[ANY_OPERANDS, &["publish", "publishsigned", "ci-release", "sonatype*release"]])
        .example("sbt clean publishSigned"),
    Pattern::of(&["lein"]).operands(&[&["deploy", "release"]]).example("lein deploy clojars"),

    // Others
    Pattern::of(&["gem", "nuget", "choco"]).operands(&[&["push"]])
        .example("gem push shop-1.2.0.gem"),
    Pattern::of(&["rake"]).operands(&[&["release"]]).example("bundle exec rake release"),
    Pattern::of(&["dotnet"]).operands(&[&["nuget"], &["push"]])
        .example("dotnet nuget push Shop.1.2.0.nupkg"),
    Pattern::of(&["dart", "flutter"]).operands(&[&["pub"], &["publish"]]).unless(&["-n"])
        .example("dart pub publish --force"),
    Pattern::of(&["pod"]).operands(&[&["trunk", "repo"], &["push"]])
        .example("pod trunk push Shop.podspec"),
    Pattern::of(&["swift"]).operands(&[&["package-registry"], &["publish"]])
        .example("swift package-registry publish acme.shop 1.2.0"),
    Pattern::of(&["mix"]).operands(&[&["hex.publish"]]).example("mix hex.publish --yes"),
    Pattern::of(&["rebar3"]).operands(&[&["hex"], &["publish"]]).example("rebar3 hex publish"),
    Pattern::of(&["gleam", "opam", "elm", "spago"]).operands(&[&["publish"]])
        .example("gleam publish"),
    Pattern::of(&["cabal"]).operands(&[&["upload"]]).with(&["--publish"])
        .example("cabal upload --publish shop.tar.gz"),
    Pattern::of(&["stack", "luarocks", "conan", "snapcraft", "charmcraft"]).operands(&[&["upload"]])
        .example("conan upload shop/1.2.0 -r center"),
    Pattern::of(&["cpan-upload", "dput"]).operands(&[&["*"]]).unless(&["-s"])
        .example("dput ppa:acme/shop shop.changes"),
    Pattern::of(&["ansible-galaxy"]).operands(&[&["collection"], &["publish"]])
        .example("ansible-galaxy collection publish shop.tar.gz"),
    Pattern::of(&["buf"]).operands(&[&["push"]]).example("buf push"),
    Pattern::of(&["hf", "huggingface-cli"]).operands(&[&["upload", "upload-large-folder"]])
        .example("hf upload acme/model ."),
];

/// Images and charts, which are pushed both to release and to deploy.
#[rustfmt::skip]
pub const IMAGES: &[Pattern] = &[
    Pattern::of(DOCKER).operands(&[&["push"]]).example("docker push registry.example.com/shop:1"),
    Pattern::of(DOCKER).operands(&[&["image", "manifest", "compose"], &["push"]])
        .example("docker-compose push"),
    Pattern::of(DOCKER).operands(&[&["build", "buildx", "builder", "compose"]])
        .when(pushes_what_it_builds)
        .example("docker buildx build --push -t acme/shop ."),
    Pattern::of(&["docker"]).operands(&[&["buildx"], &["imagetools"], &["create"]])
        .example("docker buildx imagetools create -t acme/shop:1 acme/shop:rc"),
    Pattern::of(&["skopeo"]).operands(&[&["copy"], &["*"], &["docker://*"]])
        .example("skopeo copy oci:shop docker://registry.example.com/shop"),
    Pattern::of(&["crane", "oras"]).operands(&[&["push", "copy", "cp"]])
        .example("oras push registry.example.com/shop:1 shop.tar"),
    Pattern::of(&["ko"]).operands(&[&["build", "publish"]])
        .unless(&["-L", "--local", "--push=false"])
        .example("ko build ./cmd/shop"),
    Pattern::of(&["pack"]).operands(&[&["build"]]).with(&["--publish"])
        .example("pack build acme/shop --publish"),
    Pattern::of(&["mvn", "mvnw", "gradle", "gradlew"])
        .operands(&[ANY_OPERANDS, &["jib", "*:jib", "jib:build"]])
        .example("./gradlew jib"),
    Pattern::of(&["helm"]).operands(&[&["push", "cm-push"]])
        .example("helm push shop-1.2.0.tgz oci://registry.example.com/charts"),
];

/// Releases on a code host or in an app store, and the tools that do every step of one.
#[rustfmt::skip]
pub const RELEASES: &[Pattern] = &[
    Pattern::of(&["gh", "glab", "hub"]).operands(&[&["release"], &["create", "new"]])
        .unless(&["-d", "--draft", "--draft=true"])
        .example("gh release create v1.2.0"),
    Pattern::of(&["gh"]).operands(&[&["release"], &["edit"]]).with(&["--draft=false"])
        .example("gh release edit v1.2.0 --draft=false"),
    Pattern::of(&["gh", "glab"]).operands(&[&["release"], &["upload"]])
        .example("gh release upload v1.2.0 shop.tar.gz"),
    Pattern::of(&["gh"]).operands(&[&["repo"], &["edit"]]).when(makes_public)
        .example("gh repo edit --visibility public"),
    Pattern::of(&["goreleaser"]).operands(&[&[NO_OPERAND, "release", "publish"]])
        .unless(&["--snapshot", "--skip=publish", "--skip-publish", "check", "build", "-v",
            "--version"])
        .example("goreleaser release --clean"),
    Pattern::of(&["semantic-release"]).operands(&[&[NO_OPERAND, "publish", "version"]])
        .unless(&["-d", "-v", "--version", "--print", "--no-push"])
        .example("npx semantic-release"),
    Pattern::of(&["release-it"])
        .unless(&["-d", "-v", "--version", "--release-version", "--changelog"])
        .example("npx release-it minor --ci"),
    Pattern::of(&["release-plz", "jreleaser"]).operands(&[&["release", "full-release"]])
        .example("release-plz release"),
    Pattern::of(&["electron-forge"]).operands(&[&["publish"]]).example("electron-forge publish"),
    Pattern::of(&["electron-builder"]).with(&["-p", "--publish"])
        .unless(&["--publish=never", "-p=never"])
        .example("electron-builder --publish always"),
    Pattern::of(&["eas"]).operands(&[&["submit"]]).example("eas submit -p ios"),
    Pattern::of(&["eas"]).operands(&[&["build"]]).with(&["--auto-submit"])
        .example("eas build --auto-submit"),
    Pattern::of(&["fastlane"])
        .operands(&[ANY_OPERANDS, &["release", "deliver", "supply", "upload_to_app_store",
            "upload_to_play_store"]])
        .example("fastlane ios release"),
    Pattern::of(&["altool"]).with(&["--upload-app", "--upload-package"])
        .example("altool --upload-app -f Shop.ipa"),
];

#[rustfmt::skip]
pub const FORCED_MERGES: &[Pattern] = &[
    Pattern::of(&["gh"]).operands(&[&["pr"], &["merge"]]).with(&["--admin"])
        .unless(&["--admin=false"])
        .example("gh pr merge 12 --admin --squash"),
    Pattern::of(&["az"]).operands(&[&["repos"], &["pr"], &["update", "create"]])
        .with(&["--bypass-policy"]).unless(&["--bypass-policy=false"])
        .example("az repos pr update --id 12 --bypass-policy true"),
];

fn pushes_what_it_builds(run: &Run) -> bool {
    const OUTPUT: &[&str] = &["-o", "--output"];
    let args = args_of(run, OUTPUT);
    let is_switched_on = args.value(&["--push"]).is_none_or(|on| on.text != "false");
    (args.has(&["--push"]) && is_switched_on)
        || args.values(OUTPUT).any(|output| {
            output.text.contains("type=registry") || output.text.contains("push=true")
        })
}

fn makes_public(run: &Run) -> bool {
    const VISIBILITY: &[&str] = &["--visibility"];
    let args = args_of(run, VISIBILITY);
    args.value(VISIBILITY).is_some_and(|to| to.text == "public")
}
