//! Secrets stay out of git, whether they are written or staged.

use crate::lab::Lab;

const RULE: &str = "secret-write";
const RANDOM: &str = "q7Zk2mVw9Xb4Rt6Ly1Hs8Dc3Nf5Gj0PuEa2W";

fn with_token(text: &str) -> String {
    text.replace('§', &format!("ghp_{RANDOM}"))
}

fn private_key() -> String {
    let label = "OPENSSH PRIVATE KEY";
    format!("-----BEGIN {label}-----\n{RANDOM}\n{RANDOM}\n-----END {label}-----\n")
}

#[track_caller]
fn judges(lab: &Lab, passing: &[&str], refused: &[&str]) {
    let is_refused = |command: &str| lab.bash(&with_token(command)).pre().text.contains(RULE);
    let needless = passing.iter().filter(|command| is_refused(command));
    let missed = refused.iter().filter(|command| !is_refused(command));
    let wrong: Vec<_> = needless.chain(missed).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_file_tool_writes_no_credential_and_none_is_quoted_or_stored() {
    let lab = Lab::new();
    let refusal = lab
        .write("new/client.py", &with_token("a = 1\nt = '§'\n"))
        .pre();
    assert!(
        !refusal
            .denies(RULE)
            .says("new/client.py:2")
            .text
            .contains(RANDOM)
    );
    lab.write("deploy/key.txt", &private_key())
        .pre()
        .denies(RULE)
        .says("a private key");
    lab.read("src/tax.py").run();
    lab.edit("src/tax.py", "19", &with_token("'§'"))
        .pre()
        .denies(RULE);
    lab.write("dist/config.js", &with_token("§")).pre().silent();
    assert!(!lab.all_that_is_stored().contains(RANDOM));
}

#[test]
fn a_command_writes_none_where_git_would_take_it() {
    judges(
        &Lab::new(),
        &[
            "echo 'GH=§' >> .env",
            "echo § > ../other/token.txt",
            "git remote set-url origin https://me:§@github.com/a/b",
            "curl -H 'Authorization: Bearer §' https://api.github.com/user > user.json",
            "GH_TOKEN=§ gh pr list > prs.txt",
            "echo '.env.*' >> .gitignore && echo 'GH=§' > .env.local",
        ],
        &[
            "cat > ci.yml <<'E'\ntoken: §\nE",
            "T=§; printf 'token: %s\\n' \"$T\" | tee -a README.md",
            "sed -i 's/19/\"§\"/' src/tax.py",
            "echo 'GH=§' > .env.local",
            "echo 'GH=§' >> .env.example",
            "apply_patch <<'E'\n*** Begin Patch\n*** Add File: a.txt\n+§\n*** End Patch\nE",
        ],
    );
}

#[test]
fn staging_is_judged_by_what_it_takes() {
    let lab = Lab::new();
    lab.put("config/ci.yml", with_token("token: §\n"));
    lab.put("keys/id_ed25519", private_key());
    lab.put("prod.env", "DB_PASSWORD=swordfish\n");
    lab.put(
        ".env.test",
        "PORT=1\nDB_PASSWORD=postgres\nJWT_SECRET=test-secret\n",
    );
    judges(
        &lab,
        &[
            "git add src .env.example .env.test",
            "git add .env",
            "git commit -am 'Change the state'",
            "git add -n .",
            "git add . ':!config' ':!keys' ':!prod.env'",
            "printf 'config/\\nkeys\\n*.env\\n' >> .gitignore && git add -A",
        ],
        &[
            "git add -f .env",
            "git add .",
            "cd config && git add ci.yml",
            "git add keys",
            "git add '*.env'",
        ],
    );
    lab.put("src/tax.py", with_token("§"));
    judges(
        &lab,
        &["git commit -m empty"],
        &["git commit -am all", "git commit src -m some"],
    );
}

#[test]
fn a_copy_of_a_secret_file_is_not_staged_by_the_line_that_makes_it() {
    judges(
        &Lab::new(),
        &[
            "cp .env saved.txt",
            "cp .env saved.txt && git add src",
            "cp .env /tmp/saved && git add -A",
            "cp .env saved.txt && make && rm saved.txt && git add -A",
            "cp .env env.sample && sed -i 's/=.*/=/' env.sample && git add env.sample",
        ],
        &[
            "cp .env saved.txt && git add -A && git commit -m x && git push",
            "mv .env src/conf && git add src",
        ],
    );
}

#[test]
fn a_commit_is_judged_by_the_index_and_its_advice_works() {
    let lab = Lab::clean();
    lab.put("ci.yml", with_token("token: §\n"));
    lab.git("add ci.yml");
    let refusal = lab.bash("git commit -m ci").pre().denies(RULE);
    lab.bash(refusal.suggestion()).pre().silent();
    judges(&lab, &["git reset -- ci.yml && git commit -m ci"], &[]);
    lab.put("ci.yml", "token: $TOKEN\n");
    let refusal = lab.bash("git commit -m ci").pre().denies(RULE);
    lab.bash(&format!("{} && git commit -m ci", refusal.suggestion()))
        .pre()
        .silent();
}

#[test]
fn what_is_committed_already_stands_in_nobodys_way() {
    let lab = Lab::clean();
    lab.put_old("tests/keys.py", &with_token("KEY = '§'\n"));
    lab.put_old("ci.env", "DB_PASSWORD=swordfish\n");
    lab.git("add .");
    lab.git("commit -m keys");
    lab.read("tests/keys.py").run();
    lab.write("tests/keys.py", &with_token("TOKEN = \"§\"\n"))
        .run()
        .silent();
    lab.put("ci.env", "DB_PASSWORD=swordfish\nPORT=1\n");
    judges(
        &lab,
        &["git commit -am more", "sed -i 's/§/x/' tests/keys.py"],
        &[],
    );
    lab.git("mv tests/keys.py tests/tokens.py");
    judges(&lab, &["git commit -m moved"], &[]);
    lab.put("ci.env", "DB_PASSWORD=marlin\n");
    judges(&lab, &[], &["git add ci.env"]);
}

#[test]
fn the_policy_can_exempt_a_key_for_tests() {
    let lab = Lab::with_policy("[files]\nnot_secret = ['tests/fixtures/']");
    lab.write("tests/fixtures/key.pem", &private_key())
        .run()
        .silent();
    judges(&lab, &["git add tests"], &[]);
}

#[test]
fn what_a_script_wrote_gets_a_note() {
    let lab = &Lab::new();
    let generate = |path: &'static str| {
        lab.bash(&format!("./generate {path}"))
            .during(move || lab.put(path, private_key()))
            .run()
    };
    generate("deploy_key").notes(RULE).says("deploy_key:1");
    generate("dist/server.pem").silent();
    lab.bash("./format")
        .during(|| lab.put("deploy_key", private_key() + "# The key\n"))
        .run()
        .silent();
}
