//! `Invoke-WebRequest` and `Invoke-RestMethod`, which are read as the `curl` that does the same, and the
//! cmdlets that run text as code.

use super::call::Call;
use super::row::Cmdlet;
use crate::model::{Hazard, Nature, View};
use crate::shell::interpreter::powershell::{Object, Objects};
use crate::shell::programs::invocation::as_source;
use crate::shell::value::Value;

#[rustfmt::skip]
pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::transparent(&["Invoke-WebRequest", "Invoke-RestMethod"], request)
        .positional(&["Uri"])
        .valued(&[
            "Method", "CustomMethod", "Body", "Form", "InFile", "OutFile", "Headers", "ContentType", "UserAgent",
            "TimeoutSec", "ConnectionTimeoutSeconds", "Proxy", "Credential", "Authentication", "Token",
            "WebSession", "SessionVariable", "MaximumRedirection", "MaximumRetryCount", "RetryIntervalSec",
        ])
        .switches(&["UseBasicParsing", "PassThru", "Resume", "SkipCertificateCheck", "SkipHttpErrorCheck"]),
    Cmdlet::transparent(&["Start-BitsTransfer"], bits_transfer).positional(&["Source", "Destination"]),
    Cmdlet::new(&["Test-Connection", "Test-NetConnection", "Resolve-DnsName"], Nature::Status, probe)
        .positional(&["ComputerName"])
        .valued(&["TargetName", "Name", "Port", "Count", "Type"]),
    Cmdlet::transparent(&["Invoke-Expression"], invoke_expression).positional(&["Command"]),
];

pub fn request(call: &mut Call) {
    let mut words = Vec::new();
    let method = call
        .given
        .value("Method")
        .or(call.given.value("CustomMethod"));
    if let Some(method) = method {
        words.extend([
            Value::known("-X"),
            Value {
                text: method.text.to_uppercase(),
                ..method
            },
        ]);
    }
    let mut body = [call.given.objects("Body"), call.given.objects("Form")].concat();
    body.extend(call.take_input());
    if !body.is_empty() {
        words.extend([Value::known("--data-raw"), text_of_body(&body)]);
        words.extend(attached_files(&body));
    }
    let headers = Object::made_from(call.given.objects("Headers"));
    call.shell
        .interpreter
        .deliver(&[headers].stream(), Some(View::Uploaded));
    for (parameter, option) in [("InFile", "-T"), ("OutFile", "-o")] {
        if let Some(file) = call.path_in(parameter) {
            words.extend([Value::known(option), file]);
        }
    }
    if let Some(proxy) = call.given.value("Proxy") {
        words.extend([Value::known("--proxy"), proxy]);
    }
    if call.given.has("SkipCertificateCheck") {
        words.push(Value::known("-k"));
    }
    if call.given.has("Resume") {
        words.extend([Value::known("-C"), Value::known("-")]);
    }
    words.extend(call.given.value("Uri"));
    call.acts_as(&["curl"], words);
}

/// curl would take a body with an `@` for the name of a file.
fn text_of_body(body: &[Object]) -> Value {
    let text = body.joined();
    if text.text.contains(['@', '<']) {
        return Object::made_from(body).value();
    }
    text
}

/// The options with which curl sends the files in a form: `-Form @{ file = Get-Item a.txt }`.
fn attached_files(body: &[Object]) -> Vec<Value> {
    let Some(Object::Table(fields)) = body.single() else {
        return Vec::new();
    };
    let files = fields
        .values()
        .flatten()
        .filter(|field| matches!(field, Object::File(_)));
    files
        .flat_map(|file| [Value::known("-T"), file.value()])
        .collect()
}

fn bits_transfer(call: &mut Call) {
    let file = call
        .path_in("Destination")
        .unwrap_or_else(|| Object::unknown().value());
    let words = [vec![file], call.given.objects("Source").values()].concat();
    call.acts_as(&["curl", "-o"], words);
}

fn probe(call: &mut Call) {
    for parameter in ["ComputerName", "TargetName", "Name"] {
        for host in call.given.objects(parameter).values() {
            call.shell.interpreter.reach(&host);
        }
    }
    call.out = vec![Object::unknown()];
}

/// It runs its text in this process, so what the text sets lasts.
fn invoke_expression(call: &mut Call) {
    let objects = [call.given.objects("Command").to_vec(), call.take_input()].concat();
    let code = Value::join(&objects.values(), "\n");
    if code.holds.as_ref().is_some_and(|held| held.downloaded) {
        call.hazard(Hazard::RemoteScript);
    }
    call.starts(|shell| shell.source(&as_source(&code)));
    if code.unknown {
        call.run().wrapper = false;
        call.is_opaque();
    }
}
