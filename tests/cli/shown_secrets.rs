//! A secret file is judged by what a call would show of it.

use serde_json::json;

use crate::lab::Lab;

const RANDOM: &str = "q7Zk2mVw9Xb4Rt6Ly1Hs8Dc3";

fn lab_with(path: &str, text: &str) -> Lab {
    let lab = Lab::new();
    lab.put_old(path, &text.replace('§', RANDOM));
    lab
}

fn dotenv() -> Lab {
    lab_with(
        ".env",
        "# The server\nPORT=3000\nBASE_URL=http://localhost:3000\nexport API_KEY=§\nDEBUG=true\n\
         DATABASE_URL=postgres://app:swordfish@db/app\nLOG_LEVEL=info\n",
    )
}

#[track_caller]
fn judges(lab: &Lab, passing: &[&str], refused: &[&str]) {
    let is_refused = |command: &str| lab.bash(command).pre().text.contains("[secret-file]");
    let needless = passing.iter().filter(|command| is_refused(command));
    let missed = refused.iter().filter(|command| !is_refused(command));
    let wrong: Vec<_> = needless.chain(missed).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_search_is_judged_by_the_lines_that_it_prints() {
    judges(
        &dotenv(),
        &[
            "grep '^PORT=' .env || echo unset",
            "grep -E 'PORT|BASE_URL=h' .env 2>&1 | head -5",
            "grep 'PORT\\|DEBUG' .env README.md",
            "grep -iw port .env",
            "grep -B1 PORT .env",
            "grep -oP '^PORT=\\K.*' .env",
            "grep -v -e KEY -e DATABASE .env",
            "cat .env | sort | grep -n DEBUG",
            "grep NOT_THERE .env",
            "grep -rn LOG_LEVEL .",
            "grep -r API_KEY . | grep -v '^./.env'",
            "rg PORT .env",
            "P=$(grep ^PORT .env | cut -d= -f2); echo $P",
        ],
        &[
            "grep API .env",
            "grep -i port .env",
            "grep -A2 PORT .env",
            "grep -2 PORT .env",
            "grep -v KEY .env",
            "grep URL .env",
            "grep \"$NAME\" .env",
            "grep -z PORT .env",
            "grep -oP '(?<=API_KEY=).*' .env",
            "grep -n . .env | grep '^4:'",
            "cat -n .env | grep -v '^export' | grep -v DATA",
            "grep -r -A2 PORT=3 .",
            "echo $(cat .env) | grep PORT",
            "cat .env | tr '\\n' ' ' | grep PORT",
            "cat .env | xargs | grep PORT",
            "cat .env | (grep PORT; cat)",
            "base64 .env | grep -v PORT",
        ],
    );
}

#[test]
fn positions_and_fields_are_followed() {
    judges(
        &dotenv(),
        &[
            "head -3 .env",
            "tail -1 .env",
            "sed -n 5p .env",
            "cut -c1-12 .env",
            "grep PORT .env | tr -d '\"' | cut -d= -f2",
            "grep DATABASE .env | cut -d@ -f2",
            "awk -F= '$1==\"PORT\"{print $2}' .env",
            "awk -F= '{print $1, length($2)}' .env",
            "awk -F= '{print $1, ($2==\"\" ? \"empty\" : \"set\")}' .env",
            "awk '/DEBUG/' .env",
            "awk 'NR <= 3' .env",
            "grep KEY .env | head -c 18",
        ],
        &[
            "head -4 .env",
            "tail -2 .env",
            "sort .env | head -3",
            "cat README.md .env | tail -n +7",
            "cut -c1-40 .env",
            "cut -d= -f2- .env",
            "awk -F= '/KEY/{print $2}' .env",
            "awk -F= '{print $NF}' .env",
            "awk '{print $2}' .env",
            "awk '!/PORT/' .env",
            "awk 'NR == 4' .env",
            "head -c 200 .env",
        ],
    );
}

#[test]
fn masking_passes_if_it_masks_every_secret() {
    judges(
        &dotenv(),
        &[
            "sed 's/=.*/=***/' .env",
            "sed -E 's/(KEY|URL)=.*/\\1=<hidden>/' .env",
            "sed -e '/KEY/d' -e 's|://[^@]*@|://***@|' .env",
            "sed -n 's/^PORT=//p' .env",
            "sed -n '/PORT/p;/DEBUG/p' .env",
            "grep KEY .env | sed 's/\\(=.\\{4\\}\\).*/\\1.../'",
        ],
        &[
            "sed 's/KEY=.*/KEY=***/' .env",
            "sed 's/=.*/&/' .env",
            "sed -n 's/.*API_KEY=//p' .env",
            "sed '/PORT/!s/x/y/' .env",
            "grep KEY .env | sed -E 's/(=.{16}).*/\\1/'",
        ],
    );
}

#[test]
fn a_list_of_names_is_refused_where_it_would_show_more() {
    let lab = lab_with(".env", "PORT=1\nSIGNING_KEY=\"one\nMIIE§\"\n");
    lab.put_old("deploy/id_rsa", RANDOM);
    judges(
        &lab,
        &["grep -o '^[A-Z_]*' .env", "grep = .env | cut -d= -f1"],
        &[
            "cut -d= -f1 .env",
            "sed 's/=.*//' .env",
            "awk -F= '{print $1}' deploy/id_rsa",
        ],
    );
    assert!(!lab.bash("cat .env").pre().text.contains("cut"));
}

#[test]
fn the_advice_passes() {
    let lab = dotenv();
    let refusal = lab.read(".env").pre().denies("secret-file");
    lab.bash(refusal.suggestion()).pre().silent();
}

#[test]
fn other_formats_are_judged_alike() {
    let lab = lab_with(
        "credentials.json",
        r#"{"project_id": "shop", "web": {"client_secret": "§", "redirect_uris": ["http://localhost"]}}"#,
    );
    let put = |path: &str, text: &str| lab.put_old(path, &text.replace('§', RANDOM));
    put(
        ".npmrc",
        "registry=https://r.example\n//r.example/:_authToken=§\n",
    );
    put(
        ".kube/config",
        "current-context: dev\nusers:\n- name: me\n  user:\n    token: §\n",
    );
    put(".cargo/credentials.toml", "[registry]\ntoken = \"§\"\n");
    put(
        ".aws/credentials",
        "[work]\nregion = eu-west-1\naws_secret_access_key = §\n",
    );
    judges(
        &lab,
        &[
            "jq -r .project_id credentials.json",
            "cat credentials.json | jq '.web | keys'",
            "jq '{project_id, uri: .web.redirect_uris[0]}' credentials.json",
            "jq 'del(.web.client_secret)' credentials.json",
            "grep ^registry .npmrc",
            "grep current-context .kube/config",
            "yq '.users[].name' .kube/config",
            "head -1 .cargo/credentials.toml",
            "grep '^\\[' .aws/credentials",
        ],
        &[
            "jq . credentials.json",
            "jq .web credentials.json",
            "jq '.[]' credentials.json",
            "jq '.. | strings' credentials.json",
            "jq '.project_id, .web[\"client_secret\"]' credentials.json",
            "grep project_id credentials.json",
            "grep r.example .npmrc",
            "yq '.users[0].user' .kube/config",
            "cat .cargo/credentials.toml",
            "grep -A2 work .aws/credentials",
        ],
    );
}

#[test]
fn the_hosts_tools_are_judged_alike() {
    let lab = dotenv();
    let grep = |mut input: serde_json::Value| {
        input["output_mode"] = "content".into();
        input["path"] = ".env".into();
        lab.tool("Grep", input).pre()
    };
    grep(json!({"pattern": "PORT"})).silent();
    grep(json!({"pattern": "PORT", "-i": true})).denies("secret-file");
    grep(json!({"pattern": "PORT", "-C": 2})).denies("secret-file");
    lab.read(".env").argument("limit", 3).pre().silent();
    lab.read(".env")
        .argument("limit", 4)
        .pre()
        .denies("secret-file");
}

#[test]
fn a_file_without_secrets_is_an_ordinary_file() {
    let lab = lab_with(".env", "\u{feff}PORT=3000\r\nDEBUG=true\r\nAPI_KEY=\r\n");
    lab.put_old("locales/de/credentials.json", r#"{"password": "Passwort"}"#);
    lab.read("locales/de/credentials.json").run().silent();
    assert_eq!(lab.write(".env", "PORT=1\n").pre().verdict, "deny");
    lab.read(".env").run().silent();
    lab.edit(".env", "3000", "3001").pre().silent();
    judges(
        &lab,
        &[
            "npm test; cat .env",
            "echo HOST=db >> .env && cat .env",
            "cat .env.local",
            "cp .env.example .env.test && cat .env.test",
        ],
        &[
            "echo \"KEY=$(openssl rand -hex 16)\" >> .env && cat .env",
            "vercel env pull && cat .env.local",
            "git show HEAD~3:.env",
        ],
    );
}

#[test]
fn without_the_content_only_a_harmless_name_passes() {
    judges(
        &dotenv(),
        &["ssh web1 \"grep -E '^(PORT|DB_HOST)=' app/.env\""],
        &[
            "ssh web1 'grep DB_ app/.env'",
            "ssh web1 'grep ^DATABASE_URL= app/.env'",
            "cat ~/.aws/credentials",
        ],
    );
}

#[test]
fn all_of_a_file_that_the_policy_lists_is_secret() {
    let lab = Lab::with_policy("[files]\nsecret = ['site.env']");
    lab.put_old("site.env", "PORT=3000\n");
    judges(
        &lab,
        &["cut -d= -f1 site.env"],
        &["cat site.env", "grep -r PORT ."],
    );
}

#[test]
fn powershell_is_judged_alike() {
    let lab = dotenv();
    let run = |command: &str| lab.tool("PowerShell", json!({"command": command})).pre();
    run("Get-Content .env | Select-String '^PORT='").silent();
    run("Get-Content .env -TotalCount 3").silent();
    run("Get-Content .env -Raw | Select-String 'PORT=3'").denies("secret-file");
    let refusal = run("Select-String KEY .env").denies("secret-file");
    run(refusal.suggestion()).silent();
}

#[test]
fn a_files_history_is_judged_by_what_was_ever_in_it() {
    let lab = Lab::clean();
    let commit = |text: &str| {
        lab.put(".env", text);
        lab.git("add -f .env");
        lab.git("commit -qm settings");
    };
    commit("PORT=3000\n");
    lab.bash("git diff .env").pre().passes();
    commit("PORT=3000\nDB_PASSWORD=hunter2\n");
    commit("PORT=4000\n");
    lab.bash("git diff HEAD~1 .env").pre().denies("secret-file");
}

#[test]
fn git_shows_no_change_to_a_file_that_it_does_not_track() {
    let lab = Lab::new();
    lab.bash("git diff .env 2>&1").pre().silent();
    lab.bash("git diff /dev/null .env")
        .pre()
        .denies("secret-file");
    lab.bash("git add -fN .env && git diff .env")
        .pre()
        .denies("secret-file");
    lab.git("add -fN .env");
    lab.bash("git diff .env").pre().denies("secret-file");
}
