//! PowerShell scripts in files: `.\reset.ps1` and `pwsh -File reset.ps1`.

use super::shell_file::ScriptFile;
use crate::shell::interpreter::Ran;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

pub fn is_named_as_one(program: &Value) -> bool {
    let extension = program.literal().and_then(|name| name.rsplit_once('.'));
    extension.is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("ps1"))
}

/// `./script.ps1 ARGUMENT…`
pub fn read_executed(call: &mut Invocation) -> Option<Ran> {
    let name = Value::known(&call.run().spelled);
    read(call, &name, call.words)
}

/// `pwsh [OPTION…] [-File] script.ps1 ARGUMENT…`
pub fn read_operand(call: &mut Invocation) -> Option<Ran> {
    // The program's row has found the script, and made it the run's alias.
    let arguments = call.run().alias.as_ref()?.args.len();
    let (own, arguments) = call
        .words
        .split_at(call.words.len().checked_sub(arguments)?);
    let (name, options) = own.split_last()?;
    // `-WorkingDirectory` starts it elsewhere.
    if options
        .iter()
        .any(|option| option.text.to_lowercase().starts_with("-wo") || option.text == "-wd")
    {
        return None;
    }
    read(call, &call.interpreter.windows_path(name), arguments)
}

fn read(call: &mut Invocation, name: &Value, arguments: &[Value]) -> Option<Ran> {
    let file = ScriptFile::open(call.interpreter, name)?;
    Some(
        call.interpreter
            .enter_script(&file.path, "", |interpreter| {
                interpreter.subshell(|interpreter| {
                    interpreter.powershell_file(&file.path, &file.source, arguments)
                })
            }),
    )
}
