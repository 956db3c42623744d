//! The cmdlets that start programs and scripts, wait for them, and end them.

use super::call::Call;
use super::row::Cmdlet;
use crate::model::{Hazard, Nature, WriteKind};
use crate::shell::interpreter::powershell::{Done, Given, Object, Objects, PowerShell};
use crate::shell::programs::system::names_the_agent;
use crate::shell::programs::windows::split_arguments;
use crate::shell::scope::Dir;
use crate::shell::value::{Report, Stream, Value};

#[rustfmt::skip]
pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::opaque(&["Start-Process"], start_process)
        .positional(&["FilePath", "ArgumentList"])
        .valued(&[
            "WorkingDirectory", "Verb", "WindowStyle", "Credential", "Environment", "RedirectStandardOutput",
            "RedirectStandardError", "RedirectStandardInput",
        ])
        .switches(&["Wait", "NoNewWindow", "PassThru", "UseNewEnvironment", "LoadUserProfile"]),
    Cmdlet::opaque(&["Invoke-Command", "Measure-Command", "Start-Job", "Start-ThreadJob"], run_script)
        .positional(&["ScriptBlock"])
        .valued(&[
            "Expression", "ArgumentList", "ComputerName", "HostName", "Session", "VMName", "ContainerId",
            "Credential", "FilePath", "Name", "InputObject", "WorkingDirectory",
        ]),
    Cmdlet::builtin(&["Wait-Job"], |call| call.acts_as(&["wait"], Vec::new())),
    Cmdlet::new(&["Start-Sleep", "Wait-Process"], Nature::Sleeps, sleep)
        .positional(&["Seconds"])
        .valued(&["Milliseconds", "Duration"]),
    Cmdlet::new(&["Get-Process"], Nature::Status, get_process).positional(&["Name"]).valued(&["Id"]),
    Cmdlet::opaque(&["Stop-Process", "Stop-Job"], stop_process)
        .positional(&["Id"])
        .valued(&["Name", "InputObject"])
        .switches(&["Force", "PassThru"]),
];

/// It joins its arguments into one line, which the program splits again. So quotes within them count.
fn start_process(call: &mut Call) {
    let Some(program) = call.given.value("FilePath") else {
        return;
    };
    for parameter in ["RedirectStandardOutput", "RedirectStandardError"] {
        if let Some(file) = call.path_in(parameter) {
            call.shell.interpreter.write(&file, &WriteKind::Replace);
        }
    }
    let arguments = split_arguments(&call.given.objects("ArgumentList").joined());
    let dir = call.path_in("WorkingDirectory");
    let start = |shell: &mut PowerShell| {
        let ran = shell.interpreter.subshell(|interpreter| {
            if let Some(dir) = &dir {
                interpreter.scope.settings.dir =
                    interpreter.path(dir).map_or_else(Dir::unknown, Dir::Known);
            }
            interpreter.windows_command(&program, &arguments, Stream::default())
        });
        Done {
            out: Object::lines_of(ran.out),
            ..Done::default()
        }
    };
    if call.given.has("Wait") {
        call.starts(start);
    } else {
        call.starts(|shell| shell.in_background(start));
    }
    // It succeeds once the program has started, and gives the process, not its output.
    call.proves = Some(call.index);
    if call.given.has("NoNewWindow") && !call.given.mentions("RedirectStandardOutput") {
        call.shell.interpreter.deliver(&call.out.stream(), None);
    }
    call.out = vec![Object::unknown()];
}

fn run_script(call: &mut Call) {
    const ELSEWHERE: &[&str] = &[
        "ComputerName",
        "HostName",
        "Session",
        "VMName",
        "ContainerId",
    ];

    let given = &call.given;
    let objects = [
        given.objects("ScriptBlock"),
        given.objects("Expression"),
        &given.surplus,
    ]
    .concat();
    let Some(Object::Script(script)) = objects.last() else {
        // It may have been made from a download, by `[ScriptBlock]::Create`.
        if objects
            .iter()
            .filter_map(Object::held)
            .any(|held| held.downloaded)
        {
            call.hazard(Hazard::RemoteScript);
        }
        call.is_opaque();
        return;
    };
    let arguments = given
        .objects("ArgumentList")
        .iter()
        .map(|object| Given::Plain(vec![object.clone()]))
        .collect();
    // `Invoke-Command server { … }` names the machine first.
    let hosts = [
        given.objects("ComputerName"),
        given.objects("HostName"),
        &objects[..objects.len() - 1],
    ]
    .concat();
    call.shell.interpreter.context.remote |=
        !hosts.is_empty() || ELSEWHERE.iter().any(|name| given.mentions(name));
    for host in hosts.values() {
        call.shell.interpreter.reach(&host);
    }
    let input = call.take_input();
    let read = |shell: &mut PowerShell| shell.call_script(script, arguments, input);
    if call.name.ends_with("Job") {
        call.starts(|shell| shell.in_background(read));
    } else {
        call.starts(read);
    }
}

fn sleep(call: &mut Call) {
    let seconds = call.given.objects("Seconds").values();
    call.acts_as(&["sleep"], seconds);
}

fn get_process(call: &mut Call) {
    let names = call.given.objects("Name").values();
    let report = if names.iter().any(|name| names_the_agent(&name.text)) {
        Some(Report::AgentProcesses)
    } else {
        call.given.words.is_empty().then_some(Report::Processes)
    };
    call.out = Object::lines_of(Stream {
        report,
        ..Stream::unknown()
    });
}

/// Settles which processes a `Where-Object` has left. The agent's own may be among them only if it
/// picks them by nothing but such a name.
pub fn narrow_processes(call: &mut Call) {
    const NARROWING_PROPERTIES: &[&str] =
        &["id", "path", "commandline", "starttime", "mainwindowtitle"];

    let [
        Object::Text(Value {
            holds: Some(held), ..
        }),
    ] = call.out.as_mut_slice()
    else {
        return;
    };
    if !matches!(
        held.report,
        Some(Report::Processes | Report::AgentProcesses)
    ) {
        return;
    }
    let test = Value::join(&call.given.words, " ").text.to_lowercase();
    let mut words = test.split(|c: char| !c.is_alphanumeric());
    let is_narrowed = words
        .clone()
        .any(|word| NARROWING_PROPERTIES.contains(&word));
    let may_hold_agent = held.report == Some(Report::AgentProcesses) || words.any(names_the_agent);
    held.report = (may_hold_agent && !is_narrowed).then_some(Report::AgentProcesses);
}

pub fn stop_process(call: &mut Call) {
    let processes = [call.take_input(), call.given.objects("Id").to_vec()].concat();
    let names = call.given.objects("Name").values();
    let is_every_process = names.iter().any(|name| name.text == "*")
        || processes
            .iter()
            .filter_map(Object::held)
            .any(|held| held.report == Some(Report::Processes));
    if is_every_process {
        call.shell.interpreter.ruin("kill every process");
    } else if names.is_empty() {
        call.acts_as(&["kill", "-TERM"], processes.values());
    } else {
        call.acts_as(&["killall", "--"], names);
    }
}
