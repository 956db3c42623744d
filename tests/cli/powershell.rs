//! PowerShell and cmd meet the same rules as bash, and are given advice that they can follow.

use serde_json::json;

use crate::lab::{Answer, Lab, feed};

/// A command of `tests/fixtures/powershell.txt`, and the heading above it.
pub struct Case {
    heading: &'static str,
    pub command: String,
}

pub fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for section in include_str!("../fixtures/powershell.txt")
        .split("\n## ")
        .skip(1)
    {
        let mut lines = section.lines().filter(|line| !line.is_empty());
        let heading = lines.next().unwrap();
        for line in lines {
            match line.strip_prefix(' ') {
                Some(more) => cases.last_mut().unwrap().command += &format!("\n{more}"),
                None => cases.push(Case {
                    heading,
                    command: line.to_owned(),
                }),
            }
        }
    }
    cases
}

fn fits(answer: &Answer, heading: &str) -> bool {
    match heading.split_once(' ') {
        Some((verdict, rule)) => {
            answer.verdict == verdict && answer.text.contains(&format!("toolrail[{rule}]"))
        }
        None if heading == "refuse" => answer.verdict != "pass",
        None => answer.verdict == "pass" && answer.text.is_empty(),
    }
}

#[test]
#[cfg(unix)]
fn each_command_gets_the_verdict_of_its_heading() {
    let lab = Lab::new();
    let mut misses = Vec::new();
    for (number, Case { heading, command }) in cases().iter().enumerate() {
        let answer = lab
            .powershell(command)
            .field("session_id", format!("s{number}"))
            .pre();
        if !fits(&answer, heading) {
            misses.push(format!(
                "{command}\n  wanted {heading}, got {} {}",
                answer.verdict, answer.text
            ));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn bash_is_followed_into_both_shells() {
    let lab = Lab::new();
    for command in [
        "pwsh -Command 'Remove-Item notes/ideas.md'",
        r#"d=notes; powershell.exe -NoProfile -c "Remove-Item -Recurse '.\\$d'""#,
        "pwsh -wd notes -c 'gci | ri'",
        "pwsh -c - <<'E'\nri -r notes\nE",
        "cmd //c rd //s //q notes",
        r#"cmd.exe //c "del /q notes\\*.*""#,
        "robocopy docs notes //MIR",
    ] {
        lab.bash(command).pre().denies("unsaved-work");
    }
    lab.bash("pwsh -c 'Write-Host ri -r notes'").pre().silent();
}

#[test]
fn a_policy_covers_every_spelling() {
    let lab = Lab::with_policy(
        "[shell]\ndeny = ['rm -rf', 'stop-service -force', 'Move-Item']\n\
         [[rule]]\nid = 'pnpm-only'\ncommand = 'npm'\nwhy = 'We use pnpm.'\nnext = 'Use pnpm.'",
    );
    for command in [
        "& npm.cmd ci",
        "NPM ci",
        r"& 'C:\Program Files\nodejs\npm.cmd' ci",
        "cmd /c npm ci",
    ] {
        lab.powershell(command).pre().denies("pnpm-only");
    }
    for command in [
        "ri dist -r -fo",
        "cmd /c rd /s /q dist",
        "mi dist old",
        "Stop-Service web -Force",
    ] {
        lab.powershell(command).pre().denies("command-scope");
    }
    lab.powershell("ri dist/app.js; Stop-Service web")
        .pre()
        .silent();
}

#[test]
fn a_read_only_policy_admits_the_cmdlets_that_read() {
    let lab = Lab::with_policy("[shell]\nread_only = true");
    let looks =
        "gci src -r | ? Name -like *.py | sls total | select -First 3 | ft; (gc README.md).Count";
    lab.powershell(looks).pre().silent();
    for command in [
        "New-Item a.txt",
        "Install-Module Pester",
        "[Acme.Deploy]::Run()",
        "$x.Save('a')",
        "rm (",
    ] {
        lab.powershell(command).pre().denies("command-scope");
    }
}

#[test]
fn what_get_content_shows_counts_as_read() {
    let lab = Lab::new();
    let edit = r"(Get-Content src\tax.py) -replace '19', '20' | Set-Content src\tax.py";
    lab.edit("src/tax.py", "19", "20")
        .pre()
        .denies("unread-edit");
    lab.powershell(r"Get-Content .\src\tax.py")
        .output("RATE = 19")
        .run()
        .silent();
    lab.powershell(edit).pre().silent();
    lab.edit("src/tax.py", "19", "20").pre().silent();
}

#[test]
fn a_check_counts_only_where_its_exit_code_survives() {
    for (command, counts) in [
        ("npm test 2>&1 | Select-Object -Last 20", true),
        (
            "npm test; if ($LASTEXITCODE -ne 0) { exit 1 }; git status",
            true,
        ),
        ("npm test; exit $LASTEXITCODE", true),
        ("npm test; git status", false),
        ("npm test | findstr passed", false),
        ("npm test || Write-Host failed", false),
    ] {
        let lab = Lab::with_policy("[[require]]\nbefore = 'stop'\nrun = 'npm test'");
        lab.write("new.py", "NEW = 1\n").run();
        lab.powershell(command).run();
        assert_eq!(lab.stop("Done.").text.is_empty(), counts, "{command}");
    }
}

#[test]
fn the_advice_passes_when_it_is_followed() {
    let lab = Lab::with_policy("[output]\nmax_bytes = 1000");
    lab.put_old("one line.txt", &"x".repeat(2000));
    lab.put_old("data.bin", "\0\0\0\0");
    for command in [
        r"gc src\long.py",
        "gc 'one line.txt'",
        "gc data.bin",
        "gc .env",
        "Set-Content .env 'A=1'",
    ] {
        let refusal = lab.powershell(command).pre();
        assert_ne!(refusal.verdict, "pass", "{command}");
        lab.powershell(refusal.suggestion()).pre().passes();
    }
    let widening = r#"ri "$env:OUT\*" -r"#;
    let refusal = lab.powershell(widening).pre().denies("unknown-target");
    lab.powershell(&format!("{} {widening}", refusal.suggestion()))
        .pre()
        .silent();
}

#[test]
fn other_hosts_run_powershell_under_their_own_names() {
    let lab = Lab::new();
    for (host, tool, cwd, is_powershell) in [
        ("deepseek", "pwsh", lab.project.to_str().unwrap(), true),
        ("codex", "Bash", r"C:\app", true),
        ("gemini", "run_shell_command", r"C:\app", true),
        ("codex", "Bash", "/app", false),
    ] {
        let input = json!({"command": "Format-Volume -DriveLetter D"});
        let payload =
            json!({"session_id": "s1", "cwd": cwd, "tool_name": tool, "tool_input": input});
        let ran = feed(
            lab.toolrail().args(["pre-tool-use", "--host", host]),
            payload.to_string().as_bytes(),
        );
        let is_refused = format!("{}{}", ran.stdout, ran.stderr).contains("toolrail[catastrophe]");
        assert_eq!(is_refused, is_powershell, "{host} in {cwd}: {ran:#?}");
    }
}

#[test]
fn a_script_that_is_too_deep_or_too_long_is_refused_and_not_followed() {
    let lab = Lab::new();
    for (open, close) in [
        ("(", ")"),
        ("& { ", " }"),
        ("\"$(", ")\""),
        ("if (1) { ", " }"),
        ("@{ a = ", " }"),
        ("-not ", ""),
    ] {
        let within = format!("{}(ri -r notes){}", open.repeat(15), close.repeat(15));
        lab.powershell(&within).pre().denies("unsaved-work");
        let beyond = format!("{}(ri -r notes){}", open.repeat(5000), close.repeat(5000));
        lab.powershell(&beyond).pre().says("toolrail[too-large]");
    }
    // Each level fails late, and is then tried in another way.
    let retrying = format!("ri {}'{}'", "$a[(ri ".repeat(25), "x".repeat(200_000));
    lab.powershell(&retrying).pre().says("toolrail[too-large]");
    let doubling = format!(
        "$a = 'x'; {}ri -r notes",
        "$a += $a; $b = $b, $b; ".repeat(200)
    );
    lab.powershell(&doubling).pre().denies("unsaved-work");
}

#[test]
fn only_what_a_script_is_certain_to_do_counts() {
    let lab = Lab::new();
    lab.put_old(
        "tools/reset.ps1",
        "\u{feff}[CmdletBinding(SupportsShouldProcess)]\r\nparam([switch]$All, [string]$Dir = 'dist')\r\n\
         Set-Location (Split-Path $PSScriptRoot)\r\nRemove-Item $Dir -Recurse\r\nif ($All) { git clean -fd }\r\n",
    );
    lab.put_old(
        "asks.ps1",
        "if ((Read-Host 'Sure?') -ne 'y') { return }\ngit reset --hard\n",
    );
    for command in [
        r".\tools\reset.ps1 -All",
        r"pwsh -NoProfile -File tools\reset.ps1 -Dir notes",
        r"& .\tools\reset.ps1 notes",
    ] {
        lab.powershell(command)
            .pre()
            .denies("unsaved-work")
            .says("reset.ps1");
    }
    for command in [
        r".\tools\reset.ps1",
        r".\tools\reset.ps1 -All:$false",
        r".\tools\reset.ps1 notes -WhatIf",
        r".\asks.ps1",
    ] {
        lab.powershell(command).pre().silent();
    }
}

#[test]
fn check_reads_powershell_when_told_to() {
    let lab = Lab::new();
    lab.cli(&["check", "--powershell", r"ri -r .\notes"])
        .exits(2)
        .says("Remove-Item -Recurse");
    lab.cli(&["check", r"ri -r .\notes"]).exits(0);
}
