//! Holds our reading of PowerShell against the real `pwsh`: what commands destroy, and what parses.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::lab::{Lab, feed};
use crate::oracle::{self, Ending, FILES, FOLDERS, Oracle};
use crate::powershell::cases;

const PATTERNS: &[&str] = &[
    r"src\*.py",
    r"notes\*.MD",
    r"notes\*",
    r"src\*",
    r".\src\?a*",
    r"[dn]*",
    r"*.md",
    r"*",
];
const NAMES: &[&str] = &[r"*.py", r"*.md", r"W*", r"*a*", r"deep", r"ideas.md"];
const TESTS: &[&str] = &[
    r"$_.Name -like 'w*'",
    r"$_.Name -notmatch '^(wip|tax)\.'",
    r"$_.Name -match 'a.*\.md$'",
    r"$_.Extension -eq '.MD'",
    r"$_.Extension -in '.py', '.txt' -and $_.BaseName -ne 'wip'",
    r"$_.FullName -notlike '*/app/src/*'",
    r"$_.Name.StartsWith('i') -or $_.Name -ceq 'Wip.py'",
    r"$_.Length -lt 10",
    r"$_.LastWriteTime -lt (Get-Date).AddDays(-3)",
    r"$_.LastWriteTime -lt (Get-Date).AddHours(-3)",
];

/// `F` is a file, `D` a folder, `G` a pattern, `P` any of the three, `N` a pattern for a name and `T` a test.
const COMMANDS: &[&str] = &[
    r"Remove-Item F",
    r"Remove-Item F, F -Force",
    r"Remove-Item P -Recurse -Force",
    r"Remove-Item -Recurse P",
    r"ri -r -fo P, P",
    r"del G",
    r"Remove-Item -LiteralPath P -Recurse -Force",
    r"Remove-Item P -Recurse -Force -WhatIf",
    r"Remove-Item G -Include N",
    r"Remove-Item G -Exclude N -Force",
    r"Remove-Item G -Filter N -Force",
    r"Remove-Item D -Recurse -Force -Include N",
    r"Remove-Item G -Recurse -Include N",
    r"Remove-Item G -Recurse -Exclude N",
    r"Remove-Item D -Recurse -Force -Exclude N",
    r"Remove-Item src\* -Recurse -Exclude deep",
    r"Get-ChildItem P | Remove-Item -Recurse -Force",
    r"Get-ChildItem D -Force -File | Remove-Item -Force",
    r"Get-ChildItem D -Directory | Remove-Item -Recurse -Force",
    r"Get-ChildItem D N | Remove-Item -Recurse",
    r"Get-ChildItem D -Include N | Remove-Item -Recurse",
    r"Get-ChildItem D -Exclude N | Remove-Item -Recurse -Force",
    r"Get-ChildItem G -Exclude N | Remove-Item -Recurse -Force",
    r"gci -Recurse -Filter N | ri -Recurse",
    r"gci D -Recurse -File -Include N, N | ri",
    r"gci -Recurse -File -Exclude N | ri",
    // With -File, a wildcard that matches folders lists nothing in the real cmdlet. We predict their files.
    r"gci D -Recurse -File | ri",
    r"gci -Depth 1 -File -Filter N | ri",
    r"gci -r -File | ? { T } | ri",
    r"gci -r -File | ? Name -NotLike N | % FullName | ri",
    r"gci -r -File | % { if ( T ) { $_.Delete() } }",
    r"foreach ($f in gci -r -File) { if (-not ($f.Name -like 'w*')) { continue }; ri $f }",
    r"gci D -File | % { ri -LiteralPath $_.FullName }",
    r"gci D -File | Rename-Item -NewName { $_.BaseName + '.old' }",
    r"Get-Item G | Remove-Item -Recurse -Force",
    r"if (Test-Path P) { ri F }",
    r"if (-not (Test-Path P -PathType Leaf)) { 'x' > F }",
    r"$p = Join-Path D '*'; ri $p -Recurse",
    r"$o = @{ Recurse = $true; Force = $true }; ri P @o",
    r"Set-Location D; ri *.py, *.md",
    r"Push-Location D; Pop-Location; ri F",
    r"try { ri F -ErrorAction Stop } finally { ri F }",
    r"function Drop($Path) { ri $Path -Recurse -Force }; Drop P",
    r"Copy-Item F F",
    r"Copy-Item F D",
    r"Copy-Item D D -Recurse -Force",
    r"Move-Item F F",
    r"Move-Item F F -Force",
    r"Move-Item F D -Force",
    r"Move-Item D D -Force",
    r"Rename-Item F tax.py",
    r"ri *\*.MD",
    r"Move-Item D moved && ri moved -Recurse -Force",
    r"'x' > F",
    r"'x' >> F",
    r"'x' | Out-File F",
    r"'x' | Out-File F -Append",
    r"'x' | Out-File F -NoClobber",
    r"'x' | Tee-Object F",
    r"Set-Content F x",
    r"Add-Content F x",
    r"Clear-Content F",
    r"New-Item F",
    r"New-Item F -Force",
    r"New-Item D -ItemType Directory -Force",
    r"[IO.File]::Delete((Convert-Path F))",
    r"[IO.File]::WriteAllText('notes/ideas.md', (Split-Path F))",
    r"Set-Location D; [IO.Directory]::Delete('notes', $true)",
    r"git checkout -- F",
    r"git stash -qu; if ($?) { ri P -Recurse -Force }",
];

