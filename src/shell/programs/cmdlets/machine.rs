//! The cmdlets that report on the machine, and those that do what no copy of a file can take back.

use super::call::Call;
use super::objects::summarize;
use super::row::Cmdlet;
use crate::model::{EffectKind, Hazard, Nature, Shipment};
use crate::shell::interpreter::powershell::{Object, Objects};
use crate::shell::value::Value;

#[rustfmt::skip]
pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::transparent(&[
        "Get-Acl", "Get-Alias", "Get-AuthenticodeSignature", "Get-ComputerInfo", "Get-Culture",
        "Get-Disk", "Get-ExecutionPolicy", "Get-Help", "Get-Host", "Get-InstalledModule", "Get-ItemProperty",
        "Get-ItemPropertyValue", "Get-Module", "Get-Partition", "Get-TimeZone", "Get-Variable", "Test-Json",
    ], summarize),
    Cmdlet::new(&[
        "Get-CimInstance", "Get-Counter", "Get-EventLog", "Get-Job", "Get-NetAdapter", "Get-NetIPAddress",
        "Get-NetTCPConnection", "Get-PSDrive", "Get-ScheduledTask", "Get-Service", "Get-Volume", "Get-WinEvent",
        "Get-WmiObject", "Receive-Job",
    ], Nature::Status, summarize),
    // What it gives can be called as the name can.
    Cmdlet::transparent(&["Get-Command"], get_command).positional(&["Name"]),
    Cmdlet::transparent(&["New-Object"], new_object).positional(&["TypeName", "ArgumentList"]),
    Cmdlet::opaque(&["Format-Volume", "Clear-Disk", "Initialize-Disk", "Remove-Partition", "Remove-VirtualDisk"], |call| {
        call.shell.interpreter.ruin("format or repartition a disk");
    }),
    Cmdlet::opaque(&["Stop-Computer", "Restart-Computer"], power).positional(&["ComputerName"]),
    Cmdlet::opaque(&["Clear-RecycleBin"], |call| call.hazard(Hazard::Irreversible("empty the Recycle Bin"))),
    Cmdlet::opaque(&[
        "Remove-AzResourceGroup", "Remove-AzVM", "Remove-AzStorageAccount", "Remove-AzSqlDatabase",
        "Remove-AzSqlServer", "Remove-AzKeyVault", "Remove-S3Bucket", "Remove-EC2Instance", "Remove-RDSDBInstance",
    ], |call| call.hazard(Hazard::Irreversible("delete cloud resources"))),
    Cmdlet::opaque(&["Remove-VM", "Remove-LocalUser", "Remove-ADUser"], |call| {
        call.hazard(Hazard::Irreversible("delete a virtual machine or an account"));
    }),
    Cmdlet::opaque(&["Publish-Module", "Publish-Script", "Publish-PSResource"], |call| {
        call.hazard(Hazard::Publish(Shipment::Package));
    }),
    Cmdlet::opaque(&["Invoke-Sqlcmd"], sql)
        .positional(&["Query"])
        .valued(&["ServerInstance", "Database", "InputFile", "ConnectionString"]),
];

fn get_command(call: &mut Call) {
    let names = call.given.objects("Name").values().into_iter();
    // The command may be missing, so no test of the result is decided.
    call.out = names
        .map(|name| {
            Object::Text(Value {
                unsure: true,
                ..name
            })
        })
        .collect();
}

fn power(call: &mut Call) {
    call.shell.interpreter.context.remote |= call.given.mentions("ComputerName");
    call.shell
        .interpreter
        .ruin("shut down or restart the machine");
}

/// Making an object does nothing yet, unless it opens a file for writing.
fn new_object(call: &mut Call) {
    let type_name = call.given.keyword("TypeName");
    if type_name.ends_with("writer")
        || type_name.ends_with("filestream")
        || !call.given.strangers.is_empty()
    {
        call.is_opaque();
    }
    summarize(call);
    if type_name.ends_with("io.fileinfo") || type_name.ends_with("io.directoryinfo") {
        let path = call.given.objects("ArgumentList").to_vec();
        call.out = call
            .shell
            .method(vec![Object::Type("io.fileinfo".into())], "new", vec![path]);
    }
}

fn sql(call: &mut Call) {
    let query = call.given.value("Query");
    let statements = query.as_ref().and_then(|query| query.literal());
    call.shell
        .interpreter
        .emit(EffectKind::Sql(statements.map(str::to_owned)));
    summarize(call);
}
