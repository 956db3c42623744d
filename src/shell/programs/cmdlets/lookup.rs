//! Finds the cmdlet that a command's name stands for, through PowerShell's aliases.

use super::binding::Parameters;
use super::row::{CONVENTIONS, Cmdlet, Found};
use super::{content, items, listing, locations, machine, objects, processes, web};
use crate::model::Run;
use crate::shell::interpreter::Interpreter;
use crate::shell::interpreter::powershell::{Given, Object};
use crate::shell::value::Value;
use crate::util::Platform;

const FAMILIES: &[&[Cmdlet]] = &[
    objects::CMDLETS,
    locations::CMDLETS,
    content::CMDLETS,
    listing::CMDLETS,
    items::CMDLETS,
    web::CMDLETS,
    processes::CMDLETS,
    machine::CMDLETS,
];

#[rustfmt::skip]
const ALIASES: &[(&str, &[&str])] = &[
    ("Add-Content", &["ac"]), ("Clear-Content", &["clc"]), ("Clear-Host", &["clear", "cls"]),
    ("Compare-Object", &["compare"]), ("Convert-Path", &["cvpa"]), ("Copy-Item", &["copy", "cpi"]),
    ("Export-Csv", &["epcsv"]), ("ForEach-Object", &["%", "foreach"]), ("Format-Hex", &["fhx"]),
    ("Format-List", &["fl"]), ("Format-Table", &["ft"]), ("Format-Wide", &["fw"]),
    ("Get-ChildItem", &["dir", "gci"]), ("Get-Command", &["gcm"]), ("Get-Content", &["gc", "type"]),
    ("Get-Item", &["gi"]), ("Get-ItemProperty", &["gp"]), ("Get-Location", &["gl", "pwd"]),
    ("Get-Member", &["gm"]), ("Get-Process", &["gps"]), ("Get-Service", &["gsv"]), ("Get-Unique", &["gu"]),
    ("Group-Object", &["group"]), ("Import-Csv", &["ipcsv"]), ("Invoke-Command", &["icm"]),
    ("Invoke-Expression", &["iex"]), ("Invoke-RestMethod", &["irm"]), ("Invoke-WebRequest", &["iwr"]),
    ("Measure-Object", &["measure"]), ("Move-Item", &["mi", "move"]), ("New-Item", &["ni"]),
    ("Out-Host", &["oh"]), ("Pop-Location", &["popd"]), ("Push-Location", &["pushd"]),
    ("Remove-Item", &["del", "erase", "rd", "ri"]), ("Rename-Item", &["ren", "rni"]),
    ("Resolve-Path", &["rvpa"]), ("Select-Object", &["select"]), ("Select-String", &["sls"]),
    ("Set-Content", &["sc"]), ("Set-Location", &["cd", "chdir", "sl"]), ("Set-Variable", &["set", "sv"]),
    ("Start-Job", &["sajb"]), ("Start-Process", &["saps", "start"]), ("Stop-Process", &["spps"]),
    ("Wait-Job", &["wjb"]), ("Where-Object", &["?", "where"]), ("Write-Output", &["echo", "write"]),
    ("mkdir", &["md"]),
];

/// On Windows these are aliases, and elsewhere they are programs. Agents mix the two up, so on any system
/// such a name means the cmdlet if its arguments fit that, and otherwise the program.
#[rustfmt::skip]
const SHARED_WITH_UNIX: &[(&str, &str)] = &[
    ("cat", "Get-Content"), ("cp", "Copy-Item"), ("curl", "Invoke-WebRequest"), ("kill", "Stop-Process"),
    ("ls", "Get-ChildItem"), ("mkdir", "mkdir"), ("mv", "Move-Item"), ("ps", "Get-Process"),
    ("rm", "Remove-Item"), ("rmdir", "Remove-Item"), ("sleep", "Start-Sleep"), ("sort", "Sort-Object"),
    ("tee", "Tee-Object"), ("wget", "Invoke-WebRequest"),
];

pub fn rows() -> impl Iterator<Item = &'static Cmdlet> {
    FAMILIES.iter().copied().flatten()
}

/// The cmdlet that is called as `name` with these arguments. `None` if that is a program or a script.
pub fn find(name: &Value, arguments: &[Given], interpreter: &Interpreter) -> Option<Found> {
    let written = name.literal()?.to_lowercase();
    if let Some((_, full_name)) = SHARED_WITH_UNIX.iter().find(|(alias, _)| *alias == written) {
        let found = Found {
            may_be_native: interpreter.disk.real.platform() != Platform::Windows,
            ..Found::among(rows(), full_name)?
        };
        return fits(found, arguments).then_some(found);
    }
    let alias = ALIASES
        .iter()
        .find(|(_, aliases)| aliases.contains(&written.as_str()));
    let without_module = written
        .strip_prefix("microsoft.powershell.")
        .and_then(|rest| rest.split_once('\\'));
    let full_name = match (alias, without_module) {
        (Some((full_name, _)), _) => full_name,
        (None, Some((_, full_name))) => full_name,
        (None, None) => written.as_str(),
    };
    Found::among(rows(), full_name)
}

/// A cmdlet without a row is known by its verb. A policy may name it, and its parameters, in any case.
pub fn note_if_cmdlet(run: &mut Run) {
    #[rustfmt::skip]
    const VERBS: &[&str] = &[
        "add", "clear", "disable", "enable", "export", "get", "import", "install", "invoke", "new", "publish",
        "register", "remove", "reset", "restart", "send", "set", "start", "stop", "uninstall", "update",
    ];

    let verb = run
        .spelled
        .split_once('-')
        .map(|(verb, _)| verb.to_lowercase());
    if verb.is_some_and(|verb| VERBS.contains(&verb.as_str())) {
        run.conventions = &CONVENTIONS;
    }
}

fn fits(cmdlet: Found, arguments: &[Given]) -> bool {
    if arguments.iter().any(is_unix_option) {
        return false;
    }
    let given = Parameters::bind(&cmdlet.row.signature, arguments.to_vec());
    let names_a_parameter = arguments.iter().any(is_spelled_out_parameter);
    // Since PowerShell 6, `curl` and `wget` are programs on Windows too.
    names_a_parameter
        || (given.strangers.is_empty()
            && given.surplus.is_empty()
            && cmdlet.name != "Invoke-WebRequest")
}

/// Whether it is `--force` or `-9`, which PowerShell passes on as a value.
fn is_unix_option(argument: &Given) -> bool {
    matches!(argument, Given::Plain(objects)
        if matches!(&objects[..], [Object::Text(word)] if word.text.starts_with('-')))
}

/// Whether it is like `-Force`, which no cluster of a Unix program's options is.
fn is_spelled_out_parameter(argument: &Given) -> bool {
    let Given::Named { name, .. } = argument else {
        return false;
    };
    name.eq_ignore_ascii_case("Uri") || (name.len() > 4 && name.starts_with(char::is_uppercase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_alias_leads_to_a_row_and_no_name_has_two() {
        let aliased = ALIASES.iter().map(|(name, _)| name);
        for name in aliased.chain(SHARED_WITH_UNIX.iter().map(|(_, name)| name)) {
            assert!(Found::among(rows(), name).is_some(), "{name}");
        }
        let mut seen = std::collections::HashSet::new();
        for name in rows().flat_map(|row| row.names) {
            assert!(seen.insert(name), "{name}");
        }
    }
}