/// Runs each line of its input, which is a folder, a tab and a command, and answers how many errors it met.
const SERVER: &str = r#"
while ($null -ne ($line = [Console]::In.ReadLine())) {
    $folder, $command = $line -split "`t", 2
    Set-Location -LiteralPath $folder -ErrorAction Stop
    [Environment]::CurrentDirectory = $folder
    $Error.Clear()
    $global:LASTEXITCODE = 0
    try { & ([scriptblock]::Create($command)) *> $null } catch { }
    [Console]::Out.WriteLine("`nerrors: " + ($Error.Count + $global:LASTEXITCODE))
}"#;

/// Prints, as JSON, the statements of all the scripts that come with PowerShell, and those texts in
/// `samples.json` that its parser accepts.
const VALID_TEXTS: &str = r#"
$parser = [Management.Automation.Language.Parser]
$errors = $null
$statements = foreach ($file in Get-ChildItem $PSHOME -Recurse -Include *.ps1, *.psm1) {
    $tree = $parser::ParseFile($file.FullName, [ref]$null, [ref]$errors)
    if (-not $errors) { $tree.EndBlock.Statements.Extent.Text }
}
$samples = Get-Content samples.json -Raw | ConvertFrom-Json | Where-Object {
    $null = $parser::ParseInput($_, [ref]$null, [ref]$errors)
    -not $errors
}
ConvertTo-Json @(@($statements) + @($samples) | Where-Object { $_ }) -EscapeHandling EscapeNonAscii"#;

const OPTIONS: &[&str] = &["-NoProfile", "-NonInteractive", "-Command"];

fn find_pwsh() -> Option<PathBuf> {
    oracle::find_shell("pwsh", "TOOLRAIL_TEST_PWSH")
}

fn pwsh(lab: &Lab, program: &Path, script: &str) -> Command {
    let mut command = lab.program(program);
    command
        .args(OPTIONS)
        .arg(script)
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    command
}

fn commands() -> BoxedStrategy<String> {
    // No template has more than three blanks.
    let picked = (select(COMMANDS), any::<[Index; 3]>());
    picked
        .prop_map(|(template, picks)| oracle::fill(template, &picks, choices))
        .boxed()
}

fn choices(blank: &str) -> Option<Vec<&'static str>> {
    Some(match blank {
        "F" => FILES.to_vec(),
        "D" => FOLDERS.to_vec(),
        "G" => PATTERNS.to_vec(),
        "N" => NAMES.to_vec(),
        "T" => TESTS.to_vec(),
        "P" => [FILES, FOLDERS, PATTERNS].concat(),
        _ => return None,
    })
}

/// Has the server run `command` in the lab's project.
fn ask(server: &mut Child, lab: &Lab, command: &str) -> Ending {
    let request = format!("{}\t{command}\n", lab.project.display());
    server
        .stdin
        .as_mut()
        .unwrap()
        .write_all(request.as_bytes())
        .unwrap();
    // The server says nothing more until it is asked again, so the buffer holds nothing that is needed later.
    let mut lines = BufReader::new(server.stdout.as_mut().unwrap()).lines();
    let answer = lines.find_map(|line| Some(line.unwrap().strip_prefix("errors: ")? == "0"));
    Ending {
        succeeded: answer.expect("pwsh has ended"),
        errors: String::new(),
    }
}

#[test]
fn predictions_match_what_pwsh_destroys() {
    let Some(program) = find_pwsh() else {
        return;
    };
    // It takes most of a second to start, so one process runs all the commands.
    let home = Lab::clean();
    let server = pwsh(&home, &program, SERVER)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn();
    let server = Mutex::new(server.unwrap());
    let oracle = Oracle {
        program,
        options: OPTIONS,
        commands,
        call: |lab, command| lab.powershell(command),
        rejections: &[],
    };
    oracle.compare_through(3, &|lab, command| {
        ask(&mut server.lock().unwrap(), lab, command)
    });
    // Waiting closes its input, which ends it.
    assert!(server.into_inner().unwrap().wait().unwrap().success());
}

/// Whether toolrail parses each of the texts. They become functions that nothing calls, so they have no effects.
fn parses(lab: &Lab, texts: &[String]) -> bool {
    let script: String = texts
        .iter()
        .flat_map(|text| ["function f {\n", text, "\n}\n"])
        .collect();
    lab.powershell(&script).pre().verdict == "pass"
}

#[test]
fn what_pwsh_parses_we_parse() {
    let Some(program) = find_pwsh() else {
        return;
    };
    // Under this policy, text that does not parse is refused.
    let lab = Lab::with_policy("[shell]\nread_only = true");
    assert!(!parses(&lab, &["Get-Date (".to_owned()]));

    let samples: Vec<String> = cases().into_iter().map(|case| case.command).collect();
    lab.put("samples.json", serde_json::to_string(&samples).unwrap());
    let printed = feed(&mut pwsh(&lab, &program, VALID_TEXTS), b"").stdout;
    let texts: Vec<String> = serde_json::from_str(&printed).unwrap();
    assert!(texts.len() > samples.len());
    if let Some(batch) = texts.chunks(20).find(|batch| !parses(&lab, batch)) {
        let rejected = batch.chunks(1).find(|one| !parses(&lab, one));
        panic!(
            "this does not parse:\n{}",
            rejected.unwrap_or(batch).join("\n")
        );
    }
}
