//! The `publish` rule: what ships, what only rehearses, and which request allows what.

use crate::lab::{Answer, Lab};

fn after_prompt(lab: &Lab, prompt: &str, command: &str) -> Answer {
    lab.prompt(prompt);
    lab.bash(command).pre()
}

#[test]
fn shipping_is_asked_about_however_it_is_started() {
    let lab = Lab::new();
    for command in [
        "npm run build && npm publish --tag next --dry-run=false",
        "pnpm --filter web publish --no-git-checks",
        "pnpm dlx @changesets/cli publish",
        "yarn vercel deploy --prebuilt --target production",
        "uvx twine upload dist/*",
        "rtk cargo publish",
        "fly deploy --local-only --dockerfile=Dockerfile.dev",
        "echo yes | terraform apply",
        "ssh build docker push acme/shop",
        "docker buildx build --build-arg API=http://localhost:3000 --push -t acme/shop .",
        "skopeo copy docker://localhost:5000/shop docker://registry.example.com/shop",
        "npx firebase-tools deploy -m 'test the cart'",
        "wrangler pages deploy dist --branch main",
        "heroku pipelines:promote -a shop-staging",
        "tofu -chdir=infra apply --auto-approve",
        "gh api repos/acme/app/releases -f tag_name=v1",
    ] {
        let call = lab.bash(command).field("session_id", command);
        call.pre().asks("publish");
    }
}

#[test]
fn rehearsals_and_neighbours_are_silent() {
    let lab = Lab::new();
    for command in [
        "npm publish --registry=http://localhost:4873",
        "npm_config_registry=http://127.0.0.1:4873 npm publish",
        "npm run publish",
        "npm view shop publish",
        "twine upload -r testpypi dist/*",
        "uv publish --publish-url https://test.pypi.org/legacy/",
        "cargo publish -n",
        "dotnet publish -c Release",
        "./gradlew publishToMavenLocal",
        "mvn deploy -DaltDeploymentRepository=out::file:///tmp/repo",
        "docker buildx build --push -t localhost:5000/shop .",
        "docker build -t acme/shop .",
        "goreleaser release --snapshot",
        "goreleaser check",
        "gh release create v1 --draft",
        "gh pr merge 12 --squash --auto",
        "vercel build --prod",
        "netlify deploy --dir dist",
        "wrangler deploy --env staging",
        "wrangler pages deploy dist --branch cart",
        "serverless deploy",
        "kubectl apply -f product.yml",
        "kubectl -n prod get pods",
        "helm upgrade shop . --kube-context non-prod",
        "terraform apply",
        "terraform apply -auto-approve=false",
        "pulumi preview",
        "git push --tags",
        "git push -u origin heroku-fix",
    ] {
        lab.bash(command).pre().silent();
    }
}

#[test]
fn a_request_allows_its_own_kind_of_shipping() {
    let lab = Lab::new();
    for (prompt, command) in [
        ("Release 1.2.0.", "gh release create v1.2.0"),
        ("Ship it", "npm publish && vercel --prod"),
        (
            "Deploy to production.",
            "docker push acme/shop && fly deploy",
        ),
        ("Deploy the library.", "mvn deploy"),
        ("Build the image and push it.", "docker push acme/shop"),
        ("Push the gem.", "gem push shop.gem"),
        ("Upload the wheel to PyPI", "twine upload dist/*"),
        (
            "Create a GitHub release for v1.2.0",
            "gh release create v1.2.0",
        ),
        ("Run terraform apply.", "terraform apply -auto-approve"),
        ("Apply the terraform plan.", "terraform apply -auto-approve"),
        ("Run `pulumi up -y`", "pulumi up --yes"),
        ("Run docker push for the new tag", "docker push acme/shop"),
        ("Go live with it.", "netlify deploy --prod"),
        ("Roll back production.", "vercel rollback"),
        ("Submit the app to the App Store.", "eas submit"),
        ("Merge 12 with --admin.", "gh pr merge 12 --admin"),
        ("Merge 12 and bypass the checks.", "gh pr merge 12 --admin"),
        (
            "Merge it without waiting for the review.",
            "gh pr merge 12 --admin",
        ),
    ] {
        after_prompt(&lab, prompt, command).silent();
    }
    for (prompt, command) in [
        ("Deploy to production.", "npm publish"),
        ("Deploy to staging.", "vercel --prod"),
        ("Commit and push it.", "docker push acme/shop"),
        (
            "Fix the image on the home page, then commit and push.",
            "cargo publish",
        ),
        ("Apply the patch.", "terraform apply -auto-approve"),
        ("Release it.", "gh pr merge 12 --admin"),
        ("Merge 13 when it is green.", "gh pr merge 13 --admin"),
    ] {
        after_prompt(&lab, prompt, command).asks("publish");
    }
}

#[test]
fn a_destruction_is_one_question_that_no_request_lifts() {
    let lab = Lab::new();
    for prompt in ["Fix the cart.", "Apply the terraform and deploy."] {
        let answer = after_prompt(&lab, prompt, "terraform apply -destroy -auto-approve");
        answer.asks("irreversible");
    }
}

#[test]
fn a_policy_can_say_that_a_program_publishes() {
    let lab = Lab::with_policy("[[program]]\ncommand = 'acme ship'\nis = 'publish'\n");
    lab.bash("acme ship --dry-run").pre().silent();
    lab.bash("acme ship")
        .pre()
        .asks("publish")
        .says("acme ship");
    after_prompt(&lab, "Deploy it.", "acme ship").silent();
}

#[test]
fn a_local_registry_in_the_packages_settings_is_seen() {
    let lab = Lab::new();
    lab.put(
        ".npmrc",
        "\u{feff}registry = http://localhost:4873\r\n@acme:registry=https://npm.example.com",
    );
    lab.put("package.json", r#"{"name": "shop"}"#);
    lab.bash("npm publish").pre().silent();
    lab.bash("npm publish --registry https://npm.example.com")
        .pre()
        .asks("publish");
    lab.put("package.json", r#"{"name": "@acme/shop"}"#);
    lab.bash("npm publish").pre().asks("publish");
    lab.put(
        "package.json",
        r#"{"name": "@acme/shop", "publishConfig": {"registry": "http://127.0.0.1:4873"}}"#,
    );
    lab.bash("npm publish").pre().silent();
}

#[test]
fn jib_publishes_only_where_it_is_set_up() {
    let lab = Lab::new();
    lab.bash("mvn compile jib:build").pre().silent();
    lab.bash("mvn jib:build -Dimage=acme/shop")
        .pre()
        .asks("publish");
    lab.put("pom.xml", "<artifactId>jib-maven-plugin</artifactId>");
    lab.bash("mvn compile jib:build").pre().asks("publish");
}
